"""`calibrate rig` on recordings of real data, against the commands for single sensors."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import boresight

START_NS = 1_700_000_000_000_000_000


def test_still_pictures_give_what_calibrate_cameras_does(program, data):
    board, folder = "chessboard:4x6:30mm", data / "calibration/bumblebee_stereo"
    with boresight.Recorder(program.folder / "run.mcap") as out:
        for name, missing in (("cam0", 2), ("cam1", 5)):
            for i, path in enumerate(sorted((folder / name).iterdir())):
                if i != missing:
                    out.image(
                        f"/{name}/image", START_NS + 3 * 10**9 * i, boresight.read_image(path)
                    )
    options = ["--board", board, "-o"]
    result = program.json(
        "calibrate", "rig", "run.mcap", *options, "a.yaml", status="underdetermined"
    )
    assert [sensor["undetermined"] for sensor in result["sensors"]] == ["", "clock"]
    topics = "run.mcap:/cam0/image", "run.mcap:/cam1/image"
    program.json("calibrate", "cameras", *topics, *options, "b.yaml")
    whole, alone = (boresight.read_rig(program.folder / name) for name in ("a.yaml", "b.yaml"))
    assert_allclose(whole.transform("cam0", "cam1"), alone.transform("cam0", "cam1"), atol=1e-4)
    assert_allclose(whole.camera("cam1").matrix, alone.camera("cam1").matrix, atol=0.05)


def test_a_ground_vehicle_gets_all_but_the_height(program, data):
    path = data / "formats/ros2/nav2_turtlebot.mcap"
    sensor = program.json("calibrate", "rig", path, status="underdetermined")["sensors"][0]
    topics = f"{path}:/odom", f"{path}:/amcl_pose"
    alone = program.json("calibrate", "motion", *topics, status="underdetermined")
    assert sensor["position_sigma_m"] is None
    assert_allclose(np.abs(sensor["free_axis"]), [0, 0, 1], atol=1e-6)
    assert_allclose(sensor["partial_mount"], alone["a_from_b"], atol=1e-6)
    assert sensor["partial_position_sigma_m"] == pytest.approx(alone["position_sigma_m"])
    assert sensor["time_offset_sigma_s"] == pytest.approx(alone["time_offset_sigma_s"])


def test_a_road_scene_refines_a_static_transform(program, data):
    known = json.loads((data / "motion/reference.json").read_text())["lidar_camera"]["crossing"]
    camera = boresight.Camera(
        known["K"], known["distortion_k1_k2_p1_p2_k3"], image_size=(1920, 1200)
    )
    published = np.vstack([known["T_cam_lidar"], [0, 0, 0, 1]])
    rough = published.copy()
    rough[:3, :3] = boresight.rotation_from_vector([0.015, -0.01, 0.012]) @ published[:3, :3]
    scene = data / "motion/lidar_camera/crossing"
    with boresight.Recorder(program.folder / "run.mcap") as out:
        out.transform("/tf_static", START_NS, rough, frame="eye", child="top")
        out.camera("/cam/camera_info", START_NS, camera, frame="eye")
        out.image("/cam/image_raw", START_NS, boresight.read_image(f"{scene}.jpg"), frame="eye")
        out.cloud("/points", START_NS + 10**7, boresight.read_cloud(f"{scene}.pcd"), frame="top")
    result = program.json("calibrate", "rig", "run.mcap", "-o", "a.yaml", status="underdetermined")
    assert result["sensors"][0]["undetermined"] == "clock"
    found = boresight.read_rig(program.folder / "a.yaml").transform("eye", "top")
    assert_allclose(found[:3, :3], published[:3, :3], atol=0.004)
    assert_allclose(found[:3, 3], published[:3, 3], atol=0.06)
