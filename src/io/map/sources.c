// Which files and topics there are, and the sensor of each.
#include <boresight/recording.h>
#include <boresight/rectify.h>
#include <string.h>

#include "base/status.h"
#include "io/folder.h"
#include "io/map/job.h"
#include "io/recording/topic/source.h"
#include "io/text/number.h"
#include "math/pose.h"

// A name is a stamp if it has a fraction, as TUM's do, or the size of Unix time in s, ms, us or ns.
static bool read_stamp(const char *name, int64_t *stamp_ns) {
  char stem[BORE_NUMBER_BYTES] = {0};
  const char *extension = strrchr(name, '.');
  if (!extension || extension - name >= BORE_NUMBER_BYTES) return false;
  memcpy(stem, name, (size_t)(extension - name));
  bore_number number;
  const char *end = bore_parse_number(stem, false, &number);
  if (!end || *end || !(number.real >= 0 && number.real < 9e18)) return false;
  if (!number.is_whole) {
    *stamp_ns = number.real < 9e9 ? llround(1e9 * number.real) : 0;
    return number.real < 9e9;
  }
  for (*stamp_ns = number.whole; *stamp_ns >= 1000000000 && *stamp_ns < 9000000000000000;) {
    *stamp_ns *= 1000;
  }
  return *stamp_ns >= 1000000000;
}

// Whether a folder on the path has this name.
static bool lies_in(const char *path, const char *name) {
  const size_t length = strlen(name);
  for (const char *at = strstr(path, name); at; at = strstr(at + 1, name)) {
    if ((at == path || at[-1] == '/') && at[length] == '/') return true;
  }
  return false;
}

// A camera may give clouds too, but a LiDAR's name comes first for those.
static const bore_sensor *sensor_named_by(const bore_rig *rig, const bore_map_source *source,
                                          const char *topic) {
  const bore_sensor *named = NULL;
  for (size_t i = 0; i < rig->count; i++) {
    const bore_sensor *sensor = rig->sensors + i;
    if (source->is_image && sensor->kind != BORE_SENSOR_CAMERA) continue;
    if (!lies_in(source->path, sensor->name) && !(topic && !strcmp(topic, sensor->topic))) continue;
    if (!named || sensor->kind == BORE_SENSOR_LIDAR) named = sensor;
  }
  return named;
}

// The one that the options name, or the only one of its kind, or the first of a stereo pair.
static const bore_sensor *default_sensor(const bore_map_files_options *options,
                                         bore_sensor_kind kind) {
  const bool is_image = kind == BORE_SENSOR_CAMERA;
  if (options->sensor) {
    const bore_sensor *chosen = bore_rig_find(options->rig, options->sensor);
    return chosen && (!is_image || chosen->kind == kind) ? chosen : NULL;
  }
  size_t count = 0, first = 0;
  for (size_t i = 0; i < options->rig->count; i++) {
    if (options->rig->sensors[i].kind == kind && !count++) first = i;
  }
  const bool is_pair = count == 2 && is_image && options->disparity_unit_px > 0;
  return count == 1 || is_pair ? options->rig->sensors + first : NULL;
}

static bore_status find_sensor(const bore_map_job *job, bore_map_source *source,
                               const char *topic) {
  const bore_map_files_options *options = job->options;
  const bore_sensor_kind kind = source->is_image ? BORE_SENSOR_CAMERA : BORE_SENSOR_LIDAR;
  if (options->rig && options->rig->sensors) {
    const bore_sensor *named = sensor_named_by(options->rig, source, topic);
    source->sensor = named ? named : default_sensor(options, kind);
  }
  if (source->sensor || (!source->is_image && (!options->rig || options->ignores_mounts))) {
    return BORE_OK;
  }
  if (!options->rig) {
    return bore_fail(&job->result->reason, BORE_BAD_INPUT, "%s is an image; give its camera",
                     source->path);
  }
  return bore_fail(
      &job->result->reason, BORE_BAD_INPUT,
      "%s: no single %s of the rig fits it; name the sensor, or give the folder its name",
      source->path, bore_sensor_kind_name(kind));
}

static bore_status add_topic(bore_map_job *job, bore_map_source *source) {
  bore_source opened;
  bore_status status = bore_source_open(&opened, source->path, &job->result->reason);
  if (status == BORE_OK)
    status = bore_source_find(&opened, BORE_MESSAGE_IMAGE | BORE_MESSAGE_CLOUD);
  if (status == BORE_OK) {
    source->is_topic = true;
    source->is_image = opened.topic->kind == BORE_MESSAGE_IMAGE;
    source->frame_count = opened.pick ? 1 : opened.topic->count;
    status = find_sensor(job, source, opened.topic->name);
  }
  return bore_source_finish(&opened, status, NULL);
}

static bore_status add_source(bore_map_job *job, const char *path) {
  if (!path) return BORE_NO_MEMORY;
  bore_map_source *source = job->sources + job->source_count++;
  *source = (bore_map_source){path, bore_is_image_path(path), .frame_count = 1};
  const char *slash = strrchr(path, '/');
  const bool is_topic = bore_is_recording(path);
  source->has_stamp = is_topic || read_stamp(slash ? slash + 1 : path, &source->stamp_ns);
  const bore_status status = is_topic ? add_topic(job, source) : find_sensor(job, source, NULL);
  static const char groups[2] = {0};  // For clouds, and for images.
  source->group = is_topic ? path : groups + source->is_image;
  if (source->sensor) source->group = source->sensor->name;
  return status;
}

