# An IMU's samples, and what is mounted on it.
from libc.stdint cimport int64_t, uint64_t

from c cimport *
from c_motion cimport bore_imu_samples, bore_trajectory, bore_turning_kind
from c_pictures cimport bore_board, bore_view
from c_rig cimport bore_camera, bore_imu_noise, bore_intrinsics_covariance, bore_rig

cdef extern from "<boresight/calibrate_imu.h>" nogil:
    enum:
        BORE_MAX_IMU_SENSORS
    ctypedef struct bore_imu_reading:
        bore_vec3 gyro_rad_s, accel_m_s2
    ctypedef struct bore_preintegration:
        bore_pose start_from_end
        bore_vec3 velocity_m_s
        double duration_s
        double covariance[9][9]
        double by_bias[9][6]
        bore_imu_reading bias
    ctypedef struct bore_imu_state:
        bore_pose world_from_imu
        bore_vec3 velocity_m_s
    ctypedef struct bore_imu_noise_result:
        bore_reason reason
    ctypedef struct bore_imu_sensor:
        const bore_camera *camera
        const bore_board *board
        const bore_view *views
        const int64_t *view_stamps_ns
        size_t view_count
        const bore_intrinsics_covariance *lens_covariance
        bore_trajectory trajectory
    ctypedef struct bore_imu_calibration_options:
        bore_imu_noise noise
        bore_compute compute
        bore_pose *path
    ctypedef struct bore_imu_calibration:
        bore_reason reason
    bore_preintegration bore_preintegration_start(bore_imu_reading, bore_imu_noise)
    bore_status bore_preintegration_add_span(bore_preintegration *, const bore_imu_samples *,
                                             int64_t, int64_t, int64_t, bore_reason *)
    bore_imu_state bore_preintegration_predict(const bore_preintegration *, bore_imu_state,
                                               bore_imu_reading, bore_vec3)
    bore_status bore_imu_noise_of(const bore_imu_samples *, const bore_compute *,
                                  bore_imu_noise_result *)
    bore_status bore_calibrate_imu(const bore_imu_samples *, const bore_imu_sensor *, size_t,
                                   const bore_imu_calibration_options *, bore_imu_calibration *)
    bore_status bore_rig_store_imu_calibration(bore_rig *, const char *, const char *,
                                               const bore_imu_calibration *, c_bool, bore_reason *)

cdef extern from "<boresight/report.h>" nogil:
    const bore_description bore_imu_calibration_description, bore_imu_noise_description
    ctypedef struct bore_imu_calibration_call:
        const char *imu_name
        const char **sensor_names
        const bore_imu_calibration *results
        size_t count
        bore_status status
    bore_status bore_report_imu_calibration(const char *, const bore_imu_calibration_call *,
                                            bore_reason *)
    bore_status bore_report_imu_noise(const char *, const char *, const bore_imu_noise_result *,
                                      bore_status, bore_reason *)

cdef extern from "<boresight/sim.h>" nogil:
    ctypedef struct bore_inertial_setup:
        bore_turning_kind turning
        double duration_s
        c_bool gives_poses
    ctypedef struct bore_inertial_run:
        bore_imu_samples imu
        bore_imu_sensor sensors[2]
        bore_pose imu_from_sensor[2]
        double time_offset_s[2]
    bore_inertial_setup bore_inertial_setup_defaults()
    bore_status bore_sim_inertial(const bore_inertial_setup *, uint64_t, bore_inertial_run *)
    void bore_inertial_run_free(bore_inertial_run *)
