#include "frames/convention.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/sizes.h"
#include "base/status.h"
#include "math/angles.h"
#include "math/mat3.h"

#define EULER_PREFIX "euler-"

// clang-format off
#define FIXED_XYZ {{BORE_AXIS_X, BORE_AXIS_Y, BORE_AXIS_Z}, false}
#define TURNING_ZYX {{BORE_AXIS_Z, BORE_AXIS_Y, BORE_AXIS_X}, true}
// clang-format on

// Each word sets the parts that it names.
static const struct {
  const char *word;
  bore_pose_convention says;
} words[] = {
    {"kuka", {BORE_ROTATION_EULER, TURNING_ZYX, 1e-3, BORE_DEGREE}},  // A, B, C.
    {"fanuc", {BORE_ROTATION_EULER, FIXED_XYZ, 1e-3, BORE_DEGREE}},   // W, P, R.
    {"yaskawa", {BORE_ROTATION_EULER, FIXED_XYZ, 1e-3, BORE_DEGREE}},
    {"abb", {BORE_ROTATION_WXYZ, .unit_m = 1e-3}},
    {"abb-euler", {BORE_ROTATION_EULER, TURNING_ZYX, 1e-3, BORE_DEGREE}},  // EZ, EY, EX.
    {"ur", {BORE_ROTATION_VECTOR, .unit_m = 1, .unit_rad = 1}},
    {"matrix", {.form = BORE_ROTATION_MATRIX}},
    {"xyzw", {.form = BORE_ROTATION_XYZW}},
    {"wxyz", {.form = BORE_ROTATION_WXYZ}},
    {"rotvec", {.form = BORE_ROTATION_VECTOR}},
    {"rad", {.unit_rad = 1}},
    {"deg", {.unit_rad = BORE_DEGREE}},
    {"m", {.unit_m = 1}},
    {"cm", {.unit_m = 1e-2}},
    {"mm", {.unit_m = 1e-3}},
    {"in", {.unit_m = 0.0254}},
};

size_t bore_rotation_width(bore_rotation_form form) {
  if (form == BORE_ROTATION_UNNAMED) return 0;
  if (form == BORE_ROTATION_MATRIX) return 9;
  return form == BORE_ROTATION_XYZW || form == BORE_ROTATION_WXYZ ? 4 : 3;
}

bore_quat bore_quat_of_row(const bore_pose_row *row, bore_rotation_form form) {
  const double *v = row->rotation;
  if (form == BORE_ROTATION_WXYZ) return (bore_quat){v[1], v[2], v[3], v[0]};
  return (bore_quat){v[0], v[1], v[2], v[3]};
}

bore_pose_convention bore_convention_overridden(bore_pose_convention first,
                                                bore_pose_convention second) {
  if (second.form) first.form = second.form;
  if (second.form) first.euler = second.euler;
  if (second.unit_m > 0) first.unit_m = second.unit_m;
  if (second.unit_rad > 0) first.unit_rad = second.unit_rad;
  return first;
}

static bore_status apply_word(const char *word, bore_pose_convention *convention,
                              bore_reason *reason) {
  if (strncasecmp(word, EULER_PREFIX, strlen(EULER_PREFIX)) == 0) {
    convention->form = BORE_ROTATION_EULER;
    return bore_euler_order_from_name(word + strlen(EULER_PREFIX), &convention->euler, reason);
  }
  for (size_t i = 0; i < BORE_COUNT_OF(words); i++) {
    if (strcasecmp(word, words[i].word) != 0) continue;
    *convention = bore_convention_overridden(*convention, words[i].says);
    return BORE_OK;
  }
  bore_fail(reason, BORE_BAD_INPUT, "\"%s\" names no convention for poses; use ", word);
  for (size_t i = 0; i < BORE_COUNT_OF(words); i++)
    bore_reason_append(reason, "%s, ", words[i].word);
  bore_reason_append(reason, "or the likes of euler-ZYX, with commas between them");
  return BORE_BAD_INPUT;
}

