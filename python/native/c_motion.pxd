# Trajectories, clocks and their files.
from libc.stdint cimport int64_t, uint64_t

from c cimport *
from c_rig cimport bore_rig

cdef extern from "<boresight/frames.h>" nogil:
    ctypedef struct bore_trajectory:
        const bore_pose *poses
        const int64_t *stamps_ns
        size_t count
        int64_t max_gap_ns
    ctypedef struct bore_imu_samples:
        const int64_t *stamps_ns
        const bore_vec3 *gyro_rad_s
        const bore_vec3 *accel_m_s2
        size_t count
    ctypedef struct bore_pose_convention:
        int form
    ctypedef struct bore_pose_row:
        bore_vec3 position
        double rotation[9]
    int64_t bore_usual_gap_ns(const int64_t *, size_t)
    bore_status bore_trajectory_at(const bore_trajectory *, int64_t, bore_pose *, bore_reason *)
    bore_status bore_convention_from_name(const char *, bore_pose_convention *, bore_reason *)
    size_t bore_rotation_width(int)
    bore_status bore_pose_from_row(const bore_pose_row *, bore_pose_convention, bore_pose *,
                                   bore_reason *)
    bore_pose_row bore_pose_to_row(bore_pose, bore_pose_convention)

cdef extern from "<boresight/frame_tree.h>" nogil:
    enum:
        BORE_MAX_MOVING_LINKS
    ctypedef struct bore_moving_link:
        const char *parent
        const char *child
        bore_trajectory parent_from_child
        const bore_mat6 *covariances
        size_t covariance_count
        const char *clock
    ctypedef struct bore_frame_tree:
        const bore_rig *rig
        const bore_moving_link *links
        size_t link_count
        const char *clock
    bore_status bore_frame_tree_at(const bore_frame_tree *, const char *, const char *, int64_t,
                                   bore_pose *, bore_mat6 *, bore_reason *)

cdef extern from "<boresight/clock.h>" nogil:
    ctypedef enum bore_clock_method:
        BORE_CLOCK_AUTO
    ctypedef enum bore_stamp_event:
        BORE_STAMP_PLAIN
    ctypedef struct bore_clock_options:
        bore_clock_method method
        double window_s, latency_s
        int64_t wrap_ns
        c_bool stamps_at_end
    ctypedef struct bore_stamp_pair:
        int64_t sensor_ns, host_ns
        double exposure_s
    ctypedef struct bore_corrected_stamp:
        int64_t corrected_ns, estimate_ns
        double sigma_s
        bore_stamp_event event
    ctypedef struct bore_clock_result:
        bore_reason reason
    ctypedef struct bore_clock_sync
    const char *bore_clock_method_name(bore_clock_method)
    const char *bore_stamp_event_name(bore_stamp_event)
    bore_status bore_clock_sync_create(const bore_clock_options *, bore_clock_sync **,
                                       bore_reason *)
    void bore_clock_sync_destroy(bore_clock_sync *)
    bore_corrected_stamp bore_clock_sync_update(bore_clock_sync *, bore_stamp_pair)
    bore_status bore_clock_sync_result(const bore_clock_sync *, bore_clock_result *)
    bore_status bore_sync_stamps(const bore_stamp_pair *, size_t, const bore_clock_options *,
                                 bore_corrected_stamp *, bore_clock_result *)

cdef extern from "<boresight/offset.h>" nogil:
    ctypedef struct bore_motion_stream:
        bore_trajectory trajectory
        bore_imu_samples imu
    ctypedef struct bore_offset_options:
        double max_offset_s
        bore_compute compute
    ctypedef struct bore_offset_result:
        bore_reason reason
    bore_status bore_sync_offset(const bore_motion_stream *, const bore_motion_stream *,
                                 const bore_offset_options *, bore_offset_result *)

cdef extern from "<boresight/describe.h>" nogil:
    const bore_description bore_clock_description, bore_offset_description

cdef extern from "<boresight/report.h>" nogil:
    ctypedef struct bore_stamps_call:
        const char *name
        const bore_stamp_pair *pairs
        const bore_corrected_stamp *corrected
        size_t count
        const bore_clock_result *result
        bore_status status
    ctypedef struct bore_offset_call:
        bore_frame_names names
        const bore_motion_stream *first
        const bore_motion_stream *second
        const bore_offset_result *result
        bore_status status
    bore_status bore_report_stamps(const char *, const bore_stamps_call *, bore_reason *)
    bore_status bore_report_offset(const char *, const bore_offset_call *, bore_reason *)

cdef extern from "<boresight/io.h>" nogil:
    ctypedef struct bore_motion_data:
        bore_trajectory trajectory
        const bore_pose_row *rows
        bore_pose_convention convention
        bore_imu_samples imu
        size_t missing
        bore_storage *storage
    ctypedef struct bore_stamp_list:
        const int64_t *stamps_ns
        size_t count
        bore_storage *storage
    ctypedef struct bore_stamp_pair_list:
        bore_stamp_pair *pairs
        size_t count
        c_bool has_exposures
        bore_storage *storage
    bore_status bore_read_trajectory(const char *, const char *, bore_motion_data *, bore_reason *)
    bore_status bore_read_imu(const char *, bore_motion_data *, bore_reason *)
    bore_status bore_write_motion(const char *, const char *, const bore_motion_data *,
                                  const char **, bore_reason *)
    bore_status bore_read_stamps(const char *, bore_stamp_list *, bore_reason *)
    bore_status bore_read_stamp_pairs(const char *, bore_stamp_pair_list *, bore_reason *)

cdef extern from "<boresight/sim.h>" nogil:
    ctypedef enum bore_turning_kind:
        BORE_TURNING_FREELY, BORE_TURNING_ONE_AXIS, BORE_TURNING_REPEATING, BORE_TURNING_NONE
    ctypedef enum bore_stream_kind:
        BORE_STREAM_POSES, BORE_STREAM_GYRO
    ctypedef struct bore_stream_sensor:
        bore_stream_kind kind
        double rate_hz, noise
    ctypedef struct bore_stream_setup:
        bore_turning_kind turning
        double duration_s
        bore_stream_sensor sensors[2]
    ctypedef struct bore_stream_pair:
        bore_motion_stream streams[2]
        int64_t time_offset_ns
    ctypedef struct bore_arrival_setup:
        double rate_hz, jitter_s, warming_ppm_s
        c_bool two_sided
    bore_status bore_sim_streams(const bore_stream_setup *, uint64_t, bore_stream_pair *)
    void bore_stream_pair_free(bore_stream_pair *)
    double bore_sim_arrivals(const bore_arrival_setup *, uint64_t, size_t, bore_stamp_pair *,
                             int64_t *)
