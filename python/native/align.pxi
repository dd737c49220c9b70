# Paired points.

cdef dict ALIGN_METHODS = _choices_from(<name_at>bore_align_method_name)


class AlignResult(Result):
    """What align() found: target = scale * rotation @ source + translation.

    target_from_source: 4x4, and rigid also with a scale.
    scale, scale_sigma: 1 and 0 unless a scale was fitted.
    inliers, rmse_m: how many pairs the fit used, and how far apart they are.
    inlier_mask: for each row, whether the fit used it.
    threshold_m: as given or found.
    dropped: how many rows were not finite, or had a weight of 0.
    covariance, centre_m, position_sigma_m, rotation_sigma_rad, unobservable: see Result.
    """
    __slots__ = ()

    @property
    def inlier_mask(self):
        return (<Result?>self).values["inlier_mask"]


_add_members(AlignResult, &bore_align_description, ("inlier_mask",))


@cython.internal
@cython.final
cdef class _Pairs:
    """The arguments that align() and fit() share, with the arrays that they point to."""
    cdef bore_points source, target
    cdef bore_align_options options
    cdef cnp.ndarray source_array, target_array, weights


cdef _Pairs _pairs_of(source, target, weights, scale):
    cdef _Pairs pairs = _Pairs.__new__(_Pairs)
    pairs.source_array = _some_points(source, "source")
    pairs.target_array = _some_points(target, "target")
    pairs.source, pairs.target = _points_in(pairs.source_array), _points_in(pairs.target_array)
    pairs.options = bore_align_defaults()
    pairs.options.scale = _flag(scale, "scale")
    if weights is not None:
        pairs.weights = _packed_doubles(weights, "weights", (pairs.source.count,))
        pairs.options.weights = <double *>cnp.PyArray_DATA(pairs.weights)
    return pairs


cdef int _report_align(bytes path, _Pairs pairs, Result result) except -1:
    cdef bore_align_call about = bore_align_call(
        names=result.names(), source=pairs.source, target=pairs.target,
        result=<bore_align_result *>result.data(), status=result.code)
    cdef const char *c_path = path
    cdef bore_reason reason
    with nogil:
        status = bore_report_align(c_path, &about, &reason)
    return _check(status, &reason)


def align(source, target, *, weights=None, scale=False, threshold_m=None, method="auto",
          report=None, device="cpu", threads=None):
    """Fits target_from_source to paired points: row i of the source is row i of the target.

    Wrong pairs are found and left out, even if they are most. Returns an AlignResult, or raises
    NotTrustworthy if the pairs do not fix the answer or nothing fits.

    weights: one for each row, in proportion to 1 / variance. A row of weight 0 is dropped.
    scale: whether to fit a scale too.
    threshold_m: pairs further apart are wrong. By default it is found from the data.
    method: how wrong pairs are found: "auto", "least-squares", "3-sigma", "ransac" or "graph".
    report: the path of an HTML page to write, also about a refusal.
    device: "cpu", or "cuda", which is experimental.
    threads: by default all cores. The result has the same bits at any count.
    """
    pairs = _pairs_of(source, target, weights, scale)
    pairs.options.threshold_m = _length_or_zero(threshold_m, "threshold_m")
    pairs.options.method = <bore_align_method>_choice(method, "method", ALIGN_METHODS)
    page = None if report is None else _c_string(report, "report")
    mask = _empty(cnp.NPY_BOOL, pairs.source.count)
    pairs.options.inlier_mask = <c_bool *>cnp.PyArray_DATA(mask)
    result = _new_result(AlignResult, &bore_align_description, sizeof(bore_align_result), source,
                         target)
    result.values = {"inlier_mask": mask}
    cdef bore_align_result *found = <bore_align_result *>result.data()
    call = _begin(threads)
    pairs.options.compute = call.compute
    pairs.options.compute.device = _device_of(device)
    with nogil:
        status = bore_align(pairs.source, pairs.target, &pairs.options, found)
    _conclude(result, call, status, &found.reason)
    if page is not None and bore_status_has_result(status):
        _report_align(page, pairs, result)
    call.finish(status, &found.reason, result)
    return result


def fit(source, target, *, weights=None, scale=False, device="cpu", threads=None):
    """The least-squares fit of paired points alone, as a Fit: target_from_source and scale.

    It takes one pass and gives no verdict: wrong pairs, or points on a line, give a wrong pose
    without a word. The arguments are those of align().
    """
    pairs = _pairs_of(source, target, weights, scale)
    cdef bore_fit_result found
    call = _begin(threads)
    pairs.options.compute = call.compute
    pairs.options.compute.device = _device_of(device)
    with nogil:
        status = bore_fit(pairs.source, pairs.target, &pairs.options, &found)
    call.finish(status, &found.reason)
    return Fit(_pose_matrix(found.target_from_source), found.scale)
