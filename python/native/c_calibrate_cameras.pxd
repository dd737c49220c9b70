# Camera calibration.
from c cimport *
from c_pictures cimport *
from c_rig cimport *

cdef extern from "<boresight/calibrate_cameras.h>" nogil:
    enum:
        BORE_MAX_CALIBRATED_CAMERAS
    ctypedef enum bore_model:
        BORE_MODEL_AUTO
    ctypedef struct bore_camera_setup:
        const char *name
        size_t width, height
        const bore_camera *known
        const bore_intrinsics_covariance *known_covariance
    ctypedef struct bore_camera_views:
        const bore_board *board
        const bore_camera_setup *cameras
        size_t camera_count
        const bore_view *views
        size_t view_count
    ctypedef struct bore_calibrate_cameras_options:
        bore_model model
        c_bool skew, exact_board, refit
        const bore_rig *rig
        bore_compute compute
    ctypedef struct bore_calibrated_camera:
        const char *name
    ctypedef struct bore_calibrate_cameras_result:
        const bore_calibrated_camera *cameras
        size_t camera_count
        bore_reason reason
    const char *bore_model_name(bore_model)
    bore_status bore_calibrate_cameras(const bore_camera_views *,
                                       const bore_calibrate_cameras_options *,
                                       bore_calibrate_cameras_result *)
    void bore_calibrate_cameras_release(bore_calibrate_cameras_result *)
    bore_status bore_rig_store_cameras(bore_rig *, const bore_calibrate_cameras_result *,
                                       bore_reason *)

cdef extern from "<boresight/report.h>" nogil:
    const bore_description bore_calibrate_cameras_description
    bore_status bore_report_cameras(const char *, const bore_calibrate_cameras_result *,
                                    bore_status, bore_reason *)
