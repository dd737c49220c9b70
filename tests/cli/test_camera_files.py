"""Other programs' camera files, through `info`."""

import json
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose

K = "[500, 0, 320, 0, 501, 240, 0, 0, 1]"
ROS = f"camera_matrix: {K}\ndistortion_coefficients: [0.1, 0, 0, 0, 0]\n"
KALIBR = """cam{}:
  camera_model: {}
  intrinsics: [{}500, 501, 320, 240]
  distortion_model: {}
  distortion_coeffs: [{}]
"""
SHIFT = "[[1, 0, 0, {}], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]\n"
BASALT = """{"value0": {"resolution": [[640, 480]], "cam_time_offset_ns": 2000000,
  "T_imu_cam": [{"px": 1, "py": 0, "pz": 0, "qx": 0, "qy": 0, "qz": 0, "qw": 1}],
  "intrinsics": [{"camera_type": "ucm",
    "intrinsics": {"fx": 500, "fy": 501, "cx": 320, "cy": 240, "alpha": 0.6}}]}}"""
MRCAL = """{'lensmodel': 'LENSMODEL_STEREOGRAPHIC', 'intrinsics': [500, 501, 320, 240,],
    'imagersize': [640, 480,],
    'optimization_inputs': b'c$|e#{}%!*&`@',
}"""


def info(boresight, name, content, status="ok"):
    (boresight.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return boresight.json("info", name, status=status)


def matrix_of(camera):
    return [camera[key] for key in ("fx", "fy", "cx", "cy")]


def check_camera(camera, expected):
    if "params" in expected:
        assert_allclose(matrix_of(camera), np.subtract(expected["params"][:4], [0, 0, 0.5, 0.5]))
    else:
        assert matrix_of(camera) == expected["fx_fy_cx_cy"]
    assert camera["distortion"] == expected.get("distortion", expected.get("params", [])[4:])
    assert [camera["width"], camera["height"]] == (expected["size"] or [None, None])
    is_fisheye = expected["model"] in ("equidistant", "OPENCV_FISHEYE")
    assert camera["model"] == ("kannala-brandt" if is_fisheye else "pinhole")
    mount = np.array(camera.get("parent_from_sensor", np.eye(4)))
    if "T_body_cam" in expected:
        assert_allclose(mount.ravel(), expected["T_body_cam"], atol=1e-9)
    if "T_cam_imu" in expected:
        assert_allclose(np.linalg.inv(mount), expected["T_cam_imu"], atol=1e-9)
    if translation := expected.get("T", expected.get("rt_cam_ref", [])[3:]):
        assert_allclose(np.linalg.inv(mount)[:3, 3], translation, atol=1e-9)


def test_real_files_read_as_their_reference_says(boresight, data):
    reference = json.loads((data / "formats/reference.json").read_text())
    files = {name: entry for name, entry in reference.items() if name.startswith("cameras/")}
    assert len(files) >= 19
    for name, expected in files.items():
        if "splined" in name:
            refusal = boresight.json("info", data / "formats" / name, status="bad_input")
            assert "LENSMODEL_SPLINED" in refusal["reason"]
            continue
        found = boresight.json("info", data / "formats" / name)
        if "target_type" in expected:
            assert found["board"] == "aprilgrid:{tagCols}x{tagRows}:25mm:{tagSpacing}".format(
                **expected
            )
            continue
        for pair in zip(found["cameras"], expected.get("cameras", []), strict=True):
            check_camera(*pair)
        if "gyroscope_random_walk" in expected:
            expected["rate_hz"] = expected.pop("update_rate", expected.get("rate_hz"))
            del expected["reader"]
            assert expected.items() <= found["other_sensors"][0].items()
        if "R" in expected:
            mount = np.array(found["other_sensors"][0]["parent_from_sensor"])
            assert_allclose(
                mount[:3], np.c_[np.reshape(expected["R"], (3, 3)), expected["T"]], atol=1e-6
            )


@pytest.mark.parametrize(
    ("name", "content", "model", "distortion"),
    [
        (
            "a.yaml",
            "\ufeff%YAML:1.0\r\n" + ROS.upper().replace("\n", "\r\n"),
            "pinhole",
            [0.1, 0, 0, 0, 0],
        ),
        ("a.json", f'{{\n\t// flags\n\t"mtx": [{K}],\n\t"dist": [[]]}}', "pinhole", []),
        (
            "a.yml",
            f"x: &k {K}\nK: *k\nD: [0.1, 0, 0, 0]\nfisheye_model: 1",
            "kannala-brandt",
            [0.1, 0, 0, 0],
        ),
        ("a.yml", f"K: {K}\nD: [0.1, 0, 0, 0]\nxi: 1.2\n---\n", "mei", [1.2, 0.1, 0, 0, 0]),
        ("a.yml", f"K: {K}\nD: {[0] * 14}", "pinhole", [0] * 12),
        ("a.yaml", KALIBR.format(0, "omni", "1.2, ", "none", ""), "mei", [1.2, 0, 0, 0, 0]),
        ("a.yaml", KALIBR.format(0, "ds", "-0.2, 0.6, ", "none", ""), "double-sphere", [-0.2, 0.6]),
        ("a.json", BASALT, "eucm", [0.6, 1]),
        ("a.cameramodel", MRCAL, "eucm", [0.5, 1]),
        ("calib.txt", "P0: 500 0 320 0 0 501 240 0 0 0 1 0\n", "pinhole", []),
        (
            "cameras.bin",
            struct.pack("<QIIQQ4d", 1, 7, 1, 640, 480, 500, 501, 320.5, 240.5),
            "pinhole",
            [],
        ),
    ],
)
def test_dialects(boresight, name, content, model, distortion):
    (camera,) = info(boresight, name, content)["cameras"]
    assert (camera["model"], camera["distortion"]) == (model, distortion)
    assert matrix_of(camera) == [500, 501, 320, 240]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yml", f"M1: {K}\nD1: []\nM2: {K}\nD2: []\nR: [0, 0, 0]\nT: [-0.1, 0, 0]"),
        ("a.txt", "P0: 500 0 320 0 0 501 240 0 0 0 1 0\nP1: 500 0 320 -50 0 501 240 0 0 0 1 0"),
        (
            "a.yaml",
            KALIBR.format(0, "pinhole", "", "none", "")
            + KALIBR.format(1, "pinhole", "", "none", "")
            + f"  T_cn_cnm1: {SHIFT.format(-0.1)}",
        ),
    ],
)
def test_the_second_camera_is_on_the_right(boresight, name, content):
    first, second = info(boresight, name, content)["cameras"]
    assert second["parent"] == first["name"]
    assert_allclose(second["parent_from_sensor"], json.loads(SHIFT.format(0.1)))


