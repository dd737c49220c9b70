import pickle

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import boresight

NOISE = boresight.ImuNoise(2e-4, 2e-5, 2e-3, 1e-3)


@pytest.fixture(scope="module")
def made():
    return boresight.simulate_imu(duration_s=12)


def test_poses_are_calibrated_and_stored(made, tmp_path):
    result = boresight.calibrate_imu(made.imu, made.poses, made.poses, report=tmp_path / "a.html")
    for found in (result, *result.others, pickle.loads(pickle.dumps(result))):
        np.testing.assert_allclose(found.imu_from_sensor, made.imu_from_sensor, atol=0.01)
        assert found.time_offset_s == pytest.approx(made.time_offset_s, abs=1e-3)
    assert len(result.others) == 1
    assert "sensor 2" in (tmp_path / "a.html").read_text()

    rig = boresight.Rig()
    result.store(rig, "mocap")
    np.testing.assert_allclose(rig.transform("imu", "mocap"), result.imu_from_sensor)


def test_views_give_what_the_command_does(program):
    made = program.json("simulate", "imu", "-o", program.folder, "--duration", 8)
    board = "aprilgrid:6x6:88mm:0.3"
    files = ["--corners", made["corners"], "--stamps", made["stamps"], "--camera", made["camera"]]
    expected = program.json("calibrate", "imu", made["imu"], "--board", board, *files)
    views = boresight.read_views(made["corners"])
    stamps_ns = boresight.read_stamps(made["stamps"])[[int(view.image) for view in views]]
    sensor = boresight.StampedViews(boresight.read_camera(made["camera"]), board, views, stamps_ns)
    result = boresight.calibrate_imu(boresight.read_imu(made["imu"]), sensor)
    assert result.imu_from_sensor.tolist() == expected["imu_from_sensor"]


def test_refusals_name_the_cause(made):
    with pytest.raises(boresight.NotTrustworthy, match="in g,"):
        boresight.calibrate_imu(made.imu._replace(accel_m_s2=made.imu.accel_m_s2 / 9.8), made.poses)
    with pytest.raises(ValueError, match="accelerometer"):
        boresight.imu_noise(made.imu._replace(accel_m_s2=None))
    with pytest.raises(TypeError, match="Trajectory or StampedViews"):
        boresight.calibrate_imu(made.imu, made.poses.poses)
    with pytest.raises(boresight.NotTrustworthy, match="upper bound") as short:
        boresight.imu_noise(boresight.simulate_imu("none").imu)
    assert short.value.result.gyroscope_noise_density == pytest.approx(2e-4, rel=0.2)


def test_preintegration_agrees_with_scipys_integrator(made):
    stamps_ns, gyro, accel = made.imu
    readings, times_s = np.hstack([gyro, accel]), (stamps_ns - stamps_ns[0]) / 1e9

    def slopes(time_s, state):
        rotation, velocity = state[:9].reshape(3, 3), state[12:]
        rate, force = np.reshape([np.interp(time_s, times_s, axis) for axis in readings.T], (2, 3))
        turning = rotation @ np.cross(np.eye(3), rate)
        return np.concatenate([turning.ravel(), velocity, rotation @ force - (0, 0, 9.80665)])

    start = np.concatenate([np.eye(3).ravel(), np.zeros(3), [1, 2, 3]])
    end = solve_ivp(slopes, (0.101, 0.502), start, rtol=1e-9, atol=1e-9).y[:, -1]
    [span] = boresight.preintegrate(made.imu, stamps_ns[0] + [101_000_000, 502_000_000], NOISE)
    pose, velocity = pickle.loads(pickle.dumps(span)).predict(np.eye(4), (1, 2, 3))
    found = np.concatenate([pose[:3, :3].ravel(), pose[:3, 3], velocity])
    np.testing.assert_allclose(found, end, atol=1e-4)
    np.testing.assert_allclose(np.diag(span.covariance)[3:6], 2e-4**2 * 0.401)
