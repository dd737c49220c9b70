// The errors that sensors have beyond those that they state, as many objects show them.
#ifndef BORE_FUSE_EXCESS_H
#define BORE_FUSE_EXCESS_H

#include <boresight/combine.h>

// The rows of each object and of each sensor, as chains that end at the count of rows.
typedef struct {
  size_t *first, *next;
} bore_row_chains;

// A mount that has moved gives an offset that is linear in the position.
typedef struct {
  bool is_found;
  bore_vec3 centre_m, offset_m;
  bore_mat3 offset_by_position;
  double usual_offset_m;  // Its root mean square.
  double variance_ratio;  // Of the scatter about that, to the stated one; 1 or more.
} bore_excess;

// Compares a sample of one sensor's rows with what the others say of their objects.
bore_excess bore_find_excess(const bore_estimates *rows, bore_row_chains by_object,
                             bore_row_chains by_sensor, size_t sensor);

// Either side of a disagreement may be the wrong one, so the estimate only becomes less sure.
void bore_add_excess(const bore_excess *excess, bore_position *estimate);

#endif
