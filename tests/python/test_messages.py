"""Messages that rosbags wrote, and whole topics with bad stamps."""

import bags
import cv2
import numpy as np
import pytest
from bags import START_NS, header, make
from numpy.testing import assert_allclose, assert_array_equal

import boresight

RANDOM = np.random.default_rng(1)
STAMPS = START_NS + 5_000_000 * np.arange(40)


@pytest.fixture
def record(tmp_path):
    """Writes messages to one topic, and gives its path."""

    def write(*messages, name="a.bag", **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}{name}"
        return f"{bags.write(path, [('/topic', m) for m in messages], **options)}:/topic"

    return write


@pytest.mark.parametrize("dtype", ["u1", "<u2", ">u2"])
def test_plain_pixels(dtype, record):
    bits = 8 * np.dtype(dtype).itemsize
    rgba = RANDOM.integers(0, 2**bits, (5, 7, 4)).astype(dtype)
    orders = {"mono": 0, "rgb": [0, 1, 2], "bgr": [2, 1, 0], "bgra": [2, 1, 0, 3]}
    for name, order in orders.items():
        message = bags.image(f"{name}{bits}", np.ascontiguousarray(rgba[..., order]), padding=3)
        expected = rgba[..., 0] if name == "mono" else rgba[..., :3]
        assert_array_equal(boresight.read_image(record(message)), expected)


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
@pytest.mark.parametrize("bits", [8, 16])
def test_bayer_agrees_with_opencv(pattern, bits, record):
    mosaic = RANDOM.integers(0, 2**bits, (9, 12)).astype(f"uint{bits}")
    expected = cv2.cvtColor(mosaic, getattr(cv2, f"COLOR_Bayer{pattern.upper()}2RGB"))
    encoding, file = f"bayer_{pattern}{bits}", cv2.imencode(".png", mosaic)[1].ravel()
    packed = make("sensor_msgs/CompressedImage", header(), f"{encoding}; png compressed ", file)
    for message in (bags.image(encoding, mosaic), packed):
        found = boresight.read_image(record(message))
        assert_allclose(found[1:-1, 1:-1].astype(int), expected[1:-1, 1:-1], atol=1)


@pytest.mark.parametrize(("encoding", "name"), [("yuv422", "UYVY"), ("yuv422_yuy2", "YUY2")])
def test_yuv_agrees_with_opencv(encoding, name, record):
    pixels = RANDOM.integers(0, 256, (4, 8, 2)).astype("u1")
    expected = cv2.cvtColor(pixels, getattr(cv2, f"COLOR_YUV2RGB_{name}"))
    found = boresight.read_image(record(bags.image(encoding, pixels)))
    assert_allclose(found.astype(int), expected, atol=1)


def test_depth_in_metres_becomes_millimetres(record):
    depth_m = np.array([[0.5, 1.2344, np.nan, np.inf, -1, 70]], "f4")
    with pytest.warns(boresight.ReadWarning, match="1 depths beyond"):
        found = boresight.read_image(record(bags.image("32FC1", depth_m)))
    assert_array_equal(found, [[500, 1234, 0, 0, 0, 0]])

    a, b = 100 * 101, 1 - 100 * 101 / 10
    inverse = np.array([[a / 0.5 + b, a / 2 + b, 0]], "u2")
    file = [np.array([0, a, b], "f4").view("u1"), cv2.imencode(".png", inverse)[1].ravel()]
    packed = make(
        "sensor_msgs/CompressedImage", header(), "32FC1; compressedDepth png", np.hstack(file)
    )
    assert_array_equal(boresight.read_image(record(packed)), [[500, 2000, 0]])


def test_bad_images_are_refused_by_name(record):
    pixels = np.zeros((4, 4), "u1")
    video = make("sensor_msgs/CompressedImage", header(), "h264", pixels.ravel())
    causes = {
        '"nv24"': bags.image("nv24", pixels),
        "too few": bags.image("rgb8", pixels),
        "h264": video,
    }
    for cause, message in causes.items():
        with pytest.raises(ValueError, match=f":/topic@0: .*{cause}"):
            boresight.read_image(record(message))


def cloud_message(points, *, padding=0, width=None):
    codes = {"u2": 4, "u4": 6, "f4": 7, "f8": 8}
    fields = [
        make("sensor_msgs/PointField", name, offset, codes[dtype.str[1:]], 1)
        for name, (dtype, offset) in points.dtype.fields.items()
    ]
    rows = np.pad(points.view("u1"), [(0, 0), (0, padding)])
    shape = (len(points), width or points.shape[1])
    is_big = points.dtype[0].byteorder == ">"
    layout = (fields, is_big, points.itemsize, len(rows[0]))
    return make("sensor_msgs/PointCloud2", header(), *shape, *layout, rows.ravel(), False)


