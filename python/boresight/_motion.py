"""The plain values of calls about time and motion."""

from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boresight._values import Doubles

if TYPE_CHECKING:
    from boresight._native import Trajectory

Stamps: TypeAlias = NDArray[np.int64]


class ImuSamples(NamedTuple):
    """(N,) stamps in order, and (N, 3) readings along the IMU's own axes."""

    stamps_ns: Stamps
    gyro_rad_s: Doubles
    accel_m_s2: Doubles | None = None


class StampPairs(NamedTuple):
    """Each message as the device and the host stamped it, and its exposure if the file has one."""

    sensor_ns: Stamps
    host_ns: Stamps
    exposure_s: Doubles | None


class CorrectedStamp(NamedTuple):
    """One stamp on the host's clock.

    corrected_ns is never earlier than the one before. estimate_ns makes no such promise, and so is
    the right time of a late message. sigma_s is infinite while too few stamps have come.
    """

    corrected_ns: int
    estimate_ns: int
    sigma_s: float
    event: Literal["plain", "wrapped", "late", "stray", "reset"]


class SimulatedStamps(NamedTuple):
    """Messages as two clocks stamped them, and when they were truly sent by the host's."""

    sensor_ns: Stamps
    host_ns: Stamps
    true_ns: Stamps
    skew_ppm: float


class SimulatedStreams(NamedTuple):
    """Two sensors on one body: t_gyro = t_poses + time_offset_s."""

    gyro: ImuSamples
    poses: "Trajectory"
    time_offset_s: float


class SimulatedMount(NamedTuple):
    """The two sides of a mount's calibration, and the true mount as a 4x4."""

    first: "Trajectory"
    second: "Trajectory"
    truth: Doubles
