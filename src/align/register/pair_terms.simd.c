#include "align/register/pair_terms.h"

void BORE_DEFINE_KERNEL(bore_sum_pairs)(const bore_pairing *pairing,
                                        const bore_pose *target_from_source, float scale_m,
                                        bore_chunk blocks, bore_pair_sums *sums) {
  const bore_pair_terms terms = bore_terms_of_pairs(pairing, target_from_source, scale_m, blocks);
  bore_write_pair_sums(&terms, sums);
}
