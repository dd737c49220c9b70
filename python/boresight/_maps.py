"""What a Map gives."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boresight._values import Doubles


class MapFrame(NamedTuple):
    """What became of a frame's readings."""

    points: int  # That mark a surface.
    distant: int  # Out of range, or too noisy for the voxels.
    dropped: int  # Flying pixels, wild depths, and returns beyond 4000 voxels.
    conflict: float  # Of the points that the map can judge, the share that it denies.
    fused: bool


class Voxels(NamedTuple):
    """The voxel at each point. An unknown one is neither occupied nor free, and has only NaN."""

    occupied: NDArray[np.bool_]
    free: NDArray[np.bool_]
    probability: Doubles  # Of an occupancy map.
    distance_m: Doubles  # Of a TSDF, like its sigma.
    sigma_m: Doubles


class RayHits(NamedTuple):
    """How far each ray goes to a surface, and to unknown space before that. inf if to none."""

    range_m: Doubles
    unknown_m: Doubles


class Mesh(NamedTuple):
    """Vertices, and triangles of their indices that run anticlockwise from free space."""

    vertices: Doubles
    triangles: NDArray[np.uint32]


class StereoDepth(NamedTuple):
    """Both are NaN where a disparity is not above zero."""

    depth_m: Doubles
    variance_m2: Doubles
