"""Maps, from Python and from the command line."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import boresight

CAMERA = boresight.Camera([[100, 0, 19.5], [0, 100, 14.5], [0, 0, 1]], image_size=(40, 30))
WALL = np.full((30, 40), 2020, np.uint16)


def leaves(path):
    """The free and the occupied voxels of a .bt file, read as OctoMap's specification has it."""
    head, data = path.read_bytes().split(b"data\n", 1)
    nodes, found = iter(np.frombuffer(data, "<u2").tolist()), ([], [])

    def visit(corner, side):
        children, count = next(nodes), 1
        for i in range(8):
            at = corner + side * np.array([i & 1, i >> 1 & 1, i >> 2])
            if (code := children >> 2 * i & 3) == 3:
                count += visit(at, side // 2)
            elif code:
                found[code - 1].append(at + np.indices([side] * 3).reshape(3, -1).T)
                count += 1
        return count

    assert f"size {visit(np.full(3, -32768), 32768)}\n".encode() in head
    return map(np.concatenate, found)


def test_two_sensors_give_the_true_surface_and_wrong_poses_are_refused(program, tmp_path):
    program.json("simulate", "map", "-o", ".")
    command = [
        "map",
        "sim-frames/lidar",
        "sim-frames/depth",
        "--rig",
        "sim-rig.yaml",
        "--voxel",
        0.1,
    ]
    poses = ["--poses", "sim-poses.txt"]
    result = program.json(*command, *poses, "--kind", "tsdf", "-o", "a.ply", "--report", "a.html")
    assert (result["frames"], result["flagged"]) == (24, [])
    assert b"element face" in (tmp_path / "a.ply").read_bytes()
    assert "<svg" in (tmp_path / "a.html").read_text()
    mesh, truth = (boresight.read_cloud(tmp_path / name) for name in ("a.ply", "sim-truth.ply"))
    assert np.median(boresight.Target(truth).distances(mesh.points[::9], np.eye(4), 9)) < 0.01

    wrong = program.json(*command, *poses, "--body", "depth", "-o", "b.bt", status="inconsistent")
    assert not wrong["flagged"][-1]["fused"]
    assert not (tmp_path / "b.bt").exists()
    program.json(*command, *poses, "-o", "sim-frames/lidar/3.pcd", status="wrong_usage")
    program.json(*command, *poses, "--max-range", 0.1, status="underdetermined")
    command[1] = "sim-frames/lidar/0.pcd"
    assert "1 frames for 12 poses" in program.json(*command, *poses, status="bad_input")["reason"]


def test_errors_that_no_single_frame_shows_are_refused(program, tmp_path):
    """In a round room, with the sensor at its centre and poses that say that it moves."""
    up, around = np.meshgrid(np.linspace(-1, 1, 60), np.linspace(0, 2 * np.pi, 200))
    wall = np.column_stack([3 * np.cos(around.flat), 3 * np.sin(around.flat), up.flat])
    boresight.write_cloud(tmp_path / "a.pcd", wall)

    def run(step_m, *options, **expected):
        poses = [[step_m * i, 0, 0, 0, 0, 0, 1] for i in range(40)]
        np.savetxt(tmp_path / "poses.txt", poses)
        command = ["map", *["a.pcd"] * 40, "--poses", "poses.txt", "--voxel", 0.1]
        return program.json(*command, *options, **expected)

    assert run(0)["conflict"] == 0
    assert "wander" in run(0.03, status="inconsistent")["reason"]
    assert "metres" in run(25, status="inconsistent")["reason"]
    assert run(25, "--keep-all")["isolated"] == 39


def test_poses_on_a_late_clock_are_refused(program, tmp_path):
    up, around = np.meshgrid(np.linspace(-0.3, 0.3, 8), np.linspace(0, 2 * np.pi, 200))
    rays = np.column_stack([np.cos(around.flat), np.sin(around.flat), up.flat])
    (tmp_path / "scans").mkdir()
    for time_s in np.arange(1, 9, 0.2):
        heading = around.ravel() + np.sin(time_s)
        ranges = 1 / np.maximum(np.abs(np.cos(heading)) / 6, np.abs(np.sin(heading)) / 4)
        boresight.write_cloud(tmp_path / f"scans/{1.7e9 + time_s:.3f}.pcd", ranges[:, None] * rays)

    def run(late_s, **expected):
        halves = {time_s: np.sin(time_s) / 2 for time_s in np.arange(0, 10, 0.05)}
        rows = [
            [1.7e9 + late_s + t, 0, 0, 0, 0, 0, np.sin(h), np.cos(h)] for t, h in halves.items()
        ]
        np.savetxt(tmp_path / "poses.txt", rows, "%.6f")
        options = ["--poses", "poses.txt", "--voxel", 0.1, "--kind", "tsdf"]
        return program.json("map", "scans", *options, **expected)

    assert run(0)["frames"] == 40
    assert "t_poses = t_frames +0.16 s" in run(0.15, status="inconsistent")["reason"]


def test_queries_and_the_octree_agree(tmp_path):
    grid = boresight.Map(0.1)
    assert grid.add_depth(WALL, CAMERA) == (1200, 0, 0, 0, True)
    grid.write(tmp_path / "a.bt")
    free, occupied = leaves(tmp_path / "a.bt")
    assert (len(free), len(occupied)) == (grid.census().free, grid.census().occupied)
    assert grid.at(0.1 * free + 0.05).free.all()
    assert grid.at(0.1 * occupied + 0.05).occupied.all()
    assert_allclose(grid.surface().vertices[:, 2], 2.05)
    assert_allclose(grid.cast([0, 0, 0], [[0, 0, 1], [0, 0, -1]]), [[2, np.inf], [np.inf, 0]])

    grid = boresight.Map(0.02)
    grid.add_depth(WALL, CAMERA)
    with pytest.raises(boresight.NotTrustworthy, match="left out"):
        grid.add_depth(WALL / 2000, CAMERA)
    for image, cause in ((WALL[1:], "40x29"), (WALL.astype(np.uint8), "unit")):
        with pytest.raises(ValueError, match=cause):
            grid.add_depth(image, CAMERA)


def test_disparities_take_the_baseline_of_the_rig(program, tmp_path):
    assert_allclose(boresight.depth_from_disparity([5, 0], 100, 0.1), [[2, np.nan], [0.01, np.nan]])
    rig, mount = boresight.Rig(), np.eye(4)
    mount[0, 3] = 0.1
    rig.set_camera("left", CAMERA)
    rig.set_camera("right", CAMERA)
    rig.set_mount("left", "right", mount)
    boresight.write_rig(tmp_path / "rig.yaml", rig)
    boresight.write_image(tmp_path / "a.png", np.full_like(WALL, 80))
    options = ["--rig", "rig.yaml", "--disparity", 1 / 16, "--kind", "tsdf", "-o", "a.pcd"]
    program.json("map", "a.png", "--voxel", 0.1, *options)
    assert_allclose(boresight.read_cloud(tmp_path / "a.pcd").points[:, 2], 2, atol=0.002)


@pytest.mark.parametrize("field", ["time", "t", "timestamp"])
def test_a_recording_is_deskewed_and_its_faults_are_flagged(program, tmp_path, field):
    start_ns, times_s = 1_700_000_000 * 10**9, np.linspace(0, 0.1, 100)
    poses = np.tile(np.eye(4), (2, 1, 1))
    poses[1, 0, 3] = 10
    path = boresight.Trajectory(poses, [start_ns, start_ns + 10**9])
    with boresight.Recorder(tmp_path / "run.mcap") as recorder:
        recorder.trajectory(path)
        for i in (0, 1, 1, 2, 20):  # One repeats, and one comes after the last pose.
            stamp_ns = start_ns + i * 10**8
            points = np.column_stack([8.05 - i - 10 * times_s, times_s, times_s])
            times = {
                "time": times_s,
                "t": np.uint32(1e9 * times_s),
                "timestamp": times_s + stamp_ns / 1e9,
            }
            recorder.cloud("/points", stamp_ns, boresight.Cloud(points, {field: times[field]}))
    options = ["--poses", "run.mcap:/body/pose", "--voxel", 0.1, "-o", "a.pcd"]
    result = program.json("map", "run.mcap:/points", *options)
    assert [frame["name"] for frame in result["flagged"]] == ["/points@2", "/points@4"]
    assert_allclose(boresight.read_cloud(tmp_path / "a.pcd").points[:, 0], 8.05)
    assert_allclose(boresight.deskew(points, times_s, start_ns, path)[:, 0], -11.95)

    (tmp_path / "mm.txt").write_text("1700000000 0 0 0 0 0 0 1\n1700000001 10000 0 0 0 0 0 1\n")
    options[1] = "mm.txt"
    result = program.json("map", "run.mcap:/points", *options, status="inconsistent")
    assert "during its sweep" in result["flagged"][0]["reason"]


def test_a_real_scan_has_the_voxels_that_octomap_gives_it(program, data):
    result = program.json("map", data / "motion/octomap_scan/scan.xyz", "--voxel", 0.1)
    assert result["occupied"] == pytest.approx(23537, rel=0.01)
    assert result["free"] == pytest.approx(794069, rel=0.05)
