// Bilinear sampling, with a pixel in each lane.
#include "rectify/remap.h"

#include "base/lanes.h"
#include "base/sizes.h"

typedef uint8_t lane_bytes __attribute__((vector_size(BORE_LANES)));
typedef uint16_t lane_shorts __attribute__((vector_size(2 * BORE_LANES)));
typedef uint32_t lane_words __attribute__((vector_size(4 * BORE_LANES)));

// What the compiler specialises on.
typedef struct {
  int channels, bits;
} layout;

// The 2 x 2 pixels around each position. A row's two pixels are cut into words of 4 bytes, or of 3
// where that is a pixel.
typedef struct {
  bore_ints top[4], bottom[4];
} patch;

BORE_INLINE int word_bytes(int pixel_bytes) {
  return pixel_bytes == 3 ? 3 : 4;
}

BORE_INLINE int word_count(int pixel_bytes) {
  return (pixel_bytes + 1) / 2;
}

// No fetch reaches past the right pixel, where the image may end. For 8-bit grey it would then
// start before the left one, which only the bottom row has room for.
BORE_INLINE patch gather_patch(const bore_image *image, int pixel_bytes, bore_ints left,
                               bore_ints top) {
  const uint8_t *upper = image->data, *lower = upper + image->row_stride;
  const bore_ints offset = top * (int32_t)image->row_stride + left * pixel_bytes;
  const int latest = 2 * pixel_bytes - 4;
  patch words = {0};
#pragma GCC unroll 4
  for (int k = 0; k < word_count(pixel_bytes); k++) {
    const int wanted = k * word_bytes(pixel_bytes);
    const int start = wanted < latest ? wanted : latest;
    const int shift = 8 * (wanted - start);
    words.top[k] =
        start < 0 ? bore_gather(upper, offset) : bore_gather(upper + start, offset) >> shift;
    words.bottom[k] = bore_gather(lower + start, offset) >> shift;
  }
  return words;
}

// The word at each offset from `window`, rounded down to an even one.
BORE_INLINE bore_ints pick(const uint8_t *window, int pixel_bytes, bore_ints offset) {
  bore_ints early, late;
  memcpy(&early, window, sizeof early);
  memcpy(&late, window + 2, sizeof late);
  if (pixel_bytes == 4) return bore_permute(early, offset >> 2);
  return bore_select_ints((offset & 2) != 0, bore_permute(late, offset >> 2),
                          bore_permute(early, offset >> 2));
}

BORE_INLINE int32_t least_of_ends(bore_ints lanes) {
  return lanes[0] < lanes[BORE_LANES - 1] ? lanes[0] : lanes[BORE_LANES - 1];
}

// Neighbouring positions mostly lie within a vector's length on a few rows. Loading those and
// permuting them beats a gather of 16 lanes. False where they do not, or the image ends too soon.
BORE_INLINE bool load_patch(const bore_image *image, int pixel_bytes, bore_ints left, bore_ints top,
                            patch *words) {
  enum { MOST_DEPTH = 4 };
  if (BORE_LANES < 16 || pixel_bytes > 4 || image->width < 8 * BORE_LANES) return false;
  const int32_t first_left = least_of_ends(left), first_top = least_of_ends(top);
  const bore_ints offset = (left - first_left) * pixel_bytes, depth = top - first_top;
  const bool strays = bore_mask_bits(((offset & -4 * BORE_LANES) | (depth & -MOST_DEPTH)) != 0);
  if (strays || (size_t)first_top + MOST_DEPTH + 2 > image->height) return false;

  const ptrdiff_t stride = image->row_stride;
  const uint8_t *row =
      (const uint8_t *)image->data + first_top * stride + (ptrdiff_t)first_left * pixel_bytes;
#pragma GCC unroll 2
  for (int k = 0; k < word_count(pixel_bytes); k++, row += word_bytes(pixel_bytes)) {
    bore_ints upper = pick(row, pixel_bytes, offset);
    bore_ints lower = pick(row + stride, pixel_bytes, offset);
    for (int32_t level = 1; level == 1 || bore_mask_bits(depth >= level); level++) {
      const bore_ints moves_down = depth >= level;
      upper = bore_select_ints(moves_down, lower, upper);
      lower = bore_select_ints(moves_down, pick(row + (level + 1) * stride, pixel_bytes, offset),
                               lower);
    }
    words->top[k] = upper >> ((offset & 1) << 3);
    words->bottom[k] = lower >> ((offset & 1) << 3);
  }
  return true;
}

