// `info` and `convert` for point clouds.
#include "clouds.h"
#include "describe/summary.h"
#include "io/cloud/las_units.h"
#include "json.h"
#include "kinds.h"
#include "progress.h"

// In the file's own units, as its header and other programs have them.
static void show_vector(cli_call *call, const char *label, const char *key, bore_vec3 point_m,
                        const bore_las_units *units) {
  const double across_m = units->across.size_m, up_m = units->up.size_m;
  const bore_vec3 point = {point_m.x / across_m, point_m.y / across_m, point_m.z / up_m};
  const bool is_metric = across_m == 1 && up_m == 1 && !units->no_lengths;
  bore_summary_line(call->summary, label, "%.4f  %.4f  %.4f%s", point.x, point.y, point.z,
                    is_metric ? " m" : "");
  json_object_set_new(call->json, key, cli_json_vector(point));
}

static void show_units(cli_call *call, const bore_las_units *units) {
  const bore_vec3 unit_m = {units->across.size_m, units->across.size_m, units->up.size_m};
  json_object_set_new(call->json, "unit_m",
                      units->no_lengths ? json_null() : cli_json_vector(unit_m));
  if (unit_m.x == 1 && unit_m.z == 1) return;
  bore_summary_line(call->summary, "units", "x and y below are in %s, and z in %s",
                    units->across.name.text, units->up.name.text);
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
  const bore_las_units units = bore_units_of_file(data);
  show_units(call, &units);
  if (census.finite > 0) {
    show_vector(call, "centroid", "centroid", census.centroid, &units);
    show_vector(call, "lowest", "min", census.low, &units);
    show_vector(call, "highest", "max", census.high, &units);
  }
  if (data->cloud.viewpoint_kind == BORE_VIEWPOINT_KNOWN) {
    show_vector(call, "viewpoint", "viewpoint_m", data->cloud.viewpoint_m, &units);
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

static bore_status info(cli_call *call, const cli_file_options *options) {
  (void)options;
  bore_cloud_data data;
  const bore_status status = cli_read_any_cloud(call, call->operands[0], &data);
  if (status == BORE_OK) show_cloud(call, &data);
  bore_storage_destroy(data.storage);
  return status;
}

static bore_status move(cli_call *call, const char *transform_path, bore_cloud_data *data,
                        bore_pose out_from_in) {
  const size_t zeros = bore_census_of(data->cloud.points).zeros;
  bore_summary_line(call->summary, "moved", "by %s", transform_path);
  if (zeros > 0) {
    bore_summary_line(call->summary, "not moved", "%zu at (0, 0, 0), the mark for no return",
                      zeros);
  }
  json_object_set_new(call->json, "zeros_not_moved", cli_json_count(zeros));
  return bore_cloud_data_move(data, out_from_in, &call->reason);
}

static bore_status edit(cli_call *call, const cli_file_options *options, bore_cloud_data *data,
                        bore_pose out_from_in) {
  const char *transform_path = options->transform_path;
  const double voxel_m = options->voxel_m;
  cli_progress("converting %zu points", data->cloud.points.count);
  cli_timer_start(call);
  bore_status status = transform_path ? move(call, transform_path, data, out_from_in) : BORE_OK;
  if (status == BORE_OK && voxel_m > 0) {
    bore_summary_line(call->summary, "thinned", "to one point for each cube of %g m", voxel_m);
    status = bore_cloud_data_thin(data, voxel_m, &call->compute, &call->reason);
  }
  cli_timer_stop(call);
  return status;
}

static bore_status write_cloud(cli_call *call, const char *path, const char *format,
                               const bore_cloud_data *data) {
  bore_write_cloud_result result;
  const bore_status status = cli_write_cloud(call, path, format, data, &result);
  if (status != BORE_OK) return status;
  json_object_set_new(call->json, "points", cli_json_count(result.points));
  json_object_set_new(call->json, "format", json_string(result.format));
  return BORE_OK;
}

static bore_status convert(cli_call *call, const cli_file_options *options) {
  const char *transform_path = options->transform_path;
  bore_pose out_from_in = bore_pose_identity();
  bore_status status =
      transform_path ? bore_read_transform(transform_path, &out_from_in, &call->reason) : BORE_OK;
  if (status != BORE_OK) return status;

  bore_cloud_data data;
  const bool is_copy = !transform_path && options->voxel_m <= 0;
  status = (is_copy ? cli_read_any_cloud : cli_read_cloud)(call, call->operands[0], &data);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "read", "%s: %zu points as %s", call->operands[0],
                    data.cloud.points.count, data.format);
  json_object_set_new(call->json, "input_points", cli_json_count(data.cloud.points.count));
  status = edit(call, options, &data, out_from_in);
  if (status == BORE_OK) status = write_cloud(call, call->operands[1], options->format, &data);
  bore_storage_destroy(data.storage);
  return status;
}

const cli_kind cli_cloud_kind = {
    "a cloud", " to voxel transform ", NULL, bore_cloud_format_name, info, convert,
};
