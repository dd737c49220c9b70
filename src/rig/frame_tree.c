// The rig chains what is rigid. This finds the moving links between its rigid parts.
#include <boresight/frame_tree.h>
#include <string.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "frames/stamps.h"
#include "math/mat6.h"
#include "math/pose.h"
#include "rig/tie.h"

typedef struct {
  const bore_moving_link *link;
  bool is_upward;  // From the child to the parent.
} crossing;

typedef struct {
  crossing steps[BORE_MAX_MOVING_LINKS];
  size_t count;
} route;

static const char *near_end(crossing step) {
  return step.is_upward ? step.link->child : step.link->parent;
}

static const char *far_end(crossing step) {
  return step.is_upward ? step.link->parent : step.link->child;
}

// False unless mounts alone join the two. `tie` may be NULL.
static bool follow_mounts(const bore_frame_tree *tree, const char *a, const char *b,
                          bore_tie *tie) {
  bore_tie found = {.a_from_b = bore_pose_identity()};
  if (strcmp(a, b) != 0) {
    if (!tree->rig ||
        bore_rig_transform(tree->rig, a, b, &found.a_from_b, &found.covariance, NULL) != BORE_OK) {
      return false;
    }
    found = bore_tie_from(found.a_from_b, &found.covariance);
  }
  if (tie) *tie = found;
  return true;
}

// The links that can be reached from a frame, each with the one that leads to it.
typedef struct {
  crossing steps[BORE_MAX_MOVING_LINKS];
  size_t before[BORE_MAX_MOVING_LINKS];  // An index into `steps`, or SIZE_MAX at the start.
  bool is_crossed[BORE_MAX_MOVING_LINKS];
  size_t count;
} exploration;

// Adds the links that leave the rigid part at `frame`. One that was crossed before closes a loop.
static bore_status leave(const bore_frame_tree *tree, const char *frame, size_t from,
                         exploration *seen, bore_reason *reason) {
  for (size_t k = 0; k < 2 * tree->link_count; k++) {
    const crossing step = {&tree->links[k / 2], k % 2 == 1};
    const bool is_way_back = from != SIZE_MAX && seen->steps[from].link == step.link;
    if (is_way_back || !follow_mounts(tree, frame, near_end(step), NULL)) continue;
    if (seen->is_crossed[k / 2]) {
      return bore_fail(reason, BORE_BAD_INPUT,
                       "the link from %s to %s closes a loop, which gives two answers; remove a "
                       "link or a mount",
                       step.link->parent, step.link->child);
    }
    seen->is_crossed[k / 2] = true;
    seen->before[seen->count] = from;
    seen->steps[seen->count++] = step;
  }
  return BORE_OK;
}

// The route's steps run from b back to a.
static bore_status find_route(const bore_frame_tree *tree, const char *a, const char *b, route *way,
                              bore_reason *reason) {
  exploration seen = {.count = 0};
  size_t last = SIZE_MAX;
  bore_status status = leave(tree, a, SIZE_MAX, &seen, reason);
  for (size_t s = 0; status == BORE_OK && s < seen.count; s++) {
    if (follow_mounts(tree, far_end(seen.steps[s]), b, NULL)) last = s;
    status = leave(tree, far_end(seen.steps[s]), s, &seen, reason);
  }
  if (status != BORE_OK) return status;
  if (last == SIZE_MAX && !follow_mounts(tree, a, b, NULL)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "no mounts or links join %s and %s; check the names, or add a link", a, b);
  }
  for (way->count = 0; last != SIZE_MAX; last = seen.before[last]) {
    way->steps[way->count++] = seen.steps[last];
  }
  return BORE_OK;
}

