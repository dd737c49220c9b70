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

bore_status bore_order_rows(const bore_table *table, size_t stamp_column, const bool *missing,
                            bore_row_order *order) {
  const size_t count = table->rows.count;
  const int64_t *stamps_ns = NULL;
  *order = (bore_row_order){.rows = BORE_NEW(table->input->arena, size_t, count),
                            .stamps_ns = BORE_NEW(table->input->arena, int64_t, count)};
  if (!order->rows || !order->stamps_ns) return BORE_NO_MEMORY;
  const bore_status status = bore_table_stamps(table, stamp_column, &stamps_ns);
  for (size_t i = 0; status == BORE_OK && i < count; i++) {
    if (missing[i] || insert(order, i, stamps_ns[i])) continue;
    const size_t *lines = bore_table_lines(table);
    return bore_refuse(table->input, lines ? lines[i] : 0,
                       "the stamps jump back by %.6g s, as when a counter wraps or a device "
                       "restarts; split the file there, or correct them with sync stamps",
                       bore_seconds_between(stamps_ns[i], order->stamps_ns[order->count]));
  }
  return status;
}

bool bore_table_ascends(const bore_table *table) {
  size_t rises = 0;
  for (size_t i = 1; table->numeric_count > 0 && i < table->rows.count; i++) {
    const size_t first = table->numeric[0];
    rises += bore_table_cell(table, i, first) > bore_table_cell(table, i - 1, first);
  }
  return 10 * (rises + 1) > 9 * table->rows.count;
}
