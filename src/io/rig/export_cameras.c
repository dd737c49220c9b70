// Writes cameras for ROS, OpenCV and Kalibr.
#include <string.h>

#include "io/rig/exporter.h"
#include "math/mat3.h"

static const char *ros_model(const bore_camera *camera) {
  if (camera->lens == BORE_LENS_KANNALA_BRANDT) return "equidistant";
  return camera->distortion_count == 5 ? "plumb_bob" : "rational_polynomial";
}

static void put_ros_matrix(FILE *file, const char *name, const double *values, size_t rows,
                           size_t columns) {
  fprintf(file, "%s:\n  rows: %zu\n  cols: %zu\n", name, rows, columns);
  bore_put_list(file, "  data", values, rows * columns);
}

static bore_mat3 matrix_of(const bore_camera *camera) {
  return (bore_mat3){{{camera->fx, 0, camera->cx}, {0, camera->fy, camera->cy}, {0, 0, 1}}};
}

// One of a stereo pair gets the pair's rectification, as stereo_image_proc expects.
void bore_export_ros(const bore_export *job) {
  const bore_sensor *sensor = job->cameras[0].sensor;
  const bore_camera *camera = &job->cameras[0].lens;
  bore_rectification view = {.ideal = *camera, .ideal_from_source = bore_mat3_identity()};
  bore_vec3 position_m = {0};
  bore_stereo stereo;
  if (bore_rectify_rig(job->rig, NULL, NULL, 1, &stereo, NULL) == BORE_OK) {
    const bool is_second = sensor != bore_rig_camera_at(job->rig, 0);
    view = stereo.views[is_second];
    if (is_second) position_m = stereo.baseline_m;
  }
  const bore_camera *ideal = &view.ideal;
  const double projection[3][4] = {{ideal->fx, 0, ideal->cx, 0 - ideal->fx * position_m.x},
                                   {0, ideal->fy, ideal->cy, 0 - ideal->fy * position_m.y},
                                   {0, 0, 1, 0}};
  const bore_mat3 matrix = matrix_of(camera);

  FILE *file = job->file;
  fprintf(file, "image_width: %zu\nimage_height: %zu\n", camera->width, camera->height);
  bore_put_text_entry(file, "camera_name", sensor->name);
  put_ros_matrix(file, "camera_matrix", (const double *)matrix.m, 3, 3);
  fprintf(file, "distortion_model: %s\n", ros_model(camera));
  put_ros_matrix(file, "distortion_coefficients", camera->distortion, 1, camera->distortion_count);
  put_ros_matrix(file, "rectification_matrix", (const double *)view.ideal_from_source.m, 3, 3);
  put_ros_matrix(file, "projection_matrix", (const double *)projection, 3, 4);
}

// OpenCV's three syntaxes. An entry is its opening, its value and its closing; the formats take the
// key, and those of a matrix then its rows and columns.
typedef struct {
  const char *head, *between_entries, *tail;
  const char *open_scalar, *close_scalar;
  const char *open_matrix, *between_numbers, *close_matrix;
} opencv_syntax;

static const opencv_syntax
    opencv_yaml = {"%YAML:1.0\n---\n",
                   "\n",
                   "\n",
                   "%s: ",
                   "",
                   "%s: !!opencv-matrix\n   rows: %zu\n   cols: %zu\n   dt: d\n   data: [ ",
                   ", ",
                   " ]"},
    opencv_json = {"{\n",
                   ",\n",
                   "\n}\n",
                   "  \"%s\": ",
                   "",
                   "  \"%s\": {\"type_id\": \"opencv-matrix\", \"rows\": %zu, \"cols\": %zu, "
                   "\"dt\": \"d\",\n    \"data\": [",
                   ", ",
                   "]}"},
    opencv_xml = {"<?xml version=\"1.0\"?>\n<opencv_storage>\n",
                  "\n",
                  "\n</opencv_storage>\n",
                  "<%s>",
                  "</%s>",
                  "<%s type_id=\"opencv-matrix\">\n  <rows>%zu</rows>\n  <cols>%zu</cols>\n"
                  "  <dt>d</dt>\n  <data>",
                  " ",
                  "</data></%s>"};

typedef struct {
  FILE *file;
  const opencv_syntax *syntax;
  const char *mark;  // Follows each key.
  bool has_entry;
  char key[32];
} opencv_file;

static void start_entry(opencv_file *out, const char *name) {
  fputs(out->has_entry ? out->syntax->between_entries : out->syntax->head, out->file);
  out->has_entry = true;
  snprintf(out->key, sizeof out->key, "%s%s", name, out->mark);
}

static void put_opencv_scalar(opencv_file *out, const char *name, const char *text) {
  start_entry(out, name);
  fprintf(out->file, out->syntax->open_scalar, out->key);
  fputs(text, out->file);
  fprintf(out->file, out->syntax->close_scalar, out->key);
}

static void put_opencv_count(opencv_file *out, const char *name, size_t count) {
  char text[32];
  snprintf(text, sizeof text, "%zu", count);
  if (count > 0) put_opencv_scalar(out, name, text);
}

static void put_opencv_matrix(opencv_file *out, const char *name, const double *values, size_t rows,
                              size_t columns) {
  start_entry(out, name);
  fprintf(out->file, out->syntax->open_matrix, out->key, rows, columns);
  bore_put_numbers(out->file, values, rows * columns, out->syntax->between_numbers);
  fprintf(out->file, out->syntax->close_matrix, out->key);
}

