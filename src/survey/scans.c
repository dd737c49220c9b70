#include "survey/scans.h"

#include <boresight/map.h>
#include <boresight/register.h>

#include "base/nanoseconds.h"
#include "base/random.h"
#include "base/status.h"
#include "cloud/points.h"
#include "io/cloud/times.h"
#include "math/pose.h"
#include "survey/motion.h"

static const double NEAREST_M = 0.5;  // What is nearer is the rig, or whoever holds it.

typedef struct {
  size_t most_points;
  bore_scan_visitor *visit;
  void *user;
  bore_arena arena;
  bore_random random;
  int64_t last_header_ns, last_ns;
} scan_reader;

// `times_s` has each point's time after the stamp, and is overwritten with those that are drawn.
static bore_scan draw_points(scan_reader *reader, const bore_points *points, int64_t stamp_ns,
                             double *times_s, bore_vec3 *drawn_m) {
  const double share = (double)reader->most_points / (double)points->count, least_sweep_s = 1e-3;
  double first_s = INFINITY, last_s = -INFINITY;
  size_t count = 0;
  for (size_t i = 0; i < points->count; i++) {
    if (bore_random_between(&reader->random, 0, 1) >= share) continue;
    const bore_vec3 point_m = bore_point_at(points, i);
    if (!bore_is_return(point_m) || bore_norm(point_m) < NEAREST_M || isnan(times_s[i])) continue;
    first_s = fmin(first_s, times_s[i]);
    last_s = fmax(last_s, times_s[i]);
    times_s[count] = times_s[i];
    drawn_m[count++] = point_m;
  }
  const double middle_s = count > 0 ? (first_s + last_s) / 2 : 0;
  for (size_t i = 0; i < count; i++) times_s[i] -= middle_s;
  return (bore_scan){drawn_m, times_s, count, bore_stamp_after(stamp_ns, middle_s),
                     last_s - first_s > least_sweep_s};
}

static bore_status pass_on(scan_reader *reader, const bore_cloud_data *data, int64_t stamp_ns,
                           bore_reason *reason) {
  const size_t count = data->cloud.points.count;
  bore_arena_rewind(&reader->arena, (bore_arena_mark){0});
  double *times_s = BORE_NEW(&reader->arena, double, count + 1);
  bore_vec3 *drawn_m = BORE_NEW(&reader->arena, bore_vec3, count + 1);
  if (!times_s || !drawn_m) return BORE_NO_MEMORY;
  const bore_field *field = bore_time_field(data);
  if (!field || !bore_read_point_times(data, field, stamp_ns, times_s))
    memset(times_s, 0, count * sizeof *times_s);
  bore_scan scan = draw_points(reader, &data->cloud.points, stamp_ns, times_s, drawn_m);
  if (scan.stamp_ns <= reader->last_ns) return BORE_OK;
  reader->last_ns = scan.stamp_ns;
  return reader->visit(reader->user, &scan, reason);
}

// Skips a scan whose stamp does not rise.
static bore_status read_scan(scan_reader *reader, const bore_message *message,
                             bore_reason *reason) {
  bore_header header;
  bore_cloud_data data;
  bore_status status = bore_decode_header(message, &header, reason);
  if (status != BORE_OK) return status;
  const int64_t stamp_ns = header.stamp_ns ? header.stamp_ns : message->log_ns;
  if (message->index > 0 && stamp_ns == reader->last_header_ns) return BORE_OK;
  reader->last_header_ns = stamp_ns;
  status = bore_decode_cloud(message, &data, reason);
  if (status != BORE_OK) return status;
  status = pass_on(reader, &data, stamp_ns, reason);
  bore_storage_destroy(data.storage);
  return status;
}

bool bore_visit_scans(bore_survey *job, bore_recorded_sensor *lidar, size_t most_points,
                      bore_scan_visitor *visit, void *user) {
  scan_reader reader = {most_points, visit, user, .last_ns = INT64_MIN};
  const bore_topic *topic = NULL;
  bore_reason reason = {""};
  bore_status status =
      bore_recording_find(job->recording, lidar->topic, BORE_MESSAGE_CLOUD, &topic, &reason);
  if (status == BORE_OK) bore_recording_select(job->recording, &topic, 1);
  for (bore_message message; status == BORE_OK && bore_survey_continues(job);) {
    status = bore_recording_next(job->recording, &message, &reason);
    if (status != BORE_OK || !message.topic || message.index >= lidar->messages) break;
    status = read_scan(&reader, &message, &reason);
  }
  bore_arena_free(&reader.arena);
  return bore_survey_accept(job, lidar, status, &reason) && bore_survey_continues(job);
}

// Scans are registered to a key scan for as long as they overlap it, which keeps the drift small.
typedef struct {
  const bore_trajectory *rough;
  bore_register_options options;
  bore_odometry *out;
  bore_pose *poses;
  int64_t *stamps_ns;
  bore_target *key;
  bore_pose world_from_key, world_from_last, last_step;
  int64_t last_ns;
} tracker;

