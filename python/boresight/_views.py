"""What cameras saw of a calibration board."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boresight._values import Doubles


class Corners(NamedTuple):
    """(N,) ids and their (N, 2) pixels. If there are none, the note says what was seen instead."""

    ids: NDArray[np.intp]
    pixels: Doubles
    note: str


class View(NamedTuple):
    """The corners in one image. Cameras count from 0. Views with one `image` are one instant."""

    camera: int
    image: str
    ids: NDArray[np.intp]
    pixels: Doubles


class SearchedImage(NamedTuple):
    """What came of one file. The note says why it has no corners, or does not suit its camera."""

    path: str
    camera: int
    image_size: tuple[int, int]
    corners: int
    note: str


class Detections(NamedTuple):
    """A view for each image that shows the board, and what came of every image."""

    views: list[View]
    images: list[SearchedImage]
