// Joining cameras that were fitted alone into a rig, through the views that they share.
#ifndef BORE_CALIB_CAMERAS_LINK_H
#define BORE_CALIB_CAMERAS_LINK_H

#include "calib/cameras/bundle.h"

typedef struct {
  size_t anchor;      // The first camera that a chain of shared views joins it to.
  bool is_ambiguous;  // Another numbering of its corners would fit as well, with another mount.
  size_t offered;     // How many of its views another camera saw too.
} bore_link;

// Finds the mounts, renumbers the corners of views that disagree with the others, and makes one
// bundle of all. A view that still disagrees gets a pose of its own.
bool bore_link_cameras(const bore_bundle *alone, size_t camera_count, bore_bundle *rig,
                       bore_link *links);

#endif
