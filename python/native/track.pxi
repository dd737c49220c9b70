# Armor plates.

cdef dict TRACK_METHODS = _choices_from(<name_at>bore_track_method_name)
cdef dict PLATE_TYPES = _choices_from(<name_at>bore_plate_type_name)
cdef dict DRIVES = _choices_from(<name_at>bore_drive_name)


cdef int _set_number(value, str name, double *option) except -1:
    if value is not None:
        option[0] = _number(value, name)
    return 0


cdef int _read_shape(value, bore_plate_shape *shape) except -1:
    given = PlateShape(*value)
    _set_number(given.width_m, "width_m", &shape.width_m)
    _set_number(given.height_m, "height_m", &shape.height_m)
    _set_number(given.tilt_rad, "tilt_rad", &shape.tilt_rad)
    _set_number(given.radius_m, "radius_m", &shape.radius_m)
    if given.plates is not None:
        shape.count = _whole(given.plates, "plates", 0, 2**31)
    return 0


cdef int _read_window(given, bore_window_options *window) except -1:
    if not isinstance(given, Window):
        raise TypeError(f"window must be a Window, not {type(given).__name__}")
    if given.frames is not None:
        window.frames = _whole(given.frames, "frames", 0, 2**31)
    window.refine_translation = _flag(given.refine_translation, "refine_translation")
    _set_number(given.yaw_cauchy_px, "yaw_cauchy_px", &window.yaw_cauchy_px)
    _set_number(given.yaw_limit_rad, "yaw_limit_rad", &window.yaw_limit_rad)
    _set_number(given.jump_m, "jump_m", &window.jump_m)
    _set_number(given.translation_cauchy_px, "translation_cauchy_px", &window.translation_cauchy_px)
    _set_number(given.translation_limit_m, "translation_limit_m", &window.translation_limit_m)
    return 0


cdef cnp.ndarray _detections(corners, types, ids):
    """The memory of a bore_plate_detection for each row."""
    array = _floats(corners, "corners")
    shape = (<object>array).shape
    cdef size_t count = cnp.PyArray_SIZE(array) // 8, i
    if count and shape[-2:] != (4, 2) or cnp.PyArray_SIZE(array) % 8:
        raise ValueError(f"corners has the shape {shape}; it must be (N, 4, 2)")
    pixels = _packed_doubles(array, "corners", shape)
    types = [types] * count if isinstance(types, str) else types
    ids = [ids] * count if np.ndim(ids) == 0 else ids
    if len(types) != count or len(ids) != count:
        raise ValueError(f"there are {count} plates, {len(types)} types and {len(ids)} ids")
    memory = _empty(cnp.NPY_UINT8, count * sizeof(bore_plate_detection))
    cdef bore_plate_detection *rows = <bore_plate_detection *>cnp.PyArray_DATA(memory)
    for i, (name, number) in enumerate(zip(types, ids)):
        memcpy(rows[i].corners, <double *>cnp.PyArray_DATA(pixels) + 8 * i, sizeof(rows.corners))
        rows[i].type = PLATE_TYPES.get(str(name).lower(), BORE_PLATE_TYPES)
        rows[i].id = _whole(number, "an id", -2**63, 2**63 - 1)
    return memory


cdef object _plate_from(const bore_plate *plate):
    return Plate(_pose_matrix(plate.world_from_plate), _copy_doubles(&plate.covariance, 6, 6),
                 plate.yaw_rad, plate.yaw_sigma_rad)


cdef object _vehicle_from(const bore_vehicle *vehicle):
    return Vehicle(
        _copy_doubles(&vehicle.centre_m, 3), vehicle.yaw_rad,
        _copy_doubles(&vehicle.velocity_m_s, 3), vehicle.yaw_rate_rad_s,
        _copy_doubles(vehicle.radii_m, 2), vehicle.height_step_m, vehicle.bar_length_m,
        _copy_doubles(vehicle.plates_m, 4, 3),
        _copy_doubles(vehicle.covariance, BORE_VEHICLE_VALUES, BORE_VEHICLE_VALUES))


cdef object _estimate_from(const bore_plate_estimate *estimate, bint is_filter):
    return PlateEstimate(
        _text(estimate.skipped) if estimate.skipped else None, _plate_from(&estimate.plate),
        _vehicle_from(&estimate.vehicle) if is_filter and not estimate.skipped else None,
        estimate.track, estimate.plate_index, estimate.frames_seen, bool(estimate.is_contested),
        _copy_doubles(estimate.residuals_px, 4, 2))


