#include "mounts.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "advice.h"
#include "base/sizes.h"
#include "base/status.h"
#include "describe/summary.h"
#include "frames/convention.h"
#include "json.h"
#include "math/angles.h"
#include "options.h"

// Reads one `name=value`, perhaps with a unit, and returns its end; NULL if it is none.
static const char *read_measure(const char *text, bore_mount_options *options) {
  const struct {
    const char *prefix;
    double *place;
  } names[] = {{"x=", &options->measured_m.x},
               {"y=", &options->measured_m.y},
               {"z=", &options->measured_m.z},
               {"sigma=", &options->measured_sigma_m}};
  text += strspn(text, " ");
  for (size_t i = 0; i < BORE_COUNT_OF(names); i++) {
    const size_t length = strlen(names[i].prefix);
    if (strncasecmp(text, names[i].prefix, length) != 0) continue;
    char *end;
    const double value = strtod(text + length, &end);
    if (end == text + length) return NULL;
    const char *rest = end;
    *names[i].place = value * cli_take_unit(&rest, BORE_LENGTH);
    return isfinite(*names[i].place) ? rest : NULL;
  }
  return NULL;
}

static bore_status read_measured(cli_call *call, const char *list, bore_mount_options *options) {
  for (const char *next = list; next; next++) {
    next = read_measure(next, options);
    if (next && !*next) break;
    if (next && *next == ',') continue;
    return cli_wrong_usage(call,
                           "--measured needs x, y, z or sigma in metres, with decimal points, such "
                           "as z=0.35 or x=0.1,z=-0.2,sigma=0.005, not \"%s\"",
                           list);
  }
  return BORE_OK;
}

static bore_status read_side(cli_call *call, const cli_mount_settings *settings, size_t side,
                             cli_mount_run *run) {
  const char *path = call->operands[side];
  bore_motion_data *file = &run->files[side];
  const bore_status status = cli_read_trajectory(call, path, settings->conventions[side], file);
  if (status != BORE_OK) return status;
  run->sides[side] =
      (bore_mount_poses){file->trajectory, settings->inverts[side], file->rows, file->convention};
  if (file->has_positions || (side == 0 && settings->may_only_turn)) return BORE_OK;
  return bore_fail(&call->reason, BORE_BAD_INPUT,
                   "%s has rotations but no positions; give whole poses", path);
}

bore_status cli_mount_begin(cli_call *call, cli_mount_settings *settings, size_t count,
                            cli_mount_run *run) {
  run->options = bore_mount_defaults();
  run->options.scale = settings->options.scale;
  run->options.time_offset_s = settings->options.time_offset_s;
  run->options.max_offset_s = settings->options.max_offset_s;
  run->options.compute = call->compute;
  bore_status status = read_measured(call, settings->measured, &run->options);
  if (status == BORE_OK) status = cli_outputs_prepare(call, &settings->outputs);
  if (status == BORE_OK) status = cli_read_rig(call, settings->rig, &run->rig);
  for (size_t side = 0; status == BORE_OK && side < count; side++) {
    status = read_side(call, settings, side, run);
  }
  return status == BORE_OK ? cli_mount_make_room(call, run->files[1].trajectory.count, run)
                           : status;
}

bore_status cli_mount_make_room(cli_call *call, size_t second_count, cli_mount_run *run) {
  const size_t most = bore_max_size(run->files[0].trajectory.count, second_count);
  free(run->options.residuals);
  run->options.residuals = calloc(most + 1, sizeof *run->options.residuals);
  return run->options.residuals ? BORE_OK
                                : bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
}

void cli_mount_end(cli_mount_run *run) {
  free(run->options.residuals);
  bore_rig_free(&run->rig);
  bore_storage_destroy(run->files[0].storage);
  bore_storage_destroy(run->files[1].storage);
}

// Paired rows are few enough to name, and the user can take those pictures again.
static void show_outliers(cli_call *call, const cli_mount_run *run) {
  const size_t most_named = 20;
  if (run->result.is_paired_by_time) return;
  json_t *rows = json_array();
  bore_reason list = {""};
  for (size_t i = 0; i < run->result.pairs; i++) {
    const bore_mount_residual *residual = &run->options.residuals[i];
    if (!residual->is_outlier) continue;
    const size_t named = json_array_size(rows);
    if (named < most_named)
      bore_reason_append(&list, "%s%zu", named ? ", " : "", residual->row + 1);
    if (named == most_named) bore_reason_append(&list, " and more");
    json_array_append_new(rows, json_integer((json_int_t)residual->row));
  }
  if (list.text[0])
    bore_summary_line(call->summary, "outliers", "poses %s, counting from 1", list.text);
  json_object_set_new(call->json, "outlier_rows", rows);
}

