/// Calibration targets: where each corner lies, and what a camera saw of them.
///
/// A board lies in its plane z = 0. Seen from the front, a chessboard's and a ChArUco board's x
/// points right and y down, and ids run along rows. An AprilGrid's y points up, as in Kalibr.
#ifndef BORESIGHT_BOARD_H
#define BORESIGHT_BOARD_H

#include <boresight/math.h>

BORE_BEGIN_API

typedef enum {
  BORE_BOARD_CHESSBOARD,
  BORE_BOARD_CHARUCO,
  BORE_BOARD_APRILGRID,
  BORE_BOARD_POINTS,  ///< Any known points. Their pixels must come from another detector.
} bore_board_kind;

/// Such as "chessboard"; NULL past the last kind.
const char *bore_board_kind_name(bore_board_kind kind);

/// ArUco's dictionaries of 50, 100 and 250 markers are the start of those of 1000.
typedef enum {
  BORE_MARKERS_4X4,
  BORE_MARKERS_5X5,
  BORE_MARKERS_6X6,
  BORE_MARKERS_7X7,
  BORE_MARKERS_36H11,
} bore_markers;

/// Such as "4x4" and "36h11"; NULL past the last family.
const char *bore_markers_name(bore_markers markers);

enum { BORE_MAX_BOARD_SIDE = 200, BORE_MAX_BOARD_CORNERS = 1 << 16 };

/// A plain value. Start from all zeros. Calls that return no status expect a board that passes
/// bore_board_check().
typedef struct {
  bore_board_kind kind;
  size_t columns, rows;  ///< A chessboard's inner corners, ChArUco's squares, or AprilGrid's tags.
  double square_m;       ///< The side of a black square. On an AprilGrid, that is the tags' gap.
  double marker_m;       ///< The side of a marker or a tag, with its black border.
  bore_markers markers;  ///< ChArUco's dictionary. An AprilGrid always has 36h11.
  size_t first_marker;   ///< The id of the first marker or tag.
  bool is_legacy;  ///< ChArUco as OpenCV laid it out before 4.6. Detection takes either layout,
  bool is_layout_sure;  ///< and believes this one if it is sure and the view would fit both.

  const bore_vec3 *points_m;  ///< For BORE_BOARD_POINTS, by id. NaN for an id that is not used.
  size_t point_count;
} bore_board;

bore_status bore_board_check(const bore_board *board, bore_reason *reason);

/// Ids run from 0 to one below this.
size_t bore_board_corner_count(const bore_board *board);

/// NaN for an id that the board lacks.
bore_vec3 bore_board_corner(const bore_board *board, size_t id);

/// In how many ways a view's corners can be numbered without changing their geometry: 4 for a
/// chessboard, 8 for a square one, and otherwise 1. Symmetry 0 changes nothing, and 1 is the half
/// turn. Half of them turn the board over, as a detector does that runs along its rows backwards.
size_t bore_board_symmetry_count(const bore_board *board);

/// The corner onto which a symmetry moves corner `id`.
size_t bore_board_renumber(const bore_board *board, size_t symmetry, size_t id);

/// That motion. It takes the position of each corner to that of its new id.
bore_pose bore_board_symmetry(const bore_board *board, size_t symmetry);

/// The corners that one camera saw at one instant. No id occurs twice.
typedef struct {
  size_t camera;   ///< From 0.
  size_t instant;  ///< From 0. Views that share it were taken together.
  size_t count;
  const uint32_t *ids;
  const bore_vec2 *pixels;
  const char *name;  ///< The image's, for messages. May be NULL.
} bore_view;

BORE_END_API

#endif
