#include "describe/mount.h"

#include "base/sizes.h"
#include "math/mat3.h"

#define MEMBER(name, kind) BORE_MEMBER(bore_mount_result, name, BORE_MEMBER_##kind)

// clang-format off
#define SHARED_MEMBERS                                                                   \
  BORE_UNCERTAINTY_MEMBERS(bore_mount_result),                                           \
  MEMBER(time_offset_s, NUMBER), MEMBER(time_offset_sigma_s, NUMBER),                    \
  MEMBER(is_paired_by_time, FLAG),                                                       \
  MEMBER(scale, NUMBER), MEMBER(scale_sigma, NUMBER), MEMBER(better_scale, NUMBER),      \
  MEMBER(pairs, COUNT), MEMBER(outliers, COUNT),                                         \
  MEMBER(rmse_m, NUMBER), MEMBER(rmse_rad, NUMBER),                                      \
  MEMBER(turn_axes, MATRIX), MEMBER(turn_rad, VECTOR)
#define HAND_EYE_MEMBERS                                                                 \
  MEMBER(axis_gap_m, NUMBER), MEMBER(axis_gap_sigma_m, NUMBER),                          \
  MEMBER(better_focal, NUMBER), MEMBER(rms_px, NUMBER), MEMBER(renumbered, COUNT)
// clang-format on

static const bore_member hand_members[] = {MEMBER(hand_from_camera, POSE),
                                           MEMBER(base_from_target, POSE), SHARED_MEMBERS,
                                           HAND_EYE_MEMBERS};
static const bore_member fixed_members[] = {MEMBER(base_from_camera, POSE),
                                            MEMBER(hand_from_target, POSE), SHARED_MEMBERS,
                                            HAND_EYE_MEMBERS};
static const bore_member motion_members[] = {MEMBER(a_from_b, POSE), SHARED_MEMBERS};

bore_phrase bore_phrase_motion_to_add(const bore_mount_result *result) {
  const double wide_rad = 10 * M_PI / 180;
  const size_t many = 15;
  if (result->turn_rad.x < wide_rad) {
    return bore_phrase_from("add turns of 30 degrees or more, about two different axes");
  }
  if (result->turn_rad.y < wide_rad) {
    return bore_phrase_from("add wider turns about %s or %s",
                            bore_phrase_vector(bore_mat3_row(result->turn_axes, 1)).text,
                            bore_phrase_vector(bore_mat3_row(result->turn_axes, 2)).text);
  }
  if (result->pairs < many) return bore_phrase_from("add poses, up to %zu or more", many);
  return bore_phrase_from("none is lacking; wider turns about %s would help most",
                          bore_phrase_vector(bore_mat3_row(result->turn_axes, 2)).text);
}

static void write_clock(FILE *text, const bore_mount_result *result, bore_frame_names names) {
  if (!result->is_paired_by_time) return;
  bore_summary_offset(text, "offset", result->time_offset_s);
  if (result->time_offset_sigma_s > 0) {
    bore_summary_line(text, "", "+- %s; the first is %s",
                      bore_phrase_time(result->time_offset_sigma_s).text, names.target);
  }
}

static void write_scale(FILE *text, const bore_mount_result *result, bore_frame_names names) {
  if (result->scale_sigma > 0) {
    bore_summary_line(text, "scale", "%.6g +- %.2g takes the translations of %s to metres",
                      result->scale, result->scale_sigma, names.source);
  } else if (result->better_scale != 1) {
    bore_summary_line(text, "scale",
                      "%s fits better at %.4f times its size, which the uncertainty allows for; "
                      "--scale fits that",
                      names.source, result->better_scale);
  }
}

static void write_lens(FILE *text, const bore_mount_result *result) {
  if (result->better_focal == 1) return;
  bore_summary_line(text, "lens",
                    "another fits the views better, with %.4f times the focal length; the "
                    "uncertainty allows for that",
                    result->better_focal);
}

static void write_gimbal(FILE *text, const bore_mount_result *result) {
  if (!(result->axis_gap_sigma_m > 0)) return;
  bore_summary_line(text, "gimbal",
                    "the hand has no positions; its origin is on the pitch axis, %.1f +- %.2g mm "
                    "ahead of the yaw axis",
                    1e3 * result->axis_gap_m, 1e3 * result->axis_gap_sigma_m);
}

static void write_evidence(FILE *text, const bore_mount_result *result) {
  bore_summary_line(text, "pairs", "%zu by %s, with %zu outlier%s", result->pairs,
                    result->is_paired_by_time ? "time" : "row", result->outliers,
                    result->outliers == 1 ? "" : "s");
  bore_summary_line(text, "residual", "%s and %s (rms)", bore_phrase_length(result->rmse_m).text,
                    bore_phrase_angle(result->rmse_rad).text);
  if (!isnan(result->rms_px)) bore_summary_line(text, "corners", "%.3g px (rms)", result->rms_px);
  if (result->renumbered) {
    bore_summary_line(text, "renumbered", "%zu views, whose corners ran the other way round",
                      result->renumbered);
  }
  bore_summary_line(text, "turns", "%s, %s and %s (rms, about three axes)",
                    bore_phrase_angle(result->turn_rad.x).text,
                    bore_phrase_angle(result->turn_rad.y).text,
                    bore_phrase_angle(result->turn_rad.z).text);
}

typedef struct {
  const char *mount;   // What the transform is.
  const char *target;  // The name of the other unknown, or NULL.
} wording;

static void summarize(const bore_mount_result *result, bore_status status, bore_frame_names names,
                      wording words, FILE *text) {
  if (result->pairs == 0) return;
  if (status == BORE_INCONSISTENT) fputs("The best attempt, for diagnosis only:\n", text);
  fprintf(text, "%s\n", words.mount);
  bore_summary_transform(text, result->parent_from_sensor, 0);
  if (status != BORE_INCONSISTENT) {
    bore_summary_uncertainty(text, &result->uncertainty, "the sensor");
    if (words.target) {
      bore_summary_line(text, "target", "at %s m, by %s",
                        bore_phrase_vector(result->base_from_target.translation).text,
                        words.target);
    }
    write_gimbal(text, result);
    write_clock(text, result, names);
    write_scale(text, result, names);
    write_lens(text, result);
  }
  write_evidence(text, result);
  if (status == BORE_OK) {
    bore_summary_line(text, "motion", "%s", bore_phrase_motion_to_add(result).text);
  }
}

static void summarize_hand(const void *result, bore_status status, bore_frame_names names,
                           FILE *text) {
  const wording words = {"hand_from_camera takes points of the camera into the frame of the hand",
                         "base_from_target"};
  summarize(result, status, names, words, text);
}

static void summarize_fixed(const void *result, bore_status status, bore_frame_names names,
                            FILE *text) {
  const wording words = {"base_from_camera takes points of the camera into the frame of the base",
                         "hand_from_target"};
  summarize(result, status, names, words, text);
}

static void summarize_motion(const void *result, bore_status status, bore_frame_names names,
                             FILE *text) {
  bore_summary_line(text, "A", "%s", names.target);
  bore_summary_line(text, "B", "%s", names.source);
  summarize(result, status, names,
            (wording){"a_from_b takes points of B into the frame of A", NULL}, text);
}

const bore_description bore_eye_in_hand_description = {hand_members, BORE_COUNT_OF(hand_members),
                                                       summarize_hand};
const bore_description bore_fixed_eye_description = {fixed_members, BORE_COUNT_OF(fixed_members),
                                                     summarize_fixed};
const bore_description bore_motion_mount_description = {
    motion_members, BORE_COUNT_OF(motion_members), summarize_motion};
