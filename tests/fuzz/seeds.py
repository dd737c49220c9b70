"""Makes small sample files for each reader of readers.c: seeds.py PROGRAM FOLDER."""

import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "python"))
import bags

SCENARIOS = [
    "pose",
    "track --duration 0.2",
    "imu --duration 1",
    "stamps --duration 1",
    "triangulate",
    "combine",
    "fuse --duration 1",
]

# The files whose first lines are a reader's seeds.
TABLES = {
    "sightings": ["pose/sim-points.csv"],
    "plates": ["track/sim-corners.csv"],
    "motion": ["fuse/sim-imu.csv", "fuse/sim-poses.csv"],
    "euroc": ["fuse/sim-imu.csv", "fuse/sim-poses.csv"],
    "stamps": ["imu/sim-stamps.csv"],
    "stamp_pairs": ["stamps/sim-stamps.csv"],
    "pixels": ["pose/sim-corners.csv", "triangulate/sim-views.csv"],
    "views": ["imu/sim-corners.csv"],
    "point_views": ["triangulate/sim-views.csv"],
    "rig_sightings": ["triangulate/sim-sightings.csv"],
    "estimates": ["combine/sim-estimates.csv"],
    "odometry": ["fuse/sim-odometry.csv", "fuse/sim-poses.csv"],
    "ranges": ["fuse/sim-ranges.csv"],
    "landmarks": ["fuse/sim-landmarks.csv"],
    "transform": ["pose/sim-truth.txt"],
}

CLOUD = "x,y,z,intensity,red,green,blue,nx,ny,nz\n1,2,3,0.5,1,2,3,0,0,1\n4,5.5,6,7,8,9,10,1,0,0\n"

# What no command writes.
TEXTS = {
    "xyz": [CLOUD],
    "ply": [
        "ply\nformat binary_big_endian 1.0\nelement face 1\nproperty list uchar int corners\n"
        "element vertex 1\nproperty short x\nproperty short y\nproperty short z\nend_header\n"
        "\1abcdefghij"
    ],
    "image": ["P2\n# grey\n2 1\n1000\n1 2\n"],
    "matches": ["sx;sy;sz;tx [mm];ty [mm];tz [mm];weight\r\n1,5;2;3;4;5;6;1\r\n"],
    "motion": [
        "1,500000000,odom,1,2,3,0,0,0,1\n",
        "time,x,y,z,qx,qy,qz,qw\n2024-01-31T12:00:00.5+08:00,1,2,3,0,0,0,1\n",
        "array([[1., 2., 3., 0., 0., 0., 1.]])",
    ],
    "robot_poses": [
        "X,Y,Z,A,B,C\nmm,mm,mm,deg,deg,deg\n1,2,3,4,5,6\n",
        "{X 1,Y 2,Z 3,A 4,B 5,C 6,S 2}",
    ],
    "view_stamps": ["image,sec,nanosec\na.png,1,5\nb.png,2,5\n"],
    "weights": ["weight\n1\n0.5\n"],
    "camera_matches": ["t,camera_a,camera_b,u_a,v_a,u_b,v_b\n0.5,cam0,1,1,2,3,4\n"],
    "transform": ['{"a_from_b": [[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]}'],
    "board": [
        "id,x,y,z\n0,0,0,0\n1,1,0,0\n2,0,1,0\n3,1,1,0\n",
        "target_type: aprilgrid\ntagCols: 6\ntagRows: 6\ntagSize: 0.088\ntagSpacing: 0.3\n",
    ],
    "board_description": ["chessboard:9x6:25mm", "charuco:8x8:25mm:19mm:4x4_1000:first=3:legacy"],
}

# A reader, a source, and the formats or extensions that `convert` writes it in.
CONVERSIONS = [
    ("ply", "cloud.csv", "ply ply-ascii"),
    ("pcd", "cloud.csv", "pcd pcd-ascii pcd-compressed"),
    ("las", "cloud.csv", "las"),
    ("bin", "cloud.csv", "kitti"),
    ("xyz", "cloud.csv", "xyz pts"),
    ("image", "colour.png", ".png .jpg .ppm .bmp"),
    ("image", "grey.png", ".png .jpg .pgm .bmp"),
    ("motion", "fuse/sim-poses.csv", "tum kitti euroc"),
    ("mcap", "fuse/sim-poses.csv", ".mcap"),
    ("rig", "fuse/sim-rig.yaml", "rig kalibr"),
    ("rig", "pose/sim-camera.yaml", "ros opencv colmap .xml .json"),
]


