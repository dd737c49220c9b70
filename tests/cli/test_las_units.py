"""LAS in any unit gives metres, and is written back in its unit. laspy and PROJ make the files."""

import struct

import laspy
import numpy as np
import pyproj
import pytest

FOOT, SURVEY_FOOT = 0.3048, 1200 / 3937
STORED = np.array([[2300000.25, 13900000.5, 512.75], [2300100.01, 13900200.02, 530.03]])


def wkt(system, version):
    return [(2112, pyproj.CRS(system).to_wkt(version).encode() + b"\0")]


def keys(values):
    rows = [(1, 1, 0, len(values)), *((key, 0, 1, value) for key, value in values.items())]
    return [(34735, np.array(rows, "<u2").tobytes())]


def write_las(path, records, points=STORED, scale=0.01):
    """`records` are ids with their bodies, or a system that laspy writes as GeoTIFF keys."""
    is_wkt = not isinstance(records, str) and records[0][0] == 2112
    header = laspy.LasHeader(point_format=6 if is_wkt else 1)
    header.global_encoding.wkt = is_wkt
    header.scales, header.offsets = np.full(3, scale), points[0].round()
    las = laspy.LasData(header)
    if isinstance(records, str):
        las.header.add_crs(pyproj.CRS(records))
    else:
        las.vlrs.extend(laspy.VLR("LASF_Projection", key, "", body) for key, body in records)
    las.xyz = points
    las.write(path)


def read_csv(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)[:, :3]


NESTED = b'PROJCS["A (m)",UNIT["Meter",1],VERTCS["B",UNIT["US survey foot",1.0]]]'
SIZED = struct.pack("<12H", 1, 1, 0, 2, 3076, 0, 1, 32767, 3077, 34736, 1, 1)
STATEMENTS = {
    "WKT 1": (wkt("EPSG:2277", "WKT1_GDAL"), SURVEY_FOOT, SURVEY_FOOT),
    "WKT 1, metres up": (wkt("EPSG:2222+5703", "WKT1_GDAL"), FOOT, 1),
    "ESRI's WKT, feet up": (wkt("EPSG:26910+6360", "WKT1_ESRI"), 1, SURVEY_FOOT),
    "WKT 2, both feet": (wkt("EPSG:2277+8228", "WKT2_2019"), SURVEY_FOOT, FOOT),
    "WKT 2, one unit": (wkt("EPSG:2222", "WKT2_2015_SIMPLIFIED"), FOOT, FOOT),
    "WKT 2, bound": (wkt("+proj=utm +zone=9 +units=ft +towgs84=1,2,3", "WKT2_2019"), FOOT, FOOT),
    "WKT 2, three axes": (wkt(pyproj.CRS(2222).to_3d(), "WKT2_2019"), FOOT, 1),
    "Clarke's foot": (wkt("EPSG:2314", "WKT2_2019"), 0.3047972654, 0.3047972654),
    "metres, with foot in a name": ([(2112, b'PROJCS["Big foot]",UNIT["m",1]]')], 1, 1),
    "few digits": ([(2112, b'LOCAL_CS["A",UNIT["ftUS",0.3048006]]')], SURVEY_FOOT, SURVEY_FOOT),
    "a foot of size 1": ([(2112, NESTED)], 1, SURVEY_FOOT),
    "code of survey feet": ("EPSG:2277", SURVEY_FOOT, SURVEY_FOOT),
    "code of feet": ("EPSG:2992", FOOT, FOOT),
    "compound code": ("EPSG:8790", SURVEY_FOOT, SURVEY_FOOT),
    "code of metres": ("EPSG:32633", 1, 1),
    "geocentric": ("EPSG:4978", 1, 1),
    "keys override codes": (
        keys({3072: 26910, 3076: 9002, 4096: 5703, 4099: 9003}),
        FOOT,
        SURVEY_FOOT,
    ),
    "vertical code": (keys({3072: 26910, 4096: 6360}), 1, SURVEY_FOOT),
    "vertical datum": (keys({3072: 2222, 4096: 5103}), FOOT, FOOT),
    "own unit": ([(34735, SIZED), (34736, struct.pack("<2d", 7, 0.9144))], 0.9144, 0.9144),
    "WKT bit set": (wkt("EPSG:2222", "WKT1_GDAL") + keys({3076: 9001, 4099: 9001}), FOOT, 1),
    "WKT bit clear": (keys({3076: 9001}) + wkt("EPSG:2222", "WKT1_GDAL"), 1, 1),
}


