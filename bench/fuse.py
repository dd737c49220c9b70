"""fuse on a real IMU with sparse poses, its speed beside GTSAM's filter, and its consistency."""

import contextlib
import json
from typing import Any

import gtsam
import numpy as np
from _pose_errors import chi_squares, errors
from harness import best_cpu_s, data, duration, print_table
from scipy.signal import savgol_filter
from scipy.spatial.transform import Rotation

import boresight

STEP = 60  # Of poses at 120 Hz.
TRIALS = 30
SUBSETS = 12
SEEDS = 5


def thinned(path: Any, step: int, sigma_m: float = 0, sigma_rad: float = 0, seed: int = 0) -> Any:
    """Some of the poses, with white noise."""
    random, poses = np.random.default_rng(seed), path.poses[::step].copy()
    slips = Rotation.from_rotvec(random.normal(0, sigma_rad, (len(poses), 3)))
    poses[:, :3, :3] = slips.as_matrix() @ poses[:, :3, :3]
    poses[:, :3, 3] += random.normal(0, sigma_m, (len(poses), 3))
    return boresight.Trajectory(poses, np.asarray(path.stamps_ns)[::step])


def gtsam_filter(imu: Any, poses: Any, noise: Any, sigma_m: float) -> Any:
    """Returns the work: GTSAM's filter, which has no biases, corrected by the positions."""
    settings = gtsam.PreintegrationParams.MakeSharedU(9.81)
    settings.setGyroscopeCovariance(noise[0] ** 2 * np.eye(3))
    settings.setAccelerometerCovariance(noise[2] ** 2 * np.eye(3))
    settings.setIntegrationCovariance(np.zeros((3, 3)))
    due = dict(zip(np.searchsorted(imu.stamps_ns, poses.stamps_ns), poses.poses, strict=True))
    rates, forces = ((a[1:] + a[:-1]) / 2 for a in (imu.gyro_rad_s, imu.accel_m_s2))
    steps = list(enumerate(zip(rates, forces, np.diff(imu.stamps_ns) / 1e9, strict=True), 1))

    def work() -> None:
        start = gtsam.NavState(gtsam.Pose3(poses.poses[0]), np.zeros(3))
        ekf = gtsam.NavStateImuEKF(start, 0.01 * np.eye(9), settings)
        for i, step in steps:
            ekf.predict(*step)
            state = ekf.state()
            if i in due:
                slope = np.hstack([np.zeros((3, 3)), state.attitude().matrix(), np.zeros((3, 3))])
                ekf.updateWithVector(state.position(), slope, due[i][:3, 3], sigma_m**2 * np.eye(3))
            ekf.covariance()

    return work


def speed_row(name: str, imu: Any, poses: Any) -> list[str]:
    result = boresight.fuse(imu, poses)
    noise: dict[str, Any] = {"imu_noise": result.imu_noise, "sigmas": result.sigmas}
    peer_s, default_s, given_s = (
        best_cpu_s(work) / result.rows
        for work in (
            gtsam_filter(imu, poses, result.imu_noise, result.sigmas[1][0]),
            lambda: boresight.fuse(imu, poses),
            lambda: boresight.fuse(imu, poses, learn=False, **noise),
        )
    )
    cells = [[duration(ours_s), f"{peer_s / ours_s:.1f}x"] for ours_s in (default_s, given_s)]
    return [name, duration(peer_s), *cells[0], *cells[1]]


