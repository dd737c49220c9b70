// The input of the tracker's timing programs, ours and the peers'.
#ifndef BORE_BENCH_PLATES_H
#define BORE_BENCH_PLATES_H

#include <boresight/plates.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  bore_camera camera;
  bore_plate_list list;
} timed_plates;

// From the arguments CORNERS.csv CAMERA.yaml. Ends the program if it cannot.
static inline timed_plates read_timed_plates(int argc, char **argv) {
  timed_plates input;
  bore_reason reason = {"give CORNERS.csv and CAMERA.yaml"};
  if (argc < 3 || bore_read_camera(argv[2], NULL, &input.camera, &reason) != BORE_OK ||
      bore_read_plates(argv[1], NULL, &input.list, &reason) != BORE_OK) {
    fprintf(stderr, "%s\n", reason.text);
    exit(EXIT_FAILURE);
  }
  return input;
}

#endif