static json_t *show_as_row(cli_call *call, const char *name, bore_pose pose,
                           bore_pose_convention convention) {
  const bore_pose_row row = bore_pose_to_row(pose, convention);
  const size_t width = bore_rotation_width(convention.form);
  const bool in_mm = convention.unit_m == 1e-3,
             in_degrees = width == 3 && convention.unit_rad == BORE_DEGREE;
  const int digits = in_mm ? 3 : 6;
  bore_reason text = {""};
  bore_reason_append(&text, "%s %.*f, %.*f, %.*f", name, digits, row.position.x, digits,
                     row.position.y, digits, row.position.z);
  json_t *numbers = cli_json_vector(row.position);
  for (size_t k = 0; k < width; k++) {
    bore_reason_append(&text, ", %.*f", in_degrees ? 4 : 6, row.rotation[k]);
    json_array_append_new(numbers, cli_json_number(row.rotation[k]));
  }
  bore_summary_line(call->summary, "", "%s", text.text);
  return numbers;
}

// The transforms as the first file writes its poses, to be typed into the same controller.
static void show_as_rows(cli_call *call, const cli_mount_settings *settings,
                         const bore_description *description, const cli_mount_run *run) {
  bore_pose_convention named, convention = run->files[0].convention;
  bore_convention_from_name(settings->conventions[0], &named, NULL);
  convention = bore_convention_overridden(convention, named);
  if (bore_rotation_width(convention.form) % 9 == 0) return;  // The matrix is shown already.
  const bore_pose_convention length = {.unit_m = convention.unit_m > 0 ? convention.unit_m : 1};
  bore_summary_line(call->summary, "as rows", "x, y, z in %s, and the rotation as %s has it",
                    bore_name_of_convention(length).text, call->operands[0]);
  json_t *rows = json_pack("{ss}", "convention", bore_name_of_convention(convention).text);
  for (const bore_member *member = description->members; member->kind == BORE_MEMBER_POSE;
       member++) {
    const bore_pose *pose = (const bore_pose *)((const char *)&run->result + member->offset);
    json_object_set_new(rows, member->name, show_as_row(call, member->name, *pose, convention));
  }
  json_object_set_new(call->json, "as_rows", rows);
}

static bore_status write_rig(cli_call *call, const cli_mount_settings *settings,
                             cli_mount_run *run) {
  const char *path = settings->outputs.output;
  bore_status status = bore_rig_store_mount(&run->rig, settings->parent, settings->sensor,
                                            &run->result, &call->reason);
  if (status != BORE_OK) return status;
  return cli_export_mount(call, path, &run->rig,
                          (bore_frame_names){settings->sensor, settings->parent});
}

bore_status cli_mount_finish(cli_call *call, const cli_mount_settings *settings,
                             const bore_description *description, bore_status status,
                             cli_mount_run *run) {
  const cli_outputs *outputs = &settings->outputs;
  const bore_mount_result *result = &run->result;
  const bore_frame_names names = {.source = call->operands[1], .target = call->operands[0]};
  cli_show_result(call, description, result, status, names);
  bore_status written = BORE_OK;
  if (outputs->report) {
    const bore_mount_call about = {names, description, result, run->options.residuals, status};
    written = bore_report_mount(outputs->report, &about, &call->reason);
  }
  if (written == BORE_OK && bore_status_has_result(status)) {
    if (status != BORE_INCONSISTENT) show_outliers(call, run);
    if (status == BORE_OK) show_as_rows(call, settings, description, run);
    if (outputs->truth) {
      cli_show_error(call, outputs, result->parent_from_sensor, &result->uncertainty);
    }
    if (cli_may_write(call, outputs->output, status)) written = write_rig(call, settings, run);
    if (written == BORE_OK)
      cli_advise(call, outputs, status, "save it with -o rig.yaml, -o rig.urdf or -o tf.sh");
  }
  if (written != BORE_OK) return written;
  call->reason = result->reason;
  return status;
}
