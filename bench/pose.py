"""Tags and robust PnP, beside OpenCV and PoseLib."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import cv2
import numpy as np
import poselib
from harness import best_cpu_s, data, duration, print_table, run
from scipy.spatial.transform import Rotation

import boresight

TAG_SIDES_M = {"tags_row": 0.16, "tags_boards": 0.12}
OPENCV_ORDER = [1, 2, 3, 0]  # Its square starts at the top left.
FLIP_DEG = 10

CAMERA = boresight.Camera([[800, 0, 640], [0, 800, 480], [0, 0, 1]], [-0.1, 0.03, 1e-4, -2e-4])
NOISE_PX = 1.0
THRESHOLD_PX = 4 * NOISE_PX  # For the peers. We find our own.
CONFIDENCE = 0.9999  # Ours, and PoseLib's default.
FAILURE_DEG = 2
CHI_SQUARE_95 = 12.592

Array = Any
Solver = Callable[[Array, Array], Array]


def matrix_of(rvec: Array, tvec: Array) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = cv2.Rodrigues(rvec)[0], tvec.ravel()
    return pose


def errors_of(poses: Array, truth: Array) -> tuple[Array, Array]:
    """In degrees and millimetres. A missing pose is half a turn off."""
    cosines = (np.einsum("nij,nij->n", poses[:, :3, :3], truth[:, :3, :3]) - 1) / 2
    shifts = np.linalg.norm(poses[:, :3, 3] - truth[:, :3, 3], axis=1)
    angles = np.degrees(np.arccos(np.clip(np.nan_to_num(cosines, nan=-1), -1, 1)))
    return angles, 1e3 * np.nan_to_num(shifts, nan=np.inf)


class Tags:
    def __init__(self, name: str) -> None:
        self.folder = data(f"pose/{name}")
        self.side_m = TAG_SIDES_M[name]
        self.camera = boresight.read_camera(self.folder / "camera.yaml")
        rows = np.loadtxt(self.folder / "corners.csv", delimiter=",", skiprows=1)
        self.ids = rows[:, 1]
        self.corners = np.ascontiguousarray(rows[:, 2:10]).reshape(-1, 4, 2)
        self.opencv_corners = np.ascontiguousarray(self.corners[:, OPENCV_ORDER])
        self.square = self.side_m / 2 * np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0.0]])
        rows = np.loadtxt(self.folder / "truth.csv", delimiter=",", skiprows=1)
        self.truth = np.tile(np.eye(4), (len(rows), 1, 1))
        self.truth[:, :3, :3] = Rotation.from_quat(rows[:, 5:9]).as_matrix()
        self.truth[:, :3, 3] = rows[:, 2:5]

    def opencv(self, method: str) -> list[Any]:
        lens, flags = (self.camera.matrix, self.camera.distortion), getattr(cv2, method)
        return [cv2.solvePnP(self.square, c, *lens, flags=flags) for c in self.opencv_corners]

    def each(self, call: Callable[..., object]) -> list[object]:
        return [call(corners, self.camera, self.side_m) for corners in self.corners]

    def score(self, poses: Array) -> Array:
        angles, shifts = errors_of(poses, self.truth)
        return np.array([np.median(angles), np.median(shifts), np.sum(angles > FLIP_DEG)])


def tag_accuracy() -> None:
    rows = []
    for name in TAG_SIDES_M:
        tags = Tags(name)
        solve = partial(boresight.solve_tags, tags.corners, tags.camera, tags.side_m)
        ours = tags.score(solve(ids=tags.ids).camera_from_object)
        alone = tags.score(solve().camera_from_object)
        peers = [
            tags.score(np.array([matrix_of(*found[1:]) for found in tags.opencv(f"SOLVEPNP_{m}")]))
            for m in ("IPPE", "IPPE_SQUARE", "SQPNP", "ITERATIVE")
        ]
        measures = ("median rotation (deg)", "median position (mm)", "flips")
        for measure, own, lone, best in zip(measures, ours, alone, np.min(peers, 0), strict=True):
            figures = [f"{figure:.4g}" for figure in (own, lone, best, own / best)]
            rows.append((name, measure, *figures, "1" if measure == "flips" else "1.03"))
    header = ("Set", "Error", "boresight", "Each row alone", "OpenCV's best", "Ratio", "At most")
    print_table("Real tags, against the best of four methods in each row", header, rows)


def tag_speed() -> None:
    tags = Tags("tags_row")
    count = len(tags.corners)
    files = (tags.folder / "corners.csv", tags.folder / "camera.yaml")
    closed_s, refined_s = map(float, run("ippe", *files, tags.side_m).split())
    with tempfile.NamedTemporaryFile() as file:
        parts = (tags.side_m, tags.camera.matrix, tags.camera.distortion, tags.opencv_corners)
        np.concatenate([np.ravel(part) for part in parts]).tofile(file.name)
        peer_c_s, peer_refined_s = map(float, run("opencv_ippe", file.name).split())
    methods = ("SOLVEPNP_IPPE", "SOLVEPNP_IPPE_SQUARE")
    peer_python_s = min(best_cpu_s(partial(tags.opencv, method)) for method in methods) / count
    single_s = best_cpu_s(partial(tags.each, boresight.ippe), 15) / count
    batch_s = best_cpu_s(partial(boresight.ippe, tags.corners, tags.camera, tags.side_m)) / count
    cases = [
        ("IPPE, from C", closed_s, peer_c_s, "30x"),
        ("IPPE, from Python", single_s, peer_python_s, "5x"),
        ("IPPE, from Python in a batch", batch_s, peer_python_s, ""),
        ("refined, with covariance, from C", refined_s, peer_c_s, "2x"),
        ("the same, beside IPPE and solvePnPRefineLM", refined_s, peer_refined_s, "2x"),
    ]
    print_table(
        "One tag, with undistortion",
        ("Call", "boresight", "solvePnP's IPPE", "Ratio", "Target"),
        [(n, duration(own), duration(peer), f"{peer / own:.1f}x", t) for n, own, peer, t in cases],
    )


def scene(count: int, wrong_share: float, seed: int) -> tuple[Array, Array, Array]:
    """Points all over the image at 2 to 10 m, their pixels, and the pose."""
    random = np.random.default_rng(seed)
    truth = matrix_of(random.normal(size=3), random.normal(size=3))
    pixels = random.uniform(0, (1280, 960), (count, 2))
    seen = CAMERA.unproject(pixels, threads=1) * random.uniform(2, 10, (count, 1))
    pixels += random.normal(0, NOISE_PX, (count, 2))
    wrong = random.permutation(count)[: round(wrong_share * count)]
    pixels[wrong] = random.uniform(0, (1280, 960), (len(wrong), 2))
    return (seen - truth[:3, 3]) @ truth[:3, :3], pixels, truth


def ours(points: Array, pixels: Array) -> Array:
    try:
        return boresight.solve_pose(points, pixels, CAMERA, threads=1).camera_from_object
    except boresight.NotTrustworthy:
        return np.full((4, 4), np.nan)


def with_poselib() -> Solver:
    """Its default of 1000 draws at the least is lifted, which makes it several times faster."""
    lens = [CAMERA.fx, CAMERA.fy, CAMERA.cx, CAMERA.cy, *CAMERA.distortion]
    camera = poselib.Camera("OPENCV", lens, 1280, 960)
    options = {"max_reproj_error": THRESHOLD_PX, "min_iterations": 0, "success_prob": CONFIDENCE}
    return lambda points, pixels: (
        poselib.estimate_absolute_pose(pixels, points, camera, options, {})[0].Rt
    )


def with_opencv(flags: int) -> Solver:
    lens = (CAMERA.matrix, CAMERA.distortion)

    def solve(points: Array, pixels: Array) -> Array:
        found, rvec, tvec, _ = cv2.solvePnPRansac(
            points, pixels, *lens, None, None, False, 100000, THRESHOLD_PX, CONFIDENCE, None, flags
        )
        return matrix_of(rvec, tvec) if found else np.full((4, 4), np.nan)

    return solve


def with_usac() -> Solver:
    options = cv2.UsacParams()
    options.threshold, options.confidence, options.maxIterations = THRESHOLD_PX, CONFIDENCE, 100000
    lens = (CAMERA.matrix, CAMERA.distortion)

    def solve(points: Array, pixels: Array) -> Array:
        found, _, rvec, tvec, _ = cv2.solvePnPRansac(points, pixels, *lens, params=options)
        return matrix_of(rvec, tvec) if found else np.full((4, 4), np.nan)

    return solve


def measure(solve: Solver, scenes: Sequence[tuple[Array, ...]]) -> tuple[float, float, int]:
    """The time of one call, the median error in degrees, and the failures."""
    poses: list[Array] = []

    def solve_all() -> None:
        poses[:] = [solve(points, pixels) for points, pixels, _ in scenes]

    time_s = best_cpu_s(solve_all, 1)
    if time_s < 0.3:
        time_s = min(time_s, best_cpu_s(solve_all, 3))
    angles = errors_of(np.array(poses), np.array([truth for _, _, truth in scenes]))[0]
    return time_s / len(scenes), float(np.median(angles)), int(np.sum(angles > FAILURE_DEG))


def robust_pnp() -> None:
    solvers = [ours, with_poselib(), with_usac(), with_opencv(cv2.SOLVEPNP_AP3P)]
    cases = [(12, 0, 200), (20, 0.2, 200), (50, 0.5, 100), (200, 0.1, 100), (200, 0.8, 30)]
    cases += [(2000, 0.1, 20), (2000, 0.5, 20), (2000, 0.8, 20), (100000, 0.3, 3)]
    rows = []
    for count, wrong_share, trials in cases:
        scenes = [scene(count, wrong_share, seed) for seed in range(trials)]
        results = [measure(solve, scenes) for solve in solvers]
        cells = [
            f"{duration(time_s)}, {error:.2g} deg" + (f", {failures} failed" if failures else "")
            for time_s, error, failures in results
        ]
        ratio = min(time_s for time_s, _, _ in results[1:]) / results[0][0]
        rows.append((count, f"{wrong_share:.0%}", *cells, f"{ratio:.1f}x", "2x"))
    names = ("boresight", "PoseLib", "OpenCV USAC", "OpenCV RANSAC")
    header = ("Points", "Wrong", *names, "Over the fastest", "Target")
    print_table("Robust PnP from Python: time, and median rotation error", header, rows)


def wrong_lenses() -> None:
    lenses = {"Right": 1.0, "0.2% off": 1.002, "2% off": 1.02, "5% off": 1.05}
    rows = []
    for count in (7, 12, 50, 200):
        scenes = [scene(count, 0, seed) for seed in range(200)]
        cells = []
        for factor in lenses.values():
            matrix = CAMERA.matrix * [[factor, 1, 1], [1, factor, 1], [1, 1, 1]]
            camera = boresight.Camera(matrix, CAMERA.distortion)
            held = []
            for points, pixels, truth in scenes:
                with suppress(boresight.NotTrustworthy):
                    found = boresight.solve_pose(points, pixels, camera, threads=1)
                    pose = found.camera_from_object
                    turn = Rotation.from_matrix(truth[:3, :3] @ pose[:3, :3].T).as_rotvec()
                    error = np.concatenate([truth[:3, 3] - pose[:3, 3], turn])
                    held.append(error @ np.linalg.solve(found.covariance, error) < CHI_SQUARE_95)
            cells.append(f"{sum(held)} of {len(held)}")
        rows.append((count, *cells))
    title = "Truth within the 95% region, of those in 200 that are ok, by the focal length's error"
    print_table(title, ("Points", *lenses), rows)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    robust_pnp()
    wrong_lenses()
    tag_accuracy()
    tag_speed()
