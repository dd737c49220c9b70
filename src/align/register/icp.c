#include "align/register/icp.h"

#include "math/mat6.h"
#include "math/pose.h"
#include "solve/minimize.h"

enum { LEAST_PAIRS = 6 };

// A step has one number for each direction that is not free.
typedef struct {
  const bore_work *work;
  const bore_pairing *pairing;
  double scale_m;
  bore_directions directions;
} pair_fit;

static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  const pair_fit *fit = context;
  const bore_pair_sums sums =
      bore_pairing_sum(fit->work, fit->pairing, *(const bore_pose *)state, fit->scale_m);
  const bore_mat6 information = bore_mat6_sandwich(&fit->directions.motions, &sums.information);
  double gradient[6];
  bore_mat6_apply(&fit->directions.motions, sums.gradient, gradient);

  const size_t first = fit->directions.free_count, n = 6 - first;
  equations->cost = sums.cost;
  for (size_t i = 0; i < n; i++) {
    equations->gradient[i] = gradient[first + i];
    for (size_t j = 0; j < n; j++) {
      equations->information[i * n + j] = information.m[first + i][first + j];
    }
  }
}

static void retract(void *context, const void *state, const double *step, void *moved) {
  const pair_fit *fit = context;
  const size_t first = fit->directions.free_count;
  double motion[6] = {0};
  for (size_t i = first; i < 6; i++) {
    for (int k = 0; k < 6; k++) motion[k] += step[i - first] * fit->directions.motions.m[i][k];
  }
  *(bore_pose *)moved = bore_pose_moved(*(const bore_pose *)state, motion, fit->pairing->centre_m);
}

bool bore_icp(bore_work *work, bore_pairing *pairing, bore_icp_stage stage,
              bore_pose *target_from_source) {
  for (int round = 0; round < stage.max_rounds; round++) {
    bore_pairing_update(work, pairing, *target_from_source, stage.reach_m);
    if (pairing->count < LEAST_PAIRS) break;
    if (stage.held) pairing->centre_m = stage.held->pivot_m;

    pair_fit fit = {work, pairing, stage.scale_m,
                    stage.held ? *stage.held : bore_directions_all_fixed(pairing->centre_m, 1)};
    const bore_problem problem = {
        .size = 6 - fit.directions.free_count,
        .state_bytes = sizeof(bore_pose),
        .context = &fit,
        .linearize = linearize,
        .retract = retract,
        .max_steps = 3,
        .least_gain = 1e-3,
    };
    const bore_pose before = *target_from_source;
    if (!bore_minimize(&problem, work->arena, target_from_source)) return false;
    if (!bore_work_continues(work)) return false;

    double motion[6];
    bore_pose_motion(before, *target_from_source, pairing->centre_m, motion);
    if (bore_motion_size(motion, pairing->radius_m) < stage.settled_m) break;
  }
  return true;
}

bool bore_icp_probes(bore_work *work, bore_probes source, const bore_surface *target,
                     bore_icp_stage stage, bore_pose *target_from_source) {
  const bore_arena_mark scratch = work->arena->top;
  bore_pairing pairing;
  if (!bore_pairing_init(work, source, target, BORE_REGISTER_GICP, &pairing)) return false;
  pairing.distrusts_roughness = true;
  const bool done = bore_icp(work, &pairing, stage, target_from_source);
  bore_arena_rewind(work->arena, scratch);
  return done;
}
