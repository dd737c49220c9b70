"""The rig file, and exports as other programs read them."""

import pickle
import shlex
import warnings
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy.spatial.transform import Rotation

import boresight
from boresight import Camera, DataLeftOut, Rig, Sensor

SAMPLE = Path(__file__).resolve().parents[1] / "samples/rig_format_1.yaml"
K = np.array([[410.0, 0, 322], [0, 405, 238], [0, 0, 1]])
SIZE = (640, 480)
TERMS = [-0.2, 0.06, 1e-3, -2e-3, 0.01, 0.05, 0.01, 2e-3, 1e-3, -2e-4, 5e-4, 1e-5]
LENSES = {
    "plain": Camera(K, image_size=SIZE),
    "five": Camera(K, TERMS[:5], image_size=SIZE),
    "twelve": Camera(K, TERMS, image_size=SIZE),
    "skewed": Camera(K + np.diag([0.3, 0], 1), TERMS[:4], image_size=SIZE),
    "fisheye": Camera(K, [0.02, -0.01, 0.004, -5e-4], model="kannala-brandt", image_size=SIZE),
    "mei": Camera(K * [2, 2, 1], [1.1, *TERMS[:4]], model="mei", image_size=SIZE),
    "eucm": Camera(K, [0.6, 1.1], model="eucm", image_size=SIZE),
    "sphere": Camera(K, [-0.2, 0.6], model="double-sphere", image_size=SIZE),
}
PIXELS = np.random.default_rng(1).uniform((0, 0), (639, 479), (500, 1, 2))
STILL = np.zeros(3)
ODD_NAMES = ["no", "1e3", "a: b # c", "<b>&'\"", "$(x)", "左\u2028\U0001f4f7", "[image]", "<<"]


def random_pose(random):
    pose = np.eye(4)
    pose[:3] = np.c_[Rotation.from_quat(random.normal(size=4)).as_matrix(), random.normal(size=3)]
    return pose


def random_rig(seed):
    random = np.random.default_rng(seed)
    rig, names = Rig(), ["base"]
    for name, camera in zip(ODD_NAMES, LENSES.values(), strict=True):
        root = random.normal(size=(5 + len(camera.distortion),) * 2) * 10.0 ** random.integers(
            -9, 9
        )
        rig.set_camera(name, camera, root @ root.T)
        rig.set_mount(
            random.choice(names), name, random_pose(random), root[:5, :5].var() * np.eye(6)
        )
        rig.set_time_offset(random.choice(names), name, random.normal(), random.uniform())
        names.append(name)
    return rig


def export(path, rig, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataLeftOut)
        boresight.write_rig(path, rig, **options)
    return path


@pytest.mark.parametrize("seed", range(3))
def test_a_rig_comes_back_bit_for_bit(seed, tmp_path):
    rig = random_rig(seed)
    boresight.write_rig(tmp_path / "rig.yaml", rig)
    assert_equal(boresight.read_rig(tmp_path / "rig.yaml").sensors, rig.sensors)
    assert_equal(pickle.loads(pickle.dumps(rig)).sensors, rig.sensors)
    plain = yaml.safe_load((tmp_path / "rig.yaml").read_text())
    assert list(plain["sensors"]) == list(rig.sensors)
    assert (
        plain["sensors"]["no"]["lens"]["covariance"]
        == rig.sensors["no"].intrinsics_covariance.tolist()
    )


def test_format_1_keeps_its_meaning(tmp_path):
    rig = boresight.read_rig(SAMPLE)
    left, imu = rig.sensors["left"], rig.sensors["imu"]
    assert left.camera == Camera(
        [[458.5, 0.25, 367.25], [0, 457.25, 248.5], [0, 0, 1]],
        image_size=(752, 480),
        max_angle_rad=1.25,
    )
    assert (left.topic, left.rate_hz, left.line_delay_s) == ("/left/image", 20, 2.5e-5)
    assert_array_equal(np.diag(left.intrinsics_covariance), [0.04, 0.09, 0.16, 0.25, 0.01])
    assert_array_equal(rig.camera("right").distortion, [0.004, 0.001, -0.002, 0.0002])
    assert imu.imu_noise == (1.6e-4, 2e-5, 2e-3, 3e-3)
    assert_allclose(rig.transform("base", "right") @ [0, 0, 2, 1], [2.25, -0.125, 0.5, 1])
    assert rig.covariance("base", "left")[5, 5] == pytest.approx(4e-6)
    assert rig.time_offset("imu", "left") == (-0.0125, 0.0005)
    boresight.write_rig(tmp_path / "again.yaml", rig)
    assert_equal(boresight.read_rig(tmp_path / "again.yaml").sensors, rig.sensors)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format: 1", "format: 2", "in format 2"),
        ("rate_hz: 20.0", "rate: 20.0", "'rate' is not known"),
        ("  right:", "  left:", "'left' was given on line"),
        ("parent: base", "parent: right", "loop"),
        ("parent: base", "parent: chassis", "nothing is named 'chassis'"),
        ("[0.0, 0.0, 1.0, 0.25]", "[0.0, 0.0, 2.0, 0.25]", "not rigid"),
        ("fx: 458.5", "fx: .nan", "finite"),
        ("# End of the rig.", "", "cut short"),
    ],
)
def test_a_spoilt_rig_file_is_refused(old, new, cause, tmp_path):
    (tmp_path / "rig.yaml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(ValueError, match=cause):
        boresight.read_rig(tmp_path / "rig.yaml")


def test_a_refused_write_keeps_the_old_file(tmp_path):
    (tmp_path / "rig.yaml").write_text("old")
    with pytest.raises(ValueError, match="UTF-8"):
        boresight.write_rig(tmp_path / "rig.yaml", Rig([Sensor(b"\xff")]))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def opencv_pixels(path, rays):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_READ)
    matrix = storage.getNode("camera_matrix").mat()
    terms = storage.getNode("distortion_coefficients").mat()
    model = storage.getNode("distortion_model").string()
    if model == "omnidir":
        xi = storage.getNode("xi").mat().item()
        return cv2.omnidir.projectPoints(rays, STILL, STILL, matrix, xi, terms)[0]
    module = cv2.fisheye if model == "fisheye" else cv2
    return module.projectPoints(rays, STILL, STILL, matrix, terms)[0]


