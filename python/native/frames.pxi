# Trajectories, an IMU's samples, their files, and the frame tree.

cdef enum:
    POSE_DOUBLES = 12  # In a bore_pose.


cdef double _seconds(value, str name) except -1:
    cdef double time_s = _number(value, name)
    if not 0 <= time_s < 9e9:
        raise ValueError(f"{name} is {value}; give a time from zero up, in seconds")
    return time_s


cdef int64_t _stamp(value, str name) except? -1:
    return _whole(value, name, -2**63, 2**63 - 1)


cdef cnp.ndarray _stamps(value, str name, count=None):
    """A copy, so that nothing changes it after it was checked."""
    array = np.asarray(value)
    if array.dtype.kind in "Mm":
        array = array.astype(f"{array.dtype.kind}8[ns]")
    elif array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"{name} must be whole nanoseconds, not {array.dtype}; from seconds, use "
                        "np.round(seconds * 1e9).astype(np.int64)")
    if array.ndim != 1 or (count is not None and count != len(array)):
        raise ValueError(
            f"{name} has the shape {array.shape}; it must be ({'N' if count is None else count},)")
    return array.astype(np.int64)


cdef cnp.ndarray _ordered_stamps(value, str name, count=None):
    stamps = _stamps(value, name, count)
    back = np.flatnonzero(stamps[1:] < stamps[:-1])
    if len(back):
        raise ValueError(f"{name}[{back[0] + 1}] is earlier than the one before; sort the rows")
    return stamps


cdef cnp.ndarray _copy_stamps(const int64_t *stamps_ns, size_t count):
    array = _empty(cnp.NPY_INT64, count)
    memcpy(cnp.PyArray_DATA(array), stamps_ns, cnp.PyArray_NBYTES(array))
    return array


cdef cnp.ndarray _pose_matrices(const bore_pose *poses, size_t count):
    cdef cnp.ndarray matrices = np.empty((count, 4, 4))
    cdef size_t i
    for i in range(count):
        bore_pose_to_matrix(poses[i], <double *>cnp.PyArray_DATA(matrices) + 16 * i)
    return matrices


cdef cnp.ndarray _packed_poses(value, str name):
    """The memory of a bore_pose for each 4x4 matrix. One with a NaN becomes all NaN."""
    shape = (<object>_floats(value, name)).shape
    if len(shape) != 3 or shape[1:] != (4, 4):
        raise ValueError(f"{name} has the shape {shape}; it must be (N, 4, 4)")
    matrices = _packed_doubles(value, name, shape)
    cdef cnp.ndarray packed = np.full((shape[0], POSE_DOUBLES), np.nan)
    cdef bore_reason reason
    cdef size_t i
    for i in np.flatnonzero(~np.isnan(matrices).any(axis=(1, 2))):
        if bore_pose_from_matrix(<double *>cnp.PyArray_DATA(matrices) + 16 * i,
                                 <bore_pose *>cnp.PyArray_DATA(packed) + i, &reason) != BORE_OK:
            raise ValueError(f"{name}[{i}]: {_text(reason.text)}")
    return packed


