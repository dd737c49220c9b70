#include "io/tree/builder.h"

#include <stdlib.h>

const char *bore_builder_text(bore_builder *builder, bore_span text) {
  const char *copy = bore_span_copy(text, builder->document->input->arena);
  if (!copy) builder->document->status = BORE_NO_MEMORY;
  return copy ? copy : "";
}

// Counts a node with all below it, which is not nothing if it is an alias.
static void count_nodes(bore_builder *builder, const bore_node *node, size_t depth) {
  builder->text_bytes += node->text ? strlen(node->text) : 0;
  if (++builder->node_count > BORE_MAX_NODES || builder->text_bytes > BORE_MAX_DOCUMENT_BYTES) {
    bore_document_refuse(builder->document, node,
                         "it holds over %d values or %d MiB, with its aliases written out; give a "
                         "file with only the calibration",
                         BORE_MAX_NODES, BORE_MAX_DOCUMENT_BYTES >> 20);
  } else if (depth >= BORE_MAX_NESTING) {
    bore_document_refuse(builder->document, node, "it is nested over %d deep; flatten it",
                         BORE_MAX_NESTING);
  }
  for (node = node->first; node && builder->document->status == BORE_OK; node = node->next) {
    count_nodes(builder, node, depth + 1);
  }
}

bore_node *bore_builder_add(bore_builder *builder, bore_node node) {
  count_nodes(builder, &node, builder->depth);
  if (builder->document->status != BORE_OK) return NULL;
  bore_node *added = BORE_NEW(builder->document->input->arena, bore_node, 1);
  if (!added) {
    builder->document->status = BORE_NO_MEMORY;
    return NULL;
  }
  *added = node;
  added->key = node.key ? node.key : "";
  added->text = node.text ? node.text : "";
  added->next = NULL;
  if (builder->depth == 0) return builder->root = added;

  bore_node *parent = builder->open[builder->depth - 1].node;
  bore_node **last = &builder->open[builder->depth - 1].last;
  *(*last ? &(*last)->next : &parent->first) = added;
  parent->count++;
  return *last = added;
}

bore_node *bore_builder_open(bore_builder *builder, bore_node node) {
  bore_node *added = bore_builder_add(builder, node);
  if (!added) return NULL;
  builder->open[builder->depth].node = added;
  builder->open[builder->depth++].last = NULL;
  return added;
}

typedef struct {
  const char *key;
  size_t line;
} placed_key;

static int compare_keys(const void *a, const void *b) {
  const placed_key *first = a, *second = b;
  const int order = strcmp(first->key, second->key);
  return order ? order : (first->line > second->line) - (first->line < second->line);
}

static void refuse_duplicates(bore_document *document, const bore_node *map) {
  bore_arena *arena = document->input->arena;
  const bore_arena_mark mark = arena->top;
  placed_key *keys = BORE_NEW(arena, placed_key, map->count);
  if (!keys) {
    document->status = BORE_NO_MEMORY;
    return;
  }
  size_t count = 0;
  for (const bore_node *node = map->first; node; node = node->next) {
    keys[count++] = (placed_key){node->key, node->line};
  }
  qsort(keys, count, sizeof *keys, compare_keys);
  for (size_t i = 1; i < count; i++) {
    if (strcmp(keys[i].key, keys[i - 1].key) != 0) continue;
    bore_document_refuse(document, &(bore_node){.line = keys[i].line},
                         "'%s' was given on line %zu already; remove one",
                         bore_span_excerpt(bore_span_of(keys[i].key)).text, keys[i - 1].line);
  }
  bore_arena_rewind(arena, mark);
}

void bore_builder_close(bore_builder *builder) {
  if (builder->document->status != BORE_OK) return;
  const bore_node *node = builder->open[--builder->depth].node;
  if (node->kind == BORE_NODE_MAP && node->count > 1) refuse_duplicates(builder->document, node);
}

const bore_node *bore_parse_document(bore_document *document) {
  const bore_input *input = document->input;
  if (input->size > BORE_MAX_DOCUMENT_BYTES) {
    bore_document_refuse(document, NULL, "YAML, JSON and XML may hold up to %d MiB; check the path",
                         BORE_MAX_DOCUMENT_BYTES >> 20);
    return NULL;
  }
  const char *text = bore_lines_of(input->bytes, input->size).rest.start;
  return text[strspn(text, " \t\r\n")] == '<' ? bore_parse_xml(document)
                                              : bore_parse_yaml(document);
}
