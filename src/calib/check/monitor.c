#include "calib/check/monitor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"

static const double BLOCK_S = 0.5;

bore_status bore_monitor_create(const bore_rig *rig, bore_monitor **monitor, bore_reason *reason) {
  *monitor = NULL;
  if (rig->count < 2 || rig->count > BORE_MAX_CHECKED_SENSORS) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the rig has %zu sensors and frames; give one with 2 to %d, to compare them",
                     rig->count, BORE_MAX_CHECKED_SENSORS);
  }
  const bore_status status = bore_rig_check(rig, reason);
  if (status != BORE_OK) return status;
  bore_monitor *self = calloc(1, sizeof *self);
  if (self) {
    self->workspace = bore_workspace_create();
    self->rig = (bore_rig){BORE_NEW(&self->arena, bore_sensor, rig->count), rig->count};
  }
  if (!self || !self->workspace || !self->rig.sensors) {
    bore_monitor_destroy(self);
    return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  }
  self->block_end_s = BLOCK_S;
  self->first_alarm_s = NAN;
  for (size_t s = 0; s < rig->count; s++) {
    self->rig.sensors[s] = rig->sensors[s];
    memcpy(self->checks[s].name, rig->sensors[s].name, BORE_NAME_BYTES);
    self->checks[s].kind = rig->sensors[s].kind;
    for (bore_aspect aspect = 0; aspect < BORE_ASPECTS; aspect++) {
      self->checks[s].findings[aspect] = (bore_finding){
          .limit = INFINITY, .first_alarm_s = NAN, .last_held_s = NAN, .aspect = aspect};
    }
  }
  *monitor = self;
  return BORE_OK;
}

void bore_monitor_destroy(bore_monitor *monitor) {
  if (!monitor) return;
  bore_workspace_destroy(monitor->workspace);
  bore_arena_free(&monitor->arena);
  free(monitor);
}

const bore_rig *bore_monitor_rig(const bore_monitor *monitor) {
  return &monitor->rig;
}

double bore_monitor_elapsed_s(const bore_monitor *monitor) {
  return monitor->now_s;
}

static double focal_variance(const bore_sensor *sensor) {
  if (sensor->kind != BORE_SENSOR_CAMERA) return 0;
  return sensor->intrinsics_covariance.m[0][0] / (sensor->camera.fx * sensor->camera.fx);
}

static void look_up(const bore_rig *rig, bore_sensor_pair *pair) {
  const bore_sensor *a = rig->sensors + pair->a, *b = rig->sensors + pair->b;
  bore_mat6 mount = {0};
  double sigma_s = 0;
  pair->is_joined =
      bore_rig_transform(rig, a->name, b->name, &pair->a_from_b, &mount, NULL) == BORE_OK;
  bore_rig_time_offset(rig, a->name, b->name, &pair->offset_s, &sigma_s, NULL);
  for (int i = 0; i < 6; i++) memcpy(pair->stated[i], mount.m[i], sizeof mount.m[i]);
  pair->stated[BORE_TERM_DELAY][BORE_TERM_DELAY] = sigma_s * sigma_s;
  pair->stated[BORE_TERM_FOCAL_A][BORE_TERM_FOCAL_A] = focal_variance(a);
  pair->stated[BORE_TERM_FOCAL_B][BORE_TERM_FOCAL_B] = focal_variance(b);
}

bore_sensor_pair *bore_monitor_pair(bore_monitor *monitor, bore_sample_kind kind, size_t a,
                                    size_t b, const bore_row_model *model) {
  for (bore_sensor_pair *pair = monitor->pairs; pair; pair = pair->next) {
    if (pair->kind == kind && pair->a == a && pair->b == b) return pair;
  }
  bore_sensor_pair *pair = BORE_NEW_ZEROS(&monitor->arena, bore_sensor_pair, 1);
  if (!pair) return NULL;
  pair->kind = kind;
  pair->a = a;
  pair->b = b;
  pair->window.model = *model;
  look_up(&monitor->rig, pair);
  pair->next = monitor->pairs;
  monitor->pairs = pair;
  return pair;
}

bore_sample_verdict bore_monitor_screen(bore_monitor *monitor, const bore_check_sample *sample,
                                        const double *numbers, size_t count) {
  return bore_screen_sample(&monitor->feeds[sample->sensor].streams[sample->kind], sample->stamp_ns,
                            bore_fingerprint(0, numbers, count), &monitor->checks[sample->sensor],
                            &monitor->now_s);
}

static void close_blocks(bore_monitor *monitor) {
  while (monitor->now_s >= monitor->block_end_s) {
    monitor->block_end_s += BLOCK_S;
    for (bore_sensor_pair *pair = monitor->pairs; pair; pair = pair->next)
      bore_pair_window_close_block(&pair->window);
    bore_monitor_diagnose(monitor);
  }
}

bore_status bore_monitor_add(bore_monitor *monitor, const bore_check_sample *sample,
                             bore_reason *reason) {
  if (sample->sensor >= monitor->rig.count || (unsigned)sample->kind > BORE_SAMPLE_SCAN) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "a sample needs a known kind, and the index of one of the rig's %zu sensors",
                     monitor->rig.count);
  }
  if (sample->kind == BORE_SAMPLE_GYRO) bore_monitor_add_gyro(monitor, sample);
  if (sample->kind == BORE_SAMPLE_POSE) bore_monitor_add_pose(monitor, sample);
  if (sample->kind == BORE_SAMPLE_SCAN) bore_monitor_add_scan(monitor, sample);
  if (sample->kind == BORE_SAMPLE_MATCHES) {
    const bore_status status = bore_monitor_add_matches(monitor, sample, reason);
    if (status != BORE_OK) return status;
  }
  if (monitor->arena.exhausted) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  monitor->checks[sample->sensor].samples++;
  close_blocks(monitor);
  return BORE_OK;
}
