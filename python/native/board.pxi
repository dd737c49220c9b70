# Calibration boards, and their corners in images.

@cython.final
cdef class Board:
    """A calibration target, from a description, a Kalibr target file or a table id, x, y, z.

        "chessboard:9x6:25mm"                inner corners, and the square
        "charuco:8x8:25.4mm:19mm:4x4_1000"   squares, the square, the marker and the dictionary
        "aprilgrid:6x6:88mm:0.3"             tags, the tag, and the gap as a share of the tag

    An (N, 3) array gives a board of those points. Every call that takes a Board also takes what
    makes one.
    """
    cdef bore_board board
    cdef object memory

    def __init__(self, source):
        cdef bore_board_data data
        cdef bore_reason reason
        if isinstance(source, (str, bytes, os.PathLike)):
            _check(bore_read_board(_c_string(source, "board"), &data, &reason), &reason)
            memory = _own(data.storage)
        else:
            memory = np.array(_rows_of(source, "board", 3)).reshape(-1, 3)
            memset(&data, 0, sizeof(data))
            data.board.kind = BORE_BOARD_POINTS
            data.board.points_m = <bore_vec3 *>cnp.PyArray_DATA(memory)
            data.board.point_count = len(memory)
            _check(bore_board_check(&data.board, &reason), &reason)
        self.board, self.memory = data.board, memory

    @property
    def corners_m(self):
        """(N, 3) positions by id. `board.corners_m[found.ids]` pairs with `found.pixels`."""
        corners = _empty(cnp.NPY_FLOAT64, bore_board_corner_count(&self.board), 3)
        for i in range(len(corners)):
            (<bore_vec3 *>cnp.PyArray_DATA(corners))[i] = bore_board_corner(&self.board, i)
        return corners

    def __reduce__(self):
        if self.board.kind == BORE_BOARD_POINTS:
            return Board, (self.corners_m,)
        return Board, (str(self),)

    def __str__(self):
        return _text(bore_board_text(&self.board).text)

    def __repr__(self):
        return f"<Board {self}>"


cdef Board _board(value):
    return value if isinstance(value, Board) else Board(value)


cdef cnp.ndarray _id_array(const uint32_t *ids, size_t count):
    array = _empty(cnp.NPY_UINT32, count)
    memcpy(cnp.PyArray_DATA(array), ids, cnp.PyArray_NBYTES(array))
    return array.astype(np.intp)


cdef list _views_from(const bore_view_list *views):
    return [View(views.views[i].camera, os.fsdecode(<bytes>views.views[i].name),
                 _id_array(views.views[i].ids, views.views[i].count),
                 _copy_doubles(views.views[i].pixels, views.views[i].count, 2))
            for i in range(views.count)]


