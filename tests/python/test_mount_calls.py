import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import boresight


@pytest.mark.parametrize(
    ("mount", "key"), [("hand", "hand_from_camera"), ("fixed", "base_from_camera")]
)
def test_arrays_give_what_the_command_gives(program, mount, key):
    made = program.json("simulate", "hand-eye", "-o", "sim", "--mount", mount, "--outliers", 0.1)
    paths = [program.folder / made[side] for side in ("hand", "camera")]
    expected = program.json("calibrate", "hand-eye", *paths, "--mount", mount)
    hand, camera = (boresight.read_trajectory(path).poses for path in paths)
    result = boresight.calibrate_hand_eye(hand, camera, mount=mount)
    assert_allclose(getattr(result, key), expected[key], atol=1e-6)
    assert set(expected) - set(result.as_dict()) == {"outlier_rows"}
    assert list(result.residuals["row"][result.residuals["is_outlier"]]) == expected["outlier_rows"]
    assert expected["outlier_rows"]
    assert_array_equal(pickle.loads(pickle.dumps(result)).covariance, result.covariance)


def test_views_give_the_mount(program):
    made = program.json("simulate", "hand-eye", "-o", "sim")
    hand = boresight.read_trajectory(program.folder / made["hand"])
    views = boresight.read_views(program.folder / made["corners"])
    lens = boresight.read_camera(program.folder / made["lens"])
    views[3] = None
    result = boresight.calibrate_hand_eye_from_views(hand, views, made["board"], lens, mount="hand")
    assert (result.pairs, round(result.rms_px, 1)) in ((29, 0.7), (29, 0.8))
    assert_allclose(result.hand_from_camera, made["hand_from_camera"], atol=1e-3)
    unsure = np.diag([1, 1, 9, 9, 0, *(0 * lens.distortion)])
    wider = boresight.calibrate_hand_eye_from_views(
        hand, views, made["board"], lens, mount="hand", lens_covariance=unsure
    )
    assert wider.rotation_sigma_rad == pytest.approx(3 / lens.fx, rel=0.2)