static bore_status add_folder(bore_map_job *job, const char *path, bore_name_list names) {
  const size_t before = job->source_count;
  for (size_t i = 0; i < names.count; i++) {
    if (!bore_is_image_path(names.names[i]) && !bore_is_cloud_path(names.names[i])) continue;
    const bore_status status = add_source(job, bore_join_path(job->arena, path, names.names[i]));
    if (status != BORE_OK) return status;
  }
  if (job->source_count > before) return BORE_OK;
  return bore_fail(&job->result->reason, BORE_BAD_INPUT, "%s holds no clouds and no images", path);
}

static void count_groups(const bore_map_job *job) {
  bore_map_source *sources = job->sources;
  for (size_t first = 0; first < job->source_count; first++) {
    if (sources[first].group_count) continue;
    size_t total = 0;
    for (size_t i = first; i < job->source_count; i++) {
      if (sources[i].group != sources[first].group) continue;
      sources[i].first_index = total;
      total += sources[i].frame_count;
    }
    for (size_t i = first; i < job->source_count; i++) {
      if (sources[i].group == sources[first].group) sources[i].group_count = total;
    }
  }
}

bore_status bore_list_map_sources(bore_map_job *job, const char *const *paths, size_t count) {
  bore_name_list *folders = BORE_NEW_ZEROS(job->arena, bore_name_list, count);
  bool *is_folder = BORE_NEW(job->arena, bool, count);
  if (job->arena->exhausted) return BORE_NO_MEMORY;
  bore_status status = BORE_OK;
  size_t most = count;
  for (size_t i = 0; i < count && status == BORE_OK; i++) {
    is_folder[i] = bore_is_folder(paths[i]) && !bore_is_recording(paths[i]);
    if (is_folder[i])
      status = bore_list_folder(paths[i], job->arena, folders + i, &job->result->reason);
    most += folders[i].count;
  }
  job->sources = BORE_NEW(job->arena, bore_map_source, most);
  if (!job->sources) return BORE_NO_MEMORY;
  for (size_t i = 0; i < count && status == BORE_OK; i++) {
    status = is_folder[i] ? add_folder(job, paths[i], folders[i]) : add_source(job, paths[i]);
  }
  if (status == BORE_OK) count_groups(job);
  return status;
}

static double noise_of(const bore_map_files_options *options, const bore_sensor *sensor) {
  double noise = 0;
  for (size_t i = 0; i < options->noise_count; i++) {
    const bore_sensor_noise *entry = options->noises + i;
    if (!entry->sensor) noise = entry->noise;
    if (entry->sensor && sensor && !strcmp(entry->sensor, sensor->name)) return entry->noise;
  }
  return noise;
}

static bore_status set_up_mount(const bore_map_files_options *options, const bore_sensor *sensor,
                                bore_map_setup *setup, bore_reason *reason) {
  const bore_sensor *root = sensor;
  while (root->parent[0]) root = bore_rig_find(options->rig, root->parent);
  const char *body = options->body ? options->body : root->name;
  double offset_s;  // A sensor that was never timed against the body is taken to be on its clock.
  if (bore_rig_time_offset(options->rig, body, sensor->name, &offset_s, NULL, NULL) == BORE_OK) {
    setup->offset_ns = llround(1e9 * fmax(-9e9, fmin(offset_s, 9e9)));
  }
  return bore_rig_transform(options->rig, body, sensor->name, &setup->body_from_sensor, NULL,
                            reason);
}

static bore_status set_up_stereo(const bore_rig *rig, const bore_sensor *sensor,
                                 bore_map_setup *setup, bore_reason *reason) {
  if (!bore_rig_camera_at(rig, 1) || bore_rig_camera_at(rig, 2)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "disparities need a baseline, or a rig of two cameras");
  }
  bore_stereo stereo;
  const bore_status status = bore_rectify_rig(rig, NULL, NULL, 1, &stereo, reason);
  if (status != BORE_OK) return status;
  const bore_rectification *view = stereo.views + (sensor == bore_rig_camera_at(rig, 1));
  const bore_pose source_from_ideal = {bore_mat3_transpose(view->ideal_from_source), {0, 0, 0}};
  setup->body_from_sensor = bore_pose_compose(setup->body_from_sensor, source_from_ideal);
  setup->camera = view->ideal;
  setup->baseline_m = bore_norm(stereo.baseline_m);
  return BORE_OK;
}

bore_status bore_set_up_source(const bore_map_job *job, const bore_map_source *source,
                               bore_map_setup *setup) {
  const bore_map_files_options *options = job->options;
  bore_reason *reason = &job->result->reason;
  *setup = (bore_map_setup){bore_pose_identity(), .noise = noise_of(options, source->sensor)};
  if (!source->sensor) return BORE_OK;
  setup->camera = source->sensor->camera;
  const bore_status status =
      options->ignores_mounts ? BORE_OK : set_up_mount(options, source->sensor, setup, reason);
  if (status != BORE_OK || !source->is_image || !(options->disparity_unit_px > 0)) return status;
  setup->baseline_m = options->baseline_m;
  return setup->baseline_m > 0 ? BORE_OK
                               : set_up_stereo(options->rig, source->sensor, setup, reason);
}
