"""What is taken for points, and how the rest is refused."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import boresight

POINTS = np.random.default_rng(1).integers(-50, 50, (24, 3)).astype(float)
SHIFTED = POINTS + np.array([1, 2, 3])


def records(points):
    """As in a PointCloud2 message, at odd addresses."""
    array = np.zeros(len(points), [("ring", "u1"), ("x", "f4"), ("y", "f4"), ("z", "f4")])
    array["x"], array["y"], array["z"] = points.T
    return array


def read_only(points):
    return np.broadcast_to(points, points.shape)


VIEWED = {
    "float64": lambda points: points,
    "float32": lambda points: points.astype(np.float32),
    "columns": np.asfortranarray,
    "padded": lambda points: np.column_stack([points, points])[:, :3],
    "every other row": lambda points: np.repeat(points, 2, axis=0)[::2],
    "backwards": lambda points: points[::-1, ::-1].copy()[::-1, ::-1],
    "read only": read_only,
    "records": records,
    "image": lambda points: points.reshape(4, -1, 3),
    "cloud": boresight.Cloud,
}
CONVERTED = {
    "lists": np.ndarray.tolist,
    "tuples": lambda points: [tuple(point) for point in points],
    "integers": lambda points: points.astype(np.int16),
    "float16": lambda points: points.astype(np.float16),
    "big endian": lambda points: points.astype(">f4"),
    "buffer": memoryview,
}


@pytest.mark.parametrize("layout", VIEWED | CONVERTED)
def test_any_layout_gives_the_same_pose(layout):
    source = (VIEWED | CONVERTED)[layout](POINTS)
    for call in (boresight.align, boresight.fit):
        assert_allclose(call(source, SHIFTED).target_from_source[:3, 3], [1, 2, 3], atol=1e-12)


@pytest.mark.parametrize("layout", VIEWED)
def test_floats_are_not_copied(layout):
    target = np.tile(POINTS, (5000, 1))
    source = VIEWED[layout](target)
    boresight.fit(source, target)
    tracemalloc.start()
    boresight.fit(source, target)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < target.nbytes / 100


def test_masked_rows_are_missing():
    source = np.ma.array(POINTS.copy())
    source[0] = 1000
    source[0] = np.ma.masked
    assert boresight.align(source, SHIFTED, method="least-squares").dropped == 1


def test_weights_may_be_any_sequence():
    weights = np.arange(48.0)[::2]
    noisy = np.random.default_rng(2).normal(SHIFTED, 0.1)
    expected = boresight.fit(POINTS, noisy, weights=weights.copy()).target_from_source
    for given in (weights, weights.astype(np.float32), weights.astype(int).tolist()):
        assert_array_equal(boresight.fit(POINTS, noisy, weights=given).target_from_source, expected)
    assert not np.allclose(boresight.fit(POINTS, noisy).target_from_source, expected)


TAKES_POINTS = [
    ("source", lambda bad: boresight.align(bad, POINTS)),
    ("target", lambda bad: boresight.align(POINTS, bad)),
    ("source", lambda bad: boresight.fit(bad, POINTS)),
    ("source", lambda bad: boresight.register(bad, POINTS)),
    ("target", lambda bad: boresight.register(POINTS, bad)),
    ("cloud", boresight.Target),
    ("cloud", lambda bad: boresight.thin(bad, 1)),
    ("cloud", boresight.estimate_normals),
    ("queries", lambda bad: boresight.nearest(POINTS, bad)),
    ("normals", lambda bad: boresight.describe(POINTS, bad, 1)),
    ("cloud", lambda bad: boresight.write_cloud("unwritten.ply", bad)),
]


@pytest.mark.parametrize(
    ("bad", "error", "cause"),
    [
        (np.zeros((0, 3)), ValueError, "is empty"),
        ([], ValueError, r"shape \(0,\)"),
        (POINTS[:, :2], ValueError, r"shape \(24, 2\)"),
        (POINTS.T, ValueError, r"pass \w+\.T"),
        (np.ones((24, 4)), ValueError, r"\[:, :3\]"),
        ([[1, 2, 3], [4, 5]], ValueError, "no array of numbers"),
        (np.zeros(24, [("u", "f4"), ("v", "f4")]), ValueError, "needs x, y and z"),
        (None, TypeError, "not NoneType"),
        ("scan.pcd", TypeError, "read_cloud"),
        (POINTS + 1j, TypeError, "not complex"),
        (POINTS.astype(str), TypeError, "real numbers"),
    ],
)
def test_bad_points_are_named(bad, error, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, call in TAKES_POINTS:
        with pytest.raises(error, match=f"^{name} .*{cause}"):
            call(bad)


@pytest.mark.parametrize(
    ("call", "name", "values"),
    [
        (boresight.align, "weights", [[np.nan] * 24, [-1] * 24, [1] * 23, POINTS, "heavy", []]),
        (boresight.fit, "weights", [[1] * 23 + [np.nan], [np.inf] * 24]),
        (boresight.align, "scale", [2.5, "yes"]),
        (boresight.align, "threshold_m", [0, -1, np.nan, np.inf, "1", True]),
        (boresight.align, "method", ["svd", None, 1]),
        (boresight.align, "threads", [-1, 1.5, 10**30, "all"]),
        (boresight.align, "report", [3, "a\0.html"]),
        (boresight.register, "init", ["guess", np.eye(3), 2 * np.eye(4), np.full((4, 4), np.nan)]),
        (boresight.register, "voxel_m", [0, np.nan, "fine"]),
        (boresight.register, "max_distance_m", [-1]),
        (boresight.register, "features", ["sift"]),
        (boresight.nearest, "k", [0, 257, 2.0]),
    ],
)
def test_bad_options_are_named(call, name, values):
    for value in values:
        with pytest.raises((TypeError, ValueError), match=name):
            call(POINTS, SHIFTED, **{name: value})


def test_pairs_of_different_lengths_point_to_register():
    with pytest.raises(ValueError, match=r"source has 24 .* target 23.*register"):
        boresight.align(POINTS, SHIFTED[1:])


def test_objects_that_were_never_filled_do_not_crash():
    with pytest.raises(TypeError, match="source"):
        boresight.align(boresight.Cloud.__new__(boresight.Cloud), POINTS)
    with pytest.raises(AttributeError):
        repr(boresight.RegisterResult())
    with pytest.raises(AttributeError):
        _ = boresight.Result().status
    with pytest.raises(TypeError):
        boresight.Target.__new__(boresight.Target)
