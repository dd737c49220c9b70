# How a call into the library runs, and how its status becomes an exception.

cdef extern from "pythread.h" nogil:  # Cython declares it as needing the GIL.
    unsigned long PyThread_get_thread_ident()

cdef enum:
    MOST_THREADS = 1024

# Looking for Ctrl-C takes the GIL, for which a busy thread can keep us waiting 5 ms.
cdef double SIGNAL_PERIOD_S = 0.1

cdef double polled_s = 0
cdef object interruption = None  # What a signal's handler raised, until the call ends.

cdef dict SIMD_TARGETS = _choices_from(<name_at>bore_simd_name)


cdef str _text(const char *text):
    """A path in the text may have any bytes, and a reason may be cut within a character."""
    return text.decode("utf-8", "replace")


cdef int _check(bore_status status, const bore_reason *reason, result=None) except -1:
    global interruption
    cdef int system_error = errno
    if interruption is not None and _is_main_thread():
        error, interruption = interruption, None
        raise error
    if status == BORE_OK:
        return 0
    text = _text(reason.text)
    if bore_status_has_result(status):
        raise NotTrustworthy(_text(bore_status_name(status)), text, result)
    if status == BORE_FILE_ERROR:
        raise OSError(system_error, text)
    raise (MemoryError if status == BORE_NO_MEMORY else ValueError)(text)


@cython.internal
cdef class _Pool:
    cdef bore_pool *pool
    cdef size_t threads

    def __dealloc__(self):
        bore_pool_destroy(self.pool)


cdef _Pool last_pool = None  # Its threads serve the next call too.


cdef _Pool _pool_of(size_t threads):
    global last_pool
    cdef _Pool pool = last_pool
    if pool is None or pool.threads != threads:
        pool = _Pool()
        pool.threads = threads
        pool.pool = bore_pool_create(threads)
        if not pool.pool:
            raise MemoryError
        last_pool = pool
    return pool


def _drop_pool():
    """Before a fork, so that it copies no idle thread, and the child starts threads of its own."""
    global last_pool
    last_pool = None


cdef unsigned long main_thread = threading.main_thread().ident


cdef bint _is_main_thread() noexcept nogil:
    return PyThread_get_thread_ident() == main_thread


def _become_main_thread():
    global main_thread
    main_thread = PyThread_get_thread_ident()


os.register_at_fork(before=_drop_pool, after_in_child=_become_main_thread)


cdef double _now_s() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    return now.tv_sec + 1e-9 * now.tv_nsec


@cython.internal
@cython.final
cdef class _Call:
    cdef bore_compute compute
    cdef _Pool pool
    cdef double started_s

    cdef int finish(self, bore_status status, const bore_reason *reason, result=None) except -1:
        return _check(status, reason, result)


cdef void _run_handlers() noexcept with gil:
    global interruption
    try:
        PyErr_CheckSignals()
    except BaseException as error:
        interruption = error


cdef c_bool _should_stop(void *unused) noexcept nogil:
    """Only the main thread handles signals. A daemon thread that took the GIL while Python exits
    would be ended in the middle of the work.
    """
    global polled_s
    if not _is_main_thread():
        return False
    cdef double now_s = _now_s()
    if interruption is None and now_s - polled_s >= SIGNAL_PERIOD_S:
        polled_s = now_s
        _run_handlers()
    return interruption is not None


bore_watch_files(_should_stop, NULL)


cdef dict DEVICES = {"cpu": 0, "cuda": 1}
cdef bore_device *gpu = NULL  # Opened by its first use, and kept.


cdef const bore_device *_device_of(name) except? NULL:
    cdef bore_reason reason
    if not _choice(name, "device", DEVICES):
        return NULL
    if not gpu:
        _check(bore_cuda_open(&gpu, &reason), &reason)
    return gpu


cdef _Call _begin(threads):
    global polled_s
    cdef _Call call = _Call.__new__(_Call)
    cdef size_t count = 0 if threads is None else _whole(threads, "threads", 0, MOST_THREADS)
    if count != 1:
        call.pool = _pool_of(count)
        call.compute.pool = call.pool.pool
    cdef const char *simd = getenv("BORESIGHT_SIMD")
    if simd and simd[0]:
        call.compute.simd = <bore_simd>_choice(_text(simd), "BORESIGHT_SIMD", SIMD_TARGETS)
    call.compute.should_stop = _should_stop
    call.started_s = _now_s()
    if _is_main_thread():
        polled_s = call.started_s
    return call
