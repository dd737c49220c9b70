"""Clocks and offsets: accuracy against truth and references, and speed beside NumPy and SciPy.

No library does these jobs, so the peers are the usual recipes.
"""

import json
from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
from harness import best_cpu_s, data, duration, print_table
from numpy.typing import NDArray
from scipy.signal import correlate
from scipy.spatial.transform import Rotation, Slerp

import boresight

Doubles = NDArray[np.float64]
Stamps = NDArray[np.int64]
Method = Literal["auto", "least-squares", "kalman"]
METHODS: tuple[Method, ...] = ("auto", "least-squares", "kalman")
RUNS = 20
OFFSETS = [
    ("eth_arm", "hand.csv", "camera.csv"),
    ("eth_vicon", "hand.csv", "camera.csv"),
    ("eth_tango", "caligula.csv", "mars.csv"),
    ("eth_tango", "mars.csv", "nero.csv"),
    ("eth_tango", "caligula.csv", "nero.csv"),
    ("tum_fr2_desk", "mocap.txt", "orb_slam.txt"),
]


def clock_errors_s(method: Method, two_sided: bool) -> Doubles:
    """A row for each run of two minutes."""
    runs = [
        boresight.simulate_stamps(duration_s=120, two_sided=two_sided, seed=seed)
        for seed in range(RUNS)
    ]
    found = [boresight.sync_stamps(run.sensor_ns, run.host_ns, method=method) for run in runs]
    return np.array([a.corrected_ns - b.true_ns for a, b in zip(found, runs, strict=True)]) / 1e9


def clock_rows() -> Iterator[list[str]]:
    for noise, two_sided in (("One-sided delay", False), ("Two-sided noise", True)):
        errors = [clock_errors_s(method, two_sided) for method in METHODS]
        figures = {
            "rms from the first stamp": [np.sqrt(np.mean(e**2)) for e in errors],
            "rms after 10 s": [np.sqrt(np.mean(e[:, 1000:] ** 2)) for e in errors],
            "after 10 s, less each run's mean": [e[:, 1000:].std(axis=1).mean() for e in errors],
        }
        for name, (ours, *others) in figures.items():
            cells = [duration(value) for value in (ours, *others)]
            if two_sided:
                yield [noise, name, *cells, f"{ours / min(others):.2f}x theirs", "at most 2x"]
            else:
                yield [noise, name, *cells, f"{min(others) / ours:.0f}x lower", "20x"]


def sliding_least_squares(sensor_ns: Stamps, host_ns: Stamps, window: int = 6000) -> Doubles:
    """By running sums. It has no envelope, no uncertainty, and no wraps or resets."""
    x = (sensor_ns - sensor_ns[0]) / 1e9
    y = (host_ns - host_ns[0]) / 1e9 - x
    sums = np.cumsum([np.ones_like(x), x, y, x * x, x * y], axis=1)
    sums[:, window:] -= sums[:, :-window].copy()
    n, sx, sy, sxx, sxy = sums
    slope = (n * sxy - sx * sy) / np.maximum(n * sxx - sx * sx, 1e-12)
    return np.asarray(x + sy / n + slope * (x - sx / n))


def kalman_loop(sensor_ns: Stamps, host_ns: Stamps) -> list[float]:
    """The textbook filter of offset and skew, one update at a time."""
    times = (sensor_ns - sensor_ns[0]) / 1e9
    offsets = (host_ns - host_ns[0]) / 1e9 - times
    state, covariance, corrected = np.zeros(2), np.diag([1.0, 1e-8]), []
    for time, step, offset in zip(times, np.diff(times, prepend=0), offsets, strict=True):
        move = np.array([[1, step], [0, 1]])
        state, covariance = move @ state, move @ covariance @ move.T + np.diag([0, 1e-14 * step])
        gain = covariance[:, 0] / (covariance[0, 0] + 1e-6)
        state, covariance = (
            state + gain * (offset - state[0]),
            covariance - np.outer(gain, covariance[0]),
        )
        corrected.append(time + state[0])
    return corrected


def distinct(trajectory: boresight.Trajectory) -> tuple[Stamps, Doubles]:
    assert trajectory.stamps_ns is not None
    stamps_ns, rows = np.unique(trajectory.stamps_ns, return_index=True)
    return stamps_ns, trajectory.poses[rows]


