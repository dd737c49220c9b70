/// What a rig's sensors observe, put in order on one clock, and the state that follows from it.
#ifndef BORESIGHT_FUSE_H
#define BORESIGHT_FUSE_H

#include <boresight/rig.h>

BORE_BEGIN_API

/// Each comment lists the kind's `value`. Vectors lie along the sensor's own axes.
typedef enum {
  BORE_OBSERVED_IMU,       ///< wx wy wz ax ay az.
  BORE_OBSERVED_POSE,      ///< x y z qx qy qz qw of world_from_sensor.
  BORE_OBSERVED_ODOMETRY,  ///< vx vy vz, and wz or NaN. Wheels that do not slip have vy = vz = 0.
  BORE_OBSERVED_RANGE,     ///< The distance to the landmark, or along the x axis to its plane.
  BORE_OBSERVED_PIXEL,     ///< u v of the landmark.
  BORE_OBSERVED_DEPTH,     ///< u v of the landmark, and its z.
} bore_observation_kind;

enum { BORE_OBSERVATION_KINDS = 6, BORE_NOISE_PARTS = 3, BORE_MAX_STREAMS = 16 };

/// "imu", "pose", "odometry", "range", "pixel" or "depth"; NULL past the last kind.
const char *bore_observation_kind_name(bore_observation_kind kind);

/// How many numbers the kind's value has.
size_t bore_observation_width(bore_observation_kind kind);

/// One sensor's observations of one kind are a stream.
typedef struct {
  bore_observation_kind kind;
  const char *sensor;  ///< Its name in the rig. NULL is the IMU itself.
  int64_t stamp_ns;    ///< On the sensor's clock.
  double value[7];

  /// Of the value, in the top left corner; a pose's is as in bore_pose_uncertainty. A variance of
  /// zero is unknown, and comes from bore_fusion_noise.
  bore_mat6 covariance;
  bore_vec3 landmark_m;  ///< In the world.
  bore_vec3 normal;      ///< Of the plane through the landmark that a beam hits, or zero.
} bore_observation;

/// What became of a stream's observations. The counts after `reordered` are of faults.
typedef struct {
  char sensor[BORE_NAME_BYTES];
  bore_observation_kind kind;
  size_t received, used;
  size_t reordered;  ///< They came after later ones of any stream, and were put in their place.
  size_t rejected;   ///< They disagreed with the estimate.
  size_t frozen;     ///< Their value stayed the same while the robot moved.
  size_t repeated;   ///< They had the stamp of one before.
  size_t mistimed;   ///< Their stamps lay too far back or ahead.
  size_t invalid;    ///< They were not finite, or out of range.
  size_t dropouts;   ///< Silences of over five usual intervals, also one that still lasts.

  /// How far the sensor seems to lie from where the rig has it, and what its stamps seem to lack.
  /// Each is zero unless bore_fuse() learnt it, and the states' covariances then include it.
  double mount_error_m, mount_error_rad, clock_error_s;
} bore_stream_health;

// The timeline: a bounded buffer. Only creating one allocates. It serves one thread at a time.

typedef struct bore_timeline bore_timeline;

/// Zeros stand for the defaults.
typedef struct {
  const bore_rig *rig;  ///< It must outlive its user. With none, all sensors lie at the IMU.
  const char *imu;      ///< The sensor whose clock counts. Default: the rig's first IMU, or "imu".
  double horizon_s;     ///< How late an observation may come. Default: 1.
  size_t capacity;      ///< Observations, rounded up to a power of two. Default: 8192.
} bore_timeline_options;

bore_status bore_timeline_create(const bore_timeline_options *options, bore_timeline **timeline,
                                 bore_reason *reason);
void bore_timeline_destroy(bore_timeline *timeline);

/// Puts a copy in its place, stamped on the IMU's clock. One that is invalid, repeated or mistimed
/// is only counted. If all stamps jump, the timeline follows them. BORE_BAD_INPUT is for a mistake
/// in the setup, such as a sensor that the rig lacks.
bore_status bore_timeline_add(bore_timeline *timeline, const bore_observation *observation,
                              bore_reason *reason);

/// The oldest is at 0; NULL past the newest. This and the pointers below last until the next add.
const bore_observation *bore_timeline_at(const bore_timeline *timeline, size_t index);

/// The streams in the order of their first observations. Returns how many there are.
size_t bore_timeline_health(const bore_timeline *timeline,
                            bore_stream_health health[BORE_MAX_STREAMS]);

/// Of each stream, the frame that lies nearest to a stamp and within the tolerance. A frame is all
/// that the stream has at one stamp. Returns how many there are, and gives the first `room`.
size_t bore_timeline_group(const bore_timeline *timeline, int64_t stamp_ns, double tolerance_s,
                           const bore_observation **group, size_t room);

