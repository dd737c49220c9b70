// Every step of a GPU against the CPU's. Linked with src/cuda/device.cu or with loops.cpp.
// Usage: PROGRAM RAYS [SOURCE.ply TARGET.ply]...
#include <boresight/align.h>
#include <boresight/cuda.h>
#include <stdio.h>
#include <stdlib.h>

#include "align/device.h"
#include "align/register/icp.h"
#include "align/register/thinning.h"
#include "cloud/sample.h"
#include "cloud/smooth.h"
#include "support/scans.h"

static bore_device *device;
static bore_work cpu, gpu;
static bore_scan_pair pair;
static double voxel_m;

static bore_grid grid_of(const bore_points *points) {
  return bore_grid_near(bore_bulk_of(points).centre_m, voxel_m);
}

// The slot of `theirs` that is nearest to one of `ours`, within the same leaf.
static size_t twin_of(size_t slot, const bore_tree *ours, const bore_tree *theirs) {
  const bore_vec3 point = bore_block_at(ours->leaves, slot);
  const size_t leaf = slot / BORE_BLOCK, first = leaf * BORE_BLOCK;
  size_t twin = first;
  for (size_t k = first; k < first + bore_leaf_size(theirs, leaf); k++) {
    if (bore_distance(point, bore_block_at(theirs->leaves, k)) <
        bore_distance(point, bore_block_at(theirs->leaves, twin))) {
      twin = k;
    }
  }
  assert_between(bore_distance(point, bore_block_at(theirs->leaves, twin)), 0, 1e-3 * voxel_m);
  assert_int_equal(ours->numbers[slot], theirs->numbers[twin]);
  return twin;
}

// Each side makes its own voxels, tree and normals.
static void compare_surfaces(bore_points points, bool is_smoothed) {
  bore_voxels on_gpu, on_cpu;
  assert_true(device->voxelize(&gpu, &points, grid_of(&points), &on_gpu));
  assert_true(bore_voxelize(&cpu, &points, grid_of(&points), &on_cpu));
  const size_t count = on_cpu.centroids.count;
  assert_int_equal(on_gpu.centroids.count, count);
  assert_int_equal(on_gpu.dropped, on_cpu.dropped);
  if (count == 0) return;

  bore_surface ours, theirs;
  assert_true(device->build_tree(&gpu, gpu.arena, on_gpu.centroids, &ours));
  assert_true(device->fit_surface(&gpu, is_smoothed ? bore_smooth_radius_m(voxel_m) : 0, &ours));
  assert_true(bore_tree_build(&cpu, on_cpu.centroids, &theirs.tree));
  if (is_smoothed) bore_smooth(&cpu, on_cpu.centroids, voxel_m, &theirs.tree);
  assert_true(bore_surface_fit(&cpu, 0, &theirs));

  size_t flat = 0, same = 0;
  for (size_t i = 0; i < count; i++) {
    const size_t k = twin_of(i, &ours.tree, &theirs.tree);
    if (theirs.roughness[k] > 0.5) continue;  // Its normal means nothing.
    const double cosine =
        bore_dot(bore_block_at(ours.normals, i), bore_block_at(theirs.normals, k));
    flat++;
    same += fabs(cosine) > 0.99999 && fabsf(ours.roughness[i] - theirs.roughness[k]) < 1e-3;
  }
  assert_true(same >= flat - flat / 200);  // The tenth neighbour may tie with the next.
}

static void surfaces_agree_in_any_layout(void **state) {
  const bore_points points = pair.source.points;
  compare_surfaces(points, true);
  bore_points reversed = points;
  reversed.data = (const char *)points.data + (ptrdiff_t)(points.count - 1) * points.point_stride;
  reversed.point_stride = -points.point_stride;
  compare_surfaces(reversed, false);
  const float odd[] = {NAN, 0, 0, 1, 2, 3, 0, 0, 0, 1, 2, 3, 1e30F, 0, 1, 4, 2, 3};
  for (size_t count = 0; count <= 6; count++) {
    compare_surfaces(bore_points_from_floats(odd, count), false);
  }
}

// One point in each voxel of a floor with steps, where many tie along every axis.
static void surfaces_agree_at_any_size(void **state) {
  enum { MOST = 4097, WIDTH = 37 };
  static bore_vec3 points[MOST];
  for (size_t i = 0; i < MOST; i++) {
    const size_t row = i / WIDTH, step = row / 9;
    const bore_vec3 voxels = {(double)(i % WIDTH) + 0.5, (double)row + 0.5, (double)step + 0.5};
    points[i] = bore_scale(voxel_m, voxels);
  }
  const size_t sizes[] = {3, 16, 17, 33, 256, 257, 700, MOST};
  for (size_t i = 0; i < BORE_COUNT_OF(sizes); i++) {
    compare_surfaces(bore_points_from_doubles((const double *)points, sizes[i]), false);
  }
}

