#include <stdlib.h>

#include "support/scans.h"

enum { RAYS = 5000 };

static bore_pose stretch(double x, double y, double z) {
  return (bore_pose){.rotation = {{{x, 0, 0}, {0, y, 0}, {0, 0, z}}}};
}

// Frees the pair.
static void assert_refused(bore_scan_pair *pair, const bore_pose *guess, bore_status status,
                           const char *words) {
  const bore_register_result result =
      register_expecting(pair, &(bore_register_options){.init = guess}, status);
  assert_contains(result.reason.text, words);
  bore_scan_pair_free(pair);
}

typedef bore_vec3 shape(bore_random *random);

// Two samples of a shape with their own noise, in frames a little apart.
static bore_scan_pair sample_twice(shape *sample, size_t count, double noise_m, uint64_t seed) {
  bore_random random = {seed};
  bore_scan_pair pair = make_room(count, seed);
  for (int scan = 0; scan < 2; scan++) {
    const bore_cloud *cloud = scan ? &pair.target : &pair.source;
    for (size_t i = 0; i < cloud->points.count; i++) {
      const bore_vec3 point = sample(&random);
      points_of(cloud)[i] = bore_add(point, random_vec3(&random, noise_m));
    }
  }
  pair.target_from_source = disturbed(&random, bore_pose_identity(), 0.1, 3 * DEGREE);
  move_cloud(&pair.target, pair.target_from_source);
  return pair;
}

static void points_that_are_no_returns_are_dropped_and_counted(void **state) {
  const bore_vec3 spoilt[] = {{0, 0, 0}, {NAN, 1, 1}, {0, 0, 0}, {1, -INFINITY, 1}, {1, 1, 1e30}};
  bore_scan_pair pair = make_room(RAYS, 1);
  for (size_t i = 0; i < 900; i++) points_of(&pair.source)[5 * i] = spoilt[i % 5];
  for (size_t i = 0; i < 700; i++) points_of(&pair.target)[7 * i] = spoilt[i % 5];
  const bore_register_result result = register_expecting(&pair, NULL, BORE_OK);
  assert_pose_near(result.target_from_source, pair.target_from_source, 0.01, 0.2 * DEGREE);
  assert_int_equal(result.source_dropped, 900);
  assert_int_equal(result.target_dropped, 700);
  bore_scan_pair_free(&pair);
}

static void utm_coordinates_cost_no_accuracy(void **state) {
  const bore_pose utm_from_local =
      bore_pose_from_translation((bore_vec3){512345.6, 5412345.6, 300});
  const bore_pose local_from_utm = bore_pose_inverse(utm_from_local);
  bore_scan_pair pair = make_room(RAYS, 2);
  move_cloud(&pair.source, utm_from_local);
  move_cloud(&pair.target, utm_from_local);
  const bore_register_result result = register_expecting(&pair, NULL, BORE_OK);
  const bore_pose local = bore_pose_compose(
      local_from_utm, bore_pose_compose(result.target_from_source, utm_from_local));
  assert_pose_near(local, pair.target_from_source, 0.01, 0.2 * DEGREE);
  assert_between(result.uncertainty.position_sigma_m, 1e-4, 0.01);
  assert_between(bore_distance(result.uncertainty.centre_m, utm_from_local.translation), 0, 3);
  bore_scan_pair_free(&pair);
}

// Rooms at the corners of a cube of 300 m fill a grid of over 2^37 voxels.
static void a_scene_of_300_m_is_solved_at_5_cm(void **state) {
  bore_scan_pair pair = make_room(20000, 3);
  const bore_mat3 source_from_target = bore_mat3_transpose(pair.target_from_source.rotation);
  for (size_t i = 0; i < pair.source.points.count && i < pair.target.points.count; i++) {
    const bore_vec3 corner = {i % 4 == 1 ? 300 : 0, i % 4 == 2 ? 300 : 0, i % 4 == 3 ? 300 : 0};
    points_of(&pair.source)[i] =
        bore_add(points_of(&pair.source)[i], bore_mat3_apply(source_from_target, corner));
    points_of(&pair.target)[i] = bore_add(points_of(&pair.target)[i], corner);
  }
  bore_random random = {3};
  const bore_pose guess = disturbed(&random, pair.target_from_source, 0.1, 0.02 * DEGREE);
  const bore_register_result result =
      register_expecting(&pair, &(bore_register_options){&guess, .voxel_m = 0.05}, BORE_OK);
  assert_pose_near(result.target_from_source, pair.target_from_source, 0.01, 0.005 * DEGREE);
  assert_int_equal(result.source_dropped + result.target_dropped, 0);
  bore_scan_pair_free(&pair);
}

