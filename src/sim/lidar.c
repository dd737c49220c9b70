#include <boresight/sim_board.h>
#include <boresight/sim_lidar.h>

#include "base/random.h"
#include "base/status.h"
#include "board/pattern.h"
#include "math/pose.h"
#include "math/vec2.h"
#include "sim/cast.h"
#include "sim/scene.h"

static const double REACH_M = 100, THICKNESS_M = 0.004, PATCH_M = 0.9;
enum { MOST_SOLIDS = BORE_MAX_SOLIDS + 5, PRINT_SIDE = 192, TILE = 16 };

// The stage as one sensor sees it.
typedef struct {
  bore_solid solids[MOST_SOLIDS];
  bore_placed_solid placed[MOST_SOLIDS];
  size_t count;
  uint64_t seed;
  const bore_solid *board;
  bore_rectangle paper;
  bool is_black[PRINT_SIDE][PRINT_SIDE];
} set;

static int print_cell(double at, double low, double high) {
  return (int)fmin(fmax(PRINT_SIDE * (at - low) / (high - low), 0), PRINT_SIDE - 1);
}

static void print_black(void *context, bore_rectangle black) {
  set *view = context;
  const bore_vec2 low = view->paper.low_m, high = view->paper.high_m;
  const int right = print_cell(black.high_m.x, low.x, high.x);
  const int bottom = print_cell(black.high_m.y, low.y, high.y);
  for (int y = print_cell(black.low_m.y, low.y, high.y); y < bottom; y++) {
    for (int x = print_cell(black.low_m.x, low.x, high.x); x < right; x++) {
      view->is_black[y][x] = true;
    }
  }
}

static void add_solid(set *view, bore_shape shape, bore_vec3 half_size_m, bore_vec3 middle_m) {
  view->solids[view->count++] =
      (bore_solid){shape, half_size_m, bore_pose_from_translation(middle_m)};
}

static void add_person(set *view) {
  const bore_pose *page = &view->board->world_from_solid;
  const bore_vec3 behind_m = bore_transform(page, (bore_vec3){.z = 0.55});
  add_solid(view, BORE_SHAPE_CYLINDER, (bore_vec3){0.18, 0.18, 0.76},
            (bore_vec3){behind_m.x, behind_m.y, 0.76});
  add_solid(view, BORE_SHAPE_SPHERE, (bore_vec3){0.11, 0.11, 0.11},
            (bore_vec3){behind_m.x, behind_m.y, 1.66});
  for (int side = -1; side <= 1; side += 2) {
    add_solid(view, BORE_SHAPE_SPHERE, (bore_vec3){0.04, 0.04, 0.04},
              bore_transform(page, (bore_vec3){side * view->board->half_size_m.x, 0, 0.015}));
  }
}

// The solid has the page's axes, so its z points away from the print.
static void add_board(set *view, const bore_stage *stage) {
  view->paper = bore_board_paper(stage->board);
  bore_board_paint(stage->board, print_black, view);
  const bore_vec2 half_m =
      bore_vec2_scale(0.5, bore_vec2_sub(view->paper.high_m, view->paper.low_m));
  const double y_sign = stage->board->kind == BORE_BOARD_APRILGRID ? -1 : 1;
  bore_pose board_from_solid = {
      {{{1, 0, 0}, {0, y_sign, 0}, {0, 0, y_sign}}},
      bore_board_from_page(stage->board, bore_vec2_add(view->paper.low_m, 1, half_m))};
  board_from_solid.translation.z = y_sign * THICKNESS_M / 2;
  view->board = &view->solids[view->count];
  view->solids[view->count++] =
      (bore_solid){BORE_SHAPE_BOX,
                   {half_m.x, half_m.y, THICKNESS_M / 2},
                   bore_pose_compose(stage->world_from_board, board_from_solid)};
  if (stage->is_held) add_person(view);
}

