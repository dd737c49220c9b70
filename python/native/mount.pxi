# Mounts from motion: a hand and its camera, or two trajectories.

cdef dict MOUNTINGS = _choices_from(<name_at>bore_mounting_name)
cdef dict PATH_KINDS = _choices_from(<name_at>bore_path_kind_name)
cdef object RESIDUAL = np.dtype(
    [("row", np.uintp), ("distance_m", np.float64), ("angle_rad", np.float64),
     ("is_outlier", np.bool_)], align=True)


class MountResult(Result):
    """What the calibrations of a mount share. The uncertainty is the mount's: see Result.

    time_offset_s, time_offset_sigma_s: t_first = t_second + offset, if is_paired_by_time.
    scale, scale_sigma: takes the second side's translations to metres; 1 and 0 unless fitted.
    better_scale: a scale that was not fitted but clearly fits better; otherwise 1.
    pairs, outliers, rmse_m, rmse_rad: how many pairs counted, and by how much the rest miss.
    turn_axes, turn_rad: the principal axes of the turns, by rows, and the rms angle about each.
    residuals: a record for each pair, with row, distance_m, angle_rad and is_outlier.
    """
    __slots__ = ()

    @property
    def residuals(self):
        return (<Result?>self).values["residuals"]

    def store(self, rig, parent, sensor):
        """Mounts `sensor` on `parent` in a Rig, with the covariance and any time offset."""
        cdef bore_reason reason
        names = _c_string(parent, "parent"), _c_string(sensor, "sensor")
        _check(bore_rig_store_mount(_rig_in(rig, "rig"), names[0], names[1],
                                    <bore_mount_result *>(<Result?>self).data(), &reason), &reason)


class EyeInHandResult(MountResult):
    """A MountResult with hand_from_camera and base_from_target.

    axis_gap_m, axis_gap_sigma_m: for a hand with no positions, from its yaw axis to its pitch axis.
    better_focal: a factor on the focal length that views clearly ask for; otherwise 1.
    rms_px, renumbered: from views, the corners' error and how many views were renumbered.
    """
    __slots__ = ()


class FixedEyeResult(MountResult):
    """A MountResult with base_from_camera and hand_from_target.

    axis_gap_m, axis_gap_sigma_m: for a hand with no positions, from its yaw axis to its pitch axis.
    better_focal: a factor on the focal length that views clearly ask for; otherwise 1.
    rms_px, renumbered: from views, the corners' error and how many views were renumbered.
    """
    __slots__ = ()


class MotionResult(MountResult):
    """A MountResult with a_from_b."""
    __slots__ = ()


_add_members(MountResult, &bore_motion_mount_description)
del MountResult.a_from_b  # The other members lie alike in all three.
_add_members(EyeInHandResult, &bore_eye_in_hand_description, ("residuals",))
_add_members(FixedEyeResult, &bore_fixed_eye_description, ("residuals",))
_add_members(MotionResult, &bore_motion_mount_description, ("residuals",))


@cython.internal
@cython.final
cdef class _MountJob:
    """The arguments that the calibrations share, with what they point to."""
    cdef bore_mount_options options
    cdef bore_mount_poses[2] sides
    cdef list held
    cdef cnp.ndarray residuals
    cdef size_t view_count
    cdef bytes page
    cdef _Call call
    cdef Result result

    def __init__(self, scale, measured_m, measured_sigma_m, report):
        self.held = []
        self.options = bore_mount_defaults()
        self.options.scale = _flag(scale, "scale")
        self.options.measured_sigma_m = _number(measured_sigma_m, "measured_sigma_m")
        self.page = None if report is None else _c_string(report, "report")
        if not (measured_m is None or isinstance(measured_m, Mapping)):
            raise TypeError("measured_m must be a dict, such as {'z': 0.35}")
        for axis, value in (measured_m or {}).items():
            index = _choice(axis, "a key of measured_m", {"x": 0, "y": 1, "z": 2})
            (<double *>&self.options.measured_m)[index] = _number(value, f"measured_m[{axis!r}]")

    cdef int set_clock(self, time_offset_s, max_offset_s) except -1:
        if time_offset_s is not None:
            self.options.time_offset_s = _number(time_offset_s, "time_offset_s")
        if max_offset_s is not None:
            self.options.max_offset_s = _seconds(max_offset_s, "max_offset_s")
        return 0

    cdef int add_side(self, value, str name, invert) except -1:
        cdef Trajectory poses = _as_trajectory(value, name)
        self.sides[len(self.held)] = bore_mount_poses(
            trajectory=poses.view, invert=_flag(invert, f"invert_{name}"), rows=poses.rows,
            convention=poses.convention)
        self.held.append(poses)
        return 0

    cdef bore_mount_result *begin(self, result_class,
                                  const bore_description *description) except NULL:
        self.residuals = np.zeros(max(self.view_count, *map(len, self.held)) + 1, RESIDUAL)
        self.options.residuals = <bore_mount_residual *>cnp.PyArray_DATA(self.residuals)
        self.result = _new_result(result_class, description, sizeof(bore_mount_result), None, None)
        self.result.target_name, self.result.source_name = b"the first side", b"the second side"
        self.call = _begin(1)
        self.options.compute = self.call.compute
        return <bore_mount_result *>self.result.data()

    cdef bore_mount_result *begin_hand_eye(self, bore_mounting mounting) except NULL:
        if mounting == BORE_MOUNT_HAND:
            return self.begin(EyeInHandResult, &bore_eye_in_hand_description)
        return self.begin(FixedEyeResult, &bore_fixed_eye_description)

    cdef Result finish(self, bore_status status):
        cdef const bore_mount_result *found = <bore_mount_result *>self.result.data()
        _conclude(self.result, self.call, status, &found.reason)
        self.result.values = {"residuals": self.residuals[:found.pairs]}
        cdef bore_mount_call about = bore_mount_call(
            names=self.result.names(), description=self.result.description, result=found,
            residuals=self.options.residuals, status=status)
        cdef bore_reason reason
        if self.page is not None and bore_status_has_result(status):
            _check(bore_report_mount(self.page, &about, &reason), &reason)
        self.call.finish(status, &found.reason, self.result)
        return self.result


