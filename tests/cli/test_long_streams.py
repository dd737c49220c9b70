"""Streams as they are recorded: long, brisk, and with frames missing."""

import re

import numpy as np
import pytest
from numpy.linalg import inv
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation


def poses_from(turns, shifts):
    poses = np.tile(np.eye(4), (len(turns), 1, 1))
    poses[:, :3, :3] = Rotation.from_rotvec(turns).as_matrix()
    poses[:, :3, 3] = shifts
    return poses


MOUNT, TARGET = poses_from([[0.3, -1, 0.5], [0.3, -1, 0.5]], [[0.1, -0.05, 0.2], [-0.6, -0.5, 0.7]])
OFFSET_S = 0.1


def body_at(times_s, top_hz):
    random = np.random.default_rng(2)
    rates = 2 * np.pi * top_hz * random.uniform(0.1, 1, (6, 5))
    waves = np.sin(rates * times_s[:, None, None] + random.uniform(0, 6, (6, 5))).sum(axis=2)
    return poses_from(0.2 * waves[:, :3], 0.12 * waves[:, 3:])


def save(path, times_s, poses, order=(0, 1, 2, 3)):
    quaternions = Rotation.from_matrix(poses[:, :3, :3]).as_quat()[:, order]
    np.savetxt(path, np.c_[times_s + 1000, poses[:, :3, 3], quaternions], fmt="%.7f")


@pytest.mark.parametrize(("rate_hz", "top_hz", "dropped"), [(20, 0.6, 0.27), (10, 1, 0.2)])
def test_exact_poses_may_lack_frames(boresight, rate_hz, top_hz, dropped):
    all_s = np.arange(0, 30, 1 / rate_hz)
    some_s = all_s[np.random.default_rng(1).random(len(all_s)) > dropped]
    sensor = body_at(all_s, top_hz) @ MOUNT
    save(boresight.folder / "a.txt", some_s, body_at(some_s, top_hz))
    save(boresight.folder / "b.txt", all_s - OFFSET_S, sensor)
    save(boresight.folder / "c.txt", all_s - OFFSET_S, inv(sensor) @ TARGET)
    for key, command in {
        "a_from_b": ["motion", "a.txt", "b.txt"],
        "hand_from_camera": ["hand-eye", "a.txt", "c.txt", "--mount", "hand"],
    }.items():
        result = boresight.json("calibrate", *command)
        assert_allclose(result[key], MOUNT, atol=1e-3)
        assert result["time_offset_s"] == pytest.approx(OFFSET_S, abs=2e-4)
        assert result["outliers"] < 0.02 * result["pairs"]


@pytest.mark.parametrize("turns_from_s", [0, 170])
def test_a_wrong_convention_is_named_wherever_the_motion_lies(boresight, turns_from_s):
    times_s = np.arange(0, 220, 0.04)
    body = body_at(np.clip(times_s, turns_from_s, turns_from_s + 50), 0.5)
    save(boresight.folder / "a.txt", times_s, body)
    save(boresight.folder / "b.txt", times_s[200:] + 500, body[200:] @ MOUNT, order=(3, 0, 1, 2))
    result = boresight.json("calibrate", "motion", "a.txt", "b.txt", status="inconsistent")
    assert "--b-convention wxyz" in result["reason"]


def test_a_long_recording_is_told_which_part_the_imu_was_fitted_to(boresight):
    times_s, step_s = np.arange(0, 400, 0.04), 1e-3
    # The rig is lively only after the first 100 s.
    before, body, after = (
        body_at(np.logaddexp(times_s + s, 100), 0.4) for s in (-step_s, 0, step_s)
    )
    turns = Rotation.from_matrix((inv(before) @ after)[:, :3, :3]).as_rotvec()
    pull = (before + after - 2 * body)[:, :3, 3] / step_s**2 + [0, 0, 9.81]
    felt = Rotation.from_matrix(body[:, :3, :3]).inv().apply(pull)
    rows = np.c_[times_s + 1000, turns / (2 * step_s), felt]
    np.savetxt(boresight.folder / "imu.csv", rows, "%.5f", ",", header="t,wx,wy,wz,ax,ay,az")
    save(boresight.folder / "poses.txt", times_s[::4] - OFFSET_S, body[::4] @ MOUNT)
    summary = boresight.run("calibrate", "imu", "imu.csv", "poses.txt").stdout
    assert "the stretch that turns most" in summary
    assert "verdict      ok" in summary
    assert float(re.search(r"used +300\.\d s, from (\S+) s", summary)[1]) > 90
