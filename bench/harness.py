"""What the benchmarks share: paths, timing and tables. Run it to run them all, or those named.

Each other script in this folder is one area, unless its name starts with an underscore. It prints
Markdown tables of our figure, the peer's, their ratio and the target.
"""

import itertools
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
DATA = Path(os.environ.get("BORESIGHT_DATA", ROOT.parent / "shared/data"))
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def data(name: str) -> Path:
    """A path in the real data. Without it the benchmark ends here, and says so."""
    if not (DATA / name).exists():
        print(f"Skipped: there is no {DATA / name}. Set BORESIGHT_DATA.")
        sys.exit(0)
    return DATA / name


def best_cpu_s(work: Callable[[], object], repeats: int = 5) -> float:
    """The least CPU time of several runs, which other load on the machine disturbs least."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def run(name: str, *arguments: object) -> str:
    """The output of the timing program built from bench/NAME.c or bench/NAME.cpp."""
    command = [str(part) for part in (BUILD / "bench" / name, *arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


class Measured(NamedTuple):
    cpu_s: float
    peak_mb: float
    result: Any


def measure(*arguments: object, threads: int = 1) -> Measured:
    """What a command costs, and its JSON, whatever its status."""
    # A child of this process would count our memory into its peak, and one of `time` does not.
    parts = ("time", "-f", "%M", BUILD / "boresight", *arguments, "--json", "--threads", threads)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    process = subprocess.run([str(part) for part in parts], capture_output=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Measured(cpu_s, int(process.stderr.split()[-1]) / 1000, json.loads(process.stdout))


def boresight(*arguments: object, threads: int = 1) -> Any:
    """The JSON of a command, whatever its status."""
    return measure(*arguments, threads=threads).result


def duration(seconds: float) -> str:
    """Three digits, in a fitting unit."""
    for unit, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(str(cell) for cell in row), "|", flush=True)


def main() -> int:
    scripts = {path.stem: path for path in sorted((ROOT / "bench").glob("[!_]*.py"))}
    del scripts["harness"]
    areas = sys.argv[1:] or list(scripts)
    if unknown := set(areas) - set(scripts):
        sys.exit(f"no benchmark {', '.join(unknown)}; choose from {', '.join(scripts)}")
    failed = False
    for area in areas:
        print(f"\n## {area}", flush=True)
        command = [sys.executable, str(scripts[area])]
        failed |= subprocess.run(command, env=os.environ | ONE_THREAD, check=False).returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
