"""The C library as other projects get it: installed, packaged, or built within theirs."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[2]
ALIGNED = "The scanner stands at 10.00 20.00 1.00 m"
SUMMARY = "target_from_source takes points of"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved since."""
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", ROOT / "build", "--prefix", folder / "a"], check=True)
    return (folder / "a").rename(folder / "b")


@pytest.fixture
def installed(shell, prefix):
    """A shell that has the installation on its paths."""
    [libraries] = [path.parent for path in prefix.glob("lib*/libboresight.a")]
    return lambda lines: shell(
        f"PATH=$PREFIX/bin:$PATH\n{lines}",
        PREFIX=prefix,
        LIB=libraries,
        PKG_CONFIG_PATH=libraries / "pkgconfig",
    )


def test_examples_find_the_installed_package(installed):
    installed("""
        cp -r "$ROOT/examples" .
        CFLAGS='-Wall -Wextra -Werror' CXXFLAGS='-Wall -Wextra -Werror' \
          cmake -S examples -B build -DCMAKE_PREFIX_PATH="$PREFIX"
        cmake --build build
        boresight simulate register -o .""")
    assert re.fullmatch(f"{ALIGNED}.*\nMarker 7 does not fit.\n", installed("build/align_points"))
    assert SUMMARY in installed("build/register_scans sim-source.pcd sim-target.pcd")
    assert "scan 10: 3.00 m" in installed("build/scan_to_map")
    mount = "{parent: gimbal, parent_from_sensor: [[1,0,0,0], [0,1,0,0], [0,0,1,0], [0,0,0,1]]}"
    assert "it spins at 8 rad/s" in installed(f"""
        boresight simulate track -o .
        grep -v '^#' sim-camera.yaml > rig.yaml
        printf '    mount: {mount}\\n  gimbal: {{kind: frame}}\\n' >> rig.yaml
        build/aim_at_plates rig.yaml sim-corners.csv sim-corners.csv""")


def test_one_line_with_pkg_config(installed):
    assert ALIGNED in installed(
        'cc "$ROOT/examples/align_points.c" $(pkg-config --cflags --libs boresight) && ./a.out'
    )
    assert ALIGNED in installed("""
        cc -static "$ROOT/examples/align_points.c" $(pkg-config --static --cflags --libs boresight)
        ./a.out""")
    assert SUMMARY in installed("""
        cc "$ROOT/examples/register_scans.c" $(pkg-config --cflags --libs boresight-io)
        boresight simulate register -o . >/dev/null
        ./a.out sim-source.pcd sim-target.pcd""")


def test_each_header_stands_alone_in_c_and_cpp(installed):
    assert not installed("""
        for compiler in 'cc -xc -std=c99' 'c++ -xc++ -std=c++11'; do
          $compiler -fsyntax-only -Wall -Wextra -Wpedantic -I"$PREFIX/include" \
            "$PREFIX"/include/boresight/*.h
        done""")


def test_shared_libraries_export_the_api_and_no_more(installed, prefix):
    headers = "".join(path.read_text() for path in prefix.glob("include/boresight/*.h"))
    code = re.sub("//.*", "", headers)
    declared = re.findall(r"(bore_\w+)\(", code) + re.findall(r"extern .* (bore_\w+);", code)
    exported = installed('for library in "$LIB"/*.so; do nm -Dj --defined-only "$library"; done')
    assert sorted(exported.split()) == sorted(declared)
    needed = re.findall(r"NEEDED +lib(\w+)", installed('objdump -p "$LIB/libboresight.so"'))
    assert set(needed) <= {"c", "m", "pthread"}


def test_man_page_and_completion_have_every_option(installed):
    manual = installed('groff -ww -man -Tascii -P-cbou "$PREFIX/share/man/man1/boresight.1"')
    assert "warning" not in manual

    def offered(typed):
        return installed(f"""
            source "$PREFIX/share/bash-completion/completions/boresight"
            COMP_WORDS=(boresight {typed}) COMPREPLY=() COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _boresight || true
            echo "${{COMPREPLY[@]}}"
            """).split()

    commands = re.findall(
        r"^  ([a-z]+(?: [a-z-]+)?)  ", installed("boresight --help"), re.MULTILINE
    )
    assert offered("''") == ["--help", "--version", *(name.split()[0] for name in commands)]
    for command in commands:
        assert command.split()[-1] in offered(command)
        help_text = installed(f"boresight {command} --help")
        options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.MULTILINE)
        assert offered(f"{command} --") == options
        assert all(text in manual for text in (f"boresight {command} [OPTIONS]", *options))
    assert offered("register --method p") == ["plane", "point"]
    assert offered("register ''") == offered("register -o ''") == []  # Bash then offers files.


def test_package_xml_has_the_version(installed):
    version = ElementTree.parse(ROOT / "package.xml").findtext("version")
    assert installed("boresight --version") == f"boresight {version}\n"


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's dpkg-dev")
def test_debian_package_runs_and_names_its_dependencies(shell):
    shell('cpack --config "$ROOT/build/CPackConfig.cmake" -B . && dpkg-deb --extract *.deb root')
    depends = shell("dpkg-deb --field *.deb Depends")
    assert " ".join(sorted(re.findall(r"(?:^|, )z?lib([a-z]*)", depends))) == (
        " bz c expat jansson jpeg lz lzf png sqlite yaml zstd"  # The first is zlib.
    )
    assert "ldconfig" in shell("dpkg-deb --ctrl-tarfile *.deb | tar -xO")
    assert shell("root/usr/bin/boresight --version").startswith("boresight ")


def test_missing_libraries_name_their_packages(shell, without_libraries):
    output = shell('cmake -S "$ROOT" -B build', succeeds=False, **without_libraries)
    assert (
        "sudo apt install libjansson-dev liblzf-dev libpng-dev libjpeg-dev libyaml-dev "
        "libexpat1-dev liblz4-dev libzstd-dev zlib1g-dev libsqlite3-dev\n"
    ) in output


FETCH = """include(FetchContent)
FetchContent_Declare(boresight GIT_REPOSITORY file://$ENV{ROOT} GIT_TAG $ENV{COMMIT})
FetchContent_MakeAvailable(boresight)"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "include",
    [
        pytest.param("add_subdirectory($ENV{ROOT} boresight)", id="add_subdirectory"),
        pytest.param(FETCH, id="FetchContent"),
    ],
)
def test_core_builds_within_a_project_with_no_library(shell, without_libraries, include, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(robot C)
        set(BORESIGHT_IO OFF)
        {include}
        add_executable(robot $ENV{{ROOT}}/examples/align_points.c)
        target_link_libraries(robot PRIVATE boresight::core_static)""")
    lines = """
        COMMIT=$(git -C "$ROOT" rev-parse HEAD || true) cmake -S . -B build
        cmake --build build && build/robot"""
    assert ALIGNED in shell(lines, **without_libraries)


@pytest.mark.slow
def test_colcon_builds_it_before_a_package_that_uses_it(shell):
    output = shell(
        """
        mkdir src
        git clone --quiet "$ROOT" src/boresight
        cp -r "$ROOT/examples" src/robot
        sed -e 's/>boresight</>robot</; s/>liblzf-dev</>boresight</' src/boresight/package.xml \
          >src/robot/package.xml
        printf 'install(TARGETS align_points)' >>src/robot/CMakeLists.txt
        "$COLCON" build
        set +u && source install/setup.sh && boresight --version && align_points""",
        COLCON=Path(sys.executable).with_name("colcon"),
    )
    assert ALIGNED in output
