#include "align/graph_bits.h"

#include "base/lanes.h"
#include "base/sizes.h"

typedef uint32_t bit_lanes __attribute__((vector_size(4 * BORE_LANES)));

enum { WORDS_PER_VECTOR = BORE_LANES / 2 };

typedef enum { NO_NORMALS, SIGNED_NORMALS, UNSIGNED_NORMALS } normal_kind;

// What a rigid motion keeps of one point and each of several others.
typedef struct {
  bore_floats square;                  // Of the line that joins them.
  bore_floats own_along, other_along;  // Each normal times that line.
  bore_floats cosine;                  // Between the normals.
} invariants;

BORE_INLINE invariants invariants_of(float *const points[3], float *const normals[3], size_t own,
                                     size_t others, normal_kind kind) {
  invariants sum = {0};
  for (int k = 0; k < 3; k++) {
    const bore_floats line = bore_load(points[k] + others) - points[k][own];
    sum.square += line * line;
    if (kind == NO_NORMALS) continue;
    const bore_floats other_normal = bore_load(normals[k] + others);
    sum.own_along += normals[k][own] * line;
    sum.other_along += other_normal * line;
    sum.cosine += normals[k][own] * other_normal;
  }
  return sum;
}

BORE_INLINE bore_floats difference(bore_floats a, bore_floats b, normal_kind kind) {
  return bore_abs(kind == UNSIGNED_NORMALS ? bore_abs(a) - bore_abs(b) : a - b);
}

// For lengths p and q that are alike, (p - q)^2 is (p^2 - q^2)^2 / (2 (p^2 + q^2)), with no root.
BORE_INLINE uint32_t agreeing(const bore_matches *matches, const bore_graph_options *options,
                              size_t own, size_t others, normal_kind kind) {
  const invariants a = invariants_of(matches->source, matches->source_normal, own, others, kind);
  const invariants b = invariants_of(matches->target, matches->target_normal, own, others, kind);
  const float tolerance = options->length_tolerance * options->length_tolerance;
  const bore_floats sum = a.square + b.square, gap = a.square - b.square;
  const uint32_t lengths_agree = bore_less_bits(gap * gap, 2 * tolerance * sum) &
                                 bore_less_bits(bore_splat(2 * tolerance), sum - bore_abs(gap));
  if (kind == NO_NORMALS) return lengths_agree;

  const float cosine = options->cosine_tolerance;
  const bore_floats along = bore_max(difference(a.own_along, b.own_along, kind),
                                     difference(a.other_along, b.other_along, kind));
  return lengths_agree & bore_less_bits(along * along, cosine * cosine / 2 * sum) &
         bore_less_bits(difference(a.cosine, b.cosine, kind), bore_splat(cosine));
}

// Transposes 64 x 64 bits by exchanging ever smaller quarters.
static void transpose(uint64_t tile[64]) {
  uint64_t mask = UINT32_MAX;
#pragma GCC unroll 6
  for (int half = 32; half > 0; half /= 2) {
    for (int first = 0; first < 64; first += 2 * half) {
      for (int i = first; i < first + half; i++) {
        const uint64_t changed = ((tile[i] >> half) ^ tile[i + half]) & mask;
        tile[i] ^= changed << half;
        tile[i + half] ^= changed;
      }
    }
    mask ^= mask << (half / 2);
  }
}

BORE_INLINE void connect(const bore_graph *graph, const bore_matches *matches,
                         const bore_graph_options *options, size_t block, normal_kind kind) {
  for (size_t other = block; other < matches->padded / 64; other++) {
    uint64_t tile[64];
    for (size_t i = 0; i < 64; i++) {
      uint64_t word = 0;
      for (size_t j = 0; j < 64; j += BORE_LANES) {
        word |= (uint64_t)agreeing(matches, options, 64 * block + i, 64 * other + j, kind) << j;
      }
      tile[i] = word;
    }
    for (size_t i = 0; i < 64; i++) bore_graph_row(graph, 64 * block + i)[other] = tile[i];
    transpose(tile);
    for (size_t i = 0; i < 64; i++) bore_graph_row(graph, 64 * other + i)[block] = tile[i];
  }
}

void BORE_DEFINE_KERNEL(bore_graph_connect)(const bore_graph *graph, const bore_matches *matches,
                                            const bore_graph_options *options, size_t block) {
  if (!matches->source_normal[0]) {
    connect(graph, matches, options, block, NO_NORMALS);
  } else if (options->unsigned_normals) {
    connect(graph, matches, options, block, UNSIGNED_NORMALS);
  } else {
    connect(graph, matches, options, block, SIGNED_NORMALS);
  }
}

BORE_INLINE bit_lanes load_bits(const uint64_t *words) {
  bit_lanes lanes;
  memcpy(&lanes, words, sizeof lanes);
  return lanes;
}

// Adds neighbouring bits, then pairs, nibbles and bytes, since not every target can count bits.
// The halves of a lane hold the counts of sets of up to 65,535 members.
BORE_INLINE uint32_t count_common(const uint64_t *a, const uint64_t *b, size_t words) {
  bit_lanes halves = {0};
  for (size_t i = 0; i < words; i += WORDS_PER_VECTOR) {
    bit_lanes bits = load_bits(a + i) & load_bits(b + i);
    bits -= (bits >> 1) & 0x55555555;
    bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0f;
    halves += (bits + (bits >> 8)) & 0x00ff00ff;
  }
  uint32_t sum = 0;
  for (int lane = 0; lane < BORE_LANES; lane++) sum += halves[lane];
  return (sum & 0xffff) + (sum >> 16);
}

size_t BORE_DEFINE_KERNEL(bore_graph_survey)(const bore_graph *graph, const uint64_t *set,
                                             size_t limit, uint32_t *members, uint32_t *shared,
                                             size_t *size) {
  *size = count_common(set, set, graph->words);
  const size_t per_word = *size <= limit ? 64 : bore_divide_up(limit, graph->words);
  const size_t start = *size % graph->words;  // Any word will do, if it is not always the same.
  size_t count = 0;
  for (size_t i = 0; i < graph->words && count < limit; i++) {
    const size_t word = start + i < graph->words ? start + i : start + i - graph->words;
    const size_t full = bore_min_size(count + per_word, limit);
    for (uint64_t bits = set[word]; bits && count < full; bits &= bits - 1) {
      members[count++] = (uint32_t)(64 * word) + __builtin_ctzll(bits);
    }
  }
  for (size_t i = 0; i < count; i++) {
    shared[i] = count_common(set, bore_graph_row(graph, members[i]), graph->words);
  }
  return count;
}

size_t BORE_DEFINE_KERNEL(bore_graph_narrow)(const bore_graph *graph, uint64_t *set, size_t match) {
  const uint64_t *neighbours = bore_graph_row(graph, match);
  const size_t words = graph->words;
  for (size_t i = 0; i < words; i++) set[i] &= neighbours[i];
  return count_common(set, set, words);
}
