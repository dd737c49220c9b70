"""Occupancy beside OctoMap's default insertion, and a TSDF beside Open3D's VoxelBlockGrid.

Each run starts from an empty map, and the time includes taking its memory. Ours also includes
unprojecting and cleaning the depths, and judging each frame against the map. OctoMap is given all
the points of an image, so it also marks the flying pixels that add_depth() drops. The rows "as
points" give those to both. The images' poses disagree by up to 4 cm, and Open3D weights all
readings alike, so only the TSDFs of one image should agree closely.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import open3d as o3d
from harness import best_cpu_s, data, duration, print_table, run

import boresight

MATRIX = np.array([[518, 0, 325.5], [0, 519, 253.5], [0, 0, 1]])
CAMERA = boresight.Camera(MATRIX)
DEPTH_CUT_M = 4.0
Array = np.typing.NDArray[Any]


def occupancy(frame: Array, voxel_m: float, range_m: float) -> boresight.Map:
    grid = boresight.Map(voxel_m, max_range_m=range_m)
    if frame.dtype == np.uint16:
        grid.add_depth(frame, CAMERA)
    else:
        grid.add_scan(frame)
    return grid


def points_of(frame: Array) -> Array:
    if frame.dtype != np.uint16:
        return frame
    v, u = np.nonzero(frame)
    rays = np.column_stack([u, v, np.ones(len(u))]) @ np.linalg.inv(MATRIX).T
    return np.asarray(rays * frame[v, u, None] / 1000)


def occupancy_row(name: str, frame: Array, voxel_m: float, range_m: float) -> list[str]:
    ours_s = best_cpu_s(partial(occupancy, frame, voxel_m, range_m), 9)
    grid = occupancy(frame, voxel_m, range_m)
    with tempfile.TemporaryDirectory() as folder:
        points, tree = Path(folder, "points"), Path(folder, "map.bt")
        points_of(frame).astype(np.float32).tofile(points)
        grid.write(tree)
        printed = run("octomap_insert", points, voxel_m, range_m, tree)
    peer_s, occupied, free, *opened, same = map(float, printed.split())
    census = grid.census()
    assert opened == [census.occupied, census.free], "OctoMap reads another map from our file"
    return [
        f"{name}, {100 * voxel_m:g} cm to {range_m:g} m",
        *(duration(ours_s), duration(peer_s), f"{peer_s / ours_s:.0f}x"),
        *(f"{census.occupied / occupied - 1:+.2%}", f"{census.free / free - 1:+.2%}"),
        f"{same / sum(opened):.2%}",
    ]


def tsdf(frames: list[tuple[Array, Array]], voxel_m: float) -> boresight.Map:
    grid = boresight.Map(voxel_m, kind="tsdf")
    for depth, pose in frames:
        grid.add_depth(depth, CAMERA, pose)
    return grid


def block_grid(frames: list[tuple[Array, Array]], voxel_m: float) -> Any:
    """Open3D counts from the corners of voxels and of pixels, so both are moved by a half."""
    matrix = MATRIX + np.outer([0.5, 0.5, 0], [0, 0, 1])
    shift = np.eye(4) + np.outer([1, 1, 1, 0], [0, 0, 0, voxel_m / 2])
    floats = (o3d.core.float32,) * 2
    grid = o3d.t.geometry.VoxelBlockGrid(("tsdf", "weight"), floats, (1, 1), voxel_m, 8, 20_000)
    for depth, pose in frames:
        extrinsic = np.linalg.inv(pose) @ shift
        view = o3d.t.geometry.Image(depth), o3d.core.Tensor(matrix), o3d.core.Tensor(extrinsic)
        blocks = grid.compute_unique_block_coordinates(*view, 1000.0, DEPTH_CUT_M, 4.0)
        grid.integrate(blocks, *view, 1000.0, DEPTH_CUT_M, 4.0)
    return grid


def distances(points: Array, vertices: Array, triangles: Array) -> Array:
    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(vertices.astype(np.float32), triangles.astype(np.uint32))
    return np.asarray(scene.compute_distance(points.astype(np.float32)).numpy())


def gaps_between(frames: list[tuple[Array, Array]], voxel_m: float) -> list[str]:
    ours = tsdf(frames, voxel_m).surface()
    mesh = block_grid(frames, voxel_m).extract_triangle_mesh(weight_threshold=0.5)
    peer = mesh.vertex.positions.numpy() + voxel_m / 2, mesh.triangle.indices.numpy()
    gaps = [distances(ours.vertices, *peer) / voxel_m, distances(peer[0], *ours) / voxel_m]
    return [f"mean {gap.mean():.2f}, {np.mean(gap < 0.5):.1%} within 0.5" for gap in gaps]


def tsdf_rows(frames: list[tuple[Array, Array]]) -> Iterator[list[str]]:
    for voxel_m in (0.02, 0.01):
        ours_s = best_cpu_s(partial(tsdf, frames, voxel_m), 9)
        empty_s = best_cpu_s(partial(block_grid, [], voxel_m))  # Open3D takes its memory ahead.
        peer_s = best_cpu_s(partial(block_grid, frames, voxel_m)) - empty_s
        times = [duration(ours_s / len(frames)), duration(peer_s / len(frames))]
        size = f"{100 * voxel_m:g} cm"
        yield [f"five at {size}", *times, f"{peer_s / ours_s:.1f}x", *gaps_between(frames, voxel_m)]
        yield [f"one at {size}", "", "", "", *gaps_between(frames[2:3], voxel_m)]


def dropped_row(depths: list[Array], poses: Array, own: int = 2) -> list[str]:
    """What a map of the other images says of the voxels that only the dropped pixels mark."""
    others = boresight.Map(0.05)
    for i in {*range(len(depths))} - {own}:
        others.add_depth(depths[i], CAMERA, poses[i])
    kept, every = boresight.Map(0.05), boresight.Map(0.05)
    kept.add_depth(depths[own], CAMERA, poses[own])
    every.add_scan(points_of(depths[own]), poses[own])
    centres = every.surface().vertices
    is_kept, is_free = kept.at(centres).occupied, others.at(centres).free
    return [f"{is_free[~is_kept].mean():.0%}", f"{is_free[is_kept].mean():.0%}"]


def main() -> None:
    scan = np.asarray(boresight.read_cloud(data("motion/octomap_scan/scan.xyz")))
    depths = [boresight.read_image(data(f"motion/depth_room/{i}.png")) for i in range(1, 6)]
    cases: list[tuple[str, Array, float, float]] = [
        ("scan", scan, 0.1, 100),
        ("scan", scan, 0.05, 100),
    ]
    for i, voxel_m, range_m in ((1, 0.02, 4), (1, 0.05, 10), (3, 0.05, 10), (5, 0.05, 10)):
        cases.append((f"depth {i} as points", points_of(depths[i - 1]), voxel_m, range_m))
        cases.append((f"depth {i}", depths[i - 1], voxel_m, range_m))
    print_table(
        "Occupancy of one frame (targets: 30x, occupied within 1%, free within 5%)",
        ["Frame", "Ours", "OctoMap", "Ratio", "Occupied", "Free", "Ours that agree"],
        (occupancy_row(*case) for case in cases),
    )
    poses = boresight.read_trajectory(data("motion/depth_room/poses.txt")).poses
    print_table(
        "Occupied voxels of depth 3 that the other four images show to be free",
        ["Of those that only dropped pixels mark", "Of the rest"],
        [dropped_row(depths, poses)],
    )
    near = [np.where(depth < 1000 * DEPTH_CUT_M, depth, 0) for depth in depths]
    print_table(
        "TSDF of depth images, for each (targets: 2x, surfaces within half a voxel)",
        ["Images", "Ours", "Open3D", "Ratio", "Ours from its, in voxels", "Its from ours"],
        tsdf_rows(list(zip(near, poses, strict=True))),
    )


if __name__ == "__main__":
    main()
