"""`sync stamps` and `sync offset`, on simulated and on real recordings."""

import html
import json

import numpy as np
import pytest


def columns_of(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def test_stamps_are_corrected_and_written(boresight, tmp_path):
    made = boresight.json("simulate", "stamps", "-o", ".", "--duration", 20)
    result = boresight.json("sync", "stamps", made["stamps"], "-o", "out.csv", "--exposure", 0.01)
    assert result["skew_ppm"] == pytest.approx(made["skew_ppm"], abs=4 * result["skew_sigma_ppm"])
    assert (result["resets"], result["method"]) == (0, "envelope")
    given, written = columns_of(tmp_path / made["stamps"]), columns_of(tmp_path / "out.csv")
    assert written.dtype.names[:3] == ("sensor_ns", "host_ns", "corrected_ns")
    assert (written["host_ns"] == given["host_ns"]).all()
    assert np.abs(written["corrected_ns"] + 5_000_000 - given["true_ns"])[500:].max() < 50_000


@pytest.mark.parametrize(
    ("header", "status"),
    [
        ("Arrival (ms);deviceTime_us", "ok"),
        ("t_host_ms;t_us", "ok"),
        ("host_ms;sensor_ms", "inconsistent"),
        ("a_ms;b_us", "bad_input"),
    ],
)
def test_columns_go_by_their_names_and_units(header, status, boresight, tmp_path):
    rows = [f"{5000 + 10 * i},{i % 3};{10_000 * i}" for i in range(100)]
    (tmp_path / "a.csv").write_text("\n".join([header, *rows]))
    result = boresight.json("sync", "stamps", "a.csv", "-o", "out.csv", status=status)
    assert (tmp_path / "out.csv").exists() == (status == "ok")
    if status == "ok":
        assert result["time_offset_s"] == pytest.approx(5)


def test_the_offset_is_printed_as_an_equation(boresight):
    made = boresight.json("simulate", "offset", "-o", ".", "--duration", 15)
    result = boresight.json("sync", "offset", made["gyro"], made["poses"])
    assert result["time_offset_s"] == pytest.approx(
        made["time_offset_s"], abs=4 * result["sigma_s"]
    )
    summary = boresight.run("sync", "offset", made["gyro"], made["poses"]).stdout
    assert "t_first = t_second" in summary
    assert f"{abs(result['time_offset_s']):.6f} s" in summary


def test_the_second_stream_is_written_on_the_first_clock(boresight, tmp_path):
    made = boresight.json("simulate", "offset", "-o", ".", "--duration", 15)
    result = boresight.json("sync", "offset", made["gyro"], made["poses"], "-o", "shifted.txt")
    before, after = (boresight.json("info", name) for name in (made["poses"], "shifted.txt"))
    assert after["first_stamp_ns"] - before["first_stamp_ns"] == result["time_offset_ns"]
    boresight.json("sync", "offset", "shifted.txt", made["gyro"], "-o", "again.json")
    assert abs(json.loads((tmp_path / "again.json").read_text())["time_offset_s"]) < 1e-5


@pytest.mark.parametrize(("motion", "words"), [("repeating", "repeats"), ("none", "turning")])
def test_a_refusal_has_its_report(motion, words, boresight, tmp_path):
    made = boresight.json("simulate", "offset", "-o", "<b>", "--duration", 15, "--motion", motion)
    files = made["gyro"], made["poses"]
    result = boresight.json(
        "sync", "offset", *files, "--report", "a.html", status="underdetermined"
    )
    page = (tmp_path / "a.html").read_text()
    assert words in result["reason"]
    assert "<b>/sim-gyro" in html.unescape(page)
    assert "<b>/sim" not in page


def test_the_autopilot_is_followed_through_its_reboot(boresight, data, tmp_path):
    result = boresight.json("sync", "stamps", data / "motion/clock/autopilot.csv", "-o", "out.csv")
    assert (result["resets"], result["wraps"], result["late"], result["strays"]) == (1, 0, 0, 0)
    rows = columns_of(tmp_path / "out.csv")
    assert (np.diff(rows["corrected_ns"]) >= 0).all()
    delays_s = (rows["host_ns"] - rows["corrected_ns"]) / 1e9
    assert 0 <= delays_s.min() <= delays_s.max() < 2.3


@pytest.mark.parametrize("name", ["autopilot", "vlp16", "vlp32"])
def test_real_skews_match_the_envelope_of_a_linear_program(name, boresight, data):
    expected = json.loads((data / "motion/reference.json").read_text())["clock"][name]
    result = boresight.json("sync", "stamps", data / f"motion/clock/{name}.csv")
    skew_ppm = expected.get("after", expected)["lower_envelope_skew_ppm"]
    assert result["skew_ppm"] == pytest.approx(skew_ppm, abs=result["skew_sigma_ppm"])


def test_real_offsets(boresight, data):
    def offset_s(folder, first, second):
        files = [data / "motion" / folder / name for name in (first, second)]
        return boresight.json("sync", "offset", *files)["time_offset_s"]

    assert offset_s("eth_arm", "hand.csv", "camera.csv") == pytest.approx(-0.018, abs=0.003)
    assert offset_s("eth_vicon", "hand.csv", "camera.csv") == pytest.approx(0.011, abs=0.011)
    assert offset_s("tumvi_room4", "imu.csv", "mocap.csv") == pytest.approx(0.0013, abs=0.001)
    assert offset_s("tum_fr2_desk", "mocap.txt", "orb_slam.txt") == pytest.approx(-0.008, abs=0.003)
    names = ["caligula.csv", "mars.csv", "nero.csv"]
    loop_s = [offset_s("eth_tango", names[i - 1], names[i]) for i in range(3)]
    assert loop_s[1] == pytest.approx(-126.834, abs=0.003)
    assert abs(sum(loop_s)) < 0.001
