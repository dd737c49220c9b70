import csv

import numpy as np
import pytest


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def positions(path):
    return np.array([[float(row[axis]) for axis in "xyz"] for row in rows_of(path)])


def wrong(verdicts):
    return [verdict["name"] for verdict in verdicts if verdict["is_wrong"]]


@pytest.fixture
def made(boresight):
    return boresight.json("simulate", "triangulate", "-o", ".", "--knock", 1, "--seed", 2)


def test_a_knocked_camera_is_named_by_both_commands(boresight, made, tmp_path):
    options = ("--rig", made["rig"], "--report", "r.html")
    result = boresight.json("triangulate", made["views"], *options, "-o", "out.csv")
    assert wrong(result["cameras"]) == ["cam2"]
    assert all("2" in row["rejected"].split() for row in rows_of(tmp_path / "out.csv"))
    errors = positions(tmp_path / "out.csv") - positions(tmp_path / made["positions"])
    assert np.nanmedian(np.linalg.norm(errors, axis=1)) < 0.005
    assert "left out" in (tmp_path / "r.html").read_text()
    result = boresight.json("pose", made["sightings"], *options, "--truth", made["truth"])
    assert wrong(result["cameras"]) == ["cam2"]
    assert result["rotation_error_rad"] < 4 * result["rotation_sigma_rad"] < 0.001


def test_names_and_moments_are_kept_and_bad_points_marked(boresight, made, tmp_path):
    (tmp_path / "a.csv").write_text(
        "t;Point;Camera;u;v\n1;tip;cam0;639,5;479,5\n1;tip;cam2;639;479,5\n"
        "2;tip;0;639,5;479,5\n2;tip;2;1100;479,5\n2;lone;1;5;5\n"
    )
    boresight.json("triangulate", "a.csv", "--rig", made["rig"], "-o", "out.csv")
    rows = rows_of(tmp_path / "out.csv")
    assert [(row["t"], row["point"], row["status"]) for row in rows] == [
        ("1", "tip", "ok"),
        ("2", "tip", "behind"),
        ("2", "lone", "too_few_views"),
    ]
    assert np.isfinite(positions(tmp_path / "out.csv")[:, 2]).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("0,0,1,1\n0,4,1,1\n", "no camera '4'"), ("0,0,1,1\n0,0,2,2\n", "a second time")],
)
def test_bad_views_are_refused(boresight, made, tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    result = boresight.json("triangulate", "a.csv", "--rig", made["rig"], status="bad_input")
    assert cause in result["reason"]


def test_wrong_estimates_are_rejected(boresight, tmp_path):
    made = boresight.json("simulate", "combine", "-o", ".")
    result = boresight.json("combine", made["estimates"], "-o", "out.csv", "--report", "r.html")
    assert sum(sensor["rejected"] for sensor in result["sensors"]) == pytest.approx(80, abs=2)
    errors = positions(tmp_path / "out.csv") - positions(tmp_path / made["objects"])
    assert np.nanmax(np.abs(errors)) < 0.08


def test_sigmas_follow_their_unit_and_a_sensor_counts_once(boresight, tmp_path):
    text = "object,sensor,x [mm],y [mm],z [mm],sigma [mm]\nbox,a,0,0,0,10\nbox,b,10,0,0,10\n"
    (tmp_path / "a.csv").write_text(text)
    for options, variance in (([], 1e-4), (["--independent"], 5e-5)):
        boresight.json("combine", "a.csv", "-o", "out.csv", *options)
        (row,) = rows_of(tmp_path / "out.csv")
        assert (float(row["x"]), float(row["cov_zz"])) == pytest.approx((0.005, variance))
    for old, new, cause in ((",b,", ",a,", "keep one"), ("sigma [mm]", "sigma", "unit")):
        (tmp_path / "a.csv").write_text(text.replace(old, new))
        assert cause in boresight.json("combine", "a.csv", status="bad_input")["reason"]


def test_moments_within_a_second_stay_apart(boresight):
    rows = "".join(f"7,{ns},car,{sensor},{ns},2,3,1\n" for ns in (10, 20) for sensor in "ab")
    (boresight.folder / "a.csv").write_text(
        "stamp.sec,stamp.nanosec,object,sensor,x,y,z,sigma\n" + rows
    )
    boresight.json("combine", "a.csv", "-o", "b.csv")
    lines = (boresight.folder / "b.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in lines] == ["t_ns", "7000000010", "7000000020"]
