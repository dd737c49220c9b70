#include "pose/triangulate/meet.h"

#include <string.h>

#include "base/sizes.h"
#include "math/mat3.h"
#include "pose/rows.h"

enum { MAX_PAIRS = 128 };

static const double LEAST_THRESHOLD_PX = 2;
static const double THRESHOLD_SIGMAS = 4;
static const double MAX_RANGE_SHARE = 0.2;  // Beyond it, a range's error is far from Gaussian.
static const double DECISIVE_CHI_SQUARE = 9;

const char *bore_point_status_name(bore_point_status status) {
  static const char *const names[] = {"ok", "too_few_views", "parallel", "behind", "inconsistent"};
  return (size_t)status < BORE_COUNT_OF(names) ? names[status] : NULL;
}

void bore_eyes_expect(bore_eyes *eyes, double noise_px) {
  const double least_px = LEAST_THRESHOLD_PX * bore_usual_pixel(&eyes->cameras->sensor->camera);
  eyes->noise_px = noise_px;
  eyes->threshold_px = fmax(least_px, THRESHOLD_SIGMAS * noise_px);
}

bore_meeting bore_meet(const bore_eyes *eyes, const bore_vec2 *pixels, bool *rejected) {
  bore_meeting meeting;
  BORE_KERNEL(eyes->simd, bore_meet_rays)(eyes, pixels, rejected, 1, &meeting);
  return meeting;
}

// The limit grows with the views so that chance passes it about once in 10,000 times.
static bore_point_status judge(const bore_eyes *eyes, const bore_meeting *meeting) {
  if (meeting->views < 2) return BORE_POINT_TOO_FEW_VIEWS;
  if (!(MAX_RANGE_SHARE * meeting->parallax_px > eyes->noise_px)) return BORE_POINT_PARALLEL;
  if (!(meeting->range_m > 0)) return BORE_POINT_BEHIND;
  const double limit = eyes->threshold_px * eyes->threshold_px * (meeting->views + 2) / 4;
  if (!(meeting->squares < limit)) return BORE_POINT_INCONSISTENT;
  const double most_m = MAX_RANGE_SHARE * meeting->range_m;
  return bore_mat3_trace(meeting->covariance) < most_m * most_m ? BORE_POINT_OK
                                                                : BORE_POINT_PARALLEL;
}

// The search for the largest set of a point's views that agree.
typedef struct {
  bore_eyes eyes;
  const bore_vec2 *pixels;
  uint16_t views[BORE_MAX_SENSORS];  // Their cameras.
  size_t count;
  bool best_rejected[BORE_MAX_SENSORS];
  bore_meeting best;
  double rival_squares;  // Of another set that is as large.
} agreement;

// Starts from two views, and adds each other one that fits.
static void grow_pair(agreement *search, size_t a, size_t b) {
  const bore_eyes *eyes = &search->eyes;
  bool rejected[BORE_MAX_SENSORS];
  for (size_t c = 0; c < eyes->count; c++) rejected[c] = c != a && c != b;
  bore_meeting grown = bore_meet(eyes, search->pixels, rejected);
  if (judge(eyes, &grown) != BORE_POINT_OK) return;
  for (size_t i = 0; i < search->count; i++) {
    bool *is_rejected = &rejected[search->views[i]];
    if (!*is_rejected) continue;
    *is_rejected = false;
    const bore_meeting more = bore_meet(eyes, search->pixels, rejected);
    *is_rejected = judge(eyes, &more) != BORE_POINT_OK;
    if (!*is_rejected) grown = more;
  }
  if (grown.views < search->best.views) return;
  const bool is_tied = grown.views == search->best.views;
  search->rival_squares =
      is_tied ? fmin(search->rival_squares, fmax(grown.squares, search->best.squares)) : INFINITY;
  if (is_tied && grown.squares >= search->best.squares) return;
  search->best = grown;
  memcpy(search->best_rejected, rejected, eyes->count);
}

