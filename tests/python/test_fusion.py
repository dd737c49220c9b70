import json
import pickle

import numpy as np
import pytest

import boresight
from boresight import Observations


@pytest.fixture(scope="module")
def made():
    return boresight.simulate_fuse(duration_s=5)


def test_the_live_filter_agrees_with_a_whole_recording(made):
    result = boresight.fuse(made.imu, made.streams[0], rig=made.rig)
    assert pickle.loads(pickle.dumps(result)).states.covariance.shape == (result.rows, 6, 6)
    live = boresight.Fusion(made.rig, imu_noise=result.imu_noise, sigmas=result.sigmas, horizon_s=9)
    assert live.state() is None
    stamps, readings = made.imu.stamps_ns, np.hstack([made.imu.gyro_rad_s, made.imu.accel_m_s2])
    live.add(Observations("imu", stamps, readings))
    live.add(made.streams[0])
    assert np.allclose(live.state().world_from_imu, result.states.world_from_imu[-1])
    assert live.health()[1].reordered == 10
    halfway = live.interpolate("imu", stamps[7] + 2_500_000)
    assert np.allclose(halfway.values, readings[7:9].mean(axis=0))
    assert {seen.kind for seen in live.group(stamps[100], 0.05)} == {"imu", "pose"}
    with pytest.raises(ValueError, match="shape"):
        live.add(Observations("pose", stamps[0], [1, 2, 3]))


def test_a_beam_holds_the_distance_to_a_wall(made):
    truth, stamps = made.world_from_imu[::10], made.imu.stamps_ns[::10]
    beam = truth[0, :3, 0]
    wall_m = truth[0, :3, 3] + 2 * beam
    ranges = (wall_m - truth[:, :3, 3]) @ beam / (truth[:, :3, 0] @ beam)
    beams = Observations("range", stamps, ranges, None, wall_m, beam, covariance=[[1e-6]])
    errors = [
        boresight.fuse(made.imu, made.streams[0], *more, rig=made.rig).states.world_from_imu[-700:]
        - made.world_from_imu[-700:]
        for more in ([], [beams])
    ]
    without, with_beams = (np.std(error[:, :3, 3] @ beam) for error in errors)
    assert with_beams < without / 1.5


def test_a_real_imu_bridges_poses_at_2_hz(data):
    imu = boresight.read_imu(data / "motion/tumvi_room4/imu.csv")
    mocap = boresight.read_trajectory(data / "motion/tumvi_room4/mocap.csv")
    stamps, poses = mocap.stamps_ns, mocap.poses
    states = boresight.fuse(imu, boresight.Trajectory(poses[::60], stamps[::60])).states
    held = np.arange(150, len(stamps), 60)
    path = boresight.Trajectory(states.world_from_imu, states.stamps_ns)
    found = np.array([path.at(stamp) for stamp in stamps[held]])
    places = poses[:, :3, 3]
    steady = 1.5 * places[held - 30] - 0.5 * places[held - 90]
    assert 10 * np.std(found[:, :3, 3] - places[held]) < np.std(steady - places[held])


