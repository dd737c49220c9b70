"""The plain values that calls return, raise and warn with."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Doubles: TypeAlias = NDArray[np.float64]
Points: TypeAlias = NDArray[np.floating[Any]]


class NotTrustworthy(Exception):
    """The data gives no answer that can be trusted.

    status: "underdetermined" if it leaves some directions free, "inconsistent" if nothing fits.
    reason: the cause and the remedy.
    result: the partial result, or None for a call that has no Result. If it is underdetermined,
        `result.unobservable` names the free directions and the rest holds. If it is inconsistent,
        this is the best attempt, for diagnosis only.
    """

    def __init__(
        self, status: Literal["underdetermined", "inconsistent"], reason: str, result: Any = None
    ) -> None:
        super().__init__(status, reason, result)
        self.status = status
        self.reason = reason
        self.result = result

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}"


class DataLeftOut(UserWarning):
    """A file was written in a format that cannot hold all of the cloud."""


class FreeDirection(NamedTuple):
    """A motion that the data cannot see: along or about a unit `axis`, in the target's frame."""

    kind: Literal["translation", "rotation"]
    axis: Doubles
    through_m: Doubles | None  # A point on a rotation's axis.


class Fit(NamedTuple):
    """target = scale * rotation @ source + translation. The 4x4 transform is rigid."""

    target_from_source: Doubles
    scale: float


class Normals(NamedTuple):
    """(N, 3) unit normals, and a roughness for each: near 0 on a plane, up to 1 in a bush."""

    normals: NDArray[np.float32]
    roughness: NDArray[np.float32]


class Neighbours(NamedTuple):
    """A row of k for each query, the nearest first."""

    indices: NDArray[np.intp]
    distances_m: Doubles


class Matches(NamedTuple):
    """Row i of the source is paired with row i of the target."""

    source: Points
    target: Points
    weights: Doubles | None


class SimulatedPair(NamedTuple):
    """Two sets of points, and the truth."""

    source: Doubles
    target: Doubles
    target_from_source: Doubles
