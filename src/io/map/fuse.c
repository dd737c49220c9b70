// Reads each frame, finds its pose, and adds it to the map.
#include <boresight/recording.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/sizes.h"
#include "base/status.h"
#include "cloud/points.h"
#include "io/cloud/times.h"
#include "io/map/job.h"
#include "io/recording/topic/source.h"
#include "math/pose.h"

typedef struct {
  const bore_map_source *source;
  const bore_map_setup *setup;
  size_t index;        // Within its group.
  int64_t stamp_ns;    // On the sensor's clock.
  bool repeats_stamp;  // Of the frame before it.
  bore_cloud_data cloud;
  bore_image_data image;
} loaded_frame;

static double now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool goes_by_stamp(const bore_map_job *job, const bore_map_source *source) {
  const bore_trajectory *path = job->options->world_from_body;
  return path && path->stamps_ns && source->has_stamp;
}

static int64_t body_stamp_ns(const loaded_frame *frame) {
  return (int64_t)((uint64_t)frame->stamp_ns + (uint64_t)frame->setup->offset_ns);
}

static bore_status find_pose(const bore_map_job *job, const loaded_frame *frame, bore_pose *body,
                             bore_reason *reason) {
  const bore_trajectory *path = job->options->world_from_body;
  *body = bore_pose_identity();
  if (frame->repeats_stamp) return bore_fail(reason, BORE_UNDERDETERMINED, "it repeats a stamp");
  if (!path) return BORE_OK;
  if (goes_by_stamp(job, frame->source)) {
    return bore_trajectory_at(path, body_stamp_ns(frame), body, reason);
  }
  if (path->count != frame->source->group_count) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "its sensor has %zu frames for %zu poses; give one pose for each, or stamped "
                     "poses and files that are named by their stamps",
                     frame->source->group_count, path->count);
  }
  *body = path->poses[frame->index];
  if (bore_is_finite(body->translation)) return BORE_OK;
  return bore_fail(reason, BORE_UNDERDETERMINED, "its pose is missing");
}

// Poses in millimetres would smear a scan along the way, over every other frame's.
static bore_status check_sweep(const bore_timed_scan *scan, const bore_vec3 *moved,
                               bore_reason *reason) {
  double reach_m2 = 0, shift_m2 = 0;
  for (size_t i = 0; i < scan->points.count; i += 7) {
    const bore_vec3 point = bore_point_at(&scan->points, i), shift = bore_subtract(moved[i], point);
    if (isnan(shift.x)) continue;
    reach_m2 = fmax(reach_m2, bore_dot(point, point));
    shift_m2 = fmax(shift_m2, bore_dot(shift, shift));
  }
  if (shift_m2 <= 4 * reach_m2) return BORE_OK;  // No turn shifts a point further.
  return bore_fail(reason, BORE_INCONSISTENT,
                   "the poses move it by %.3g m during its sweep; check their unit",
                   sqrt(shift_m2));
}

static bore_status deskew(const bore_map_job *job, loaded_frame *frame, bore_reason *reason) {
  const bore_field *field = bore_time_field(&frame->cloud);
  if (!field || job->options->is_deskewed || !goes_by_stamp(job, frame->source)) return BORE_OK;
  bore_points *points = &frame->cloud.cloud.points;
  double *times_s = BORE_NEW(&frame->cloud.storage->arena, double, points->count);
  bore_vec3 *moved = BORE_NEW(&frame->cloud.storage->arena, bore_vec3, points->count);
  if (!times_s || !moved) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  if (!bore_read_point_times(&frame->cloud, field, frame->stamp_ns, times_s)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "its points' field %s is not within a second of its stamp; say that the scans "
                     "are de-skewed, to leave them as they are",
                     field->name);
  }
  const bore_timed_scan scan = {*points, times_s, body_stamp_ns(frame)};
  *points = bore_points_from_doubles((const double *)moved, points->count);
  job->result->deskewed++;
  const bore_status status = bore_deskew(&scan, job->options->world_from_body,
                                         frame->setup->body_from_sensor, moved, reason);
  return status == BORE_OK ? check_sweep(&scan, moved, reason) : status;
}

static bore_status add(const bore_map_job *job, loaded_frame *frame, bore_vec3 *position_m,
                       bore_map_frame_result *added) {
  const bore_map_files_options *options = job->options;
  const bore_map_setup *setup = frame->setup;
  bore_pose body;
  bore_status status = find_pose(job, frame, &body, &added->reason);
  if (status == BORE_OK) status = deskew(job, frame, &added->reason);
  if (status != BORE_OK) return status;
  const bore_depth_image depth = {
      frame->image.image, &setup->camera, setup->baseline_m,
      setup->baseline_m > 0 ? options->disparity_unit_px : options->depth_unit_m};
  const bool is_image = frame->source->is_image;
  const bore_map_frame given = {is_image ? NULL : &frame->cloud.cloud, is_image ? &depth : NULL,
                                bore_pose_compose(body, setup->body_from_sensor), setup->noise};
  *position_m = given.world_from_sensor.translation;
  status = bore_map_add(job->map, &given, &options->compute, added);
  if (added->is_fused && goes_by_stamp(job, frame->source)) {
    bore_timed_frame *timed = &job->timed[(job->result->frame_count - 1) / job->timed_stride];
    if (timed->count == 0) bore_time_last_frame(job->map, body, body_stamp_ns(frame), timed);
  }
  return status;
}

