# Where a LiDAR is against a camera.

class LidarResult(Result):
    """What calibrate_lidar() or calibrate_lidar_pairs() found.

    camera_from_lidar: 4x4.
    method: "targetless", "board" or "pairs". The figures of the other two are zero.
    scenes, scenes_used, points: what was given, and what the answer rests on.
    left_out: the numbers of the scenes whose board was not found in both sensors, or had moved.
    rmse_m, rmse_px: of the boards' points from their planes, and of the pairs from their pixels.
    significance, edge_significance, intensity_significance: by how many deviations the match
        stands above chance, with both cues and with each alone.
    rival: the significance of the next best rotation, as a share of this one's.
    agreement: the share of random halves of the scenes that find the same rotation.
    guessed: along how many directions the translation is mostly the guess's.
    covariance, centre_m, position_sigma_m, rotation_sigma_rad, unobservable: see Result.
    """
    __slots__ = ()

    @property
    def left_out(self):
        return (<Result?>self).values["left_out"]


_add_members(LidarResult, &bore_lidar_description, ("left_out",))


cdef Result _new_lidar_result(bore_lidar_call *about, Camera camera):
    result = _new_result(
        LidarResult, &bore_lidar_description, sizeof(bore_lidar_result), None, None)
    result.source_name, result.target_name = b"the LiDAR", b"the camera"
    result.values = {"left_out": []}
    memset(about, 0, sizeof(bore_lidar_call))
    about.names, about.camera = result.names(), &camera.camera
    about.result = <bore_lidar_result *>result.data()
    return result


cdef Result _finish_lidar(Result result, _Call call, const bore_lidar_call *about, bytes page):
    cdef bore_reason reason
    _conclude(result, call, about.status, &about.result.reason)
    if page is not None and bore_status_has_result(about.status):
        _check(bore_report_lidar(page, about, &reason), &reason)
    call.finish(about.status, &about.result.reason, result)
    return result


cdef tuple _view_lidar_scene(pair, bore_lidar_scene *scene):
    """Returns what the caller must hold while it uses `scene`."""
    if not isinstance(pair, (tuple, list)) or len(pair) != 2:
        raise TypeError("scenes must be a list of pairs, such as [(cloud, image)]")
    cdef _CloudData view = _CloudData(_as_cloud(pair[0], "a scene's cloud"))
    pixels = _pixels(pair[1], "a scene's image")
    cdef bore_reason reason
    status = bore_cloud_data_intensity(&view.data, &scene.intensity, &reason)
    owner = _own(view.data.storage)
    _check(status, &reason)
    scene.points, scene.image = view.data.cloud.points, _image_in(pixels)
    return view, pixels, owner


def calibrate_lidar(scenes, Camera camera not None, *, init=None, board=None, report=None,
                    threads=None):
    """Finds camera_from_lidar from a list of (cloud, image), each taken while nothing moved.

    Returns a LidarResult, or raises NotTrustworthy. A Cloud's field of intensity is used if it has
    one. Give one of these:

    init: a 4x4 camera_from_lidar within 3 degrees. Any scene with edges and paint will then do.
    board: what both sensors see, at three or more tilts. It needs no guess.
    report: the path of an HTML page to write, also about a refusal.
    """
    if init is None and board is None:
        raise ValueError("give a rough camera_from_lidar as init, or a board that both sensors see")
    pairs = list(scenes)
    cdef size_t i, count = len(pairs)
    room = _empty(cnp.NPY_UINT8, (count + 1) * sizeof(bore_lidar_scene))
    cdef bore_lidar_scene *views = <bore_lidar_scene *>cnp.PyArray_DATA(room)
    for i in range(count):
        pairs[i] = _view_lidar_scene(pairs[i], &views[i])
    cdef bore_lidar_call about
    result = _new_lidar_result(&about, camera)
    about.scenes, about.scene_count = views, count
    cdef bore_pose guess
    if init is not None:
        _read_pose(init, "init", &guess)
        about.guess = &guess
    cdef Board target = None if board is None else _board(board)
    cdef bytes page = None if report is None else _c_string(report, "report")
    cdef cnp.ndarray used = np.ones(count, np.bool_)
    cdef c_bool *flags = <c_bool *>cnp.PyArray_DATA(used)
    cdef bore_lidar_result *found = <bore_lidar_result *>about.result
    call = _begin(threads)
    with nogil:
        if target is None:
            about.status = bore_calibrate_lidar(
                views, count, about.camera, guess, &call.compute, found)
        else:
            about.status = bore_calibrate_lidar_pictures(
                views, count, about.camera, &target.board, &call.compute, flags, found)
    result.values["left_out"] = np.flatnonzero(~used).tolist()
    return _finish_lidar(result, call, &about, page)


def calibrate_lidar_pairs(points, pixels, Camera camera not None, *, report=None, threads=None):
    """The LidarResult of four or more of a scan's points (N, 3) and the pixel of each (N, 2).

    Wrong pairs are found and left out. report: as for calibrate_lidar().
    """
    picked, seen = _some_points(points, "points"), _rows_of(pixels, "pixels", 2)
    cdef bore_lidar_call about
    result = _new_lidar_result(&about, camera)
    about.points_m, about.pixels = _points_in(picked), <bore_vec2 *>cnp.PyArray_DATA(seen)
    if <size_t>cnp.PyArray_SIZE(seen) != 2 * about.points_m.count:
        raise ValueError(f"there are {about.points_m.count} points, but "
                         f"{cnp.PyArray_SIZE(seen) // 2} pixels; give one pixel for each point")
    cdef bytes page = None if report is None else _c_string(report, "report")
    call = _begin(threads)
    with nogil:
        about.status = bore_calibrate_lidar_pairs(about.points_m, about.pixels, about.camera,
                                                  &call.compute, <bore_lidar_result *>about.result)
    return _finish_lidar(result, call, &about, page)


def simulate_lidar(Camera camera not None, board=None, *, count=1, rings=32, seed=1):
    """LidarScenes: `count` scans of streets with their images, or of a board held in a room."""
    cdef Board target = None if board is None else _board(board)
    cdef const bore_board *shown = NULL if target is None else &target.board
    cdef bore_spinning_lidar lidar = bore_sim_lidar(_whole(rings, "rings", 2, 128))
    cdef uint64_t draw = _whole(seed, "seed", 0, 2**64 - 1)
    cdef cnp.ndarray xyz, intensity, image
    cdef bore_lidar_take take
    cdef bore_reason reason
    scenes = []
    for view in range(_whole(count, "count", 1, 1000)):
        xyz = _empty(cnp.NPY_FLOAT32, lidar.rings * lidar.columns, 3)
        intensity = _empty(cnp.NPY_FLOAT32, lidar.rings * lidar.columns)
        image = np.zeros((camera.camera.height, camera.camera.width), np.uint8)
        take = bore_lidar_take(<float *>cnp.PyArray_DATA(xyz), <float *>cnp.PyArray_DATA(intensity),
                               0, <cnp.uint8_t *>cnp.PyArray_DATA(image))
        _check(bore_sim_lidar_take(&camera.camera, lidar, shown, view, draw, &take, &reason),
               &reason)
        scenes.append((Cloud(xyz[:take.count], {"intensity": intensity[:take.count]}), image))
    return LidarScenes(scenes, _pose_matrix(bore_sim_lidar_mount(draw)))
