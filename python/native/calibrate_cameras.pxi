# Camera calibration.

cdef dict MODELS = _choices_from(<name_at>bore_model_name)


class CalibrateCamerasResult(Result):
    """What calibrate_cameras() found.

    rig: the cameras as a Rig, with all else of the one given. None unless the status is "ok".
    cameras: for each, its name, model, fx, fy, cx, cy, distortion, sigmas, covariance,
        camera_from_first, rms_px, heldout_rms_px and more, as in the command's JSON.
    views: for each, its camera, image, use, reordered, rms_px and camera_from_board.
    images: what came of each file, if folders were given.
    rms_px, heldout_rms_px: over all cameras; the second on views left out of the fit.
    sigma_inflation: how much the views' disagreement widened the uncertainty.
    board_shape, board_error_m: how much of the board was fitted, and how far it is off.
    unobservable: the camera and the kind of each part that the views leave free.
    """
    __slots__ = ()

    @property
    def rig(self):
        return (<Result?>self).values["rig"]

    @property
    def images(self):
        return (<Result?>self).values["images"]


_add_members(CalibrateCamerasResult, &bore_calibrate_cameras_description, ("rig", "images"))


@cython.internal
@cython.final
cdef class _CameraViews:
    """The input of a calibration, with all that it points to."""
    cdef bore_camera_views input
    cdef bore_camera_setup[BORE_MAX_CALIBRATED_CAMERAS] setups
    cdef list held, images

    cdef int show(self, const bore_view *views, size_t count, size_t camera_count) except -1:
        if camera_count > BORE_MAX_CALIBRATED_CAMERAS:
            raise ValueError(f"there are {camera_count} cameras; "
                             f"give up to {BORE_MAX_CALIBRATED_CAMERAS} at a time")
        self.input.views, self.input.view_count = views, count
        self.input.cameras, self.input.camera_count = self.setups, camera_count
        return 0

    cdef int search(self, list folders, Board board, _Call call) except -1:
        cdef bore_detect_files_result found
        self.held.append(_detect_files(folders, board, call, False, &found))
        self.images = _searched_images(&found)
        self.show(found.views.views, found.views.count, found.views.camera_count)
        for c in range(found.views.camera_count):
            camera = found.views.cameras[c]
            self.setups[c] = bore_camera_setup(camera.name, camera.width, camera.height, NULL, NULL)
        return 0

    cdef int take(self, list views, image_size) except -1:
        cdef _Views given = _Views(views)
        self.held.append(given)
        self.show(given.views, given.count, given.camera_count)
        if image_size is None:
            return 0
        sizes = [image_size] * given.camera_count if np.ndim(image_size) < 2 else image_size
        if len(sizes) != given.camera_count:
            raise ValueError(f"image_size has {len(sizes)} sizes for {given.camera_count} cameras")
        for c in range(given.camera_count):
            _read_size(sizes[c], "image_size", &self.setups[c].width, &self.setups[c].height)
        return 0

    cdef int hold(self, list cameras) except -1:
        if len(cameras) != self.input.camera_count:
            raise ValueError(f"cameras has {len(cameras)} lenses for {self.input.camera_count} "
                             "cameras; give None for one that is not known")
        self.held.append(cameras)
        for c in range(self.input.camera_count):
            if cameras[c] is not None:
                self.setups[c].known = _camera_in(cameras[c], "each of cameras")
        return 0


cdef _CameraViews _camera_views(views, Board board, image_size, _Call call):
    cdef _CameraViews given = _CameraViews()
    given.input.board, given.held, given.images = &board.board, [board], []
    path_types = (str, bytes, os.PathLike)
    items = [views] if isinstance(views, path_types) else list(views)
    if not items or not isinstance(items[0], path_types):
        given.take(items, image_size)
    elif image_size is None:
        given.search(items, board, call)
    else:
        raise ValueError("pictures have their own size; image_size is for views, as from "
                         "read_views(path)")
    return given


@cython.internal
@cython.final
cdef class _CalibrationMemory:
    """Releases what a result points to, when the result goes."""
    cdef bytes memory

    def __dealloc__(self):
        if self.memory is not None:
            bore_calibrate_cameras_release(<bore_calibrate_cameras_result *><char *>self.memory)


cdef int _finish_calibration(Result result, Rig rig, bytes page) except -1:
    cdef const bore_calibrate_cameras_result *found = (
        <const bore_calibrate_cameras_result *>result.data())
    cdef bore_reason reason
    if result.code == BORE_OK:
        _check(bore_rig_store_cameras(&rig.rig, found, &reason), &reason)
        result.values["rig"] = rig
    if page is not None:
        _check(bore_report_cameras(page, found, result.code, &reason), &reason)
    return 0


def calibrate_cameras(views, board, *, image_size=None, model="auto", skew=False,
                      exact_board=False, cameras=None, rig=None, refit=False, report=None,
                      threads=None):
    """Fits the lenses and mounts of one or more cameras to their views of a board, with no guess.

    `views` is a folder of pictures for each camera, or else a sequence of View. Returns a
    CalibrateCamerasResult, or raises NotTrustworthy if the views do not fix the answer.

    image_size: for Views, (width, height), or one for each camera.
    model: "radtan", "pinhole", "radial", "kannala-brandt", "rational", "eucm", "double-sphere" or
        "mei". By default, the plainest of those that predict best.
    skew: also fits the skew of the pixel grid.
    exact_board: trusts the board's description, and never fits its shape.
    cameras: for each camera a Camera to hold fixed, or None.
    rig: a Rig to add to a copy of. Cameras that it names keep their lenses, unless `refit` is set.
    report: the path of an HTML page to write, also about a refusal.
    """
    cdef bore_calibrate_cameras_options options
    memset(&options, 0, sizeof(options))
    options.model = <bore_model>_choice(model, "model", MODELS)
    options.skew, options.refit = _flag(skew, "skew"), _flag(refit, "refit")
    options.exact_board = _flag(exact_board, "exact_board")
    if rig is not None:
        _rig_in(rig, "rig")
    cdef Rig own_rig = Rig(() if rig is None else rig.sensors.values())
    options.rig = &own_rig.rig
    page = None if report is None else _c_string(report, "report")
    call = _begin(threads)
    options.compute = call.compute
    cdef _CameraViews given = _camera_views(views, _board(board), image_size, call)
    if cameras is not None:
        given.hold(list(cameras))

    result = _new_result(CalibrateCamerasResult, &bore_calibrate_cameras_description,
                         sizeof(bore_calibrate_cameras_result), None, None)
    cdef _CalibrationMemory owner = _CalibrationMemory()
    owner.memory = result.memory
    result.values = {"rig": None, "images": given.images, "owner": owner}
    cdef bore_calibrate_cameras_result *found = <bore_calibrate_cameras_result *>result.data()
    with nogil:
        status = bore_calibrate_cameras(&given.input, &options, found)
    _conclude(result, call, status, &found.reason)
    if bore_status_has_result(status):
        _finish_calibration(result, own_rig, page)
        for index in range(found.camera_count):
            bore_rig_note_topic(&own_rig.rig, found.cameras[index].name,
                                given.input.cameras[index].name)
    call.finish(status, &found.reason, result)
    return result
