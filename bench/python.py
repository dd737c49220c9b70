"""A whole call from Python on a few points, beside the recipe that NumPy users write."""

import timeit
from collections.abc import Callable

import numpy as np
from harness import duration, print_table
from numpy.typing import NDArray

import boresight

Array = NDArray[np.float64]
POINTS, SETS, ROUNDS = 15, 200, 25


def recipe(source: Array, target: Array) -> tuple[Array, Array]:
    """The rotation and the translation. It finds no wrong pair, and gives no covariance."""
    source_centre, target_centre = source.mean(axis=0), target.mean(axis=0)
    u, _, vt = np.linalg.svd((source - source_centre).T @ (target - target_centre))
    rotation = vt.T @ u.T
    if np.linalg.det(rotation) < 0:
        vt[2] *= -1
        rotation = vt.T @ u.T
    return rotation, target_centre - rotation @ source_centre


def noisy_pairs(random: np.random.Generator) -> tuple[Array, Array]:
    source = random.uniform(-1, 1, (POINTS, 3))
    rotation = boresight.rotation_from_vector(random.normal(size=3))
    return source, random.normal(source @ rotation.T + random.normal(size=3), 0.01)


def main() -> None:
    random = np.random.default_rng(1)
    sets = [noisy_pairs(random) for _ in range(SETS)]
    for pairs in sets:
        np.testing.assert_allclose(
            boresight.fit(*pairs).target_from_source[:3], np.column_stack(recipe(*pairs)), atol=1e-9
        )
    calls: dict[str, Callable[[], object]] = {
        "recipe": lambda: [recipe(*pairs) for pairs in sets],
        "align": lambda: [boresight.align(*pairs).target_from_source for pairs in sets],
        "fit": lambda: [boresight.fit(*pairs).target_from_source for pairs in sets],
    }
    # They take turns, so that other load on the machine meets them alike.
    rounds = [[timeit.timeit(call, number=1) for call in calls.values()] for _ in range(ROUNDS)]
    recipe_s, align_s, fit_s = np.min(rounds, axis=0) / SETS
    print_table(
        f"{POINTS} noisy pairs from Python, the mean of {SETS} sets",
        ["Call", "Ours", "NumPy recipe", "Ratio", "Target"],
        (
            [name, duration(ours_s), duration(recipe_s), f"{recipe_s / ours_s:.1f}x", target]
            for name, ours_s, target in (("align", align_s, "5x"), ("fit", fit_s, ""))
        ),
    )


if __name__ == "__main__":
    main()
