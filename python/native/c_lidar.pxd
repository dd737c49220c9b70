# A LiDAR against a camera.
from libc.stdint cimport uint8_t, uint64_t

from c cimport *
from c_pictures cimport bore_board, bore_image
from c_rig cimport bore_camera

cdef extern from "<boresight/calibrate_lidar.h>" nogil:
    ctypedef struct bore_lidar_result:
        bore_reason reason
    ctypedef struct bore_lidar_scene:
        bore_points points
        const float *intensity
        bore_image image
    bore_status bore_calibrate_lidar(const bore_lidar_scene *, size_t, const bore_camera *,
                                     bore_pose, const bore_compute *, bore_lidar_result *)
    bore_status bore_calibrate_lidar_pictures(
        const bore_lidar_scene *, size_t, const bore_camera *, const bore_board *,
        const bore_compute *, c_bool *, bore_lidar_result *)
    bore_status bore_calibrate_lidar_pairs(bore_points, const bore_vec2 *, const bore_camera *,
                                           const bore_compute *, bore_lidar_result *)

cdef extern from "<boresight/io.h>" nogil:
    bore_status bore_cloud_data_intensity(bore_cloud_data *, const float **, bore_reason *)

cdef extern from "<boresight/describe.h>" nogil:
    const bore_description bore_lidar_description

cdef extern from "<boresight/report.h>" nogil:
    ctypedef struct bore_lidar_call:
        bore_frame_names names
        const bore_camera *camera
        const bore_lidar_scene *scenes
        size_t scene_count
        bore_points points_m
        const bore_vec2 *pixels
        const bore_pose *guess
        const bore_lidar_result *result
        bore_status status
    bore_status bore_report_lidar(const char *, const bore_lidar_call *, bore_reason *)

cdef extern from "<boresight/sim_lidar.h>" nogil:
    ctypedef struct bore_spinning_lidar:
        size_t rings, columns
    ctypedef struct bore_lidar_take:
        float *xyz
        float *intensity
        size_t count
        uint8_t *pixels
    bore_spinning_lidar bore_sim_lidar(size_t)
    bore_pose bore_sim_lidar_mount(uint64_t)
    bore_status bore_sim_lidar_take(const bore_camera *, bore_spinning_lidar, const bore_board *,
                                    size_t, uint64_t, bore_lidar_take *, bore_reason *)
