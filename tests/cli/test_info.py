"""`info` on real files, on files as people save them, and on damaged ones."""

import json
import struct

import numpy as np
import pytest

POINTS = np.random.default_rng(1).normal(0, 20, (50, 3)).round(4)
ROWS = [[repr(float(value)) for value in point] for point in POINTS]
PLY = "ply\nformat {} 1.0\nelement vertex {}\n{}end_header\n"
XYZ_PROPERTIES = "property float x\nproperty float y\nproperty float z\n"
PCD = "FIELDS x y z\nSIZE {0} {0} {0}\nTYPE F F F\nWIDTH {1}\nHEIGHT 1\nPOINTS {1}\nDATA {2}\n"
FLOATS = POINTS.astype("<f4").tobytes()


def table(separator=",", end="\n", mark=".", quote=""):
    cells = ([quote + cell.replace(".", mark) + quote for cell in row] for row in ROWS)
    return "".join(separator.join(row) + end for row in cells)


def info(boresight, name, content, status="ok"):
    path = boresight.folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return boresight.json("info", name, status=status)


def test_real_clouds_read_as_their_reference_says(boresight, data):
    reference = json.loads((data / "formats/reference.json").read_text())
    clouds = {
        name: expected
        for name, expected in reference.items()
        if name.split("/")[0] in ("ply", "pcd", "las", "raw_points")
    }
    assert len(clouds) >= 30
    refused = {"las/compressed.laz": "LAZ", "ply/no_z_sized_types.ply": "no z"}
    for name, expected in clouds.items():
        path = data / "formats" / name
        if name in refused:
            assert refused[name] in boresight.json("info", path, status="bad_input")["reason"]
            continue
        result = boresight.json("info", path)
        assert (result["points"], result["finite"]) == (expected["points"], expected["finite"]), (
            name
        )
        if expected["finite"] == 0:
            assert result["centroid"] is None
            continue
        boresight.json("convert", path, "points.csv")
        points = np.loadtxt(boresight.folder / "points.csv", delimiter=",", skiprows=1)[:, :3]
        points = points[np.isfinite(points).all(axis=1)]
        found = [result["centroid"], *points[[0, -1]] / result["unit_m"]]
        wanted = [expected[key] for key in ("centroid", "first_finite", "last_finite")]
        tolerance = min(1e-6 * np.abs(points).max(), 1e-3)
        np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance, err_msg=name)


