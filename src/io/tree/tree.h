// A document of maps, lists and scalars, whichever of YAML, JSON and XML it was written in.
#ifndef BORE_IO_TREE_TREE_H
#define BORE_IO_TREE_TREE_H

#include "io/file.h"
#include "io/text/span.h"

enum { BORE_MAX_DOCUMENT_BYTES = 64 << 20 };

typedef enum { BORE_NODE_SCALAR, BORE_NODE_LIST, BORE_NODE_MAP } bore_node_kind;

typedef struct bore_node {
  bore_node_kind kind;
  const char *key;   // Its name in the map that holds it. Otherwise empty.
  const char *text;  // Of a scalar. Otherwise empty.
  size_t line;
  size_t count;  // Of its children.
  struct bore_node *first, *next;
} bore_node;

// Reads or builds a document. The first refusal sticks and makes later calls harmless, so that one
// check can follow many steps.
typedef struct {
  const bore_input *input;
  bore_status status;
} bore_document;

// Gives a map or a list, or NULL after a refusal. Takes YAML, JSON, XML, OpenCV's dialects of them,
// and Python's literals. Refuses duplicate keys, and documents that are too large or too deep,
// counting what YAML's aliases stand for. It edits the bytes.
const bore_node *bore_parse_document(bore_document *document);

// The node may be NULL, here and below.
__attribute__((format(printf, 3, 4))) void bore_document_refuse(bore_document *document,
                                                                const bore_node *node,
                                                                const char *format, ...);

// The child with a key among `names`, as bore_name_among() compares them, or NULL.
const bore_node *bore_node_find(const bore_node *map, const char *names);

// Refuses if there is none, or more than one.
const bore_node *bore_node_need(bore_document *document, const bore_node *map, const char *names);

// Stores up to `capacity` finite numbers, and returns how many there are. Takes a list, a list of
// rows, a map with `data`, or one scalar with spaces between the numbers.
size_t bore_node_numbers(bore_document *document, const bore_node *node, double *values,
                         size_t capacity);

// Refuses any other count.
void bore_node_exactly(bore_document *document, const bore_node *node, double *values,
                       size_t count);

// 0 for NULL.
double bore_node_number(bore_document *document, const bore_node *node);

double bore_node_need_number(bore_document *document, const bore_node *map, const char *names);

// Empty for NULL.
const char *bore_node_text(bore_document *document, const bore_node *node);

#endif
