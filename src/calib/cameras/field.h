// A lens's field is all of the image that it may light. A polynomial that fits the corners can
// still fold back beyond them, within that field; this keeps it from doing so.
#ifndef BORE_CALIB_CAMERAS_FIELD_H
#define BORE_CALIB_CAMERAS_FIELD_H

#include <boresight/camera.h>

// The field ends at the image's corners, or else a little beyond a half space and beyond
// `seen_rad`, the widest angle of any board's corner: a fisheye's circle need not fill the image.

// bore_camera_prepare(), with a valid region that ends there at the latest. False if that fails.
bool bore_field_prepare(bore_camera *lens, double seen_rad);

// Whether the valid region of a prepared lens holds all of its field.
bool bore_field_is_covered(const bore_camera *lens, double seen_rad);

// Whether a lens of a fit would fail either.
bool bore_field_folds(const bore_camera *lens, double seen_rad);

// An angle by which a lens should have reached the field's end, if its image goes on growing beyond
// the corners seen much as it does there.
double bore_field_end_rad(const bore_camera *lens, double seen_rad);

// A residual that is zero for a lens that does not fold, and about 1 for one that just does.
typedef struct {
  double value;
  double by_intrinsics[BORE_MAX_INTRINSICS];
} bore_fold_guard;

enum { BORE_MAX_FOLD_GUARDS = 13 };

// Writes those that are not zero, and returns how many. They ask that the image's radius keeps
// growing between the two angles, and that it reaches the field's end.
size_t bore_field_guards(const bore_camera *lens, double seen_rad, double end_rad,
                         bore_fold_guard guards[BORE_MAX_FOLD_GUARDS]);

#endif
