"""Registers every pair of scans under a folder on a Dask cluster, and prints a JSON line for each.

A pair is two files side by side, such as yard-source.pcd and yard-target.pcd. Each worker needs
boresight, and must see the folder at the same path. It takes: pip install 'dask[distributed]'
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from distributed import Client, LocalCluster, as_completed

import boresight


def register_pair(source: Path) -> dict[str, Any]:
    """Runs on a worker. A bad pair is reported, and does not stop the others."""
    target = source.with_name("target".join(source.name.rsplit("source", 1)))
    line = {"source": str(source), "target": str(target)}
    try:
        # The cluster fills the cores, so each pair takes one.
        clouds = boresight.read_cloud(source), boresight.read_cloud(target)
        result = boresight.register(*clouds, threads=1)
    except boresight.NotTrustworthy as refusal:
        return line | {"status": refusal.status, "reason": refusal.reason}
    except (OSError, ValueError) as error:
        return line | {"status": "bad_input", "reason": str(error)}
    return line | {
        "status": result.status,
        "target_from_source": result.target_from_source.tolist(),
        "covariance": result.covariance.tolist(),
    }


def register_all(sources: list[Path], cluster: LocalCluster | str) -> bool:
    """Whether every answer can be trusted."""
    all_ok = True
    with Client(cluster) as client:
        for future in as_completed(client.map(register_pair, sources, pure=False)):
            line = future.result()
            print(json.dumps(line), flush=True)
            all_ok &= line["status"] == "ok"
    return all_ok


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scheduler", help="a cluster's address (default: start one here)")
    arguments = parser.parse_args()
    sources = sorted(arguments.folder.resolve().rglob("*source.*"))
    if not sources:
        parser.error(f"there is no file named like yard-source.pcd under {arguments.folder}")
    if arguments.scheduler:
        return int(not register_all(sources, arguments.scheduler))

    # A cluster runs any code that it is sent, so this one listens to this machine only. Threads are
    # enough, as boresight releases the GIL.
    with LocalCluster(
        n_workers=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",  # The scheduler's HTTP server, on any free port.
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        return int(not register_all(sources, cluster))


if __name__ == "__main__":
    sys.exit(main())
