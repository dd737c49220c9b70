# Poses from points and their pixels.

class PoseResult(Result):
    """What solve_pose() or solve_tag() found.

    camera_from_object: 4x4.
    inliers, rmse_px: how many rows the fit used, and how far they lie from their points' images.
    inlier_mask: for each row, whether the fit used it.
    alternative, alternative_rmse_px: the second best pose, or the same again if there is none.
    ambiguity: the odds that the alternative is right. 0 is a clear choice, and 1 is none.
    noise_px, threshold_px: as given or found.
    dropped: how many rows were not finite, or repeated another.
    covariance, centre_m, position_sigma_m, rotation_sigma_rad, unobservable: see Result.
    """
    __slots__ = ()

    @property
    def inlier_mask(self):
        return (<Result?>self).values["inlier_mask"]


_add_members(PoseResult, &bore_pose_description, ("inlier_mask",))


cdef double _pixels_or_zero(value, str name) except -1:
    """None becomes 0, for which the library looks at the data."""
    if value is None:
        return 0
    if not _number(value, name) > 0:
        raise ValueError(f"{name} is {value}; give a number of pixels above zero")
    return value


cdef bore_tag_size _rectangle(size_m) except *:
    if type(size_m) is float or np.ndim(size_m) == 0:
        side_m = _length(size_m, "size_m")
        return bore_tag_size(side_m, side_m)
    if np.shape(size_m) != (2,):
        raise ValueError(f"size_m is {size_m!r}; give a side, or (width, height)")
    return bore_tag_size(_length(size_m[0], "size_m"), _length(size_m[1], "size_m"))


cdef cnp.ndarray _tag_corners(value):
    corners = _rows_of(value, "corners", 2)
    cdef int axes = cnp.PyArray_NDIM(corners)
    if axes == 3 and cnp.PyArray_DIM(corners, 0) == 4 and cnp.PyArray_DIM(corners, 1) == 1:
        return corners.reshape(4, 2)
    if axes < 2 or cnp.PyArray_DIM(corners, axes - 2) != 4:
        raise ValueError(f"corners has the shape {(<object>corners).shape}; a tag needs (4, 2)")
    return corners


cdef Result _new_pose_result(cnp.ndarray mask):
    result = _new_result(PoseResult, &bore_pose_description, sizeof(bore_pose_result), None, None)
    result.source_name, result.target_name = b"the object", b"the camera"
    result.values = {"inlier_mask": mask}
    return result


cdef object _set_lens_covariance(covariance, Camera camera, bore_pose_options *options):
    """Returns the memory, which must outlive the options."""
    if covariance is None:
        return None
    padded = _padded_intrinsics(covariance, "lens_covariance", &camera.camera)
    if not np.isfinite(padded).all() or (padded.diagonal() < 0).any():
        raise ValueError("lens_covariance is not finite, or has a negative variance")
    options.lens_covariance = <bore_intrinsics_covariance *>cnp.PyArray_DATA(padded)
    return padded


def solve_pose(object_points, pixels, Camera camera not None, *, threshold_px=None, noise_px=None,
               lens_covariance=None, shutter=None, report=None, threads=None):
    """Finds camera_from_object from four or more points (N, 3) and their pixels (N, 2).

    The points may be flat or not, and wrong rows are found and left out. Returns a PoseResult, or
    raises NotTrustworthy if the rows do not fix the answer or nothing fits.

    threshold_px: pixels further off are wrong. By default it is found from the data, and with
        infinity every row counts.
    noise_px: the deviation of a pixel's coordinates. By default it is learnt from the residuals.
    lens_covariance: a Sensor's intrinsics_covariance, which then enters the pose's.
    shutter: a rolling Shutter to undo first.
    report: the path of an HTML page to write, also about a refusal.
    """
    points = _some_points(object_points, "object_points")
    if shutter is not None:
        pixels = correct_shutter(pixels, camera, shutter)
    seen = _rows_of(pixels, "pixels", 2)
    cdef bore_pose_call about
    about.points_m, about.pixels = _points_in(points), <bore_vec2 *>cnp.PyArray_DATA(seen)
    about.camera = &camera.camera
    if <size_t>cnp.PyArray_SIZE(seen) != 2 * about.points_m.count:
        raise ValueError(f"there are {about.points_m.count} object_points, but "
                         f"{cnp.PyArray_SIZE(seen) // 2} pixels; give one pixel for each point")
    cdef bore_pose_options options = bore_pose_defaults()
    options.threshold_px = _pixels_or_zero(threshold_px, "threshold_px")
    options.noise_px = _pixels_or_zero(noise_px, "noise_px")
    _lens = _set_lens_covariance(lens_covariance, camera, &options)
    cdef bytes page = None if report is None else _c_string(report, "report")
    mask = _empty(cnp.NPY_BOOL, about.points_m.count)
    options.inlier_mask = <c_bool *>cnp.PyArray_DATA(mask)
    result = _new_pose_result(mask)
    cdef bore_pose_result *found = <bore_pose_result *>result.data()
    call = _begin(threads)
    options.compute = call.compute
    with nogil:
        status = bore_solve_pose(about.points_m, about.pixels, about.camera, &options, found)
    _conclude(result, call, status, &found.reason)
    cdef bore_reason reason
    if page is not None and bore_status_has_result(status):
        about.names, about.result, about.status = result.names(), found, status
        _check(bore_report_pose(page, &about, &reason), &reason)
    call.finish(status, &found.reason, result)
    return result


