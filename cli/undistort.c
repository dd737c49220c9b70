#include "undistort.h"

#include <boresight/pictures.h>
#include <string.h>

#include "base/pool.h"
#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "io/recording/topic/readers.h"
#include "io/recording/topic/source.h"
#include "json.h"
#include "progress.h"

static cli_camera_choice choice;
static const char *output, *pair, *new_camera;
static double zoom = 1;
static cli_turning turning;

static const cli_option option_table[] = {
    CLI_CAMERA_OPTIONS(choice),
    {"rig", "in place of --camera: rectify the stereo pair of this rig", "FILE",
     .input = &choice.rig},
    {"pair", "the two cameras to rectify, if the rig has more", "A,B", .text = &pair},
    {"zoom", "scales the focal length; below 1 shows more (default: 1)", "FACTOR",
     .positive = &zoom},
    CLI_SHUTTER_OPTIONS(turning),
    {"output", "the file to write, or a folder for several", "OUT", 'o', .output = &output},
    {"new-camera", "write the outputs' own camera, or pair, as a rig", "FILE",
     .output = &new_camera},
    {0},
};

// The one of the pair that a path or topic is named for, or else CLI_BY_ROW.
static size_t view_named_in(const cli_view_set *views, const char *path) {
  return cli_view_of(views, cli_camera_named_in(&views->rig, path));
}

static bore_status choose_pair(cli_call *call, cli_view_set *views) {
  char first[BORE_NAME_BYTES] = "";
  const char *comma = pair ? strchr(pair, ',') : NULL;
  if (pair && !comma) return cli_wrong_usage(call, "--pair takes two names, such as left,right");
  if (comma) snprintf(first, sizeof first, "%.*s", (int)(comma - pair), pair);
  bore_reason cause;
  const bore_status status = bore_rectify_rig(
      &views->rig, comma ? first : NULL, comma ? comma + 1 : NULL, zoom, &views->ideal, &cause);
  if (status != BORE_OK) {
    return bore_fail(&call->reason, status, "%s: %s%s", choice.rig, cause.text,
                     !pair && bore_rig_camera_at(&views->rig, 2) ? " with --pair" : "");
  }
  views->count = 2;
  views->chosen = CLI_BY_ROW;
  for (size_t i = 0; i < 2; i++) {
    views->sensors[i] = comma ? bore_rig_find(&views->rig, i ? comma + 1 : first)
                              : bore_rig_camera_at(&views->rig, i);
    if (choice.sensor && strcmp(choice.sensor, views->sensors[i]->name) == 0) views->chosen = i;
  }
  views->is_by_name = !choice.sensor;
  for (size_t i = 0; i < call->operand_count; i++)
    views->is_by_name &= view_named_in(views, call->operands[i]) != CLI_BY_ROW;
  if (views->chosen != CLI_BY_ROW || views->is_by_name ||
      (!choice.sensor && call->operand_count <= 2))
    return BORE_OK;
  return cli_wrong_usage(call, "give one input for %s and one for %s, or name either with --sensor",
                         views->sensors[0]->name, views->sensors[1]->name);
}

static bore_status choose_views(cli_call *call, cli_view_set *views) {
  bore_status status = cli_read_chosen_rig(call, &choice, &views->rig);
  if (status != BORE_OK) return status;
  if (pair && !choice.rig) return cli_wrong_usage(call, "--pair needs --rig in place of --camera");
  if (choice.rig && (pair || bore_rig_camera_at(&views->rig, 1))) return choose_pair(call, views);
  views->count = 1;
  status = cli_choose_camera(call, &choice, &views->rig, &views->sensors[0]);
  if (status != BORE_OK) return status;
  return bore_rectify_camera(&views->sensors[0]->camera, zoom, views->ideal.views, &call->reason);
}

bore_status cli_view_for(const cli_view_set *views, size_t view, cli_file_job *job,
                         bore_rectification *timed) {
  int64_t stamp_ns;
  const bool has_stamp = cli_stamp_of_name(job->paths->name, &stamp_ns);
  *timed = views->ideal.views[view];
  return cli_shutter_at(&turning, &views->rig, views->sensors[view], has_stamp ? &stamp_ns : NULL,
                        &timed->shutter, &job->reason);
}

typedef struct {
  cli_view_set *views;
  cli_file_job *jobs;
  bore_compute compute;
} file_loop;

