"""Decoding messages beside rosbags, mcap and OpenCV, and the memory that streaming 2 GB takes."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from harness import best_cpu_s, duration, print_table
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

import boresight

SAMPLES = 20_000
IMU = "sensor_msgs/msg/Imu"
IMAGE = "sensor_msgs/msg/Image"
START_NS = 1_700_000_000_000_000_000
CONTAINERS = {
    "MCAP, zstd": ("MCAP", "STORAGE"),
    "sqlite3": ("SQLITE3", None),
    "ROS 1": (None, None),
    "ROS 1, lz4": (None, "LZ4"),
}
ENCODINGS = {
    "bgr8": (np.uint8, (3,), cv2.COLOR_BGR2RGB),
    "bayer_rggb8": (np.uint8, (), cv2.COLOR_BayerRGGB2RGB),
    "bayer_rggb16": (np.uint16, (), cv2.COLOR_BayerRGGB2RGB),
    "yuv422": (np.uint8, (2,), cv2.COLOR_YUV2RGB_UYVY),
}
STREAM = """
import sys, time, boresight
messages = boresight.Recording(sys.argv[1]).messages()
count = sum(message.decode() is not None for message in messages)
peak_kb = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(count, peak_kb, time.process_time())
"""


def imu_messages(folder: Path) -> list[tuple[int, bytes]]:
    readings = np.random.default_rng(1).normal([0, 0, 0, 0, 0, 9.8], 0.1, (SAMPLES, 6))
    with boresight.Recorder(folder / "imu.mcap") as out:
        for i, row in enumerate(readings):
            out.imu("/imu", START_NS + 5_000_000 * i, row[:3], row[3:], frame="imu")
    return [(m.log_ns, m.data) for m in boresight.Recording(folder / "imu.mcap").messages()]


def write_with_rosbags(name: str, messages: list[tuple[int, bytes]], folder: Path) -> Path:
    storage, compression = CONTAINERS[name]
    ros2 = get_typestore(Stores.ROS2_HUMBLE)
    path = folder / (storage or f"{compression}.bag")
    if storage:
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
        if compression:
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    else:
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    with writer:
        store = ros2 if storage else get_typestore(Stores.ROS1_NOETIC)
        connection = writer.add_connection("/imu", IMU, typestore=store)
        for log_ns, data in messages:
            writer.write(connection, log_ns, data if storage else ros2.cdr_to_ros1(data, IMU))
    return path


def in_bulk(path: Path) -> Any:
    return boresight.read_imu(f"{path}:/imu").gyro_rad_s[-1, 0]


def one_by_one(path: Path) -> Any:
    for message in boresight.Recording(path).messages("/imu"):
        _, sample = message.stamp_ns, message.decode()
    return sample.gyro_rad_s[0]


def with_rosbags(reader: Any) -> Any:
    """Opening is left out, as it compiles the message types."""
    for connection, _, data in reader.messages():
        sample = reader.deserialize(data, connection.msgtype)
    return sample.angular_velocity.x


def with_mcap(path: Path) -> Any:
    with next(path.glob("*.mcap")).open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        for message in reader.iter_decoded_messages():
            sample = message.decoded_message
    return sample.angular_velocity.x


def measure(name: str, path: Path) -> list[str]:
    with AnyReader([path]) as reader:
        assert in_bulk(path) == one_by_one(path) == with_rosbags(reader)
        peer_s = best_cpu_s(partial(with_rosbags, reader), 3)
    row = [name, duration(peer_s / SAMPLES)]
    row += [duration(best_cpu_s(partial(with_mcap, path), 1) / SAMPLES) if "MCAP" in name else ""]
    for read in (in_bulk, one_by_one):
        ours_s = best_cpu_s(partial(read, path))
        row += [duration(ours_s / SAMPLES), f"{peer_s / ours_s:.1f}x"]
    return row


def decode_colour(encoding: str, folder: Path) -> list[str]:
    """OpenCV gets the array, and we get the message."""
    dtype, values, code = ENCODINGS[encoding]
    pixels = np.random.default_rng(1).integers(0, 256, (1024, 1280, *values)).astype(dtype)
    store = get_typestore(Stores.ROS1_NOETIC)
    stamp = store.types["builtin_interfaces/msg/Time"](1, 0)
    header = store.types["std_msgs/msg/Header"](0, stamp, "cam")
    data = pixels.view(np.uint8).ravel()
    image = store.types[IMAGE](header, 1024, 1280, encoding, 0, pixels.strides[0], data)
    path = folder / f"{encoding}.bag"
    with rosbag1.Writer(path) as writer:
        connection = writer.add_connection("/cam", IMAGE, typestore=store)
        writer.write(connection, START_NS, store.serialize_ros1(image, IMAGE))
    message = next(iter(boresight.Recording(path).messages()))
    cv2.setNumThreads(1)
    peer_s = best_cpu_s(partial(cv2.cvtColor, pixels, code), 20)
    ours_s = best_cpu_s(message.decode, 20)
    return [encoding, duration(peer_s), duration(ours_s), f"{peer_s / ours_s:.1f}x"]


def stream(name: str, cameras: int, folder: Path) -> list[str]:
    """Each camera's images are written after the last one's, so that their chunks all overlap."""
    path, frames = folder / "large.mcap", 1000
    noise = np.random.default_rng(1).integers(0, 256, (1250, 1600), dtype=np.uint8)
    with boresight.Recorder(path) as out:
        for i in range(frames):
            camera, instant = divmod(i, frames // cameras)
            out.image(f"/cam{camera}", START_NS + 50_000_000 * instant, noise)
            out.imu(f"/imu{camera}", START_NS + 50_000_000 * (instant + 2), [0, 0, 0], [0, 0, 9.8])
    output = subprocess.check_output([sys.executable, "-c", STREAM, path], text=True)
    count, peak_kb, cpu_s = map(float, output.split())
    assert count == 2 * frames
    size = path.stat().st_size
    path.unlink()
    return [name, f"{size / 1e9:.2f} GB", f"{peak_kb * 1024 / 1e6:.0f} MB", duration(cpu_s)]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        messages = imu_messages(folder)
        print_table(
            "An IMU message from its file, in CPU time from Python (target: 5x rosbags)",
            ["Container", "rosbags", "mcap", "read_imu", "Ratio", "One by one", "Ratio"],
            (measure(name, write_with_rosbags(name, messages, folder)) for name in CONTAINERS),
        )
        print_table(
            "An image message of 1280 x 1024 into RGB, in CPU time from Python",
            ["Encoding", "OpenCV", "boresight", "Ratio"],
            (decode_colour(encoding, folder) for encoding in ENCODINGS),
        )
        print_table(
            "Decoding every message, with Python's own memory (target: under 200 MB)",
            ["Recording", "Size", "Peak memory", "CPU time"],
            (stream(*case, folder) for case in [("in order", 1), ("100 at once", 100)]),
        )


if __name__ == "__main__":
    main()
