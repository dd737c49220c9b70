# The calibrations of a mount.
from libc.stdint cimport int64_t, uint64_t

from c cimport *
from c_motion cimport bore_pose_convention, bore_pose_row, bore_trajectory
from c_pictures cimport bore_board, bore_view
from c_rig cimport bore_camera, bore_intrinsics_covariance, bore_rig

cdef extern from "<boresight/mount.h>" nogil:
    ctypedef enum bore_mounting:
        BORE_MOUNT_HAND
    ctypedef struct bore_mount_poses:
        bore_trajectory trajectory
        c_bool invert
        const bore_pose_row *rows
        bore_pose_convention convention
    ctypedef struct bore_mount_residual:
        size_t row
        double distance_m, angle_rad
        c_bool is_outlier
    ctypedef struct bore_mount_options:
        c_bool scale
        double time_offset_s, max_offset_s
        bore_vec3 measured_m
        double measured_sigma_m
        const bore_intrinsics_covariance *lens_covariance
        bore_mount_residual *residuals
        bore_compute compute
    ctypedef struct bore_mount_result:
        size_t pairs
        bore_reason reason
    ctypedef struct bore_board_views:
        const bore_camera *camera
        const bore_board *board
        const bore_view *views
        size_t count
        const int64_t *stamps_ns
    const char *bore_mounting_name(bore_mounting)
    bore_mount_options bore_mount_defaults()
    bore_status bore_calibrate_hand_eye(const bore_mount_poses *, const bore_mount_poses *,
                                        bore_mounting, const bore_mount_options *,
                                        bore_mount_result *)
    bore_status bore_calibrate_hand_eye_from_views(const bore_mount_poses *,
                                                   const bore_board_views *, bore_mounting,
                                                   const bore_mount_options *, bore_mount_result *)
    bore_status bore_calibrate_motion(const bore_mount_poses *, const bore_mount_poses *,
                                      const bore_mount_options *, bore_mount_result *)
    bore_status bore_rig_store_mount(bore_rig *, const char *, const char *,
                                     const bore_mount_result *, bore_reason *)

cdef extern from "<boresight/describe.h>" nogil:
    const bore_description bore_eye_in_hand_description
    const bore_description bore_fixed_eye_description
    const bore_description bore_motion_mount_description

cdef extern from "<boresight/report.h>" nogil:
    ctypedef struct bore_mount_call:
        bore_frame_names names
        const bore_description *description
        const bore_mount_result *result
        const bore_mount_residual *residuals
        bore_status status
    bore_status bore_report_mount(const char *, const bore_mount_call *, bore_reason *)

cdef extern from "<boresight/sim_mount.h>" nogil:
    ctypedef enum bore_path_kind:
        BORE_PATH_FREE
    ctypedef struct bore_mount_scene:
        bore_path_kind path
        size_t count
        double noise, wrong_share
        uint64_t seed
        c_bool as_streams
        double time_offset_s, scale
    ctypedef struct bore_mount_recording:
        bore_mount_poses first, second
        bore_pose parent_from_sensor
    const char *bore_path_kind_name(bore_path_kind)
    bore_status bore_sim_hand_eye(bore_mount_scene, bore_mounting, bore_mount_recording *)
    bore_status bore_sim_motion(bore_mount_scene, bore_mount_recording *)
    void bore_mount_recording_free(bore_mount_recording *)
