# cython: language_level=3, auto_pickle=False, autotestdict=False
"""The calls into the C library. It is one module, so that it holds one copy of the library."""

import copy
import numbers
import os
import threading
import warnings
from collections.abc import Mapping
from types import SimpleNamespace

import numpy as np

from boresight._fusion import Observations, SimulatedFusion, States
from boresight._imu import ImuState, SimulatedImu, StampedViews
from boresight._motion import (
    CorrectedStamp, ImuSamples, SimulatedMount, SimulatedStamps, SimulatedStreams, StampPairs,
)
from boresight._maps import MapFrame, Mesh, RayHits, StereoDepth, Voxels
from boresight._messages import ImuMessage, PoseMessage, ReadWarning, Topic
from boresight._values import (
    DataLeftOut, Fit, FreeDirection, ImuNoise, LidarScenes, Matches, Neighbours, Normals,
    NotTrustworthy, Projection, Refit, Sensor, Shutter, SimulatedPair, Stereo,
)
from boresight._plates import (
    Forecast, Plate, PlateEstimate, Plates, PlateShape, SimulatedPlates, Vehicle, Window,
)
from boresight._poses import Ippe, TagPoses
from boresight._views import Corners, Detections, SearchedImage, View

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from libc.errno cimport errno
from libc.math cimport INFINITY, NAN
from libc.stdio cimport fclose
from libc.stdlib cimport free, getenv
from libc.string cimport memcpy, memset
from posix.stdio cimport open_memstream
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from c cimport *
from c_armor cimport *
from c_fuse cimport *
from c_check cimport *
from c_imu cimport *
from c_lidar cimport *
from c_map cimport *
from c_motion cimport *
from c_mount cimport *
from c_calibrate_cameras cimport *
from c_multiview cimport *
from c_calibrate_rig cimport *
from c_pictures cimport *
from c_pose cimport *
from c_recording cimport *
from c_rig cimport *

cnp.import_array()

__version__ = bore_version().decode()

include "arguments.pxi"
include "arrays.pxi"
include "call.pxi"
include "result.pxi"

include "math.pxi"
include "camera.pxi"
include "rig.pxi"
include "board.pxi"
include "cloud.pxi"
include "frames.pxi"
include "sync.pxi"
include "mount.pxi"
include "imu.pxi"
include "fuse.pxi"
include "geometry.pxi"
include "image.pxi"
include "shutter.pxi"
include "rectify.pxi"
include "align.pxi"
include "pose.pxi"
include "multiview.pxi"
include "track.pxi"
include "register.pxi"
include "calibrate_cameras.pxi"
include "lidar.pxi"
include "map.pxi"
include "check.pxi"
include "calibrate_rig.pxi"
include "io.pxi"
include "recording.pxi"
include "recorder.pxi"
include "sim.pxi"
