"""What happens to existing files, whatever goes wrong while a new one is written."""

import os
import subprocess

import numpy as np
import pytest


@pytest.fixture
def cloud(tmp_path):
    (tmp_path / "a.xyz").write_text("1 2 3\n")
    return "a.xyz"


def start(boresight, *arguments, limit="unlimited", **streams):
    command = ["prlimit", f"--fsize={limit}", boresight.path, *arguments]
    return subprocess.Popen(command, cwd=boresight.folder, **streams)


def test_an_input_is_never_written_over(boresight, tmp_path, cloud):
    (tmp_path / "link.xyz").symlink_to(cloud)
    for output in ("a.xyz", "./a.xyz", "link.xyz"):
        assert boresight.run("convert", cloud, output, "--to", "ply").returncode != 0
    assert (tmp_path / cloud).read_text() == "1 2 3\n"


@pytest.mark.parametrize("name", ["b.ply", "b.las", "b.png", "b.jpg", "b.mcap"])
def test_a_write_that_fails_midway_leaves_the_old_file(boresight, tmp_path, name):
    sources = {"png": b"P5 1 1 255\n0", "jpg": b"P5 1 1 255\n0", "mcap": b"0.5 1 2 3 0 0 0 1\n"}
    source = "a.pgm" if name[2:] in ("png", "jpg") else "a.txt"
    (tmp_path / source).write_bytes(sources.get(name[2:], b"1 2 3\n"))
    (tmp_path / name).write_text("old")
    process = start(boresight, "convert", source, name, limit=20, stderr=subprocess.PIPE)
    assert f"cannot write {name}: File too large".encode() in process.communicate()[1]
    assert process.returncode == 1
    assert (tmp_path / name).read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == [source, name]


def test_a_killed_write_leaves_the_old_file_and_no_other(boresight, tmp_path):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_RDWR))
    except OSError:
        pytest.skip("this file system has no files without a name")
    np.full((2_000_000, 4), np.pi, "f4").tofile(tmp_path / "a.bin")
    (tmp_path / "b.csv").write_text("old")
    process = start(boresight, "convert", "a.bin", "b.csv")
    with open(f"/proc/{process.pid}/io", "rb", buffering=0) as counts:
        while int(os.pread(counts.fileno(), 99, 0).split()[3]) < 100_000:  # The bytes written.
            assert process.poll() is None
    process.kill()
    process.wait()
    assert (tmp_path / "b.csv").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["a.bin", "b.csv"]


def test_links_and_permissions_stay(boresight, tmp_path, cloud):
    (tmp_path / "links").mkdir()
    link, target = tmp_path / "links/b.xyz", tmp_path / "b.xyz"
    link.symlink_to("../b.xyz")
    boresight.json("convert", cloud, link)
    target.chmod(0o640)
    boresight.json("convert", cloud, link)
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("1 2 3\n", 0o640)


def test_standard_output_gets_only_the_data_and_may_append(boresight, tmp_path, cloud):
    (tmp_path / "log").write_text("old\n")
    with open(tmp_path / "log", "a") as log:
        arguments = ["convert", "/dev/stdin", "/dev/stdout", "--to", "xyz"]
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = start(boresight, *arguments, stdout=log, **pipes)
        assert b"wrote" in process.communicate(b"1 2 3\n" * 30_000)[1]
    assert (tmp_path / "log").read_text() == "old\n" + "1 2 3\n" * 30_000
