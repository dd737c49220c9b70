"""Registers two scans from files, and writes the source in the target's frame.

Usage: python register_scans.py SOURCE TARGET MOVED
"""

import sys
from pathlib import Path

import boresight


def main(source_path: str, target_path: str, moved_path: str) -> None:
    if Path(moved_path).exists():
        sys.exit(f"{moved_path} exists already; write to another name")
    source = boresight.read_cloud(source_path)
    try:
        result = boresight.register(source, boresight.read_cloud(target_path))
    except boresight.NotTrustworthy as refusal:
        sys.exit(str(refusal))
    print(result)
    boresight.write_cloud(moved_path, source.moved(result.target_from_source))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
