# The C library, as far as the package uses it. Its headers describe each name.
from libc.stdint cimport uint64_t
from libc.stdio cimport FILE

cdef extern from "<stdbool.h>":
    ctypedef bint c_bool "bool"

cdef extern from "<boresight/base.h>" nogil:
    ctypedef enum bore_status:
        BORE_OK, BORE_BAD_INPUT, BORE_UNDERDETERMINED, BORE_INCONSISTENT, BORE_FILE_ERROR,
        BORE_NO_MEMORY, BORE_CANCELLED
    ctypedef enum bore_simd:
        BORE_SIMD_WIDEST
    ctypedef struct bore_reason:
        char text[512]
    ctypedef struct bore_pool
    ctypedef struct bore_device
    ctypedef struct bore_compute:
        bore_pool *pool
        bore_simd simd
        c_bool (*should_stop)(void *user) noexcept nogil
        void *user
        const bore_device *device
    const char *bore_version()
    const char *bore_status_name(bore_status)
    const char *bore_simd_name(bore_simd)
    bore_pool *bore_pool_create(size_t threads)
    void bore_pool_destroy(bore_pool *)

cdef extern from "<boresight/cuda.h>" nogil:
    bore_status bore_cuda_open(bore_device **, bore_reason *)

cdef extern from "<boresight/math.h>" nogil:
    ctypedef struct bore_vec2:
        double x, y
    ctypedef struct bore_vec3:
        double x, y, z
    ctypedef struct bore_quat:
        double x, y, z, w
    ctypedef struct bore_mat3:
        pass
    ctypedef struct bore_mat6:
        pass
    ctypedef struct bore_pose:
        bore_mat3 rotation
        bore_vec3 translation
    bore_mat3 bore_rotation_from_vector(bore_vec3)
    bore_vec3 bore_rotation_to_vector(bore_mat3)
    bore_mat3 bore_rotation_from_quat(bore_quat)
    bore_quat bore_rotation_to_quat(bore_mat3)
    bore_mat3 bore_rotation_repair(bore_mat3)
    bore_pose bore_pose_identity()
    bore_pose bore_pose_inverse(bore_pose)
    void bore_pose_to_matrix(bore_pose, double *rows)
    bore_status bore_pose_from_matrix(const double *rows, bore_pose *, bore_reason *)

cdef extern from "<boresight/solve.h>" nogil:
    ctypedef enum bore_free_kind:
        BORE_FREE_ROTATION
    ctypedef struct bore_free_direction:
        bore_free_kind kind
        bore_vec3 axis, through_m
    ctypedef struct bore_pose_uncertainty:
        size_t unobservable_count
        bore_free_direction unobservable[6]

cdef extern from "<boresight/cloud.h>" nogil:
    ctypedef enum bore_precision:
        BORE_FLOAT64, BORE_FLOAT32
    ctypedef struct bore_points:
        const void *data
        size_t count
        bore_precision precision
        ptrdiff_t point_stride, axis_stride
    ctypedef enum bore_viewpoint_kind:
        BORE_VIEWPOINT_UNKNOWN, BORE_VIEWPOINT_KNOWN, BORE_VIEWPOINT_NONE
    ctypedef struct bore_cloud:
        bore_points points
        bore_viewpoint_kind viewpoint_kind
        bore_vec3 viewpoint_m
    ctypedef struct bore_neighbours:
        size_t k
        size_t *indices
        double *distances_m
    ctypedef enum bore_features:
        BORE_FEATURES_FPFH, BORE_FEATURES_SHOT
    enum:
        BORE_MAX_NEIGHBOURS, BORE_FPFH_SIZE, BORE_SHOT_SIZE
    bore_status bore_cloud_thin(bore_points, double voxel_m, const bore_compute *, size_t *kept,
                                size_t *kept_count, bore_reason *)
    bore_status bore_cloud_normals(bore_points, double radius_m, bore_vec3 viewpoint_m,
                                   const bore_compute *, float *normals, float *roughness,
                                   bore_reason *)
    bore_status bore_cloud_nearest(bore_points, bore_points queries, double max_distance_m,
                                   const bore_compute *, bore_neighbours, bore_reason *)
    bore_status bore_cloud_describe(bore_points, bore_points normals, bore_features,
                                    double radius_m, const bore_compute *, float *descriptors,
                                    bore_reason *)

cdef extern from "<boresight/align.h>" nogil:
    ctypedef enum bore_align_method:
        BORE_ALIGN_AUTO
    ctypedef struct bore_align_options:
        const double *weights
        c_bool scale
        double threshold_m
        bore_align_method method
        c_bool *inlier_mask
        bore_compute compute
    ctypedef struct bore_align_result:
        bore_reason reason
    ctypedef struct bore_fit_result:
        bore_pose target_from_source
        double scale
        bore_reason reason
    const char *bore_align_method_name(bore_align_method)
    bore_align_options bore_align_defaults()
    bore_status bore_align(bore_points, bore_points, const bore_align_options *,
                           bore_align_result *)
    bore_status bore_fit(bore_points, bore_points, const bore_align_options *, bore_fit_result *)

