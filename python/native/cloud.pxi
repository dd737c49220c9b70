# A cloud: NumPy's arrays, with what else the library's bore_cloud_data holds.

cdef dict FIELD_TYPES = _choices_from(<name_at>bore_type_name)


@cython.internal
cdef class _Storage:
    """Owns the memory of what the library returned."""
    cdef bore_storage *storage

    def __dealloc__(self):
        bore_storage_destroy(self.storage)


cdef int _warn(const char *text) except -1:
    if text[0]:
        warnings.warn(_text(text), ReadWarning)
    return 0


cdef _Storage _own(bore_storage *storage):
    """Also passes on what the reader had to tell."""
    cdef _Storage owner = _Storage()
    owner.storage = storage
    _warn(bore_storage_warning(storage))
    return owner


cdef object _field_array(name, values, count):
    label = f"fields[{name!r}]"
    array = np.asarray(values)
    if array.dtype.kind in "bf" and array.dtype.itemsize < 4:  # No file has bool or float16.
        array = array.astype(np.uint8 if array.dtype.kind == "b" else np.float32)
    if not isinstance(name, str) or array.dtype.name not in FIELD_TYPES:
        raise TypeError(f"{label} must be an array of numbers under a name that is text")
    if array.ndim not in (1, 2) or len(array) != count or 0 in array.shape[1:]:
        raise ValueError(f"{label} has the shape {array.shape}; give a value or a row for each of "
                         f"the {count} points")
    return array.astype(array.dtype.name, copy=False)


cdef class Cloud:
    """Cloud(points, fields=None, *, viewpoint_m=None, view_rotation=None, is_map=False,
          grid_rows=0)

    Points, with their other fields and where they were seen from. It shares the given arrays.

    A cloud goes wherever points are asked for. np.asarray(cloud) is its points, and cloud[rows] is
    a cloud of those rows with their fields.

    points: (N, 3), float32 or float64. NaN and (0, 0, 0) mark rays with no return.
    fields: a dict of arrays with a value or a row for each point, such as "intensity".
    viewpoint_m: where the sensor stood. With None, the origin counts if the points look so.
    view_rotation: the quaternion x, y, z, w of cloud_from_sensor, or None.
    is_map: whether it was seen from many places, and so has no viewpoint.
    grid_rows: the height of an organised cloud that is stored by rows, or 0.
    path, format: the file that it was read from and what that was read as, or None.
    left_out: what else that file holds, such as a mesh's faces.
    """
    cdef readonly object points, fields, viewpoint_m, view_rotation, path, format
    cdef readonly bint is_map
    cdef readonly size_t grid_rows
    cdef readonly str left_out
    cdef _Storage las_header  # For a LAS file that is written from it.

    def __init__(self, points, fields=None, *, viewpoint_m=None, view_rotation=None, is_map=False,
                 grid_rows=0):
        cdef bore_quat checked
        if not (fields is None or isinstance(fields, Mapping)):
            raise TypeError(f"fields must be a dict of arrays, not {type(fields).__name__}")
        self.points = _rows_of_three(points, "points")
        self.fields = {name: _field_array(name, values, len(self.points))
                       for name, values in (fields or {}).items()}
        self.is_map = _flag(is_map, "is_map")
        self.grid_rows = _whole(grid_rows, "grid_rows", 0, len(self.points))
        self.left_out = ""
        if viewpoint_m is not None:
            if is_map:
                raise ValueError("a map has no viewpoint; leave out viewpoint_m or is_map")
            _read_finite(viewpoint_m, "viewpoint_m", (3,), &checked)
            self.viewpoint_m = _copy_doubles(&checked, 3)
        if view_rotation is not None:
            _read_quat(view_rotation, "view_rotation", &checked)
            self.view_rotation = _copy_doubles(&checked, 4)

    cdef Cloud with_arrays(self, points, dict fields):
        cdef Cloud cloud = Cloud(points, fields, viewpoint_m=self.viewpoint_m,
                                 view_rotation=self.view_rotation, is_map=self.is_map)
        cloud.left_out, cloud.las_header = self.left_out, self.las_header
        return cloud

    def moved(self, new_from_old):
        """A cloud with the points, the normals and the viewpoint moved by a rigid 4x4 transform.

        Marks for rays with no return stay as they are, and the other fields are shared. float32
        becomes float64 where it would round the new coordinates too much.
        """
        cdef bore_pose pose
        cdef bore_reason reason
        _read_pose(new_from_old, "new_from_old", &pose)
        cdef _CloudData view = _CloudData(self)
        with nogil:
            status = bore_cloud_data_move(&view.data, pose, &reason)
        owner = _own(view.data.storage)
        _check(status, &reason)
        fields = {}
        for i, (name, array) in enumerate(view.arrays.items()):
            is_new = view.data.fields[<size_t>i].data != cnp.PyArray_DATA(array)
            fields[name] = _view_field(owner, &view.data, i) if is_new else array
        cloud = self.with_arrays(_view_points(owner, view.data.cloud.points), fields)
        _take_view(cloud, &view.data)
        return cloud

    @property
    def shape(self):
        """That of the points: (N, 3)."""
        return self.points.shape

    def __len__(self):
        return len(self.points)

    def __array__(self, dtype=None, copy=None):
        if copy is None:  # Which NumPy 1 would not take.
            return np.asarray(self.points, dtype)
        return np.array(self.points, dtype, copy=copy)

    def __getitem__(self, key):
        points = self.points[key]
        if isinstance(key, tuple) or points.shape[1:] != (3,):
            return points
        return self.with_arrays(points, {name: array[key] for name, array in self.fields.items()})

    def __repr__(self):
        fields = f" with {', '.join(self.fields)}" if self.fields else ""
        origin = f", from {self.path!r}" if self.path else ""
        return f"<Cloud of {len(self)} {self.points.dtype} points{fields}{origin}>"

    def __reduce__(self):
        lost = self.las_header and "the LAS header, with any coordinate system (lost in a pickle)"
        left_out = ", ".join(filter(None, (self.left_out, lost)))
        return Cloud, (self.points, self.fields), (
            self.viewpoint_m, self.view_rotation, self.is_map, self.grid_rows, self.path,
            self.format, left_out)

    def __setstate__(self, state):
        (self.viewpoint_m, self.view_rotation, self.is_map, self.grid_rows, self.path, self.format,
         self.left_out) = state


