"""Paired points: the plain fit beside Eigen, and real lists of matches beside Open3D's RANSAC."""

import json
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import open3d as o3d
from _pairs import error
from harness import best_cpu_s, boresight, data, duration, print_table, run

Matrix = np.typing.NDArray[np.float64]
FITS = {
    "four": ("4 points", "5x"),
    "four_fixed": ("4 points, Eigen at a fixed size", "5x"),
    "million": ("A million points", "5x"),
    "fifteen_judged": ("15 points, ours with outlier test, covariance and verdict", "none"),
}


def fit_row(line: str) -> list[str]:
    case, *figures = line.split()
    ours_s, peer_s, difference = map(float, figures)
    name, target = FITS[case]
    ratio = f"{peer_s / ours_s:.1f}x"
    return [name, duration(ours_s), duration(peer_s), ratio, target, f"{difference:.0e}"]


def open3d_ransac(rows: Matrix, seed: int, poses: list[Matrix]) -> None:
    """At the settings of reference.json, which include a threshold that we are not given."""
    registration = o3d.pipelines.registration
    source, target = (
        o3d.geometry.PointCloud(o3d.utility.Vector3dVector(half.copy()))
        for half in np.hsplit(rows, 2)
    )
    numbers = np.arange(len(rows), dtype=np.int32)
    o3d.utility.random.seed(seed)
    result = registration.registration_ransac_based_on_correspondence(
        source,
        target,
        o3d.utility.Vector2iVector(np.column_stack([numbers, numbers])),
        max_correspondence_distance=1.0,
        checkers=[
            registration.CorrespondenceCheckerBasedOnEdgeLength(0.9),
            registration.CorrespondenceCheckerBasedOnDistance(1.0),
        ],
        criteria=registration.RANSACConvergenceCriteria(100_000, 0.999),
    )
    poses.append(result.transformation)


def matches_row(pair: dict[str, Any]) -> list[str]:
    """Open3D's figures are the medians over three seeds."""
    path, truth = data("clouds") / pair["matches"]["file"], np.array(pair["T_target_source"])
    ours = min((boresight("align", path) for _ in range(9)), key=lambda one: one["compute_s"])
    rows = np.loadtxt(path, delimiter=",", skiprows=1)
    poses: list[Matrix] = []
    peer_s = median(best_cpu_s(partial(open3d_ransac, rows, seed, poses), 2) for seed in range(3))
    errors = (
        error(np.array(ours["target_from_source"]), truth),
        np.median([error(pose, truth) for pose in poses], axis=0),
    )
    return [
        f"{pair['name']} ({pair['matches']['inlier_share_1m']:.1%} of {len(rows)})",
        ours["status"],
        duration(ours["compute_s"]),
        duration(peer_s),
        f"{peer_s / ours['compute_s']:.0f}x",
        *(f"{degrees:.2f} deg, {metres:.2f} m" for degrees, metres in errors),
    ]


def main() -> None:
    print_table(
        "The plain fit, in double precision",
        ["Case", "Ours", "Eigen's umeyama", "Ratio", "Target", "Poses differ by"],
        map(fit_row, run("fit").splitlines()),
    )
    pairs = json.loads(data("clouds/reference.json").read_text())["pairs"]
    print_table(
        "Real matches, with default options (target: all ok, 10x)",
        ["List (right to 1 m)", "Status", "Ours", "Open3D", "Ratio", "Our error", "Open3D's error"],
        (matches_row(pair) for pair in pairs if "matches" in pair),
    )


if __name__ == "__main__":
    main()
