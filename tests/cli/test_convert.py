"""`convert` keeps fields and precision, says what it cannot keep, and writes whole files."""

import json
import struct

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

ROTATION = Rotation.from_rotvec([0.3, -0.2, 0.9])
UTM = np.array([665187.5, 5648349.25, 240.0])
LETTERS = {"f": "F", "u": "U", "i": "I"}
FULL_FORMATS = ["ply", "ply-ascii", "pcd", "pcd-ascii", "pcd-compressed", "csv", "xyz", "las"]
XYZ = ["x", "y", "z"]
NORMAL = ["normal_x", "normal_y", "normal_z"]


def make_scan(count=200):
    random = np.random.default_rng(2)
    floats = [(name, "<f4") for name in (*XYZ, *NORMAL, "intensity")]
    others = [("rgb", "<u4"), ("ring", "<u2"), ("t", "<u8"), ("time", "<f8"), ("tag", "i1")]
    scan = np.zeros(count, floats + others)
    for name, _ in floats:
        scan[name] = random.uniform(-30, 30, count) if name in XYZ else random.random(count)
    scan["rgb"] = random.integers(0, 2**24, count)
    scan["ring"] = np.arange(count) % 32
    scan["t"] = 1_800_000_000_000_000_001 + np.arange(count)
    scan["time"] = 1.8e9 + random.random(count)
    scan["tag"] = random.integers(-128, 128, count)
    return scan


