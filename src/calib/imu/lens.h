// What a camera's corners say of its lens and its board, with no help from the IMU.
#ifndef BORE_CALIB_IMU_LENS_H
#define BORE_CALIB_IMU_LENS_H

#include "calib/imu/sighted.h"

typedef enum {
  BORE_OF_BOARD,
  BORE_OF_FOCAL,
  BORE_OF_CX,
  BORE_OF_CY,
  BORE_LENS_PARTS
} bore_lens_part;

// The change of one part that would fit the corners best.
typedef struct {
  bore_lens_change change;
  double sigmas;  // How far it is from none.
} bore_lens_finding;

typedef struct {
  bore_lens_finding parts[BORE_LENS_PARTS];
} bore_lens_test;

// The answer that rests on such a change is a rival, and is put two sigmas away. This is the share
// of its square that a covariance takes.
static const double BORE_RIVAL_SHARE = 0.25;

static inline bool bore_is_beyond_chance(const bore_lens_finding *found) {
  return found->sigmas > 2.5;
}

// Enters the change of fx, fy, cx or cy, which `index` counts.
void bore_note_lens_change(bore_lens_test *test, size_t index, double change_px, double sigma_px);

// The state, which must be the one last looked at, serves only to undo a rolling shutter. Views
// that cannot tell find no change. False if out of memory.
bool bore_test_lens(const bore_work *work, const bore_motion_model *model,
                    const bore_motion_state *state, size_t sensor, bore_lens_test *test);

// Refuses a lens that is too wrong for a wider covariance to serve.
bore_status bore_judge_lens(const bore_camera *camera, const bore_lens_test *test,
                            bore_reason *reason);

#endif
