// Each rectangle of a board goes through the lens as a polygon, and each pixel gets the exact share
// of its area that the polygons cover. So the true corners are known far more finely than any
// detector places them.
#include <boresight/detect.h>
#include <boresight/sim_board.h>

#include "base/arena.h"
#include "base/random.h"
#include "base/sizes.h"
#include "base/status.h"
#include "board/pattern.h"
#include "math/vec2.h"
#include "math/vec3.h"

enum { MOST_PIECES = 64, PIECE_PX = 4, PAPER_TILES = 12, MOST_BLUR_PX = 50 };

bore_exposure bore_sim_exposure(void) {
  return (bore_exposure){.black = 25, .white = 215, .background = 110, .blur_px = 0.8, .noise = 2};
}

typedef struct {
  const bore_camera *camera;
  const bore_board *board;
  const bore_pose *camera_from_board;
  bool rolls;  // Then each row has a pose of its own.
  int width, height;
  float *steps;  // From each pixel's left neighbour to it. A row has one more than its pixels.
  double paint;  // What the rectangles that are being drawn add to the brightness.
} canvas;

// A piece of an outline within one row, from x0 to x1, adds `rise` to all on its right. Here a
// pixel reaches from its number to the next.
static void add_in_row(const canvas *to, int row, double x0, double x1, double rise) {
  float *steps = to->steps + (ptrdiff_t)row * (to->width + 1);
  const double left = fmin(x0, x1), right = fmax(fmax(x0, x1), left + 1e-6);
  const double per_pixel = rise / (right - left);
  if (left < 0) steps[0] += (float)(per_pixel * (fmin(right, 0) - left));
  for (int x = (int)fmin(fmax(left, 0), to->width); x < to->width && x < right; x++) {
    const double from = fmax(left, x), until = fmin(right, x + 1);
    const double share = per_pixel * (until - from), middle = (from + until) / 2 - x;
    steps[x] += (float)(share * (1 - middle));
    steps[x + 1] += (float)(share * middle);
  }
}

static void add_line(const canvas *to, bore_vec2 a, bore_vec2 b, double brightness) {
  const double top = fmax(fmin(a.y, b.y), 0), bottom = fmin(fmax(a.y, b.y), to->height);
  if (top >= bottom) return;
  const double slope = (b.x - a.x) / (b.y - a.y), sign = a.y > b.y ? 1 : -1;
  for (int row = (int)top; row < bottom; row++) {
    const double from = fmax(top, row), until = fmin(bottom, row + 1);
    add_in_row(to, row, a.x + slope * (from - a.y), a.x + slope * (until - a.y),
               sign * brightness * (until - from));
  }
}

static bore_vec3 seen_from_row(const canvas *to, double row, bore_vec3 point_m) {
  const double within = fmin(fmax(row, 0), to->height - 1.001), share = within - floor(within);
  const bore_pose *above = to->camera_from_board + (int)within;
  return bore_add(bore_scale(1 - share, bore_pose_apply(above[0], point_m)),
                  bore_scale(share, bore_pose_apply(above[1], point_m)));
}

// A rolling shutter sees a point when it comes to the point's own row.
static bool project(const canvas *to, bore_vec2 page_m, bore_vec2 *pixel) {
  const bore_vec3 point_m = bore_board_from_page(to->board, page_m);
  bool is_valid = bore_camera_project(to->camera, bore_pose_apply(*to->camera_from_board, point_m),
                                      pixel, NULL);
  for (int round = 0; to->rolls && is_valid && round < 3; round++) {
    is_valid = bore_camera_project(to->camera, seen_from_row(to, pixel->y, point_m), pixel, NULL);
  }
  *pixel = (bore_vec2){pixel->x + 0.5, pixel->y + 0.5};
  return is_valid && bore_vec2_norm(*pixel) < 1e6;
}

static void draw_rectangle(void *context, bore_rectangle rectangle) {
  const canvas *to = context;
  const bore_vec2 low = rectangle.low_m, high = rectangle.high_m;
  const bore_vec2 corners[] = {low, {high.x, low.y}, high, {low.x, high.y}, low};
  bore_vec2 outline[4 * MOST_PIECES + 1], end;
  size_t count = 1;
  if (!project(to, low, &outline[0])) return;
  for (int side = 0; side < 4; side++) {
    if (!project(to, corners[side + 1], &end)) return;
    const double length_px = bore_vec2_norm(bore_vec2_sub(end, outline[count - 1]));
    const int pieces = (int)fmin(1 + length_px / PIECE_PX, MOST_PIECES);
    const bore_vec2 along = bore_vec2_sub(corners[side + 1], corners[side]);
    for (int i = 1; i < pieces; i++) {
      if (!project(to, bore_vec2_add(corners[side], (double)i / pieces, along), &outline[count++]))
        return;
    }
    outline[count++] = end;
  }
  double area = 0;  // Negative from behind.
  for (size_t i = 1; i < count; i++) area += bore_vec2_cross(outline[i - 1], outline[i]);
  for (size_t i = 1; i < count; i++) {
    add_line(to, outline[i - 1], outline[i], area > 0 ? to->paint : -to->paint);
  }
}

