// Descriptors for matching, which do not depend on the side that the normals face. That side is
// unknown in a map or a moved scan, and a wrong guess would spoil every match.
#ifndef BORE_CLOUD_UNSIGNED_FEATURES_H
#define BORE_CLOUD_UNSIGNED_FEATURES_H

#include "cloud/match.h"
#include "cloud/surface.h"

bool bore_unsigned_features(bore_work *work, const bore_surface *surface, bore_features kind,
                            double radius_m, bore_descriptors *descriptors);

#endif
