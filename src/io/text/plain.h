// Turning a file's bytes into the plain text that the parsers take.
#ifndef BORE_IO_TEXT_PLAIN_H
#define BORE_IO_TEXT_PLAIN_H

#include "io/file.h"

// Replaces UTF-16, which a byte order mark announces, by UTF-8. No other encoding is guessed.
bore_status bore_decode_text(bore_input *input);

// As bore_input_load(), and decoded.
bore_status bore_load_text(bore_input *input, const char *path, bore_reason *reason);

// As bore_input_peek(), and decoded. Gives whole lines only.
bore_status bore_peek_text(bore_input *input, const char *path);

// Edits out what only dresses a table: no-break spaces, wide brackets, and the brackets around
// rows as Python, MATLAB and OpenCV print them.
void bore_undress_table(const bore_input *input);

#endif
