// What the writers of all cloud formats share.
#ifndef BORE_IO_CLOUD_WRITER_H
#define BORE_IO_CLOUD_WRITER_H

#include <stdio.h>

#include "io/cloud/field.h"

// Points are gathered in blocks of about this size, which stay in the cache.
enum { BORE_WRITER_BLOCK_BYTES = 256 << 10 };

// A cloud on its way to a file. A format reshapes `fields` to its own ways, and then writes them.
// A step that runs out of memory does nothing more; the arena remembers, and the file is dropped.
typedef struct {
  const bore_cloud_data *data;
  const char *path;
  FILE *stream;
  bore_field_list fields;  // x, y and z come first. Names are plain, single and distinct words.
  size_t count;
  bore_arena arena;
  bool is_cancelled;
  bore_write_cloud_result *result;
} bore_writer;

// Fills in `fields` and `count`.
bore_status bore_writer_start(bore_writer *writer);

// Splits each wide field into name_0, name_1 and so on.
void bore_writer_flatten(bore_writer *writer);

// A name with a suffix. Empty if out of memory.
const char *bore_writer_name(bore_writer *writer, const char *name, const char *suffix);

// Gives three roles in a row these names, if the cloud has all three.
void bore_writer_rename(bore_writer *writer, bore_role first, const char *const names[3]);

// Changes a field's type, after multiplying by `factor`. An integer type must hold the products.
void bore_writer_convert(bore_writer *writer, bore_field *field, bore_type type, double factor);

// Makes colour 8-bit if it has no more bits than that, whichever way they were widened.
void bore_writer_narrow_colour(bore_writer *writer);

// Keeps x, y, z and then these roles, with zeros for any that the cloud lacks. Notes the rest.
void bore_writer_keep_roles(bore_writer *writer, const bore_role *roles, size_t role_count);

// False if the rest is not worth making, as the disk is full or the user has cancelled.
bool bore_writer_put(bore_writer *writer, const void *bytes, size_t size);

// Write each point as a binary record, or as a line of text.
void bore_write_records(bore_writer *writer);
void bore_write_lines(bore_writer *writer, char separator);

#endif
