import os
from collections.abc import Iterable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any, Literal, NoReturn, TypeAlias, final, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from typing_extensions import disjoint_base

from boresight._fusion import Observations, SimulatedFusion, States
from boresight._imu import ImuState, SimulatedImu, StampedViews
from boresight._maps import MapFrame, Mesh, RayHits, StereoDepth, Voxels
from boresight._messages import Topic
from boresight._motion import (
    CorrectedStamp,
    ImuSamples,
    SimulatedMount,
    SimulatedStamps,
    SimulatedStreams,
    StampPairs,
    Stamps,
)
from boresight._plates import Forecast, PlateEstimate, Plates, PlateShape, SimulatedPlates, Window
from boresight._poses import Ippe, TagPoses
from boresight._values import (
    Doubles,
    Fit,
    FreeDirection,
    ImuNoise,
    LidarScenes,
    Matches,
    Neighbours,
    Normals,
    Points,
    Projection,
    Refit,
    Sensor,
    Shutter,
    SimulatedPair,
    Stereo,
)
from boresight._views import Corners, Detections, SearchedImage, View

_Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
_Device: TypeAlias = Literal["cpu", "cuda"]
_Features: TypeAlias = Literal["fpfh", "shot"]
_Scene: TypeAlias = Literal["room", "street", "plane", "corridor", "tunnel"]
_Sensor: TypeAlias = Literal["lidar", "depth"]

__version__: str

@final
class Message:
    def __init__(self, *args: NoReturn, **kwargs: NoReturn) -> None: ...
    @property
    def topic(self) -> Topic: ...
    @property
    def index(self) -> int: ...
    @property
    def log_ns(self) -> int: ...
    @property
    def stamp_ns(self) -> int: ...
    @property
    def frame(self) -> str: ...
    @property
    def data(self) -> bytes: ...
    def decode(self) -> Any: ...

@final
class Recording:
    def __new__(cls, path: _Path) -> Recording: ...
    @property
    def topics(self) -> dict[str, Topic]: ...
    @property
    def empty_topics(self) -> list[str]: ...
    @property
    def format(self) -> Literal["mcap", "sqlite3", "ros1", "euroc"]: ...
    @property
    def first_log_ns(self) -> int: ...
    @property
    def last_log_ns(self) -> int: ...
    def messages(self, *topics: str) -> Iterator[Message]: ...
    def __enter__(self) -> Recording: ...
    def __exit__(self, *exception: object) -> None: ...

@final
class Recorder:
    def __new__(cls, path: _Path) -> Recorder: ...
    def close(self) -> None: ...
    def __enter__(self) -> Recorder: ...
    def __exit__(self, kind: object, value: object, traceback: object) -> None: ...
    def imu(
        self,
        topic: str,
        stamp_ns: int,
        gyro_rad_s: ArrayLike,
        accel_m_s2: ArrayLike | None = None,
        *,
        frame: str = "",
    ) -> None: ...
    def image(self, topic: str, stamp_ns: int, image: ArrayLike, *, frame: str = "") -> None: ...
    def camera(self, topic: str, stamp_ns: int, camera: Camera, *, frame: str = "") -> None: ...
    def cloud(self, topic: str, stamp_ns: int, cloud: ArrayLike, *, frame: str = "") -> None: ...
    def pose(
        self,
        topic: str,
        stamp_ns: int,
        frame_from_body: ArrayLike,
        covariance: ArrayLike | None = None,
        *,
        frame: str = "world",
    ) -> None: ...
    def odometry(
        self,
        topic: str,
        stamp_ns: int,
        frame_from_child: ArrayLike,
        twist: ArrayLike | None = None,
        *,
        frame: str = "odom",
        child: str = "base_link",
    ) -> None: ...
    def transform(
        self, topic: str, stamp_ns: int, frame_from_child: ArrayLike, *, frame: str, child: str
    ) -> None: ...
    def trajectory(
        self, trajectory: Trajectory, *, frame: str = "world", child: str = "body"
    ) -> None: ...
    def rig(self, rig: Rig, stamp_ns: int = 0) -> None: ...

@disjoint_base
class Cloud:
    def __init__(
        self,
        points: ArrayLike,
        fields: Mapping[str, ArrayLike] | None = None,
        *,
        viewpoint_m: ArrayLike | None = None,
        view_rotation: ArrayLike | None = None,
        is_map: bool = False,
        grid_rows: int = 0,
    ) -> None: ...
    @property
    def points(self) -> Points: ...
    @property
    def fields(self) -> dict[str, NDArray[Any]]: ...
    @property
    def viewpoint_m(self) -> Doubles | None: ...
    @property
    def view_rotation(self) -> Doubles | None: ...
    @property
    def is_map(self) -> bool: ...
    @property
    def grid_rows(self) -> int: ...
    @property
    def path(self) -> str | None: ...
    @property
    def format(self) -> str | None: ...
    @property
    def left_out(self) -> str: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    def moved(self, new_from_old: ArrayLike) -> Cloud: ...
    def __len__(self) -> int: ...
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Points: ...
    @overload
    def __getitem__(self, key: int | tuple[Any, ...], /) -> Points: ...
    @overload
    def __getitem__(self, key: slice | list[int] | NDArray[Any], /) -> Cloud: ...

