"""The real pairs of scans, and how a registration of them is scored."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from harness import data
from numpy.typing import NDArray

import boresight

Array = NDArray[np.float64]


@cache
def points(name: str) -> Array:
    return np.array(boresight.read_cloud(data("clouds") / name), dtype=np.float64)


@dataclass(frozen=True)
class Pair:
    """An entry of the data's reference.json."""

    entry: dict[str, Any]

    @property
    def source(self) -> Array:
        return points(self.entry["source"])

    @property
    def target(self) -> Array:
        return points(self.entry["target"])

    @property
    def truth(self) -> Array:
        return np.array(self.entry["T_target_source"])

    @property
    def group(self) -> str:
        return str(self.entry.get("benchmark") or self.entry["name"].rstrip("0123456789"))

    def is_right(self, pose: Array) -> bool:
        """By the limits that the data's README gives."""
        limits = {"rooms": (15, 0.3), "bunny": (5, 0.005)}
        most_degrees, most_metres = limits.get(self.entry["source"].split("/")[0], (5, 0.6))
        degrees, metres = error(pose, self.truth)
        return degrees < most_degrees and metres < most_metres


def real_pairs() -> list[Pair]:
    return [Pair(entry) for entry in json.loads(data("clouds/reference.json").read_text())["pairs"]]


def error(pose: Array, truth: Array) -> tuple[float, float]:
    """In degrees and metres."""
    cosine = (np.trace(pose[:3, :3].T @ truth[:3, :3]) - 1) / 2
    degrees = np.degrees(np.arccos(np.clip(cosine, -1, 1)))
    return float(degrees), float(np.linalg.norm(pose[:3, 3] - truth[:3, 3]))


def turn(random: np.random.Generator, degrees: float) -> Array:
    """A 4x4 rotation about a random axis."""
    axis = random.normal(size=3)
    pose = np.eye(4)
    pose[:3, :3] = boresight.rotation_from_vector(np.radians(degrees) * axis / np.linalg.norm(axis))
    return pose


def register(source: Any, target: Any, **options: Any) -> Any:
    """Our result on one thread, whatever its status."""
    try:
        return boresight.register(source, target, **{"threads": 1, **options})
    except boresight.NotTrustworthy as refusal:
        return refusal.result
