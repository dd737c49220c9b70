"""The plain values of tracking armor plates."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boresight._values import Doubles

if TYPE_CHECKING:
    from boresight._native import Camera


class Plates(NamedTuple):
    """A recorded run, with a row for each detection. Neighbours with one stamp are a frame.

    corners: (N, 4, 2), the light bars' ends, clockwise from any one of them.
    world_from_gimbal: (N, 4, 4), or None if unknown. With no mount, they are the camera's poses.
    types: "small", "large" or "outpost", for all rows or for each.
    ids: whole numbers. Plates with different ids are never taken for one vehicle's.
    """

    stamps_ns: NDArray[np.int64]
    corners: Doubles
    world_from_gimbal: Doubles | None = None
    types: str | list[str] = "small"
    ids: int | NDArray[np.int64] = 0


class PlateShape(NamedTuple):
    """A type of plate, and how a vehicle carries it. None keeps the type's own value."""

    width_m: float | None = None  # Between the light bars' centre lines.
    height_m: float | None = None  # The length of a light bar.
    tilt_rad: float | None = None  # Positive if the face looks up.
    plates: int | None = None  # Around the vehicle.
    radius_m: float | None = None  # 0 if it is to be estimated.


class Window(NamedTuple):
    """The tuning of the method "window". None keeps the default, which the comment gives."""

    frames: int | None = None  # 5
    yaw_cauchy_px: float | None = None  # 0.05
    yaw_limit_rad: float | None = None  # 45 degrees
    jump_m: float | None = None  # 0.2
    refine_translation: bool = False
    translation_cauchy_px: float | None = None  # 2.5
    translation_limit_m: float | None = None  # 0.05


class Plate(NamedTuple):
    """A plate's x points into its vehicle, and its z up. Yaw is the azimuth of that x."""

    world_from_plate: Doubles
    covariance: Doubles  # 6x6: position, then rotation, along the world's axes.
    yaw_rad: float
    yaw_sigma_rad: float


class Vehicle(NamedTuple):
    """The covariance is 10x10: centre, yaw, velocity, yaw rate and the two radii."""

    centre_m: Doubles  # At the height of plate 0, which was seen first.
    yaw_rad: float  # Of plate 0. The others follow anticlockwise.
    velocity_m_s: Doubles
    yaw_rate_rad_s: float
    radii_m: Doubles  # Of the even plates, and of the odd ones.
    height_step_m: float  # Of the odd plates.
    bar_length_m: float
    plates_m: Doubles  # (4, 3): every plate, seen or not. NaN past the last.
    covariance: Doubles


class PlateEstimate(NamedTuple):
    """What became of one detection. Only the method "vehicle" gives a vehicle."""

    skipped: str | None  # Why the detection could not be used. The numbers are then NaN.
    plate: Plate
    vehicle: Vehicle | None
    track: int  # Counts from 1 the vehicles, or windows, that were started. Else 0.
    plate_index: int
    frames_seen: int  # A track of fewer than three may be a false detection.
    is_contested: bool  # The track is young and began amid another, so it too may be false.
    residuals_px: Doubles  # (4, 2): the estimate's corners less the detected.


class Forecast(NamedTuple):
    """A vehicle and all its plates, seen or not."""

    vehicle: Vehicle
    plates: list[Plate]


class SimulatedPlates(NamedTuple):
    """Detections, and the truth of each row.

    truth: has the fields x, y, z, yaw, cx, cy, cz, yaw_rate, plate and view, which is 0 for a plate
        that faces the camera. A false detection has only a position.
    """

    plates: Plates
    camera: "Camera"
    truth: NDArray[Any]