@disjoint_base
class Result:
    @property
    def status(self) -> Literal["ok", "underdetermined", "inconsistent"]: ...
    @property
    def reason(self) -> str: ...
    @property
    def compute_s(self) -> float: ...
    def as_dict(self) -> dict[str, Any]: ...

class AlignResult(Result):
    target_from_source: Doubles
    scale: float
    scale_sigma: float
    rmse_m: float
    inliers: int
    covariance: Doubles
    centre_m: Doubles
    position_sigma_m: float
    rotation_sigma_rad: float
    unobservable: list[FreeDirection]
    threshold_m: float
    dropped: int
    @property
    def inlier_mask(self) -> NDArray[np.bool_]: ...

class PoseResult(Result):
    camera_from_object: Doubles
    rmse_px: float
    inliers: int
    covariance: Doubles
    centre_m: Doubles
    position_sigma_m: float
    rotation_sigma_rad: float
    unobservable: list[FreeDirection]
    alternative: Doubles
    alternative_rmse_px: float
    ambiguity: float
    noise_px: float
    threshold_px: float
    dropped: int
    @property
    def inlier_mask(self) -> NDArray[np.bool_]: ...

class RigPoseResult(PoseResult):
    cameras: list[SimpleNamespace]

class TriangulateResult(Result):
    points: int
    too_few_views: int
    parallel: int
    behind: int
    inconsistent: int
    rmse_px: float
    noise_px: float
    two_view_points: int
    knock_m_rad: float
    includes_rig: bool
    cameras: list[SimpleNamespace]
    @property
    def positions_m(self) -> Doubles: ...
    @property
    def covariances(self) -> Doubles: ...
    @property
    def statuses(self) -> NDArray[np.object_]: ...
    @property
    def rejected(self) -> NDArray[np.bool_]: ...

class CombineResult(Result):
    independent: bool
    combined: int
    inconsistent: int
    dropped: int
    offset_m: float
    scatter_ratio: float
    sensors: list[SimpleNamespace]
    @property
    def positions_m(self) -> Doubles: ...
    @property
    def covariances(self) -> Doubles: ...
    @property
    def rejected(self) -> NDArray[np.bool_]: ...

class RegisterResult(Result):
    target_from_source: Doubles
    overlap: float
    rmse_m: float
    covariance: Doubles
    centre_m: Doubles
    position_sigma_m: float
    rotation_sigma_rad: float
    unobservable: list[FreeDirection]
    voxel_m: float
    max_distance_m: float
    source_dropped: int
    target_dropped: int

@final
class Target:
    def __new__(
        cls,
        cloud: ArrayLike,
        *,
        voxel_m: float | None = None,
        device: _Device = "cpu",
        threads: int | None = None,
    ) -> Target: ...
    def distances(
        self,
        source: ArrayLike,
        target_from_source: ArrayLike,
        max_distance_m: float,
        *,
        threads: int | None = None,
    ) -> NDArray[np.float32]: ...

