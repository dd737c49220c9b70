// The readers and writers as a program calls them. The tests of `info` and `convert` cover formats.
#include <boresight/io.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cloud/points.h"
#include "support/check.h"

static const char path[] = "file";
static char folder[] = "boresight-test-XXXXXX";

static int enter_folder(void **state) {
  return !mkdtemp(folder) || chdir(folder);
}

// Fails if any draft was left behind.
static int leave_folder(void **state) {
  return unlink(path) || chdir("..") || rmdir(folder);
}

static const char *file_with(const char *text) {
  assert_int_equal(bore_write_file(path, text, strlen(text), NULL), BORE_OK);
  return path;
}

static void assert_point(bore_points points, size_t index, double x, double y, double z) {
  assert_near(bore_distance(bore_point_at(&points, index), (bore_vec3){x, y, z}), 0, 1e-12);
}

static void matches_are_found_by_name_or_by_place(void **state) {
  static const char *const texts[] = {
      "1 2 3 4 5 6\n",
      "SX,SY,SZ,TX,TY,TZ\n1,2,3,4,5,6\n",
      "Pairs\n\nid;target x;target y;target z;source x;source y;source z\nA;4,0;5;6;1;2;3\n",
      "x1,x2,y1,y2,z1,z2\n1,4,2,5,3,6\n",
      "# x y z x y z\n1 2 3 4 5 6\n",
      "sx [mm],sy [mm],sz [mm],tz,tx,ty\n1000,2000,3000,6,4,5\n",
  };
  for (size_t i = 0; i < BORE_COUNT_OF(texts); i++) {
    bore_match_list matches;
    assert_int_equal(bore_read_matches(file_with(texts[i]), &matches, NULL), BORE_OK);
    assert_int_equal(matches.source.count, 1);
    assert_point(matches.source, 0, 1, 2, 3);
    assert_point(matches.target, 0, 4, 5, 6);
    assert_null(matches.weights);
    bore_storage_destroy(matches.storage);
  }
}

