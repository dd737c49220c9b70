/// Tables of armor plates. Part of libboresight-io.
#ifndef BORESIGHT_PLATES_H
#define BORESIGHT_PLATES_H

#include <boresight/armor.h>
#include <boresight/io.h>

BORE_BEGIN_API

/// What a table of detections does not say itself. All zeros is valid.
typedef struct {
  bore_plate_type type;  ///< Of rows that have none.
  /// The gimbal's poses, which take the place of the table's attitudes, or NULL. A row outside
  /// their stamps, or in a gap, gets a pose of NaN.
  const bore_motion_data *gimbal;
  double time_offset_s;  ///< t_gimbal = t_camera + offset.
} bore_plate_source;

typedef struct {
  bore_track_table table;  ///< Its ids are from bore_id_number().
  const char *const *ids;  ///< As written, or NULL.
  bore_storage *storage;
} bore_plate_list;

/// An id as a whole number: itself, or a hash of other text, in any letter case.
int64_t bore_id_number(const char *text);

/// Reads what bore_read_corners() reads, with stamps. `source` may be NULL.
bore_status bore_read_plates(const char *path, const bore_plate_source *source,
                             bore_plate_list *plates, bore_reason *reason);

/// Writes a table that bore_read_plates() reads.
bore_status bore_write_plates(const char *path, const bore_track_table *table, bore_reason *reason);

/// Writes each row after its stamp and, unless `ids` is NULL, before its id. A path that ends in
/// .mcap gets ROS 2 messages instead.
bore_status bore_write_track(const char *path, const bore_track_table *table,
                             const char *const *ids, const bore_track_row *rows,
                             bore_reason *reason);

BORE_END_API

#endif
