"""calibrate_cameras(), from views and from folders."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import boresight
from boresight import Camera, NotTrustworthy, Rig, View, calibrate_cameras

BOARD = "chessboard:9x6:25mm"
SIZE = (640, 480)
LENS = Camera([[500, 0, 322], [0, 502, 238], [0, 0, 1]], [-0.2, 0.05, 0, 0], image_size=SIZE)


def board_poses(count):
    random = np.random.default_rng(1)
    for _ in range(count):
        pose = np.eye(4)
        pose[:3, :3] = boresight.rotation_from_vector(random.uniform(-0.5, 0.5, 3))
        centre = random.uniform([-0.02, -0.04, 0.38], [0.08, 0.04, 0.45])
        pose[:3, 3] = centre - pose[:3, :3] @ [0.1, 0.0625, 0]
        yield pose


@pytest.fixture(scope="module")
def views():
    """Of a pair whose second camera lies 6 cm to the right."""
    random, points = np.random.default_rng(2), boresight.Board(BOARD).corners_m
    made = []
    for index, pose in enumerate(board_poses(12)):
        for camera in range(2):
            seen = points @ pose[:3, :3].T + pose[:3, 3] - [0.06 * camera, 0, 0]
            pixels = LENS.project(seen) + random.normal(0, 0.1, (54, 2))
            made.append(View(camera, f"{index:02}", np.arange(54), pixels))
    return made


def test_views_give_a_rig_and_the_commands_numbers(views, program, tmp_path):
    result = calibrate_cameras(views, BOARD, image_size=SIZE, report=tmp_path / "report.html")
    assert_allclose(result.rig.transform("cam0", "cam1")[:3, 3], [0.06, 0, 0], atol=1e-3)
    assert result.rig.camera("cam1").matrix[0, 0] == result.cameras[1].fx
    assert "Residual field" in (tmp_path / "report.html").read_text()

    boresight.write_views(tmp_path / "corners.csv", views)
    arguments = ("--corners", "corners.csv", "--image-size", "640x480", "--board", BOARD)
    printed = program.json("calibrate", "cameras", *arguments)
    assert set(printed) | {"reason", "rig", "images"} == set(result.as_dict())
    assert set(printed["cameras"][1]) == set(vars(result.cameras[1]))
    assert_allclose(printed["cameras"][1]["sigmas"], result.cameras[1].sigmas, rtol=0.01)

    copy = pickle.loads(pickle.dumps(result))
    assert (repr(copy), copy.views[3].image) == (repr(result), "01")


def test_a_camera_remembers_its_topic(program, tmp_path):
    path = tmp_path / "run.mcap"
    with boresight.Recorder(path) as out:
        for index, pose in enumerate(board_poses(6)):
            out.image("/front/raw", 10**9 * index, boresight.simulate_picture(LENS, BOARD, pose))
    rig = calibrate_cameras(f"{path}:/front", BOARD, model="radial").rig
    options = "--board", BOARD, "--model", "radial", "-o", "rig.yaml"
    program.json("calibrate", "cameras", f"{path}:/front", *options)
    for found in (rig, boresight.read_rig(program.folder / "rig.yaml")):
        assert found.sensors["front"].topic == "/front/raw"


def test_folders_are_cameras(tmp_path):
    (tmp_path / "front").mkdir()
    for index, pose in enumerate(board_poses(6)):
        picture = boresight.simulate_picture(LENS, BOARD, pose, seed=index)
        boresight.write_image(tmp_path / f"front/{index}.pgm", picture)
    (tmp_path / "front/broken.png").write_text("no picture")
    result = calibrate_cameras(tmp_path / "front", BOARD, model="radial")
    assert_allclose(result.rig.camera("front").matrix, LENS.matrix, atol=1)
    assert [image.corners for image in result.images] == [54] * 6 + [0]


def test_lenses_can_be_held_and_the_given_rig_stays_as_it_was(views):
    result = calibrate_cameras(views, BOARD, image_size=SIZE, cameras=[None, LENS])
    assert [camera.fitted_as == "held" for camera in result.cameras] == [False, True]
    rig = Rig()
    rig.set_camera("left", LENS)
    rig.set_camera("right", LENS)
    assert calibrate_cameras(views, BOARD, rig=rig).rig.sensors["right"].parent == "left"
    assert rig.sensors["right"].parent is None


def test_a_refusal_carries_the_partial_result(views):
    with pytest.raises(NotTrustworthy, match="only two poses") as refusal:
        calibrate_cameras(views[:4], BOARD, image_size=SIZE)
    assert refusal.value.result.rig is None
    assert refusal.value.result.unobservable[0].kind == "focal_length"


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ({}, "width and height"),
        ({"image_size": [SIZE] * 3}, "3 sizes for 2 cameras"),
        ({"image_size": SIZE, "model": "fish"}, "kannala-brandt"),
        ({"cameras": [LENS]}, "1 lenses for 2 cameras"),
    ],
)
def test_wrong_arguments_are_named(views, options, part):
    with pytest.raises(ValueError, match=part):
        calibrate_cameras(views, BOARD, **options)