@cython.final
cdef class Trajectory:
    """The poses of one body, each a 4x4 world_from_body, with their stamps or as a plain list.

    stamps_ns: whole nanoseconds, in order. A stamped pose that is NaN is left out; in a plain list
        it stays, so that paired rows stay paired.
    max_gap_s: nothing is known between poses further apart. By default, 4.5 usual steps.
    """
    cdef bore_trajectory view
    cdef const bore_pose_row *rows  # As a file had them, or NULL.
    cdef bore_pose_convention convention
    cdef object owners

    def __init__(self, poses, stamps_ns=None, *, max_gap_s=None):
        if self.owners is not None:
            raise TypeError("a Trajectory cannot be changed; make a new one")
        cdef cnp.ndarray packed = _packed_poses(poses, "poses"), stamps = None
        cdef int64_t max_gap_ns = round(1e9 * _seconds(max_gap_s or 0.0, "max_gap_s"))
        if stamps_ns is not None:
            known = ~np.isnan(packed[:, 0])
            stamps = _ordered_stamps(stamps_ns, "stamps_ns", len(packed))[known]
            packed = packed[known]
            self.view.stamps_ns = <int64_t *>cnp.PyArray_DATA(stamps)
            self.view.max_gap_ns = max_gap_ns or bore_usual_gap_ns(self.view.stamps_ns, len(stamps))
        self.owners = packed, stamps
        self.view.poses = <bore_pose *>cnp.PyArray_DATA(packed)
        self.view.count = len(packed)

    @property
    def poses(self):
        """A copy, (N, 4, 4)."""
        return _pose_matrices(self.view.poses, self.view.count)

    @property
    def stamps_ns(self):
        """A copy, or None for a plain list."""
        return _copy_stamps(self.view.stamps_ns, self.view.count) if self.view.stamps_ns else None

    @property
    def max_gap_s(self):
        return self.view.max_gap_ns / 1e9

    def at(self, stamp_ns):
        """The interpolated 4x4. Raises NotTrustworthy in a gap, or beyond either end."""
        cdef bore_pose pose
        cdef bore_reason reason
        _check(bore_trajectory_at(&self.view, _stamp(stamp_ns, "stamp_ns"), &pose, &reason),
               &reason)
        return _pose_matrix(pose)

    def resampled(self, stamps_ns):
        """(N, 4, 4) for many stamps, in any order. NaN where at() would raise NotTrustworthy."""
        if not self.view.stamps_ns:
            raise ValueError("there are no stamped poses; give each pose its time")
        stamps = _stamps(stamps_ns, "stamps_ns")
        cdef size_t count = len(stamps), i
        cdef cnp.ndarray matrices = np.full((count, 4, 4), np.nan)
        cdef const int64_t *wanted_ns = <int64_t *>cnp.PyArray_DATA(stamps)
        cdef double *rows = <double *>cnp.PyArray_DATA(matrices)
        cdef bore_pose pose
        with nogil:
            for i in range(count):
                if bore_trajectory_at(&self.view, wanted_ns[i], &pose, NULL) == BORE_OK:
                    bore_pose_to_matrix(pose, rows + 16 * i)
        return matrices

    def __len__(self):
        return self.view.count

    def __repr__(self):
        return f"Trajectory of {len(self)} poses{'' if self.view.stamps_ns else ', unstamped'}"

    def __reduce__(self):
        return _restore_trajectory, (self.poses, self.stamps_ns, self.max_gap_s)


def _restore_trajectory(poses, stamps_ns, max_gap_s):
    return Trajectory(poses, stamps_ns, max_gap_s=max_gap_s)


cdef Trajectory _as_trajectory(value, str name):
    """A Trajectory, or the plain list that an (N, 4, 4) array is."""
    if isinstance(value, (str, os.PathLike)):
        raise TypeError(f"{name} must be poses, not a path; read the file with read_trajectory()")
    return value if isinstance(value, Trajectory) else Trajectory(value)


cdef object _read_stream(value, str name, bore_motion_stream *stream):
    """The stream is valid while the caller holds what this returns."""
    memset(stream, 0, sizeof(bore_motion_stream))
    if isinstance(value, Trajectory):
        stream.trajectory = (<Trajectory>value).view
        return value
    if not isinstance(value, ImuSamples):
        raise TypeError(f"{name} must be a Trajectory or ImuSamples, not {type(value).__name__}")
    stamps = _ordered_stamps(value.stamps_ns, f"{name}.stamps_ns")
    gyro = _packed_doubles(value.gyro_rad_s, f"{name}.gyro_rad_s", (len(stamps), 3))
    cdef cnp.ndarray accel = None
    if value.accel_m_s2 is not None:
        accel = _packed_doubles(value.accel_m_s2, f"{name}.accel_m_s2", (len(stamps), 3))
        stream.imu.accel_m_s2 = <bore_vec3 *>cnp.PyArray_DATA(accel)
    stream.imu.stamps_ns = <int64_t *>cnp.PyArray_DATA(stamps)
    stream.imu.gyro_rad_s = <bore_vec3 *>cnp.PyArray_DATA(gyro)
    stream.imu.count = len(stamps)
    return stamps, gyro, accel


cdef object _imu_from(const bore_imu_samples *imu):
    return ImuSamples(_copy_stamps(imu.stamps_ns, imu.count),
                      _copy_doubles(imu.gyro_rad_s, imu.count, 3),
                      _copy_doubles(imu.accel_m_s2, imu.count, 3) if imu.accel_m_s2 else None)


