# Results, whose attributes and text come from the library's descriptions.

cdef class Result:
    """An estimate with its uncertainty. Its attributes are the keys of the command's JSON.

    covariance: 6x6, ordered x, y, z, then rotation about x, y, z, along the target's axes.
    centre_m: where the data lies, in the target's frame.
    position_sigma_m, rotation_sigma_rad: one sigma there, in the worst direction that is not free.
    unobservable: a FreeDirection for each motion that the data cannot see.
    """

    # The C result is kept as it is, and a member is converted when it is first read. A result that
    # was unpickled has only the converted values, so that pickles do not depend on the C layout.
    cdef const bore_description *description
    cdef bytes memory
    cdef bytes source_name, target_name
    cdef bore_status code
    cdef const bore_reason *why
    cdef double seconds
    cdef dict values

    cdef const void *data(self) except NULL:
        if self.memory is None:
            raise AttributeError("this result does not have that value")
        return <const char *>self.memory

    cdef bore_frame_names names(self):
        return bore_frame_names(source=self.source_name, target=self.target_name)

    cdef object value(self, str name, convert):
        if self.values is None:
            self.values = {}
        if name not in self.values:
            self.values[name] = convert(self)
        return self.values[name]

    @property
    def status(self):
        """"ok", or, inside a NotTrustworthy, "underdetermined" or "inconsistent"."""
        return self.value("status", _status_of)

    @property
    def reason(self):
        """The cause and the remedy. Empty if the status is "ok"."""
        return self.value("reason", _reason_of)

    @property
    def compute_s(self):
        """The seconds that the work took."""
        return self.value("compute_s", _seconds_of)

    def as_dict(self):
        """Every attribute, by its name."""
        return {name: getattr(self, name) for name in self._names}

    def __repr__(self):
        verdict = f"{self.status}: {self.reason}" if self.reason else self.status
        return f"{type(self).__name__}, {verdict}\n{self.value('summary', _summary_of)}"

    def __reduce__(self):
        return type(self), (), self.as_dict() | {"summary": self.value("summary", _summary_of)}

    def __setstate__(self, dict values):
        self.values = values


cdef str _status_of(Result result):
    result.data()
    return _text(bore_status_name(result.code))


cdef str _reason_of(Result result):
    result.data()
    return _text(result.why.text)


cdef object _seconds_of(Result result):
    return result.seconds


cdef str _summary_of(Result result):
    cdef const void *data = result.data()
    cdef char *text = NULL
    cdef size_t size = 0
    cdef FILE *stream = open_memstream(&text, &size)
    if not stream:
        raise MemoryError
    result.description.summarize(data, result.code, result.names(), stream)
    try:
        if fclose(stream) != 0:
            raise MemoryError
        return _text(text).rstrip("\n")
    finally:
        free(text)


cdef list _free_directions(const bore_pose_uncertainty *uncertainty):
    directions = []
    for i in range(uncertainty.unobservable_count):
        direction = uncertainty.unobservable[i]
        turns = direction.kind == BORE_FREE_ROTATION
        directions.append(FreeDirection(
            "rotation" if turns else "translation", _copy_doubles(&direction.axis, 3),
            _copy_doubles(&direction.through_m, 3) if turns else None))
    return directions


cdef object _record_from(const bore_description *description, const void *record):
    values = {}
    for i in range(description.member_count):
        values[_text(description.members[i].name)] = _member_of(record, &description.members[i])
    return SimpleNamespace(**values)


cdef object _derived(bore_value value):
    cdef size_t i
    if value.text:
        return _text(value.text)
    if value.numbers and not value.columns:
        return _copy_doubles(value.numbers, value.rows)
    rows = []
    for i in range(value.rows):
        if value.numbers:
            rows.append(_copy_doubles(<char *>value.numbers + i * value.row_bytes, value.columns))
        else:
            rows.append(
                _record_from(value.description, <char *>value.records + i * value.row_bytes))
    return np.array(rows) if value.numbers else rows


cdef object _member_of(const void *record, const bore_member *member):
    cdef const void *value = <const char *>record + member.offset
    kind = member.kind
    if kind == BORE_MEMBER_NUMBER:
        return (<const double *>value)[0]
    if kind == BORE_MEMBER_COUNT:
        return (<const size_t *>value)[0]
    if kind == BORE_MEMBER_FLAG:
        return bool((<const c_bool *>value)[0])
    if kind == BORE_MEMBER_STAMP:
        return (<const cnp.int64_t *>value)[0]
    if kind == BORE_MEMBER_TEXT:
        return _text((<const char *const *>value)[0])
    if kind == BORE_MEMBER_VECTOR:
        return _copy_doubles(value, 3)
    if kind == BORE_MEMBER_POSE:
        return _pose_matrix((<const bore_pose *>value)[0])
    if kind == BORE_MEMBER_MATRIX:
        return _copy_doubles(value, 3, 3)
    if kind == BORE_MEMBER_COVARIANCE:
        return _copy_doubles(value, 6, 6)
    if kind == BORE_MEMBER_UNOBSERVABLE:
        return _free_directions(<const bore_pose_uncertainty *>value)
    if kind == BORE_MEMBER_DERIVED:
        return _derived(member.derive(record))
    raise NotImplementedError(f"{_text(member.name)} is of a kind that has no conversion")


@cython.internal
cdef class _Member:
    """One attribute of a kind of result."""
    cdef str name
    cdef const bore_member *member

    def __get__(self, Result result, owner):
        return self if result is None else result.value(self.name, self)

    def __set__(self, result, value):
        raise AttributeError(f"{self.name} cannot be set")

    def __call__(self, Result result not None):
        return _member_of(result.data(), self.member)


cdef int _add_members(result_class, const bore_description *description, tuple extra=()) except -1:
    cdef _Member member
    names = ["status", "reason"]
    for i in range(description.member_count):
        member = _Member()
        member.member = &description.members[i]
        member.name = _text(member.member.name)
        setattr(result_class, member.name, member)
        names.append(member.name)
    result_class._names = (*names, *extra, "compute_s")
    return 0


cdef Result _new_result(result_class, const bore_description *description, size_t size, source,
                        target):
    """A result with zeroed room for the library to fill in."""
    cdef Result result = Result.__new__(result_class)
    result.description = description
    result.memory = PyBytes_FromStringAndSize(NULL, size)
    memset(<char *>result.memory, 0, size)
    result.source_name = _frame_name(source, b"the source")
    result.target_name = _frame_name(target, b"the target")
    return result


cdef void _conclude(Result result, _Call call, bore_status status,
                    const bore_reason *reason) noexcept:
    result.code = status
    result.why = reason
    result.seconds = _now_s() - call.started_s
