"""Boards and their corners, with OpenCV's drawings and detectors as the outside values."""

import pickle
import re
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import boresight

PX_PER_MM = 4


def printed(path):
    """The drawing's rectangles, at their true size."""
    svg = ElementTree.parse(path).getroot()
    width, height = (float(svg.get(side).removesuffix("mm")) for side in ("width", "height"))
    assert [float(n) for n in svg.get("viewBox").split()] == [0, 0, width, height]
    page = np.full((round(PX_PER_MM * height), round(PX_PER_MM * width)), 255, np.uint8)
    for found in re.findall(r"M(\S+) (\S+)H(\S+)V(\S+?)H", svg.find("{*}path").get("d")):
        left, top, right, bottom = (round(PX_PER_MM * float(n)) for n in found)
        page[top:bottom, left:right] = 0
    return page


@pytest.mark.parametrize(
    "text",
    ["chessboard:9x6:25mm", "charuco:8x6:20mm:14mm:5x5:legacy:first=7", "aprilgrid:4x3:30mm:0.3"],
)
def test_the_detector_reads_what_is_printed_at_its_true_size(tmp_path, text):
    board = boresight.Board(text)
    assert str(pickle.loads(pickle.dumps(board))) == text
    boresight.write_board(tmp_path / "board.svg", board)
    ids, pixels, _ = boresight.detect(printed(tmp_path / "board.svg"), board)
    assert_array_equal(ids, range(len(board.corners_m)))
    on_page = (board.corners_m - board.corners_m[0])[:, :2] * (1, -1 if "april" in text else 1)
    assert_allclose(pixels - pixels[0], 1000 * PX_PER_MM * on_page, atol=0.01)


@pytest.mark.parametrize("name", ["4X4_1000", "5X5_1000", "6X6_1000", "7X7_1000", "APRILTAG_36h11"])
@pytest.mark.parametrize(
    ("size", "layout"), [((5, 7), ""), ((7, 4), ":legacy"), ((6, 6), ":legacy")]
)
def test_charuco_is_opencvs_to_the_pixel(tmp_path, name, size, layout):
    dictionary = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{name}"))
    marker = 2 * (dictionary.markerSize + 2)
    count = size[0] * size[1] // 2
    first = len(dictionary.bytesList) - count
    theirs = cv2.aruco.CharucoBoard(size, 32, marker, dictionary, np.arange(first, first + count))
    theirs.setLegacyPattern(bool(layout))
    image = theirs.generateImage((128 * size[0], 128 * size[1]))
    text = f"charuco:{size[0]}x{size[1]}:32mm:{marker}mm:DICT_{name}:first={first}"
    boresight.write_board(tmp_path / "board.svg", text + layout)
    assert_array_equal(printed(tmp_path / "board.svg")[64:-64, 64:-64], image)
    found = boresight.detect(image, text)
    assert_allclose(found.pixels, 4 * theirs.getChessboardCorners()[:, :2] - 0.5, atol=0.01)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Checkerboard: 9 X 6 : 2,5 cm", "chessboard:9x6:25mm"),
        ("chessboard:9\N{MULTIPLICATION SIGN}6:0.025", "chessboard:9x6:25mm"),
        ("ChArUco:8x8:1in:19mm:DICT_4X4_50", "charuco:8x8:25.4mm:19mm:4x4"),
        ("aprilgrid:6x6:0.088m:26.4mm", "aprilgrid:6x6:88mm:0.3"),
    ],
)
def test_a_board_may_be_typed_in_other_ways(typed, clean):
    assert str(boresight.Board(typed)) == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("chessboard:9x6:25", "'25' is not a length with its unit"),
        ("chessboard:9x6", "lacks a length"),
        ("chessboard:9x6:-1mm", "above zero"),
        ("chessboard:9:25mm", "not the columns and rows"),
        ("chessboard:9x6:25mm:19mm", "'19mm' is not a part"),
        ("chessboard:99999999999x6:25mm", "3 to 200"),
        ("charuco:8x8:19mm:25mm:4x4_50", "square first"),
        ("charuco:11x11:25mm:19mm:4x4_50", "needs 60 markers"),
        ("charuco:8x8:25mm:19mm:3x3", "not a dictionary"),
        ("circles:4x11:20mm", "neither a file nor a board"),
    ],
)
def test_a_faulty_board_names_the_fault(text, cause):
    with pytest.raises(ValueError, match=cause):
        boresight.Board(text)


