// Points with the pixels where one camera saw them, and the passes over them.
#ifndef BORE_POSE_ROWS_H
#define BORE_POSE_ROWS_H

#include <boresight/multiview.h>

#include "base/simd.h"
#include "base/work.h"
#include "solve/minimize.h"

// The normal equations of the weighted residuals, for the motions of math/pose.h.
typedef struct {
  double misfit;  // NaN if a row that has weight is out of sight.
  double gradient[6];
  bore_mat6 information;  // The lower triangle.
} bore_pixel_sums;

// The run of rows that one camera of a rig saw. It begins at a whole vector.
typedef struct {
  const bore_placed_camera *camera;
  size_t begin, count;
} bore_pixel_part;

// Stored by column, and padded to whole vectors. A row whose `u` is NaN takes no part.
typedef struct {
  bore_work *work;
  const bore_camera *camera;
  size_t count;
  double *x, *y, *z, *u, *v;
  double *squares;  // Of each row's distance in pixels, as last measured. INFINITY out of sight.
  double *weights;  // 0 for an outlier.
  bore_pixel_sums *partial_sums;
  const bore_pixel_part *parts;  // If there are any, `camera` is a rig's first, and poses are its.
  size_t part_count;
} bore_pixel_rows;

// Sums over the rows within a threshold, with their weights w and squares s.
typedef struct {
  double count;
  double changes;  // Rows that joined or left.
  double squares;
  double slope;  // Of w^2. For Cauchy's weights, that is how fast the rows' pull grows.
  double pull;   // Of w^2 s.
} bore_pixel_tally;

// Makes room for rows that have a weight of 1.
bool bore_pixel_rows_init(bore_work *work, const bore_camera *camera, size_t count,
                          bore_pixel_rows *rows);

// Copies at most `limit` of the rows that have weight, chosen at random, or of those that have none
// and lie beyond `fringe_px` if that is positive.
bool bore_pixel_rows_pick(const bore_pixel_rows *rows, size_t limit, double fringe_px,
                          bore_pixel_rows *picked);

// A view of one camera's rows.
bore_pixel_rows bore_pixel_rows_of_part(const bore_pixel_rows *rows, size_t part);

const bore_pixel_part *bore_part_of_row(const bore_pixel_rows *rows, size_t row);

static inline bore_vec3 bore_row_point(const bore_pixel_rows *rows, size_t row) {
  return (bore_vec3){rows->x[row], rows->y[row], rows->z[row]};
}

static inline bore_vec2 bore_row_pixel(const bore_pixel_rows *rows, size_t row) {
  return (bore_vec2){rows->u[row], rows->v[row]};
}

static inline void bore_row_set(const bore_pixel_rows *rows, size_t row, bore_vec3 point_m,
                                bore_vec2 pixel) {
  rows->x[row] = point_m.x;
  rows->y[row] = point_m.y;
  rows->z[row] = point_m.z;
  rows->u[row] = pixel.x;
  rows->v[row] = pixel.y;
}

// What passes for one pixel in the limits of this module. It is less than 1 for a camera whose
// coordinates are not really pixels, such as one with a focal length of 1.
static inline double bore_usual_pixel(const bore_camera *camera) {
  return camera->fx < 100 ? camera->fx / 500 : 1;
}

// Writes the squares, and counts those below `radius_px`.
size_t bore_pixel_rows_measure(const bore_pixel_rows *rows, const bore_pose *camera_from_object,
                               double radius_px);

// Writes the weights from the squares: 1 / (1 + square / scale^2) below the threshold, 0 beyond.
bore_pixel_tally bore_pixel_rows_weigh(const bore_pixel_rows *rows, double threshold_px,
                                       double scale_px);

// Motions turn about `pivot_m`, a point of the object.
typedef struct {
  const bore_pixel_rows *rows;
  bore_vec3 pivot_m;
} bore_reprojection;

bore_pixel_sums bore_reprojection_sums(const bore_reprojection *reprojection,
                                       const bore_pose *camera_from_object);

// The share of one camera of a rig in those sums.
bore_pixel_sums bore_reprojection_part_sums(const bore_reprojection *reprojection, size_t part,
                                            const bore_pose *first_from_object);

// Its state is a camera_from_object.
bore_problem bore_reprojection_problem(bore_reprojection *reprojection);

// Minimizes the weighted squares. False if out of memory.
bool bore_reprojection_refine(bore_reprojection reprojection, bore_pose *camera_from_object);

BORE_DECLARE_KERNEL(size_t, bore_measure_pixels,
                    (const bore_pixel_rows *rows, const bore_pose *pose, double limit));
BORE_DECLARE_KERNEL(bore_pixel_tally, bore_weigh_pixels,
                    (const bore_pixel_rows *rows, double limit, double softness));
BORE_DECLARE_KERNEL(void, bore_sum_pixels,
                    (const bore_reprojection *reprojection, const bore_pose *pose, bore_chunk chunk,
                     bore_pixel_sums *sums));

#endif
