"""`calibrate rig` on simulated recordings: its time against theirs, and its errors against truth.

No other program calibrates such a rig in one run, so the recording's own length is the peer.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness
import numpy as np
from harness import duration, print_table

import boresight

BOARD = "aprilgrid:6x6:88mm:0.3"
DURATION_S = 60
SEEDS = (1, 2, 3)
TARGETS = {
    "rotation": (0.1, "deg"),
    "translation": (5, "mm"),
    "offset": (0.5, "ms"),
    "line delay": (5, "%"),
}


def errors(result: Any, truth: boresight.Rig) -> Iterator[tuple[str, str, float, float]]:
    """The sensor, the quantity, the error's size, and its greatest coordinate in sigmas."""
    for sensor in result["sensors"]:
        name, reference = sensor["name"], result["reference"]
        if name != reference and sensor["position_sigma_m"] is not None:
            pose, real = np.array(sensor["reference_from_sensor"]), truth.transform(reference, name)
            sigmas = np.sqrt(np.diag(sensor["covariance"]))
            shift = real[:3, 3] - pose[:3, 3]
            turn = boresight.rotation_to_vector(real[:3, :3] @ pose[:3, :3].T)
            yield name, "rotation", np.degrees(np.linalg.norm(turn)), max(abs(turn) / sigmas[3:])
            yield name, "translation", 1e3 * np.hypot.reduce(shift), max(abs(shift) / sigmas[:3])
        if name != reference and sensor["time_offset_s"] is not None:
            late_s = abs(sensor["time_offset_s"] - truth.time_offset(reference, name)[0])
            yield name, "offset", 1e3 * late_s, late_s / sensor["time_offset_sigma_s"]
        if (delay_s := truth.sensors[name].line_delay_s) and sensor["line_delay_s"] is not None:
            error_s = abs(sensor["line_delay_s"] - delay_s)
            yield (
                name,
                "line delay",
                100 * error_s / delay_s,
                error_s / sensor["line_delay_sigma_s"],
            )


def main() -> None:
    times, worst = [], dict[tuple[str, str], Any]()
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            scene = ["--duration", DURATION_S, "--seed", seed]
            made = harness.boresight("simulate", "rig", "-o", folder, *scene, threads=0)
            took_s, _, result = harness.measure("calibrate", "rig", made["rig"], "--board", BOARD)
            times.append([seed, result["status"], duration(took_s), f"{DURATION_S / took_s:.1f}x"])
            for name, part, *sizes in errors(result, boresight.read_rig(Path(made["rig-truth"]))):
                worst[name, part] = np.maximum(worst.get((name, part), 0), sizes)
    print_table(
        f"A recording of {DURATION_S} s, with its reading, on one thread",
        ["Seed", "Status", "CPU time", "Faster than it lasts (target 1x)"],
        times,
    )
    print_table(
        f"The worst errors of {len(SEEDS)} seeds, against the first camera",
        ["Sensor", "Quantity", "Error", "Target", "In sigmas (target 3)"],
        [
            [name, part, f"{size:.2g} {TARGETS[part][1]}", TARGETS[part][0], f"{sigmas:.1f}"]
            for (name, part), (size, sigmas) in worst.items()
        ],
    )


if __name__ == "__main__":
    main()
