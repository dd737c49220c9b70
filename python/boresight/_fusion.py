"""What goes into the filter, and what comes out."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boresight._motion import ImuSamples
from boresight._values import Doubles

if TYPE_CHECKING:
    from boresight._native import Rig


class Observations(NamedTuple):
    """One sensor's observations, with a row of `values` for each stamp, or a single one.

    kind and values: "imu", wx wy wz ax ay az; "pose", x y z qx qy qz qw; "odometry", vx vy vz wz;
    "range", the distance; "pixel", u v; "depth", u v z.
    sensor: its name in the rig. None is the IMU itself.
    landmarks_m: what a range or a pixel is of. With `normals`, a beam along x hits a plane there.
    covariance: of a value. Like the last two, it is one for all rows, or one for each.
    """

    kind: str
    stamps_ns: ArrayLike
    values: ArrayLike
    sensor: str | None = None
    landmarks_m: ArrayLike | None = None
    normals: ArrayLike | None = None
    covariance: ArrayLike | None = None


class States(NamedTuple):
    """The IMU's states, a row for each stamp. A covariance is of position, then rotation."""

    stamps_ns: NDArray[np.int64]
    world_from_imu: Doubles
    velocity_m_s: Doubles
    gyro_bias_rad_s: Doubles
    accel_bias_m_s2: Doubles
    covariance: Doubles
    velocity_covariance: Doubles


class SimulatedFusion(NamedTuple):
    """Poses, odometry, ranges and pixels, with the true world_from_imu at each sample."""

    imu: ImuSamples
    streams: list[Observations]
    rig: "Rig"
    world_from_imu: Doubles
