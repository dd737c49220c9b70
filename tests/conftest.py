"""Fixtures that run the program as a user would, and find the real data."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
EXIT_CODES = {"ok": 0, "bad_input": 1, "wrong_usage": 2, "underdetermined": 3, "inconsistent": 3}


class Program:
    """The built program, run in a test's own empty folder."""

    def __init__(self, folder):
        self.path = Path(os.environ.get("BORESIGHT_PROGRAM", ROOT / "build/boresight")).resolve()
        self.folder = folder

    def run(self, *arguments, env=None):
        """Returns the finished process, with its output as text."""
        return subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            errors="replace",
            timeout=300,
            check=False,
        )

    def json(self, *arguments, status="ok", env=None):
        """Runs with --json, checks the status and what all commands promise, returns the object."""
        process = self.run(*arguments, "--json", env=env)
        assert process.stderr == ""
        result = json.loads(process.stdout)
        assert result["status"] == status, result.get("reason")
        assert process.returncode == EXIT_CODES[status]
        assert bool(result.get("reason")) == (status != "ok")
        assert result["compute_s"] >= 0
        return result


@pytest.fixture
def boresight(tmp_path):
    return Program(tmp_path)


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("BORESIGHT_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        pytest.skip(f"no real data at {folder}; set BORESIGHT_DATA")
    return folder.resolve()


@pytest.fixture
def simulate(boresight):
    """Runs `simulate`, and returns the paths of the source, the target and the truth."""

    def run(scenario, *options):
        made = boresight.json("simulate", scenario, "-o", "sim", *options)
        return [boresight.folder / made[role] for role in ("source", "target", "truth")]

    return run