def calibrate_hand_eye(hand, camera, *, mount, invert_hand=False, invert_camera=False, scale=False,
                       time_offset_s=None, max_offset_s=None, measured_m=None,
                       measured_sigma_m=0.002, report=None):
    """Finds where a camera is, from each base_from_hand and each camera_from_target.

    Each side is (N, 4, 4), paired by row, or a Trajectory; two with stamps are paired by time, on
    any clocks. Wrong poses are left out. Raises NotTrustworthy if the motion leaves a direction
    free, or if another convention fits better; its reason spells options as the command does.

    mount: "hand" if the hand carries the camera, which gives an EyeInHandResult; "fixed" if the
        camera stands still, which gives a FixedEyeResult.
    invert_hand, invert_camera: that side holds the inverse poses.
    scale: whether to fit the size of the target too.
    time_offset_s, max_offset_s: a known t_hand = t_camera + offset, or a bound on the one to find.
    measured_m, measured_sigma_m: coordinates of the mount that the motion cannot show, such as
        {"z": 0.35}, and how well they were measured.
    report: the path of an HTML page to write, also about a refusal.
    """
    job = _MountJob(scale, measured_m, measured_sigma_m, report)
    job.set_clock(time_offset_s, max_offset_s)
    job.add_side(hand, "hand", invert_hand)
    job.add_side(camera, "camera", invert_camera)
    cdef bore_mounting mounting = <bore_mounting>_choice(mount, "mount", MOUNTINGS)
    cdef bore_mount_result *found = job.begin_hand_eye(mounting)
    with nogil:
        status = bore_calibrate_hand_eye(&job.sides[0], &job.sides[1], mounting, &job.options,
                                         found)
    return job.finish(status)


def calibrate_hand_eye_from_views(hand, views, board, camera, *, mount, invert_hand=False,
                                  lens_covariance=None, stamps_ns=None, scale=False,
                                  time_offset_s=None, max_offset_s=None, measured_m=None,
                                  measured_sigma_m=0.002, report=None):
    """Like calibrate_hand_eye(), from a board's corners and with a last fit to their pixels.

    views: for each pose of the hand, a View, what detect() gave, or None if the board was not seen.
    camera, lens_covariance: the lens, as a Camera, and how sure its calibration is.
    stamps_ns: one for each view, which pairs any number of them by time with a stamped hand.
    """
    job = _MountJob(scale, measured_m, measured_sigma_m, report)
    job.set_clock(time_offset_s, max_offset_s)
    job.add_side(hand, "hand", invert_hand)
    cdef _Views given = _Views([
        (0, i, [], np.empty((0, 2))) if view is None else (0, i, view.ids, view.pixels)
        for i, view in enumerate(views)])
    cdef Board target = _board(board)
    cdef bore_camera lens = _camera_in(camera, "camera")[0]
    padded = _padded_intrinsics(lens_covariance, "lens_covariance", &lens)
    job.options.lens_covariance = <bore_intrinsics_covariance *>cnp.PyArray_DATA(padded)
    cdef bore_board_views seen = bore_board_views(
        camera=&lens, board=&target.board, views=given.views, count=given.count, stamps_ns=NULL)
    if stamps_ns is not None:
        stamps_ns = _stamps(stamps_ns, "stamps_ns", given.count)
        seen.stamps_ns = <const int64_t *>cnp.PyArray_DATA(stamps_ns)
    job.view_count = given.count
    cdef bore_mounting mounting = <bore_mounting>_choice(mount, "mount", MOUNTINGS)
    cdef bore_mount_result *found = job.begin_hand_eye(mounting)
    with nogil:
        status = bore_calibrate_hand_eye_from_views(&job.sides[0], &seen, mounting, &job.options,
                                                    found)
    return job.finish(status)


