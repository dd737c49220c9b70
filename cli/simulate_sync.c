#include <boresight/io.h>
#include <boresight/sim.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "base/status.h"
#include "describe/summary.h"
#include "json.h"
#include "simulation.h"

enum { LONGEST_S = 36000 };

static double duration_s = 60;
static bore_arrival_setup arrivals = {.rate_hz = 100, .jitter_s = 1e-3};
static double noise_rad = 2e-3;
static int turning;

// clang-format off
#define DURATION_OPTION \
  {"duration", "of the recording, in seconds (default: 60)", "S", .positive = &duration_s}
// clang-format on

static const cli_option stamps_options[] = {
    CLI_SIMULATION_OPTIONS,
    DURATION_OPTION,
    {"jitter", "the mean delay, in seconds (default: 0.001)", "S",
     .not_negative = &arrivals.jitter_s},
    {"two-sided", "the jitter is normal noise, and no delay", .flag = &arrivals.two_sided},
    {0},
};

static const cli_option offset_options[] = {
    CLI_SIMULATION_OPTIONS,
    DURATION_OPTION,
    {"motion", "the last two leave the offset open (default: free)", .choice = &turning,
     .choices = cli_turning_names},
    {"noise", "of the poses, in radians (default: 0.002)", "RAD", .not_negative = &noise_rad},
    {0},
};

static bore_status begin(cli_call *call) {
  if (duration_s <= LONGEST_S) return cli_simulation_begin(call);
  return cli_wrong_usage(call, "--duration is at most %d", LONGEST_S);
}

static bore_status write_arrivals(cli_call *call, size_t count, bore_stamp_pair *pairs,
                                  int64_t *true_ns) {
  const double skew_ppm = bore_sim_arrivals(&arrivals, cli_simulation.seed, count, pairs, true_ns);
  const bore_table_column columns[] = {
      {"sensor_ns", .wholes = &pairs->sensor_ns, .stride = sizeof *pairs},
      {"host_ns", .wholes = &pairs->host_ns, .stride = sizeof *pairs},
      {"true_ns", .wholes = true_ns},
  };
  const cli_path path = cli_simulation_path(call, "stamps", "csv");
  const bore_status status =
      bore_write_table(path.text, columns, BORE_COUNT_OF(columns), count, &call->reason);
  if (status != BORE_OK) return status;
  json_object_set_new(call->json, "skew_ppm", cli_json_number(skew_ppm));
  bore_summary_line(call->summary, "wrote", "%s: %zu rows", path.text, count);
  bore_summary_line(call->summary, "truth", "the column true_ns, with a skew of %.3f ppm",
                    skew_ppm);
  bore_summary_line(call->summary, "next", "boresight sync stamps %s", path.text);
  return BORE_OK;
}

static bore_status simulate_stamps(cli_call *call) {
  bore_status status = begin(call);
  if (status != BORE_OK) return status;
  const size_t count = (size_t)(duration_s * arrivals.rate_hz) + 1;
  bore_stamp_pair *pairs = calloc(count, sizeof *pairs);
  int64_t *true_ns = calloc(count, sizeof *true_ns);
  status = pairs && true_ns ? write_arrivals(call, count, pairs, true_ns)
                            : bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  free(pairs);
  free(true_ns);
  return status;
}

static bore_status write_streams(cli_call *call, const bore_stream_pair *pair) {
  const cli_path paths[] = {cli_simulation_path(call, "gyro", "csv"),
                            cli_simulation_path(call, "poses", "txt")};
  for (size_t s = 0; s < 2; s++) {
    const bore_motion_data data = {pair->streams[s].trajectory, .imu = pair->streams[s].imu};
    const bore_status status = bore_write_motion(paths[s].text, NULL, &data, NULL, &call->reason);
    if (status != BORE_OK) return status;
    bore_summary_line(call->summary, "wrote", "%s", paths[s].text);
  }
  const double offset_s = (double)pair->time_offset_ns / 1e9;
  json_object_set_new(call->json, "time_offset_s", cli_json_number(offset_s));
  bore_summary_offset(call->summary, "truth", offset_s);
  bore_summary_line(call->summary, "next", "boresight sync offset %s %s", paths[0].text,
                    paths[1].text);
  return BORE_OK;
}

static bore_status simulate_offset(cli_call *call) {
  bore_status status = begin(call);
  if (status != BORE_OK) return status;
  const bore_stream_setup setup = {
      (bore_turning_kind)turning,
      duration_s,
      {{BORE_STREAM_GYRO, 200, 3e-3}, {BORE_STREAM_POSES, 30, noise_rad}}};
  bore_stream_pair pair;
  status = bore_sim_streams(&setup, cli_simulation.seed, &pair);
  if (status != BORE_OK) return bore_fail(&call->reason, status, "out of memory");
  status = write_streams(call, &pair);
  bore_stream_pair_free(&pair);
  return status;
}

const cli_command cli_simulate_stamps = {
    .name = "simulate stamps",
    .purpose = "make a device's stamps and their arrivals, with truth",
    .operands = "-o DIR",
    .description = "Writes sim-stamps.csv to DIR, for sync stamps: 100 messages a second.\n",
    .examples = "  boresight simulate stamps -o demo --jitter 0.005\n",
    .options = stamps_options,
    .run = simulate_stamps,
};

const cli_command cli_simulate_offset = {
    .name = "simulate offset",
    .purpose = "make a gyro's samples and poses on two clocks, with truth",
    .operands = "-o DIR",
    .description = "Writes sim-gyro.csv and sim-poses.txt to DIR, for sync offset.\n",
    .examples = "  boresight simulate offset -o demo --motion one-axis\n",
    .options = offset_options,
    .run = simulate_offset,
};
