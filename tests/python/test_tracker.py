"""Armor plates, frame by frame and as a table."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import boresight


@pytest.fixture(scope="module")
def scene():
    return boresight.simulate_plates(duration_s=2)


def frames(plates):
    for stamp_ns in np.unique(plates.stamps_ns):
        rows = np.flatnonzero(plates.stamps_ns == stamp_ns)
        yield stamp_ns, plates.corners[rows], plates.world_from_gimbal[rows[0]]


def test_a_mounts_covariance_enters_estimates_and_forecasts(scene):
    frame = next(frames(scene.plates))
    variances = []
    for shift_m2 in (0, 0.01):
        tracker = boresight.Tracker(
            scene.camera, mount_covariance=np.diag([shift_m2] * 3 + [0] * 3)
        )
        estimate = tracker.update(*frame)[0]
        forecast = tracker.predict(estimate.track, frame[0] + 1000)
        parts = (estimate.plate, estimate.vehicle, forecast.plates[1], forecast.vehicle)
        variances.append([part.covariance[0, 0] for part in parts])
    assert_allclose(np.diff(variances, axis=0), 0.01)
    with pytest.raises(ValueError, match="negative variance"):
        boresight.Tracker(scene.camera, mount_covariance=-np.eye(6))


def test_stated_clocks_narrow_the_sigmas():
    plates, camera, _ = boresight.simulate_plates("dodge", duration_s=1)
    unstated = boresight.track(plates, camera).position_sigma_m
    assert boresight.track(plates, camera, clock_sigma_s=0.001).position_sigma_m < 0.7 * unstated


@pytest.mark.parametrize("method", ["vehicle", "frame", "window", "ippe"])
def test_frames_and_the_table_agree(scene, method):
    tracker = boresight.Tracker(scene.camera, method=method)
    found = [estimate for frame in frames(scene.plates) for estimate in tracker.update(*frame)]
    rows = boresight.track(scene.plates, scene.camera, method=method).estimates
    assert [estimate.plate.yaw_rad for estimate in found] == rows["yaw"].tolist()
    assert found[-1].plate.world_from_plate[0, 3] == rows["x"][-1]
    assert (found[-1].vehicle is not None) == (method == "vehicle")


def test_the_command_gives_the_same(program, tmp_path):
    made = program.json("simulate", "track", "-o", ".", "--duration", 1, "--type", "outpost")
    summary = program.json("track", made["corners"], "--camera", made["camera"], "-o", "out.csv")
    plates = boresight.read_plates(tmp_path / made["corners"])
    camera = boresight.read_camera(tmp_path / made["camera"])
    result = pickle.loads(pickle.dumps(boresight.track(plates, camera, report=tmp_path / "a.html")))
    written = np.genfromtxt(tmp_path / "out.csv", delimiter=",", names=True)
    for name in result.estimates.dtype.names:
        assert_allclose(result.estimates[name], written[name], atol=1e-8)
    assert set(summary) == set(result.as_dict()) - {"estimates", "reason"}
    assert "Yaw over time" in (tmp_path / "a.html").read_text()


def test_a_forecast_has_every_plate_until_the_target_is_lost(scene):
    tracker = boresight.Tracker(scene.camera, lost_s=0.2)
    for stamp_ns, corners, pose in frames(scene.plates):
        last = tracker.update(stamp_ns, corners, pose[:3, :3])[0]
    vehicle, plates = tracker.predict(last.track, stamp_ns + 100_000_000)
    assert vehicle.yaw_rate_rad_s == pytest.approx(scene.truth["yaw_rate"][-1], abs=0.5)
    assert_allclose([plate.world_from_plate[:3, 3] for plate in plates], vehicle.plates_m)
    assert np.linalg.eigvalsh(vehicle.covariance).min() > 0
    assert tracker.update(stamp_ns + 300_000_000, []) == []
    assert tracker.predict(last.track, stamp_ns + 300_000_000) is None


def test_bad_frames_and_rows_are_named(scene):
    tracker = boresight.Tracker(scene.camera)
    corners = scene.plates.corners[0]
    good, crossed = tracker.update(10, [corners, corners[[1, 0, 2, 3]]])
    assert good.skipped is None
    assert "crossed" in crossed.skipped
    with pytest.raises(ValueError, match="in order"):
        tracker.update(5, corners)
    with pytest.raises(ValueError, match="at most 32"):
        tracker.update(20, [corners] * 33)
    with pytest.raises(ValueError, match=r"\(N, 4, 2\)"):
        tracker.update(20, corners.T)
    with pytest.raises(TypeError, match="stamp_ns"):
        tracker.update(0.02, corners)
    types = ["small"] * 5 + ["base"] + scene.plates.types[6:]
    skipped = boresight.track(scene.plates._replace(types=types), scene.camera).skipped_rows
    assert skipped == {5: "the type is not small, large or outpost"}


def test_a_wrong_size_raises_in_the_loop_too(scene):
    tracker = boresight.Tracker(scene.camera, shapes={"small": (0.225, 0.055)})
    with pytest.raises(boresight.NotTrustworthy, match="times as wide") as refusal:
        [tracker.update(*frame) for frame in frames(scene.plates)]
    assert isinstance(refusal.value.result[0], boresight.PlateEstimate)


def test_a_mount_and_a_window_are_taken(scene):
    camera_from_gimbal = np.array([[0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0], [0, 0, 0, 1.0]])
    plates = scene.plates._replace(
        world_from_gimbal=scene.plates.world_from_gimbal @ camera_from_gimbal
    )
    options = {"method": "window", "window": boresight.Window(frames=2)}
    with pytest.raises(boresight.NotTrustworthy, match="mount"):
        boresight.track(plates, scene.camera, **options)
    result = boresight.track(plates, scene.camera, gimbal_from_camera="forward", **options)
    assert result.estimates["frames_seen"].max() == 2
