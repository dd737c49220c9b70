# Rotations and poses.

cdef bore_mat3 _rotation(value) except *:
    """Refuses what a pose would refuse as its rotation, and repairs rounding."""
    cdef bore_pose pose
    matrix = np.eye(4)
    matrix[:3, :3] = _packed_doubles(value, "rotation", (3, 3))
    _read_pose(matrix, "rotation", &pose)
    return pose.rotation


cdef int _read_quat(value, str name, bore_quat *quat) except -1:
    _read_finite(value, name, (4,), quat)
    if not 0 < quat.x * quat.x + quat.y * quat.y + quat.z * quat.z + quat.w * quat.w < INFINITY:
        raise ValueError(f"{name} has no usable length; no rotation at all is (0, 0, 0, 1)")
    return 0


cdef cnp.ndarray _rotation_matrix(bore_mat3 rotation):
    return _copy_doubles(&rotation, 3, 3)


def repair_rotation(matrix):
    """The rotation nearest to any 3x3 matrix. Its determinant is +1, also for a reflection."""
    cdef bore_mat3 given
    _read_finite(matrix, "matrix", (3, 3), &given)
    return _rotation_matrix(bore_rotation_repair(given))


def rotation_from_vector(vector):
    """The 3x3 rotation about a vector, by its length in radians."""
    cdef bore_vec3 given
    _read_finite(vector, "vector", (3,), &given)
    return _rotation_matrix(bore_rotation_from_vector(given))


def rotation_to_vector(rotation):
    """A 3x3 rotation's axis times its angle, which lies between 0 and pi."""
    cdef bore_vec3 vector = bore_rotation_to_vector(_rotation(rotation))
    return _copy_doubles(&vector, 3)


def rotation_from_quat(quat):
    """The 3x3 rotation of a Hamilton quaternion x, y, z, w, of any length but zero."""
    cdef bore_quat given
    _read_quat(quat, "quat", &given)
    return _rotation_matrix(bore_rotation_from_quat(given))


def rotation_to_quat(rotation):
    """A 3x3 rotation's unit quaternion x, y, z, w, with w >= 0."""
    cdef bore_quat quat = bore_rotation_to_quat(_rotation(rotation))
    return _copy_doubles(&quat, 4)


cdef bore_euler_order _euler_order(name) except *:
    cdef bore_euler_order order
    cdef bore_reason reason
    _check(bore_euler_order_from_name(_c_string(name, "order"), &order, &reason), &reason)
    return order


def rotation_from_euler(angles, order):
    """The 3x3 rotation of three turns in radians. As in SciPy, an order in lower case has fixed
    axes, and one in upper case turning ones. ROS's roll, pitch and yaw are "xyz".
    """
    cdef double[3] given
    _read_finite(angles, "angles", (3,), given)
    return _rotation_matrix(bore_rotation_from_euler(given, _euler_order(order)))


def rotation_to_euler(rotation, order):
    """A 3x3 rotation's three angles, in radians. At gimbal lock the last one is zero."""
    cdef double[3] angles
    bore_rotation_to_euler(_rotation(rotation), _euler_order(order), angles)
    return _copy_doubles(angles, 3)


def invert(a_from_b):
    """b_from_a, for a rigid 4x4 transform. To chain two: a_from_b @ b_from_c."""
    cdef bore_pose pose
    _read_pose(a_from_b, "a_from_b", &pose)
    return _pose_matrix(bore_pose_inverse(pose))