static void matches_may_have_weights_and_holes(void **state) {
  bore_match_list matches;
  file_with("weight,sx,sy,sz,tx,ty,tz\n0.5,1,,3,4,5,6\n2,7,8,9,1,1,1\n");
  assert_int_equal(bore_read_matches(path, &matches, NULL), BORE_OK);
  assert_true(isnan(bore_point_at(&matches.source, 0).y));
  assert_point(matches.source, 1, 7, 8, 9);
  assert_near(matches.weights[1], 2, 0);
  bore_storage_destroy(matches.storage);

  bore_reason reason;
  assert_int_equal(bore_read_matches(file_with("1 2 3\n"), &matches, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, "a source and a target file");
}

static void weights_are_a_column_or_a_row(void **state) {
  static const char *const texts[] = {
      "0.5\n2\n0.25\n",
      "0.5 2 0.25",
      "Run 2\nweight\n0,5\n2\n0,25\n",
      "id,Weight\n1,0.5\n2,2\n3,0.25\n",
      "confidence\r\n.5\r\n\r\n2.\r\n25e-2",
  };
  for (size_t i = 0; i < BORE_COUNT_OF(texts); i++) {
    bore_weight_list weights;
    assert_int_equal(bore_read_weights(file_with(texts[i]), &weights, NULL), BORE_OK);
    assert_int_equal(weights.count, 3);
    assert_memory_equal(weights.values, ((double[]){0.5, 2, 0.25}), 3 * sizeof(double));
    bore_storage_destroy(weights.storage);
  }
  bore_weight_list weights;
  bore_reason reason;
  assert_int_equal(bore_read_weights(file_with("0,5\n1,5\n"), &weights, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, "decimal commas");
}

static void a_transform_reads_the_same_in_every_form(void **state) {
  static const char *const texts[] = {
      "0 -1 0 1\n1 0 0 2\n0 0 1 3\n0 0 0 1\n",
      "# target_from_source\n0;-1,0;0;1\n1;0;0;2\n0;0;1;3\n",
      "0,-1,0,1,1,0,0,2,0,0,1,3",
      "0 -1 0 1 1 0 0 2 0 0 1 3 0 0 0 1",
      "1 2 3 0 0 0.7071 0.7071",
      "1800000000.5 1 2 3 0 0 0.7071 0.7071",
      "qw,qx,qy,qz,x [mm],y [mm],z [mm]\n0.7071,0,0,0.7071,1000,2000,3000",
      "[[ 0. -1.  0.  1.]\n [ 1.  0.  0.  2.]\n [ 0.  0.  1.  3.]\n [ 0.  0.  0.  1.]]",
      "[0 -1 0 1; 1 0 0 2; 0 0 1 3; 0 0 0 1]",
      "T = [0, -1, 0, 1;\n 1, 0, 0, 2;\n 0, 0, 1, 3];\n",
      "array([[0., -1., 0., 1.],\n  [1., 0., 0., 2.],\n  [0., 0., 1., 3.]],\n  dtype=float32)",
      "<a><T><rows>4</rows><cols>4</cols><data>0 -1 0 1 1 0 0 2 0 0 1 3 0 0 0 1</data></T></a>",
      "{\"scale\": 1.0, \"a_from_b\": [[0,-1,0,1],[1,0,0,2],[0,0,1,3],[0,0,0,1]]}",
  };
  const bore_pose truth = {bore_rotation_from_vector((bore_vec3){0, 0, 90 * DEGREE}), {1, 2, 3}};
  for (size_t i = 0; i < BORE_COUNT_OF(texts); i++) {
    bore_pose pose;
    bore_reason reason;
    if (bore_read_transform(file_with(texts[i]), &pose, &reason)) fail_msg("%s", reason.text);
    assert_pose_near(pose, truth, 1e-12, 1e-12);
  }
}

static void a_doubtful_transform_is_refused(void **state) {
  static const char *const cases[][2] = {
      {"1 2 3 0.1 0.2 0.3", "conventions"},
      {"0 0 0 1 4 5 6", "length"},
      {"1 0 0 0\n0 1 0 0\n0 0 1 0\n1 2 3 1", "transpose"},
      {"2 0 0 0\n0 2 0 0\n0 0 2 0", "not rigid"},
      {"1 0 0 0\n0 1 0 nan\n0 0 1 0", "not finite"},
      {"1 2 3 0 0 0 1\n1 2 3 0 0 0 1", "2 x 7"},
      {"{\"status\": \"inconsistent\"}", "no answer"},
      {"{\"scale\": 1000}", "scale of 1000"},
      {"// pose\n{\"a\": [[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]]}", "expected 4 values"},
      {"{\"points\": 3}", "0 matrices"},
      {"{\n\"a\": [\n", "line 3"},
  };
  for (size_t i = 0; i < BORE_COUNT_OF(cases); i++) {
    bore_pose pose;
    bore_reason reason;
    assert_int_equal(bore_read_transform(file_with(cases[i][0]), &pose, &reason), BORE_BAD_INPUT);
    assert_contains(reason.text, cases[i][1]);
  }
}

static void a_written_transform_keeps_its_digits(void **state) {
  static const char *const names[] = {"pose.txt", "pose.csv", "pose.JSON"};
  bore_random random = {3};
  for (size_t i = 0; i < BORE_COUNT_OF(names); i++) {
    const bore_pose truth = random_pose(&random, 1e6);
    bore_pose pose;
    assert_int_equal(bore_write_transform(names[i], "a_from_b", truth, NULL), BORE_OK);
    assert_int_equal(bore_read_transform(names[i], &pose, NULL), BORE_OK);
    assert_int_equal(unlink(names[i]), 0);
    assert_pose_near(pose, truth, 0, 1e-14);
  }
}

static void a_program_moves_and_writes_its_own_points(void **state) {
  static const struct {
    float xyz[3];
    int16_t ring;
  } own[] = {{{1, 2, 3}, -7}, {{4, 5, 6}, 8}};
  const bore_field ring = {"ring", BORE_TYPE_INT16, 1, &own->ring, sizeof *own, 0};
  bore_cloud_data data = {.fields = &ring, .field_count = 1};
  data.cloud.points = bore_points_from_floats(own->xyz, 2);
  data.cloud.points.point_stride = sizeof *own;
  bore_pose shift = bore_pose_identity();
  shift.translation.x = 0.5;
  assert_int_equal(bore_cloud_data_move(&data, shift, NULL), BORE_OK);
  bore_write_cloud_result result;
  assert_int_equal(bore_write_cloud(path, "pcd", &data, &result), BORE_OK);
  bore_storage_destroy(data.storage);

  assert_int_equal(bore_read_cloud(path, &data, NULL), BORE_OK);
  assert_point(data.cloud.points, 1, 4.5, 5, 6);
  assert_int_equal(data.cloud.viewpoint_kind, BORE_VIEWPOINT_UNKNOWN);
  assert_string_equal(bore_type_name(data.fields->type), "int16");
  assert_memory_equal(data.fields->data, &own->ring, sizeof own->ring);
  assert_int_equal(bore_write_cloud(path, "las", &data, &result), BORE_OK);
  bore_storage_destroy(data.storage);

  assert_int_equal(bore_read_cloud(path, &data, NULL), BORE_OK);
  assert_int_equal(data.cloud.viewpoint_kind, BORE_VIEWPOINT_NONE);
  bore_storage_destroy(data.storage);
}

// Every reader must end in a cloud or a reason, wherever a file is cut or changed.
static void damaged_files_are_read_or_refused(void **state) {
  static const double xyz[] = {1.5, 2, 3, 4, 5.25, 6, -7, 8, 9.125};
  const bore_field red = {"red", BORE_TYPE_FLOAT64, 1, xyz, sizeof *xyz, 0};
  const bore_cloud_data own = {
      .cloud.points = bore_points_from_doubles(xyz, 3), .fields = &red, .field_count = 1};
  bore_random random = {4};
  for (size_t f = 0; bore_cloud_format_name(f); f++) {
    bore_write_cloud_result result;
    assert_int_equal(bore_write_cloud(path, bore_cloud_format_name(f), &own, &result), BORE_OK);
    char whole[1024];
    FILE *stream = fopen(path, "rb");
    const size_t size = fread(whole, 1, sizeof whole, stream);
    fclose(stream);
    for (size_t trial = 0; trial < 2 * size; trial++) {
      unlink(path);  // Overwriting would make ext4 wait for the disk.
      stream = fopen(path, "wb");
      fwrite(whole, 1, trial / 2, stream);
      if (trial % 2) {
        fputc((int)bore_random_index(&random, 256), stream);
        fwrite(whole + trial / 2 + 1, 1, size - trial / 2 - 1, stream);
      }
      fclose(stream);
      bore_cloud_data data;
      bore_reason reason;
      const bore_status status = bore_read_cloud(path, &data, &reason);
      assert_int_equal(status, reason.text[0] ? BORE_BAD_INPUT : BORE_OK);
      assert_in_range(bore_census_of(data.cloud.points).finite, 0, size);
      bore_storage_destroy(data.storage);
    }
  }
}

static void the_locale_changes_no_number(void **state) {
  // The build makes this locale, which has a decimal comma.
  assert_non_null(setlocale(LC_NUMERIC, "comma"));
  assert_string_equal(localeconv()->decimal_point, ",");
  bore_cloud_data data;
  file_with("0.5 1.25e-300 3.14159265358979323846264338327950288\n");
  assert_int_equal(bore_read_cloud(path, &data, NULL), BORE_OK);
  bore_write_cloud_result result;
  assert_int_equal(bore_write_cloud(path, "csv", &data, &result), BORE_OK);
  bore_storage_destroy(data.storage);
  setlocale(LC_NUMERIC, "C");

  assert_int_equal(bore_read_cloud(path, &data, NULL), BORE_OK);
  const bore_vec3 point = bore_point_at(&data.cloud.points, 0);
  assert_memory_equal(&point, (&(bore_vec3){0.5, 1.25e-300, M_PI}), sizeof point);
  bore_storage_destroy(data.storage);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(matches_are_found_by_name_or_by_place),
      cmocka_unit_test(matches_may_have_weights_and_holes),
      cmocka_unit_test(weights_are_a_column_or_a_row),
      cmocka_unit_test(a_transform_reads_the_same_in_every_form),
      cmocka_unit_test(a_doubtful_transform_is_refused),
      cmocka_unit_test(a_written_transform_keeps_its_digits),
      cmocka_unit_test(a_program_moves_and_writes_its_own_points),
      cmocka_unit_test(damaged_files_are_read_or_refused),
      cmocka_unit_test(the_locale_changes_no_number),
  };
  return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
