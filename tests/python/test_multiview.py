import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import least_squares

import boresight


def test_points_are_the_least_squares_in_pixels(program, tmp_path):
    made = program.json("simulate", "triangulate", "-o", ".")
    rig = boresight.read_rig(tmp_path / made["rig"])
    rows = np.loadtxt(tmp_path / made["sightings"], delimiter=",", skiprows=1)
    pixels = rows[:, 1:3].reshape(-1, 4, 2)
    found = pickle.loads(pickle.dumps(boresight.triangulate(pixels, rig)))
    point = np.flatnonzero((found.statuses == "ok") & ~found.rejected.any(axis=1))[0]

    def misses(position):
        seen = {name: (rig.transform(name, "cam0") @ [*position, 1])[:3] for name in rig.sensors}
        return ([rig.camera(name).project(at) for name, at in seen.items()] - pixels[point]).ravel()

    best = least_squares(misses, [0, 0, 3])
    assert_allclose(found.positions_m[point], best.x, atol=1e-5)
    covariance = found.noise_px**2 * np.linalg.inv(best.jac.T @ best.jac)
    assert_allclose(found.covariances[point], covariance, rtol=0.01, atol=1e-9)

    pose = boresight.solve_rig_pose(rows[:, 3:], rows[:, 1:3], rows[:, 0], rig)
    assert_allclose(pose.camera_from_object, made["camera_from_object"], atol=1e-3)
    assert (~pose.inlier_mask).sum() == sum(camera.rejected for camera in pose.cameras) > 0
    with pytest.raises(ValueError, match=r"\(N, 4, 2\)"):
        boresight.triangulate(pixels[:, :3], rig)
    with pytest.raises(ValueError, match="the rig has 0 to 3"):
        boresight.solve_rig_pose(rows[:, 3:], rows[:, 1:3], rows[:, 0] + 1, rig)


def test_a_sensor_that_is_mostly_outvoted_is_left_out_whole():
    positions = np.zeros((10, 3, 3))
    positions[:, 1, 0] = [1] + 9 * [20]
    positions[0, 2] = np.nan
    covariances = np.broadcast_to(np.eye(3), (10, 3, 3, 3))
    found = boresight.combine(positions, covariances)
    assert [sensor.is_wrong for sensor in found.sensors] == [False, True, False]
    assert found.rejected.tolist() == 10 * [[False, True, False]]
    assert_allclose(found.positions_m, 0)
    with pytest.raises(boresight.NotTrustworthy, match="disagree"):
        boresight.combine(positions[:, :2], covariances[:, :2])
