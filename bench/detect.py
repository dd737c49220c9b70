"""Board detection beside OpenCV's, on the real images, from grey pixels to sub-pixel corners."""

from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import cv2
import numpy as np
from harness import best_cpu_s, data, duration, print_table

import boresight

Image = Any
Peer = Callable[[Image], int]  # Returns how many corners it found.
FAST_CHECK = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK


def chessboard(columns: int, rows: int, flags: int = FAST_CHECK - cv2.CALIB_CB_FAST_CHECK) -> Peer:
    def find(image: Image) -> int:
        found, corners = cv2.findChessboardCorners(image, (columns, rows), flags=flags)
        if not found:
            return 0
        stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.01)
        return len(cv2.cornerSubPix(image, corners, (5, 5), (-1, -1), stop))

    return find


def charuco(size: tuple[int, int], marker: float, dictionary: int, legacy: bool = False) -> Peer:
    board = cv2.aruco.CharucoBoard(size, 1, marker, cv2.aruco.getPredefinedDictionary(dictionary))
    board.setLegacyPattern(legacy)
    detector = cv2.aruco.CharucoDetector(board)

    def find(image: Image) -> int:
        ids: Any = detector.detectBoard(image)[1]
        return 0 if ids is None else len(ids)

    return find


def aprilgrid() -> Peer:
    parameters = cv2.aruco.DetectorParameters()
    parameters.markerBorderBits = 2
    tags = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11)
    detector = cv2.aruco.ArucoDetector(tags, parameters)
    return lambda image: 4 * len(detector.detectMarkers(image)[0])


class Set(NamedTuple):
    folder: str
    boards: tuple[str, ...]  # Each is looked for in turn, and the times add up.
    peer: Peer


class Score(NamedTuple):
    corners: int
    peer_corners: int
    time_s: float
    peer_time_s: float


def score(image: Image, of: Set) -> Score:
    boards = [boresight.Board(text) for text in of.boards]

    def ours() -> int:
        return sum(len(boresight.detect(image, board).ids) for board in boards)

    return Score(ours(), of.peer(image), best_cpu_s(ours), best_cpu_s(partial(of.peer, image), 2))


def row(name: str, scores: list[Score], target: str = "") -> list[object]:
    corners, peer_corners, times_s, peer_times_s = zip(*scores, strict=True)
    return [
        name,
        len(scores),
        f"{sum(corners)} in {np.count_nonzero(corners)}",
        f"{sum(peer_corners)} in {np.count_nonzero(peer_corners)}",
        sum(one.corners < one.peer_corners for one in scores),
        duration(fmean(times_s)),
        duration(fmean(peer_times_s)),
        f"{sum(peer_times_s) / sum(times_s):.1f}x",
        target,
    ]


def compare(title: str, target: str, sets: list[Set]) -> None:
    rows, everything = [], []
    for of in sets:
        paths = sorted(data(f"calibration/{of.folder}").rglob("*.[jp][pn]g"))
        scores = [score(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), of) for path in paths]
        rows.append(row(of.folder, scores))
        everything += scores
    rows = (
        [*rows, row("all", everything, target)]
        if len(sets) > 1
        else [row(sets[0].folder, everything, target)]
    )
    header = [
        "Set",
        "Images",
        "Corners",
        "OpenCV's",
        "Images with fewer",
        "Mean time",
        "OpenCV's",
        "Ratio",
        "Target",
    ]
    print_table(title, header, rows)


def main() -> None:
    cv2.setNumThreads(1)
    sizes = {
        "opencv_stereo": (9, 6),
        "bumblebee_stereo": (4, 6),
        "theta_fisheye": (4, 6),
        "trinocular": (13, 9),
    }
    chessboards = [
        Set(name, (f"chessboard:{columns}x{rows}:1m",), chessboard(columns, rows))
        for name, (columns, rows) in sizes.items()
    ]
    compare("Chessboards, beside findChessboardCorners and cornerSubPix", "2x", chessboards)

    # OpenCV is told the layout, and the smallest dictionary that holds the board, its quickest.
    lifecam = ("charuco:8x8:25.4mm:19mm:4x4_1000",)
    small = cv2.aruco.DICT_4X4_50
    charucos = [
        Set("charuco_lifecam", lifecam, charuco((8, 8), 0.75, small)),
        Set("charuco_lifecam_legacy", lifecam, charuco((8, 8), 0.75, small, legacy=True)),
        Set(
            "charuco_opencv",
            ("charuco:5x7:4cm:2cm:6x6_250",),
            charuco((5, 7), 0.5, cv2.aruco.DICT_6X6_50),
        ),
    ]
    compare("ChArUco, beside CharucoDetector", "3x", charucos)

    tags = "aprilgrid:6x6:88mm:0.3"
    aprilgrids = [
        Set("aprilgrid_tumvi", (tags,), aprilgrid()),
        Set("aprilgrid_two_boards", (tags, f"{tags}:first=36"), aprilgrid()),
    ]
    compare("AprilGrid, beside ArucoDetector; all 180 tags are 720 corners", "4x", aprilgrids)

    sought = ("chessboard:9x6:1m",)
    compare(
        "No board, beside findChessboardCorners", "10x", [Set("no_board", sought, chessboard(9, 6))]
    )
    compare(
        "No board, with OpenCV's FAST_CHECK",
        "",
        [Set("no_board", sought, chessboard(9, 6, FAST_CHECK))],
    )


if __name__ == "__main__":
    main()