@pytest.mark.parametrize("lens", LENSES)
def test_exports_project_to_the_same_pixels_or_say_how_far_off(lens, program, tmp_path):
    boresight.write_rig(tmp_path / "rig.yaml", Rig([Sensor("a", "camera", camera=LENSES[lens])]))
    rays = LENSES[lens].unproject(PIXELS)
    for name in ("opencv.yml", "opencv.xml", "opencv.json", "ros.yml", "kalibr.yml", "colmap.txt"):
        result = program.json("convert", "rig.yaml", name, "--to", name.split(".")[0])
        pixels = boresight.read_camera(tmp_path / name).project(rays)
        if name.startswith("opencv"):
            assert_allclose(opencv_pixels(tmp_path / name, rays), pixels, atol=1e-8)
        misses = np.linalg.norm(pixels - PIXELS, axis=-1)
        assert misses.max() <= 1.01 * result["refit_max_px"] + 2e-6
        assert np.sqrt(np.mean(misses**2)) == pytest.approx(result["refit_rms_px"], 0.3, 2e-6)
        assert ("refitted" in result) == (result["refit_max_px"] > 0)
        assert result["refit_rms_px"] < (0.01 if lens in ("eucm", "sphere") else 0.7)


def test_python_warns_of_a_refit(tmp_path):
    rig = Rig([Sensor("a", "camera", camera=LENSES["five"])])
    with pytest.warns(DataLeftOut, match="a as pinhole with 4 coefficients, off by"):
        boresight.write_rig(tmp_path / "a.yaml", rig, format="kalibr")


def test_a_pair_exports_with_its_mount(tmp_path):
    rig = boresight.read_rig(SAMPLE)
    right_from_left = rig.transform("right", "left")
    storage = cv2.FileStorage(str(export(tmp_path / "pair.xml", rig)), cv2.FILE_STORAGE_READ)
    assert_allclose(
        np.c_[storage.getNode("R").mat(), storage.getNode("T").mat()], right_from_left[:3]
    )
    assert_allclose(
        boresight.read_rig(tmp_path / "pair.xml").transform("cam2", "cam1"), right_from_left
    )

    chain = yaml.safe_load(export(tmp_path / "chain.yaml", rig, format="kalibr").read_text())
    assert_allclose(chain["cam1"]["T_cn_cnm1"], right_from_left)
    assert_allclose(chain["cam0"]["T_cam_imu"], rig.transform("left", "imu"))
    assert chain["cam0"]["timeshift_cam_imu"] == -0.0125
    assert boresight.read_rig(tmp_path / "chain.yaml").time_offset("imu0", "cam0")[0] == -0.0125

    with pytest.raises(ValueError, match="name one of left, right"):
        export(tmp_path / "a.yaml", rig, format="ros")
    info = yaml.safe_load(
        export(tmp_path / "a.yaml", rig, format="ros", sensor="right").read_text()
    )
    projection = info["projection_matrix"]["data"]
    assert projection[3] == pytest.approx(-0.125 * projection[0])


def test_mounts_export_for_ros(tmp_path):
    rig = random_rig(0)
    joints = ElementTree.parse(export(tmp_path / "rig.urdf", rig)).findall("joint")
    assert [joint.find("child").get("link") for joint in joints] == ODD_NAMES
    commands = export(tmp_path / "tf.sh", rig).read_text().split("\n")[2:-2]
    for joint, command in zip(joints, commands, strict=True):
        sensor = rig.sensors[joint.find("child").get("link")]
        xyz, rpy = (
            list(map(float, joint.find("origin").get(key).split())) for key in ("xyz", "rpy")
        )
        words = shlex.split(command)[5:-1:2]
        assert (
            [joint.find("parent").get("link"), sensor.name]
            == words[7:]
            == [sensor.parent, sensor.name]
        )
        assert xyz == list(map(float, words[:3])) == sensor.parent_from_sensor[:3, 3].tolist()
        for turn in (Rotation.from_euler("xyz", rpy), Rotation.from_quat(np.double(words[3:7]))):
            assert_allclose(turn.as_matrix(), sensor.parent_from_sensor[:3, :3], atol=1e-12)
