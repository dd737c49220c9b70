# Rolling shutters.

cdef bore_shutter _shutter_in(value) except *:
    """None is a global shutter."""
    cdef bore_shutter shutter
    memset(&shutter, 0, sizeof(shutter))
    if value is None:
        return shutter
    if not isinstance(value, Shutter):
        raise TypeError(f"shutter must be a Shutter, not {type(value).__name__}")
    shutter.line_delay_s = _number(value.line_delay_s, "line_delay_s")
    if not abs(shutter.line_delay_s) < 1e-3:
        raise ValueError(f"line_delay_s is {value.line_delay_s}; give seconds, such as 3e-5")
    _read_finite(value.rate_rad_s, "rate_rad_s", (3,), &shutter.rate_rad_s)
    return shutter


def shutter_at(rig, camera, imu, stamp_ns, *, imu_name=None):
    """The Shutter of the image that a rig's camera, by name, took at a stamp of its own clock.

    imu: the ImuSamples of the rig's IMU. imu_name: which that is, if the rig has several.
    """
    name = None if camera is None else _c_string(camera, "camera")
    other = None if imu_name is None else _c_string(imu_name, "imu_name")
    cdef bore_imu_samples samples
    _owners = _read_imu(imu, &samples)
    cdef int64_t stamp = _whole(stamp_ns, "stamp_ns", 0, 2**63 - 1)
    cdef bore_shutter shutter
    cdef bore_reason reason
    _check(bore_rig_shutter(_rig_in(rig, "rig"), _or_null(name), _or_null(other), &samples, stamp,
                            &shutter, &reason), &reason)
    return Shutter(shutter.line_delay_s, _copy_doubles(&shutter.rate_rad_s, 3))


def correct_shutter(pixels, camera, shutter):
    """Moves pixels (..., 2) to where a global shutter would have had them at the image's stamp."""
    given = _rows_of(pixels, "pixels", 2)
    moved = _row_for_each(given, (2,))
    cdef bore_shutter exposure = _shutter_in(shutter)
    bore_shutter_correct(_camera_in(camera, "camera"), exposure,
                         <bore_vec2 *>cnp.PyArray_DATA(given), cnp.PyArray_SIZE(given) // 2,
                         <bore_vec2 *>cnp.PyArray_DATA(moved))
    return moved
