# Rigs.

cdef dict SENSOR_KINDS = _choices_from(<name_at>bore_sensor_kind_name)


cdef object _if_measured(array):
    return array if array.any() else None


cdef object _sensor_from(const bore_sensor *sensor):
    cdef bint is_camera = sensor.kind == BORE_SENSOR_CAMERA
    cdef size_t count = _intrinsics_count(&sensor.camera)
    intrinsics = _copy_doubles(
        &sensor.intrinsics_covariance, BORE_MAX_INTRINSICS, BORE_MAX_INTRINSICS)
    noise = _copy_doubles(&sensor.imu_noise, 4).tolist()
    return Sensor(
        name=_text(sensor.name), kind=_text(bore_sensor_kind_name(sensor.kind)),
        topic=_text(sensor.topic), rate_hz=sensor.rate_hz,
        camera=_camera_from(&sensor.camera) if is_camera else None,
        intrinsics_covariance=_if_measured(intrinsics[:count, :count]),
        line_delay_s=sensor.line_delay_s, line_delay_sigma_s=sensor.line_delay_sigma_s,
        imu_noise=ImuNoise(*noise) if any(noise) else None,
        imu_matrix_sigma=sensor.imu_matrix_sigma,
        parent=_text(sensor.parent) or None,
        parent_from_sensor=_pose_matrix(sensor.parent_from_sensor) if sensor.parent[0] else None,
        mount_covariance=_if_measured(_copy_doubles(&sensor.mount_covariance, 6, 6)),
        clock=_text(sensor.clock) or None, time_offset_s=sensor.time_offset_s,
        time_offset_sigma_s=sensor.time_offset_sigma_s)


cdef int _read_name(value, str name, char *text) except -1:
    encoded = b"" if value is None else _c_string(value, name)
    if len(encoded) >= BORE_NAME_BYTES:
        raise ValueError(f"{name} takes up to {BORE_NAME_BYTES - 1} bytes")
    memcpy(text, <char *>encoded, len(encoded) + 1)
    return 0


cdef int _fill_sensor(bore_sensor *sensor, given) except -1:
    """All but the name, the kind and the lens."""
    _read_name(given.topic, "topic", sensor.topic)
    _read_name(given.parent, "parent", sensor.parent)
    _read_name(given.clock, "clock", sensor.clock)
    sensor.rate_hz = _number(given.rate_hz, "rate_hz")
    sensor.line_delay_s = _number(given.line_delay_s, "line_delay_s")
    sensor.line_delay_sigma_s = _number(given.line_delay_sigma_s, "line_delay_sigma_s")
    sensor.imu_matrix_sigma = _number(given.imu_matrix_sigma, "imu_matrix_sigma")
    sensor.time_offset_s = _number(given.time_offset_s, "time_offset_s")
    sensor.time_offset_sigma_s = _number(given.time_offset_sigma_s, "time_offset_sigma_s")
    if (given.parent is None) != (given.parent_from_sensor is None):
        raise ValueError(f"{given.name} needs both parent and parent_from_sensor, or neither")
    if given.clock is None and sensor.time_offset_s:
        raise ValueError(f"{given.name} has a time_offset_s; name the clock that it is against")
    if given.parent is not None:
        _read_pose(given.parent_from_sensor, "parent_from_sensor", &sensor.parent_from_sensor)
    if given.mount_covariance is not None:
        _read_finite(given.mount_covariance, "mount_covariance", (6, 6), &sensor.mount_covariance)
    if given.imu_noise is not None:
        _read_finite(given.imu_noise, "imu_noise", (4,), &sensor.imu_noise)
    return 0


cdef object _padded_intrinsics(covariance, str name, const bore_camera *lens):
    """An array that is a bore_intrinsics_covariance. None gives zeros."""
    cdef size_t count = _intrinsics_count(lens)
    padded = np.zeros((BORE_MAX_INTRINSICS, BORE_MAX_INTRINSICS))
    if covariance is not None:
        padded[:count, :count] = _packed_doubles(covariance, name, (count, count))
    return padded


