# An IMU's motion, its noise, and what is mounted on it.

class ImuResult(Result):
    """What calibrate_imu() found for a sensor.

    imu_from_sensor: 4x4. covariance, unobservable and the sigmas are as in Result.
    time_offset_s, time_offset_sigma_s: t_imu = t_sensor + time_offset_s.
    line_delay_s, line_delay_sigma_s: from row to row of a rolling shutter, or 0.
    measurements, rms_px, rms_m, rms_rad, outlier_share: the views or poses, and how they fit.
    start_s, duration_s: the time that was used, from the IMU's first sample.
    gyro_bias_rad_s, accel_bias_m_s2, gyro_matrix, accel_matrix: reading = matrix @ truth + bias.
    accel_delay_s: how long the accelerometer lags the gyro, whose clock is the IMU's.
    gravity_m_s2: in the frame of the board or the world.
    scale, scale_sigma: true metres for each metre of the board or the poses.
    others: an ImuResult for each further sensor.
    """
    __slots__ = ()

    @property
    def others(self):
        return (<Result?>self).values["others"]

    def store(self, Rig rig not None, sensor, imu="imu", *, moves_mount=True):
        """Puts the mount, the clock and the line delay into a rig, under these names.

        moves_mount: pass False for the further cameras of a set whose extrinsics the rig has.
        """
        if self.status != "ok":
            raise ValueError(f"the result is {self.status}, so there is no whole answer to store")
        cdef const bore_imu_calibration *found = <bore_imu_calibration *>(<Result>self).data()
        cdef bore_reason reason
        _check(bore_rig_store_imu_calibration(
            &rig.rig, _c_string(imu, "imu"), _c_string(sensor, "sensor"), found,
            _flag(moves_mount, "moves_mount"), &reason), &reason)


class ImuNoiseResult(Result):
    """What imu_noise() found: the four figures of an ImuNoise, and each with _sigma appended.

    gyroscope_bias_instability, accelerometer_bias_instability: in rad/s and m/s^2.
    gyro_bias_rad_s: the mean reading.
    duration_s, rate_hz: of the recording.
    """
    __slots__ = ()


_add_members(ImuResult, &bore_imu_calibration_description, ("others",))
_add_members(ImuNoiseResult, &bore_imu_noise_description)


cdef object _read_imu(value, bore_imu_samples *samples):
    """The samples are valid while the caller holds what this returns."""
    if not isinstance(value, ImuSamples):
        raise TypeError(f"imu must be ImuSamples, not {type(value).__name__}")
    cdef bore_motion_stream stream
    owners = _read_stream(value, "imu", &stream)
    samples[0] = stream.imu
    return owners


cdef bore_imu_noise _noise_from(value) except *:
    cdef bore_imu_noise noise
    _read_finite(np.zeros(4) if value is None else value, "noise", (4,), &noise)
    return noise


cdef bore_imu_reading _bias_from(gyro_rad_s, accel_m_s2, bore_imu_reading bias) except *:
    if gyro_rad_s is not None:
        _read_finite(gyro_rad_s, "gyro_bias_rad_s", (3,), &bias.gyro_rad_s)
    if accel_m_s2 is not None:
        _read_finite(accel_m_s2, "accel_bias_m_s2", (3,), &bias.accel_m_s2)
    return bias


cdef object _read_imu_sensor(value, bore_imu_sensor *sensor):
    """The sensor is valid while the caller holds what this returns."""
    memset(sensor, 0, sizeof(bore_imu_sensor))
    if isinstance(value, Trajectory):
        sensor.trajectory = (<Trajectory>value).view
        return value
    if not isinstance(value, StampedViews):
        raise TypeError(f"a sensor is a Trajectory or StampedViews, not {type(value).__name__}")
    cdef Board board = _board(value.board)
    cdef _Views views = _Views(value.views)
    stamps = _ordered_stamps(value.stamps_ns, "stamps_ns", views.count)
    sensor.camera, sensor.board = _camera_in(value.camera, "camera"), &board.board
    sensor.views, sensor.view_count = views.views, views.count
    sensor.view_stamps_ns = <int64_t *>cnp.PyArray_DATA(stamps)
    spread = _padded_intrinsics(value.lens_covariance, "lens_covariance", sensor.camera)
    sensor.lens_covariance = <bore_intrinsics_covariance *>cnp.PyArray_DATA(spread)
    return value, board, views, stamps, spread


