"""Trajectories, lists of poses and IMU samples through `info` and `convert`."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

COUNT = 30
RNG = np.random.default_rng(0)
TURNS = Rotation.from_quat(RNG.normal(size=(COUNT, 4)))
XYZ = RNG.normal(size=(COUNT, 3))
T = 1000 + np.arange(COUNT)[:, None] / 8
QUAT = TURNS.as_quat()
WXYZ = np.roll(QUAT, 1, axis=1)
RPY = TURNS.as_euler("xyz")
MATRICES = np.tile(np.eye(4), (COUNT, 1, 1))
MATRICES[:, :3, :3], MATRICES[:, :3, 3] = TURNS.as_matrix(), XYZ
GYRO = RNG.normal(size=(COUNT, 3)) / 10
ACCEL = RNG.normal(size=(COUNT, 3)) / 2 + [0, 0, 9.8]
ROS = ",".join(
    f"field.pose.{part}.{axis}"
    for part, axes in (("position", "xyz"), ("orientation", "xyzw"))
    for axis in axes
)


def write(folder, header, *columns):
    rows = np.hstack(columns)
    np.savetxt(folder / "a.csv", rows, "%.15g", ",", header=header, comments="", encoding="cp1252")


@pytest.mark.parametrize(
    ("header", "columns", "convention"),
    [
        ("", (XYZ, QUAT), None),
        ("", (T, XYZ, WXYZ), "wxyz"),
        ("", (MATRICES.reshape(-1, 16),), None),
        ("", (T, MATRICES.reshape(-1, 16)[:, :12]), None),
        ("", (MATRICES.reshape(-1, 4),), None),
        ("", (XYZ, TURNS.as_rotvec()), "ur"),
        ("", (T, 1e3 * XYZ, np.degrees(RPY[:, ::-1])), "kuka"),
        ("QW,QX,QY,QZ,Time [ms],X [mm],Y [mm],Z [mm]", (WXYZ, 1e3 * T, 1e3 * XYZ), None),
        (f"%time,{ROS}", (T, XYZ, QUAT), None),
        ("# columns: t x y z qw qx qy qz", (T, XYZ, WXYZ), None),
        ("# pos_x pos_y pos_z quat_w quat_x quat_y quat_z", (XYZ, WXYZ), None),
        (ROS.replace("field", "/a/long/path/as/plotjuggler/writes/it"), (XYZ, QUAT), None),
        ("x,y,z,roll,pitch,yaw", (XYZ, RPY), None),
        ("x,y,z,yaw_deg,roll_deg,pitch_deg", (XYZ, np.degrees(RPY[:, [2, 0, 1]])), None),
        ("n,X,Y,Z,W,P,R", (T, 1e3 * XYZ, np.degrees(RPY)), "fanuc"),
        ("X,Y,Z,Rx,Ry,Rz", (1e3 * XYZ, np.degrees(RPY)), "yaskawa"),
        ("Rx,Ry,Rz,X,Y,Z", (np.degrees(RPY), 1e3 * XYZ), "abb-euler"),
        ("C,B,A,X,Y,Z", (np.degrees(RPY), 1e3 * XYZ), "kuka"),
        ("X,Y,Z,O,A,T", (XYZ, TURNS.as_euler("ZYZ")), "euler-ZYZ"),
        ("X,Y,Z,q1,q2,q3,q4", (1e3 * XYZ, WXYZ), "abb"),
        ("x_mm,y_mm,z_mm,rx,ry,rz", (1e3 * XYZ, TURNS.as_rotvec()), "ur"),
        ("time," + ",".join(f"tcp_pose_{i}" for i in range(6)), (T, XYZ, TURNS.as_rotvec()), "ur"),
        ("X,Y,Z,RX [°],RY [°],RZ [°]", (XYZ, TURNS.as_rotvec(degrees=True)), "ur"),
    ],
)
def test_every_layout_gives_the_same_poses(header, columns, convention, boresight, tmp_path):
    write(tmp_path, header, *columns)
    options = ["--convention", convention] if convention else []
    boresight.json("convert", "a.csv", "b.kitti", *options)
    assert_allclose(np.loadtxt(tmp_path / "b.kitti"), MATRICES.reshape(-1, 16)[:, :12], atol=1e-12)


@pytest.mark.parametrize(
    ("header", "columns", "convention", "words"),
    [
        ("", (XYZ, RPY), "mm", "many conventions"),
        ("x,y,z,rx,ry,rz", (XYZ, RPY), "m", "name the convention"),
        ("", (XYZ, np.degrees(RPY)), "rotvec", "may be in degrees"),
        ("t,yaw,pitch", (T, 2 + GYRO[:, :2]), "m", "may be in degrees"),
        ("n,p0,p1,p2,p3,p4,p5", (T, XYZ, RPY), "ur", "followed by the rotation"),
        ("", (XYZ, QUAT), "matrix", "7 numbers"),
        ("", (T, QUAT, XYZ), "m", "line 1: the quaternion's length"),
        ("", (MATRICES.transpose(0, 2, 1).reshape(-1, 16),), "m", "last row"),
        ("", (MATRICES.reshape(-1, 4)[:-1],), "m", "3 of 4 rows"),
        ("", (np.roll(T, 25), XYZ, QUAT), "m", "line 26: the stamps jump back"),
        ("", (np.round(T), XYZ, QUAT), "m", "25 of 30 rows repeat the stamp"),
        ("", (1.40364e18 + 0 * T, XYZ, QUAT), "m", "1.40364e+18 have lost their last digits"),
        (f"{ROS},{ROS.replace('field', 'b')}", (XYZ, QUAT, XYZ, QUAT), "m", "name the same"),
        ("", (T, GYRO, ACCEL / 9.8), "m", "may be in g"),
        ("t,wx [rpm],wy,wz", (T, GYRO), "m", "rad/s or deg/s"),
    ],
)
def test_what_is_ambiguous_is_named(header, columns, convention, words, boresight, tmp_path):
    write(tmp_path, header, *columns)
    result = boresight.json("info", "a.csv", "--convention", convention, status="bad_input")
    assert words in result["reason"]


@pytest.mark.parametrize(
    ("header", "stamp"),
    [
        ("timestamps,", "1800000000250000001"),
        ("time,", "1800000000250.000001"),
        ("sec,nanosec,", "1800000000,250000001"),
        ("Time,header.stamp.secs,header.stamp.nsecs,", "1800000001.5,1800000000,250000001"),
        ("stamp_s,stamp_ns,", "1800000000.250000001,7"),
        (",", "2027-01-15 08:00:00.250000001"),
        ("datetime,", "2027-01-15T16:00:00.250000001+08:00"),
        (None, "2027/1/15 8:00:00.250000001"),
        (None, "1800000000,250000001,odom"),  # From ros2 topic echo --csv.
    ],
)
def test_every_spelling_gives_the_same_stamp(header, stamp, boresight, tmp_path):
    names = header + "x,y,z,qx,qy,qz,qw\n" if header else ""
    (tmp_path / "a.csv").write_text(f"{names}{stamp},1,2,3,0,0,0,1\n")
    result = boresight.json("info", "a.csv")
    assert result["first_stamp_ns"] == 1800000000250000001
    assert result["first_pose"][2] == [0, 0, 1, 3]


def test_ros_2_prints_an_imu_without_a_header(boresight, tmp_path):
    covariance = ",0.0" * 9
    row = f"5,250000000,,0.0,0.0,0.0,1.0{covariance},0.1,0.2,0.3{covariance},0,1,9.8{covariance}"
    (tmp_path / "a.csv").write_text(row)
    result = boresight.json("info", "a.csv")
    assert (result["first_gyro_rad_s"], result["first_accel_m_s2"]) == (
        [0.1, 0.2, 0.3],
        [0, 1, 9.8],
    )


def test_a_list_of_dates_is_a_list_of_stamps(boresight, tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"2027-01-15 08:00:0{i}.5\n" for i in range(5)))
    result = boresight.json("info", "a.txt")
    assert (result["kind"], result["last_stamp_ns"]) == ("stamps", 1800000004500000000)


def test_missing_and_late_rows_are_counted(boresight, tmp_path):
    rows = np.hstack([T, XYZ, QUAT])[[1, 0, *range(2, COUNT)]]
    rows[5, 2], rows[6, 4:] = np.nan, 0
    write(tmp_path, "", rows)
    result = boresight.json("info", "a.csv")
    assert (result["rows"], result["missing"], result["reordered"]) == (COUNT - 2, 2, 1)
    assert_allclose(result["first_pose"], MATRICES[0], atol=1e-12)
    write(tmp_path, "", rows[:, 1:])
    assert boresight.json("info", "a.csv")["rows"] == COUNT


def test_a_gimbal_needs_no_position_and_no_roll(boresight, tmp_path):
    write(tmp_path, "t,yaw [deg],pitch [deg]", T, np.degrees(RPY[:, :0:-1]))
    expected = Rotation.from_euler("ZY", RPY[0, :0:-1]).as_matrix()
    pose = np.array(boresight.json("info", "a.csv")["first_pose"])
    assert_allclose(pose[:3, :3], expected, atol=1e-12)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("", (T, GYRO, ACCEL)),
        ("", (T, ACCEL, GYRO)),
        (
            "Time (s),ax_g,ay_g,az_g,gyro_x_dps,gyro_y_dps,gyro_z_dps",
            (T, ACCEL / 9.80665, np.degrees(GYRO)),
        ),
    ],
)
def test_imu_samples_come_out_in_si_units(header, columns, boresight, tmp_path):
    write(tmp_path, header, *columns)
    boresight.json("convert", "a.csv", "b.csv", "--to", "EuRoC")
    written = np.loadtxt(tmp_path / "b.csv", delimiter=",")
    assert_allclose(written, np.hstack([1e9 * T, GYRO, ACCEL]), atol=1e-12)


def test_a_cloud_with_normals_is_no_trajectory(boresight, tmp_path):
    write(tmp_path, "", XYZ, 0 * T, TURNS.apply([0, 0, 1]))
    assert boresight.json("info", "a.csv")["kind"] == "cloud"


def test_convert_adds_stamps_and_moves(boresight, tmp_path):
    write(tmp_path, "", XYZ, QUAT)
    np.savetxt(tmp_path / "times.txt", T)
    np.savetxt(tmp_path / "pose.txt", MATRICES[3])
    boresight.json("convert", "a.csv", "b.txt", "--to", "tum", status="bad_input")
    boresight.json("convert", "a.csv", "b.txt", "--voxel", 1, status="wrong_usage")
    boresight.json("convert", "a.csv", "b.txt", "--stamps", "times.txt", "--transform", "pose.txt")
    result = boresight.json("info", "b.txt")
    assert result["first_stamp_ns"] == 1000_000_000_000
    assert_allclose(result["last_pose"], MATRICES[3] @ MATRICES[-1], atol=1e-12)
    assert boresight.json("convert", "b.txt", "c.kitti")["left_out"] == "the stamps"


def test_real_files_read_as_their_reference_says(boresight, data):
    reference = json.loads((data / "formats/reference.json").read_text())
    files = reference.get("files", reference)
    names = [name for name in files if name.startswith("trajectories/")]
    assert len(names) >= 7
    for name in names:
        expected, result = files[name], boresight.json("info", data / "formats" / name)
        for key in ("rows", "first_stamp_ns", "last_stamp_ns"):
            assert result.get(key) == expected.get(key), (name, key)
        if "first_gyro" in expected:
            assert result["first_gyro_rad_s"] == expected["first_gyro"]
            assert result["first_accel_m_s2"] == expected["first_accel"]
        if "path_length" in expected:
            last = np.array(result["last_pose"])
            turn = Rotation.from_quat(expected["last_quaternion_xyzw"])
            assert_allclose(result["path_length_m"], expected["path_length"])
            assert_allclose(last[:3, 3], expected["last_position"])
            assert_allclose(last[:3, :3], turn.as_matrix(), atol=1e-6)
