// Boards as they are typed, and as Kalibr keeps them.
#ifndef BORE_IO_BOARD_DESCRIPTION_H
#define BORE_IO_BOARD_DESCRIPTION_H

#include <boresight/pictures.h>

#include "io/file.h"
#include "io/text/span.h"

bool bore_board_kind_named(bore_span name, bore_board_kind *kind);

bore_status bore_parse_board(const char *text, bore_board *board, bore_reason *reason);

bore_status bore_read_kalibr_target(const bore_input *input, bore_board *board);

#endif
