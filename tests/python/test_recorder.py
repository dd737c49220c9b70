"""What the Recorder writes: read by rosbags and mcap, and by the commands as RECORDING:/topic."""

import struct
import zlib

import bags
import cv2
import numpy as np
import pytest
from bags import START_NS
from mcap.reader import NonSeekingReader, make_reader
from mcap_ros2.decoder import DecoderFactory
from numpy.testing import assert_allclose, assert_array_equal
from rosbags.highlevel import AnyReader

import boresight

RANDOM = np.random.default_rng(1)
PIXELS = RANDOM.integers(0, 2**16, (500, 400, 3)).astype("u2")  # More than a chunk.
CLOUD = boresight.Cloud(RANDOM.normal(size=(6, 3)), {"ring": np.arange(6, dtype="u2")}, grid_rows=2)
CAMERA = boresight.Camera(
    [[300, 0, 160], [0, 300, 120], [0, 0, 1]], [-0.1, 0.01, 0, 0, 0], image_size=(320, 240)
)


def pose(position, turn=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = boresight.rotation_from_vector(turn), position
    return matrix


MOUNT = pose([0.1, 0.2, 0.3], [0, 0, np.pi / 2])


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    path = tmp_path_factory.mktemp("recorded") / "run.mcap"
    rig = boresight.Rig()
    rig.set_camera("front cam", CAMERA)
    rig.set_mount("body", "front cam", MOUNT)
    stamps = START_NS + 10**8 * np.arange(10)
    with boresight.Recorder(path) as out:
        out.rig(rig, START_NS)
        out.trajectory(boresight.Trajectory([pose([i, 0, 0]) for i in range(10)], stamps))
        out.imu("/imu", START_NS, [1, 2, 3], [4, 5, 6], frame="imu")
        out.image("/front_cam/image", START_NS, PIXELS)
        out.pose("/fix", START_NS, MOUNT, np.diag([1.0, 2, 3, 4, 5, 6]))
        out.odometry("/odom", START_NS, MOUNT, [1, 2, 3, 4, 5, 6])
        for i, stamp in enumerate(stamps[[0, 5, 5]]):
            out.cloud("/points", stamp, CLOUD if i == 0 else CLOUD[:i])
    return path


def read_with_rosbags(path):
    """By the standard definitions, which those in the file must equal."""
    with AnyReader([path]) as reader:
        for kind in {connection.msgtype for connection in reader.connections}:
            assert reader.typestore.hash_rihs01(kind) == bags.ROS2.hash_rihs01(kind)
        return [
            (c.topic, bags.ROS2.deserialize_cdr(raw, c.msgtype)) for c, _, raw in reader.messages()
        ]


def read_with_mcap(path):
    with open(path, "rb") as file:
        streamed = list(NonSeekingReader(file, validate_crcs=True).iter_messages())
        file.seek(0)
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        assert reader.get_summary().statistics.message_count == len(streamed)
        return [(m.channel.topic, m.decoded_message) for m in reader.iter_decoded_messages()]


@pytest.mark.parametrize("read", [read_with_rosbags, read_with_mcap])
def test_others_read_it(read, everything):
    messages = read(everything)
    assert len(messages) == 30
    first = dict(reversed(messages))
    imu = first["/imu"]
    assert imu.header.stamp.sec * 10**9 + imu.header.stamp.nanosec == START_NS
    assert (imu.header.frame_id, imu.angular_velocity.y, imu.linear_acceleration.z) == ("imu", 2, 6)
    image = first["/front_cam/image"]
    assert (image.encoding, image.step, bytes(image.data)) == ("rgb16", 2400, PIXELS.tobytes())
    lens = first["/front_cam/camera_info"]
    assert (lens.distortion_model, lens.d[0], lens.k[2], lens.height) == (
        "plumb_bob",
        -0.1,
        160,
        240,
    )
    [mount] = first["/tf_static"].transforms
    assert (mount.header.frame_id, mount.child_frame_id) == ("body", "front cam")
    assert mount.transform.rotation.z == pytest.approx(0.5**0.5)
    assert [step.pose.position.x for step in first["/body/path"].poses] == list(range(10))
    assert (first["/fix"].pose.covariance[7], first["/odom"].twist.twist.angular.x) == (2, 4)
    cloud = first["/points"]
    assert (cloud.height, cloud.width, cloud.fields[3].offset) == (2, 3, 12)
    points = np.frombuffer(bytes(cloud.data), [("xyz", "f4", 3), ("ring", "u2")])
    assert_array_equal(points["xyz"], CLOUD.points.astype("f4"))
    assert_array_equal(points["ring"], range(6))


def test_the_summary_has_its_checksum(everything):
    whole = everything.read_bytes()
    start, _, crc = struct.unpack("<QQI", whole[-28:-8])
    assert crc == zlib.crc32(whole[start:-12])


def test_readers_take_a_topic(everything):
    assert_array_equal(boresight.read_image(everything), PIXELS)
    assert_array_equal(boresight.read_camera(everything).matrix, CAMERA.matrix)
    assert boresight.read_rig(everything).sensors["front cam"].topic == "/front_cam/image"
    assert [len(boresight.read_cloud(f"{everything}:/points@{at}")) for at in (0, 2, "0.3s")] == [
        6,
        2,
        1,
    ]
    with pytest.warns(boresight.ReadWarning, match="the first of 3 messages"):
        boresight.read_cloud(everything)

    body = boresight.read_trajectory(f"{everything}:/body/pose")
    expected = {
        "/body/path": body.poses,
        "/tf": body.poses,
        "/tf:world.front cam": body.poses @ MOUNT,
        "/tf:front cam.world": np.linalg.inv(body.poses @ MOUNT),
    }
    for topic, poses in expected.items():
        found = boresight.read_trajectory(f"{everything}:{topic}")
        assert_allclose(found.poses, poses, atol=1e-12)
        assert_array_equal(found.stamps_ns, body.stamps_ns)


def test_tf_interpolates_the_slower_link(tmp_path):
    with boresight.Recorder(tmp_path / "a.mcap") as out:
        for t in range(1, 41):
            out.transform("/tf", t * 10**7, pose([0, t, 0]), frame="odom", child="base")
            if t % 10 == 0:
                out.transform("/tf", t * 10**7, pose([t, 0, 0]), frame="/map", child="/odom")
    found = boresight.read_trajectory(tmp_path / "a.mcap:/tf:map.base")
    assert_allclose(found.poses[:, :3, 3], [[t, t, 0] for t in range(10, 41)])
    with pytest.raises(ValueError, match=r"Its links are odom\.base, map\.odom"):
        boresight.read_trajectory(tmp_path / "a.mcap")


@pytest.mark.parametrize(
    ("topic", "cause"),
    [
        (
            "",
            "6 topics have poses; add a colon and one of /body/path, /body/pose, /fix, /odom, /tf",
        ),
        (":/nope", "no topic /nope; choose from /body/path, /body/pose, /fix, /odom, /tf"),
        (":/points", "/points holds sensor_msgs/msg/PointCloud2, not poses; choose from /body"),
        (":/odom@3", "the whole topic is needed"),
        (":/odom:a.b", "only tf takes frames"),
        (":/tf:world.moon", "no such two frames"),
    ],
)
def test_a_wrong_topic_lists_those_that_fit(topic, cause, everything):
    with pytest.raises(ValueError, match=cause):
        boresight.read_trajectory(f"{everything}{topic}")


def test_it_is_written_whole_or_not_at_all(tmp_path):
    wide = boresight.Camera(CAMERA.matrix, [0.5, 1], model="eucm")
    faults = {
        "stamps from 0": lambda out: out.imu("/imu", -1, [0, 0, 0]),
        "UTF-8": lambda out: out.imu(b"/\xff", 0, [0, 0, 0]),
        "no name for this lens": lambda out: out.camera("/lens", 0, wide),
    }
    for cause, fault in faults.items():
        with pytest.raises(ValueError, match=cause), boresight.Recorder(tmp_path / "a.mcap") as out:
            fault(out)
        with pytest.raises(ValueError, match="closed"):
            fault(out)
    assert list(tmp_path.iterdir()) == []


def test_convert(everything, program, tmp_path):
    assert program.json("convert", everything, "scans", "--topic", "/points")["files"] == 3
    later = START_NS + 5 * 10**8
    names = [f"{START_NS}.pcd", f"{later}.pcd", f"{later}_2.pcd"]
    assert sorted(path.name for path in (tmp_path / "scans").iterdir()) == names
    assert "first of 3" in program.json("convert", f"{everything}:/points", "a.ply")["warnings"][0]
    program.json("convert", everything, "a.png", "--topic", "/front_cam/image")
    assert_array_equal(boresight.read_image(tmp_path / "a.png"), PIXELS)

    for topic, file in {"/body/pose": "a.txt", "/imu": "a.csv", "/tf_static": "a.yaml"}.items():
        program.json("convert", everything, file, "--topic", topic)
        program.json("convert", file, "again.mcap")
        assert topic in dict(read_with_rosbags(tmp_path / "again.mcap"))
    assert_allclose(
        boresight.read_rig(tmp_path / "again.mcap").transform("body", "front cam"),
        MOUNT,
        atol=1e-12,
    )

    program.json("convert", "again.mcap:/tf_static", "again.mcap", status="wrong_usage")
    program.json("convert", "a.txt", "b.txt", "--topic", "/a", status="wrong_usage")
    assert (
        "/imu, /odom" in program.json("convert", everything, "b.txt", status="bad_input")["reason"]
    )


def test_commands_warn_of_a_cut(everything, program, tmp_path):
    (tmp_path / "cut.mcap").write_bytes(everything.read_bytes()[:-3000])
    for path in ("cut.mcap", "cut.mcap:/imu", "cut.mcap:/front_cam/image"):
        assert "cut off" in program.json("info", path)["warnings"][0]


def test_topics_with_near_stamps_calibrate_as_their_folders_do(program, tmp_path):
    made = program.json("simulate", "cameras", "-o", "sim")
    folders = sorted(path for path in (tmp_path / "sim").iterdir() if path.is_dir())
    with boresight.Recorder(tmp_path / "a.mcap") as out:
        for camera, folder in enumerate(folders):
            for i, file in enumerate(sorted(folder.iterdir()), 1):
                stamp_ns = i * 10**8 + camera * (-1) ** i * 300_000
                out.image(f"/cam{camera}/image", stamp_ns, boresight.read_image(file))
    topics, board = ["a.mcap:/cam0", "a.mcap:/cam1"], ["--board", made["board"]]
    found, expected = (program.json("calibrate", "cameras", *x, *board) for x in (topics, folders))
    assert found["rms_px"] == expected["rms_px"]
    assert found["cameras"][1]["camera_from_first"] == expected["cameras"][1]["camera_from_first"]
    names = [image["name"] for image in program.json("detect", topics[1], *board)["images"]]
    assert names[:2] == ["99700000", "200300000"]

    for camera, folder in enumerate(folders):  # As EuRoC lays them out.
        files = sorted(folder.iterdir())
        (folder / "data").mkdir()
        for i, file in enumerate(files):
            file.rename(folder / f"data/{17 * 10**17 + i * 10**8 + camera * 300_000}{file.suffix}")
    program.json("detect", *folders, *board, "-o", "corners.csv")
    size = "{width}x{height}".format(**found["cameras"][0])
    for views in (folders, ["--corners", "corners.csv", "--image-size", size]):
        (_, second) = program.json("calibrate", "cameras", *views, *board)["cameras"]
        assert second["shared_views"] == found["cameras"][1]["shared_views"]
    (alone,) = program.json("calibrate", "cameras", folders[1] / "data", *board)["cameras"]
    assert alone["name"] == folders[1].name


def test_a_topics_partial_views_learn_the_layout_from_its_whole_ones(program, tmp_path):
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    whole = cv2.aruco.CharucoBoard((7, 6), 30, 22, markers).generateImage((480, 420), marginSize=30)
    part = whole[:, 220:]
    with boresight.Recorder(tmp_path / "a.mcap") as out:
        for stamp_ns, image in enumerate([whole, 0 * whole, part], 1):
            out.image("/image", stamp_ns, image)
    board = ("--board", "charuco:7x6:30mm:22mm:4x4_50")
    assert ":legacy" in program.json("detect", "a.mcap:@2", *board, status="inconsistent")["reason"]
    images = program.json("detect", "a.mcap", *board)["images"]
    assert [image["corners"] for image in images] == [30, 0, 15]


def test_the_only_imu_needs_no_topic(program, tmp_path):
    with boresight.Recorder(tmp_path / "a.mcap") as out:
        out.pose("/odom", 0, np.eye(4), frame="map")
        for i in range(200):
            out.imu("/imu", i * 10**7, RANDOM.normal(0, 1e-3, 3), [0, 0, 9.8], frame="imu")
    expected = program.run("calibrate", "imu-noise", "a.mcap:/imu")
    assert program.run("calibrate", "imu-noise", "a.mcap").stderr == expected.stderr


def test_sync_stamps_pairs_the_header_with_the_log_time(program, tmp_path):
    stamps = [10**9 + round(i * 5e6 / (1 + 40e-6)) for i in range(400)]
    bags.write(tmp_path / "a.bag", [("/imu", bags.imu(stamp)) for stamp in stamps])
    assert abs(program.json("sync", "stamps", "a.bag:/imu")["skew_ppm"]) == pytest.approx(
        40, abs=0.1
    )


def test_undistort_takes_whole_topics(program, tmp_path):
    pictures = RANDOM.integers(0, 256, (3, 240, 320)).astype("u1")
    with boresight.Recorder(tmp_path / "a.mcap") as out:
        out.camera("/left/camera_info", 0, CAMERA)
        for i, picture in enumerate(pictures):
            out.image("/left/image", i + 1, picture)
    program.json("undistort", "a.mcap:/left", "--camera", "a.mcap", "-o", "out")
    program.json("undistort", "a.mcap:/left@2", "--camera", "a.mcap", "-o", "one.png")
    for name, picture in zip(("out/1", "out/2", "one"), pictures, strict=True):
        expected = boresight.undistort(picture, CAMERA)
        assert_array_equal(boresight.read_image(tmp_path / f"{name}.png"), expected)


@pytest.mark.parametrize(("command", "options"), [("pose", ["--tag-size", 0.16]), ("track", [])])
def test_poses_and_tracks_are_written_as_their_tables_are(command, options, program, tmp_path):
    program.json("simulate", command, "-o", ".")
    for output in ("out.csv", "out.mcap"):
        program.json(
            command, "sim-corners.csv", "--camera", "sim-camera.yaml", *options, "-o", output
        )
    table = np.genfromtxt(tmp_path / "out.csv", delimiter=",", names=True)
    table = table[np.isfinite(table["x"])]
    messages = read_with_rosbags(tmp_path / "out.mcap")
    shifts = [m.transforms[0].transform.translation for topic, m in messages if topic == "/tf"]
    assert_array_equal([(s.x, s.y, s.z) for s in shifts], table[["x", "y", "z"]].tolist())
    assert sum(topic.endswith("/pose") for topic, _ in messages) == len(table) > 10
    assert any(topic.endswith("/odom") for topic, _ in messages) == (command == "track")
