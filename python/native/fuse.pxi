# The filter, live and on a whole recording.

cdef dict OBSERVATION_KINDS = _choices_from(<name_at>bore_observation_kind_name)


class FuseResult(Result):
    """What fuse() found.

    states: the States at the IMU's samples; `rows` of them, over `duration_s`.
    world_from_imu, covariance, the biases, gravity_m_s2, odometry_scale: of the last state.
    time_offset_s: t_imu = t_poses + time_offset_s, for poses that the rig has not timed.
    position_sigma_m, rotation_sigma_rad: the medians over the run.
    imu_noise, sigmas: the noise that was used, as Fusion takes it.
    streams, restarts: what became of each sensor's observations, and how often it started again.
    """
    __slots__ = ()

    @property
    def states(self):
        return (<Result?>self).values["states"]


_add_members(FuseResult, &bore_fuse_description, ("states",))


cdef cnp.ndarray _for_each_row(value, str name, tuple shape):
    array = _floats(np.zeros(shape[1:]) if value is None else value, name)
    given = (<object>array).shape
    is_plain = shape[1:] == (1,) and given in ((), shape[:1])
    if given not in (shape, shape[1:]) and not is_plain:
        raise ValueError(f"{name} must have the shape {shape[1:]} or {shape}, not {given}")
    if shape[1:] == (1,):
        array = array.reshape(-1, 1)
    return np.ascontiguousarray(np.broadcast_to(array, shape), np.float64)


cdef bytes _observed_poses(Trajectory poses):
    if not poses.view.stamps_ns:
        raise ValueError("the poses have no stamps; give the Trajectory its stamps_ns")
    cdef bytes packed = bytes(poses.view.count * sizeof(bore_observation))
    cdef bore_observation *rows = <bore_observation *><char *>packed
    cdef size_t i
    for i in range(poses.view.count):
        bore_observation_set_pose(&rows[i], poses.view.poses[i])
        rows[i].stamp_ns, rows[i].sensor = poses.view.stamps_ns[i], b"poses"
    return packed


cdef bytes _pack_observations(stream, list names):
    """They are valid while the caller holds `names`."""
    if isinstance(stream, Trajectory):
        return _observed_poses(stream)
    if not isinstance(stream, Observations):
        raise TypeError(f"a stream is Observations or a Trajectory, not {type(stream).__name__}")
    kind = <bore_observation_kind>_choice(stream.kind, "kind", OBSERVATION_KINDS)
    cdef cnp.ndarray stamps = _stamps(np.atleast_1d(stream.stamps_ns), "stamps_ns")
    cdef size_t count = len(stamps), width = bore_observation_width(kind), size = min(width, 6)
    cdef cnp.ndarray values = _for_each_row(stream.values, "values", (count, width))
    cdef cnp.ndarray marks = _for_each_row(stream.landmarks_m, "landmarks_m", (count, 3))
    cdef cnp.ndarray normals = _for_each_row(stream.normals, "normals", (count, 3))
    cdef cnp.ndarray spreads = _for_each_row(stream.covariance, "covariance", (count, size, size))
    if stream.landmarks_m is None and stream.kind in ("range", "pixel", "depth"):
        raise ValueError(f"a {stream.kind} needs landmarks_m")
    cdef const char *sensor = NULL
    if stream.sensor is not None:
        names.append(_c_string(stream.sensor, "sensor"))
        sensor = <bytes>names[len(names) - 1]
    cdef bytes packed = bytes(count * sizeof(bore_observation))
    cdef bore_observation *rows = <bore_observation *><char *>packed
    cdef size_t i, k
    for i in range(count):
        rows[i].kind, rows[i].sensor = kind, sensor
        rows[i].stamp_ns = (<int64_t *>cnp.PyArray_DATA(stamps))[i]
        memcpy(rows[i].value, cnp.PyArray_GETPTR1(values, i), 8 * width)
        memcpy(&rows[i].landmark_m, cnp.PyArray_GETPTR1(marks, i), 24)
        memcpy(&rows[i].normal, cnp.PyArray_GETPTR1(normals, i), 24)
        for k in range(size):
            memcpy(<double *>&rows[i].covariance + 6 * k, cnp.PyArray_GETPTR2(spreads, i, k),
                   8 * size)
    return packed


cdef object _observation_from(const bore_observation *seen):
    width = bore_observation_width(seen.kind)
    size = min(width, 6)
    return Observations(
        _text(bore_observation_kind_name(seen.kind)), seen.stamp_ns,
        _copy_doubles(seen.value, width), _text(seen.sensor) if seen.sensor else None,
        _copy_doubles(&seen.landmark_m, 3), _copy_doubles(&seen.normal, 3),
        _copy_doubles(&seen.covariance, 6, 6)[:size, :size])


