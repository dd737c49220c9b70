import csv
import json
import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation


@pytest.fixture
def made(boresight):
    return boresight.json("simulate", "pose", "-o", ".")


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def errors(poses, truth):
    """In degrees and metres."""
    turns = [Rotation.from_quat(np.c_[t["qx"], t["qy"], t["qz"], t["qw"]]) for t in (poses, truth)]
    shifts = np.linalg.norm([poses[axis] - truth[axis] for axis in "xyz"], axis=0)
    return np.degrees((turns[0] * turns[1].inv()).magnitude()), shifts


def test_points_give_the_pose_a_file_and_a_report(boresight, made, tmp_path):
    options = ("--truth", made["truth"], "-o", "pose.json", "--report", "r.html")
    result = boresight.json("pose", made["points"], "--camera", made["camera"], *options)
    assert result["inliers"] == 140
    assert result["rmse_px"] == pytest.approx(0.5 * 2**0.5, rel=0.15)
    assert result["rotation_error_rad"] < 4 * result["rotation_sigma_rad"] < 0.005
    assert np.shape(result["covariance"]) == (6, 6)
    assert np.shape(result["alternative"]) == (4, 4)
    saved = json.loads((tmp_path / "pose.json").read_text())
    assert saved["camera_from_object"] == result["camera_from_object"]
    assert "140 of 200" in (tmp_path / "r.html").read_text()


def test_the_camera_files_covariance_enters_the_poses(boresight, made, tmp_path):
    arguments = ("pose", made["points"], "--camera", made["camera"])
    exact = boresight.json(*arguments)
    text = (tmp_path / made["camera"]).read_text()
    variances = np.zeros(6 + re.search(r"distortion: \[(.*)\]", text)[1].count(","))
    variances[2] = 100  # Of cx.
    stated = f"covariance: {np.diag(variances).tolist()}\n      distortion:"
    (tmp_path / made["camera"]).write_text(text.replace("distortion:", stated))
    assert boresight.json(*arguments)["rotation_sigma_rad"] > 5 * exact["rotation_sigma_rad"]


def test_mirrored_points_write_no_pose(boresight, made, tmp_path):
    rows = np.loadtxt(tmp_path / made["points"], delimiter=",", skiprows=1)
    np.savetxt(tmp_path / "swapped.csv", rows[:, [0, 1, 2, 4, 3]], delimiter=",")
    arguments = ("swapped.csv", "--camera", made["camera"], "-o", "pose.txt", "--report", "r.html")
    assert "mirrored" in boresight.json("pose", *arguments, status="inconsistent")["reason"]
    assert not (tmp_path / "pose.txt").exists()
    assert "mirrored" in (tmp_path / "r.html").read_text()


def test_a_spreadsheets_table_gives_the_same_pose(boresight, made, tmp_path):
    text = (tmp_path / made["points"]).read_text().replace(",", ";").replace(".", ",")
    (tmp_path / "sheet.csv").write_text("\ufeff" + text.upper(), newline="\r\n")
    clean, sheet = (
        boresight.json("pose", path, "--camera", made["camera"])["camera_from_object"]
        for path in (made["points"], "sheet.csv")
    )
    assert clean == sheet


def test_mistakes_are_named(boresight, made):
    camera = ("--camera", made["camera"])
    reason = boresight.json("pose", made["corners"], *camera, status="bad_input")["reason"]
    assert "--tag-size" in reason
    assert "--camera" in boresight.json("pose", made["points"], status="wrong_usage")["reason"]


def test_a_stream_skips_bad_rows_and_names_them(boresight, made, tmp_path):
    rows = list(csv.reader((tmp_path / made["corners"]).read_text().splitlines()))
    rows[3][1:5] = rows[3][3:5] + rows[3][1:3]
    rows[5][6] = "nan"
    rows[7][1:] = [rows[7][i] for i in (7, 8, 5, 6, 3, 4, 1, 2)]
    (tmp_path / "bad.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    options = ("--camera", made["camera"], "--tag-size", 0.16, "-o", "out.csv")
    result = boresight.json("pose", "bad.csv", *options, "--report", "r.html")
    causes = {4: "crossed", 6: "corner 2", 8: "behind"}
    assert [row["line"] for row in result["skipped_rows"]] == list(causes)
    assert all(causes[row["line"]] in row["reason"] for row in result["skipped_rows"])
    poses = table(tmp_path / "out.csv")
    assert poses.dtype.names[:8] == ("t", "x", "y", "z", "qx", "qy", "qz", "qw")
    truth = table(tmp_path / made["tags"])[poses["line"].astype(int) - 2]
    assert len(poses) == 97
    assert (poses["t"] == truth["t"]).all()
    assert np.median(errors(poses, truth)[0]) < 1
    assert "line 4: corners" in boresight.run("pose", "bad.csv", *options).stdout


@pytest.mark.parametrize("name", ["tags_row", "tags_boards"])
def test_real_tags_are_as_good_as_opencvs(boresight, data, tmp_path, name):
    folder = data / "pose" / name
    reference = json.loads((data / "pose/reference.json").read_text())["sets"][name]
    options = ("--camera", folder / "camera.yaml", "--tag-size", reference["tag_side_m"])
    assert boresight.json("pose", folder / "corners.csv", *options, "-o", "out.csv")["skipped"] == 0
    poses = table(tmp_path / "out.csv")
    angles, shifts = errors(poses, table(folder / "truth.csv"))
    peers = [figures for method, figures in reference.items() if method.startswith("opencv")]
    assert np.median(angles) < 1.03 * min(peer["rotation_median_deg"] for peer in peers)
    assert np.median(shifts) < 1.03e-3 * min(peer["position_median_mm"] for peer in peers)
    assert round(100 * np.mean(angles > 10), 3) <= min(p["over_10_deg_percent"] for p in peers)
    assert np.mean(np.radians(angles) < 3 * poses["rotation_sigma_rad"]) > 0.95
