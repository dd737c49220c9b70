# Clocks: a device's stamps, and the offset between two streams.

cdef dict CLOCK_METHODS = _choices_from(<name_at>bore_clock_method_name)
cdef tuple STAMP_EVENTS = tuple(_choices_from(<name_at>bore_stamp_event_name))
cdef dict TURNINGS = {"free": BORE_TURNING_FREELY, "one-axis": BORE_TURNING_ONE_AXIS,
                      "repeating": BORE_TURNING_REPEATING, "none": BORE_TURNING_NONE}

# The layouts of bore_stamp_pair and bore_corrected_stamp.
cdef object PAIR_TYPE = np.dtype([("sensor_ns", "i8"), ("host_ns", "i8"), ("exposure_s", "f8")])
cdef object CORRECTED_TYPE = np.dtype(
    [("corrected_ns", "i8"), ("estimate_ns", "i8"), ("sigma_s", "f8"), ("event", "i4")], align=True)


class ClockResult(Result):
    """How a device's clock relates to the host's.

    skew_ppm, skew_sigma_ppm: how much faster the host's clock runs, since the last reset.
    time_offset_s, sigma_s: t_host = t_sensor + time_offset_s at the newest stamp, and one sigma.
    jitter_s, one_sided: how the arrivals scatter, and whether they have a floor.
    method: what corrects the newest stamps.
    rows, resets, wraps, late, strays: how many stamps there were, and of each event.
    wrap_s: the period of the device's counter, or 0.
    """
    __slots__ = ()


class StampsResult(ClockResult):
    """What sync_stamps() found: all that a ClockResult has, and for each row

    corrected_ns: the stamp on the host's clock. It never runs backwards.
    estimate_ns: the same without that promise, which is the right time of a late message.
    sigmas_s: one sigma of corrected_ns.
    events: "plain", "wrapped", "late", "stray" or "reset".
    """
    __slots__ = ()

    @property
    def corrected_ns(self):
        return (<Result?>self).values["corrected_ns"]

    @property
    def estimate_ns(self):
        return (<Result?>self).values["estimate_ns"]

    @property
    def sigmas_s(self):
        return (<Result?>self).values["sigmas_s"]

    @property
    def events(self):
        values = (<Result?>self).values
        if "events" not in values:
            values["events"] = np.array(STAMP_EVENTS)[values["event_codes"]]
        return values["events"]


class OffsetResult(Result):
    """What sync_offset() found: t_first = t_second + time_offset_s.

    time_offset_s, time_offset_ns, sigma_s: the offset amid the shared motion, and one sigma.
    drift_ppm, drift_sigma_ppm: how fast the offset grows.
    alternative_s: another offset that fits as well, or NaN.
    correlation, overlap_s, smoothing_s: of the angular velocities that were compared.
    inverted: whether they match only once the poses of one stream are inverted.
    rotation: 3x3; it turns the second's angular velocity into the first's.
    """
    __slots__ = ()


_add_members(ClockResult, &bore_clock_description)
_add_members(StampsResult, &bore_clock_description,
             ("corrected_ns", "estimate_ns", "sigmas_s", "events"))
_add_members(OffsetResult, &bore_offset_description)


cdef bore_clock_options _clock_options(method, window_s, wrap_s, latency_s, stamps_at_end) except *:
    return bore_clock_options(
        method=<bore_clock_method>_choice(method, "method", CLOCK_METHODS),
        window_s=_seconds(window_s or 0.0, "window_s"), latency_s=_seconds(latency_s, "latency_s"),
        wrap_ns=round(1e9 * _seconds(wrap_s or 0.0, "wrap_s")),
        stamps_at_end=_flag(stamps_at_end, "stamps_at_end"))


cdef Result _new_clock_result(result_class):
    result = _new_result(result_class, &bore_clock_description, sizeof(bore_clock_result), None,
                         None)
    result.source_name = b"the device"
    return result


