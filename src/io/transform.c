// Files that hold one rigid transform.
#include <jansson.h>
#include <math.h>

#include "base/status.h"
#include "io/motion/pose_columns.h"
#include "io/text/number.h"
#include "io/text/plain.h"
#include "io/tree/tree.h"

// Takes 12 or 16 numbers by rows.
static bore_status pose_from_rows(const bore_input *input, const double *values, size_t count,
                                  bore_pose *pose) {
  double rows[16] = {[15] = 1};
  memcpy(rows, values, count * sizeof *values);
  bore_reason cause;
  if (bore_pose_from_matrix(rows, pose, &cause) == BORE_OK) return BORE_OK;
  return bore_refuse(input, 0, "%s", cause.text);
}

// Finds out without a refusal.
static bool holds_matrix(const bore_input *input, const bore_node *node, double rows[16]) {
  bore_input quiet = *input;
  quiet.reason = NULL;
  bore_document trial = {&quiet, BORE_OK};
  const bool is_square =
      node->count == 4 || bore_node_number(&trial, bore_node_find(node, "rows")) == 4;
  return is_square && bore_node_numbers(&trial, node, rows, 16) == 16 && trial.status == BORE_OK;
}

// A command's JSON, or a file of OpenCV's, with one matrix among its keys.
static bore_status read_document(const bore_input *input, bore_pose *pose) {
  bore_document document = {input, BORE_OK};
  const bore_node *root = bore_parse_document(&document);
  const bore_node *status = bore_node_find(root, "status"), *scale = bore_node_find(root, "scale");
  if (status && !bore_name_among(status->text, "ok underdetermined")) {
    const char *kind = status->kind == BORE_NODE_MAP ? "an object" : "a list";
    const char *word = status->text[0] ? status->text : "empty";
    bore_document_refuse(
        &document, NULL,
        "its status is %s and not ok, so it may hold no answer; make it again, or remove the "
        "status if the matrix is good",
        status->kind == BORE_NODE_SCALAR ? bore_span_excerpt(bore_span_of(word)).text : kind);
  }
  if (scale && bore_is_digit(scale->text[0]) && bore_node_number(&document, scale) != 1) {
    bore_document_refuse(&document, NULL,
                         "it has a scale of %g, but the transform must be rigid; fit it without "
                         "--scale",
                         bore_node_number(&document, scale));
  }
  if (!root || document.status != BORE_OK) return document.status;
  double rows[16], candidate[16];
  size_t found = 0;
  for (const bore_node *node = root->first; node; node = node->next) {
    if (!holds_matrix(input, node, candidate)) continue;
    memcpy(rows, candidate, sizeof rows);
    found++;
  }
  if (found == 1) return pose_from_rows(input, rows, 16, pose);
  return bore_refuse(input, 0, "it holds %zu matrices of 4 rows of 4; give a file with one", found);
}

static bore_status pose_from_only_row(bore_table *table, bore_pose *pose) {
  bore_pose_columns columns;
  bore_pose_row *row = NULL;
  bore_status status = bore_find_pose_columns(table, (bore_pose_convention){0}, &columns);
  if (status == BORE_OK) status = bore_read_pose_rows(table, &columns, true, &row);
  if (status == BORE_OK) status = bore_expect_radians(table, &columns, row);
  if (status != BORE_OK) return status;
  if (columns.position.count == 0) return bore_table_refuse_header(table, "x y z qx qy qz qw");
  bore_reason cause;
  if (bore_pose_from_row(row, columns.convention, pose, &cause) == BORE_OK) return BORE_OK;
  return bore_refuse(table->input, 0, "%s", cause.text);
}

static bore_status read_numbers(const bore_input *input, bore_pose *pose) {
  bore_table table;
  bore_pose_columns named;
  bore_status status = bore_read_table(input, BORE_POSE_NAMES, &table);
  if (status == BORE_OK) status = bore_find_named_pose(&table, &named);
  if (status != BORE_OK) return status;
  const size_t rows = table.rows.count;
  const size_t columns = table.numeric_count;
  if (rows == 1 && (columns == 7 || columns == 8 || named.convention.form)) {
    return pose_from_only_row(&table, pose);
  }
  const double *values = NULL;
  size_t count = 0;
  status = bore_table_flatten(&table, &values, &count);
  if (status != BORE_OK) return status;
  if ((count == 12 || count == 16) && (rows == 1 || columns == 1 || columns == 4)) {
    return pose_from_rows(input, values, count, pose);
  }
  return bore_refuse(
      input, 0, "it has %zu x %zu numbers%s; give 4 rows of 4, or one row x y z qx qy qz qw", rows,
      columns, count == 6 ? ", and three angles can follow many conventions" : "");
}

static bool is_document(const bore_input *input) {
  const char *text = bore_lines_of(input->bytes, input->size).rest.start;
  const char first = text[strspn(text, " \t\r\n")];
  if (first == '{' || first == '<' || first == '[') return first != '[';
  return bore_path_ends_with(input->path, ".yaml") || bore_path_ends_with(input->path, ".yml");
}

bore_status bore_read_transform(const char *path, bore_pose *pose, bore_reason *reason) {
  bore_input input;
  bore_status status = bore_load_text(&input, path, reason);
  if (status == BORE_OK)
    status = (is_document(&input) ? read_document : read_numbers)(&input, pose);
  return bore_input_finish(&input, status, NULL);
}

static void write_json(const char *name, const double rows[16], bore_output *output) {
  json_t *matrix = json_array();
  for (const double *row = rows; row < rows + 16; row += 4) {
    json_array_append_new(matrix, json_pack("[ffff]", row[0], row[1], row[2], row[3]));
  }
  json_t *object = json_pack("{so}", name, matrix);
  json_dumpf(object, output->stream, 0);
  fputc('\n', output->stream);
  json_decref(object);
}

bore_status bore_write_transform(const char *path, const char *name, bore_pose pose,
                                 bore_reason *reason) {
  double rows[16];
  bore_pose_to_matrix(pose, rows);
  for (size_t i = 0; i < 16; i++) {
    if (!isfinite(rows[i])) return bore_fail(reason, BORE_BAD_INPUT, "the transform is not finite");
  }
  bore_output output;
  const bore_status status = bore_output_open(&output, path, reason);
  if (status != BORE_OK) return status;
  if (bore_path_ends_with(path, ".json")) {
    write_json(name, rows, &output);
    return bore_output_finish(&output, BORE_OK);
  }
  char text[16 * (BORE_NUMBER_BYTES + 1)];
  char *end = text;
  const char separator = bore_path_ends_with(path, ".csv") ? ',' : ' ';
  for (size_t i = 0; i < 16; i++) {
    end = bore_print_double(end, rows[i]);
    *end++ = (char)(i % 4 == 3 ? '\n' : separator);
  }
  fwrite(text, 1, (size_t)(end - text), output.stream);
  return bore_output_finish(&output, BORE_OK);
}
