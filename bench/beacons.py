"""fuse among simulated radio beacons, whose ranges keep errors: its accuracy and its coverage."""

import contextlib
from typing import Any

import numpy as np
from _pose_errors import chi_squares, errors
from harness import print_table
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

import boresight

SEEDS = range(1000, 1030)
STEP_S = 0.01
CEILING = np.array([[x, y, 2.8] for x in (-5, 5) for y in (-4, 4)])
CORNERS = np.array([[x, y, z] for x in (-5, 5) for y in (-4, 4) for z in (0.1, 3)])
FAULTS: dict[str, dict[str, float]] = {
    "none": {},
    "a bias of each, 10 cm": {"own_m": 0.1},
    "one bias of all, 15 cm": {"shared_m": 0.15},
    "places, 5 cm": {"places_m": 0.05},
    "wander over 10 s, 5 cm": {"wander_m": 0.05},
    "all four": {"own_m": 0.1, "shared_m": 0.15, "places_m": 0.05, "wander_m": 0.05},
}


def figure_of_eight(times_s: Any, standing_s: float, phase: float, climb_m: float) -> Any:
    """The poses of a robot that sets off smoothly, and faces the way that it goes."""
    angle = phase + np.logaddexp(0, 3 * (times_s - standing_s - 1)) / 12
    poses = np.tile(np.eye(4), (len(times_s), 1, 1))
    poses[:, :3, 3] = np.sin(np.outer(angle, [1, 2, 3])) * [3, 1.8, climb_m]
    poses[:, 2, 3] += 0.3 + 1.5 * climb_m
    heading = np.arctan2(3.6 * np.cos(2 * angle), 3 * np.cos(angle))
    poses[:, :3, :3] = Rotation.from_rotvec(np.outer(heading, [0, 0, 1])).as_matrix()
    return poses


def ranges(places: Any, beacons: Any, fault: dict[str, float], random: Any) -> Any:
    """To every beacon, from each place."""
    shape, kept = (len(places), len(beacons)), np.exp(-STEP_S / 10)
    truly = beacons + random.normal(0, fault.get("places_m", 0), beacons.shape)
    biases = random.normal(0, fault.get("own_m", 0), len(beacons))
    biases += random.normal(0, fault.get("shared_m", 0))
    steps = random.normal(0, fault.get("wander_m", 0), shape)
    steps[1:] *= np.sqrt(1 - kept**2)
    lasting = biases + lfilter([1], [1, -kept], steps, axis=0)
    return np.linalg.norm(places[:, None] - truly, axis=2) + lasting + random.normal(0, 0.03, shape)


def trip(is_car: bool, beacons: Any, standing_s: float, fault: dict[str, float], seed: int) -> Any:
    """Returns the chi-square and the position's error of some states."""
    random = np.random.default_rng(seed)
    times_s = np.arange(0, standing_s + 57, STEP_S)
    stamps = np.round(1e9 * times_s).astype(np.int64)
    poses = figure_of_eight(times_s, standing_s, random.uniform(0, 2 * np.pi), 0 if is_car else 0.6)
    velocity = np.gradient(poses[:, :3, 3], STEP_S, axis=0, edge_order=2)
    force = np.gradient(velocity, STEP_S, axis=0) + np.array([0, 0, 9.81])
    rate = np.gradient(np.unwrap(np.arctan2(poses[:, 1, 0], poses[:, 0, 0])), STEP_S)

    def sensed(values: Any, bias: float, noise: float) -> Any:
        return values + random.normal(0, bias, 3) + random.normal(0, noise, values.shape)

    gyro = sensed(np.outer(rate, [0, 0, 1]), 0.005, 0.002)
    accel = sensed(np.einsum("nij,ni->nj", poses[:, :3, :3], force), 0.05, 0.02)
    rows = np.arange(0, len(stamps), 3)
    turn = rows // 3 % len(beacons)
    measured = ranges(poses[:, :3, 3], beacons, fault, random)[rows, turn]
    streams = [boresight.Observations("range", stamps[rows], measured, None, beacons[turn])]
    if is_car:
        wheels = np.zeros((len(stamps), 4))
        wheels[:, 0] = random.normal(1.01 * np.linalg.norm(velocity, axis=1), 0.02)
        wheels[:, 3] = random.normal(rate, 0.02)
        streams.append(boresight.Observations("odometry", stamps[::5], wheels[::5]))
    states = boresight.fuse(boresight.ImuSamples(stamps, gyro, accel), *streams).states
    error = errors(states.world_from_imu[600::20], poses[600::20])
    return chi_squares(error, states.covariance[600::20]), np.linalg.norm(error[:, :3], axis=1)


def cell(is_car: bool, beacons: Any, standing_s: float, fault: dict[str, float]) -> str:
    runs = []
    for seed in SEEDS:
        with contextlib.suppress(boresight.NotTrustworthy):
            runs.append(trip(is_car, beacons, standing_s, fault, seed))
    squares, sizes_m = np.concatenate(runs, axis=1)
    refused = f", {len(SEEDS) - len(runs)} refused" if len(runs) < len(SEEDS) else ""
    return f"{1000 * np.median(sizes_m):.0f} mm, {np.mean(squares < 12.592):.0%}{refused}"


if __name__ == "__main__":
    ROBOTS = {
        "Wheels, 4 on the ceiling": (True, CEILING, 3),
        "Drone, 4 on the ceiling": (False, CEILING, 3),
        "Drone, 8 in the corners": (False, CORNERS, 3),
        "The same, after a minute at rest": (False, CORNERS, 60),
    }
    print_table(
        f"{len(SEEDS)} trips of a minute in 10 by 8 m, with ranges at 33 Hz and 3 cm of noise: "
        "the position's median error, and the true poses within the 95% region",
        ["Lasting errors", *ROBOTS],
        [
            [name, *(cell(*robot, fault) for robot in ROBOTS.values())]
            for name, fault in FAULTS.items()
        ],
    )
