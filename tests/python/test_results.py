"""The estimators' results: beside the truth and the command line, printed, pickled and refused."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy.spatial.transform import Rotation

import boresight


def refusal_of(call, *arguments, **options):
    with pytest.raises(boresight.NotTrustworthy) as caught:
        call(*arguments, **options)
    return caught.value


@pytest.mark.parametrize(
    ("command", "options", "flags"),
    [
        ("register", {}, []),
        (
            "register",
            {"init": "identity", "voxel_m": 0.1, "max_distance_m": 0.4, "method": "plane"},
            ["--init=identity", "--voxel=0.1", "--max-distance=0.4", "--method=plane"],
        ),
        ("register", {"features": "shot"}, ["--features=shot"]),
        ("align", {}, []),
        (
            "align",
            {"scale": True, "threshold_m": 0.1, "method": "ransac"},
            ["--scale", "--threshold=0.1", "--method=ransac"],
        ),
    ],
)
def test_result_is_the_command_lines(program, simulate, command, options, flags):
    source, target, truth = simulate(command, "--points", 10000)
    clouds = boresight.read_cloud(source), boresight.read_cloud(target)
    result = getattr(boresight, command)(*clouds, **options)
    assert_allclose(result.target_from_source, boresight.read_transform(truth), atol=0.02)

    printed = program.json(command, source, target, *flags)
    assert set(result.as_dict()) - set(printed) <= {"reason", "inlier_mask"}
    assert printed.pop("compute_s") > 0 < result.compute_s
    for name, value in printed.items():
        assert_array_equal(getattr(result, name), value, name)
    heading, summary = str(result).split("\n", 1)
    assert heading == f"{command.title()}Result, ok"
    assert summary in program.run(command, source, target, *flags).stdout


def test_inlier_mask_marks_the_right_pairs(matches):
    source, target, truth = matches
    apart_m = np.linalg.norm(source @ truth[:3, :3].T + truth[:3, 3] - target, axis=1)
    result = boresight.align(source, target)
    assert result.inlier_mask[apart_m < 0.03].all()
    assert not result.inlier_mask[apart_m > 0.2].any()
    assert result.inlier_mask.sum() == result.inliers


def test_fit_is_scipys(matches):
    source, target, _ = matches
    rotation = Rotation.align_vectors(target - target.mean(0), source - source.mean(0))[0]
    assert_allclose(
        boresight.fit(source, target).target_from_source[:3, :3], rotation.as_matrix(), atol=1e-12
    )
    assert boresight.fit(source, 2 * source, scale=True).scale == pytest.approx(2)


def test_prepared_target_serves_many_sources(scans):
    points = scans.target.copy()
    target = boresight.Target(points, voxel_m=0.1)
    points[:] = np.nan
    for source in (scans.source, scans.source[::2]):
        result = boresight.register(source, target, init=scans.target_from_source)
        assert result.voxel_m == 0.1
        assert_allclose(result.target_from_source, scans.target_from_source, atol=0.01)
    assert np.nanmedian(abs(target.distances(scans.source, scans.target_from_source, 0.3))) < 0.02
    for name, value in (("voxel_m", 0.2), ("report", "unwritten.html")):
        with pytest.raises(ValueError, match=name):
            boresight.register(scans.source, target, **{name: value})


def test_a_target_pickles(scans):
    target = boresight.Target(scans.target)
    copy = pickle.loads(pickle.dumps(target))
    ours, theirs = (boresight.register(scans.source, one) for one in (target, copy))
    assert_equal(ours.covariance, theirs.covariance)
    [saved] = target.__reduce__()[1]
    for spoilt in (saved[:-1], saved[:10], b"9" + saved[1:]):
        with pytest.raises(ValueError, match="prepare it again"):
            boresight.Target(spoilt)


def test_refusal_carries_the_partial_result():
    source, target, truth = boresight.simulate_scans("corridor")
    refusal = refusal_of(boresight.register, source, target, init=truth)
    assert refusal.status == refusal.result.status == "underdetermined"
    assert str(refusal) == f"underdetermined: {refusal.result.reason}"
    [free] = refusal.result.unobservable
    assert (free.kind, free.through_m) == ("translation", None)
    assert abs(np.ptp(target @ free.axis)) > 30  # Along the corridor.


def test_results_and_refusals_pickle(scans):
    line = np.outer(np.arange(20.0), [1, 2, 2])
    refusal = refusal_of(boresight.align, line, line + 1)
    copy = pickle.loads(pickle.dumps(refusal))
    assert (type(copy), str(copy), copy.status) == (type(refusal), str(refusal), "underdetermined")
    assert_allclose(abs(copy.result.unobservable[0].axis), [1 / 3, 2 / 3, 2 / 3])

    for result in (refusal.result, boresight.register(scans.source, scans.target)):
        copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
        assert_equal(copy.as_dict(), result.as_dict())
        assert repr(copy) == repr(result)


def test_reports_are_written_for_refusals_too(scans, matches, tmp_path):
    page = tmp_path / "report.html"
    boresight.register(scans.source, scans.target, report=page)
    assert "Overlap" in page.read_text()
    refusal_of(boresight.align, matches.source, 1000 * matches.source, report=page)
    assert "inconsistent" in page.read_text()
    with pytest.raises(FileNotFoundError, match="absent"):
        boresight.align(matches.source, matches.target, report=tmp_path / "absent/report.html")


def test_simulations_are_the_command_lines(simulate):
    options = {"scene": "street", "sensor": "depth", "points": 500, "seed": 3}
    flags = [f"--{name}={value}" for name, value in options.items()]
    for scenario, pair in (
        ("register", boresight.simulate_scans(**options)),
        ("align", boresight.simulate_matches(**options)),
    ):
        source, target, truth = simulate(scenario, *flags)
        assert_array_equal(boresight.read_cloud(source), pair.source)
        assert_array_equal(boresight.read_cloud(target), pair.target)
        assert_allclose(boresight.read_transform(truth), pair.target_from_source, atol=1e-14)
    for name, value in (("outliers", 1.5), ("points", 0), ("noise_m", -1), ("scene", "moon")):
        with pytest.raises(ValueError, match=name):
            boresight.simulate_matches(**{name: value})
