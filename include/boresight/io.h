/// Files: point clouds, tables of matches and weights, and transforms. Part of libboresight-io.
///
/// Content that cannot be used is BORE_BAD_INPUT, and a refusal by the system BORE_FILE_ERROR. The
/// reason, which may be NULL, names the file, the line or byte, the cause and the remedy. Numbers
/// are read and written alike in every locale. A file is written whole or not at all.
#ifndef BORESIGHT_IO_H
#define BORESIGHT_IO_H

#include <boresight/clock.h>
#include <boresight/cloud.h>
#include <boresight/frames.h>
#include <boresight/pose.h>
#include <boresight/rig.h>

BORE_BEGIN_API

bore_status bore_write_file(const char *path, const void *bytes, size_t size, bore_reason *reason);

/// Has later reading, and the writing of clouds, poll `should_stop` and end in BORE_CANCELLED if it
/// says so. It is called on the thread that works. Set it while no file is in use; NULL ends it.
void bore_watch_files(bool (*should_stop)(void *user), void *user);

/// Owns the memory of what a reader returns.
typedef struct bore_storage bore_storage;

/// NULL is allowed.
void bore_storage_destroy(bore_storage *storage);

/// What the reader has to tell although it succeeded, such as that a recording is cut off. Empty if
/// nothing, and for NULL.
const char *bore_storage_warning(const bore_storage *storage);

typedef enum {
  BORE_TYPE_UINT8,
  BORE_TYPE_INT8,
  BORE_TYPE_UINT16,
  BORE_TYPE_INT16,
  BORE_TYPE_UINT32,
  BORE_TYPE_INT32,
  BORE_TYPE_UINT64,
  BORE_TYPE_INT64,
  BORE_TYPE_FLOAT32,
  BORE_TYPE_FLOAT64,
} bore_type;

/// As NumPy spells it, such as "uint16".
const char *bore_type_name(bore_type type);

/// A view of something that each point has beside its position, at any alignment.
/// Value k of point i lies at byte i * point_stride + k * value_stride.
typedef struct {
  const char *name;
  bore_type type;
  size_t width;  ///< Values for each point: 1, but for the likes of a descriptor.
  const void *data;
  ptrdiff_t point_stride;
  ptrdiff_t value_stride;
} bore_field;

/// A cloud with all that its file holds. To write points of your own, start from all zeros and set
/// `cloud.points` and any fields. No call writes to the memory behind the views.
typedef struct {
  bore_cloud cloud;
  bore_quat view_rotation;   ///< cloud_from_sensor. All zeros if it is not known.
  const bore_field *fields;  ///< Named as in the file. Packed colour is red, green, blue and alpha.
  size_t field_count;
  size_t grid_rows;       ///< The height of an organised cloud, stored by rows. Otherwise 0.
  const char *format;     ///< What it was read as: a name from bore_cloud_format_name().
  bore_reason left_out;   ///< What else the file holds, such as a mesh's faces, for a person.
  bore_storage *storage;  ///< Destroy it when done, also after moving or thinning your own points.
} bore_cloud_data;

/// Reads PLY, PCD, LAS, KITTI or nuScenes .bin, PTS, or a text table such as XYZ or CSV.
/// The points are in metres, also where LAS states feet. LAS in degrees is refused.
/// On failure there is nothing to destroy, here and in the other readers.
bore_status bore_read_cloud(const char *path, bore_cloud_data *data, bore_reason *reason);

/// The formats that can be written, such as "ply" and "pcd-compressed"; NULL past the last.
const char *bore_cloud_format_name(size_t index);

/// Whether the extension is a cloud's. That leaves out .txt, which may hold anything.
bool bore_is_cloud_path(const char *path);

typedef struct {
  const char *format;
  size_t points;         ///< Fewer than were given, if the format cannot mark a point as missing.
  bore_reason left_out;  ///< What the new file lacks, for a person. Empty if nothing.
  bore_reason reason;
} bore_write_cloud_result;

/// A NULL format is chosen by the extension. A format that would round coordinates by more than
/// 0.05 mm is refused. LAS that keeps a coordinate system is written in that system's units.
bore_status bore_write_cloud(const char *path, const char *format, const bore_cloud_data *data,
                             bore_write_cloud_result *result);

/// Moves the points, the normals and the viewpoint. Marks for rays with no return stay as they are.
/// Floats become doubles if a coordinate ends up too large for them.
bore_status bore_cloud_data_move(bore_cloud_data *data, bore_pose new_from_old,
                                 bore_reason *reason);

/// The field of intensity as packed floats, in the data's storage. NULL if there is no such field.
bore_status bore_cloud_data_intensity(bore_cloud_data *data, const float **intensity,
                                      bore_reason *reason);

/// Keeps the points that bore_cloud_thin() chooses, with their fields.
bore_status bore_cloud_data_thin(bore_cloud_data *data, double voxel_m, const bore_compute *compute,
                                 bore_reason *reason);

