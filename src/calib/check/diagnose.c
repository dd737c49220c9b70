// Finds the fewest changes of single sensors that explain the changes of all pairs.
#include <string.h>

#include "calib/check/monitor.h"
#include "math/cholesky.h"
#include "math/eigen.h"
#include "math/mat3.h"

enum { N = BORE_PAIR_TERMS, MOST_FAULTS = 3, MOST_UNKNOWNS = 3 * (MOST_FAULTS + 1) };

// In chi-square: what a fault must explain, what each of its unknowns adds to that, and how much
// more it must explain than another to rule that out.
static const double ALARM = 22.5, PER_UNKNOWN = 2.5, MARGIN = 9;

static const struct {
  size_t unknowns;
  double usual;     // The sigma of a fault, which holds the directions that nothing shows.
  double coarsest;  // The largest limit that counts as a test.
} ASPECTS[BORE_ASPECTS] = {
    [BORE_ASPECT_ROTATION] = {3, 0.05, M_PI / 180},
    [BORE_ASPECT_POSITION] = {3, 0.03, 0.05},
    [BORE_ASPECT_CLOCK] = {1, 0.05, 0.02},
    [BORE_ASPECT_FOCAL] = {1, 0.05, 0.02},
};

// No rig is stiffer, and no model better, than these sigmas, whatever its file says.
static const double SLACK[N] = {2e-3, 2e-3, 2e-3, 5e-4, 5e-4, 5e-4, 4e-4, 1e-3, 1e-3};

typedef struct {
  size_t sensor;
  bore_aspect aspect;
} fault;

typedef struct {
  fault faults[MOST_FAULTS + 1];
  size_t count;
} explanation;

typedef bore_finding finding_table[BORE_MAX_CHECKED_SENSORS][BORE_ASPECTS];

static bool is_alarm(const bore_finding *finding) {
  return finding->state >= BORE_SUSPECT;
}

// Factors each pair's whole covariance. The pairs of one sensor share the error of its calibration,
// which is therefore counted as many times larger.
static void weigh_pairs(bore_monitor *monitor, bore_time_span span) {
  size_t pairs_of[BORE_MAX_CHECKED_SENSORS] = {0};
  for (bore_sensor_pair *pair = monitor->pairs; pair; pair = pair->next) {
    pair->weighed = pair->window.changes[span];
    pairs_of[pair->a] += pair->weighed.is_known;
    pairs_of[pair->b] += pair->weighed.is_known;
  }
  for (bore_sensor_pair *pair = monitor->pairs; pair; pair = pair->next) {
    bore_pair_change *change = &pair->weighed;
    const double sharing = fmax((double)pairs_of[pair->a], (double)pairs_of[pair->b]);
    for (int i = 0; i < N; i++) {
      for (int j = 0; j < N; j++) change->covariance[i][j] += sharing * pair->stated[i][j];
      change->covariance[i][i] += SLACK[i] * SLACK[i];
    }
    change->is_known = change->is_known && bore_cholesky_factor(N, (double *)change->covariance);
    if (change->is_known) bore_cholesky_forward(N, (double *)change->covariance, change->mean);
  }
}

// What one unknown of a fault does to a pair's terms, which start as zeros.
static void effect_on(const bore_sensor_pair *pair, fault cause, int unknown, double terms[N]) {
  if (cause.sensor != pair->a && cause.sensor != pair->b) return;
  const bool is_b = cause.sensor == pair->b;
  const bore_vec3 axis = is_b ? bore_mat3_column(pair->a_from_b.rotation, unknown)
                              : bore_scale(-1, bore_mat3_column(bore_mat3_identity(), unknown));
  if (cause.aspect == BORE_ASPECT_CLOCK) terms[BORE_TERM_DELAY] = is_b ? 1 : -1;
  if (cause.aspect == BORE_ASPECT_FOCAL) terms[is_b ? BORE_TERM_FOCAL_B : BORE_TERM_FOCAL_A] = 1;
  if (cause.aspect == BORE_ASPECT_POSITION) bore_vec3_to(axis, terms + BORE_TERM_SHIFT);
  if (cause.aspect == BORE_ASPECT_ROTATION) {
    bore_vec3_to(axis, terms + BORE_TERM_TURN);
    if (!is_b) bore_vec3_to(bore_cross(axis, pair->a_from_b.translation), terms + BORE_TERM_SHIFT);
  }
}

