#include <boresight/observations.h>
#include <boresight/report.h>
#include <stdlib.h>
#include <string.h>

#include "advice.h"
#include "base/sizes.h"
#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "motion.h"
#include "progress.h"

static cli_outputs outputs;
static const char *rig_path, *imu_name, *convention;

static struct {
  const char *role, *option;  // The sensor's usual name, and the option that gives another.
  bore_observation_kind kind;
  const char *path, *sensor;
  bore_observation_list list;
} inputs[] = {{"poses", "pose-sensor", .kind = BORE_OBSERVED_POSE},
              {"odometry", "odometry-sensor", .kind = BORE_OBSERVED_ODOMETRY},
              {"ranges", "range-sensor", .kind = BORE_OBSERVED_RANGE},
              {"camera", "landmark-sensor", .kind = BORE_OBSERVED_PIXEL}};

static const cli_option option_table[] = {
    {"poses", "stamped world_from_sensor", "FILE", .input = &inputs[0].path},
    {"odometry", "rows t,vx,wz, or the poses that the wheels add up", "FILE",
     .input = &inputs[1].path},
    {"ranges", "rows t,x,y,z,range to beacons, or t,range to the floor", "FILE",
     .input = &inputs[2].path},
    {"landmarks", "rows t,x,y,z,u,v, and perhaps depth and camera", "FILE",
     .input = &inputs[3].path},
    {"rig", "mounts, clocks and lenses (default: all sensors lie at the IMU)", "FILE",
     .input = &rig_path},
    {"imu", "its name in the rig (default: imu, or the rig's only one)", "NAME", .text = &imu_name},
    {"pose-sensor", "its name in the rig (default: poses)", "NAME", .text = &inputs[0].sensor},
    {"odometry-sensor", "likewise (default: odometry)", "NAME", .text = &inputs[1].sensor},
    {"range-sensor", "likewise (default: ranges)", "NAME", .text = &inputs[2].sensor},
    {"landmark-sensor", "likewise (default: the only camera)", "NAME", .text = &inputs[3].sensor},
    CLI_CONVENTION_OPTION("convention", "--poses", convention),
    {"output", "write the states to .csv or .mcap, or the poses to .txt", "FILE", 'o',
     .output = &outputs.output},
    {"report", "write a page with plots", "FILE.html", .output = &outputs.report},
    {0},
};

typedef struct {
  bore_motion_data imu;
  bore_rig rig;
  cli_imu_choice chosen;
  bore_observation *observations;
  size_t count;
  bore_fused_state *states;
} job;

// A rig of the IMU and one more sensor leaves no choice for the poses.
static const char *usual_sensor(const job *self, size_t input) {
  const bore_rig *rig = &self->rig;
  if (inputs[input].sensor) return inputs[input].sensor;
  if (rig->count == 0 || bore_rig_find(rig, inputs[input].role)) return inputs[input].role;
  const bore_sensor *camera =
      inputs[input].kind == BORE_OBSERVED_PIXEL ? bore_rig_camera_at(rig, 0) : NULL;
  if (camera) return bore_rig_camera_at(rig, 1) ? NULL : camera->name;
  if (rig->count == 1) return self->chosen.name;
  if (rig->count > 2 || inputs[input].kind != BORE_OBSERVED_POSE) return NULL;
  return rig->sensors[strcmp(rig->sensors[0].name, self->chosen.name) == 0].name;
}

// A column may count the cameras from 0.
static const char *named_sensor(const bore_rig *rig, const char *name) {
  char *end;
  const bore_sensor *camera = bore_rig_camera_at(rig, strtoul(name, &end, 10));
  return camera && !*end && !bore_rig_find(rig, name) ? camera->name : name;
}

