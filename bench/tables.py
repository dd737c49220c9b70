"""Reading tables, beside NumPy and pandas. They only parse; ours also makes stamps and poses."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from harness import best_cpu_s, duration, print_table

import boresight

ROWS = 500_000


def write_tables(folder: Path) -> None:
    rng = np.random.default_rng(0)
    stamps_ns = 1_403_636_579_763_555_584 + 5_000_000 * np.arange(ROWS)
    points, turns = rng.normal(size=(ROWS, 3)), rng.normal(size=(ROWS, 4))
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    samples = pd.DataFrame(np.hstack([turns[:, :3], 9.8 * turns[:, 1:]]), index=stamps_ns)
    samples.to_csv(folder / "imu.csv", header=False)
    np.savetxt(folder / "tum.txt", np.column_stack([stamps_ns / 1e9, points, turns]), "%.6f")
    np.savetxt(folder / "savetxt.txt", points)
    np.savetxt(folder / "points.csv", 10 * points, "%.3f", ",")


def measure(path: Path) -> list[str]:
    """One row of the table."""
    separator = "," if path.suffix == ".csv" else " "
    readers: dict[str, Callable[[Path], object]] = {
        "imu": boresight.read_imu,
        "tum": boresight.read_trajectory,
    }
    ours_s = best_cpu_s(lambda: readers.get(path.stem, boresight.read_cloud)(path))
    numpy_s = best_cpu_s(lambda: np.loadtxt(path, delimiter=separator), 2)
    pandas_s = best_cpu_s(lambda: pd.read_csv(path, sep=separator, header=None), 3)
    row = [f"{path.name}, {path.stat().st_size / 1e6:.0f} MB", duration(ours_s)]
    for peer_s in (numpy_s, pandas_s):
        row += [duration(peer_s), f"{peer_s / ours_s:.1f}x"]
    return row


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_tables(Path(folder))
        print_table(
            "Half a million rows, through Python, in CPU time",
            ["Table", "Read", "loadtxt", "Ratio", "pandas", "Ratio"],
            map(measure, sorted(Path(folder).iterdir())),
        )


if __name__ == "__main__":
    main()
