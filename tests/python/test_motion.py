"""Trajectories, the frame tree and the two sync calls, from Python."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation, Slerp

import boresight

NOW_NS = 1_800_000_000_000_000_000


def random_poses(count, seed=0):
    poses = np.tile(np.eye(4), (count, 1, 1))
    rng = np.random.default_rng(seed)
    poses[:, :3, :3] = Rotation.from_quat(rng.normal(size=(count, 4))).as_matrix()
    poses[:, :3, 3] = rng.normal(size=(count, 3))
    return poses


def test_interpolation_agrees_with_scipy_and_refuses_gaps():
    poses = random_poses(8)
    times = np.array([0, 10, 20, 30, 40, 50, 200, 210])
    trajectory = boresight.Trajectory(poses, NOW_NS + times)
    wanted = np.array([0, 3, 47, 205, 210])
    found = trajectory.resampled(NOW_NS + wanted)
    expected = Slerp(times, Rotation.from_matrix(poses[:, :3, :3]))(wanted)
    assert_allclose(found[:, :3, :3], expected.as_matrix(), atol=1e-12)
    assert_allclose(found[:, 0, 3], np.interp(wanted, times, poses[:, 0, 3]), atol=1e-12)
    assert np.isnan(trajectory.resampled(NOW_NS + np.array([-1, 100, 211]))).all()
    with pytest.raises(boresight.NotTrustworthy, match="gap"):
        trajectory.at(NOW_NS + 100)
    bridged = boresight.Trajectory(poses, NOW_NS + times, max_gap_s=1)
    assert_allclose(pickle.loads(pickle.dumps(bridged)).at(NOW_NS + 100), bridged.at(NOW_NS + 100))


@pytest.mark.parametrize(
    ("convention", "order"),
    [("kuka", "ZYX"), ("fanuc", "xyz"), ("yaskawa", "xyz"), ("euler-ZYZ,deg,mm", "ZYZ")],
)
def test_robots_conventions_agree_with_scipy(convention, order):
    poses = random_poses(20)
    angles = Rotation.from_matrix(poses[:, :3, :3]).as_euler(order, degrees=True)
    rows = np.hstack([1e3 * poses[:, :3, 3], angles])
    assert_allclose(boresight.poses_from_rows(rows, convention), poses, atol=1e-12)
    assert_allclose(boresight.pose_to_row(poses[0], convention), rows[0], atol=1e-9)


@pytest.mark.parametrize("form", ["tum", "csv", "euroc"])
def test_a_trajectory_survives_its_file(form, tmp_path):
    poses = random_poses(6)
    poses[2] = np.nan
    trajectory = boresight.Trajectory(poses, NOW_NS + 1 + 33_333_333 * np.arange(6))
    boresight.write_motion(tmp_path / "a.txt", trajectory, form)
    read = boresight.read_trajectory(tmp_path / "a.txt")
    assert len(read) == 5
    assert_array_equal(read.stamps_ns, trajectory.stamps_ns)
    assert_allclose(read.poses, trajectory.poses, atol=1e-14)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: boresight.Trajectory(random_poses(2), [0.1, 0.2]), TypeError, "whole nanoseconds"),
        (lambda: boresight.Trajectory(random_poses(2), [2, 1]), ValueError, "earlier"),
        (lambda: boresight.Trajectory(random_poses(2), [1]), ValueError, r"must be \(2,\)"),
        (lambda: boresight.Trajectory(2 * random_poses(2)), ValueError, r"poses\[0\]"),
        (lambda: boresight.Trajectory(np.eye(4)), ValueError, "N, 4, 4"),
        (lambda: boresight.poses_from_rows(np.ones((2, 6)), "kuka2"), ValueError, "fanuc"),
        (lambda: boresight.poses_from_rows(np.ones((2, 7)), "ur"), ValueError, r"\(2, 6\)"),
        (lambda: boresight.sync_offset("a.txt", "b.txt"), TypeError, "Trajectory or ImuSamples"),
        (lambda: boresight.sync_stamps([1, 2], [1]), ValueError, "host_ns"),
        (lambda: boresight.sync_stamps([], []), ValueError, "no stamps"),
        (lambda: boresight.ClockSync(method="best"), ValueError, "envelope"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_the_frame_tree_joins_a_rig_and_a_path():
    hand_from_camera, *path = random_poses(3)
    tree = boresight.FrameTree()
    tree.rig.set_mount("hand", "camera", hand_from_camera, 1e-6 * np.eye(6))
    trajectory = boresight.Trajectory(path, [0, 10])
    tree.set_link("base", "hand", trajectory)
    expected = boresight.invert(trajectory.at(4) @ hand_from_camera)
    assert_allclose(tree.transform("camera", "base", 4), expected, atol=1e-12)
    assert tree.covariance("base", "camera", 4) is None
    tree.set_link("base", "hand", trajectory, [1e-6 * np.eye(6), 3e-6 * np.eye(6)])
    assert_allclose(tree.covariance("base", "camera", 5)[3:, 3:], 3e-6 * np.eye(3), atol=1e-18)
    with pytest.raises(boresight.NotTrustworthy, match="from base to hand"):
        tree.transform("base", "camera", 11)


def test_stamps_are_the_same_streamed_and_from_the_command(program, tmp_path):
    made = program.json("simulate", "stamps", "-o", ".", "--duration", 10)
    sensor_ns, host_ns, true_ns, skew_ppm = boresight.simulate_stamps(duration_s=10)
    assert_array_equal(boresight.read_stamp_pairs(tmp_path / made["stamps"]).host_ns, host_ns)
    result = boresight.sync_stamps(sensor_ns, host_ns, report=tmp_path / "a.html")
    assert result.skew_ppm == program.json("sync", "stamps", made["stamps"])["skew_ppm"]
    assert abs(result.skew_ppm - skew_ppm) < 4 * result.skew_sigma_ppm
    assert np.abs(result.corrected_ns - true_ns)[500:].max() < 50_000
    assert set(result.events) == {"plain"}
    assert "Delays" in (tmp_path / "a.html").read_text()
    sync = boresight.ClockSync()
    with pytest.raises(boresight.NotTrustworthy):
        sync.result()
    streamed = [sync.update(*pair).corrected_ns for pair in zip(sensor_ns, host_ns, strict=True)]
    assert_array_equal(streamed, pickle.loads(pickle.dumps(result)).corrected_ns)
    assert sync.result().method == "envelope"


def test_the_offset_is_found_and_degrees_are_named(tmp_path):
    gyro, poses, truth = boresight.simulate_streams(duration_s=15)
    boresight.write_motion(tmp_path / "gyro.csv", gyro)
    result = boresight.sync_offset(boresight.read_imu(tmp_path / "gyro.csv"), poses)
    assert abs(result.time_offset_s - truth) < 4 * result.sigma_s < 2e-3
    in_degrees = gyro._replace(gyro_rad_s=np.degrees(gyro.gyro_rad_s))
    with pytest.raises(boresight.NotTrustworthy, match="degrees a second") as refusal:
        boresight.sync_offset(poses, in_degrees, report=tmp_path / "a.html")
    assert refusal.value.result.time_offset_s == pytest.approx(-truth, abs=2e-3)
    assert "degrees a second" in (tmp_path / "a.html").read_text()