static bore_status read_input(cli_call *call, job *self, size_t input) {
  const bore_observation_list *list = &inputs[input].list;
  const bore_status status =
      bore_read_observations(inputs[input].path, inputs[input].kind, input ? NULL : convention,
                             &inputs[input].list, &call->reason);
  if (status != BORE_OK) return status;
  cli_warn(call, bore_storage_warning(list->storage));
  bore_observation *all =
      realloc(self->observations, (self->count + list->count + 1) * sizeof *all);
  if (!all) return bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  self->observations = all;
  const char *usual = usual_sensor(self, input);
  for (size_t i = 0; i < list->count; i++) {
    bore_observation *seen = all + self->count++;
    *seen = list->observations[i];
    seen->sensor = seen->sensor ? named_sensor(&self->rig, seen->sensor) : usual;
    if (seen->sensor) continue;
    return bore_fail(&call->reason, BORE_BAD_INPUT,
                     "which sensor of %s made %s? Name it with --%s; %s is the IMU itself",
                     rig_path, inputs[input].path, inputs[input].option, self->chosen.name);
  }
  return BORE_OK;
}

static bore_status fuse(cli_call *call, job *self) {
  self->states = calloc(self->imu.imu.count, sizeof *self->states);
  if (!self->states) return bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  const bore_fuse_options options = {.filter.timeline = {&self->rig, .imu = self->chosen.name},
                                     .compute = call->compute};
  bore_fuse_result result;
  cli_progress("filtering");
  cli_timer_start(call);
  const bore_status status =
      bore_fuse(&self->imu.imu, self->observations, self->count, &options, self->states, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_fuse_description, &result, status,
                  (bore_frame_names){.source = call->operands[0]});

  bore_status written = BORE_OK;
  const bore_fuse_call about = {call->operands[0], self->states, &result, status};
  if (outputs.report) written = bore_report_fuse(outputs.report, &about, &call->reason);
  if (written == BORE_OK && cli_may_write(call, outputs.output, status)) {
    written = bore_write_fused(outputs.output, self->states, result.rows, &call->reason);
    if (written == BORE_OK) bore_summary_line(call->summary, "wrote", "%s", outputs.output);
  }
  if (written != BORE_OK) return written;
  cli_advise(call, &outputs, status, "save it with -o states.csv");
  call->reason = result.reason;
  return status;
}

static bore_status run(cli_call *call) {
  if (!inputs[0].path && !inputs[1].path && !inputs[2].path && !inputs[3].path)
    return cli_wrong_usage(call, "give --poses, --odometry, --ranges or --landmarks");
  job self = {0};
  bore_status status = cli_read_imu(call, call->operands[0], &self.imu);
  if (status == BORE_OK) status = cli_read_rig(call, rig_path, &self.rig);
  self.chosen = cli_choose_imu(&self.rig, imu_name);
  for (size_t i = 0; status == BORE_OK && i < BORE_COUNT_OF(inputs); i++) {
    if (inputs[i].path) status = read_input(call, &self, i);
  }
  if (status == BORE_OK) status = fuse(call, &self);
  for (size_t i = 0; i < BORE_COUNT_OF(inputs); i++) bore_storage_destroy(inputs[i].list.storage);
  bore_storage_destroy(self.imu.storage);
  bore_rig_free(&self.rig);
  free(self.observations);
  free(self.states);
  return status;
}

const cli_command cli_fuse = {
    .name = "fuse",
    .purpose = "estimate the robot's state from an IMU and other sensors",
    .operands = "IMU",
    .description =
        "Gives world_from_imu, the velocity, the biases and a covariance at each sample of\n"
        "the IMU. It learns each sensor's noise, rejects what disagrees, and reports a\n"
        "sensor that drops out, freezes, repeats or jumps.\n" CLI_CONVENTION_HELP,
    .examples =
        "  boresight fuse imu.csv --poses slam.txt --rig rig.yaml -o states.csv\n"
        "  boresight fuse run.mcap:/imu --odometry run.mcap:/odom --ranges uwb.csv -o s.mcap\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
