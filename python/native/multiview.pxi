# What several cameras see together, and combining several sensors' estimates.

class TriangulateResult(Result):
    """What triangulate() found.

    positions_m, covariances: (N, 3) and (N, 3, 3), in the frame of camera 0. NaN unless "ok".
    statuses: for each point, "ok", "too_few_views", "parallel", "behind" or "inconsistent".
    points, too_few_views, parallel, behind, inconsistent: how many have each status.
    rejected: (N, cameras), the views that were left out.
    cameras: for each, its name, rows, rejected, and is_wrong if it disagrees throughout.
    rmse_px, noise_px: the distance of the pixels from their points' images, and their deviation.
    two_view_points, knock_m_rad: how many points have only two views, and how far they move,
        unseen, for each radian that one camera turns towards the other.
    includes_rig: whether the rig states an uncertainty, which the covariances then include.
    """
    __slots__ = ()


class RigPoseResult(PoseResult):
    """What solve_rig_pose() found: the PoseResult of camera 0.

    cameras: for each, its name, rows, rejected, and is_wrong if it disagrees throughout.
    """
    __slots__ = ()


class CombineResult(Result):
    """What combine() found.

    positions_m, covariances: (N, 3) and (N, 3, 3). NaN where the sensors do not agree.
    rejected: (N, sensors), the estimates that were left out.
    combined, inconsistent: how many objects have a position, and how many have no majority.
    dropped: how many estimates were not finite, or had no sound covariance.
    sensors: for each, its name, rows, rejected, and is_wrong if it disagrees throughout.
    offset_m, scatter_ratio: the most that a sensor is off the others, and how many times more than
        they state its estimates scatter. The covariances include both.
    independent: as given.
    """
    __slots__ = ()


def _stored(name):
    return property(lambda result: (<Result?>result).values[name])


def _add_arrays(result_class, *names):
    for name in names:
        setattr(result_class, name, _stored(name))
    result_class._names += names


_add_members(TriangulateResult, &bore_triangulate_description)
_add_arrays(TriangulateResult, "positions_m", "covariances", "statuses", "rejected")
_add_members(RigPoseResult, &bore_rig_pose_description, ("inlier_mask",))
_add_members(CombineResult, &bore_combine_description)
_add_arrays(CombineResult, "positions_m", "covariances", "rejected")

cdef object POINT_STATUSES = np.array(list(_choices_from(<name_at>bore_point_status_name)), object)


cdef void *_room(Result result, str name, size_t count, size_t size) except NULL:
    """Zeros that last as long as the result."""
    array = result.values[name] = np.zeros((count + 1) * size, np.uint8)
    return cnp.PyArray_DATA(array)


cdef Result _new_rig_result(result_class, const bore_description *description, size_t size, Rig rig,
                            bore_rig *copy):
    """Also copies the rig, which another thread may change during the call."""
    result = _new_result(result_class, description, size, None, None)
    result.values = {}
    copy.count = rig.rig.count
    copy.sensors = <bore_sensor *>_room(result, "_rig", copy.count, sizeof(bore_sensor))
    memcpy(copy.sensors, rig.rig.sensors, copy.count * sizeof(bore_sensor))
    return result


cdef int _store_positions(Result result, const bore_vec3 *first, size_t count,
                          size_t stride) except -1:
    """Each position is followed by its covariance."""
    owner = result.values["_rows"]
    result.values["positions_m"] = _view(owner, first, np.float64, (count, 3), (stride, 8))
    result.values["covariances"] = _view(
        owner, first + 1, np.float64, (count, 3, 3), (stride, 24, 8))
    return 0


def triangulate(pixels, Rig rig not None, *, noise_px=None, report=None, threads=None):
    """Finds points from their pixels (N, cameras, 2), with NaN where a camera did not see one.

    Views and whole cameras that disagree are left out. Returns a TriangulateResult, or raises
    NotTrustworthy if no point is found, most rays do not meet, or the cameras disagree.

    noise_px: the deviation of a pixel's coordinates. By default it is learnt from the residuals.
    report: the path of an HTML page to write, also about a refusal.
    """
    seen = _rows_of(pixels, "pixels", 2)
    cdef bore_rig sensors
    result = _new_rig_result(TriangulateResult, &bore_triangulate_description,
                             sizeof(bore_triangulate_result), rig, &sensors)
    result.source_name = b"the pixels"
    cdef size_t width = bore_rig_camera_count(&sensors)
    shape = (<object>seen).shape
    if shape[1:] != (width, 2):
        raise ValueError(f"pixels has the shape {shape}; for this rig it must be (N, {width}, 2)")
    cdef bore_point_views views
    views.count, views.pixels = shape[0], <bore_vec2 *>cnp.PyArray_DATA(seen)
    rejected = result.values["rejected"] = np.zeros(shape[:2], np.bool_)
    views.rejected = <c_bool *>cnp.PyArray_DATA(rejected)
    views.points = <bore_triangulated *>_room(
        result, "_rows", views.count, sizeof(bore_triangulated))
    views.cameras = <bore_sensor_verdict *>_room(
        result, "_verdicts", width, sizeof(bore_sensor_verdict))
    cdef bore_triangulate_options options
    options.noise_px = _pixels_or_zero(noise_px, "noise_px")
    cdef bytes page = None if report is None else _c_string(report, "report")
    cdef bore_triangulate_result *found = <bore_triangulate_result *>result.data()
    call = _begin(threads)
    options.compute = call.compute
    with nogil:
        status = bore_triangulate(&sensors, &views, &options, found)
    _conclude(result, call, status, &found.reason)
    _store_positions(result, &views.points.position_m, views.count, sizeof(bore_triangulated))
    result.values["statuses"] = POINT_STATUSES[_view(
        None, &views.points.status, np.intc, (views.count,), (sizeof(bore_triangulated),))]
    cdef bore_triangulate_call about = bore_triangulate_call(
        result.names(), &sensors, &views, found, status)
    cdef bore_reason reason
    if page is not None and bore_status_has_result(status):
        _check(bore_report_triangulate(page, &about, &reason), &reason)
    call.finish(status, &found.reason, result)
    return result


