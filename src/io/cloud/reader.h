// What the readers of all cloud formats share.
#ifndef BORE_IO_CLOUD_READER_H
#define BORE_IO_CLOUD_READER_H

#include "io/cloud/field.h"
#include "io/text/rows.h"

// Makes a cloud of `count` points from a file's fields, of which three must be x, y and z. They are
// viewed in place if they are evenly spaced and of one real type.
bore_status bore_cloud_assemble(bore_cloud_data *data, bore_field_list fields, size_t count,
                                const bore_input *input);

bool bore_is_packed_colour(const bore_field *field);

// Drops PCL's padding, and views its packed colour as bytes. The list needs room for three more.
void bore_tidy_pcl_fields(bore_field_list *fields, size_t count);

// Points a field at its columns, from `first` on, and narrows these in place to the field's type.
// If that would lose digits, the field gets the columns' type instead.
void bore_field_from_columns(bore_field *field, bore_rows *rows, size_t first);

// The same for every field in turn. Columns that only count a list are passed over.
void bore_fields_from_rows(bore_field_list fields, bore_rows *rows);

// Adds to a list for a person, with a comma between the entries.
__attribute__((format(printf, 2, 3))) void bore_list_add(bore_reason *list, const char *format,
                                                         ...);

#endif
