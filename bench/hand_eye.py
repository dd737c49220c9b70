"""`calibrate hand-eye` and `calibrate motion`, beside the best of OpenCV's seven methods.

The simulation here is apart from the product's: its camera poses come from OpenCV's solvePnP.
"""

import itertools
import json
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from harness import ROOT, boresight, data, duration, print_table
from numpy.linalg import inv, norm
from scipy.spatial.transform import Rotation, Slerp

Array = Any
Problem = tuple[Array, Array]  # The A and the B of A X B = Y.
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
OURS = "boresight"
HEADER = ["Figure", "boresight", "OpenCV's best", "Ratio", "Target"]


def pose(rotation: Any, translation: Array) -> Array:
    matrices = np.zeros((*np.shape(translation)[:-1], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3] = rotation.as_matrix(), translation
    matrices[..., 3, 3] = 1
    return matrices


def gap(a: Array, b: Array) -> tuple[float, float]:
    """Degrees and millimetres."""
    cosine = (np.trace(a[:3, :3].T @ b[:3, :3]) - 1) / 2
    angle_deg = np.degrees(np.arccos(np.clip(cosine, -1, 1)))
    return float(angle_deg), float(1e3 * norm(a[:3, 3] - b[:3, 3]))


def saved(name: str, rows: Array, header: str = "") -> Path:
    np.savetxt(FOLDER / name, rows, "%.17g", ",", header=header, comments="")
    return FOLDER / name


def saved_lens(matrix: Array, distortion: Array) -> Path:
    storage = cv2.FileStorage(str(FOLDER / "lens.yaml"), cv2.FILE_STORAGE_WRITE)
    storage.write("camera_matrix", matrix)
    storage.write("distortion_coefficients", distortion[None])
    storage.release()
    return FOLDER / "lens.yaml"


def ours(problem: Problem, *options: str) -> Any:
    files = [
        saved(f"{name}.csv", side.reshape(-1, 16)) for name, side in zip("ab", problem, strict=True)
    ]
    return boresight("calibrate", "hand-eye", *files, "--mount", "hand", *options)


def opencv(problems: Sequence[Problem], methods: Sequence[str] = (), repeats: int = 1) -> Any:
    request = [
        {"a": a.tolist(), "b": b.tolist(), "methods": methods, "repeats": repeats}
        for a, b in problems
    ]
    command = ["/usr/bin/python3", str(ROOT / "bench/_opencv_hand_eye.py")]
    process = subprocess.run(
        command, input=json.dumps(request), stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(process.stdout)


def mounts_of(answers: Any) -> dict[str, list[Array]]:
    return {method: [np.array(each[method]["x"]) for each in answers] for method in answers[0]}


def mount_in(result: Any, key: str = "hand_from_camera") -> Array:
    """A refusal counts as no answer."""
    return np.array(result[key]) if result["status"] == "ok" else np.full((4, 4), np.nan)


def median(values: Sequence[float]) -> float:
    return float(np.median(np.nan_to_num(values, nan=np.inf, posinf=np.inf)))


def compare(figure: str, scores: dict[str, float], unit: str, target: str) -> list[Any]:
    best = min((name for name in scores if name != OURS), key=lambda name: scores[name])
    own, peer = scores[OURS], scores[best]
    return [
        figure,
        f"{own:.3g} {unit}",
        f"{peer:.3g} {unit} ({best})",
        f"{peer / own:.2f}x",
        target,
    ]


def score_all(mounts: dict[str, Any], score: Callable[[Any], float]) -> dict[str, float]:
    return {
        name: float(np.nan_to_num(score(each), nan=np.inf, posinf=np.inf))
        for name, each in mounts.items()
    }


def simulate(random: Any, count: int, wrong_share: float) -> tuple[Problem, Array]:
    """A 9x6 board of 25 mm squares from 0.4 to 0.8 m, with 0.5 px of noise, and a good arm."""
    lens = np.array([[900, 0, 640], [0, 900, 480], [0, 0, 1.0]])
    corners = np.array([(0.025 * i, 0.025 * j, 0) for j in range(6) for i in range(9)])
    x = pose(Rotation.random(random_state=random), random.normal(0, 0.07, 3))
    y = pose(Rotation.random(random_state=random), random.normal(0, 0.5, 3))
    turns = Rotation.from_rotvec(random.uniform(-1, 1, (count, 3)) * np.radians([30, 30, 45]))
    centres = random.uniform([-0.1, -0.08, 0.4], [0.1, 0.08, 0.8], (count, 3))
    sights = pose(turns, centres - turns.apply(corners.mean(axis=0)))
    shake = Rotation.from_rotvec(random.normal(0, np.radians(0.01), (count, 3)))
    hands = y @ inv(sights) @ inv(x) @ pose(shake, random.normal(0, 1e-4, (count, 3)))
    for i, sight in enumerate(sights):
        rays = (corners @ sight[:3, :3].T + sight[:3, 3]) @ lens.T
        pixels = rays[:, :2] / rays[:, 2:] + random.normal(0, 0.5, (len(corners), 2))
        _, turn, shift = cv2.solvePnP(corners, pixels, lens, np.zeros(5))
        sights[i] = pose(Rotation.from_rotvec(turn.ravel()), shift.ravel())
    for i in random.choice(count, round(wrong_share * count), replace=False):
        turn = random.normal(0, np.radians(10), 3)
        sights[i] = sights[i] @ pose(Rotation.from_rotvec(turn), random.normal(0, 0.05, 3))
    return (hands, sights), x


def holds_truth(result: Any, truth: Array, key: str = "hand_from_camera") -> bool:
    mount = np.array(result[key])
    turn = Rotation.from_matrix(truth[:3, :3] @ mount[:3, :3].T).as_rotvec()
    error = np.concatenate([truth[:3, 3] - mount[:3, 3], turn])
    return bool(error @ np.linalg.solve(result["covariance"], error) < 12.592)


def simulation() -> None:
    random = np.random.default_rng(1)
    rows = []
    for name, wrong_share, target in (("PnP noise", 0, "2x"), ("10% outliers", 0.1, "20x")):
        problems, truths = zip(
            *(simulate(random, 30, wrong_share) for _ in range(200)), strict=True
        )
        results = [ours(problem) for problem in problems]
        mounts = mounts_of(opencv(problems)) | {OURS: [mount_in(result) for result in results]}
        errors = {
            method: median(
                [gap(mount, truth)[1] for mount, truth in zip(found, truths, strict=True)]
            )
            for method, found in mounts.items()
        }
        rows.append(compare(f"{name}: median translation error", errors, "mm", target))
        share = np.mean([holds_truth(*pair) for pair in zip(results, truths, strict=True)])
        rows.append([f"{name}: truth in the 95% region", f"{share:.1%}", "none", "", "90-98%"])
    print_table("Simulation, 200 runs of 30 poses", HEADER, rows)


def speed() -> None:
    problem, _ = simulate(np.random.default_rng(2), 1000, 0)
    own_s = min(ours(problem)["compute_s"] for _ in range(15))
    # The other five pair every pose with every other, and take seconds.
    times = opencv([problem], ["Shah", "Li"], repeats=15)[0]
    best = min(times, key=lambda method: times[method]["cpu_s"])
    peer_s = times[best]["cpu_s"]
    row = ["Time", duration(own_s), f"{duration(peer_s)} ({best})", f"{peer_s / own_s:.2f}x", "2x"]
    print_table("1000 poses", HEADER, [row])


def stream(name: str) -> Array:
    return np.loadtxt(data(f"motion/{name}"), delimiter=",")


def paired(first: Array, second: Array, offset_s: float) -> Problem:
    """The first stream at each time of the second, and the second."""
    first = first[np.diff(first[:, 0], prepend=0) > 0]
    second = second[
        (second[:, 0] + offset_s > first[0, 0]) & (second[:, 0] + offset_s < first[-1, 0])
    ]
    times = second[:, 0] + offset_s
    positions = np.column_stack([np.interp(times, first[:, 0], first[:, k]) for k in (1, 2, 3)])
    rotations = Slerp(first[:, 0], Rotation.from_quat(first[:, 4:]))(times)
    return pose(rotations, positions), pose(Rotation.from_quat(second[:, 4:]), second[:, 1:4])


def matrices(name: str) -> Array:
    return np.loadtxt(data(f"motion/{name}")).reshape(-1, 4, 4)


def geometric_median(points: Array) -> Array:
    centre = np.median(points, axis=0)
    for _ in range(50):
        weights = 1 / (norm(points - centre, axis=1) + 1e-9)
        centre = weights @ points / weights.sum()
    return centre


def real_set(
    name: str, problem: Problem, train: int, is_fixed: bool = False
) -> tuple[list[Any], float]:
    """Held out: how far the other pairs put the target from where the training pairs put it."""
    a, b = problem
    random = np.random.default_rng(3)
    draws = [np.sort(random.choice(len(a), train, replace=False)) for _ in range(60)]
    problems = [(a[draw], b[draw]) for draw in draws]
    options = ("--mount", "fixed", "--invert-hand") if is_fixed else ()
    key = "base_from_camera" if is_fixed else "hand_from_camera"
    own = [mount_in(ours(each, *options), key) for each in problems]
    mounts = mounts_of(opencv(problems)) | {OURS: own}

    def held_out_mm(mount: Array, draw: Array) -> float:
        places = (a @ mount @ b)[:, :3, 3]
        misses = norm(np.delete(places, draw, axis=0) - geometric_median(places[draw]), axis=1)
        return 1e3 * float(np.median(misses))

    held_out = score_all(mounts, lambda found: median(list(map(held_out_mm, found, draws))))
    spread = score_all(
        mounts, lambda found: median([gap(*two)[1] for two in itertools.combinations(found, 2)])
    )
    rows = [
        compare(f"{name}: held-out translation", held_out, "mm", "1x"),
        compare(f"{name}: repeatability", spread, "mm", ""),
    ]
    return rows, min(value for key, value in spread.items() if key != OURS) / spread[OURS]


def arms() -> None:
    sets, offsets = {}, {}
    for name in ("eth_arm", "eth_vicon"):
        files = [data(f"motion/{name}/{side}.csv") for side in ("hand", "camera")]
        result = boresight("calibrate", "hand-eye", *files, "--mount", "hand", "--invert-camera")
        offsets[name] = result["time_offset_s"]
        a, b = paired(stream(f"{name}/hand.csv"), stream(f"{name}/camera.csv"), offsets[name])
        sets[name] = real_set(name, (a, inv(b)), 30)
    hands, sights = (matrices(f"jhu_arm/{n}.txt") for n in ("base_from_hand", "camera_from_marker"))
    sets["jhu_arm"] = real_set("jhu_arm", (inv(hands), sights), 28, is_fixed=True)
    rows = [row for each, _ in sets.values() for row in each]
    mean = np.prod([ratio for _, ratio in sets.values()]) ** (1 / len(sets))
    rows.append(["Repeatability, geometric mean", "", "", f"{mean:.2f}x", "1.7x"])
    rows.append(
        ["eth_arm: offset", f"{1e3 * offsets['eth_arm']:.1f} ms", "none", "", "-18 +- 3 ms"]
    )
    print_table("Real arms, 60 draws of about 30 poses", HEADER, [*rows, kuka()])


def kuka() -> list[Any]:
    """Five folds. Methods that give no Y take the mean of the training views'."""
    known = json.loads(data("motion/reference.json").read_text())["kuka"]
    lens, distortion = np.array(known["K"]), np.array(known["distortion_k1_k2_p1_p2_k3"])
    lens_path = saved_lens(lens, distortion)
    hands, sights = matrices("kuka/base_from_hand.txt"), matrices("kuka/camera_from_board.txt")
    table = np.loadtxt(data("motion/kuka/corners.csv"), delimiter=",", skiprows=1)
    folds = [np.arange(len(hands)) % 5 != fold for fold in range(5)]
    answers = opencv([(hands[fold], sights[fold]) for fold in folds])
    for fold, answer in zip(folds, answers, strict=True):
        files = (
            saved("hand.csv", hands[fold].reshape(-1, 16)),
            saved("corners.csv", table[fold[table[:, 1].astype(int)]], "camera,image,id,u,v"),
        )
        options = ("--mount", "hand", "--board", "chessboard:24x17:15mm", "--camera", lens_path)
        result = boresight("calibrate", "hand-eye", *files, *options)
        answer[OURS] = {"x": mount_in(result), "y": result["base_from_target"]}

    def errors_px(found: Any, fold: Array) -> Array:
        seen = hands[fold] @ found["x"] @ sights[fold]
        mean = pose(Rotation.from_matrix(seen[:, :3, :3]).mean(), seen[:, :3, 3].mean(axis=0))
        rest = table[~fold[table[:, 1].astype(int)]]
        predicted = (inv(hands @ found["x"]) @ (found["y"] or mean))[rest[:, 1].astype(int)]
        corners = 0.015 * np.column_stack([rest[:, 2] % 24, rest[:, 2] // 24, 0 * rest[:, 2]])
        points = np.einsum("nij,nj->ni", predicted[:, :3, :3], corners) + predicted[:, :3, 3]
        pixels = cv2.projectPoints(points, np.zeros(3), np.zeros(3), lens, distortion)[0]
        return norm(pixels[:, 0] - rest[:, 3:], axis=1)

    errors = {
        method: np.concatenate(
            [errors_px(each[method], fold) for each, fold in zip(answers, folds, strict=True)]
        )
        for method in answers[0]
    }
    scores = score_all(errors, lambda each: float(np.sqrt(np.mean(each**2))))
    return compare("kuka: held-out reprojection", scores, "px", "1.3 px")


def motion(first: Array, second: Array) -> Any:
    return boresight("calibrate", "motion", saved("a.csv", first), saved("b.csv", second))


def tango() -> list[list[Any]]:
    """OpenCV takes 150 evenly spaced poses, paired at the offset that boresight found.

    Each device's error enters a loop twice, and cancels in a fit that is linear. So the halves of
    the recording tell more about accuracy than the loop does.
    """
    a, b, c = (stream(f"eth_tango/{name}.csv") for name in ("caligula", "mars", "nero"))
    offsets, results, problems = [], [], []
    for first, second in ((a, b), (b, c), (a, c)):
        results.append(motion(first, second))
        offsets.append(results[-1]["time_offset_s"])
        first_poses, second_poses = paired(first, second, offsets[-1])
        middle = len(first_poses) // 2
        for start, end in ((0, 2 * middle), (0, middle), (middle, 2 * middle)):
            rows = np.linspace(start, end - 1, 150).astype(int)
            problems.append((first_poses[rows], inv(second_poses[rows])))
        middle_s = np.median(second[:, 0] + offsets[-1])
        early = first[:, 0] < middle_s, second[:, 0] + offsets[-1] < middle_s
        results.append(motion(first[early[0]], second[early[1]]))
        results.append(motion(first[~early[0]], second[~early[1]]))
    mounts = mounts_of(opencv(problems)) | {OURS: [mount_in(each, "a_from_b") for each in results]}
    loops = {name: gap(found[0] @ found[3], found[6]) for name, found in mounts.items()}
    halves = {
        name: np.mean([gap(*found[i : i + 2]) for i in (1, 4, 7)], axis=0)
        for name, found in mounts.items()
    }
    loop_ms = 1e3 * abs(offsets[0] + offsets[1] - offsets[2])
    return [
        ["eth_tango: loop of offsets", f"{loop_ms:.2f} ms", "none", "", "1 ms"],
        compare("eth_tango: loop, rotation", score_all(loops, lambda x: x[0]), "deg", "0.2 deg"),
        compare("eth_tango: loop, translation", score_all(loops, lambda x: x[1]), "mm", "10 mm"),
        compare("eth_tango: halves, rotation", score_all(halves, lambda x: x[0]), "deg", ""),
        compare("eth_tango: halves, translation", score_all(halves, lambda x: x[1]), "mm", "28 mm"),
    ]


def monocular() -> list[Any]:
    files = [data(f"motion/tum_fr2_desk/{name}.txt") for name in ("mocap", "orb_slam_mono")]
    scale = boresight("calibrate", "motion", *files, "--scale")["scale"]
    known = json.loads(data("motion/reference.json").read_text())["tum_fr2_desk"]["mono"]
    error = abs(scale / known["scale_to_metres"] - 1)
    return ["tum_fr2_desk: monocular scale, off by", f"{error:.2%}", "none", "", "1%"]


def gimbal_run(random: Any, focal: float) -> tuple[Any, Array]:
    """20 views of a board a metre away, with 0.2 px of noise, and 0.02 deg in the angles."""
    lens = np.array([[1200, 0, 640], [0, 1200, 512], [0, 0, 1.0]])
    corners = np.array([(0.04 * i, 0.04 * j, 0, 1) for j in range(6) for i in range(9)])
    x = pose(Rotation.from_matrix([[0, 0, 1], [-1, 0, 0], [0, -1, 0]]), np.array([0.1, 0, 0.05]))
    y = x @ pose(Rotation.from_rotvec(random.normal(0, 0.2, 3)), np.array([-0.16, -0.1, 1]))
    angles = random.uniform(-15, 15, (20, 2))
    hands = pose(Rotation.from_euler("ZY", angles, degrees=True), np.zeros((20, 3)))
    rays = (corners @ (inv(hands @ x) @ y).transpose(0, 2, 1))[..., :3] @ lens.T
    pixels = random.normal(rays[..., :2] / rays[..., 2:], 0.2).reshape(-1, 2)
    table = np.column_stack([*np.indices((20, 54)).reshape(2, -1), pixels])
    files = (
        saved("gimbal.csv", random.normal(angles, 0.02), "yaw_deg,pitch_deg"),
        saved("corners.csv", table, "image,id,u,v"),
    )
    given = saved_lens(lens * [focal, focal, 1], np.zeros(5))
    options = ("--mount", "hand", "--board", "chessboard:9x6:40mm", "--camera", given)
    return boresight("calibrate", "hand-eye", *files, *options), x


def slow_run(random: Any, jitter: float) -> tuple[Any, Array]:
    """30 s of waves that take about 15 s, at 100 and 30 Hz, with jitter in metres and radians."""
    rates = random.normal([0.28, 0.4, 0.52], 0.04, (2, 1, 3))
    phases = random.normal(0, 3, (2, 1, 3))
    x = pose(Rotation.random(random_state=random), random.normal(0, 0.1, 3))
    sides = []
    for times, mount in ((np.arange(3000) / 100, np.eye(4)), (np.arange(900) / 30 + 0.037, x)):
        turns, shifts = np.sin(rates * times[:, None] + phases)
        shake = random.normal(0, jitter, (2, len(times), 3))
        path = pose(Rotation.from_rotvec(0.4 * turns), 0.15 * shifts) @ mount
        path = path @ pose(Rotation.from_rotvec(shake[0]), shake[1])
        quats = Rotation.from_matrix(path[:, :3, :3]).as_quat()
        sides.append(np.column_stack([times, path[:, :3, 3], quats]))
    return motion(*sides), x


def flanges(links: Array, joints: Array) -> Array:
    """Each link is Denavit and Hartenberg's angle, offset, length and twist."""
    poses = np.eye(4)
    for (angle, offset, length, twist), turns in zip(links, joints.T, strict=True):
        about_z = Rotation.from_rotvec(np.outer(angle + turns, [0, 0, 1]))
        about_x = pose(Rotation.from_rotvec([twist, 0, 0]), np.array([length, 0, offset]))
        poses = poses @ pose(about_z, np.zeros((len(turns), 3))) @ about_x
    return poses


def arm_run(random: Any, count: int) -> tuple[Any, Array]:
    """A UR5's links, each off by 1 mm and 1 mrad, but not so as to redefine base or flange."""
    angles = [0, -1.4, 1.5, -1.67, -1.57, 0]
    offsets, lengths = [0.163, 0, 0, 0.133, 0.1, 0.1], [0, -0.425, -0.392, 0, 0, 0]
    links = np.column_stack([angles, offsets, lengths, np.radians([90, 0, 0, 90, -90, 0])])
    errors = random.normal(0, 1e-3, (6, 4))
    errors[0, :2] = errors[5] = 0
    x = pose(Rotation.from_rotvec(random.normal(0, 0.1, 3)), random.normal(0, 0.05, 3))
    y = flanges(links, np.zeros((1, 6))) @ pose(Rotation.identity(), np.array([0, 0, 0.6]))
    joints = random.normal(0, [0.15, 0.15, 0.15, 0.3, 0.3, 0.5], (count, 6))
    shake = random.normal(0, 1e-4, (2, count, 3))
    sights = inv(flanges(links + errors, joints) @ x) @ y
    sights = sights @ pose(Rotation.from_rotvec(shake[0]), shake[1])
    return ours((flanges(links, joints), sights)), x


def hard_cases() -> None:
    cases: dict[str, tuple[Callable[[Any, Any], tuple[Any, Array]], float, str]] = {
        "A gimbal, with the right lens": (gimbal_run, 1, "hand_from_camera"),
        "A gimbal, with a focal length 1% off": (gimbal_run, 1.01, "hand_from_camera"),
        "Slow motion, with 1 mm and 1 mrad of jitter": (slow_run, 1e-3, "a_from_b"),
        "Slow motion, with three times that": (slow_run, 3e-3, "a_from_b"),
        "An arm with links 1 mm and 1 mrad off, 15 poses": (arm_run, 15, "hand_from_camera"),
        "The same, 100 poses": (arm_run, 100, "hand_from_camera"),
    }
    random = np.random.default_rng(4)
    rows = []
    for name, (run, size, key) in cases.items():
        runs = [
            each for each in (run(random, size) for _ in range(50)) if each[0]["status"] == "ok"
        ]
        error_mm = median([gap(np.array(result[key]), x)[1] for result, x in runs])
        sigma_mm = median([1e3 * result["position_sigma_m"] for result, _ in runs])
        share = np.mean([holds_truth(*each, key) for each in runs])
        rows.append([name, len(runs), f"{error_mm:.2f} mm", f"{sigma_mm:.2f} mm", f"{share:.0%}"])
    header = ["Case", "ok", "Median error", "Median sigma", "In the 95% region"]
    print_table("Hard cases, 50 simulated runs of each", header, rows)


if __name__ == "__main__":
    simulation()
    hard_cases()
    speed()
    arms()
    print_table("Trajectories", HEADER, [*tango(), monocular()])
