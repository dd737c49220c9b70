"""`track` and `simulate track`."""

import html

import numpy as np
import pytest
from numpy.testing import assert_allclose

CAMERA = ("--camera", "sim/sim-camera.yaml")
CORNERS = "sim/sim-corners.csv"
FORWARD = np.array([0.5, -0.5, 0.5, 0.5])  # camera_from_gimbal, for x forward and z up.
MOUNT = """
    mount:
      parent: gimbal
      parent_from_sensor: [[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]]
    clock: {reference: gimbal, time_offset_s: 7.25}
  gimbal: {kind: frame}
# End of the rig."""


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def yaw_rmse_deg(rows, truth):
    scored = (truth["t"] >= 0.5) & (np.abs(truth["view"]) <= np.radians(45))
    errors = np.angle(np.exp(1j * (rows["yaw"] - truth["yaw"])))[scored]
    return np.degrees(np.sqrt(np.nanmean(errors**2)))


def product(a, b):
    """Of (N, 4) quaternions and one more."""
    vector = a[:, 3:] * b[:3] + b[3] * a[:, :3] + np.cross(a[:, :3], b[:3])
    return np.column_stack([vector, a[:, 3] * b[3] - a[:, :3] @ b[:3]])


class Run:
    """A simulated run, whose table of corners can be rewritten."""

    def __init__(self, boresight, *options):
        self.program, self.folder = boresight, boresight.folder
        boresight.json("simulate", "track", "-o", "sim", "--duration", 2, *options)
        self.truth = table(self.folder / "sim/sim-truth.csv")
        self.cells = np.loadtxt(self.folder / CORNERS, dtype=object, delimiter=",")

    def track(self, *options, status="ok", camera=CAMERA):
        np.savetxt(self.folder / CORNERS, self.cells, fmt="%s", delimiter=",")
        return self.program.json(
            "track", CORNERS, *camera, "-o", "out.csv", *options, status=status
        )

    @property
    def rows(self):
        return table(self.folder / "out.csv")


@pytest.fixture
def run(boresight):
    return Run(boresight)


def test_a_row_for_each_row(boresight):
    run = Run(boresight, "--vehicles", 2, "--sway", 0.5, "--missed", 0.1, "--false", 0.05)
    result = run.track()
    assert result["rows"] == len(run.rows) == len(run.truth)
    assert ",".join(run.rows.dtype.names).startswith(
        "t,x,y,z,yaw,yaw_sigma,qx,qy,qz,qw,cx,cy,cz,yaw_rate"
    )
    assert_allclose(run.rows["t"], run.truth["t"])
    assert set(run.rows["id"]) == {1, 2}
    assert yaw_rmse_deg(run.rows, run.truth) < 0.6


def test_a_row_depends_on_no_later_frame(run):
    run.track("--ahead", 0.1)
    whole = run.rows
    run.cells = run.cells[: 1 + np.searchsorted(whole["t"], 1.0)]
    run.track("--ahead", 0.1)
    assert (run.rows == whole[: len(run.rows)]).all()


def test_the_methods_rank_as_they_should(boresight):
    run = Run(boresight, "--motion", "turn", "--range", 4)
    errors = []
    for method in ("vehicle", "frame", "ippe"):
        run.track("--method", method)
        errors.append(yaw_rmse_deg(run.rows, run.truth))
    assert errors[0] < errors[1] / 2 < errors[2] / 4


@pytest.mark.parametrize(
    "options",
    ["--window 3", "--yaw-cauchy 2", "--yaw-limit 30", "--jump 0.01", "--frame camera", "--tilt 14",
     "--translation-cauchy 0.1", "--translation-limit 0.001", "--plate-size 134x55mm"],
)  # fmt: skip
def test_each_option_of_the_window_counts(run, options):
    common = ("--method", "window", "--refine-translation")
    assert run.track(*common)["rmse_px"] != run.track(*common, *options.split())["rmse_px"]


