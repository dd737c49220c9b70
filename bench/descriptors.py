"""FPFH and SHOT on real scans, beside PCL: the same points, normals and radius, on one thread.

Each side's time includes building its tree and searching it. The radius is five voxels.
"""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import open3d as o3d
from harness import data, duration, print_table, run

Rows = np.typing.NDArray[np.float32]

CLOUDS = {
    "rooms/home_12.ply": 0.05,
    "kitti/kitti000_source.ply": 0.3,
    "lidar_small_gicp/hdl32_source.ply": 0.25,
    "bunny/bun000.ply": 0.002,
}
SIMD_TARGETS = ["avx512", "avx2", "baseline"]
SIZES = {"fpfh": 33, "shot": 352}
TITLES = {"fpfh": "FPFH (target: 10x)", "shot": "SHOT (target: 2x)"}


def oriented_points(name: str, voxel_m: float) -> Rows:
    cloud = o3d.io.read_point_cloud(data("clouds") / name).voxel_down_sample(voxel_m)
    cloud.estimate_normals(o3d.geometry.KDTreeSearchParamKNN(15))
    cloud.orient_normals_towards_camera_location()
    return np.hstack([cloud.points, cloud.normals], dtype=np.float32)


def describe(
    program: str, kind: str, radius_m: float, rows: Rows, *simd: str
) -> tuple[float, Rows]:
    """The time and the descriptors of one timing program."""
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder) / "in", Path(folder) / "out"
        rows.tofile(given)
        np.zeros((len(rows), SIZES[kind]), np.float32).tofile(found)
        seconds = float(run(program, kind, radius_m, given, found, *simd))
        return seconds, np.fromfile(found, np.float32).reshape(len(rows), -1)


def agreement(ours: Rows, peer: Rows) -> str:
    """The median cosine between a point's two descriptors, and the share over 0.95."""
    described = np.linalg.norm(peer, axis=1) > 0
    ours, peer = ours[described], peer[described]
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(peer, axis=1)
    cosines = np.nan_to_num((ours * peer).sum(axis=1) / lengths)
    return f"{np.median(cosines):.4f}, {np.mean(cosines > 0.95):.1%}"


def open3d_fpfh(radius_m: float, rows: Rows) -> Rows:
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(rows[:, :3].astype(float)))
    cloud.normals = o3d.utility.Vector3dVector(rows[:, 3:].astype(float))
    search = o3d.geometry.KDTreeSearchParamRadius(radius_m)
    features = o3d.pipelines.registration.compute_fpfh_feature(cloud, search)
    return np.asarray(features.data, np.float32).T


def measure(kind: str) -> Iterator[list[object]]:
    for name, voxel_m in CLOUDS.items():
        rows = oriented_points(name, voxel_m)
        peer_s, peer = describe("pcl_descriptors", kind, 5 * voxel_m, rows)
        cells: list[object] = [Path(name).stem, len(rows), duration(peer_s)]
        for simd in SIMD_TARGETS:
            ours_s, ours = describe("descriptors", kind, 5 * voxel_m, rows, simd)
            cells += ["" if math.isnan(ours_s) else f"{duration(ours_s)}, {peer_s / ours_s:.1f}x"]
        peers = [peer, open3d_fpfh(5 * voxel_m, rows)] if kind == "fpfh" else [peer]
        yield [*cells, *(agreement(ours, other) for other in peers)]


def main() -> None:
    data("clouds")
    for kind, title in TITLES.items():
        header = ["Cloud", "Points", "PCL", *SIMD_TARGETS, "Agreement with PCL"]
        header += ["With Open3D"] if kind == "fpfh" else []
        print_table(f"{title}, in CPU time", header, measure(kind))
    print("\nAgreement: the median cosine between two descriptors, and the share over 0.95.")


if __name__ == "__main__":
    main()
