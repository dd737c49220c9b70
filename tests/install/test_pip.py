"""pip install into a new environment. Each builds the library again, and needs a package index."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

ROOT = Path(__file__).resolve().parents[2]
INSTALLS = {
    "checkout": 'pip install "$ROOT"',
    "wheel": '"$PYTHON" -m build --wheel -o dist "$ROOT" && pip install dist/*.whl',
    "source archive": '"$PYTHON" -m build --sdist -o dist "$ROOT" && pip install dist/*.tar.gz',
    "git": 'pip install "git+file://$ROOT@$(git -C "$ROOT" rev-parse HEAD)"',
}
REGISTER = """
import json, sys, boresight
assert boresight.__file__.startswith(sys.prefix)
result = boresight.register(*map(boresight.read_cloud, sys.argv[1:]))
print(json.dumps(result.target_from_source.tolist()))
"""


@pytest.fixture
def activated(shell):
    """A shell in a new virtual environment."""
    shell('"$PYTHON" -m venv venv', PYTHON=sys.executable)
    return lambda lines, **options: shell(
        f"source venv/bin/activate\n{lines}", PYTHON=sys.executable, **options
    )


def assert_registers(activated, source, target, truth):
    paths = {"SOURCE": source, "TARGET": target}
    from_python = activated('python -c "$CODE" "$SOURCE" "$TARGET"', CODE=REGISTER, **paths)
    from_command = activated('venv/bin/boresight register "$SOURCE" "$TARGET" --json', **paths)
    assert json.loads(from_python) == json.loads(from_command)["target_from_source"]
    assert_allclose(json.loads(from_python), truth, atol=0.03)


def test_checkout_installs(activated):
    # Without optimisation, which makes the build quick enough for every run of the tests.
    activated(INSTALLS["checkout"], SKBUILD_CMAKE_BUILD_TYPE="None")
    made = json.loads(activated("venv/bin/boresight simulate register -o . --points 9000 --json"))
    assert_registers(activated, made["source"], made["target"], made["target_from_source"])
    activated("""
        ls venv/share/man/man1/boresight.1 venv/share/bash-completion/completions/boresight
        cd venv/lib/*/site-packages/boresight && ls py.typed _native.pyi""")


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "source archive", "git"])
def test_install_registers_real_scans(way, data, activated):
    pairs = json.loads((data / "clouds/reference.json").read_text())["pairs"]
    [pair] = [pair for pair in pairs if pair["name"] == "hdl32"]
    activated(INSTALLS[way])
    paths = [data / "clouds" / pair[role] for role in ("source", "target")]
    assert_registers(activated, *paths, pair["T_target_source"])


@pytest.mark.slow
def test_missing_libraries_name_their_packages(activated, without_libraries):
    output = activated(INSTALLS["checkout"], succeeds=False, **without_libraries)
    assert (
        "sudo apt install libjansson-dev liblzf-dev libpng-dev libjpeg-dev libyaml-dev "
        "libexpat1-dev liblz4-dev libzstd-dev zlib1g-dev libsqlite3-dev\n"
    ) in output


def test_library_that_is_missing_at_import_names_its_package(shell, tmp_path):
    shutil.copytree(ROOT / "build/python/boresight", tmp_path / "boresight")
    [module] = tmp_path.glob("boresight/_native.*.so")
    module.write_bytes(module.read_bytes().replace(b"liblzf.so", b"libzzz.so"))
    output = shell('"$PYTHON" -c "import boresight"', succeeds=False, PYTHON=sys.executable)
    assert "sudo apt install libjansson4 liblzf1 " in output
    assert "libsqlite3-0\n" in output
