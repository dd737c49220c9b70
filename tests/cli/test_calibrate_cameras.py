"""`calibrate cameras`, from folders and from tables of corners."""

import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

BOARD = ("--board", "chessboard:9x6:25mm")
SIZE = ("--image-size", "640x480")


@pytest.fixture
def made(boresight, tmp_path_factory):
    """A folder with a simulated pair's pictures, its truth, and the corners found. Made once."""
    folder = tmp_path_factory.getbasetemp() / "simulated-pair"
    if not folder.exists():
        boresight.json("simulate", "cameras", "-o", folder, "--views", 9)
        pictures = (folder / "sim-left", folder / "sim-right")
        boresight.json("detect", *pictures, *BOARD, "-o", folder / "corners.csv")
    return folder


def calibrate(boresight, *arguments, status="ok"):
    return boresight.json("calibrate", "cameras", *arguments, status=status)


def cameras_in(boresight, path):
    return boresight.json("info", path)["cameras"]


def test_pictures_give_the_true_rig_and_a_file_with_the_same_numbers(boresight, made):
    result = calibrate(boresight, made / "sim-left", made / "sim-right", *BOARD, "-o", "rig.yaml")
    truths, saved = (
        cameras_in(boresight, made / "sim-truth.yaml"),
        cameras_in(boresight, "rig.yaml"),
    )
    for found, truth, stored in zip(result["cameras"], truths, saved, strict=True):
        for key in ("name", "model", "fx", "fy", "cx", "cy", "distortion"):
            assert found[key] == stored[key]
        for key in ("fx", "fy", "cx", "cy"):
            assert found[key] == pytest.approx(truth[key], abs=1)
        assert found["views"] == 9
        assert found["rms_px"] < 0.1
        assert found["heldout_rms_px"] < 0.1
        assert np.shape(found["covariance"]) == (5 + len(found["distortion"]),) * 2
    first_from_second = np.linalg.inv(result["cameras"][1]["camera_from_first"])
    assert_allclose(first_from_second, truths[1]["parent_from_sensor"], atol=2e-3)
    assert_allclose(first_from_second, saved[1]["parent_from_sensor"], atol=1e-12)


