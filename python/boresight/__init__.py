"""Puts a robot's sensors into one frame, and says how sure it is.

    result = boresight.register(boresight.read_cloud("a.pcd"), boresight.read_cloud("b.pcd"))
    result.target_from_source, result.covariance

Points are (N, 3) arrays in metres. A 4x4 transform named a_from_b takes points in frame b to frame
a. Bad input raises ValueError, TypeError or OSError, and data that gives no answer to trust raises
NotTrustworthy.
"""

from boresight._values import (
    DataLeftOut,
    Fit,
    FreeDirection,
    ImuNoise,
    Matches,
    Neighbours,
    Normals,
    NotTrustworthy,
    Projection,
    Sensor,
    SimulatedPair,
)
from boresight._views import Corners, Detections, SearchedImage, View

try:
    from boresight._native import (
        AlignResult,
        Board,
        Camera,
        Cloud,
        RegisterResult,
        Result,
        Rig,
        Target,
        __version__,
        align,
        describe,
        detect,
        detect_files,
        estimate_normals,
        fit,
        invert,
        nearest,
        read_camera,
        read_cloud,
        read_image,
        read_matches,
        read_rig,
        read_transform,
        read_views,
        read_weights,
        register,
        repair_rotation,
        rotation_from_quat,
        rotation_from_vector,
        rotation_to_quat,
        rotation_to_vector,
        simulate_matches,
        simulate_picture,
        simulate_scans,
        thin,
        thin_indices,
        write_board,
        write_cloud,
        write_image,
        write_rig,
        write_transform,
        write_views,
    )
except ImportError as _error:
    if "cannot open shared object file" not in str(_error):
        raise
    raise ImportError(
        f"boresight needs a system library that is missing ({_error}). On Debian or Ubuntu: "
        "sudo apt install libjansson4 liblzf1 libpng16-16 libjpeg-dev libyaml-0-2 libexpat1 "
        "liblz4-1 libzstd1 libbz2-1.0 zlib1g libsqlite3-0"
    ) from _error

__all__ = [
    "AlignResult",
    "Board",
    "Camera",
    "Cloud",
    "Corners",
    "DataLeftOut",
    "Detections",
    "Fit",
    "FreeDirection",
    "ImuNoise",
    "Matches",
    "Neighbours",
    "Normals",
    "NotTrustworthy",
    "Projection",
    "RegisterResult",
    "Result",
    "Rig",
    "SearchedImage",
    "Sensor",
    "SimulatedPair",
    "Target",
    "View",
    "__version__",
    "align",
    "describe",
    "detect",
    "detect_files",
    "estimate_normals",
    "fit",
    "invert",
    "nearest",
    "read_camera",
    "read_cloud",
    "read_image",
    "read_matches",
    "read_rig",
    "read_transform",
    "read_views",
    "read_weights",
    "register",
    "repair_rotation",
    "rotation_from_quat",
    "rotation_from_vector",
    "rotation_to_quat",
    "rotation_to_vector",
    "simulate_matches",
    "simulate_picture",
    "simulate_scans",
    "thin",
    "thin_indices",
    "write_board",
    "write_cloud",
    "write_image",
    "write_rig",
    "write_transform",
    "write_views",
]
