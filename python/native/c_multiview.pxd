# What several cameras see together, and combining several sensors' estimates.
from libc.stdint cimport int64_t, uint32_t

from c cimport *
from c_pose cimport bore_pose_options, bore_pose_result
from c_rig cimport bore_rig

cdef extern from "<boresight/multiview.h>" nogil:
    ctypedef struct bore_sensor_verdict:
        char name[128]
    ctypedef enum bore_point_status:
        pass
    ctypedef struct bore_triangulated:
        bore_point_status status
        uint32_t views
        bore_vec3 position_m
        bore_mat3 covariance
        double rmse_px
    ctypedef struct bore_triangulate_options:
        double noise_px
        bore_compute compute
    ctypedef struct bore_point_views:
        size_t count
        const bore_vec2 *pixels
        c_bool *rejected
        bore_triangulated *points
        bore_sensor_verdict *cameras
    ctypedef struct bore_triangulate_result:
        bore_reason reason
    ctypedef struct bore_rig_sightings:
        bore_points points_m
        const bore_vec2 *pixels
        const int64_t *camera_of_row
        bore_sensor_verdict *cameras
    ctypedef struct bore_rig_pose_result:
        bore_pose_result pose
    size_t bore_rig_camera_count(const bore_rig *)
    const char *bore_point_status_name(bore_point_status)
    bore_status bore_triangulate(const bore_rig *, const bore_point_views *,
                                 const bore_triangulate_options *, bore_triangulate_result *)
    bore_status bore_solve_rig_pose(const bore_rig *, const bore_rig_sightings *,
                                    const bore_pose_options *, bore_rig_pose_result *)

cdef extern from "<boresight/combine.h>" nogil:
    ctypedef struct bore_position:
        bore_vec3 position_m
        bore_mat3 covariance
    ctypedef struct bore_combined:
        bore_status status
        bore_position estimate
    ctypedef struct bore_estimates:
        size_t count, object_count, sensor_count
        const bore_position *estimates
        const int64_t *object_of_row
        const int64_t *sensor_of_row
        c_bool *rejected
        bore_combined *objects
        bore_sensor_verdict *sensors
    ctypedef struct bore_combine_options:
        c_bool independent
        bore_compute compute
    ctypedef struct bore_combine_result:
        bore_reason reason
    bore_status bore_combine(const bore_estimates *, const bore_combine_options *,
                             bore_combine_result *)

cdef extern from "<boresight/report.h>" nogil:
    const bore_description bore_triangulate_description
    const bore_description bore_rig_pose_description
    const bore_description bore_combine_description
    ctypedef struct bore_triangulate_call:
        bore_frame_names names
        const bore_rig *rig
        const bore_point_views *views
        const bore_triangulate_result *result
        bore_status status
    ctypedef struct bore_rig_pose_call:
        bore_frame_names names
        const bore_rig *rig
        const bore_rig_sightings *sightings
        const bore_rig_pose_result *result
        bore_status status
    ctypedef struct bore_combine_call:
        bore_frame_names names
        const bore_estimates *rows
        const bore_combine_result *result
        bore_status status
    bore_status bore_report_triangulate(const char *, const bore_triangulate_call *, bore_reason *)
    bore_status bore_report_rig_pose(const char *, const bore_rig_pose_call *, bore_reason *)
    bore_status bore_report_combine(const char *, const bore_combine_call *, bore_reason *)
