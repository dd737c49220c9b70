// Tables of armor plates: detections in, and estimates out.
#include <boresight/plates.h>
#include <math.h>
#include <stdlib.h>

#include "base/platform.h"
#include "base/sizes.h"
#include "base/status.h"
#include "io/file.h"
#include "io/recording/estimates.h"
#include "io/text/span.h"

// BORE_PLATE_TYPES for a name that is none.
static bore_plate_type type_from(const char *name, bore_plate_type unnamed) {
  static const char *const spellings[BORE_PLATE_TYPES] = {
      "small small_armor", "large large_armor big big_armor", "outpost"};
  if (!name[0]) return unnamed;
  bore_plate_type type = 0;
  while (type < BORE_PLATE_TYPES && !bore_name_among(name, spellings[type])) type++;
  return type;
}

// The hash is FNV-1a.
int64_t bore_id_number(const char *text) {
  char *end = NULL;
  const long long number = strtoll(text, &end, 10);
  if (!*end) return number;
  uint64_t hash = 0xcbf29ce484222325;
  for (; *text; text++) hash = (hash ^ (uint8_t)bore_lower(*text)) * 0x100000001b3;
  return (int64_t)(hash >> 1);
}

static bore_pose pose_at(const bore_corner_list *corners, const bore_trajectory *gimbal,
                         int64_t offset_ns, size_t row) {
  const bore_pose unknown = {.translation = {NAN, NAN, NAN}};
  bore_pose pose = unknown;
  int64_t stamp_ns = 0;
  if (!gimbal) {
    const bore_quat q = corners->camera_rotations[row];
    const bore_pose_row written = {.rotation = {q.x, q.y, q.z, q.w}};
    const bore_pose_convention xyzw = {.form = BORE_ROTATION_XYZW};
    if (bore_pose_from_row(&written, xyzw, &pose, NULL) != BORE_OK) return unknown;
  } else if (__builtin_add_overflow(corners->stamps_ns[row], offset_ns, &stamp_ns) ||
             bore_trajectory_at(gimbal, stamp_ns, &pose, NULL) != BORE_OK) {
    return unknown;
  }
  if (corners->camera_positions_m) pose.translation = corners->camera_positions_m[row];
  return pose;
}

static bore_status find_poses(const bore_input *input, const bore_corner_list *corners,
                              const bore_plate_source *source, bore_track_table *table) {
  if (!source->gimbal && !corners->camera_rotations) {
    if (!corners->camera_positions_m) return BORE_OK;
    return bore_refuse(input, 0,
                       "it has the camera's position but no attitude; add qx, qy, qz, qw");
  }
  bore_trajectory gimbal = source->gimbal ? source->gimbal->trajectory : (bore_trajectory){0};
  if (source->gimbal && !gimbal.stamps_ns) {
    return bore_refuse(input, 0, "the gimbal's attitudes have no stamps; add a column t to them");
  }
  if (source->gimbal && source->gimbal->has_positions && corners->camera_positions_m) {
    return bore_refuse(input, 0,
                       "it has positions, and so has the gimbal's file; keep one of them");
  }
  if (!gimbal.max_gap_ns) gimbal.max_gap_ns = bore_usual_gap_ns(gimbal.stamps_ns, gimbal.count);
  bore_pose *poses = BORE_NEW(input->arena, bore_pose, corners->count);
  if (!poses) return BORE_NO_MEMORY;
  size_t known = 0;
  for (size_t i = 0; i < corners->count; i++) {
    poses[i] =
        pose_at(corners, source->gimbal ? &gimbal : NULL, llround(1e9 * source->time_offset_s), i);
    known += !isnan(poses[i].translation.x);
  }
  table->world_from_gimbal = poses;
  if (known || !source->gimbal) return BORE_OK;
  return bore_refuse(input, 0,
                     "its stamps start at %.3f s, and none lies among the gimbal's, which run from "
                     "%.3f to %.3f s; put both on one clock, in one unit",
                     1e-9 * (double)corners->stamps_ns[0], 1e-9 * (double)gimbal.stamps_ns[0],
                     1e-9 * (double)gimbal.stamps_ns[gimbal.count - 1]);
}

