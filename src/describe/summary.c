#include "describe/summary.h"

#include <stdarg.h>

#include "math/mat3.h"

bool bore_status_has_result(bore_status status) {
  return status == BORE_OK || status == BORE_UNDERDETERMINED || status == BORE_INCONSISTENT;
}

const char *bore_status_meaning(bore_status status) {
  if (status == BORE_OK) return "the answer can be trusted to its stated uncertainty";
  if (status == BORE_UNDERDETERMINED) return "the data does not fix the whole answer";
  if (status == BORE_INCONSISTENT) return "the data does not fit, so do not rely on this";
  return "there is no answer";
}

bore_phrase bore_phrase_from(const char *format, ...) {
  bore_phrase phrase;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
  va_end(arguments);
  return phrase;
}

bore_phrase bore_phrase_length(double length_m) {
  if (isnan(length_m)) return bore_phrase_from("unknown");
  if (fabs(length_m) < 0.9995) return bore_phrase_from("%.3g mm", 1e3 * length_m);
  return bore_phrase_from(fabs(length_m) < 100 ? "%.3g m" : "%.0f m", length_m);
}

bore_phrase bore_phrase_time(double time_s) {
  if (fabs(time_s) < 0.9995e-3) return bore_phrase_from("%.3g us", 1e6 * time_s);
  return fabs(time_s) < 0.9995 ? bore_phrase_from("%.3g ms", 1e3 * time_s)
                               : bore_phrase_from("%.4g s", time_s);
}

bore_phrase bore_phrase_angle(double angle_rad) {
  return bore_phrase_from("%.3g deg", angle_rad * 180 / M_PI);
}

// Keeps what rounds to zero from printing with a minus sign.
static double tidy(double value, int digits) {
  return fabs(value) < 0.5 * pow(10, -digits) ? 0 : value;
}

bore_phrase bore_phrase_vector(bore_vec3 vector) {
  return bore_phrase_from("(%.3f, %.3f, %.3f)", tidy(vector.x, 3), tidy(vector.y, 3),
                          tidy(vector.z, 3));
}

void bore_summary_line(FILE *text, const char *label, const char *format, ...) {
  fprintf(text, "%-13s", label);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(text, format, arguments);
  va_end(arguments);
  fputc('\n', text);
}

// With enough digits to paste: far from the origin, the rotation's last digits move points too.
static void write_matrix(FILE *text, bore_pose pose, double reach_m) {
  const int digits = reach_m > 1e3 ? 12 : 6;
  double rows[4][4];
  bore_pose_to_matrix(pose, (double *)rows);
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 3; j++)
      fprintf(text, " %*.*f", digits + 4, digits, tidy(rows[i][j], digits));
    fprintf(text, " %*.6f\n", digits + 5, tidy(rows[i][3], 6));
  }
}

static void write_rotation(FILE *text, bore_pose pose) {
  const bore_vec3 rotation = bore_rotation_to_vector(pose.rotation);
  const double angle_rad = bore_norm(rotation);
  const bore_vec3 axis = angle_rad > 0 ? bore_unit(rotation) : (bore_vec3){0, 0, 1};
  bore_summary_line(text, "rotation", "%.3f deg about %s", angle_rad * 180 / M_PI,
                    bore_phrase_vector(axis).text);
}

void bore_summary_offset(FILE *text, const char *label, double offset_s) {
  bore_summary_line(text, label, "t_first = t_second %c %.6f s", offset_s < 0 ? '-' : '+',
                    fabs(offset_s));
}

void bore_summary_transform(FILE *text, bore_pose pose, double reach_m) {
  write_matrix(text, pose, reach_m);
  bore_summary_line(text, "translation", "%s m", bore_phrase_vector(pose.translation).text);
  write_rotation(text, pose);
}

// Far from the origin, the matrix's translation mostly makes up for the turn, and tells nobody how
// far the data moves.
static void write_motion_of_data(FILE *text, bore_pose pose, bore_vec3 before, bore_vec3 after) {
  write_matrix(text, pose, bore_norm(before));
  bore_summary_line(text, "shift", "%s m at the data, around %s",
                    bore_phrase_vector(bore_subtract(after, before)).text,
                    bore_phrase_vector(after).text);
  write_rotation(text, pose);
  bore_summary_line(text, "",
                    "the matrix turns about the origin, %.0f km away, so keep all its digits",
                    1e-3 * bore_norm(before));
}

void bore_summary_uncertainty(FILE *text, const bore_pose_uncertainty *uncertainty,
                              const char *place) {
  bore_summary_line(text, "uncertainty", "%s and %s (one sigma, worst %sdirection, at %s)",
                    bore_phrase_length(uncertainty->position_sigma_m).text,
                    bore_phrase_angle(uncertainty->rotation_sigma_rad).text,
                    uncertainty->unobservable_count ? "fixed " : "", place);
  for (size_t i = 0; i < uncertainty->unobservable_count; i++) {
    const bore_free_direction *direction = &uncertainty->unobservable[i];
    const bore_phrase axis = bore_phrase_vector(direction->axis);
    if (direction->kind == BORE_FREE_TRANSLATION) {
      bore_summary_line(text, "free", "translation along %s", axis.text);
    } else {
      bore_summary_line(text, "free", "rotation about %s through %s m", axis.text,
                        bore_phrase_vector(direction->through_m).text);
    }
  }
}

void bore_summary_pose(FILE *text, bore_pose target_from_source,
                       const bore_pose_uncertainty *uncertainty, bore_status status,
                       bore_frame_names names) {
  if (status == BORE_INCONSISTENT) fputs("The best attempt, for diagnosis only:\n", text);
  fprintf(text, "target_from_source takes points of %s into the frame of %s\n", names.source,
          names.target);
  const bore_vec3 after = uncertainty->centre_m;
  const bore_vec3 before = bore_pose_apply(bore_pose_inverse(target_from_source), after);
  if (bore_norm(before) > 1e3) {
    write_motion_of_data(text, target_from_source, before, after);
  } else {
    bore_summary_transform(text, target_from_source, bore_norm(after));
  }
  if (status != BORE_INCONSISTENT) bore_summary_uncertainty(text, uncertainty, "the data");
}
