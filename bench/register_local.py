"""GICP from a guess and from raw points, called from Python, beside small_gicp."""

import os
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import small_gicp
from _pairs import Array, Pair, error, real_pairs, register, turn
from harness import best_cpu_s, duration, print_table

import boresight

TARGETS = {"avx512": "5x", "avx2": "5x", "baseline": "3x"}
STARTS = 16


def ours(pair: Pair, start: Array) -> Any:
    local = pair.entry["local"]
    settings = {"voxel_m": local["voxel"], "max_distance_m": local["max_distance"]}
    return register(pair.source, pair.target, init=start, **settings)


def theirs(pair: Pair, start: Array) -> Any:
    local = pair.entry["local"]
    return small_gicp.align(
        pair.target,
        pair.source,
        start,
        downsampling_resolution=local["voxel"],
        max_correspondence_distance=local["max_distance"],
        translation_epsilon=min(1e-3, local["voxel"] / 50),
        num_threads=1,
    )


def compare(pair: Pair) -> tuple[list[str], float, bool]:
    """A table row, the ratio of the times, and whether our error is within the target."""
    start = np.array(pair.entry["local"]["start"])
    ours_s, theirs_s = (best_cpu_s(partial(call, pair, start)) for call in (ours, theirs))
    result = ours(pair, start)
    own = error(result.target_from_source, pair.truth)
    peer = error(theirs(pair, start).T_target_source, pair.truth)
    is_accurate = result.status == "ok" and own[0] <= peer[0] + 0.1 and own[1] <= peer[1] + 0.01
    times = [duration(ours_s), duration(theirs_s), f"{theirs_s / ours_s:.1f}x"]
    errors = [f"{degrees:.2f} deg, {1000 * metres:.0f} mm" for degrees, metres in (own, peer)]
    return [pair.entry["name"], *times, *errors], theirs_s / ours_s, is_accurate


def reach_row(pairs: list[Pair]) -> list[str]:
    """A start succeeds if it ends within a degree and a voxel of where the true start ends."""
    random = np.random.default_rng(1)
    own, peer = 0, 0
    for pair in pairs:
        goal = ours(pair, pair.truth).target_from_source
        limits = (1, pair.entry["local"]["voxel"])
        for _ in range(STARTS):
            start = pair.truth @ turn(random, 25)
            result = ours(pair, start)
            is_near = np.less(error(result.target_from_source, goal), limits).all()
            own += bool(result.status == "ok" and is_near)
            peer += bool(np.less(error(theirs(pair, start).T_target_source, goal), limits).all())
    return [str(STARTS * len(pairs)), str(own), str(peer), "95%"]


def main() -> None:
    pairs = [pair for pair in real_pairs() if "local" in pair.entry]
    summary: list[list[str]] = []
    for simd, target in TARGETS.items():
        os.environ["BORESIGHT_SIMD"] = simd
        try:
            boresight.fit(np.eye(3), np.eye(3))
        except ValueError:  # This CPU lacks the target.
            continue
        rows, ratios, accurate = zip(*map(compare, pairs), strict=True)
        if not summary:
            header = ["Pair", "Ours", "small_gicp", "Ratio", "Our error", "small_gicp's error"]
            print_table(f"GICP from a guess, on {simd}", header, rows)
        figures = [f"{median(ratios):.1f}x", f"{min(ratios):.1f}x", target]
        summary.append([simd, *figures, f"{sum(accurate)} of {len(pairs)}"])
    del os.environ["BORESIGHT_SIMD"]
    header = ["Vectors", "Median ratio", "Worst ratio", "Target", "Within 0.1 deg and 1 cm of it"]
    print_table("GICP from a guess, by SIMD target", header, summary)
    header = ["Starts", "Ours succeed", "small_gicp's", "Target"]
    print_table("Starts 25 degrees off", header, [reach_row(pairs)])


if __name__ == "__main__":
    main()
