#include "clock/lines.h"

#include "base/sizes.h"

#define USUAL_SKEW 100e-6
#define RESOLUTION_S 1e-9

// Past this, a slope is a backlog that drains, or a wrong unit.
#define LARGEST_SKEW 0.5

// A skew that is beyond doubt widens the prior, as that of a clock without a crystal must.
static double prior_variance(double count, double slope, double slope_sigma) {
  const bool is_plain = count >= 32 && fabs(slope) < LARGEST_SKEW;
  const double excess = slope * slope - 25 * slope_sigma * slope_sigma;
  return USUAL_SKEW * USUAL_SKEW + (is_plain && excess > 0 ? excess : 0);
}

double bore_arrival_variance(const bore_arrival_sums *sums, double slope) {
  const double squares = sums->yy - 2 * slope * sums->xy + slope * slope * sums->xx;
  const double variance = sums->count > 2 ? squares / (sums->count - 2) : sums->yy;
  return variance > RESOLUTION_S * RESOLUTION_S ? variance : RESOLUTION_S * RESOLUTION_S;
}

static double free_slope(const bore_arrival_sums *sums) {
  return sums->xx > 0 ? sums->xy / sums->xx : 0;
}

double bore_lasting_variance(const bore_arrival_window *window) {
  const bore_arrival_sums all = bore_window_sums(window);
  const bore_clock_line line = {all.mean, .slope = free_slope(&all)};
  double squares = 0;
  for (size_t b = 0; b < window->bucket_count; b++) {
    const bore_arrival_sums sums = bore_bucket_sums(window, b);
    const double height = sums.mean.y - bore_line_at(&line, sums.mean.x);
    squares += sums.count * height * height;
  }
  return window->bucket_count > 2 ? squares / (double)(window->bucket_count - 2) : 0;
}

bore_clock_line bore_least_squares_line(const bore_arrival_sums *sums, double lasting_variance) {
  const double slope = free_slope(sums);
  const double scatter = bore_arrival_variance(sums, sums->count < BORE_LEAST_ARRIVALS ? 0 : slope);
  const double variance = scatter > lasting_variance ? scatter : lasting_variance;
  const double prior = prior_variance(sums->count, slope, sqrt(variance / sums->xx));
  const double information = sums->xx + variance / prior;
  return (bore_clock_line){sums->mean, sums->xy / information, sqrt(variance / sums->count),
                           sqrt(variance / information)};
}

typedef struct {
  bore_arrival points[BORE_CLOCK_BUCKETS];
  size_t count;
} hull;

typedef struct {
  const bore_arrival_bucket *buckets;
  size_t count;
} bucket_run;

static double slope_between(bore_arrival from, bore_arrival to) {
  return (to.y - from.y) / (to.x - from.x);
}

static bool bends_up(bore_arrival first, bore_arrival middle, bore_arrival last) {
  return (middle.y - first.y) * (last.x - middle.x) < (last.y - middle.y) * (middle.x - first.x);
}

// Andrew's chain. The device's time never falls from bucket to bucket, but it may stand still.
static void find_lower_hull(bucket_run run, hull *lower) {
  bore_arrival *points = lower->points;
  size_t count = 0;
  for (size_t b = 0; b < run.count; b++) {
    const bore_arrival next = run.buckets[b].lowest;
    const bool is_above_last = count > 0 && next.x <= points[count - 1].x;
    if (is_above_last && next.y >= points[count - 1].y) continue;
    count -= is_above_last;
    while (count >= 2 && !bends_up(points[count - 2], points[count - 1], next)) count--;
    points[count++] = next;
  }
  lower->count = count;
}

