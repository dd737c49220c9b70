#include "align/register/search.h"

#include "align/register/evidence.h"
#include "align/register/icp.h"
#include "align/register/propose.h"
#include "base/sizes.h"
#include "math/pose.h"

enum { FINALISTS = 4, MOST_TRIED = 64 };

typedef struct {
  double voxel_in_scales;
  size_t matches, tried;
} plan;

static const plan PLANS[] = {
    [BORE_SEARCH_QUICK] = {.voxel_in_scales = 1, .matches = 2000, .tried = 24},
    [BORE_SEARCH_THOROUGH] = {.voxel_in_scales = 0.7, .matches = 5000, .tried = MOST_TRIED},
};

// Each candidate is fitted and weighed on this many probes, with at most this many rounds of ICP.
typedef struct {
  size_t probes;
  int rounds;
} heat;

static const heat FIRST_HEAT = {384, 4}, FINAL_HEAT = {1024, 10};

typedef struct {
  const bore_job *job;
  bore_witness small, large;  // The smaller scan's probes land on the other more often.
  bool is_source_small;
  int rounds;
  bore_candidate *candidates;
} trials;

static bool run_trial(bore_work *work, void *context, size_t index) {
  const trials *all = context;
  bore_candidate *candidate = all->candidates + index;
  const double scale_m = all->job->scale_m;
  const bore_icp_stage stage = {
      .reach_m = 3 * scale_m,
      .scale_m = 1.5 * scale_m,
      .settled_m = 0.1 * scale_m,
      .max_rounds = all->rounds,
  };
  const bore_pose start = candidate->target_from_source;
  bore_pose large_from_small = all->is_source_small ? start : bore_pose_inverse(start);
  bore_evidence evidence;
  if (!bore_icp_probes(work, all->small.probes, all->large.surface, stage, &large_from_small) ||
      !bore_weigh(work, &all->small, &all->large, large_from_small, scale_m, &evidence)) {
    return false;
  }
  candidate->target_from_source =
      all->is_source_small ? large_from_small : bore_pose_inverse(large_from_small);
  candidate->score = evidence.score / (evidence.misfit + 0.05);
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
    const bore_pose best = candidates[kept].target_from_source;
    for (size_t i = count - 1; i > kept; i--) {
      if (bore_same_pose(job, candidates[i].target_from_source, best))
        candidates[i] = candidates[--count];
    }
  }
  return kept;
}

static bool hold_heat(bore_work *work, const bore_job *job, const bore_surface outlines[2],
                      heat effort, bore_candidate *candidates, size_t count) {
  bore_witness source, target;
  if (!bore_witness_init(work, job->source, outlines, effort.probes, &source) ||
      !bore_witness_init(work, job->target, outlines + 1, effort.probes, &target)) {
    return false;
  }
  trials all = outlines[0].tree.count <= outlines[1].tree.count
                   ? (trials){job, source, target, true, effort.rounds, candidates}
                   : (trials){job, target, source, false, effort.rounds, candidates};
  return bore_work_each(work, count, 2 * bore_pairing_bytes(effort.probes), run_trial, &all);
}

static bool search(bore_work *work, const bore_job *job, plan effort, bore_found *found) {
  const double voxel_m = effort.voxel_in_scales * job->scale_m;
  const double normal_radius_m = 2.5 * voxel_m, feature_radius_m = 5 * job->scale_m;
  bore_surface outlines[2];
  if (!bore_scan_coarsen(work, job->source, voxel_m, normal_radius_m, outlines) ||
      !bore_scan_coarsen(work, job->target, voxel_m, normal_radius_m, outlines + 1)) {
    return false;
  }
  const bore_proposal_options options = {voxel_m, feature_radius_m, job->features, effort.matches,
                                         effort.tried};
  bore_pose poses[MOST_TRIED];
  size_t count = 0;
  if (!bore_propose_poses(work, outlines, outlines + 1, &options, poses, &count)) return false;

  // The guess competes too, so that scans that are aligned already stay so.
  bore_candidate candidates[MOST_TRIED + 1];
  for (size_t i = 0; i < count; i++) candidates[i].target_from_source = poses[i];
  candidates[count++].target_from_source = job->guess;
  if (!hold_heat(work, job, outlines, FIRST_HEAT, candidates, count)) return false;

  // Only poses that come anywhere near the best go on to the final.
  count = keep_distinct(job, candidates, count, FINALISTS);
  while (count > 1 && candidates[count - 1].score < candidates[0].score / 4) count--;
  if (count > 1) {
    if (!hold_heat(work, job, outlines, FINAL_HEAT, candidates, count)) return false;
    count = keep_distinct(job, candidates, count, 2);
  }
  *found = (bore_found){candidates[0], count > 1 ? candidates[1] : (bore_candidate){.score = 0}};
  return true;
}

bool bore_search_poses(bore_work *work, const bore_job *job, bore_search_effort effort,
                       bore_found *found) {
  const bore_arena_mark scratch = work->arena->top;
  const bool done = search(work, job, PLANS[effort], found);
  bore_arena_rewind(work->arena, scratch);
  return done;
}

bool bore_choose_pose(bore_work *work, const bore_job *job, bore_pose a, bore_pose b,
                      bore_pose *better) {
  const bore_arena_mark scratch = work->arena->top;
  const bore_surface surfaces[] = {*bore_scan_surface(job->source),
                                   *bore_scan_surface(job->target)};
  bore_candidate both[] = {{a, 0}, {b, 0}};
  if (!hold_heat(work, job, surfaces, FIRST_HEAT, both, 2)) return false;
  *better = both[both[1].score > both[0].score].target_from_source;
  bore_arena_rewind(work->arena, scratch);
  return true;
}
