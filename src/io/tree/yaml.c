// YAML, and what nearly is: JSON, OpenCV's files, and the Python literals of mrcal.
#include <yaml.h>

#include "io/tree/builder.h"

enum { MAX_ANCHORS = 256 };

typedef struct {
  bore_builder builder;
  const char *key;  // That awaits its value, or NULL.
  size_t key_line;
  struct {
    const char *name;
    const bore_node *node;
  } anchors[MAX_ANCHORS];
  size_t anchor_count;
} yaml_reader;

// Blanks OpenCV's "%YAML:1.0" and the comments in its JSON, and the b of mrcal's b'bytes'.
static void blank_dialects(const bore_input *input) {
  bore_lines lines = bore_lines_of(input->bytes, input->size);
  for (bore_span line; bore_take_line(&lines, &line);) {
    line = bore_span_trim(line);
    char *start = input->bytes + (line.start - input->bytes);
    const size_t length = bore_span_length(line);
    if (bore_span_starts_with(line, "%yaml") || bore_span_starts_with(line, "//")) {
      memset(start, ' ', length);
    } else if (bore_span_starts_with(line, "'optimization_inputs'")) {
      char *prefix = memmem(start, length, " b'", 3);
      if (prefix) prefix[1] = ' ';
    }
  }
}

static bool awaits_key(const yaml_reader *reader) {
  const bore_builder *builder = &reader->builder;
  return !reader->key && builder->depth > 0 &&
         builder->open[builder->depth - 1].node->kind == BORE_NODE_MAP;
}

static void add_node(yaml_reader *reader, bore_node node, bool opens, const yaml_char_t *anchor) {
  bore_builder *builder = &reader->builder;
  if (awaits_key(reader)) {
    if (node.kind != BORE_NODE_SCALAR) {
      bore_document_refuse(builder->document, &node, "a key must be plain text; correct it");
    }
    reader->key = node.text;
    reader->key_line = node.line;
    return;
  }
  if (builder->depth == 0 && node.kind == BORE_NODE_SCALAR && !node.text[0]) return;
  if (builder->depth == 0 && builder->root) {
    bore_document_refuse(builder->document, &node, "a second document starts here; keep one");
  }
  node.key = reader->key;
  if (reader->key) node.line = reader->key_line;
  reader->key = NULL;
  const bore_node *added = (opens ? bore_builder_open : bore_builder_add)(builder, node);
  if (!added || !anchor) return;
  if (reader->anchor_count == MAX_ANCHORS) {
    bore_document_refuse(builder->document, &node, "it has over %d anchors; write the values out",
                         MAX_ANCHORS);
    return;
  }
  reader->anchors[reader->anchor_count].name =
      bore_builder_text(builder, bore_span_of((const char *)anchor));
  reader->anchors[reader->anchor_count++].node = added;
}

static void add_alias(yaml_reader *reader, const char *name, size_t line) {
  const bore_node *node = NULL;
  for (size_t i = 0; i < reader->anchor_count; i++) {
    if (strcmp(reader->anchors[i].name, name) == 0) node = reader->anchors[i].node;
  }
  for (size_t i = 0; i < reader->builder.depth; i++) {
    if (reader->builder.open[i].node == node) node = NULL;
  }
  if (node) {
    add_node(reader, *node, false, NULL);
    return;
  }
  bore_document_refuse(reader->builder.document, &(bore_node){.line = line},
                       "the alias *%s has no finished anchor before it; write the value out",
                       bore_span_excerpt(bore_span_of(name)).text);
}

static void take_event(yaml_reader *reader, const yaml_event_t *event) {
  bore_node node = {.text = "", .line = event->start_mark.line + 1};
  switch (event->type) {
    case YAML_SCALAR_EVENT:
      node.text =
          bore_builder_text(&reader->builder, bore_span_of((const char *)event->data.scalar.value));
      if (event->data.scalar.plain_implicit && strcmp(node.text, "<<") == 0) {
        bore_document_refuse(reader->builder.document, &node,
                             "merging by << is not supported; write the keys out");
      }
      add_node(reader, node, false, event->data.scalar.anchor);
      break;
    case YAML_SEQUENCE_START_EVENT:
      node.kind = BORE_NODE_LIST;
      add_node(reader, node, true, event->data.sequence_start.anchor);
      break;
    case YAML_MAPPING_START_EVENT:
      node.kind = BORE_NODE_MAP;
      add_node(reader, node, true, event->data.mapping_start.anchor);
      break;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
      bore_builder_close(&reader->builder);
      break;
    case YAML_ALIAS_EVENT:
      add_alias(reader, (const char *)event->data.alias.anchor, node.line);
      break;
    default:
      break;
  }
}

// What cannot be seen in an editor is named. A parser may notice a fault a line late.
static const char *remedy_for(const bore_input *input, size_t number) {
  bore_lines lines = bore_lines_of(input->bytes, input->size);
  for (bore_span line; lines.number < number && bore_take_line(&lines, &line);) {
    if (lines.number + 1 < number) continue;
    if (memmem(line.start, bore_span_length(line), "\u00A0", 2)) {
      return "replace its no-break spaces by plain ones";
    }
    if (lines.number == number && line.start[strspn(line.start, " ")] == '\t') {
      return "indent with spaces, not tabs";
    }
  }
  return "correct it, or copy it again if it is cut short";
}

static void refuse_syntax(bore_document *document, const yaml_parser_t *parser) {
  if (parser->error == YAML_MEMORY_ERROR) {
    document->status = BORE_NO_MEMORY;
  } else if (parser->error == YAML_READER_ERROR) {
    bore_document_refuse(document, NULL, "at byte %zu it is not text: %s; save it as UTF-8",
                         parser->problem_offset, parser->problem);
  } else {
    bore_document_refuse(document, &(bore_node){.line = parser->problem_mark.line + 1},
                         "this is not valid YAML or JSON: %s; %s", parser->problem,
                         remedy_for(document->input, parser->problem_mark.line + 1));
  }
}

const bore_node *bore_parse_yaml(bore_document *document) {
  const bore_input *input = document->input;
  yaml_parser_t parser;
  if (!yaml_parser_initialize(&parser)) {
    document->status = BORE_NO_MEMORY;
    return NULL;
  }
  blank_dialects(input);
  yaml_parser_set_input_string(&parser, (const unsigned char *)input->bytes, input->size);
  yaml_reader reader = {.builder = {.document = document}};
  for (bool more = true; more && document->status == BORE_OK;) {
    yaml_event_t event;
    if (!yaml_parser_parse(&parser, &event)) {
      refuse_syntax(document, &parser);
      break;
    }
    take_event(&reader, &event);
    more = event.type != YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
  }
  yaml_parser_delete(&parser);
  const bore_node *root = reader.builder.root;
  if (!root || root->kind == BORE_NODE_SCALAR) {
    bore_document_refuse(document, NULL, "it has no keys with values; check the path");
  }
  return document->status == BORE_OK ? root : NULL;
}
