// A camera matrix beside its distortion: OpenCV's files, ROS's camera_info, and a node's
// parameters. Programs name the two as they like, so the usual names are known, also with a
// camera's mark after them, as in M1 and D1 or K_left and D_left.
#include "base/sizes.h"
#include "io/rig/reader.h"
#include "math/mat3.h"

#define MATRIX_NAMES "camera_matrix k m mtx intrinsic_matrix intrinsics intrinsic cam_matrix"
#define DISTORTION_NAMES                                                                   \
  "distortion_coefficients d dist dist_coeffs dist_coeff dist_coefs dist_coef distortion " \
  "distortion_coeffs distort_coeffs dist_coefficients distortion_matrix"

// The names, each with a mark after it, and each with the mark before it.
typedef struct {
  char text[768];
} name_list;

static name_list marked(const char *names, const char *mark) {
  name_list list = {{0}};
  bore_span rest = bore_span_of(names);
  for (bore_span name; bore_take_cell(&rest, ' ', &name);) {
    const size_t used = strlen(list.text);
    const int length = (int)bore_span_length(name);
    snprintf(list.text + used, sizeof list.text - used, "%.*s%s %s%.*s ", length, name.start, mark,
             mark, length, name.start);
  }
  return list;
}

static const bore_node *find_one(bore_rig_reader *reader, const bore_node *map, const char *names) {
  return bore_node_find(map, names) ? bore_node_need(reader->document, map, names) : NULL;
}

// A key of this camera, or else one that the cameras of the file share.
static const bore_node *find_marked(bore_rig_reader *reader, const bore_node *map,
                                    const char *names, const char *mark) {
  const bore_node *own = find_one(reader, map, marked(names, mark).text);
  return own ? own : find_one(reader, map, names);
}

static bool has_distortion(const bore_camera *camera) {
  for (size_t i = 0; i < camera->distortion_count; i++) {
    if (camera->distortion[i] != 0) return true;
  }
  return false;
}

static void read_lens(bore_rig_reader *reader, const bore_node *map, const char *mark,
                      bore_camera *camera) {
  const bore_node *xi = find_one(reader, map, marked("xi", mark).text);
  const bore_node *terms = find_one(reader, map, marked(DISTORTION_NAMES, mark).text);
  const bore_node *model = find_marked(reader, map, "distortion_model", mark);
  const bore_node *fisheye = find_one(reader, map, "fisheye_model fisheye");
  const char *name = bore_node_text(reader->document, model);
  if (!terms) {
    bore_document_refuse(
        reader->document, map,
        "the camera matrix has no distortion_coefficients%s beside it; add them, or "
        "[] if there are none",
        mark);
  }
  bore_reader_distortion(reader, xi, camera);
  bore_reader_distortion(reader, terms, camera);

  if (xi) {
    camera->lens = BORE_LENS_MEI;
  } else if (bore_name_among(name, "equidistant fisheye kannala_brandt kb4") ||
             (fisheye && !bore_name_among(fisheye->text, "0 false no"))) {
    camera->lens = BORE_LENS_KANNALA_BRANDT;
  } else if (!name[0] && !fisheye && camera->distortion_count == 4 && has_distortion(camera)) {
    bore_document_refuse(reader->document, terms,
                         "four coefficients can be a fisheye's or a pinhole's; add "
                         "'distortion_model: equidistant' or 'distortion_model: plumb_bob'");
  } else if (name[0] && !bore_name_among(name,
                                         "plumb_bob rational_polynomial thin_prism radtan "
                                         "radial_tangential brown_conrady pinhole none")) {
    bore_reader_refuse_lens(reader, model, name);
  }
}

static void read_size(bore_rig_reader *reader, const bore_node *map, const char *mark,
                      bore_camera *camera) {
  const bore_node *width = bore_node_find(map, "image_width width resolution_width img_width");
  const bore_node *height = bore_node_find(map, "image_height height resolution_height img_height");
  const bore_node *both = find_marked(reader, map, "image_size resolution camera_resolution", mark);
  if (both && bore_is_letter(both->text[0])) both = NULL;  // A driver's mode, such as HD720.
  if (both && both->kind == BORE_NODE_MAP && !bore_node_find(both, "data")) {
    width = bore_node_find(both, "width");
    height = bore_node_find(both, "height");
  }
  double size[2];
  if (!width && bore_node_numbers(reader->document, both, size, 2) == 2) {
    bore_reader_size(reader, both, size, camera);
    return;
  }
  size[0] = bore_node_number(reader->document, width);
  size[1] = bore_node_number(reader->document, height);
  bore_reader_size(reader, width, size, camera);
}

static bool may_be_matrix(const bore_node *node) {
  if (node->kind == BORE_NODE_MAP) return bore_node_find(node, "data") != NULL;
  return node->kind == BORE_NODE_LIST || strchr(node->text, ' ');
}

