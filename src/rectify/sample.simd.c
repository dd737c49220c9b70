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

// A run mostly lies within a vector's length on a few rows. Loading those and permuting them beats
// a gather of 16 lanes. The loads reach into the row after the last, which the image must have.
BORE_INLINE bool is_compact(const bore_image *image, int pixel_bytes, const bore_remap_run *run) {
  enum { MOST_ROWS = 4 };
  return BORE_LANES == 16 && pixel_bytes <= 4 && image->width >= 8 * BORE_LANES &&
         run->columns * pixel_bytes < 4 * BORE_LANES && run->rows <= MOST_ROWS &&
         (size_t)run->top + MOST_ROWS + 3 < image->height;
}

// The columns and the depths count from the run's own pixel.
BORE_INLINE patch load_patch(const bore_image *image, int pixel_bytes, const bore_remap_run *run,
                             bore_ints column, bore_ints depth) {
  const bore_ints offset = column * pixel_bytes;
  const ptrdiff_t stride = image->row_stride;
  const uint8_t *row =
      (const uint8_t *)image->data + run->top * stride + (ptrdiff_t)run->left * pixel_bytes;
  // For the next row of the ideal image.
  __builtin_prefetch(row + (run->rows + 2) * stride + 2 * sizeof(bore_ints));
  patch words = {0};
#pragma GCC unroll 2
  for (int k = 0; k < word_count(pixel_bytes); k++, row += word_bytes(pixel_bytes)) {
    bore_ints upper = pick(row, pixel_bytes, offset);
    bore_ints lower = pick(row + stride, pixel_bytes, offset);
    for (int32_t level = 1; level == 1 || level <= run->rows; level++) {
      const bore_ints moves_down = depth >= level;
      upper = bore_select_ints(moves_down, lower, upper);
      lower = bore_select_ints(moves_down, pick(row + (level + 1) * stride, pixel_bytes, offset),
                               lower);
    }
    words.top[k] = upper >> ((offset & 1) << 3);
    words.bottom[k] = lower >> ((offset & 1) << 3);
  }
  return words;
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

static const float UNITS[] = {1,       0x1p-1F, 0x1p-2F, 0x1p-3F, 0x1p-4F,  0x1p-5F,
                              0x1p-6F, 0x1p-7F, 0x1p-8F, 0x1p-9F, 0x1p-10F, 0x1p-11F};

// The whole pixels of a position, at most `most`, and the share of the next.
BORE_INLINE bore_floats split(bore_ints fixed, int fraction_bits, int32_t most, bore_ints *whole) {
  const bore_floats at = __builtin_convertvector(fixed, bore_floats) * UNITS[fraction_bits];
  *whole = __builtin_convertvector(bore_min(at, bore_splat((float)most)), bore_ints);
  return at - __builtin_convertvector(*whole, bore_floats);
}

BORE_INLINE void sample(bore_image image, const bore_remap_run *runs, size_t width, layout kind,
                        uint8_t *out) {
  const int pixel_bytes = kind.channels * kind.bits / 8;
  for (size_t first = 0; first < width; first += BORE_LANES) {
    const bore_remap_run *run = runs + first / BORE_RUN_PIXELS;
    const bore_ints given = bore_load_ints(run->places + first % BORE_RUN_PIXELS);
    const bore_ints is_seen = given != BORE_UNSEEN, place = given & is_seen;
    bore_ints column, depth;
    const bore_floats right_share = split(place & UINT16_MAX, run->fraction_bits,
                                          (int32_t)image.width - 2 - run->left, &column);
    const bore_floats bottom_share = split((bore_ints)((lane_words)place >> 16), run->fraction_bits,
                                           (int32_t)image.height - 2 - run->top, &depth);
    const patch around =
        is_compact(&image, pixel_bytes, run)
            ? load_patch(&image, pixel_bytes, run, column, depth)
            : gather_patch(&image, pixel_bytes, column + run->left, depth + run->top);

    lane_words words[2] = {{0}, {0}};
#pragma GCC unroll 4
    for (int channel = 0; channel < kind.channels; channel++) {
      const bore_floats upper = blend_row(around.top, kind, channel, right_share);
      const bore_floats lower = blend_row(around.bottom, kind, channel, right_share);
      const bore_ints value =
          __builtin_convertvector(upper + 0.5F + bottom_share * (lower - upper), bore_ints);
      const int bit = channel * kind.bits;
      words[bit / 32] |= (lane_words)(value & is_seen) << bit % 32;
    }
    const size_t size = (size_t)pixel_bytes, remaining = width - first;
    uint8_t last[8 * BORE_LANES];
    const bool has_room = remaining >= 2 * BORE_LANES;
    store_pixels(has_room ? out + first * size : last, words, size);
    if (!has_room) memcpy(out + first * size, last, bore_min_size(remaining, BORE_LANES) * size);
  }
}

BORE_INLINE void sample_bits(const bore_image *image, const bore_remap_run *runs, size_t width,
                             int bits, void *pixels) {
  if (image->channels == 1) sample(*image, runs, width, (layout){1, bits}, pixels);
  if (image->channels == 3) sample(*image, runs, width, (layout){3, bits}, pixels);
  if (image->channels == 4) sample(*image, runs, width, (layout){4, bits}, pixels);
}

void BORE_DEFINE_KERNEL(bore_sample_stretch)(const bore_image *image, const bore_remap_run *runs,
                                             size_t width, void *pixels) {
  if (image->bits == 8) sample_bits(image, runs, width, 8, pixels);
  if (image->bits == 16) sample_bits(image, runs, width, 16, pixels);
}
