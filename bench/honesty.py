"""How often the 95% regions of align and register hold the truth, in simulation."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from _pairs import Array, register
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
]
MATCHES = [(15, 0.0), (100, 0.3), (1000, 0.9)]


def holds(result: Any, truth: Array) -> bool:
    pose = result.target_from_source
    turn = boresight.rotation_to_vector(truth[:3, :3] @ pose[:3, :3].T)
    error = np.concatenate([truth[:3, 3] - pose[:3, 3], turn])
    return bool(error @ np.linalg.solve(result.covariance, error) < CHI_SQUARE_95)


def align(source: Array, target: Array) -> Any:
    try:
        return boresight.align(source, target)
    except boresight.NotTrustworthy as refusal:
        return refusal.result


def row(name: str, solve: Any, pairs: Iterable[boresight.SimulatedPair]) -> list[object]:
    results = [(solve(source, target), truth) for source, target, truth in pairs]
    held = [holds(result, truth) for result, truth in results if result.status == "ok"]
    return [name, len(held), f"{np.mean(held):.1%}"]


def main() -> None:
    rows = []
    for scene, sensor, count, noise_m in SCANS:
        scans = (
            boresight.simulate_scans(scene, sensor=sensor, points=count, noise_m=noise_m, seed=seed)
            for seed in SEEDS
        )
        name = f"register: {scene}, {sensor}, {count:,} rays, {1000 * noise_m:.0f} mm"
        rows.append(row(name, register, scans))
    for count, wrong in MATCHES:
        matches = (
            boresight.simulate_matches(points=count, outliers=wrong, seed=seed) for seed in SEEDS
        )
        rows.append(row(f"align: {count} matches, {wrong:.0%} wrong", align, matches))
    print_table(
        "Coverage with default options (target: 90-98%)",
        ["Case", f"Status ok, of {TRIALS}", "Truth within the 95% region"],
        rows,
    )


if __name__ == "__main__":
    main()