@cython.final
cdef class Tracker:
    """Follows armor plates frame by frame. The world's z is up.

    method: "vehicle", a filter of the whole vehicle; "frame", yaw and position from one frame;
        "window", one yaw for the last few frames; or "ippe".
    ahead_s: each estimate is for this long after its frame.
    gimbal_from_camera: a 4x4, or "forward" for an upright camera that looks along the x of a gimbal
        whose z is up. By default the poses are the camera's own.
    mount_covariance: the 6x6 of that mount, as Rig.covariance() gives it. By default a degree is
        presumed of a mount that is square to the gimbal's axes, and a quarter of any other.
    clock_sigma_s: how far the attitudes may be early or late, as Rig.time_offset() gives it. By
        default tens of milliseconds, until the gimbal's swings show less.
    shapes: a PlateShape, or just (width_m, height_m), for any of "small", "large" and "outpost".
    anticlockwise: whether the corners run anticlockwise in the image.
    frame: "camera" holds the plates' tilt against the camera, and not against gravity.
    lost_s: a target that is unseen for this long is forgotten. By default 0.5.
    window: a Window.
    """
    cdef bore_tracker *tracker
    cdef bore_camera camera
    cdef bore_track_options options

    def __init__(self, Camera camera not None, *, method="vehicle", ahead_s=0.0,
                 gimbal_from_camera=None, mount_covariance=None, clock_sigma_s=None, shapes=None,
                 anticlockwise=False, frame="world", lost_s=None, window=None):
        if self.tracker:
            raise TypeError("a Tracker cannot be changed; make a new one")
        cdef bore_track_options options = bore_track_defaults()
        options.simd = _begin(1).compute.simd
        options.method = <bore_track_method>_choice(method, "method", TRACK_METHODS)
        options.ahead_s = _number(ahead_s, "ahead_s")
        options.anticlockwise = _flag(anticlockwise, "anticlockwise")
        options.tilt_in_camera = _choice(frame, "frame", {"world": 0, "camera": 1})
        _set_number(clock_sigma_s, "clock_sigma_s", &options.clock_sigma_s)
        _set_number(lost_s, "lost_s", &options.lost_s)
        if isinstance(gimbal_from_camera, str):
            _choice(gimbal_from_camera, "gimbal_from_camera", {"forward": 0})
            options.gimbal_from_camera = bore_forward_mount()
        elif gimbal_from_camera is not None:
            _read_pose(gimbal_from_camera, "gimbal_from_camera", &options.gimbal_from_camera)
        if mount_covariance is not None:
            _read_finite(mount_covariance, "mount_covariance", (6, 6), &options.mount_covariance)
        if not (shapes is None or isinstance(shapes, Mapping)):
            raise TypeError('shapes must name their types, as in {"small": (0.135, 0.055)}')
        for name, shape in (shapes or {}).items():
            _read_shape(shape, &options.shapes[_choice(name, "a plate's type", PLATE_TYPES)])
        if window is not None:
            _read_window(window, &options.window)
        cdef bore_reason reason
        self.camera, self.options = camera.camera, options
        _check(bore_tracker_create(&self.camera, &options, &self.tracker, &reason), &reason)

    def __dealloc__(self):
        bore_tracker_destroy(self.tracker)

    cdef bore_tracker *handle(self) except NULL:
        if not self.tracker:
            raise TypeError("this Tracker was never set up")
        return self.tracker

    def update(self, stamp_ns, corners, world_from_gimbal=None, *, types="small", ids=0):
        """Takes one frame, which may be empty, and returns a PlateEstimate for each detection.

        corners: (N, 4, 2), the light bars' ends, clockwise from any one of them.
        world_from_gimbal: a 4x4, or a 3x3 attitude. With none, the world is the camera's, with x
            forward and z up.
        types, ids: as in Plates.

        A bad detection is skipped, and its estimate says why. A frame that is out of order raises
        ValueError. NotTrustworthy, whose result is the estimates, says that most recent detections
        cannot be such plates. After either, the tracker goes on.
        """
        cdef bore_pose pose
        cdef bore_track_frame frame
        cdef bore_plate_estimate[32] estimates
        cdef bore_reason reason
        memory = _detections(corners, types, ids)
        frame = bore_track_frame(_stamp(stamp_ns, "stamp_ns"), NULL,
                                 <bore_plate_detection *>cnp.PyArray_DATA(memory),
                                 cnp.PyArray_SIZE(memory) // sizeof(bore_plate_detection))
        if frame.count > sizeof(estimates) // sizeof(bore_plate_estimate):
            raise ValueError(f"a frame has at most {BORE_MOST_DETECTIONS} plates")
        if world_from_gimbal is not None:
            if np.shape(world_from_gimbal) == (3, 3):
                pose = bore_pose(_rotation(world_from_gimbal), bore_vec3(0, 0, 0))
            else:
                _read_pose(world_from_gimbal, "world_from_gimbal", &pose)
            frame.world_from_gimbal = &pose
        status = bore_tracker_update(self.handle(), &frame, estimates, &reason)
        cdef bint is_filter = self.options.method == BORE_TRACK_VEHICLE
        found = [_estimate_from(&estimates[i], is_filter) for i in range(frame.count)]
        _check(status, &reason, found)
        return found

    def predict(self, track, stamp_ns):
        """A Forecast of a track, at or after its last frame; None if it is lost by then."""
        cdef bore_vehicle_forecast forecast
        if self.options.method != BORE_TRACK_VEHICLE:
            raise ValueError('only the method "vehicle" knows the motion, and so can predict')
        if not bore_tracker_predict(self.handle(), _whole(track, "track", 0, 2**63),
                                    _stamp(stamp_ns, "stamp_ns"), &forecast):
            return None
        return Forecast(_vehicle_from(&forecast.vehicle),
                        [_plate_from(&forecast.plates[p]) for p in range(forecast.plate_count)])


class TrackResult(Result):
    """What track() found. The figures of yaw include the vehicle's real motion.

    estimates: a record for each row, whose fields are the columns of `boresight track`, such as
        estimates["yaw"]. A row that was skipped is NaN.
    rows, frames, skipped: counts. skipped_rows: the reason for each skip, by the row's index.
    tracks: how many lasted for three frames or more.
    rmse_px: of the corners from the estimates'.
    yaw_std_rad, yaw_step_p95_rad: a plate's spread, and its change from frame to frame.
    yaw_sigma_rad, position_sigma_m, yaw_rate_rad_s, bar_length_m: medians over the rows.
    """
    __slots__ = ()

    @property
    def estimates(self):
        return (<Result?>self).values["estimates"]

    @property
    def skipped_rows(self):
        return (<Result?>self).values["skipped_rows"]


_add_members(TrackResult, &bore_track_description, ("estimates", "skipped_rows"))


cdef dict _rows_from(cnp.ndarray memory, size_t count):
    cdef const bore_track_row *rows = <bore_track_row *>cnp.PyArray_DATA(memory)
    offsets = {}
    while bore_track_column_at(len(offsets)):
        column = bore_track_column_at(len(offsets))
        offsets[_text(column.name)] = column.offset
    layout = np.dtype({"names": list(offsets), "formats": [np.float64] * len(offsets),
                       "offsets": list(offsets.values()), "itemsize": sizeof(bore_track_row)})
    return {"estimates": memory.view(layout).astype([(name, np.float64) for name in offsets]),
            "skipped_rows": {i: _text(rows[i].skipped) for i in range(count) if rows[i].skipped}}


def track(plates, camera, *, report=None, **options):
    """Runs a Tracker over recorded Plates, causally, and returns a TrackResult.

    It raises NotTrustworthy, naming the cause, if the plates' size, the corners' order or the
    attitudes' convention is wrong. The options are those of Tracker.

    report: the path of an HTML page to write, also about a refusal.
    """
    if not isinstance(plates, Plates):
        raise TypeError(f"plates must be Plates, not {type(plates).__name__}; see read_plates()")
    cdef Tracker setup = Tracker(camera, **options)
    page = None if report is None else _c_string(report, "report")
    detections = _detections(plates.corners, plates.types, plates.ids)
    cdef size_t count = cnp.PyArray_SIZE(detections) // sizeof(bore_plate_detection)
    stamps = _stamps(plates.stamps_ns, "stamps_ns", count)
    cdef bore_track_table table = bore_track_table(
        count, <int64_t *>cnp.PyArray_DATA(stamps),
        <bore_plate_detection *>cnp.PyArray_DATA(detections), NULL, NULL)
    if plates.world_from_gimbal is not None:
        poses = _packed_poses(plates.world_from_gimbal, "world_from_gimbal")
        if len(poses) != count:
            raise ValueError(f"there are {count} plates but {len(poses)} poses; give one for each")
        table.world_from_gimbal = <bore_pose *>cnp.PyArray_DATA(poses)
    memory = _empty(cnp.NPY_UINT8, count * sizeof(bore_track_row))
    cdef bore_track_row *rows = <bore_track_row *>cnp.PyArray_DATA(memory)
    result = _new_result(TrackResult, &bore_track_description, sizeof(bore_track_result), None,
                         None)
    result.source_name = b"the table"
    cdef bore_track_result *found = <bore_track_result *>result.data()
    call = _begin(1)
    with nogil:
        status = bore_track(&setup.camera, &table, &setup.options, &call.compute, rows, found)
    _conclude(result, call, status, &found.reason)
    cdef bore_track_call about = bore_track_call(
        b"the table", &setup.camera, &table, &setup.options, rows, found, status)
    cdef bore_reason reason
    if bore_status_has_result(status):
        result.values = _rows_from(memory, count)
        if page is not None:
            _check(bore_report_track(page, &about, &reason), &reason)
    call.finish(status, &found.reason, result)
    return result


cdef object _plates_from(const bore_track_table *table):
    cdef cnp.ndarray corners = np.empty((table.count, 4, 2))
    cdef const bore_plate_detection *rows = table.detections
    cdef size_t i
    for i in range(table.count):
        memcpy(<double *>cnp.PyArray_DATA(corners) + 8 * i, rows[i].corners, sizeof(rows.corners))
    names = [*PLATE_TYPES, "unknown"]
    return Plates(
        _copy_stamps(table.stamps_ns, table.count), corners,
        _pose_matrices(table.world_from_gimbal, table.count) if table.world_from_gimbal else None,
        [names[rows[i].type] for i in range(table.count)],
        np.array([rows[i].id for i in range(table.count)], np.int64))


def read_plates(path, *, type="small"):
    """Reads the table of `boresight track` as Plates. `type` is that of rows that name none."""
    name = _c_string(path, "path")
    cdef const char *c_path = name
    cdef bore_plate_source source
    cdef bore_plate_list read
    cdef bore_reason reason
    memset(&source, 0, sizeof(source))
    source.type = <bore_plate_type>_choice(type, "type", PLATE_TYPES)
    with nogil:
        status = bore_read_plates(c_path, &source, &read, &reason)
    _check(status, &reason)
    try:
        return _plates_from(&read.table)
    finally:
        bore_storage_destroy(read.storage)


cdef object _plate_truth(const bore_plate_truth *truth):
    cdef bore_vec3 middle = truth.world_from_plate.translation, centre = truth.centre_m
    return (middle.x, middle.y, middle.z, truth.yaw_rad, centre.x, centre.y, centre.z,
            truth.yaw_rate_rad_s, truth.plate, truth.view_rad)


def simulate_plates(motion="spin", *, type="small", vehicles=1, range_m=3.0, duration_s=4.0,
                    noise_px=0.4, sway_m=0.0, missed=0.0, false=0.0, seed=1):
    """Plates for track() at 100 frames a second, with their camera and truth.

    motion: "spin", "stand", "turn", "strafe" or "dodge". An outpost always turns.
    sway_m: how far the camera moves to each side.
    missed, false: the shares of plates that are not detected, and of frames with a false one.
    """
    cdef bore_plate_scene scene = bore_plate_scene(
        <bore_drive>_choice(motion, "motion", DRIVES),
        <bore_plate_type>_choice(type, "type", PLATE_TYPES), _whole(vehicles, "vehicles", 0, 2**31),
        _number(range_m, "range_m"), _number(duration_s, "duration_s"),
        _number(noise_px, "noise_px"), _number(sway_m, "sway_m"), _number(missed, "missed"),
        _number(false, "false"))
    cdef bore_plate_run run
    cdef bore_reason reason
    _check(bore_sim_plates(&scene, _whole(seed, "seed", 0, 2**64 - 1), &run, &reason), &reason)
    cdef Camera camera = Camera.__new__(Camera)
    camera.camera = run.camera
    fields = [(name, np.float64) for name in "x y z yaw cx cy cz yaw_rate plate view".split()]
    try:
        truth = np.array([_plate_truth(&run.truth[i]) for i in range(run.table.count)], fields)
        return SimulatedPlates(_plates_from(&run.table), camera, truth)
    finally:
        bore_plate_run_free(&run)
