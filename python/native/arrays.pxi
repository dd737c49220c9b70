# Between NumPy's arrays and the library's views, vectors and poses.

cdef cnp.ndarray _floats(value, str name):
    """A plain array of float32 or float64: the value itself, wherever it is one."""
    if (cnp.PyArray_CheckExact(value) and cnp.PyArray_ISNOTSWAPPED(value)
            and cnp.PyArray_TYPE(value) in (cnp.NPY_FLOAT64, cnp.NPY_FLOAT32)):
        return value
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} is no array of numbers: {error}") from error
    if array.dtype.kind not in "fiub":
        kind = array.dtype if array.ndim else type(value).__name__
        raise TypeError(f"{name} must be an array of real numbers, not {kind}")
    array = array.astype(np.float32 if array.dtype.char == "f" else np.float64, copy=False)
    # What is masked is missing, and must not count with the value that lies under the mask.
    return np.where(value.mask, np.nan, array) if np.ma.is_masked(value) else array


cdef cnp.ndarray _packed_doubles(value, str name, tuple shape):
    array = _floats(value, name)
    if (<object>array).shape != shape:
        raise ValueError(f"{name} has the shape {(<object>array).shape}; it must be {shape}")
    return cnp.PyArray_FROM_OTF(array, cnp.NPY_FLOAT64, cnp.NPY_ARRAY_IN_ARRAY)


cdef int _read_finite(value, str name, tuple shape, void *doubles) except -1:
    array = _packed_doubles(value, name, shape)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} has a value that is not finite")
    memcpy(doubles, cnp.PyArray_DATA(array), cnp.PyArray_NBYTES(array))
    return 0


cdef int _read_pose(value, str name, bore_pose *pose) except -1:
    cdef bore_reason reason
    rows = _packed_doubles(value, name, (4, 4))
    if bore_pose_from_matrix(<double *>cnp.PyArray_DATA(rows), pose, &reason) != BORE_OK:
        raise ValueError(f"{name}: {_text(reason.text)}")
    return 0


cdef object _xyz_columns(records, str name):
    """A view, if x, y and z are evenly spaced, as in a PointCloud2 message."""
    from numpy.lib.recfunctions import structured_to_unstructured
    if not {"x", "y", "z"} <= set(records.dtype.names):
        raise ValueError(f"{name} has the fields {records.dtype.names}; it needs x, y and z")
    return structured_to_unstructured(records[["x", "y", "z"]])


cdef str _shape_remedy(tuple shape, str name):
    if len(shape) == 2 and shape[0] == 3:
        return f"; if the points are its columns, pass {name}.T"
    if len(shape) == 2 and shape[1] > 3:
        return f"; if x, y and z come first, pass {name}[:, :3]"
    return ""


cdef cnp.ndarray _rows_of_three(value, str name):
    """An array that _points_in() can view, which may be empty."""
    if isinstance(value, Cloud):
        value = (<Cloud>value).points
    elif cnp.PyArray_Check(value) and cnp.PyArray_TYPE(value) == cnp.NPY_VOID and value.dtype.names:
        value = _xyz_columns(value, name)
    elif not cnp.PyArray_Check(value) and isinstance(value, (str, os.PathLike)):
        raise TypeError(f"{name} must be points, not a path; read the file with read_cloud()")
    array = _floats(value, name)
    if cnp.PyArray_NDIM(array) == 2 and cnp.PyArray_DIM(array, 1) == 3:
        return array
    shape = (<object>array).shape
    if len(shape) == 3 and shape[2] == 3:  # An image of points.
        return array.reshape(-1, 3)
    raise ValueError(
        f"{name} has the shape {shape}, but points need (N, 3){_shape_remedy(shape, name)}")


cdef cnp.ndarray _some_points(value, str name):
    array = _rows_of_three(value, name)
    if cnp.PyArray_DIM(array, 0) == 0:
        raise ValueError(f"{name} is empty; give it some points")
    return array


cdef bore_points _points_in(cnp.ndarray array) noexcept:
    """Valid while the caller holds the array."""
    return bore_points(
        data=cnp.PyArray_DATA(array), count=cnp.PyArray_DIM(array, 0),
        precision=BORE_FLOAT32 if cnp.PyArray_TYPE(array) == cnp.NPY_FLOAT32 else BORE_FLOAT64,
        point_stride=cnp.PyArray_STRIDE(array, 0), axis_stride=cnp.PyArray_STRIDE(array, 1))


cdef cnp.ndarray _empty(int type, size_t rows, size_t columns=0):
    """With no columns, it has one dimension."""
    cdef cnp.npy_intp[2] shape = [rows, columns]
    return cnp.PyArray_EMPTY(2 if columns else 1, shape, type, False)


cdef cnp.ndarray _copy_doubles(const void *doubles, size_t rows, size_t columns=0):
    array = _empty(cnp.NPY_FLOAT64, rows, columns)
    memcpy(cnp.PyArray_DATA(array), doubles, cnp.PyArray_NBYTES(array))
    return array


cdef cnp.ndarray _pose_matrix(bore_pose pose):
    matrix = _empty(cnp.NPY_FLOAT64, 4, 4)
    bore_pose_to_matrix(pose, <double *>cnp.PyArray_DATA(matrix))
    return matrix


@cython.internal
cdef class _View:
    """Shows NumPy the library's memory, and keeps its owner alive."""
    cdef readonly dict __array_interface__
    cdef object owner


cdef object _view(owner, const void *data, dtype, tuple shape, tuple strides):
    if not shape[0]:
        return np.empty(shape, dtype)
    cdef _View view = _View()
    view.owner = owner
    view.__array_interface__ = {"version": 3, "data": (<size_t>data, False), "shape": shape,
                                "strides": strides, "typestr": np.dtype(dtype).str}
    return np.asarray(view)


cdef object _view_points(owner, bore_points points):
    return _view(owner, points.data, np.float32 if points.precision == BORE_FLOAT32 else np.float64,
                 (points.count, 3), (points.point_stride, points.axis_stride))