def solve_tag(corners, Camera camera not None, size_m, *, noise_px=None):
    """The PoseResult of one tag, from its corners (4, 2): bottom left, top left, top right and
    bottom right. The tag's origin is its centre, with x right, y up and z out of its face.

    size_m: the side, or (width, height). noise_px: as for solve_pose().
    Corners that are crossed, collinear, missing or seen from behind raise ValueError.
    """
    seen = _tag_corners(corners)
    if cnp.PyArray_SIZE(seen) != 8:
        raise ValueError("corners holds several tags; use solve_tags()")
    result = _new_pose_result(np.ones(4, np.bool_))
    cdef bore_pose_result *found = <bore_pose_result *>result.data()
    call = _begin(1)
    status = bore_solve_tag(<bore_vec2 *>cnp.PyArray_DATA(seen), &camera.camera,
                            _rectangle(size_m), _pixels_or_zero(noise_px, "noise_px"), found)
    _conclude(result, call, status, &found.reason)
    call.finish(status, &found.reason, result)
    return result


cdef void _store_pose(cnp.ndarray matrices, size_t index, bore_pose pose, bint is_valid) noexcept:
    cdef double *rows = <double *>cnp.PyArray_DATA(matrices) + 16 * index
    bore_pose_to_matrix(pose, rows)
    if not is_valid:
        for i in range(16):
            rows[i] = NAN


cdef object _tag_poses(const bore_tag_pose *poses, size_t count):
    cdef cnp.ndarray best = np.empty((count, 4, 4)), other = np.empty((count, 4, 4))
    cdef cnp.ndarray covariance = np.empty((count, 6, 6)), figures = np.empty((5, count))
    cdef double *figure = <double *>cnp.PyArray_DATA(figures)
    valid = _empty(cnp.NPY_BOOL, count)
    cdef size_t i
    for i in range(count):
        (<c_bool *>cnp.PyArray_DATA(valid))[i] = poses[i].status == BORE_OK
        _store_pose(best, i, poses[i].camera_from_object, poses[i].status == BORE_OK)
        _store_pose(other, i, poses[i].alternative, poses[i].status == BORE_OK)
        (<bore_mat6 *>cnp.PyArray_DATA(covariance))[i] = poses[i].covariance
        figure[i] = poses[i].position_sigma_m
        figure[count + i] = poses[i].rotation_sigma_rad
        figure[2 * count + i] = poses[i].rmse_px
        figure[3 * count + i] = poses[i].alternative_rmse_px
        figure[4 * count + i] = poses[i].ambiguity
    return TagPoses(valid, best, other, covariance, *figures)


cdef cnp.ndarray _tag_numbers(ids, size_t count):
    if np.shape(ids) != (count,):
        raise ValueError(f"ids has the shape {np.shape(ids)}; give one for each of {count} rows")
    return np.unique(ids, return_inverse=True)[1].astype(np.int64)


