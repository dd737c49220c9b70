"""Lenses and undistortion beside OpenCV, both called from Python on one thread."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np
from harness import best_cpu_s, duration, print_table, run

import boresight

Array = np.typing.NDArray[Any]
COUNT, SIZE = 100_000, (1280, 1024)
MATRIX = np.array([[800.0, 0, 640], [0, 800, 512], [0, 0, 1]])
FISHEYE_MATRIX = np.array([[600.0, 0, 640], [0, 600, 512], [0, 0, 1]])
PINHOLE = boresight.Camera(MATRIX, [-0.28, 0.074, 2e-4, 2e-5, 0], image_size=SIZE)
LENSES = {
    "pinhole, 5 coefficients": PINHOLE,
    "pinhole, 8 coefficients": boresight.Camera(MATRIX, [0.5, 0.05, 2e-4, 1e-4, 0, 0.8, 0.1, 0.01]),
    "Kannala-Brandt": boresight.Camera(
        FISHEYE_MATRIX, [0.0035, 0.0007, -0.002, 0.0002], model="kannala-brandt"
    ),
}


def compare(ours: Callable[[], object], peer: Callable[[], object], count: int = 1) -> list[str]:
    ours_s, peer_s = best_cpu_s(ours, 15), best_cpu_s(peer, 7)
    return [duration(ours_s / count), duration(peer_s / count), f"{peer_s / ours_s:.1f}x"]


def random_pixels() -> Array:
    return np.random.default_rng(1).uniform((0, 0), SIZE, (COUNT, 1, 2))


def projection_rows() -> Iterator[list[str]]:
    """cv2.projectPoints always works out its Jacobian too, so the peer is OpenCV's C++."""
    for name, camera in LENSES.items():
        points = camera.unproject(random_pixels())
        ours_s = best_cpu_s(partial(camera.project, points, threads=1), 15) / COUNT
        numbers = [camera.fx, camera.cx, camera.cy, *camera.distortion]
        peer_s = float(run("opencv_project", camera.model, COUNT, *numbers))
        yield [name, duration(ours_s), duration(peer_s), f"{peer_s / ours_s:.1f}x", "3x"]


def worst_miss(camera: boresight.Camera, on_plane: Array, pixels: Array) -> str:
    points = np.concatenate([on_plane, np.ones((COUNT, 1, 1))], axis=-1)
    return f"{np.linalg.norm(camera.project(points) - pixels, axis=-1).max():.0e} px"


def unprojection_rows() -> Iterator[list[str]]:
    pixels = random_pixels()
    for name, camera in LENSES.items():
        module = cv2 if camera.model == "pinhole" else cv2.fisheye
        ours = partial(camera.undistort, pixels, threads=1)
        peer = partial(module.undistortPoints, pixels, camera.matrix, camera.distortion)
        misses = [worst_miss(camera, call(), pixels) for call in (ours, peer)]
        yield [name, *compare(ours, peer, COUNT), "1x", *misses]


def fastest_remap(image: Array) -> Callable[[], object]:
    """OpenCV has maps in floating point and in fixed point."""
    calls = []
    for kind in (cv2.CV_32FC1, cv2.CV_32FC2, cv2.CV_16SC2):
        maps = cv2.initUndistortRectifyMap(MATRIX, PINHOLE.distortion, None, MATRIX, SIZE, kind)
        calls.append(partial(cv2.remap, image, *maps, cv2.INTER_LINEAR))
    return min(calls, key=best_cpu_s)


def image_rows() -> Iterator[list[str]]:
    random = np.random.default_rng(2)
    view = boresight.Rectification(PINHOLE)
    for name, channels, bits in [
        ("grey, 8 bits", (), 8),
        ("colour, 8 bits", (3,), 8),
        ("grey, 16 bits", (), 16),
    ]:
        image = random.integers(0, 2**bits, SIZE[::-1] + channels).astype(f"uint{bits}")
        once = compare(
            partial(boresight.undistort, image, PINHOLE, threads=1),
            partial(cv2.undistort, image, MATRIX, PINHOLE.distortion),
        )
        yield [f"{name}, one image", *once]
        each = compare(partial(view.image, image, threads=1), fastest_remap(image))
        yield [f"{name}, each further image", *each]


def main() -> None:
    cv2.setNumThreads(1)
    peer = f"OpenCV {cv2.__version__}"
    print_table(
        "Projection, for each of 100,000 points",
        ["Lens", "Ours", "OpenCV from C++", "Ratio", "Target"],
        projection_rows(),
    )
    print_table(
        "Unprojection, for each of 100,000 pixels all over the image",
        ["Lens", "Ours", f"{peer}'s default", "Ratio", "Target", "Our worst miss", "OpenCV's"],
        unprojection_rows(),
    )
    print_table("Undistorting 1280x1024", ["Case", "Ours", peer, "Ratio"], image_rows())


if __name__ == "__main__":
    main()
