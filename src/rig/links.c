// The trees of mounts and of clocks. One walk serves both: a link is a pose or an offset.
#include <stdio.h>
#include <string.h>

#include "base/status.h"
#include "math/mat3.h"
#include "rig/sensors.h"
#include "rig/tie.h"

typedef enum { MOUNTS, CLOCKS } tree_kind;

static char *parent_name(bore_sensor *sensor, tree_kind tree) {
  return tree == MOUNTS ? sensor->parent : sensor->clock;
}

static bore_sensor *parent_of(const bore_rig *rig, bore_sensor *sensor, tree_kind tree) {
  return bore_rig_find(rig, parent_name(sensor, tree));
}

// In the tree of clocks a link is a shift along x, in seconds.
static bore_tie shift(double offset_s, double sigma_s) {
  return bore_tie_from((bore_pose){bore_mat3_identity(), {.x = offset_s}},
                       &(bore_mat6){{{sigma_s * sigma_s}}});
}

static bore_tie tie_to_parent(const bore_sensor *sensor, tree_kind tree) {
  return tree == MOUNTS ? bore_tie_from(sensor->parent_from_sensor, &sensor->mount_covariance)
                        : shift(sensor->time_offset_s, sensor->time_offset_sigma_s);
}

static void attach(bore_sensor *sensor, tree_kind tree, const char *parent, const bore_tie *link) {
  snprintf(parent_name(sensor, tree), BORE_NAME_BYTES, "%s", parent);
  if (tree == MOUNTS) {
    sensor->parent_from_sensor = link->a_from_b;
    sensor->mount_covariance = link->covariance;
  } else {
    sensor->time_offset_s = link->a_from_b.translation.x;
    sensor->time_offset_sigma_s = sqrt(link->covariance.m[0][0]);
  }
}

// The number of links up to the root. In a loop it stops at the rig's count.
static size_t depth_of(const bore_rig *rig, bore_sensor *sensor, tree_kind tree,
                       bore_sensor **root) {
  size_t depth = 0;
  for (bore_sensor *up; depth < rig->count && (up = parent_of(rig, sensor, tree)); sensor = up) {
    depth++;
  }
  if (root) *root = sensor;
  return depth;
}

// The neighbour of `from` on the way to `to`, which is another sensor of the same tree.
static bore_sensor *toward(const bore_rig *rig, bore_sensor *from, bore_sensor *to,
                           tree_kind tree) {
  for (bore_sensor *up; (up = parent_of(rig, to, tree)); to = up) {
    if (up == from) return to;
  }
  return parent_of(rig, from, tree);
}

static bool are_joined(const bore_rig *rig, bore_sensor *a, bore_sensor *b, tree_kind tree) {
  bore_sensor *root_a, *root_b;
  const bool ends = depth_of(rig, a, tree, &root_a) < rig->count;
  depth_of(rig, b, tree, &root_b);
  return ends && root_a == root_b;
}

static bore_status follow(const bore_rig *rig, const char *a, const char *b, tree_kind tree,
                          bore_tie *chain, bore_reason *reason) {
  bore_sensor *at, *goal;
  bore_status status = bore_rig_expect(rig, a, &at, reason);
  if (status == BORE_OK) status = bore_rig_expect(rig, b, &goal, reason);
  if (status != BORE_OK) return status;
  if (!are_joined(rig, at, goal, tree)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "no %s join %s and %s; calibrate one against the other",
                     tree == MOUNTS ? "mounts" : "time offsets", a, b);
  }

  // Both ends climb until they meet.
  bore_tie top_from_a = {.a_from_b = bore_pose_identity()};
  bore_tie top_from_b = top_from_a;
  size_t depth_a = depth_of(rig, at, tree, NULL), depth_b = depth_of(rig, goal, tree, NULL);
  while (at != goal) {
    if (depth_a > depth_b) {
      top_from_a = bore_tie_chained(tie_to_parent(at, tree), top_from_a);
      at = parent_of(rig, at, tree);
      depth_a--;
    } else {
      top_from_b = bore_tie_chained(tie_to_parent(goal, tree), top_from_b);
      goal = parent_of(rig, goal, tree);
      depth_b--;
    }
  }
  *chain = bore_tie_chained(bore_tie_reversed(top_from_a), top_from_b);
  if (chain->is_unmeasured) chain->covariance = (bore_mat6){0};
  return BORE_OK;
}

bore_status bore_rig_transform(const bore_rig *rig, const char *a, const char *b,
                               bore_pose *a_from_b, bore_mat6 *covariance, bore_reason *reason) {
  bore_tie chain = {0};
  const bore_status status = follow(rig, a, b, MOUNTS, &chain, reason);
  if (status != BORE_OK) return status;
  *a_from_b = chain.a_from_b;
  if (covariance) *covariance = chain.covariance;
  return BORE_OK;
}

bore_status bore_rig_time_offset(const bore_rig *rig, const char *a, const char *b,
                                 double *offset_s, double *sigma_s, bore_reason *reason) {
  bore_tie chain = {0};
  const bore_status status = follow(rig, a, b, CLOCKS, &chain, reason);
  if (status != BORE_OK) return status;
  *offset_s = chain.a_from_b.translation.x;
  if (sigma_s) *sigma_s = sqrt(chain.covariance.m[0][0]);
  return BORE_OK;
}

static void cut_between(const bore_rig *rig, bore_sensor *a, bore_sensor *b, tree_kind tree) {
  bore_sensor *near = b, *far = toward(rig, b, a, tree);
  while (a->kind != b->kind && far->kind == b->kind) {
    near = far;
    far = toward(rig, near, a, tree);
  }
  const bore_tie none = {.a_from_b = bore_pose_identity()};
  attach(parent_of(rig, near, tree) == far ? near : far, tree, "", &none);
}