cdef extern from "<boresight/register.h>" nogil:
    ctypedef enum bore_register_method:
        BORE_REGISTER_GICP, BORE_REGISTER_PLANE, BORE_REGISTER_POINT
    ctypedef struct bore_register_options:
        const bore_pose *init
        double voxel_m, max_distance_m
        bore_register_method method
        bore_features features
        bore_compute compute
    ctypedef struct bore_register_result:
        bore_reason reason
    ctypedef struct bore_target
    bore_register_options bore_register_defaults()
    bore_status bore_register(const bore_cloud *, const bore_cloud *,
                              const bore_register_options *, bore_register_result *)
    bore_status bore_target_create(const bore_cloud *, const bore_register_options *,
                                   bore_target **, bore_reason *)
    void bore_target_destroy(bore_target *)
    size_t bore_target_save(const bore_target *, void *)
    bore_status bore_target_load(const void *, size_t, bore_target **, bore_reason *)
    bore_status bore_register_to(const bore_cloud *, const bore_target *,
                                 const bore_register_options *, bore_register_result *)
    bore_status bore_target_distances(const bore_target *, bore_points, bore_pose,
                                      double max_distance_m, const bore_compute *,
                                      float *distances_m, bore_reason *)

cdef extern from "<boresight/describe.h>" nogil:
    ctypedef enum bore_member_kind:
        BORE_MEMBER_TEXT, BORE_MEMBER_NUMBER, BORE_MEMBER_COUNT, BORE_MEMBER_VECTOR,
        BORE_MEMBER_POSE, BORE_MEMBER_COVARIANCE, BORE_MEMBER_UNOBSERVABLE, BORE_MEMBER_STAMP,
        BORE_MEMBER_FLAG, BORE_MEMBER_MATRIX, BORE_MEMBER_DERIVED
    ctypedef struct bore_description
    ctypedef struct bore_value:
        const char *text
        const double *numbers
        const bore_description *description
        const void *records
        size_t rows, columns, row_bytes
    ctypedef struct bore_member:
        const char *name
        bore_member_kind kind
        size_t offset
        bore_value (*derive)(const void *) noexcept nogil
    ctypedef struct bore_frame_names:
        const char *source
        const char *target
    ctypedef struct bore_description:
        const bore_member *members
        size_t member_count
        void (*summarize)(const void *, bore_status, bore_frame_names, FILE *) noexcept nogil
    c_bool bore_status_has_result(bore_status)
    const bore_description bore_align_description
    const bore_description bore_register_description

cdef extern from "<boresight/report.h>" nogil:
    ctypedef struct bore_register_call:
        bore_frame_names names
        const bore_cloud *source
        const bore_cloud *target
        const bore_register_options *options
        const bore_register_result *result
        bore_status status
    ctypedef struct bore_align_call:
        bore_frame_names names
        bore_points source, target
        const bore_align_result *result
        bore_status status
    bore_status bore_report_register(const char *path, const bore_register_call *, bore_reason *)
    bore_status bore_report_align(const char *path, const bore_align_call *, bore_reason *)

cdef extern from "<boresight/io.h>" nogil:
    ctypedef struct bore_storage
    ctypedef enum bore_type:
        pass
    ctypedef struct bore_field:
        const char *name
        bore_type type
        size_t width
        const void *data
        ptrdiff_t point_stride, value_stride
    ctypedef struct bore_cloud_data:
        bore_cloud cloud
        bore_quat view_rotation
        const bore_field *fields
        size_t field_count, grid_rows
        const char *format
        bore_reason left_out
        bore_storage *storage
    ctypedef struct bore_write_cloud_result:
        bore_reason left_out, reason
    ctypedef struct bore_match_list:
        bore_points source, target
        const double *weights
        bore_storage *storage
    ctypedef struct bore_weight_list:
        const double *values
        size_t count
        bore_storage *storage
    void bore_storage_destroy(bore_storage *)
    void bore_watch_files(c_bool (*should_stop)(void *user) noexcept nogil, void *user)
    const char *bore_type_name(bore_type)
    bore_status bore_read_cloud(const char *path, bore_cloud_data *, bore_reason *)
    bore_status bore_write_cloud(const char *path, const char *format, const bore_cloud_data *,
                                 bore_write_cloud_result *)
    bore_status bore_cloud_data_move(bore_cloud_data *, bore_pose, bore_reason *)
    bore_status bore_read_matches(const char *path, bore_match_list *, bore_reason *)
    bore_status bore_read_weights(const char *path, bore_weight_list *, bore_reason *)
    bore_status bore_read_transform(const char *path, bore_pose *, bore_reason *)
    bore_status bore_write_transform(const char *path, const char *name, bore_pose, bore_reason *)

cdef extern from "<boresight/sim.h>" nogil:
    ctypedef enum bore_scene_kind:
        BORE_SCENE_ROOM, BORE_SCENE_STREET, BORE_SCENE_PLANE, BORE_SCENE_CORRIDOR,
        BORE_SCENE_TUNNEL
    ctypedef enum bore_scanner_kind:
        BORE_SCANNER_LIDAR, BORE_SCANNER_DEPTH_CAMERA
    ctypedef struct bore_scene:
        bore_scene_kind kind
        uint64_t seed
    ctypedef struct bore_scanner:
        bore_scanner_kind kind
        size_t rays
        double noise_m
    ctypedef struct bore_scan_pair:
        bore_cloud source, target
        bore_pose target_from_source
    bore_status bore_sim_scan_pair(bore_scene, bore_scanner, uint64_t seed, bore_scan_pair *)
    bore_status bore_sim_matches(bore_scene, bore_scanner, double wrong_share, uint64_t seed,
                                 bore_scan_pair *)
    void bore_scan_pair_free(bore_scan_pair *)
