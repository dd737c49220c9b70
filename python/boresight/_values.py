"""The plain values that calls return, raise and warn with."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from boresight._native import Camera, Cloud, Rectification

Doubles: TypeAlias = NDArray[np.float64]
Points: TypeAlias = NDArray[np.floating[Any]]


class NotTrustworthy(Exception):
    """The data gives no answer that can be trusted.

    status: "underdetermined" if it leaves some directions free, "inconsistent" if nothing fits.
    reason: the cause and the remedy.
    result: the partial result, or None for a call that has no Result. If it is underdetermined,
        `result.unobservable` names the free directions and the rest holds. If it is inconsistent,
        this is the best attempt, for diagnosis only.
    """

    def __init__(
        self, status: Literal["underdetermined", "inconsistent"], reason: str, result: Any = None
    ) -> None:
        super().__init__(status, reason, result)
        self.status = status
        self.reason = reason
        self.result = result

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}"


class DataLeftOut(UserWarning):
    """A file was written in a format that cannot hold all of the data."""


class FreeDirection(NamedTuple):
    """A motion that the data cannot see: along or about a unit `axis`, in the target's frame."""

    kind: Literal["translation", "rotation"]
    axis: Doubles
    through_m: Doubles | None  # A point on a rotation's axis.


class Fit(NamedTuple):
    """target = scale * rotation @ source + translation. The 4x4 transform is rigid."""

    target_from_source: Doubles
    scale: float


class Normals(NamedTuple):
    """(N, 3) unit normals, and a roughness for each: near 0 on a plane, up to 1 in a bush."""

    normals: NDArray[np.float32]
    roughness: NDArray[np.float32]


class Neighbours(NamedTuple):
    """A row of k for each query, the nearest first."""

    indices: NDArray[np.intp]
    distances_m: Doubles


class Matches(NamedTuple):
    """Row i of the source is paired with row i of the target."""

    source: Points
    target: Points
    weights: Doubles | None


class LidarScenes(NamedTuple):
    """Scans with their images, and the truth."""

    scenes: list[tuple["Cloud", NDArray[np.uint8]]]
    camera_from_lidar: Doubles


class SimulatedPair(NamedTuple):
    """Two sets of points, and the truth."""

    source: Doubles
    target: Doubles
    target_from_source: Doubles


class Projection(NamedTuple):
    """Pixels (..., 2) and their derivatives.

    by_point: (..., 2, 3).
    by_intrinsics: (..., 2, N), by fx, fy, cx, cy, skew and then each distortion coefficient.
    """

    pixels: Doubles
    by_point: Doubles
    by_intrinsics: Doubles


class Refit(NamedTuple):
    """A camera that stands in for another, and how far its pixels lie from that one's."""

    camera: "Camera"
    rms_px: float
    max_px: float
    lost_share: float  # Of the other's valid pixels, those that it cannot show.


class Shutter(NamedTuple):
    """One image's rolling shutter, and how its camera turned about its own axes."""

    line_delay_s: float
    rate_rad_s: Doubles | tuple[float, float, float]


class Stereo(NamedTuple):
    """A rectified pair. A point's depth is fx * baseline_m[0] / (u_first - u_second).

    baseline_m: the second camera in the first's new frame. It lies along y if one is above the
        other, and a point then keeps its column instead of its row.
    """

    first: "Rectification"
    second: "Rectification"
    baseline_m: Doubles


class ImuNoise(NamedTuple):
    """Continuous-time figures in SI units, as Kalibr takes them."""

    gyroscope_noise_density: float
    gyroscope_random_walk: float
    accelerometer_noise_density: float
    accelerometer_random_walk: float


class Sensor(NamedTuple):
    """One member of a Rig. What is not known is None, or zero."""

    name: str
    kind: Literal["frame", "camera", "imu", "lidar"] = "frame"
    topic: str = ""
    rate_hz: float = 0.0
    camera: "Camera | None" = None
    intrinsics_covariance: Doubles | None = None  # Ordered as Projection.by_intrinsics.
    line_delay_s: float = 0.0
    line_delay_sigma_s: float = 0.0
    imu_noise: ImuNoise | None = None
    parent: str | None = None
    parent_from_sensor: Doubles | None = None
    mount_covariance: Doubles | None = None
    clock: str | None = None  # t_clock = t_sensor + time_offset_s.
    time_offset_s: float = 0.0
    time_offset_sigma_s: float = 0.0
    imu_matrix_sigma: float = 0.0  # Of each error of an IMU's scales and axes.