def register(
    source: ArrayLike,
    target: ArrayLike | Target,
    *,
    init: ArrayLike | Literal["identity"] | None = None,
    voxel_m: float | None = None,
    max_distance_m: float | None = None,
    method: Literal["gicp", "plane", "point"] = "gicp",
    features: _Features = "fpfh",
    report: _Path | None = None,
    device: _Device = "cpu",
    threads: int | None = None,
) -> RegisterResult: ...
def align(
    source: ArrayLike,
    target: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    scale: bool = False,
    threshold_m: float | None = None,
    method: Literal["auto", "least-squares", "3-sigma", "ransac", "graph"] = "auto",
    report: _Path | None = None,
    device: _Device = "cpu",
    threads: int | None = None,
) -> AlignResult: ...
def fit(
    source: ArrayLike,
    target: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    scale: bool = False,
    device: _Device = "cpu",
    threads: int | None = None,
) -> Fit: ...
def thin(cloud: ArrayLike, voxel_m: float, *, threads: int | None = None) -> Cloud: ...
def thin_indices(
    cloud: ArrayLike, voxel_m: float, *, threads: int | None = None
) -> NDArray[np.intp]: ...
def estimate_normals(
    cloud: ArrayLike, radius_m: float | None = None, *, threads: int | None = None
) -> Normals: ...
def nearest(
    cloud: ArrayLike,
    queries: ArrayLike,
    k: int = 1,
    *,
    max_distance_m: float | None = None,
    threads: int | None = None,
) -> Neighbours: ...
def describe(
    cloud: ArrayLike,
    normals: ArrayLike,
    radius_m: float,
    *,
    features: _Features = "fpfh",
    threads: int | None = None,
) -> NDArray[np.float32]: ...
def repair_rotation(matrix: ArrayLike) -> Doubles: ...
def rotation_from_vector(vector: ArrayLike) -> Doubles: ...
def rotation_to_vector(rotation: ArrayLike) -> Doubles: ...
def rotation_from_quat(quat: ArrayLike) -> Doubles: ...
def rotation_to_quat(rotation: ArrayLike) -> Doubles: ...
def rotation_from_euler(angles: ArrayLike, order: str) -> Doubles: ...
def rotation_to_euler(rotation: ArrayLike, order: str) -> Doubles: ...
def solve_pose(
    object_points: ArrayLike,
    pixels: ArrayLike,
    camera: Camera,
    *,
    threshold_px: float | None = None,
    noise_px: float | None = None,
    lens_covariance: ArrayLike | None = None,
    shutter: Shutter | None = None,
    report: _Path | None = None,
    threads: int | None = None,
) -> PoseResult: ...
def solve_rig_pose(
    object_points: ArrayLike,
    pixels: ArrayLike,
    cameras: ArrayLike,
    rig: Rig,
    *,
    threshold_px: float | None = None,
    noise_px: float | None = None,
    report: _Path | None = None,
    threads: int | None = None,
) -> RigPoseResult: ...
def triangulate(
    pixels: ArrayLike,
    rig: Rig,
    *,
    noise_px: float | None = None,
    report: _Path | None = None,
    threads: int | None = None,
) -> TriangulateResult: ...
def combine(
    positions_m: ArrayLike,
    covariances: ArrayLike,
    *,
    independent: bool = False,
    report: _Path | None = None,
    threads: int | None = None,
) -> CombineResult: ...
def solve_tag(
    corners: ArrayLike, camera: Camera, size_m: ArrayLike, *, noise_px: float | None = None
) -> PoseResult: ...
def solve_tags(
    corners: ArrayLike,
    camera: Camera,
    size_m: ArrayLike,
    *,
    ids: ArrayLike | None = None,
    noise_px: float | None = None,
    lens_covariance: ArrayLike | None = None,
    report: _Path | None = None,
    threads: int | None = None,
) -> TagPoses: ...
def ippe(corners: ArrayLike, camera: Camera, size_m: ArrayLike) -> Ippe: ...
def p3p(object_points: ArrayLike, rays: ArrayLike) -> Doubles: ...
def invert(a_from_b: ArrayLike) -> Doubles: ...
def read_cloud(path: _Path) -> Cloud: ...
def write_cloud(path: _Path, cloud: ArrayLike, *, format: str | None = None) -> None: ...

@final
class Board:
    def __init__(self, source: _Path | ArrayLike) -> None: ...
    @property
    def corners_m(self) -> Doubles: ...

_Board: TypeAlias = Board | _Path | ArrayLike

def detect(image: ArrayLike, board: _Board) -> Corners: ...
def detect_files(
    paths: _Path | Iterable[_Path], board: _Board, *, threads: int | None = None
) -> Detections: ...

class CalibrateCamerasResult(Result):
    cameras: list[SimpleNamespace]
    rms_px: float
    heldout_rms_px: float
    sigma_inflation: float
    board_shape: Literal["exact", "bent", "free"]
    board_error_m: float
    unobservable: list[SimpleNamespace]
    views: list[SimpleNamespace]
    @property
    def rig(self) -> Rig | None: ...
    @property
    def images(self) -> list[SearchedImage]: ...

def calibrate_cameras(
    views: _Path | Iterable[_Path] | Iterable[View],
    board: _Board,
    *,
    image_size: ArrayLike | None = None,
    model: str = "auto",
    skew: bool = False,
    exact_board: bool = False,
    cameras: Iterable[Camera | None] | None = None,
    rig: Rig | None = None,
    refit: bool = False,
    report: _Path | None = None,
    threads: int | None = None,
) -> CalibrateCamerasResult: ...
def read_views(path: _Path) -> list[View]: ...
def write_views(path: _Path, views: Iterable[View]) -> None: ...
def write_board(path: _Path, board: _Board) -> None: ...
def simulate_picture(
    camera: Camera,
    board: _Board,
    camera_from_board: ArrayLike,
    *,
    blur_px: float = 0.8,
    noise: float = 2.0,
    seed: int = 1,
) -> NDArray[np.uint8]: ...
def read_image(path: _Path) -> NDArray[np.unsignedinteger[Any]]: ...
def write_image(path: _Path, image: ArrayLike) -> None: ...
def read_matches(path: _Path) -> Matches: ...
def read_weights(path: _Path) -> Doubles: ...
def read_transform(path: _Path) -> Doubles: ...
def write_transform(
    path: _Path, transform: ArrayLike, *, name: str = "target_from_source"
) -> None: ...
def simulate_scans(
    scene: _Scene = "room",
    *,
    sensor: _Sensor = "lidar",
    points: int = 30000,
    noise_m: float = 0.01,
    seed: int = 1,
) -> SimulatedPair: ...
def simulate_matches(
    scene: _Scene = "room",
    *,
    outliers: float = 0.3,
    sensor: _Sensor = "lidar",
    points: int = 30000,
    noise_m: float = 0.01,
    seed: int = 1,
) -> SimulatedPair: ...

