import numpy as np
import pytest


def test_the_seed_decides_the_files(simulate):
    def contents(seed):
        return [path.read_bytes() for path in simulate("register", "--points", 500, "--seed", seed)]

    first = contents(1)
    assert contents(1) == first
    assert all(a != b for a, b in zip(first, contents(2), strict=True))


def test_truth_takes_the_source_to_the_target(simulate):
    source, target, truth = simulate("align", "--points", 300, "--noise", 0, "--outliers", 0)
    source, target = (np.loadtxt(path, delimiter=",", skiprows=1) for path in (source, target))
    pose = np.loadtxt(truth)
    np.testing.assert_allclose(source @ pose[:3, :3].T + pose[:3, 3], target, atol=1e-9)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["register"], "-o DIR"),
        (["calibrate", "-o", "d"], "simulate register, "),
        (["register", "-o", "d", "--points", 10**12], "--points"),
        (["align", "-o", "d", "--outliers", 30], "between 0 and 1"),
    ],
)
def test_refusals(boresight, arguments, named):
    assert named in boresight.json("simulate", *arguments, status="wrong_usage")["reason"]
