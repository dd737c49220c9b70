"""The command `undistort`."""

import csv
from pathlib import Path

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

RIG = Path(__file__).resolve().parents[1] / "samples/rig_format_1.yaml"
K, TERMS = np.array([[100.0, 0, 60], [0, 101, 40], [0, 0, 1]]), np.array([-0.2, 0, 1e-3, 0, 0])


@pytest.fixture
def folder(boresight):
    (boresight.folder / "camera.yaml").write_text(f"K: {K.tolist()}\nD: {TERMS.tolist()}")
    return boresight.folder


def picture(size, dtype=np.uint8, channels=()):
    coarse = np.random.default_rng(1).integers(0, np.iinfo(dtype).max, (5, 7, *channels), dtype)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize(
    ("name", "dtype", "channels"),
    [
        ("a.png", np.uint16, (3,)),
        ("a.pgm", np.uint16, ()),
        ("a.bmp", np.uint8, (3,)),
        ("a.jpg", np.uint8, ()),
    ],
)
def test_images_match_opencv(boresight, folder, name, dtype, channels):
    cv2.imwrite(str(folder / name), picture((120, 80), dtype, channels))
    boresight.json("undistort", name, "--camera", "camera.yaml", "-o", "b.png")
    given, made = (cv2.imread(str(folder / file), cv2.IMREAD_UNCHANGED) for file in (name, "b.png"))
    assert made.dtype == dtype
    assert_allclose(
        made.astype(float), cv2.undistort(given, K, TERMS), atol=np.iinfo(dtype).max / 255
    )


def test_a_table_keeps_its_other_columns(boresight, folder):
    u, v = cv2.projectPoints(np.array([[0.5, -0.3, 1]]), np.zeros(3), np.zeros(3), K, TERMS)[0].flat
    text = f"t;U;V;note\n1700000000.123456789;{u};{v};=a\n-1.5;500;40;b\n"
    (folder / "a.csv").write_text(text.replace(".", ","))
    result = boresight.json("undistort", "a.csv", "--camera", "camera.yaml", "-o", "b.csv")
    assert (result["points"], result["invalid"]) == (2, 1)
    first, second = rows_of(folder / "b.csv")
    assert_allclose([float(first["U"]), float(first["V"])], [110, 9.7], atol=1e-5)
    assert (first["t"], first["note"]) == ("1700000000.123456789", "'=a")
    assert (second["t"], second["U"]) == ("-1.5", "nan")


def test_a_pair_of_folders_is_rectified(boresight, folder):
    for side in ("left", "right"):
        (folder / side).mkdir()
        for name in ("1.pgm", "2.pgm", "3.pgm"):
            cv2.imwrite(str(folder / side / name), picture((752, 480)))
    options = ("--rig", RIG, "-o", "out")
    result = boresight.json("undistort", "left", "right/", *options, "--new-camera", "new.yaml")
    assert result["files"][2:4] == ["out/left/3.pgm", "out/right/1.pgm"]
    assert result["baseline_m"] == [0.125, 0, 0]
    assert boresight.json("info", "new.yaml")["cameras"][1]["fx"] == result["cameras"][0]["fx"]
    boresight.json("undistort", "right/1.pgm", *options, "--sensor", "right")
    alone, left, right = (
        (folder / f"out/{name}.pgm").read_bytes() for name in ("1", "left/3", "right/3")
    )
    assert alone == right != left
    for inputs, name in ((["right"], "3"), (["right", "left"], "right/3")):
        boresight.json("undistort", *inputs, "--rig", RIG, "-o", "named")
        assert (folder / f"named/{name}.pgm").read_bytes() == right


def test_rows_go_by_their_camera(boresight, folder):
    (folder / "a.csv").write_text("camera,u,v\n0,367.25,248.5\nright,376,240\n")
    boresight.json("undistort", "a.csv", "--rig", RIG, "-o", "b.csv")
    assert [(row["u"], row["v"]) for row in rows_of(folder / "b.csv")] == [("367.25", "248.5")] * 2
    refusal = boresight.json(
        "undistort", "a.csv", "--camera", "camera.yaml", "-o", "c.csv", status="bad_input"
    )
    assert "several cameras" in refusal["reason"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("--camera", RIG, "-o", "b.png"), "bad_input", "name one of left, right with --sensor"),
        (("--camera", RIG, "--sensor", "left", "-o", "b.png"), "bad_input", "lens is for 752x480"),
        (("--rig", RIG, "-o", "b.png"), "bad_input", "may be left's or right's"),
        (("--camera", "camera.yaml", "-o", "."), "wrong_usage", "would be replaced"),
        (("./a.png", "--camera", "camera.yaml", "-o", "out"), "wrong_usage", "both be written"),
        (("-o", "b.png"), "wrong_usage", "--camera"),
    ],
)
def test_refusals_write_nothing(boresight, folder, arguments, status, cause):
    cv2.imwrite(str(folder / "a.png"), picture((120, 80)))
    assert cause in boresight.json("undistort", "a.png", *arguments, status=status)["reason"]
    assert sorted(path.name for path in folder.iterdir()) == ["a.png", "camera.yaml"]