bore_status bore_convention_from_name(const char *name, bore_pose_convention *convention,
                                      bore_reason *reason) {
  *convention = (bore_pose_convention){0};
  bore_status status = BORE_OK;
  while (status == BORE_OK && name && *(name += strspn(name, ", "))) {
    const size_t length = strcspn(name, ", ");
    bore_convention_name word = {{0}};
    memcpy(word.text, name, bore_min_size(length, sizeof word.text - 1));
    status = apply_word(word.text, convention, reason);
    name += length;
  }
  return status;
}

static bool same_form(bore_pose_convention a, bore_pose_convention b) {
  if (a.form != b.form || a.form != BORE_ROTATION_EULER) return a.form == b.form;
  return a.euler.intrinsic == b.euler.intrinsic &&
         memcmp(a.euler.axes, b.euler.axes, sizeof a.euler.axes) == 0;
}

// The word that says exactly this, or "".
static const char *word_for(bore_pose_convention convention) {
  for (size_t i = 0; i < BORE_COUNT_OF(words); i++) {
    const bore_pose_convention says = words[i].says;
    if (same_form(says, convention) && says.unit_m == convention.unit_m &&
        says.unit_rad == convention.unit_rad) {
      return words[i].word;
    }
  }
  return "";
}

static void add_word(bore_convention_name *name, const char *word) {
  const size_t used = strlen(name->text);
  (void)snprintf(name->text + used, sizeof name->text - used, "%s%s", used && *word ? "," : "",
                 word);
}

bore_convention_name bore_name_of_convention(bore_pose_convention convention) {
  if (convention.form && bore_rotation_width(convention.form) != 3) convention.unit_rad = 0;
  bore_convention_name name = {{0}};
  add_word(&name, word_for(convention));
  if (name.text[0]) return name;

  if (convention.form == BORE_ROTATION_EULER) {
    const char *letters = convention.euler.intrinsic ? "XYZ" : "xyz";
    const bore_axis *axes = convention.euler.axes;
    (void)snprintf(name.text, sizeof name.text, EULER_PREFIX "%c%c%c", letters[axes[0]],
                   letters[axes[1]], letters[axes[2]]);
  }
  add_word(&name, word_for((bore_pose_convention){.form = convention.form}));
  add_word(&name, word_for((bore_pose_convention){.unit_rad = convention.unit_rad}));
  if (convention.unit_m != 1) {
    add_word(&name, word_for((bore_pose_convention){.unit_m = convention.unit_m}));
  }
  return name;
}

static bore_status rotation_from_matrix(const double *v, bore_mat3 *rotation, bore_reason *reason) {
  const double rows[16] = {v[0], v[1], v[2], 0, v[3], v[4], v[5], 0, v[6], v[7], v[8], [15] = 1};
  bore_pose pose = {0};
  const bore_status status = bore_pose_from_matrix(rows, &pose, reason);
  *rotation = pose.rotation;
  return status;
}

static bore_status rotation_from_quat(bore_quat quat, bore_mat3 *rotation, bore_reason *reason) {
  const double rounding = 0.02;  // Admits a quaternion that was typed with two decimals.
  const double length = sqrt(quat.x * quat.x + quat.y * quat.y + quat.z * quat.z + quat.w * quat.w);
  if (!(fabs(length - 1) <= rounding)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the quaternion's length is %g, not 1; the order is x y z qx qy qz qw, unless "
                     "a header or a convention says otherwise",
                     length);
  }
  *rotation = bore_rotation_from_quat(quat);
  return BORE_OK;
}

static bore_status rotation_from_row(const bore_pose_row *row, bore_pose_convention convention,
                                     bore_mat3 *rotation, bore_reason *reason) {
  const double *v = row->rotation;
  const double unit_rad = convention.unit_rad > 0 ? convention.unit_rad : 1;
  const double angles_rad[3] = {unit_rad * v[0], unit_rad * v[1], unit_rad * v[2]};
  switch (convention.form) {
    case BORE_ROTATION_MATRIX:
      return rotation_from_matrix(v, rotation, reason);
    case BORE_ROTATION_XYZW:
    case BORE_ROTATION_WXYZ:
      return rotation_from_quat(bore_quat_of_row(row, convention.form), rotation, reason);
    case BORE_ROTATION_VECTOR:
      *rotation = bore_rotation_from_vector(bore_vec3_from(angles_rad));
      return BORE_OK;
    case BORE_ROTATION_EULER:
      *rotation = bore_rotation_from_euler(angles_rad, convention.euler);
      return BORE_OK;
    default:
      return bore_fail(reason, BORE_BAD_INPUT, "the rotation's form is not named; name it");
  }
}

