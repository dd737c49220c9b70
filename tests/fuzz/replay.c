// Feeds files to a reader with no fuzzer, and prints its refusals.
#include "fuzz/readers.h"
#include "io/file.h"

int main(int count, char **paths) {
  for (int i = 1; i < count; i++) {
    bore_input input;
    bore_reason reason;
    bore_status status = bore_input_load(&input, paths[i], &reason);
    if (status == BORE_OK) status = feed_reader((uint8_t *)input.bytes, input.size, &reason);
    if (status != BORE_OK) printf("%s: %s\n", paths[i], reason.text);
    bore_input_finish(&input, BORE_OK, NULL);
  }
  return 0;
}
