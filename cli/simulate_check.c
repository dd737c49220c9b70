#include <boresight/recording.h>
#include <boresight/sim_check.h>
#include <inttypes.h>
#include <math.h>

#include "cameras.h"
#include "describe/summary.h"
#include "io/file.h"
#include "json.h"
#include "simulation.h"

enum { LONGEST_S = 3600 };
static double duration_s = 24, size;
static const char *sensor;
static int aspect;
static bool is_parked, is_clean;

static const char *aspect_name(int index) {
  return bore_aspect_name((bore_aspect)index);
}

static const cli_option option_table[] = {
    CLI_SIMULATION_OPTIONS,
    {"duration", "of the recording, in seconds (default: 24)", "S", .positive = &duration_s},
    {"sensor", "the one that changes halfway (default: cam1, or lidar1)", "NAME", .text = &sensor},
    {"fault", "what changes (default: rotation)", .choice = &aspect, .choice_name = aspect_name},
    {"size", "in deg, mm, ms or % (default: 0.3, 30, 5 or 1)", "X", .positive = &size},
    {"clean", "nothing changes", .flag = &is_clean},
    {"lidars", "three LiDARs on a parked rig", .flag = &is_parked},
    {0},
};

static void record(const bore_rig *rig, const bore_check_sample *sample, bore_recorder *recorder,
                   FILE *matches) {
  static const char *const endings[] = {"data", "pose", "", "points"};
  const char *name = rig->sensors[sample->sensor].name;
  const bore_phrase topic = bore_phrase_from("/%s/%s", name, endings[sample->kind]);
  const bore_address to = {topic.text, sample->kind == BORE_SAMPLE_POSE ? "world" : name,
                           sample->stamp_ns};
  if (sample->kind == BORE_SAMPLE_GYRO) bore_record_imu(recorder, to, sample->gyro_rad_s, NULL);
  if (sample->kind == BORE_SAMPLE_POSE)
    bore_record_pose(recorder, to, (bore_pose){.rotation = sample->world_from_sensor}, NULL);
  if (sample->kind == BORE_SAMPLE_SCAN)
    bore_record_cloud(recorder, to, &(bore_cloud_data){.cloud.points = sample->scan});
  for (const bore_pixel_match *match = sample->matches;
       match < sample->matches + sample->match_count; match++) {
    fprintf(matches, "%" PRId64 ",%s,%.2f,%.2f,%s,%.2f,%.2f\n", sample->stamp_ns, name,
            match->pixel.x, match->pixel.y, rig->sensors[sample->other_sensor].name,
            match->other_pixel.x, match->other_pixel.y);
  }
}

static bore_status write_recording(cli_call *call, bore_check_run *simulated, const char *path,
                                   FILE *matches) {
  bore_recorder *recorder;
  const bore_status status = bore_recorder_open(path, &recorder, &call->reason);
  if (status != BORE_OK) return status;
  for (bore_check_sample sample; bore_check_run_next(simulated, duration_s, &sample);)
    record(bore_check_run_rig(simulated), &sample, recorder, matches);
  return bore_recorder_finish(recorder, BORE_OK, &call->reason);
}

static bore_status write_all(cli_call *call, bore_check_run *simulated) {
  const cli_path recording = cli_simulation_path(call, "recording", "mcap");
  const cli_path rig = cli_simulation_path(call, "rig", "yaml");
  const cli_path matches = is_parked ? (cli_path){0} : cli_simulation_path(call, "matches", "csv");
  bore_output table = {0};
  bore_status status = cli_write_rig(call, rig.text, bore_check_run_rig(simulated));
  if (status == BORE_OK && !is_parked)
    status = bore_output_open(&table, matches.text, &call->reason);
  if (status != BORE_OK) return status;
  if (table.stream) fputs("t [ns],camera_a,u_a,v_a,camera_b,u_b,v_b\n", table.stream);
  status = write_recording(call, simulated, recording.text, table.stream);
  if (table.stream) status = bore_output_finish(&table, status);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "next", "boresight check %s --rig %s%s%s", recording.text,
                    rig.text, is_parked ? "" : " --matches ", matches.text);
  return BORE_OK;
}

static bore_status run(cli_call *call) {
  static const double usual[] = {0.3, 30, 5, 1}, units[] = {M_PI / 180, 1e-3, 1e-3, 1e-2};
  if (duration_s > LONGEST_S) return cli_wrong_usage(call, "--duration is at most %d", LONGEST_S);
  if (!sensor) sensor = is_parked ? "lidar1" : aspect == BORE_ASPECT_CLOCK ? "marker" : "cam1";
  const bore_check_scene scene = {is_parked,
                                  BORE_TURNING_FREELY,
                                  is_clean ? NULL : sensor,
                                  (bore_aspect)aspect,
                                  units[aspect] * (size > 0 ? size : usual[aspect]),
                                  duration_s / 2};
  bore_check_run *simulated;
  bore_status status =
      bore_check_run_create(&scene, cli_simulation.seed, &simulated, &call->reason);
  call->wrong_usage = status == BORE_BAD_INPUT;
  if (status == BORE_OK) status = cli_simulation_begin(call);
  if (status == BORE_OK && !is_clean) {
    const bore_vec3 change = bore_check_run_change(simulated);
    json_object_set_new(call->json, "sensor", cli_json_text(sensor));
    json_object_set_new(call->json, "change", json_pack("[fff]", change.x, change.y, change.z));
    bore_summary_line(call->summary, "truth", "the %s of %s changes at %g s", aspect_name(aspect),
                      sensor, scene.at_s);
  }
  if (status == BORE_OK) status = write_all(call, simulated);
  bore_check_run_destroy(simulated);
  return status;
}

const cli_command cli_simulate_check = {
    .name = "simulate check",
    .purpose = "record a rig of which one sensor is knocked, with truth",
    .operands = "-o DIR",
    .description =
        "Writes sim-recording.mcap, sim-matches.csv and sim-rig.yaml to DIR. The rig has\n"
        "imu, marker and cam0 to cam2, and is turned by hand. The marker and cam0 give\n"
        "poses, and a tenth of the matches are wrong.\n",
    .examples = "  boresight simulate check -o demo --fault clock --sensor imu\n",
    .options = option_table,
    .run = run,
};
