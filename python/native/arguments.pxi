# Checks numbers, choices and paths. Each refusal names the argument.

cdef double _number(value, str name) except? -1:
    if type(value) is float or isinstance(value, numbers.Real) and not isinstance(value, bool):
        return value
    raise TypeError(f"{name} must be a number, not {type(value).__name__}")


cdef double _length(value, str name) except -1:
    cdef double length_m = _number(value, name)
    if not 0 < length_m < INFINITY:
        raise ValueError(f"{name} is {value}; give a length above zero, in metres")
    return length_m


cdef double _length_or_zero(value, str name) except -1:
    """None becomes 0, for which the library chooses the length."""
    return 0 if value is None else _length(value, name)


cdef object _whole(value, str name, least, most):
    if not (type(value) is int or isinstance(value, np.integer)):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if not least <= value <= most:
        raise ValueError(f"{name} is {value}; it must lie between {least} and {most}")
    return int(value)


cdef bint _flag(value, str name) except -1:
    if value is False or value is True or isinstance(value, np.bool_):
        return value
    raise TypeError(f"{name} must be True or False, not {type(value).__name__}")


cdef int _choice(value, str name, dict choices) except -1:
    if isinstance(value, str):
        choice = choices.get(value)
        if choice is None:
            choice = choices.get(value.lower())
        if choice is not None:
            return choice
    raise ValueError(f"{name} is {value!r}; choose from {', '.join(choices)}")


ctypedef const char *(*name_at)(int index) noexcept nogil


cdef dict _choices_from(name_at name):
    """Numbers the names that the library keeps."""
    choices = {}
    while name(len(choices)):
        choices[name(len(choices)).decode()] = len(choices)
    return choices


cdef bytes _c_string(value, str name):
    if not isinstance(value, (str, bytes, os.PathLike)):
        raise TypeError(f"{name} must be text or a path, not {type(value).__name__}")
    text = os.fsencode(value)
    if b"\0" in text:
        raise ValueError(f"{name} has a zero byte in it")
    return text