static void add_pair(const bore_sensor_pair *pair, const explanation *guess, size_t n,
                     double *matrix, double *vector) {
  double effects[MOST_UNKNOWNS][N] = {0};
  size_t i = 0;
  for (const fault *cause = guess->faults; cause < guess->faults + guess->count; cause++) {
    for (size_t k = 0; k < ASPECTS[cause->aspect].unknowns; k++, i++) {
      effect_on(pair, *cause, (int)k, effects[i]);
      bore_cholesky_forward(N, (const double *)pair->weighed.covariance, effects[i]);
      for (int term = 0; term < N; term++) {
        vector[i] += effects[i][term] * pair->weighed.mean[term];
        for (size_t j = 0; j <= i; j++) matrix[i * n + j] += effects[i][term] * effects[j][term];
      }
    }
  }
}

// Fits the faults together. Returns the chi-square that they explain, less the cost of their
// unknowns, and describes the one at `index`.
static double score(const bore_monitor *monitor, const explanation *guess, size_t index,
                    bore_finding *finding) {
  double sigmas[MOST_UNKNOWNS], change[MOST_UNKNOWNS] = {0};
  double matrix[MOST_UNKNOWNS * MOST_UNKNOWNS] = {0}, covariance[MOST_UNKNOWNS * MOST_UNKNOWNS];
  size_t n = 0, first = 0;
  for (size_t f = 0; f < guess->count; f++) {
    if (f == index) first = n;
    const bore_aspect aspect = guess->faults[f].aspect;
    for (size_t k = 0; k < ASPECTS[aspect].unknowns; k++) sigmas[n++] = ASPECTS[aspect].usual;
  }
  for (size_t i = 0; i < n; i++) matrix[i * n + i] = 1 / (sigmas[i] * sigmas[i]);
  for (const bore_sensor_pair *pair = monitor->pairs; pair; pair = pair->next) {
    if (pair->weighed.is_known) add_pair(pair, guess, n, matrix, change);
  }
  *finding = (bore_finding){.limit = INFINITY};
  if (!bore_cholesky_factor(n, matrix)) return -INFINITY;
  bore_cholesky_forward(n, matrix, change);
  double explained = 0;
  for (size_t i = 0; i < n; i++) explained += change[i] * change[i] - PER_UNKNOWN;
  bore_cholesky_backward(n, matrix, change);
  bore_cholesky_invert(n, matrix, covariance);

  const bore_aspect aspect = guess->faults[index].aspect;
  const size_t unknowns = ASPECTS[aspect].unknowns;
  double own[3] = {0};
  for (size_t i = 0; i < unknowns; i++) {
    own[i] = change[first + i];
    memcpy(finding->covariance.m[i], covariance + (first + i) * n + first, unknowns * sizeof *own);
  }
  finding->change = bore_vec3_from(own);
  finding->size = bore_norm(finding->change);
  finding->limit = sqrt((ALARM + PER_UNKNOWN * (double)unknowns) *
                        bore_mat3_largest_eigenvalue(finding->covariance));
  finding->state = finding->limit < ASPECTS[aspect].coarsest ? BORE_HOLDS : BORE_UNTESTED;
  if (finding->limit > 4 * ASPECTS[aspect].usual) finding->limit = INFINITY;
  return explained;
}

// Steps through the faults that are not among the known ones. Start with SIZE_MAX.
static bool next_fault(const bore_monitor *monitor, const explanation *known, size_t *cursor,
                       fault *next) {
  while (++*cursor < BORE_ASPECTS * monitor->rig.count) {
    *next = (fault){*cursor / BORE_ASPECTS, (bore_aspect)(*cursor % BORE_ASPECTS)};
    bool is_new = monitor->checks[next->sensor].samples > 0;
    for (const fault *old = known->faults; old < known->faults + known->count; old++)
      is_new &= old->sensor != next->sensor || old->aspect != next->aspect;
    if (is_new) return true;
  }
  return false;
}

// Adds the best fault while that explains enough. Leaves the findings of all the others.
static explanation explain(const bore_monitor *monitor, finding_table findings) {
  explanation known = {0};
  for (double known_score = 0;;) {
    explanation guess = known, best = known;
    fault *added = &guess.faults[guess.count++];
    double best_score = known_score + ALARM;
    for (size_t cursor = SIZE_MAX; next_fault(monitor, &known, &cursor, added);) {
      bore_finding *finding = &findings[added->sensor][added->aspect];
      const double guess_score = score(monitor, &guess, known.count, finding);
      if (guess_score <= best_score) continue;
      if (known.count == MOST_FAULTS) finding->state = BORE_SUSPECT;
      if (known.count == MOST_FAULTS) continue;
      best = guess;
      best_score = guess_score;
    }
    if (best.count == known.count) return known;
    known = best;
    known_score = best_score;
  }
}