typedef struct {
  size_t finite;
  size_t zeros;                   ///< Points at (0, 0, 0). They count as finite.
  bore_vec3 centroid, low, high;  ///< Of the finite points.
} bore_point_census;

bore_point_census bore_census_of(bore_points points);

/// Row i of the source is paired with row i of the target.
typedef struct {
  bore_points source, target;
  const double *weights;  ///< NULL if the file has none.
  bore_storage *storage;
} bore_match_list;

/// Reads a table with the columns sx, sy, sz, tx, ty, tz and perhaps weight.
bore_status bore_read_matches(const char *path, bore_match_list *matches, bore_reason *reason);

typedef struct {
  const double *values;
  size_t count;
  bore_storage *storage;
} bore_weight_list;

/// Reads one column or one row of numbers, or the column of a table that is named weight.
bore_status bore_read_weights(const char *path, bore_weight_list *weights, bore_reason *reason);

/// Known points, and the pixels where a camera saw them.
typedef struct {
  bore_points points;
  const double *pixels;  ///< u and v for each point.
  bore_storage *storage;
} bore_sighting_list;

/// Reads a table with the columns x, y, z, u, v.
bore_status bore_read_sightings(const char *path, bore_sighting_list *sightings,
                                bore_reason *reason);

bore_status bore_write_sightings(const char *path, const bore_vec3 *points_m,
                                 const bore_vec2 *pixels, size_t count, bore_reason *reason);

/// Detections of four corners, one a row. What the file has no column for is NULL.
typedef struct {
  size_t count;
  const double *pixels;  ///< u0, v0 to u3, v3 for each row. NaN where a cell holds no number.
  const size_t *lines;   ///< Where each row stands in the file.
  const int64_t *stamps_ns;
  const char *const *ids, *const *types;  ///< As written.
  const bore_quat *camera_rotations;      ///< Of world_from_camera, as written: perhaps NaN.
  const bore_vec3 *camera_positions_m;    ///< In the world.
  bore_storage *storage;
} bore_corner_list;

/// Reads a table with the columns u0, v0 to u3, v3, and perhaps t, id, type, qx, qy, qz, qw and
/// x, y, z. With no header, a row is the eight, perhaps after t, or after t and id.
bore_status bore_read_corners(const char *path, bore_corner_list *corners, bore_reason *reason);

/// Poses, or an IMU's samples. The view of what the file does not hold has a count of 0.
typedef struct {
  /// A row with missing values is left out if the rows have stamps. In a plain list it stays, all
  /// NaN, so that paired rows stay paired.
  bore_trajectory trajectory;
  bool has_positions;               ///< False for attitudes alone, whose translations are zero.
  const bore_pose_row *rows;        ///< Each pose as it was written,
  bore_pose_convention convention;  ///< and how it was read.

  bore_imu_samples imu;

  size_t missing;    ///< Rows with missing values.
  size_t reordered;  ///< Rows that came a little late, and were put in the order of their stamps.
  bore_storage *storage;
} bore_motion_data;

/// Reads TUM, KITTI or EuRoC poses, a robot's list of poses, or attitudes alone. `convention`,
/// which may be NULL, is a name for bore_convention_from_name(). A unit in the header overrides it.
bore_status bore_read_trajectory(const char *path, const char *convention, bore_motion_data *data,
                                 bore_reason *reason);

/// Reads the samples of an IMU or of a gyro, in rad/s and m/s^2.
bore_status bore_read_imu(const char *path, bore_motion_data *data, bore_reason *reason);

/// Either of the two, as the file has it.
bore_status bore_read_motion(const char *path, const char *convention, bore_motion_data *data,
                             bore_reason *reason);

/// Whether a file starts as a table of poses or of an IMU's samples does. False for a pipe.
bool bore_is_motion_file(const char *path);

/// Puts the poses into another world frame.
bore_status bore_motion_data_move(bore_motion_data *data, bore_pose new_from_old,
                                  bore_reason *reason);

/// Adds to every stamp.
bore_status bore_motion_data_shift(bore_motion_data *data, int64_t offset_ns, bore_reason *reason);

/// The formats that can be written: "tum", "csv", "kitti", "euroc" and "mcap". NULL past the last.
const char *bore_motion_format_name(size_t index);

/// Writes the trajectory or, if that is empty, the IMU's samples. A NULL format is "csv" for a path
/// that ends in .csv, "kitti" for .kitti or for poses with no stamps, and "tum" otherwise.
/// `written`, which may be NULL, receives the format's name.
bore_status bore_write_motion(const char *path, const char *format, const bore_motion_data *data,
                              const char **written, bore_reason *reason);

typedef struct {
  const int64_t *stamps_ns;
  size_t count;
  bore_storage *storage;
} bore_stamp_list;

/// Reads a single column, such as KITTI's times.txt, or the column of a table that is named t.
bore_status bore_read_stamps(const char *path, bore_stamp_list *stamps, bore_reason *reason);

/// Whether a file starts as a single column of rising numbers. False for a pipe.
bool bore_is_stamps_file(const char *path);

