# The voxel map.
from libc.stdint cimport int64_t

from c cimport *
from c_motion cimport bore_trajectory
from c_pictures cimport bore_image
from c_rig cimport bore_camera

cdef extern from "<boresight/map.h>" nogil:
    ctypedef struct bore_timed_scan:
        bore_points points
        const double *times_s
        int64_t stamp_ns
    bore_status bore_deskew(const bore_timed_scan *, const bore_trajectory *, bore_pose,
                            bore_vec3 *, bore_reason *)

    ctypedef struct bore_stereo_depth:
        double depth_m, variance_m2
    bore_stereo_depth bore_depth_from_disparity(double, double, double, double)

    ctypedef enum bore_map_kind:
        pass
    const char *bore_map_kind_name(bore_map_kind)
    ctypedef struct bore_map_options:
        double voxel_m, max_range_m
        bore_map_kind kind
        c_bool keeps_all
        size_t max_bytes
    ctypedef struct bore_map:
        pass
    bore_status bore_map_create(const bore_map_options *, bore_map **, bore_reason *)
    void bore_map_destroy(bore_map *)

    ctypedef struct bore_depth_image:
        bore_image image
        const bore_camera *camera
        double baseline_m, unit
    ctypedef struct bore_map_frame:
        const bore_cloud *scan
        const bore_depth_image *depth
        bore_pose world_from_sensor
        double noise
    ctypedef struct bore_map_frame_result:
        size_t points, distant, dropped
        double conflict
        c_bool is_fused
        bore_reason reason
    bore_status bore_map_add(bore_map *, const bore_map_frame *, const bore_compute *,
                             bore_map_frame_result *)

    ctypedef struct bore_voxel:
        int state
        double probability, distance_m, sigma_m
    bore_voxel bore_map_at(const bore_map *, bore_vec3)
    ctypedef struct bore_map_hit:
        double range_m, unknown_m
    bore_map_hit bore_map_cast(const bore_map *, bore_vec3, bore_vec3, double)
    ctypedef struct bore_map_census:
        pass
    bore_map_census bore_census_of_map(const bore_map *)

    ctypedef struct bore_mesh:
        bore_vec3 *vertices
        void *triangles
        size_t vertex_count, triangle_count
    bore_status bore_map_surface(const bore_map *, bore_mesh *, bore_reason *)
    void bore_mesh_free(bore_mesh *)

cdef extern from "<boresight/map_files.h>" nogil:
    bore_status bore_write_map(const char *, const bore_map *, c_bool, bore_reason *)

cdef extern from "<boresight/describe.h>" nogil:
    const bore_description bore_map_description
