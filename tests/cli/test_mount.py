"""`calibrate hand-eye` and `calibrate motion`, on simulated input."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation


def simulated(boresight, *options, scenario="hand-eye"):
    return boresight.json("simulate", scenario, "-o", "sim", *options)


def hand_eye(boresight, made, *options, mount="hand", status="ok"):
    files = made["hand"], made["camera"]
    return boresight.json(
        "calibrate", "hand-eye", *files, "--mount", mount, *options, status=status
    )


@pytest.mark.parametrize(
    ("mount", "keys"),
    [
        ("hand", {"hand_from_camera", "base_from_target"}),
        ("fixed", {"base_from_camera", "hand_from_target"}),
    ],
)
def test_each_mount_has_its_keys(boresight, mount, keys):
    made = simulated(boresight, "--mount", mount, "--streams", "--time-offset", -3600.02)
    result = hand_eye(boresight, made, "--truth", made["truth"], mount=mount)
    assert {key for key in result if "_from_" in key} == keys
    assert result["position_error_m"] < 1e-3
    assert result["time_offset_s"] == pytest.approx(-3600.02, abs=2e-4)
    assert (np.shape(result["covariance"]), result["unobservable"]) == ((6, 6), [])
    process = boresight.run("calibrate", "hand-eye", made["hand"], made["camera"], "--mount", mount)
    assert re.search(r"t_first = t_second - 3600\.0[12]", process.stdout)


def test_the_rig_keeps_its_lens_and_grows(boresight):
    made = simulated(boresight)
    options = ("--mount", "hand", "--board", made["board"], "--rig", made["lens"], "-o", "one.yaml")
    result = boresight.json("calibrate", "hand-eye", made["hand"], made["corners"], *options)
    assert 0.6 < result["rms_px"] < 0.9
    drive = simulated(boresight, "--time-offset", 5, scenario="motion")
    options = ("--rig", "one.yaml", "--parent", "camera", "-o", "two.yaml")
    second = boresight.json("calibrate", "motion", drive["a"], drive["b"], *options)

    rig = boresight.json("info", "two.yaml")
    (camera,) = rig["cameras"]
    assert (camera["fx"], camera["parent"]) == (900, "hand")
    assert camera["parent_from_sensor"] == result["hand_from_camera"]
    (other,) = (sensor for sensor in rig["other_sensors"] if sensor["name"] == "sim-b")
    assert other["parent_from_sensor"] == second["a_from_b"]
    assert (other["clock"], other["time_offset_s"]) == ("camera", second["time_offset_s"])


def test_the_mount_exports_for_ros(boresight):
    made = simulated(boresight)
    mount = np.array(
        hand_eye(boresight, made, "--parent", "tool0", "-o", "a.urdf")["hand_from_camera"]
    )
    joint = ElementTree.parse(boresight.folder / "a.urdf").find("joint")
    assert (joint.find("parent").get("link"), joint.find("child").get("link")) == (
        "tool0",
        "camera",
    )
    xyz, rpy = (np.array(joint.find("origin").get(key).split(), float) for key in ("xyz", "rpy"))
    assert_allclose(xyz, mount[:3, 3], atol=1e-6)
    assert_allclose(Rotation.from_euler("xyz", rpy).as_matrix(), mount[:3, :3], atol=1e-6)
    hand_eye(boresight, made, "-o", "tf.sh")
    assert "static_transform_publisher" in (boresight.folder / "tf.sh").read_text()


def test_a_free_axis_is_not_written_until_it_is_measured(boresight):
    made = simulated(boresight, "--path", "ground", scenario="motion")
    command = ("calibrate", "motion", made["a"], made["b"], "-o", "rig.yaml")
    (free,) = boresight.json(*command, status="underdetermined")["unobservable"]
    assert_allclose(free["axis"], [0, 0, 1], atol=1e-3)
    assert not (boresight.folder / "rig.yaml").exists()
    height_mm = 1000 * made["a_from_b"][2][3]
    result = boresight.json(*command, "--measured", f"Z={height_mm}mm, sigma=0.004")
    assert_allclose(result["a_from_b"], made["a_from_b"], atol=0.01)
    assert result["covariance"][2][2] == pytest.approx(0.004**2)
    assert (boresight.folder / "rig.yaml").exists()


@pytest.mark.parametrize(
    ("path", "options", "status", "shown"),
    [
        ("free", [], "ok", "Motion to add"),
        ("scara", [], "underdetermined", "add wider turns about"),
        ("free", ["--invert-hand"], "inconsistent", "drop --invert-hand"),
    ],
)
def test_the_report_shows_every_verdict(boresight, path, options, status, shown):
    made = simulated(boresight, "--path", path, "--streams", "--poses", 600)
    made["hand"] = (boresight.folder / made["hand"]).rename(boresight.folder / "<b>.txt")
    hand_eye(boresight, made, *options, "--report", "page.html", status=status)
    page = (boresight.folder / "page.html").read_text()
    assert shown in page
    assert "<svg" in page
    assert "<b>.txt" not in page
    assert not re.search(r"\b(nan|inf)\b", page)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ([], "--mount hand"),
        (["--mount", "hand", "--measured", "z=0,35"], "decimal points"),
        (["--mount", "hand", "--measured", "0.35"], "z=0.35"),
        (["--mount", "hand", "--time-offset", "5ms"], "--time-offset"),
        (["--mount", "hand", "--board", "chessboard:9x6:25mm"], "--camera FILE"),
        (["--mount", "hand", "--board", "chessboard:9x6:25mm", "--invert-camera"], "no poses"),
        (["--mount", "hand", "-o", "sim/sim-hand.txt"], "input"),
    ],
)
def test_wrong_usage(boresight, options, named):
    made = simulated(boresight)
    command = ("calibrate", "hand-eye", made["hand"], made["camera"], *options)
    assert named in boresight.json(*command, status="wrong_usage")["reason"]