static bore_vec3 on_a_line(bore_random *random) {
  return bore_add((bore_vec3){1, 2, 0},
                  bore_scale(bore_random_between(random, -5, 5), (bore_vec3){0.6, 0, 0.8}));
}

static void a_line_is_underdetermined(void **state) {
  const double noises_m[] = {0, 1e-4, 0.002, 0.02};
  for (size_t trial = 0; trial < 2 * BORE_COUNT_OF(noises_m); trial++) {
    bore_scan_pair pair = sample_twice(on_a_line, 1000, noises_m[trial / 2], trial);
    const bore_pose guess = trial % 2 ? pair.target_from_source : bore_pose_identity();
    const bore_register_result result = register_expecting(
        &pair, &(bore_register_options){.init = trial % 2 ? &guess : NULL}, BORE_UNDERDETERMINED);
    assert_contains(result.reason.text, "one line");
    assert_pose_near(result.target_from_source, guess, 1e-9, 1e-9);
    bore_scan_pair_free(&pair);
  }
}

static bore_vec3 at_a_point(bore_random *random) {
  return (bore_vec3){1, 2, 3};
}

static void a_repeated_point_is_underdetermined(void **state) {
  bore_scan_pair pair = sample_twice(at_a_point, 1000, 0, 4);
  assert_refused(&pair, NULL, BORE_UNDERDETERMINED, "repeat one point");
}

static void a_mirror_image_is_named(void **state) {
  bore_scan_pair pair = make_room(RAYS, 5);
  move_cloud(&pair.source, stretch(1, -1, 1));
  assert_refused(&pair, NULL, BORE_INCONSISTENT, "reflection");
}

// Low hills with a gabled house on every 40 m, as an aircraft sees 240 by 140 m of them.
static void fly_strip(bore_random *random, double middle_m, const bore_cloud *cloud) {
  for (size_t i = 0; i < cloud->points.count; i++) {
    const double x = bore_random_between(random, 0, 240);
    const double y = middle_m + bore_random_between(random, -70, 70);
    const double column = round(x / 40), row = round(y / 40),
                 heading = 5 * column * column + row * row * row;
    const double along = cos(heading) * (x - 40 * column) + sin(heading) * (y - 40 * row);
    const double across = cos(heading) * (y - 40 * row) - sin(heading) * (x - 40 * column);
    const double ground = sin(x / 37 + y / 53) + 0.5 * sin(x / 29 - y / 17);
    const double roof = fabs(along) < 7 && fabs(across) < 5 ? 8 - 0.5 * fabs(across) : 0;
    points_of(cloud)[i] = bore_add((bore_vec3){x, y, ground + roof}, random_vec3(random, 0.02));
  }
}

static void airborne_strips_with_a_third_in_common_fit_to_centimetres(void **state) {
  enum { COUNT = 150000 };
  bore_random random = {7};
  bore_vec3 *points = calloc(2 * (size_t)COUNT, sizeof *points);
  const bore_scan_pair pair = {
      {view_of(points, COUNT), .viewpoint_kind = BORE_VIEWPOINT_NONE},
      {view_of(points + COUNT, COUNT), .viewpoint_kind = BORE_VIEWPOINT_NONE},
      .target_from_source = disturbed(&random, bore_pose_identity(), 1, 0.1 * DEGREE)};
  fly_strip(&random, -45, &pair.source);
  fly_strip(&random, 45, &pair.target);
  move_cloud(&pair.target, pair.target_from_source);
  const bore_register_result result = register_expecting(&pair, NULL, BORE_OK);
  assert_pose_near(result.target_from_source, pair.target_from_source, 0.015, 0.005 * DEGREE);
  assert_true(region_holds_truth(result.target_from_source, &result.uncertainty.covariance,
                                 pair.target_from_source));
  free(points);
}