// Blends the covariances of the poses on either side, which is safe however their errors are
// related, and adds the motion during the clock's sigma.
static bore_tie tie_between(const bore_moving_link *link, bore_pose pose, int64_t stamp_ns,
                            double clock_sigma_s) {
  const bore_trajectory *path = &link->parent_from_child;
  if (link->covariance_count == 0) return bore_tie_from(pose, NULL);
  const size_t reached = bore_stamps_up_to(path->stamps_ns, path->count, stamp_ns);
  const size_t to = reached < path->count ? reached : path->count - 1, from = to - (to > 0);
  const double step_s = bore_seconds_between(path->stamps_ns[from], path->stamps_ns[to]);
  const double share =
      step_s > 0 ? bore_seconds_between(path->stamps_ns[from], stamp_ns) / step_s : 1;
  const bool has_each = link->covariance_count > 1;
  bore_mat6 covariance = {0};
  bore_mat6_add(&covariance, 1 - share, &link->covariances[has_each ? from : 0]);
  bore_mat6_add(&covariance, share, &link->covariances[has_each ? to : 0]);
  bore_tie tie = bore_tie_from(pose, &covariance);
  if (step_s > 0 && clock_sigma_s > 0) {
    double motion[6];
    bore_pose_motion(path->poses[from], path->poses[to], path->poses[from].translation, motion);
    bore_mat6_add_outer(&tie.covariance, pow(clock_sigma_s / step_s, 2), motion);
  }
  return tie;
}

static bore_status cross(const bore_frame_tree *tree, crossing step, int64_t stamp_ns,
                         bore_tie *near_from_far, bore_reason *reason) {
  const bore_moving_link *link = step.link;
  double offset_s = 0, sigma_s = 0;
  bore_status status = BORE_OK;
  bore_reason cause;
  if (link->clock && strcmp(link->clock, tree->clock) != 0) {
    status = bore_rig_time_offset(tree->rig, link->clock, tree->clock, &offset_s, &sigma_s, &cause);
  }
  stamp_ns = bore_stamp_after(stamp_ns, offset_s);
  bore_pose pose;
  if (status == BORE_OK)
    status = bore_trajectory_at(&link->parent_from_child, stamp_ns, &pose, &cause);
  if (status != BORE_OK) {
    return bore_fail(reason, status, "from %s to %s: %s", link->parent, link->child, cause.text);
  }
  const bore_tie tie = tie_between(link, pose, stamp_ns, sigma_s);
  *near_from_far = step.is_upward ? bore_tie_reversed(tie) : tie;
  return BORE_OK;
}

static bore_status check_links(const bore_frame_tree *tree, bore_reason *reason) {
  if (tree->link_count > BORE_MAX_MOVING_LINKS) {
    return bore_fail(reason, BORE_BAD_INPUT, "a tree takes up to %d moving links; split it",
                     BORE_MAX_MOVING_LINKS);
  }
  for (size_t k = 0; k < tree->link_count; k++) {
    const bore_moving_link *link = &tree->links[k];
    if (!link->parent || !link->child) {
      return bore_fail(reason, BORE_BAD_INPUT, "link %zu lacks a name; name both its frames", k);
    }
    if (link->covariance_count > 1 && link->covariance_count != link->parent_from_child.count) {
      return bore_fail(reason, BORE_BAD_INPUT,
                       "the link to %s has %zu poses and %zu covariances; give one, or one each",
                       link->child, link->parent_from_child.count, link->covariance_count);
    }
    if (link->clock && !(tree->clock && tree->rig)) {
      return bore_fail(reason, BORE_BAD_INPUT,
                       "the link to %s is on the clock of %s; give the tree a clock of its own, "
                       "and a rig that relates the two",
                       link->child, link->clock);
    }
  }
  return BORE_OK;
}

bore_status bore_frame_tree_at(const bore_frame_tree *tree, const char *a, const char *b,
                               int64_t stamp_ns, bore_pose *a_from_b, bore_mat6 *covariance,
                               bore_reason *reason) {
  route way = {.count = 0};
  bore_status status = check_links(tree, reason);
  if (status == BORE_OK) status = find_route(tree, a, b, &way, reason);
  if (status != BORE_OK) return status;

  bore_tie chain = {.a_from_b = bore_pose_identity()}, rigid = chain, moving = chain;
  const char *at = a;
  for (size_t s = way.count; s-- > 0; at = far_end(way.steps[s])) {
    status = cross(tree, way.steps[s], stamp_ns, &moving, reason);
    if (status != BORE_OK) return status;
    follow_mounts(tree, at, near_end(way.steps[s]), &rigid);
    chain = bore_tie_chained(bore_tie_chained(chain, rigid), moving);
  }
  follow_mounts(tree, at, b, &rigid);
  chain = bore_tie_chained(chain, rigid);
  *a_from_b = chain.a_from_b;
  if (covariance) *covariance = chain.is_unmeasured ? (bore_mat6){0} : chain.covariance;
  return BORE_OK;
}