def write_pcd(path, scan, height=1, viewpoint="0 0 0 1 0 0 0"):
    types = [scan.dtype[name] for name in scan.dtype.names]
    header = {
        "FIELDS": scan.dtype.names,
        "SIZE": [kind.base.itemsize for kind in types],
        "TYPE": [LETTERS[kind.base.kind] for kind in types],
        "COUNT": [kind.itemsize // kind.base.itemsize for kind in types],
        "WIDTH": [len(scan) // height],
        "HEIGHT": [height],
        "VIEWPOINT": [viewpoint],
        "POINTS": [len(scan)],
        "DATA": ["binary"],
    }
    text = "".join(f"{key} {' '.join(map(str, values))}\n" for key, values in header.items())
    path.write_bytes(text.encode() + scan.tobytes())


def read_pcd(path):
    """The header and the points of a binary PCD file."""
    text, body = path.read_bytes().split(b"DATA binary\n", 1)
    header = {line.split()[0]: line.split()[1:] for line in text.decode().splitlines()}
    columns = zip(*(header[key] for key in ("FIELDS", "TYPE", "SIZE", "COUNT")), strict=True)
    types = [
        (name, "<u4" if name == "rgb" else f"<{letter.lower()}{size}", (int(n),) * (n != "1"))
        for name, letter, size, n in columns
    ]
    return header, np.frombuffer(body, types)


def columns(scan, names):
    return np.column_stack([scan[name] for name in names]).astype(float)


def write_transform(path, translation):
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([ROTATION.as_matrix(), translation])
    np.savetxt(path, matrix)
    return matrix


@pytest.mark.parametrize("middle", FULL_FORMATS)
def test_every_field_survives_another_format(boresight, tmp_path, middle):
    scan = make_scan()
    write_pcd(tmp_path / "a.pcd", scan)
    name = "b." + middle.split("-")[0]
    assert boresight.json("convert", "a.pcd", name, "--to", middle)["format"] == middle
    assert boresight.json("info", name)["format"] == middle
    boresight.json("convert", name, "c.pcd")
    _, back = read_pcd(tmp_path / "c.pcd")
    for field in scan.dtype.names:
        if middle == "las" and field in XYZ:
            np.testing.assert_allclose(back[field], scan[field], rtol=0, atol=1e-7)
        else:
            assert back[field].tolist() == scan[field].tolist(), field


@pytest.mark.parametrize("middle", [*FULL_FORMATS, "pts"])
def test_utm_coordinates_keep_their_digits(boresight, tmp_path, middle):
    points = UTM + np.random.default_rng(3).uniform(-100, 100, (50, 3))
    np.savetxt(tmp_path / "a.xyz", points)
    name = "b." + middle.split("-")[0]
    boresight.json("convert", "a.xyz", name, "--to", middle)
    boresight.json("convert", name, "c.csv")
    back = np.loadtxt(tmp_path / "c.csv", delimiter=",", skiprows=1)[:, :3]
    np.testing.assert_allclose(back, points, rtol=0, atol=5e-7 if middle == "las" else 0)


@pytest.mark.parametrize("middle", FULL_FORMATS[:5])
def test_rows_viewpoint_and_holes_survive(boresight, tmp_path, middle):
    scan = make_scan()
    scan["x"][5] = np.nan
    write_pcd(tmp_path / "a.pcd", scan, height=10, viewpoint="1 2 3.5 0.6 0 0.8 0")
    boresight.json("convert", "a.pcd", "b", "--to", middle)
    boresight.json("convert", "b", "c.pcd")
    header, back = read_pcd(tmp_path / "c.pcd")
    assert (header["WIDTH"], header["HEIGHT"]) == (["20"], ["10"])
    assert " ".join(header["VIEWPOINT"]) == "1 2 3.5 0.6 0 0.8 0"
    np.testing.assert_array_equal(back["x"], scan["x"])


@pytest.mark.parametrize("middle", [*FULL_FORMATS[:5], "las"])
def test_a_cloud_with_no_points_stays_valid(boresight, tmp_path, middle):
    write_pcd(tmp_path / "a.pcd", make_scan(0))
    write_transform(tmp_path / "pose.txt", [1, 2, 3])
    boresight.json("convert", "a.pcd", "b", "--to", middle, "--transform", "pose.txt", "--voxel", 1)
    assert boresight.json("info", "b")["points"] == 0


def test_a_descriptor_stays_one_field_in_pcd_and_is_split_elsewhere(boresight, tmp_path):
    scan = np.zeros(9, [*((name, "<f4") for name in XYZ), ("fpfh", "<f4", (33,))])
    scan["fpfh"] = np.random.default_rng(4).random((9, 33))
    write_pcd(tmp_path / "a.pcd", scan)
    boresight.json("convert", "a.pcd", "b.pcd", "--to", "pcd-ascii")
    boresight.json("convert", "b.pcd", "c.pcd", "--to", "pcd-compressed")
    boresight.json("convert", "c.pcd", "d.pcd")
    assert read_pcd(tmp_path / "d.pcd")[1].tobytes() == scan.tobytes()
    boresight.json("convert", "a.pcd", "e.ply")
    assert boresight.json("info", "e.ply")["fields"][-1]["name"] == "fpfh_32"


@pytest.mark.parametrize(("name", "header"), [("intensity", ""), ("ring", "# x y z ring\n")])
def test_xyz_has_a_header_only_where_names_would_be_lost(boresight, tmp_path, name, header):
    (tmp_path / "a.csv").write_text(f"x,y,z,{name}\n1.5,2,3,40\n")
    boresight.json("convert", "a.csv", "b.xyz")
    assert (tmp_path / "b.xyz").read_text() == header + "1.5 2 3 40\n"


def test_short_decimals_become_the_floats_that_pcl_expects(boresight, tmp_path):
    (tmp_path / "a.xyz").write_text("12.345 -0.1 3\n")
    (tmp_path / "b.xyz").write_text("12.3456789012 -0.1 3\n")
    for name, size in (("a.xyz", "4"), ("b.xyz", "8")):
        boresight.json("convert", name, "c.pcd")
        assert read_pcd(tmp_path / "c.pcd")[0]["SIZE"] == [size] * 3


@pytest.mark.parametrize(("translation", "size"), [([1, -2, 3], "4"), (UTM, "8")])
def test_moving_turns_normals_and_spares_missing_returns(boresight, tmp_path, translation, size):
    scan = make_scan()
    scan["x"][0] = np.nan
    scan["x"][1] = scan["y"][1] = scan["z"][1] = 0
    write_pcd(tmp_path / "a.pcd", scan, viewpoint="0 0 2 1 0 0 0")
    write_transform(tmp_path / "pose.txt", translation)
    result = boresight.json("convert", "a.pcd", "b.pcd", "--transform", "pose.txt")
    header, moved = read_pcd(tmp_path / "b.pcd")

    assert result["zeros_not_moved"] == 1
    assert header["SIZE"][:3] == [size] * 3
    expected = ROTATION.apply(columns(scan, XYZ)) + translation
    expected[:2] = columns(scan, XYZ)[:2]
    np.testing.assert_allclose(columns(moved, XYZ), expected, rtol=0, atol=4e-6)
    normals = ROTATION.apply(columns(scan, NORMAL))
    np.testing.assert_allclose(columns(moved, NORMAL), normals, atol=1e-7)
    viewpoint = [*(ROTATION.apply([0, 0, 2]) + translation), *np.roll(ROTATION.as_quat(), 1)]
    np.testing.assert_allclose(np.array(header["VIEWPOINT"], float), viewpoint, rtol=0, atol=1e-8)
    np.testing.assert_array_equal(moved["t"], scan["t"])


def test_a_transform_may_be_the_json_of_a_command(boresight, tmp_path):
    matrix = write_transform(tmp_path / "pose.txt", [1, 2, 3])
    answer = {"status": "ok", "target_from_source": matrix.tolist(), "covariance": [[0] * 6] * 6}
    (tmp_path / "pose.json").write_text(json.dumps(answer))
    (tmp_path / "a.xyz").write_text("1 0 0\n")
    boresight.json("convert", "a.xyz", "b.xyz", "--transform", "pose.json")
    np.testing.assert_allclose(np.loadtxt(tmp_path / "b.xyz"), matrix[:3] @ [1, 0, 0, 1])


def test_thinning_keeps_one_whole_point_for_each_cube(boresight, tmp_path):
    scan = make_scan(2000)
    write_pcd(tmp_path / "a.pcd", scan, height=10)
    result = boresight.json("convert", "a.pcd", "b.pcd", "--voxel", 20)
    header, thin = read_pcd(tmp_path / "b.pcd")
    assert 27 <= result["points"] == len(thin) <= 64
    assert header["HEIGHT"] == ["1"]
    assert thin.tolist() == scan[thin["t"] - scan["t"][0]].tolist()


def test_bare_floats_hold_what_they_can_and_the_rest_is_listed(boresight, tmp_path):
    scan = make_scan()
    write_pcd(tmp_path / "a.pcd", scan, viewpoint="1 0 0 1 0 0 0")
    for name, kept in (("b.bin", ["intensity"]), ("b.pcd.bin", ["intensity", "ring"])):
        left_out = boresight.json("convert", "a.pcd", name)["left_out"].split(", ")
        assert {"the viewpoint", "red", "t", "normal_x"} <= set(left_out)
        assert ("ring" in left_out) != ("ring" in kept)
        written = np.fromfile(tmp_path / name, "<f4").reshape(len(scan), -1)
        np.testing.assert_array_equal(written, columns(scan, XYZ + kept))
        assert boresight.json("info", name)["points"] == len(scan)


@pytest.mark.parametrize(
    ("status", "shown"), [({"code": 0}, "an object"), ([], "a list"), ("failed", "failed")]
)
def test_a_transform_with_another_status_is_refused(boresight, tmp_path, status, shown):
    (tmp_path / "t.json").write_text(json.dumps({"status": status, "t": np.eye(4).tolist()}))
    np.savetxt(tmp_path / "a.xyz", [UTM])
    result = boresight.json(
        "convert", "a.xyz", "b.xyz", "--transform", "t.json", status="bad_input"
    )
    assert f"its status is {shown} and not ok" in result["reason"]


def test_a_format_that_would_round_utm_is_refused(boresight, tmp_path):
    np.savetxt(tmp_path / "a.xyz", [UTM + 0.01])
    assert (
        "would round" in boresight.json("convert", "a.xyz", "b.bin", status="bad_input")["reason"]
    )
    assert [path.name for path in tmp_path.iterdir()] == ["a.xyz"]


def test_las_lists_the_points_that_it_cannot_hold(boresight, tmp_path):
    np.savetxt(tmp_path / "a.xyz", [UTM, [np.nan] * 3, [0, 0, 0], UTM + 1])
    result = boresight.json("convert", "a.xyz", "b.las")
    assert (result["points"], result["left_out"]) == (2, "2 points with no position")


@pytest.mark.parametrize(
    ("scale", "expected"), [(1e-4, 1e-4), (1e-3, 1e-3), (0.01, 1e-3), (1e-9, 1e-8)]
)
def test_a_moved_las_keeps_a_fine_scale(boresight, tmp_path, scale, expected):
    """On the last grid the points have no room to turn."""
    reach = min(2e9 * scale, 30)
    corners = reach * (2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1)
    np.savetxt(tmp_path / "a.xyz", corners)
    boresight.json("convert", "a.xyz", "a.las")
    las = bytearray((tmp_path / "a.las").read_bytes())
    struct.pack_into("<3d", las, 131, scale, scale, scale)
    start, size = struct.unpack_from("<I5xH", las, 96)
    for i, steps in enumerate(np.rint(corners / scale).astype(int)):
        struct.pack_into("<3i", las, start + i * size, *steps)
    (tmp_path / "a.las").write_bytes(las)

    write_transform(tmp_path / "pose.txt", far := UTM + 2000)
    boresight.json("convert", "a.las", "b.las", "--transform", "pose.txt")
    assert struct.unpack_from("<3d", (tmp_path / "b.las").read_bytes(), 131) == (expected,) * 3
    boresight.json("convert", "b.las", "b.csv")
    moved = np.loadtxt(tmp_path / "b.csv", delimiter=",", skiprows=1)[:, :3]
    assert abs(moved - ROTATION.apply(corners) - far).max() < 0.7 * expected


def test_las_keeps_its_records_and_grid(boresight, tmp_path):
    write_pcd(tmp_path / "a.pcd", make_scan())
    boresight.json("convert", "a.pcd", "a.las")
    las = bytearray((tmp_path / "a.las").read_bytes())
    struct.pack_into("<QI", las, 235, len(las), 1)
    record = struct.pack("<H16sHQ32s", 0, b"LASF_Projection", 2112, 9, b"") + b"LOCAL_CS\0"
    (tmp_path / "a.las").write_bytes(las + record)

    assert "left_out" not in boresight.json("convert", "a.las", "b.las", "--voxel", 20)
    thin = (tmp_path / "b.las").read_bytes()
    assert len(thin) < len(las)
    assert thin[131:179] == las[131:179]
    assert thin[struct.unpack_from("<Q", thin, 235)[0] :] == record
    assert "coordinate system" in boresight.json("convert", "a.las", "c.ply")["left_out"]


def add_crs(path, record_id, body):
    las = bytearray(path.read_bytes())
    record = struct.pack("<H16sHH32s", 0, b"LASF_Projection", record_id, len(body), b"") + body
    start, count = struct.unpack_from("<II", las, 96)
    struct.pack_into("<II", las, 96, start + len(record), count + 1)
    path.write_bytes(las[:start] + record + las[start:])


def test_a_registered_las_names_the_coordinate_system_of_the_target(boresight, tmp_path, simulate):
    for scan, name in zip(simulate("register", "--points", 5000), "ab", strict=False):
        boresight.json("convert", scan, f"{name}.las")
        add_crs(tmp_path / f"{name}.las", 2112, f'LOCAL_CS["{name}"]'.encode())
    boresight.json("register", "a.las", "b.las", "-o", "c.las")
    _, named = (tmp_path / "c.las").read_bytes().split(b"LASF_Projection")
    assert named[37:].startswith(b'LOCAL_CS["b"]')
    assert boresight.json("info", "c.las")["points"] == boresight.json("info", "a.las")["points"]


def test_compressed_pcd_keeps_runs_and_repeats_of_any_length(boresight, tmp_path):
    random = np.random.default_rng(2)
    runs = np.repeat(random.integers(0, 3000, 9000), random.geometric(0.1, 9000)).astype("f4")
    np.column_stack([runs, 0 * runs, runs[::-1], random.random(len(runs), "f4")]).tofile(
        tmp_path / "a.bin"
    )
    boresight.json("convert", "a.bin", "b.pcd", "--to", "pcd-compressed")
    boresight.json("convert", "b.pcd", "c.bin")
    assert (tmp_path / "c.bin").read_bytes() == (tmp_path / "a.bin").read_bytes()
    assert (tmp_path / "b.pcd").stat().st_size < 0.4 * 16 * len(runs)


def test_las_1_0_is_unpacked_as_its_specification_says(boresight, tmp_path):
    las = bytearray(b"LASF".ljust(227, b"\0"))
    las[24] = 1
    struct.pack_into("<HIIBHI", las, 94, 227, 229, 0, 1, 29, 1)
    struct.pack_into("<6d", las, 131, 0.01, 0.01, 0.001, 665000, 5648000, 0)
    point = struct.pack(
        "<3iHBBbBHdB", 18752, -5, 241767, 900, 0b01011010, 0x89, -12, 7, 300, 1.5, 42
    )
    (tmp_path / "a.las").write_bytes(las + b"\xdd\xcc" + point)
    boresight.json("convert", "a.las", "b.las")
    boresight.json("convert", "b.las", "c.csv")
    row = (tmp_path / "c.csv").read_text().splitlines()[1]
    assert row == "665187.52,5647999.95,241.767,900,2,3,1,0,9,0,0,1,-12,7,300,1.5,42"


@pytest.mark.parametrize("name", ["v12_format3.las", "v14_format6.las", "extra_bytes.las"])
def test_real_las_points_are_copied_byte_for_byte(boresight, tmp_path, data, name):
    original = (data / "formats/las" / name).read_bytes()
    boresight.json("convert", data / "formats/las" / name, "b.las")
    copy = (tmp_path / "b.las").read_bytes()
    start = struct.unpack_from("<I", original, 96)[0]
    assert len(copy) == len(original)
    assert copy[start:] == original[start:]
    assert copy[131:179] == original[131:179]


def test_a_name_with_markup_stays_text(boresight, tmp_path):
    (tmp_path / "a.csv").write_text(
        'x,y,z,"=SUM(A1,B1)","<b>end_header\nx</b>",n,n\n1,2,3,4,5,6,7\n'
    )
    for name in ("b.csv", "b.ply", "b.pcd", "b.xyz"):
        boresight.json("convert", "a.csv", name)
        result = boresight.json("info", name)
        assert result["centroid"] == [1, 2, 3]
        names = [field["name"] for field in result["fields"]]
        assert names == ["_SUM(A1_B1)", "_b_end_header_x__b_", "n", "n_6"]


@pytest.mark.parametrize(
    ("name", "cause"), [("b.laz", "LAZ"), ("b.obj", "no cloud format"), ("no/b.ply", "No such")]
)
def test_an_output_that_cannot_be_written_is_refused(boresight, tmp_path, name, cause):
    (tmp_path / "a.xyz").write_text("1 2 3\n")
    assert cause in boresight.json("convert", "a.xyz", name, status="bad_input")["reason"]
