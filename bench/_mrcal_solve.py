"""Times mrcal's solve on the corners in a .npz file. Debian's own Python runs this.

Its seed is left out of the time, and is given the focal length.
"""

import sys
from typing import Any

import mrcal
import numpy as np
from harness import best_cpu_s

given = np.load(sys.argv[1])
pixels, indices, spacing = given["pixels"], given["indices"], float(given["spacing"])
observations = np.concatenate([pixels, np.ones_like(pixels[..., :1])], axis=-1)
sizes = np.tile(given["size"], (indices[:, 1].max() + 1, 1)).astype(np.int32)
core, mounts, frames = mrcal.seed_stereographic(
    sizes, float(given["focal"]), indices, observations, spacing
)
stats: dict[str, Any] = {}


def solve() -> None:
    stats["result"] = mrcal.optimize(
        intrinsics=np.hstack([core, np.zeros((len(core), 5))]),
        extrinsics_rt_fromref=mounts.copy(),
        frames_rt_toref=frames.copy(),
        points=None,
        observations_board=observations.copy(),
        indices_frame_camintrinsics_camextrinsics=np.column_stack([indices, indices[:, 1] - 1]),
        observations_point=None,
        indices_point_camintrinsics_camextrinsics=None,
        lensmodel="LENSMODEL_OPENCV5",
        imagersizes=sizes,
        calobject_warp=None,
        calibration_object_spacing=spacing,
        do_optimize_calobject_warp=False,
        do_apply_outlier_rejection=False,
        verbose=False,
    )


print(best_cpu_s(solve, 3), np.sqrt(2) * stats["result"]["rms_reproj_error__pixels"])
