// mrcal's .cameramodel.
#include "base/sizes.h"
#include "io/rig/reader.h"
#include "math/vec3.h"

static bore_camera read_lens(bore_rig_reader *reader, const bore_node *root,
                             const bore_node *model) {
  static const struct {
    const char *name;
    size_t count;
  } models[] = {{"LENSMODEL_PINHOLE", 0},   {"LENSMODEL_OPENCV4", 4},
                {"LENSMODEL_OPENCV5", 5},   {"LENSMODEL_OPENCV8", 8},
                {"LENSMODEL_OPENCV12", 12}, {"LENSMODEL_STEREOGRAPHIC", 0}};
  bore_document *document = reader->document;
  const char *name = bore_node_text(document, model);
  bore_camera camera = {0};
  size_t i = 0;
  while (i < BORE_COUNT_OF(models) && strcmp(name, models[i].name) != 0) i++;
  if (i == BORE_COUNT_OF(models)) {
    bore_reader_refuse_lens(reader, model, name);
    return camera;
  }
  double values[4 + BORE_MAX_DISTORTION];
  camera.distortion_count = models[i].count;
  bore_node_exactly(document, bore_node_need(document, root, "intrinsics"), values,
                    4 + camera.distortion_count);
  memcpy(camera.distortion, values + 4, camera.distortion_count * sizeof *values);
  if (strcmp(name, "LENSMODEL_STEREOGRAPHIC") == 0) {
    camera = (bore_camera){.lens = BORE_LENS_EUCM, .distortion = {0.5, 1}, .distortion_count = 2};
  }
  bore_camera_set_focal_and_centre(&camera, values);
  return camera;
}

bool bore_read_mrcal(bore_rig_reader *reader, const bore_node *root) {
  const bore_node *model = bore_node_find(root, "lensmodel");
  if (!model || !bore_node_find(root, "imagersize")) return false;
  reader->source->format = "mrcal";
  bore_camera camera = read_lens(reader, root, model);
  bore_reader_size_from(reader, bore_node_find(root, "imagersize"), &camera);
  bore_reader_add_camera(reader, model, "cam0", &camera);
  if (bore_node_find(root, "optimization_inputs valid_intrinsics_region")) {
    bore_reader_leave_out(reader, "mrcal's uncertainty and valid region");
  }

  const bore_node *extrinsics = bore_node_find(root, "rt_cam_ref extrinsics");
  if (!extrinsics) return true;
  double rt[6];
  bore_node_exactly(reader->document, extrinsics, rt, 6);
  const bore_pose camera_from_reference = {bore_rotation_from_vector(bore_vec3_from(rt)),
                                           bore_vec3_from(rt + 3)};
  bore_reader_mount(reader, extrinsics, "reference", "cam0",
                    bore_pose_inverse(camera_from_reference));
  return true;
}
