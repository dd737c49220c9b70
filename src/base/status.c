#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *bore_version(void) {
  return BORE_VERSION;
}

const char *bore_status_name(bore_status status) {
  static const char *const names[] = {
      [BORE_OK] = "ok",
      [BORE_BAD_INPUT] = "bad_input",
      [BORE_UNDERDETERMINED] = "underdetermined",
      [BORE_INCONSISTENT] = "inconsistent",
      [BORE_FILE_ERROR] = "file_error",
      [BORE_NO_MEMORY] = "no_memory",
      [BORE_CANCELLED] = "cancelled",
  };
  return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown";
}

bore_status bore_fail(bore_reason *reason, bore_status status, const char *format, ...) {
  if (!reason) return status;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(reason->text, sizeof reason->text, format, arguments);
  va_end(arguments);
  return status;
}

void bore_reason_append(bore_reason *reason, const char *format, ...) {
  if (!reason) return;
  const size_t used = strlen(reason->text);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(reason->text + used, sizeof reason->text - used, format, arguments);
  va_end(arguments);
}