_Lens: TypeAlias = Literal["pinhole", "kannala-brandt", "mei", "eucm", "double-sphere"]

@final
class Camera:
    def __init__(
        self,
        matrix: ArrayLike,
        distortion: ArrayLike | None = (),
        *,
        model: _Lens = "pinhole",
        image_size: tuple[int, int] | None = None,
        max_angle_rad: float | None = None,
    ) -> None: ...
    @property
    def model(self) -> _Lens: ...
    @property
    def fx(self) -> float: ...
    @property
    def fy(self) -> float: ...
    @property
    def cx(self) -> float: ...
    @property
    def cy(self) -> float: ...
    @property
    def matrix(self) -> Doubles: ...
    @property
    def distortion(self) -> Doubles: ...
    @property
    def image_size(self) -> tuple[int, int] | None: ...
    @property
    def valid_angle_rad(self) -> float: ...
    def project(self, points: ArrayLike, *, threads: int | None = None) -> Doubles: ...
    def unproject(self, pixels: ArrayLike, *, threads: int | None = None) -> Doubles: ...
    def undistort(self, pixels: ArrayLike, *, threads: int | None = None) -> Doubles: ...
    def linearize(self, points: ArrayLike) -> Projection: ...
    def refit(self, model: _Lens, coefficients: int) -> Refit: ...

@final
class Rig:
    def __init__(self, sensors: Iterable[Sensor] = ()) -> None: ...
    @property
    def sensors(self) -> dict[str, Sensor]: ...
    @property
    def left_out(self) -> str: ...
    def camera(self, name: str | None = None) -> Camera: ...
    def transform(self, a: str, b: str) -> Doubles: ...
    def covariance(self, a: str, b: str) -> Doubles | None: ...
    def time_offset(self, a: str, b: str) -> tuple[float, float]: ...
    def set_camera(
        self, name: str, camera: Camera, covariance: ArrayLike | None = None
    ) -> None: ...
    def set_mount(
        self, a: str, b: str, a_from_b: ArrayLike, covariance: ArrayLike | None = None
    ) -> None: ...
    def set_time_offset(self, a: str, b: str, offset_s: float, sigma_s: float = 0.0) -> None: ...

def read_camera(path: _Path, name: str | None = None) -> Camera: ...
def read_rig(path: _Path) -> Rig: ...
def write_rig(
    path: _Path,
    rig: Rig,
    *,
    format: Literal["rig", "ros", "opencv", "kalibr", "colmap", "urdf", "tf"] | None = None,
    sensor: str | None = None,
) -> None: ...

class RigResult(Result):
    reference: str
    sensors: list[SimpleNamespace]
    duration_s: float
    determined: int
    @property
    def rig(self) -> Rig: ...

def calibrate_rig(
    recording: _Path,
    board: _Board | None = None,
    *,
    rig: Rig | None = None,
    topics: str | Iterable[str] | None = None,
    report: _Path | None = None,
    threads: int | None = None,
) -> RigResult: ...
def simulate_rig(
    path: _Path,
    motion: Literal["free", "one-axis", "none"] = "free",
    *,
    duration_s: float = 60.0,
    cameras: int = 2,
    lidars: int = 1,
    imu: bool = True,
    poses: bool = False,
    seed: int = 1,
    threads: int | None = None,
) -> Rig: ...
def shutter_at(
    rig: Rig, camera: str | None, imu: ImuSamples, stamp_ns: int, *, imu_name: str | None = None
) -> Shutter: ...
def correct_shutter(pixels: ArrayLike, camera: Camera, shutter: Shutter) -> Doubles: ...

@final
class Rectification:
    def __init__(self, source: Camera, *, zoom: float = 1.0) -> None: ...
    @property
    def source(self) -> Camera: ...
    @property
    def camera(self) -> Camera: ...
    @property
    def camera_from_source(self) -> Doubles: ...
    def points(
        self, pixels: ArrayLike, *, shutter: Shutter | None = None, threads: int | None = None
    ) -> Doubles: ...
    def image(
        self, image: ArrayLike, *, shutter: Shutter | None = None, threads: int | None = None
    ) -> NDArray[Any]: ...

def undistort(
    image: ArrayLike,
    camera: Camera,
    *,
    zoom: float = 1.0,
    shutter: Shutter | None = None,
    threads: int | None = None,
) -> NDArray[Any]: ...
def rectify_stereo(
    rig: Rig, first: str | None = None, second: str | None = None, *, zoom: float = 1.0
) -> Stereo: ...

