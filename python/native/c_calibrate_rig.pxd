# A whole rig's calibration, and rolling shutters.
from libc.stdint cimport int64_t, uint64_t

from c cimport *
from c_motion cimport bore_imu_samples, bore_turning_kind
from c_pictures cimport bore_board
from c_rig cimport bore_camera, bore_rig, bore_shutter

cdef extern from "<boresight/calibrate_rig.h>" nogil:
    enum:
        BORE_MAX_RECORDED_SENSORS
    ctypedef struct bore_rig_calibration:
        bore_rig rig
        bore_reason warning, reason
    ctypedef struct bore_rig_calibration_options:
        const bore_board *board
        const bore_rig *rig
        const char **topics
        size_t topic_count
        bore_compute compute
    bore_status bore_calibrate_rig(const char *, const bore_rig_calibration_options *,
                                   bore_rig_calibration *)
    void bore_rig_calibration_release(bore_rig_calibration *)

cdef extern from "<boresight/report.h>" nogil:
    const bore_description bore_rig_calibration_description
    bore_status bore_report_rig(const char *, const char *, const bore_rig_calibration *,
                                bore_status, bore_reason *)

cdef extern from "<boresight/sim_rig.h>" nogil:
    ctypedef struct bore_rig_scene:
        double duration_s
        bore_turning_kind turning
        size_t cameras, lidars
        c_bool has_imu, has_poses
    bore_status bore_sim_recording(const char *, const bore_rig_scene *, uint64_t,
                                   const bore_compute *, bore_rig *, bore_reason *)

cdef extern from "<boresight/shutter.h>" nogil:
    void bore_shutter_correct(const bore_camera *, bore_shutter, const bore_vec2 *, size_t,
                              bore_vec2 *)
    bore_status bore_rig_shutter(const bore_rig *, const char *, const char *,
                                 const bore_imu_samples *, int64_t, bore_shutter *, bore_reason *)