cdef Cloud _as_cloud(value, str name):
    points = _some_points(value, name)
    return value if isinstance(value, Cloud) else Cloud(points)


cdef bytes _frame_name(value, bytes otherwise):
    if isinstance(value, Cloud) and (<Cloud>value).path:
        return os.fsencode((<Cloud>value).path)
    return otherwise


cdef cnp.ndarray _view_scan(value, str name, bore_cloud *scan):
    """Returns the array that the caller must hold while it uses `scan`."""
    points = _some_points(value, name)
    scan[0] = _scan_of(points, value if isinstance(value, Cloud) else None)
    return points


cdef bore_cloud _scan_of(cnp.ndarray points, Cloud cloud) except *:
    cdef bore_cloud scan = bore_cloud(
        points=_points_in(points), viewpoint_kind=BORE_VIEWPOINT_UNKNOWN,
        viewpoint_m=bore_vec3(0, 0, 0))
    if cloud is not None and cloud.is_map:
        scan.viewpoint_kind = BORE_VIEWPOINT_NONE
    elif cloud is not None and cloud.viewpoint_m is not None:
        scan.viewpoint_kind = BORE_VIEWPOINT_KNOWN
        _read_finite(cloud.viewpoint_m, "viewpoint_m", (3,), &scan.viewpoint_m)
    return scan


@cython.internal
cdef class _CloudData:
    """A cloud as the library takes it, with everything that its views point to."""
    cdef bore_cloud_data data
    cdef object points, names, table
    cdef dict arrays

    def __init__(self, Cloud cloud not None):
        self.points = _rows_of_three(cloud, "cloud")
        self.data.cloud = _scan_of(self.points, cloud)
        if cloud.view_rotation is not None:
            _read_quat(cloud.view_rotation, "view_rotation", &self.data.view_rotation)
        self.data.grid_rows = cloud.grid_rows
        left_out = cloud.left_out.encode()[:sizeof(self.data.left_out.text) - 1]
        memcpy(self.data.left_out.text, <const char *>left_out, len(left_out))

        # The dict is the user's to change, so it is checked again.
        self.arrays = {name: _field_array(name, values, len(self.points))
                       for name, values in cloud.fields.items()}
        self.names = [_c_string(name, "a name in fields") for name in self.arrays]
        self.table = np.empty(len(self.arrays) * sizeof(bore_field), np.uint8)
        cdef bore_field *fields = <bore_field *>cnp.PyArray_DATA(self.table)
        for i, array in enumerate(self.arrays.values()):
            fields[<size_t>i] = bore_field(
                name=<bytes>self.names[i], type=FIELD_TYPES[array.dtype.name],
                width=array.shape[1] if array.ndim == 2 else 1, data=cnp.PyArray_DATA(array),
                point_stride=array.strides[0], value_stride=array.strides[array.ndim - 1])
        self.data.fields, self.data.field_count = fields, len(self.arrays)


cdef object _view_field(owner, const bore_cloud_data *data, size_t index):
    cdef const bore_field *field = &data.fields[index]
    array = _view(owner, field.data, _text(bore_type_name(field.type)),
                  (data.cloud.points.count, field.width), (field.point_stride, field.value_stride))
    return array[:, 0] if field.width == 1 else array


cdef int _take_view(Cloud cloud, const bore_cloud_data *data) except -1:
    known = data.cloud.viewpoint_kind == BORE_VIEWPOINT_KNOWN
    cloud.viewpoint_m = _copy_doubles(&data.cloud.viewpoint_m, 3) if known else None
    cloud.is_map = data.cloud.viewpoint_kind == BORE_VIEWPOINT_NONE
    rotation = _copy_doubles(&data.view_rotation, 4)
    cloud.view_rotation = rotation if rotation.any() else None
    cloud.grid_rows = data.grid_rows
    return 0
