"""How registration grows with the threads and the points, through the command line."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from harness import BUILD, duration, print_table

SIZES = (1_000_000, 10_000_000)
CASES = {"No guess": [], "A guess": ["--init", "sim-truth.txt"]}


def run(folder: Path, options: list[str], threads: int) -> tuple[Any, int]:
    """The JSON of the quickest of several runs, and the peak memory in MB."""
    peak = folder / "peak.txt"
    command = ["/usr/bin/time", "-f", "%M", "-o", str(peak), str(BUILD / "boresight"), "register"]
    command += ["sim-source.pcd", "sim-target.pcd", "--json", "--threads", str(threads), *options]
    results = [json.loads(subprocess.check_output(command, cwd=folder)) for _ in range(7)]
    return min(results, key=lambda result: result["compute_s"]), int(peak.read_text()) // 1000


def rows_for(size: int) -> list[list[str]]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        simulate = ["simulate", "register", "--scene", "room", "--points", str(size), "-o", folder]
        subprocess.run([BUILD / "boresight", *simulate], stdout=subprocess.DEVNULL, check=True)
        for case, options in CASES.items():
            (one, memory), (two, _) = (run(Path(folder), options, threads) for threads in (1, 2))
            one_s, two_s = one.pop("compute_s"), two.pop("compute_s")
            times = [duration(one_s), duration(two_s), f"{one_s / two_s:.2f}x"]
            rows.append([f"{size:,}", case, *times, "yes" if one == two else "NO", f"{memory} MB"])
    return rows


def main() -> None:
    print_table(
        "Simulated rooms, default options (target: 1.5x on two threads, at most linear growth)",
        ["Points in each", "With", "One thread", "Two", "Ratio", "Same bits", "Peak memory"],
        (row for size in SIZES for row in rows_for(size)),
    )


if __name__ == "__main__":
    main()
