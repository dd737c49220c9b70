// base/lanes.h for a GPU's thread, which is a target with one lane. nvcc has no vector extensions,
// so two small classes act as they do: a comparison gives all ones, and a cast keeps the bits.
#pragma once
#define BORE_BASE_LANES_H  // This file takes its place.

#define BORE_LANES 1
#define BORE_INLINE static inline

struct bore_ints;

struct bore_floats {
  float lane;
  inline float &operator[](size_t) {
    return lane;
  }
  inline float operator[](size_t) const {
    return lane;
  }
  inline explicit operator bore_ints() const;
};

struct bore_ints {
  int32_t lane;
  inline int32_t operator[](size_t) const {
    return lane;
  }
  inline explicit operator bore_floats() const {
    bore_floats same;
    memcpy(&same.lane, &lane, sizeof lane);
    return same;
  }
};

inline bore_floats::operator bore_ints() const {
  bore_ints same;
  memcpy(&same.lane, &lane, sizeof lane);
  return same;
}

struct bore_quad {
  double lanes[4];
  inline double operator[](size_t i) const {
    return lanes[i];
  }
};

// clang-format off
#define BORE_OPERATOR(result, sign, type, scalar, op)                                    \
  BORE_INLINE result operator op(type a, type b) { return {sign(a.lane op b.lane)}; }    \
  BORE_INLINE result operator op(type a, scalar b) { return a op type{b}; }              \
  BORE_INLINE result operator op(scalar a, type b) { return type{a} op b; }
#define BORE_ARITHMETIC(type, scalar, op)                                                \
  BORE_OPERATOR(type, +, type, scalar, op)                                               \
  BORE_INLINE void operator op##=(type &a, type b) { a = a op b; }
#define BORE_COMPARISON(op)                                                              \
  BORE_OPERATOR(bore_ints, -(int32_t), bore_floats, float, op)                           \
  BORE_OPERATOR(bore_ints, -(int32_t), bore_ints, int32_t, op)
#define BORE_QUAD_ARITHMETIC(op)                                                         \
  BORE_INLINE bore_quad operator op(bore_quad a, bore_quad b) {                          \
    return {{a[0] op b[0], a[1] op b[1], a[2] op b[2], a[3] op b[3]}};                   \
  }                                                                                      \
  BORE_INLINE bore_quad operator op(double a, bore_quad b) { return bore_quad{{a, a, a, a}} op b; } \
  BORE_INLINE void operator op##=(bore_quad &a, bore_quad b) { a = a op b; }

BORE_ARITHMETIC(bore_floats, float, +)
BORE_ARITHMETIC(bore_floats, float, -)
BORE_ARITHMETIC(bore_floats, float, *)
BORE_ARITHMETIC(bore_floats, float, /)
BORE_ARITHMETIC(bore_ints, int32_t, +)
BORE_ARITHMETIC(bore_ints, int32_t, -)
BORE_ARITHMETIC(bore_ints, int32_t, &)
BORE_ARITHMETIC(bore_ints, int32_t, |)
BORE_COMPARISON(<)
BORE_COMPARISON(>)
BORE_COMPARISON(>=)
BORE_QUAD_ARITHMETIC(+)
BORE_QUAD_ARITHMETIC(-)
BORE_QUAD_ARITHMETIC(*)

BORE_INLINE bore_floats operator-(bore_floats a) { return {-a.lane}; }
BORE_INLINE bore_floats bore_splat(float value) { return {value}; }
BORE_INLINE bore_floats bore_load(const float *values) { return {*values}; }
BORE_INLINE void bore_store(float *values, bore_floats a) { *values = a.lane; }
BORE_INLINE void bore_store_ints(int32_t *values, bore_ints a) { *values = a.lane; }
BORE_INLINE bore_ints bore_lane_numbers() { return {0}; }
BORE_INLINE bore_ints bore_select_ints(bore_ints mask, bore_ints a, bore_ints b) { return mask.lane ? a : b; }
BORE_INLINE bore_floats bore_select(bore_ints mask, bore_floats a, bore_floats b) { return mask.lane ? a : b; }
BORE_INLINE bore_floats bore_where(bore_ints mask, bore_floats a) { return {mask.lane ? a.lane : 0}; }
BORE_INLINE bore_floats bore_abs(bore_floats a) { return {fabsf(a.lane)}; }
BORE_INLINE bore_floats bore_times_sign(bore_floats a, bore_floats sign) { return a * copysignf(1, sign.lane); }
BORE_INLINE bore_floats bore_min(bore_floats a, bore_floats b) { return a.lane < b.lane ? a : b; }
BORE_INLINE bore_floats bore_max(bore_floats a, bore_floats b) { return a.lane > b.lane ? a : b; }
BORE_INLINE bore_floats bore_sqrt(bore_floats a) { return {sqrtf(a.lane)}; }
BORE_INLINE uint32_t bore_mask_bits(bore_ints mask) { return mask.lane & 1; }
BORE_INLINE uint32_t bore_less_bits(bore_floats a, bore_floats b) { return a.lane < b.lane; }
BORE_INLINE float bore_sum_of_lanes(bore_floats a) { return a.lane; }
BORE_INLINE float bore_min_of_lanes(bore_floats a) { return a.lane; }
BORE_INLINE float bore_max_of_lanes(bore_floats a) { return a.lane; }
// clang-format on