_ClockMethod: TypeAlias = Literal["auto", "envelope", "least-squares", "kalman"]

@final
class Trajectory:
    def __init__(
        self,
        poses: ArrayLike,
        stamps_ns: ArrayLike | None = None,
        *,
        max_gap_s: float | None = None,
    ) -> None: ...
    @property
    def poses(self) -> Doubles: ...
    @property
    def stamps_ns(self) -> Stamps | None: ...
    @property
    def max_gap_s(self) -> float: ...
    def at(self, stamp_ns: int) -> Doubles: ...
    def resampled(self, stamps_ns: ArrayLike) -> Doubles: ...
    def __len__(self) -> int: ...

@final
class FrameTree:
    def __init__(self, rig: Rig | None = None, *, clock: str | None = None) -> None: ...
    @property
    def rig(self) -> Rig: ...
    def set_link(
        self,
        parent: str,
        child: str,
        parent_from_child: Trajectory,
        covariance: ArrayLike | None = None,
        *,
        clock: str | None = None,
    ) -> None: ...
    def transform(self, a: str, b: str, stamp_ns: int) -> Doubles: ...
    def covariance(self, a: str, b: str, stamp_ns: int) -> Doubles | None: ...

class ClockResult(Result):
    skew_ppm: float
    skew_sigma_ppm: float
    time_offset_s: float
    sigma_s: float
    jitter_s: float
    one_sided: bool
    method: _ClockMethod
    rows: int
    resets: int
    wraps: int
    late: int
    strays: int
    wrap_s: float

class StampsResult(ClockResult):
    @property
    def corrected_ns(self) -> Stamps: ...
    @property
    def estimate_ns(self) -> Stamps: ...
    @property
    def sigmas_s(self) -> Doubles: ...
    @property
    def events(self) -> NDArray[np.str_]: ...

class ImuResult(Result):
    imu_from_sensor: Doubles
    covariance: Doubles
    centre_m: Doubles
    position_sigma_m: float
    rotation_sigma_rad: float
    unobservable: list[FreeDirection]
    time_offset_s: float
    time_offset_sigma_s: float
    line_delay_s: float
    line_delay_sigma_s: float
    measurements: int
    rms_px: float
    rms_m: float
    rms_rad: float
    outlier_share: float
    start_s: float
    duration_s: float
    scale: float
    scale_sigma: float
    gyro_bias_rad_s: Doubles
    accel_bias_m_s2: Doubles
    gravity_m_s2: Doubles
    gyro_matrix: Doubles
    accel_matrix: Doubles
    accel_delay_s: float
    @property
    def others(self) -> list[ImuResult]: ...
    def store(
        self, rig: Rig, sensor: str, imu: str = "imu", *, moves_mount: bool = True
    ) -> None: ...

class FuseResult(Result):
    rows: int
    duration_s: float
    position_sigma_m: float
    rotation_sigma_rad: float
    world_from_imu: Doubles
    covariance: Doubles
    gyro_bias_rad_s: Doubles
    accel_bias_m_s2: Doubles
    gravity_m_s2: Doubles
    odometry_scale: float
    time_offset_s: float
    restarts: int
    imu_noise: Doubles
    sigmas: Doubles
    streams: list[Any]
    @property
    def states(self) -> States: ...

@final
class Fusion:
    def __new__(
        cls,
        rig: Rig | None = None,
        *,
        imu_noise: ArrayLike | None = None,
        sigmas: ArrayLike | None = None,
        start: ArrayLike | None = None,
        horizon_s: float = 1.0,
    ) -> Fusion: ...
    def add(self, observations: Observations | Trajectory) -> None: ...
    def state(self) -> States | None: ...
    def health(self) -> list[Any]: ...
    def group(self, stamp_ns: int, tolerance_s: float) -> list[Observations]: ...
    def interpolate(
        self,
        kind: str,
        stamp_ns: int,
        sensor: str | None = None,
        *,
        landmark_m: ArrayLike | None = None,
        normal: ArrayLike | None = None,
    ) -> Observations: ...

def fuse(
    imu: ImuSamples,
    *streams: Observations | Trajectory,
    rig: Rig | None = None,
    imu_noise: ArrayLike | None = None,
    sigmas: ArrayLike | None = None,
    learn: bool = True,
    report: _Path | None = None,
) -> FuseResult: ...
def simulate_fuse(
    *, duration_s: float = 30.0, outliers: float = 0.0, seed: int = 1
) -> SimulatedFusion: ...

class CheckResult(Result):
    sensors: list[SimpleNamespace]
    duration_s: float
    first_alarm_s: float

