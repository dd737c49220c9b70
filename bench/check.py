"""How soon `check` names a drift, and whether it stays quiet. It has no peer."""

import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from harness import boresight, data, print_table, run

from boresight import rotation_from_quat, rotation_from_vector, rotation_to_quat

ASPECTS = {"rotation": (0, math.pi / 180, "deg"), "clock": (2, 1e-3, "ms"), "focal": (3, 1e-2, "%")}
FAULTS = [
    *((sensor, "rotation", 0.3) for sensor in ("cam0", "cam1", "imu", "marker", "lidar1")),
    *((sensor, "clock", 5) for sensor in ("cam0", "imu", "marker")),
    ("cam2", "focal", 1),
]
SEEDS = 10


def simulated(sensor: str, aspect: str, size: float) -> list[str]:
    number, scale, unit = ASPECTS[aspect]
    _, named_s, accused, error, *_ = np.loadtxt(
        run("check", sensor, number, size * scale, 10, 20.1, SEEDS).splitlines()
    ).T
    return [
        f"{aspect} of {sensor}, {size} {unit}",
        f"{np.sum((named_s > 0) & (accused == 1))} of {SEEDS}",
        f"{np.nanmedian(named_s):.1f} s, {np.nanmax(named_s):.1f} s",
        f"{np.median(error) / scale:.2g} {unit}",
    ]


def described(finding: dict[str, Any]) -> str:
    _, scale, unit = ASPECTS[finding["aspect"]]
    size, limit = finding["size"] / scale, finding["limit"] / scale
    return f"{finding['state']}: {size:.2f}, limit {limit:.2f} {unit}"


def real(folder: Path, knock_deg: float, slip_ms: float, axis: int = 0) -> list[str]:
    """The poses change from the middle of the 40 s on."""
    rows = [
        line.split(",") for line in data("motion/tumvi_room4/mocap.csv").read_text().splitlines()
    ]
    knock = rotation_from_vector(np.radians(knock_deg) * np.eye(3)[axis])
    for row in rows[len(rows) // 2 :]:
        turned = rotation_to_quat(rotation_from_quat(np.roll(np.array(row[4:], float), -1)) @ knock)
        row[0], row[4:] = str(int(row[0]) + round(1e6 * slip_ms)), map(str, np.roll(turned, 1))
    (folder / "mocap0/data.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    result = boresight("check", folder, "--rig", folder / "rig.yaml")
    rotation, _, clock = result["sensors"][1]["findings"]
    alarm_s = result["first_alarm_s"]
    return [
        f"{knock_deg} deg about {'xyz'[axis]}" if knock_deg else f"{slip_ms} ms",
        "none" if alarm_s is None else f"{alarm_s - 20:.1f} s",
        described(rotation),
        described(clock),
    ]


def main() -> None:
    header = ["Change", "Named alone within 10 s", "Delay: median, worst", "Median error"]
    print_table("Simulated drifts", header, (simulated(*fault) for fault in FAULTS))
    hours = np.loadtxt(run("check", "none", 0, 0, 0, 3600, 2).splitlines())
    row = [len(hours), np.isfinite(hours[:, 0]).sum(), f"{hours[:, -1].min():.1f} s"]
    print_table(
        "Clean data", ["Hours", "With an alarm (target: 0)", "CPU an hour, with simulating"], [row]
    )

    imu, mocap = (data(f"motion/tumvi_room4/{name}.csv") for name in ("imu", "mocap"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ("imu0", "mocap0"):
            (folder / part).mkdir()
        (folder / "imu0/data.csv").write_bytes(imu.read_bytes())
        boresight("calibrate", "imu", imu, mocap, "-o", folder / "rig.yaml")
        changes = [
            (0.0, 0, 0),
            (0.0, 5, 0),
            *((deg, 0, k) for deg in (0.3, 0.6, 1) for k in range(3)),
        ]
        header = ["Injected", "Delay to the alarm", "Rotation", "Clock"]
        print_table("tumvi_room4", header, (real(folder, *change) for change in changes))


if __name__ == "__main__":
    main()