cdef bore_pose_convention _whole_convention(convention) except *:
    cdef bore_pose_convention named
    cdef bore_reason reason
    _check(bore_convention_from_name(_c_string(convention, "convention"), &named, &reason), &reason)
    if bore_rotation_width(named.form) == 0:
        raise ValueError(f"convention is {convention!r}; name the rotation too, as in 'xyzw,mm'")
    return named


def poses_from_rows(rows, convention="xyzw"):
    """(N, 4, 4) from rows of a position and then a rotation, as a robot reports them.

    convention: words with commas between them. A robot: "ur", "kuka", "fanuc", "abb", "abb-euler",
    "yaskawa". A form: "xyzw", "wxyz", "rotvec", "matrix", or the likes of "euler-ZYX", which
    names the axes as SciPy does. Units: "m", "cm", "mm", "in", "rad", "deg".
    """
    cdef bore_pose_convention named = _whole_convention(convention)
    cdef bore_reason reason
    cdef size_t width = 3 + bore_rotation_width(named.form), i
    numbers = _packed_doubles(rows, "rows", ((<object>_floats(rows, "rows")).shape[:1] + (width,)))
    packed = _empty(cnp.NPY_FLOAT64, len(numbers), POSE_DOUBLES)
    cdef bore_pose *poses = <bore_pose *>cnp.PyArray_DATA(packed)
    cdef bore_pose_row row
    memset(&row, 0, sizeof(row))
    for i in range(<size_t>len(numbers)):
        memcpy(&row, <double *>cnp.PyArray_DATA(numbers) + width * i, width * sizeof(double))
        if bore_pose_from_row(&row, named, &poses[i], &reason) != BORE_OK:
            raise ValueError(f"rows[{i}]: {_text(reason.text)}")
    return _pose_matrices(poses, len(numbers))


def pose_to_row(pose, convention="xyzw"):
    """A 4x4 matrix as a robot takes it: the reverse of poses_from_rows(), for one pose."""
    cdef bore_pose_convention named = _whole_convention(convention)
    cdef bore_pose given
    _read_pose(pose, "pose", &given)
    cdef bore_pose_row row = bore_pose_to_row(given, named)
    return np.array([(<double *>&row)[k] for k in range(3 + bore_rotation_width(named.form))])


def read_trajectory(path, convention=None):
    """Reads TUM, KITTI or EuRoC poses, a robot's list of poses, or attitudes, as a Trajectory.

    convention: as for poses_from_rows(). Rows of six numbers need one.
    """
    encoded = _c_string(path, "path")
    words = None if convention is None else _c_string(convention, "convention")
    cdef const char *c_path = encoded
    cdef const char *c_words = _or_null(words)
    cdef bore_motion_data data
    cdef bore_reason reason
    with nogil:
        status = bore_read_trajectory(c_path, c_words, &data, &reason)
    _check(status, &reason)
    cdef Trajectory trajectory = Trajectory.__new__(Trajectory)
    trajectory.owners = _own(data.storage)
    trajectory.view, trajectory.rows = data.trajectory, data.rows
    trajectory.convention = data.convention
    return trajectory


def read_imu(path):
    """Reads the samples of an IMU or of a gyro, as ImuSamples in rad/s and m/s^2."""
    encoded = _c_string(path, "path")
    cdef const char *c_path = encoded
    cdef bore_motion_data data
    cdef bore_reason reason
    with nogil:
        status = bore_read_imu(c_path, &data, &reason)
    _check(status, &reason)
    owner, count = _own(data.storage), data.imu.count
    accel = None
    if data.imu.accel_m_s2:
        accel = _view(owner, data.imu.accel_m_s2, np.float64, (count, 3), None)
    return ImuSamples(_view(owner, data.imu.stamps_ns, np.int64, (count,), None),
                      _view(owner, data.imu.gyro_rad_s, np.float64, (count, 3), None), accel)


def read_stamps(path):
    """Reads one column of stamps, such as KITTI's times.txt, as nanoseconds."""
    cdef bore_stamp_list found
    cdef bore_reason reason
    _check(bore_read_stamps(_c_string(path, "path"), &found, &reason), &reason)
    _owner = _own(found.storage)
    return _copy_stamps(found.stamps_ns, found.count)


