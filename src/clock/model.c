#include "clock/model.h"

#define USUAL_WINDOW_S 60
enum { USUAL_WINDOW_COUNT = 512 };

void bore_clock_model_start(bore_clock_model *model, const bore_clock_options *options) {
  const bool is_given = options->window_s > 0;
  *model = (bore_clock_model){.method = options->method, .is_one_sided = true};
  bore_window_start(&model->recent, is_given ? options->window_s : USUAL_WINDOW_S,
                    is_given ? 0 : USUAL_WINDOW_COUNT);
  bore_window_start(&model->whole, INFINITY, 0);
}

// The filter starts from a plain fit, once there are enough arrivals to tell their noise.
static void start_filter(bore_clock_model *model, const bore_arrival_sums *sums) {
  if (sums->count < BORE_SETTLED_ARRIVALS || !(sums->xx > 0)) return;
  const double slope = sums->xy / sums->xx, slope_variance = model->variance / sums->xx;
  const double lever = model->recent.newest.x - sums->mean.x;
  bore_gaussian *filter = &model->filter;
  filter->size = 2;
  filter->mean[0] = sums->mean.y + slope * lever;
  filter->mean[1] = slope;
  filter->covariance[0][0] = model->variance / sums->count + lever * lever * slope_variance;
  filter->covariance[0][1] = filter->covariance[1][0] = lever * slope_variance;
  filter->covariance[1][1] = slope_variance;
}

// The skew walks at random, at the rate that gives the filter the window's memory.
static void predict(bore_clock_model *model, double step_s) {
  const bore_arrival_window *window = &model->recent;
  const double interval_s = (window->newest.x - window->buckets[0].first_x) / window->count;
  const double bandwidth = sqrt(8) / fmax(window->span_s, window->least_count * interval_s);
  const double walk = model->variance * interval_s * pow(bandwidth, 4) * step_s;
  double(*p)[BORE_KALMAN_STATES] = model->filter.covariance;
  model->filter.mean[0] += step_s * model->filter.mean[1];
  p[0][0] += step_s * (2 * p[0][1] + step_s * (p[1][1] + walk / 3));
  p[0][1] = p[1][0] += step_s * (p[1][1] + walk / 2);
  p[1][1] += walk;
}

static void filter_arrival(bore_clock_model *model, double step_s, double y) {
  predict(model, step_s);
  const bore_measurement measurement = {.rows = 1, .residual = {-y}, .jacobian = {{1}}};
  bore_innovation innovation;
  bore_innovation_from(&model->filter, &measurement, &innovation);
  if (bore_innovation_weigh(&innovation, &model->variance)) {
    bore_kalman_update(&model->filter, &innovation);
  }
}

// The border lies nearer to the side that was not chosen last, so that the choice does not flicker.
// While few arrivals leave it in doubt, the envelope's sigma reaches towards the other line.
static void judge_sides(bore_clock_model *model, const bore_arrival_sums *sums) {
  const double doubt = bore_two_sidedness(sums, &model->envelope, model->variance);
  model->is_one_sided = doubt < (model->is_one_sided ? 0.55 : 0.35);
  if (model->method == BORE_CLOCK_AUTO && sums->count < 2 * BORE_SETTLED_ARRIVALS && doubt > 0) {
    const double gap_s = sums->mean.y - bore_line_at(&model->envelope, sums->mean.x);
    model->envelope.sigma = hypot(model->envelope.sigma, fmin(0.5, 2 * doubt) * gap_s);
  }
}

static bore_clock_line chosen_line(const bore_clock_model *model) {
  if (bore_clock_model_method(model) == BORE_CLOCK_ENVELOPE) return model->envelope;
  if (!model->filter.size) return model->least_squares;
  const bore_gaussian *filter = &model->filter;
  const double spells = fmax(1, model->lasting_variance / model->variance);
  return (bore_clock_line){{model->recent.newest.x, filter->mean[0]},
                           filter->mean[1],
                           sqrt(spells * filter->covariance[0][0]),
                           sqrt(spells * filter->covariance[1][1])};
}

void bore_clock_model_refit(bore_clock_model *model, bool floor_moved, double step_s) {
  if (floor_moved) {
    model->envelope = bore_envelope_line(&model->recent);
    model->lasting_variance = bore_lasting_variance(&model->recent);
  }
  const bore_arrival_sums sums = bore_window_sums(&model->recent);
  model->least_squares = bore_least_squares_line(&sums, model->lasting_variance);
  model->variance = bore_arrival_variance(&sums, model->least_squares.slope);
  model->jitter_s = sqrt(model->variance);
  if (floor_moved) judge_sides(model, &sums);
  if (model->filter.size) {
    filter_arrival(model, step_s, model->recent.newest.y);
  } else if (model->method == BORE_CLOCK_KALMAN) {
    start_filter(model, &sums);
  }
  model->line = chosen_line(model);
}

bore_clock_line bore_clock_model_whole_line(const bore_clock_model *model) {
  if (bore_clock_model_method(model) == BORE_CLOCK_ENVELOPE) {
    return bore_envelope_line(&model->whole);
  }
  const bore_arrival_sums sums = bore_window_sums(&model->whole);
  return bore_least_squares_line(&sums, bore_lasting_variance(&model->whole));
}
