// Bilinear sampling, with a pixel in each lane. Pixels are fetched as words of 4 bytes, which are
// placed so that none reaches outside the image.
#include "rectify/remap.h"

#include "base/lanes.h"

// What the compiler specialises on.
typedef struct {
  int channels, bits;
} layout;

// The 2 x 2 pixels around each position.
typedef struct {
  const uint8_t *top, *bottom;
  bore_ints offset;  // Of the left pixel, from either.
  bore_floats right_share, bottom_share;
} footprint;

BORE_INLINE bore_floats value_at(bore_ints words, int first_bit, int bits) {
  return __builtin_convertvector(words >> first_bit & ((1 << bits) - 1), bore_floats);
}

// A channel of the left and the right pixel of a row, blended. The compiler merges equal fetches.
BORE_INLINE bore_floats blend_row(const footprint *at, bool is_top, layout kind, int channel) {
  const int pixel_bytes = kind.channels * kind.bits / 8;
  const int last_word = 2 * pixel_bytes - 4;  // Before the pixel, for the bottom row of 8-bit grey.
  bore_floats sides[2];
#pragma GCC unroll 2
  for (int side = 0; side < 2; side++) {
    const int byte = side * pixel_bytes + channel * kind.bits / 8;
    const int latest = is_top && last_word < 0 ? 0 : last_word;
    const int word = byte / 4 * 4 < latest ? byte / 4 * 4 : latest;
    const bore_ints words = bore_gather((is_top ? at->top : at->bottom) + word, at->offset);
    sides[side] = value_at(words, 8 * (byte - word), kind.bits);
  }
  return sides[0] + at->right_share * (sides[1] - sides[0]);
}

BORE_INLINE bore_ints blend(const footprint *at, layout kind, int channel) {
  const bore_floats top = blend_row(at, true, kind, channel);
  const bore_floats bottom = blend_row(at, false, kind, channel);
  return __builtin_convertvector(top + 0.5f + at->bottom_share * (bottom - top), bore_ints);
}

typedef uint8_t lane_bytes __attribute__((vector_size(BORE_LANES)));
typedef uint16_t lane_shorts __attribute__((vector_size(2 * BORE_LANES)));
typedef uint32_t lane_words __attribute__((vector_size(4 * BORE_LANES)));

// Writes up to 2 bytes past the last pixel.
BORE_INLINE void store_pixels(uint8_t *out, const lane_words words[2], size_t pixel_bytes) {
  if (pixel_bytes == 1) {
    const lane_bytes packed = __builtin_convertvector(words[0], lane_bytes);
    memcpy(out, &packed, sizeof packed);
  } else if (pixel_bytes == 2) {
    const lane_shorts packed = __builtin_convertvector(words[0], lane_shorts);
    memcpy(out, &packed, sizeof packed);
  } else if (pixel_bytes == 4) {
    memcpy(out, words, sizeof *words);
  } else {
#pragma GCC unroll 16
    for (size_t lane = 0; lane < BORE_LANES; lane++) {
      const uint32_t pixel[2] = {words[0][lane], words[1][lane]};
      memcpy(out + lane * pixel_bytes, pixel, pixel_bytes < 4 ? 4 : 8);
    }
  }
}

BORE_INLINE void sample(bore_image image, bore_remap_row positions, layout kind, uint8_t *out) {
  const size_t pixel_bytes = (size_t)(kind.channels * kind.bits / 8);
  const bore_floats last_left = bore_splat((float)image.width - 2);
  const bore_floats last_top = bore_splat((float)image.height - 2);
  footprint at = {.top = image.data, .bottom = (const uint8_t *)image.data + image.row_stride};
  for (size_t first = 0; first < positions.count; first += BORE_LANES) {
    const bore_ints is_seen = bore_load(positions.x + first) >= 0;
    const bore_floats x = bore_where(is_seen, bore_load(positions.x + first));
    const bore_floats y = bore_load(positions.y + first);
    const bore_ints left = __builtin_convertvector(bore_min(x, last_left), bore_ints);
    const bore_ints top = __builtin_convertvector(bore_min(y, last_top), bore_ints);
    at.offset = top * (int32_t)image.row_stride + left * (int32_t)pixel_bytes;
    at.right_share = x - __builtin_convertvector(left, bore_floats);
    at.bottom_share = y - __builtin_convertvector(top, bore_floats);

    lane_words words[2] = {{0}, {0}};
#pragma GCC unroll 4
    for (int channel = 0; channel < kind.channels; channel++) {
      const int bit = channel * kind.bits;
      words[bit / 32] |= (lane_words)(blend(&at, kind, channel) & is_seen) << bit % 32;
    }
    const size_t remaining = positions.count - first;
    uint8_t last[8 * BORE_LANES];
    store_pixels(remaining > BORE_LANES ? out + first * pixel_bytes : last, words, pixel_bytes);
    if (remaining <= BORE_LANES) memcpy(out + first * pixel_bytes, last, remaining * pixel_bytes);
  }
}

BORE_INLINE void sample_bits(const bore_image *image, bore_remap_row positions, int bits,
                             void *pixels) {
  if (image->channels == 1) sample(*image, positions, (layout){1, bits}, pixels);
  if (image->channels == 3) sample(*image, positions, (layout){3, bits}, pixels);
  if (image->channels == 4) sample(*image, positions, (layout){4, bits}, pixels);
}

void BORE_DEFINE_KERNEL(bore_sample_row)(const bore_image *image, bore_remap_row positions,
                                         void *pixels) {
  if (image->bits == 8) sample_bits(image, positions, 8, pixels);
  if (image->bits == 16) sample_bits(image, positions, 16, pixels);
}