@pytest.mark.parametrize("name", STATEMENTS)
def test_other_formats_get_metres_and_las_is_copied(boresight, tmp_path, name):
    records, across_m, up_m = STATEMENTS[name]
    write_las(tmp_path / "a.las", records)
    result = boresight.json("convert", "a.las", "b.csv")
    assert ("warnings" in result) == ((across_m, up_m) != (1, 1))
    expected = STORED * [across_m, across_m, up_m]
    np.testing.assert_allclose(read_csv(tmp_path / "b.csv"), expected, rtol=1e-14)
    assert "left_out" not in boresight.json("convert", "a.las", "b.las")
    assert (tmp_path / "b.las").read_bytes()[131:] == (tmp_path / "a.las").read_bytes()[131:]


def test_info_shows_the_unit_of_the_file(boresight, tmp_path):
    write_las(tmp_path / "a.las", wkt("EPSG:2222+5703", "WKT1_GDAL"))
    result = boresight.json("info", "a.las")
    assert result["unit_m"] == [FOOT, FOOT, 1]
    np.testing.assert_allclose(result["centroid"], STORED.mean(axis=0), rtol=1e-15)


def test_a_grid_as_fine_as_a_double_is_kept(boresight, tmp_path):
    points = STORED[0] + np.random.default_rng(1).uniform(0, 100, (200, 3))
    write_las(tmp_path / "a.las", "EPSG:2277", points, 1e-7)
    boresight.json("convert", "a.las", "b.las")
    assert (tmp_path / "b.las").read_bytes()[131:] == (tmp_path / "a.las").read_bytes()[131:]


@pytest.mark.parametrize("systems", [("EPSG:2222", "EPSG:32633"), ("EPSG:32633", "EPSG:2222")])
def test_register_gives_metres_and_writes_the_unit_of_the_target(
    boresight, tmp_path, simulate, systems
):
    units_m = [FOOT if system == "EPSG:2222" else 1 for system in systems]
    scans = simulate("register", "--points", 5000)
    for scan, name, system, unit_m in zip(scans, "ab", systems, units_m, strict=False):
        boresight.json("convert", scan, f"{name}.csv")
        write_las(
            tmp_path / f"{name}.las", system, read_csv(tmp_path / f"{name}.csv") / unit_m, 1e-4
        )
    expected = np.array(boresight.json("register", "a.csv", "b.csv")["target_from_source"])
    found = boresight.json("register", "a.las", "b.las", "-o", "c.las")["target_from_source"]
    np.testing.assert_allclose(found, expected, atol=0.02)
    moved = read_csv(tmp_path / "a.csv") @ np.array(found)[:3, :3].T + np.array(found)[:3, 3]
    written = laspy.read(tmp_path / "c.las")
    assert written.header.parse_crs() == pyproj.CRS(systems[1])
    np.testing.assert_allclose(written.xyz * units_m[1], moved, atol=2e-4)
    np.testing.assert_allclose(written.header.maxs, written.xyz.max(axis=0), atol=1e-9)


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ("EPSG:4326", "longitude"),
        (wkt("EPSG:4269+6360", "WKT1_GDAL"), "longitude"),
        (wkt("EPSG:4326", "WKT2_2015"), "longitude"),
        ("EPSG:2314", "unknown size"),
    ],
)
def test_what_is_no_length_is_only_shown_and_copied(boresight, tmp_path, records, cause):
    write_las(tmp_path / "a.las", records, points := np.array([[-106.5, 35.25, 1600.0]]))
    assert boresight.json("info", "a.las")["unit_m"] is None
    assert cause in boresight.json("convert", "a.las", "b.las")["warnings"][0]
    np.testing.assert_array_equal(laspy.read(tmp_path / "b.las").xyz, points)
    for command in ("convert a.las b.las --voxel 1", "register a.las a.las", "align a.las a.las"):
        assert cause in boresight.json(*command.split(), status="bad_input")["reason"]