static void millimetres_are_named(void **state) {
  for (int trial = 0; trial < 4; trial++) {
    bore_scan_pair pair = make_room(RAYS, 6);
    move_cloud(trial % 2 ? &pair.target : &pair.source, stretch(1000, 1000, 1000));
    assert_refused(&pair, trial / 2 ? &pair.target_from_source : NULL, BORE_INCONSISTENT,
                   trial % 2 ? "the target is 1000 times" : "the source is 1000 times");
  }
}

typedef struct {
  bore_scene_kind scene;
  size_t free_count;
  bore_vec3 shift_m, turn_rad;  // A free motion of the world.
} open_scene;

static void free_directions_are_named_and_keep_the_guess(void **state) {
  const open_scene scenes[] = {
      {BORE_SCENE_PLANE, 3, {0.5, -0.4, 0}, {0, 0, 0.1}},
      {BORE_SCENE_CORRIDOR, 1, {0.7, 0, 0}, {0, 0, 0}},
      {BORE_SCENE_TUNNEL, 2, {-0.7, 0, 0}, {0, 0, 0}},
  };
  for (const open_scene *open = scenes; open < scenes + BORE_COUNT_OF(scenes); open++) {
    // With fewer rays, a corridor's floor is only lone rings, and its height is free too.
    bore_scan_pair pair = make_scans(open->scene, BORE_SCANNER_LIDAR, 30000, 7);
    const bore_pose target_from_world = bore_pose_inverse(pair.world_from_target);
    const bore_pose slide = {bore_rotation_from_vector(open->turn_rad), open->shift_m};
    bore_pose world_from_source = bore_pose_compose(
        slide, bore_pose_compose(pair.world_from_target, pair.target_from_source));
    const bore_pose slid = bore_pose_compose(target_from_world, world_from_source);
    world_from_source.translation.z += 0.1;  // Every scene fixes this.
    const bore_pose guess = bore_pose_compose(target_from_world, world_from_source);

    const bore_register_result result =
        register_expecting(&pair, &(bore_register_options){.init = &guess}, BORE_UNDERDETERMINED);
    // Off a tunnel's axis, part of that error is a free turn.
    const double slack = open->scene == BORE_SCENE_TUNNEL ? 10 : 1;
    assert_pose_near(result.target_from_source, slid, slack * 0.005, slack * 0.1 * DEGREE);
    assert_contains(result.reason.text, "translation along");
    assert_int_equal(result.uncertainty.unobservable_count, open->free_count);
    for (size_t i = 0; i < open->free_count; i++) {
      const bore_free_direction named = result.uncertainty.unobservable[i];
      const bore_vec3 axis = bore_mat3_apply(pair.world_from_target.rotation, named.axis);
      if (open->scene == BORE_SCENE_PLANE) {
        assert_near(fabs(axis.z), named.kind == BORE_FREE_ROTATION, 0.01);
      } else {
        assert_near(fabs(axis.x), 1, 0.01);
      }
    }
    assert_refused(&pair, NULL, BORE_UNDERDETERMINED, "keeps the identity");
  }
}

static void scans_that_do_not_overlap_are_refused(void **state) {
  bore_scan_pair pair = make_scans(BORE_SCENE_STREET, BORE_SCANNER_LIDAR, 2 * (size_t)RAYS, 8);
  for (size_t i = 0; i < pair.source.points.count; i++) {
    bore_vec3 *point = points_of(&pair.source) + i;
    if (bore_transform(&pair.target_from_source, *point).x < 1) point->x = NAN;
  }
  for (size_t i = 0; i < pair.target.points.count; i++) {
    if (points_of(&pair.target)[i].x > -1) points_of(&pair.target)[i].x = NAN;
  }
  register_expecting(&pair, NULL, BORE_INCONSISTENT);
  assert_refused(&pair, &pair.target_from_source, BORE_INCONSISTENT, "guess");
}