static const char *keep_text(bore_arena *arena, const char *text) {
  char *copy = BORE_NEW(arena, char, strlen(text) + 1);
  return copy ? memcpy(copy, text, strlen(text) + 1) : "";
}

// Also releases the frame. One that is only flagged is no failure.
static bore_status fuse(const bore_map_job *job, loaded_frame *frame, const char *name) {
  bore_map_files_result *result = job->result;
  bore_mapped_frame *entry = (bore_mapped_frame *)result->frames + result->frame_count++;
  *entry = (bore_mapped_frame){keep_text(job->arena, name), "", .position_m = {NAN, NAN, NAN}};
  bore_map_frame_result added = {0};
  const double start_s = now_s();
  entry->status = add(job, frame, &entry->position_m, &added);
  result->compute_s += now_s() - start_s;
  entry->conflict = added.conflict;
  entry->is_fused = added.is_fused;
  if (entry->status != BORE_OK) entry->reason = keep_text(job->arena, added.reason.text);
  bore_storage_destroy(frame->cloud.storage);
  bore_storage_destroy(frame->image.storage);
  if (added.is_fused || entry->status == BORE_UNDERDETERMINED || entry->status == BORE_INCONSISTENT)
    return BORE_OK;
  return bore_fail(&result->reason, entry->status, "%s: %s", name, added.reason.text);
}

static bore_status fuse_message(const bore_map_job *job, loaded_frame frame,
                                const bore_message *message, int64_t *last_ns) {
  bore_reason *reason = &job->result->reason;
  bore_header header;
  bore_status status = bore_decode_header(message, &header, reason);
  if (status != BORE_OK) return status;
  frame.stamp_ns = header.stamp_ns;
  frame.repeats_stamp = header.stamp_ns == *last_ns && goes_by_stamp(job, frame.source);
  *last_ns = header.stamp_ns;
  status = frame.source->is_image
               ? bore_decode_image(message, BORE_READ_AS_STORED, &frame.image, reason)
               : bore_decode_cloud(message, &frame.cloud, reason);
  if (status != BORE_OK) return status;
  bore_reason name;
  bore_fail(&name, BORE_OK, "%s@%zu", message->topic->name, message->index);
  return fuse(job, &frame, name.text);
}

static bore_status fuse_topic(const bore_map_job *job, loaded_frame frame) {
  bore_source topic;
  bore_message message;
  int64_t last_ns = INT64_MIN;
  bore_status status = bore_source_open(&topic, frame.source->path, &job->result->reason);
  if (status == BORE_OK) status = bore_source_find(&topic, BORE_MESSAGE_IMAGE | BORE_MESSAGE_CLOUD);
  for (size_t i = 0; status == BORE_OK && i < frame.source->frame_count; i++, frame.index++) {
    if (topic.pick) {
      status = bore_source_pick(&topic, &message);
    } else if (!bore_source_next(&topic, &message, &status)) {
      break;
    }
    if (status == BORE_OK) status = fuse_message(job, frame, &message, &last_ns);
  }
  const char *warning = bore_storage_warning(topic.input.storage);
  if (warning[0]) bore_add_warning(&job->result->warning, "%s", warning);
  return bore_source_finish(&topic, status, NULL);
}

static bore_status fuse_source(const bore_map_job *job, const bore_map_source *source) {
  bore_reason *reason = &job->result->reason;
  bore_map_setup setup;
  bore_status status = bore_set_up_source(job, source, &setup);
  if (status != BORE_OK) return status;
  loaded_frame frame = {source, &setup, source->first_index, .stamp_ns = source->stamp_ns};
  if (source->is_topic) return fuse_topic(job, frame);
  status = source->is_image
               ? bore_read_image(source->path, BORE_READ_AS_STORED, &frame.image, reason)
               : bore_read_cloud(source->path, &frame.cloud, reason);
  return status == BORE_OK ? fuse(job, &frame, source->path) : status;
}

#define POSES_REMEDY                                                                              \
  "check that the poses take the sensor to the world and not the reverse, their convention, the " \
  "frames' order, the mounts, the clocks and the units; for a scene that changes, keep all frames"

