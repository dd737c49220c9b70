#include <boresight/report.h>

#include "advice.h"
#include "cameras.h"
#include "motion.h"

static cli_outputs outputs;
static const char *rig_path, *imu_name;

static const cli_option option_table[] = {
    {"rig", "a rig to add to", "FILE", .input = &rig_path},
    {"imu", "the IMU's name in the rig (default: imu, or the rig's only one)", "NAME",
     .text = &imu_name},
    {"output", "write the rig", "FILE", 'o', .output = &outputs.output},
    {"report", "write a page with plots", "FILE.html", .output = &outputs.report},
    {0},
};

static bore_status write_rig(cli_call *call, bore_rig *rig, const bore_imu_noise_result *result) {
  const cli_imu_choice imu = cli_choose_imu(rig, imu_name);
  const bore_status status = bore_rig_add(rig, imu.name, BORE_SENSOR_IMU, &call->reason);
  if (status != BORE_OK) return status;
  bore_sensor *sensor = bore_rig_find(rig, imu.name);
  sensor->imu_noise = result->noise;
  sensor->rate_hz = result->rate_hz;
  bore_rig_note_topic(rig, sensor->name, call->operands[0]);
  return cli_write_rig(call, outputs.output, rig);
}

static bore_status measure(cli_call *call, const bore_imu_samples *samples, bore_rig *rig) {
  const char *path = call->operands[0];
  bore_imu_noise_result result;
  cli_timer_start(call);
  const bore_status status = bore_imu_noise_of(samples, &call->compute, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_imu_noise_description, &result, status,
                  (bore_frame_names){path, path});
  bore_status written = BORE_OK;
  if (outputs.report)
    written = bore_report_imu_noise(outputs.report, path, &result, status, &call->reason);
  if (written == BORE_OK && cli_may_write(call, outputs.output, status))
    written = write_rig(call, rig, &result);
  if (written != BORE_OK) return written;
  cli_advise(call, &outputs, status, "save it with -o rig.yaml");
  call->reason = result.reason;
  return status;
}

static bore_status run(cli_call *call) {
  bore_motion_data file = {0};
  bore_rig rig;
  bore_status status = cli_read_rig(call, rig_path, &rig);
  if (status == BORE_OK) status = cli_read_imu(call, call->operands[0], &file);
  if (status == BORE_OK) status = measure(call, &file.imu, &rig);
  bore_storage_destroy(file.storage);
  bore_rig_free(&rig);
  return status;
}

const cli_command cli_calibrate_imu_noise = {
    .name = "calibrate imu-noise",
    .purpose = "find an IMU's noise figures from a still recording",
    .operands = "IMU",
    .description =
        "Finds the noise densities and random walks that Kalibr and visual-inertial filters\n"
        "ask for, by Allan variance. The densities need a minute; the walks, hours.\n",
    .examples = "  boresight calibrate imu-noise still.csv -o rig.yaml --report noise.html\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
