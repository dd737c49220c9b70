/// Finds the corners of a calibration board in an image.
#ifndef BORESIGHT_DETECT_H
#define BORESIGHT_DETECT_H

#include <boresight/board.h>
#include <boresight/image.h>

BORE_BEGIN_API

typedef struct {
  size_t count;    ///< Of corners. 0 if the board was not found.
  bool is_legacy;  ///< A ChArUco board turned out to have the older layout.

  /// If nothing was found: what was seen instead and what to do about it, for a person.
  bore_reason miss;
  bool is_other_board;  ///< What was seen is clearly a board, but not the one described.
  bool needs_layout;    ///< What was seen fits both of ChArUco's layouts, with different ids.

  bore_reason reason;
} bore_detect_result;

/// Writes the corners in the order of their ids. `ids` and `pixels` need room for
/// bore_board_corner_count(). An image without the board is BORE_OK, with a count of 0.
///
/// Part of a board is enough if that tells its ids. That takes two markers; a chessboard must show
/// each row and column, or an edge opposite each side where it leaves the image. It is numbered as
/// seen from its front, from a corner beside a black outer square if there is one. Where that
/// leaves a choice, its rows run most nearly to the right.
///
/// It runs on the calling thread. With a workspace, calls after the first allocate nothing.
bore_status bore_detect(const bore_image *image, const bore_board *board,
                        const bore_compute *compute, uint32_t *ids, bore_vec2 *pixels,
                        bore_detect_result *result);

/// Refuses a board that bore_detect() cannot look for.
bore_status bore_detect_check_board(const bore_board *board, bore_reason *reason);

BORE_END_API

#endif
