"""Runs docs/robomaster.md on what a team would record."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import boresight

PAGE = Path(__file__).resolve().parents[2] / "docs/robomaster.md"
CAMERA = boresight.Camera(
    [[560, 0, 242], [0, 560, 178], [0, 0, 1]], [-0.1, 0.05, 0, 0], image_size=(480, 360)
)
START_S, OFFSET_S = 1_800_000_000, 0.02


def pose(axes, angles, position):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler(axes, angles).as_matrix(), position
    return matrix


FORWARD = pose("ZX", [-np.pi / 2, -np.pi / 2], 0)
GIMBAL_FROM_CAMERA = pose("xyz", [0.01, 0.03, -0.02], [0.11, 0.01, 0.06]) @ FORWARD


def angles_at(t):
    return np.stack([0.2 * np.sin(1.7 * t), 0.12 * np.sin(2.9 * t + 1)], axis=-1)


def camera_from_world(t):
    return np.linalg.inv(pose("ZY", angles_at(t), 0) @ GIMBAL_FROM_CAMERA)


def world_from_plate(t, plate):
    yaw = 8 * t + plate * np.pi / 2
    return pose("z", yaw, [2.5, 0, 0]) @ pose("y", np.radians(15), [-0.22 - plate % 2 / 30, 0, 0])


def write_picture(path, camera_from_board):
    path.parent.mkdir(exist_ok=True)
    picture = boresight.simulate_picture(CAMERA, "chessboard:9x6:30mm", camera_from_board)
    boresight.write_image(path, picture)


def record(folder):
    centred = pose("z", 0, [-0.12, -0.075, 0])
    for view in range(9):
        tilt, place = 0.5 * np.exp(2.4j * view), [view % 3 / 12 - 0.08, view // 3 / 16 - 0.06, 0.7]
        held = pose("xy", [tilt.real, tilt.imag], place)
        write_picture(folder / f"camera/{view}.png", held @ centred)
    for ms in range(0, 4000, 100):
        seen = camera_from_world(ms / 1000) @ pose("z", 0.3, [1, 0, 0.03]) @ FORWARD @ centred
        write_picture(folder / f"sweep/{START_S * 10**9 + ms * 10**6}.png", seen)

    t = np.arange(-1, 5, 0.005)
    log = np.column_stack(
        [START_S + t + OFFSET_S, Rotation.from_euler("ZY", angles_at(t)).as_quat()]
    )
    for name in ("sweep.csv", "gimbal.csv"):
        np.savetxt(folder / name, log, "%.6f", ",", header="t,qx,qy,qz,qw", comments="")

    ends = np.array(
        [[0, 135, -55, 2e3], [0, 135, 55, 2e3], [0, -135, 55, 2e3], [0, -135, -55, 2e3]]
    )
    random, rows = np.random.default_rng(1), []
    for frame, plate in np.ndindex(151, 4):
        placed = world_from_plate(frame / 100, plate)
        if placed[0, 0] > 0.5:
            points = ends / 2e3 @ (camera_from_world(frame / 100) @ placed).T
            pixels = CAMERA.project(points[:, :3]) + random.normal(0, 0.1, (4, 2))
            rows.append([START_S + frame / 100, *pixels.flat])
    header = "t,u0,v0,u1,v1,u2,v2,u3,v3"
    np.savetxt(folder / "corners.csv", rows, "%.3f", ",", header=header, comments="")


def test_the_page_ends_on_the_plate(program):
    record(program.folder)
    text = PAGE.read_text().replace("\\\n", "")
    for command in re.findall(r"^boresight (.*)", text, re.MULTILINE):
        program.json(*shlex.split(command))
    rows = np.genfromtxt(program.folder / "plates.csv", delimiter=",", names=True)
    assert_allclose([rows[name][-1] for name in ("cx", "cy")], [2.5, 0], atol=0.015)

    [script] = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    output = subprocess.check_output([sys.executable, "-c", script], cwd=program.folder, text=True)
    plates = [world_from_plate(1.5 + 0.15, plate)[:3, 3] for plate in range(4)]
    assert_allclose(np.array(output.split(), float), min(plates, key=np.linalg.norm), atol=0.02)