@final
class Monitor:
    def __new__(cls, rig: Rig) -> Monitor: ...
    def add_gyro(self, sensor: str, stamp_ns: int, gyro_rad_s: ArrayLike) -> None: ...
    def add_pose(self, sensor: str, stamp_ns: int, world_from_sensor: ArrayLike) -> None: ...
    def add_matches(
        self, camera_a: str, camera_b: str, stamp_ns: int, pixels_a: ArrayLike, pixels_b: ArrayLike
    ) -> None: ...
    def add_scan(self, sensor: str, stamp_ns: int, points: ArrayLike) -> None: ...
    def add_recording(
        self,
        recording: _Path | None = None,
        *,
        matches: _Path | None = None,
        report: _Path | None = None,
    ) -> CheckResult: ...
    def result(self) -> CheckResult: ...
    def corrected(self, blame: str | None = None) -> Rig: ...

def check(
    recording: _Path | None, rig: Rig, *, matches: _Path | None = None, report: _Path | None = None
) -> CheckResult: ...

class ImuNoiseResult(Result):
    gyroscope_noise_density: float
    gyroscope_random_walk: float
    accelerometer_noise_density: float
    accelerometer_random_walk: float
    gyroscope_noise_density_sigma: float
    gyroscope_random_walk_sigma: float
    accelerometer_noise_density_sigma: float
    accelerometer_random_walk_sigma: float
    gyroscope_bias_instability: float
    accelerometer_bias_instability: float
    duration_s: float
    rate_hz: float
    gyro_bias_rad_s: Doubles

@final
class Preintegration:
    @property
    def start_from_end(self) -> Doubles: ...
    @property
    def velocity_m_s(self) -> Doubles: ...
    @property
    def duration_s(self) -> float: ...
    @property
    def covariance(self) -> Doubles: ...
    @property
    def by_bias(self) -> Doubles: ...
    def predict(
        self,
        world_from_imu: ArrayLike,
        velocity_m_s: ArrayLike,
        *,
        gravity_m_s2: ArrayLike = ...,
        gyro_bias_rad_s: ArrayLike | None = None,
        accel_bias_m_s2: ArrayLike | None = None,
    ) -> ImuState: ...

def calibrate_imu(
    imu: ImuSamples,
    sensor: Trajectory | StampedViews,
    *others: Trajectory | StampedViews,
    noise: ImuNoise | None = None,
    report: _Path | None = None,
) -> ImuResult: ...
def imu_noise(imu: ImuSamples, *, report: _Path | None = None) -> ImuNoiseResult: ...
def preintegrate(
    imu: ImuSamples,
    stamps_ns: ArrayLike,
    noise: ImuNoise,
    *,
    gyro_bias_rad_s: ArrayLike | None = None,
    accel_bias_m_s2: ArrayLike | None = None,
) -> list[Preintegration]: ...
def simulate_imu(
    motion: Literal["free", "one-axis", "none"] = "free", *, duration_s: float = 30.0, seed: int = 1
) -> SimulatedImu: ...

class OffsetResult(Result):
    time_offset_s: float
    time_offset_ns: int
    sigma_s: float
    drift_ppm: float
    drift_sigma_ppm: float
    alternative_s: float
    correlation: float
    overlap_s: float
    smoothing_s: float
    inverted: bool
    rotation: Doubles

@final
class ClockSync:
    def __init__(
        self,
        method: _ClockMethod = "auto",
        *,
        window_s: float | None = None,
        wrap_s: float | None = None,
        latency_s: float = 0.0,
        stamps_at_end: bool = False,
    ) -> None: ...
    def update(self, sensor_ns: int, host_ns: int, exposure_s: float = 0.0) -> CorrectedStamp: ...
    def result(self) -> ClockResult: ...

def pose_to_row(pose: ArrayLike, convention: str = "xyzw") -> Doubles: ...
def poses_from_rows(rows: ArrayLike, convention: str = "xyzw") -> Doubles: ...
def read_trajectory(path: _Path, convention: str | None = None) -> Trajectory: ...
def read_imu(path: _Path) -> ImuSamples: ...
def read_stamps(path: _Path) -> Stamps: ...
def read_stamp_pairs(path: _Path) -> StampPairs: ...
def write_motion(
    path: _Path,
    motion: Trajectory | ImuSamples,
    format: Literal["tum", "csv", "kitti", "euroc"] | None = None,
) -> None: ...
def sync_stamps(
    sensor_ns: ArrayLike,
    host_ns: ArrayLike,
    exposure_s: ArrayLike | None = None,
    *,
    method: _ClockMethod = "auto",
    window_s: float | None = None,
    wrap_s: float | None = None,
    latency_s: float = 0.0,
    stamps_at_end: bool = False,
    report: _Path | None = None,
) -> StampsResult: ...
def sync_offset(
    first: Trajectory | ImuSamples,
    second: Trajectory | ImuSamples,
    *,
    max_offset_s: float | None = None,
    report: _Path | None = None,
) -> OffsetResult: ...
def simulate_stamps(
    *, duration_s: float = 60.0, jitter_s: float = 0.001, two_sided: bool = False, seed: int = 1
) -> SimulatedStamps: ...
def simulate_streams(
    motion: Literal["free", "one-axis", "repeating", "none"] = "free",
    *,
    duration_s: float = 60.0,
    noise_rad: float = 0.002,
    seed: int = 1,
) -> SimulatedStreams: ...