@pytest.mark.parametrize(("shift_m", "turn_rad", "late_ms"), [(0.1, 0, 0), (0, 0.05, 100)])
def test_real_poses_are_covered_with_no_rig_to_place_them(data, shift_m, turn_rad, late_ms):
    imu = boresight.read_imu(data / "motion/tumvi_room4/imu.csv")
    mocap = boresight.read_trajectory(data / "motion/tumvi_room4/mocap.csv")
    cos, sin = np.cos(turn_rad), np.sin(turn_rad)
    mount = [[cos, -sin, 0, shift_m], [sin, cos, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    stamps = mocap.stamps_ns[::24] + late_ms * 10**6
    result = boresight.fuse(imu, boresight.Trajectory(mocap.poses[::24] @ mount, stamps))
    assert result.streams[0].mount_error_m == pytest.approx(shift_m, abs=0.01)
    assert result.streams[0].mount_error_rad == pytest.approx(turn_rad, abs=0.01)
    assert result.time_offset_s == pytest.approx(-late_ms / 1000, abs=0.003)
    assert result.position_sigma_m > shift_m / 2
    assert result.rotation_sigma_rad > turn_rad / 3


def test_the_wander_of_real_attitudes_is_told_from_the_gyros_noise(data):
    imu = boresight.read_imu(data / "motion/tumvi_room4/imu.csv")
    mocap = boresight.read_trajectory(data / "motion/tumvi_room4/mocap.csv")
    random, poses = np.random.default_rng(1), mocap.poses.copy()
    poses[:, :3, 3] += random.normal(0, 0.02, (len(poses), 3))
    for pose in poses:
        pose[:3, :3] = boresight.rotation_from_vector(random.normal(0, 0.01, 3)) @ pose[:3, :3]
    result = boresight.fuse(imu, boresight.Trajectory(poses, mocap.stamps_ns))
    assert result.imu_noise[0] < 5e-4  # The gyro's makers measured 1.6e-4.
    assert 0.001 < result.sigmas[1][2] < 0.004
    assert max(result.sigmas[0]) < 0.005  # They calibrated its scales and axes too.
    states = result.states
    squares = []
    for row in range(400, len(states.stamps_ns) - 20, 20):
        turn = mocap.at(states.stamps_ns[row])[:3, :3] @ states.world_from_imu[row, :3, :3].T
        error = boresight.rotation_to_vector(turn)
        squares.append(error @ np.linalg.solve(states.covariance[row, 3:, 3:], error))
    assert np.mean(np.less(squares, 7.815)) > 0.85  # The reference has errors of its own.


def test_noisy_real_landmarks_give_a_start_and_their_noise(data):
    folder, random = data / "motion/euroc_cam_imu", np.random.default_rng(0)
    known = json.loads((data / "motion/reference.json").read_text())["euroc_cam_imu"]
    fx, fy, cx, cy = known["fx_fy_cx_cy"]
    lens = boresight.Camera([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], known["distortion_k1_k2_p1_p2"])
    rig = boresight.Rig([boresight.Sensor("imu", "imu")])
    rig.set_camera("cam0", lens)
    rig.set_mount("imu", "cam0", known["published_T_imu_cam"])
    rows = np.loadtxt(folder / "corners.csv", delimiter=",", skiprows=1)
    rows = rows[np.isin(rows[:, 2], random.choice(144, 12, replace=False))]
    frames = np.loadtxt(folder / "frames.csv", delimiter=",", skiprows=1, dtype=np.int64)
    places = boresight.Board("aprilgrid:6x6:88mm:0.3").corners_m[rows[:, 2].astype(int)]
    pixels = random.normal(rows[:, 3:], 1.5)
    seen = Observations("pixel", frames[rows[:, 1].astype(int), 1], pixels, "cam0", places)
    result = boresight.fuse(boresight.read_imu(folder / "imu.csv"), seen, rig=rig)
    assert result.sigmas[4][0] == pytest.approx(1.5, abs=0.2)


@pytest.mark.parametrize("scale", [0.8, 1.1])
def test_poses_out_of_scale_are_not_blamed_on_the_accelerometer(scale):
    made = boresight.simulate_fuse(duration_s=15)
    poses = made.world_from_imu[::20].copy()
    poses[:, :3, 3] = np.random.default_rng(0).normal(scale * poses[:, :3, 3], 0.001)
    with pytest.raises(boresight.NotTrustworthy, match=rf"move {scale}\d times as far"):
        boresight.fuse(made.imu, boresight.Trajectory(poses, made.imu.stamps_ns[::20]))


def test_a_rig_says_how_well_its_imu_is_calibrated(made, tmp_path):
    imu, *others = made.rig.sensors.values()
    told = boresight.Rig([imu._replace(imu_matrix_sigma=0.001), *others])
    boresight.write_rig(tmp_path / "rig.yaml", told)
    assert "matrix_sigma: 0.001" in (tmp_path / "rig.yaml").read_text()
    usual, calibrated = (
        boresight.fuse(made.imu, made.streams[0], rig=rig, learn=False)
        for rig in (made.rig, boresight.read_rig(tmp_path / "rig.yaml"))
    )
    assert list(usual.sigmas[0]) == [0.01] * 3
    assert list(calibrated.sigmas[0]) == [0.001] * 3
    assert calibrated.position_sigma_m < usual.position_sigma_m


def test_poses_that_are_turned_far_are_not_called_out_of_scale():
    made, mount = boresight.simulate_fuse(duration_s=15), np.eye(4)
    mount[:3, :3] = boresight.rotation_from_vector([0.5, 0, 0])
    poses = boresight.Trajectory(made.world_from_imu[::20] @ mount, made.imu.stamps_ns[::20])
    with pytest.raises(boresight.NotTrustworthy, match=r"turned by [23]\d degrees"):
        boresight.fuse(made.imu, poses)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("wild_rows", [1, 2])
def test_wild_first_speeds_do_no_lasting_harm(seed, wild_rows):
    made = boresight.simulate_fuse(duration_s=8, seed=seed)
    learnt = boresight.fuse(made.imu, *made.streams, rig=made.rig)
    poses, wheels, *others = made.streams
    speeds = np.array(wheels.values)
    speeds[:wild_rows, 0] += 3
    noise = {"imu_noise": learnt.imu_noise, "sigmas": learnt.sigmas, "learn": False}
    streams = poses, wheels._replace(values=speeds), *others
    states = boresight.fuse(made.imu, *streams, rig=made.rig, **noise).states
    assert np.allclose(states.velocity_m_s[-400:], learnt.states.velocity_m_s[-400:], atol=0.05)