cdef object _column(cnp.ndarray room, const void *first, size_t count, tuple shape, dtype=float):
    steps = (8 * shape[1], 8) if len(shape) == 2 else (8,) * len(shape)
    return _view(room, first, dtype, (count, *shape), (sizeof(bore_fused_state), *steps))


cdef object _poses_of(const bore_pose *first, size_t count, size_t stride):
    cdef cnp.ndarray matrices = np.empty((count, 4, 4))
    cdef size_t i
    for i in range(count):
        bore_pose_to_matrix((<const bore_pose *>(<const char *>first + i * stride))[0],
                            <double *>cnp.PyArray_GETPTR1(matrices, i))
    return matrices


cdef object _states_in(cnp.ndarray room, size_t count):
    cdef const bore_fused_state *first = <bore_fused_state *>cnp.PyArray_DATA(room)
    return States(
        _column(room, &first.stamp_ns, count, (), np.int64),
        _poses_of(&first.world_from_imu, count, sizeof(bore_fused_state)),
        _column(room, &first.velocity_m_s, count, (3,)),
        _column(room, &first.bias.gyro_rad_s, count, (3,)),
        _column(room, &first.bias.accel_m_s2, count, (3,)),
        _column(room, &first.covariance, count, (6, 6)),
        _column(room, &first.velocity_covariance, count, (3, 3)))


cdef object _read_filter(rig, imu_noise, sigmas, bore_fusion_options *options):
    """Returns a copy of the rig, which the options point into and which nothing else can change."""
    memset(options, 0, sizeof(bore_fusion_options))
    options.noise.imu = _noise_from(imu_noise)
    if sigmas is not None:
        _read_finite(sigmas, "sigmas", (BORE_OBSERVATION_KINDS, 3), options.noise.sigma)
    if rig is not None:
        rig = copy.deepcopy(rig)
        options.timeline.rig = _rig_in(rig, "rig")
    return rig