static void compare_sums(const bore_pair_sums *ours, const bore_pair_sums *theirs) {
  assert_near(ours->cost, theirs->cost, 2e-3 * theirs->cost);
  const double(*m)[6] = theirs->information.m;
  for (int i = 0; i < 6; i++) {
    assert_near(ours->gradient[i], theirs->gradient[i], 2e-3 * sqrt(theirs->cost * m[i][i]));
    for (int j = 0; j < 6; j++) {
      assert_near(ours->information.m[i][j], m[i][j], 2e-3 * sqrt(m[i][i] * m[j][j]));
    }
  }
}

// Both scans, on the GPU, and the pose between them. The CPU can work on the host's copies.
static bore_pose prepare(bool is_smoothed, bore_scan *source, bore_scan *target) {
  const bore_thinning thinning = {voxel_m, is_smoothed};
  assert_true(bore_prepare_like(&gpu, &pair.source, thinning, source));
  assert_true(bore_prepare_like(&gpu, &pair.target, thinning, target));
  return bore_pose_rebased(pair.target_from_source, bore_scan_origin(target),
                           bore_scan_origin(source));
}

static void pairs_and_their_sums_agree(void **state) {
  bore_scan source, target;
  const bore_pose pose = prepare(false, &source, &target);
  const bore_probes probes = bore_probes_all(bore_scan_surface(&source));
  bore_work *works[2] = {&gpu, &cpu};
  bore_pairing both[2];
  bore_pair_sums sums[2];
  for (bore_register_method method = 0; method <= BORE_REGISTER_POINT; method++) {
    for (int side = 0; side < 2; side++) {
      bore_pairing *own = both + side;
      if (method == 0) {
        assert_true(bore_pairing_init(works[side], probes, bore_scan_surface(&target), 0, own));
      }
      own->method = method;
      own->distrusts_roughness = method == BORE_REGISTER_PLANE;
      bore_pairing_update(works[side], own, pose, (2 + method) * voxel_m);
      sums[side] = bore_pairing_sum(works[side], own, pose, voxel_m);
      assert_true(bore_pairing_fetch(works[side], own));
    }
    assert_true(both[0].on_device && !both[1].on_device && both[1].count > probes.count / 10);
    size_t same = 0;
    for (size_t i = 0; i < probes.count; i++) same += both[0].partners[i] == both[1].partners[i];
    assert_true(same >= probes.count - probes.count / 1000);
    assert_near(both[0].radius_m, both[1].radius_m, 1e-3 * both[1].radius_m);
    compare_sums(sums, sums + 1);
  }
}

static void compare_poses(const char *name, bore_pose ours, bore_pose theirs) {
  print_message("  %s: %.2g mm and %.2g degrees from the CPU's\n", name,
                1e3 * translation_error_m(ours, theirs), rotation_error_rad(ours, theirs) / DEGREE);
  assert_pose_near(ours, theirs, 1e-3, 0.01 * DEGREE);
}

// With a fixed number of rounds, as rounding can tip the rule for stopping either way.
static void icp_agrees_on_the_same_surfaces(void **state) {
  bore_scan source, target;
  const bore_pose start =
      disturbed(&(bore_random){1}, prepare(true, &source, &target), voxel_m, DEGREE);
  const bore_icp_stage stage = {.reach_m = 4 * voxel_m, .scale_m = 2 * voxel_m, .max_rounds = 20};
  const bore_probes probes = bore_probes_all(bore_scan_surface(&source));
  bore_pose ours = start, theirs = start;
  assert_true(bore_icp_probes(&gpu, probes, bore_scan_surface(&target), stage, &ours));
  assert_true(bore_icp_probes(&cpu, probes, bore_scan_surface(&target), stage, &theirs));
  assert_true(rotation_error_rad(ours, start) > 0.3 * DEGREE);
  compare_poses("on the same surfaces", ours, theirs);
}

static void registrations_agree_and_repeat(void **state) {
  bore_register_options options = {.init = &pair.target_from_source};
  bore_register_result ours, again, theirs;
  const bore_status status = bore_register(&pair.source, &pair.target, &options, &theirs);
  options.compute.device = device;
  assert_int_equal(bore_register(&pair.source, &pair.target, &options, &ours), status);
  compare_poses("from a guess", ours.target_from_source, theirs.target_from_source);

  options.voxel_m = voxel_m;
  bore_target *target;
  assert_int_equal(bore_target_create(&pair.target, &options, &target, NULL), BORE_OK);
  const bore_status prepared = bore_register_to(&pair.source, target, &options, &ours);
  assert_int_equal(bore_register_to(&pair.source, target, &options, &again), prepared);
  assert_memory_equal(&ours.target_from_source, &again.target_from_source, sizeof(bore_pose));
  bore_target_destroy(target);
  options.compute.device = NULL;
  assert_int_equal(bore_register(&pair.source, &pair.target, &options, &theirs), prepared);
  compare_poses("to a prepared target", ours.target_from_source, theirs.target_from_source);
}

