"""`calibrate rig` and the rolling shutter, through both the package and the command line."""

import itertools
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose

import boresight

BOARD = "aprilgrid:6x6:88mm:0.3"
START_NS = 1_800_000_000_000_000_000


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    path = tmp_path_factory.mktemp("rig") / "run.mcap"
    return SimpleNamespace(path=path, truth=boresight.simulate_rig(path, duration_s=6, poses=True))


def errors_of(rig, truth, a, b):
    """In degrees and millimetres."""
    error = boresight.invert(truth.transform(a, b)) @ rig.transform(a, b)
    turn = boresight.rotation_to_vector(error[:3, :3])
    return np.degrees(np.linalg.norm(turn)), 1e3 * np.linalg.norm(error[:3, 3])


def assert_calibrated(rig, truth, a, b):
    assert all(np.less(errors_of(rig, truth, a, b), (0.1, 5)))
    assert rig.time_offset(a, b)[0] == pytest.approx(truth.time_offset(a, b)[0], abs=5e-4)


def refusal(*arguments, **options):
    with pytest.raises(boresight.NotTrustworthy) as caught:
        boresight.calibrate_rig(*arguments, **options)
    result = caught.value.result
    return result, {sensor.name: sensor for sensor in result.sensors}


def rerecord(made, path, gyro_factor=1.0, scan=lambda cloud, stamp_ns: (stamp_ns, cloud)):
    """All but the images, with changes."""
    topics = "/imu/data", "/lidar0/points", "/marker/pose"
    with boresight.Recorder(path) as out:
        for message in boresight.Recording(made.path).messages(*topics):
            topic, stamp_ns, value = message.topic.name, message.stamp_ns, message.decode()
            if topic == topics[0]:
                out.imu(topic, stamp_ns, gyro_factor * value.gyro_rad_s, value.accel_m_s2)
            elif topic == topics[1]:
                out.cloud(topic, *scan(value, stamp_ns))
        poses = boresight.read_trajectory(f"{made.path}:/marker/pose")
        for stamp_ns, pose in zip(poses.stamps_ns, poses.poses, strict=True):
            out.odometry("/odom", int(stamp_ns), pose, child="marker")
    return path


def test_the_command_calibrates_every_sensor(program, made):
    options = ["--board", BOARD, "-o", "rig.yaml", "--report", "rig.html"]
    result = program.json("calibrate", "rig", made.path, *options)
    rig = boresight.read_rig(program.folder / "rig.yaml")
    assert [s["name"] for s in result["sensors"]] == ["cam0", "cam1", "imu", "lidar0", "marker"]
    for sensor in result["sensors"][1:]:
        name = sensor["name"]
        assert_calibrated(rig, made.truth, "cam0", name)
        degrees, millimetres = errors_of(rig, made.truth, "cam0", name)
        assert degrees < 3 * np.degrees(sensor["rotation_sigma_rad"])
        assert millimetres < 3e3 * sensor["position_sigma_m"]
        late_s = sensor["time_offset_s"] - made.truth.time_offset("cam0", name)[0]
        assert abs(late_s) < 3 * sensor["time_offset_sigma_s"]
    for name in ("cam0", "cam1"):
        assert_allclose(rig.camera(name).matrix, made.truth.camera(name).matrix, atol=0.3)
    assert rig.sensors["cam0"].line_delay_s == 0
    assert rig.sensors["cam1"].line_delay_s == pytest.approx(3e-5, rel=0.02)
    assert "/lidar0/points" in (program.folder / "rig.html").read_text()

    renamed = (program.folder / "rig.yaml").read_text().replace(" cam1", " right")
    (program.folder / "renamed.yaml").write_text(renamed)
    options = ["--board", BOARD, "--rig", "renamed.yaml"]
    alone = program.json("calibrate", "imu", made.path, f"{made.path}:/cam1/image_raw", *options)
    assert alone["sensors"][0]["name"] == "right"

    program.json("convert", "rig.yaml", "chain.yaml", "--to", "kalibr")
    chain = yaml.safe_load((program.folder / "chain.yaml").read_text())
    assert_allclose(chain["cam1"]["T_cam_imu"], made.truth.transform("cam1", "imu"), atol=3e-3)
    shift_s = made.truth.time_offset("imu", "cam1")[0]
    assert chain["cam1"]["timeshift_cam_imu"] == pytest.approx(shift_s, abs=5e-4)


