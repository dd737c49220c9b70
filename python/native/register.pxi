# Scans whose points are not paired.

cdef dict REGISTER_METHODS = {
    "gicp": BORE_REGISTER_GICP, "plane": BORE_REGISTER_PLANE, "point": BORE_REGISTER_POINT}


class RegisterResult(Result):
    """What register() found.

    target_from_source: 4x4; it takes a point of the source into the target's frame.
    overlap: the share of the thinned source that lies on the target's surface.
    rmse_m: that share's distance from the surface.
    voxel_m, max_distance_m: as given or chosen.
    source_dropped, target_dropped: how many points were not finite, or (0, 0, 0).
    covariance, centre_m, position_sigma_m, rotation_sigma_rad, unobservable: see Result.
    """
    __slots__ = ()


_add_members(RegisterResult, &bore_register_description)


@cython.final
cdef class Target:
    """Target(cloud, *, voxel_m=None, device="cpu", threads=None)

    A target that is thinned and indexed once, to register() many sources to, as in scan-to-map.

    It keeps no reference to the cloud, and several threads may use it at once. voxel_m is the
    finest detail used; by default it is chosen from the cloud. With device="cuda" it stays on the
    GPU. It pickles, for other processes, and then arrives on the CPU.
    """
    cdef bore_target *prepared

    def __cinit__(self, cloud, *, voxel_m=None, device="cpu", threads=None):
        cdef bore_cloud scan
        cdef bore_reason reason
        if isinstance(cloud, bytes):  # From __reduce__.
            _check(bore_target_load(<const char *>cloud, len(cloud), &self.prepared, &reason),
                   &reason)
            return
        _held = _view_scan(cloud, "cloud", &scan)
        cdef bore_register_options options = bore_register_defaults()
        options.voxel_m = _length_or_zero(voxel_m, "voxel_m")
        call = _begin(threads)
        options.compute = call.compute
        options.compute.device = _device_of(device)
        with nogil:
            status = bore_target_create(&scan, &options, &self.prepared, &reason)
        call.finish(status, &reason)

    def __dealloc__(self):
        bore_target_destroy(self.prepared)

    def __reduce__(self):
        saved = bytearray(bore_target_save(self.prepared, NULL))
        bore_target_save(self.prepared, <char *>saved)
        return Target, (bytes(saved),)

    def distances(self, source, target_from_source, max_distance_m, *, threads=None):
        """For each source point, once moved, its distance from the target's surface.

        It is measured along the normal of the nearest target point, and is NaN where none lies
        within max_distance_m.
        """
        array = _some_points(source, "source")
        cdef bore_points points = _points_in(array)
        cdef bore_pose pose
        _read_pose(target_from_source, "target_from_source", &pose)
        cdef double reach_m = _length(max_distance_m, "max_distance_m")
        distances_m = _empty(cnp.NPY_FLOAT32, points.count)
        cdef bore_reason reason
        call = _begin(threads)
        with nogil:
            status = bore_target_distances(self.prepared, points, pose, reach_m, &call.compute,
                                           <float *>cnp.PyArray_DATA(distances_m), &reason)
        call.finish(status, &reason)
        return distances_m


cdef const bore_pose *_guess_of(init, bore_pose *room) except? NULL:
    if init is None:
        return NULL
    if isinstance(init, str):
        _choice(init, "init", {"identity": 0})
        room[0] = bore_pose_identity()
    else:
        _read_pose(init, "init", room)
    return room


cdef int _report_register(bytes path, bore_register_call about, _Call call) except -1:
    cdef const char *c_path = path
    cdef bore_reason reason
    with nogil:
        status = bore_report_register(c_path, &about, &reason)
    return call.finish(status, &reason)


def register(source, target, *, init=None, voxel_m=None, max_distance_m=None, method="gicp",
             features="fpfh", report=None, device="cpu", threads=None):
    """Finds target_from_source for two scans whose points are not paired, and judges it.

    Returns a RegisterResult, or raises NotTrustworthy if the scans do not fix the answer or nothing
    fits. The target may be a prepared Target.

    init: a 4x4 guess, or "identity", to refine. Without one, every pose is searched.
    voxel_m: the finest detail used. By default it is chosen from the data.
    max_distance_m: points further apart are no pair. By default it is chosen from the data.
    method: what the refinement minimises: "gicp", "plane" or "point".
    features: what the search matches: "fpfh" or "shot".
    report: the path of an HTML page to write, also about a refusal.
    device: "cpu", or "cuda", which is experimental.
    threads: by default all cores. The result has the same bits at any count.
    """
    cdef bore_cloud source_scan, target_scan
    cdef const bore_target *prepared = NULL
    _held = [_view_scan(source, "source", &source_scan)]
    if not isinstance(target, Target):
        _held.append(_view_scan(target, "target", &target_scan))
    elif voxel_m is not None:
        raise ValueError("a Target has its voxel size already; give voxel_m to Target() instead")
    elif report is not None:
        raise ValueError("a report draws the target's points; pass the cloud instead of a Target")
    else:
        prepared = (<Target>target).prepared

    cdef bore_pose guess
    cdef bore_register_options options = bore_register_defaults()
    options.init = _guess_of(init, &guess)
    options.voxel_m = _length_or_zero(voxel_m, "voxel_m")
    options.max_distance_m = _length_or_zero(max_distance_m, "max_distance_m")
    options.method = <bore_register_method>_choice(method, "method", REGISTER_METHODS)
    options.features = <bore_features>_choice(features, "features", FEATURES)
    page = None if report is None else _c_string(report, "report")
    result = _new_result(RegisterResult, &bore_register_description, sizeof(bore_register_result),
                         source, target)
    cdef bore_register_result *found = <bore_register_result *>result.data()
    call = _begin(threads)
    options.compute = call.compute
    options.compute.device = _device_of(device)
    with nogil:
        if prepared:
            status = bore_register_to(&source_scan, prepared, &options, found)
        else:
            status = bore_register(&source_scan, &target_scan, &options, found)
    _conclude(result, call, status, &found.reason)
    if page is not None and bore_status_has_result(status):
        _report_register(page, bore_register_call(
            names=result.names(), source=&source_scan, target=&target_scan, options=&options,
            result=found, status=status), call)
    call.finish(status, &found.reason, result)
    return result
