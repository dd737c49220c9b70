#include "outputs.h"

#include <stdlib.h>

#include "advice.h"
#include "base/status.h"
#include "cloud/points.h"
#include "describe/summary.h"
#include "io/cloud/las_crs.h"
#include "io/file.h"
#include "json.h"
#include "math/pose.h"

bore_status cli_outputs_prepare(cli_call *call, cli_outputs *outputs) {
  if (!outputs->truth) return BORE_OK;
  return bore_read_transform(outputs->truth, &outputs->true_pose, &call->reason);
}

void cli_show_error(cli_call *call, const cli_outputs *outputs, bore_pose found,
                    const bore_pose_uncertainty *uncertainty) {
  double error[6];
  bore_pose_motion(found, outputs->true_pose, uncertainty->centre_m, error);
  const double position_m = bore_norm(bore_vec3_from(error));
  const double rotation_rad = bore_norm(bore_vec3_from(error + 3));
  bore_summary_line(call->summary, "true error", "%s and %s, against %s",
                    bore_phrase_length(position_m).text, bore_phrase_angle(rotation_rad).text,
                    outputs->truth);
  json_object_set_new(call->json, "position_error_m", cli_json_number(position_m));
  json_object_set_new(call->json, "rotation_error_rad", cli_json_number(rotation_rad));
}

// The transform with the scale in its rotation.
static bore_pose similarity_of(const cli_estimate *estimate) {
  const double scale = estimate->scale;
  const bore_mat3 scaling = {{{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}}};
  return bore_pose_compose(estimate->target_from_source, (bore_pose){.rotation = scaling});
}

static bore_status write_transform(cli_call *call, const char *path, const cli_estimate *estimate) {
  const char *name = estimate->scale == 1 ? "target_from_source" : "scaled_target_from_source";
  const bore_status status =
      bore_write_transform(path, name, similarity_of(estimate), &call->reason);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "wrote", "%s: target_from_source%s", path,
                    estimate->scale == 1 ? "" : ", with the scale multiplied in");
  return BORE_OK;
}

// Packed doubles, or NULL if there is no memory.
static double *moved_pairs(const cli_estimate *estimate) {
  const bore_points *points = &estimate->source->cloud.points;
  const bore_pose similarity = similarity_of(estimate);
  double *xyz = calloc(points->count, 3 * sizeof *xyz);
  for (size_t i = 0; xyz && i < points->count; i++) {
    bore_vec3_to(bore_transform(&similarity, bore_point_at(points, i)), xyz + 3 * i);
  }
  return xyz;
}

static bore_status write_moved_source(cli_call *call, const char *path,
                                      const cli_estimate *estimate) {
  bore_cloud_data *source = estimate->source;
  double *pairs = estimate->is_paired ? moved_pairs(estimate) : NULL;
  if (estimate->is_paired && !pairs) {
    return bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory while writing %s", path);
  }
  source->cloud.viewpoint_m = bore_scale(estimate->scale, source->cloud.viewpoint_m);
  bore_status status = bore_cloud_data_move(source, estimate->target_from_source, &call->reason);
  if (pairs) source->cloud.points = bore_points_from_doubles(pairs, source->cloud.points.count);
  if (estimate->target && bore_path_ends_with(path, ".las") &&
      bore_las_take_crs(source, estimate->target)) {
    bore_summary_line(call->summary, "frame", "%s names the target's coordinate system", path);
  }
  bore_write_cloud_result result;
  if (status == BORE_OK) status = cli_write_cloud(call, path, NULL, source, &result);
  free(pairs);
  return status;
}

static bore_status write_output(cli_call *call, const char *path, const cli_estimate *estimate) {
  if (estimate->status == BORE_INCONSISTENT) {
    bore_summary_line(call->summary, "not written", "%s, as there is no answer to put in it", path);
    return BORE_OK;
  }
  const bool is_cloud = bore_is_cloud_path(path) && !bore_path_ends_with(path, ".csv");
  return is_cloud ? write_moved_source(call, path, estimate)
                  : write_transform(call, path, estimate);
}

bore_status cli_outputs_finish(cli_call *call, const cli_outputs *outputs,
                               const cli_estimate *estimate) {
  if (bore_status_has_result(estimate->status)) {
    if (outputs->truth) {
      cli_show_error(call, outputs, estimate->target_from_source, estimate->uncertainty);
    }
    const bore_status written =
        outputs->output ? write_output(call, outputs->output, estimate) : BORE_OK;
    if (written != BORE_OK) return written;
    const bool is_las = bore_path_ends_with(call->operands[0], ".las");  // Only LAS keeps a CRS.
    const bore_phrase saving =
        bore_phrase_from("save it with -o pose.txt or -o moved.%s", is_las ? "las" : "pcd");
    cli_advise(call, outputs, estimate->status, saving.text);
  }
  call->reason = *estimate->reason;
  return estimate->status;
}

bore_status cli_finish_table(cli_call *call, const cli_outputs *outputs, const char *input,
                             bore_status status, const bore_reason *reason) {
  if (!bore_status_has_result(status)) {
    return bore_fail(&call->reason, status, "%s: %s", input, reason->text);
  }
  if (outputs->output) bore_summary_line(call->summary, "wrote", "%s", outputs->output);
  cli_advise(call, outputs, status, "save it with -o table.csv");
  call->reason = *reason;
  return status;
}
