"""Camera calibration: accuracy on real sets, honesty, and time beside OpenCV and mrcal."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from harness import ROOT, best_cpu_s, data, duration, measure, print_table

import boresight
from boresight import View

SETS = data("calibration")
REFERENCE = json.loads((SETS / "reference.json").read_text())
BOARDS = {
    "opencv_stereo": "chessboard:9x6:25mm",
    "bumblebee_stereo": "chessboard:4x6:30mm",
    "trinocular": "chessboard:13x9:1m",
    "theta_fisheye": "chessboard:4x6:1m",
    "charuco_lifecam": "charuco:8x8:25.4mm:19.05mm:4x4_1000",
    "charuco_lifecam_legacy": "charuco:8x8:25.4mm:19.05mm:4x4_1000",
}
LENS = boresight.Camera(
    [[533, 0, 342], [0, 534, 234], [0, 0, 1]],
    [-0.285, 0.062, 0.0011, -0.0001, 0.082],
    image_size=(640, 480),
)


def size_of(name: str) -> tuple[int, int]:
    width, height = json.loads((SETS / name / "board.json").read_text())["image_size"]
    return width, height


def views_of(name: str, file: str = "corners.csv") -> list[View]:
    return boresight.read_views(SETS / name / file)


def calibrate(name: str, views: list[View] | None = None, **options: Any) -> Any:
    """The result for a set's corners, whatever its status."""
    board = BOARDS.get(name, SETS / name / "board.csv")
    try:
        return boresight.calibrate_cameras(
            views or views_of(name), board, image_size=size_of(name), threads=1, **options
        )
    except boresight.NotTrustworthy as refusal:
        return refusal.result


def best_reference(name: str, camera: int) -> float:
    """The least held-out error of any peer on the same corners. "RO" is of the first camera."""
    return float(
        min(
            fit["heldout_rms"]
            for peer in REFERENCE[name].values()
            for key, fit in peer.items()
            if key.startswith(f"{camera}/") or (key == "RO" and camera == 0)
            if "heldout_rms" in fit
        )
    )


def heldout_rows() -> Iterator[list[str]]:
    for name in (*BOARDS, "babelcalib_fisheye", "omni_mirror"):
        result = calibrate(name)
        folders = sorted((SETS / name).glob("cam?"))
        pictures = None
        if name in BOARDS and name != "trinocular":  # Which has only a few of its pictures.
            pictures = boresight.calibrate_cameras(folders, BOARDS[name], threads=1)
        for index, camera in enumerate(result.cameras):
            best = best_reference(name, index)
            yield [
                f"{name} {index}",
                f"{camera.fitted_as}, {result.board_shape} board",
                f"{camera.heldout_rms_px:.3f}",
                f"{pictures.cameras[index].heldout_rms_px:.3f}" if pictures else "",
                f"{best:.3f}",
                f"{camera.heldout_rms_px / best:.2f}",
            ]


def baselines(result: Any) -> str:
    return ", ".join(f"{camera.baseline_m:.4f}" for camera in result.cameras[1:])


def published_rows() -> Iterator[list[str]]:
    zhang = calibrate("zhang_1998", model="radial", skew=True, exact_board=True).cameras[0]
    ours = f"fx {zhang.fx:.2f}, cx {zhang.cx:.2f}, k1 {zhang.distortion[0]:.4f}"
    yield ["Zhang's five views", ours, "fx 832.5, cx 303.96, k1 -0.2286"]
    left = boresight.calibrate_cameras(SETS / "opencv_stereo/cam0", BOARDS["opencv_stereo"])
    yield ["OpenCV's left pictures alone, held out", f"{left.heldout_rms_px:.3f} px", "0.10 px"]
    for model in ("auto", "rational"):
        wide = calibrate("mrcal_wide_24mp", model=model)
        ours = f"{wide.rms_px:.3f} px as {wide.cameras[0].fitted_as}"
        yield [f"mrcal_wide_24mp, model {model}", ours, "1.15 px"]

    lenses = [boresight.read_camera(SETS / f"caliscope_4cam/cam{i}.yaml") for i in range(4)]
    held = calibrate("caliscope_4cam", cameras=lenses)
    unpaired = sum(view.use == "unpaired" for view in held.views)
    ours = f"{held.status}, {held.rms_px:.2f} px with {unpaired} views unpaired; {baselines(held)}"
    yield ["caliscope_4cam, lenses given", ours, "1.69 px; 1.149, 0.539, 0.418"]
    yield ["caliscope_4cam, lenses free", calibrate("caliscope_4cam").status, "a refusal"]
    for name, expected in (("bumblebee_stereo", "0.1202"), ("trinocular", "4.955, 9.743")):
        for exact in (False, True):
            mixed = calibrate(name, views_of(name, "corners_mixed_order.csv"), exact_board=exact)
            ours = f"{baselines(mixed)}; {sum(view.reordered for view in mixed.views)} reordered"
            yield [f"{name}, mixed order{', exact board' * exact}", ours, expected]


