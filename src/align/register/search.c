#include "align/register/search.h"

#include "align/register/icp.h"
#include "align/register/propose.h"
#include "base/sizes.h"
#include "math/pose.h"

enum { FINALISTS = 4, MOST_TRIED = 64 };

typedef struct {
  double voxel_in_scales;
  size_t matches, tried;
} plan;

// A trial fits a pose on this many probes, for at most this many rounds.
typedef struct {
  bore_witness source, target;
  int rounds;
} trial;

double bore_poses_apart_m(const bore_job *job, bore_pose a, bore_pose b) {
  enum { SAMPLES = 32 };
  const bore_tree *tree = &bore_scan_surface(job->source)->tree;
  double square_sum = 0;
  for (size_t i = 0; i < SAMPLES; i++) {
    const bore_vec3 point = bore_block_at(tree->leaves, i * tree->count / SAMPLES);
    const bore_vec3 apart = bore_subtract(bore_transform(&a, point), bore_transform(&b, point));
    square_sum += bore_dot(apart, apart);
  }
  return sqrt(square_sum / SAMPLES);
}

static bool run_trial(bore_work *work, const bore_job *job, const trial *test,
                      bore_candidate *candidate) {
  const bore_icp_stage stage = {
      .reach_m = 3 * job->scale_m,
      .scale_m = 1.5 * job->scale_m,
      .settled_m = 0.1 * job->scale_m,
      .max_rounds = test->rounds,
  };
  // The smaller scan's probes land on the larger one more often than the other way round.
  const bool swapped = test->source.surface->tree.count > test->target.surface->tree.count;
  const bore_witness *small = swapped ? &test->target : &test->source;
  const bore_witness *large = swapped ? &test->source : &test->target;
  bore_pose pose = candidate->target_from_source;
  if (swapped) pose = bore_pose_inverse(pose);
  bore_evidence evidence;
  if (!bore_icp_probes(work, small->probes, large->surface, stage, &pose) ||
      !bore_weigh(work, small, large, pose, job->scale_m, &evidence)) {
    return false;
  }
  *candidate = (bore_candidate){swapped ? bore_pose_inverse(pose) : pose, evidence.score};
  return true;
}

// Sorts the candidates, best first, and keeps up to `most` that are far from all better ones.
static size_t keep_distinct(const bore_job *job, bore_candidate *candidates, size_t count,
                            size_t most) {
  size_t kept = 0;
  for (; kept < most && kept < count; kept++) {
    for (size_t i = kept + 1; i < count; i++) {
      if (candidates[i].score <= candidates[kept].score) continue;
      const bore_candidate better = candidates[i];
      candidates[i] = candidates[kept];
      candidates[kept] = better;
    }
    for (size_t i = count - 1; i > kept; i--) {
      const double apart_m = bore_poses_apart_m(job, candidates[i].target_from_source,
                                                candidates[kept].target_from_source);
      if (apart_m < 6 * job->scale_m) candidates[i] = candidates[--count];
    }
  }
  return kept;
}

static bool hold_round(bore_work *work, const bore_job *job, const bore_surface outlines[2],
                       size_t probes, int rounds, bore_candidate *candidates, size_t count) {
  trial test = {.rounds = rounds};
  if (!bore_witness_init(work, job->source, outlines, probes, &test.source) ||
      !bore_witness_init(work, job->target, outlines + 1, probes, &test.target)) {
    return false;
  }
  for (size_t i = 0; i < count; i++) {
    if (!run_trial(work, job, &test, candidates + i)) return false;
  }
  return true;
}

static bool search(bore_work *work, const bore_job *job, plan effort, bore_found *found) {
  const double voxel_m = effort.voxel_in_scales * job->scale_m, normal_radius_m = 2.5 * voxel_m;
  bore_surface outlines[2];
  if (!bore_scan_coarsen(work, job->source, voxel_m, normal_radius_m, outlines) ||
      !bore_scan_coarsen(work, job->target, voxel_m, normal_radius_m, outlines + 1)) {
    return false;
  }
  const bore_proposal_options options = {voxel_m, job->features, effort.matches, effort.tried};
  bore_pose poses[MOST_TRIED];
  size_t count = 0;
  if (!bore_propose_poses(work, outlines, outlines + 1, &options, poses, &count)) return false;

  // The guess competes too, so that scans that are aligned already stay so.
  bore_candidate candidates[MOST_TRIED + 1];
  for (size_t i = 0; i < count; i++) candidates[i].target_from_source = poses[i];
  candidates[count++].target_from_source = job->guess;
  if (!hold_round(work, job, outlines, 384, 4, candidates, count)) return false;
  count = keep_distinct(job, candidates, count, FINALISTS);
  while (count > 1 && candidates[count - 1].score < 0.25 * candidates[0].score) count--;
  if (count > 1) {
    if (!hold_round(work, job, outlines, 1024, 10, candidates, count)) return false;
    count = keep_distinct(job, candidates, count, 2);
  }
  *found = (bore_found){candidates[0], count > 1 ? candidates[1] : (bore_candidate){.score = 0}};
  return true;
}

bool bore_search_poses(bore_work *work, const bore_job *job, bore_search_effort effort,
                       bore_found *found) {
  const plan PLANS[] = {
      [BORE_SEARCH_QUICK] = {1, 2000, 16}, [BORE_SEARCH_THOROUGH] = {0.7, 5000, 48}};
  const bore_arena_mark scratch = work->arena->top;
  const bool done = search(work, job, PLANS[effort], found);
  bore_arena_rewind(work->arena, scratch);
  return done;
}
