"""Checks that each module includes only itself and modules on lower floors."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FLOORS = [
    ["base"],
    ["math"],
    ["solve"],
    ["camera", "image", "clock", "frames", "board", "cloud"],
    ["imu"],
    ["rig", "align", "detect", "map"],
    ["rectify", "pose"],
    ["armor", "calib", "fuse"],
    ["sim", "io", "cuda"],
    ["survey"],
    ["describe"],
    ["report"],
    ["boresight"],  # The umbrella header.
]
FLOOR_OF = {module: floor for floor, modules in enumerate(FLOORS) for module in modules}
# Public headers that are not named for their module.
OWNER_OF_HEADER = {
    "calibrate_cameras": "calib",
    "calibrate_imu": "calib",
    "calibrate_lidar": "calib",
    "combine": "fuse",
    "check": "calib",
    "check_recording": "io",
    "calibrate_rig": "survey",
    "frame_tree": "rig",
    "map_files": "io",
    "mount": "calib",
    "multiview": "pose",
    "multiview_io": "io",
    "observations": "io",
    "offset": "calib",
    "pictures": "io",
    "plates": "io",
    "recording": "io",
    "register": "align",
    "shutter": "rig",
    "sim_rig": "survey",
}
INCLUDE = re.compile(r'\s*#\s*include\s*(?:[<"]boresight/(?P<public>\w+)\.h|"(?P<path>[^"]+)")')


def owner(header: str) -> str:
    return OWNER_OF_HEADER.get(header, "sim" if header.startswith("sim_") else header)


def faults(path: Path, module: str) -> Iterator[str]:
    name = path.relative_to(ROOT)
    if module not in FLOOR_OF:
        yield f"{name}: the module {module} has no floor"
        return
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        used = owner(match["public"]) if match["public"] else match["path"].split("/")[0]
        if used not in FLOOR_OF:
            yield f"{name}:{number}: write the path from src/, starting with its module"
        elif used != module and FLOOR_OF[used] >= FLOOR_OF[module]:
            yield f"{name}:{number}: {module} includes {used}, which is not on a lower floor"


def main() -> int:
    files = {path: path.relative_to(ROOT).parts[1] for path in ROOT.glob("src/**/*.[ch]*")}
    files |= {path: owner(path.stem) for path in ROOT.glob("include/boresight/*.h")}
    found = [fault for path in sorted(files) for fault in faults(path, files[path])]
    print("\n".join(found) or f"{len(files)} files keep to their floors")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
