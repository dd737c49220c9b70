// Each panel, laid onto its scene's board in each of four turns, proposes a mount. The other scenes
// vote.
#include "calib/lidar/sighting.h"

#include "align/fit.h"

static const double TILT_RAD = 0.25;  // How far off a proposal may be.
enum { MOST_PROPOSERS = 12, REFITS = 3 };

typedef struct {
  bore_board_sighting *sightings;
  size_t count;
  bore_vec2 size_m;
} ballot;

// The board's normal that points away from the camera.
static bore_vec3 normal_of(const bore_pose *camera_from_board) {
  const bore_vec3 z = bore_mat3_column(camera_from_board->rotation, 2);
  return bore_dot(z, camera_from_board->translation) > 0 ? z : bore_scale(-1, z);
}

// From 1 for a panel that lands on the board, to 0 and below for one that misses it.
static double agreement(const bore_board_sighting *sighting, const bore_panel *panel,
                        bore_pose camera_from_lidar, double slack_m) {
  const bore_pose placed = bore_pose_compose(camera_from_lidar, panel->lidar_from_panel);
  const bore_pose *board = &sighting->camera_from_board;
  const double tilt = bore_distance(bore_mat3_column(placed.rotation, 2), normal_of(board));
  const double shift_m = bore_distance(placed.translation, board->translation);
  return 1 - hypot(tilt / TILT_RAD, shift_m / slack_m);
}

// Gives each scene its best panel, and returns the sum of their agreements.
static double assign(const ballot *vote, bore_pose camera_from_lidar) {
  double sum = 0;
  for (bore_board_sighting *scene = vote->sightings; scene < vote->sightings + vote->count;
       scene++) {
    double best = 0;
    scene->panel = NULL;
    for (size_t i = 0; i < scene->seen.count; i++) {
      const bore_panel *panel = &scene->seen.panels[i];
      const double merit = agreement(scene, panel, camera_from_lidar, 0.7 * vote->size_m.x);
      if (merit <= best) continue;
      best = merit;
      scene->panel = panel;
    }
    if (scene->panel) sum += 0.5 + 0.5 * best + 0.1 * scene->panel->likeness;
  }
  return sum;
}

// Fits the middles and the normals. A light pull toward the last rotation holds what they leave
// free.
static bore_pose refit(const ballot *vote, bore_pose camera_from_lidar) {
  const double normal_weight = 10 * vote->size_m.x * vote->size_m.x;
  bore_moments sums = {0};
  sums.cross = bore_mat3_add(sums.cross, 0.005 * normal_weight, camera_from_lidar.rotation);
  for (const bore_board_sighting *scene = vote->sightings; scene < vote->sightings + vote->count;
       scene++) {
    if (!scene->panel) continue;
    const bore_pose *panel = &scene->panel->lidar_from_panel, *board = &scene->camera_from_board;
    const bore_mat3 normals =
        bore_mat3_outer(normal_of(board), bore_mat3_column(panel->rotation, 2));
    sums.weight++;
    sums.source_mean = bore_add(sums.source_mean, panel->translation);
    sums.target_mean = bore_add(sums.target_mean, board->translation);
    sums.cross =
        bore_mat3_add(sums.cross, 1, bore_mat3_outer(board->translation, panel->translation));
    sums.cross = bore_mat3_add(sums.cross, normal_weight, normals);
  }
  if (sums.weight == 0) return camera_from_lidar;
  sums.source_mean = bore_scale(1 / sums.weight, sums.source_mean);
  sums.target_mean = bore_scale(1 / sums.weight, sums.target_mean);
  sums.cross =
      bore_mat3_add(sums.cross, -sums.weight, bore_mat3_outer(sums.target_mean, sums.source_mean));
  return bore_fit_moments(&sums, false).pose;
}

static bore_pose propose(const bore_board_sighting *scene, const bore_panel *panel, int quarters) {
  const bore_vec3 z = normal_of(&scene->camera_from_board);
  const bore_vec3 x = bore_mat3_column(scene->camera_from_board.rotation, 0);
  const bore_mat3 upright = bore_mat3_transpose(bore_mat3_from_rows(x, bore_cross(z, x), z));
  const bore_mat3 turn = bore_rotation_from_vector((bore_vec3){.z = M_PI / 2 * quarters});
  const bore_pose camera_from_panel = {bore_mat3_multiply(upright, turn),
                                       scene->camera_from_board.translation};
  return bore_pose_compose(camera_from_panel, bore_pose_inverse(panel->lidar_from_panel));
}

bore_pose bore_choose_panels(bore_board_sighting *sightings, size_t count, bore_vec2 size_m) {
  const ballot vote = {sightings, count, size_m};
  bore_pose best = bore_pose_identity();
  double best_merit = -INFINITY;
  for (size_t i = 0; i < count; i += sightings[i].seen.count ? count / MOST_PROPOSERS + 1 : 1) {
    for (size_t proposal = 0; proposal < 4 * sightings[i].seen.count; proposal++) {
      const int quarters = (int)(proposal % 4);
      bore_pose mount = propose(&sightings[i], &sightings[i].seen.panels[proposal / 4], quarters);
      double merit = assign(&vote, mount);
      for (int round = 0; round < REFITS; round++) {
        mount = refit(&vote, mount);
        merit = assign(&vote, mount);
      }
      // Where the scenes leave a choice, the long sides match and the sensors are near each other.
      merit -= 0.05 * (quarters % 2) + 0.1 * atan(bore_norm(mount.translation));
      if (merit <= best_merit) continue;
      best_merit = merit;
      best = mount;
    }
  }
  assign(&vote, best);
  return best;
}