def write_motion(path, motion, format=None):
    """Writes a Trajectory as "tum", "csv", "kitti" or "euroc"; ImuSamples as "csv" or "euroc".

    By default it is "csv" for a .csv, "kitti" for poses with no stamps, and else "tum".
    """
    encoded = _c_string(path, "path")
    name = None if format is None else _c_string(format, "format")
    cdef const char *c_path = encoded
    cdef const char *c_name = _or_null(name)
    cdef bore_motion_stream stream
    _owner = _read_stream(motion, "motion", &stream)
    cdef bore_motion_data data
    memset(&data, 0, sizeof(data))
    data.trajectory, data.imu = stream.trajectory, stream.imu
    cdef bore_reason reason
    with nogil:
        status = bore_write_motion(c_path, c_name, &data, NULL, &reason)
    _check(status, &reason)


@cython.final
cdef class FrameTree:
    """Says where any frame was in any other at a time: a Rig's mounts, joined by moving links.

    It follows later changes to the rig. clock is the sensor whose clock the questions are on; only
    links that name a clock of their own need it.
    """
    cdef readonly Rig rig
    cdef bytes clock
    cdef dict owners  # Of each link's memory, by its two names and in the order of `links`.
    cdef bore_moving_link links[BORE_MAX_MOVING_LINKS]

    def __cinit__(self, Rig rig=None, *, clock=None):
        self.rig = Rig() if rig is None else rig
        self.clock = None if clock is None else _c_string(clock, "clock")
        self.owners = {}

    def __init__(self, rig=None, *, clock=None):
        pass

    def set_link(self, parent, child, Trajectory parent_from_child not None, covariance=None, *,
                 clock=None):
        """Adds a moving link, or replaces the one between the same parent and child.

        covariance: 6x6 for all its poses, or (N, 6, 6).
        clock: the rig's sensor whose clock made its stamps, if that is not the tree's.
        """
        names = _c_string(parent, "parent"), _c_string(child, "child")
        own_clock = None if clock is None else _c_string(clock, "clock")
        if names not in self.owners and len(self.owners) == BORE_MAX_MOVING_LINKS:
            raise ValueError(f"a tree takes up to {BORE_MAX_MOVING_LINKS} moving links; split it")
        shape = (*([len(parent_from_child)] if np.ndim(covariance) == 3 else []), 6, 6)
        cdef cnp.ndarray matrices = np.empty(0 if covariance is None else shape)
        if covariance is not None:
            _read_finite(covariance, "covariance", shape, cnp.PyArray_DATA(matrices))
        self.owners[names] = names, own_clock, parent_from_child, matrices
        self.links[list(self.owners).index(names)] = bore_moving_link(
            parent=<bytes>names[0], child=<bytes>names[1], parent_from_child=parent_from_child.view,
            covariances=<bore_mat6 *>cnp.PyArray_DATA(matrices),
            covariance_count=cnp.PyArray_SIZE(matrices) // 36, clock=_or_null(own_clock))

    cdef tuple chain(self, a, b, stamp_ns):
        name_a, name_b = _c_string(a, "a"), _c_string(b, "b")
        cdef int64_t at_ns = _stamp(stamp_ns, "stamp_ns")
        cdef bore_frame_tree tree = bore_frame_tree(
            rig=&self.rig.rig, links=&self.links[0], link_count=len(self.owners),
            clock=_or_null(self.clock))
        cdef bore_pose a_from_b
        cdef bore_mat6 covariance
        cdef bore_reason reason
        _check(bore_frame_tree_at(&tree, name_a, name_b, at_ns, &a_from_b, &covariance, &reason),
               &reason)
        return _pose_matrix(a_from_b), _if_measured(_copy_doubles(&covariance, 6, 6))

    def transform(self, a, b, stamp_ns):
        """The 4x4 a_from_b. Raises NotTrustworthy if a link on the way does not cover the stamp."""
        return self.chain(a, b, stamp_ns)[0]

    def covariance(self, a, b, stamp_ns):
        """The 6x6 covariance of a_from_b, or None if a mount or a link on the way has none."""
        return self.chain(a, b, stamp_ns)[1]
