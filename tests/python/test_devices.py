"""The choice of a device."""

import numpy as np
import pytest

import boresight

POINTS = np.random.default_rng(1).normal(size=(100, 3))
CALLS = [
    lambda device: boresight.register(POINTS, POINTS, device=device),
    lambda device: boresight.Target(POINTS, device=device),
    lambda device: boresight.align(POINTS, POINTS, device=device),
    lambda device: boresight.fit(POINTS, POINTS, device=device),
]


@pytest.mark.parametrize("call", CALLS)
def test_a_missing_gpu_is_named(call, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(ValueError, match=r"without CUDA|driver|no CUDA device"):
        call("cuda")
    with pytest.raises(ValueError, match="device"):
        call("gpu")
