#include <boresight/pictures.h>

#include "clouds.h"
#include "describe/summary.h"
#include "json.h"

static void show_vector(cli_call *call, const char *label, const char *key, bore_vec3 vector) {
  bore_summary_line(call->summary, label, "%.4f  %.4f  %.4f m", vector.x, vector.y, vector.z);
  json_object_set_new(call->json, key, cli_json_vector(vector));
}

static void show_points(cli_call *call, const bore_cloud_data *data) {
  const bore_points *points = &data->cloud.points;
  const bore_point_census census = bore_census_of(*points);
  const char *precision = points->precision == BORE_FLOAT32 ? "float32" : "float64";
  bore_summary_line(call->summary, "points", "%zu as %s, of which %zu are not finite and %zu zero",
                    points->count, precision, points->count - census.finite, census.zeros);
  json_object_update_new(
      call->json, json_pack("{so so so ss sn}", "points", cli_json_count(points->count), "finite",
                            cli_json_count(census.finite), "zeros", cli_json_count(census.zeros),
                            "precision", precision, "centroid"));
  if (data->grid_rows > 0) {
    const size_t width = points->count / data->grid_rows;
    bore_summary_line(call->summary, "organised", "%zu rows of %zu", data->grid_rows, width);
    json_object_set_new(call->json, "width", cli_json_count(width));
    json_object_set_new(call->json, "height", cli_json_count(data->grid_rows));
  }
  if (census.finite > 0) {
    show_vector(call, "centroid", "centroid", census.centroid);
    show_vector(call, "lowest", "min", census.low);
    show_vector(call, "highest", "max", census.high);
  }
  if (data->cloud.viewpoint_kind == BORE_VIEWPOINT_KNOWN) {
    show_vector(call, "viewpoint", "viewpoint_m", data->cloud.viewpoint_m);
  }
}

static void show_fields(cli_call *call, const bore_cloud_data *data) {
  json_t *fields = json_array();
  for (size_t f = 0; f < data->field_count; f++) {
    const bore_field *field = &data->fields[f];
    const char *type = bore_type_name(field->type);
    bore_summary_line(call->summary, f == 0 ? "fields" : "", "%s: %s%s", field->name, type,
                      field->width > 1 ? bore_phrase_from(" x %zu", field->width).text : "");
    json_array_append_new(fields, json_pack("{so ss so}", "name", cli_json_text(field->name),
                                            "type", type, "width", cli_json_count(field->width)));
  }
  json_object_set_new(call->json, "fields", fields);
}

static void show_cloud(cli_call *call, const bore_cloud_data *data) {
  bore_summary_line(call->summary, "cloud", "%s, read as %s", call->operands[0], data->format);
  json_object_update_new(call->json, json_pack("{ss ss}", "kind", "cloud", "format", data->format));
  cli_timer_start(call);
  show_points(call, data);
  cli_timer_stop(call);
  show_fields(call, data);
  if (data->left_out.text[0]) {
    bore_summary_line(call->summary, "not read", "%s", data->left_out.text);
    json_object_set_new(call->json, "left_out", cli_json_text(data->left_out.text));
  }
}

static bore_status show_image(cli_call *call, const char *path) {
  bore_image_data data;
  const bore_status status = bore_read_image(path, BORE_READ_AS_STORED, &data, &call->reason);
  if (status != BORE_OK) return status;
  const bore_image image = data.image;
  bore_summary_line(call->summary, "image", "%s, read as %s", path, data.format);
  bore_summary_line(call->summary, "pixels", "%zux%zu, %s of %zu bits", image.width, image.height,
                    image.channels == 1 ? "grey" : "colour", image.bits);
  json_object_update_new(
      call->json,
      json_pack("{ss ss so so so so}", "kind", "image", "format", data.format, "width",
                cli_json_count(image.width), "height", cli_json_count(image.height), "channels",
                cli_json_count(image.channels), "bits", cli_json_count(image.bits)));
  bore_storage_destroy(data.storage);
  return BORE_OK;
}

static bore_status run(cli_call *call) {
  if (bore_is_image_path(call->operands[0])) return show_image(call, call->operands[0]);
  bore_cloud_data data;
  const bore_status status = cli_read_cloud(call, call->operands[0], &data);
  if (status == BORE_OK) show_cloud(call, &data);
  bore_storage_destroy(data.storage);
  return status;
}

const cli_command cli_info = {
    .name = "info",
    .purpose = "say what a file holds",
    .operands = "FILE",
    .description =
        "Describes a point cloud: its size, its extent and its other fields. Reads PLY,\n"
        "PCD, LAS, KITTI and nuScenes .bin, PTS, and tables such as XYZ and CSV.\n"
        "Of an image, it gives the size and the kind of pixels.\n",
    .examples = "  boresight info scan.pcd\n",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
