# Images, boards and detection.
from libc.stdint cimport uint32_t, uint64_t

from c cimport *
from c_rig cimport bore_camera

cdef extern from "<boresight/board.h>" nogil:
    ctypedef enum bore_board_kind:
        BORE_BOARD_POINTS
    ctypedef struct bore_board:
        bore_board_kind kind
        const bore_vec3 *points_m
        size_t point_count
    ctypedef struct bore_view:
        size_t camera, instant, count
        const uint32_t *ids
        const bore_vec2 *pixels
        const char *name
    bore_status bore_board_check(const bore_board *, bore_reason *)
    size_t bore_board_corner_count(const bore_board *)
    bore_vec3 bore_board_corner(const bore_board *, size_t)

cdef extern from "<boresight/image.h>" nogil:
    ctypedef struct bore_image:
        const void *data
        size_t width, height, channels, bits
        ptrdiff_t row_stride

cdef extern from "<boresight/pictures.h>" nogil:
    ctypedef struct bore_image_data:
        bore_image image
        bore_storage *storage
    ctypedef enum bore_image_reading:
        BORE_READ_AS_STORED
    bore_status bore_read_image(const char *, bore_image_reading, bore_image_data *, bore_reason *)
    bore_status bore_write_image(const char *, const bore_image *, bore_reason *)

    ctypedef struct bore_board_data:
        bore_board board
        bore_storage *storage
    bore_status bore_read_board(const char *, bore_board_data *, bore_reason *)
    bore_reason bore_board_text(const bore_board *)
    bore_status bore_write_board(const char *, const bore_board *, bore_reason *)

    ctypedef struct bore_view_camera:
        const char *name
        size_t width, height
    ctypedef struct bore_view_list:
        const bore_view *views
        size_t count
        const bore_view_camera *cameras
        size_t camera_count, instant_count
        bore_storage *storage
    bore_status bore_read_views(const char *, bore_view_list *, bore_reason *)
    bore_status bore_write_views(const char *, const bore_view *, size_t, bore_reason *)

    ctypedef struct bore_searched_image:
        const char *path
        size_t camera, width, height, corners
        const char *note
    ctypedef struct bore_detect_files_options:
        bore_compute compute
        c_bool keeps_other_sizes
    ctypedef struct bore_detect_files_result:
        bore_view_list views
        const bore_searched_image *images
        size_t image_count
        bore_reason reason
    bore_status bore_detect_files(const char **, size_t, const bore_board *,
                                  const bore_detect_files_options *, bore_detect_files_result *)

cdef extern from "<boresight/detect.h>" nogil:
    ctypedef struct bore_detect_result:
        size_t count
        bore_reason miss, reason
    bore_status bore_detect(const bore_image *, const bore_board *, const bore_compute *,
                            uint32_t *, bore_vec2 *, bore_detect_result *)

cdef extern from "<boresight/sim_board.h>" nogil:
    ctypedef struct bore_exposure:
        double blur_px, noise
    bore_exposure bore_sim_exposure()
    bore_status bore_sim_picture(const bore_camera *, const bore_board *, bore_pose, bore_exposure,
                                 uint64_t, unsigned char *, bore_reason *)
