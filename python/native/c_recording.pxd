# Recordings.
from libc.stdint cimport int64_t

from c cimport *
from c_motion cimport bore_trajectory
from c_pictures cimport bore_image, bore_image_data, bore_image_reading
from c_rig cimport bore_camera, bore_rig

cdef extern from "<boresight/recording.h>" nogil:
    const char *bore_storage_warning(const bore_storage *)

    ctypedef enum bore_message_kind:
        BORE_MESSAGE_IMAGE, BORE_MESSAGE_CAMERA, BORE_MESSAGE_IMU, BORE_MESSAGE_CLOUD
        BORE_MESSAGE_POSE, BORE_MESSAGE_ANY
    const char *bore_message_kind_name(bore_message_kind)
    ctypedef struct bore_topic:
        const char *name
        const char *type
        const char *encoding
        bore_message_kind kind
        size_t count
    ctypedef struct bore_recording_contents:
        const char *format
        const bore_topic *topics
        size_t topic_count, message_count
        int64_t first_log_ns, last_log_ns
        bore_reason warning
    ctypedef struct bore_recording
    ctypedef struct bore_message:
        const char *path
        const bore_topic *topic
        size_t index
        int64_t log_ns
        const void *bytes
        size_t size
    bore_status bore_recording_open(const char *, bore_recording **, bore_reason *)
    void bore_recording_close(bore_recording *)
    const bore_recording_contents *bore_recording_contents_of(const bore_recording *)
    bore_status bore_recording_find(const bore_recording *, const char *, unsigned,
                                    const bore_topic **, bore_reason *)
    void bore_recording_select(bore_recording *, const bore_topic **, size_t)
    bore_status bore_recording_next(bore_recording *, bore_message *, bore_reason *)

    ctypedef struct bore_header:
        int64_t stamp_ns
        char frame[256]
    ctypedef struct bore_imu_message:
        bore_quat orientation
        bore_vec3 gyro_rad_s, accel_m_s2
        bore_mat3 orientation_covariance
    ctypedef struct bore_pose_message:
        bore_header header
        char child[256]
        bore_vec3 position_m, velocity_m_s, turn_rad_s
        bore_quat rotation
        bore_mat6 covariance, twist_covariance
    ctypedef struct bore_pose_message_list:
        const bore_pose_message *poses
        size_t count
        bore_storage *storage
    bore_status bore_decode_header(const bore_message *, bore_header *, bore_reason *)
    bore_status bore_decode_imu(const bore_message *, bore_imu_message *, bore_reason *)
    bore_status bore_decode_poses(const bore_message *, bore_pose_message_list *, bore_reason *)
    bore_status bore_decode_image(const bore_message *, bore_image_reading, bore_image_data *,
                                  bore_reason *)
    bore_status bore_decode_cloud(const bore_message *, bore_cloud_data *, bore_reason *)
    bore_status bore_decode_camera(const bore_message *, bore_camera *, bore_reason *)

    ctypedef struct bore_recorder
    ctypedef struct bore_address:
        const char *topic
        const char *frame
        int64_t stamp_ns
    bore_status bore_recorder_open(const char *, bore_recorder **, bore_reason *)
    bore_status bore_recorder_finish(bore_recorder *, bore_status, bore_reason *)
    bore_status bore_recorder_status(const bore_recorder *, bore_reason *)
    void bore_record_imu(bore_recorder *, bore_address, bore_vec3, const bore_vec3 *)
    void bore_record_image(bore_recorder *, bore_address, const bore_image *)
    void bore_record_camera(bore_recorder *, bore_address, const bore_camera *)
    void bore_record_cloud(bore_recorder *, bore_address, const bore_cloud_data *)
    void bore_record_pose(bore_recorder *, bore_address, bore_pose, const bore_mat6 *)
    void bore_record_odometry(bore_recorder *, bore_address, const char *, bore_pose,
                              const bore_vec3 *)
    void bore_record_transform(bore_recorder *, bore_address, const char *, bore_pose)
    void bore_record_trajectory(bore_recorder *, const char *, const char *,
                                const bore_trajectory *)
    void bore_rig_note_topic(bore_rig *, const char *, const char *)
    void bore_record_rig(bore_recorder *, const bore_rig *, int64_t, bore_reason *)
