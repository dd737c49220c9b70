"""Every feature through C, the command and Python, on a usual input and on ten times as much.

The inputs are simulated, from a seed that no test and no other benchmark uses. Each job below makes
its files in the current folder, and returns its command with the same work as a Python call. Name
jobs as arguments to run only those.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import harness
import numpy as np
from numpy.typing import NDArray

import boresight

SEED = 7351
CHESSBOARD, APRILGRID = "chessboard:9x6:25mm", "aprilgrid:6x6:88mm:0.3"

Floats = NDArray[np.float64]
Job = tuple[str, Callable[[], object]]


def simulate(words: str) -> None:
    made = harness.boresight("simulate", *words.split(), "--seed", SEED, "-o", ".", threads=2)
    assert made["status"] == "ok", made


def lengthened(path: str, count: int, jitter: dict[int, float]) -> Floats:
    """Repeats a table's rows up to `count`, with fresh noise in some columns, and saves it."""
    header = Path(path).read_text().partition("\n")[0]
    rows = np.loadtxt(path, delimiter=",", skiprows=1)
    rows = np.resize(rows, (count, rows.shape[1]))
    random = np.random.default_rng(SEED)
    for column, sigma in jitter.items():
        rows[:, column] += random.normal(0, sigma, count)
    if header.startswith(("point,", "object,")):
        rows[:, 0] = np.arange(count) // 4
    elif header.startswith("t,"):
        rows[:, 0] = np.arange(count) / 10
    np.savetxt(path, rows, "%.12g", ",", header=header, comments="")
    return rows


def register(points: int) -> Job:
    simulate(f"register --scene street --points {points}")
    scans = [boresight.read_cloud(f"sim-{role}.pcd") for role in ("source", "target")]
    command = "register sim-source.pcd sim-target.pcd -o moved.pcd"
    return command, lambda: boresight.register(*scans, threads=1)


def align(pairs: int) -> Job:
    simulate(f"align --points {pairs} --outliers 0.8")
    lists = [boresight.read_cloud(f"sim-{role}.csv") for role in ("source", "target")]
    return "align sim-source.csv sim-target.csv", lambda: boresight.align(*lists, threads=1)


def pose(points: int) -> Job:
    simulate("pose")
    rows = lengthened("sim-points.csv", points, {3: 0.5, 4: 0.5})
    camera = boresight.read_camera("sim-camera.yaml")
    command = "pose sim-points.csv --camera sim-camera.yaml"
    return command, lambda: boresight.solve_pose(rows[:, :3], rows[:, 3:], camera, threads=1)


def tags(count: int) -> Job:
    simulate("pose")
    rows = lengthened("sim-corners.csv", count, dict.fromkeys(range(1, 9), 0.1))
    corners, camera = rows[:, 1:].reshape(-1, 4, 2), boresight.read_camera("sim-camera.yaml")
    command = "pose sim-corners.csv --camera sim-camera.yaml --tag-size 0.16 -o poses.csv"
    return command, lambda: boresight.solve_tags(corners, camera, 0.16, threads=1)


def track(seconds: int) -> Job:
    simulate(f"track --motion dodge --duration {seconds}")
    plates, camera = boresight.read_plates("sim-corners.csv"), "sim-camera.yaml"
    command = f"track sim-corners.csv --camera {camera} -o plates.csv"
    return command, partial(boresight.track, plates, boresight.read_camera(camera))


def undistort(pictures: int) -> Job:
    simulate(f"cameras --views {pictures}")
    images = [boresight.read_image(path) for path in Path("sim-left").iterdir()]
    ideal = boresight.Rectification(boresight.read_camera("sim-truth.yaml", "sim-left"))
    command = "undistort sim-left --camera sim-truth.yaml --sensor sim-left -o straight"
    return command, lambda: [ideal.image(image, threads=1) for image in images]


