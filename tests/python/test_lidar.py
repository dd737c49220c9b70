import json
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import boresight

CAMERA = boresight.Camera([[600, 0, 400], [0, 600, 300], [0, 0, 1]], image_size=(800, 600))
BOARD = "charuco:8x6:100mm:75mm:4x4_50"


def degrees_between(a, b):
    return np.degrees(Rotation.from_matrix(a[:3, :3] @ b[:3, :3].T).magnitude())


def turned(pose, degrees):
    guess = pose.copy()
    turn = Rotation.from_rotvec(np.radians(degrees) * np.array([0.6, -0.64, 0.48]))
    guess[:3, :3] = turn.as_matrix() @ pose[:3, :3]
    return guess


def real_scene(data, name):
    known = json.loads((data / "motion/reference.json").read_text())["lidar_camera"][name]
    stem = data / "motion/lidar_camera" / name
    return (
        boresight.read_cloud(stem.with_suffix(".pcd")),
        boresight.read_image(stem.with_suffix(".jpg")),
        boresight.Camera(known["K"], known["distortion_k1_k2_p1_p2_k3"]),
        np.vstack([known["T_cam_lidar"], [0, 0, 0, 1]]),
    )


def test_a_real_road_agrees_with_its_published_mount_in_any_order_of_points(data):
    cloud, image, camera, published = real_scene(data, "crossing")
    shuffled = cloud[np.random.default_rng(1).permutation(len(cloud))]
    result = boresight.calibrate_lidar([(shuffled, image)], camera, init=turned(published, 1))
    assert degrees_between(result.camera_from_lidar, published) < 0.3


def test_a_real_road_that_disagrees_is_refused(data):
    cloud, image, camera, published = real_scene(data, "junction")
    for shown in (image, real_scene(data, "crossing")[1]):
        with pytest.raises(boresight.NotTrustworthy):
            boresight.calibrate_lidar([(cloud, shown)], camera, init=turned(published, 1))


def test_several_scenes_need_no_intensity_and_give_the_same_bits_on_any_threads():
    scenes, truth = boresight.simulate_lidar(CAMERA, count=2)
    bare = [(cloud.points, image) for cloud, image in scenes]
    one, three = (
        boresight.calibrate_lidar(bare, CAMERA, init=turned(truth, 2), threads=n) for n in (1, 3)
    )
    assert degrees_between(one.camera_from_lidar, truth) < 0.2
    assert (one.scenes_used, one.intensity_significance) == (2, 0)
    assert np.array_equal(one.covariance, three.covariance)
    assert pickle.loads(pickle.dumps(one)).method == "targetless"


def test_a_board_needs_no_guess_and_an_image_without_it_is_left_out(tmp_path):
    scenes, truth = boresight.simulate_lidar(CAMERA, BOARD, count=8)
    scenes[2][1][:] = 0
    result = boresight.calibrate_lidar(scenes, CAMERA, board=BOARD, report=tmp_path / "r.html")
    assert result.left_out == [2]
    assert degrees_between(result.camera_from_lidar, truth) < 0.2
    assert np.linalg.norm((result.camera_from_lidar - truth)[:3, 3]) < 0.01
    assert (tmp_path / "r.html").read_text().count("data:image/jpeg;base64,/9j/") == 3


def test_bad_arguments_are_named():
    scene = (np.ones((5, 3)), np.zeros((600, 800), np.uint8))
    with pytest.raises(ValueError, match="init"):
        boresight.calibrate_lidar([scene], CAMERA)
    with pytest.raises(TypeError, match="list of pairs"):
        boresight.calibrate_lidar(scene, CAMERA, init=np.eye(4))
    with pytest.raises(ValueError, match="0 scenes"):
        boresight.calibrate_lidar([], CAMERA, init=np.eye(4))
    with pytest.raises(ValueError, match="one pixel for each"):
        boresight.calibrate_lidar_pairs(np.ones((5, 3)), np.ones((4, 2)), CAMERA)


def test_the_command_keeps_its_mount_in_the_rig_and_starts_from_it(program):
    made = program.json("simulate", "lidar", "-o", "sim", "--rings", 16)
    truth = np.array(made["camera_from_lidar"])
    command = ("calibrate", "lidar")
    scene = (made["street-scan"], made["street-image"])
    lens = ("--camera", made["camera"])
    assert "--init" in program.json(*command, *scene, *lens, status="wrong_usage")["reason"]

    picked = program.json(*command, "--pairs", made["pairs"], *lens, "-o", "rig.yaml")
    stored = boresight.read_rig(program.folder / "rig.yaml").transform("camera", "lidar")
    assert np.allclose(stored, picked["camera_from_lidar"])
    table = np.loadtxt(program.folder / made["pairs"], delimiter=",", skiprows=1)
    camera = boresight.read_camera(program.folder / made["camera"])
    same = boresight.calibrate_lidar_pairs(table[:, :3], table[:, 3:], camera)
    assert np.allclose(same.camera_from_lidar, stored)

    refined = program.json(*command, *scene, "--rig", "rig.yaml", "--report", "r.html")
    assert degrees_between(np.array(refined["camera_from_lidar"]), truth) < 0.2
    assert "Scene 1, before" in (program.folder / "r.html").read_text()

    one = (made["board0-scan"], made["board0-image"], "--board", "chessboard:9x6:80mm")
    program.json(*command, *one, *lens, "-o", "one.yaml", status="underdetermined")
    assert not (program.folder / "one.yaml").exists()