def messages():
    make, header, pose = bags.make, bags.header(), bags.pose((1, 2, 3))
    pixels = np.arange(48, dtype="u1").reshape(4, 12)
    png = cv2.imencode(".png", pixels.view("u2"))[1].ravel()
    depth = np.hstack([np.array([0, 100, 1], "f4").view("u1"), png])
    names = ["x", "y", "z", "rgb"]
    fields = [make("sensor_msgs/PointField", name, 4 * i, 7, 1) for i, name in enumerate(names)]
    cloud = (header, 1, 3, fields, False, 16, 48, pixels.ravel(), False)
    k, roi = np.array([500.0, 0, 320, 0, 500, 240, 0, 0, 1]), (0, 0, 0, 0, False)
    lens = ("plumb_bob", np.zeros(5), k, np.eye(3).ravel(), np.eye(3, 4).ravel(), 0, 0)
    camera = (header, 480, 640, *lens, make("sensor_msgs/RegionOfInterest", *roi))
    shift = make(
        "geometry_msgs/Transform", make("geometry_msgs/Vector3", 1, 2, 3), pose.orientation
    )
    links = [
        make("geometry_msgs/TransformStamped", bags.header(frame=parent), child, shift)
        for parent, child in [("world", "sensor"), ("sensor", "camera")]
    ]
    stamped = make("geometry_msgs/PoseStamped", header, pose)
    return [
        *[("/imu", bags.imu(bags.START_NS + i)) for i in range(2)],
        ("/odom", stamped),
        ("/tf", make("tf2_msgs/TFMessage", links[:1])),
        ("/tf_static", make("tf2_msgs/TFMessage", links[1:])),
        ("/camera_info", make("sensor_msgs/CameraInfo", *camera)),
        (None, make("nav_msgs/Path", header, [stamped])),
        (None, make("sensor_msgs/PointCloud2", *cloud)),
        (None, make("sensor_msgs/CompressedImage", header, "bayer_rggb16; png compressed ", png)),
        (None, make("sensor_msgs/CompressedImage", header, "32FC1; compressedDepth png", depth)),
        (None, bags.livox([(1, 2.0, 3.0, 4.0, 5, 6, 7)] * 2)),
        (None, bags.image("bayer_grbg8", pixels)),
        (None, bags.image("bgr16", pixels.view(">u2").reshape(4, 2, 3))),
        (None, bags.image("yuv422", pixels.reshape(4, 6, 2))),
        (None, bags.image("32FC1", pixels.view("f4"))),
    ]


def recordings(work):
    for _, message in messages():
        kind = message.__msgtype__
        cdr = bags.ROS2.serialize_cdr(message, kind)
        yield "message", f"cdr\0{kind}\0".encode() + cdr
        yield "message", f"ros1\0{kind}\0".encode() + bags.ROS2.cdr_to_ros1(cdr, kind)
    logged = [(topic, message) for topic, message in messages() if topic]
    for compression in (None, "LZ4", "BZ2"):
        bag = bags.write(work / f"{compression}.bag", logged, compression=compression)
        yield "ros1", bag.read_bytes()
    for reader, extension in [("mcap", "mcap"), ("sqlite", "db3")]:
        for compression in (None, "MESSAGE", "FILE"):
            bag = bags.write(work / f"{compression}{reader}", logged, compression=compression)
            yield reader, next(bag.glob(f"*.{extension}*")).read_bytes()


def seeds(program, work):
    """Yields the name of a reader and bytes that it accepts."""

    def run(*arguments):
        subprocess.run([program, *arguments], cwd=work, check=True, stdout=subprocess.DEVNULL)

    for scenario in SCENARIOS:
        run("simulate", *scenario.split(), "-o", scenario.split()[0])
    for reader, names in TABLES.items():
        for name in names:
            yield reader, b"".join((work / name).read_bytes().splitlines(keepends=True)[:6])
    for reader, texts in TEXTS.items():
        yield from ((reader, text.encode()) for text in texts)

    (work / "cloud.csv").write_text(CLOUD)
    cv2.imwrite(work / "colour.png", np.arange(45, dtype="u1").reshape(3, 5, 3))
    cv2.imwrite(work / "grey.png", np.arange(15, dtype="u1").reshape(3, 5))
    for reader, source, formats in CONVERSIONS:
        for name in formats.split():
            output, *choice = [f"out{name}"] if name[0] == "." else ["out.txt", "--to", name]
            run("convert", source, output, *choice)
            yield reader, (work / output).read_bytes()
    yield from recordings(work)


def write_seeds(program, folder):
    """Fills FOLDER/READER for each reader."""
    with tempfile.TemporaryDirectory() as work:
        for i, (reader, content) in enumerate(seeds(Path(program).resolve(), Path(work))):
            (folder / reader).mkdir(parents=True, exist_ok=True)
            (folder / reader / f"seed-{i}").write_bytes(content)


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]))
