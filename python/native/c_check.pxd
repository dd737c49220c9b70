# Watching a rig at work.
from libc.stdint cimport int64_t

from c cimport *
from c_rig cimport bore_rig

cdef extern from "<boresight/check_recording.h>" nogil:
    ctypedef struct bore_monitor
    ctypedef struct bore_pixel_match
    ctypedef enum bore_sample_kind:
        BORE_SAMPLE_GYRO, BORE_SAMPLE_POSE, BORE_SAMPLE_MATCHES, BORE_SAMPLE_SCAN
    ctypedef struct bore_check_sample:
        bore_sample_kind kind
        size_t sensor, other_sensor, match_count
        int64_t stamp_ns
        bore_vec3 gyro_rad_s
        bore_mat3 world_from_sensor
        const bore_pixel_match *matches
        bore_points scan
    ctypedef struct bore_check_result:
        bore_reason reason
    ctypedef struct bore_check_history:
        bore_storage *storage
    bore_status bore_monitor_create(const bore_rig *, bore_monitor **, bore_reason *)
    void bore_monitor_destroy(bore_monitor *)
    const bore_rig *bore_monitor_rig(const bore_monitor *)
    bore_status bore_monitor_add(bore_monitor *, const bore_check_sample *, bore_reason *)
    bore_status bore_monitor_result(const bore_monitor *, bore_check_result *)
    bore_status bore_monitor_correct(const bore_monitor *, const char *, bore_rig *, bore_reason *)
    bore_status bore_check_recording(bore_monitor *, const char *, const char *,
                                     const bore_compute *, bore_check_history *, bore_reason *)

cdef extern from "<boresight/report.h>" nogil:
    const bore_description bore_check_description
    ctypedef struct bore_check_call:
        const char *name
        const bore_rig *rig
        const bore_check_history *history
        const bore_check_result *result
        bore_status status
    bore_status bore_report_check(const char *, const bore_check_call *, bore_reason *)
