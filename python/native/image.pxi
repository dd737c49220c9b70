# Images.

cdef cnp.ndarray _pixels(value, str name):
    """An array that _image_in() can view: the value itself, if its rows are packed."""
    if isinstance(value, (str, bytes, os.PathLike)):
        raise TypeError(f"{name} must be pixels, not a path; read the file with read_image()")
    array = np.asarray(value)
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise TypeError(f"{name} must be an array of uint8 or uint16, not {array.dtype}")
    if not (array.ndim == 2 or array.ndim == 3 and array.shape[2] in (1, 3, 4)) or not array.size:
        raise ValueError(
            f"{name} has the shape {array.shape}; it must be (H, W), (H, W, 3) or (H, W, 4)")
    row = array[0]
    if array.dtype.isnative and row.flags.c_contiguous and abs(array.strides[0]) >= row.nbytes:
        return array
    return np.array(array, array.dtype.newbyteorder("="), order="C")


cdef bore_image _image_in(cnp.ndarray array) noexcept:
    """Valid while the caller holds the array."""
    return bore_image(
        data=cnp.PyArray_DATA(array), width=cnp.PyArray_DIM(array, 1),
        height=cnp.PyArray_DIM(array, 0),
        channels=cnp.PyArray_DIM(array, 2) if cnp.PyArray_NDIM(array) == 3 else 1,
        bits=8 * cnp.PyArray_ITEMSIZE(array), row_stride=cnp.PyArray_STRIDE(array, 0))


cdef object _view_image(const bore_image_data *data):
    cdef bore_image image = data.image
    shape = (image.height, image.width) + ((image.channels,) if image.channels > 1 else ())
    return _view(_own(data.storage), image.data, f"uint{image.bits}", shape, None)


def read_image(path):
    """Reads PNG, JPEG, PGM, PPM or BMP as (H, W) grey or (H, W, 3) RGB, of uint8 or uint16.

    Rows stay as the sensor gave them, whatever turn EXIF asks for. Alpha is dropped.
    """
    encoded = _c_string(path, "path")
    cdef const char *c_path = encoded
    cdef bore_image_data data
    cdef bore_reason reason
    with nogil:
        status = bore_read_image(c_path, BORE_READ_AS_STORED, &data, &reason)
    _check(status, &reason)
    return _view_image(&data)


def write_image(path, image):
    """Writes grey, RGB or RGBA pixels, whole or not at all, in the format of the extension.

    A format that cannot hold the image's bits or channels raises ValueError. PNG holds them all.
    """
    encoded, pixels = _c_string(path, "path"), _pixels(image, "image")
    cdef const char *c_path = encoded
    cdef bore_image view = _image_in(pixels)
    cdef bore_reason reason
    with nogil:
        status = bore_write_image(c_path, &view, &reason)
    _check(status, &reason)
