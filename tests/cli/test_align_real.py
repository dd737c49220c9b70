"""Real descriptor matches between LiDAR scans, of which 1.4% to 6.5% are right."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation


@pytest.fixture(params=range(7))
def real_list(request, data):
    reference = json.loads((data / "clouds/reference.json").read_text())
    pair = [pair for pair in reference["pairs"] if "matches" in pair][request.param]
    return data / "clouds" / pair["matches"]["file"], np.array(pair["T_target_source"])


@pytest.mark.parametrize("options", [[], ["--threshold", 1], ["--method", "ransac"]])
def test_real_matches_are_solved(boresight, real_list, options):
    path, truth = real_list
    pose = np.array(boresight.json("align", path, *options)["target_from_source"])
    assert np.degrees(Rotation.from_matrix(pose[:3, :3].T @ truth[:3, :3]).magnitude()) < 3
    assert np.linalg.norm(pose[:3, 3] - truth[:3, 3]) < 0.6


@pytest.mark.parametrize("fault", ["chance", "reflection", "millimetres", "another"])
def test_spoilt_matches_are_refused(boresight, real_list, fault):
    path, truth = real_list
    source, target = np.hsplit(np.loadtxt(path, delimiter=",", skiprows=1), 2)
    distances = np.linalg.norm(source @ truth[:3, :3].T + truth[:3, 3] - target, axis=1)
    rows = {
        "chance": np.hstack([source, np.random.default_rng(1).permutation(target)]),
        "reflection": np.hstack([source * [1, -1, 1], target]),
        "millimetres": np.hstack([1000 * source, target]),
        # Only the wrong matches, which come in clumps that agree far better than chance.
        "another": np.hstack([source, target])[distances > 15],
    }[fault]
    np.savetxt(boresight.folder / "spoilt.csv", rows, delimiter=",")
    reason = boresight.json("align", "spoilt.csv", status="inconsistent")["reason"]
    assert fault in reason or (fault == "another" and "chance" in reason)
