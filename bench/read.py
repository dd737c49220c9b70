"""Reading and writing a million points, beside the faster of Open3D's two interfaces."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import open3d as o3d
from harness import best_cpu_s, duration, print_table, run

POINTS = 1_000_000
FORMATS = ["ply", "ply-ascii", "pcd", "pcd-ascii", "pcd-compressed", "xyz"]


def measure(name: str, points: np.typing.NDArray[np.float32], folder: Path) -> list[str]:
    """One row of the table. Both sides read the file that Open3D wrote."""
    path, copy = (folder / f"{stem}.{name.split('-')[0]}" for stem in ("cloud", "copy"))
    options = {"write_ascii": name.endswith("ascii"), "compressed": name.endswith("compressed")}
    cloud = o3d.t.geometry.PointCloud(o3d.core.Tensor.from_numpy(points))
    o3d.t.io.write_point_cloud(path, cloud, **options)

    count, read_s, write_s = map(float, run("read", path, name, copy).split())
    assert count == len(o3d.io.read_point_cloud(path).points) == POINTS
    peers = ((o3d.io, cloud.to_legacy()), (o3d.t.io, cloud))
    peer_read_s = min(best_cpu_s(partial(io.read_point_cloud, path)) for io, _ in peers)
    peer_write_s = min(
        best_cpu_s(partial(io.write_point_cloud, copy, own, **options), 2) for io, own in peers
    )
    row = [name]
    for ours_s, peer_s in ((read_s, peer_read_s), (write_s, peer_write_s)):
        row += [duration(ours_s), duration(peer_s), f"{peer_s / ours_s:.1f}x"]
    return row


def scan() -> np.typing.NDArray[np.float32]:
    """Rings on rough ground, to the millimetre. Like a real scan, it can be compressed a little."""
    angle = np.linspace(0, 500 * 2 * np.pi, POINTS)
    rings = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle]) * (2 + angle[:, None] / 40)
    noise = np.random.default_rng(1).normal([0, 0, -1.7], 0.02, (POINTS, 3))
    return np.asarray((rings + noise).round(3), np.float32)


def main() -> None:
    points = scan()
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "A million points, in CPU time (target: read 2x)",
            ["Format", "Read", "Open3D", "Ratio", "Write", "Open3D", "Ratio"],
            (measure(name, points, Path(folder)) for name in FORMATS),
        )


if __name__ == "__main__":
    main()
