"""Containers: real recordings, every compression, and those that are cut off or damaged."""

import json
import pickle
import shutil
import sqlite3
import struct
import warnings

import bags
import mcap.writer
import numpy as np
import pytest
from bags import START_NS
from numpy.testing import assert_allclose, assert_array_equal

import boresight

STEP_NS = 5_000_000
CONTAINERS = [
    ("a.bag", None),
    ("a.bag", "BZ2"),
    ("a.bag", "LZ4"),
    ("sqlite", None),
    ("sqlite", "FILE"),
    ("sqlite", "MESSAGE"),
    ("mcap", None),
    ("mcap", "FILE"),
    ("mcap", "MESSAGE"),
    ("mcap", "STORAGE"),
]


def samples(count=100):
    return [("/imu", bags.imu(START_NS + i * STEP_NS, (i, 1, 2))) for i in range(count)]


def turns(path):
    return [message.decode().gyro_rad_s[0] for message in boresight.Recording(path).messages()]


def described(message):
    """The keys of the reference that a decoded message gives."""
    value, kind = message.decode(), message.topic.kind
    found = {"header_stamp_ns": message.stamp_ns, "frame_id": message.frame}
    if kind == "transforms":
        found |= {"transforms": len(value), "child_frame_id": value[0].child}
        value = value[0]
    if kind in ("pose", "transforms"):
        return found | {"position": value.position_m, "quaternion_xyzw": value.rotation}
    if kind == "imu":
        return found | {"gyro": value.gyro_rad_s, "accel": value.accel_m_s2}
    if kind == "image":
        size = {"height": value.shape[0], "width": value.shape[1], "bits": 8 * value.itemsize}
        return found | size | {"mean": value.mean()}
    if kind == "camera":
        matrix = value.matrix[[0, 1, 0, 1], [0, 1, 2, 2]]
        lens = {"distortion": value.distortion, "size": value.image_size}
        return found | lens | {"fx_fy_cx_cy": matrix}
    points = value.points.astype(float)
    found |= {"points": len(points), "finite": np.isfinite(points).all(axis=1).sum()}
    found |= {"centroid": points.mean(axis=0), "first_finite": points[0]}
    return found | {"fields": ["x", "y", "z", *value.fields]}


def assert_first_message(message, expected):
    found = described(message)
    for key in expected.keys() - {"format", "encoding", "step", "point_step", "model"}:
        if key == "mean":
            assert found[key] == pytest.approx(expected[key], abs=0.01)
        elif key == "centroid":
            assert_allclose(found[key], expected[key], atol=1e-12)
        else:
            assert_array_equal(found[key], expected[key], key)


def test_real_recordings_give_their_reference(data, program):
    reference = json.loads((data / "formats/reference.json").read_text())
    names = [name for name, about in reference.items() if "topics" in about]
    assert len(names) == 17
    for name in names:
        expected, path = reference[name]["topics"], data / "formats" / name
        listed = program.json("info", path)["topics"]
        assert listed.keys() == expected.keys(), name
        messages = list(boresight.Recording(path).messages())
        assert np.all(np.diff([message.log_ns for message in messages]) >= 0)
        for topic, about in expected.items():
            own = [message for message in messages if message.topic.name == topic]
            assert listed[topic]["type"] == about["type"], name
            assert listed[topic]["count"] == len(own) == about["count"]
            assert (own[0].log_ns, own[-1].log_ns) == (about["first_log_ns"], about["last_log_ns"])
            if about.get("first"):
                assert_first_message(own[0], about["first"])


def test_mcap_conformance_files(data):
    reference = json.loads((data / "formats/reference.json").read_text())
    files = {name: about["channels"] for name, about in reference.items() if "channels" in about}
    assert len(files) == 5
    for name, channels in files.items():
        recording = boresight.Recording(data / "formats" / name)
        assert list(recording.topics) == [channel["topic"] for channel in channels]
        for channel in channels:
            topic = recording.topics[channel["topic"]]
            assert (topic.encoding, topic.message_count) == (channel["encoding"], channel["count"])
            assert [m.log_ns for m in recording.messages(topic.name)] == sorted(channel["log_ns"])


@pytest.mark.parametrize(("name", "compression"), CONTAINERS)
def test_every_container_and_compression(name, compression, tmp_path, monkeypatch):
    path = bags.write(tmp_path / name, samples(), compression=compression)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    before = sorted(tmp_path.rglob("*"))
    assert turns(path) == list(range(100))
    assert_array_equal(
        boresight.read_imu(f"{path}:/imu").stamps_ns[:2], [START_NS, START_NS + STEP_NS]
    )
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(("name", "compression"), CONTAINERS[:4] + CONTAINERS[5:7])
def test_a_cut_gives_a_true_beginning_and_a_warning(name, compression, tmp_path):
    path = bags.write(tmp_path / name, samples(300), compression=compression)
    file = path if path.is_file() else next(path.glob(f"{name}.*"))
    whole, counts = file.read_bytes(), []
    for share in (0.999, 0.9, 0.777, 0.65):
        file.write_bytes(whole[: int(share * len(whole))])
        with pytest.warns(boresight.ReadWarning, match="cut off"):
            found = turns(path)
        assert found == list(range(len(found)))
        counts.append(len(found))
    assert counts == sorted(counts, reverse=True)
    assert counts[0] > 250
    assert counts[-1] < 300