@cython.final
cdef class Rig:
    """One robot's named sensors, with their lenses, mounts and clocks.

    Rig() is empty, and Rig(sensors) takes a list of Sensor. Each set_ method adds the names that
    the rig lacks, and keeps all that it does not set. `left_out` says what else its file held.
    """
    cdef bore_rig rig
    cdef readonly str left_out

    def __cinit__(self):
        self.left_out = ""

    def __init__(self, sensors=()):
        cdef bore_reason reason
        bore_rig_free(&self.rig)
        for sensor in sensors:
            if not isinstance(sensor, Sensor):
                raise TypeError(f"sensors must hold Sensor, not {type(sensor).__name__}")
            name = _c_string(sensor.name, "name")
            kind = _choice(sensor.kind, "kind", SENSOR_KINDS)
            if bore_rig_find(&self.rig, name):
                raise ValueError(f"two sensors are named {sensor.name}; rename one")
            if kind == BORE_SENSOR_CAMERA:
                self.set_camera(name, sensor.camera, sensor.intrinsics_covariance)
            elif sensor.camera is not None:
                raise ValueError(f"{sensor.name} has a camera, so its kind must be 'camera'")
            else:
                _check(bore_rig_add(&self.rig, name, <bore_sensor_kind>kind, &reason), &reason)
            _fill_sensor(bore_rig_find(&self.rig, name), sensor)
        _check(bore_rig_check(&self.rig, &reason), &reason)

    def __dealloc__(self):
        bore_rig_free(&self.rig)

    @property
    def sensors(self):
        """A copy of each Sensor, by its name."""
        sensors = [_sensor_from(&self.rig.sensors[i]) for i in range(self.rig.count)]
        return {sensor.name: sensor for sensor in sensors}

    def camera(self, name=None):
        """The Camera of this name, or the only one."""
        wanted = None if name is None else _c_string(name, "name")
        cdef const bore_sensor *sensor = NULL
        cdef bore_reason reason
        _check(bore_rig_camera(&self.rig, _or_null(wanted), &sensor, &reason), &reason)
        return _camera_from(&sensor.camera)

    cdef tuple chain(self, a, b):
        cdef bore_pose a_from_b
        cdef bore_mat6 covariance
        cdef bore_reason reason
        name_a, name_b = _c_string(a, "a"), _c_string(b, "b")
        _check(bore_rig_transform(&self.rig, name_a, name_b, &a_from_b, &covariance, &reason),
               &reason)
        return _pose_matrix(a_from_b), _if_measured(_copy_doubles(&covariance, 6, 6))

    def transform(self, a, b):
        """The 4x4 a_from_b, through any chain of mounts."""
        return self.chain(a, b)[0]

    def covariance(self, a, b):
        """The 6x6 covariance of a_from_b, or None if a mount on the way has none."""
        return self.chain(a, b)[1]

    def time_offset(self, a, b):
        """The offset in t_a = t_b + offset and its sigma, in seconds. 0 is an unmeasured sigma."""
        cdef double offset_s = 0, sigma_s = 0
        cdef bore_reason reason
        name_a, name_b = _c_string(a, "a"), _c_string(b, "b")
        _check(bore_rig_time_offset(&self.rig, name_a, name_b, &offset_s, &sigma_s, &reason),
               &reason)
        return offset_s, sigma_s

    def set_camera(self, name, camera, covariance=None):
        """The covariance is ordered fx, fy, cx, cy, skew and then the distortion."""
        cdef const bore_camera *lens = _camera_in(camera, "camera")
        cdef bore_reason reason
        encoded = _c_string(name, "name")
        padded = _padded_intrinsics(covariance, "covariance", lens)
        _check(bore_rig_set_camera(&self.rig, encoded, lens,
                                   <bore_intrinsics_covariance *>cnp.PyArray_DATA(padded), &reason),
               &reason)

    def set_mount(self, a, b, a_from_b, covariance=None):
        """Mounts b on a. All that is rigid with b goes along."""
        cdef bore_pose pose
        cdef bore_mat6 spread
        cdef bore_reason reason
        name_a, name_b = _c_string(a, "a"), _c_string(b, "b")
        _read_pose(a_from_b, "a_from_b", &pose)
        _read_finite(np.zeros((6, 6)) if covariance is None else covariance, "covariance", (6, 6),
                     &spread)
        _check(bore_rig_set_mount(&self.rig, name_a, name_b, pose, &spread, &reason), &reason)

    def set_time_offset(self, a, b, offset_s, sigma_s=0.0):
        """t_a = t_b + offset_s."""
        cdef bore_reason reason
        name_a, name_b = _c_string(a, "a"), _c_string(b, "b")
        _check(bore_rig_set_time_offset(&self.rig, name_a, name_b, _number(offset_s, "offset_s"),
                                        _number(sigma_s, "sigma_s"), &reason), &reason)

    def __reduce__(self):
        return Rig, (list(self.sensors.values()),)

    def __repr__(self):
        names = ", ".join([f"{name} ({sensor.kind})" for name, sensor in self.sensors.items()])
        return f"<Rig of {names or 'nothing'}>"


cdef bore_rig *_rig_in(value, str name) except NULL:
    """Valid while the caller holds the value, and the GIL: another thread may change a Rig."""
    if isinstance(value, Rig):
        return &(<Rig>value).rig
    raise TypeError(f"{name} must be a Rig, not {type(value).__name__}; read one with read_rig()")


def read_rig(path):
    """Reads a rig.yaml, or a file of OpenCV, ROS, Kalibr, EuRoC, KITTI, COLMAP, Basalt or mrcal."""
    encoded = _c_string(path, "path")
    cdef Rig rig = Rig.__new__(Rig)
    cdef bore_rig_source source
    cdef bore_reason reason
    _check(bore_read_rig(encoded, &rig.rig, &source, &reason), &reason)
    rig.left_out = _text(source.left_out.text)
    return rig


def write_rig(path, rig, *, format=None, sensor=None):
    """Writes a Rig, whole or not at all. A rig.yaml reads back bit for bit.

    The format is chosen by the extension, or is "rig", "ros", "opencv", "kalibr", "colmap", "urdf"
    or "tf". `sensor` names the one camera to write, or for "kalibr" an IMU. The warning DataLeftOut
    names what the format cannot hold, and gives the error of a lens that had to be refitted.
    """
    encoded = _c_string(path, "path")
    format_name = None if format is None else _c_string(format, "format")
    name = None if sensor is None else _c_string(sensor, "sensor")
    cdef bore_export_result written
    _check(bore_export_rig(encoded, _or_null(format_name), _rig_in(rig, "rig"), _or_null(name),
                           &written), &written.reason)
    if written.refitted.text[0]:
        warnings.warn(f"{os.fsdecode(encoded)} has {_text(written.refitted.text)}", DataLeftOut)
    if written.left_out.text[0]:
        warnings.warn(f"{os.fsdecode(encoded)} lacks {_text(written.left_out.text)}", DataLeftOut)
