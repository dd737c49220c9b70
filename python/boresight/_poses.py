"""The plain values that the calls for tags return."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boresight._values import Doubles


class TagPoses(NamedTuple):
    """For each tag, what a PoseResult has under the same names. NaN where `valid` is False."""

    valid: NDArray[np.bool_]
    camera_from_object: Doubles
    alternative: Doubles
    covariance: Doubles
    position_sigma_m: Doubles
    rotation_sigma_rad: Doubles
    rmse_px: Doubles
    alternative_rmse_px: Doubles
    ambiguity: Doubles


class Ippe(NamedTuple):
    """The better and the worse pose of a tag, and the ratio of their errors, from 0 to 1."""

    camera_from_object: Doubles
    alternative: Doubles
    ambiguity: float | Doubles
