// A whole run of stamps at once, which spares the cost of a call for each.
#ifndef BORE_CLOCK_SYNC_H
#define BORE_CLOCK_SYNC_H

#include <boresight/clock.h>

void bore_clock_sync_update_all(bore_clock_sync *sync, const bore_stamp_pair *pairs, size_t count,
                                bore_corrected_stamp *corrected);

#endif
