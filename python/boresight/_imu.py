"""What moves with an IMU."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from numpy.typing import ArrayLike

from boresight._motion import ImuSamples
from boresight._values import Doubles
from boresight._views import View

if TYPE_CHECKING:
    from boresight._native import Board, Camera, Trajectory


class StampedViews(NamedTuple):
    """One camera's views of a fixed board, with a stamp in nanoseconds for each."""

    camera: "Camera"
    board: "Board | str"
    views: Sequence[View]
    stamps_ns: ArrayLike
    lens_covariance: ArrayLike | None = None  # As a rig's sensor has it. It widens the mount's.


class ImuState(NamedTuple):
    """A 4x4 pose, and a velocity along the world's axes."""

    world_from_imu: Doubles
    velocity_m_s: Doubles


class SimulatedImu(NamedTuple):
    """An IMU and the poses of a sensor on it: t_imu = t_sensor + time_offset_s."""

    imu: ImuSamples
    poses: "Trajectory"
    imu_from_sensor: Doubles
    time_offset_s: float
