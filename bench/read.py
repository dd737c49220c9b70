"""Reading and writing clouds and images, beside Open3D, laspy and OpenCV."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import laspy
import numpy as np
import open3d as o3d
from harness import best_cpu_s, data, duration, print_table

import boresight

POINTS = 1_000_000
FORMATS = ["ply", "ply-ascii", "pcd", "pcd-ascii", "pcd-compressed", "xyz"]
IMAGES = {
    "PNG, 16-bit grey": "calibration/aprilgrid_tumvi/cam0",
    "PNG, depth": "motion/depth_room",
    "PNG, large": "calibration/babelcalib_fisheye/cam0",
    "JPEG": "calibration/charuco_lifecam/cam0",
}
HEADER = ["Format", "Read", "Peer", "Ratio", "Write", "Peer", "Ratio", "Size against the peer's"]

Job = Callable[[Path], object]


def best_write(write: Job, path: Path) -> tuple[float, int]:
    """The least CPU time to write a new file, and its size."""
    times = []
    for _ in range(5):
        path.unlink(missing_ok=True)
        times.append(best_cpu_s(partial(write, path), 1))
    return min(times), path.stat().st_size


def row(name: str, path: Path, reads: list[Job], writes: list[Job]) -> list[str]:
    """Ours come first, and the fastest of the rest is the peer. All read the peer's file."""
    read_s = [best_cpu_s(partial(read, path), 3) for read in reads]
    written = [best_write(write, path.with_stem("copy")) for write in writes]
    peer_write_s, peer_size = min(written[1:])
    cells = [name]
    for ours_s, peer_s in ((read_s[0], min(read_s[1:])), (written[0][0], peer_write_s)):
        cells += [duration(ours_s), duration(peer_s), f"{peer_s / ours_s:.1f}x"]
    return [*cells, f"{written[0][1] / peer_size:.0%}"]


def scan() -> np.typing.NDArray[np.float32]:
    """Rings on rough ground, to the millimetre. Like a real scan, it can be compressed a little."""
    angle = np.linspace(0, 500 * 2 * np.pi, POINTS)
    rings = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle]) * (2 + angle[:, None] / 40)
    noise = np.random.default_rng(1).normal([0, 0, -1.7], 0.02, (POINTS, 3))
    return np.asarray((rings + noise).round(3), np.float32)


def open3d_row(name: str, folder: Path) -> list[str]:
    path = folder / f"cloud.{name.split('-')[0]}"
    options = {"write_ascii": name.endswith("ascii"), "compressed": name.endswith("compressed")}
    cloud = o3d.t.geometry.PointCloud(o3d.core.Tensor.from_numpy(scan()))
    o3d.t.io.write_point_cloud(path, cloud, **options)
    ours, legacy = boresight.read_cloud(path), cloud.to_legacy()
    assert len(ours.points) == len(o3d.io.read_point_cloud(path).points) == POINTS
    writes: list[Job] = [
        lambda to: boresight.write_cloud(to, ours, format=name),
        lambda to: o3d.io.write_point_cloud(to, legacy, **options),
        lambda to: o3d.t.io.write_point_cloud(to, cloud, **options),
    ]
    reads: list[Job] = [boresight.read_cloud, o3d.io.read_point_cloud, o3d.t.io.read_point_cloud]
    return row(name, path, reads, writes)


def laspy_row(folder: Path) -> list[str]:
    """Both give coordinates in metres, and both take them again for writing."""
    las = laspy.create(point_format=3, file_version="1.2")
    las.header.scales, las.header.offsets = [0.001] * 3, [500_000, 5_400_000, 0]
    las.xyz = xyz = scan().astype(float) + las.header.offsets
    las.write(path := folder / "cloud.las")
    ours = boresight.read_cloud(path)
    np.testing.assert_allclose(ours.points, las.xyz, rtol=0, atol=1e-8)

    def write_with_laspy(to: Path) -> None:
        las.x, las.y, las.z = xyz.T
        las.write(to)

    reads: list[Job] = [boresight.read_cloud, lambda p: laspy.read(p).xyz]
    return row("las", path, reads, [lambda to: boresight.write_cloud(to, ours), write_with_laspy])


def opencv_rows(folder: Path) -> Iterator[list[str]]:
    for name, source in IMAGES.items():
        first = min(data(source).glob("*g"))
        path = folder / first.name
        path.write_bytes(first.read_bytes())
        pixels = boresight.read_image(path)
        reads: list[Job] = [boresight.read_image, partial(cv2.imread, flags=cv2.IMREAD_UNCHANGED)]
        writes: list[Job] = [
            partial(boresight.write_image, image=pixels),
            partial(cv2.imwrite, img=pixels),
        ]
        yield row(f"{name}, {pixels.shape[1]} x {pixels.shape[0]}", path, reads, writes)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table(
            "A million points from Python, beside Open3D or laspy, in CPU time (target: read 2x)",
            HEADER,
            [*(open3d_row(name, folder) for name in FORMATS), laspy_row(folder)],
        )
        print_table("Real images from Python, beside OpenCV", HEADER, opencv_rows(folder))


if __name__ == "__main__":
    main()