_PathKind: TypeAlias = Literal["free", "scara", "ground", "gantry", "turntable"]

class MountResult(Result):
    covariance: Doubles
    centre_m: Doubles
    position_sigma_m: float
    rotation_sigma_rad: float
    unobservable: list[FreeDirection]
    time_offset_s: float
    time_offset_sigma_s: float
    is_paired_by_time: bool
    scale: float
    scale_sigma: float
    better_scale: float
    pairs: int
    outliers: int
    rmse_m: float
    rmse_rad: float
    turn_axes: Doubles
    turn_rad: Doubles
    @property
    def residuals(self) -> NDArray[np.void]: ...
    def store(self, rig: Rig, parent: str, sensor: str) -> None: ...

class EyeInHandResult(MountResult):
    hand_from_camera: Doubles
    base_from_target: Doubles
    axis_gap_m: float
    axis_gap_sigma_m: float
    better_focal: float
    rms_px: float
    renumbered: int

class FixedEyeResult(MountResult):
    base_from_camera: Doubles
    hand_from_target: Doubles
    axis_gap_m: float
    axis_gap_sigma_m: float
    better_focal: float
    rms_px: float
    renumbered: int

class MotionResult(MountResult):
    a_from_b: Doubles

@overload
def calibrate_hand_eye(
    hand: Trajectory | ArrayLike,
    camera: Trajectory | ArrayLike,
    *,
    mount: Literal["hand"],
    invert_hand: bool = False,
    invert_camera: bool = False,
    scale: bool = False,
    time_offset_s: float | None = None,
    max_offset_s: float | None = None,
    measured_m: Mapping[str, float] | None = None,
    measured_sigma_m: float = 0.002,
    report: _Path | None = None,
) -> EyeInHandResult: ...
@overload
def calibrate_hand_eye(
    hand: Trajectory | ArrayLike,
    camera: Trajectory | ArrayLike,
    *,
    mount: Literal["fixed"],
    invert_hand: bool = False,
    invert_camera: bool = False,
    scale: bool = False,
    time_offset_s: float | None = None,
    max_offset_s: float | None = None,
    measured_m: Mapping[str, float] | None = None,
    measured_sigma_m: float = 0.002,
    report: _Path | None = None,
) -> FixedEyeResult: ...
@overload
def calibrate_hand_eye_from_views(
    hand: Trajectory | ArrayLike,
    views: Iterable[View | Corners | None],
    board: Board | _Path | ArrayLike,
    camera: Camera,
    *,
    mount: Literal["hand"],
    invert_hand: bool = False,
    lens_covariance: ArrayLike | None = None,
    stamps_ns: ArrayLike | None = None,
    scale: bool = False,
    time_offset_s: float | None = None,
    max_offset_s: float | None = None,
    measured_m: Mapping[str, float] | None = None,
    measured_sigma_m: float = 0.002,
    report: _Path | None = None,
) -> EyeInHandResult: ...
@overload
def calibrate_hand_eye_from_views(
    hand: Trajectory | ArrayLike,
    views: Iterable[View | Corners | None],
    board: Board | _Path | ArrayLike,
    camera: Camera,
    *,
    mount: Literal["fixed"],
    invert_hand: bool = False,
    lens_covariance: ArrayLike | None = None,
    stamps_ns: ArrayLike | None = None,
    scale: bool = False,
    time_offset_s: float | None = None,
    max_offset_s: float | None = None,
    measured_m: Mapping[str, float] | None = None,
    measured_sigma_m: float = 0.002,
    report: _Path | None = None,
) -> FixedEyeResult: ...
def calibrate_motion(
    a: Trajectory | ArrayLike,
    b: Trajectory | ArrayLike,
    *,
    scale: bool = False,
    invert_a: bool = False,
    invert_b: bool = False,
    time_offset_s: float | None = None,
    max_offset_s: float | None = None,
    measured_m: Mapping[str, float] | None = None,
    measured_sigma_m: float = 0.002,
    report: _Path | None = None,
) -> MotionResult: ...
def simulate_hand_eye(
    mount: Literal["hand", "fixed"] = "hand",
    *,
    path: _PathKind = "free",
    poses: int = 30,
    noise: float = 1.0,
    outliers: float = 0.0,
    time_offset_s: float | None = None,
    seed: int = 1,
) -> SimulatedMount: ...
def simulate_motion(
    *,
    path: _PathKind = "free",
    poses: int = 1800,
    noise: float = 1.0,
    outliers: float = 0.0,
    time_offset_s: float = 0.0,
    scale: float = 1.0,
    seed: int = 1,
) -> SimulatedMount: ...

_PlateType: TypeAlias = Literal["small", "large", "outpost"]

