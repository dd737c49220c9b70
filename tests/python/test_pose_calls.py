import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

import boresight

CAMERA = boresight.Camera([[800, 0, 640], [0, 800, 480], [0, 0, 1]], [-0.1, 0.03, 1e-4, -2e-4])
MOTION = np.array([2.6, 0.3, -0.4, 0.1, -0.2, 2.0])
SQUARE = 0.1 * np.array([[-1, -1, 0], [-1, 1, 0], [1, 1, 0], [1, -1, 0]])


def matrix(motion):
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_rotvec(motion[:3]).as_matrix(), motion[3:]
    return pose


def image(points, motion=MOTION):
    return CAMERA.project(Rotation.from_rotvec(motion[:3]).apply(points) + motion[3:])


def test_the_pose_is_scipys_minimum_over_the_right_rows(tmp_path):
    random = np.random.default_rng(1)
    points = random.uniform(-0.5, 0.5, (40, 3))
    pixels = image(points) + random.normal(0, 0.5, (40, 2))
    pixels[30:] += 40
    pixels[35:] -= 70
    result = boresight.solve_pose(points, pixels[:, None], CAMERA, report=tmp_path / "r.html")
    best = least_squares(lambda m: (image(points[:30], m) - pixels[:30]).ravel(), MOTION)
    assert_allclose(result.camera_from_object, matrix(best.x), atol=1e-6)
    assert result.inlier_mask.tolist() == [True] * 30 + [False] * 10
    assert "30 of 40" in (tmp_path / "r.html").read_text()
    assert pickle.loads(pickle.dumps(result)).rmse_px == result.rmse_px


def test_a_lens_covariance_adds_what_another_lens_does_to_the_pose():
    step_px = 2.0
    other = boresight.Camera([[802, 0, 640], [0, 802, 480], [0, 0, 1]], [-0.1, 0.03, 1e-4, -2e-4])
    count = 5 + len(CAMERA.distortion)
    lens = np.zeros((count, count))
    lens[:2, :2] = step_px**2
    for solve in (
        lambda camera, **more: boresight.solve_pose(SQUARE, image(SQUARE), camera, **more),
        lambda camera, **more: boresight.solve_tags(image(SQUARE)[None], camera, 0.2, **more),
    ):
        plain, wide = (
            solve(CAMERA, noise_px=0.01),
            solve(CAMERA, noise_px=0.01, lens_covariance=lens),
        )
        shift = (solve(other).camera_from_object - plain.camera_from_object)[..., 2, 3]
        assert_allclose((wide.covariance - plain.covariance)[..., 2, 2], shift**2, rtol=0.05)
        with pytest.raises(ValueError, match="negative variance"):
            solve(CAMERA, lens_covariance=-lens)


def test_refusals():
    line = np.outer(np.linspace(-1, 1, 9), [0.5, 0.1, 0])
    with pytest.raises(boresight.NotTrustworthy, match="collinear") as refusal:
        boresight.solve_pose(line, image(line).round(), CAMERA)
    assert [free.kind for free in refusal.value.result.unobservable] == ["rotation"]
    with pytest.raises(ValueError, match="9 object_points, but 8 pixels"):
        boresight.solve_pose(line, image(line)[1:], CAMERA)
    with pytest.raises(ValueError, match="crossed"):
        boresight.solve_tag(image(SQUARE)[[0, 1, 3, 2]], CAMERA, 0.2)
    with pytest.raises(ValueError, match="behind"):
        boresight.ippe(image(SQUARE)[::-1], CAMERA, 0.2)


def test_tags_singly_and_in_batches():
    corners = image(SQUARE * [1, 0.5, 1])
    batch = np.array([corners, corners[::-1]])
    for one, many in ((boresight.solve_tag, boresight.solve_tags), (boresight.ippe,) * 2):
        single, both = one(corners, CAMERA, (0.2, 0.1)), many(batch, CAMERA, (0.2, 0.1))
        assert_allclose(single.camera_from_object, matrix(MOTION), atol=1e-6)
        assert_allclose(both.alternative[0], single.alternative)
        assert both.ambiguity[0] == single.ambiguity
        assert np.isnan(both.camera_from_object[1]).all()
    assert boresight.solve_tags(batch[1:], CAMERA, 0.2).valid.tolist() == [False]
    assert boresight.solve_tags(batch[:0], CAMERA, 0.2).covariance.shape == (0, 6, 6)


def test_p3p_has_the_pose_among_its_answers():
    poses = boresight.p3p(SQUARE[:3], 3 * CAMERA.unproject(image(SQUARE[:3])))
    assert np.abs(poses - matrix(MOTION)).max(axis=(1, 2)).min() < 1e-6


@pytest.mark.parametrize("order", ["xyz", "ZYX", "zxz", "YXY", "yxz"])
def test_euler_angles_are_scipys(order):
    rotation = Rotation.from_rotvec(MOTION[:3])
    angles = boresight.rotation_to_euler(rotation.as_matrix(), order)
    assert_allclose(angles, rotation.as_euler(order), atol=1e-12)
    assert_allclose(boresight.rotation_from_euler(angles, order), rotation.as_matrix(), atol=1e-12)
