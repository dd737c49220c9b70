// Points in space, drawn from three sides.
#ifndef BORE_REPORT_VIEWS_H
#define BORE_REPORT_VIEWS_H

#include <boresight/solve.h>

#include "base/arena.h"
#include "report/page.h"

// Finite points of one colour.
typedef struct {
  const bore_vec3 *points;
  size_t count;
  bore_ink ink;
  bool stands_out;  // In large dots, however many points the others have.
} bore_layer;

typedef struct {
  bore_vec3 low, high;
} bore_bounds;

// A box around the layers that far outliers do not widen. It always has a size.
bore_bounds bore_bounds_of(const bore_layer *layers, size_t count, bore_arena *arena);

// A row of three plots. With an `uncertainty`, its free directions are drawn in red.
void bore_page_views(bore_page *page, const bore_layer *layers, size_t count, bore_bounds bounds,
                     const bore_pose_uncertainty *uncertainty, bore_arena *arena);

typedef struct {
  const char *name;
  bore_pose world_from_frame;  // Finite.
} bore_frame;

// The same three plots of named frames among some points. Their axes are red, green and blue.
void bore_page_frames(bore_page *page, const bore_frame *frames, size_t count, bore_layer points,
                      bore_arena *arena);

#endif
