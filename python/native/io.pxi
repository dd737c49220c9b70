# Files.

cdef Cloud _view_cloud(const bore_cloud_data *data, path):
    owner = _own(data.storage)
    cdef Cloud cloud = Cloud(_view_points(owner, data.cloud.points))
    for i in range(data.field_count):
        name = os.fsdecode(<bytes>data.fields[i].name)
        while name in cloud.fields:
            name += "_"
        cloud.fields[name] = _view_field(owner, data, i)
    _take_view(cloud, data)
    cloud.path, cloud.format = path, _text(data.format)
    cloud.left_out = _text(data.left_out.text)
    if cloud.format == "las":
        cloud.las_header = owner
    return cloud


def read_cloud(path):
    """Reads PLY, PCD, LAS, KITTI or nuScenes .bin, PTS, or a text table such as XYZ or CSV.

    The Cloud has the file's precision, its other fields and its viewpoint. It is in metres, also
    where LAS states feet. Content that cannot be used, such as LAS in degrees, raises ValueError,
    and a file that cannot be read OSError.
    """
    encoded = _c_string(path, "path")
    cdef const char *c_path = encoded
    cdef bore_cloud_data data
    cdef bore_reason reason
    with nogil:
        status = bore_read_cloud(c_path, &data, &reason)
    _check(status, &reason)
    return _view_cloud(&data, os.fsdecode(encoded))


def write_cloud(path, cloud, *, format=None):
    """Writes a Cloud, or plain points, whole or not at all.

    The format is chosen by the extension, or is "ply", "ply-ascii", "pcd", "pcd-ascii",
    "pcd-compressed", "las", "nuscenes", "kitti", "csv", "pts" or "xyz". One that would round the
    coordinates by more than 0.05 mm raises ValueError. If it cannot hold something else, such as a
    field, the warning DataLeftOut names that.
    """
    encoded = _c_string(path, "path")
    format_name = None if format is None else _c_string(format, "format")
    cdef const char *c_path = encoded
    cdef const char *c_format = NULL
    if format_name is not None:
        c_format = format_name
    cdef Cloud whole = cloud if isinstance(cloud, Cloud) else _as_cloud(cloud, "cloud")
    cdef _CloudData view = _CloudData(whole)
    if whole.las_header is not None:
        view.data.storage = whole.las_header.storage
    cdef bore_write_cloud_result written
    with nogil:
        status = bore_write_cloud(c_path, c_format, &view.data, &written)
    _check(status, &written.reason)
    if written.left_out.text[0]:
        warnings.warn(f"{os.fsdecode(encoded)} lacks {_text(written.left_out.text)}", DataLeftOut)


def read_matches(path):
    """Reads a table with the columns sx, sy, sz, tx, ty, tz and perhaps weight, as Matches."""
    encoded = _c_string(path, "path")
    cdef const char *c_path = encoded
    cdef bore_match_list matches
    cdef bore_reason reason
    with nogil:
        status = bore_read_matches(c_path, &matches, &reason)
    _check(status, &reason)
    owner = _own(matches.storage)
    weights = _copy_doubles(matches.weights, matches.source.count) if matches.weights else None
    source, target = _view_points(owner, matches.source), _view_points(owner, matches.target)
    return Matches(source, target, weights)


def read_weights(path):
    """Reads one column or one row of numbers, or the column of a table that is named weight."""
    encoded = _c_string(path, "path")
    cdef const char *c_path = encoded
    cdef bore_weight_list weights
    cdef bore_reason reason
    with nogil:
        status = bore_read_weights(c_path, &weights, &reason)
    _check(status, &reason)
    return _view(_own(weights.storage), weights.values, np.float64, (weights.count,), None)


def read_transform(path):
    """Reads one rigid transform, as a 4x4 matrix.

    The file holds 3 or 4 rows of 4; one row of 12 or 16; x y z qx qy qz qw, perhaps after a stamp;
    or the JSON of a command.
    """
    encoded = _c_string(path, "path")
    cdef const char *c_path = encoded
    cdef bore_pose pose
    cdef bore_reason reason
    with nogil:
        status = bore_read_transform(c_path, &pose, &reason)
    _check(status, &reason)
    return _pose_matrix(pose)


def write_transform(path, transform, *, name="target_from_source"):
    """Writes a rigid 4x4 transform with every digit. In a .json file it stands under the name."""
    encoded, key = _c_string(path, "path"), _c_string(name, "name")
    cdef const char *c_path = encoded
    cdef const char *c_key = key
    cdef bore_pose pose
    cdef bore_reason reason
    _read_pose(transform, "transform", &pose)
    with nogil:
        status = bore_write_transform(c_path, c_key, pose, &reason)
    _check(status, &reason)
