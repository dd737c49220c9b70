"""`check` on files, from the command line and from Python."""

import numpy as np
import pytest

import boresight


def states(result):
    return {sensor["name"]: sensor["state"] for sensor in result["sensors"]}


@pytest.fixture
def made(program):
    return program.json("simulate", "check", "-o", "sim", "--duration", 6, "--clean")


def test_a_slip_is_named_and_corrected(program):
    made = program.json("simulate", "check", "-o", "sim", "--fault", "clock", "--duration", 18)
    result = program.json(
        "check",
        made["recording"],
        "--rig",
        made["rig"],
        "--matches",
        made["matches"],
        "-o",
        "new.yaml",
        "--report",
        "page.html",
        status="inconsistent",
    )
    assert [name for name, state in states(result).items() if state != "holds"] == ["marker"]
    old, new = (boresight.read_rig(program.folder / name) for name in (made["rig"], "new.yaml"))
    slip_s = new.time_offset("imu", "marker")[0] - old.time_offset("imu", "marker")[0]
    assert slip_s == pytest.approx(0.005, abs=5e-4)
    assert "DRIFTED by +" in (program.folder / "page.html").read_text()


def test_what_is_not_watched_is_not_called_fine(program, made):
    arguments = "check", made["recording"], "--rig", made["rig"], "-o", "new.yaml"
    result = program.json(*arguments, status="underdetermined")
    assert "nothing is tested of cam1, cam2" in result["reason"]
    assert not result["corrected"]
    assert not (program.folder / "new.yaml").exists()
    with pytest.raises(boresight.NotTrustworthy, match="cam1, cam2"):
        boresight.check(
            program.folder / made["recording"], boresight.read_rig(program.folder / made["rig"])
        )


def test_tables_of_matches(program, made):
    def check(text, status):
        (program.folder / "m.csv").write_text(text)
        return program.json("check", "--matches", "m.csv", "--rig", made["rig"], status=status)

    text = (program.folder / made["matches"]).read_text()
    numbered = (
        text.replace(",cam0,", ",0,").replace(",cam2,", ",2,").replace(",", ";").replace(".", ",")
    )
    assert (
        check(numbered, "underdetermined")["sensors"] == check(text, "underdetermined")["sensors"]
    )
    assert "has no camera 'imu'" in check(text.replace(",cam1,", ",imu,"), "bad_input")["reason"]
    assert "camera_a" in check("t,u_a,v_a,u_b,v_b\n1,2,3,4,5\n", "bad_input")["reason"]


def test_live_matches_show_a_turned_camera(program, made):
    rig = boresight.read_rig(program.folder / made["rig"])
    monitor, random = boresight.Monitor(rig), np.random.default_rng(1)
    b_from_a = rig.transform("cam1", "cam0")
    knock = boresight.rotation_from_vector([0, 0, 0.01])
    for frame in range(60):
        points = random.uniform([-1, -0.7, 2], [1, 0.7, 5], (50, 3))
        seen = (points @ b_from_a[:3, :3].T + b_from_a[:3, 3]) @ knock
        pixels = rig.camera("cam0").project(points), rig.camera("cam1").project(seen)
        monitor.add_matches("cam0", "cam1", frame * 10**8, *random.normal(pixels, 0.3))
    assert monitor.result().status == "inconsistent"
    found = monitor.corrected("cam1").transform("cam1", "cam0")[:3, :3]
    assert found == pytest.approx(knock.T @ b_from_a[:3, :3], abs=2e-3)
    with pytest.raises(ValueError, match="no sensor 'lidar'"):
        monitor.add_scan("lidar", 0, points)


@pytest.mark.parametrize(("knock_rad", "slip_ns"), [(0, 0), (0.017, 0), (0, 5_000_000)])
def test_real_motion(data, knock_rad, slip_ns):
    """The makers aligned the two sensors to about 0.1 degree and 1 ms."""
    imu = boresight.read_imu(data / "motion/tumvi_room4/imu.csv")
    mocap = boresight.read_trajectory(data / "motion/tumvi_room4/mocap.csv")
    rig = boresight.Rig()
    rig.set_mount("imu", "marker", np.eye(4), np.eye(6) * 1e-6)
    rig.set_time_offset("imu", "marker", 0.001, 2e-4)
    monitor, knock = boresight.Monitor(rig), boresight.rotation_from_vector([0, knock_rad, 0])
    ends, start = np.searchsorted(imu.stamps_ns, mocap.stamps_ns), 0
    for i, (stamp_ns, pose, end) in enumerate(zip(mocap.stamps_ns, mocap.poses, ends, strict=True)):
        for k in range(start, end):
            monitor.add_gyro("imu", imu.stamps_ns[k], imu.gyro_rad_s[k])
        start, is_late = end, i > len(ends) // 2
        rotation = pose[:3, :3] @ knock if is_late else pose[:3, :3]
        monitor.add_pose("marker", stamp_ns + is_late * slip_ns, rotation)
    result = monitor.result()
    rotation, _, clock = result.sensors[1].findings
    assert (rotation.state == "suspect", clock.state == "suspect") == (knock_rad > 0, slip_ns > 0)
    assert 20 < result.first_alarm_s < 30 if knock_rad or slip_ns else result.status == "ok"