// In tiles, so that a part beyond the lens's reach does not take the rest with it.
static void draw_paper(canvas *to) {
  const bore_rectangle paper = bore_board_paper(to->board);
  const bore_vec2 tile =
      bore_vec2_scale(1.0 / PAPER_TILES, bore_vec2_sub(paper.high_m, paper.low_m));
  for (int row = 0; row < PAPER_TILES; row++) {
    for (int column = 0; column < PAPER_TILES; column++) {
      const bore_vec2 low = {paper.low_m.x + column * tile.x, paper.low_m.y + row * tile.y};
      draw_rectangle(to, (bore_rectangle){low, bore_vec2_add(low, 1, tile)});
    }
  }
}

// Blurs `count` values that lie `stride` apart. `padded` has room for them and both rims.
static void blur_line(float *values, int count, ptrdiff_t stride, const float *weights, int radius,
                      float *padded) {
  for (int i = -radius; i < count + radius; i++) {
    const int inside = i < 0 ? 0 : i;
    padded[i + radius] = values[(inside < count ? inside : count - 1) * stride];
  }
  for (int i = 0; i < count; i++) {
    float sum = 0;
    for (int k = 0; k <= 2 * radius; k++) sum += weights[k] * padded[i + k];
    values[i * stride] = sum;
  }
}

static void blur(const canvas *to, double sigma_px, float *padded) {
  const int radius = (int)(3.5 * sigma_px);
  float weights[8 * MOST_BLUR_PX] = {0}, total = 0;
  if (radius == 0) return;
  for (int k = -radius; k <= radius; k++) {
    total += weights[k + radius] = (float)exp(-0.5 * k * k / (sigma_px * sigma_px));
  }
  for (int k = 0; k <= 2 * radius; k++) weights[k] /= total;
  const ptrdiff_t stride = to->width + 1;
  for (int y = 0; y < to->height; y++)
    blur_line(to->steps + y * stride, to->width, 1, weights, radius, padded);
  for (int x = 0; x < to->width; x++)
    blur_line(to->steps + x, to->height, stride, weights, radius, padded);
}

// The sum of four bytes, scaled: as good as normal here, and far quicker.
static float noise_from(bore_random *random) {
  const uint64_t bits = bore_random_bits(random);
  const uint64_t sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24 & 255);
  return ((float)(int)sum - 510) / 147.8F;
}

static void expose(canvas *to, bore_exposure exposure, uint64_t seed, float *padded,
                   uint8_t *pixels) {
  to->paint = exposure.white - exposure.background;
  draw_paper(to);
  to->paint = exposure.black - exposure.white;
  bore_board_paint(to->board, draw_rectangle, to);
  for (ptrdiff_t y = 0; y < to->height; y++) {
    float *row = to->steps + y * (to->width + 1);
    row[0] += (float)exposure.background;
    for (int x = 1; x < to->width; x++) row[x] += row[x - 1];
  }
  blur(to, exposure.blur_px, padded);
  bore_random random = {seed};
  for (ptrdiff_t y = 0; y < to->height; y++) {
    for (int x = 0; x < to->width; x++) {
      const float value =
          to->steps[y * (to->width + 1) + x] + (float)exposure.noise * noise_from(&random) + 0.5F;
      const float lit = value > 0 ? value : 0;
      *pixels++ = (uint8_t)(lit < 255 ? lit : 255);
    }
  }
}

static bore_status take_picture(canvas to, bore_exposure exposure, uint64_t seed, uint8_t *pixels,
                                bore_reason *reason) {
  bore_status status = bore_camera_check(to.camera, reason);
  if (status == BORE_OK) status = bore_detect_check_board(to.board, reason);
  if (status != BORE_OK) return status;
  const bore_image image = bore_image_packed(pixels, to.camera->width, to.camera->height, 1, 8);
  status = bore_image_check(&image, reason);
  if (status != BORE_OK) return status;
  if (!(exposure.blur_px >= 0 && exposure.blur_px <= MOST_BLUR_PX)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the blur lies between 0 and %d pixels", MOST_BLUR_PX);
  }
  bore_arena arena = {0};
  to.width = (int)image.width;
  to.height = (int)image.height;
  to.rolls &= image.height > 1;
  to.steps = BORE_NEW_ZEROS(&arena, float, (image.width + 1) * image.height);
  float *padded =
      BORE_NEW(&arena, float, bore_max_size(image.width, image.height) + 8 * MOST_BLUR_PX);
  const bool has_room = to.steps && padded;
  if (has_room) expose(&to, exposure, seed, padded, pixels);
  bore_arena_free(&arena);
  return has_room ? BORE_OK
                  : bore_fail(reason, BORE_NO_MEMORY, "the picture does not fit in memory");
}

bore_status bore_sim_picture(const bore_camera *camera, const bore_board *board,
                             bore_pose camera_from_board, bore_exposure exposure, uint64_t seed,
                             uint8_t *pixels, bore_reason *reason) {
  const canvas to = {camera, board, &camera_from_board, .rolls = false};
  return take_picture(to, exposure, seed, pixels, reason);
}

bore_status bore_sim_rolling_picture(const bore_camera *camera, const bore_board *board,
                                     const bore_pose *camera_from_board, bore_exposure exposure,
                                     uint64_t seed, uint8_t *pixels, bore_reason *reason) {
  const canvas to = {camera, board, camera_from_board, .rolls = true};
  return take_picture(to, exposure, seed, pixels, reason);
}
