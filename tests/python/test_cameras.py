"""Lenses, undistortion and rectification, against OpenCV."""

import pickle

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import boresight
from boresight import Camera

K = np.array([[410.0, 0, 322], [0, 405, 238], [0, 0, 1]])
SIZE = (640, 480)
TERMS = np.array([-0.2, 0.06, 1e-3, -2e-3, 0.01, 0.05, 0.01, 2e-3, 1e-3, -2e-4, 5e-4, 1e-4])
STILL = np.zeros(3)
POINTS = np.random.default_rng(1).uniform((-1, -0.8, 1), (1, 0.8, 2), (200, 1, 3))
WIDE = np.random.default_rng(2).uniform((-0.95, -1, 0), (1.05, 1, 1.1), (200, 1, 3))


def omnidir(points, matrix, xi, terms=(0, 0, 0, 0)):
    return cv2.omnidir.projectPoints(points, STILL, STILL, matrix, xi, np.array(terms, float))[0]


def assert_lens(camera, points, pixels):
    assert_allclose(camera.project(points), pixels, atol=1e-8, rtol=0)
    rays = points / np.linalg.norm(points, axis=-1, keepdims=True)
    assert_allclose(camera.unproject(pixels), rays, atol=1e-8, rtol=0)


@pytest.mark.parametrize("count", [4, 5, 8, 12])
def test_pinhole_and_its_derivatives_are_opencvs(count):
    camera = Camera(K, TERMS[:count])
    pixels, jacobian = cv2.projectPoints(POINTS, STILL, STILL, K, TERMS[:count])
    assert_lens(camera, POINTS, pixels)
    ours = camera.linearize(POINTS)
    assert_allclose(ours.by_point.reshape(-1, 3), jacobian[:, 3:6], atol=1e-8)
    without_skew = np.delete(ours.by_intrinsics, 4, axis=-1)
    assert_allclose(without_skew.reshape(-1, 4 + count), jacobian[:, 6:], atol=1e-8)
    assert_allclose(camera.undistort(pixels), POINTS[..., :2] / POINTS[..., 2:], atol=1e-8)


def test_kannala_brandt_with_skew_is_opencvs_fisheye():
    terms, skewed = np.array([0.02, -0.01, 0.004, -0.0005]), K + np.diag([4.1, 0], 1)
    pixels = cv2.fisheye.projectPoints(WIDE, STILL, STILL, K, terms, alpha=0.01)[0]
    assert_lens(Camera(skewed, terms, model="kannala-brandt"), WIDE, pixels)


def test_mei_is_opencvs_omnidir():
    assert_lens(Camera(K, [1.1, *TERMS[:4]], model="mei"), WIDE, omnidir(WIDE, K, 1.1, TERMS[:4]))


def test_eucm_is_omnidir_of_stretched_points():
    alpha, beta = 0.6, 1.1
    stretch = np.array([beta**0.5, beta**0.5, 1])
    matrix = K / (stretch * [1 - alpha, 1 - alpha, 1])
    pixels = omnidir(WIDE * stretch, matrix, alpha / (1 - alpha))
    assert_lens(Camera(K, [alpha, beta], model="eucm"), WIDE, pixels)


def test_double_sphere_is_omnidir_of_a_shifted_sphere():
    xi, alpha = -0.2, 0.6
    shifted = WIDE / np.linalg.norm(WIDE, axis=-1, keepdims=True) + (0, 0, xi)
    pixels = omnidir(shifted, K / [1 - alpha, 1 - alpha, 1], alpha / (1 - alpha))
    assert_lens(Camera(K, [xi, alpha], model="double-sphere"), WIDE, pixels)