static void undistort_file(void *context, bore_chunk chunk) {
  const file_loop *loop = context;
  cli_file_job *job = &loop->jobs[chunk.begin];
  if (job->is_done) return;
  job->status =
      job->message || bore_is_image_path(job->paths->input) || bore_is_recording(job->paths->input)
          ? cli_undistort_image(loop->views, &loop->compute, job)
          : cli_undistort_table(loop->views, &loop->compute, job);
  job->is_done = true;
}

// Files go one by one until their camera has its remap, and the rest side by side.
static void undistort_files(cli_call *call, cli_view_set *views, cli_file_job *jobs, size_t count) {
  file_loop loop = {views, jobs, call->compute};
  for (size_t i = 0; i < count; i++) {
    const bool has_remap = jobs[i].view != CLI_BY_ROW &&
                           (views->remaps[jobs[i].view] || cli_view_rolls(views, jobs[i].view));
    if (!has_remap) undistort_file(&loop, (bore_chunk){.begin = i});
  }
  loop.compute = (bore_compute){.simd = call->compute.simd};
  bore_parallel_for(call->compute.pool, count, 1, undistort_file, &loop);
}

typedef struct {
  cli_call *call;
  cli_view_set *views;
  cli_file_job *jobs;  // One for each message.
  size_t count;
} topic_loop;

static bore_status undistort_messages(void *context, const bore_message *messages, size_t count) {
  const topic_loop *loop = context;
  if (messages[0].index + count > loop->count) return BORE_OK;  // It is still being recorded.
  cli_file_job *jobs = loop->jobs + messages[0].index;
  for (size_t i = 0; i < count; i++) jobs[i].message = &messages[i];
  undistort_files(loop->call, loop->views, jobs, count);
  return BORE_OK;
}

// Each topic is read once, from end to end.
static bore_status undistort_topics(cli_call *call, cli_view_set *views, cli_file_job *jobs,
                                    size_t count) {
  bore_status status = BORE_OK;
  for (size_t first = 0, end = 0; status == BORE_OK && first < count; first = end) {
    const size_t operand = jobs[first].paths->operand;
    while (end < count && jobs[end].paths->operand == operand) end++;
    const char *path = call->operands[operand];
    if (!bore_is_whole_topic(path)) continue;
    topic_loop loop = {call, views, jobs + first, end - first};
    status = bore_visit_images(path, undistort_messages, &loop, NULL, &call->reason);
  }
  return status;
}

static bore_status show_files(cli_call *call, const cli_file_job *jobs, size_t count) {
  size_t points = 0, invalid = 0, failed = 0;
  bore_status status = BORE_OK;
  json_t *written = json_array();
  for (const cli_file_job *job = jobs; job < jobs + count; job++) {
    call->compute_s += job->compute_s;
    if (job->status != BORE_OK) {
      if (failed++ == 0) status = bore_fail(&call->reason, job->status, "%s", job->reason.text);
      continue;
    }
    json_array_append_new(written, cli_json_text(job->paths->output));
    points += job->points;
    invalid += job->invalid;
  }
  json_object_update_new(call->json,
                         json_pack("{so so so}", "files", written, "points", cli_json_count(points),
                                   "invalid", cli_json_count(invalid)));
  if (failed > 0 && count > 1) {
    bore_reason_append(&call->reason, " (%zu of %zu files were not written)", failed, count);
  }
  if (failed == count) return status;
  if (points > 0) {
    bore_summary_line(call->summary, "points",
                      "%zu, of which %zu are missing or past the valid region: nan", points,
                      invalid);
  }
  bore_summary_line(
      call->summary, "wrote", "%s%s", output,
      jobs->paths->output == output ? "" : bore_phrase_from(": %zu files", count - failed).text);
  return status;
}

