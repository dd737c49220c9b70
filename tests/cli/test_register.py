import json
import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation


def assert_pose_near(pose, truth, metres, degrees):
    error = np.linalg.inv(truth) @ pose
    assert np.linalg.norm(error[:3, 3]) < metres
    assert np.degrees(Rotation.from_matrix(error[:3, :3]).magnitude()) < degrees


@pytest.mark.parametrize(
    "scene", [["--scene", "room"], ["--scene", "street"], ["--sensor", "depth"]]
)
def test_scans_register_with_no_options(boresight, simulate, scene):
    source, target, truth = simulate("register", *scene)
    result = boresight.json("register", source, target, "--truth", truth)
    assert_pose_near(result["target_from_source"], np.loadtxt(truth), 0.03, 0.3)
    assert result["position_error_m"] < 0.03
    assert 0.3 < result["overlap"] <= 1
    assert 0 < result["rmse_m"] < 0.1
    assert np.linalg.eigvalsh(result["covariance"]).min() > 0
    assert result["unobservable"] == []


def test_real_scans(boresight, data):
    pairs = json.loads((data / "clouds/reference.json").read_text())["pairs"]
    pair = next(pair for pair in pairs if pair["source"].startswith("lidar_small_gicp"))
    files = [data / "clouds" / pair[role] for role in ("source", "target")]
    result = boresight.json("register", *files)
    assert_pose_near(result["target_from_source"], pair["T_target_source"], 0.05, 0.5)
    summary = boresight.run("register", *files).stdout
    assert f"{result['source_dropped']} source and {result['target_dropped']} target" in summary


def test_summary_names_frames_units_and_next_step(boresight, simulate):
    simulate("register")
    process = boresight.run("register", "sim/sim-source.pcd", "sim/sim-target.pcd")
    assert (process.returncode, process.stderr) == (0, "")
    lines = process.stdout.splitlines()
    assert lines[0].endswith("of sim/sim-source.pcd into the frame of sim/sim-target.pcd")
    assert_pose_near(
        np.loadtxt(lines[1:5]), np.loadtxt(boresight.folder / "sim/sim-truth.txt"), 0.03, 0.3
    )
    labelled = {line.split()[0]: line for line in lines[5:]}
    assert " mm and " in labelled["uncertainty"]
    assert "--report" in labelled["next"]


def test_summary_says_how_far_georeferenced_data_moves(boresight, simulate):
    source, target, truth = simulate("register")
    utm, turn = np.array([512345.0, 5412345.0, 400.0]), np.eye(4)
    turn[:3, :3] = Rotation.from_euler("z", 0.02, degrees=True).as_matrix()
    for cloud, name, pose, shift in [
        (source, "a.las", turn @ np.loadtxt(truth), [-0.3, 0.2, -0.1]),
        (target, "b.las", np.eye(4), 0),
    ]:
        pose[:3, 3] += utm + shift
        np.savetxt(boresight.folder / "move.txt", pose)
        boresight.json("convert", cloud, name, "--transform", "move.txt")
    summary = boresight.run("register", "a.las", "b.las").stdout
    shift = re.search(r"^shift +\((.*?)\) m at the data, around \(51234", summary, re.MULTILINE)
    np.testing.assert_allclose(np.array(shift[1].split(","), float), [0.3, -0.2, 0.1], atol=0.003)
    assert "-o moved.las" in summary


@pytest.mark.parametrize("method", ["gicp", "plane", "point"])
def test_options_reach_the_library(boresight, simulate, method):
    source, target, truth = simulate("register")
    options = ["--init", truth, "--method", method, "--voxel", 0.1, "--max-distance", 0.3]
    result = boresight.json("register", source, target, *options)
    assert (result["voxel_m"], result["max_distance_m"]) == (0.1, 0.3)
    assert_pose_near(result["target_from_source"], np.loadtxt(truth), 0.05, 0.5)


def test_threads_do_not_change_the_bits(boresight, simulate):
    files = simulate("register", "--points", 100000)[:2]
    one, three = (boresight.json("register", *files, "--threads", n) for n in (1, 3))
    assert one | {"compute_s": 0} == three | {"compute_s": 0}


@pytest.mark.parametrize("name", ["pose.txt", "pose.csv", "pose.json"])
def test_written_transform_serves_as_a_guess(boresight, simulate, name):
    source, target, _ = simulate("register")
    first = boresight.json("register", source, target, "-o", name)
    second = boresight.json("register", source, target, "--init", name)
    assert_pose_near(second["target_from_source"], first["target_from_source"], 0.005, 0.05)


def test_moved_source_is_aligned_and_keeps_its_fields(boresight, simulate):
    source, target, _ = simulate("register")
    boresight.json("convert", source, "plain.xyz")
    points = np.loadtxt(boresight.folder / "plain.xyz")
    rows = np.column_stack([points, np.arange(len(points)) % 251])
    np.savetxt(boresight.folder / "a.csv", rows, "%.6f", ",", header="x,y,z,intensity", comments="")

    pose = np.array(
        boresight.json("register", "a.csv", target, "-o", "moved.ply")["target_from_source"]
    )
    boresight.json("convert", "moved.ply", "moved.csv")
    moved = np.loadtxt(boresight.folder / "moved.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(moved[:, :3], points @ pose[:3, :3].T + pose[:3, 3], atol=1e-5)
    np.testing.assert_array_equal(moved[:, 3], rows[:, 3])
    again = boresight.json("register", "moved.csv", target, "--init", "identity")
    assert_pose_near(again["target_from_source"], np.eye(4), 0.005, 0.05)


@pytest.mark.parametrize(
    ("scene", "kinds"),
    [
        ("corridor", ["translation"]),
        ("tunnel", ["rotation", "translation"]),
        ("plane", ["rotation", "translation", "translation"]),
    ],
)
def test_free_directions_are_named(boresight, simulate, scene, kinds):
    source, target, truth = simulate("register", "--scene", scene)
    arguments = ["register", source, target, "--init", truth]
    result = boresight.json(*arguments, status="underdetermined")
    assert sorted(direction["kind"] for direction in result["unobservable"]) == kinds
    process = boresight.run(*arguments)
    assert process.stdout.count("\nfree ") == len(kinds)
    assert result["reason"] in process.stderr


def test_unrelated_scans_are_refused_and_write_no_result(boresight, simulate):
    room = simulate("register", "--sensor", "depth")[0].rename(boresight.folder / "room.pcd")
    street = simulate("register", "--scene", "street")[1]
    boresight.json("register", room, street, "-o", "pose.txt", status="inconsistent")
    assert not (boresight.folder / "pose.txt").exists()


def test_unwritable_output_is_a_failure(boresight, simulate):
    files = simulate("register")[:2]
    result = boresight.json("register", *files, "-o", "absent/pose.txt", status="bad_input")
    assert "absent/pose.txt" in result["reason"]