static void unrelated_scenes_are_refused(void **state) {
  for (size_t trial = 0; trial < trials(4); trial++) {
    bore_scan_pair pair = make_scans(BORE_SCENE_STREET, BORE_SCANNER_LIDAR, RAYS, 10 + trial);
    bore_scan_pair other = make_scans(trial % 2 ? BORE_SCENE_ROOM : BORE_SCENE_STREET,
                                      BORE_SCANNER_LIDAR, RAYS, 20 + trial);
    const bore_scan_pair mixed = {.source = other.source, .target = pair.target};
    assert_contains(register_expecting(&mixed, NULL, BORE_INCONSISTENT).reason.text, "same place");
    bore_scan_pair_free(&pair);
    bore_scan_pair_free(&other);
  }
}

// Of twenty such pairs, these three have corners that fit well.
static void views_of_different_rooms_are_refused(void **state) {
  const uint64_t seeds[] = {0, 5, 9};
  for (const uint64_t *seed = seeds; seed < seeds + BORE_COUNT_OF(seeds); seed++) {
    bore_scan_pair pair = make_scans(BORE_SCENE_ROOM, BORE_SCANNER_DEPTH_CAMERA, RAYS, *seed);
    bore_scan_pair other =
        make_scans(BORE_SCENE_ROOM, BORE_SCANNER_DEPTH_CAMERA, RAYS, *seed + 100);
    const bore_scan_pair mixed = {.source = pair.source, .target = other.target};
    assert_contains(register_expecting(&mixed, NULL, BORE_INCONSISTENT).reason.text, "few planes");
    bore_scan_pair_free(&pair);
    bore_scan_pair_free(&other);
  }
}

static bore_scan_pair depth_views(bore_scene_kind scene, size_t rays, uint64_t seed) {
  return make_scans(scene, BORE_SCANNER_DEPTH_CAMERA, rays, seed);
}

// These two views share little but walls, and another corner fits better than their own.
static void a_bare_corner_is_refused(void **state) {
  bore_scan_pair pair = depth_views(BORE_SCENE_ROOM, 5000, 7445);
  assert_refused(&pair, NULL, BORE_INCONSISTENT, "few planes");
}

// Each view shows one car, and not the same one.
static void one_car_is_not_put_onto_another(void **state) {
  bore_scan_pair pair = depth_views(BORE_SCENE_STREET, 20000, 5222);
  assert_refused(&pair, NULL, BORE_INCONSISTENT, "parked car");
}

// Upside down, these views share more walls, but furniture is in the way.
static void a_room_is_not_turned_over(void **state) {
  bore_scan_pair pair = depth_views(BORE_SCENE_ROOM, 5000, 7176);
  const bore_register_result result = register_expecting(&pair, NULL, BORE_OK);
  assert_pose_near(result.target_from_source, pair.target_from_source, 0.02, 0.2 * DEGREE);
  bore_scan_pair_free(&pair);
}

static void aligned_scans_stay_aligned(void **state) {
  const bore_pose identity = bore_pose_identity();
  bore_scan_pair pair = make_room(RAYS, 9);
  move_cloud(&pair.source, pair.target_from_source);
  const bore_scan_pair twins = {.source = pair.target, .target = pair.target};
  for (int guessed = 0; guessed < 2; guessed++) {
    const bore_register_options options = {.init = guessed ? &identity : NULL};
    const bore_pose pose = register_expecting(&pair, &options, BORE_OK).target_from_source;
    assert_pose_near(pose, identity, 0.01, 0.2 * DEGREE);
    const bore_pose exact = register_expecting(&twins, &options, BORE_OK).target_from_source;
    assert_pose_near(exact, identity, 1e-5, 1e-5);
  }
  bore_scan_pair_free(&pair);
}

static bore_vec3 in_a_box(bore_random *random) {
  double xyz[3];
  for (int i = 0; i < 3; i++) xyz[i] = (3 - i) * bore_random_between(random, -1, 1);
  return bore_vec3_from(xyz);
}

