#include <boresight/io.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cloud/points.h"
#include "support/check.h"

#define HEADER "u0,v0,u1,v1,u2,v2,u3,v3"
#define PIXELS "1.5,2,3,4,5,6,7,8"

static char path[] = "sightings-XXXXXX";
static bore_reason reason;

static bore_status read_corners(const char *text, bore_corner_list *corners) {
  assert_int_equal(bore_write_file(path, text, strlen(text), NULL), BORE_OK);
  return bore_read_corners(path, corners, &reason);
}

static void every_column_of_a_corner_table_is_found_by_name(void **state) {
  bore_corner_list corners;
  assert_int_equal(read_corners("Run 7\nType,qw,qx,qy,qz,ID,T," HEADER ",x [mm],y_mm,z_mm\n"
                                "small,1,0,0,0,\"a,\"\"b\",0.25," PIXELS ",10,20,30\n\n# a note\n"
                                "large,0,0,1,0,7,0.5,1,n/a,3,4,5,6,7,8,10,20,40\n",
                                &corners),
                   BORE_OK);
  assert_int_equal(corners.count, 2);
  assert_int_equal(corners.lines[1], 6);
  assert_string_equal(corners.ids[0], "a,\"b");
  assert_string_equal(corners.types[1], "large");
  assert_int_equal(corners.stamps_ns[1], 500000000);
  assert_near(corners.pixels[0], 1.5, 0);
  assert_true(isnan(corners.pixels[9]));
  assert_near(corners.camera_rotations[1].y, 1, 0);
  assert_near(corners.camera_positions_m[1].z, 0.04, 1e-15);
  bore_storage_destroy(corners.storage);
}

static void stamps_keep_every_nanosecond_in_any_unit(void **state) {
  const struct {
    const char *name, *cell;
    int64_t ns;
  } cases[] = {
      {"t", "1800000000.123456789", 1800000000123456789},
      {"t", "1800000000.999999999", 1800000000999999999},
      {"t", "-1.25", -1250000000},
      {"t", "2.5e-3", 2500000},
      {"t", "12", 12000000000},
      {"stamp", "1800000000123", 1800000000123000000},
      {"time", "1800000000123456789", 1800000000123456789},
      {"time_ms", "12.5", 12500000},
      {"Timestamp [us]", "12", 12000},
  };
  for (size_t i = 0; i < BORE_COUNT_OF(cases); i++) {
    char text[200];
    snprintf(text, sizeof text, "%s," HEADER "\n%s," PIXELS "\n", cases[i].name, cases[i].cell);
    bore_corner_list corners;
    assert_int_equal(read_corners(text, &corners), BORE_OK);
    assert_int_equal(corners.stamps_ns[0], cases[i].ns);
    bore_storage_destroy(corners.storage);
  }
}

static void unusable_corner_tables_are_refused_with_the_cause(void **state) {
  const char *const cases[][2] = {
      {"t," HEADER "\n0," PIXELS "\nnoon," PIXELS "\n", "\"noon\" is no stamp"},
      {"t [h]," HEADER "\n0," PIXELS "\n", "use s, ms, us or ns"},
      {HEADER ",qx\n" PIXELS ",0\n", "qx lacks its fellows"},
      {"u0,v0,u1\n1,2,3\n", "name them t, u0"},
      {"0," PIXELS ",0,0,0,1\n", "no header"},
  };
  for (size_t i = 0; i < BORE_COUNT_OF(cases); i++) {
    bore_corner_list corners;
    assert_int_equal(read_corners(cases[i][0], &corners), BORE_BAD_INPUT);
    assert_contains(reason.text, cases[i][1]);
  }
}

static void sightings_are_read_in_metres(void **state) {
  const char *text = "U;V;X [mm];Y [mm];Z [mm]\n1,5;2;100;200;300\n3;4;0;0;50\n";
  assert_int_equal(bore_write_file(path, text, strlen(text), NULL), BORE_OK);
  bore_sighting_list sightings;
  assert_int_equal(bore_read_sightings(path, &sightings, &reason), BORE_OK);
  assert_near(bore_point_at(&sightings.points, 1).z, 0.05, 1e-15);
  assert_near(sightings.pixels[0], 1.5, 0);
  assert_near(sightings.pixels[3], 4, 0);
  bore_storage_destroy(sightings.storage);
}

static void a_written_table_keeps_stamps_and_text(void **state) {
  const bore_vec3 points[] = {{0, 0.1, 0}, {0, NAN, 0}};
  const bore_table_column columns[] = {
      {"absent", .numbers = NULL},
      {"t", .stamps_ns = (const int64_t[]){1800000000000000010, -500000000}},
      {"y", &points->y, .stride = sizeof *points},
      {"id", .texts = (const char *[]){"=A1,\"", "-3"}},
  };
  assert_int_equal(bore_write_table(path, columns, 4, 2, &reason), BORE_OK);
  char text[200] = {0};
  FILE *file = fopen(path, "r");
  assert_true(fread(text, 1, sizeof text - 1, file) > 0);
  fclose(file);
  assert_string_equal(text, "t,y,id\n1800000000.00000001,0.1,\"'=A1,\"\"\"\n-0.5,nan,-3\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_column_of_a_corner_table_is_found_by_name),
      cmocka_unit_test(stamps_keep_every_nanosecond_in_any_unit),
      cmocka_unit_test(unusable_corner_tables_are_refused_with_the_cause),
      cmocka_unit_test(sightings_are_read_in_metres),
      cmocka_unit_test(a_written_table_keeps_stamps_and_text),
  };
  close(mkstemp(path));
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  remove(path);
  return failures;
}
