/// Where any frame of a robot was in any other, at a time.
#ifndef BORESIGHT_FRAME_TREE_H
#define BORESIGHT_FRAME_TREE_H

#include <boresight/frames.h>
#include <boresight/rig.h>

BORE_BEGIN_API

enum { BORE_MAX_MOVING_LINKS = 64 };

/// A joint, a gimbal, or a body's path through the world. The rig need not have its two names.
typedef struct {
  const char *parent, *child;
  bore_trajectory parent_from_child;

  /// As in bore_pose_uncertainty: one for each pose, one for all, or none if it was not measured.
  const bore_mat6 *covariances;
  size_t covariance_count;

  const char *clock;  ///< The rig's sensor whose clock made the stamps. NULL for the tree's.
} bore_moving_link;

/// A view of rigid mounts, and of the moving links that join them. Between questions the caller may
/// change either, such as to add the newest pose.
typedef struct {
  const bore_rig *rig;  ///< May be NULL.
  const bore_moving_link *links;
  size_t link_count;
  const char *clock;  ///< The sensor whose clock questions are asked on, if any link names one.
} bore_frame_tree;

/// Chains the links between two frames. Allocates nothing.
///
/// `covariance` may be NULL. It takes the links' errors as independent, includes how far a link
/// moves within the sigma of its clock, and is all zeros if any link was not measured. A stamp that
/// a link on the way does not cover is BORE_UNDERDETERMINED. A loop is BORE_BAD_INPUT.
bore_status bore_frame_tree_at(const bore_frame_tree *tree, const char *a, const char *b,
                               int64_t stamp_ns, bore_pose *a_from_b, bore_mat6 *covariance,
                               bore_reason *reason);

BORE_END_API

#endif
