#include "io/text/date.h"

#include <time.h>

static const char *take_to_seconds(const char *text, struct tm *date) {
  const char *at = strptime(text, strchr(text, '/') ? "%Y/%m/%d" : "%Y-%m-%d", date);
  return at && (*at == 'T' || *at == ' ') ? strptime(at + 1, "%H:%M:%S", date) : NULL;
}

bool bore_cell_date(bore_span cell, int64_t *stamp_ns) {
  const int first_year = 1970 - 1900, last_year = 2250 - 1900;  // Within 63 bits of nanoseconds.
  const bore_excerpt text = bore_span_excerpt(cell);
  struct tm date = {0};
  const char *at = take_to_seconds(text.text, &date);
  if (!at || date.tm_year < first_year || date.tm_year > last_year) return false;

  int64_t fraction_ns = 0;
  if (*at == '.' || *at == ',') at++;
  for (int64_t place_ns = 100000000; bore_is_digit(*at); place_ns /= 10) {
    fraction_ns += place_ns * (*at++ - '0');
  }
  if (*at) at = strptime(at, "%z", &date);
  if (!at || *at) return false;
  const long zone_s = date.tm_gmtoff;  // timegm() clears it.
  *stamp_ns = (timegm(&date) - zone_s) * 1000000000 + fraction_ns;
  return true;
}