static bore_status judge_agreement(size_t denied, bore_map_files_result *result) {
  const double most_conflict = 0.12;
  const bore_map_census *census = &result->census;
  if (3 * denied >= result->frame_count) {
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "%zu of %zu frames contradict the map; " POSES_REMEDY, denied,
                     result->frame_count);
  }
  if (census->isolated >= 3 && 3 * census->isolated >= census->frames) {
    return bore_fail(
        &result->reason, BORE_INCONSISTENT,
        "%zu of %zu frames lie far from the last, and meet no other; check that the poses "
        "are in metres or name their unit, or else keep all frames",
        census->isolated, census->frames);
  }
  if (census->conflict < most_conflict || census->frames < 2) return BORE_OK;
  return bore_fail(
      &result->reason, BORE_INCONSISTENT,
      "surfaces wander, and the finished map denies %.0f%% of its points; " POSES_REMEDY,
      100 * census->conflict);
}

static bore_status judge_timing(const bore_map_job *job) {
  const bore_trajectory *path = job->options->world_from_body;
  if (!path || !path->stamps_ns) return BORE_OK;
  const double delay_s = bore_find_map_delay_s(job->timed, job->timed_count, path,
                                               job->map->options.voxel_m, job->arena);
  if (job->arena->exhausted) return BORE_NO_MEMORY;
  if (delay_s == 0) return BORE_OK;
  return bore_fail(&job->result->reason, BORE_INCONSISTENT,
                   "the map is blurred, and far sharper if t_poses = t_frames %+.2f s or so; find "
                   "the clocks' offset with sync offset, and give it in the rig",
                   delay_s);
}

static bore_status conclude(const bore_map_job *job) {
  bore_map_files_result *result = job->result;
  bore_mapped_frame *flagged = BORE_NEW(job->arena, bore_mapped_frame, result->frame_count);
  if (job->arena->exhausted) return BORE_NO_MEMORY;
  size_t denied = 0, unused = 0;
  for (size_t i = 0; i < result->frame_count; i++) {
    if (result->frames[i].status != BORE_OK) flagged[result->flagged_count++] = result->frames[i];
    unused += !result->frames[i].is_fused;
    denied += result->frames[i].status == BORE_INCONSISTENT;
  }
  result->flagged = flagged;
  result->census = bore_census_of_map(job->map);
  if (!result->frame_count)
    return bore_fail(&result->reason, BORE_BAD_INPUT, "there are no frames");
  if (!job->map->options.keeps_all) {
    bore_status status = judge_timing(job);
    if (status == BORE_OK) status = judge_agreement(denied, result);
    if (status != BORE_OK) return status;
  }
  if (2 * unused >= result->frame_count) {
    return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                     "%zu of %zu frames cannot be used; %s: %s", unused, result->frame_count,
                     flagged->name, flagged->reason);
  }
  if (!result->census.points) {
    return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                     "no reading marks a surface: each is out of range, or has a sigma above %d "
                     "voxels; check the range, the noise and the voxel size",
                     BORE_MAP_BAND);
  }
  return BORE_OK;
}

static bore_status check_names(const bore_map_files_options *options, bore_reason *reason) {
  for (size_t i = 0; i <= options->noise_count; i++) {
    const char *name = i ? options->noises[i - 1].sensor : options->sensor;
    if (name && !(options->rig && bore_rig_find(options->rig, name))) {
      return bore_fail(reason, BORE_BAD_INPUT, "there is no sensor \"%s\" in the rig", name);
    }
  }
  return options->rig ? bore_rig_check(options->rig, reason) : BORE_OK;
}

static bore_status fuse_all(bore_map_job *job, const char *const *paths, size_t count) {
  bore_status status = check_names(job->options, &job->result->reason);
  if (status == BORE_OK) status = bore_list_map_sources(job, paths, count);
  if (status != BORE_OK) return status;
  size_t total = 0;
  for (size_t i = 0; i < job->source_count; i++) total += job->sources[i].frame_count;
  job->result->frames = BORE_NEW(job->arena, bore_mapped_frame, total);
  job->timed_stride = 1 + total / BORE_MOST_TIMED_FRAMES;
  job->timed_count = 1 + total / job->timed_stride;
  job->timed = BORE_NEW_ZEROS(job->arena, bore_timed_frame, job->timed_count);
  if (!job->result->frames || !job->timed) return BORE_NO_MEMORY;
  if (total > 1 && !job->options->world_from_body) {
    bore_add_warning(&job->result->warning, "with no poses, all frames were taken from one place");
  }
  for (size_t i = 0; i < job->source_count && status == BORE_OK; i++) {
    status = fuse_source(job, job->sources + i);
  }
  return status == BORE_OK ? conclude(job) : status;
}

bore_status bore_map_files(bore_map *map, const char *const *paths, size_t count,
                           const bore_map_files_options *options, bore_map_files_result *result) {
  *result = (bore_map_files_result){.storage = calloc(1, sizeof(bore_storage))};
  bore_status status = BORE_NO_MEMORY;
  if (result->storage) {
    const bore_map_files_options defaults = {0};
    bore_map_job job = {map, options ? options : &defaults, result,
                        .arena = &result->storage->arena};
    status = fuse_all(&job, paths, count);
  }
  return status == BORE_NO_MEMORY ? bore_fail(&result->reason, status, "out of memory") : status;
}
