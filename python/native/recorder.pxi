# Writing recordings.

@cython.final
cdef class Recorder:
    """Writes ROS 2 MCAP, whole or not at all, for Foxglove, RViz or boresight to read.

        with Recorder("run.mcap") as out:
            out.imu("/imu", stamp_ns, gyro_rad_s, accel_m_s2, frame="imu")

    The file appears when the block ends without an exception, or on close(). Each message is logged
    at its stamp. A topic keeps the type of its first message.
    """
    cdef bore_recorder *recorder
    cdef tuple names  # That the last address points to.

    def __cinit__(self, path):
        cdef bore_reason reason
        encoded = _c_string(path, "path")
        _check(bore_recorder_open(encoded, &self.recorder, &reason), &reason)

    cdef bore_status finish(self, bore_status status, bore_reason *reason) noexcept:
        cdef bore_recorder *recorder = self.recorder
        self.recorder = NULL
        return bore_recorder_finish(recorder, status, reason) if recorder else BORE_OK

    def __dealloc__(self):
        self.finish(BORE_CANCELLED, NULL)

    def close(self):
        """Puts the file in place."""
        cdef bore_reason reason
        _check(self.finish(BORE_OK, &reason), &reason)

    def __enter__(self):
        return self

    def __exit__(self, kind, value, traceback):
        if kind is None:
            self.close()
        self.finish(BORE_CANCELLED, NULL)

    cdef int check(self) except -1:
        cdef bore_reason reason
        if not self.recorder:
            raise ValueError("the Recorder is closed")
        return _check(bore_recorder_status(self.recorder, &reason), &reason)

    cdef bore_address address(self, topic, stamp_ns, frame, child="") except *:
        """Comes after all other arguments are converted, as that may run any code."""
        cdef int64_t stamp = _stamp(stamp_ns, "stamp_ns")
        self.names = _c_string(topic, "topic"), _c_string(frame, "frame"), _c_string(child, "child")
        self.check()
        return bore_address(topic=<bytes>self.names[0], frame=<bytes>self.names[1], stamp_ns=stamp)

    def imu(self, topic, stamp_ns, gyro_rad_s, accel_m_s2=None, *, frame=""):
        """An Imu."""
        cdef bore_vec3 gyro, accel
        _read_finite(gyro_rad_s, "gyro_rad_s", (3,), &gyro)
        if accel_m_s2 is not None:
            _read_finite(accel_m_s2, "accel_m_s2", (3,), &accel)
        to = self.address(topic, stamp_ns, frame)
        bore_record_imu(self.recorder, to, gyro, NULL if accel_m_s2 is None else &accel)
        self.check()

    def image(self, topic, stamp_ns, image, *, frame=""):
        """An Image, of grey, RGB or RGBA pixels."""
        pixels = _pixels(image, "image")
        cdef bore_image view = _image_in(pixels)
        to = self.address(topic, stamp_ns, frame)
        bore_record_image(self.recorder, to, &view)
        self.check()

    def camera(self, topic, stamp_ns, camera, *, frame=""):
        """A CameraInfo, for a pinhole with up to 8 coefficients or for Kannala-Brandt."""
        cdef const bore_camera *lens = _camera_in(camera, "camera")
        to = self.address(topic, stamp_ns, frame)
        bore_record_camera(self.recorder, to, lens)
        self.check()

    def cloud(self, topic, stamp_ns, cloud, *, frame=""):
        """A PointCloud2, of a Cloud with its fields or of plain points."""
        cdef _CloudData view = _CloudData(
            cloud if isinstance(cloud, Cloud) else _as_cloud(cloud, "cloud"))
        to = self.address(topic, stamp_ns, frame)
        bore_record_cloud(self.recorder, to, &view.data)
        self.check()

    def pose(self, topic, stamp_ns, frame_from_body, covariance=None, *, frame="world"):
        """A PoseStamped or, with a 6x6 covariance, a PoseWithCovarianceStamped."""
        cdef bore_pose pose
        cdef bore_mat6 spread
        _read_pose(frame_from_body, "frame_from_body", &pose)
        if covariance is not None:
            _read_finite(covariance, "covariance", (6, 6), &spread)
        to = self.address(topic, stamp_ns, frame)
        bore_record_pose(self.recorder, to, pose, NULL if covariance is None else &spread)
        self.check()

    def odometry(self, topic, stamp_ns, frame_from_child, twist=None, *, frame="odom",
                 child="base_link"):
        """An Odometry. The twist is the velocity and the rate of turn, along the child's axes."""
        cdef bore_pose pose
        cdef bore_vec3[2] rates
        _read_pose(frame_from_child, "frame_from_child", &pose)
        _read_finite(np.zeros(6) if twist is None else twist, "twist", (6,), rates)
        to = self.address(topic, stamp_ns, frame, child)
        bore_record_odometry(self.recorder, to, <bytes>self.names[2], pose, rates)
        self.check()

    def transform(self, topic, stamp_ns, frame_from_child, *, frame, child):
        """A TFMessage, usually on /tf."""
        cdef bore_pose pose
        _read_pose(frame_from_child, "frame_from_child", &pose)
        to = self.address(topic, stamp_ns, frame, child)
        bore_record_transform(self.recorder, to, <bytes>self.names[2], pose)
        self.check()

    def trajectory(self, trajectory, *, frame="world", child="body"):
        """Each pose on /CHILD/pose and /tf, and the whole on /CHILD/path."""
        cdef Trajectory poses = _as_trajectory(trajectory, "trajectory")
        to = self.address("", 0, frame, child)
        bore_record_trajectory(self.recorder, to.frame, <bytes>self.names[2], &poses.view)
        self.check()

    def rig(self, Rig rig not None, stamp_ns=0):
        """The mounts on /tf_static, and the lenses on /NAME/camera_info.

        The warning DataLeftOut names a lens that ROS does not know.
        """
        cdef bore_reason left_out
        to = self.address("", stamp_ns, "")
        bore_record_rig(self.recorder, &rig.rig, to.stamp_ns, &left_out)
        self.check()
        if left_out.text[0]:
            warnings.warn(f"the recording lacks {_text(left_out.text)}", DataLeftOut)
