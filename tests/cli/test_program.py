"""What every command shares."""

import os
import pty
import re
import select
import shlex
import subprocess

import pytest


def test_version(boresight):
    assert re.fullmatch(r"boresight \d+\.\d+\.\d+\n", boresight.run("--version").stdout)


def test_unknown_command_is_wrong_usage(boresight):
    assert "regster" in boresight.json("regster", status="wrong_usage")["reason"]
    process = boresight.run()
    assert (process.returncode, process.stdout) == (2, "")
    assert "align, " in process.stderr


def test_every_command_has_help_with_examples_that_parse(boresight):
    listing = boresight.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = [line.split("  ")[1] for line in listing.splitlines()]
    assert {"align", "simulate align"} <= set(commands)
    for command in commands:
        text = boresight.run(*command.split(), "--help").stdout
        examples = re.findall(rf"^  boresight ({command} .*)", text, re.MULTILINE)
        assert examples
        assert max(map(len, text.splitlines())) <= 88
        for example in examples:
            assert boresight.run(*shlex.split(example)).returncode in (0, 1), example


@pytest.mark.parametrize(
    "value", ["0", "-1", "0,25", "25ms", "25cm2", "cm", "nan", "inf", "1e999", ""]
)
def test_numbers_are_strict(boresight, value):
    result = boresight.json("align", "a", "b", "--threshold", value, status="wrong_usage")
    assert "--threshold" in result["reason"]


def test_lengths_and_times_take_units(boresight, simulate, tmp_path):
    source, target, _ = simulate("align", "--points", 100)
    for value in ("0.25", "0.25m", "25cm", "250MM"):
        result = boresight.json("align", source, target, "--threshold", value)
        assert result["threshold_m"] == pytest.approx(0.25)
    made = boresight.json("simulate", "stamps", "-o", ".", "--duration", "500ms")
    assert len((tmp_path / made["stamps"]).read_text().splitlines()) == 1 + 51


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], "SOURCE TARGET"),
        (["a", "b", "c"], "3 arguments"),
        (["a", "b", "--treshold", "1"], "--treshold"),
        (["a", "b", "-x"], "-x"),
        (["a", "b", "--method", "ndt"], "ransac|graph"),
        (["a", "b", "--threads", "-1"], "--threads"),
        (["a", "b", "--threads", "1.5"], "--threads"),
        (["a", "b", "--threads", "99999"], "at most"),
        (["a", "b", "-o"], "--output needs a value"),
        (["a", "b", "--report", "-o", "pose.txt"], "--report needs a value"),
    ],
)
def test_wrong_usage_names_the_mistake(boresight, arguments, named):
    assert named in boresight.json("align", *arguments, status="wrong_usage")["reason"]


def test_missing_file_is_bad_input_whatever_its_name(boresight):
    result = boresight.json("align", os.fsdecode(b'caf\xe9 "1".pcd'), "b", status="bad_input")
    assert ' "1".pcd' in result["reason"]


def test_simd_target_can_be_forced(boresight, simulate):
    files = simulate("align", "--points", 200)[:2]
    forced = boresight.json("align", *files, "--simd", "baseline")
    from_variable = boresight.json("align", *files, env={"BORESIGHT_SIMD": "baseline"})
    assert forced["target_from_source"] == from_variable["target_from_source"]

    foreign = "avx2" if os.uname().machine == "aarch64" else "neon"
    for options, env in [(["--simd", foreign], {}), ([], {"BORESIGHT_SIMD": foreign})]:
        result = boresight.json("align", *files, *options, env=env, status="wrong_usage")
        assert f"lacks {foreign}" in result["reason"]


@pytest.mark.parametrize("option", ["-o", "--report"])
def test_output_never_replaces_an_input(boresight, simulate, option):
    source, target, truth = simulate("align", "--points", 200)
    (boresight.folder / "link.csv").symlink_to(target)
    before = [path.read_bytes() for path in (source, target, truth)]
    for output in (source, "link.csv", "./sim/../sim/sim-truth.txt"):
        boresight.json(
            "align", source, target, "--truth", truth, option, output, status="wrong_usage"
        )
    assert [path.read_bytes() for path in (source, target, truth)] == before


def test_a_full_standard_output_is_a_failure(boresight):
    with open("/dev/full", "w") as full:
        process = subprocess.run(
            [boresight.path, "--version"], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert process.returncode == 1
    assert b"cannot write" in process.stderr


def test_long_work_shows_progress_on_a_terminal(boresight):
    os.mkfifo(boresight.folder / "slow.csv")  # Reading waits for a writer.
    screen, terminal = pty.openpty()
    command = [boresight.path, "align", "slow.csv"]
    with subprocess.Popen(command, cwd=boresight.folder, stderr=terminal) as process:
        shown = os.read(screen, 200) if select.select([screen], [], [], 60)[0] else b""
        process.terminate()
    os.close(screen)
    os.close(terminal)
    assert b"reading slow.csv" in shown
