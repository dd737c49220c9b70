"""How often the 95% regions of align and register hold the truth, and what passes wrongly."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from _pairs import Array, real_pairs, register, turn
from harness import print_table

import boresight

TRIALS = 200
SEEDS = range(1000, 1000 + TRIALS)  # No constant was set on these.
CHI_SQUARE_95 = 12.592
SCANS: list[tuple[Literal["room", "street"], Literal["lidar", "depth"], int, float]] = [
    ("room", "lidar", 30_000, 0.01),
    ("room", "lidar", 10_000, 0.02),
    ("room", "lidar", 60_000, 0.03),
    ("street", "lidar", 30_000, 0.01),
    ("street", "lidar", 30_000, 0.03),
    ("room", "depth", 20_000, 0.003),
    ("room", "depth", 60_000, 0.02),
    ("street", "depth", 20_000, 0.01),
]
# The error of each kind of published pose, in degrees and metres, as the data's README gives it.
REFERENCE_ERRORS = {"rooms": (1.0, 0.04), "kitti": (0.11, 0.07), "lidar": (0.2, 0.014)}
MATCHES = [(15, 0.0), (100, 0.3), (1000, 0.9)]


def holds(result: Any, truth: Array, degrees: float = 0, metres: float = 0) -> bool:
    """Whether the 95% region holds a truth that may itself be off by so much."""
    pose = result.target_from_source
    angles = boresight.rotation_to_vector(truth[:3, :3] @ pose[:3, :3].T)
    error = np.concatenate([truth[:3, 3] - pose[:3, 3], angles])
    of_truth = np.diag(np.repeat([metres, np.radians(degrees)], 3) ** 2 / 3)
    return bool(error @ np.linalg.solve(result.covariance + of_truth, error) < CHI_SQUARE_95)


def align(source: Array, target: Array) -> Any:
    try:
        return boresight.align(source, target)
    except boresight.NotTrustworthy as refusal:
        return refusal.result


def row(name: str, solve: Any, pairs: Iterable[tuple[Any, Any, Array]]) -> list[object]:
    results = [(solve(source, target), truth) for source, target, truth in pairs]
    held = [holds(result, truth) for result, truth in results if result.status == "ok"]
    return [name, f"{len(held)} of {len(results)}", f"{np.mean(held):.1%}"]


def strips(seed: int) -> tuple[Any, Any, Array]:
    """Two airborne strips of hills and gabled houses: a third shared, 4.5 points a square metre."""
    random = np.random.default_rng(seed)
    headings, ridges = random.uniform(0, np.pi, (8, 8)), random.uniform(4, 10, (8, 8))
    waves, phases = random.normal(scale=0.03, size=(2, 6)), random.uniform(0, 7, 6)
    clouds = []
    for middle_m in (-45, 45):
        xy = random.uniform([0, middle_m - 70], [240, middle_m + 70], (150_000, 2))
        plots = np.round(xy / 40).astype(int)
        local = (xy - 40 * plots) @ [1, 1j] * np.exp(1j * headings[tuple(plots.T)])
        is_roof = (abs(local.real) < 7) & (abs(local.imag) < 5)
        roofs = is_roof * (ridges[tuple(plots.T)] - abs(local.imag) / 2)
        heights = np.sin(xy @ waves + phases).sum(axis=1) / 2 + roofs
        clouds.append(random.normal(np.column_stack([xy, heights]), 0.02))
    truth = turn(random, 0.1)
    truth[:3, 3] = random.normal(size=3)
    source = (clouds[0] - truth[:3, 3]) @ truth[:3, :3]
    return boresight.Cloud(source, is_map=True), boresight.Cloud(clouds[1], is_map=True), truth


def print_unrelated_views() -> None:
    rows = []
    for count in (5000, 20_000):
        views = [
            boresight.simulate_scans("room", sensor="depth", points=count, seed=seed).source
            for seed in SEEDS[:101]
        ]
        passed = [register(*pair).status == "ok" for pair in pairwise(views)]
        rows.append([f"{count:,}", f"{sum(passed)} of {len(passed)}"])
    print_table("Depth views of different simulated rooms", ["Rays", "Status ok"], rows)


def print_real_references() -> None:
    rows = []
    for kind, errors in REFERENCE_ERRORS.items():
        pairs = [pair for pair in real_pairs() if pair.entry["source"].startswith(kind)]
        results = [(register(pair.source, pair.target), pair.truth) for pair in pairs]
        good = [(result, truth) for result, truth in results if result.status == "ok"]
        held = [sum(holds(*both, *slack) for both in good) for slack in ((0, 0), errors)]
        rows.append([kind, len(good), *held])
    header = ["Scans", "Status ok", "Within the 95% region", "Allowing for the reference's error"]
    print_table("Published poses of real scans", header, rows)


def main() -> None:
    rows = []
    for scene, sensor, count, noise_m in SCANS:
        scans = (
            boresight.simulate_scans(scene, sensor=sensor, points=count, noise_m=noise_m, seed=seed)
            for seed in SEEDS
        )
        name = f"register: {scene}, {sensor}, {count:,} rays, {1000 * noise_m:.0f} mm"
        rows.append(row(name, register, scans))
    rows.append(row("register: airborne strips, 20 mm", register, map(strips, SEEDS[:50])))
    for count, wrong in MATCHES:
        matches = (
            boresight.simulate_matches(points=count, outliers=wrong, seed=seed) for seed in SEEDS
        )
        rows.append(row(f"align: {count} matches, {wrong:.0%} wrong", align, matches))
    print_table(
        "Coverage with default options (target: 90-98%)",
        ["Case", "Status ok", "Truth within the 95% region"],
        rows,
    )
    print_unrelated_views()
    print_real_references()


if __name__ == "__main__":
    main()