def cameras(pairs: int) -> Job:
    simulate(f"cameras --views {pairs}")
    folders, board = ["sim-left", "sim-right"], boresight.Board(CHESSBOARD)
    command = f"calibrate cameras sim-left sim-right --board {CHESSBOARD} -o rig.yaml"
    return command, lambda: boresight.calibrate_cameras(folders, board, threads=1)


def hand_eye(poses: int) -> Job:
    simulate(f"hand-eye --poses {poses} --outliers 0.05")
    hand, camera = map(boresight.read_trajectory, ("sim-hand.txt", "sim-camera.txt"))
    command = "calibrate hand-eye sim-hand.txt sim-camera.txt --mount hand"
    return command, lambda: boresight.calibrate_hand_eye(hand, camera, mount="hand")


def motion(poses: int) -> Job:
    simulate(f"motion --poses {poses}")
    a, b = map(boresight.read_trajectory, ("sim-a.txt", "sim-b.txt"))
    return "calibrate motion sim-a.txt sim-b.txt", lambda: boresight.calibrate_motion(a, b)


def imu(seconds: int) -> Job:
    simulate(f"imu --poses --duration {seconds}")
    samples, poses = boresight.read_imu("sim-imu.csv"), boresight.read_trajectory("sim-poses.csv")
    return "calibrate imu sim-imu.csv sim-poses.csv", partial(
        boresight.calibrate_imu, samples, poses
    )


def imu_noise(seconds: int) -> Job:
    simulate(f"imu-noise --duration {seconds}")
    samples = boresight.read_imu("sim-imu.csv")
    return "calibrate imu-noise sim-imu.csv", partial(boresight.imu_noise, samples)


def lidar(rings: int) -> Job:
    simulate(f"lidar --rings {rings}")
    scans, images = sorted(Path().glob("sim-board*.pcd")), sorted(Path().glob("sim-board*.jpg"))
    scenes = list(
        zip(map(boresight.read_cloud, scans), map(boresight.read_image, images), strict=True)
    )
    camera, board = boresight.read_camera("sim-camera.yaml"), "chessboard:9x6:80mm"
    files = " ".join(map(str, scans + images))
    return f"calibrate lidar {files} --camera sim-camera.yaml --board {board}", partial(
        boresight.calibrate_lidar, scenes, camera, board=boresight.Board(board), threads=1
    )


def rig(seconds: int) -> Job:
    simulate(f"rig --cameras 1 --duration {seconds}")
    command = f"calibrate rig sim-rig.mcap --board {APRILGRID} -o rig.yaml"
    board = boresight.Board(APRILGRID)
    return command, lambda: boresight.calibrate_rig("sim-rig.mcap", board, threads=1)


def stamps(seconds: int) -> Job:
    simulate(f"stamps --duration {seconds}")
    pairs = boresight.read_stamp_pairs("sim-stamps.csv")
    command = "sync stamps sim-stamps.csv -o corrected.csv"
    return command, lambda: boresight.sync_stamps(pairs.sensor_ns, pairs.host_ns)


def offset(seconds: int) -> Job:
    simulate(f"offset --duration {seconds}")
    gyro, poses = boresight.read_imu("sim-gyro.csv"), boresight.read_trajectory("sim-poses.txt")
    return "sync offset sim-gyro.csv sim-poses.txt", lambda: boresight.sync_offset(gyro, poses)


def triangulate(points: int) -> Job:
    simulate("triangulate")
    pixels = lengthened("sim-views.csv", 4 * points, {2: 0.2, 3: 0.2})[:, 2:].reshape(-1, 4, 2)
    four = boresight.read_rig("sim-rig.yaml")
    command = "triangulate sim-views.csv --rig sim-rig.yaml -o points.csv"
    return command, lambda: boresight.triangulate(pixels, four, threads=1)


