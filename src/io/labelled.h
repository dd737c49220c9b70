// Tables whose rows are gathered by a label, and tables of what became of each label.
#ifndef BORE_IO_LABELLED_H
#define BORE_IO_LABELLED_H

#include <boresight/multiview_io.h>

#include "io/text/table.h"

// The column that tells moments apart, or BORE_NO_COLUMN.
size_t bore_table_find_moments(const bore_table *table);

// Numbers the rows by the text in a column and, unless it is BORE_NO_COLUMN, in that of their
// moment. Returns the number of each row, or NULL if out of memory.
const int64_t *bore_table_groups(const bore_table *table, size_t column, size_t moment,
                                 bore_labels *labels, size_t *count);

// Each row's camera, counted among the rig's from 0. A cell holds its name, or else that number.
bore_status bore_table_cameras(const bore_table *table, size_t column, const bore_rig *rig,
                               const int64_t **cameras);

typedef struct {
  bore_position estimate;
  const char *status;
  int64_t used;
  double rmse_px;
  char *rejected;  // Names with spaces between, on the heap; or NULL.
} bore_labelled_row;

// False if out of memory.
bool bore_note_rejected(bore_labelled_row *row, const char *name);

// Writes and frees the rows, which are from calloc(). They are a camera's points if `are_points`.
// If they are not complete, memory has run out.
bore_status bore_write_labelled(const char *path, const bore_labels *labels,
                                bore_labelled_row *rows, size_t count, bool are_points,
                                bool is_complete, bore_reason *reason);

#endif