def fuse(imu, *streams, rig=None, imu_noise=None, sigmas=None, learn=True, report=None):
    """Estimates the state at each of the ImuSamples, as a FuseResult.

    streams: each is Observations, or a Trajectory of the sensor "poses".
    rig: the sensors' mounts, clocks and lenses. With none, all lie at the IMU.
    imu_noise, sigmas: as for Fusion. Unless `learn` is False, they are only where learning starts.
    report: the path of an HTML page to write, also about a refusal.
    """
    cdef bore_imu_samples samples
    cdef bore_fuse_options options
    owners = [_read_imu(imu, &samples), _read_filter(rig, imu_noise, sigmas, &options.filter)]
    cdef bytes packed = b"".join([_pack_observations(stream, owners) for stream in streams])
    cdef const bore_observation *rows = <const bore_observation *><char *>packed
    cdef size_t count = len(packed) // sizeof(bore_observation)
    page = None if report is None else _c_string(report, "report")
    room = np.empty((samples.count + 1) * sizeof(bore_fused_state) // 8)
    cdef bore_fused_state *states = <bore_fused_state *>cnp.PyArray_DATA(room)
    result = _new_result(FuseResult, &bore_fuse_description, sizeof(bore_fuse_result), None, None)
    cdef bore_fuse_result *found = <bore_fuse_result *>result.data()
    call = _begin(1)
    options.keeps_noise, options.compute = not _flag(learn, "learn"), call.compute
    with nogil:
        status = bore_fuse(&samples, rows, count, &options, states, found)
    _conclude(result, call, status, &found.reason)
    result.source_name, result.values = b"the IMU", {"states": _states_in(room, found.rows)}
    cdef bore_fuse_call about = bore_fuse_call(
        imu_name=b"the IMU", states=states, result=found, status=status)
    cdef bore_reason reason
    if page is not None and bore_status_has_result(status):
        _check(bore_report_fuse(page, &about, &reason), &reason)
    call.finish(status, &found.reason, result)
    return result


@cython.final
cdef class Fusion:
    """The live filter. Observations may come up to `horizon_s` late.

    imu_noise, sigmas: an ImuNoise, and three deviations for each kind of observation, as fuse()
    learns them. Zeros stand for the rig's figures, or for cautious ones.
    start: x, y, z and the heading of the IMU. With None it waits for a pose or a frame of pixels.
    """
    cdef bore_fusion *fusion
    cdef object rig

    def __cinit__(self, rig=None, *, imu_noise=None, sigmas=None, start=None, horizon_s=1.0):
        cdef bore_fusion_options options
        cdef bore_fusion_start place
        cdef double numbers[4]
        cdef bore_reason reason
        self.rig = _read_filter(rig, imu_noise, sigmas, &options)
        options.timeline.horizon_s = _number(horizon_s, "horizon_s")
        if start is not None:
            _read_finite(start, "start", (4,), numbers)
            memset(&place, 0, sizeof(place))
            memcpy(&place.position_m, numbers, sizeof(bore_vec3))
            place.heading_rad = numbers[3]
            options.start = &place
        _check(bore_fusion_create(&options, &self.fusion, &reason), &reason)

    def __dealloc__(self):
        bore_fusion_destroy(self.fusion)

    def add(self, observations):
        """Takes Observations. Those that are bad, repeated or mistimed are counted in health()."""
        names = []
        cdef bytes packed = _pack_observations(observations, names)
        cdef const bore_observation *rows = <const bore_observation *><char *>packed
        cdef bore_reason reason
        cdef size_t i
        for i in range(len(packed) // sizeof(bore_observation)):
            _check(bore_fusion_add(self.fusion, &rows[i], &reason), &reason)

    def state(self):
        """The newest States, as a single row, or None until the filter has started."""
        room = np.empty(sizeof(bore_fused_state) // 8)
        if not bore_fusion_state(self.fusion, <bore_fused_state *>cnp.PyArray_DATA(room)):
            return None
        return States(*[column[0] for column in _states_in(room, 1)])

    def health(self):
        """What became of each stream's observations."""
        cdef bore_stream_health streams[BORE_MAX_STREAMS]
        cdef size_t i, count = bore_fusion_health(self.fusion, streams)
        return [_record_from(&bore_stream_description, &streams[i]) for i in range(count)]

    def group(self, stamp_ns, tolerance_s):
        """Each stream's nearest frame within the tolerance, as a list of single Observations."""
        cdef const bore_timeline *timeline = bore_fusion_timeline(self.fusion)
        cdef int64_t at_ns = _stamp(stamp_ns, "stamp_ns")
        cdef double within_s = _number(tolerance_s, "tolerance_s")
        cdef size_t i, count = bore_timeline_group(timeline, at_ns, within_s, NULL, 0)
        room = np.empty(count + 1, np.intp)
        cdef const bore_observation **found = <const bore_observation **>cnp.PyArray_DATA(room)
        bore_timeline_group(timeline, at_ns, within_s, found, count)
        return [_observation_from(found[i]) for i in range(count)]

    def interpolate(self, kind, stamp_ns, sensor=None, *, landmark_m=None, normal=None):
        """A stream's Observations at a stamp of the IMU's. Raises NotTrustworthy in a dropout."""
        names = []
        cdef bytes packed = _pack_observations(
            Observations(kind, stamp_ns, None, sensor, landmark_m, normal), names)
        if len(packed) != sizeof(bore_observation):
            raise ValueError("stamp_ns must be a single stamp")
        cdef bore_observation wanted = (<const bore_observation *><char *>packed)[0]
        cdef bore_reason reason
        cdef const bore_timeline *timeline = bore_fusion_timeline(self.fusion)
        _check(bore_timeline_interpolate(timeline, &wanted, &reason), &reason)
        return _observation_from(&wanted)


def simulate_fuse(*, duration_s=30.0, outliers=0.0, seed=1):
    """A moving rig with every kind of sensor, as SimulatedFusion. `outliers` is a share."""
    cdef bore_fuse_scene scene
    cdef bore_reason reason
    _check(bore_sim_fuse(_number(duration_s, "duration_s"), _number(outliers, "outliers"),
                         _whole(seed, "seed", 0, 2**64 - 1), &scene, &reason), &reason)
    cdef Rig rig = Rig()
    cdef size_t i
    try:
        rig.rig, scene.rig = scene.rig, rig.rig
        rows = [_observation_from(&scene.observations[i]) for i in range(scene.count)]
        streams = []
        for kind in ("pose", "odometry", "range", "pixel"):
            own = [row for row in rows if row.kind == kind]
            _, stamps, values, sensors, marks, _, _ = zip(*own)
            streams.append(
                Observations(kind, np.array(stamps), np.array(values), sensors[0], np.array(marks)))
        truth = _poses_of(&scene.truth.world_from_imu, scene.imu.count, sizeof(bore_imu_state))
        return SimulatedFusion(_imu_from(&scene.imu), streams, rig, truth)
    finally:
        bore_fuse_scene_free(&scene)