def test_a_ros1_bag_that_was_never_closed(tmp_path):
    whole = bags.write(tmp_path / "a.bag", samples()).read_bytes()
    at = whole.index(b"index_pos=") + 10
    (index_start,) = struct.unpack_from("<Q", whole, at)
    active = whole[:at] + bytes(8) + whole[at + 8 : index_start] + bytes(5000)
    (tmp_path / "a.bag.active").write_bytes(active)
    with pytest.warns(boresight.ReadWarning, match="leaves out 5000 bytes"):
        assert turns(tmp_path / "a.bag.active") == list(range(100))


def test_a_database_whose_last_messages_lie_in_its_log(tmp_path):
    made = bags.write(tmp_path / "live", samples(10)) / "live.db3"
    (made.parent / "metadata.yaml").unlink()
    file = made.rename(made.with_name("100% #1?.db3"))
    database = sqlite3.connect(file, isolation_level=None)
    database.execute("PRAGMA journal_mode=WAL")
    database.execute(
        "INSERT INTO messages SELECT id + 10, 1, timestamp + 50000000, data FROM messages"
    )
    shutil.copytree(file.parent, tmp_path / "died")
    database.close()
    assert turns(tmp_path / "died") == turns(file) == 2 * list(range(10))


def write_mcap(path, encoding="cdr", times=range(50), **options):
    with open(path, "wb") as file:
        writer = mcap.writer.Writer(file, **{"chunk_size": 2000} | options)
        writer.start()
        schema = writer.register_schema("sensor_msgs/msg/Imu", "ros2msg", b"")
        channel = writer.register_channel("/imu", encoding, schema)
        for time in times:
            message = bags.imu(time + 1, (time, 0, 0))
            data = bytes(bags.ROS2.serialize_cdr(message, message.__msgtype__))
            writer.add_message(channel, int(time), data, 0)
        writer.add_attachment(0, 0, "notes", "text/plain", b"passed over")
        writer.finish()
    return path


@pytest.mark.parametrize(
    "options",
    [
        {"compression": mcap.writer.CompressionType.LZ4},
        {"use_chunking": False},
        {"use_statistics": False},
        {"index_types": mcap.writer.IndexType.NONE},
        {"index_types": mcap.writer.IndexType.CHUNK},
        {"repeat_channels": False, "repeat_schemas": False},
    ],
)
def test_mcap_in_any_order_and_with_any_part_of_its_index(options, tmp_path):
    times = np.random.default_rng(1).permutation(50).tolist()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert turns(write_mcap(tmp_path / "a.mcap", times=times, **options)) == list(range(50))


def test_damage_is_refused_with_its_byte(tmp_path):
    path = write_mcap(tmp_path / "a.mcap", compression=mcap.writer.CompressionType.NONE)
    path.write_bytes(path.read_bytes().replace(struct.pack("<d", 9.8), struct.pack("<d", 9.9), 1))
    with pytest.raises(ValueError, match=r"damaged at byte \d+: a chunk fails its checksum"):
        turns(path)


@pytest.mark.parametrize("claim", [2**29, 2**40])
def test_a_size_is_checked_before_it_is_believed(claim, tmp_path):
    whole = write_mcap(tmp_path / "a.mcap").read_bytes()
    at = whole.index(b"\x04\0\0\0zstd") - 12
    (tmp_path / "a.mcap").write_bytes(whole[:at] + struct.pack("<Q", claim) + whole[at + 8 :])
    with pytest.raises(ValueError, match=r"stated size|over 1 GiB"):
        turns(tmp_path / "a.mcap")


def test_another_encoding_is_listed_and_refused_by_name(tmp_path):
    path = write_mcap(tmp_path / "a.mcap", "protobuf")
    assert boresight.Recording(path).topics["/imu"][2:] == ("protobuf", "other", 50)
    for read in (turns, lambda path: boresight.read_imu(f"{path}:/imu")):
        with pytest.raises(ValueError, match='encoded as "protobuf"'):
            read(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"hello", "does not start as"), (b"#ROSBAG V1.2\n", "version 2.0")],
)
def test_what_is_no_recording(content, cause, tmp_path):
    (tmp_path / "a.bag").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        boresight.Recording(tmp_path / "a.bag")
    with pytest.raises(FileNotFoundError):
        boresight.read_cloud(tmp_path / "b.bag:/points")


