import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def shell(tmp_path):
    """Runs lines as a user would type them, outside the checkout, and returns all that they print.

    $ROOT is the checkout, and each keyword is another variable.
    """

    def run(lines, *, succeeds=True, **variables):
        environment = os.environ | {"ROOT": ROOT, "CMAKE_GENERATOR": "Ninja"} | variables
        environment.pop("PYTHONPATH", None)
        process = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", lines],
            cwd=tmp_path,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert (process.returncode == 0) == succeeds, process.stdout
        return process.stdout

    return run


@pytest.fixture
def without_libraries(tmp_path):
    """The variables with which pkg-config finds nothing."""
    return {"PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": ""}