// A channel of a row's two pixels, blended.
BORE_INLINE bore_floats blend_row(const bore_ints *words, layout kind, int channel,
                                  bore_floats right_share) {
  const int pixel_bytes = kind.channels * kind.bits / 8, step = word_bytes(pixel_bytes);
  bore_floats sides[2];
#pragma GCC unroll 2
  for (int side = 0; side < 2; side++) {
    const int byte = side * pixel_bytes + channel * kind.bits / 8;
    const bore_ints values = words[byte / step] >> 8 * (byte % step) & ((1 << kind.bits) - 1);
    sides[side] = __builtin_convertvector(values, bore_floats);
  }
  return sides[0] + right_share * (sides[1] - sides[0]);
}

// Four pixels of 3 bytes fill three words.
BORE_INLINE lane_words pack_triples(lane_words pixels) {
  const bore_ints word = bore_lane_numbers();
  const bore_ints first = (word + word / 3) & (BORE_LANES - 1),
                  second = (first + 1) & (BORE_LANES - 1);
  const lane_words bits_used = (lane_words)(word % 3 * 8);
  return (lane_words)bore_permute((bore_ints)pixels, first) >> bits_used |
         (lane_words)bore_permute((bore_ints)pixels, second) << (24 - bits_used);
}

// May write up to a vector's length past the last pixel.
BORE_INLINE void store_pixels(uint8_t *out, const lane_words words[2], size_t pixel_bytes) {
  if (pixel_bytes == 1) {
    const lane_bytes packed =
        __builtin_convertvector(__builtin_convertvector(words[0], lane_shorts), lane_bytes);
    memcpy(out, &packed, sizeof packed);
  } else if (pixel_bytes == 2) {
    const lane_shorts packed = __builtin_convertvector(words[0], lane_shorts);
    memcpy(out, &packed, sizeof packed);
  } else if (pixel_bytes <= 4) {
    const lane_words packed = pixel_bytes == 3 ? pack_triples(words[0]) : words[0];
    memcpy(out, &packed, sizeof packed);
  } else {
#pragma GCC unroll 16
    for (size_t lane = 0; lane < BORE_LANES; lane++) {
      const uint32_t pixel[2] = {words[0][lane], words[1][lane]};
      memcpy(out + lane * pixel_bytes, pixel, sizeof pixel);
    }
  }
}

BORE_INLINE void sample(bore_image image, bore_remap_row positions, layout kind, uint8_t *out) {
  const int pixel_bytes = kind.channels * kind.bits / 8;
  const bore_floats last_left = bore_splat((float)image.width - 2);
  const bore_floats last_top = bore_splat((float)image.height - 2);
  for (size_t first = 0; first < positions.count; first += BORE_LANES) {
    const bore_ints is_seen = bore_load(positions.x + first) >= 0;
    const bore_floats x = bore_where(is_seen, bore_load(positions.x + first));
    const bore_floats y = bore_load(positions.y + first);
    const bore_ints left = __builtin_convertvector(bore_min(x, last_left), bore_ints);
    const bore_ints top = __builtin_convertvector(bore_min(y, last_top), bore_ints);
    const bore_floats right_share = x - __builtin_convertvector(left, bore_floats);
    const bore_floats bottom_share = y - __builtin_convertvector(top, bore_floats);
    patch around;
    if (!load_patch(&image, pixel_bytes, left, top, &around)) {
      around = gather_patch(&image, pixel_bytes, left, top);
    }

    lane_words words[2] = {{0}, {0}};
#pragma GCC unroll 4
    for (int channel = 0; channel < kind.channels; channel++) {
      const bore_floats upper = blend_row(around.top, kind, channel, right_share);
      const bore_floats lower = blend_row(around.bottom, kind, channel, right_share);
      const bore_ints value =
          __builtin_convertvector(upper + 0.5f + bottom_share * (lower - upper), bore_ints);
      const int bit = channel * kind.bits;
      words[bit / 32] |= (lane_words)(value & is_seen) << bit % 32;
    }
    const size_t size = (size_t)pixel_bytes, remaining = positions.count - first;
    uint8_t last[8 * BORE_LANES];
    const bool has_room = remaining >= 2 * BORE_LANES;
    store_pixels(has_room ? out + first * size : last, words, size);
    if (!has_room) memcpy(out + first * size, last, bore_min_size(remaining, BORE_LANES) * size);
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
