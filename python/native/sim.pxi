# Simulated sensors.

cdef dict SCENES = {"room": BORE_SCENE_ROOM, "street": BORE_SCENE_STREET, "plane": BORE_SCENE_PLANE,
                    "corridor": BORE_SCENE_CORRIDOR, "tunnel": BORE_SCENE_TUNNEL}
cdef dict SENSORS = {"lidar": BORE_SCANNER_LIDAR, "depth": BORE_SCANNER_DEPTH_CAMERA}


cdef object _simulate(scene, sensor, points, noise_m, seed, outliers):
    """Scans if there is no share of outliers, and else matches."""
    cdef bore_scene place = bore_scene(
        kind=<bore_scene_kind>_choice(scene, "scene", SCENES),
        seed=_whole(seed, "seed", 0, 2**64 - 1))
    cdef bore_scanner scanner = bore_scanner(
        kind=<bore_scanner_kind>_choice(sensor, "sensor", SENSORS),
        rays=_whole(points, "points", 10, 100_000_000), noise_m=_number(noise_m, "noise_m"))
    if not 0 <= scanner.noise_m < INFINITY:
        raise ValueError(f"noise_m is {noise_m}; give a length from zero up, in metres")
    cdef bint paired = outliers is not None
    cdef double wrong_share = outliers or 0
    cdef bore_scan_pair pair
    with nogil:
        if paired:
            status = bore_sim_matches(place, scanner, wrong_share, place.seed, &pair)
        else:
            status = bore_sim_scan_pair(place, scanner, place.seed, &pair)
    if status != BORE_OK:
        raise MemoryError("out of memory; lower points")
    try:
        return SimulatedPair(_copy_doubles(pair.source.points.data, pair.source.points.count, 3),
                             _copy_doubles(pair.target.points.data, pair.target.points.count, 3),
                             _pose_matrix(pair.target_from_source))
    finally:
        bore_scan_pair_free(&pair)


def simulate_scans(scene="room", *, sensor="lidar", points=30000, noise_m=0.01, seed=1):
    """Two scans for register(), each in its sensor's frame, and the true target_from_source.

    scene: "room" or "street"; or "plane", "corridor" or "tunnel", which leave directions free.
    sensor: "lidar", which spins, or "depth", a camera.
    points: rays for each scan. One that meets nothing gives no point.
    noise_m: the standard deviation along each ray.
    seed: chooses the scene's layout, the poses and the noise.
    """
    return _simulate(scene, sensor, points, noise_m, seed, None)


def simulate_matches(scene="room", *, outliers=0.3, sensor="lidar", points=30000, noise_m=0.01,
                     seed=1):
    """Paired points for align(), with noise on every coordinate, and the true target_from_source.

    outliers is the share of wrong pairs. The other arguments are those of simulate_scans().
    """
    if not 0 <= _number(outliers, "outliers") <= 1:
        raise ValueError(f"outliers is {outliers}; give a share between 0 and 1")
    return _simulate(scene, sensor, points, noise_m, seed, outliers)
