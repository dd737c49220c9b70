# Poses from points and pixels, and Euler angles.
from libc.stdint cimport int64_t

from c cimport *
from c_rig cimport bore_camera, bore_intrinsics_covariance

cdef extern from "<boresight/math.h>" nogil:
    ctypedef struct bore_euler_order:
        pass
    bore_status bore_euler_order_from_name(const char *, bore_euler_order *, bore_reason *)
    bore_mat3 bore_rotation_from_euler(const double *, bore_euler_order)
    void bore_rotation_to_euler(bore_mat3, bore_euler_order, double *)

cdef extern from "<boresight/pose.h>" nogil:
    ctypedef struct bore_pose_options:
        double threshold_px, noise_px
        const bore_intrinsics_covariance *lens_covariance
        c_bool *inlier_mask
        bore_compute compute
    ctypedef struct bore_pose_result:
        bore_reason reason
    ctypedef struct bore_tag_size:
        double width_m, height_m
    ctypedef struct bore_tag_rows:
        const bore_vec2 *corners
        size_t count
        const int64_t *ids
        bore_tag_size size
    ctypedef struct bore_tag_pose:
        bore_status status
        bore_pose camera_from_object, alternative
        bore_mat6 covariance
        double position_sigma_m, rotation_sigma_rad, rmse_px, alternative_rmse_px, ambiguity
    ctypedef struct bore_tags_result:
        size_t skipped
        bore_reason reason
    ctypedef struct bore_ippe_result:
        bore_pose camera_from_object, alternative
        double ambiguity
        bore_reason reason
    bore_pose_options bore_pose_defaults()
    bore_status bore_solve_pose(bore_points, const bore_vec2 *, const bore_camera *,
                                const bore_pose_options *, bore_pose_result *)
    bore_status bore_solve_tag(const bore_vec2 *, const bore_camera *, bore_tag_size, double,
                               bore_pose_result *)
    bore_status bore_solve_tags(const bore_tag_rows *, const bore_camera *,
                                const bore_pose_options *, bore_tag_pose *, bore_tags_result *)
    bore_status bore_ippe_tag(const bore_vec2 *, const bore_camera *, bore_tag_size,
                              bore_ippe_result *)
    size_t bore_p3p(const bore_vec3 *, const bore_vec3 *, bore_pose *)

cdef extern from "<boresight/report.h>" nogil:
    const bore_description bore_pose_description
    ctypedef struct bore_pose_call:
        bore_frame_names names
        bore_points points_m
        const bore_vec2 *pixels
        const bore_camera *camera
        const bore_pose_result *result
        bore_status status
    ctypedef struct bore_tags_call:
        bore_frame_names names
        const bore_vec2 *corners
        const bore_tag_pose *poses
        const bore_tags_result *result
        bore_status status
    bore_status bore_report_pose(const char *, const bore_pose_call *, bore_reason *)
    bore_status bore_report_tags(const char *, const bore_tags_call *, bore_reason *)