// False, with nothing changed, unless one set has half of the views and is clearly the best.
static bool reject_wrong_views(const bore_eyes *eyes, const bore_vec2 *pixels, bool *rejected) {
  agreement search = {.eyes = *eyes, .pixels = pixels};
  search.eyes.with_rig = false;
  for (size_t c = 0; c < eyes->count; c++) {
    search.best_rejected[c] = true;
    if (bore_is_seen(pixels[c]) && !rejected[c]) search.views[search.count++] = (uint16_t)c;
  }
  size_t pairs = 0;
  for (size_t gap = 1; gap < search.count; gap++) {
    for (size_t i = 0; i + gap < search.count && pairs < MAX_PAIRS; i++, pairs++) {
      const size_t a = search.views[i], b = search.views[i + gap];
      if (search.best_rejected[a] || search.best_rejected[b]) grow_pair(&search, a, b);
    }
  }
  const double lead = search.rival_squares - search.best.squares;
  if (2 * (size_t)search.best.views < search.count) return false;
  if (lead < DECISIVE_CHI_SQUARE * eyes->noise_px * eyes->noise_px) return false;
  for (size_t i = 0; i < search.count; i++) {
    rejected[search.views[i]] = search.best_rejected[search.views[i]];
  }
  return true;
}

bore_triangulated bore_marked_point(bore_point_status status) {
  const bore_vec3 none = {NAN, NAN, NAN};
  return (bore_triangulated){status, 0, none, bore_mat3_from_rows(none, none, none), NAN};
}

static bore_triangulated settle(const bore_eyes *eyes, const bore_vec2 *pixels, bool *rejected,
                                bore_meeting *meeting) {
  bore_point_status status = judge(eyes, meeting);
  if (status >= BORE_POINT_BEHIND && meeting->views > 2 &&
      reject_wrong_views(eyes, pixels, rejected)) {
    *meeting = bore_meet(eyes, pixels, rejected);
    status = judge(eyes, meeting);
  }
  if (status != BORE_POINT_OK) return bore_marked_point(status);
  return (bore_triangulated){status, meeting->views, meeting->position_m, meeting->covariance,
                             sqrt(meeting->squares / meeting->views)};
}

void bore_settle_points(const bore_eyes *eyes, const bore_vec2 *pixels, bool *rejected,
                        size_t count, bore_triangulated *points) {
  bore_meeting meetings[BORE_MEETING_BATCH];
  for (size_t i = 0; i < count; i++) {
    const size_t row = i * eyes->count, place = i % BORE_MEETING_BATCH;
    if (place == 0) {
      const size_t batch = bore_min_size(count - i, BORE_MEETING_BATCH);
      BORE_KERNEL(eyes->simd, bore_meet_rays)(eyes, pixels + row, rejected + row, batch, meetings);
    }
    points[i] = settle(eyes, pixels + row, rejected + row, &meetings[place]);
  }
}

void bore_start_points(const bore_eyes *eyes, const bore_sensor_verdict *verdicts,
                       const bore_vec2 *pixels, size_t count, bool *rejected) {
  memset(rejected, 0, count * eyes->count);
  for (size_t c = 0; verdicts && c < eyes->count; c++) {
    for (size_t cell = c; verdicts[c].is_wrong && cell < count * eyes->count; cell += eyes->count) {
      rejected[cell] = bore_is_seen(pixels[cell]);
    }
  }
}

bore_triangulated bore_triangulate_point(const bore_placed_camera *cameras, size_t count,
                                         const bore_vec2 *pixels, double noise_px, bool *rejected) {
  if (count == 0 || count > BORE_MAX_SENSORS) return bore_marked_point(BORE_POINT_TOO_FEW_VIEWS);
  bore_eyes eyes = {cameras, count, bore_simd_widest(), .with_rig = true};
  bore_eyes_expect(&eyes, noise_px);
  bore_start_points(&eyes, NULL, pixels, 1, rejected);
  bore_triangulated point;
  bore_settle_points(&eyes, pixels, rejected, 1, &point);
  return point;
}