@final
class Tracker:
    def __init__(
        self,
        camera: Camera,
        *,
        method: Literal["vehicle", "frame", "window", "ippe"] = "vehicle",
        ahead_s: float = 0.0,
        gimbal_from_camera: ArrayLike | Literal["forward"] | None = None,
        mount_covariance: ArrayLike | None = None,
        clock_sigma_s: float | None = None,
        shapes: Mapping[_PlateType, PlateShape | tuple[float, float]] | None = None,
        anticlockwise: bool = False,
        frame: Literal["world", "camera"] = "world",
        lost_s: float | None = None,
        window: Window | None = None,
    ) -> None: ...
    def update(
        self,
        stamp_ns: int,
        corners: ArrayLike,
        world_from_gimbal: ArrayLike | None = None,
        *,
        types: str | list[str] = "small",
        ids: ArrayLike = 0,
    ) -> list[PlateEstimate]: ...
    def predict(self, track: int, stamp_ns: int) -> Forecast | None: ...

class TrackResult(Result):
    rows: int
    frames: int
    skipped: int
    tracks: int
    rmse_px: float
    yaw_sigma_rad: float
    yaw_std_rad: float
    yaw_step_p95_rad: float
    position_sigma_m: float
    yaw_rate_rad_s: float
    bar_length_m: float
    @property
    def estimates(self) -> NDArray[Any]: ...
    @property
    def skipped_rows(self) -> dict[int, str]: ...

def track(
    plates: Plates, camera: Camera, *, report: _Path | None = None, **options: Any
) -> TrackResult: ...
def read_plates(path: _Path, *, type: _PlateType = "small") -> Plates: ...
def simulate_plates(
    motion: Literal["spin", "stand", "turn", "strafe", "dodge"] = "spin",
    *,
    type: _PlateType = "small",
    vehicles: int = 1,
    range_m: float = 3.0,
    duration_s: float = 4.0,
    noise_px: float = 0.4,
    sway_m: float = 0.0,
    missed: float = 0.0,
    false: float = 0.0,
    seed: int = 1,
) -> SimulatedPlates: ...

class LidarResult(Result):
    camera_from_lidar: Doubles
    covariance: Doubles
    centre_m: Doubles
    position_sigma_m: float
    rotation_sigma_rad: float
    unobservable: list[FreeDirection]
    method: Literal["targetless", "board", "pairs"]
    scenes: int
    scenes_used: int
    points: int
    rmse_m: float
    rmse_px: float
    significance: float
    edge_significance: float
    intensity_significance: float
    rival: float
    agreement: float
    guessed: int
    @property
    def left_out(self) -> list[int]: ...

def calibrate_lidar(
    scenes: Iterable[tuple[ArrayLike, ArrayLike]],
    camera: Camera,
    *,
    init: ArrayLike | None = None,
    board: _Board | None = None,
    report: _Path | None = None,
    threads: int | None = None,
) -> LidarResult: ...
def calibrate_lidar_pairs(
    points: ArrayLike,
    pixels: ArrayLike,
    camera: Camera,
    *,
    report: _Path | None = None,
    threads: int | None = None,
) -> LidarResult: ...
def simulate_lidar(
    camera: Camera, board: _Board | None = None, *, count: int = 1, rings: int = 32, seed: int = 1
) -> LidarScenes: ...

class MapCensus(Result):
    kind: Literal["occupancy", "tsdf"]
    voxel_m: float
    occupied: int
    free: int
    frames: int
    points: int
    distant: int
    dropped: int
    isolated: int
    conflict: float
    bytes: int

@final
class Map:
    def __new__(
        cls,
        voxel_m: float,
        *,
        kind: Literal["occupancy", "tsdf"] = "occupancy",
        max_range_m: float | None = None,
        keep_all: bool = False,
        max_bytes: int | None = None,
    ) -> Map: ...
    def add_scan(
        self,
        scan: ArrayLike,
        world_from_sensor: ArrayLike | None = None,
        *,
        noise: float | None = None,
    ) -> MapFrame: ...
    def add_depth(
        self,
        image: ArrayLike,
        camera: Camera,
        world_from_sensor: ArrayLike | None = None,
        *,
        unit: float | None = None,
        baseline_m: float | None = None,
        noise: float | None = None,
    ) -> MapFrame: ...
    def at(self, points: ArrayLike) -> Voxels: ...
    def cast(
        self, origins: ArrayLike, directions: ArrayLike, max_range_m: float | None = None
    ) -> RayHits: ...
    def census(self) -> MapCensus: ...
    def surface(self) -> Mesh: ...
    def write(self, path: _Path, *, points: bool = False) -> None: ...

def deskew(
    scan: ArrayLike,
    times_s: ArrayLike,
    stamp_ns: int,
    world_from_body: Trajectory,
    body_from_sensor: ArrayLike | None = None,
) -> Doubles: ...
def depth_from_disparity(
    disparity_px: ArrayLike, focal_px: float, baseline_m: float, *, sigma_px: float = 0.25
) -> StereoDepth: ...