static void look_from(set *view, bore_pose world_from_sensor) {
  for (size_t i = 0; i < view->count; i++) {
    view->placed[i] = bore_place_solid(&view->solids[i], world_from_sensor);
  }
}

static void build(set *view, const bore_stage *stage, bore_pose world_from_sensor) {
  view->count = bore_scene_solids(stage->scene, view->solids);
  view->seed = stage->scene.seed;
  if (stage->board) add_board(view, stage);
  look_from(view, world_from_sensor);
}

// From 0 to 1. Each solid has a shade, and some cubes of a skewed lattice are painted lighter.
// `band` tells the sensors apart: a shade to the eye says little about one in the infrared.
static double reflectance(const set *view, bore_hit hit, bore_vec3 direction, uint64_t band) {
  const bore_solid *solid = hit.on->solid;
  const bore_vec3 at_m =
      bore_transform(&hit.on->solid_from_sensor, bore_scale(hit.range_m, direction));
  if (solid == view->board) {
    const bore_vec3 half = solid->half_size_m;
    const int x = print_cell(at_m.x, -half.x, half.x), y = print_cell(at_m.y, -half.y, half.y);
    return view->is_black[y][x] ? 0.08 : 0.85;
  }
  const uint64_t number = view->seed * MOST_SOLIDS + (uint64_t)(solid - view->solids);
  bore_random shade = {2 * number + band}, patch = {number};
  const double skewed[3] = {at_m.x + 0.3 * at_m.y, at_m.y + 0.3 * at_m.z, at_m.z + 0.3 * at_m.x};
  for (int axis = 0; axis < 3; axis++) {
    patch.state = bore_random_bits(&patch) + (uint64_t)(int64_t)floor(skewed[axis] / PATCH_M);
  }
  const double paint = bore_random_index(&patch, 6) == 0 ? 0.3 : 0;
  return paint + bore_random_between(&shade, 0.1, 0.6);
}

bore_spinning_lidar bore_sim_lidar(size_t rings) {
  return (bore_spinning_lidar){rings, 1800, -M_PI / 12, M_PI / 12, 0.015};
}

// With `columns` to write to, each column has a pose of its own.
static size_t sweep(const bore_stage *stage, bore_spinning_lidar lidar,
                    const bore_pose *world_from_lidar, uint64_t seed, float *xyz, float *intensity,
                    uint32_t *columns) {
  set view = {0};
  build(&view, stage, *world_from_lidar);
  bore_random random = {seed};
  const double phase = bore_random_between(&random, 0, 1);
  const double ring_rad = (lidar.highest_rad - lidar.lowest_rad) / fmax((double)lidar.rings - 1, 1);
  size_t count = 0;
  for (size_t column = 0; column < lidar.columns; column++) {
    if (columns) look_from(&view, world_from_lidar[column]);
    const double azimuth_rad = 2 * M_PI * ((double)column + phase) / (double)lidar.columns;
    const bore_fan rays = {{cos(azimuth_rad), sin(azimuth_rad), 0}, {0, 0, 1}};
    const bore_placed_solid *near[MOST_SOLIDS];
    const size_t near_count = bore_cull_to_fan(view.placed, view.count, rays, near);
    for (size_t ring = 0; ring < lidar.rings; ring++) {
      const double slope = tan(lidar.lowest_rad + (double)ring * ring_rad);
      const bore_vec3 direction = bore_unit(bore_add(rays.forward, bore_scale(slope, rays.across)));
      const bore_hit hit = bore_cast(near, near_count, direction);
      if (!hit.on || hit.range_m > REACH_M) continue;
      const double measured_m = hit.range_m + lidar.noise_m * bore_random_normal(&random);
      const double gain = 255 * bore_random_between(&random, 0.85, 1);
      xyz[3 * count] = (float)(measured_m * direction.x);
      xyz[3 * count + 1] = (float)(measured_m * direction.y);
      xyz[3 * count + 2] = (float)(measured_m * direction.z);
      if (intensity) intensity[count] = (float)(gain * reflectance(&view, hit, direction, 0));
      if (columns) columns[count] = (uint32_t)column;
      count++;
    }
  }
  return count;
}

