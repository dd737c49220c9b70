// Finding values in a document.
#include "io/tree/tree.h"

#include <math.h>
#include <stdarg.h>

#include "io/text/number.h"

void bore_document_refuse(bore_document *document, const bore_node *node, const char *format, ...) {
  if (document->status != BORE_OK) return;
  bore_reason cause;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause.text, sizeof cause.text, format, arguments);
  va_end(arguments);
  document->status = bore_refuse(document->input, node ? node->line : 0, "%s", cause.text);
}

static const bore_node *find_from(const bore_node *node, const char *names) {
  while (node && !bore_name_among(node->key, names)) node = node->next;
  return node;
}

const bore_node *bore_node_find(const bore_node *map, const char *names) {
  return map ? find_from(map->first, names) : NULL;
}

static bore_excerpt key_of(const bore_node *node) {
  return bore_span_excerpt(bore_span_of(node && node->key[0] ? node->key : "this entry"));
}

const bore_node *bore_node_need(bore_document *document, const bore_node *map, const char *names) {
  const bore_node *node = bore_node_find(map, names);
  const bore_node *rival = node ? find_from(node->next, names) : NULL;
  if (!node) {
    bore_document_refuse(document, map, "'%.*s' is missing; add it, or copy the file again",
                         (int)strcspn(names, " "), names);
  } else if (rival) {
    bore_document_refuse(document, rival, "'%s' and '%s' mean the same; remove one",
                         key_of(node).text, key_of(rival).text);
  }
  return node;
}

typedef struct {
  bore_document *document;
  const bore_node *whole;
  double *values;
  size_t capacity, count;
} number_list;

static void collect_words(number_list *list, const bore_node *scalar) {
  static const char space[] = " \t\r\n";
  if (!scalar->text[0]) {
    bore_document_refuse(list->document, scalar,
                         "%s has no value; fill it in, or copy the file again if it is cut short",
                         key_of(list->whole).text);
  }
  for (const char *at = scalar->text; *(at += strspn(at, space));) {
    const bore_span word = {at, at + strcspn(at, space)};
    bore_number number;
    const bool is_number = bore_cell_number(word, &number) && isfinite(number.real);
    if (!is_number || number.mark & BORE_MARK_COMMA_OR_THOUSANDS) {
      bore_document_refuse(list->document, scalar,
                           "%s has '%s'; write a finite number, with a decimal point",
                           key_of(list->whole).text, bore_span_excerpt(word).text);
      return;
    }
    if (list->count < list->capacity) list->values[list->count] = number.real;
    list->count++;
    at = word.end;
  }
}

static void collect(number_list *list, const bore_node *node) {
  if (node->kind == BORE_NODE_SCALAR) collect_words(list, node);
  if (node->kind == BORE_NODE_LIST) {
    for (const bore_node *item = node->first; item; item = item->next) collect(list, item);
  }
  if (node->kind != BORE_NODE_MAP) return;

  const bore_node *data = bore_node_need(list->document, node, "data");
  const size_t before = list->count;
  if (data) collect(list, data);
  const double size = bore_node_number(list->document, bore_node_find(node, "rows")) *
                      bore_node_number(list->document, bore_node_find(node, "cols"));
  if (size == 0 || size == (double)(list->count - before)) return;
  bore_document_refuse(list->document, node,
                       "%s has %zu numbers, but its rows and cols make %g; correct it, and write "
                       "decimals with a point",
                       key_of(list->whole).text, list->count - before, size);
}

size_t bore_node_numbers(bore_document *document, const bore_node *node, double *values,
                         size_t capacity) {
  number_list list = {document, node, values, capacity, 0};
  memset(values, 0, capacity * sizeof *values);
  if (node) collect(&list, node);
  return list.count;
}

void bore_node_exactly(bore_document *document, const bore_node *node, double *values,
                       size_t count) {
  const size_t found = bore_node_numbers(document, node, values, count);
  if (found == count) return;
  bore_document_refuse(document, node, "%s has %zu numbers, but needs %zu; correct it",
                       key_of(node).text, found, count);
}

double bore_node_number(bore_document *document, const bore_node *node) {
  double value = 0;
  if (node) bore_node_exactly(document, node, &value, 1);
  return value;
}

double bore_node_need_number(bore_document *document, const bore_node *map, const char *names) {
  return bore_node_number(document, bore_node_need(document, map, names));
}

const char *bore_node_text(bore_document *document, const bore_node *node) {
  if (node && node->kind != BORE_NODE_SCALAR) {
    bore_document_refuse(document, node, "%s must be one piece of text; correct it",
                         key_of(node).text);
  }
  return node ? node->text : "";
}
