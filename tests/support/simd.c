// BORESIGHT_SIMD narrows the default vectors of a whole test program, as it does a command's.
#include <boresight/base.h>
#include <stdlib.h>
#include <string.h>

#include "support/wrap.h"

WRAP(bore_simd, bore_simd_widest, (void)) {
  const char *name = getenv("BORESIGHT_SIMD");
  for (bore_simd simd = BORE_SIMD_BASELINE; name && bore_simd_name(simd); simd++) {
    if (strcmp(name, bore_simd_name(simd)) == 0 && bore_simd_supported(simd)) return simd;
  }
  return real_bore_simd_widest();
}
