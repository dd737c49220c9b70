#include "sim/scene.h"

#include <assert.h>

#include "base/random.h"
#include "math/pose.h"

// A draw is always a statement of its own: C leaves the order within an expression open.
typedef struct {
  bore_solid *solids;
  size_t count;
  bore_random random;
  bore_pose world_from_spot;  // Where the object that is being built stands.
} builder;

static double draw(builder *scene, double low, double high) {
  return bore_random_between(&scene->random, low, high);
}

static bore_vec3 draw_vector(bore_random *random, bore_vec3 low, bore_vec3 high) {
  const double x = bore_random_between(random, low.x, high.x);
  const double y = bore_random_between(random, low.y, high.y);
  return (bore_vec3){x, y, bore_random_between(random, low.z, high.z)};
}

static bore_vec3 draw_size(builder *scene, bore_vec3 low, bore_vec3 high) {
  return draw_vector(&scene->random, low, high);
}

static bore_mat3 turn(double x_rad, double y_rad, double z_rad) {
  return bore_rotation_from_vector((bore_vec3){x_rad, y_rad, z_rad});
}

static void stand_at(builder *scene, double x_m, double y_m, double heading_rad) {
  scene->world_from_spot = (bore_pose){turn(0, 0, heading_rad), {x_m, y_m, 0}};
}

// `base` is the middle of the solid's underside, relative to the spot.
static void add(builder *scene, bore_shape shape, bore_vec3 size, bore_vec3 base) {
  assert(scene->count < BORE_MAX_SOLIDS);
  const bore_pose spot_from_solid =
      bore_pose_from_translation((bore_vec3){base.x, base.y, base.z + size.z / 2});
  scene->solids[scene->count++] = (bore_solid){
      shape, bore_scale(0.5, size), bore_pose_compose(scene->world_from_spot, spot_from_solid)};
}

static void add_box(builder *scene, bore_vec3 size, bore_vec3 base) {
  add(scene, BORE_SHAPE_BOX, size, base);
}

static void add_post(builder *scene, double diameter_m, double height_m) {
  add(scene, BORE_SHAPE_CYLINDER, (bore_vec3){diameter_m, diameter_m, height_m}, (bore_vec3){0});
}

static void add_ball(builder *scene, double diameter_m, double underside_m) {
  add(scene, BORE_SHAPE_SPHERE, (bore_vec3){diameter_m, diameter_m, diameter_m},
      (bore_vec3){.z = underside_m});
}

static void add_cabinet(builder *scene) {
  add_box(scene, draw_size(scene, (bore_vec3){0.4, 0.3, 0.4}, (bore_vec3){1.2, 0.7, 2.1}),
          (bore_vec3){0});
}

static void add_table(builder *scene) {
  const bore_vec3 top = draw_size(scene, (bore_vec3){0.7, 0.5, 0.04}, (bore_vec3){1.3, 0.8, 0.08});
  const double height_m = draw(scene, 0.5, 0.9);
  add_box(scene, top, (bore_vec3){.z = height_m});
  add_post(scene, 0.2, height_m);
  const bore_vec3 load = draw_size(scene, (bore_vec3){0.2, 0.2, 0.2}, (bore_vec3){0.5, 0.4, 0.5});
  add_box(scene, load, (bore_vec3){.x = top.x / 4, .z = height_m});
}

static void add_seat(builder *scene) {
  const bore_vec3 seat = draw_size(scene, (bore_vec3){0.5, 0.5, 0.35}, (bore_vec3){1.3, 0.8, 0.5});
  add_box(scene, seat, (bore_vec3){0});
  add_box(scene, (bore_vec3){seat.x, 0.15, 2.2 * seat.z}, (bore_vec3){.y = seat.y / 2});
}

static void add_lamp(builder *scene) {
  const double height_m = draw(scene, 0.4, 1.6);
  add_post(scene, draw(scene, 0.1, 0.4), height_m);
  add_ball(scene, draw(scene, 0.4, 0.8), height_m - 0.1);
}

static void build_room(builder *scene) {
  static void (*const furniture[])(builder *) = {add_cabinet, add_table, add_seat, add_lamp};
  enum { PIECES = 18 };
  const double nearest_m = 2.1;  // Keeps the largest piece more than 1 m from the middle.
  const bore_vec3 room = draw_size(scene, (bore_vec3){7, 5.5, 2.5}, (bore_vec3){11, 8.5, 3.3});
  add_box(scene, room, (bore_vec3){0});
  for (int i = 0; i < PIECES; i++) {
    const double bearing_rad = 2 * M_PI * draw(scene, i, i + 1) / PIECES;
    const double x = cos(bearing_rad);
    const double y = sin(bearing_rad);
    const double wall_m = 0.5 / fmax(fabs(x) / room.x, fabs(y) / room.y);
    const double distance_m = draw(scene, nearest_m, wall_m - 0.2);
    stand_at(scene, distance_m * x, distance_m * y, draw(scene, -M_PI, M_PI));
    furniture[bore_random_index(&scene->random, 4)](scene);
  }
}

