// Builds a document from a parser's events, within the limits.
#ifndef BORE_IO_TREE_BUILDER_H
#define BORE_IO_TREE_BUILDER_H

#include "io/tree/tree.h"

enum { BORE_MAX_NESTING = 32, BORE_MAX_NODES = 1000000 };

// Start from all zeros and a document.
typedef struct {
  bore_document *document;
  bore_node *root;
  size_t depth, node_count, text_bytes;
  struct {
    bore_node *node, *last;
  } open[BORE_MAX_NESTING];
} bore_builder;

// A copy in the input's arena. Empty if memory ran out.
const char *bore_builder_text(bore_builder *builder, bore_span text);

// Adds a copy of `node` to the innermost open one. NULL after a refusal.
bore_node *bore_builder_add(bore_builder *builder, bore_node node);

// Likewise for a map or a list, which then takes what is added until it is closed.
bore_node *bore_builder_open(bore_builder *builder, bore_node node);
void bore_builder_close(bore_builder *builder);

// The parsers behind bore_parse_document().
const bore_node *bore_parse_yaml(bore_document *document);
const bore_node *bore_parse_xml(bore_document *document);

#endif
