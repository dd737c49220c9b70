# Armor plates, their tables and their simulation.
from libc.stdint cimport int64_t, uint64_t

from c cimport *
from c_rig cimport bore_camera

cdef extern from "<boresight/armor.h>" nogil:
    enum:
        BORE_MOST_DETECTIONS, BORE_VEHICLE_VALUES
    ctypedef enum bore_plate_type:
        BORE_PLATE_SMALL, BORE_PLATE_TYPES
    ctypedef enum bore_track_method:
        BORE_TRACK_VEHICLE
    ctypedef struct bore_plate_shape:
        double width_m, height_m, tilt_rad
        size_t count
        double radius_m
    ctypedef struct bore_window_options:
        size_t frames
        double yaw_cauchy_px, yaw_limit_rad, jump_m
        c_bool refine_translation
        double translation_cauchy_px, translation_limit_m
    ctypedef struct bore_track_options:
        bore_track_method method
        bore_plate_shape shapes[3]
        bore_pose gimbal_from_camera
        bore_mat6 mount_covariance
        double clock_sigma_s
        double lost_s, ahead_s
        c_bool anticlockwise, tilt_in_camera
        bore_window_options window
        bore_simd simd
    ctypedef struct bore_plate_detection:
        bore_vec2 corners[4]
        bore_plate_type type
        int64_t id
    ctypedef struct bore_track_frame:
        int64_t stamp_ns
        const bore_pose *world_from_gimbal
        const bore_plate_detection *detections
        size_t count
    ctypedef struct bore_vehicle:
        bore_vec3 centre_m, velocity_m_s
        double yaw_rad, yaw_rate_rad_s, height_step_m, bar_length_m
        double radii_m[2]
        bore_vec3 plates_m[4]
        double covariance[10][10]
    ctypedef struct bore_plate:
        bore_pose world_from_plate
        bore_mat6 covariance
        double yaw_rad, yaw_sigma_rad
    ctypedef struct bore_plate_estimate:
        const char *skipped
        bore_plate plate
        bore_vehicle vehicle
        size_t track, plate_index, frames_seen
        c_bool is_contested
        bore_vec2 residuals_px[4]
    ctypedef struct bore_vehicle_forecast:
        bore_vehicle vehicle
        size_t plate_count
        bore_plate plates[4]
    ctypedef struct bore_track_table:
        size_t count
        const int64_t *stamps_ns
        const bore_plate_detection *detections
        const bore_pose *world_from_gimbal
        const size_t *lines
    ctypedef struct bore_track_row:
        const char *skipped
    ctypedef struct bore_track_column:
        const char *name
        size_t offset
    ctypedef struct bore_track_result:
        bore_reason reason
    ctypedef struct bore_tracker:
        pass
    const char *bore_plate_type_name(bore_plate_type)
    const char *bore_track_method_name(bore_track_method)
    const bore_track_column *bore_track_column_at(size_t)
    bore_track_options bore_track_defaults()
    bore_pose bore_forward_mount()
    bore_status bore_tracker_create(const bore_camera *, const bore_track_options *,
                                    bore_tracker **, bore_reason *)
    void bore_tracker_destroy(bore_tracker *)
    bore_status bore_tracker_update(bore_tracker *, const bore_track_frame *, bore_plate_estimate *,
                                    bore_reason *)
    c_bool bore_tracker_predict(const bore_tracker *, size_t, int64_t, bore_vehicle_forecast *)
    bore_status bore_track(const bore_camera *, const bore_track_table *,
                           const bore_track_options *, const bore_compute *, bore_track_row *,
                           bore_track_result *)

cdef extern from "<boresight/describe.h>" nogil:
    const bore_description bore_track_description

cdef extern from "<boresight/report.h>" nogil:
    ctypedef struct bore_track_call:
        const char *name
        const bore_camera *camera
        const bore_track_table *table
        const bore_track_options *options
        const bore_track_row *rows
        const bore_track_result *result
        bore_status status
    bore_status bore_report_track(const char *, const bore_track_call *, bore_reason *)

cdef extern from "<boresight/plates.h>" nogil:
    ctypedef struct bore_plate_source:
        bore_plate_type type
    ctypedef struct bore_plate_list:
        bore_track_table table
        bore_storage *storage
    bore_status bore_read_plates(const char *, const bore_plate_source *, bore_plate_list *,
                                 bore_reason *)

cdef extern from "<boresight/sim.h>" nogil:
    ctypedef enum bore_drive:
        BORE_DRIVE_SPIN
    ctypedef struct bore_plate_scene:
        bore_drive drive
        bore_plate_type type
        size_t vehicles
        double range_m, duration_s, noise_px, camera_sway_m, missed_share, false_share
    ctypedef struct bore_plate_truth:
        bore_pose world_from_plate
        bore_vec3 centre_m
        double yaw_rad, yaw_rate_rad_s, plate, view_rad
    ctypedef struct bore_plate_run:
        bore_camera camera
        bore_track_table table
        bore_plate_truth *truth
    const char *bore_drive_name(bore_drive)
    bore_status bore_sim_plates(const bore_plate_scene *, uint64_t, bore_plate_run *, bore_reason *)
    void bore_plate_run_free(bore_plate_run *)