static bore_vec3 on_a_box(bore_random *random) {
  double xyz[3];
  bore_vec3_to(in_a_box(random), xyz);
  const size_t axis = bore_random_index(random, 3);
  xyz[axis] = copysign(3 - (double)axis, xyz[axis]);
  return bore_vec3_from(xyz);
}

static void a_symmetric_box_needs_a_guess(void **state) {
  bore_scan_pair pair = sample_twice(on_a_box, RAYS, 0.01, 10);
  const bore_pose identity = bore_pose_identity();
  const bore_register_result result =
      register_expecting(&pair, &(bore_register_options){.init = &identity}, BORE_OK);
  assert_pose_near(result.target_from_source, pair.target_from_source, 0.01, 0.2 * DEGREE);
  assert_refused(&pair, NULL, BORE_UNDERDETERMINED, "two poses 180 degrees");
}

static void dust_is_refused(void **state) {
  for (uint64_t guessed = 0; guessed < 2; guessed++) {
    bore_scan_pair pair = sample_twice(in_a_box, 2000, 0, guessed);
    assert_refused(&pair, guessed ? &pair.target_from_source : NULL, BORE_INCONSISTENT, "no pose");
  }
}

static void an_inverted_guess_is_named(void **state) {
  bore_scan_pair pair = make_room(RAYS, 11);
  const bore_pose moved_from_source = {bore_rotation_from_vector((bore_vec3){1.5, 0, 0}),
                                       {2, 0, 0}};
  move_cloud(&pair.source, moved_from_source);
  const bore_pose inverted =
      bore_pose_compose(moved_from_source, bore_pose_inverse(pair.target_from_source));
  assert_refused(&pair, &inverted, BORE_INCONSISTENT, "inverse");
}

static void unusable_arguments_are_named(void **state) {
  const bore_pose scaled = stretch(2, 2, 2);
  const struct {
    bore_register_options options;
    const char *words;
  } cases[] = {
      {{.voxel_m = -1}, "voxel size"},
      {{.voxel_m = 100}, "fewer than 30 voxels"},
      {{.max_distance_m = NAN}, "greatest distance"},
      {{.method = BORE_REGISTER_POINT + 1}, "method"},
      {{.init = &scaled}, "not rigid"},
  };
  bore_scan_pair pair = make_room(1000, 12);
  for (size_t i = 0; i < BORE_COUNT_OF(cases); i++) {
    assert_contains(register_expecting(&pair, &cases[i].options, BORE_BAD_INPUT).reason.text,
                    cases[i].words);
  }
  pair.source.points.count = 29;
  assert_refused(&pair, NULL, BORE_BAD_INPUT, "the source has 29 points");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(points_that_are_no_returns_are_dropped_and_counted),
      cmocka_unit_test(utm_coordinates_cost_no_accuracy),
      cmocka_unit_test(a_scene_of_300_m_is_solved_at_5_cm),
      cmocka_unit_test(airborne_strips_with_a_third_in_common_fit_to_centimetres),
      cmocka_unit_test(a_line_is_underdetermined),
      cmocka_unit_test(a_repeated_point_is_underdetermined),
      cmocka_unit_test(a_mirror_image_is_named),
      cmocka_unit_test(millimetres_are_named),
      cmocka_unit_test(free_directions_are_named_and_keep_the_guess),
      cmocka_unit_test(scans_that_do_not_overlap_are_refused),
      cmocka_unit_test(unrelated_scenes_are_refused),
      cmocka_unit_test(views_of_different_rooms_are_refused),
      cmocka_unit_test(a_bare_corner_is_refused),
      cmocka_unit_test(one_car_is_not_put_onto_another),
      cmocka_unit_test(a_room_is_not_turned_over),
      cmocka_unit_test(aligned_scans_stay_aligned),
      cmocka_unit_test(a_symmetric_box_needs_a_guess),
      cmocka_unit_test(dust_is_refused),
      cmocka_unit_test(an_inverted_guess_is_named),
      cmocka_unit_test(unusable_arguments_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
