// Errors of mounts and clocks that the rig does not state. Each would leave its own trace in the
// innovations, and those are searched for the traces (Willsky and Jones, 1976).
#ifndef BORE_FUSE_MISPLACEMENT_H
#define BORE_FUSE_MISPLACEMENT_H

#include "base/arena.h"
#include "fuse/stage.h"
#include "fuse/timeline.h"

// Normal equations in the placement errors of each stream, which count in presumed sigmas.
typedef struct {
  size_t size;
  double *normal, *pull;  // The first has only its lower triangle.
  bore_columns effects;   // Of each, on the filter's errors.
  bore_vec3
      imu_turn_rad;  // The filter has it already, so it is added to what the innovations show.
} bore_traces;

// With room for the timeline's streams.
bore_traces bore_traces_start(bore_arena *arena, const bore_timeline *timeline);

// The reader of a journal.
void bore_traces_add(void *traces, bore_stage *stages, size_t count);

// Adds the errors that stand out to the streams' doubts, and notes their sizes in their health.
void bore_traces_conclude(bore_traces *traces, bore_arena *arena, bore_timeline *timeline);

#endif
