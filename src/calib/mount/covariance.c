#include "calib/mount/covariance.h"

#include "base/sizes.h"
#include "math/mat6.h"

enum { SIZE = BORE_STEP_SIZE, FEWEST_CHAINS = 5 };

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

static void add_link(const bore_loops *loops, const bore_loop *loop, const bore_mount_fit *fit,
                     double gradient[SIZE]) {
  bore_loop_rows rows;
  const double square = bore_loop_linearize(loops, loop, &fit->state, &fit->noise, &rows);
  const double weight = bore_loop_weight(square);
  for (int i = 0; i < SIZE; i++) {
    for (int k = 0; k < 6; k++) gradient[i] += weight * rows.by_step[i][k] * rows.gap[k];
  }
}

void bore_mount_gather_evidence(const bore_loops *loops, const bore_mount_fit *fit,
                                bore_mount_evidence *evidence) {
  const size_t count = bore_min_size(loops->count, BORE_MOUNT_BLOCKS);
  const size_t chains =
      loops->span < FEWEST_CHAINS ? 0 : bore_min_size(loops->span, BORE_MOUNT_CHAINS);
  *evidence = (bore_mount_evidence){.block_count = count, .chain_count = chains};
  for (size_t i = 0; i < count; i++) {
    const size_t first = i * loops->count / count, end = (i + 1) * loops->count / count;
    evidence->blocks[i] = bore_mount_sum(loops, first, end - first, fit);
    add_sums(&evidence->all, 1, &evidence->blocks[i]);
    for (const bore_loop *loop = loops->at + first; chains > 0 && loop < loops->at + end; loop++) {
      add_link(loops, loop, fit,
               evidence->links[i][loop->row % loops->span * chains / loops->span]);
    }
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

// How many times the square of the step that a gradient asks for is the model's variance.
static double ratio_of_step(const bore_mount_fit *fit, const bore_step_matrix *inverse,
                            const bore_mat6 *information, const double gradient[SIZE]) {
  double step[6] = {0}, pull[6], square = 0;
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < SIZE; j++) step[i] += inverse->m[i][j] * gradient[j];
  }
  bore_mat6_apply(information, step, pull);
  for (int i = 0; i < 6; i++) square += step[i] * pull[i];
  return square / (double)(6 - fit->directions.free_count);
}

// A pose's jitter enters the motion that ends there and, reversed, the one that starts there. On a
// slow path the two are alike, so it mostly cancels. Neither the model nor the blocks show that, as
// they cut the chains. The scatter of whole chains does, and errors that last add what blocks
// scatter more than their links (Cameron, Gelbach and Miller, 2011). Returns the share of the
// blocks' variance that remains.
static double left_by_cancelling(const bore_mount_fit *fit, const bore_mount_evidence *evidence,
                                 const bore_step_matrix *inverse) {
  const bore_mat6 model = mount_block(inverse);
  bore_mat6 information;
  if (evidence->chain_count == 0 || fit->directions.free_count == 6 ||
      !bore_directions_invert(&fit->directions, &model, &information)) {
    return 1;
  }
  double of_blocks = 0, of_chains = 0, of_links = 0;
  for (size_t c = 0; c < evidence->chain_count; c++) {
    double chain[SIZE] = {0};
    for (size_t b = 0; b < evidence->block_count; b++) {
      of_links += ratio_of_step(fit, inverse, &information, evidence->links[b][c]);
      for (int i = 0; i < SIZE; i++) chain[i] += evidence->links[b][c][i];
    }
    of_chains += ratio_of_step(fit, inverse, &information, chain);
  }
  for (size_t b = 0; b < evidence->block_count; b++) {
    of_blocks += ratio_of_step(fit, inverse, &information, evidence->blocks[b].gradient);
  }
  // A dozen blocks may hide lasting errors of a part of the links' scatter, and cut short the rest.
  const double hidden = 0.3, uncut = 2;
  const double lasting = hidden * of_links + uncut * fmax(of_blocks - of_links, 0);
  const double chains = (double)evidence->chain_count;
  return fmin((of_chains * chains / (chains - 1) + lasting) / fmax(of_blocks, 1), 1);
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
                        for_shared_poses(loops, evidence->block_count, excess) *
                        left_by_cancelling(fit, evidence, &inverse);

  // The more that errors last, the more it all rests on the blocks, which are few.
  const double for_sigmas = bore_few_residuals_factor(fmax(fit->noise_freedom - UNEVEN_FREEDOM, 1));
  const double for_blocks =
      bore_few_residuals_factor((double)evidence->block_count / (1 - 1 / excess + 1e-9));
  const double widening = growth * fmax(CHANCE_SHAPE * for_sigmas, for_blocks);
  bore_mount_covariance covariance = {.lasting_loops = excess};
  bore_mat6_add(&covariance.mount, widening * excess / 2, &model);
  bore_mat6_add(&covariance.mount, widening / 2, &scatter);

  const double for_one = growth * CHANCE_SHAPE * sqrt(for_sigmas);
  for (int i = 0; i < SIZE; i++) {
    covariance.sigmas[i] = sqrt(for_one * fmax(inverse.m[i][i], moves.m[i][i]));
  }
  bore_mount_solve(loops, fit, &evidence->all.information, evidence->all.gradient, covariance.step);
  return covariance;
}