// The line under the hull that is highest at `mean_x`, less a penalty of slope^2 / (2 `give`). With
// no penalty this is the likeliest line under exponential delays (Moon, Skelly and Towsley 1999).
static bore_clock_line support(const hull *lower, double mean_x, double give) {
  const bore_arrival *points = lower->points;
  double slope = -LARGEST_SKEW;
  size_t v = 0;
  for (; v < lower->count; v++) {
    const double wanted = fmin(give * (mean_x - points[v].x), LARGEST_SKEW);
    const double edge = v + 1 < lower->count ? slope_between(points[v], points[v + 1]) : INFINITY;
    slope = fmax(slope, fmin(wanted, edge));
    if (slope < edge) break;
  }
  return (bore_clock_line){{mean_x, points[v].y + slope * (mean_x - points[v].x)}, .slope = slope};
}

// How far apart the lowest arrivals lie above the line: the mean delay over their number, if delays
// are exponential.
static double floor_spacing(bucket_run run, const bore_clock_line *line) {
  enum { RANK = 7 };
  double
      least[RANK + 1];  // In order. Each height sinks through them, with no branch to mispredict.
  for (size_t k = 0; k <= RANK; k++) least[k] = INFINITY;
  for (size_t b = 0; b < run.count; b++) {
    const double height = run.buckets[b].lowest.y - bore_line_at(line, run.buckets[b].lowest.x);
    for (size_t k = RANK; k > 0; k--) {
      const double above = least[k - 1] > height ? least[k - 1] : height;
      least[k] = least[k] < above ? least[k] : above;
    }
    least[0] = least[0] < height ? least[0] : height;
  }
  const size_t rank = bore_min_size(RANK, run.count - 1);
  return fmax(least[rank], RESOLUTION_S) / fmax(1, (double)rank - 1);
}

// A skew that changes bends the floor. Then the newest buckets alone put it elsewhere than the line
// does, by more than their own scatter explains. Returns that excess.
static double lag_of(const bore_arrival_window *window, const bore_clock_line *line) {
  enum { NEWEST = 10 };
  if (window->bucket_count < BORE_CLOCK_BUCKETS / 2) return 0;
  const bucket_run run = {window->buckets + window->bucket_count - NEWEST, NEWEST};
  hull lower = {0};
  find_lower_hull(run, &lower);
  const bore_clock_line own = support(&lower, 0.5 * (run.buckets->first_x + window->newest.x), 1e9);
  const double apart = bore_line_at(&own, window->newest.x) - bore_line_at(line, window->newest.x);
  const double scatter = 1.5 * floor_spacing(run, &own);
  return sqrt(fmax(0, apart * apart - scatter * scatter));
}

bore_clock_line bore_envelope_line(const bore_arrival_window *window) {
  const bore_arrival_sums sums = bore_window_sums(window), *all = &sums;
  const bucket_run run = {window->buckets, window->bucket_count};
  const double spread_s = sqrt(all->xx / all->count) + RESOLUTION_S;
  hull lower = {0};
  find_lower_hull(run, &lower);
  const bore_clock_line free = support(&lower, all->mean.x, all->count < 3 ? 0 : 1e9);
  double spacing = floor_spacing(run, &free);
  const double prior = prior_variance(all->count, free.slope, 2 * spacing / spread_s);

  bore_clock_line line = support(&lower, all->mean.x, all->count < 3 ? 0 : prior / spacing);
  spacing = floor_spacing(run, &line);
  line.sigma = hypot(2.5 * spacing, lag_of(window, &line));
  line.slope_sigma = 1 / hypot(spread_s / (1.5 * spacing), 1 / sqrt(prior));
  return line;
}

// The mean of exponential delays lies one deviation above their envelope, and that of n normal ones
// about sqrt(1.4 ln n) deviations.
double bore_two_sidedness(const bore_arrival_sums *sums, const bore_clock_line *envelope,
                          double variance) {
  const bool is_backlog = sums->count < 256 && sums->steps < 0.7 * sums->count * variance;
  if (sums->count < BORE_LEAST_ARRIVALS || is_backlog) return 0;
  const double height = (sums->mean.y - bore_line_at(envelope, sums->mean.x)) / sqrt(variance);
  return (height - 1) / (sqrt(1.4 * log(sums->count)) - 1);
}
