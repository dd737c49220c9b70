# Cameras, rigs and their files.
from c cimport *
from c_pictures cimport bore_image

cdef extern from "<boresight/camera.h>" nogil:
    enum:
        BORE_MAX_DISTORTION, BORE_MAX_INTRINSICS
    ctypedef enum bore_lens:
        BORE_LENS_PINHOLE
    ctypedef struct bore_valid_region:
        double angle_rad
    ctypedef struct bore_camera:
        bore_lens lens
        double fx, fy, cx, cy, skew
        double distortion[12]
        size_t distortion_count, width, height
        double max_angle_rad
        bore_valid_region valid
    ctypedef struct bore_refit:
        bore_camera camera
        double rms_px, max_px, lost_share
    bore_status bore_camera_refit(const bore_camera *, bore_lens, size_t, bore_refit *,
                                  bore_reason *)
    const char *bore_lens_name(bore_lens)
    bore_status bore_camera_prepare(bore_camera *, bore_reason *)
    c_bool bore_camera_linearize(const bore_camera *, bore_vec3, bore_vec2 *, double (*)[3],
                                 double (*)[17])
    bore_status bore_camera_project_many(const bore_camera *, const bore_vec3 *, size_t,
                                         const bore_compute *, bore_vec2 *, bore_reason *)
    bore_status bore_camera_unproject_many(const bore_camera *, const bore_vec2 *, size_t,
                                           const bore_compute *, bore_vec3 *, bore_reason *)
    bore_status bore_camera_undistort_many(const bore_camera *, const bore_vec2 *, size_t,
                                           const bore_compute *, bore_vec2 *, bore_reason *)

cdef extern from "<boresight/rig.h>" nogil:
    enum:
        BORE_NAME_BYTES
    ctypedef enum bore_sensor_kind:
        BORE_SENSOR_FRAME, BORE_SENSOR_CAMERA, BORE_SENSOR_IMU
    ctypedef struct bore_intrinsics_covariance:
        pass
    ctypedef struct bore_imu_noise:
        pass
    ctypedef struct bore_sensor:
        char name[128]
        bore_sensor_kind kind
        char topic[128]
        double rate_hz
        bore_camera camera
        bore_intrinsics_covariance intrinsics_covariance
        double line_delay_s, line_delay_sigma_s
        bore_imu_noise imu_noise
        double imu_matrix_sigma
        char parent[128]
        bore_pose parent_from_sensor
        bore_mat6 mount_covariance
        char clock[128]
        double time_offset_s, time_offset_sigma_s
    ctypedef struct bore_rig:
        bore_sensor *sensors
        size_t count
    const char *bore_sensor_kind_name(bore_sensor_kind)
    void bore_rig_free(bore_rig *)
    bore_sensor *bore_rig_find(const bore_rig *, const char *)
    bore_status bore_rig_camera(const bore_rig *, const char *, const bore_sensor **, bore_reason *)
    bore_status bore_rig_transform(const bore_rig *, const char *, const char *, bore_pose *,
                                   bore_mat6 *, bore_reason *)
    bore_status bore_rig_time_offset(const bore_rig *, const char *, const char *, double *,
                                     double *, bore_reason *)
    bore_status bore_rig_check(const bore_rig *, bore_reason *)
    bore_status bore_rig_add(bore_rig *, const char *, bore_sensor_kind, bore_reason *)
    bore_status bore_rig_set_camera(bore_rig *, const char *, const bore_camera *,
                                    const bore_intrinsics_covariance *, bore_reason *)
    bore_status bore_rig_set_mount(bore_rig *, const char *, const char *, bore_pose,
                                   const bore_mat6 *, bore_reason *)
    bore_status bore_rig_set_time_offset(bore_rig *, const char *, const char *, double, double,
                                         bore_reason *)

cdef extern from "<boresight/rectify.h>" nogil:
    ctypedef struct bore_shutter:
        double line_delay_s
        bore_vec3 rate_rad_s
    ctypedef struct bore_rectification:
        bore_camera source, ideal
        bore_mat3 ideal_from_source
        bore_shutter shutter
    ctypedef struct bore_stereo:
        bore_rectification views[2]
        bore_vec3 baseline_m
    ctypedef struct bore_remap
    bore_status bore_rectify_camera(const bore_camera *, double zoom, bore_rectification *,
                                    bore_reason *)
    bore_status bore_rectify_rig(const bore_rig *, const char *, const char *, double zoom,
                                 bore_stereo *, bore_reason *)
    bore_status bore_rectify_points(const bore_rectification *, const bore_vec2 *, size_t,
                                    const bore_compute *, bore_vec2 *, bore_reason *)
    bore_status bore_remap_create(const bore_rectification *, size_t width, size_t height,
                                  const bore_compute *, bore_remap **, bore_reason *)
    bore_status bore_remap_create_for_one(const bore_rectification *, size_t width, size_t height,
                                          bore_remap **, bore_reason *)
    void bore_remap_destroy(bore_remap *)
    bore_image bore_remap_output(const bore_remap *, const bore_image *, const void *)
    bore_status bore_remap_apply(const bore_remap *, const bore_image *, const bore_compute *,
                                 void *, bore_reason *)

cdef extern from "<boresight/io.h>" nogil:
    ctypedef struct bore_rig_source:
        const char *format
        bore_reason left_out
    bore_status bore_read_rig(const char *, bore_rig *, bore_rig_source *, bore_reason *)
    bore_status bore_read_camera(const char *, const char *, bore_camera *, bore_reason *)
    ctypedef struct bore_export_result:
        bore_reason refitted, left_out, reason
    bore_status bore_export_rig(const char *, const char *format, const bore_rig *,
                                const char *camera, bore_export_result *)
