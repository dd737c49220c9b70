// Looks for reasons not to believe a fitted pose.
#ifndef BORE_POSE_DIAGNOSE_H
#define BORE_POSE_DIAGNOSE_H

#include "pose/fit.h"
#include "pose/search.h"

// Three rows that have weight and span a wide triangle, among one or more.
void bore_widest_triple(const bore_pixel_rows *rows, uint32_t triple[3]);

// Whether the inliers, of which `core` is a sample, are a line and a few wrong rows that the free
// turn about it has caught.
bool bore_find_lucky_line(const bore_pose_fit *fit, const bore_pixel_rows *core,
                          const bore_pose_sample *sample, bore_shape *line);

// BORE_INCONSISTENT, with the likely cause, if the fit is chance or something else fits better.
// Otherwise leaves the reason alone.
bore_status bore_pose_diagnose(const bore_pose_fit *fit, const bore_pose_sample *sample,
                               size_t usable_rows, bore_reason *reason);

#endif
