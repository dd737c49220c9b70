# Lenses.

cdef dict LENSES = _choices_from(<name_at>bore_lens_name)


cdef cnp.ndarray _rows_of(value, str name, cnp.npy_intp width):
    """Packed doubles of any shape that ends in `width`, such as OpenCV's (N, 1, 2)."""
    array = _floats(value, name)
    cdef int last = cnp.PyArray_NDIM(array) - 1
    if last < 0 or cnp.PyArray_DIM(array, last) != width:
        raise ValueError(f"{name} has the shape {(<object>array).shape}; it must be (..., {width})")
    return cnp.PyArray_FROM_OTF(array, cnp.NPY_FLOAT64, cnp.NPY_ARRAY_IN_ARRAY)


cdef cnp.ndarray _row_for_each(cnp.ndarray rows, tuple shape):
    return np.empty((<object>rows).shape[:-1] + shape)


cdef int _read_size(value, str name, size_t *width, size_t *height) except -1:
    if np.shape(value) != (2,):
        raise ValueError(f"{name} is {value!r}; give (width, height)")
    width[0], height[0] = _whole(value[0], name, 1, 10**6), _whole(value[1], name, 1, 10**6)
    return 0


@cython.final
cdef class Camera:
    """A lens. Its axes are x right, y down and z forward, and (0, 0) is the first pixel's centre.

    matrix: [[fx, skew, cx], [0, fy, cy], [0, 0, 1]].
    distortion, by model:
        "pinhole": the first 0, 4, 5, 8 or 12 of OpenCV's k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4.
        "kannala-brandt": k1 k2 k3 k4, as in cv2.fisheye.
        "mei": xi k1 k2 p1 p2. "eucm": alpha beta. "double-sphere": xi alpha.
    image_size: (width, height), if it is known.
    max_angle_rad: ends the valid region before the lens's own fold does.

    Outside the valid region, which reaches `valid_angle_rad` from the axis, results are NaN.
    """
    cdef bore_camera camera

    def __init__(self, matrix, distortion=(), *, model="pinhole", image_size=None,
                 max_angle_rad=None):
        cdef double[9] k
        cdef bore_camera camera
        cdef bore_reason reason
        memset(&camera, 0, sizeof(camera))
        _read_finite(matrix, "matrix", (3, 3), k)
        if k[3] or k[6] or k[7] or k[8] != 1:
            raise ValueError("matrix must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]]")
        camera.fx, camera.skew, camera.cx, camera.fy, camera.cy = k[0], k[1], k[2], k[4], k[5]
        camera.lens = <bore_lens>_choice(model, "model", LENSES)
        terms = np.ravel(_floats(() if distortion is None else distortion, "distortion"))
        if len(terms) == 14 and not terms[12:].any():  # OpenCV's list, with no tilt.
            terms = terms[:12]
        camera.distortion_count = len(terms)
        if len(terms) <= BORE_MAX_DISTORTION:
            _read_finite(terms, "distortion", terms.shape, camera.distortion)
        if image_size is not None:
            _read_size(image_size, "image_size", &camera.width, &camera.height)
        if max_angle_rad is not None:
            camera.max_angle_rad = _number(max_angle_rad, "max_angle_rad")
            if not 0 < camera.max_angle_rad < INFINITY:
                raise ValueError(f"max_angle_rad is {max_angle_rad}; give an angle above zero")
        _check(bore_camera_prepare(&camera, &reason), &reason)
        self.camera = camera

    @property
    def model(self):
        return _text(bore_lens_name(self.camera.lens))

    @property
    def fx(self):
        return self.camera.fx

    @property
    def fy(self):
        return self.camera.fy

    @property
    def cx(self):
        return self.camera.cx

    @property
    def cy(self):
        return self.camera.cy

    @property
    def matrix(self):
        return np.array([[self.fx, self.camera.skew, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    @property
    def distortion(self):
        return _copy_doubles(self.camera.distortion, self.camera.distortion_count)

    @property
    def image_size(self):
        return (self.camera.width, self.camera.height) if self.camera.width else None

    @property
    def valid_angle_rad(self):
        return self.camera.valid.angle_rad

    def project(self, points, *, threads=None):
        """The pixels (..., 2) of points (..., 3) in the camera's frame."""
        given = _rows_of(points, "points", 3)
        pixels = _row_for_each(given, (2,))
        cdef size_t count = cnp.PyArray_SIZE(given) // 3
        cdef bore_reason reason
        cdef _Call call = _begin(threads)
        with nogil:
            status = bore_camera_project_many(
                &self.camera, <bore_vec3 *>cnp.PyArray_DATA(given), count, &call.compute,
                <bore_vec2 *>cnp.PyArray_DATA(pixels), &reason)
        call.finish(status, &reason)
        return pixels

    def unproject(self, pixels, *, threads=None):
        """The unit rays (..., 3) that project to within 1e-6 px of pixels (..., 2)."""
        given = _rows_of(pixels, "pixels", 2)
        rays = _row_for_each(given, (3,))
        cdef size_t count = cnp.PyArray_SIZE(given) // 2
        cdef bore_reason reason
        cdef _Call call = _begin(threads)
        with nogil:
            status = bore_camera_unproject_many(
                &self.camera, <bore_vec2 *>cnp.PyArray_DATA(given), count, &call.compute,
                <bore_vec3 *>cnp.PyArray_DATA(rays), &reason)
        call.finish(status, &reason)
        return rays

    def undistort(self, pixels, *, threads=None):
        """Where the pixels' rays meet the plane z = 1, as from cv2.undistortPoints."""
        given = _rows_of(pixels, "pixels", 2)
        on_plane = _row_for_each(given, (2,))
        cdef size_t count = cnp.PyArray_SIZE(given) // 2
        cdef bore_reason reason
        cdef _Call call = _begin(threads)
        with nogil:
            status = bore_camera_undistort_many(
                &self.camera, <bore_vec2 *>cnp.PyArray_DATA(given), count, &call.compute,
                <bore_vec2 *>cnp.PyArray_DATA(on_plane), &reason)
        call.finish(status, &reason)
        return on_plane

    def linearize(self, points):
        """The points' pixels with their derivatives, as a Projection."""
        given = _rows_of(points, "points", 3)
        pixels, by_point = _row_for_each(given, (2,)), _row_for_each(given, (2, 3))
        by_intrinsics = _row_for_each(given, (2, BORE_MAX_INTRINSICS))
        cdef size_t i, count = cnp.PyArray_SIZE(given) // 3
        with nogil:
            for i in range(count):
                bore_camera_linearize(
                    &self.camera, (<bore_vec3 *>cnp.PyArray_DATA(given))[i],
                    <bore_vec2 *>cnp.PyArray_DATA(pixels) + i,
                    <double (*)[3]>cnp.PyArray_DATA(by_point) + 2 * i,
                    <double (*)[17]>cnp.PyArray_DATA(by_intrinsics) + 2 * i)
        return Projection(pixels, by_point, by_intrinsics[..., :_intrinsics_count(&self.camera)])

    def refit(self, model, coefficients):
        """The nearest camera of another model, with so many coefficients, as a Refit."""
        cdef bore_refit fit
        cdef bore_reason reason
        _check(bore_camera_refit(
            &self.camera, <bore_lens>_choice(model, "model", LENSES),
            _whole(coefficients, "coefficients", 0, BORE_MAX_DISTORTION), &fit, &reason), &reason)
        return Refit(_camera_from(&fit.camera), fit.rms_px, fit.max_px, fit.lost_share)

    cdef tuple arguments(self):
        keywords = (("model", self.model), ("image_size", self.image_size),
                    ("max_angle_rad", self.camera.max_angle_rad or None))
        return (tuple([tuple(row) for row in self.matrix.tolist()]),
                tuple(self.distortion.tolist()),
                tuple([pair for pair in keywords if pair[1] is not None]))

    def __reduce__(self):
        return _rebuild_camera, self.arguments()

    def __eq__(self, other):
        if not isinstance(other, Camera):
            return NotImplemented
        return self.arguments() == (<Camera>other).arguments()

    def __hash__(self):
        return hash(self.arguments())

    def __repr__(self):
        keywords = "".join([f", {name}={value!r}" for name, value in self.arguments()[2]])
        return f"Camera({self.matrix.tolist()}, {self.distortion.tolist()}{keywords})"


def _rebuild_camera(matrix, distortion, keywords):
    return Camera(matrix, distortion, **dict(keywords))


cdef size_t _intrinsics_count(const bore_camera *camera) noexcept:
    return BORE_MAX_INTRINSICS - BORE_MAX_DISTORTION + camera.distortion_count


cdef Camera _camera_from(const bore_camera *camera):
    cdef Camera wrapped = Camera.__new__(Camera)
    wrapped.camera = camera[0]
    return wrapped


cdef const bore_camera *_camera_in(value, str name) except NULL:
    """Valid while the caller holds the value."""
    if isinstance(value, Camera):
        return &(<Camera>value).camera
    raise TypeError(f"{name} must be a Camera, not {type(value).__name__}; make one with "
                    "read_camera(path) or Camera(matrix, distortion)")


def read_camera(path, name=None):
    """Reads a Camera from any file that read_rig() takes. If it has several, `name` picks one."""
    encoded = _c_string(path, "path")
    wanted = None if name is None else _c_string(name, "name")
    cdef bore_camera camera
    cdef bore_reason reason
    _check(bore_read_camera(encoded, _or_null(wanted), &camera, &reason), &reason)
    return _camera_from(&camera)


cdef const char *_or_null(bytes text):
    if text is None:
        return NULL
    return text
