// What readers need to know about a convention.
#ifndef BORE_FRAMES_CONVENTION_H
#define BORE_FRAMES_CONVENTION_H

#include <boresight/frames.h>

// The row's first four numbers, as they are.
bore_quat bore_quat_of_row(const bore_pose_row *row, bore_rotation_form form);

// The first, but for the parts that the second names.
bore_pose_convention bore_convention_overridden(bore_pose_convention first,
                                                bore_pose_convention second);

#endif
