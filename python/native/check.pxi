# Watching a rig at work.

class CheckResult(Result):
    """Whether a rig holds. Its status is "inconsistent" from the first alarm on.

    sensors: each has a name, a state, its findings, and counts of its samples and of their faults.
    duration_s, first_alarm_s: seconds of data. The latter is NaN if there was no alarm.
    """


_add_members(CheckResult, &bore_check_description)


@cython.final
cdef class Monitor:
    """Watches a Rig, and says which sensor's mount, focal length or clock has drifted.

    Give it the samples as they arrive, each with its sensor's name and its own stamp. One that is
    repeated, frozen or not finite is counted and left out. It serves one thread at a time.
    """
    cdef bore_monitor *monitor
    cdef dict indices
    cdef bint is_playing

    def __cinit__(self, rig):
        cdef bore_reason reason
        _check(bore_monitor_create(_rig_in(rig, "rig"), &self.monitor, &reason), &reason)
        self.indices = {name: index for index, name in enumerate(rig.sensors)}

    def __dealloc__(self):
        bore_monitor_destroy(self.monitor)

    cdef bore_monitor *idle(self) except NULL:
        if self.is_playing:
            raise RuntimeError("another thread is playing a recording to this Monitor")
        return self.monitor

    cdef size_t index_of(self, name) except? 0:
        if name not in self.indices:
            raise ValueError(f"the rig has no sensor {name!r}; it has {', '.join(self.indices)}")
        return self.indices[name]

    cdef int add(self, bore_check_sample *sample, bore_sample_kind kind, name, stamp_ns) except -1:
        cdef bore_reason reason
        sample.kind = kind
        sample.sensor = self.index_of(name)
        sample.stamp_ns = _whole(stamp_ns, "stamp_ns", -2**63, 2**63 - 1)
        return _check(bore_monitor_add(self.idle(), sample, &reason), &reason)

    def add_gyro(self, sensor, stamp_ns, gyro_rad_s):
        """One reading of three numbers."""
        cdef bore_check_sample sample
        rates = _packed_doubles(gyro_rad_s, "gyro_rad_s", (3,))
        memcpy(&sample.gyro_rad_s, cnp.PyArray_DATA(rates), sizeof(bore_vec3))
        self.add(&sample, BORE_SAMPLE_GYRO, sensor, stamp_ns)

    def add_pose(self, sensor, stamp_ns, world_from_sensor):
        """A 4x4 pose or a 3x3 rotation, from a source that does not use the gyro."""
        cdef bore_check_sample sample
        given = np.asarray(world_from_sensor)
        rotation = _packed_doubles(
            given[:3, :3] if given.shape == (4, 4) else given, "world_from_sensor", (3, 3))
        memcpy(&sample.world_from_sensor, cnp.PyArray_DATA(rotation), sizeof(bore_mat3))
        self.add(&sample, BORE_SAMPLE_POSE, sensor, stamp_ns)

    def add_matches(self, camera_a, camera_b, stamp_ns, pixels_a, pixels_b):
        """Nx2 raw pixels of the same points, in two pictures of one instant."""
        cdef bore_check_sample sample
        shape = (len(pixels_a), 2)
        rows = np.hstack([_packed_doubles(pixels_a, "pixels_a", shape),
                          _packed_doubles(pixels_b, "pixels_b", shape)])
        sample.other_sensor = self.index_of(camera_b)
        sample.matches = <const bore_pixel_match *>cnp.PyArray_DATA(rows)
        sample.match_count = len(rows)
        self.add(&sample, BORE_SAMPLE_MATCHES, camera_a, stamp_ns)

    def add_scan(self, sensor, stamp_ns, points):
        """A Cloud or Nx3 points, in the LiDAR's own frame."""
        cdef bore_check_sample sample
        rows = _rows_of_three(np.asarray(points), "points")
        sample.scan = _points_in(rows)
        self.add(&sample, BORE_SAMPLE_SCAN, sensor, stamp_ns)

    def add_recording(self, recording=None, *, matches=None, report=None):
        """Plays the path of a recording, of a table of matches or both, and returns result().

        report: the path of an HTML page to write.
        """
        path = None if recording is None else _c_string(recording, "recording")
        table = None if matches is None else _c_string(matches, "matches")
        page = None if report is None else _c_string(report, "report")
        cdef const char *c_path = _or_null(path)
        cdef const char *c_table = _or_null(table)
        cdef bore_monitor *monitor = self.idle()
        cdef bore_check_history history
        cdef bore_reason reason
        call = _begin(1)
        self.is_playing = True
        with nogil:
            status = bore_check_recording(
                monitor, c_path, c_table, &call.compute, &history, &reason)
        self.is_playing = False
        _owner = _own(history.storage) if status == BORE_OK else None
        call.finish(status, &reason)
        cdef Result result = self.conclude(call, path or table)
        cdef bore_check_call about = bore_check_call(
            name=result.source_name, rig=bore_monitor_rig(monitor), history=&history,
            result=<const bore_check_result *>result.data(), status=result.code)
        if page is not None:
            _check(bore_report_check(page, &about, &reason), &reason)
        return result

    cdef Result conclude(self, _Call call, bytes name):
        result = _new_result(
            CheckResult, &bore_check_description, sizeof(bore_check_result), None, None)
        cdef bore_check_result *found = <bore_check_result *>result.data()
        result.source_name = name
        _conclude(result, call, bore_monitor_result(self.idle(), found), &found.reason)
        return result

    def result(self):
        """The CheckResult so far. It raises nothing: read its status."""
        return self.conclude(_begin(1), b"samples")

    def corrected(self, blame=None):
        """The Rig with what has drifted put right.

        blame: the suspect that has changed. Raises NotTrustworthy if that matters and is not given.
        """
        name = None if blame is None else _c_string(blame, "blame")
        cdef Rig rig = Rig.__new__(Rig)
        cdef bore_reason reason
        _check(bore_monitor_correct(self.idle(), _or_null(name), &rig.rig, &reason), &reason)
        return rig


def check(recording, rig, *, matches=None, report=None):
    """Tests whether a Rig holds through a recording, and returns a CheckResult.

    matches: the path of a table t,camera_a,u_a,v_a,camera_b,u_b,v_b. `recording` may then be None.
    report: the path of an HTML page to write.
    Raises NotTrustworthy if something has drifted, or if nothing is tested of some sensor. A
    Monitor also gives the corrected rig.
    """
    cdef Result result = Monitor(rig).add_recording(recording, matches=matches, report=report)
    _check(result.code, result.why, result)
    return result
