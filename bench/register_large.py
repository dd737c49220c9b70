"""How registration grows with the threads and the points, through the command line."""

import tempfile
from pathlib import Path

from harness import Measured, boresight, duration, measure, print_table

SIZES = (1_000_000, 10_000_000)


def quickest(folder: Path, options: list[object], threads: int) -> Measured:
    scans = (folder / "sim-source.pcd", folder / "sim-target.pcd")
    runs = [measure("register", *scans, *options, threads=threads) for _ in range(7)]
    return min(runs, key=lambda run: run.result["compute_s"])


def rows_for(size: int) -> list[list[str]]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        made = boresight("simulate", "register", "--scene", "room", "--points", size, "-o", folder)
        for case, options in {"No guess": [], "A guess": ["--init", made["truth"]]}.items():
            _, peak_mb, one = quickest(Path(folder), options, threads=1)
            two = quickest(Path(folder), options, threads=2).result
            one_s, two_s = one.pop("compute_s"), two.pop("compute_s")
            times = [duration(one_s), duration(two_s), f"{one_s / two_s:.2f}x"]
            rows.append(
                [f"{size:,}", case, *times, "yes" if one == two else "NO", f"{peak_mb:.0f} MB"]
            )
    return rows


def main() -> None:
    print_table(
        "Simulated rooms, default options (target: 1.5x on two threads, at most linear growth)",
        ["Points in each", "With", "One thread", "Two", "Ratio", "Same bits", "Peak memory"],
        (row for size in SIZES for row in rows_for(size)),
    )


if __name__ == "__main__":
    main()
