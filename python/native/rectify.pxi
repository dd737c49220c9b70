# Undistortion and stereo rectification.

@cython.internal
cdef class _Remap:
    cdef bore_remap *remap

    def __dealloc__(self):
        bore_remap_destroy(self.remap)


@cython.final
cdef class Rectification:
    """Turns a camera's pixels and images into those of `camera`, a pinhole with no distortion.

    The new focal length is `zoom` times the old, so a zoom below 1 shows more of a wide lens.
    rectify_stereo() makes one for each camera of a pair.
    """
    cdef bore_rectification view
    cdef _Remap made  # By the first image.
    cdef bint is_for_one

    def __init__(self, source, *, zoom=1.0):
        cdef bore_reason reason
        _check(bore_rectify_camera(_camera_in(source, "source"), _number(zoom, "zoom"), &self.view,
                                   &reason), &reason)
        self.made = None

    @property
    def source(self):
        return _camera_from(&self.view.source)

    @property
    def camera(self):
        return _camera_from(&self.view.ideal)

    @property
    def camera_from_source(self):
        """The 3x3 turn, which is the identity unless it is one of a pair."""
        return _rotation_matrix(self.view.ideal_from_source)

    def points(self, pixels, *, shutter=None, threads=None):
        """The new pixels (..., 2). NaN where either camera has none. A Shutter is undone too."""
        cdef bore_rectification view = self.view
        view.shutter = _shutter_in(shutter)
        given = _rows_of(pixels, "pixels", 2)
        moved = _row_for_each(given, (2,))
        cdef size_t count = cnp.PyArray_SIZE(given) // 2
        cdef bore_reason reason
        cdef _Call call = _begin(threads)
        with nogil:
            status = bore_rectify_points(
                &view, <bore_vec2 *>cnp.PyArray_DATA(given), count, &call.compute,
                <bore_vec2 *>cnp.PyArray_DATA(moved), &reason)
        call.finish(status, &reason)
        return moved

    cdef _Remap remap_for(self, const bore_image *image, _Call call):
        cdef _Remap made = self.made
        cdef bore_reason reason
        if self.is_for_one:
            made = _Remap()
            _check(bore_remap_create_for_one(&self.view, image.width, image.height, &made.remap,
                                             &reason), &reason)
        elif made is None:
            made = _Remap()
            with nogil:
                status = bore_remap_create(
                    &self.view, image.width, image.height, &call.compute, &made.remap, &reason)
            call.finish(status, &reason)
            self.made = made
        return made

    def image(self, image, *, shutter=None, threads=None):
        """The new image, of the same type and channels, and black where the source shows nothing.

        The first call works out where each pixel comes from, and later ones reuse that. With a
        Shutter to undo, each call works it out anew.
        """
        cdef Rectification timed
        if shutter is not None:
            timed = _rectification_from(self.view)
            timed.view.shutter = _shutter_in(shutter)
            timed.is_for_one = True
            return timed.image(image, threads=threads)
        pixels = _pixels(image, "image")
        cdef bore_image given = _image_in(pixels)
        cdef _Call call = _begin(threads)
        cdef _Remap made = self.remap_for(&given, call)
        cdef bore_image wanted = bore_remap_output(made.remap, &given, NULL)
        cdef cnp.ndarray result = np.empty(
            (wanted.height, wanted.width) + (<object>pixels).shape[2:], pixels.dtype)
        cdef bore_reason reason
        with nogil:
            status = bore_remap_apply(
                made.remap, &given, &call.compute, cnp.PyArray_DATA(result), &reason)
        call.finish(status, &reason)
        return result

    def __reduce__(self):
        return _rebuild_rectification, (self.source, self.camera, self.camera_from_source)


cdef Rectification _rectification_from(bore_rectification view):
    cdef Rectification wrapped = Rectification.__new__(Rectification)
    wrapped.view = view
    return wrapped


def _rebuild_rectification(source, camera, turn):
    return _rectification_from(bore_rectification(
        _camera_in(source, "source")[0], _camera_in(camera, "camera")[0], _rotation(turn),
        _shutter_in(None)))


def undistort(image, camera, *, zoom=1.0, shutter=None, threads=None):
    """One image, as a pinhole with no distortion would see it. For many, keep a Rectification."""
    _camera_in(camera, "camera")
    cdef Rectification view = Rectification(camera, zoom=zoom)
    view.is_for_one = True
    return view.image(image, shutter=shutter, threads=threads)


def rectify_stereo(rig, first=None, second=None, *, zoom=1.0):
    """Rectifies two cameras of a Rig, as a Stereo. They need no names if it has just two."""
    name_a = None if first is None else _c_string(first, "first")
    name_b = None if second is None else _c_string(second, "second")
    cdef bore_stereo stereo
    cdef bore_reason reason
    _check(bore_rectify_rig(_rig_in(rig, "rig"), _or_null(name_a), _or_null(name_b),
                            _number(zoom, "zoom"), &stereo, &reason), &reason)
    return Stereo(_rectification_from(stereo.views[0]), _rectification_from(stereo.views[1]),
                  _copy_doubles(&stereo.baseline_m, 3))
