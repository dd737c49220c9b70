// A board to print.
#include <boresight/detect.h>
#include <boresight/pictures.h>

#include "base/status.h"
#include "board/pattern.h"
#include "io/file.h"
#include "io/text/number.h"
#include "math/vec2.h"

typedef struct {
  FILE *stream;
  bore_vec2 origin_m;
} sheet;

// Writes the text, and then a length in millimetres.
static void put(const sheet *to, const char *text, double length_m) {
  char number[BORE_NUMBER_BYTES + 1];
  *bore_print_float(number, (float)(1e3 * length_m)) = '\0';
  fprintf(to->stream, "%s%s", text, number);
}

static void put_rectangle(void *context, bore_rectangle black) {
  const sheet *to = context;
  const bore_vec2 low = bore_vec2_sub(black.low_m, to->origin_m),
                  high = bore_vec2_sub(black.high_m, to->origin_m);
  put(to, "\nM", low.x);
  put(to, " ", low.y);
  put(to, "H", high.x);
  put(to, "V", high.y);
  put(to, "H", low.x);
  fputc('Z', to->stream);
}

static void put_caption(const sheet *to, const bore_board *board, bore_rectangle paper) {
  const bore_rectangle outline = bore_board_outline(board);
  const double margin_m = paper.high_m.y - outline.high_m.y,
               width_m = outline.high_m.x - outline.low_m.x;
  put(to, "<text x=\"", margin_m);
  put(to, "\" y=\"", paper.high_m.y - paper.low_m.y - 0.3 * margin_m);
  put(to, "\" font-size=\"", fmin(0.22 * margin_m, width_m / 50));
  fprintf(to->stream, "\" font-family=\"sans-serif\" fill=\"#888\">%s",
          bore_board_text(board).text);
  put(to, " - the pattern must measure ", width_m);
  fputs(" mm across</text>\n", to->stream);
}

bore_status bore_write_board(const char *path, const bore_board *board, bore_reason *reason) {
  bore_status status = bore_detect_check_board(board, reason);
  if (status != BORE_OK) return status;
  if (!bore_path_ends_with(path, ".svg") && strncmp(path, "/dev/", 5) != 0) {
    return bore_fail(reason, BORE_BAD_INPUT, "%s: a board is drawn as SVG; end the name in .svg",
                     path);
  }
  bore_output output;
  status = bore_output_open(&output, path, reason);
  if (status != BORE_OK) return status;
  const bore_rectangle paper = bore_board_paper(board);
  const bore_vec2 size = bore_vec2_sub(paper.high_m, paper.low_m);
  sheet to = {output.stream, paper.low_m};
  put(&to, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"", size.x);
  put(&to, "mm\" height=\"", size.y);
  put(&to, "mm\" viewBox=\"0 0 ", size.x);
  put(&to, " ", size.y);

  // One path, so that no seam shows where rectangles meet.
  fputs("\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n<path fill=\"#000\" d=\"",
        to.stream);
  bore_board_paint(board, put_rectangle, &to);
  fputs("\"/>\n", to.stream);
  put_caption(&to, board, paper);
  fputs("</svg>\n", to.stream);
  return bore_output_finish(&output, BORE_OK);
}