// Moves each point to where the LiDAR would have seen it at the scan's stamp. False unless the path
// covers the whole sweep.
static bool deskew(const bore_trajectory *path, bore_scan *scan) {
  const bore_timed_scan timed = {bore_points_of_scan(scan), scan->times_s, scan->stamp_ns};
  bool is_whole = bore_deskew(&timed, path, bore_pose_identity(), scan->points_m, NULL) == BORE_OK;
  for (size_t i = 0; is_whole && i < scan->count; i++) is_whole = bore_is_finite(scan->points_m[i]);
  return is_whole;
}

static bore_status make_key(tracker *track, const bore_cloud *cloud, bore_reason *reason) {
  bore_target_destroy(track->key);
  track->key = NULL;
  track->world_from_key = track->world_from_last;
  const bore_status status = bore_target_create(cloud, &track->options, &track->key, reason);
  return status == BORE_NO_MEMORY || status == BORE_CANCELLED ? status : BORE_OK;
}

static void keep_pose(tracker *track, int64_t stamp_ns) {
  track->poses[track->out->poses.count] = track->world_from_last;
  track->stamps_ns[track->out->poses.count++] = stamp_ns;
}

// From the last scan to this one: as the rough path has it, or else as from the one before.
static bore_pose expected_step(const tracker *track, int64_t stamp_ns) {
  bore_pose last, now;
  if (track->rough->count == 0 ||
      bore_trajectory_at(track->rough, track->last_ns, &last, NULL) != BORE_OK ||
      bore_trajectory_at(track->rough, stamp_ns, &now, NULL) != BORE_OK) {
    return track->last_step;
  }
  return bore_pose_compose(bore_pose_inverse(last), now);
}

static bore_status track_scan(void *user, bore_scan *scan, bore_reason *reason) {
  const double least_overlap = 0.3, key_overlap = 0.6;
  tracker *track = user;
  track->out->scans++;
  track->out->has_times |= scan->has_times;
  if (track->rough->count > 0 && !deskew(track->rough, scan)) return BORE_OK;
  const bore_cloud cloud = {bore_points_of_scan(scan), .viewpoint_kind = BORE_VIEWPOINT_KNOWN};
  const bore_pose step = expected_step(track, scan->stamp_ns);
  track->last_ns = scan->stamp_ns;
  if (!track->key) return make_key(track, &cloud, reason);

  const bore_pose expected = bore_pose_compose(track->world_from_last, step);
  const bore_pose guess = bore_pose_compose(bore_pose_inverse(track->world_from_key), expected);
  bore_register_options options = track->options;
  options.init = &guess;
  bore_register_result fit;
  const bore_status status = bore_register_to(&cloud, track->key, &options, &fit);
  if (status == BORE_NO_MEMORY || status == BORE_CANCELLED) return status;
  if (status == BORE_BAD_INPUT) return BORE_OK;
  if (fit.overlap < least_overlap) {
    track->world_from_last = expected;
    track->last_step = bore_pose_identity();
    return make_key(track, &cloud, reason);
  }
  bore_pose found = bore_pose_compose(track->world_from_key, fit.target_from_source);
  found.rotation = bore_rotation_repair(found.rotation);
  track->last_step = bore_pose_compose(bore_pose_inverse(track->world_from_last), found);
  track->world_from_last = found;
  if (fit.uncertainty.unobservable_count == 0) keep_pose(track, scan->stamp_ns);
  return fit.overlap < key_overlap ? make_key(track, &cloud, reason) : BORE_OK;
}

bool bore_trace_lidar(bore_survey *job, bore_recorded_sensor *lidar, const bore_trajectory *rough,
                      bore_odometry *odometry) {
  enum { MOST_POINTS = 10000 };
  const bore_pose start = bore_pose_identity();
  tracker track = {rough,
                   {.compute = job->options->compute},
                   odometry,
                   BORE_NEW(job->work.arena, bore_pose, lidar->messages),
                   BORE_NEW(job->work.arena, int64_t, lidar->messages),
                   .world_from_last = start,
                   .last_step = start};
  *odometry = (bore_odometry){.poses = {.poses = track.poses, .stamps_ns = track.stamps_ns}};
  bore_survey_announce(job, "tracing the motion of", lidar);
  const bool is_read = bore_visit_scans(job, lidar, MOST_POINTS, track_scan, &track);
  bore_target_destroy(track.key);
  // The first scan has no pose among these: it is their origin.
  const bore_pose firsts[] = {start, odometry->poses.count > 0 ? track.poses[0] : start};
  odometry->moves = bore_path_moves(&(bore_trajectory){.poses = firsts, .count = 2}) ||
                    bore_path_moves(&odometry->poses);
  if (!is_read || 2 * (odometry->poses.count + 1) > lidar->messages || rough->count > 0)
    return is_read;
  bore_reason reason;
  const bore_status status =
      2 * odometry->scans < lidar->messages
          ? bore_fail(&reason, BORE_BAD_INPUT,
                      "only %zu of its %zu scans have a rising stamp; "
                      "check the driver's stamps",
                      odometry->scans, lidar->messages)
          : bore_fail(&reason, BORE_UNDERDETERMINED,
                      "only %zu of its %zu scans could be registered; record among walls and "
                      "furniture, and turn less fast",
                      odometry->poses.count, lidar->messages);
  return bore_survey_accept(job, lidar, status, &reason);
}
