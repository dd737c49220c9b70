// XML as OpenCV writes it: an element is a map of elements, a list of <_> elements, or text.
#include <expat.h>

#include "io/tree/builder.h"

typedef struct {
  bore_builder builder;
  XML_Parser parser;
  char *text;  // Since the last tag.
  size_t length, capacity;
} xml_reader;

static void stop_if_refused(xml_reader *reader) {
  if (reader->builder.document->status != BORE_OK) XML_StopParser(reader->parser, XML_FALSE);
}

static void start_element(void *context, const char *name, const char **attributes) {
  (void)attributes;
  xml_reader *reader = context;
  bore_builder *builder = &reader->builder;
  const bool is_item = strcmp(name, "_") == 0;
  if (builder->depth > 0) {
    builder->open[builder->depth - 1].node->kind = is_item ? BORE_NODE_LIST : BORE_NODE_MAP;
  }
  const char *key = is_item ? "" : bore_builder_text(builder, bore_span_of(name));
  bore_builder_open(builder,
                    (bore_node){.key = key, .line = XML_GetCurrentLineNumber(reader->parser)});
  reader->length = 0;
  stop_if_refused(reader);
}

static void add_text(void *context, const char *text, int length) {
  xml_reader *reader = context;
  for (int i = 0; i < length && reader->length < reader->capacity; i++) {
    reader->text[reader->length++] = (char)(text[i] == '\n' ? ' ' : text[i]);
  }
}

static void end_element(void *context, const char *name) {
  (void)name;
  xml_reader *reader = context;
  bore_builder *builder = &reader->builder;
  if (builder->document->status != BORE_OK) return;
  bore_node *node = builder->open[builder->depth - 1].node;
  bore_span text = bore_span_trim((bore_span){reader->text, reader->text + reader->length});
  if (bore_span_length(text) >= 2 && *text.start == '"' && text.end[-1] == '"') {
    text = (bore_span){text.start + 1, text.end - 1};
  }
  if (node->kind == BORE_NODE_SCALAR) node->text = bore_builder_text(builder, text);
  bore_builder_close(builder);
  stop_if_refused(reader);
}

// Only a DOCTYPE can declare entities, which may stand for other files or for text without end.
static void refuse_doctype(void *context, const char *name, const char *system_id,
                           const char *public_id, int has_subset) {
  (void)name, (void)system_id, (void)public_id, (void)has_subset;
  xml_reader *reader = context;
  bore_document_refuse(reader->builder.document, NULL, "a DOCTYPE is not supported; remove it");
  stop_if_refused(reader);
}

const bore_node *bore_parse_xml(bore_document *document) {
  const bore_input *input = document->input;
  xml_reader reader = {.builder = {.document = document},
                       .capacity = 2 * input->size};  // Latin-1 can double as UTF-8.
  reader.text = BORE_NEW(input->arena, char, reader.capacity);
  // What was UTF-16 is decoded by now, though it may still declare itself so.
  const char *encoding = strcasestr(input->bytes, "\"utf-16\"") ? "UTF-8" : NULL;
  reader.parser = reader.text ? XML_ParserCreate(encoding) : NULL;
  if (!reader.parser) {
    document->status = BORE_NO_MEMORY;
    return NULL;
  }
  XML_SetUserData(reader.parser, &reader);
  XML_SetElementHandler(reader.parser, start_element, end_element);
  XML_SetCharacterDataHandler(reader.parser, add_text);
  XML_SetStartDoctypeDeclHandler(reader.parser, refuse_doctype);
  if (XML_Parse(reader.parser, input->bytes, (int)input->size, XML_TRUE) != XML_STATUS_OK) {
    bore_document_refuse(document, &(bore_node){.line = XML_GetCurrentLineNumber(reader.parser)},
                         "this is not valid XML: %s; correct it, or copy it again if it is cut "
                         "short",
                         XML_ErrorString(XML_GetErrorCode(reader.parser)));
  }
  XML_ParserFree(reader.parser);
  return document->status == BORE_OK ? reader.builder.root : NULL;
}