bore_status bore_pose_from_row(const bore_pose_row *row, bore_pose_convention convention,
                               bore_pose *pose, bore_reason *reason) {
  const double largest = 1e100;  // Its square is still finite.
  bool is_finite = bore_is_finite(row->position);
  for (size_t k = 0, width = bore_rotation_width(convention.form); k < width; k++) {
    is_finite &= fabs(row->rotation[k]) < largest;
  }
  if (!is_finite) {
    return bore_fail(reason, BORE_BAD_INPUT, "a value is missing or not finite; fill it in");
  }
  pose->translation = bore_scale(convention.unit_m > 0 ? convention.unit_m : 1, row->position);
  return rotation_from_row(row, convention, &pose->rotation, reason);
}

bore_pose_row bore_pose_to_row(bore_pose pose, bore_pose_convention convention) {
  const double unit_m = convention.unit_m > 0 ? convention.unit_m : 1;
  const double unit_rad = convention.unit_rad > 0 ? convention.unit_rad : 1;
  bore_pose_row row = {.position = bore_scale(1 / unit_m, pose.translation)};
  const bore_quat quat = bore_rotation_to_quat(pose.rotation);
  switch (convention.form) {
    case BORE_ROTATION_XYZW:
      return (bore_pose_row){row.position, {quat.x, quat.y, quat.z, quat.w}};
    case BORE_ROTATION_WXYZ:
      return (bore_pose_row){row.position, {quat.w, quat.x, quat.y, quat.z}};
    case BORE_ROTATION_VECTOR:
      bore_vec3_to(bore_rotation_to_vector(pose.rotation), row.rotation);
      break;
    case BORE_ROTATION_EULER:
      bore_rotation_to_euler(pose.rotation, convention.euler, row.rotation);
      break;
    default:
      memcpy(row.rotation, pose.rotation.m, sizeof row.rotation);
      return row;
  }
  for (size_t k = 0; k < 3; k++) row.rotation[k] /= unit_rad;
  return row;
}

bool bore_rival_convention(bore_pose_convention read_as, size_t index,
                           bore_pose_convention *rival) {
  // The first stands for a rotation vector.
  static const char *const orders[] = {
      "",    "ZYX", "xyz", "XYZ", "zyx", "ZYZ", "ZXZ", "ZXY", "YXZ", "YZX", "XZY", "XYX", "XZX",
      "YXY", "YZY", "zyz", "zxz", "zxy", "yxz", "yzx", "xzy", "xyx", "xzx", "yxy", "yzy",
  };
  *rival = read_as;
  if (bore_rotation_width(read_as.form) == 4) {
    rival->form = read_as.form == BORE_ROTATION_XYZW ? BORE_ROTATION_WXYZ : BORE_ROTATION_XYZW;
    return index == 0;
  }
  if (bore_rotation_width(read_as.form) != 3) return false;
  const double own_unit_rad = read_as.unit_rad > 0 ? read_as.unit_rad : 1;
  for (size_t k = 0; k < 2 * BORE_COUNT_OF(orders); k++) {
    rival->form = k < 2 ? BORE_ROTATION_VECTOR : BORE_ROTATION_EULER;
    rival->unit_rad = k % 2 ? BORE_DEGREE : 1;
    if (k >= 2) bore_euler_order_from_name(orders[k / 2], &rival->euler, NULL);
    const bool is_own = same_form(*rival, read_as) && rival->unit_rad == own_unit_rad;
    if (!is_own && index-- == 0) return true;
  }
  return false;
}
