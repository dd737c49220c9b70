// Which rows of a stamped table to keep, and in what order.
#ifndef BORE_IO_MOTION_ORDER_H
#define BORE_IO_MOTION_ORDER_H

#include "io/text/table.h"

typedef struct {
  size_t *rows;  // The rows that are kept, by their stamps.
  int64_t *stamps_ns;
  size_t count;
  size_t reordered;
} bore_row_order;

// Leaves out the rows that are `missing`, and puts rows that came a little late in their places.
// Refuses stamps that jump back, as a counter that wraps or a clock that restarts makes them,
// and stamps too coarse to tell the rows apart.
bore_status bore_order_rows(const bore_table *table, size_t stamp_column, const bool *missing,
                            bore_row_order *order);

// The same for plain stamps. BORE_BAD_INPUT comes with no reason: the stamp at `jump` lies far
// before that at order->stamps_ns[order->count].
bore_status bore_order_stamps(const int64_t *stamps_ns, const bool *missing, size_t count,
                              bore_arena *arena, bore_row_order *order, size_t *jump);

// Whether the first number of most rows is larger than that of the row before.
bool bore_table_ascends(const bore_table *table);

#endif
