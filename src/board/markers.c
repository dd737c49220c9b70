#include "board/markers.h"

#include "base/sizes.h"
#include "board/marker_codes.h"

const bore_marker_family *bore_marker_family_of(bore_markers markers) {
  static const bore_marker_family families[] = {
      [BORE_MARKERS_4X4] = {"4x4", 4, 1000, aruco_4x4},
      [BORE_MARKERS_5X5] = {"5x5", 5, 1000, aruco_5x5},
      [BORE_MARKERS_6X6] = {"6x6", 6, 1000, aruco_6x6},
      [BORE_MARKERS_7X7] = {"7x7", 7, 1000, aruco_7x7},
      [BORE_MARKERS_36H11] = {"36h11", 6, 587, apriltag_36h11},
  };
  return (size_t)markers < BORE_COUNT_OF(families) ? &families[markers] : NULL;
}

const char *bore_markers_name(bore_markers markers) {
  const bore_marker_family *family = bore_marker_family_of(markers);
  return family ? family->name : NULL;
}

uint64_t bore_marker_code(const bore_marker_family *family, size_t id) {
  const size_t length = bore_divide_up((size_t)family->side * (size_t)family->side, 4);
  const char *digits = family->digits[id / 100] + id % 100 * length;
  uint64_t code = 0;
  for (size_t i = 0; i < length; i++) {
    code = code << 4 | (uint64_t)(digits[i] <= '9' ? digits[i] - '0' : digits[i] - 'a' + 10);
  }
  return code;
}

uint64_t bore_marker_turn(uint64_t code, int side) {
  uint64_t turned = 0;
  for (int row = 0; row < side; row++) {
    for (int column = 0; column < side; column++) {
      const int source = (side - 1 - column) * side + row;
      turned = turned << 1 | (code >> (side * side - 1 - source) & 1);
    }
  }
  return turned;
}