def solve_tags(corners, Camera camera not None, size_m, *, ids=None, noise_px=None,
               lens_covariance=None, report=None, threads=None):
    """solve_tag() for corners (N, 4, 2), as TagPoses. A bad row gets NaN, and the rest go on.

    ids: which tag each row shows, for rows in the order of time. An ambiguous row then takes the
        tilt that its tag had before.
    lens_covariance: as for solve_pose().
    """
    seen = _tag_corners(corners)
    cdef size_t count = cnp.PyArray_SIZE(seen) // 8
    cdef bore_tag_rows rows = bore_tag_rows(
        <bore_vec2 *>cnp.PyArray_DATA(seen), count, NULL, _rectangle(size_m))
    if ids is not None:
        tag_numbers = _tag_numbers(ids, count)
        rows.ids = <int64_t *>cnp.PyArray_DATA(tag_numbers)
    cdef bore_pose_options options = bore_pose_defaults()
    options.noise_px = _pixels_or_zero(noise_px, "noise_px")
    _lens = _set_lens_covariance(lens_covariance, camera, &options)
    cdef bytes page = None if report is None else _c_string(report, "report")
    room = _empty(cnp.NPY_UINT8, count * sizeof(bore_tag_pose))
    cdef bore_tag_pose *poses = <bore_tag_pose *>cnp.PyArray_DATA(room)
    cdef bore_tags_result found
    cdef bore_tags_call about
    about.names = bore_frame_names(source=b"the corners", target=b"the camera")
    about.corners, about.poses, about.result = rows.corners, poses, &found
    call = _begin(threads)
    options.compute = call.compute
    with nogil:
        about.status = bore_solve_tags(&rows, &camera.camera, &options, poses, &found)
    # A frame with no good tag is no error in a stream.
    call.finish(BORE_OK if found.skipped == count else about.status, &found.reason)
    cdef bore_reason reason
    if page is not None:
        _check(bore_report_tags(page, &about, &reason), &reason)
    return _tag_poses(poses, count)


def ippe(corners, Camera camera not None, size_m):
    """Both poses of a tag in closed form, as an Ippe: quicker than solve_tag(), but not refined
    and with no covariance. Bad corners (4, 2) raise ValueError, and among (N, 4, 2) give NaN.
    """
    seen = _tag_corners(corners)
    cdef const bore_vec2 *pixels = <bore_vec2 *>cnp.PyArray_DATA(seen)
    cdef bore_tag_size tag = _rectangle(size_m)
    cdef bore_ippe_result found
    if cnp.PyArray_NDIM(seen) == 2:
        _check(bore_ippe_tag(pixels, &camera.camera, tag, &found), &found.reason)
        return tuple.__new__(Ippe, (_pose_matrix(found.camera_from_object),
                                    _pose_matrix(found.alternative), found.ambiguity))
    shape = (<object>seen).shape[:-2]
    cdef cnp.ndarray best = np.empty(shape + (4, 4)), other = np.empty(shape + (4, 4))
    cdef cnp.ndarray ambiguity = np.empty(shape)
    cdef size_t i
    memset(&found, 0, sizeof(found))
    for i in range(<size_t>cnp.PyArray_SIZE(ambiguity)):
        is_valid = bore_ippe_tag(pixels + 4 * i, &camera.camera, tag, &found) == BORE_OK
        _store_pose(best, i, found.camera_from_object, is_valid)
        _store_pose(other, i, found.alternative, is_valid)
        (<double *>cnp.PyArray_DATA(ambiguity))[i] = found.ambiguity if is_valid else NAN
    return Ippe(best, other, ambiguity)


def p3p(object_points, rays):
    """Each camera_from_object that puts three points (3, 3) on their rays (3, 3): (K, 4, 4), with K
    from 0 to 4. The rays may have any length; Camera.unproject() gives them.
    """
    cdef bore_vec3[3] points, units
    cdef bore_pose[4] poses
    _read_finite(object_points, "object_points", (3, 3), points)
    given = _packed_doubles(rays, "rays", (3, 3))
    lengths = np.linalg.norm(given, axis=1, keepdims=True)
    if not lengths.all():
        raise ValueError("a ray has no length")
    _read_finite(given / lengths, "rays", (3, 3), units)
    cdef size_t i, count = bore_p3p(points, units, poses)
    cdef cnp.ndarray matrices = np.empty((count, 4, 4))
    for i in range(count):
        _store_pose(matrices, i, poses[i], True)
    return matrices