def test_a_gimbal_on_its_own_clock_gives_the_same(run):
    run.track()
    expected = run.rows
    stamps, first = np.unique(run.cells[1:, 0].astype(float), return_index=True)
    attitudes = product(run.cells[1:, 11:15].astype(float)[first], FORWARD)
    run.cells = run.cells[:, :11]
    for name, offset_s in (("gimbal.csv", 0), ("late.csv", 7.25)):
        rows = np.column_stack([stamps + offset_s, attitudes])
        np.savetxt(run.folder / name, rows, "%.12f", ",", header="t,qx,qy,qz,qw", comments="")

    reason = run.track("--attitude", "gimbal.csv", status="inconsistent")["reason"]
    assert "give the camera's mount" in reason
    run.track("--attitude", "gimbal.csv", "--mount", "forward")
    assert_allclose(run.rows["yaw"], expected["yaw"], atol=1e-6)
    assert "one clock" in run.track("--attitude", "late.csv", status="bad_input")["reason"]

    rig = (run.folder / CAMERA[1]).read_text().replace("# End of the rig.", MOUNT)
    (run.folder / "rig.yaml").write_text(rig)
    for option in ("--rig", "--camera"):
        run.track("--attitude", "late.csv", camera=(option, "rig.yaml"))
        assert_allclose(run.rows["yaw"], expected["yaw"], atol=1e-6)

    unsure = f"\n      covariance: {np.diag([0.01] * 3 + [0] * 3).tolist()}\n    clock:"
    (run.folder / "rig.yaml").write_text(rig.replace("\n    clock:", unsure))
    run.track("--attitude", "late.csv", camera=("--rig", "rig.yaml"))
    assert_allclose(run.rows["position_sigma"] ** 2 - expected["position_sigma"] ** 2, 0.03, 1e-3)


def test_bad_rows_are_named_and_the_rest_go_on(run):
    run.cells[100, 5] = "lost"
    run.cells[110, 2] = "sentry"
    run.cells[120, 3:7] = run.cells[120, [5, 6, 3, 4]]
    skipped = run.track()["skipped_rows"]
    assert [row["line"] for row in skipped] == [101, 111, 121]
    for row, cause in zip(skipped, ("corner 1", "type", "crossed"), strict=True):
        assert cause in row["reason"]
    assert np.flatnonzero(np.isnan(run.rows["yaw"])).tolist() == [99, 109, 119]
    assert "line 121: the corners are crossed" in run.program.run("track", CORNERS, *CAMERA).stdout


def test_a_wrong_order_or_size_is_named_with_its_remedy(boresight):
    run = Run(boresight, "--type", "large")
    run.cells[1:, 3:11] = run.cells[1:, [5, 6, 3, 4, 9, 10, 7, 8]]
    assert "line 2: the corners run anticlockwise" in run.track(status="bad_input")["reason"]
    assert not (run.folder / "out.csv").exists()
    run.cells = np.delete(run.cells, 2, axis=1)
    assert "1.7 times as wide" in run.track("--anticlockwise", status="inconsistent")["reason"]
    assert not np.isfinite(run.rows["yaw_sigma"]).any()
    for remedy in (("--type", "large"), ("--plate-size", "0.225x0.055")):
        run.track("--anticlockwise", *remedy)
        assert yaw_rmse_deg(run.rows, run.truth) < 0.6


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--method window --ahead 0.1", "wrong_usage", "only the method vehicle"),
        ("--ahead 200", "wrong_usage", "seconds"),
        ("--plate-size 135", "wrong_usage", "135x55mm"),
        ("--plate-size 135x55", "bad_input", "metres"),
        ("--gimbal turret", "bad_input", "turret"),
    ],
)
def test_options_that_cannot_be_meant(run, options, status, cause):
    assert cause in run.track(*options.split(), status=status)["reason"]


def test_the_report_has_every_method_and_keeps_names_as_text(run):
    name = "<b>.csv"
    (run.folder / CORNERS).rename(run.folder / name)
    run.program.json("track", name, *CAMERA, "--report", "page.html")
    page = (run.folder / "page.html").read_text()
    assert all(f"{method}: corners" in page for method in ("vehicle", "frame", "window", "ippe"))
    assert "yaw rate (rad/s)" in page
    assert name in html.unescape(page)
    assert name not in page


def test_a_real_robot(boresight, data):
    def track(name):
        folder = data / "pose" / name
        inputs = (folder / "corners.csv", "--camera", folder / "camera.yaml")
        return boresight.json("track", *inputs, "-o", "out.csv")

    assert track("robot_spin")["yaw_rate_rad_s"] == pytest.approx(-10.1, abs=0.3)
    truth = table(data / "pose/robot_spin/truth.csv")
    assert yaw_rmse_deg(table(boresight.folder / "out.csv"), truth) < 1.6
    assert np.degrees(track("robot_drive")["yaw_step_p95_rad"]) < 2.2
