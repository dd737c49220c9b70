"""Preintegration and Allan variance beside peers, and calibrate imu on real and simulated data."""

import json
import tempfile
from pathlib import Path
from typing import Any

import allantools
import gtsam
import harness
import numpy as np
from harness import best_cpu_s, data, duration, print_table

import boresight

SPAN = 20  # Samples between two frames.
TRIALS = 300


def gtsam_spans(imu: boresight.ImuSamples, noise: boresight.ImuNoise, parts: int) -> Any:
    """Returns the work. GTSAM holds each reading, so `parts` cuts our straight lines into steps."""
    settings = gtsam.PreintegrationParams.MakeSharedU(9.81)
    settings.setGyroscopeCovariance(noise.gyroscope_noise_density**2 * np.eye(3))
    settings.setAccelerometerCovariance(noise.accelerometer_noise_density**2 * np.eye(3))
    settings.setIntegrationCovariance(np.zeros((3, 3)))
    setter = gtsam.PreintegrationParams.MakeSharedU(9.81).setOmegaCoriolis
    readings = np.hstack([np.asarray(imu.accel_m_s2), imu.gyro_rad_s])
    steps = [
        (reading[:3].copy(), reading[3:].copy(), float(step_ns) / 1e9 / parts)
        for a, b, step_ns in zip(readings, readings[1:], np.diff(imu.stamps_ns), strict=False)
        for reading in (a + (b - a) * (part + 0.5) / parts for part in range(parts))
    ]

    def work(adds: bool = True) -> list[Any]:
        """Without `adds`, it only hands the same arrays to a setter."""
        spans = []
        for first in range(0, len(steps) - SPAN * parts + 1, SPAN * parts):
            spans.append(gtsam.PreintegratedImuMeasurements(settings))
            call = spans[-1].integrateMeasurement
            for step in steps[first : first + SPAN * parts]:
                if adds:
                    call(*step)
                else:
                    setter(step[0])
                    setter(step[1])
        return spans

    return work


def preintegration(reference: Any) -> None:
    imu = boresight.read_imu(data("motion/tumvi_room4/imu.csv"))
    noise = boresight.ImuNoise(*reference["noise"].values())
    frames_ns, count = imu.stamps_ns[::SPAN], len(imu.stamps_ns)
    ours_s = best_cpu_s(lambda: boresight.preintegrate(imu, frames_ns, noise), 20) / count
    work = gtsam_spans(imu, noise, 1)
    peer_s, binding_s = best_cpu_s(work) / count, best_cpu_s(lambda: work(False)) / count
    print_table(
        "Preintegration with covariance and bias Jacobians, from Python, for each sample",
        ["Ours", "GTSAM", "GTSAM less its binding", "Ratio to that", "Target"],
        [
            [
                *map(duration, (ours_s, peer_s, peer_s - binding_s)),
                f"{(peer_s - binding_s) / ours_s:.1f}x",
                "2x",
            ]
        ],
    )
    gaps = []
    for ours, theirs in zip(
        boresight.preintegrate(imu, frames_ns, noise), gtsam_spans(imu, noise, 20)(), strict=True
    ):
        turn = ours.start_from_end[:3, :3].T @ theirs.deltaRij().matrix()
        traces = np.diag(ours.covariance).reshape(3, 3).sum(axis=1)[[1, 0, 2]]
        gaps.append(
            [
                np.degrees(np.linalg.norm(boresight.rotation_to_vector(turn))),
                1e3 * np.linalg.norm(ours.start_from_end[:3, 3] - theirs.deltaPij()),
                1e3 * np.linalg.norm(ours.velocity_m_s - theirs.deltaVij()),
                100
                * np.abs(
                    traces / np.diag(theirs.preintMeasCov()).reshape(3, 3).sum(axis=1) - 1
                ).max(),
            ]
        )
    print_table(
        f"The most that {len(gaps)} spans of 0.1 s differ from GTSAM with 20 steps a sample",
        ["Rotation (deg)", "Position (mm)", "Velocity (mm/s)", "Variances (%)"],
        [[f"{gap:.2g}" for gap in np.max(gaps, axis=0)]],
    )


