# Thinning, normals, neighbours and descriptors.

cdef dict FEATURES = {"fpfh": BORE_FEATURES_FPFH, "shot": BORE_FEATURES_SHOT}


def thin_indices(cloud, voxel_m, *, threads=None):
    """The rows that thin() keeps, ascending."""
    array = _some_points(cloud, "cloud")
    cdef bore_points points = _points_in(array)
    cdef double side_m = _length(voxel_m, "voxel_m")
    kept = _empty(cnp.NPY_INTP, points.count)
    cdef size_t count = 0
    cdef bore_reason reason
    call = _begin(threads)
    with nogil:
        status = bore_cloud_thin(points, side_m, &call.compute, <size_t *>cnp.PyArray_DATA(kept),
                                 &count, &reason)
    call.finish(status, &reason)
    return kept[:count].copy()


def thin(cloud, voxel_m, *, threads=None):
    """A Cloud with one point, and its fields, for each cube of side voxel_m.

    The point is the cloud's own that lies nearest to the cube's centroid. NaN and (0, 0, 0) go.
    """
    whole = _as_cloud(cloud, "cloud")
    return whole[thin_indices(whole, voxel_m, threads=threads)]


def estimate_normals(cloud, radius_m=None, *, threads=None):
    """A unit normal and a roughness for each point, from its neighbours within radius_m.

    Where the ten nearest reach further, and without a radius, those count. The normals face the
    cloud's viewpoint_m, or else the origin. Rows of NaN and (0, 0, 0) give NaN.
    """
    cdef bore_cloud scan
    array = _view_scan(cloud, "cloud", &scan)
    cdef double reach_m = _length_or_zero(radius_m, "radius_m")
    normals = _empty(cnp.NPY_FLOAT32, len(array), 3)
    roughness = _empty(cnp.NPY_FLOAT32, len(array))
    cdef bore_reason reason
    call = _begin(threads)
    with nogil:
        status = bore_cloud_normals(scan.points, reach_m, scan.viewpoint_m, &call.compute,
                                    <float *>cnp.PyArray_DATA(normals),
                                    <float *>cnp.PyArray_DATA(roughness), &reason)
    call.finish(status, &reason)
    return Normals(normals, roughness)


def nearest(cloud, queries, k=1, *, max_distance_m=None, threads=None):
    """The k points of the cloud that are nearest to each query, exactly, and the nearest first.

    Where there are fewer within max_distance_m, the row ends in infinite distances and in the index
    len(cloud), which no lookup takes for a point.
    """
    cloud_array, query_array = _some_points(cloud, "cloud"), _some_points(queries, "queries")
    cdef bore_points points = _points_in(cloud_array), places = _points_in(query_array)
    cdef double reach_m = _length_or_zero(max_distance_m, "max_distance_m") or INFINITY
    cdef bore_neighbours found
    found.k = _whole(k, "k", 1, BORE_MAX_NEIGHBOURS)
    indices = _empty(cnp.NPY_INTP, places.count, found.k)
    distances_m = _empty(cnp.NPY_FLOAT64, places.count, found.k)
    found.indices = <size_t *>cnp.PyArray_DATA(indices)
    found.distances_m = <double *>cnp.PyArray_DATA(distances_m)
    cdef bore_reason reason
    call = _begin(threads)
    with nogil:
        status = bore_cloud_nearest(points, places, reach_m, &call.compute, found, &reason)
    call.finish(status, &reason)
    indices[indices < 0] = points.count
    return Neighbours(indices, distances_m)


def describe(cloud, normals, radius_m, *, features="fpfh", threads=None):
    """A row for the shape within radius_m of each point: 33 values for "fpfh", 352 for "shot".

    The signs of the normals matter. A row is all zeros where the point or its normal is missing, or
    where it has too few neighbours.
    """
    cloud_array, normal_array = _some_points(cloud, "cloud"), _some_points(normals, "normals")
    cdef bore_points points = _points_in(cloud_array), directions = _points_in(normal_array)
    cdef double reach_m = _length(radius_m, "radius_m")
    cdef bore_features kind = <bore_features>_choice(features, "features", FEATURES)
    rows = _empty(cnp.NPY_FLOAT32, points.count,
                  BORE_FPFH_SIZE if kind == BORE_FEATURES_FPFH else BORE_SHOT_SIZE)
    cdef bore_reason reason
    call = _begin(threads)
    with nogil:
        status = bore_cloud_describe(points, directions, kind, reach_m, &call.compute,
                                     <float *>cnp.PyArray_DATA(rows), &reason)
    call.finish(status, &reason)
    return rows
