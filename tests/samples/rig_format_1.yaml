# A boresight rig. It has every key of format 1, and must never be changed.
format: 1
sensors:
  base:
    kind: frame

  left:
    kind: camera
    topic: /left/image
    rate_hz: 20.0
    shutter:
      line_delay_s: 2.5e-05
      sigma_s: 1.0e-06
    lens:
      model: pinhole
      image_size: [752, 480]
      fx: 458.5
      fy: 457.25
      cx: 367.25
      cy: 248.5
      skew: 0.25
      distortion: []
      max_angle_rad: 1.25
      covariance:
        - [0.04, 0.01, 0.0, 0.0, 0.0]
        - [0.01, 0.09, 0.0, 0.0, 0.0]
        - [0.0, 0.0, 0.16, 0.0, 0.0]
        - [0.0, 0.0, 0.0, 0.25, 0.0]
        - [0.0, 0.0, 0.0, 0.0, 0.01]
    mount:
      parent: base
      parent_from_sensor:
        - [0.0, 0.0, 1.0, 0.25]
        - [-1.0, 0.0, 0.0, 0.0]
        - [0.0, -1.0, 0.0, 0.5]
        - [0.0, 0.0, 0.0, 1.0]
      covariance:
        - [1.0e-06, 0.0, 0.0, 0.0, 0.0, 0.0]
        - [0.0, 1.0e-06, 0.0, 0.0, 0.0, 0.0]
        - [0.0, 0.0, 1.0e-06, 0.0, 0.0, 0.0]
        - [0.0, 0.0, 0.0, 2.0e-06, 0.0, 0.0]
        - [0.0, 0.0, 0.0, 0.0, 3.0e-06, 0.0]
        - [0.0, 0.0, 0.0, 0.0, 0.0, 4.0e-06]
    clock:
      reference: imu
      time_offset_s: -0.0125
      sigma_s: 0.0005

  right:
    kind: camera
    lens:
      model: kannala-brandt
      image_size: [752, 480]
      fx: 380.0
      fy: 381.0
      cx: 376.0
      cy: 240.0
      distortion: [0.004, 0.001, -0.002, 0.0002]
    mount:
      parent: left
      parent_from_sensor:
        - [1.0, 0.0, 0.0, 0.125]
        - [0.0, 1.0, 0.0, 0.0]
        - [0.0, 0.0, 1.0, 0.0]
        - [0.0, 0.0, 0.0, 1.0]

  imu:
    kind: imu
    noise:
      gyroscope_noise_density: 0.00016
      gyroscope_random_walk: 2.0e-05
      accelerometer_noise_density: 0.002
      accelerometer_random_walk: 0.003
    mount:
      parent: base
      parent_from_sensor:
        - [1.0, 0.0, 0.0, 0.0]
        - [0.0, 1.0, 0.0, 0.0]
        - [0.0, 0.0, 1.0, 0.25]
        - [0.0, 0.0, 0.0, 1.0]

  roof:
    kind: lidar
# End of the rig.
