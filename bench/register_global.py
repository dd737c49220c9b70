"""Registration with no guess and no options, called from Python, beside KISS-Matcher and Open3D.

The peers are given the voxel size of reference.json. We choose our own.
"""

import os
import time
from collections import Counter
from collections.abc import Callable
from itertools import permutations
from statistics import median
from typing import NamedTuple

import kiss_matcher
import numpy as np
import open3d as o3d
from _pairs import Array, Pair, points, real_pairs, register, turn
from harness import duration, print_table

import boresight

GROUPS = {"3DMatch": "55", "3DLoMatch": "38", "kitti": "7", "others": "hdl32, car, bunny"}
UNRELATED = 300


class Answer(NamedTuple):
    pose: Array
    seconds: float
    is_ok: bool = True


def ours(source: Array, target: Array, _voxel: float) -> Answer:
    start = time.process_time()
    result = register(source, target)
    return Answer(result.target_from_source, time.process_time() - start, result.status == "ok")


def kiss(source: Array, target: Array, voxel: float) -> Answer:
    """Its binding is slow to take in points, so only its own stages are timed."""
    scale = 100 if voxel < 0.005 else 1  # It refuses smaller voxels.
    matcher = kiss_matcher.KISSMatcher(kiss_matcher.KISSMatcherConfig(scale * voxel))
    clouds = [np.float32(scale) * cloud.astype(np.float32) for cloud in (source, target)]
    wall, cpu = time.perf_counter(), time.process_time()
    solution = matcher.estimate(*clouds)
    running_share = (time.process_time() - cpu) / (time.perf_counter() - wall)
    stages = ("processing", "extraction", "matching", "rejection", "solver")
    seconds = sum(getattr(matcher, f"get_{stage}_time")() for stage in stages)
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = solution.rotation, np.ravel(solution.translation) / scale
    return Answer(pose, seconds * min(running_share, 1))


def open3d(source: Array, target: Array, voxel: float) -> Answer:
    """FPFH, RANSAC and point-to-plane ICP, at the settings of reference.json."""
    tools, within = o3d.pipelines.registration, o3d.geometry.KDTreeSearchParamHybrid
    raw = [o3d.geometry.PointCloud(o3d.utility.Vector3dVector(xyz)) for xyz in (source, target)]
    o3d.utility.random.seed(1)
    start = time.process_time()
    clouds = [cloud.voxel_down_sample(voxel) for cloud in raw]
    for cloud in clouds:
        cloud.estimate_normals(within(2 * voxel, 30))
        cloud.orient_normals_towards_camera_location()
    rough = tools.registration_ransac_based_on_feature_matching(
        *clouds,
        *(tools.compute_fpfh_feature(cloud, within(5 * voxel, 100)) for cloud in clouds),
        mutual_filter=True,
        max_correspondence_distance=1.5 * voxel,
        checkers=[
            tools.CorrespondenceCheckerBasedOnEdgeLength(0.9),
            tools.CorrespondenceCheckerBasedOnDistance(1.5 * voxel),
        ],
        criteria=tools.RANSACConvergenceCriteria(100_000, 0.999),
    )
    plane = tools.TransformationEstimationPointToPlane()
    fine = tools.registration_icp(*clouds, 1.5 * voxel, rough.transformation, plane)
    return Answer(np.array(fine.transformation), time.process_time() - start)


Method = Callable[[Array, Array, float], Answer]


def as_maps(source: Array, target: Array, _voxel: float) -> Answer:
    result = register(*(boresight.Cloud(xyz, is_map=True) for xyz in (source, target)))
    return Answer(result.target_from_source, result.compute_s, result.status == "ok")


def moved(xyz: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """The returns after any rotation and a shift of about their own size, and that move."""
    move = turn(random, random.uniform(0, 180))
    move[:3, 3] = random.normal(scale=1.5 * xyz.std(axis=0).max(), size=3)
    return xyz[xyz.any(axis=1)] @ move[:3, :3].T + move[:3, 3], move


def score(method: Method, pairs: list[Pair], is_moved: bool) -> tuple[Counter[str], list[float]]:
    """Counts the right answers of each group and the wrong ones, and lists the times."""
    random = np.random.default_rng(1)
    counts: Counter[str] = Counter()
    times = []
    for pair in pairs:
        source, move = moved(pair.source, random) if is_moved else (pair.source, np.eye(4))
        answer = method(source, pair.target, pair.entry["global"]["voxel"])
        group = pair.group if pair.group in GROUPS else "others"
        counts[group if pair.is_right(answer.pose @ move) else "wrong"] += answer.is_ok
        times.append(answer.seconds)
    return counts, times


def refused_share(method: Method, pairs: list[Pair], is_moved: bool) -> str:
    names = sorted({pair.entry[end] for pair in pairs for end in ("source", "target")})
    rooms = [name for name in names if name.startswith("rooms/")]
    choices = [(a, b) for a, b in permutations(rooms, 2) if a.split("_")[0] != b.split("_")[0]]
    random = np.random.default_rng(2)
    refused = 0
    for a, b in random.permutation(choices)[:UNRELATED]:
        source = moved(points(a), random)[0] if is_moved else points(a)
        refused += not method(source, points(b), 0).is_ok
    return f"{refused / UNRELATED:.1%}"


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # The peers size their pools by this.
    o3d.utility.set_verbosity_level(o3d.utility.VerbosityLevel.Error)
    pairs = real_pairs()
    runs: list[tuple[str, Method, bool]] = [
        ("Ours", ours, False),
        ("KISS-Matcher", kiss, False),
        ("Open3D", open3d, False),
        ("Ours, source moved", ours, True),
        ("KISS-Matcher, source moved", kiss, True),
        ("Open3D, source moved", open3d, True),
        ("Ours, moved and as maps", as_maps, True),
    ]
    rates, times = [], {}
    for name, method, is_moved in runs:
        counts, times[name] = score(method, pairs, is_moved)
        refused = refused_share(method, pairs, is_moved) if name.startswith("Ours") else "never"
        wrong = f"{counts['wrong']} ({counts['wrong'] / counts.total():.1%})"
        rates.append([name, *(counts[group] for group in GROUPS), wrong, refused])
    print_table(
        "Right answers with no guess; ours count only with status ok",
        [
            "",
            "3DMatch (58)",
            "3DLoMatch (51)",
            "KITTI (7)",
            "Others (4)",
            "Wrong",
            "Unrelated refused",
        ],
        [*rates, ["Target", *GROUPS.values(), "5%", "90%"]],
    )
    own_s = median(times["Ours"])
    print_table(
        f"Time over the {len(pairs)} pairs",
        ["", "Median", "Slowest", "Ratio of medians", "Target"],
        (
            [
                name,
                duration(median(times[name])),
                duration(max(times[name])),
                f"{median(times[name]) / own_s:.1f}x",
                target,
            ]
            for name, target in (("Ours", ""), ("KISS-Matcher", "4x"), ("Open3D", "10x"))
        ),
    )


if __name__ == "__main__":
    main()