cdef Result _imu_result(const bore_imu_calibration *found, bytes name, _Call call,
                        bore_status status, const bore_reason *reason):
    result = _new_result(ImuResult, &bore_imu_calibration_description, sizeof(found[0]), None, None)
    cdef bore_imu_calibration *own = <bore_imu_calibration *>result.data()
    own[0] = found[0]
    own.reason = reason[0]
    result.source_name, result.target_name, result.values = name, b"the IMU", {"others": []}
    _conclude(result, call, status, &own.reason)
    return result


def calibrate_imu(imu, sensor, *others, noise=None, report=None):
    """Finds imu_from_sensor and the offset between their clocks, with no guess, as an ImuResult.

    imu: ImuSamples, in rad/s and m/s^2.
    sensor, others: each a stamped Trajectory of world_from_sensor, or a camera's StampedViews.
    noise: an ImuNoise. Its densities are floors for those that are learnt from the data.
    report: the path of an HTML page to write, also about a refusal.
    """
    cdef size_t count = 1 + len(others), i
    if count > BORE_MAX_IMU_SENSORS:
        raise ValueError(f"there are {count} sensors; give at most {BORE_MAX_IMU_SENSORS}")
    cdef bore_imu_samples samples
    cdef bore_imu_sensor sensors[BORE_MAX_IMU_SENSORS]
    cdef const char *c_names[BORE_MAX_IMU_SENSORS]
    names = [b"sensor %d" % (i + 1) for i in range(count)]
    owners = [_read_imu(imu, &samples)]
    for i, given in enumerate((sensor, *others)):
        owners.append(_read_imu_sensor(given, &sensors[i]))
        c_names[i] = <bytes>names[i]
    page = None if report is None else _c_string(report, "report")
    room = np.empty(count * sizeof(bore_imu_calibration) // 8)
    cdef bore_imu_calibration *found = <bore_imu_calibration *>cnp.PyArray_DATA(room)
    call = _begin(1)
    cdef bore_imu_calibration_options options = bore_imu_calibration_options(
        noise=_noise_from(noise), compute=call.compute, path=NULL)
    with nogil:
        status = bore_calibrate_imu(&samples, sensors, count, &options, found)
    results = [_imu_result(&found[i], names[i], call, status, &found.reason) for i in range(count)]
    results[0].others.extend(results[1:])
    cdef bore_imu_calibration_call about = bore_imu_calibration_call(
        imu_name=b"the IMU", sensor_names=&c_names[0], results=found, count=count,
        status=status)
    cdef bore_reason reason
    if page is not None and bore_status_has_result(status):
        _check(bore_report_imu_calibration(page, &about, &reason), &reason)
    call.finish(status, &found.reason, results[0])
    return results[0]


def imu_noise(imu, *, report=None):
    """Finds the noise figures of ImuSamples that stood still, as an ImuNoiseResult.

    Raises NotTrustworthy if it moved, or if the recording is too short to show a random walk. The
    latter's result has the densities, and an upper bound for the walk.
    """
    cdef bore_imu_samples samples
    _owners = _read_imu(imu, &samples)
    page = None if report is None else _c_string(report, "report")
    result = _new_result(ImuNoiseResult, &bore_imu_noise_description, sizeof(bore_imu_noise_result),
                         None, None)
    result.source_name = b"the IMU"
    cdef bore_imu_noise_result *found = <bore_imu_noise_result *>result.data()
    call = _begin(1)
    with nogil:
        status = bore_imu_noise_of(&samples, &call.compute, found)
    _conclude(result, call, status, &found.reason)
    cdef bore_reason reason
    if page is not None and bore_status_has_result(status):
        _check(bore_report_imu_noise(page, b"the IMU", found, status, &reason), &reason)
    call.finish(status, &found.reason, result)
    return result


@cython.final
cdef class Preintegration:
    """An IMU's motion against a frame that falls freely from its start; see preintegrate().

    Errors are ordered position, rotation, velocity, all along the axes at the start.
    """
    cdef bore_preintegration motion

    @property
    def start_from_end(self):
        return _pose_matrix(self.motion.start_from_end)

    @property
    def velocity_m_s(self):
        return _copy_doubles(&self.motion.velocity_m_s, 3)

    @property
    def duration_s(self):
        return self.motion.duration_s

    @property
    def covariance(self):
        """9x9, from the white noise."""
        return _copy_doubles(self.motion.covariance, 9, 9)

    @property
    def by_bias(self):
        """9x6: the derivatives by the gyro's bias and the accelerometer's."""
        return _copy_doubles(self.motion.by_bias, 9, 6)

    def predict(self, world_from_imu, velocity_m_s, *, gravity_m_s2=(0, 0, -9.80665),
                gyro_bias_rad_s=None, accel_bias_m_s2=None):
        """The ImuState at the end, from that at the start. The biases may be newer ones."""
        cdef bore_imu_state state
        cdef bore_vec3 gravity
        _read_pose(world_from_imu, "world_from_imu", &state.world_from_imu)
        _read_finite(velocity_m_s, "velocity_m_s", (3,), &state.velocity_m_s)
        _read_finite(gravity_m_s2, "gravity_m_s2", (3,), &gravity)
        cdef bore_imu_reading bias = _bias_from(gyro_bias_rad_s, accel_bias_m_s2, self.motion.bias)
        state = bore_preintegration_predict(&self.motion, state, bias, gravity)
        return ImuState(_pose_matrix(state.world_from_imu), _copy_doubles(&state.velocity_m_s, 3))

    def __repr__(self):
        return f"Preintegration over {self.duration_s:.6g} s"

    def __reduce__(self):
        return Preintegration, (), _copy_doubles(&self.motion, sizeof(self.motion) // 8)

    def __setstate__(self, values):
        _read_finite(values, "the state", (sizeof(self.motion) // 8,), &self.motion)


def preintegrate(imu, stamps_ns, noise, *, gyro_bias_rad_s=None, accel_bias_m_s2=None):
    """A Preintegration of ImuSamples from each stamp to the next, given an ImuNoise.

    Raises NotTrustworthy if the samples do not cover a span, or have a gap in it.
    """
    cdef bore_imu_samples samples
    _owners = _read_imu(imu, &samples)
    stamps = _ordered_stamps(stamps_ns, "stamps_ns")
    cdef const int64_t *at_ns = <int64_t *>cnp.PyArray_DATA(stamps)
    cdef bore_imu_reading bias
    memset(&bias, 0, sizeof(bias))
    cdef bore_preintegration nothing = bore_preintegration_start(
        _bias_from(gyro_bias_rad_s, accel_bias_m_s2, bias), _noise_from(noise))
    cdef int64_t max_gap_ns = bore_usual_gap_ns(samples.stamps_ns, samples.count)
    cdef Preintegration span
    cdef bore_reason reason
    cdef Py_ssize_t i
    spans = []
    for i in range(len(stamps) - 1):
        span = Preintegration.__new__(Preintegration)
        span.motion = nothing
        _check(bore_preintegration_add_span(
            &span.motion, &samples, at_ns[i], at_ns[i + 1], max_gap_ns, &reason), &reason)
        spans.append(span)
    return spans


def simulate_imu(motion="free", *, duration_s=30.0, seed=1):
    """An IMU at 200 Hz and a sensor's poses at 50 Hz, with truth, as SimulatedImu.

    motion: "free"; "one-axis", which leaves a direction free; or "none", for imu_noise().
    """
    cdef bore_inertial_setup setup = bore_inertial_setup_defaults()
    setup.turning = <bore_turning_kind>_choice(motion, "motion", TURNINGS)
    setup.duration_s, setup.gives_poses = _duration(duration_s), True
    cdef bore_inertial_run run
    if bore_sim_inertial(&setup, _whole(seed, "seed", 0, 2**64 - 1), &run) != BORE_OK:
        raise MemoryError("out of memory; lower duration_s")
    cdef bore_trajectory made = run.sensors[0].trajectory
    try:
        poses = Trajectory(_pose_matrices(made.poses, made.count),
                           _copy_stamps(made.stamps_ns, made.count))
        return SimulatedImu(_imu_from(&run.imu), poses, _pose_matrix(run.imu_from_sensor[0]),
                            run.time_offset_s[0])
    finally:
        bore_inertial_run_free(&run)