def allan() -> None:
    hours, hz, density, walk = 3, 200, 2e-4, 2e-5
    random, shape = np.random.default_rng(0), (3600 * hours * hz, 6)
    noise = random.normal(0, density * hz**0.5, shape)
    noise += np.cumsum(random.normal(0, walk / hz**0.5, shape), axis=0)
    stamps_ns = np.arange(len(noise)) * (10**9 // hz)
    imu = boresight.ImuSamples(stamps_ns, noise[:, :3].copy(), noise[:, 3:] + [0, 0, 9.81])
    axes = noise.T.copy()
    ours_s = best_cpu_s(lambda: boresight.imu_noise(imu), 3)
    peer_s = best_cpu_s(lambda: [allantools.oadev(axis, hz, "freq", "octave") for axis in axes], 2)
    found = boresight.imu_noise(imu)
    errors = found.gyroscope_noise_density / density - 1, found.gyroscope_random_walk / walk - 1
    times = [duration(ours_s), duration(peer_s), f"{peer_s / ours_s:.1f}x"]
    print_table(
        f"Allan variance of six axes, {hours} hours at {hz} Hz, from Python",
        ["Ours, with its fit", "allantools", "Ratio", "Density's error", "Walk's error"],
        [[*times, *(f"{error:+.1%}" for error in errors)]],
    )


def sigmas_apart(truth: Any, pose: Any, covariance: Any) -> float:
    """Mahalanobis's distance, which is under 3.55 within the 95% region."""
    truth, pose = np.array(truth), np.array(pose)
    turn = boresight.rotation_to_vector(truth[:3, :3] @ pose[:3, :3].T)
    error = np.concatenate([truth[:3, 3] - pose[:3, 3], turn])
    return float(np.sqrt(error @ np.linalg.solve(covariance, error)))


def real_row(name: str, target: str, truth: Any, *arguments: object) -> list[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
        np.savetxt(file.name, truth)
        result = harness.boresight("calibrate", "imu", *arguments, "--truth", file.name)
    degrees, mm = np.degrees(result["rotation_error_rad"]), 1e3 * result["position_error_m"]
    error = f"{degrees:.2f} deg, {mm:.1f} mm, {1e3 * abs(result['time_offset_s']):.2f} ms"
    apart = sigmas_apart(truth, result["imu_from_sensor"], result["covariance"])
    return [name, result["status"], error, f"{apart:.1f}", duration(result["compute_s"]), target]


def real(reference: Any, folder: Path) -> None:
    known, euroc, tum = (
        reference["euroc_cam_imu"],
        data("motion/euroc_cam_imu"),
        data("motion/tumvi_room4"),
    )
    fx, fy, cx, cy = known["fx_fy_cx_cy"]
    rig = boresight.Rig()
    rig.set_camera(
        "cam0",
        boresight.Camera([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], known["distortion_k1_k2_p1_p2"]),
    )
    boresight.write_rig(folder / "rig.yaml", rig)
    views = ["--corners", euroc / "corners.csv", "--stamps", euroc / "frames.csv"]
    views += ["--board", "aprilgrid:6x6:88mm:0.3", "--rig", folder / "rig.yaml"]
    print_table(
        "Real recordings, against their published calibrations",
        ["Recording", "Status", "Difference", "Mount, in sigmas (95%: 3.5)", "Time", "Target"],
        [
            real_row(
                "EuRoC, 36 s of corners",
                "0.3 deg, 15 mm, 0.3 ms, 2 s",
                known["published_T_imu_cam"],
                euroc / "imu.csv",
                *views,
            ),
            real_row(
                "TUM-VI, 40 s of poses",
                "0.15 deg, 5 mm, 2 ms",
                np.eye(4),
                tum / "imu.csv",
                tum / "mocap.csv",
            ),
        ],
    )


def coverage() -> None:
    held = []
    for seed in range(1000, 1000 + TRIALS):
        made = boresight.simulate_imu(duration_s=10, seed=seed)
        result = boresight.calibrate_imu(made.imu, made.poses)
        apart = sigmas_apart(made.imu_from_sensor, result.imu_from_sensor, result.covariance)
        late = abs(result.time_offset_s - made.time_offset_s) / result.time_offset_sigma_s
        held.append([apart**2 < 12.592, late < 1.96])
    print_table(
        f"Truth within the 95% region, in {TRIALS} simulations of 10 s",
        ["Mount", "Offset"],
        [[f"{share:.0%}" for share in np.mean(held, axis=0)]],
    )


def main() -> None:
    reference = json.loads(data("motion/reference.json").read_text())
    preintegration(reference["tumvi_room4"])
    allan()
    with tempfile.TemporaryDirectory() as folder:
        real(reference, Path(folder))
    coverage()


if __name__ == "__main__":
    main()