static void show_views(cli_call *call, const cli_view_set *views) {
  json_t *cameras = json_array();
  for (size_t i = 0; i < views->count; i++) {
    const bore_rectification *view = &views->ideal.views[i];
    json_t *camera = cli_json_lens(&view->ideal);
    json_object_set_new(camera, "name", cli_json_text(views->sensors[i]->name));
    json_object_set_new(camera, "camera_from_source",
                        cli_json_pose((bore_pose){.rotation = view->ideal_from_source}));
    json_array_append_new(cameras, camera);
  }
  json_object_set_new(call->json, "cameras", cameras);
  cli_summarize_matrix(call->summary, "new camera", &views->ideal.views[0].ideal);
  if (views->count == 1) return;
  const bore_vec3 baseline_m = views->ideal.baseline_m;
  const char *axis = baseline_m.x != 0 ? "u" : "v";
  json_object_set_new(call->json, "baseline_m", cli_json_vector(baseline_m));
  bore_summary_line(call->summary, "depth", "%.6g m px / (%s in %s - %s in %s)",
                    views->ideal.views[0].ideal.fx * (baseline_m.x + baseline_m.y), axis,
                    views->sensors[0]->name, axis, views->sensors[1]->name);
}

static bore_status write_new_camera(cli_call *call, const cli_view_set *views) {
  bore_rig rig = {0};
  bore_status status = BORE_OK;
  for (size_t i = 0; status == BORE_OK && i < views->count; i++) {
    status = bore_rig_set_camera(&rig, views->sensors[i]->name, &views->ideal.views[i].ideal, NULL,
                                 &call->reason);
  }
  if (status == BORE_OK && views->count == 2) {
    const bore_pose shift = {bore_pose_identity().rotation, views->ideal.baseline_m};
    status = bore_rig_set_mount(&rig, views->sensors[0]->name, views->sensors[1]->name, shift, NULL,
                                &call->reason);
  }
  if (status == BORE_OK) status = cli_write_rig(call, new_camera, &rig);
  bore_rig_free(&rig);
  return status;
}

static bore_status run_batch(cli_call *call, cli_view_set *views, bore_arena *arena) {
  cli_batch batch;
  bore_status status = cli_plan_batch(call, output, arena, &batch);
  if (status != BORE_OK) return status;
  cli_file_job *jobs = BORE_NEW_ZEROS(arena, cli_file_job, batch.count);
  if (!jobs) return BORE_NO_MEMORY;
  views->has_one_file = batch.count == 1;
  const bool is_by_operand = views->chosen == CLI_BY_ROW && call->operand_count == 2;
  for (size_t i = 0; i < batch.count; i++) {
    jobs[i].paths = &batch.files[i];
    const size_t operand = batch.files[i].operand;
    jobs[i].view = views->is_by_name ? view_named_in(views, call->operands[operand])
                   : is_by_operand   ? operand
                                     : views->chosen;
  }
  cli_progress("undistorting %zu files", batch.count);
  status = undistort_topics(call, views, jobs, batch.count);
  if (status != BORE_OK) return status;
  undistort_files(call, views, jobs, batch.count);
  status = show_files(call, jobs, batch.count);
  if (status != BORE_OK) return status;
  show_views(call, views);
  return new_camera ? write_new_camera(call, views) : BORE_OK;
}

static bore_status run(cli_call *call) {
  if (!output) return cli_wrong_usage(call, "give the output with -o");
  cli_view_set views = {.turning = &turning};
  bore_arena arena = {0};
  bore_status status = choose_views(call, &views);
  if (status == BORE_OK) status = cli_read_turning(call, &turning, views.sensors, views.count);
  if (status == BORE_OK) status = run_batch(call, &views, &arena);
  if (arena.exhausted)
    status = bore_fail(&call->reason, BORE_NO_MEMORY, "there are too many files");
  bore_arena_free(&arena);
  bore_remap_destroy(views.remaps[0]);
  bore_remap_destroy(views.remaps[1]);
  bore_storage_destroy(turning.samples.storage);
  bore_rig_free(&views.rig);
  return status;
}

const cli_command cli_undistort = {
    .name = "undistort",
    .purpose = "undistort or rectify images and tables of pixels",
    .operands = "FILE...",
    .description =
        "Writes each image, folder of images or table as a pinhole with no distortion\n"
        "would have seen it. A table has the columns u, v or u0, v0 to u3, v3, and keeps\n"
        "its others. With --rig it rectifies a stereo pair, so that a point lies on the\n"
        "same row in both: give the first camera's input, and then the second's.\n",
    .examples =
        "  boresight undistort photo.jpg --camera camera.yaml -o straight.png\n"
        "  boresight undistort corners.csv --camera camera.yaml -o straight.csv\n"
        "  boresight undistort left/ right/ --rig rig.yaml -o rectified\n",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = option_table,
    .run = run,
};
