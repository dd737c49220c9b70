# The voxel map, and the steps that prepare its frames.

cdef dict MAP_KINDS = _choices_from(<name_at>bore_map_kind_name)
cdef bore_reason NO_REASON


class MapCensus(Result):
    """What a Map holds.

    kind, voxel_m: as given.
    occupied, free: voxels. In a TSDF, those just behind and just before a surface.
    frames: that were fused.
    points, distant, dropped: sums over those, as in MapFrame.
    isolated: frames that lay far from the one before, and met none of the map.
    conflict: the share of all the frames' points that the finished map denies.
    bytes: that the voxels take.
    """
    __slots__ = ()


_add_members(MapCensus, &bore_map_description)


cdef cnp.ndarray _packed_points(value, str name):
    return np.ascontiguousarray(_rows_of_three(value, name), np.float64)


cdef double _positive_or_zero(value, str name) except -1:
    """None becomes 0, for which the library chooses."""
    if value is not None and not 0 < _number(value, name) < INFINITY:
        raise ValueError(f"{name} is {value}; give a number above zero")
    return value or 0


@cython.final
cdef class Map:
    """Map(voxel_m, *, kind="occupancy", max_range_m=None, keep_all=False, max_bytes=None)

    A sparse grid of log-odds "occupancy", or a "tsdf". Threads take turns at it.

    max_range_m: a return beyond it only clears the space up to there.
    keep_all: fuse a frame however much it contradicts the map. It still raises.
    max_bytes: a frame that would take the voxels past this is refused. By default 2 GiB.
    """
    cdef bore_map *grid
    cdef object lock

    def __cinit__(self, voxel_m, *, kind="occupancy", max_range_m=None, keep_all=False,
                  max_bytes=None):
        cdef bore_map_options options
        cdef bore_reason reason
        options.voxel_m = _length(voxel_m, "voxel_m")
        options.kind = <bore_map_kind>_choice(kind, "kind", MAP_KINDS)
        options.max_range_m = _length_or_zero(max_range_m, "max_range_m")
        options.keeps_all = _flag(keep_all, "keep_all")
        options.max_bytes = 0 if max_bytes is None else _whole(max_bytes, "max_bytes", 1, 2**62)
        self.lock = threading.Lock()
        _check(bore_map_create(&options, &self.grid, &reason), &reason)

    def __dealloc__(self):
        bore_map_destroy(self.grid)

    def __reduce__(self):
        raise TypeError("a Map cannot be pickled; send its surface(), or write() it")

    cdef object add(self, const bore_cloud *scan, const bore_depth_image *depth, pose, noise):
        cdef bore_map_frame frame = bore_map_frame(
            scan, depth, bore_pose_identity(), _positive_or_zero(noise, "noise"))
        cdef bore_map_frame_result added
        if pose is not None:
            _read_pose(pose, "world_from_sensor", &frame.world_from_sensor)
        call = _begin(1)
        with self.lock, nogil:
            status = bore_map_add(self.grid, &frame, &call.compute, &added)
        result = MapFrame(added.points, added.distant, added.dropped, added.conflict,
                          bool(added.is_fused))
        call.finish(status, &added.reason, result)
        return result

    def add_scan(self, scan, world_from_sensor=None, *, noise=None):
        """Fuses a cloud that was seen from its viewpoint or origin, and returns a MapFrame.

        Raises NotTrustworthy if it contradicts the map, or has nothing to fuse. The MapFrame in
        its `result` says whether it was fused all the same.
        noise: the sigma of a range, by default 0.02 m.
        """
        cdef bore_cloud cloud
        _held = _view_scan(scan, "scan", &cloud)
        return self.add(&cloud, NULL, world_from_sensor, noise)

    def add_depth(self, image, camera, world_from_sensor=None, *, unit=None, baseline_m=None,
                  noise=None):
        """Likewise for an (H, W) image of depths or, with baseline_m, of disparities.

        unit: metres, or pixels, for a value of 1. By default 1 for floats, and 0.001 for uint16
            depths.
        noise: the sigma of a depth of 1 m (0.0015 m), or of a disparity (0.25 px).
        """
        array = np.asarray(image)
        if array.dtype.kind == "f":
            image = _floats(image, "image").astype(np.float32, order="C", copy=False)
            if image.ndim != 2:
                raise ValueError(f"image has the shape {image.shape}; it must be (H, W)")
        else:
            image = _pixels(image, "image")
        cdef bore_depth_image depth = bore_depth_image(
            _image_in(image), _camera_in(camera, "camera"),
            _length_or_zero(baseline_m, "baseline_m"), _positive_or_zero(unit, "unit"))
        return self.add(NULL, &depth, world_from_sensor, noise)

    def at(self, points):
        """The Voxels at (N, 3) points."""
        packed = _packed_points(points, "points")
        cdef cnp.ndarray found = np.empty((len(packed), 4))
        cdef const bore_vec3 *point = <bore_vec3 *>cnp.PyArray_DATA(packed)
        cdef double *row = <double *>cnp.PyArray_DATA(found)
        cdef size_t i, count = len(packed)
        with self.lock, nogil:
            for i in range(count):
                voxel = bore_map_at(self.grid, point[i])
                row[0], row[1] = voxel.state, voxel.probability
                row[2], row[3] = voxel.distance_m, voxel.sigma_m
                row += 4
        return Voxels(found[:, 0] == 2, found[:, 0] == 1, *found.T[1:])

    def cast(self, origins, directions, max_range_m=None):
        """The RayHits along (N, 3) directions, from one origin or from one for each."""
        along = _packed_points(directions, "directions")
        starts = _packed_points(np.broadcast_to(origins, (len(along), 3)), "origins")
        cdef double reach_m = _length_or_zero(max_range_m, "max_range_m") or INFINITY
        cdef size_t i, count = len(along)
        found = _empty(cnp.NPY_FLOAT64, count, 2)
        cdef const bore_vec3 *origin = <bore_vec3 *>cnp.PyArray_DATA(starts)
        cdef const bore_vec3 *direction = <bore_vec3 *>cnp.PyArray_DATA(along)
        cdef bore_map_hit *hits = <bore_map_hit *>cnp.PyArray_DATA(found)
        with self.lock, nogil:
            for i in range(count):
                hits[i] = bore_map_cast(self.grid, origin[i], direction[i], reach_m)
        return RayHits(*found.T)

    def census(self):
        """Counts the voxels, as a MapCensus."""
        result = _new_result(MapCensus, &bore_map_description, sizeof(bore_map_census), None, None)
        cdef bore_map_census *census = <bore_map_census *>result.data()
        call = _begin(1)
        with self.lock, nogil:
            census[0] = bore_census_of_map(self.grid)
        _conclude(result, call, BORE_OK, &NO_REASON)
        return result

    def surface(self):
        """A TSDF's Mesh, or the centres of the occupied voxels with no triangles."""
        cdef bore_mesh mesh
        cdef bore_reason reason
        with self.lock, nogil:
            status = bore_map_surface(self.grid, &mesh, &reason)
        _check(status, &reason)
        try:
            triangles = _view(None, mesh.triangles, np.uint32, (mesh.triangle_count, 3), None)
            return Mesh(_copy_doubles(mesh.vertices, mesh.vertex_count, 3), triangles.copy())
        finally:
            bore_mesh_free(&mesh)

    def write(self, path, *, points=False):
        """Writes OctoMap's .bt, a TSDF's mesh as .ply, or the surface's points as a cloud.

        points: leaves the faces out of a TSDF's .ply.
        """
        encoded = _c_string(path, "path")
        cdef const char *c_path = encoded
        cdef c_bool as_points = _flag(points, "points")
        cdef bore_reason reason
        with self.lock, nogil:
            status = bore_write_map(c_path, self.grid, as_points, &reason)
        _check(status, &reason)