SAVED_FORMS = {
    "plain": table(),
    "header": "x,y,z\n" + table(),
    "upper case": "X,Y,Z\n" + table(),
    "bom and crlf": "\ufeffx,y,z\r\n" + table(end="\r\n"),
    "cr": "x,y,z\r" + table(end="\r"),
    "no last newline": table()[:-1],
    "semicolons and decimal commas": "x;y;z\n" + table(";", mark=","),
    "tabs and decimal commas": table("\t", mark=","),
    "spaces and decimal commas": table(" ", mark=","),
    "quoted decimal commas": table(",", mark=",", quote='"'),
    "quoted": '"x","y","z"\n' + table(quote='"'),
    "comma and space": "x, y, z\n" + table(", "),
    "aligned with tabs": table("\t\t"),
    "trailing separators": "x,y,z,\n" + table(end=",\n"),
    "title": "Survey 12 of the east hall\n\nx,y,z\n" + table(),
    "titles with numbers": "2024\nTemperature,21.5,45\n\nx,y,z\n" + table(),
    "padded title": "sep=;\nEast hall;;\n;;\nx;y;z\n" + table(";"),
    "title of three words": "My first scan\n" + table(" "),
    "empty rows": "x,y,z\n\n" + table(end="\n,,\n\n"),
    "comments": "# x y z\n# written by hand\n" + table(" ", end=" # note\n") + "# end\n",
    "prose": "# Note: z is vertical\n" + table(" "),
    "cloudcompare": "//X,Y,Z\n50\n" + table(),
    "other order": "z,x,y\n" + "".join(f"{z},{x},{y}\n" for x, y, z in ROWS),
    "comment header": "# z x y\n" + "".join(f"{z},{x},{y}\n" for x, y, z in ROWS),
    "labels": "".join(f"P{i},{x},{y},{z}\n" for i, (x, y, z) in enumerate(ROWS)),
    "labels with spaces": "".join(
        f"Point {i}\t{x}\t{y}\t{z}\n" for i, (x, y, z) in enumerate(ROWS)
    ),
    "index": ",x,y,z\n" + "".join(f"{i},{x},{y},{z}\n" for i, (x, y, z) in enumerate(ROWS)),
    "notes": "x,y,z,note\n" + table(end=',"one, ""two""\nthree"\n'),
    "python lists": str(POINTS.tolist()),
    "wide brackets": "x\uff08m\uff09,y\uff08m\uff09,z\uff08m\uff09\n" + table(),
    "exponents": "".join(f"{x:.18e} {y:+.10E} {z:.25f}\n" for x, y, z in POINTS),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_table_reads_the_same_however_it_was_saved(boresight, form):
    result = info(boresight, "points.CSV", SAVED_FORMS[form])
    assert result["points"] == result["finite"] == len(POINTS)
    np.testing.assert_allclose(result["centroid"], POINTS.mean(axis=0), atol=1e-12)


@pytest.mark.parametrize(
    "header", ["x [mm] y [mm] z [mm]", "X(mm) Y(mm) Z(mm)", "# x_mm y_mm z_mm", "x y z\nmm mm mm"]
)
def test_units_in_a_header_become_metres(boresight, header):
    result = info(boresight, "points.xyz", header + "\n" + table(" "))
    np.testing.assert_allclose(result["centroid"], POINTS.mean(axis=0) / 1000, atol=1e-15)


@pytest.mark.parametrize(
    ("extra", "names"),
    [
        ("0.5", ["intensity"]),
        ("255 0 17", ["red", "green", "blue"]),
        ("0.6 0 -0.8", ["nx", "ny", "nz"]),
        ("-1613 52 70 64", ["intensity", "red", "green", "blue"]),
        ("52 70 64 0 0 1", ["red", "green", "blue", "nx", "ny", "nz"]),
        ("7.5 8.5 9.5", ["column_4", "column_5", "column_6"]),
    ],
)
def test_columns_without_a_header_are_named_by_their_values(boresight, extra, names):
    result = info(boresight, "points.xyz", table(" ", end=f" {extra}\n"))
    assert [field["name"] for field in result["fields"]] == names


def test_missing_values_are_counted_and_keep_their_rows(boresight):
    result = info(boresight, "a.csv", "x,y,z\n1,2,3\nNaN,2,3\n1,,3\n0,0,0\n-inf,2,3\n")
    assert (result["points"], result["finite"], result["zeros"]) == (5, 2, 1)


def test_doubles_are_read(boresight):
    far = POINTS + np.array([665187.5, 5648349.9, 240])
    doubles = XYZ_PROPERTIES.replace("float", "double")
    text = "".join(f"{x:.4f} {y:.4f} {z:.4f}\n" for x, y, z in far)
    for name, content in {
        "a.pcd": PCD.format(8, 50, "binary").encode() + far.astype("<f8").tobytes(),
        "a.ply": PLY.format("binary_big_endian", 50, doubles).encode()
        + far.astype(">f8").tobytes(),
        "declared_float.pcd": PCD.format(4, 50, "ascii") + text,
        "declared_float.ply": PLY.format("ascii", 50, XYZ_PROPERTIES) + text,
    }.items():
        centroid = info(boresight, name, content)["centroid"]
        np.testing.assert_allclose(centroid, far.mean(axis=0), rtol=0, atol=1e-8)


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_lists_and_earlier_elements_are_passed_over(boresight, encoding):
    header = (
        f"ply\r\nformat {encoding} 1.0\r\nelement face 1\r\nproperty list uchar int corners\r\n"
        "element vertex 2\r\nproperty float z\r\nproperty list uchar ushort views\r\n"
        "property int16 x\r\nproperty double y\r\nend_header\r\n"
    )
    values = (2, 7, 8, 3.0, 1, 9, 1, 2.0, 5.0, 0, -3, 4.0)
    body = struct.pack(f"{'>' if 'big' in encoding else '<'}BiifBHhdfBhd", *values)
    if encoding == "ascii":
        body = b"2 7 8\n3.0 1 9 1 2.0\n5.0 0 -3 4.0\n"
    result = info(boresight, "a.ply", header.encode() + body)
    assert result["centroid"] == [-1, 3, 4]
    assert result["left_out"] == "the element face (1), the list views"


def test_a_renamed_file_is_known_by_its_content(boresight):
    content = PCD.format(4, 50, "binary").encode() + FLOATS
    assert info(boresight, "a.ply", content)["format"] == "pcd"
    nuscenes = np.column_stack([POINTS[:48], np.full(48, 9), np.arange(48) % 32]).astype("<f4")
    assert info(boresight, "a.bin", nuscenes.tobytes())["points"] == 48


BILLION = 10**9
REFUSALS = {
    "empty.ply": ("", "is empty"),
    "blank.csv": ("\n\n", "no row of numbers"),
    "header_only.csv": ("x,y,z\n", "no row of numbers"),
    "not.ply": (table(), "does not start as a .ply"),
    "mesh.OBJ": ("v 1 2 3\nvn 0 0 1\nf 1 1 1\n", ".OBJ files are not read; export it as PLY"),
    "cut_header.ply": (
        "ply\nformat ascii 1.0\nelement vertex 3\n",
        "line 3: the header has no end",
    ),
    "type.ply": (PLY.format("ascii", 1, "property half x\n"), 'line 4: "property half x"'),
    "no_z.ply": (PLY.format("ascii", 1, XYZ_PROPERTIES[:34]) + "1 2\n", "no z, only x, y"),
    "cut_text.ply": (PLY.format("ascii", 51, XYZ_PROPERTIES) + table(" "), "after 50 of the 51"),
    "long_text.ply": (
        PLY.format("ascii", 49, XYZ_PROPERTIES) + table(" "),
        "line 57: there are more",
    ),
    "cut.ply": (
        PLY.format("binary_little_endian", 50, XYZ_PROPERTIES).encode() + FLOATS[:-1],
        "ends at byte 715, with room for 49",
    ),
    "long.ply": (
        PLY.format("binary_little_endian", 49, XYZ_PROPERTIES).encode() + FLOATS,
        "12 bytes follow the last point",
    ),
    "billion_text.ply": (PLY.format("ascii", BILLION, XYZ_PROPERTIES) + "1 2 3\n", "1000000000"),
    "billion.ply": (PLY.format("binary_big_endian", BILLION, XYZ_PROPERTIES), "1000000000"),
    "billion_text.pcd": (PCD.format(4, BILLION, "ascii") + "1 2 3\n", "promises 1000000000"),
    "billion.pcd": (PCD.format(4, 2**62, "binary") + "123", "room for 0"),
    "billion_compressed.pcd": (
        PCD.format(4, 3 * 10**8, "binary_compressed").encode()
        + struct.pack("<III", 4, 36 * 10**8, 0),
        "does not hold the 300000000 points",
    ),
    "cut.pcd": (PCD.format(4, 50, "binary").encode() + FLOATS[:300], "room for 25"),
    "cut_text.pcd": (PCD.format(4, 50, "ascii") + table(" ")[:-12], "line 57: expected 3 values"),
    "word.pcd": (PCD.format(4, 1, "ascii") + "1 two 3\n", 'line 8: "two" is not a number'),
    "shape.pcd": (PCD.format(4, 1, "ascii").replace("WIDTH 1", "WIDTH 2"), "WIDTH (2)"),
    "size.pcd": (PCD.format(3, 1, "binary"), "the field x lacks a valid SIZE"),
    "cut.bin": (FLOATS[:-4], "ends at byte 596"),
    "three_floats.bin": (FLOATS[:576], "its layout is another"),
    "cut.pts": ("51\n" + table(" "), "after 50 rows, but its count line says 51"),
    "cut.csv": (table()[:-12], "line 50: expected 3 values, but found 2"),
    "long_row.csv": (table() + "1,2,3,4\n", "line 51: expected 3 values, but found 4"),
    "word.csv": ("x,y,z\n" + table() + "1,n/a,3\n", 'line 52: "n/a" is not a number'),
    "first_word.csv": ("1.5,oops,3\n" + table(), 'line 1: "oops"'),
    "column_of_units.csv": ("1.5m,2,3,4\n5.5m,6,7,8\n", 'line 1: "1.5m"'),
    "column_of_text.csv": ("1,two,3,4\n5,six,7,8\n", 'line 1: "two"'),
    "first_row.csv": ("x,y,z\nn/a,n/a,n/a\n" + table(), "line 2: this is neither"),
    "spreadsheet_error.csv": (table() + "#N/A,1,2\n", 'line 51: "#N/A"'),
    "two_marks.csv": (table(";") + "1,234;2;3\n", "line 51: some numbers have a point"),
    "thousands.csv": ('"1,234",56,"7,890"\n', "line 1: a comma before three digits"),
    "index.csv": ("".join(f"{i},1.5,2.5,3.5\n" for i in range(9)), "id,x,y,z"),
    "numbered_header.csv": ("0,1,2\n" + table(), "line 1: 0,1,2 may be a row"),
    "names.csv": ("lat,lon,alt\n" + table(), "line 1: the columns are named lat, lon, alt"),
    "short_header.csv": ("z,y,x\n" + table(end=",1\n"), "line 1: the header does not match"),
    "unit.csv": ("x [px],y [px],z [px]\n" + table(), "the unit in x [px] is not known"),
    "two_columns.csv": ("1,2\n3,4\n", "2 of the 3 numbers"),
    "no_bom.csv": (table().encode("utf-16-le"), "save it as a table in UTF-8"),
    "cut_utf16.csv": (table().encode("utf-16")[:-1], "starts as UTF-16"),
    "one_unit.csv": ("x (mm),y,z\n" + table(), "x (mm) has a unit and z has none"),
    "twice.csv": ("x,y,z,x,y,z\n1,2,3,4,5,6\n", "columns 1 and 4, x and x, name the same"),
    "chinese.txt": ("东(mm) 北(mm) 高(mm)\n" + table(" "), "named 东(mm), 北(mm), 高(mm)"),
    "poses.xyz": ("# t tx ty tz qx qy qz qw\n1 2 3 4 0 0 0 1\n", "name them x, y and z"),
    "matlab.txt": ("P =\n\n   1.0e+03 *\n\n" + table(" "), "line 3: MATLAB's display"),
    "row_names.txt": ("t x y z a b c\n1 1 2 3 4 5 6 7\n", "line 1: the header does not match"),
    "grouped.txt": ("1\u00a0234,5\n", "no unit or grouping"),
    "preamble.csv": ("# note\n" * 10001 + table(), "up to 10000 lines"),
    "total.csv": ("name,x,y,z\na,1,2,3\nb,4,5,7\nTotal:,5,7,10\n\n", 'line 4: the row "Total:"'),
    "tf.csv": (
        "t,field.transforms0.child_frame_id,x,y,z,qx,qy,qz,qw\n"
        "1,odom,1,2,3,0,0,0,1\n2,odom,1,2,3,0,0,0,1\n3,base,1,2,3,0,0,0,1\n",
        "line 4: it mixes the poses of several frames, such as 'odom' and 'base'",
    ),
    "echo.csv": (
        "1,5000000,map,odom,1,2,3,0,0,0,1\n2,5000000,odom,base,1,2,3,0,0,0,1\n",
        "several frames",
    ),
    "wide.csv": ("1," * 5000, "up to 4096 values"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_bad_file_is_refused_with_its_place_and_cause(boresight, name):
    content, cause = REFUSALS[name]
    reason = info(boresight, name, content, status="bad_input")["reason"]
    assert reason.startswith(name)
    assert cause in reason


@pytest.mark.parametrize(
    ("offset", "patch", "cause"),
    [
        (104, b"\x86", "LAZ is not supported"),
        (25, b"\x05", "LAS 1.5"),
        (247, struct.pack("<Q", BILLION), "promises 1000000000 points"),
        (247, struct.pack("<Q", 0), "counts no points"),
        (100, struct.pack("<I", BILLION), "a variable-length record"),
        (105, struct.pack("<H", 0), "the size of a point"),
        (131, struct.pack("<d", 0), "the scale"),
    ],
)
def test_a_bad_las_header_is_refused(boresight, offset, patch, cause):
    (boresight.folder / "a.csv").write_text(table())
    boresight.json("convert", "a.csv", "a.las")
    content = bytearray((boresight.folder / "a.las").read_bytes())
    content[offset : offset + len(patch)] = patch
    assert cause in info(boresight, "b.las", bytes(content), status="bad_input")["reason"]


def test_a_missing_file_and_a_folder_are_refused(boresight):
    assert "No such file" in boresight.json("info", "a.ply", status="bad_input")["reason"]
    assert "directory" in boresight.json("info", ".", status="bad_input")["reason"]