// A quick look that spares most maps the search for each name.
static bool may_hold_camera(const bore_node *map) {
  for (const bore_node *node = map->first; node && map->kind == BORE_NODE_MAP; node = node->next) {
    if (may_be_matrix(node)) return true;
  }
  return false;
}

// NULL unless the map has a camera matrix with this mark.
static const bore_node *find_matrix(bore_rig_reader *reader, const bore_node *map,
                                    const char *mark) {
  const name_list names = marked(MATRIX_NAMES, mark);
  const bore_node *matrix = bore_node_find(map, names.text);
  if (!matrix || !may_be_matrix(matrix)) return NULL;
  return bore_node_need(reader->document, map, names.text);
}

static void read_camera(bore_rig_reader *reader, const bore_node *map, const char *mark,
                        const char *name) {
  const bore_node *matrix = find_matrix(reader, map, mark);
  bore_camera camera = {0};
  double k[9];
  bore_node_exactly(reader->document, matrix, k, 9);
  bore_reader_matrix(reader, matrix, k, &camera);
  read_lens(reader, map, mark, &camera);
  read_size(reader, map, mark, &camera);
  bore_reader_add_camera(reader, matrix, name, &camera);
  if (bore_node_number(reader->document, bore_node_find(map, "binning_x")) > 1) {
    bore_document_refuse(reader->document, bore_node_find(map, "binning_x"),
                         "binning is not supported; give the matrix of the binned image");
  }
  const bore_node *region = bore_node_find(map, "roi");
  if (bore_node_number(reader->document, bore_node_find(region, "x_offset")) != 0 ||
      bore_node_number(reader->document, bore_node_find(region, "y_offset")) != 0) {
    bore_document_refuse(reader->document, region,
                         "a roi is not supported; give the matrix and size of the cropped image");
  }
}

// R and T are second_from_first, as cv::stereoCalibrate() gives them.
static void read_baseline(bore_rig_reader *reader, const bore_node *map, const char *first,
                          const char *second) {
  const double longest_baseline_m = 10;
  const bore_node *rotation = bore_node_find(map, "r"), *translation = bore_node_find(map, "t");
  if (!rotation || !translation) return;
  const bore_pose second_from_first = bore_reader_pose_of_parts(reader, rotation, translation);
  if (bore_norm(second_from_first.translation) > longest_baseline_m) {
    bore_reader_leave_out(reader, "R and T, as T is too long to be in metres: scale it to metres");
  } else {
    bore_reader_mount(reader, rotation, first, second, bore_pose_inverse(second_from_first));
  }
}

static void read_marked_cameras(bore_rig_reader *reader, const bore_node *map) {
  static const char *const marks[][2] = {{"0", "cam0"},    {"1", "cam1"},      {"2", "cam2"},
                                         {"3", "cam3"},    {"4", "cam4"},      {"l", "left"},
                                         {"left", "left"}, {"right", "right"}, {"r", "right"}};
  const char *names[BORE_COUNT_OF(marks)];
  size_t count = 0;
  for (size_t i = 0; i < BORE_COUNT_OF(marks); i++) {
    if (!find_matrix(reader, map, marks[i][0])) continue;
    read_camera(reader, map, marks[i][0], marks[i][1]);
    names[count++] = marks[i][1];
  }
  if (count == 2) read_baseline(reader, map, names[0], names[1]);
}

// A camera with no camera_name is named for the key that it stands under.
static void search(bore_rig_reader *reader, const bore_node *map, const char *outer_name) {
  if (reader->document->status != BORE_OK) return;
  if (bore_name_among(map->key, "ros__parameters")) reader->source->format = "ros-parameters";
  const bool is_candidate = may_hold_camera(map);
  if (is_candidate && find_matrix(reader, map, "")) {
    const char *name = bore_node_text(reader->document, bore_node_find(map, "camera_name"));
    if (bore_node_find(map, "camera_name projection_matrix") && !reader->source->format) {
      reader->source->format = "ros";
    }
    char numbered[32];
    snprintf(numbered, sizeof numbered, "cam%zu", reader->rig->count);
    read_camera(reader, map, "", name[0] ? name : outer_name ? outer_name : numbered);
  }
  if (is_candidate) read_marked_cameras(reader, map);
  for (const bore_node *node = map->first; node; node = node->next) {
    const bool is_name = bore_is_letter(node->key[node->key[0] == '/']) &&
                         !bore_name_among(node->key, "ros__parameters camera_info cameras");
    if (node->kind != BORE_NODE_SCALAR) search(reader, node, is_name ? node->key : outer_name);
  }
}

bool bore_read_opencv(bore_rig_reader *reader, const bore_node *root) {
  search(reader, root, NULL);
  if (!reader->source->format) reader->source->format = "opencv";
  return reader->rig->count > 0;
}