@cython.final
cdef class ClockSync:
    """Corrects one device's stamps as they arrive. Its arguments are those of sync_stamps()."""
    cdef bore_clock_sync *sync

    def __cinit__(self, method="auto", *, window_s=None, wrap_s=None, latency_s=0.0,
                  stamps_at_end=False):
        options = _clock_options(method, window_s, wrap_s, latency_s, stamps_at_end)
        cdef bore_reason reason
        _check(bore_clock_sync_create(&options, &self.sync, &reason), &reason)

    def __init__(self, method="auto", *, window_s=None, wrap_s=None, latency_s=0.0,
                 stamps_at_end=False):
        pass

    def __dealloc__(self):
        bore_clock_sync_destroy(self.sync)

    def update(self, sensor_ns, host_ns, exposure_s=0.0):
        """Takes the next message to arrive, and returns its CorrectedStamp."""
        stamp = bore_clock_sync_update(self.sync, bore_stamp_pair(
            sensor_ns=_stamp(sensor_ns, "sensor_ns"), host_ns=_stamp(host_ns, "host_ns"),
            exposure_s=_seconds(exposure_s, "exposure_s")))
        return CorrectedStamp(stamp.corrected_ns, stamp.estimate_ns, stamp.sigma_s,
                              STAMP_EVENTS[stamp.event])

    def result(self):
        """How things stand, as a ClockResult. Raises NotTrustworthy as sync_stamps() does."""
        result = _new_clock_result(ClockResult)
        cdef bore_clock_result *found = <bore_clock_result *>result.data()
        call = _begin(1)
        status = bore_clock_sync_result(self.sync, found)
        _conclude(result, call, status, &found.reason)
        call.finish(status, &found.reason, result)
        return result


cdef cnp.ndarray _stamp_pairs(cnp.ndarray sensor, cnp.ndarray host):
    cdef cnp.ndarray pairs = np.empty(len(sensor), PAIR_TYPE)
    cdef bore_stamp_pair *rows = <bore_stamp_pair *>cnp.PyArray_DATA(pairs)
    cdef size_t i
    for i in range(<size_t>len(sensor)):
        rows[i] = bore_stamp_pair(
            (<int64_t *>cnp.PyArray_GETPTR1(sensor, i))[0],
            (<int64_t *>cnp.PyArray_GETPTR1(host, i))[0], 0)
    return pairs


def sync_stamps(sensor_ns, host_ns, exposure_s=None, *, method="auto", window_s=None, wrap_s=None,
                latency_s=0.0, stamps_at_end=False, report=None):
    """Puts a device's stamps on the host's clock, causally. Returns a StampsResult.

    sensor_ns, host_ns: whole nanoseconds for each message, in the order of arrival.
    exposure_s: one for all or one each. The corrected stamp is then the exposure's middle.
    method: "envelope", "least-squares" or "kalman". "auto" is the envelope while the delay is
        one-sided, and least squares while it is not.
    window_s: how long the skew holds steady. By default a minute, or 512 stamps if that is longer.
    wrap_s: the period of the device's counter. By default the usual ones are recognised.
    latency_s: the least delay, which is subtracted.
    stamps_at_end: the device stamps an exposure's end, and not its start.
    report: the path of an HTML page to write, also about a refusal.
    """
    options = _clock_options(method, window_s, wrap_s, latency_s, stamps_at_end)
    page = None if report is None else _c_string(report, "report")
    sensor = _stamps(sensor_ns, "sensor_ns")
    cdef cnp.ndarray pairs = _stamp_pairs(sensor, _stamps(host_ns, "host_ns", len(sensor)))
    cdef cnp.ndarray rows = np.zeros(len(sensor), CORRECTED_TYPE)
    if exposure_s is not None:
        shape = (len(sensor),) if np.ndim(exposure_s) else ()
        pairs["exposure_s"] = _packed_doubles(exposure_s, "exposure_s", shape)
    result = _new_clock_result(StampsResult)
    cdef bore_clock_result *found = <bore_clock_result *>result.data()
    cdef bore_corrected_stamp *corrected = <bore_corrected_stamp *>cnp.PyArray_DATA(rows)
    cdef bore_stamps_call about = bore_stamps_call(
        name=result.source_name, pairs=<bore_stamp_pair *>cnp.PyArray_DATA(pairs),
        corrected=corrected, count=len(sensor), result=found, status=BORE_OK)
    call = _begin(1)
    with nogil:
        about.status = bore_sync_stamps(about.pairs, about.count, &options, corrected, found)
    _conclude(result, call, about.status, &found.reason)
    result.values = {
        "corrected_ns": rows["corrected_ns"], "estimate_ns": rows["estimate_ns"],
        "sigmas_s": rows["sigma_s"], "event_codes": rows["event"]}
    cdef bore_reason reason
    if page is not None and bore_status_has_result(about.status):
        _check(bore_report_stamps(page, &about, &reason), &reason)
    call.finish(about.status, &found.reason, result)
    return result


def read_stamp_pairs(path):
    """Reads a table with columns such as sensor_us and host_ns, as StampPairs."""
    cdef bore_stamp_pair_list found
    cdef bore_reason reason
    _check(bore_read_stamp_pairs(_c_string(path, "path"), &found, &reason), &reason)
    _owner = _own(found.storage)
    cdef cnp.ndarray pairs = np.empty(found.count, PAIR_TYPE)
    memcpy(cnp.PyArray_DATA(pairs), found.pairs, cnp.PyArray_NBYTES(pairs))
    return StampPairs(pairs["sensor_ns"].copy(), pairs["host_ns"].copy(),
                      pairs["exposure_s"].copy() if found.has_exposures else None)