@pytest.mark.parametrize("order", "<>")
def test_clouds_with_padding_colour_and_either_byte_order(order, record):
    types = {"ring": "u2", "z": "f4", "x": "f8", "y": "f4", "rgb": "u4"}
    points = np.zeros((2, 3), [(name, order + kind) for name, kind in types.items()])
    for name in types:
        points[name] = RANDOM.uniform(0, 1000, (2, 3))
    points["rgb"] = 0x102030
    message = cloud_message(points, padding=5)
    cloud = boresight.read_cloud(record(message, name="mcap", little_endian=order == "<"))
    assert_array_equal(cloud.points.T, [points[axis].ravel() for axis in "xyz"])
    assert_array_equal(cloud.fields["ring"], points["ring"].ravel())
    assert [cloud.fields[name][5] for name in ("red", "green", "blue")] == [0x10, 0x20, 0x30]
    assert cloud.grid_rows == 2
    with pytest.raises(ValueError, match="promises 2000000000 points"):
        boresight.read_cloud(record(cloud_message(points, width=10**9)))


@pytest.mark.parametrize(
    "options", [{}, {"name": "mcap"}, {"name": "mcap", "little_endian": False}]
)
def test_livox_points(options, record):
    rows = [(5000 * i, i + 0.5, -2.0, 3.25, 200 + i, 16, i) for i in range(3)]
    path = record(bags.livox(rows), bags.livox([]), **options)
    cloud = boresight.read_cloud(f"{path}@0")
    assert list(cloud.fields) == ["offset_time", "reflectivity", "tag", "line"]
    times, *others = cloud.fields.values()
    assert_array_equal(np.column_stack([times, cloud.points, *others]), rows)
    assert len(boresight.read_cloud(f"{path}@1").points) == 0


def camera_info(model="plumb_bob", d=(0.1, 0, 0, 0, 0), *, fx=500, baseline=0, binning=0, crop=0):
    k = np.array([fx, 0, 319.5, 0, 500, 239.5, 0, 0, 1])
    p = np.array([fx, 0, 319.5, baseline, 0, 500, 239.5, 0, 0, 0, 1, 0])
    roi = make("sensor_msgs/RegionOfInterest", crop, crop, 2 * crop, 4 * crop, False)
    lens = (model, np.array(d, float), k, np.eye(3).ravel(), p)
    return make("sensor_msgs/CameraInfo", header(), 480, 640, *lens, binning, binning, roi)


def test_camera_info(record):
    fisheye = boresight.read_camera(record(camera_info("equidistant"), name="mcap"))
    assert (fisheye.model, list(fisheye.distortion)) == ("kannala-brandt", [0.1, 0, 0, 0])
    binned = boresight.read_camera(record(camera_info(binning=2), name="mcap"))
    assert_array_equal(binned.matrix[:2], [[250, 0, 159.5], [0, 250, 119.5]])
    cropped = boresight.read_camera(record(camera_info(crop=100), name="mcap"))
    assert (cropped.image_size, cropped.matrix[0, 2]) == ((400, 200), 219.5)
    for cause, message in {
        "never calibrated": camera_info(fx=0),
        '"fov"': camera_info("fov"),
    }.items():
        with pytest.raises(ValueError, match=cause):
            boresight.read_camera(record(message, name="mcap"))


def test_a_pair_that_shares_a_frame_gets_no_false_mount(tmp_path):
    lenses = [
        ("/left/camera_info", camera_info()),
        ("/right/camera_info", camera_info(baseline=-50)),
    ]
    path = bags.write(tmp_path / "mcap", lenses)
    assert list(boresight.read_rig(path).sensors) == ["sensor", "right"]
    assert list(boresight.read_rig(f"{path}:/right").sensors) == ["right"]


def test_poses_with_no_header_and_lists_of_poses(record):
    poses = [bags.pose((i, 0, 0)) for i in range(3)]
    bare = boresight.read_trajectory(record(*poses))
    assert_array_equal(bare.stamps_ns, STAMPS[:3])
    growing = [make("geometry_msgs/PoseArray", header(), poses[:count]) for count in (1, 3)]
    listed = boresight.read_trajectory(record(*growing))
    assert listed.stamps_ns is None
    assert_array_equal(listed.poses, bare.poses)

    lost = bags.pose((0, 0, 0), (0, 0, 0, 0))
    assert len(boresight.read_trajectory(record(*poses, lost))) == 3
    mixed = [make("geometry_msgs/PoseStamped", header(frame=name), poses[0]) for name in "ab"]
    with pytest.raises(ValueError, match="poses in a and in b"):
        boresight.read_trajectory(record(*mixed))


def test_bad_stamps(record):
    def read(stamps):
        return boresight.read_imu(record(*(bags.imu(int(stamp)) for stamp in stamps))).stamps_ns

    assert_array_equal(read(STAMPS[[0, 2, 1, 3, 3]]), STAMPS[[0, 1, 2, 3, 3]])
    assert_array_equal(read([0, STAMPS[0], 0, STAMPS[1]]), STAMPS[:2])
    assert_array_equal(read([0, 5, 10]), [0, 5, 10])
    with pytest.warns(boresight.ReadWarning, match="never change"):
        assert_array_equal(read([0, 0, 0]), STAMPS[:3])
    with pytest.raises(ValueError, match=r"at message 40 the stamps jump back by 0\.195 s"):
        read([*STAMPS, *STAMPS])


def test_acceleration_in_g_is_named(record):
    noisy = RANDOM.normal([0, 0, 1], 0.05, (40, 3))
    path = record(*(bags.imu(int(t), accel=a) for t, a in zip(STAMPS, noisy, strict=True)))
    with pytest.warns(boresight.ReadWarning, match="in g"):
        assert_allclose(boresight.read_imu(path).accel_m_s2, 9.80665 * noisy)
