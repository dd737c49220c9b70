"""OpenCV's seven hand-eye methods. Debian's OpenCV 4.6 has them, so this runs in its Python.

Reads a list of problems as JSON, each the 4x4 matrices A and B of A X B = Y. Writes, for each
problem and method, X and Y, and the least CPU time.
"""

import json
import sys
import time
from typing import Any

import cv2 as typed_cv2
import numpy as np

cv2: Any = typed_cv2
ONE_UNKNOWN = ["Tsai", "Park", "Horaud", "Andreff", "Daniilidis"]
TWO_UNKNOWNS = ["Shah", "Li"]


def matrix(rotation: Any, translation: Any) -> Any:
    return np.block([[rotation, translation.reshape(3, 1)], [0, 0, 0, 1]])


def halves(poses: Any) -> list[Any]:
    return [[pose[:3, :3].copy() for pose in poses], [pose[:3, 3:].copy() for pose in poses]]


def solve(method: str, a: Any, b: Any, repeats: int) -> dict[str, Any]:
    paired, inverted = halves(a) + halves(b), halves(b) + halves(np.linalg.inv(a))
    times = []
    for _ in range(repeats):
        start = time.process_time()
        if method in ONE_UNKNOWN:
            found = cv2.calibrateHandEye(*paired, method=ONE_UNKNOWN.index(method))
        else:
            found = cv2.calibrateRobotWorldHandEye(*inverted, method=TWO_UNKNOWNS.index(method))
        times.append(time.process_time() - start)
    if method in ONE_UNKNOWN:
        return {"x": matrix(*found).tolist(), "y": None, "cpu_s": min(times)}
    x, y = (np.linalg.inv(matrix(*half)).tolist() for half in (found[2:], found[:2]))
    return {"x": x, "y": y, "cpu_s": min(times)}


def main() -> None:
    cv2.setNumThreads(1)
    answers = []
    for problem in json.load(sys.stdin):
        a, b = np.array(problem["a"]), np.array(problem["b"])
        methods = problem["methods"] or ONE_UNKNOWN + TWO_UNKNOWNS
        answers.append({method: solve(method, a, b, problem["repeats"]) for method in methods})
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
