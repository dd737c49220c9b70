"""Each command that `simulate` suggests, on several threads and in ever less memory."""

import json
import re
import subprocess

import pytest

pytestmark = pytest.mark.slow

# Each with further commands for its files.
SCENARIOS = {
    "register": [
        "register sim-source.pcd sim-target.pcd --features shot -o a.las --report a.html",
        "convert a.las a.pcd --to pcd-compressed --voxel 0.1",
    ],
    "align": [],
    "pose": [],
    "track": [],
    "cameras": ["undistort sim-left sim-right --rig sim-truth.yaml -o flat"],
    "hand-eye": [],
    "motion": [],
    "imu --duration 15": [],
    "imu-noise": [],
    "lidar": [],
    "rig --duration 15": ["convert sim-rig.mcap:/imu/data a.mcap"],
    "stamps": [],
    "offset": [],
    "triangulate": [],
    "combine": [],
    "map": [],
    "fuse": [],
    "check --duration 20": [],  # A sensor is knocked, so this is inconsistent.
}
TIMES = r"^(compute|search|detect|solve)_s$"


def commands(boresight, scenario):
    first = f"simulate {scenario} -o ."
    yield first
    suggested = re.findall(r" boresight (.*)", boresight.run(*first.split()).stdout)
    assert suggested
    yield from suggested + SCENARIOS[scenario]


def outcome(boresight, command, threads, cap_kb="unlimited"):
    """The JSON without its times, or None if the libraries do not even load."""
    line = f"ulimit -v {cap_kb}; exec {boresight.path} {command} --json --threads {threads}"
    process = subprocess.run(
        line, shell=True, cwd=boresight.folder, capture_output=True, timeout=900, check=False
    )
    if process.returncode == 127:
        return None
    assert (process.returncode in (0, 1, 3), process.stderr) == (True, b""), line
    return {k: v for k, v in json.loads(process.stdout).items() if not re.search(TIMES, k)}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_threads_meet_no_race(boresight, scenario):
    """For a program that was built with ThreadSanitizer, which writes to stderr."""
    for command in commands(boresight, scenario):
        assert outcome(boresight, command, 3)["status"] in ("ok", "inconsistent"), command


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_too_little_memory_is_named_and_changes_no_result(boresight, scenario):
    for command in commands(boresight, scenario):
        expected = outcome(boresight, command, 1)
        cap_kb = 15_000
        while (found := outcome(boresight, command, 1, cap_kb)) != expected:
            assert not found or "memory" in found.get("reason", ""), (command, cap_kb)
            assert not found or found["status"] == "no_memory", (command, cap_kb)
            cap_kb += (cap_kb - 14_000) // 4
