# Reading recordings, message by message.

@cython.internal
@cython.final
cdef class _Playback:
    cdef bore_recording *recording

    def __dealloc__(self):
        bore_recording_close(self.recording)


cdef _Playback _open_playback(bytes path):
    cdef _Playback playback = _Playback.__new__(_Playback)
    cdef const char *c_path = path
    cdef bore_reason reason
    with nogil:
        status = bore_recording_open(c_path, &playback.recording, &reason)
    _check(status, &reason)
    return playback


@cython.internal
@cython.final
cdef class _OwnTopic:
    """A copy that outlasts its recording, so that messages can."""
    cdef bore_topic topic
    cdef bytes path, name, type, encoding
    cdef object about


cdef _OwnTopic _copy_topic(bytes path, const bore_topic *topic):
    cdef _OwnTopic own = _OwnTopic.__new__(_OwnTopic)
    own.path, own.name, own.type, own.encoding = path, topic.name, topic.type, topic.encoding
    own.topic = topic[0]
    own.topic.name, own.topic.type, own.topic.encoding = own.name, own.type, own.encoding
    own.about = Topic(os.fsdecode(own.name), _text(topic.type), _text(topic.encoding),
                      _text(bore_message_kind_name(topic.kind)), topic.count)
    return own


cdef object _pose_message(const bore_pose_message *pose):
    return PoseMessage(
        pose.header.stamp_ns, _text(pose.header.frame), _text(pose.child),
        _copy_doubles(&pose.position_m, 3), _copy_doubles(&pose.rotation, 4),
        _copy_doubles(&pose.covariance, 6, 6), _copy_doubles(&pose.velocity_m_s, 3),
        _copy_doubles(&pose.turn_rad_s, 3), _copy_doubles(&pose.twist_covariance, 6, 6))


cdef object _decode_imu(const bore_message *message):
    cdef bore_imu_message imu
    cdef bore_reason reason
    cdef cnp.npy_intp[3] shape = [3, 3, 3]
    _check(bore_decode_imu(message, &imu, &reason), &reason)
    cdef cnp.ndarray covariances = cnp.PyArray_EMPTY(3, shape, cnp.NPY_FLOAT64, False)
    memcpy(cnp.PyArray_DATA(covariances), &imu.orientation_covariance, 3 * sizeof(bore_mat3))
    return tuple.__new__(ImuMessage, (
        _copy_doubles(&imu.gyro_rad_s, 3), _copy_doubles(&imu.accel_m_s2, 3),
        _copy_doubles(&imu.orientation, 4), covariances))


cdef object _decode_poses(const bore_message *message):
    cdef bore_pose_message_list decoded
    cdef bore_reason reason
    _check(bore_decode_poses(message, &decoded, &reason), &reason)
    _owner = _own(decoded.storage)
    poses = [_pose_message(&decoded.poses[i]) for i in range(decoded.count)]
    return poses[0] if message.topic.kind == BORE_MESSAGE_POSE else poses


cdef object _decode_image(const bore_message *message):
    cdef bore_image_data data
    cdef bore_reason reason
    with nogil:
        status = bore_decode_image(message, BORE_READ_AS_STORED, &data, &reason)
    _check(status, &reason)
    return _view_image(&data)


cdef object _decode_cloud(const bore_message *message):
    cdef bore_cloud_data data
    cdef bore_reason reason
    with nogil:
        status = bore_decode_cloud(message, &data, &reason)
    _check(status, &reason)
    return _view_cloud(&data, None)


cdef object _decode_camera(const bore_message *message):
    cdef bore_camera camera
    cdef bore_reason reason
    _check(bore_decode_camera(message, &camera, &reason), &reason)
    return _camera_from(&camera)


