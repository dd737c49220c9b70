// The page about one cloud laid onto another, which `register` and `align` share.
#ifndef BORE_REPORT_ALIGNMENT_H
#define BORE_REPORT_ALIGNMENT_H

#include "base/work.h"
#include "report/residuals.h"

enum { BORE_REPORT_POINTS = 10000 };  // The most that are drawn of a cloud.

typedef struct {
  const char *verb;  // Of the title: "Register a.pcd onto b.pcd".
  bore_frame_names names;
  bore_status status;
  const bore_reason *reason;
  const bore_vec3 *source, *target;  // Samples, each in its own frame.
  size_t source_count, target_count;
  const bore_pose *guess;  // May be NULL.

  // Read only if the status has a result.
  const bore_description *description;
  const void *result;
  bore_pose target_from_source;
  double scale;
  const bore_pose_uncertainty *uncertainty;
  bore_card agreement;  // How much of the data fits.
  double rmse_m;
  bore_residuals residuals;  // One for each of `source`. Its points and count are filled in.
} bore_alignment;

bore_status bore_write_alignment(const char *path, const bore_alignment *alignment, bore_work *work,
                                 bore_reason *reason);

#endif
