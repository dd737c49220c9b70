#include "armor/sighting.h"

#include "pose/corners.h"

// Says, in constant text, what bore_corner_turns() refused.
static const char *name_fault(const double turns[4], bool expects_anticlockwise) {
  int lefts = 0;
  for (size_t c = 0; c < 4; c++) lefts += turns[c] < 0;
  if (lefts == 4 && expects_anticlockwise) {
    return "the corners run clockwise, but the option anticlockwise is set";
  }
  if (lefts == 4) {
    return "the corners run anticlockwise, as if seen from behind; list them bottom left, top "
           "left, top right, bottom right, or set the option anticlockwise";
  }
  if (lefts == 2) {
    return "the corners are crossed; list them in order around the plate, such as bottom left, "
           "top left, top right, bottom right";
  }
  return "the corners are collinear or repeated, or one lies within the other three";
}

// The left bar is the edge that rises most steeply, with the opposite edge's help.
static size_t find_bottom_left(const bore_vec3 rays[4], bore_vec3 up) {
  double rises[2];
  for (size_t c = 0; c < 2; c++) {
    const bore_vec3 edges = bore_add(bore_subtract(rays[c + 1], rays[c]),
                                     bore_subtract(rays[c + 2], rays[(c + 3) % 4]));
    rises[c] = bore_dot(edges, up) / bore_norm(edges);
  }
  const size_t steeper = fabs(rises[1]) > fabs(rises[0]);
  return rises[steeper] > 0 ? steeper : steeper + 2;
}

static const char *find_rays(const bore_camera *camera, const bore_vec2 pixels[4],
                             bool anticlockwise, bore_vec3 rays[4]) {
  static const char *const missing[] = {"corner 0 is not a number, or the lens cannot see it",
                                        "corner 1 is not a number, or the lens cannot see it",
                                        "corner 2 is not a number, or the lens cannot see it",
                                        "corner 3 is not a number, or the lens cannot see it"};
  for (size_t c = 0; c < 4; c++) {
    if (!bore_camera_unproject(camera, pixels[c], &rays[anticlockwise ? 3 - c : c])) {
      return missing[c];
    }
  }
  double turns[4] = {0};
  return bore_corner_turns(rays, turns, NULL) == BORE_OK ? NULL : name_fault(turns, anticlockwise);
}

const char *bore_sighting_from(const bore_camera *camera, const bore_track_options *options,
                               bore_pose world_from_camera, const bore_plate_detection *detection,
                               bore_sighting *sighting) {
  if (!bore_plate_type_name(detection->type)) return "the type is not small, large or outpost";
  bore_vec3 rays[4], sum = {0};
  const char *fault = find_rays(camera, detection->corners, options->anticlockwise, rays);
  if (fault) return fault;

  const bore_mat3 turn = world_from_camera.rotation;
  const size_t first = find_bottom_left(rays, bore_mat3_row(turn, 2));
  for (size_t c = 0; c < 4; c++) {
    const size_t clockwise = (first + c) % 4;
    bore_vec2 pixel;
    double by_point[2][3];
    bore_camera_project(camera, rays[clockwise], &pixel, by_point);
    sighting->given[c] = options->anticlockwise ? 3 - clockwise : clockwise;
    sighting->corners[c].ray = bore_mat3_apply(turn, rays[clockwise]);
    sighting->corners[c].du = bore_mat3_apply(turn, bore_vec3_from(by_point[0]));
    sighting->corners[c].dv = bore_mat3_apply(turn, bore_vec3_from(by_point[1]));
    sum = bore_add(sum, sighting->corners[c].ray);
  }
  sighting->direction = bore_unit(sum);
  sighting->world_from_camera = world_from_camera;
  sighting->turn_rad_s = sighting->shake_rad2_s = (bore_vec3){0};
  sighting->shape = &options->shapes[detection->type];
  sighting->type = detection->type;
  sighting->id = detection->id;
  return NULL;
}

void bore_sighting_residuals(const bore_sighting *sighting, bore_pose world_from_plate,
                             bore_vec2 residuals_px[4]) {
  bore_pose from_camera = world_from_plate;
  from_camera.translation =
      bore_subtract(world_from_plate.translation, sighting->world_from_camera.translation);
  for (size_t c = 0; c < 4; c++) {
    const bore_vec3 point = bore_transform(&from_camera, bore_plate_corner(sighting->shape, c));
    residuals_px[sighting->given[c]] = bore_corner_error(&sighting->corners[c], point);
  }
}

double bore_sighting_cost(const bore_sighting *sighting, bore_pose world_from_plate) {
  bore_vec2 errors[4];
  bore_sighting_residuals(sighting, world_from_plate, errors);
  return bore_corners_cost(errors);
}

bool bore_sighting_ippe(const bore_sighting *sighting, bore_pose world_from_plate[2]) {
  // A rectangle's x is right, its y up and its z out of the face.
  static const bore_mat3 rectangle_from_plate = {{{0, -1, 0}, {0, 0, 1}, {-1, 0, 0}}};
  bore_vec3 rays[4];
  for (size_t c = 0; c < 4; c++) rays[c] = sighting->corners[c].ray;
  bore_ippe_result found;
  const bore_plate_shape *shape = sighting->shape;
  if (bore_ippe_rectangle(rays, shape->width_m, shape->height_m, &found) != BORE_OK) return false;
  for (size_t k = 0; k < 2; k++) {
    const bore_pose *pose = k ? &found.alternative : &found.camera_from_object;
    world_from_plate[k] =
        (bore_pose){bore_mat3_multiply(pose->rotation, rectangle_from_plate),
                    bore_add(sighting->world_from_camera.translation, pose->translation)};
  }
  return true;
}