def test_boards_come_from_files(tmp_path):
    def board(name, text):
        (tmp_path / name).write_text(text)
        return boresight.Board(tmp_path / name)

    tags = "target_type: 'aprilgrid'\ntagCols: 8\ntagRows: 6\ntagSize: 0.025 #m\ntagSpacing: 0.3\n"
    assert str(board("a.yaml", tags)) == "aprilgrid:8x6:25mm:0.3"
    squares = "target_type: checkerboard\ntargetCols: 6\ntargetRows: 7\nrowSpacingMeters: 0.06\n"
    assert str(board("b.yaml", squares + "colSpacingMeters: 0.06")) == "chessboard:6x7:60mm"
    with pytest.raises(ValueError, match="line 5: the squares are not square"):
        board("b.yaml", squares + "colSpacingMeters: 0.05")
    points = board("c.csv", "ID;x [mm];y [mm];z [mm]\n4;1,5;2;0\n0;0;0;0\n1;9;0;0\n2;0;9;0\n")
    assert_allclose(points.corners_m[3:], [[np.nan] * 3, [0.0015, 0.002, 0]])
    assert_array_equal(pickle.loads(pickle.dumps(points)).corners_m, points.corners_m)
    with pytest.raises(ValueError, match="does not say what the board looks like"):
        boresight.detect(np.zeros((9, 9), np.uint8), points)
    with pytest.raises(ValueError, match="line 3: the id occurs twice"):
        board("c.csv", "id,x,y,z\n0,0,0,0\n0,1,0,0\n")


def test_views_are_sorted_naturally_and_keep_every_digit(tmp_path):
    path = tmp_path / "corners.csv"
    path.write_text(
        "image,camera,id,u,v\n10,b,1,0.1,2\n9,b,7,3,4\n10,b,0,5,6\n10,a,2,7,8\n9,a,3,,\n"
    )
    views = boresight.read_views(path)
    assert [(v.camera, v.image, list(v.ids)) for v in views] == [
        (0, "10", [2]),
        (1, "9", [7]),
        (1, "10", [0, 1]),
    ]
    views[0] = views[0]._replace(image='a, "b"', pixels=[[np.pi, 1e-7]])
    boresight.write_views(path, views)
    for read, written in zip(boresight.read_views(path), views, strict=True):
        assert read.image == written.image
        assert_array_equal(read.pixels, written.pixels)
    path.write_text("camera,image,id,u,v\n0,1,5,1,1\n0,1,5,2,2\n")
    with pytest.raises(ValueError, match="line 3: image 1 has corner 5 already, on line 2"):
        boresight.read_views(path)


def test_images_share_the_layout_that_one_of_them_shows(tmp_path):
    camera = boresight.Camera([[300, 0, 160], [0, 300, 120], [0, 0, 1]], image_size=(320, 240))
    text = "charuco:7x4:110mm:80mm:4x4"
    for name, x in (("part", 0.0), ("whole", -0.38)):
        pose = np.eye(4)
        pose[:3, 3] = x, -0.22, 1
        image = boresight.simulate_picture(camera, text + ":legacy", pose)
        boresight.write_image(tmp_path / f"{name}.png", image)
    with pytest.raises(boresight.NotTrustworthy, match="fits both of ChArUco's layouts"):
        boresight.detect_files(tmp_path / "part.png", text)
    (part, whole), images = boresight.detect_files(tmp_path, text)
    assert [(image.corners, image.image_size) for image in images] == [
        (12, (320, 240)),
        (18, (320, 240)),
    ]
    assert_allclose(part.pixels - whole.pixels[part.ids], [[114, 0]] * 12, atol=0.2)


@pytest.mark.parametrize(
    ("name", "text", "least"),
    [
        ("opencv_stereo", "chessboard:9x6:25mm", 1404),
        ("bumblebee_stereo", "chessboard:4x6:30mm", 528),
        ("theta_fisheye", "chessboard:4x6:1m", 624),
        ("trinocular", "chessboard:13x9:1m", 14 * 117),
        ("charuco_lifecam", "charuco:8x8:25.4mm:19mm:4x4_1000", 790),
        ("charuco_lifecam_legacy", "charuco:8x8:25.4mm:19mm:4x4_1000", 724),
        ("aprilgrid_tumvi", "aprilgrid:6x6:88mm:0.3", 432),
    ],
)
def test_real_corners_are_those_of_other_detectors(data, name, text, least):
    folder = data / "calibration" / name
    assert_allclose(
        boresight.Board(text).corners_m, boresight.Board(folder / "board.csv").corners_m, atol=1e-7
    )
    known = {view[:2]: view for view in boresight.read_views(folder / "corners.csv")}
    compared = 0
    for view in boresight.detect_files(sorted(folder.glob("cam?")), text).views:
        if (theirs := known.get(view[:2])) is None:
            continue
        ours = view.pixels[np.isin(view.ids, theirs.ids)]
        others = theirs.pixels[np.isin(theirs.ids, view.ids)]
        orders = (others, others[::-1]) if "chess" in text else (others,)
        gaps = min((np.hypot(*(ours - order).T) for order in orders), key=np.median)
        assert np.median(gaps) < 0.5, view.image
        assert gaps.max() < 6, view.image  # Far below a square: no id differs.
        compared += len(ours)
    assert compared >= least