def deskew(scan, times_s, stamp_ns, world_from_body, body_from_sensor=None):
    """A moving sensor's points, (N, 3), in its frame as it was at the stamp.

    times_s: of each point, after the stamp. One whose time the Trajectory lacks becomes NaN.
    """
    points = _some_points(scan, "scan")
    times = _packed_doubles(times_s, "times_s", (len(points),))
    cdef bore_timed_scan timed = bore_timed_scan(
        _points_in(points), <double *>cnp.PyArray_DATA(times), _stamp(stamp_ns, "stamp_ns"))
    cdef Trajectory path = _as_trajectory(world_from_body, "world_from_body")
    cdef bore_pose mount = bore_pose_identity()
    if body_from_sensor is not None:
        _read_pose(body_from_sensor, "body_from_sensor", &mount)
    moved = _empty(cnp.NPY_FLOAT64, len(points), 3)
    cdef bore_vec3 *rows = <bore_vec3 *>cnp.PyArray_DATA(moved)
    cdef bore_reason reason
    with nogil:
        status = bore_deskew(&timed, &path.view, mount, rows, &reason)
    _check(status, &reason)
    return moved


def depth_from_disparity(disparity_px, focal_px, baseline_m, *, sigma_px=0.25):
    """The StereoDepth of a rectified pair, for an array of disparities of any shape."""
    cdef cnp.ndarray depths = np.array(_floats(disparity_px, "disparity_px"), np.float64, order="C")
    cdef cnp.ndarray variances = np.empty_like(depths)
    cdef double focal = _positive_or_zero(_number(focal_px, "focal_px"), "focal_px")
    cdef double sigma = _positive_or_zero(_number(sigma_px, "sigma_px"), "sigma_px")
    cdef double baseline = _length(baseline_m, "baseline_m")
    cdef double *depth = <double *>cnp.PyArray_DATA(depths)
    cdef double *variance = <double *>cnp.PyArray_DATA(variances)
    cdef cnp.npy_intp i
    for i in range(cnp.PyArray_SIZE(depths)):
        found = bore_depth_from_disparity(depth[i], sigma, focal, baseline)
        depth[i], variance[i] = found.depth_m, found.variance_m2
    return StereoDepth(depths, variances)