def real() -> None:
    imu = boresight.read_imu(data("motion/tumvi_room4/imu.csv"))
    mocap = boresight.read_trajectory(data("motion/tumvi_room4/mocap.csv"))
    stamps, matrices = np.asarray(mocap.stamps_ns), mocap.poses
    poses = thinned(mocap, STEP)
    result = boresight.fuse(imu, poses)
    states = result.states

    # Both are judged at the held-out poses, from the third given one on, and use only the past.
    held = np.array([i for i in range(2 * STEP, len(stamps)) if i % STEP])
    row = np.searchsorted(states.stamps_ns, stamps[held], "right") - 1
    places, last = matrices[:, :3, 3], held // STEP * STEP
    ahead_s = (stamps[held] - states.stamps_ns[row])[:, None] / 1e9
    ours = states.world_from_imu[row, :3, 3] + ahead_s * states.velocity_m_s[row] - places[held]
    share = (stamps[held] - stamps[last]) / (stamps[last] - stamps[last - STEP])
    steady = places[last] + share[:, None] * (places[last] - places[last - STEP]) - places[held]
    rms = [1000 * np.sqrt(np.mean(np.sum(error**2, axis=1))) for error in (ours, steady)]
    inside = np.mean(chi_squares(ours, states.covariance[row, :3, :3]) < 7.815)
    print_table(
        "tumvi_room4 with poses at 2 Hz: the position between them",
        ["boresight", "Constant velocity", "Ratio", "Truth within the 95% region"],
        [[f"{rms[0]:.1f} mm", f"{rms[1]:.1f} mm", f"{rms[1] / rms[0]:.1f}x", f"{inside:.0%}"]],
    )

    rows = [
        speed_row("tumvi_room4, 40 s", imu, poses),
        speed_row("the same, with poses at 10 Hz", imu, thinned(mocap, 12)),
        speed_row("the same, with all poses at 120 Hz", imu, mocap),
        speed_row("the same, with 20 mm and 0.01 rad added", imu, thinned(mocap, 1, 0.02, 0.01)),
    ]
    made = boresight.simulate_fuse(duration_s=400)
    stamps = np.asarray(made.imu.stamps_ns)
    sparse = boresight.Trajectory(made.world_from_imu[::100], stamps[::100])
    rows.append(speed_row("simulated, 400 s", made.imu, sparse))
    print_table(
        "A state with its covariance at each sample, from Python, with poses at 2 Hz",
        ["Recording", "GTSAM NavStateImuEKF", "Default", "Ratio", "With the noise given", "Ratio"],
        rows,
    )


def mocap_error(imu: Any, mocap: Any) -> Any:
    """The covariance of its attitudes about the gyro's, less a drift over many seconds."""
    stamps = np.asarray(imu.stamps_ns)[20:-20]
    rates = imu.gyro_rad_s[20:-20]
    steps = Rotation.from_rotvec((rates[1:] + rates[:-1]) / 2 * np.diff(stamps)[:, None] / 1e9)
    seen = np.array([mocap.at(stamp)[:3, :3] for stamp in stamps])
    slips = seen[:-1] @ steps.as_matrix() @ seen[1:].transpose(0, 2, 1)
    apart = np.cumsum(Rotation.from_matrix(slips).as_rotvec(), axis=0)
    drift = savgol_filter(apart, 2401, 2, axis=0)
    covariance = np.zeros((6, 6))
    covariance[3:, 3:] = np.cov((apart - drift).T)
    return covariance


