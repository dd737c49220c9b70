// What a filter did to its errors, as linear maps. Any other errors can then be sent the same way.
#ifndef BORE_FUSE_STAGE_H
#define BORE_FUSE_STAGE_H

#include "fuse/carry.h"

// The sources of the errors of the IMU's two matrices, each with a sigma of 1.
enum { BORE_MATRIX_SOURCES = BORE_CAUSES - BORE_ERROR_GYRO_MATRIX };

typedef struct {
  double errors[BORE_MATRIX_SOURCES][BORE_MATRIX_SOURCES];  // What each source does to them.
  size_t parts[BORE_MATRIX_SOURCES];                        // Which of the IMU's sigmas it has.
} bore_start_map;

// The sources of a leg's noise, three of each. The last makes the position stray beyond what the
// velocity's change explains.
enum { BORE_FROM_GYRO = 0, BORE_FROM_ACCEL = 3, BORE_FROM_STRAYING = 6, BORE_LEG_SOURCES = 9 };

// A stretch of the IMU's samples.
typedef struct {
  // What each error adds to the moving ones.
  _Alignas(64) double gain[BORE_MOVING_ERRORS][BORE_KALMAN_STATES];
  double noise[BORE_LEG_SOURCES][2 * BORE_COLUMN_GROUP];  // What one sigma of each source does.
  bool has_gap;                                           // Whose noise then outweighs the IMU's.
  bore_wandering wander;
} bore_leg_map;

// Beside a row's slopes by the state's errors lie those by the errors of its sensor's mount and
// clock, and by one sigma of each row's noise where that is not given.
enum { BORE_BY_PLACEMENT = 0, BORE_BY_NOISE = 8, BORE_OTHER_SLOPES = 16 };

// An observation, as rows whose innovations are independent and have a variance of 1.
typedef struct {
  _Alignas(64) double slopes[6][BORE_KALMAN_STATES];
  double others[6][BORE_OTHER_SLOPES], gains[6][BORE_KALMAN_STATES], innovation[6];
  double recentring[BORE_MOVING_ERRORS][BORE_MOVING_ERRORS];  // What each then adds to the others,
  bore_mat3 biases_by_rotation[2];  // and what the rotation's adds to the two biases' before that.
  double trust;                     // 1 if it is used, and otherwise the gate over its chi-square.
  size_t stream, rows;
  bore_observation_kind kind;
  bool is_used, is_anchor, is_recentred;
  bool is_settled;  // Otherwise the innovations still show where the start was linearized.
} bore_update_map;

typedef enum { BORE_STAGE_START, BORE_STAGE_LEG, BORE_STAGE_UPDATE } bore_stage_kind;

typedef struct {
  union {
    bore_start_map start;
    bore_leg_map leg;
    bore_update_map update;
  };
  double estimates[BORE_MATRIX_SOURCES];  // Of its sources, for a reader to keep.
  bore_stage_kind kind;
} bore_stage;

// It hands its stages to a reader whenever it is full.
typedef struct bore_journal {
  bore_stage *stages;
  size_t count, capacity;
  void (*read)(void *reader, bore_stage *stages, size_t count);
  void *reader;
} bore_journal;

// The room for one more.
bore_stage *bore_journal_add(bore_journal *journal, bore_stage_kind kind);

void bore_journal_flush(bore_journal *journal);

// Adds no noise.
void bore_leg_carry(const bore_leg_map *leg, bore_simd simd, bore_columns errors);

// Adds the noise too, but leaves the wander and the biases as they are.
void bore_leg_carry_covariance(const bore_leg_map *leg, bore_gaussian *errors);

void bore_update_recentre(const bore_update_map *update, bore_gaussian *errors);

// `shown` comes with what each column's cause adds to the innovations by itself, and gains what its
// errors add. The filter then takes its usual share of that from the errors.
void bore_update_correct(const bore_update_map *update, bore_simd simd, bore_columns errors,
                         bore_columns shown);

#endif
