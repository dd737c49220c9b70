"""LiDAR to camera: real roads beside mutual information, and boards and pairs in simulation."""

import json
import time
from typing import Any

import cv2
import harness
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

import boresight

Array = NDArray[Any]
STARTS, BOARD_TRIALS, PAIR_TRIALS = 6, 60, 200
BOARD = "chessboard:9x6:80mm"
CAMERA = boresight.Camera([[900, 0, 640], [0, 900, 480], [0, 0, 1]], image_size=(1280, 960))


def error_of(found: Array, truth: Array) -> Array:
    """In the order of the covariance."""
    turn = Rotation.from_matrix(truth[:3, :3] @ found[:3, :3].T).as_rotvec()
    return np.concatenate([truth[:3, 3] - found[:3, 3], turn])


def degrees_off(found: Array, truth: Array) -> float:
    return float(np.degrees(np.linalg.norm(error_of(found, truth)[3:])))


def turned(pose: Array, vector: Array) -> Array:
    moved = pose.copy()
    moved[:3, :3] = Rotation.from_rotvec(vector).as_matrix() @ pose[:3, :3]
    return moved


def mutual_information(cloud: boresight.Cloud, grey: Array, lens: Any, guess: Array) -> Array:
    """The rotation by intensity against brightness (Pandey et al., 2012), with Nelder-Mead."""
    matrix, distortion = np.array(lens["K"]), np.array(lens["distortion_k1_k2_p1_p2_k3"])
    seen = cloud.points @ guess[:3, :3].T + guess[:3, 3]
    ahead = np.hypot(seen[:, 0], seen[:, 1]) < 0.6 * seen[:, 2]
    points = cloud.points[ahead].astype(float)
    levels = np.minimum(cloud.fields["intensity"][ahead] // 4, 63).astype(int)
    camera = boresight.Camera(matrix, distortion)  # Quicker than cv2.projectPoints().

    def cost(degrees: Array) -> float:
        pose = turned(guess, np.radians(degrees))
        u, v = camera.project(points @ pose[:3, :3].T + pose[:3, 3]).T
        inside = (u >= 0) & (v >= 0) & (u < grey.shape[1]) & (v < grey.shape[0])
        shades = grey[v[inside].astype(int), u[inside].astype(int)] // 4
        counts = np.bincount(64 * levels[inside] + shades, minlength=64 * 64)
        joint = cv2.GaussianBlur(counts.reshape(64, 64) / inside.sum(), (0, 0), 1) + 1e-12
        return -float(np.sum(joint * np.log(joint / np.outer(joint.sum(1), joint.sum(0)))))

    simplex = np.vstack([np.zeros(3), 0.5 * np.eye(3)])
    options = {"initial_simplex": simplex, "xatol": 0.005, "fatol": 1e-5}
    best = minimize(cost, np.zeros(3), method="Nelder-Mead", options=options)
    return turned(guess, np.radians(best.x))


def spread(values: list[float]) -> str:
    return f"{min(values):.2f} to {max(values):.2f} deg" if values else "-"


def road_row(name: str) -> list[str]:
    lens = json.loads(harness.data("motion/reference.json").read_text())["lidar_camera"][name]
    cloud = boresight.read_cloud(harness.data(f"motion/lidar_camera/{name}.pcd"))
    image = boresight.read_image(harness.data(f"motion/lidar_camera/{name}.jpg"))
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    camera = boresight.Camera(lens["K"], lens["distortion_k1_k2_p1_p2_k3"])
    truth = np.vstack([lens["T_cam_lidar"], [0, 0, 0, 1]])
    ours, theirs, ours_s, theirs_s = [], [], [], []
    for axis in np.random.default_rng(1).normal(size=(STARTS, 3)):
        guess = turned(truth, np.radians(1) * axis / np.linalg.norm(axis))
        start = time.process_time()
        try:
            found = boresight.calibrate_lidar([(cloud, grey)], camera, init=guess, threads=1)
            ours.append(degrees_off(found.camera_from_lidar, truth))
        except boresight.NotTrustworthy:
            pass
        middle = time.process_time()
        theirs.append(degrees_off(mutual_information(cloud, grey, lens, guess), truth))
        ours_s.append(middle - start)
        theirs_s.append(time.process_time() - middle)
    times = [float(np.median(seconds)) for seconds in (ours_s, theirs_s)]
    errors = [f"{len(ours)} of {STARTS}", spread(ours), spread(theirs)]
    return [name, *errors, *map(harness.duration, times), f"{times[1] / times[0]:.2f}x"]


def simulated_row(name: str, trials: list[tuple[boresight.LidarResult, Array]]) -> list[str]:
    errors = np.array([error_of(result.camera_from_lidar, truth) for result, truth in trials])
    covariances = np.array([result.covariance for result, _ in trials])
    squares = np.einsum("ni,nij,nj->n", errors, np.linalg.inv(covariances), errors)
    degrees = np.degrees(np.linalg.norm(errors[:, 3:], axis=1))
    millimetres = 1e3 * np.linalg.norm(errors[:, :3], axis=1)
    return [
        f"{name}, {len(trials)} trials",
        f"{np.median(degrees):.3f} / {degrees.max():.3f} deg",
        f"{np.median(millimetres):.1f} / {millimetres.max():.1f} mm",
        f"{np.mean(squares < 12.59):.0%}",
        harness.duration(float(np.median([result.compute_s for result, _ in trials]))),
    ]


def board_trial(seed: int) -> tuple[boresight.LidarResult, Array]:
    scenes, truth = boresight.simulate_lidar(CAMERA, BOARD, count=8, rings=16, seed=seed)
    return boresight.calibrate_lidar(scenes, CAMERA, board=BOARD, threads=1), truth


def pairs_trial(seed: int) -> tuple[boresight.LidarResult, Array]:
    """30 pairs from 2 to 12 m, picked to 5 mm and 1 px, of which three are wrong."""
    random = np.random.default_rng(seed)
    pixels = random.uniform([60, 50], [1220, 910], (30, 2))
    points = CAMERA.unproject(pixels) * 2 * 6 ** random.uniform(size=(30, 1))
    points += random.normal(0, 0.005, points.shape)
    pixels += random.normal(size=pixels.shape)
    pixels[:3] += 60
    return boresight.calibrate_lidar_pairs(points, pixels, CAMERA, threads=1), np.eye(4)


def main() -> None:
    harness.print_table(
        "In simulation (target: 0.2 deg and 10 mm; median / worst)",
        ["Input", "Rotation", "Translation", "In the 95% region", "Time"],
        [
            simulated_row("8 boards, 16 rings", [board_trial(i) for i in range(BOARD_TRIALS)]),
            simulated_row("30 pairs", [pairs_trial(i) for i in range(PAIR_TRIALS)]),
        ],
    )
    harness.print_table(
        "No target, from starts 1 deg off (target: 0.3 deg or a refusal)",
        ["Scene", "ok", "Error if ok", "Mutual information's", "Time", "Its time", "Ratio"],
        [road_row(name) for name in ("crossing", "junction")],
    )


if __name__ == "__main__":
    main()