@cython.final
cdef class Message:
    """One message of a Recording. It is decoded only on request, and may be kept.

    topic: its Topic.
    index: its place within that, from 0.
    log_ns: when it was recorded.
    stamp_ns, frame: from its header. For a type that has none, the log time and "".
    data: its bytes.
    """
    cdef bore_message message
    cdef _OwnTopic own
    cdef readonly bytes data

    def __init__(self):
        raise TypeError("messages come from Recording.messages()")

    cdef bore_header header(self) except *:
        cdef bore_header header
        cdef bore_reason reason
        _check(bore_decode_header(&self.message, &header, &reason), &reason)
        return header

    @property
    def topic(self):
        return None if self.own is None else self.own.about

    @property
    def index(self):
        return self.message.index

    @property
    def log_ns(self):
        return self.message.log_ns

    @property
    def stamp_ns(self):
        return self.header().stamp_ns

    @property
    def frame(self):
        cdef bore_header header = self.header()
        return _text(header.frame)

    def decode(self):
        """By the topic's kind: pixels, a Camera, an ImuMessage, a Cloud or a PoseMessage.

        A path and transforms give a list of PoseMessage. The kind "other" raises ValueError.
        """
        kind = self.message.topic.kind if self.message.topic else BORE_MESSAGE_ANY
        if kind == BORE_MESSAGE_IMU:
            return _decode_imu(&self.message)
        if kind == BORE_MESSAGE_IMAGE:
            return _decode_image(&self.message)
        if kind == BORE_MESSAGE_CLOUD:
            return _decode_cloud(&self.message)
        if kind == BORE_MESSAGE_CAMERA:
            return _decode_camera(&self.message)
        return _decode_poses(&self.message)

    def __repr__(self):
        return f"Message {self.index} of {self.topic.name}, logged at {self.log_ns} ns"


cdef Message _copy_message(const bore_message *given, _OwnTopic own):
    cdef Message message = Message.__new__(Message)
    message.own = own
    message.data = PyBytes_FromStringAndSize(<const char *>given.bytes, given.size)
    message.message = given[0]
    message.message.path, message.message.topic = own.path, &own.topic
    message.message.bytes = <const char *>message.data
    return message


cdef int _select(_Playback playback, tuple names) except -1:
    cdef bore_reason reason
    cdef cnp.ndarray chosen = np.empty(len(names) + 1, np.uintp)
    cdef const bore_topic **topics = <const bore_topic **>cnp.PyArray_DATA(chosen)
    cdef size_t i
    for i in range(len(names)):
        name = _c_string(names[i], "a topic")
        _check(bore_recording_find(playback.recording, name, BORE_MESSAGE_ANY, &topics[i], &reason),
               &reason)
    bore_recording_select(playback.recording, topics if names else NULL, len(names))
    return 0


@cython.final
cdef class Recording:
    """An MCAP file, a ROS 1 or ROS 2 bag, or a EuRoC folder, read in bounded memory.

        for message in Recording("run.mcap").messages("/imu"):
            message.stamp_ns, message.decode().gyro_rad_s

    One that is cut off gives its whole chunks, and a ReadWarning. For a whole topic at once, give
    "run.mcap:/imu" to the read_ call of its kind.

    topics: a dict of each Topic that has messages, by name.
    empty_topics: the names of the others.
    format: "mcap", "sqlite3", "ros1" or "euroc".
    first_log_ns, last_log_ns: of all its messages.
    """
    cdef bytes encoded
    cdef _Playback idle  # None while an iteration has it.
    cdef readonly dict topics
    cdef readonly list empty_topics
    cdef readonly str format
    cdef readonly int64_t first_log_ns, last_log_ns

    def __cinit__(self, path):
        self.encoded = _c_string(path, "path")
        self.idle = _open_playback(self.encoded)
        cdef const bore_recording_contents *contents = bore_recording_contents_of(
            self.idle.recording)
        topics = [_copy_topic(self.encoded, &contents.topics[t]).about
                  for t in range(contents.topic_count)]
        self.topics = {topic.name: topic for topic in topics if topic.message_count}
        self.empty_topics = [topic.name for topic in topics if not topic.message_count]
        self.format = _text(contents.format)
        self.first_log_ns, self.last_log_ns = contents.first_log_ns, contents.last_log_ns
        _warn(contents.warning.text)

    def messages(self, *topics):
        """Each Message of these topics, or of all, by log time. Iterations may run side by side."""
        playback, self.idle = self.idle, None
        if playback is None:
            playback = _open_playback(self.encoded)
        _select(playback, topics)
        return self._play(playback)

    def _play(self, _Playback playback not None):
        cdef const bore_recording_contents *all = bore_recording_contents_of(playback.recording)
        cdef list topics = [
            _copy_topic(self.encoded, &all.topics[t]) for t in range(all.topic_count)]
        cdef bore_message message
        cdef bore_reason reason
        while True:
            with nogil:
                status = bore_recording_next(playback.recording, &message, &reason)
            _check(status, &reason)
            if not message.topic:
                break
            yield _copy_message(&message, topics[message.topic - all.topics])
        self.idle = playback

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        """Closes the files. A later iteration opens them again."""
        self.idle = None

    def __repr__(self):
        return f"Recording({os.fsdecode(self.encoded)!r}) of {len(self.topics)} topics"

    def __reduce__(self):
        return Recording, (self.encoded,)