static void paired_fits_agree(void **state) {
  enum { COUNT = 5000 };
  static double weights[COUNT];
  bore_scan_pair rows;
  const bore_scanner scanner = {BORE_SCANNER_LIDAR, COUNT, 0.01};
  assert_int_equal(bore_sim_matches((bore_scene){0}, scanner, 0, 1, &rows), BORE_OK);
  for (size_t i = 0; i < COUNT; i++) weights[i] = (double)(i % 5);
  for (int is_rough = 0; is_rough < 2; is_rough++) {
    if (is_rough) points_of(&rows.source)[71].y = NAN;
    bore_align_options options = {.weights = is_rough ? weights : NULL, .scale = is_rough};
    bore_fit_result ours, theirs;
    assert_int_equal(bore_fit(rows.source.points, rows.target.points, &options, &theirs), BORE_OK);
    options.compute.device = device;
    assert_int_equal(bore_fit(rows.source.points, rows.target.points, &options, &ours), BORE_OK);
    assert_pose_near(ours.target_from_source, theirs.target_from_source, 1e-9, 1e-7);
    assert_near(ours.scale, theirs.scale, 1e-9);
  }
  bore_scan_pair_free(&rows);
}

static void compare_all(void) {
  assert_int_equal(bore_work_begin(&cpu, NULL, NULL), BORE_OK);
  assert_int_equal(bore_work_begin(&gpu, &(bore_compute){.device = device}, NULL), BORE_OK);
  bore_register_result found;  // From no guess, which also gives the real scans their pose.
  const bore_register_options options = {.compute.device = device};
  assert_int_equal(bore_register(&pair.source, &pair.target, &options, &found), BORE_OK);
  bore_register_result on_cpu;
  assert_int_equal(bore_register(&pair.source, &pair.target, NULL, &on_cpu), BORE_OK);
  compare_poses("with no guess", found.target_from_source, on_cpu.target_from_source);
  pair.target_from_source = found.target_from_source;
  voxel_m = found.voxel_m;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(surfaces_agree_in_any_layout),
      cmocka_unit_test(surfaces_agree_at_any_size),
      cmocka_unit_test(pairs_and_their_sums_agree),
      cmocka_unit_test(paired_fits_agree),
      cmocka_unit_test(icp_agrees_on_the_same_surfaces),
      cmocka_unit_test(registrations_agree_and_repeat),
  };
  assert_int_equal(cmocka_run_group_tests(tests, NULL, NULL), 0);
  assert_int_equal(bore_work_end(&gpu, BORE_OK, NULL), BORE_OK);
  bore_work_end(&cpu, BORE_OK, NULL);
}

// The files' readers need other libraries, so this takes only a binary PLY of float x, y and z.
static bore_cloud read_floats(const char *path, bore_arena *arena) {
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  size_t count = 0;
  char line[256];
  while (fgets(line, sizeof line, file) && strcmp(line, "end_header\n") != 0) {
    if (strncmp(line, "element vertex ", 15) == 0) count = strtoul(line + 15, NULL, 10);
  }
  float *xyz = BORE_NEW(arena, float, 3 * count);
  assert_true(xyz && fread(xyz, 3 * sizeof *xyz, count, file) == count && fgetc(file) == EOF);
  fclose(file);
  return (bore_cloud){.points = bore_points_from_floats(xyz, count)};
}

int main(int count, char **arguments) {
  bore_reason reason = {"give a number of rays"};
  if (count < 2 || bore_cuda_open(&device, &reason) != BORE_OK) {
    fprintf(stderr, "%s\n", reason.text);
    return EXIT_FAILURE;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  pair = make_room(strtoul(arguments[1], NULL, 10), 1);
  printf("A simulated room of %zu points\n", pair.source.points.count);
  compare_all();
  bore_scan_pair_free(&pair);
  if (count < 4) puts("No real scans were given, so they are skipped");
  for (int i = 2; i + 1 < count; i += 2) {
    bore_arena files = {0};
    puts(arguments[i]);
    pair.source = read_floats(arguments[i], &files);
    pair.target = read_floats(arguments[i + 1], &files);
    compare_all();
    bore_arena_free(&files);
  }
  bore_cuda_close(device);
  return EXIT_SUCCESS;
}