def speed_correlation(streams: list[tuple[Stamps, Rotation]], step_s: float = 0.01) -> float:
    """Correlates the angular speeds, and fits a parabola to the peak."""
    speeds = []
    for stamps_ns, turns in streams:
        times = (stamps_ns - stamps_ns[0]) / 1e9
        speed = (turns[:-1].inv() * turns[1:]).magnitude() / np.diff(times)
        even = np.interp(np.arange(0, times[-1], step_s), (times[1:] + times[:-1]) / 2, speed)
        speeds.append(even - even.mean())
    curve = correlate(*speeds, method="fft")
    peak = int(curve.argmax())
    left, top, right = curve[peak - 1 : peak + 2]
    lag = peak - len(speeds[1]) + 1 + (right - left) / (2 * (2 * top - left - right))
    return float((streams[0][0][0] - streams[1][0][0]) / 1e9 + lag * step_s)


def scipy_resample(times: Doubles, poses: Doubles, wanted: Doubles) -> Doubles:
    found = np.tile(np.eye(4), (len(wanted), 1, 1))
    found[:, :3, :3] = Slerp(times, Rotation.from_matrix(poses[:, :3, :3]))(wanted).as_matrix()
    for axis in range(3):
        found[:, axis, 3] = np.interp(wanted, times, poses[:, axis, 3])
    return found


def speed_row(name: str, ours_s: float, peer: str, peer_s: float, target: str = "2x") -> list[str]:
    return [name, duration(ours_s), peer, duration(peer_s), f"{peer_s / ours_s:.1f}x", target]


def speed_rows() -> Iterator[list[str]]:
    for seconds in (120, 3600):
        sensor_ns, host_ns, *_ = boresight.simulate_stamps(duration_s=seconds)
        count = len(sensor_ns)
        ours_s = best_cpu_s(partial(boresight.sync_stamps, sensor_ns, host_ns)) / count
        loop_s = best_cpu_s(partial(kalman_loop, sensor_ns[:5000], host_ns[:5000]), 2) / 5000
        sums_s = best_cpu_s(partial(sliding_least_squares, sensor_ns, host_ns)) / count
        yield speed_row(f"One stamp of {count}", ours_s, "a Kalman loop in NumPy", loop_s)
        yield speed_row("", ours_s, "bare least squares over whole arrays", sums_s, "none")
    trajectory = boresight.simulate_streams(duration_s=600).poses
    stamps_ns, poses = distinct(trajectory)
    wanted_ns = np.linspace(0, stamps_ns[-1] - stamps_ns[0], 100_000).astype(np.int64)
    ours_s = best_cpu_s(partial(trajectory.resampled, stamps_ns[0] + wanted_ns))
    times = (stamps_ns - stamps_ns[0]) / 1e9
    peer_s = best_cpu_s(partial(scipy_resample, times, poses, wanted_ns / 1e9), 3)
    yield speed_row("100,000 interpolated poses", ours_s, "SciPy's Slerp", peer_s)


def offset_rows() -> Iterator[list[str]]:
    reference = json.loads(data("motion/reference.json").read_text())
    loop_s = np.zeros(2)
    for folder, *names in OFFSETS:
        first, second = (
            boresight.read_trajectory(data(f"motion/{folder}/{name}")) for name in names
        )
        streams = [
            (t, Rotation.from_matrix(p[:, :3, :3])) for t, p in map(distinct, (first, second))
        ]
        ours, peer_offset_s = boresight.sync_offset(first, second), speed_correlation(streams)
        ours_s = best_cpu_s(partial(boresight.sync_offset, first, second))
        peer_s = best_cpu_s(partial(speed_correlation, streams))
        expected, label = reference[folder], folder
        if folder == "eth_tango":
            pair = "_from_".join(name.removesuffix(".csv") for name in names)
            expected, label = expected["pairs"][pair], f"{folder} {pair}"
            sign = -1 if pair == "caligula_from_nero" else 1
            loop_s += sign * np.array([ours.time_offset_s, peer_offset_s])
        found = f"{ours.time_offset_s:.4f} s +- {duration(ours.sigma_s)}"
        times = [duration(ours_s), duration(peer_s), f"{peer_s / ours_s:.1f}x"]
        yield [label, found, f"{peer_offset_s:.4f} s", f"{expected['offset_s']:.4f} s", *times]
    yield ["eth_tango's loop", *(duration(abs(gap)) for gap in loop_s), "within 1 ms", "", "", ""]


def main() -> None:
    print_table(
        f"Error of corrected stamps: {RUNS} runs of 120 s at 100 Hz, with 1 ms of jitter",
        ["Noise", "Figure", "Default", "Least squares", "Kalman", "Ratio", "Target"],
        clock_rows(),
    )
    print_table("Speed", ["Job", "Ours", "Peer", "Peer's", "Ratio", "Target"], speed_rows())
    print_table(
        "Offsets of real streams, beside SciPy's correlation of angular speeds",
        ["Streams", "Ours", "SciPy", "Reference", "Our time", "SciPy's time", "Ratio"],
        offset_rows(),
    )


if __name__ == "__main__":
    main()