def calibrate_motion(a, b, *, scale=False, invert_a=False, invert_b=False, time_offset_s=None,
                     max_offset_s=None, measured_m=None, measured_sigma_m=0.002, report=None):
    """Finds a_from_b, as a MotionResult, from two trajectories of one rigid body.

    Each holds a sensor's poses in a world of its own, and may drift. With `scale`, b has no scale
    of its own, as a single camera's odometry has none. The rest is as for calibrate_hand_eye().
    """
    job = _MountJob(scale, measured_m, measured_sigma_m, report)
    job.set_clock(time_offset_s, max_offset_s)
    job.add_side(a, "a", invert_a)
    job.add_side(b, "b", invert_b)
    cdef bore_mount_result *found = job.begin(MotionResult, &bore_motion_mount_description)
    with nogil:
        status = bore_calibrate_motion(&job.sides[0], &job.sides[1], &job.options, found)
    return job.finish(status)


cdef bore_mount_scene _mount_scene(path, poses, noise, outliers, time_offset_s, seed) except *:
    cdef bore_mount_scene scene = bore_mount_scene(
        path=<bore_path_kind>_choice(path, "path", PATH_KINDS),
        count=_whole(poses, "poses", 3, 200000), noise=_number(noise, "noise"),
        wrong_share=_number(outliers, "outliers"), seed=_whole(seed, "seed", 0, 2**64 - 1),
        as_streams=time_offset_s is not None,
        time_offset_s=0 if time_offset_s is None else _number(time_offset_s, "time_offset_s"),
        scale=1)
    if not (0 <= scene.noise <= 1000 and 0 <= scene.wrong_share <= 1):
        raise ValueError("noise must lie between 0 and 1000, and outliers between 0 and 1")
    if not abs(scene.time_offset_s) <= 1e9:
        raise ValueError(f"time_offset_s is {time_offset_s}; it must be at most 1e9")
    return scene


cdef Trajectory _copy_trajectory(const bore_trajectory *view):
    stamps = _copy_stamps(view.stamps_ns, view.count) if view.stamps_ns else None
    return Trajectory(_pose_matrices(view.poses, view.count), stamps)


cdef object _take_recording(bore_status status, bore_mount_recording *recording):
    if status != BORE_OK:
        raise MemoryError
    try:
        return SimulatedMount(_copy_trajectory(&recording.first.trajectory),
                              _copy_trajectory(&recording.second.trajectory),
                              _pose_matrix(recording.parent_from_sensor))
    finally:
        bore_mount_recording_free(recording)


def simulate_hand_eye(mount="hand", *, path="free", poses=30, noise=1.0, outliers=0.0,
                      time_offset_s=None, seed=1):
    """The poses of a hand and of its camera's target, and the true mount, as a SimulatedMount.

    path: "free"; or "scara", "ground", "gantry" or "turntable", which leave directions free.
    noise, outliers: a factor on the usual noise, and the share of wrong poses.
    time_offset_s: with one, the sides are streams, and the camera gives 30 poses a second.
    """
    cdef bore_mount_recording recording
    scene = _mount_scene(path, poses, noise, outliers, time_offset_s, seed)
    mounting = <bore_mounting>_choice(mount, "mount", MOUNTINGS)
    return _take_recording(bore_sim_hand_eye(scene, mounting, &recording), &recording)


def simulate_motion(*, path="free", poses=1800, noise=1.0, outliers=0.0, time_offset_s=0.0,
                    scale=1.0, seed=1):
    """Two drifting trajectories of one body, and the true a_from_b, as a SimulatedMount.

    scale: b's unit of length, in metres. The rest is as for simulate_hand_eye().
    """
    cdef bore_mount_recording recording
    scene = _mount_scene(path, poses, noise, outliers, time_offset_s, seed)
    scene.scale = _length(scale, "scale")
    return _take_recording(bore_sim_motion(scene, &recording), &recording)
