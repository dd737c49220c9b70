// Poses that two surfaces' local shapes suggest.
#ifndef BORE_ALIGN_REGISTER_PROPOSE_H
#define BORE_ALIGN_REGISTER_PROPOSE_H

#include <boresight/cloud.h>

#include "cloud/surface.h"

typedef struct {
  double voxel_m;  // At which the surfaces were thinned.
  double feature_radius_m;
  bore_features features;
  size_t most_matches, most_poses;
} bore_proposal_options;

// Matches descriptors, and writes the poses on which most matches agree, the best supported first.
// Normals need to agree with their neighbours, but may face either way.
bool bore_propose_poses(bore_work *work, const bore_surface *source, const bore_surface *target,
                        const bore_proposal_options *options, bore_pose *poses, size_t *count);

#endif
