"""Makes recordings with rosbags, as the outside source of what the readers must find."""

from pathlib import Path

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

ROS2 = get_typestore(Stores.ROS2_HUMBLE)
ROS1 = get_typestore(Stores.ROS1_NOETIC)
ROS1.register(
    get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
)
LIVOX = {
    "CustomPoint": "uint32 offset_time, float32 x, float32 y, float32 z, uint8 reflectivity, "
    "uint8 tag, uint8 line",
    "CustomMsg": "std_msgs/Header header, uint64 timebase, uint32 point_num, uint8 lidar_id, "
    "uint8[3] rsvd, CustomPoint[] points",
}
for name, fields in LIVOX.items():
    for store in (ROS1, ROS2):
        store.register(
            get_types_from_msg(fields.replace(", ", "\n"), f"livox_ros_driver2/msg/{name}")
        )
START_NS = 1_700_000_000_123_456_789


def make(type_name, *values, **named):
    package, name = type_name.split("/")
    return ROS2.types[f"{package}/msg/{name}"](*values, **named)


def header(stamp_ns=START_NS, frame="sensor"):
    return make("std_msgs/Header", make("builtin_interfaces/Time", *divmod(stamp_ns, 10**9)), frame)


def imu(stamp_ns, gyro=(0.1, 0.2, 0.3), accel=(0, 0, 9.8)):
    gyro, accel = (make("geometry_msgs/Vector3", *map(float, v)) for v in (gyro, accel))
    turn, unknown = make("geometry_msgs/Quaternion", 0, 0, 0, 1), np.zeros(9)
    return make("sensor_msgs/Imu", header(stamp_ns), turn, unknown, gyro, unknown, accel, unknown)


def pose(position, rotation=(0, 0, 0, 1)):
    point = make("geometry_msgs/Point", *position)
    return make("geometry_msgs/Pose", point, make("geometry_msgs/Quaternion", *rotation))


def image(encoding, pixels, *, padding=0):
    rows = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), [(0, 0), (0, padding)])
    shape, is_big = pixels.shape[:2], pixels.dtype.byteorder == ">"
    return make("sensor_msgs/Image", header(), *shape, encoding, is_big, len(rows[0]), rows.ravel())


def livox(rows):
    points = [make("livox_ros_driver2/CustomPoint", *row) for row in rows]
    spare = np.zeros(3, "u1")
    return make("livox_ros_driver2/CustomMsg", header(), START_NS, len(points), 1, spare, points)


def write(path, messages, *, compression=None, little_endian=True):
    """Takes (topic, message) pairs, and logs them 5 ms apart. The path's end names the format."""
    path = Path(path)
    is_ros1 = path.suffix == ".bag"
    if is_ros1:
        writer = rosbag1.Writer(path)
        writer.chunk_threshold = 10_000
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        plugin = rosbag2.StoragePlugin["MCAP" if path.name.endswith("mcap") else "SQLITE3"]
        writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        if compression:
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for i, (topic, message) in enumerate(messages):
            kind = message.__msgtype__
            if topic not in connections:
                store = ROS1 if is_ros1 else ROS2
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            data = ROS2.serialize_cdr(message, kind, little_endian=little_endian)
            data = ROS2.cdr_to_ros1(data, kind) if is_ros1 else data
            writer.write(connections[topic], START_NS + i * 5_000_000, data)
    return path
