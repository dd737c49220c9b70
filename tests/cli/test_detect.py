"""The commands board, detect and simulate cameras."""

import csv
import shutil

import pytest

BOARD = "chessboard:9x6:25mm"


@pytest.fixture
def folders(boresight):
    made = boresight.json("simulate", "cameras", "-o", "sim", "--views", 3)
    assert made["board"] == BOARD
    return [boresight.folder / made[side] for side in ("left", "right")]


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_corners_are_the_same_at_any_thread_count(boresight, folders):
    for threads in (1, 3):
        result = boresight.json(
            "detect", *folders, "--board", BOARD, "-o", f"{threads}.csv", "--threads", threads
        )
        assert [(image["name"], image["corners"]) for image in result["images"]] == 2 * [
            ("000", 54),
            ("001", 54),
            ("002", 54),
        ]
    rows = rows_of(boresight.folder / "1.csv")
    assert list(rows[0]) == ["camera", "image", "id", "u", "v"]
    assert len(rows) == 6 * 54
    assert rows == rows_of(boresight.folder / "3.csv")


def test_names_that_differ_by_camera_are_paired(boresight, folders):
    for camera, folder in enumerate(folders):
        for path in list(folder.iterdir()):
            path.rename(folder / f"cam{camera}_{int(path.stem) + 9}_raw.PNG")
    (folders[1] / "cam1_10_raw.PNG").unlink()
    files = [path for folder in folders for path in folder.iterdir()]
    images = boresight.json("detect", *files, files[0], "--board", BOARD)["images"]
    assert [(image["camera"], image["name"]) for image in images] == [
        (0, "9"),
        (0, "10"),
        (0, "11"),
        (1, "9"),
        (1, "11"),
    ]


def test_an_unreadable_image_is_skipped_and_named(boresight, folders):
    broken = folders[0] / "001.png"
    broken.write_bytes(broken.read_bytes()[:5000])
    (folders[0] / "._000.png").write_text("a Mac's notes")
    images = boresight.json("detect", folders[0], "--board", BOARD)["images"]
    assert [image["corners"] for image in images] == [54, 0, 54]
    assert (
        "001.png: the image is damaged or cut short"
        in boresight.run("detect", folders[0], "--board", BOARD).stdout
    )
    assert (
        "cut short"
        in boresight.json("detect", broken, "--board", BOARD, status="bad_input")["reason"]
    )


def test_squares_counted_for_corners_get_the_right_board(boresight, folders):
    arguments = ("detect", *folders, "--board", "chessboard:10x7:25mm", "-o", "corners.csv")
    result = boresight.json(*arguments, status="inconsistent")
    assert "not the squares: chessboard:9x6" in result["reason"]
    assert not (boresight.folder / "corners.csv").exists()


def test_wrong_usage_loses_nothing(boresight, folders):
    boresight.json("detect", folders[0], status="wrong_usage")
    boresight.json(
        "detect", folders[0], "--board", BOARD, "-o", folders[0] / "000.png", status="wrong_usage"
    )
    boresight.json("simulate", "cameras", "-o", "sim", "--views", 2, status="wrong_usage")
    assert (
        "holds no"
        in boresight.json("detect", "sim", "--board", BOARD, status="bad_input")["reason"]
    )
    assert ".svg" in boresight.json("board", BOARD, "-o", "board.pdf", status="bad_input")["reason"]


def test_a_board_states_its_size(boresight):
    result = boresight.json("board", BOARD, "-o", "board.svg")
    assert (result["width_m"], result["height_m"]) == pytest.approx((0.275, 0.2))
    assert 'width="275mm" height="200mm"' in (boresight.folder / "board.svg").read_text()


def test_real_images_of_mixed_sizes(boresight, data):
    folder = shutil.copytree(
        data / "calibration/no_board", boresight.folder / "mixed", copy_function=shutil.copyfile
    )
    folder.chmod(0o700)
    for board in (BOARD, "chessboard:4x3:1m", "charuco:5x7:4cm:2cm:4x4", "aprilgrid:6x6:88mm:0.3"):
        images = boresight.json("detect", folder, "--board", board, status="inconsistent")["images"]
        assert [image["corners"] for image in images] == [0] * 4
    for name in ("tumvi/cam0/000", "tumvi/cam0/001", "two_boards/cam0/000"):
        shutil.copyfile(
            data / f"calibration/aprilgrid_{name}.png", folder / f"z{name.replace('/', '')}.png"
        )
    images = boresight.json("detect", folder, "--board", "aprilgrid:6x6:88mm:0.3")["images"]
    assert [image["corners"] for image in images[4:]] == [144] * 3
    assert "1920x1080 pixels and its camera 1024x1024" in images[-1]["note"]