def simulated_views(count: int, seed: int) -> list[View]:
    """Whole views of OpenCV's board through LENS, with 0.15 px of noise."""
    random = np.random.default_rng(seed)
    points = boresight.Board(BOARDS["opencv_stereo"]).corners_m - [0.1, 0.0625, 0]
    views: list[View] = []
    while len(views) < count:
        rotation = boresight.rotation_from_vector(random.uniform(-0.6, 0.6, 3))
        shift = random.uniform([-0.15, -0.1, 0.25], [0.15, 0.1, 0.5])
        pixels = LENS.project(points @ rotation.T + shift) + random.normal(0, 0.15, (54, 2))
        if np.all((pixels > 0) & (pixels < [639, 479])):
            views.append(View(0, str(len(views)), np.arange(54), pixels))
    return views


def core_of(camera: Any) -> Any:
    return np.array([camera.fx, camera.fy, camera.cx, camera.cy])


def scores_between(name: str, views: list[View], part: set[str]) -> Iterator[float]:
    """By how many sigmas fx, fy, cx and cy differ between some images and the rest."""
    fits = [calibrate(name, [v for v in views if (v.image in part) == side]) for side in (0, 1)]
    if all(fit.status == "ok" for fit in fits):
        for one, other in zip(fits[0].cameras, fits[1].cameras, strict=True):
            if one.model == other.model:
                yield from (core_of(one) - core_of(other)) / np.hypot(
                    one.sigmas[:4], other.sigmas[:4]
                )


