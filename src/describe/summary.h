// The parts that the descriptions of results share.
#ifndef BORE_DESCRIBE_SUMMARY_H
#define BORE_DESCRIBE_SUMMARY_H

#include <boresight/describe.h>
#include <boresight/solve.h>

// clang-format off
#define BORE_MEMBER(type, name, kind) {#name, kind, offsetof(type, name), NULL}
#define BORE_DERIVED_MEMBER(name, derive) {#name, BORE_MEMBER_DERIVED, 0, derive}

// The members of a result type's `uncertainty`.
#define BORE_UNCERTAINTY_MEMBERS(type)                                                           \
  {"covariance", BORE_MEMBER_COVARIANCE, offsetof(type, uncertainty.covariance), NULL},          \
  {"centre_m", BORE_MEMBER_VECTOR, offsetof(type, uncertainty.centre_m), NULL},                  \
  {"position_sigma_m", BORE_MEMBER_NUMBER, offsetof(type, uncertainty.position_sigma_m), NULL},  \
  {"rotation_sigma_rad", BORE_MEMBER_NUMBER, offsetof(type, uncertainty.rotation_sigma_rad), NULL},\
  {"unobservable", BORE_MEMBER_UNOBSERVABLE, offsetof(type, uncertainty), NULL}
// clang-format on

// Short text, returned by value so that it can be an argument of printf.
typedef struct {
  char text[128];
} bore_phrase;

__attribute__((format(printf, 1, 2))) bore_phrase bore_phrase_from(const char *format, ...);

// Three digits, in millimetres below a metre: "12.5 mm".
bore_phrase bore_phrase_length(double length_m);

// Three digits: "0.25 deg".
bore_phrase bore_phrase_angle(double angle_rad);

// Three digits, in the unit that suits it: "12.5 ms".
bore_phrase bore_phrase_time(double time_s);

// Writes one line: a label, and text in a column beside it.
__attribute__((format(printf, 3, 4))) void bore_summary_line(FILE *text, const char *label,
                                                             const char *format, ...);

// Three decimals: "(0.000, 0.707, 0.707)".
bore_phrase bore_phrase_vector(bore_vec3 vector);

// Writes the equation t_first = t_second + offset.
void bore_summary_offset(FILE *text, const char *label, double offset_s);

// Writes a transform's matrix, translation and rotation. It is used up to `reach_m` from the
// origin.
void bore_summary_transform(FILE *text, bore_pose pose, double reach_m);

// Writes the sigmas, which hold at a `place` such as "the data", and each free direction.
void bore_summary_uncertainty(FILE *text, const bore_pose_uncertainty *uncertainty,
                              const char *place);

// Writes the transform and, unless it is only a best attempt, how sure it is.
void bore_summary_pose(FILE *text, bore_pose target_from_source,
                       const bore_pose_uncertainty *uncertainty, bore_status status,
                       bore_frame_names names);

#endif