// A fault has drifted only if no other one does nearly as well in its place.
static void name_suspects(const bore_monitor *monitor, const explanation *best, size_t index,
                          finding_table findings) {
  bore_finding *own = &findings[best->faults[index].sensor][best->faults[index].aspect];
  const double best_score = score(monitor, best, index, own);
  own->state = BORE_DRIFTED;
  own->fault = index + 1;
  explanation guess = *best;
  fault *rival = &guess.faults[index];
  for (size_t cursor = SIZE_MAX; next_fault(monitor, best, &cursor, rival);) {
    bore_finding finding;
    if (score(monitor, &guess, index, &finding) < best_score - MARGIN) continue;
    finding.state = own->state = BORE_SUSPECT;
    finding.fault = own->fault;
    findings[rival->sensor][rival->aspect] = finding;
  }
}

// Where no small change fits a pair, what its rows depend on most is suspect.
static bool name_misfits(const bore_monitor *monitor, finding_table findings) {
  const bore_finding misfit = {BORE_SUSPECT, {NAN, NAN, NAN}, .size = NAN, .limit = INFINITY};
  bool has_any = false;
  for (const bore_sensor_pair *pair = monitor->pairs; pair; pair = pair->next) {
    if (!pair->window.is_misfit) continue;
    const bore_aspect also = pair->kind == BORE_SAMPLE_POSE ? BORE_ASPECT_CLOCK : BORE_ASPECT_FOCAL;
    findings[pair->a][BORE_ASPECT_ROTATION] = findings[pair->a][also] = misfit;
    findings[pair->b][BORE_ASPECT_ROTATION] = findings[pair->b][also] = misfit;
    has_any = true;
  }
  return has_any;
}

// Whether it raises an alarm.
static bool diagnose_span(bore_monitor *monitor, bore_time_span span, finding_table findings) {
  for (size_t s = 0; s < monitor->rig.count; s++) {
    for (int k = 0; k < BORE_ASPECTS; k++) findings[s][k] = (bore_finding){.limit = INFINITY};
  }
  weigh_pairs(monitor, span);
  const explanation best = explain(monitor, findings);
  for (size_t index = 0; index < best.count; index++)
    name_suspects(monitor, &best, index, findings);
  return name_misfits(monitor, findings) || best.count > 0;
}

// An alarm stands until data clears it, and is not lost when the rig comes to rest.
// A suspect is also cleared when the fault is seen, and laid to others.
static void revise(bore_finding *standing, bore_finding found, bool sees_fault, double now_s) {
  const bool is_tested = found.state == BORE_HOLDS || found.limit < standing->size ||
                         (sees_fault && standing->state == BORE_SUSPECT && isfinite(found.limit));
  const bool clears = is_tested && !is_alarm(&found) && found.size < found.limit / 2;
  if (is_alarm(standing) && found.state < standing->state && !clears && !isnan(found.size)) return;
  found.aspect = standing->aspect;
  found.first_alarm_s = standing->first_alarm_s;
  found.last_held_s = found.state == BORE_HOLDS ? now_s : standing->last_held_s;
  if (is_alarm(&found)) found.first_alarm_s = fmin(found.first_alarm_s, now_s);
  *standing = found;
}

void bore_monitor_diagnose(bore_monitor *monitor) {
  finding_table *found = monitor->found;
  const bool is_sudden = diagnose_span(monitor, BORE_SPAN_RECENT, found[BORE_SPAN_RECENT]);
  const bool is_slight =
      !is_sudden && diagnose_span(monitor, BORE_SPAN_LONG, found[BORE_SPAN_LONG]);
  if (is_sudden || is_slight) monitor->first_alarm_s = fmin(monitor->first_alarm_s, monitor->now_s);
  bool is_news = false;
  for (size_t s = 0; s < monitor->rig.count; s++) {
    for (int k = 0; k < BORE_ASPECTS; k++) {
      const bore_finding *recent = &found[BORE_SPAN_RECENT][s][k];
      const bore_finding *longer = &found[BORE_SPAN_LONG][s][k];
      bore_finding *standing = &monitor->checks[s].findings[k];
      is_news |= is_alarm(recent) && !is_alarm(standing);
      const bool is_finer = longer->limit < recent->limit && recent->size < recent->limit / 2;
      const bool takes_long = is_slight || (!is_sudden && is_finer);
      revise(standing, takes_long ? *longer : *recent, is_sudden, monitor->now_s);
    }
  }
  // What came before a change says nothing of the rig now.
  for (bore_sensor_pair *pair = monitor->pairs; is_news && pair; pair = pair->next)
    bore_pair_window_forget(&pair->window);
}