def solve_rig_pose(object_points, pixels, cameras, Rig rig not None, *, threshold_px=None,
                   noise_px=None, report=None, threads=None):
    """solve_pose() with all cameras of a rig at once, as a RigPoseResult for camera 0.

    cameras: (N,), the camera that saw each row, counted from 0.
    """
    points = _some_points(object_points, "object_points")
    seen = _rows_of(pixels, "pixels", 2)
    cdef bore_rig_sightings rows
    rows.points_m, rows.pixels = _points_in(points), <bore_vec2 *>cnp.PyArray_DATA(seen)
    cdef size_t count = rows.points_m.count
    given = _packed_doubles(cameras, "cameras", (count,))
    if <size_t>cnp.PyArray_SIZE(seen) != 2 * count or not np.all(given == np.floor(given)):
        raise ValueError(f"give one pixel, and a camera's number, for each of {count} points")
    indices = given.astype(np.int64)
    rows.camera_of_row = <int64_t *>cnp.PyArray_DATA(indices)
    cdef bore_rig sensors
    result = _new_rig_result(RigPoseResult, &bore_rig_pose_description,
                             sizeof(bore_rig_pose_result), rig, &sensors)
    result.source_name = b"the object"
    rows.cameras = <bore_sensor_verdict *>_room(
        result, "_verdicts", sensors.count, sizeof(bore_sensor_verdict))
    cdef bore_pose_options options = bore_pose_defaults()
    options.threshold_px = _pixels_or_zero(threshold_px, "threshold_px")
    options.noise_px = _pixels_or_zero(noise_px, "noise_px")
    mask = result.values["inlier_mask"] = np.zeros(count, np.bool_)
    options.inlier_mask = <c_bool *>cnp.PyArray_DATA(mask)
    cdef bytes page = None if report is None else _c_string(report, "report")
    cdef bore_rig_pose_result *found = <bore_rig_pose_result *>result.data()
    call = _begin(threads)
    options.compute = call.compute
    with nogil:
        status = bore_solve_rig_pose(&sensors, &rows, &options, found)
    _conclude(result, call, status, &found.pose.reason)
    cdef bore_rig_pose_call about = bore_rig_pose_call(
        result.names(), &sensors, &rows, found, status)
    cdef bore_reason reason
    if page is not None and bore_status_has_result(status):
        _check(bore_report_rig_pose(page, &about, &reason), &reason)
    call.finish(status, &found.pose.reason, result)
    return result


def combine(positions_m, covariances, *, independent=False, report=None, threads=None):
    """Makes one position of each object from several sensors' estimates of it, in one frame.

    positions_m: (N, sensors, 3), with NaN where a sensor has none. covariances: (N, sensors, 3, 3).
    independent: the sensors share no error, so their information adds up. By default it is their
        covariance intersection, which holds for any correlation.
    Returns a CombineResult, or raises NotTrustworthy if the sensors disagree about most objects.
    """
    given = _rows_of(positions_m, "positions_m", 3)
    shape = (<object>given).shape
    if len(shape) != 3:
        raise ValueError(f"positions_m has the shape {shape}; it must be (N, sensors, 3)")
    spreads = _packed_doubles(covariances, "covariances", shape + (3,))
    is_given = ~np.isnan(given).all(axis=2)
    estimates = np.hstack([given[is_given], spreads[is_given].reshape(-1, 9)])
    objects, sensors = np.argwhere(is_given).T.astype(np.int64, order="C")
    result = _new_result(CombineResult, &bore_combine_description, sizeof(bore_combine_result),
                         None, None)
    result.source_name, result.values = b"the arrays", {}
    cdef bore_estimates rows
    rows.count, rows.object_count, rows.sensor_count = len(estimates), shape[0], shape[1]
    rows.estimates = <bore_position *>cnp.PyArray_DATA(estimates)
    rows.object_of_row = <int64_t *>cnp.PyArray_DATA(objects)
    rows.sensor_of_row = <int64_t *>cnp.PyArray_DATA(sensors)
    is_rejected = np.zeros(rows.count, np.bool_)
    rows.rejected = <c_bool *>cnp.PyArray_DATA(is_rejected)
    rows.objects = <bore_combined *>_room(result, "_rows", rows.object_count, sizeof(bore_combined))
    rows.sensors = <bore_sensor_verdict *>_room(
        result, "_verdicts", rows.sensor_count, sizeof(bore_sensor_verdict))
    for i in range(rows.sensor_count):
        _read_name(f"sensor {i}", "name", rows.sensors[i].name)
    cdef bore_combine_options options
    options.independent = _flag(independent, "independent")
    cdef bytes page = None if report is None else _c_string(report, "report")
    cdef bore_combine_result *found = <bore_combine_result *>result.data()
    call = _begin(threads)
    options.compute = call.compute
    with nogil:
        status = bore_combine(&rows, &options, found)
    _conclude(result, call, status, &found.reason)
    _store_positions(result, &rows.objects.estimate.position_m, shape[0], sizeof(bore_combined))
    result.values["rejected"] = np.zeros_like(is_given)
    result.values["rejected"][is_given] = is_rejected
    cdef bore_combine_call about = bore_combine_call(result.names(), &rows, found, status)
    cdef bore_reason reason
    if page is not None and bore_status_has_result(status):
        _check(bore_report_combine(page, &about, &reason), &reason)
    call.finish(status, &found.reason, result)
    return result