def honesty_rows() -> Iterator[list[str]]:
    for count, options in ((13, {}), (50, {}), (13, {"model": "pinhole", "exact_board": True})):
        hits = 0
        for seed in range(300):
            camera = calibrate("opencv_stereo", simulated_views(count, seed), **options).cameras[0]
            error = core_of(camera) - [533, 534, 342, 234]
            hits += error @ np.linalg.solve(camera.covariance[:4, :4], error) < 9.488
        case = f"{count} simulated views, {'model given' if options else 'defaults'}"
        yield [case, f"{hits / 3:.1f}% in the 95% region of fx, fy, cx, cy", "90-98%"]

    random = np.random.default_rng(0)
    for few in (3, 5, None):
        scores: list[float] = []
        for name in (*BOARDS, "babelcalib_fisheye"):
            views = views_of(name)
            images = sorted({view.image for view in views})
            for _ in range(8):
                part = set(random.permutation(images)[: few or len(images) // 2])
                scores += scores_between(name, views, part)
        within = f"{np.mean(np.abs(scores) < 1.96):.0%} of {len(scores)} agree to 1.96 sigma"
        case = f"{few or 'Half of the'} real views against the rest"
        yield [case, f"{within}; the worst is {np.max(np.abs(scores)):.1f}", "95%"]


def opencv_solve(views: list[View], board: str, size: tuple[int, int]) -> float:
    points = boresight.Board(board).corners_m.astype(np.float32)
    count = views[-1].camera + 1
    if count == 1:
        pixels = [view.pixels.astype(np.float32) for view in views]
        return float(cv2.calibrateCamera([points] * len(views), pixels, size, None, None)[0])
    images = sorted({view.image for view in views})
    seen = {(view.camera, view.image): view.pixels.astype(np.float32) for view in views}
    nothing = np.zeros((0, 2), np.float32)
    table = [[seen.get((camera, image), nothing) for image in images] for camera in range(count)]
    mask = np.array([[len(cell) > 0 for cell in row] for row in table], np.uint8)
    models = np.zeros(count, np.uint8)
    objects = [points] * len(images)
    fit = cv2.calibrateMultiview(objects, table, [size] * count, mask, models, *[None] * 4)
    return float(fit[0])


def mrcal_solve(views: list[View], name: str, focal_px: float) -> list[float]:
    about = json.loads((SETS / name / "board.json").read_text())
    images = sorted({view.image for view in views})
    ordered = sorted(views, key=lambda view: (view.image, view.camera))
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        np.savez(
            file.name,
            pixels=[view.pixels.reshape(*about["inner_corners"][::-1], 2) for view in ordered],
            indices=np.array([(images.index(v.image), v.camera) for v in ordered], np.int32),
            spacing=about["square"],
            size=about["image_size"],
            focal=focal_px,
        )
        script = ["/usr/bin/python3", str(ROOT / "bench/_mrcal_solve.py"), file.name]
        output = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    return [float(word) for word in output.split()[-2:]]


def solve_row(case: str, name: str, views: list[View]) -> list[str]:
    board, size = BOARDS[name], size_of(name)
    ours = partial(boresight.calibrate_cameras, views, board, image_size=size, threads=1)
    plain = partial(ours, model="pinhole", exact_board=True)
    result, ours_s = plain(), best_cpu_s(plain, 9)
    opencv = partial(opencv_solve, views, board, size)
    opencv_s = best_cpu_s(opencv, 3)
    mrcal_s, mrcal_px = mrcal_solve(views, name, result.cameras[0].fx)
    times = [duration(seconds) for seconds in (ours_s, opencv_s, mrcal_s)]
    errors = f"{result.rms_px:.4f}, {opencv():.4f}, {mrcal_px:.4f}"
    peer_s, default_s = min(opencv_s, mrcal_s), best_cpu_s(ours, 5)
    default = f"{duration(default_s)}, {peer_s / default_s:.1f}x; {ours().board_shape} board"
    return [case, *times, f"{peer_s / ours_s:.1f}x", "5x", errors, default]


def opencv_script(folders: list[Path], grid: tuple[int, int]) -> None:
    """OpenCV's tutorial, with one model and no cross-validation."""
    points = np.zeros((grid[0] * grid[1], 3), np.float32)
    points[:, :2] = np.mgrid[: grid[0], : grid[1]].T.reshape(-1, 2)
    stop = (cv2.TERM_CRITERIA_EPS + cv2.TERM_CRITERIA_MAX_ITER, 30, 0.001)
    corners, lenses = [], []
    for folder in folders:
        found = {}
        for path in sorted(folder.iterdir()):
            image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
            is_found, rough = cv2.findChessboardCorners(image, grid)
            if is_found:
                found[path.name] = cv2.cornerSubPix(image, rough, (5, 5), (-1, -1), stop)
        size, pixels = image.shape[::-1], list(found.values())
        lenses += cv2.calibrateCamera([points] * len(found), pixels, size, None, None)[1:3]
        corners.append(found)
    if len(folders) == 2:
        names = sorted(corners[0].keys() & corners[1].keys())
        pairs = [[found[name] for name in names] for found in corners]
        flags = cv2.CALIB_USE_INTRINSIC_GUESS
        cv2.stereoCalibrate([points] * len(names), *pairs, *lenses, size, flags=flags)


def command_cpu_s(*arguments: object) -> float:
    measured = measure(*arguments)
    assert measured.result["status"] == "ok"
    return measured.cpu_s


def command_row(name: str, cameras: int) -> list[str]:
    folders = sorted((SETS / name).glob("cam?"))[:cameras]
    grid = json.loads((SETS / name / "board.json").read_text())["inner_corners"]
    arguments = ("calibrate", "cameras", *folders, "--board", BOARDS[name])
    ours_s = min(command_cpu_s(*arguments) for _ in range(7))
    peer_s = best_cpu_s(partial(opencv_script, folders, tuple(grid)))
    case = f"{name}, {cameras} camera{'s' * (cameras > 1)}"
    return [case, duration(ours_s), duration(peer_s), f"{peer_s / ours_s:.1f}x", "2x"]


def main() -> None:
    cv2.setNumThreads(1)
    print_table(
        "Held-out error in pixels, with default options; the target is a ratio up to 1.03",
        ["Camera", "Chosen", "Given corners", "Our corners", "Best peer", "Ratio, given corners"],
        heldout_rows(),
    )
    print_table("Published results", ["Case", "boresight", "Reference"], published_rows())
    print_table("Honest uncertainty", ["Case", "boresight", "Target"], honesty_rows())
    left = [view for view in views_of("opencv_stereo") if view.camera == 0]
    cases = [
        ("13 real views", "opencv_stereo", left),
        ("100 simulated views", "opencv_stereo", simulated_views(100, 1)),
        ("1000 simulated views", "opencv_stereo", simulated_views(1000, 1)),
        ("Three real cameras", "trinocular", views_of("trinocular")),
    ]
    print_table(
        "Five terms and an exact board, from Python; ours includes covariance and held-out error",
        ["Case", "boresight", "OpenCV", "mrcal", "Ratio", "Target", "Rms of each", "Our defaults"],
        (solve_row(*case) for case in cases),
    )
    folders = [("opencv_stereo", 1), ("opencv_stereo", 2), ("bumblebee_stereo", 2)]
    print_table(
        "The whole command with its choices, beside OpenCV's script less Python's start",
        ["Pictures", "boresight", "OpenCV", "Ratio", "Target"],
        (command_row(*case) for case in (*folders, ("theta_fisheye", 1))),
    )


if __name__ == "__main__":
    main()