size_t bore_sim_sweep(const bore_stage *stage, bore_spinning_lidar lidar,
                      bore_pose world_from_lidar, uint64_t seed, float *xyz, float *intensity) {
  return sweep(stage, lidar, &world_from_lidar, seed, xyz, intensity, NULL);
}

size_t bore_sim_moving_sweep(const bore_stage *stage, bore_spinning_lidar lidar,
                             const bore_pose *world_from_lidar, uint64_t seed, float *xyz,
                             float *intensity, uint32_t *columns) {
  return sweep(stage, lidar, world_from_lidar, seed, xyz, intensity, columns);
}

static void draw_tile(const set *view, const bore_camera *camera, size_t left, size_t top,
                      bore_random *random, uint8_t *pixels) {
  const double sky = 0.95;
  bore_vec3 axis = {0, 0, 1};
  const bore_vec2 middle = {(double)left + TILE / 2.0, (double)top + TILE / 2.0};
  const bool has_axis = bore_camera_unproject(camera, middle, &axis);
  const bore_placed_solid *near[MOST_SOLIDS];
  const size_t near_count =
      has_axis ? bore_cull_to_cone(view->placed, view->count, axis, 2 * TILE / camera->fx, near)
               : 0;
  for (size_t y = top; y < top + TILE && y < camera->height; y++) {
    for (size_t x = left; x < left + TILE && x < camera->width; x++) {
      bore_vec3 ray;
      double shade = 0;
      if (bore_camera_unproject(camera, (bore_vec2){(double)x, (double)y}, &ray)) {
        const bore_hit hit = bore_cast(near, near_count, ray);
        shade = hit.on && hit.range_m < 10 * REACH_M ? reflectance(view, hit, ray, 1) : sky;
      }
      pixels[y * camera->width + x] = (uint8_t)(250 * shade + bore_random_between(random, 0, 6));
    }
  }
}

void bore_sim_photo(const bore_stage *stage, const bore_camera *camera, bore_pose world_from_camera,
                    uint64_t seed, uint8_t *pixels) {
  set view = {0};
  build(&view, stage, world_from_camera);
  bore_random random = {seed};
  for (size_t top = 0; top < camera->height; top += TILE) {
    for (size_t left = 0; left < camera->width; left += TILE) {
      draw_tile(&view, camera, left, top, &random, pixels);
    }
  }
}

static const bore_mat3 OPTICAL_FROM_LEVEL = {{{0, -1, 0}, {0, 0, -1}, {1, 0, 0}}};

static bore_vec3 draw_within(bore_random *random, bore_vec3 limit) {
  const double x = bore_random_between(random, -limit.x, limit.x);
  const double y = bore_random_between(random, -limit.y, limit.y);
  return (bore_vec3){x, y, bore_random_between(random, -limit.z, limit.z)};
}

bore_pose bore_sim_lidar_mount(uint64_t seed) {
  bore_random random = {seed};
  const bore_mat3 askew =
      bore_rotation_from_vector(draw_within(&random, (bore_vec3){0.05, 0.05, 0.05}));
  return (bore_pose){bore_mat3_multiply(askew, OPTICAL_FROM_LEVEL),
                     draw_within(&random, (bore_vec3){0.2, 0.15, 0.1})};
}

