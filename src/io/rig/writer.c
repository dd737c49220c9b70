#include "io/rig/writer.h"

#include <jansson.h>
#include <yaml.h>

#include "base/status.h"
#include "io/text/number.h"

void bore_put_number(FILE *file, double value) {
  char text[BORE_NUMBER_BYTES + 1];
  *bore_print_double(text, value) = '\0';
  const int mantissa = (int)strcspn(text, "e");
  const char *exponent = text + mantissa;
  fprintf(file, "%.*s%s", mantissa, text, strchr(text, '.') ? "" : ".0");
  if (*exponent) fprintf(file, "e%s%s", bore_is_digit(exponent[1]) ? "+" : "", exponent + 1);
}

void bore_put_numbers(FILE *file, const double *values, size_t count, const char *separator) {
  for (size_t i = 0; i < count; i++) {
    if (i > 0) fputs(separator, file);
    bore_put_number(file, values[i]);
  }
}

void bore_put_entry(FILE *file, const char *label, double value) {
  fprintf(file, "%s: ", label);
  bore_put_number(file, value);
  fputc('\n', file);
}

void bore_put_list(FILE *file, const char *label, const double *values, size_t count) {
  fprintf(file, "%s: [", label);
  bore_put_numbers(file, values, count, ", ");
  fputs("]\n", file);
}

void bore_put_rows(FILE *file, const char *label, const double *values, size_t size,
                   size_t stride) {
  fprintf(file, "%s:\n", label);
  for (size_t row = 0; row < size; row++) {
    fprintf(file, "%*s  - [", (int)strspn(label, " "), "");
    bore_put_numbers(file, values + row * stride, size, ", ");
    fputs("]\n", file);
  }
}

void bore_put_pose(FILE *file, const char *label, bore_pose pose) {
  double rows[16];
  bore_pose_to_matrix(pose, rows);
  bore_put_rows(file, label, rows, 4, 4);
}

static bool is_plain(const char *text) {
  if (!bore_is_letter(*text) && *text != '/') return false;
  for (const char *at = text; *at; at++) {
    if (!bore_is_letter(*at) && !bore_is_digit(*at) && !strchr("_-/", *at)) return false;
  }
  return !bore_name_among(text, "y n yes no on off true false null");
}

void bore_put_text(FILE *file, const char *text) {
  if (is_plain(text)) {
    fputs(text, file);
    return;
  }
  unsigned char quoted[8 * BORE_NAME_BYTES] = {0};
  size_t size = 0;
  yaml_document_t document;
  yaml_emitter_t emitter;
  yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
  yaml_document_add_scalar(&document, NULL, (const yaml_char_t *)text, -1,
                           YAML_DOUBLE_QUOTED_SCALAR_STYLE);
  yaml_emitter_initialize(&emitter);
  yaml_emitter_set_output_string(&emitter, quoted, sizeof quoted - 1, &size);
  yaml_emitter_set_unicode(&emitter, 1);
  yaml_emitter_set_width(&emitter, -1);
  yaml_emitter_dump(&emitter, &document);
  yaml_emitter_delete(&emitter);
  fwrite(quoted, 1, strcspn((const char *)quoted, "\n"), file);
}

void bore_put_text_entry(FILE *file, const char *label, const char *text) {
  fprintf(file, "%s: ", label);
  bore_put_text(file, text);
  fputc('\n', file);
}

static bool is_utf8(const char *text) {
  json_t *string = json_string(text);
  if (!string) return false;
  json_decref(string);
  return true;
}

bore_status bore_check_writable(const bore_rig *rig, bore_reason *reason) {
  if (rig->count == 0) return bore_fail(reason, BORE_BAD_INPUT, "the rig is empty; add a sensor");
  const bore_status status = bore_rig_check(rig, reason);
  for (size_t i = 0; status == BORE_OK && i < rig->count; i++) {
    if (is_utf8(rig->sensors[i].name) && is_utf8(rig->sensors[i].topic)) continue;
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the name or the topic of sensor %zu is not UTF-8; rename it", i + 1);
  }
  return status;
}
