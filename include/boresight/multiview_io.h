/// The tables of `triangulate`, `pose --rig` and `combine`.
///
/// A reader also makes the room for the results. End with bore_storage_destroy().
#ifndef BORESIGHT_MULTIVIEW_IO_H
#define BORESIGHT_MULTIVIEW_IO_H

#include <boresight/combine.h>
#include <boresight/io.h>
#include <boresight/multiview.h>

BORE_BEGIN_API

/// What a table calls each point or object, in the order in which they first appear.
typedef struct {
  const char **names;
  const char **moments;        ///< NULL unless the table has a column such as t or image.
  const char *moment_heading;  ///< That column's name.
} bore_labels;

typedef struct {
  bore_point_views views;
  bore_labels labels;
  bore_storage *storage;
} bore_view_table;

/// Reads the columns point, camera, u, v. A camera is a number from 0, or its name in the rig.
bore_status bore_read_point_views(const char *path, const bore_rig *rig, bore_view_table *table,
                                  bore_reason *reason);

/// Writes a row for each point, after bore_triangulate().
bore_status bore_write_triangulated(const char *path, const bore_view_table *table,
                                    size_t camera_count, bore_reason *reason);

/// Reads the columns x, y, z, u, v, camera.
bore_status bore_read_rig_sightings(const char *path, const bore_rig *rig,
                                    bore_rig_sightings *sightings, bore_storage **storage,
                                    bore_reason *reason);

typedef struct {
  bore_estimates rows;
  bore_labels labels;
  bore_storage *storage;
} bore_estimate_table;

/// Reads the columns object, sensor, x, y, z, with sigma, sigma_x to sigma_z, or cov_xx to cov_zz.
bore_status bore_read_estimates(const char *path, bore_estimate_table *table, bore_reason *reason);

/// Writes a row for each object, after bore_combine().
bore_status bore_write_combined(const char *path, const bore_estimate_table *table,
                                bore_reason *reason);

BORE_END_API

#endif
