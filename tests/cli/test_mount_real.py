"""The calibrations of a mount on real recordings, and each wrong convention on a real arm."""

import json
import re

import numpy as np
import pytest
from numpy.linalg import inv
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation


@pytest.fixture(scope="module")
def reference(data):
    return json.loads((data / "motion/reference.json").read_text())


@pytest.fixture(scope="module")
def kuka(data):
    names = ("base_from_hand", "camera_from_board")
    return [np.loadtxt(data / f"motion/kuka/{name}.txt").reshape(-1, 4, 4) for name in names]


def quats(poses, per_metre=1, order=(0, 1, 2, 3)):
    quat = Rotation.from_matrix(poses[:, :3, :3]).as_quat()[:, order]
    return np.hstack([per_metre * poses[:, :3, 3], quat])


def angles(poses, order, degrees, per_metre=1):
    euler = Rotation.from_matrix(poses[:, :3, :3]).as_euler(order, degrees)
    return np.hstack([per_metre * poses[:, :3, 3], euler])


def calibrate(boresight, sides, *options, status="ok"):
    for name, rows in zip("ab", sides, strict=True):
        np.savetxt(boresight.folder / f"{name}.txt", rows.reshape(len(rows), -1))
    command = ("calibrate", "hand-eye", "a.txt", "b.txt", "--mount", "hand", *options)
    return boresight.json(*command, status=status)


W_FIRST = (3, 0, 1, 2)
MISTAKES = {
    "inverted hand": (lambda a, b: (inv(a), b), "", "--invert-hand"),
    "inverted camera": (lambda a, b: (a, inv(b)), "", "--invert-camera"),
    "both inverted": (lambda a, b: (inv(a), inv(b)), "", "--invert-camera --invert-hand"),
    "wrong mount": (lambda a, b: (a, b), "--mount fixed", "--mount hand"),
    "hand w first": (lambda a, b: (quats(a, 1, W_FIRST), b), "", "--hand-convention wxyz"),
    "camera w first": (lambda a, b: (a, quats(b, 1, W_FIRST)), "", "--camera-convention wxyz"),
    "both w first": (
        lambda a, b: (quats(a, 1, W_FIRST), quats(b, 1, W_FIRST)),
        "",
        "--hand-convention wxyz --camera-convention wxyz",
    ),
    "hand in mm": (lambda a, b: (quats(a, 1000), b), "", "--hand-convention xyzw,mm"),
    "camera in mm": (lambda a, b: (a, quats(b, 1000)), "", "--camera-convention xyzw,mm"),
    "degrees": (
        lambda a, b: (angles(a, "ZYX", True), b),
        "--hand-convention euler-ZYX,rad",
        "--hand-convention euler-ZYX,deg",
    ),
    "radians": (
        lambda a, b: (angles(a, "ZYX", False), b),
        "--hand-convention euler-ZYX,deg",
        "--hand-convention euler-ZYX,rad",
    ),
    "another order": (
        lambda a, b: (angles(a, "ZYX", True, 1000), b),
        "--hand-convention fanuc",
        "--hand-convention kuka",
    ),
    "another robot": (
        lambda a, b: (angles(a, "xyz", True, 1000), b),
        "--hand-convention ur",
        "--hand-convention fanuc",
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_the_option_that_is_named_mends_the_mistake(boresight, kuka, reference, mistake):
    spoil, given, remedy = MISTAKES[mistake]
    reason = calibrate(boresight, spoil(*kuka), *given.split(), status="inconsistent")["reason"]
    for option in re.split(" (?=--)", remedy):
        assert option in reason
    mount = calibrate(boresight, spoil(*kuka), *remedy.split())["hand_from_camera"]
    assert_allclose(mount, reference["kuka"]["T_hand_cam_opencv_Park"], atol=3e-3)


@pytest.mark.parametrize("row", [0, 5, 13, 22])
@pytest.mark.parametrize("end", [None, -1])
def test_a_missing_row_is_named(boresight, kuka, row, end):
    sides = np.delete(kuka[0], row, axis=0), kuka[1][:end]
    reason = calibrate(boresight, sides, status="inconsistent")["reason"]
    assert f"the camera's pose {row + 1} " in reason


def test_six_poses_show_an_inversion(boresight, kuka):
    calibrate(boresight, [side[::5] for side in kuka])
    calibrate(boresight, (inv(kuka[0][::5]), kuka[1][::5]), status="inconsistent")


@pytest.mark.parametrize(("name", "slack_s"), [("eth_arm", 0.003), ("eth_vicon", 0.011)])
def test_streams(boresight, data, reference, name, slack_s):
    files = [data / f"motion/{name}/{side}.csv" for side in ("hand", "camera")]
    command = ("calibrate", "hand-eye", *files, "--mount", "hand")
    assert "add --invert-camera" in boresight.json(*command, status="inconsistent")["reason"]
    result = boresight.json(*command, "--invert-camera")
    assert result["time_offset_s"] == pytest.approx(reference[name]["offset_s"], abs=slack_s)
    assert_allclose(result["hand_from_camera"], reference[name]["T_hand_cam_robust_ml"], atol=5e-3)


def test_a_fixed_camera(boresight, data, reference):
    files = [
        data / f"motion/jhu_arm/{name}.txt" for name in ("base_from_hand", "camera_from_marker")
    ]
    result = boresight.json("calibrate", "hand-eye", *files, "--mount", "fixed")
    assert_allclose(
        result["base_from_camera"], reference["jhu_arm"]["T_base_cam_robust_ml"], atol=3e-3
    )


def test_three_devices_close_their_loop(boresight, data):
    a, b, c = (data / f"motion/eth_tango/{name}.csv" for name in ("caligula", "mars", "nero"))
    results = [boresight.json("calibrate", "motion", *pair) for pair in ((a, b), (b, c), (c, a))]
    loop = np.linalg.multi_dot([np.array(result["a_from_b"]) for result in results])
    assert abs(sum(result["time_offset_s"] for result in results)) < 1e-3
    assert np.linalg.norm(loop[:3, 3]) < 0.01
    assert Rotation.from_matrix(loop[:3, :3]).magnitude() < np.radians(0.2)


def test_a_monocular_scale(boresight, data, reference):
    files = [data / f"motion/tum_fr2_desk/{name}.txt" for name in ("mocap", "orb_slam_mono")]
    assert (
        "--scale" in boresight.json("calibrate", "motion", *files, status="inconsistent")["reason"]
    )
    scale = boresight.json("calibrate", "motion", *files, "--scale")["scale"]
    assert scale == pytest.approx(reference["tum_fr2_desk"]["mono"]["scale_to_metres"], rel=0.01)