def test_stamped_views_pair_by_time():
    hand, sights, truth = boresight.simulate_hand_eye(poses=300, time_offset_s=2.5)
    lens = boresight.Camera([[600, 0, 400], [0, 600, 300], [0, 0, 1]])
    corners = 0.025 * np.array([(i % 9, i // 9, 0) for i in range(54)])
    pixels = [lens.project(corners @ pose[:3, :3].T + pose[:3, 3]) for pose in sights.poses]
    views = [boresight.View(0, str(i), np.arange(54), each) for i, each in enumerate(pixels)]
    views[::2] = [None] * 150
    result = boresight.calibrate_hand_eye_from_views(
        hand, views, "chessboard:9x6:25mm", lens, mount="hand", stamps_ns=sights.stamps_ns
    )
    assert result.time_offset_s == pytest.approx(2.5, abs=2e-3)
    assert_allclose(result.hand_from_camera, truth, atol=5e-3)


def test_the_command_takes_a_folder_of_images(program):
    hand, sights, truth = boresight.simulate_hand_eye(poses=10, noise=0)
    lens = boresight.Camera([[600, 0, 400], [0, 600, 300], [0, 0, 1]], image_size=(800, 600))
    board = "chessboard:9x6:25mm"
    (program.folder / "shots").mkdir()
    for row, sight in enumerate(sights.poses):
        picture = boresight.simulate_picture(lens, board, sight) * (row != 4)
        boresight.write_image(program.folder / f"shots/{row + 5}.pgm", picture)
    np.savetxt(program.folder / "hand.txt", hand.poses.reshape(-1, 16))
    rig = boresight.Rig()
    rig.set_camera("wrist", lens)
    boresight.write_rig(program.folder / "lens.yaml", rig)
    options = ("--mount", "hand", "--board", board, "--camera", "lens.yaml", "-o", "rig.yaml")
    result = program.json("calibrate", "hand-eye", "hand.txt", "shots", *options)
    assert (result["pairs"], len(result["images"])) == (9, 10)
    wrist = boresight.read_rig(program.folder / "rig.yaml").sensors["wrist"]
    assert_allclose(wrist.parent_from_sensor, truth, atol=1e-3)


def test_motion_goes_into_a_rig():
    a, b, truth = boresight.simulate_motion(time_offset_s=-90.25, scale=2.5)
    result = boresight.calibrate_motion(a, b, scale=True)
    assert_allclose(result.a_from_b, truth, atol=0.01)
    assert result.scale == pytest.approx(2.5, rel=0.005)
    rig = boresight.Rig()
    result.store(rig, "lidar", "camera")
    assert_array_equal(rig.sensors["camera"].parent_from_sensor, result.a_from_b)
    assert rig.sensors["camera"].time_offset_s == pytest.approx(-90.25, abs=2e-3)


def test_a_free_axis_raises_until_it_is_measured(tmp_path):
    hand, camera, truth = boresight.simulate_hand_eye(path="scara")
    with pytest.raises(boresight.NotTrustworthy, match="another axis") as refusal:
        boresight.calibrate_hand_eye(hand, camera, mount="hand", report=tmp_path / "page.html")
    assert "underdetermined" in (tmp_path / "page.html").read_text()
    assert_allclose(refusal.value.result.unobservable[0].axis, [0, 0, 1], atol=1e-3)
    with pytest.raises(ValueError, match="only a result that is ok"):
        refusal.value.result.store(boresight.Rig(), "hand", "camera")
    result = boresight.calibrate_hand_eye(hand, camera, mount="hand", measured_m={"z": truth[2, 3]})
    assert_allclose(result.hand_from_camera, truth, atol=2e-3)


@pytest.mark.parametrize(
    ("keywords", "error", "named"),
    [
        ({"mount": "wrist"}, ValueError, "hand, fixed"),
        ({"measured_m": {"w": 1}}, ValueError, "x, y, z"),
        ({"measured_m": 0.3}, TypeError, "dict"),
        ({"invert_hand": 1}, TypeError, "invert_hand"),
        ({"camera": np.eye(4)}, ValueError, r"\(N, 4, 4\)"),
        ({"camera": np.empty((0, 4, 4))}, ValueError, "at least 3"),
        ({"time_offset_s": np.inf}, ValueError, "out of range"),
    ],
)
def test_refusals(keywords, error, named):
    hand, camera, _ = boresight.simulate_hand_eye()
    with pytest.raises(error, match=named):
        boresight.calibrate_hand_eye(**{"hand": hand, "camera": camera, "mount": "hand"} | keywords)


@pytest.mark.parametrize("travel_period_s", [6, 12, 7.7])
def test_turns_that_repeat_are_told_apart_only_if_the_travel_never_does(travel_period_s):
    random = np.random.default_rng(0)
    mount = np.eye(4)
    mount[:3, 3] = 0.1, -0.05, 0.2

    def stream(times_s, body_from_sensor, late_s):
        poses = np.tile(np.eye(4), (len(times_s), 1, 1))
        waves = 2 * np.pi * np.outer(times_s, [1, 2, 3])
        turns = random.normal(0.4 * np.sin(waves / 6 + [0, 1, 2]), 1e-3)
        poses[:, :3, :3] = [boresight.rotation_from_vector(turn) for turn in turns]
        poses[:, :3, 3] = random.normal(0.3 * np.sin(waves / travel_period_s + [2, 0, 1]), 1e-3)
        stamps_ns = np.rint(1e9 * (times_s - late_s)).astype(np.int64)
        return boresight.Trajectory(poses @ body_from_sensor, stamps_ns)

    a, b = stream(np.arange(0, 40, 0.02), np.eye(4), 0), stream(np.arange(9, 29, 0.1), mount, 100)
    if travel_period_s % 6 == 0:
        with pytest.raises(boresight.NotTrustworthy, match="repeats"):
            boresight.calibrate_motion(a, b)
    else:
        assert boresight.calibrate_motion(a, b).time_offset_s == pytest.approx(100, abs=0.002)