def test_a_baseline_in_millimetres_is_left_out(boresight):
    found = info(
        boresight, "a.yml", f"K1: {K}\nD1: []\nK2: {K}\nD2: []\nR: [0, 0, 0]\nT: [-60, 0, 0]"
    )
    assert "parent" not in found["cameras"][1]
    assert "metres" in found["left_out"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", ROS),
        (
            "a.xml",
            '<?xml version="1.0" encoding="UTF-16"?>'
            "<a><K>500 0 320 0 501 240 0 0 1</K><D>0 0 0 0</D></a>",
        ),
        ("a.txt", "1 FISHEYE 640 480 500 501 320.5 240.5"),
        ("a.txt", "1 EUCM 640 480 500 501 320.5 240.5 0.6 1.1"),
    ],
)
def test_utf_16_is_read(boresight, name, content):
    (camera,) = info(boresight, name, content.encode("utf-16"))["cameras"]
    assert matrix_of(camera) == [500, 501, 320, 240]


def test_basalts_time_shift(boresight):
    (camera,) = info(boresight, "a.json", BASALT)["cameras"]
    assert (camera["clock"], camera["time_offset_s"]) == ("imu0", 0.002)


ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(28))
REFUSALS = {
    "line 3: 'camera_matrix' was given on line 1": ("a.yaml", ROS + ROS[:51]),
    "'camera_matrix' and 'K' mean the same": ("a.yaml", ROS + f"K: {K}"),
    "no distortion_coefficients": ("a.yaml", f"camera_matrix: {K}\nbend: [0.1, 0, 0, 0, 0]"),
    "a fisheye's or a pinhole's": ("a.yaml", f"K: {K}\nD: [0.1, 0.1, 0.1, 0.1]"),
    "D has no value": ("a.yaml", f"K: {K}\nD:"),
    "tilted sensor": ("a.yaml", f"K: {K}\nD: {[0.01] * 14}"),
    "transposed": ("a.yaml", "K: [500, 0, 0, 0, 501, 0, 320, 240, 1]\nD: []"),
    "rows and cols make 5": (
        "a.yaml",
        f"K: {K}\nD: {{rows: 1, cols: 5, data: [0,1, 0,2, 0,3, 0, 0]}}",
    ),
    "line 2: this is not valid YAML": ("a.yaml", ROS[:30]),
    "a second document": ("a.yaml", ROS + "---\n" + ROS),
    "nested over 32": ("a.json", "[" * 100000),
    "with its aliases written out": ("a.yaml", ALIASES),
    "values or 64 MiB": ("a.yaml", f"a: &a '{'1 ' * 10**5}'\nK: [{'*a,' * 1000}]"),
    "indent with spaces": ("a.yaml", f"a:\n\tK: {K}"),
    "no-break spaces": ("a.yaml", f"a:\u00a01\nK: {K}"),
    "a roi is not supported": ("a.yaml", ROS + "roi: {x_offset: 8, y_offset: 0}"),
    "or YAML with K: [fx": ("a.yaml", "500 0 320\n0 501 240\n0 0 1\n"),
    "no finished anchor": ("a.yaml", "a: &a [*a]"),
    "DOCTYPE": ("a.xml", "<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>"),
    "line 2: this is not valid XML": ("a.xml", "<opencv_storage>\n<camera_matrix>"),
    "'fov' is not supported": ("a.yaml", KALIBR.format(0, "pinhole", "", "fov", "0.9")),
    "'camera_model' is missing": (
        "a.yaml",
        KALIBR.format(0, "pinhole", "", "none", "") + "cam1: {}",
    ),
    "'FOV' is not supported": ("a.txt", "1 FOV 640 480 500 501 320 240 0.9"),
    "has 5 numbers, but needs 6": ("a.txt", "1 PINHOLE 640 480 500 501 320"),
    "cut short at byte 12": ("cameras.bin", struct.pack("<QI", 10**9, 1)),
    "up to 1000 sensors": ("a.txt", "".join(f"{i} PINHOLE 9 9 5 5 4 4\n" for i in range(1001))),
    "'projection' is missing": ("a.ini", "[image]\n[a]\ncamera matrix\n1 0 0\ndistortion\n0 0"),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_refusals_name_their_cause(boresight, cause):
    assert cause in info(boresight, *REFUSALS[cause], status="bad_input")["reason"]


def test_a_huge_file_is_refused_unread(boresight):
    with (boresight.folder / "a.yaml").open("wb") as file:
        file.truncate(1 << 33)
    assert "64 MiB" in boresight.json("info", "a.yaml", status="bad_input")["reason"]
