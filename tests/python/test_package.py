"""The stubs, the docstrings, and the code that the docs and the examples show."""

import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import boresight

ROOT = Path(__file__).resolve().parents[2]


def python(*arguments, folder):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_stubs_match_the_module():
    process = python("-m", "mypy.stubtest", "boresight", folder=ROOT / "build/python")
    assert process.returncode == 0, process.stdout + process.stderr


def test_everything_public_is_documented():
    manual = (ROOT / "docs/python.md").read_text()
    for name in set(boresight.__all__) - {"__version__"}:
        value = getattr(boresight, name)
        assert value.__doc__, name
        assert inspect.isclass(value) or f"`{name}(" in manual, name
    for result in (boresight.AlignResult, boresight.RegisterResult):
        members = [name for name in vars(result) if not name.startswith("_")]
        assert [name for name in members if name not in result.__doc__] == []


@pytest.mark.parametrize(
    "page",
    [
        "tour",
        "python",
        "migrating",
        "recordings",
        "boards",
        "cameras",
        "check",
        "hand-eye",
        "map",
        "pose",
        "rig",
        "track",
        "triangulate",
        "lidar",
        "fuse",
    ],
)
def test_the_docs_run(page, program, tmp_path):
    """Runs a page's blocks in order, and looks for each line of a text block in their output."""
    text = (ROOT / f"docs/{page}.md").read_text()
    environment = os.environ | {"PATH": f"{program.path.parent}:{os.environ['PATH']}"}
    script, output = "", ""
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "text":
            for line in code.splitlines():
                assert re.sub(r"[-\d.\s]+", "#", line) in re.sub(r"[-\d.\s]+", "#", output)
        elif language == "python":
            script += code
        elif language == "sh":
            process = subprocess.run(
                ["sh", "-c", code],
                cwd=tmp_path,
                env=environment,
                text=True,
                check=False,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            output = process.stdout
            assert process.returncode == (3 if "# Exits with 3" in code else 0), output
    process = python("-W", "error", "-c", script, folder=tmp_path)
    assert script
    assert process.returncode == 0, process.stderr


def test_example_moves_the_source(simulate, tmp_path):
    source, target, truth = simulate("register")
    process = python(ROOT / "examples/register_scans.py", source, target, "a.ply", folder=tmp_path)
    assert process.returncode == 0, process.stderr
    expected = boresight.read_cloud(source).moved(boresight.read_transform(truth))
    assert_allclose(boresight.read_cloud(tmp_path / "a.ply"), expected, atol=0.02)


def test_dask_example_reports_each_pair(program, tmp_path):
    truth = program.json("simulate", "register", "-o", "room")["target_from_source"]
    program.json("simulate", "register", "-o", "plane", "--scene", "plane")
    (tmp_path / "lone-source.xyz").write_text("1 2 3\n")
    process = python(ROOT / "examples/register_folder.py", tmp_path, folder=tmp_path)
    assert process.returncode == 1, process.stderr
    lone, plane, room = sorted(
        map(json.loads, process.stdout.splitlines()), key=lambda line: line["source"]
    )
    assert (lone["status"], room["status"]) == ("bad_input", "ok")
    assert "lone-target.xyz" in lone["reason"]
    assert plane["status"] in ("underdetermined", "inconsistent")
    assert_allclose(room["target_from_source"], truth, atol=0.01)
