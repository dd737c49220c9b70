import json

import numpy as np
import pytest

BOARD = "aprilgrid:6x6:88mm:0.3"


def sizes_of(result):
    """The errors against --truth, in degrees and millimetres."""
    return np.degrees(result["rotation_error_rad"]), 1000 * result["position_error_m"]


@pytest.fixture
def made(boresight):
    return boresight.json("simulate", "imu", "-o", ".", "--duration", 10, "--line-delay", 3e-5)


def from_corners(made, stamps=None):
    files = ["--corners", made["corners"], "--stamps", stamps or made["stamps"]]
    return ["calibrate", "imu", made["imu"], *files, "--board", BOARD]


def test_a_camera_is_calibrated_into_its_rig(boresight, made):
    options = ["--rig", made["camera"], "--truth", made["truth"], "--report", "a.html"]
    result = boresight.json(*from_corners(made), *options, "-o", "rig.yaml")
    assert all(np.less(sizes_of(result), (0.1, 10)))
    assert result["time_offset_s"] == pytest.approx(made["time_offset_s"], abs=5e-4)
    assert result["line_delay_s"] == pytest.approx(3e-5, rel=0.05)
    assert result["sensors"][0]["imu_from_sensor"] == result["imu_from_sensor"]
    assert "residuals over noise" in (boresight.folder / "a.html").read_text()

    boresight.json("convert", "rig.yaml", "camchain.yaml", "--to", "kalibr")
    assert "T_cam_imu" in (boresight.folder / "camchain.yaml").read_text()
    assert "line_delay_s" in (boresight.folder / "rig.yaml").read_text()


def test_stamps_are_found_by_name_or_in_turn(boresight, made):
    rows = [line.split(",") for line in (boresight.folder / made["stamps"]).read_text().split()[1:]]
    tables = {
        "named.csv": ["Timestamp [ns];Filename", *(f"{t};cam/{i}.png" for i, t in rows[::-1])],
        "plain.txt": [t for _, t in rows],
        "short.txt": [t for _, t in rows[1:]],
        "lacking.csv": ["image,t_ns", *(f"{i},{t}" for i, t in rows[1:])],
    }
    for name, lines in tables.items():
        (boresight.folder / name).write_text("\n".join(lines))

    def run(stamps, status="ok"):
        return boresight.json(
            *from_corners(made, stamps), "--camera", made["camera"], status=status
        )

    expected = run(made["stamps"])["imu_from_sensor"]
    assert run("named.csv")["imu_from_sensor"] == run("plain.txt")["imu_from_sensor"] == expected
    assert "199 stamps for 200 images" in run("short.txt", "bad_input")["reason"]
    assert '"0" has no stamp' in run("lacking.csv", "bad_input")["reason"]


def test_a_camera_is_found_in_the_rig_by_name(boresight, made):
    stamps = dict(
        line.split(",") for line in (boresight.folder / made["stamps"]).read_text().split()
    )
    rows = [line.split(",") for line in (boresight.folder / made["corners"]).read_text().split()]
    lines = [",".join(["mav0/mine/data", stamps[image], *rest]) for _, image, *rest in rows[1:]]
    (boresight.folder / "named.csv").write_text("\n".join([",".join(rows[0]), *lines]))
    (lens,) = boresight.json("info", made["camera"])["cameras"]
    lens = {key: lens[key] for key in ("model", "fx", "fy", "cx", "cy", "distortion")}
    lenses = {"other": lens | {"fx": 100}, "mine": lens}
    sensors = {name: {"kind": "camera", "lens": each} for name, each in lenses.items()}
    (boresight.folder / "two.yaml").write_text(json.dumps({"format": 1, "sensors": sensors}))
    options = ["--corners", "named.csv", "--board", BOARD, "--rig", "two.yaml"]
    result = boresight.json("calibrate", "imu", made["imu"], *options)
    assert result["sensors"][0]["name"] == "mine"


def test_one_axis_writes_no_rig(boresight):
    made = boresight.json("simulate", "imu", "-o", ".", "--poses", "--motion", "one-axis")
    arguments = ["calibrate", "imu", made["imu"], made["poses"], "-o", "rig.yaml"]
    result = boresight.json(*arguments, status="underdetermined")
    assert [free["kind"] for free in result["unobservable"]] == ["translation"]
    assert not (boresight.folder / "rig.yaml").exists()
    swapped = boresight.json("calibrate", "imu", made["poses"], made["imu"], status="bad_input")
    assert "give the IMU first" in swapped["reason"]


def test_a_rig_that_would_lose_a_sensor_is_kept(boresight, made):
    boresight.json(*from_corners(made), "--rig", made["camera"], "-o", "rig.yaml")
    before = (boresight.folder / "rig.yaml").read_text()
    still = boresight.json("simulate", "imu-noise", "-o", "still", "--duration", 1800)
    process = boresight.run("calibrate", "imu-noise", still["imu"], "-o", "rig.yaml")
    assert "rig.yaml.old.yaml, for camera" in process.stdout
    assert (boresight.folder / "rig.yaml.old.yaml").read_text() == before


def test_noise_figures_go_into_the_rig(boresight):
    made = boresight.json("simulate", "imu-noise", "-o", ".", "--duration", 1800)
    options = ["-o", "rig.yaml", "--report", "a.html"]
    result = boresight.json("calibrate", "imu-noise", made["imu"], *options)
    assert result["gyroscope_noise_density"] == pytest.approx(2e-4, rel=0.03)
    assert result["accelerometer_random_walk"] == pytest.approx(1e-3, rel=0.25)
    assert "accelerometer_random_walk" in (boresight.folder / "rig.yaml").read_text()
    assert "Allan deviation" in (boresight.folder / "a.html").read_text()


def test_euroc_agrees_with_its_published_calibration(boresight, data):
    folder = data / "motion/euroc_cam_imu"
    known = json.loads((folder.parent / "reference.json").read_text())["euroc_cam_imu"]
    np.savetxt(boresight.folder / "truth.txt", known["published_T_imu_cam"])
    lens = [*known["image_size"], *known["fx_fy_cx_cy"], *known["distortion_k1_k2_p1_p2"]]
    (boresight.folder / "cam.yaml").write_text(
        f"cam0:\n  camera_model: pinhole\n  resolution: {lens[:2]}\n  intrinsics: {lens[2:6]}\n"
        f"  distortion_model: radtan\n  distortion_coeffs: {lens[6:]}\n"
    )
    files = {"imu": "imu.csv", "corners": "corners.csv", "stamps": "frames.csv"}
    arguments = from_corners({role: folder / name for role, name in files.items()})
    result = boresight.json(*arguments, "--camera", "cam.yaml", "--truth", "truth.txt")
    assert all(np.less(sizes_of(result), (0.3, 15)))
    assert abs(result["time_offset_s"]) < 3e-4
    assert result["line_delay_s"] == 0
    assert result["rotation_error_rad"] < 2 * result["rotation_sigma_rad"]
    assert result["position_error_m"] < 2 * result["position_sigma_m"]


def test_tum_vi_is_near_the_identity_and_is_not_still(boresight, data):
    imu, poses = (data / "motion/tumvi_room4" / name for name in ("imu.csv", "mocap.csv"))
    np.savetxt(boresight.folder / "truth.txt", np.eye(4))
    result = boresight.json("calibrate", "imu", imu, poses, "--truth", "truth.txt")
    assert all(np.less(sizes_of(result), (0.15, 5)))
    assert abs(result["time_offset_s"]) < 2e-3
    boresight.json("calibrate", "imu-noise", imu, status="inconsistent")