def test_pictures_pair_as_users_name_them_and_a_broken_one_is_named(boresight, made):
    for side, folder in (("left", "cam0/data"), ("right", "cam1/data")):
        (boresight.folder / folder).mkdir(parents=True)
        for index, path in enumerate(sorted((made / f"sim-{side}").iterdir())):
            shutil.copy(path, boresight.folder / folder / f"{side}{index + 8}.png")
    (boresight.folder / "cam0/data/left8.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    process = boresight.run("calibrate", "cameras", "cam0/data", "cam1/data", *BOARD)
    assert process.returncode == 0, process.stderr
    assert "left8.png" in process.stdout
    cameras = calibrate(boresight, "cam0/data", "cam1/data", *BOARD)["cameras"]
    assert [(c["name"], c["views"], c["shared_views"]) for c in cameras] == [
        ("cam0", 8, 8),
        ("cam1", 9, 8),
    ]


def test_known_lenses_are_held_and_the_rest_of_a_rig_is_kept(boresight, made):
    corners, truth = ("--corners", made / "corners.csv", *BOARD), made / "sim-truth.yaml"
    lenses = [camera["fx"] for camera in cameras_in(boresight, truth)]
    for option in ("--camera", "--rig"):
        cameras = calibrate(boresight, *corners, option, truth)["cameras"]
        assert [(c["fx"], c["fitted_as"]) for c in cameras] == [(fx, "held") for fx in lenses]
    assert calibrate(boresight, *corners, "--rig", truth, "--refit")["cameras"][0]["sigmas"][0] > 0
    calibrate(boresight, *corners, *["--camera", truth] * 2, status="wrong_usage")

    shutil.copytree(made / "sim-right", boresight.folder / "rear")
    calibrate(boresight, made / "sim-left", "rear", *BOARD, "--rig", truth, "-o", "more.yaml")
    more = cameras_in(boresight, "more.yaml")
    assert more[:2] == cameras_in(boresight, truth)
    assert (more[2]["name"], more[2]["parent"]) == ("rear", "sim-left")


def test_a_refusal_writes_the_report_but_no_rig(boresight, made):
    rows = (made / "corners.csv").read_text().splitlines()
    one_view = [row for row in rows if row.startswith(("camera", "0,000,"))]
    (boresight.folder / "one.csv").write_text("\n".join(one_view))
    outputs = ("-o", "rig.yaml", "--report", "report.html")
    result = calibrate(
        boresight, "--corners", "one.csv", *SIZE, *BOARD, *outputs, status="underdetermined"
    )
    assert {"camera": 0, "kind": "focal_length"} in result["unobservable"]
    assert "tilted" in (boresight.folder / "report.html").read_text()
    assert not (boresight.folder / "rig.yaml").exists()


def test_the_report_has_every_part_and_names_stay_text(boresight, made):
    shutil.copytree(made / "sim-right", boresight.folder / "<b>right")
    calibrate(boresight, made / "sim-left", "<b>right", *BOARD, "--report", "report.html")
    page = (boresight.folder / "report.html").read_text()
    for part in (
        "Pictures to add",
        "Coverage",
        "Residual field",
        "Projection uncertainty",
        "Error of each view",
        "radtan",
        "Sigma from the calibration",
        "The rig",
    ):
        assert part in page
    assert "<b>right" not in page
    assert "nan" not in page


@pytest.mark.parametrize(
    ("arguments", "status", "part"),
    [
        ((*SIZE,), "wrong_usage", "--board"),
        ((*BOARD,), "wrong_usage", "--image-size"),
        ((*BOARD, *SIZE, "folder"), "wrong_usage", "or else --corners"),
        ((*BOARD, "--image-size", "640"), "wrong_usage", "640x480"),
        ((*BOARD, "--image-size", "640x480,640x480,1x1"), "wrong_usage", "2 cameras"),
        ((*BOARD, "--image-size", "640x480,320x240"), "bad_input", "outside its 320x240"),
        (("--board", "chessboard:8x5:25mm", *SIZE), "bad_input", "check the board"),
        (("--board", "chessboard:6x9:25mm", *SIZE), "inconsistent", "columns and rows"),
    ],
)
def test_mistakes_are_named(boresight, made, arguments, status, part):
    result = calibrate(boresight, "--corners", made / "corners.csv", *arguments, status=status)
    assert part in result["reason"]


def real(boresight, folder, *arguments, file="corners.csv", status="ok"):
    size = "x".join(map(str, json.loads((folder / "board.json").read_text())["image_size"]))
    board = () if "--board" in arguments else ("--board", folder / "board.csv")
    corners = ("--corners", folder / file, "--image-size", size)
    return calibrate(boresight, *corners, *board, *arguments, status=status)


def test_zhangs_views_give_his_result(boresight, data):
    folder = data / "calibration/zhang_1998"
    camera = real(boresight, folder, "--model", "radial", "--skew", "--exact-board")["cameras"][0]
    published = [float(word) for word in (folder / "published_result.txt").read_text().split()]
    assert_allclose(
        [camera[key] for key in ("fx", "skew", "fy", "cx", "cy")], published[:5], atol=0.01
    )
    assert_allclose(camera["distortion"][:2], published[5:7], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "best_px"),
    [
        ("opencv_stereo", [0.132, 0.182]),
        ("bumblebee_stereo", [0.081, 0.083]),
        ("trinocular", [0.096, 0.097, 0.101]),
        ("theta_fisheye", [0.256]),
        ("babelcalib_fisheye", [0.483]),
        ("omni_mirror", [0.872]),
        ("charuco_lifecam", [0.237]),
        ("charuco_lifecam_legacy", [0.318]),
        ("mrcal_wide_24mp", [1.146]),
    ],
)
def test_real_lenses_predict_as_well_as_the_best_peers(boresight, data, name, best_px):
    cameras = real(boresight, data / "calibration" / name)["cameras"]
    for camera, peer_px in zip(cameras, best_px, strict=True):
        assert camera["heldout_rms_px"] < 1.03 * peer_px


def test_real_pictures_predict_to_a_tenth_of_a_pixel(boresight, data):
    result = calibrate(boresight, data / "calibration/opencv_stereo/cam0", *BOARD)
    assert result["cameras"][0]["heldout_rms_px"] < 0.1


@pytest.mark.parametrize(
    ("name", "board", "baselines"),
    [
        ("bumblebee_stereo", "chessboard:4x6:30mm", [0.1202]),
        ("trinocular", "chessboard:13x9:1m", [4.955, 9.743]),
    ],
)
def test_real_mixed_orders_are_repaired(boresight, data, name, board, baselines):
    folder = data / "calibration" / name
    for option in (("--board", board), ()):
        result = real(boresight, folder, *option, file="corners_mixed_order.csv")
        assert_allclose([c["baseline_m"] for c in result["cameras"][1:]], baselines, rtol=0.003)
        assert any(view["reordered"] for view in result["views"])


def test_real_webcams_need_their_lenses(boresight, data):
    folder = data / "calibration/caliscope_4cam"
    real(boresight, folder, status="underdetermined")
    lenses = [part for i in range(4) for part in ("--camera", folder / f"cam{i}.yaml")]
    result = real(boresight, folder, *lenses)
    assert result["rms_px"] < 1.69
    assert_allclose(
        [c["baseline_m"] for c in result["cameras"]], [0, 1.149, 0.539, 0.418], atol=0.003
    )