def noisy() -> None:
    imu = boresight.read_imu(data("motion/tumvi_room4/imu.csv"))
    mocap = boresight.read_trajectory(data("motion/tumvi_room4/mocap.csv"))
    stamps = np.asarray(imu.stamps_ns)[400:-20:20]
    truth, own = np.array([mocap.at(stamp) for stamp in stamps]), mocap_error(imu, mocap)
    rows = []
    for step in (60, 12, 1):
        for sigmas in ((0, 0), (0.005, 0.003), (0.02, 0.01)):
            shares = []
            for seed in range(SEEDS if sigmas[0] else 1):
                states = boresight.fuse(
                    imu, thinned(mocap, step, sigmas[0], sigmas[1], seed)
                ).states
                row = np.searchsorted(states.stamps_ns, stamps)
                error, covariance = (
                    errors(states.world_from_imu[row], truth),
                    states.covariance[row],
                )
                shares.append([chi_squares(error, covariance + more) < 12.592 for more in (0, own)])
            added = f"{1000 * sigmas[0]:.0f} mm, {sigmas[1]} rad"
            rows.append([120 // step, added, *(f"{s:.0%}" for s in np.mean(shares, axis=(0, 2)))])
    own_deg = np.degrees(np.sqrt(np.trace(own) / 3))
    print_table(
        "tumvi_room4: its motion capture within the 95% region of the whole pose",
        ["Poses (Hz)", "Added noise", "As it is", f"Allowing for its own {own_deg:.2f} deg"],
        rows,
    )


def skewed() -> None:
    """The errors are the sigmas of each entry of the two matrices. The gyro's is symmetric."""
    rows = []
    for sigma in (0, 0.01, 0.02):
        for step, sigmas in ((100, (0.02, 0.01)), (2, (0.001, 0.001))):
            squares, sizes = [], []
            for seed in range(2 * SEEDS):
                made = boresight.simulate_fuse(duration_s=30, seed=seed)
                gyro, accel = np.random.default_rng(seed).normal(0, sigma, (2, 3, 3))
                gyro = np.tril(gyro) + np.tril(gyro, -1).T
                rates, forces = made.imu.gyro_rad_s, made.imu.accel_m_s2
                stamps = made.imu.stamps_ns
                imu = boresight.ImuSamples(stamps, rates + rates @ gyro, forces + forces @ accel)
                path = boresight.Trajectory(made.world_from_imu, stamps)
                states = boresight.fuse(imu, thinned(path, step, *sigmas, seed)).states
                error = errors(states.world_from_imu[:-5400:-20], path.poses[:-5400:-20])
                squares.extend(chi_squares(error, states.covariance[:-5400:-20]))
                sizes.extend(np.linalg.norm(error[:, 3:], axis=1))
            poses = f"{200 // step} Hz, {1000 * sigmas[0]:.0f} mm, {sigmas[1]} rad"
            inside = np.mean(np.less(squares, 12.592))
            rows.append(
                [f"{sigma:.0%}", poses, f"{np.degrees(np.median(sizes)):.3f}", f"{inside:.0%}"]
            )
    print_table(
        "A simulated IMU with further errors of its scales and axes",
        ["Errors", "Poses", "Median error (deg)", "Truth within the 95% region"],
        rows,
    )


def dropouts() -> None:
    imu = boresight.read_imu(data("motion/tumvi_room4/imu.csv"))
    mocap = boresight.read_trajectory(data("motion/tumvi_room4/mocap.csv"))
    poses, rows = thinned(mocap, 12), []
    stamps = np.asarray(poses.stamps_ns)
    for length_s in (3, 10):
        sizes, squares = [], []
        for from_s in range(6, 39 - length_s, 2):
            ends = stamps[0] + 10**9 * np.array([from_s, from_s + length_s])
            kept = (stamps < ends[0]) | (stamps > ends[1])
            given = boresight.Trajectory(poses.poses[kept], stamps[kept])
            states = boresight.fuse(imu, given).states
            row = np.searchsorted(states.stamps_ns, stamps[~kept])
            error = errors(states.world_from_imu[row], poses.poses[~kept])[:, :3]
            sizes.append(1000 * np.sqrt(np.mean(error**2)))
            squares.extend(chi_squares(error, states.covariance[row, :3, :3]))
        inside = np.mean(np.less(squares, 7.815))
        rows.append([length_s, f"{np.median(sizes):.0f}", f"{max(sizes):.0f}", f"{inside:.0%}"])
    print_table(
        "tumvi_room4 with poses at 10 Hz: the position's rms error within a dropout, at many times",
        ["Dropout (s)", "Median (mm)", "Worst (mm)", "Truth within the 95% region"],
        rows,
    )


def misplaced() -> None:
    imu = boresight.read_imu(data("motion/tumvi_room4/imu.csv"))
    mocap = boresight.read_trajectory(data("motion/tumvi_room4/mocap.csv"))
    rows = []
    for turn_deg, shift_mm, late_ms in ((0, 0, 0), (3, 0, 0), (0, 100, 0), (0, 0, 100)):
        mount = np.eye(4)
        mount[:3, :3] = Rotation.from_euler("x", turn_deg, degrees=True).as_matrix()
        mount[1, 3] = shift_mm / 1000
        stamps = np.asarray(mocap.stamps_ns)[::24] + late_ms * 10**6
        result = boresight.fuse(imu, boresight.Trajectory(mocap.poses[::24] @ mount, stamps))
        states, stream = result.states, result.streams[0]
        truth = np.array([mocap.at(stamp) for stamp in states.stamps_ns[400:-20:20]])
        error = errors(states.world_from_imu[400:-20:20], truth)
        inside = np.mean(chi_squares(error, states.covariance[400:-20:20]) < 12.592)
        found = (
            f"{np.degrees(stream.mount_error_rad):.2f} deg, {1000 * stream.mount_error_m:.0f} mm, "
            f"{-1000 * result.time_offset_s:.0f} ms"
        )
        rows.append([f"{turn_deg} deg, {shift_mm} mm, {late_ms} ms", found, f"{inside:.0%}"])
    print_table(
        "tumvi_room4 with poses at 5 Hz, moved by an error that no rig states",
        ["Error", "Found", "Truth within the 95% region"],
        rows,
    )


def few_landmarks() -> None:
    """The reference is the filter with all 144 corners, so an error that all share is left out."""
    folder = data("motion/euroc_cam_imu")
    known = json.loads(data("motion/reference.json").read_text())["euroc_cam_imu"]
    fx, fy, cx, cy = known["fx_fy_cx_cy"]
    lens = boresight.Camera([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], known["distortion_k1_k2_p1_p2"])
    rig = boresight.Rig([boresight.Sensor("imu", "imu")])
    rig.set_camera("cam0", lens)
    rig.set_mount("imu", "cam0", known["published_T_imu_cam"])
    imu = boresight.read_imu(folder / "imu.csv")
    corners = np.loadtxt(folder / "corners.csv", delimiter=",", skiprows=1)
    frames = np.loadtxt(folder / "frames.csv", delimiter=",", skiprows=1, dtype=np.int64)
    stamps, ids = frames[corners[:, 1].astype(int), 1], corners[:, 2].astype(int)
    board = boresight.Board("aprilgrid:6x6:88mm:0.3").corners_m

    def states_from(chosen: Any) -> Any:
        own = np.isin(ids, chosen)
        seen = boresight.Observations(
            "pixel", stamps[own], corners[own, 3:], "cam0", board[ids[own]]
        )
        return boresight.fuse(imu, seen, rig=rig).states

    reference, random, rows = states_from(ids), np.random.default_rng(0), []
    for count in (4, 5, 8, 16):
        shares = []
        for _ in range(SUBSETS):
            with contextlib.suppress(boresight.NotTrustworthy):
                states = states_from(random.choice(len(board), count, replace=False))
                row = np.searchsorted(reference.stamps_ns, states.stamps_ns[::20])
                error = errors(states.world_from_imu[::20], reference.world_from_imu[row])
                shares.append(np.mean(chi_squares(error, states.covariance[::20]) < 12.592))
        rows.append([count, f"{len(shares)} of {SUBSETS}", f"{np.mean(shares):.0%}"])
    print_table(
        "euroc_cam_imu with a few corners as landmarks, beside all of them",
        ["Landmarks", "Sets that give a start", "Reference within the 95% region"],
        rows,
    )


def consistency() -> None:
    sets = {"poses": [0], "landmarks": [3], "odometry and ranges": [1, 2], "all": [0, 1, 2, 3]}
    scores: dict[str, list[Any]] = {name: [] for name in sets}
    for seed in range(TRIALS):
        made = boresight.simulate_fuse(duration_s=15, outliers=0.02, seed=seed)
        for name, chosen in sets.items():
            streams = [made.streams[i] for i in chosen]
            states = boresight.fuse(made.imu, *streams, rig=made.rig).states
            error = errors(states.world_from_imu[:-2400:-20], made.world_from_imu[:-2400:-20])
            scores[name].extend(chi_squares(error, states.covariance[:-2400:-20]))
    print_table(
        f"{TRIALS} simulations of 15 s with 2% outliers and learnt noise, after the first 3 s",
        ["Sensors", "Median chi-square (ideal 5.35)", "Truth within the 95% region"],
        [
            [name, f"{np.median(score):.2f}", f"{np.mean(np.less(score, 12.592)):.0%}"]
            for name, score in scores.items()
        ],
    )


if __name__ == "__main__":
    real()
    noisy()
    skewed()
    dropouts()
    misplaced()
    few_landmarks()
    consistency()