static bore_status convert(const bore_input *input, const bore_corner_list *corners,
                           const bore_plate_source *source, bore_plate_list *plates) {
  if (!corners->stamps_ns) {
    return bore_refuse(input, 0, "its rows have no stamps; add a column t, in seconds");
  }
  bore_plate_detection *detections = BORE_NEW(input->arena, bore_plate_detection, corners->count);
  if (!detections) return BORE_NO_MEMORY;
  for (size_t i = 0; i < corners->count; i++) {
    memcpy(detections[i].corners, &corners->pixels[8 * i], sizeof detections[i].corners);
    detections[i].type = type_from(corners->types ? corners->types[i] : "", source->type);
    detections[i].id = corners->ids ? bore_id_number(corners->ids[i]) : 0;
  }
  plates->ids = corners->ids;
  plates->table =
      (bore_track_table){corners->count, corners->stamps_ns, detections, .lines = corners->lines};
  const size_t count = corners->count;
  bore_abandon(corners->pixels, count * sizeof detections->corners);
  const bore_status status = find_poses(input, corners, source, &plates->table);
  if (corners->camera_rotations) bore_abandon(corners->camera_rotations, count * sizeof(bore_quat));
  if (corners->camera_positions_m)
    bore_abandon(corners->camera_positions_m, count * sizeof(bore_vec3));
  return status;
}

bore_status bore_read_plates(const char *path, const bore_plate_source *source,
                             bore_plate_list *plates, bore_reason *reason) {
  *plates = (bore_plate_list){0};
  bore_corner_list corners;
  bore_status status = bore_read_corners(path, &corners, reason);
  if (status != BORE_OK) return status;
  bore_input input = {path, .storage = corners.storage, .arena = &corners.storage->arena,
                      .reason = reason};
  status = convert(&input, &corners, source ? source : &(bore_plate_source){0}, plates);
  return bore_input_finish(&input, status, &plates->storage);
}

typedef struct {
  const char *type;
  double numbers[15];  // The corners, the attitude and the position.
} written_row;

bore_status bore_write_plates(const char *path, const bore_track_table *table,
                              bore_reason *reason) {
  static const char *const names[] = {"u0", "v0", "u1", "v1", "u2", "v2", "u3", "v3",
                                      "qx", "qy", "qz", "qw", "x",  "y",  "z"};
  written_row *rows = calloc(table->count + 1, sizeof *rows);
  if (!rows) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  const bore_pose *poses = table->world_from_gimbal;
  for (size_t i = 0; i < table->count; i++) {
    const char *type = bore_plate_type_name(table->detections[i].type);
    rows[i].type = type ? type : "unknown";
    memcpy(rows[i].numbers, table->detections[i].corners, 8 * sizeof(double));
    if (!poses) continue;
    const bore_quat attitude = bore_rotation_to_quat(poses[i].rotation);
    memcpy(&rows[i].numbers[8], &attitude, sizeof attitude);
    memcpy(&rows[i].numbers[12], &poses[i].translation, sizeof(bore_vec3));
  }
  bore_table_column columns[3 + BORE_COUNT_OF(names)] = {
      {"t", .stamps_ns = table->stamps_ns},
      {"id", .wholes = &table->detections->id, .stride = sizeof *table->detections},
      {"type", .texts = &rows->type, .stride = sizeof *rows}};
  for (size_t c = 0; c < (poses ? BORE_COUNT_OF(names) : 8); c++) {
    columns[3 + c] = (bore_table_column){names[c], &rows->numbers[c], .stride = sizeof *rows};
  }
  const bore_status status =
      bore_write_table(path, columns, BORE_COUNT_OF(columns), table->count, reason);
  free(rows);
  return status;
}

bore_status bore_write_track(const char *path, const bore_track_table *table,
                             const char *const *ids, const bore_track_row *rows,
                             bore_reason *reason) {
  if (bore_path_ends_with(path, ".mcap")) return bore_record_track(path, table, ids, rows, reason);
  bore_table_column columns[2 + sizeof *rows / sizeof(double)] = {
      {"t", .stamps_ns = table->stamps_ns}};
  size_t count = 1;
  for (size_t m = 0; bore_track_column_at(m); m++) {
    const bore_track_column *member = bore_track_column_at(m);
    const double *first = (const double *)((const char *)rows + member->offset);
    columns[count++] = (bore_table_column){member->name, first, .stride = sizeof *rows};
  }
  columns[count++] = (bore_table_column){"id", .texts = ids};
  return bore_write_table(path, columns, count, table->count, reason);
}
