# Every sensor of a recording.

class RigResult(Result):
    """What calibrate_rig() found.

    rig: a Rig with all that was determined, and all else of the one given. It is there, and can be
        trusted, also inside a NotTrustworthy.
    reference: the name of the sensor that the others are measured against.
    sensors: for each, its name, topic, reference_from_sensor, covariance, time_offset_s,
        line_delay_s, what is undetermined, the reason and more, as in the command's JSON.
    determined: how many lenses, mounts and clocks went into the rig.
    duration_s: of the recording.
    """
    __slots__ = ()

    @property
    def rig(self):
        return (<Result?>self).values["rig"]


_add_members(RigResult, &bore_rig_calibration_description, ("rig",))


@cython.internal
@cython.final
cdef class _RigMemory:
    """Releases what a result points to, when the result goes."""
    cdef bytes memory

    def __dealloc__(self):
        if self.memory is not None:
            bore_rig_calibration_release(<bore_rig_calibration *><char *>self.memory)


def calibrate_rig(recording, board=None, *, rig=None, topics=None, report=None, threads=None):
    """Calibrates the cameras, IMUs, LiDARs and poses in the recording at a path, with no guess.

    Returns a RigResult, or raises NotTrustworthy with one if some sensor lacks a part.

    board: the Board that the cameras saw, or its description.
    rig: a Rig to add to a copy of. Cameras that it has keep their lenses.
    topics: calibrates only these.
    report: the path of an HTML page to write, also about a refusal.
    """
    cdef bytes path = _c_string(recording, "recording")
    cdef const char *c_path = path
    cdef Board target = None if board is None else _board(board)
    if rig is not None:
        _rig_in(rig, "rig")
    cdef Rig given = Rig(() if rig is None else rig.sensors.values())
    topics = [topics] if isinstance(topics, str) else topics or ()
    names = [_c_string(topic, "each of topics") for topic in topics]
    if len(names) > BORE_MAX_RECORDED_SENSORS:
        raise ValueError(f"there are {len(names)} topics; give up to {BORE_MAX_RECORDED_SENSORS}")
    cdef const char *c_names[BORE_MAX_RECORDED_SENSORS]
    for i in range(len(names)):
        c_names[i] = <bytes>names[i]
    page = None if report is None else _c_string(report, "report")
    call = _begin(threads)
    cdef bore_rig_calibration_options options
    memset(&options, 0, sizeof(options))
    options.board = NULL if target is None else &target.board
    options.rig, options.compute = &given.rig, call.compute
    options.topics, options.topic_count = &c_names[0], len(names)

    result = _new_result(RigResult, &bore_rig_calibration_description,
                         sizeof(bore_rig_calibration), None, None)
    cdef _RigMemory owner = _RigMemory()
    owner.memory = result.memory
    cdef bore_rig_calibration *found = <bore_rig_calibration *>result.data()
    with nogil:
        status = bore_calibrate_rig(c_path, &options, found)
    _conclude(result, call, status, &found.reason)
    given.rig, found.rig = found.rig, given.rig
    result.values = {"rig": given, "owner": owner}
    cdef bore_reason reason
    if bore_status_has_result(status):
        if page is not None:
            _check(bore_report_rig(page, path, found, status, &reason), &reason)
        if found.warning.text[0]:
            warnings.warn(_text(found.warning.text), ReadWarning)
    call.finish(status, &found.reason, result)
    return result


def simulate_rig(path, motion="free", *, duration_s=60.0, cameras=2, lidars=1, imu=True,
                 poses=False, seed=1, threads=None):
    """Writes an MCAP of a rig that is waved before aprilgrid:6x6:88mm:0.3. Returns the true Rig."""
    cdef bytes encoded = _c_string(path, "path")
    cdef const char *c_path = encoded
    cdef bore_rig_scene scene = bore_rig_scene(
        _number(duration_s, "duration_s"), <bore_turning_kind>_choice(motion, "motion", TURNINGS),
        _whole(cameras, "cameras", 0, 2), _whole(lidars, "lidars", 0, 2), _flag(imu, "imu"),
        _flag(poses, "poses"))
    cdef uint64_t draw = _whole(seed, "seed", 0, 2**64 - 1)
    cdef Rig truth = Rig()
    cdef bore_reason reason
    cdef _Call call = _begin(threads)
    with nogil:
        status = bore_sim_recording(c_path, &scene, draw, &call.compute, &truth.rig, &reason)
    call.finish(status, &reason)
    return truth
