"""The errors of many poses, along the world's axes, and their sizes in sigmas."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation


def errors(found: Any, truth: Any) -> Any:
    turns = Rotation.from_matrix(truth[:, :3, :3] @ found[:, :3, :3].transpose(0, 2, 1))
    return np.hstack([truth[:, :3, 3] - found[:, :3, 3], turns.as_rotvec()])


def chi_squares(error: Any, covariance: Any) -> Any:
    return np.einsum("ni,ni->n", error, np.linalg.solve(covariance, error[..., None])[..., 0])
