// Arrays that a timing program shares with its script, as files of raw floats.
#ifndef BORE_BENCH_MAPPED_H
#define BORE_BENCH_MAPPED_H

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  float *values;
  size_t count;
} mapped_floats;

// For reading and writing. Ends the program if it cannot.
static inline mapped_floats map_floats(const char *path) {
  const int file = open(path, O_RDWR);
  const size_t size = (size_t)lseek(file, 0, SEEK_END);
  void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (bytes == MAP_FAILED) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  close(file);
  const mapped_floats mapped = {(float *)bytes, size / sizeof(float)};
  return mapped;
}

#endif