// The keys are those of OpenCV's samples, for one camera and for a pair.
static void put_opencv_camera(opencv_file *out, const bore_camera *camera) {
  static const char *const models[] = {[BORE_LENS_PINHOLE] = "\"pinhole\"",
                                       [BORE_LENS_KANNALA_BRANDT] = "\"fisheye\"",
                                       [BORE_LENS_MEI] = "\"omnidir\""};
  const bore_mat3 matrix = matrix_of(camera);
  const size_t xi_count = camera->lens == BORE_LENS_MEI;
  put_opencv_count(out, "image_width", camera->width);
  put_opencv_count(out, "image_height", camera->height);
  put_opencv_scalar(out, "distortion_model", models[camera->lens]);
  put_opencv_matrix(out, out->mark[0] ? "M" : "camera_matrix", (const double *)matrix.m, 3, 3);
  if (xi_count) put_opencv_matrix(out, "xi", camera->distortion, 1, 1);
  put_opencv_matrix(out, out->mark[0] ? "D" : "distortion_coefficients",
                    camera->distortion + xi_count, 1, camera->distortion_count - xi_count);
}

static bool find_transform(const bore_export *job, const bore_sensor *a, const bore_sensor *b,
                           bore_pose *a_from_b) {
  return b && bore_rig_transform(job->rig, a->name, b->name, a_from_b, NULL, NULL) == BORE_OK;
}

void bore_export_opencv(const bore_export *job) {
  opencv_file out = {.file = job->file, .syntax = &opencv_yaml};
  if (bore_path_ends_with(job->path, ".xml")) out.syntax = &opencv_xml;
  if (bore_path_ends_with(job->path, ".json")) out.syntax = &opencv_json;
  const bore_export_camera *cameras = job->cameras;
  for (size_t i = 0; i < job->camera_count; i++) {
    out.mark = job->camera_count == 1 ? "" : i == 0 ? "1" : "2";
    put_opencv_camera(&out, &cameras[i].lens);
  }
  bore_pose second_from_first;
  if (job->camera_count == 2 &&
      find_transform(job, cameras[1].sensor, cameras[0].sensor, &second_from_first)) {
    double translation[3];
    bore_vec3_to(second_from_first.translation, translation);
    out.mark = "";
    put_opencv_matrix(&out, "R", (const double *)second_from_first.rotation.m, 3, 3);
    put_opencv_matrix(&out, "T", translation, 3, 1);
  }
  fputs(out.syntax->tail, job->file);
}

static void put_kalibr_lens(FILE *file, const bore_camera *camera) {
  static const struct {
    const char *projection, *distortion;
    size_t leading;  // Of the coefficients, those that go before fx in `intrinsics`.
  } models[] = {
      [BORE_LENS_PINHOLE] = {"pinhole", "radtan", 0},
      [BORE_LENS_KANNALA_BRANDT] = {"pinhole", "equidistant", 0},
      [BORE_LENS_MEI] = {"omni", "radtan", 1},
      [BORE_LENS_EUCM] = {"eucm", "none", 2},
      [BORE_LENS_DOUBLE_SPHERE] = {"ds", "none", 2},
  };
  const size_t leading = models[camera->lens].leading;
  double intrinsics[6] = {camera->distortion[0], camera->distortion[1]};
  memcpy(intrinsics + leading, (double[]){camera->fx, camera->fy, camera->cx, camera->cy},
         4 * sizeof *intrinsics);
  fprintf(file, "  camera_model: %s\n", models[camera->lens].projection);
  bore_put_list(file, "  intrinsics", intrinsics, leading + 4);
  fprintf(file, "  distortion_model: %s\n", models[camera->lens].distortion);
  bore_put_list(file, "  distortion_coeffs", camera->distortion + leading,
                camera->distortion_count - leading);
  fprintf(file, "  resolution: [%zu, %zu]\n", camera->width, camera->height);
}

// The imu.yaml that kalibr_calibrate_imu_camera takes.
static void put_kalibr_imu(FILE *file, const bore_sensor *imu) {
  const bore_imu_noise *noise = &imu->imu_noise;
  bore_put_text_entry(file, "rostopic", imu->topic[0] ? imu->topic : "/imu0");
  bore_put_entry(file, "update_rate", imu->rate_hz);
  bore_put_entry(file, "gyroscope_noise_density", noise->gyroscope_noise_density);
  bore_put_entry(file, "gyroscope_random_walk", noise->gyroscope_random_walk);
  bore_put_entry(file, "accelerometer_noise_density", noise->accelerometer_noise_density);
  bore_put_entry(file, "accelerometer_random_walk", noise->accelerometer_random_walk);
}

void bore_export_kalibr(const bore_export *job) {
  FILE *file = job->file;
  if (job->only_imu) put_kalibr_imu(file, job->only_imu);
  const bore_sensor *imu = bore_first_imu(job->rig);
  for (size_t i = 0; i < job->camera_count; i++) {
    const bore_sensor *sensor = job->cameras[i].sensor;
    fprintf(file, "cam%zu:  # ", i);
    bore_put_text(file, sensor->name);
    fputc('\n', file);
    put_kalibr_lens(file, &job->cameras[i].lens);
    if (sensor->topic[0]) {
      bore_put_text_entry(file, "  rostopic", sensor->topic);
    } else {
      fprintf(file, "  rostopic: /cam%zu/image_raw\n", i);
    }
    bore_pose pose;
    double shift_s;
    if (i > 0 && find_transform(job, sensor, job->cameras[i - 1].sensor, &pose)) {
      bore_put_pose(file, "  T_cn_cnm1", pose);
    }
    if (find_transform(job, sensor, imu, &pose)) bore_put_pose(file, "  T_cam_imu", pose);
    if (imu &&
        bore_rig_time_offset(job->rig, imu->name, sensor->name, &shift_s, NULL, NULL) == BORE_OK) {
      bore_put_entry(file, "  timeshift_cam_imu", shift_s);
    }
  }
}
