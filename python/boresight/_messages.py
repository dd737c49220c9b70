"""The plain values that come out of recordings."""

from typing import Literal, NamedTuple

from boresight._values import Doubles


class ReadWarning(UserWarning):
    """A file was read, but there is something to know, such as that a recording is cut off."""


class Topic(NamedTuple):
    """The type is spelled as in ROS 2. Every kind but "other" can be decoded."""

    name: str
    type: str
    encoding: str
    kind: Literal["image", "camera", "imu", "cloud", "pose", "path", "transforms", "other"]
    message_count: int


class ImuMessage(NamedTuple):
    """As in ROS, a covariance of zeros is unknown, and one that starts with -1 marks no value."""

    gyro_rad_s: Doubles
    accel_m_s2: Doubles
    orientation: Doubles  # x, y, z, w.
    covariances: Doubles  # (3, 3, 3): of the orientation, the gyro and the acceleration.


class PoseMessage(NamedTuple):
    """A frame_from_child as it was recorded. What its type lacks is empty or zero."""

    stamp_ns: int
    frame: str
    child: str
    position_m: Doubles
    rotation: Doubles  # x, y, z, w.
    covariance: Doubles
    velocity_m_s: Doubles  # Along the child's axes, as is the rate of turn.
    turn_rad_s: Doubles
    twist_covariance: Doubles
