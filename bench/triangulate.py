"""Triangulation of a real board's corners, beside OpenCV; and a knocked camera in simulation."""

import itertools
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import harness
import numpy as np
from harness import best_cpu_s, duration, print_table

import boresight

Array = Any


def trinocular(folder: Path) -> tuple[boresight.Rig, Array, Array]:
    """A rig calibrated on every other instant, the pixels of the rest, and the board."""
    source = harness.data("calibration/trinocular")
    header, *lines = (source / "corners.csv").read_text().splitlines()
    rows = np.loadtxt(lines, delimiter=",")
    board = np.loadtxt(source / "board.csv", delimiter=",", skiprows=1)[:, 1:]
    camera, corner = rows[:, 0].astype(int), rows[:, 2].astype(int)
    instant = np.unique(rows[:, 1], return_inverse=True)[1]
    (folder / "half.csv").write_text("\n".join([header, *np.array(lines)[instant % 2 == 0]]))
    corners = ("--corners", folder / "half.csv", "--image-size", "1224x1024")
    options = ("--board", source / "board.csv", "-o", folder / "rig.yaml")
    harness.boresight("calibrate", "cameras", *corners, *options)
    pixels = np.full((instant.max() + 1, len(board), 3, 2), np.nan)
    pixels[instant, corner, camera] = rows[:, 3:]
    held_out = pixels[1::2]
    is_whole = np.isfinite(held_out).all(axis=(1, 2, 3))
    return boresight.read_rig(folder / "rig.yaml"), held_out[is_whole].reshape(-1, 3, 2), board


def board_error(points: Array, board: Array) -> float:
    """The rms distance from the board, placed rigidly in each instant."""
    flat = board - board.mean(axis=0)
    seen = points.reshape(-1, len(board), 3)
    seen = seen - seen.mean(axis=1, keepdims=True)
    u, _, vt = np.linalg.svd(flat.T @ seen)
    return float(np.sqrt(((flat @ u @ vt - seen) ** 2).sum(axis=2).mean()))


def opencv(lenses: list[Array], projections: list[Array], pixels: list[Array]) -> Array:
    ideal = [
        cv2.undistortPoints(own, *lens)[:, 0].T for own, lens in zip(pixels, lenses, strict=True)
    ]
    points = cv2.triangulatePoints(projections[0], projections[1], ideal[0], ideal[1])
    return (points[:3] / points[3]).T


def real(folder: Path) -> None:
    rig, pixels, board = trinocular(folder)
    names = list(rig.sensors)
    ours = partial(boresight.triangulate, pixels, rig, threads=1)
    peers = {}
    for pair in itertools.combinations(range(3), 2):
        cameras = [rig.camera(names[c]) for c in pair]
        peers[pair] = partial(
            opencv,
            [(camera.matrix, camera.distortion) for camera in cameras],
            [rig.transform(names[c], names[0])[:3] for c in pair],
            [pixels[:, c : c + 1].copy() for c in pair],
        )
    errors = {pair: board_error(peer(), board) for pair, peer in peers.items()}
    best = min(errors, key=lambda pair: errors[pair])
    error = board_error(ours().positions_m, board)
    our_s, peer_s = (best_cpu_s(work, 50) / len(pixels) for work in (ours, peers[best]))
    print_table(
        f"{len(pixels)} held-out trinocular corners; ours with covariances and checks",
        ["Figure", "boresight, 3 cameras", f"OpenCV, best pair {best}", "Ratio", "Target"],
        [
            [
                "rms, squares",
                f"{error:.5f}",
                f"{errors[best]:.5f}",
                f"{errors[best] / error:.2f}",
                1,
            ],
            ["time a point", duration(our_s), duration(peer_s), f"{peer_s / our_s:.1f}", 5],
        ],
    )


def knocked(folder: Path, seeds: int = 40) -> None:
    named, ratios = 0, []
    for seed in range(seeds):
        made = harness.boresight(
            "simulate", "triangulate", "-o", folder, "--knock", 1, "--seed", seed
        )
        rig = boresight.read_rig(made["rig"])
        pixels = np.loadtxt(made["views"], delimiter=",", skiprows=1)[:, 2:].reshape(-1, 4, 2)
        truth = np.loadtxt(made["positions"], delimiter=",", skiprows=1)[:, 1:]
        four = boresight.triangulate(pixels, rig)
        named += [c for c in range(4) if four.cameras[c].is_wrong] == [made["knocked"]]
        pixels[:, made["knocked"]] = np.nan
        three = boresight.triangulate(pixels, rig)
        squares = [np.nanmean((found.positions_m - truth) ** 2) for found in (four, three)]
        ratios.append(np.sqrt(squares[0] / squares[1]))
    print_table(
        "One of four cameras knocked by 1 degree",
        ["Named", "Worst error, over that of the good three", "Target"],
        [[f"{named} of {seeds}", f"{max(ratios):.2f}", 1.3]],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        knocked(Path(scratch))
        real(Path(scratch))