static void build_plane(builder *scene) {
  add_box(scene, (bore_vec3){INFINITY, INFINITY, 1}, (bore_vec3){.z = -1});
}

static void add_car(builder *scene) {
  const bore_vec3 body = draw_size(scene, (bore_vec3){3.6, 1.6, 0.6}, (bore_vec3){5, 2, 1.1});
  add_box(scene, body, (bore_vec3){.z = 0.2});
  add_box(scene, (bore_vec3){body.x / 2, body.y - 0.2, 0.6}, (bore_vec3){-0.3, 0, 0.2 + body.z});
}

static void add_tree(builder *scene) {
  const double trunk_m = draw(scene, 1.8, 3.5);
  add_post(scene, draw(scene, 0.3, 0.7), trunk_m);
  add_ball(scene, draw(scene, 2, 4), trunk_m - 0.2);
}

static void add_sign(builder *scene) {
  add_post(scene, 0.2, draw(scene, 3, 7));
  add_box(scene, (bore_vec3){0.1, 0.9, 0.9}, (bore_vec3){.z = 2});
}

// `side` is 1 for the left and -1 for the right.
static void build_street_side(builder *scene, double side) {
  static void (*const roadside[])(builder *) = {add_car, add_car, add_tree, add_sign};
  const double end_m = 70;
  double next_m = -end_m;
  while (next_m < end_m) {
    const bore_vec3 house = draw_size(scene, (bore_vec3){7, 6, 4}, (bore_vec3){18, 12, 14});
    const double front_m = draw(scene, 8, 13);
    stand_at(scene, next_m + house.x / 2, side * (front_m + house.y / 2), draw(scene, -0.2, 0.2));
    add_box(scene, house, (bore_vec3){0});
    next_m += house.x + draw(scene, 1, 7);
  }
  next_m = -end_m;
  while (next_m < end_m) {
    const double kerb_m = draw(scene, 4.2, 6.5);
    stand_at(scene, next_m, side * kerb_m, draw(scene, -0.2, 0.2));
    roadside[bore_random_index(&scene->random, 4)](scene);
    next_m += draw(scene, 5, 9);
  }
}

static void build_street(builder *scene) {
  build_plane(scene);
  build_street_side(scene, 1);
  build_street_side(scene, -1);
}

static void build_corridor(builder *scene) {
  const bore_vec3 section = draw_size(scene, (bore_vec3){0, 2.2, 2.4}, (bore_vec3){0, 3.4, 3.2});
  add_box(scene, (bore_vec3){INFINITY, section.y, section.z}, (bore_vec3){0});
}

static void build_tunnel(builder *scene) {
  const double radius_m = draw(scene, 1.8, 2.8);
  scene->solids[scene->count++] = (bore_solid){
      BORE_SHAPE_CYLINDER, {radius_m, radius_m, INFINITY}, {turn(0, M_PI / 2, 0), {.z = radius_m}}};
}

static const struct {
  void (*build)(builder *scene);
  bore_vec3 low_m, high_m;  // The box that viewpoints lie in.
  double camera_dip_rad;
} scenes[] = {
    [BORE_SCENE_ROOM] = {build_room, {-0.7, -0.7, 1.1}, {0.7, 0.7, 1.5}, 0.2},
    [BORE_SCENE_STREET] = {build_street, {-4, -1.5, 1.7}, {4, 1.5, 1.9}, 0.1},
    [BORE_SCENE_PLANE] = {build_plane, {-0.7, -0.7, 1.3}, {0.7, 0.7, 1.7}, 0.6},
    [BORE_SCENE_CORRIDOR] = {build_corridor, {-1, -0.5, 1.1}, {1, 0.5, 1.5}, 0.1},
    [BORE_SCENE_TUNNEL] = {build_tunnel, {-1, -0.5, 1.3}, {1, 0.5, 1.9}, 0},
};

size_t bore_scene_solids(bore_scene scene, bore_solid solids[BORE_MAX_SOLIDS]) {
  builder state = {solids, 0, {scene.seed}, bore_pose_identity()};
  scenes[scene.kind].build(&state);
  return state.count;
}

bore_pose bore_sim_viewpoint(bore_scene scene, bore_scanner_kind scanner, uint64_t seed) {
  bore_random random = {~seed};  // Apart from the draws of a scene with the same seed.
  const bore_vec3 sway_rad = {0.04, 0.04, 0.25};
  const bore_vec3 attitude = draw_vector(&random, bore_scale(-1, sway_rad), sway_rad);
  bore_pose world_from_sensor = {
      bore_rotation_from_vector(attitude),
      draw_vector(&random, scenes[scene.kind].low_m, scenes[scene.kind].high_m)};
  if (scanner == BORE_SCANNER_DEPTH_CAMERA) {
    const bore_mat3 level_from_camera = {{{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}};
    const bore_mat3 body_from_camera =
        bore_mat3_multiply(turn(0, scenes[scene.kind].camera_dip_rad, 0), level_from_camera);
    world_from_sensor.rotation = bore_mat3_multiply(world_from_sensor.rotation, body_from_camera);
  }
  return world_from_sensor;
}