bore_pose bore_sim_held_board(const bore_board *board, double tilt_rad, size_t view,
                              uint64_t seed) {
  bore_random random = {seed + 0x1000 * view};
  const double heading_rad = 2.4 * (double)view;  // The golden angle.
  const bore_mat3 tilt = bore_rotation_from_vector(
      (bore_vec3){tilt_rad * cos(heading_rad), tilt_rad * sin(heading_rad), 0});
  const double y_sign = board->kind == BORE_BOARD_APRILGRID ? -1 : 1;
  const bore_mat3 turn = bore_rotation_from_vector(draw_within(&random, (bore_vec3){.z = 0.7}));
  const bore_mat3 facing =
      bore_mat3_multiply(turn, (bore_mat3){{{1}, {0, y_sign}, {0, 0, y_sign}}});
  const bore_mat3 rotation =
      bore_mat3_multiply(bore_mat3_transpose(OPTICAL_FROM_LEVEL), bore_mat3_multiply(tilt, facing));
  const bore_rectangle paper = bore_board_paper(board);
  const bore_vec3 middle_m = bore_board_from_page(
      board, bore_vec2_scale(0.5, bore_vec2_add(paper.low_m, 1, paper.high_m)));
  const bore_vec3 place_m =
      bore_add((bore_vec3){.x = 2.1}, draw_within(&random, (bore_vec3){0.4, 0.5, 0.1}));
  return (bore_pose){rotation, bore_subtract(place_m, bore_mat3_apply(rotation, middle_m))};
}

void bore_sim_picked_pairs(const bore_camera *camera, bore_pose camera_from_lidar, uint64_t seed,
                           size_t count, bore_vec3 *points_m, bore_vec2 *pixels) {
  const bore_pose lidar_from_camera = bore_pose_inverse(camera_from_lidar);
  const double pick_m = 0.005 * sqrt(3);
  bore_random random = {seed};
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 offset = draw_within(&random, (bore_vec3){camera->cx, camera->cy, 1});
    pixels[i] = (bore_vec2){camera->cx + 0.9 * offset.x, camera->cy + 0.9 * offset.y};
    bore_vec3 ray;
    bore_camera_unproject(camera, pixels[i], &ray);
    const bore_vec3 spot_m = bore_scale(sqrt(24) * pow(sqrt(6), offset.z), ray);
    points_m[i] = bore_add(bore_transform(&lidar_from_camera, spot_m),
                           draw_within(&random, (bore_vec3){pick_m, pick_m, pick_m}));
    pixels[i].x += bore_random_normal(&random) + (i % 10 == 9 ? 60 : 0);
    pixels[i].y += bore_random_normal(&random);
  }
}

bore_status bore_sim_lidar_take(const bore_camera *camera, bore_spinning_lidar lidar,
                                const bore_board *board, size_t view, uint64_t seed,
                                bore_lidar_take *take, bore_reason *reason) {
  const bore_status status = board ? bore_board_check(board, reason) : BORE_OK;
  if (status != BORE_OK) return status;
  if (!camera->width || (board && board->kind == BORE_BOARD_POINTS)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "a scene needs a camera with a size, and a board with a pattern");
  }
  const bore_pose camera_from_lidar = bore_sim_lidar_mount(seed);
  const uint64_t own_seed = 1000 * seed + view;
  if (!board) {
    const bore_stage street = {.scene = {BORE_SCENE_STREET, own_seed}};
    const bore_pose world_from_lidar =
        bore_sim_viewpoint(street.scene, BORE_SCANNER_LIDAR, own_seed);
    take->count =
        bore_sim_sweep(&street, lidar, world_from_lidar, own_seed, take->xyz, take->intensity);
    bore_sim_photo(&street, camera,
                   bore_pose_compose(world_from_lidar, bore_pose_inverse(camera_from_lidar)),
                   own_seed, take->pixels);
    return BORE_OK;
  }
  const bore_pose world_from_lidar = bore_pose_from_translation((bore_vec3){-1.2, 0, 1.2});
  const bore_pose lidar_from_board = bore_sim_held_board(board, 0.5, view, seed);
  const bore_stage room = {
      {BORE_SCENE_ROOM, seed}, board, bore_pose_compose(world_from_lidar, lidar_from_board), true};
  take->count =
      bore_sim_sweep(&room, lidar, world_from_lidar, own_seed, take->xyz, take->intensity);
  return bore_sim_picture(camera, board, bore_pose_compose(camera_from_lidar, lidar_from_board),
                          bore_sim_exposure(), own_seed, take->pixels, reason);
}
