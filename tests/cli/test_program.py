"""What every command shares."""

import re


def test_version(boresight):
    assert re.fullmatch(r"boresight \d+\.\d+\.\d+\n", boresight.run("--version").stdout)


def test_unknown_command_is_wrong_usage(boresight):
    assert "regster" in boresight.json("regster", status="wrong_usage")["reason"]
    process = boresight.run()
    assert (process.returncode, process.stdout) == (2, "")
    assert "--help" in process.stderr
