"""Threads, child processes, signals and memory."""

import contextlib
import ctypes
import gc
import multiprocessing
import os
import platform
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal

import boresight


def numbers(result):
    return result.as_dict() | {"compute_s": 0}


@pytest.fixture(scope="module")
def serial(scans):
    return numbers(boresight.register(scans.source, scans.target, threads=1))


def test_threads_at_once_get_the_same_bits(scans, serial):
    target = boresight.Target(scans.target)
    serial_to_target = numbers(boresight.register(scans.source, target, threads=1))
    with ThreadPoolExecutor(4) as executor:
        jobs = [
            (executor.submit(boresight.register, scans.source, to, threads=threads), expected)
            for threads in (None, 2, 3, 0)
            for to, expected in ((scans.target, serial), (target, serial_to_target))
        ]
    for job, expected in jobs:
        assert_equal(numbers(job.result()), expected)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_children_get_the_same_bits(scans, serial, start):
    register = partial(boresight.register, threads=3)
    clouds = boresight.Cloud(scans.source), boresight.Cloud(scans.target)
    register(*clouds)  # The parent has started its threads.
    with multiprocessing.get_context(start).Pool(2) as pool:
        results = pool.starmap_async(register, [clouds] * 2).get(60)
        with pytest.raises(boresight.NotTrustworthy) as caught:
            pool.apply_async(boresight.align, (scans.source, 1000 * scans.source)).get(60)
    assert caught.value.result.status == "inconsistent"
    for result in (*results, register(*clouds)):
        assert_equal(numbers(result), serial)


def test_other_threads_run_during_the_work(scans):
    # With no forced switches, the main thread runs again only when the worker lets go of the GIL.
    done = []
    worker = threading.Thread(target=lambda: done.append(boresight.register(*scans[:2])))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        ran_meanwhile = not done
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert ran_meanwhile
    assert done


def test_ctrl_c_stops_the_work(tmp_path):
    # Seconds of work. Had it run to its end, it would have written its report before the exception.
    points = np.random.default_rng(1).uniform(0, 20, (2, 2_000_000, 3))
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
    try:
        with pytest.raises(KeyboardInterrupt):
            boresight.register(*points, voxel_m=0.1, report=tmp_path / "report.html", threads=1)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize("job", ["silent pipe", "write"])
def test_ctrl_c_stops_reading_and_writing(tmp_path, job):
    old = tmp_path / "old.xyz"
    old.write_text("old")
    source, sink = os.pipe()
    calls = {
        "silent pipe": partial(boresight.read_cloud, f"/dev/fd/{source}"),
        "write": partial(boresight.write_cloud, old, np.broadcast_to(np.pi, (10**7, 3))),
    }
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.02)
    try:
        with pytest.raises(KeyboardInterrupt):
            calls[job]()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
        os.close(source)
        os.close(sink)
    assert old.read_text() == "old"


def test_python_exits_while_a_daemon_thread_works():
    script = """
import threading, time, boresight
scans = boresight.simulate_scans(points=200_000)
def work():
    while True:
        boresight.estimate_normals(scans.source, 1.0, threads=3)
threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False, timeout=60).returncode == 0


def test_simd_target_comes_from_the_environment(scans, serial, monkeypatch):
    monkeypatch.setenv("BORESIGHT_SIMD", "baseline")
    result = boresight.register(scans.source, scans.target)
    assert_allclose(result.target_from_source, serial["target_from_source"], atol=1e-3)
    monkeypatch.setenv("BORESIGHT_SIMD", "avx2" if platform.machine() == "aarch64" else "neon")
    with pytest.raises(ValueError, match="this CPU lacks"):
        boresight.register(scans.source, scans.target)
    monkeypatch.setenv("BORESIGHT_SIMD", "mmx")
    with pytest.raises(ValueError, match="BORESIGHT_SIMD is 'mmx'"):
        boresight.fit(scans.source, scans.source)


class MallocCounts(ctypes.Structure):
    _fields_ = (("other", ctypes.c_size_t * 4), ("mapped", ctypes.c_size_t),
                ("unused", ctypes.c_size_t * 2), ("in_use", ctypes.c_size_t),
                ("free", ctypes.c_size_t * 2))  # fmt: skip


def memory_in_use():
    """Bytes from malloc, and Python's small objects."""
    gc.collect()
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = MallocCounts
    counts = mallinfo2()
    return np.array([counts.mapped + counts.in_use, sys.getallocatedblocks()])


def test_nothing_leaks(tmp_path):
    source, target, truth = boresight.simulate_scans(points=400)
    cloud = boresight.Cloud(source, dict.fromkeys(["nx", "ny", "nz"], source[:, 0]))
    path, line = str(tmp_path / "a.pcd"), np.outer(np.arange(20.0), [1, 1, 1])
    calls = [
        lambda: boresight.write_cloud(path, cloud),
        lambda: boresight.thin(boresight.read_cloud(path).moved(truth), 0.5, threads=2),
        lambda: boresight.read_matches(path),
        lambda: boresight.read_cloud(path + ".absent"),
        lambda: boresight.align(source, source, weights=source[:, 0] ** 2).__reduce__(),
        lambda: boresight.align(line, line),
        lambda: boresight.align(source, source, weights=source[:, 0] * np.nan),
        lambda: boresight.register(source, boresight.Target(target), init=truth).as_dict(),
        lambda: boresight.register(source, target[:, :2]),
        lambda: boresight.describe(source, boresight.estimate_normals(source).normals, 1),
        lambda: boresight.nearest(source, target),
        lambda: boresight.simulate_matches(points=10),
    ]

    def repeat(times):
        for call in calls * times:
            with contextlib.suppress(ValueError, OSError, boresight.NotTrustworthy):
                call()
        return memory_in_use()

    # A leak grows in every round. A cache, or another thread, now and then grows in one.
    before, references = repeat(100), sys.getrefcount(source)
    growth = np.diff([before, repeat(200), repeat(200), repeat(200)], axis=0).min(axis=0)
    assert np.all(growth < [200 * 32, 100])  # Less than malloc's least, each time.
    assert sys.getrefcount(source) == references