/// Interpolates the stream, the landmark and the stamp that `wanted` names, and fills in its value
/// and covariance. In a dropout, or beyond either end, the status is BORE_UNDERDETERMINED.
bore_status bore_timeline_interpolate(const bore_timeline *timeline, bore_observation *wanted,
                                      bore_reason *reason);

// The filter: an error-state Kalman filter on a timeline.

/// Zeros stand for those of the rig's IMU, and else for cautious figures.
typedef struct {
  bore_imu_noise imu;

  /// For observations with no covariance. By kind: of a pose's position and rotation; of odometry's
  /// vx, its vy and vz, and its wz; of a range; of a pixel; of a depth's pixel and z. A pose's
  /// third is its wander: a further error of any pose's rotation, which lasts for about a second.
  /// The IMU's are of each error of the gyro's scales and axes, of the accelerometer's, and of its
  /// turn in the rig.
  double sigma[BORE_OBSERVATION_KINDS][BORE_NOISE_PARTS];
} bore_fusion_noise;

/// Where the IMU starts, in a world with z up. Its tilt comes from the accelerometer.
typedef struct {
  bore_vec3 position_m, sigma_m;
  double heading_rad, heading_sigma_rad;  ///< A turn about z, after the least turn that levels it.
  bore_vec3 gyro_bias_rad_s;              ///< The gyro's mean at rest, if that was measured.
  double gyro_bias_sigma_rad_s;           ///< With 0, it is that of a cheap gyro.
} bore_fusion_start;

/// All zeros are the defaults.
typedef struct {
  bore_timeline_options timeline;
  bore_fusion_noise noise;

  /// With NULL it waits for a pose, or for four or more pixels of a frame. Gravity may then point
  /// any way in their world.
  const bore_fusion_start *start;
} bore_fusion_options;

typedef struct {
  int64_t stamp_ns;
  bore_pose world_from_imu;
  bore_vec3 velocity_m_s;  ///< Along the world's axes.
  bore_imu_reading bias;
  bore_vec3 gravity_m_s2;
  double odometry_scale;  ///< What the odometry reads for a true metre.
  double time_offset_s;   ///< t_imu = t_poses + offset, for poses that the rig has not timed.
  bore_mat6 covariance;   ///< Of the IMU's position, and of its rotation about the world's axes.
  bore_mat3 velocity_covariance;
  size_t restarts;  ///< How often the estimate was lost, or gave way to data that it had rejected.
} bore_fused_state;

/// It serves one thread at a time. Only creating it allocates, and a start from pixels.
typedef struct bore_fusion bore_fusion;

bore_status bore_fusion_create(const bore_fusion_options *options, bore_fusion **fusion,
                               bore_reason *reason);
void bore_fusion_destroy(bore_fusion *fusion);

/// As bore_timeline_add(). A late observation has the effect that it would have had on time.
bore_status bore_fusion_add(bore_fusion *fusion, const bore_observation *observation,
                            bore_reason *reason);

/// The state at the IMU's newest sample or, while that is silent, at the newest observation. False
/// until the filter has started.
bool bore_fusion_state(bore_fusion *fusion, bore_fused_state *state);

/// As bore_timeline_health(), with the filter's verdicts.
size_t bore_fusion_health(bore_fusion *fusion, bore_stream_health health[BORE_MAX_STREAMS]);

const bore_timeline *bore_fusion_timeline(const bore_fusion *fusion);

// A whole recording.

/// All zeros are the defaults.
typedef struct {
  bore_fusion_options filter;  ///< With no start, and no poses or pixels, it finds one.
  bool keeps_noise;            ///< Otherwise the noise is learnt. The IMU's given one is its floor.
  bore_compute compute;
} bore_fuse_options;

typedef struct {
  size_t rows;  ///< How many states were written.
  double duration_s;
  bore_fused_state last;
  double position_sigma_m, rotation_sigma_rad;  ///< Of an axis; the medians over the rows.
  bore_fusion_noise noise;                      ///< As it was used; fit for a live filter.
  bore_stream_health streams[BORE_MAX_STREAMS];
  size_t stream_count;
  bore_reason reason;
} bore_fuse_result;

/// Filters the samples with observations in any order. `states` has room for one for each sample.
/// Each rests only on the data up to its stamp, but for the start and what was learnt.
bore_status bore_fuse(const bore_imu_samples *imu, const bore_observation *observations,
                      size_t count, const bore_fuse_options *options, bore_fused_state *states,
                      bore_fuse_result *result);

/// Fills in a pose's kind and value.
void bore_observation_set_pose(bore_observation *observation, bore_pose world_from_sensor);

BORE_END_API

#endif
