#include "io/motion/order.h"

#include "base/nanoseconds.h"
#include "io/text/stamps.h"

// A row that must pass more rows than this is not merely late.
enum { MOST_ROWS_PASSED = 16 };

// False if its place is too far back.
static bool insert(bore_row_order *order, size_t row, int64_t stamp_ns) {
  size_t place = order->count;
  for (; place > 0 && order->stamps_ns[place - 1] > stamp_ns; place--) {
    if (order->count - place == MOST_ROWS_PASSED) return false;
    order->rows[place] = order->rows[place - 1];
    order->stamps_ns[place] = order->stamps_ns[place - 1];
  }
  order->rows[place] = row;
  order->stamps_ns[place] = stamp_ns;
  order->reordered += place < order->count;
  order->count++;
  return true;
}

bore_status bore_order_stamps(const int64_t *stamps_ns, const bool *missing, size_t count,
                              bore_arena *arena, bore_row_order *order, size_t *jump) {
  *order = (bore_row_order){.rows = BORE_NEW(arena, size_t, count),
                            .stamps_ns = BORE_NEW(arena, int64_t, count)};
  if (!order->rows || !order->stamps_ns) return BORE_NO_MEMORY;
  size_t row = 0;  // Usually all are in order.
  for (; row < count && !missing[row] && (row == 0 || stamps_ns[row] >= stamps_ns[row - 1]);
       row++) {
    order->rows[row] = row;
    order->stamps_ns[row] = stamps_ns[row];
  }
  order->count = row;
  for (*jump = row; *jump < count; ++*jump) {
    if (!missing[*jump] && !insert(order, *jump, stamps_ns[*jump])) return BORE_BAD_INPUT;
  }
  return BORE_OK;
}

// Stamps that were rounded, or never set, leave most rows at the time of the one before.
static bore_status expect_distinct(const bore_table *table, const int64_t *stamps_ns) {
  const int64_t coarse_ns = 10000000;
  size_t repeats = 0, row = 0;
  for (size_t i = 1; i < table->rows.count; i++) {
    if (stamps_ns[i] != stamps_ns[i - 1] || stamps_ns[i] % coarse_ns != 0) continue;
    if (repeats++ == 0) row = i;
  }
  if (2 * repeats <= table->rows.count) return BORE_OK;
  return bore_refuse(table->input, bore_table_line(table, row),
                     "%zu of %zu rows repeat the stamp before them, so the stamps were rounded, as "
                     "by a spreadsheet, or never set; export them in full, or remove that column",
                     repeats, table->rows.count);
}

bore_status bore_order_rows(const bore_table *table, size_t stamp_column, const bool *missing,
                            bore_row_order *order) {
  *order = (bore_row_order){0};
  const int64_t *stamps_ns = NULL;
  bore_status status = bore_table_stamps(table, stamp_column, &stamps_ns);
  if (status == BORE_OK) status = expect_distinct(table, stamps_ns);
  if (status != BORE_OK) return status;
  size_t jump = 0;
  status =
      bore_order_stamps(stamps_ns, missing, table->rows.count, table->input->arena, order, &jump);
  if (status != BORE_BAD_INPUT) return status;
  return bore_refuse(table->input, bore_table_line(table, jump),
                     "the stamps jump back by %.6g s, as when a counter wraps or a device "
                     "restarts; split the file there, or correct them with sync stamps",
                     bore_seconds_between(stamps_ns[jump], order->stamps_ns[order->count]));
}

bool bore_table_ascends(const bore_table *table) {
  size_t rises = 0;
  for (size_t i = 1; table->numeric_count > 0 && i < table->rows.count; i++) {
    const size_t first = table->numeric[0];
    rises += bore_table_cell(table, i, first) > bore_table_cell(table, i - 1, first);
  }
  return 10 * (rises + 1) > 9 * table->rows.count;
}