def test_split_recordings(tmp_path):
    for part in range(11):
        write_mcap(tmp_path / f"run_{part}.mcap", times=range(3 * part, 3 * part + 3))
    assert turns(tmp_path) == list(range(33))

    (tmp_path / "run_11.mcap").touch()
    (tmp_path / "run_1.mcap").unlink()
    with pytest.warns(boresight.ReadWarning, match="between run_0.mcap and run_2.mcap.*cut off"):
        assert len(turns(tmp_path)) == 30
    write_mcap(tmp_path / "other.mcap")
    with pytest.raises(ValueError, match="several recordings"):
        turns(tmp_path)

    listing = "rosbag2_bagfile_information:\n  relative_file_paths: [old/run_0.mcap, {}]\n"
    (tmp_path / "metadata.yaml").write_text(listing.format("run_2.mcap"))
    assert turns(tmp_path) == turns(tmp_path / "metadata.yaml") == [0, 1, 2, 6, 7, 8]
    (tmp_path / "metadata.yaml").write_text(listing.format("run_1.mcap"))
    with pytest.raises(ValueError, match=r"run_1\.mcap is missing"):
        turns(tmp_path)


EUROC_CAMERA = """sensor_type: camera
T_BS: {cols: 4, rows: 4, data: [1, 0, 0, 0.1, 0, 1, 0, 0.2, 0, 0, 1, 0.3, 0, 0, 0, 1]}
resolution: [8, 6]
camera_model: pinhole
intrinsics: [45, 46, 4, 3]
distortion_model: radial-tangential
distortion_coefficients: [-0.2, 0.07, 0, 0]
"""
EUROC_TABLES = {
    "cam1": ("filename", "{}.png"),
    "imu0": (
        ",".join(f"{name}_RS_S_{axis}" for name in "wa" for axis in "xyz"),
        "0.1,0.2,0.3,0,0,9.8",
    ),
    "leica0": ("p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m]", "1,2,3"),
    "vicon0": ("p_RS_R_x,p_RS_R_y,p_RS_R_z,q_RS_w,q_RS_x,q_RS_y,q_RS_z", "1,2,3,1,0,0,0"),
}


def test_a_euroc_folder(tmp_path, program):
    stamps = [START_NS + i * STEP_NS for i in range(5)]
    for name, (heading, row) in EUROC_TABLES.items():
        (tmp_path / "mav0" / name / "data").mkdir(parents=True)
        rows = [f"#timestamp [ns],{heading}", *(f"{t},{row.format(t)}" for t in stamps)]
        (tmp_path / "mav0" / name / "data.csv").write_text("\r\n".join(rows))
    (tmp_path / "mav0/cam1/sensor.yaml").write_text(EUROC_CAMERA)
    for i, stamp in enumerate(stamps):
        boresight.write_image(tmp_path / f"mav0/cam1/data/{stamp}.png", np.full((6, 8), i, "u1"))

    recording = boresight.Recording(tmp_path)
    assert {topic.name: topic.kind for topic in recording.topics.values()} == {
        "/cam1/camera_info": "camera",
        "/cam1/image_raw": "image",
        "/imu0": "imu",
        "/leica0": "other",
        "/tf_static": "transforms",
        "/vicon0": "pose",
    }
    assert len(list(recording.messages())) == 22
    assert [m.stamp_ns for m in recording.messages("/cam1/image_raw")] == stamps
    assert boresight.read_image(f"{tmp_path}:/cam1@3").max() == 3
    assert_array_equal(boresight.read_imu(tmp_path / "mav0:/imu0").gyro_rad_s[4], [0.1, 0.2, 0.3])
    assert_array_equal(boresight.read_trajectory(f"{tmp_path}:/vicon0").poses[0, :3, 3], [1, 2, 3])
    assert_allclose(boresight.read_rig(tmp_path).transform("body", "cam1")[:3, 3], [0.1, 0.2, 0.3])
    for command in (["convert"], ["undistort", "--camera", ".", "-o"]):
        words = [command[0], ".:/cam1/image_raw", *command[1:], "mav0/cam1/data"]
        assert "is an input" in program.json(*words, status="wrong_usage")["reason"]


def test_iterations_run_side_by_side_and_messages_outlast_them(tmp_path):
    with boresight.Recording(write_mcap(tmp_path / "12:30:00.mcap")) as recording:
        pairs = list(zip(recording.messages(), recording.messages("imu"), strict=True))
        assert pickle.loads(pickle.dumps(recording)).topics == recording.topics
    del recording
    assert [(a.index, b.stamp_ns) for a, b in pairs] == [(i, i + 1) for i in range(50)]
    assert len(boresight.read_imu(tmp_path / "12:30:00.mcap:/imu").stamps_ns) == 50
