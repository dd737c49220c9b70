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
        (["--mount", "hand", "--time-offset", "5mm"], "--time-offset"),
        (["--mount", "hand", "--board", "chessboard:9x6:25mm"], "--camera FILE"),
        (["--mount", "hand", "--board", "chessboard:9x6:25mm", "--invert-camera"], "no poses"),
        (["--mount", "hand", "-o", "sim/sim-hand.txt"], "input"),
    ],
)
def test_wrong_usage(boresight, options, named):
    made = simulated(boresight)
    command = ("calibrate", "hand-eye", made["hand"], made["camera"], *options)
    assert named in boresight.json(*command, status="wrong_usage")["reason"]


FORWARD = Rotation.from_matrix([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
ON_GIMBAL, LEVER_M = FORWARD * Rotation.from_rotvec([0.02, -0.01, 0.015]), [0.12, 0.01, 0.05]
AXIS_GAP_M = 0.04
LENS = """format: 1
sensors:
  cam:
    kind: camera
    lens: {model: pinhole, fx: 1800, fy: 1800, cx: 640, cy: 512, distortion: []}
"""


def film_a_board(boresight, names, yaw_pitch_deg):
    """Writes the corners that a camera on a gimbal sees, and returns the command for them."""
    random = np.random.default_rng(1)
    corners = 0.04 * np.array([(i % 8, i // 8, 0) for i in range(48)])
    world = (FORWARD * Rotation.from_rotvec([0.2, 0.3, 0])).apply(corners) + np.array(
        [1.2, 0.1, 0.1]
    )
    lines = ["image,id,u,v"]
    for k, (name, angles) in enumerate(zip(names, yaw_pitch_deg, strict=True)):
        gimbal = Rotation.from_euler("ZY", angles, degrees=True)
        pitch_axis = Rotation.from_euler("Z", angles[0], degrees=True).apply([AXIS_GAP_M, 0, 0])
        seen = ON_GIMBAL.inv().apply(gimbal.inv().apply(world - pitch_axis) - LEVER_M)
        pixels = 1800 * seen[:, :2] / seen[:, 2:] + random.normal([640, 512], 0.2, (48, 2))
        order = -1 if k % 7 == 3 else 1
        lines += [f"{name},{i},{u},{v}" for i, (u, v) in enumerate(pixels[::order])]
    (boresight.folder / "corners.csv").write_text("\n".join(lines))
    (boresight.folder / "lens.yaml").write_text(LENS)
    options = ("--mount", "hand", "--board", "chessboard:8x6:40mm", "--rig", "lens.yaml")
    return ("calibrate", "hand-eye", "gimbal.csv", "corners.csv", *options)


def assert_on_gimbal(result):
    mount = np.array(result["hand_from_camera"])
    assert_allclose(mount[:3, 3], LEVER_M, atol=5e-3)
    assert result["axis_gap_m"] == pytest.approx(AXIS_GAP_M, abs=3 * result["axis_gap_sigma_m"])
    assert result["axis_gap_sigma_m"] < 5e-3
    assert (Rotation.from_matrix(mount[:3, :3]) * ON_GIMBAL.inv()).magnitude() < np.radians(0.6)


def test_a_gimbal_with_noisy_angles_and_no_positions(boresight):
    random = np.random.default_rng(0)
    angles = random.uniform(-10, 10, (20, 2))
    command = film_a_board(boresight, range(20), angles)
    read = random.normal(angles, 0.1)
    np.savetxt(boresight.folder / "gimbal.csv", read, header="yaw_deg pitch_deg")
    assert_on_gimbal(boresight.json(*command, "-o", "rig.yaml"))
    assert boresight.json("info", "rig.yaml")["cameras"][0]["parent"] == "gimbal"


def test_images_that_are_named_by_stamps_pair_by_time(boresight):
    def angles_at(t):
        return np.c_[8 * np.sin(1.3 * t) + 3 * np.sin(3.1 * t), 8 * np.sin(1.7 * t + 0.05 * t * t)]

    shots_ns, t = np.arange(200) * 10**8, np.arange(2000) / 100
    command = film_a_board(boresight, shots_ns, angles_at(shots_ns / 1e9))
    rows = np.c_[t + 500, angles_at(t)]
    np.savetxt(boresight.folder / "gimbal.csv", rows, header="t yaw_deg pitch_deg")
    with (boresight.folder / "corners.csv").open("a") as table:  # Frames that lost the board.
        table.writelines(f"\n{stamp + 5 * 10**7},0,nan,nan" for stamp in shots_ns)
    result = boresight.json(*command)
    assert_on_gimbal(result)
    assert result["time_offset_s"] == pytest.approx(500, abs=1e-3)
    assert (result["renumbered"], result["outliers"]) == (29, 0)


def test_pictures_at_rest_do_not_invent_an_offset(boresight):
    random = np.random.default_rng(0)
    stops = random.uniform(-9, 9, (20, 2))
    command = film_a_board(boresight, (3 * np.arange(20) + 1) * 10**9, stops)
    rows = np.c_[np.arange(6000) / 100 + 0.3, random.normal(np.repeat(stops, 300, axis=0), 0.02)]
    np.savetxt(boresight.folder / "gimbal.csv", rows, header="t yaw_deg pitch_deg")
    assert "--time-offset 0" in boresight.json(*command, status="underdetermined")["reason"]
    assert_on_gimbal(boresight.json(*command, "--time-offset", 0))


def euler_deg(order):
    return lambda rotation: rotation.as_euler(order, degrees=True)


# A file's start, with a frame that is no position; each position; its rotation; its unit.
EXPORTS = {
    "kuka": (
        "DEFDAT calib\nDECL FRAME T={X 0,Y 0,Z 90,A 0,B 0,C 0}",
        "DECL E6POS TCP={{X {},Y {},Z {},A {},B {},C {},S 6,T 27,E1 0.0}}",  # Not a tool here.
        euler_deg("ZYX"),
        1e-3,
    ),
    "fanuc": (
        "/PROG CALIB\n/POS",
        "P[1]{{\nX = {}  mm,\tY = {} mm, Z = {} mm,\r\n\tW = {} deg,\tP = {} deg,\tR = {} deg\n}};",
        euler_deg("xyz"),
        1e-3,
    ),
    "abb": (
        "PERS tooldata t:=[TRUE,[[0,0,90],[1,0,0,0]],[1,[0,0,1],[1,0,0,0],0,0,0]];",
        "CONST robtarget p10:=[[{},{},{}],[{},{},{},{}],[0,-1,0,0],[9E+09,9E+09]];",
        lambda rotation: np.roll(rotation.as_quat(canonical=True), 1, axis=-1),
        1e-3,
    ),
    "ur": (
        "def calib():\n  set_tcp(p[0, 0, 0.1, 0, 0, 0])\n  # movel(p[1, 1, 1, 0, 0, 0])\n"
        "grip = p[0, 0, 0.2, 0, 0, 0]\nset_tcp(grip)  # pose_add(p[0, 0, 0.3, 0, 0, 0])\n"
        "force_mode(p[0, 0, 0, 0, 0, 0], axes, wrench, 2, limits)",
        "movel(p[{}, {}, {}, {}, {}, {}], a=1.2)",
        Rotation.as_rotvec,
        1,
    ),
    "yaskawa": (
        "/JOB\n///RECTAN\n///RCONF 0,0,0,0,0,0",
        "C00001={},{},{},{},{},{}",
        euler_deg("xyz"),
        1e-3,
    ),
}


@pytest.mark.parametrize(
    ("program", "call"),
    [
        ("\r\nmovel(pose_trans(plane,\r\n p[0, 0, 0.1, 0, 0, 0]))", "pose_trans()"),
        ("step = p[0, 0, 0.1, 0, 0, 0]\nmovel(pose_add (start, step))", "pose_add()"),
        ("p1:=[[1,2,3],[1,0,0,0],[0,0,0,0]];\nMoveL Offs(p1,0,0,50),v100,fine,tool0;", "Offs()"),
    ],
)
def test_a_program_that_computes_its_positions_is_refused(boresight, program, call):
    (boresight.folder / "program").write_bytes(program.encode())
    assert f"line 2: {call}" in boresight.json("info", "program", status="bad_input")["reason"]


@pytest.mark.parametrize("robot", EXPORTS)
def test_a_robots_program_gets_its_answer_in_its_own_convention(boresight, robot):
    start, line, numbers_of, unit_m = EXPORTS[robot]

    def as_rows(poses):
        rotation = numbers_of(Rotation.from_matrix(poses[..., :3, :3]))
        return np.concatenate([poses[..., :3, 3] / unit_m, rotation], axis=-1)

    made = simulated(boresight)
    hand, camera = (
        np.loadtxt(boresight.folder / made[side]).reshape(-1, 3, 4) for side in ("hand", "camera")
    )
    lines = [start, *(line.format(*row) for row in as_rows(hand))]
    (boresight.folder / made["hand"]).write_text("\n".join(lines))
    rows = np.c_[Rotation.from_matrix(camera[:, :, :3]).as_rotvec(), camera[:, :, 3]]
    np.savetxt(
        boresight.folder / made["camera"], rows, header="rvec_x rvec_y rvec_z tvec_x tvec_y tvec_z"
    )
    result = hand_eye(boresight, made)
    assert_allclose(result["hand_from_camera"], made["hand_from_camera"], atol=3e-3)
    assert result["pairs"] == boresight.json("info", made["hand"])["rows"] == 30
    for key in ("hand_from_camera", "base_from_target"):
        assert_allclose(result["as_rows"][key], as_rows(np.array(result[key])), atol=1e-9)
