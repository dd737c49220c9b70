// What the writers of camera and rig files share: YAML's numbers and names.
#ifndef BORE_IO_RIG_WRITER_H
#define BORE_IO_RIG_WRITER_H

#include "io/file.h"

// Every digit, and always a decimal point, without which YAML 1.1 takes 1e-05 for text.
void bore_put_number(FILE *file, double value);

void bore_put_numbers(FILE *file, const double *values, size_t count, const char *separator);

// These end their line. The label has its indent, such as "  fx".
void bore_put_entry(FILE *file, const char *label, double value);
void bore_put_list(FILE *file, const char *label, const double *values, size_t count);

// A square matrix whose rows lie `stride` apart, as a list of rows.
void bore_put_rows(FILE *file, const char *label, const double *values, size_t size, size_t stride);
void bore_put_pose(FILE *file, const char *label, bore_pose pose);

// Quoted where YAML would take it for anything but this text, which must be UTF-8.
void bore_put_text(FILE *file, const char *text);
void bore_put_text_entry(FILE *file, const char *label, const char *text);

// Refuses a rig that is unsound or empty, or that has a name which is not UTF-8.
bore_status bore_check_writable(const bore_rig *rig, bore_reason *reason);

#endif