def combine(objects: int) -> Job:
    simulate("combine")
    rows = lengthened("sim-estimates.csv", 4 * objects, dict.fromkeys((2, 3, 4), 1e-3))
    positions = rows[:, 2:5].reshape(-1, 4, 3)
    covariances = rows[:, [5, 6, 7, 6, 8, 9, 7, 9, 10]].reshape(-1, 4, 3, 3)
    command = "combine sim-estimates.csv -o objects.csv"
    return command, lambda: boresight.combine(positions, covariances, threads=1)


def occupancy(points: int) -> Job:
    simulate(f"register --scene street --points {points}")
    scan = boresight.read_cloud("sim-source.pcd")
    return "map sim-source.pcd --voxel 0.1 -o map.bt", lambda: boresight.Map(0.1).add_scan(scan)


def fuse(seconds: int) -> Job:
    simulate(f"fuse --duration {seconds}")
    made = boresight.simulate_fuse(duration_s=seconds, seed=SEED)
    kinds = ("poses", "odometry", "ranges", "landmarks")
    streams = " ".join(f"--{kind} sim-{kind}.csv" for kind in kinds)
    command = f"fuse sim-imu.csv {streams} --rig sim-rig.yaml -o states.csv"
    return command, lambda: boresight.fuse(made.imu, *made.streams, rig=made.rig)


def check(seconds: int) -> Job:
    simulate(f"check --clean --duration {seconds}")
    calibrated = boresight.read_rig("sim-rig.yaml")
    command = "check sim-recording.mcap --rig sim-rig.yaml --matches sim-matches.csv"
    return command, partial(
        boresight.check, "sim-recording.mcap", calibrated, matches="sim-matches.csv"
    )


# Each job, its usual size, and what that counts.
JOBS: list[tuple[Callable[[int], Job], int, str]] = [
    (register, 120_000, "points"),
    (align, 5000, "pairs"),
    (pose, 500, "points"),
    (tags, 10_000, "tags"),
    (track, 60, "s"),
    (undistort, 15, "pictures"),
    (cameras, 15, "pairs"),
    (hand_eye, 30, "poses"),
    (motion, 2000, "poses"),
    (imu, 60, "s"),
    (imu_noise, 1200, "s"),
    (lidar, 12, "rings"),
    (rig, 20, "s"),
    (stamps, 600, "s"),
    (offset, 60, "s"),
    (triangulate, 10_000, "points"),
    (combine, 10_000, "objects"),
    (occupancy, 120_000, "points"),
    (fuse, 60, "s"),
    (check, 60, "s"),
]


def measure(job: Callable[[int], Job], size: int) -> tuple[str, list[float], float]:
    """The status, the seconds in C, the command and Python, and the command's peak."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        command, call = job(size)
        runs = [harness.measure(*command.split())]
        repeats = 3 if runs[0].cpu_s < 1 else 1
        runs += [harness.measure(*command.split()) for _ in range(repeats - 1)]
        command_s, peak_mb, result = min(runs, key=lambda run: run.cpu_s)
        python_s = harness.best_cpu_s(call, repeats) if result["status"] == "ok" else np.nan
    return result["status"], [result["compute_s"], command_s, python_s], peak_mb


def row(job: Callable[[int], Job], size: int, unit: str) -> list[str]:
    usual, large = measure(job, size), measure(job, 10 * size)
    times = [
        " / ".join(map(harness.duration, pair)) for pair in zip(usual[1], large[1], strict=True)
    ]
    return [
        job.__name__.replace("_", "-"),
        f"{size:,} {unit}",
        " / ".join(dict.fromkeys((usual[0], large[0]))),
        *times,
        f"{large[1][1] / usual[1][1]:.1f}x",
        f"{usual[2]:.0f} / {large[2]:.0f} MB",
    ]


harness.print_table(
    "The usual size / ten times that, with default options",
    ["Job", "Usual size", "Status", "C", "Command, with files", "Python", "Growth", "Peak memory"],
    (row(*job) for job in JOBS if job[0].__name__ in sys.argv[1:] or not sys.argv[1:]),
)
