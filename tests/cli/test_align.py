import numpy as np
import pytest
from scipy.spatial.transform import Rotation

ROTATION = Rotation.from_rotvec([0.3, -1.1, 0.7]).as_matrix()
TRANSLATION = np.array([4.0, -2.0, 0.5])


def pairs(count=50, scale=1.0):
    """Noisy paired points. The first source point is the origin, a point like any other."""
    random = np.random.default_rng(1)
    source = random.uniform(-2, 2, (count, 3))
    source[0] = 0
    return source, scale * source @ ROTATION.T + TRANSLATION + random.normal(0, 1e-3, (count, 3))


@pytest.fixture
def save(tmp_path):
    def run(name, *columns):
        np.savetxt(tmp_path / name, np.column_stack(columns), delimiter=",")
        return name

    return run


def test_two_files_and_one_file_agree_with_scipy(boresight, save):
    source, target = pairs()
    expected = Rotation.align_vectors(target - target.mean(0), source - source.mean(0))[0]
    for files in ([save("a.csv", source), save("b.csv", target)], [save("m.csv", source, target)]):
        result = boresight.json("align", *files)
        pose = np.array(result["target_from_source"])
        np.testing.assert_allclose(pose[:3, :3], expected.as_matrix(), atol=1e-9)
        assert (result["inliers"], result["scale"]) == (50, 1)
        assert np.shape(result["covariance"]) == (6, 6)


@pytest.mark.parametrize("method", ["auto", "ransac", "graph"])
def test_wrong_pairs_are_left_out(boresight, simulate, method):
    source, target, truth = simulate("align", "--points", 1000, "--outliers", 0.8)
    result = boresight.json("align", source, target, "--truth", truth, "--method", method)
    assert 150 < result["inliers"] < 260
    assert result["position_error_m"] < 5 * result["position_sigma_m"] < 0.02


def test_error_against_truth(boresight, save):
    source, target = pairs()
    shifted = np.column_stack([ROTATION, TRANSLATION + np.array([0.3, 0, 0.4])])
    result = boresight.json(
        "align", save("m.csv", source, target), "--truth", save("t.csv", shifted)
    )
    assert result["position_error_m"] == pytest.approx(0.5, abs=1e-3)
    assert result["rotation_error_rad"] < 1e-3


@pytest.mark.parametrize("scale", [1, 2.5])
def test_outputs_take_the_source_to_the_target(boresight, save, scale):
    source, target = pairs(scale=scale)
    arguments = ["align", save("a.csv", source), save("b.csv", target), "--scale"]
    result = boresight.json(*arguments, "-o", "moved.xyz")
    assert result["scale"] == pytest.approx(scale, rel=1e-3)
    assert np.linalg.det(result["target_from_source"]) == pytest.approx(1)
    np.testing.assert_allclose(np.loadtxt(boresight.folder / "moved.xyz"), target, atol=5e-3)

    assert "scale multiplied in" in boresight.run(*arguments, "-o", "pose.txt").stdout
    matrix = np.loadtxt(boresight.folder / "pose.txt")
    np.testing.assert_allclose(source @ matrix[:3, :3].T + matrix[:3, 3], target, atol=5e-3)


def test_weights(boresight, save):
    source, target = pairs()
    target[:10] += 0.5
    weights = np.arange(50) >= 10
    matches = save("m.csv", source, target)
    result = boresight.json(
        "align", matches, "--weights", save("w.csv", weights), "--method", "least-squares"
    )
    assert (result["inliers"], result["dropped"]) == (40, 10)

    short = boresight.json(
        "align", matches, "--weights", save("w.csv", weights[1:]), status="bad_input"
    )
    assert "49 weights" in short["reason"]
    weighted = save("own.csv", source, target, weights)
    boresight.json("align", weighted, "--weights", "w.csv", status="wrong_usage")


def test_rows_that_are_not_finite_keep_the_others_paired(boresight, save):
    source, target = pairs()
    source[3, 1] = target[20, 0] = np.nan
    files = save("a.csv", source), save("b.csv", target)
    result = boresight.json("align", *files)
    assert (result["inliers"], result["dropped"]) == (48, 2)
    assert "2 of the rows" in boresight.run("align", *files).stdout


def test_different_lengths_point_to_register(boresight, save):
    source, target = pairs()
    result = boresight.json(
        "align", save("a.csv", source), save("b.csv", target[:47]), status="bad_input"
    )
    assert all(part in result["reason"] for part in ("50", "47", "register"))
    assert "target_from_source" not in result