def test_a_rolling_camera_needs_no_imu(made):
    result = boresight.calibrate_rig(made.path, BOARD, topics="/cam1")
    assert result.rig.sensors["cam1"].line_delay_s == pytest.approx(3e-5, rel=0.05)
    assert_allclose(result.rig.camera().matrix, made.truth.camera("cam1").matrix, atol=1.5)
    assert pickle.loads(pickle.dumps(result)).reference == "cam1"


def test_a_held_lens_that_is_a_little_off_widens_the_mounts(made):
    right = made.truth.camera("cam0")
    matrix = right.matrix * [[1.01, 1, 1], [1, 1.01, 1], [1, 1, 1]]
    rig = boresight.Rig()
    rig.set_camera("cam0", boresight.Camera(matrix, right.distortion, image_size=right.image_size))
    result = boresight.calibrate_rig(made.path, BOARD, rig=rig, topics=["/cam0", "/cam1", "/imu"])
    millimetres = errors_of(result.rig, made.truth, "cam0", "cam1")[1]
    assert 5 < millimetres < 3e3 * result.sensors[1].position_sigma_m


def test_with_no_board_the_rest_is_still_written(program, made):
    boresight.write_rig(program.folder / "old.yaml", made.truth)
    options = ["--rig", "old.yaml", "--topics", "/cam0,/imu,/marker", "-o", "rig.yaml"]
    result = program.json("calibrate", "rig", made.path, *options, status="underdetermined")
    assert "cam0's mount and clock" in result["reason"]
    assert "--board" in result["reason"]
    assert result["sensors"][0]["time_offset_s"] is None
    rig = boresight.read_rig(program.folder / "rig.yaml")
    assert rig.sensors["marker"].mount_covariance is not None
    assert_calibrated(rig, made.truth, "imu", "marker")
    assert_allclose(rig.transform("imu", "lidar0"), made.truth.transform("imu", "lidar0"))


def test_lidars_are_calibrated_by_their_own_motion(tmp_path):
    path = tmp_path / "run.mcap"
    truth = boresight.simulate_rig(path, duration_s=6, cameras=0, lidars=2, seed=2)
    rig = boresight.calibrate_rig(path).rig
    assert_calibrated(rig, truth, "lidar0", "lidar1")
    assert_calibrated(rig, truth, "lidar0", "imu")


def test_a_lidar_names_a_board_of_another_size(made):
    topics = ["/cam0/image_raw", "/lidar0/points"]
    _, sensors = refusal(made.path, "aprilgrid:6x6:110mm:0.3", topics=topics)
    assert "1.25 times as far as the scans say" in sensors["lidar0"].reason


def test_one_axis_gives_the_clocks_and_names_the_motion(tmp_path):
    path = tmp_path / "run.mcap"
    truth = boresight.simulate_rig(path, "one-axis", duration_s=7, cameras=0, poses=True)
    result, sensors = refusal(path)
    assert result.status == "underdetermined"
    for name in ("imu", "lidar0"):
        assert sensors[name].undetermined == "mount"
        assert "axes" in sensors[name].reason
        assert result.rig.sensors[name].parent is None
        error = sensors[name].partial_mount - truth.transform("marker", name)
        across_m = np.linalg.norm(np.cross(error[:3, 3], sensors[name].free_axis))
        assert across_m < 3 * sensors[name].partial_position_sigma_m < 0.05
        assert abs(error[:3, :3]).max() < 3 * sensors[name].partial_rotation_sigma_rad < 0.05
        offset_s = truth.time_offset("marker", name)[0]
        assert result.rig.time_offset("marker", name)[0] == pytest.approx(offset_s, abs=1e-3)


def test_still_lidars_are_registered(tmp_path):
    pair = boresight.simulate_scans("room", points=10000)
    with boresight.Recorder(tmp_path / "run.mcap") as out:
        for i in range(4):
            out.cloud("/a/points", START_NS + i * 10**8, pair.target)
            for k in range(3):
                out.odometry("/odom", START_NS + i * 10**8 + k, np.eye(4))
            out.cloud("/b/points", START_NS + i * 10**8, pair.source)
            out.cloud("/b/depth/points", START_NS + i * 10**8, pair.source)
    with pytest.warns(boresight.ReadWarning, match="passed over /b/depth/points"):
        result, sensors = refusal(tmp_path / "run.mcap")
    assert sensors["b"].undetermined == "clock"
    assert "stood still" in sensors["b"].reason
    assert_allclose(result.rig.transform("a", "b"), pair.target_from_source, atol=0.01)


