"""Clouds, their files and their geometry."""

import gc
import pickle
import warnings

import laspy
import numpy as np
import pyproj
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import boresight

QUARTER_TURN = np.array([[0, -1, 0, 10], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])


@pytest.fixture
def cloud():
    random = np.random.default_rng(1)
    points = random.uniform(1, 2, (200, 3)).astype(np.float32)
    fields = {"intensity": random.random(200, np.float32), "ring": np.arange(200, dtype=np.uint16)}
    fields |= {f"normal_{axis}": np.full(200, axis == "x", np.float32) for axis in "xyz"}
    return boresight.Cloud(points, fields, viewpoint_m=[1, 0, 0], grid_rows=4)


def assert_same_cloud(actual, expected):
    assert_array_equal(actual.points, expected.points, strict=True)
    for ours, theirs in zip(actual.fields.values(), expected.fields.values(), strict=True):
        assert_array_equal(ours, theirs, strict=True)
    for name in ("viewpoint_m", "view_rotation", "grid_rows", "is_map"):
        assert_equal(getattr(actual, name), getattr(expected, name), name)


@pytest.mark.parametrize("name", ["pcd", "pcd-ascii", "pcd-compressed", "ply", "ply-ascii"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_files_keep_fields_precision_and_viewpoint(cloud, name, dtype, tmp_path):
    cloud = boresight.Cloud(
        cloud.points.astype(dtype) / 3,
        cloud.fields,
        viewpoint_m=[1, 2, 3],
        view_rotation=[0, 0, 1, 0],
        grid_rows=4,
    )
    boresight.write_cloud(tmp_path / "a.cloud", cloud, format=name)
    read = boresight.read_cloud(tmp_path / "a.cloud")
    assert read.format == name
    assert_same_cloud(read, cloud)
    assert_same_cloud(pickle.loads(pickle.dumps(read)), cloud)


def test_wide_fields_survive(cloud, tmp_path):
    cloud.fields["histogram"] = np.arange(1000.0).reshape(5, 200).T
    boresight.write_cloud(tmp_path / "a.pcd", cloud)
    assert_same_cloud(boresight.read_cloud(tmp_path / "a.pcd"), cloud)


def test_arrays_outlive_their_cloud(cloud, tmp_path):
    boresight.write_cloud(tmp_path / "a.pcd", cloud)
    ring = boresight.read_cloud(tmp_path / "a.pcd").fields["ring"]
    gc.collect()
    boresight.write_cloud(tmp_path / "b.pcd", cloud[::-1])
    assert boresight.read_cloud(tmp_path / "b.pcd").fields["ring"][0] == 199
    assert_array_equal(ring, np.arange(200))


def test_what_a_format_cannot_hold_is_a_warning(cloud, tmp_path):
    with pytest.warns(boresight.DataLeftOut, match="a.bin lacks .*ring"):
        boresight.write_cloud(tmp_path / "a.bin", cloud)


def test_real_files_convert_as_on_the_command_line(program, data, tmp_path):
    paths = [path for kind in ("las", "pcd", "ply") for path in data.glob(f"formats/*/*.{kind}")]
    assert paths
    for path in paths:
        ours, theirs = (tmp_path / f"{name}{path.suffix}" for name in ("ours", "theirs"))
        if program.run("convert", path, theirs).returncode != 0:
            with pytest.raises(ValueError, match=path.name):
                boresight.read_cloud(path)
            continue
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", boresight.DataLeftOut)
            warnings.filterwarnings("ignore", ".* has x and y in US survey feet")
            boresight.write_cloud(ours, boresight.read_cloud(path))
        assert ours.read_bytes() == theirs.read_bytes(), path


def test_las_in_feet_is_metres_in_memory_and_feet_on_disk(tmp_path):
    las = laspy.create(point_format=6)
    las.header.add_crs(pyproj.CRS("EPSG:2222"))
    las.xyz = feet = np.array([[700000.25, 900000.5, 1000.75], [700100, 900200, 1010]])
    las.write(tmp_path / "a.las")
    with pytest.warns(boresight.ReadWarning, match="z presumably in feet"):
        cloud = boresight.read_cloud(tmp_path / "a.las")
    np.testing.assert_allclose(cloud.points, 0.3048 * feet, rtol=1e-15)
    shift = np.eye(4)
    shift[:3, 3] = 3.048
    boresight.write_cloud(tmp_path / "b.las", cloud.moved(shift))
    np.testing.assert_allclose(laspy.read(tmp_path / "b.las").xyz, feet + 10, rtol=1e-15)


def test_las_header_is_not_lost_in_silence(cloud, tmp_path):
    boresight.write_cloud(tmp_path / "a.las", cloud.points)
    copy = pickle.loads(pickle.dumps(boresight.read_cloud(tmp_path / "a.las")))
    with pytest.warns(boresight.DataLeftOut, match="LAS header"):
        boresight.write_cloud(tmp_path / "b.las", copy)


def test_file_errors(cloud, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.pcd"):
        boresight.read_cloud(tmp_path / "absent.pcd")
    (tmp_path / "short.ply").write_text("ply\nformat ascii 1.0\n")
    with pytest.raises(ValueError, match=r"short\.ply"):
        boresight.read_cloud(tmp_path / "short.ply")
    with pytest.raises(TypeError, match="path"):
        boresight.write_cloud(cloud, tmp_path / "a.pcd")
    cloud.fields["short"] = np.zeros(3)
    with pytest.raises(ValueError, match=r"fields\['short'\]"):
        boresight.write_cloud(tmp_path / "a.pcd", cloud)


def test_tables_and_transforms(tmp_path):
    (tmp_path / "matches.csv").write_text("sx,sy,sz,tx,ty,tz,weight\n1,2,3,4,5,6,7\n")
    assert_equal(boresight.read_matches(tmp_path / "matches.csv"), ([[1, 2, 3]], [[4, 5, 6]], [7]))
    assert_equal(boresight.read_weights(tmp_path / "matches.csv"), [7])
    for name in ("pose.txt", "pose.json"):
        boresight.write_transform(tmp_path / name, QUARTER_TURN)
        assert_allclose(boresight.read_transform(tmp_path / name), QUARTER_TURN, atol=1e-15)


def test_moving_turns_normals_and_viewpoint(cloud):
    before = pickle.loads(pickle.dumps(cloud))
    moved = cloud.moved(QUARTER_TURN)
    assert_allclose(moved, cloud.points @ QUARTER_TURN[:3, :3].T + [10, 0, 0], rtol=1e-6)
    assert_allclose(moved.fields["normal_y"], 1)
    assert_allclose(moved.viewpoint_m, [10, 1, 0])
    assert moved.fields["ring"] is cloud.fields["ring"]
    assert_same_cloud(cloud, before)


def test_a_cloud_acts_as_its_points(cloud):
    assert np.asarray(cloud) is cloud.points
    assert not np.shares_memory(np.array(cloud), cloud.points)
    assert (len(cloud), cloud.shape) == (200, (200, 3))
    high = cloud[cloud[:, 2] > 1.5]
    assert_array_equal(high, cloud.points[high.fields["ring"]])
    assert repr(high).startswith(f"<Cloud of {len(high)} float32 points with intensity, ring")


def test_thinning_keeps_fields(cloud):
    thinned = boresight.thin(cloud, 0.5)
    assert 8 <= len(thinned) <= 27
    assert_array_equal(thinned.fields["ring"], boresight.thin_indices(cloud.points, 0.5))
    assert_array_equal(thinned, cloud.points[thinned.fields["ring"]])


def test_neighbours_are_scipys(scans):
    queries = scans.source[::50]
    distances_m, indices = KDTree(scans.target).query(queries, 4, distance_upper_bound=0.2)
    found = boresight.nearest(scans.target, queries, 4, max_distance_m=0.2)
    assert np.isinf(distances_m).any()
    assert_array_equal(found.indices, indices)
    assert_allclose(found.distances_m, distances_m)


def test_normals_face_the_viewpoint(cloud):
    floor = cloud.points * [1, 1, 0]
    for side in (1, -1):
        found = boresight.estimate_normals(boresight.Cloud(floor, viewpoint_m=[0, 0, side]), 0.3)
        assert_allclose(found.normals, [[0, 0, side]] * 200, atol=1e-6)
        assert found.roughness.max() < 0.1


@pytest.mark.parametrize(("features", "size"), [("fpfh", 33), ("shot", 352)])
def test_descriptors_match_a_turned_copy(scans, features, size):
    points = boresight.thin(scans.source, 0.25).points
    normals = boresight.estimate_normals(points).normals
    turn = QUARTER_TURN[:3, :3]
    rows = boresight.describe(points, normals, 1, features=features)
    turned = boresight.describe(points @ turn, normals @ turn, 1, features=features)
    assert rows.shape == (len(points), size)
    assert np.mean(KDTree(rows).query(turned[:100])[1] == np.arange(100)) > 0.9
    with pytest.raises(ValueError, match="normals"):
        boresight.describe(points, normals[1:], 1)


def test_rotations_are_scipys():
    rotation = Rotation.from_rotvec([0.3, -1.2, 0.5])
    matrix = rotation.as_matrix()
    assert_allclose(boresight.rotation_from_vector(rotation.as_rotvec()), matrix)
    assert_allclose(boresight.rotation_from_quat(2 * rotation.as_quat()), matrix)
    assert_allclose(boresight.rotation_to_vector(matrix), rotation.as_rotvec())
    assert_allclose(boresight.rotation_to_quat(matrix), rotation.as_quat())
    assert_allclose(boresight.repair_rotation(matrix * [3, 2, -1]), matrix)
    assert_allclose(boresight.invert(QUARTER_TURN) @ QUARTER_TURN, np.eye(4), atol=1e-14)
    for name, call, bad in (
        ("rotation", boresight.rotation_to_quat, -matrix),
        ("quat", boresight.rotation_from_quat, [0, 0, 0, 0]),
        ("matrix", boresight.repair_rotation, matrix * np.nan),
        ("a_from_b", boresight.invert, QUARTER_TURN.T),
    ):
        with pytest.raises(ValueError, match=f"^{name}"):
            call(bad)
