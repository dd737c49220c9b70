#include "calib/mount/covariance.h"

#include "base/sizes.h"
#include "math/mat6.h"

enum { SIZE = BORE_STEP_SIZE };

// The chance shape of the jackknife lengthens the distance to the truth by this factor, squared.
static const double CHANCE_SHAPE = 1.2;

// The degrees of freedom that go into how the noise differs between channels.
static const double UNEVEN_FREEDOM = 1;

// How many independent errors the fit takes up: about one for each parameter.
static const double TAKEN_UP = 18;

static void add_sums(bore_mount_sums *sum, double factor, const bore_mount_sums *part) {
  for (int i = 0; i < SIZE; i++) {
    sum->gradient[i] += factor * part->gradient[i];
    for (int j = 0; j < SIZE; j++) sum->information.m[i][j] += factor * part->information.m[i][j];
  }
}

void bore_mount_gather_evidence(const bore_loops *loops, const bore_mount_fit *fit,
                                bore_mount_evidence *evidence) {
  const size_t count = bore_min_size(loops->count, BORE_MOUNT_BLOCKS);
  evidence->block_count = count;
  evidence->all = (bore_mount_sums){0};
  for (size_t i = 0; i < count; i++) {
    const size_t first = i * loops->count / count, end = (i + 1) * loops->count / count;
    evidence->blocks[i] = bore_mount_sum(loops, first, end - first, fit);
    add_sums(&evidence->all, 1, &evidence->blocks[i]);
  }
}

static bore_mat6 mount_block(const bore_step_matrix *matrix) {
  bore_mat6 block;
  for (int i = 0; i < 36; i++) block.m[i / 6][i % 6] = matrix->m[i / 6][i % 6];
  return block;
}

// The scatter of the fit as each block is left out in turn (Kuensch, 1989). A part of the block's
// information stays, as it may be all that there is about some direction.
static bore_step_matrix jackknife(const bore_loops *loops, const bore_mount_fit *fit,
                                  const bore_mount_evidence *evidence) {
  const double left_out = 0.85;
  bore_step_matrix scatter = {0};
  for (size_t k = 0; k < evidence->block_count; k++) {
    bore_mount_sums rest = evidence->all, own = evidence->blocks[k];
    add_sums(&rest, -left_out, &own);
    add_sums(&own, -1 / (double)evidence->block_count, &evidence->all);
    double step[SIZE];
    bore_mount_solve(loops, fit, &rest.information, own.gradient, step);
    for (int i = 0; i < SIZE; i++) {
      for (int j = 0; j < SIZE; j++) scatter.m[i][j] += step[i] * step[j];
    }
  }
  return scatter;
}

// How many times a matrix exceeds the model, on average over the fixed directions.
static double mean_ratio(const bore_directions *directions, const bore_mat6 *model,
                         const bore_mat6 *matrix) {
  bore_mat6 inverse;
  if (directions->free_count == 6 || !bore_directions_invert(directions, model, &inverse)) return 0;
  double trace = 0;
  for (int i = 0; i < 36; i++) trace += inverse.m[i / 6][i % 6] * matrix->m[i / 6][i % 6];
  return trace / (double)(6 - directions->free_count);
}

// A motion shares its last pose's noise with the motion that starts there, which can double the
// variance. The jackknife shows that only where both lie in one block; this factor adds the rest.
static double for_shared_poses(const bore_loops *loops, size_t block_count, double excess) {
  const double across = fmin((double)(loops->span * block_count) / (double)loops->count, 0.5);
  const double correlation = fmin((excess - 1) / (1 - across), 1);
  return 1 + across * correlation / excess;
}

// The model takes the loops as independent. The jackknife does not, but a dozen blocks say little
// about six dimensions. So the model, grown to the jackknife's size, supplies half of the shape.
bore_mount_covariance bore_mount_covariance_of(const bore_loops *loops, const bore_mount_fit *fit,
                                               const bore_mount_evidence *evidence) {
  const bore_step_matrix inverse = bore_mount_invert(loops, fit, &evidence->all.information);
  const bore_step_matrix moves = jackknife(loops, fit, evidence);
  const bore_mat6 model = mount_block(&inverse);
  const bore_mat6 scatter = mount_block(&moves);
  const double excess = fmax(mean_ratio(&fit->directions, &model, &scatter), 1);

  // Errors last for about `excess` loops. In a short recording they outlast a block, and the fit
  // takes up much of them.
  const double lasting = fmin(fmax(excess - 2, 0) / (double)loops->count, 0.1);
  const double growth = BORE_MOUNT_WEIGHTING * (1 + TAKEN_UP * lasting) *
                        for_shared_poses(loops, evidence->block_count, excess);

  // The more that errors last, the more it all rests on the blocks, which are few.
  const double for_sigmas = bore_few_residuals_factor(fmax(fit->noise_freedom - UNEVEN_FREEDOM, 1));
  const double for_blocks =
      bore_few_residuals_factor((double)evidence->block_count / (1 - 1 / excess + 1e-9));
  const double widening = growth * fmax(CHANCE_SHAPE * for_sigmas, for_blocks);
  bore_mount_covariance covariance = {0};
  bore_mat6_add(&covariance.mount, widening * excess / 2, &model);
  bore_mat6_add(&covariance.mount, widening / 2, &scatter);

  const double for_one = growth * CHANCE_SHAPE * sqrt(for_sigmas);
  for (int i = 0; i < SIZE; i++) {
    covariance.sigmas[i] = sqrt(for_one * fmax(inverse.m[i][i], moves.m[i][i]));
  }
  bore_mount_solve(loops, fit, &evidence->all.information, evidence->all.gradient, covariance.step);
  return covariance;
}