def test_a_still_rig_takes_a_board_that_moves(tmp_path):
    camera = boresight.Camera([[900, 0, 480], [0, 900, 360], [0, 0, 1]], image_size=(960, 720))
    shown = boresight.simulate_lidar(camera, BOARD, count=6)
    with boresight.Recorder(tmp_path / "run.mcap") as out:
        for i, (cloud, image) in enumerate(shown.scenes):
            out.cloud("/lidar/points", START_NS + i * 10**9, cloud)
            out.image("/eye/image", START_NS + i * 10**9, image)
    rig = boresight.Rig()
    rig.set_camera("front", camera)
    result, sensors = refusal(tmp_path / "run.mcap", BOARD, rig=rig)
    assert sensors["lidar"].undetermined == "clock"
    assert_allclose(result.rig.transform("front", "lidar"), shown.camera_from_lidar, atol=0.02)


def test_a_long_recording_says_which_part_the_imu_took(made, tmp_path):
    poses = boresight.read_trajectory(f"{made.path}:/marker/pose")
    samples = list(boresight.Recording(made.path).messages("/imu/data"))
    first_ns, step_ns = samples[0].stamp_ns, samples[1].stamp_ns - samples[0].stamp_ns
    with boresight.Recorder(tmp_path / "a.mcap") as out:
        for stamp_ns in range(first_ns - 70 * 10**9, first_ns, step_ns):
            out.imu("/imu/data", stamp_ns, [0, 0, 0], [0, 0, 9.81])
        for message in samples:
            sample = message.decode()
            out.imu("/imu/data", message.stamp_ns, sample.gyro_rad_s, sample.accel_m_s2)
        for stamp_ns, pose in zip(poses.stamps_ns, poses.poses, strict=True):
            out.pose("/marker/pose", int(stamp_ns), pose)
    told = "of the 76 s of imu, the fit took the 6 s that turn most, from 70 s on"
    with pytest.warns(boresight.ReadWarning, match=told):
        result = boresight.calibrate_rig(tmp_path / "a.mcap")
    assert_calibrated(result.rig, made.truth, "imu", "marker")


def test_a_gyro_in_degrees_spoils_only_the_imu(made, tmp_path):
    def in_unix_seconds(cloud, stamp_ns):
        times_s = 1e-9 * stamp_ns + 1e-9 * cloud.fields["t"]
        return stamp_ns + 10**8, boresight.Cloud(cloud.points, {"timestamp": times_s})

    result, sensors = refusal(rerecord(made, tmp_path / "a.mcap", 180 / np.pi, in_unix_seconds))
    assert result.status == "inconsistent"
    assert "degrees" in sensors["imu"].reason
    assert "imu" not in result.rig.sensors
    degrees, millimetres = errors_of(result.rig, made.truth, "marker", "lidar0")
    assert degrees < 3 * np.degrees(sensors["lidar0"].rotation_sigma_rad) < 1
    assert millimetres < 3e3 * sensors["lidar0"].position_sigma_m < 20
    offset_s = made.truth.time_offset("marker", "lidar0")[0]
    assert result.rig.time_offset("marker", "lidar0")[0] == pytest.approx(offset_s, abs=1e-3)


def test_a_lidar_keeps_its_way_past_scans_that_see_little(made, tmp_path):
    count = itertools.count(1)

    def narrowed(cloud, stamp_ns):
        x, y, _ = cloud.points.T
        kept = (abs(y) < 0.1 * x) | (next(count) % 12 != 0)
        return stamp_ns, boresight.Cloud(cloud.points[kept], {"t": cloud.fields["t"][kept]})

    path = rerecord(made, tmp_path / "a.mcap", scan=narrowed)
    rig = boresight.calibrate_rig(path, topics=["/lidar0", "/imu"]).rig
    assert all(np.less(errors_of(rig, made.truth, "lidar0", "imu"), (0.2, 10)))


@pytest.mark.parametrize(
    ("scan", "words"),
    [
        (lambda cloud, stamp_ns: (stamp_ns, cloud.points), "no times"),
        (lambda cloud, _: (START_NS, cloud.points), "rising stamp"),
    ],
)
def test_scans_with_bad_times_are_named(made, tmp_path, scan, words):
    result, sensors = refusal(rerecord(made, tmp_path / "a.mcap", scan=scan))
    assert words in sensors["lidar0"].reason
    assert_calibrated(result.rig, made.truth, "marker", "imu")


