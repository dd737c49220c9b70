// Ending a call with a reason.
#ifndef BORE_BASE_STATUS_H
#define BORE_BASE_STATUS_H

#include <boresight/base.h>

// Writes the reason, if there is a place for one, and returns `status`.
__attribute__((format(printf, 3, 4))) bore_status bore_fail(bore_reason *reason, bore_status status,
                                                            const char *format, ...);

// Adds to a reason. Text that does not fit is cut.
__attribute__((format(printf, 2, 3))) void bore_reason_append(bore_reason *reason,
                                                              const char *format, ...);

#endif