@cython.internal
@cython.final
cdef class _Views:
    """Shows the library a sequence of View. Instants are counted as their names first appear."""
    cdef bore_view *views
    cdef size_t count, camera_count, instant_count
    cdef list held

    def __init__(self, views):
        given = [View(*view) for view in views]
        table = np.zeros(len(given) * sizeof(bore_view) // 8 + 1, np.uint64)
        self.views, self.count = <bore_view *>cnp.PyArray_DATA(table), len(given)
        self.held = [table]
        instants = {}
        for i, view in enumerate(given):
            ids, name = np.ravel(view.ids), _c_string(str(view.image), "a view's image")
            pixels = _rows_of(view.pixels, "a view's pixels", 2)
            if ids.size and (ids.dtype.kind not in "iu" or ids.min() < 0 or ids.max() >> 31):
                raise ValueError(f"the ids of view {i} must be whole numbers from 0 up")
            if 2 * ids.size != pixels.size:
                raise ValueError(f"view {i} has {ids.size} ids, but {pixels.size // 2} pixels")
            ids = ids.astype(np.uint32)
            self.held += [ids, pixels, name]
            self.views[<size_t>i] = bore_view(
                camera=_whole(view.camera, "a view's camera", 0, 999),
                instant=instants.setdefault(name, len(instants)), count=ids.size,
                ids=<uint32_t *>cnp.PyArray_DATA(ids), pixels=<bore_vec2 *>cnp.PyArray_DATA(pixels),
                name=name)
            self.camera_count = max(self.camera_count, view.camera + 1)
        self.instant_count = len(instants)


def detect(image, board):
    """Finds a board in (H, W) grey or (H, W, 3) colour pixels of uint8 or uint16, as Corners.

    Part of a board is enough if that tells its ids. If the board is not found, `ids` is empty and
    `note` says what was seen instead. It runs on the calling thread.
    """
    pixels = _pixels(image, "image")
    cdef Board sought = _board(board)
    cdef bore_image view = _image_in(pixels)
    ids = _empty(cnp.NPY_UINT32, bore_board_corner_count(&sought.board))
    corners = _empty(cnp.NPY_FLOAT64, len(ids), 2)
    cdef bore_detect_result found
    cdef _Call call = _begin(1)
    with nogil:
        status = bore_detect(&view, &sought.board, &call.compute, <uint32_t *>cnp.PyArray_DATA(ids),
                             <bore_vec2 *>cnp.PyArray_DATA(corners), &found)
    call.finish(status, &found.reason)
    return Corners(ids[:found.count].astype(np.intp), corners[:found.count], _text(found.miss.text))


cdef _Storage _detect_files(paths, Board board, _Call call, bint keeps_other_sizes,
                            bore_detect_files_result *found):
    """The result is valid while the caller holds what this returns."""
    if isinstance(paths, (str, bytes, os.PathLike)):
        paths = [paths]
    encoded = [_c_string(path, "each path") for path in paths]
    table = np.array([<size_t><const char *>path for path in encoded], np.uintp)
    cdef const char **c_paths = <const char **>cnp.PyArray_DATA(table)
    cdef size_t count = len(encoded)
    cdef bore_detect_files_options options = bore_detect_files_options(
        compute=call.compute, keeps_other_sizes=keeps_other_sizes)
    with nogil:
        status = bore_detect_files(c_paths, count, &board.board, &options, found)
    owner = _own(found.views.storage)
    call.finish(status, &found.reason)
    return owner


cdef list _searched_images(const bore_detect_files_result *found):
    return [SearchedImage(os.fsdecode(<bytes>found.images[i].path), found.images[i].camera,
                          (found.images[i].width, found.images[i].height), found.images[i].corners,
                          _text(found.images[i].note))
            for i in range(found.image_count)]


def detect_files(paths, board, *, threads=None):
    """Finds a board in image files and folders, holding one image for each thread.

    Each folder is a camera, and images with the same name are one instant. Returns the `views` that
    have corners, and what came of all `images`; an unreadable one is skipped, with a note. If none
    shows the board, NotTrustworthy says what was seen instead.
    """
    cdef bore_detect_files_result found
    _owner = _detect_files(paths, _board(board), _begin(threads), True, &found)
    return Detections(_views_from(&found.views), _searched_images(&found))


def read_views(path):
    """Reads a table with the columns camera, image, id, u, v, as a list of View."""
    cdef bore_view_list views
    cdef bore_reason reason
    _check(bore_read_views(_c_string(path, "path"), &views, &reason), &reason)
    _owner = _own(views.storage)
    return _views_from(&views)


def write_views(path, views):
    """Writes a sequence of View as a table camera, image, id, u, v, whole or not at all."""
    cdef _Views given = _Views(views)
    cdef bore_reason reason
    _check(bore_write_views(_c_string(path, "path"), given.views, given.count, &reason), &reason)


def write_board(path, board):
    """Draws a board as SVG, at its true size."""
    cdef Board drawn = _board(board)
    cdef bore_reason reason
    _check(bore_write_board(_c_string(path, "path"), &drawn.board, &reason), &reason)


def simulate_picture(camera, board, camera_from_board, *, blur_px=0.8, noise=2.0, seed=1):
    """What a Camera with an image_size sees of a board, as (H, W) uint8.

    blur_px, noise: the standard deviations of a Gaussian blur, and of each pixel's grey level.
    """
    cdef bore_camera lens = _camera_in(camera, "camera")[0]
    cdef Board drawn = _board(board)
    cdef bore_pose pose
    _read_pose(camera_from_board, "camera_from_board", &pose)
    cdef bore_exposure exposure = bore_sim_exposure()
    exposure.blur_px, exposure.noise = _number(blur_px, "blur_px"), _number(noise, "noise")
    cdef uint64_t c_seed = _whole(seed, "seed", 0, 2**64 - 1)
    pixels = _empty(cnp.NPY_UINT8, lens.height, lens.width)
    cdef bore_reason reason
    with nogil:
        status = bore_sim_picture(&lens, &drawn.board, pose, exposure, c_seed,
                                  <unsigned char *>cnp.PyArray_DATA(pixels), &reason)
    _check(status, &reason)
    return pixels
