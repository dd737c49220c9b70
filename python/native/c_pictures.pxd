# Images, boards and detection.
from c cimport *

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