def test_three_published_models_of_one_lens_agree(data):
    folder = data / "calibration/file_formats"
    sphere = boresight.read_camera(folder / "basalt_tumvi_512_ds_calib.json", "cam0")
    eucm = boresight.read_camera(folder / "basalt_tumvi_512_eucm_calib.json", "cam0")
    kalibr = boresight.read_camera(data / "formats/cameras/kalibr_tumvi_camchain.yaml", "cam0")
    assert_allclose(eucm.project(WIDE), sphere.project(WIDE), atol=0.1)
    assert_allclose(kalibr.project(WIDE), sphere.project(WIDE), atol=1)  # Another calibration.


def test_past_the_valid_region_is_nan():
    camera = Camera(K, [-0.4, 0, 0, 0])
    assert camera.valid_angle_rad == pytest.approx(np.arctan(1.2**-0.5), abs=1e-3)
    assert np.isnan(camera.project([[1, 0, 1], [0, 0, -1]])).all()
    assert np.isnan(camera.unproject([640, 480])).all()
    assert np.isnan(Camera(K, max_angle_rad=0.5).project([0.6, 0, 1])).all()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Camera(K.T), "matrix must be"),
        (lambda: Camera(K, [0.1, 0.2]), "there are 2 distortion"),
        (lambda: Camera(K, np.ones(14)), "there are 14 distortion"),
        (lambda: Camera(K, model="fov"), "choose from pinhole"),
        (lambda: Camera(K, image_size=(480, 640, 3)), "width, height"),
        (lambda: Camera(K).project(np.zeros((3, 5))), r"\(3, 5\)"),
        (lambda: boresight.undistort(np.zeros((9, 9), "u1"), Camera(K, image_size=SIZE)), "9x9"),
        (lambda: boresight.Rectification(Camera(K), zoom=0), "zoom"),
    ],
)
def test_bad_arguments_are_named(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_cameras_and_rectifications_pickle():
    camera = Camera(K, [0.6, 1.1], model="eucm", image_size=SIZE, max_angle_rad=1.5)
    assert pickle.loads(pickle.dumps(camera)) == camera == eval(repr(camera)) != Camera(K)
    view = boresight.Rectification(camera, zoom=0.5)
    assert_array_equal(pickle.loads(pickle.dumps(view)).points([9, 9]), view.points([9, 9]))


def test_refit_finds_an_equal_lens():
    fit = Camera(K, [1.5, 0, 0, 0, 0], model="mei", image_size=(480, 360)).refit("eucm", 2)
    assert fit.max_px < 1e-5
    assert_allclose(fit.camera.distortion, [0.6, 1], rtol=1e-6)


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_images_match_opencv(channels, dtype):
    top = np.iinfo(dtype).max
    coarse = np.random.default_rng(3).integers(0, top, (30, 40, *channels), dtype)
    image = cv2.resize(coarse, SIZE, interpolation=cv2.INTER_CUBIC)
    ours = boresight.undistort(image, Camera(K, TERMS[:5]))
    assert (ours.dtype, ours.shape) == (image.dtype, image.shape)
    assert_allclose(ours.astype(float), cv2.undistort(image, K, TERMS[:5]), atol=top / 255)
    assert_array_equal(ours, boresight.undistort(image, Camera(K, TERMS[:5]), threads=1))


def test_a_rectified_pair_gives_depth():
    left, right = Camera(K, TERMS[:5]), Camera(K, [0.6, 1.1], model="eucm")
    left_from_right = np.eye(4)
    left_from_right[:3] = np.c_[boresight.rotation_from_vector([0.02, -0.05, 0.01]), [0.1, 0.01, 0]]
    rig = boresight.Rig()
    rig.set_camera("left", left)
    rig.set_camera("right", right)
    rig.set_mount("left", "right", left_from_right)
    first, second, baseline_m = boresight.rectify_stereo(rig)
    a = first.points(left.project(POINTS))
    b = second.points(right.project((POINTS - left_from_right[:3, 3]) @ left_from_right[:3, :3]))
    assert_allclose(a[..., 1], b[..., 1], atol=1e-5)
    depth = first.camera.fx * baseline_m[0] / (a - b)[..., 0]
    assert_allclose(depth, POINTS @ first.camera_from_source[2], rtol=1e-6)