def sync_offset(first, second, *, max_offset_s=None, report=None):
    """Finds the offset in t_first = t_second + offset, from how two sensors on one body turn.

    Each is a stamped Trajectory, or ImuSamples. It needs no guess. Returns an OffsetResult, or
    raises NotTrustworthy if the motion repeats or is too little, or if the two do not match.

    max_offset_s: the offset is known to be smaller than this, either way.
    report: the path of an HTML page to write, also about a refusal.
    """
    cdef bore_motion_stream streams[2]
    _owners = _read_stream(first, "first", &streams[0]), _read_stream(second, "second", &streams[1])
    page = None if report is None else _c_string(report, "report")
    result = _new_result(OffsetResult, &bore_offset_description, sizeof(bore_offset_result), None,
                         None)
    result.target_name, result.source_name = b"the first stream", b"the second stream"
    cdef bore_offset_result *found = <bore_offset_result *>result.data()
    call = _begin(1)
    cdef bore_offset_options options = bore_offset_options(
        max_offset_s=_seconds(max_offset_s or 0.0, "max_offset_s"), compute=call.compute)
    with nogil:
        status = bore_sync_offset(&streams[0], &streams[1], &options, found)
    _conclude(result, call, status, &found.reason)
    cdef bore_offset_call about = bore_offset_call(
        names=result.names(), first=&streams[0], second=&streams[1], result=found, status=status)
    cdef bore_reason reason
    if page is not None and bore_status_has_result(status):
        _check(bore_report_offset(page, &about, &reason), &reason)
    call.finish(status, &found.reason, result)
    return result


cdef double _duration(value) except -1:
    if _seconds(value, "duration_s") > 36000:
        raise ValueError(f"duration_s is {value}; it is at most 36000")
    return value


def simulate_stamps(*, duration_s=60.0, jitter_s=0.001, two_sided=False, seed=1):
    """100 messages a second for sync_stamps(), with their true times, as SimulatedStamps.

    jitter_s is the mean of an exponential delay or, if two_sided, the deviation of normal noise.
    """
    cdef bore_arrival_setup setup = bore_arrival_setup(
        rate_hz=100, jitter_s=_seconds(jitter_s, "jitter_s"), warming_ppm_s=0,
        two_sided=_flag(two_sided, "two_sided"))
    cdef size_t count = <size_t>(_duration(duration_s) * setup.rate_hz) + 1
    cdef cnp.ndarray pairs = np.empty(count, PAIR_TYPE)
    true_ns = _empty(cnp.NPY_INT64, count)
    skew_ppm = bore_sim_arrivals(
        &setup, _whole(seed, "seed", 0, 2**64 - 1), count,
        <bore_stamp_pair *>cnp.PyArray_DATA(pairs), <int64_t *>cnp.PyArray_DATA(true_ns))
    return SimulatedStamps(pairs["sensor_ns"].copy(), pairs["host_ns"].copy(), true_ns, skew_ppm)


def simulate_streams(motion="free", *, duration_s=60.0, noise_rad=0.002, seed=1):
    """A gyro at 200 Hz and poses at 30 Hz for sync_offset(), with their true offset.

    motion: "free" or "one-axis"; or "repeating" or "none", which leave the offset open.
    noise_rad: of the poses, about each axis.
    """
    cdef bore_stream_setup setup
    setup.turning = <bore_turning_kind>_choice(motion, "motion", TURNINGS)
    setup.duration_s = _duration(duration_s)
    if not 0 <= _number(noise_rad, "noise_rad") < INFINITY:
        raise ValueError(f"noise_rad is {noise_rad}; give an angle from zero up")
    setup.sensors[0] = bore_stream_sensor(kind=BORE_STREAM_GYRO, rate_hz=200, noise=3e-3)
    setup.sensors[1] = bore_stream_sensor(kind=BORE_STREAM_POSES, rate_hz=30, noise=noise_rad)
    cdef bore_stream_pair pair
    if bore_sim_streams(&setup, _whole(seed, "seed", 0, 2**64 - 1), &pair) != BORE_OK:
        raise MemoryError("out of memory; lower duration_s")
    cdef bore_trajectory made = pair.streams[1].trajectory
    try:
        poses = Trajectory(_pose_matrices(made.poses, made.count),
                           _copy_stamps(made.stamps_ns, made.count))
        return SimulatedStreams(_imu_from(&pair.streams[0].imu), poses, pair.time_offset_ns / 1e9)
    finally:
        bore_stream_pair_free(&pair)
