import numpy as np
import pytest

LENS = """cam0:
  camera_model: pinhole
  intrinsics: [460, 460, 370, 245]
  distortion_model: radtan
  distortion_coeffs: [-0.2, 0.05, 0, 0]
  resolution: [752, 480]
"""


@pytest.fixture
def made(boresight):
    return boresight.json("simulate", "fuse", "-o", ".", "--duration", 5, "--outliers", 0.03)


def table(boresight, name):
    return np.genfromtxt(boresight.folder / name, delimiter=",", names=True)


def options(made, *roles):
    return [made["imu"], *(part for role in roles for part in (f"--{role}", made[role]))]


def test_every_sensor_is_fused_into_a_trajectory_with_covariance(boresight, made):
    every = options(made, "poses", "odometry", "ranges", "landmarks", "rig")
    result = boresight.json("fuse", *every, "-o", "s.csv", "--report", "r.html")
    kinds = {stream["kind"] for stream in result["streams"] if stream["used"] > 5}
    assert kinds == {"imu", "pose", "odometry", "range", "pixel"}
    found, truth = table(boresight, "s.csv")[-800:], table(boresight, made["truth"])[-800:]
    for axis in "xyz":
        assert np.abs(found[axis] - truth[axis]).max() < 0.02
        assert np.std((found[axis] - truth[axis]) / np.sqrt(found[f"cov_{axis}_{axis}"])) < 2
    assert boresight.json("info", "s.csv")["rows"] == result["rows"]
    assert "position sigma" in (boresight.folder / "r.html").read_text()


def test_odometry_may_be_poses_and_the_output_a_recording(boresight, made):
    result = boresight.json("fuse", made["imu"], "--odometry", made["truth"], "-o", "s.mcap")
    assert result["odometry_scale"] == pytest.approx(1, abs=0.01)
    assert boresight.json("info", "s.mcap")["topics"]["/imu/pose"]["count"] == result["rows"]


def test_a_header_gives_the_unit(boresight, made):
    clean = boresight.json("fuse", *options(made, "poses", "ranges", "rig"))
    rows = [line.split(",") for line in (boresight.folder / made["ranges"]).read_text().split()[1:]]
    lines = [";".join([*row[:4], str(1000 * float(row[4]))]).replace(".", ",") for row in rows]
    (boresight.folder / "mm.csv").write_text("\n".join(["T;X;Y;Z;Range [mm]", *lines]))
    result = boresight.json("fuse", *options(made, "poses", "rig"), "--ranges", "mm.csv")
    assert np.allclose(result["world_from_imu"], clean["world_from_imu"])


@pytest.mark.parametrize("role", ["poses", "odometry", "ranges", "landmarks"])
def test_a_clock_that_starts_over_is_refused_with_its_line(boresight, role):
    made = boresight.json("simulate", "fuse", "-o", ".", "--duration", 10)
    header, *rows = (boresight.folder / made[role]).read_text().splitlines()
    (boresight.folder / made[role]).write_text("\n".join([header, *rows, *rows]))
    reason = boresight.json("fuse", *options(made, role, "rig"), status="bad_input")["reason"]
    assert str(len(rows) + 2) in reason
    assert "jump back" in reason
    assert "split the file" in reason


def test_rows_may_be_grouped_by_beacon(boresight, made):
    clean = boresight.json("fuse", *options(made, "poses", "ranges", "rig"))
    header, *rows = (boresight.folder / made["ranges"]).read_text().splitlines()
    rows.sort(key=lambda row: row.split(",")[1:4])
    (boresight.folder / made["ranges"]).write_text("\n".join([header, *rows]))
    grouped = boresight.json("fuse", *options(made, "poses", "ranges", "rig"))
    assert grouped["world_from_imu"] == clean["world_from_imu"]


def test_mistakes_are_named(boresight, made):
    def reason(status, *arguments):
        return boresight.json("fuse", *arguments, "-o", "s.csv", status=status)["reason"]

    assert "mount" in reason("inconsistent", *options(made, "poses"))
    assert "no lens" in reason("bad_input", *options(made, "landmarks"))
    (boresight.folder / "lens.yaml").write_text(LENS)
    assert "calibrate imu" in reason("bad_input", *options(made, "landmarks"), "--rig", "lens.yaml")
    assert "odometry" in reason("bad_input", *options(made, "poses", "rig"), "--pose-sensor", "gps")
    (boresight.folder / "a.csv").write_text("t,vx\n1,0\n2,0\n")
    assert "clock" in reason("inconsistent", made["imu"], "--odometry", "a.csv")
    (boresight.folder / "a.csv").write_text("1,0,0,0,3\n2,0,0,0,3\n")
    assert "no header; add one" in reason("bad_input", made["imu"], "--ranges", "a.csv")
    assert not (boresight.folder / "s.csv").exists()