typedef struct {
  bore_stamp_pair *pairs;
  bore_corrected_stamp *corrected;  ///< Room for bore_sync_stamps() to write to.
  size_t count;
  bool has_exposures;
  bore_storage *storage;
} bore_stamp_pair_list;

/// Reads a table with columns such as sensor_us and host_ns, and perhaps exposure_ms.
bore_status bore_read_stamp_pairs(const char *path, bore_stamp_pair_list *list,
                                  bore_reason *reason);

/// Writes sensor_ns, host_ns, corrected_ns, estimate_ns, sigma_s and event.
bore_status bore_write_corrected_stamps(const char *path, const bore_stamp_pair *pairs,
                                        const bore_corrected_stamp *corrected, size_t count,
                                        bore_reason *reason);
/// A table whose pixels can be changed, and which is then written with all its other columns.
typedef struct {
  bore_vec2 *pixels;  ///< Row by row. NaN where a cell is empty.
  size_t count, per_row;
  const char *const *cameras;  ///< The column named camera, as written, or NULL.
  const struct bore_pixel_layout *layout;
  bore_storage *storage;
} bore_pixel_table;

/// Reads a table with the columns u, v, or u0, v0 to u3, v3. With no header, it has two numbers.
bore_status bore_read_pixel_table(const char *path, bore_pixel_table *table, bore_reason *reason);
bore_status bore_write_pixel_table(const char *path, const bore_pixel_table *table,
                                   bore_reason *reason);

/// Writes a row for each of the corners' rows that has a pose, with its stamp, id and line. A path
/// that ends in .mcap gets ROS 2 messages instead.
bore_status bore_write_tag_poses(const char *path, const bore_corner_list *corners,
                                 const bore_tag_pose *poses, bore_reason *reason);

/// A column to write. Exactly one of its sources is set.
typedef struct {
  const char *name;
  const double *numbers;
  const int64_t *stamps_ns;  ///< Written in seconds, with every digit.
  const char *const *texts;
  size_t stride;  ///< Bytes from row to row, for a member of an array of structs. 0 if packed.
  const int64_t *wholes;  ///< The last of the sources.
} bore_table_column;

/// Writes CSV with a header, and leaves out columns that have no source. Text that a spreadsheet
/// would take for a formula gets an apostrophe in front.
bore_status bore_write_table(const char *path, const bore_table_column *columns,
                             size_t column_count, size_t row_count, bore_reason *reason);

typedef struct {
  const char *format;    ///< What the file was read as, such as "rig", "opencv" or "kalibr".
  bore_reason left_out;  ///< What else it holds, for a person. Empty if nothing.
  bool has_comments;     ///< A person has added comments to a rig.yaml. They are not read.
} bore_rig_source;

/// Reads a rig.yaml, or the sensors in a file of OpenCV, ROS, Kalibr, EuRoC, KITTI, COLMAP, Basalt
/// or mrcal. `source` may be NULL. End with bore_rig_free(). On failure the rig is empty.
bore_status bore_read_rig(const char *path, bore_rig *rig, bore_rig_source *source,
                          bore_reason *reason);

/// One prepared camera from any such file. A NULL name is refused if the file has several.
bore_status bore_read_camera(const char *path, const char *name, bore_camera *camera,
                             bore_reason *reason);

/// Writes a rig.yaml, which reads back bit for bit.
bore_status bore_write_rig(const char *path, const bore_rig *rig, bore_reason *reason);

/// Whether the name or the first lines are those of a camera or rig file.
bool bore_is_rig_file(const char *path);

/// "rig", "ros", "opencv", "kalibr", "colmap", "urdf", "tf" or "mcap"; NULL past the last.
const char *bore_rig_format_name(size_t index);

typedef struct {
  const char *format;
  double refit_rms_px, refit_max_px, refit_lost_share;  ///< The worst of any camera's bore_refit.
  bore_reason refitted, left_out;                       ///< For a person. Empty if nothing.
  bore_reason reason;
} bore_export_result;

/// Writes a rig for another program. A NULL format is chosen by the extension, and is "rig" for
/// YAML. A lens that the format lacks is refitted as the nearest that it has. `camera` names the
/// one to write, or is NULL for all. For "kalibr" it may name an IMU, which gives an imu.yaml.
bore_status bore_export_rig(const char *path, const char *format, const bore_rig *rig,
                            const char *camera, bore_export_result *result);

/// Reads one rigid transform: 3 or 4 rows of 4; one row of 12 or 16; x y z qx qy qz qw, perhaps
/// after a stamp; or the JSON of a command.
bore_status bore_read_transform(const char *path, bore_pose *pose, bore_reason *reason);

/// Writes 4 rows of 4 with every digit. A path that ends in .json gets an object with the matrix
/// under `name`, such as "target_from_source".
bore_status bore_write_transform(const char *path, const char *name, bore_pose pose,
                                 bore_reason *reason);

BORE_END_API

#endif
