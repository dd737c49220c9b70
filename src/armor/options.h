// A check that options and frames share.
#ifndef BORE_ARMOR_OPTIONS_H
#define BORE_ARMOR_OPTIONS_H

#include <boresight/armor.h>

// Whether a pose is finite, with a rotation that is one up to the rounding of a file.
bool bore_is_rigid(const bore_pose *pose);

#endif