// Hangs a sensor from a new parent, and turns the links above it around to hang from it.
static void hang(const bore_rig *rig, bore_sensor *parent, bore_sensor *sensor, tree_kind tree,
                 bore_tie link) {
  while (sensor) {
    bore_sensor *old_parent = parent_of(rig, sensor, tree);
    const bore_tie old_link = tie_to_parent(sensor, tree);
    attach(sensor, tree, parent->name, &link);
    parent = sensor;
    sensor = old_parent;
    link = bore_tie_reversed(old_link);
  }
}

static bore_status join(bore_rig *rig, const char *name_a, const char *name_b, tree_kind tree,
                        const bore_tie *link, bore_reason *reason) {
  bore_status status = bore_check_sensor_name(name_a, reason);
  if (status == BORE_OK) status = bore_check_sensor_name(name_b, reason);
  if (status != BORE_OK) return status;
  if (strcmp(name_a, name_b) == 0) {
    return bore_fail(reason, BORE_BAD_INPUT, "both ends are named %s; rename one", name_a);
  }
  char names[2][BORE_NAME_BYTES];  // The arguments may lie in the rig, which moves as it grows.
  snprintf(names[0], sizeof *names, "%s", name_a);
  snprintf(names[1], sizeof *names, "%s", name_b);
  status = bore_rig_add(rig, names[0], BORE_SENSOR_FRAME, reason);
  if (status == BORE_OK) status = bore_rig_add(rig, names[1], BORE_SENSOR_FRAME, reason);
  if (status != BORE_OK) return status;

  bore_sensor *a = bore_rig_find(rig, names[0]), *b = bore_rig_find(rig, names[1]);
  if (are_joined(rig, a, b, tree)) cut_between(rig, a, b, tree);

  // What hangs from a plain frame, such as a robot's base, goes on hanging from it.
  bore_sensor *root_a, *root_b;
  depth_of(rig, a, tree, &root_a);
  depth_of(rig, b, tree, &root_b);
  if (root_b != b && root_b->kind == BORE_SENSOR_FRAME && root_a->kind != BORE_SENSOR_FRAME) {
    hang(rig, b, a, tree, bore_tie_reversed(*link));
  } else {
    hang(rig, a, b, tree, *link);
  }
  return BORE_OK;
}

// Also repairs the rounding of its rotation.
static bore_status check_mount(bore_tie *link, bore_reason *reason) {
  double rows[16];
  bore_pose_to_matrix(link->a_from_b, rows);
  const bore_status status = bore_pose_from_matrix(rows, &link->a_from_b, reason);
  if (status != BORE_OK) return status;
  return bore_check_covariance((const double *)link->covariance.m, 6, "the mount", reason);
}

static bore_status check_offset(double offset_s, double sigma_s, bore_reason *reason) {
  if (isfinite(offset_s + sigma_s * sigma_s) && sigma_s >= 0) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "the time offset is %g s with a sigma of %g s; give finite values, and no "
                   "negative sigma",
                   offset_s, sigma_s);
}

bore_status bore_rig_set_mount(bore_rig *rig, const char *a, const char *b, bore_pose a_from_b,
                               const bore_mat6 *covariance, bore_reason *reason) {
  bore_tie link = bore_tie_from(a_from_b, covariance);
  const bore_status status = check_mount(&link, reason);
  return status == BORE_OK ? join(rig, a, b, MOUNTS, &link, reason) : status;
}

bore_status bore_rig_set_time_offset(bore_rig *rig, const char *a, const char *b, double offset_s,
                                     double sigma_s, bore_reason *reason) {
  const bore_tie link = shift(offset_s, sigma_s);
  const bore_status status = check_offset(offset_s, sigma_s, reason);
  return status == BORE_OK ? join(rig, a, b, CLOCKS, &link, reason) : status;
}

static bore_status check_links(const bore_rig *rig, bore_sensor *sensor, bore_reason *reason) {
  for (tree_kind tree = MOUNTS; tree <= CLOCKS; tree++) {
    bore_sensor *parent;
    if (!parent_name(sensor, tree)[0]) continue;
    const bore_status status = bore_rig_expect(rig, parent_name(sensor, tree), &parent, reason);
    if (status != BORE_OK) return status;
    if (depth_of(rig, sensor, tree, NULL) < rig->count) continue;
    return bore_fail(reason, BORE_BAD_INPUT, "its %s lead round in a loop; remove one",
                     tree == MOUNTS ? "mounts" : "time offsets");
  }
  bore_tie mount = tie_to_parent(sensor, MOUNTS);
  const bore_status status = sensor->parent[0] ? check_mount(&mount, reason) : BORE_OK;
  if (status != BORE_OK) return status;
  return check_offset(sensor->time_offset_s, sensor->time_offset_sigma_s, reason);
}

bore_status bore_rig_check(const bore_rig *rig, bore_reason *reason) {
  for (size_t i = 0; i < rig->count; i++) {
    bore_reason cause;
    bore_status status = bore_check_sensor(rig, &rig->sensors[i], &cause);
    if (status == BORE_OK) status = check_links(rig, &rig->sensors[i], &cause);
    if (status != BORE_OK) {
      return bore_fail(reason, status, "%.*s: %s", BORE_NAME_BYTES, rig->sensors[i].name,
                       cause.text);
    }
  }
  return BORE_OK;
}
