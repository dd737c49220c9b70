"""Real scans: how many pairs are solved, how well, and how many wrong ones are refused."""

import itertools
import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation


@pytest.fixture(scope="module")
def pairs(data):
    listed = json.loads((data / "clouds/reference.json").read_text())["pairs"]
    return [
        pair | {role: data / "clouds" / pair[role] for role in ("source", "target")}
        for pair in listed
    ]


def register(boresight, source, target, *options):
    """The pose, or None if it was refused."""
    result = json.loads(boresight.run("register", source, target, *options, "--json").stdout)
    assert result["status"] != "bad_input", result["reason"]
    return np.array(result["target_from_source"]) if result["status"] == "ok" else None


def error_deg_m(pose, truth):
    error = np.linalg.inv(truth) @ pose
    turn = Rotation.from_matrix(error[:3, :3])
    return np.array([np.degrees(turn.magnitude()), np.linalg.norm(error[:3, 3])])


def is_right(pose, pair):
    limits = {"rooms": (15, 0.3), "bunny": (5, 0.005)}.get(pair["source"].parent.name, (5, 0.6))
    return all(error_deg_m(pose, pair["T_target_source"]) < limits)


@pytest.mark.parametrize(("benchmark", "least"), [("3DMatch", 55), ("3DLoMatch", 38)])
def test_rooms_are_solved_and_few_answers_are_wrong(boresight, pairs, benchmark, least):
    rooms = [pair for pair in pairs if pair.get("benchmark") == benchmark]
    poses = [register(boresight, pair["source"], pair["target"]) for pair in rooms]
    right = [
        is_right(pose, pair) for pose, pair in zip(poses, rooms, strict=True) if pose is not None
    ]
    assert sum(right) >= least
    assert np.mean(right) >= 0.95


def test_few_answers_are_wrong_where_the_origin_is_no_viewpoint(boresight, pairs):
    right = []
    for pair in pairs:
        for trial in pair["global"]["trials"][1:2]:
            np.savetxt(boresight.folder / "move.txt", trial["move_source_by"])
            boresight.json("convert", pair["source"], "moved.ply", "--transform", "move.txt")
            pose = register(boresight, "moved.ply", pair["target"])
            if pose is not None:
                right.append(is_right(pose @ trial["move_source_by"], pair))
    assert sum(right) >= 0.7 * len(pairs)
    assert np.mean(right) >= 0.95


def test_laser_scans_end_near_the_consensus_of_other_libraries(boresight, pairs):
    """Within their own spread and two of our sigmas, which are themselves bounded."""
    scans = [pair for pair in pairs if "consensus_T" in pair]
    assert len(scans) == 11
    for pair in scans:
        result = boresight.json("register", pair["source"], pair["target"])
        variances = np.diag(result["covariance"])
        sigmas = np.array([np.degrees(variances[3:].sum() ** 0.5), variances[:3].sum() ** 0.5])
        error = error_deg_m(result["target_from_source"], pair["consensus_T"])
        assert all(error < pair["consensus_spread_deg_m"] + 2 * sigmas), pair["name"]
        assert all(error < (0.3, 0.0002 if pair["name"] == "bunny" else 0.1)), pair["name"]


def test_a_guess_is_refined_as_well_as_small_gicp_does(boresight, pairs):
    local_pairs = [pair for pair in pairs if "local" in pair]
    assert len(local_pairs) == 16
    for pair in local_pairs:
        local, truth = pair["local"], pair["T_target_source"]
        np.savetxt(boresight.folder / "start.txt", local["start"])
        options = ["--init", "start.txt", "--voxel", local["voxel"]]
        options += ["--max-distance", local["max_distance"]]
        pose = register(boresight, pair["source"], pair["target"], *options)
        assert pose is not None, pair["name"]
        limits = error_deg_m(local["peers"]["small_gicp_gicp"]["T"], truth) + np.array([0.1, 0.01])
        assert all(error_deg_m(pose, truth) < limits), pair["name"]


def test_different_scenes_are_refused(boresight, data):
    fragments = sorted((data / "clouds/rooms").glob("*.ply"))
    unrelated = [
        (a, b)
        for a, b in itertools.permutations(fragments, 2)
        if a.stem.split("_")[0] != b.stem.split("_")[0]
    ]
    refused = [register(boresight, *files) is None for files in unrelated[::19]]
    assert len(refused) >= 40
    assert np.mean(refused) >= 0.9
