# Observations, and the filter.
from libc.stdint cimport int64_t, uint64_t

from c cimport *
from c_imu cimport bore_imu_reading, bore_imu_state
from c_motion cimport bore_imu_samples
from c_rig cimport bore_imu_noise, bore_rig

cdef extern from "<boresight/fuse.h>" nogil:
    enum:
        BORE_OBSERVATION_KINDS
        BORE_MAX_STREAMS
    ctypedef enum bore_observation_kind:
        BORE_OBSERVED_POSE
    ctypedef struct bore_observation:
        bore_observation_kind kind
        const char *sensor
        int64_t stamp_ns
        double value[7]
        bore_mat6 covariance
        bore_vec3 landmark_m, normal
    ctypedef struct bore_stream_health:
        pass
    ctypedef struct bore_timeline
    ctypedef struct bore_fusion
    ctypedef struct bore_timeline_options:
        const bore_rig *rig
        const char *imu
        double horizon_s
    ctypedef struct bore_fusion_noise:
        bore_imu_noise imu
        double sigma[6][3]
    ctypedef struct bore_fusion_start:
        bore_vec3 position_m
        double heading_rad
    ctypedef struct bore_fusion_options:
        bore_timeline_options timeline
        bore_fusion_noise noise
        const bore_fusion_start *start
    ctypedef struct bore_fused_state:
        int64_t stamp_ns
        bore_pose world_from_imu
        bore_vec3 velocity_m_s
        bore_imu_reading bias
        bore_mat6 covariance
        bore_mat3 velocity_covariance
    ctypedef struct bore_fuse_options:
        bore_fusion_options filter
        c_bool keeps_noise
        bore_compute compute
    ctypedef struct bore_fuse_result:
        size_t rows
        bore_reason reason
    const char *bore_observation_kind_name(bore_observation_kind)
    size_t bore_observation_width(bore_observation_kind)
    void bore_observation_set_pose(bore_observation *, bore_pose)
    size_t bore_timeline_group(const bore_timeline *, int64_t, double, const bore_observation **,
                               size_t)
    bore_status bore_timeline_interpolate(const bore_timeline *, bore_observation *, bore_reason *)
    bore_status bore_fusion_create(const bore_fusion_options *, bore_fusion **, bore_reason *)
    void bore_fusion_destroy(bore_fusion *)
    bore_status bore_fusion_add(bore_fusion *, const bore_observation *, bore_reason *)
    c_bool bore_fusion_state(bore_fusion *, bore_fused_state *)
    size_t bore_fusion_health(bore_fusion *, bore_stream_health *)
    const bore_timeline *bore_fusion_timeline(const bore_fusion *)
    bore_status bore_fuse(const bore_imu_samples *, const bore_observation *, size_t,
                          const bore_fuse_options *, bore_fused_state *, bore_fuse_result *)

cdef extern from "<boresight/report.h>" nogil:
    const bore_description bore_fuse_description, bore_stream_description
    ctypedef struct bore_fuse_call:
        const char *imu_name
        const bore_fused_state *states
        const bore_fuse_result *result
        bore_status status
    bore_status bore_report_fuse(const char *, const bore_fuse_call *, bore_reason *)

cdef extern from "<boresight/sim_fuse.h>" nogil:
    ctypedef struct bore_fuse_scene:
        bore_rig rig
        bore_imu_samples imu
        bore_imu_state *truth
        bore_observation *observations
        size_t count
    bore_status bore_sim_fuse(double, double, uint64_t, bore_fuse_scene *, bore_reason *)
    void bore_fuse_scene_free(bore_fuse_scene *)