def test_camera_info_gives_the_lens_with_no_board(made, tmp_path):
    camera = made.truth.camera("cam0")
    with boresight.Recorder(tmp_path / "run.mcap") as out:
        out.camera("/eye/camera_info", START_NS, camera, frame="optical")
        for topic in ("eye/image_color", "eye/image_raw", "eye/image_rect", "tag_detections_image"):
            out.image(f"/{topic}", START_NS, np.zeros((480, 640), np.uint8), frame="optical")
        out.odometry("/goal", START_NS, np.eye(4))
    with pytest.warns(boresight.ReadWarning, match="image_rect"):
        result = boresight.calibrate_rig(tmp_path / "run.mcap")
    assert [sensor.topic for sensor in result.sensors] == ["/eye/image_raw"]
    assert_allclose(result.rig.camera("optical").matrix, camera.matrix)


def test_a_cut_off_recording_serves_with_a_warning(program, made):
    whole = made.path.read_bytes()
    (program.folder / "cut.mcap").write_bytes(whole[: len(whole) * 19 // 20])
    result = program.json("calibrate", "rig", "cut.mcap", "--topics", "/imu,/marker")
    assert "cut off" in result["warnings"][0]


def test_a_missing_topic_lists_the_others(program, made):
    result = program.json("calibrate", "rig", made.path, "--topics", "/no", status="bad_input")
    assert "/lidar0/points" in result["reason"]


@pytest.fixture(scope="module")
def skewed(made):
    """The rolling camera's image in which it turned fastest."""
    imu = boresight.read_imu(made.path)
    shots = []
    for message in itertools.islice(boresight.Recording(made.path).messages("/cam1"), 1, 25):
        shutter = boresight.shutter_at(made.truth, "cam1", imu, message.stamp_ns)
        shots.append(SimpleNamespace(message=message, shutter=shutter))
    shot = max(shots, key=lambda shot: np.linalg.norm(shot.shutter.rate_rad_s))
    shot.image, shot.camera = shot.message.decode(), made.truth.camera("cam1")
    shot.corners = boresight.detect(shot.image, BOARD)
    shot.points = boresight.Board(BOARD).corners_m[shot.corners.ids]
    return shot


def test_pose_undoes_the_shutter(program, made, skewed):
    given = skewed.points, skewed.corners.pixels, skewed.camera
    raw = boresight.solve_pose(*given, threshold_px=np.inf)
    right = boresight.solve_pose(*given, shutter=skewed.shutter)
    assert right.rmse_px < 0.6 * raw.rmse_px

    boresight.write_rig(program.folder / "rig.yaml", made.truth)
    np.savetxt(program.folder / "p.csv", np.hstack(given[:2]), delimiter=",")
    command = ["pose", "p.csv", "--camera", "rig.yaml", "--sensor", "cam1"]
    by_imu = ["--imu", made.path, "--time", skewed.message.stamp_ns]
    for turning in (by_imu, ["--rate=" + ",".join(map(str, skewed.shutter.rate_rad_s))]):
        result = program.json(*command, *turning)
        assert_allclose(result["camera_from_object"], right.camera_from_object, atol=1e-7)
    assert "--time" in program.json(*command, *by_imu[:2], status="bad_input")["reason"]
    assert "--imu or --rate" in program.run(*command).stdout


def test_images_and_points_are_undone_alike(program, made, skewed):
    view = boresight.Rectification(skewed.camera, zoom=0.8)
    straight = view.image(skewed.image, shutter=skewed.shutter)
    found = boresight.detect(straight, BOARD)
    _, ours, theirs = np.intersect1d(skewed.corners.ids, found.ids, return_indices=True)
    pixels = skewed.corners.pixels[ours]
    assert np.median(abs(view.points(pixels, shutter=skewed.shutter) - found.pixels[theirs])) < 0.05
    assert np.max(abs(view.points(pixels) - found.pixels[theirs])) > 1

    name = f"{skewed.message.stamp_ns}.pgm"
    boresight.write_image(program.folder / name, skewed.image)
    boresight.write_rig(program.folder / "rig.yaml", made.truth)
    options = ["--camera", "rig.yaml", "--sensor", "cam1", "--imu", made.path, "--zoom", 0.8]
    program.json("undistort", name, *options, "-o", "out.pgm")
    assert_allclose(boresight.read_image(program.folder / "out.pgm"), straight, atol=1)
