// The frame of every report, and its blocks of text. Text that is passed in is never markup.
#ifndef BORE_REPORT_PAGE_H
#define BORE_REPORT_PAGE_H

#include <boresight/describe.h>
#include <locale.h>

#include "io/recording/bytes.h"

// Between begin and end the thread prints numbers in the C locale, which SVG needs.
typedef struct {
  FILE *html;
  bore_buffer bytes;
  locale_t c_locale, caller_locale;
} bore_page;

// The format gives the title. If this fails there is nothing to end.
__attribute__((format(printf, 3, 4))) bore_status bore_page_begin(bore_page *page,
                                                                  bore_reason *reason,
                                                                  const char *format, ...);

// Writes the file, unless the path is NULL, and releases the page.
bore_status bore_page_end(bore_page *page, const char *path, bore_reason *reason);

// Writes text with its markup characters escaped.
void bore_page_text(bore_page *page, const char *text);

// The status as a banner, with its reason.
void bore_page_verdict(bore_page *page, bore_status status, const bore_reason *reason);

// A heading, and a sentence on how to read what follows.
void bore_page_section(bore_page *page, const char *heading, const char *guide);

// A figure in large type, under its label.
typedef struct {
  const char *label, *value;
} bore_card;

void bore_page_cards(bore_page *page, const bore_card *cards, size_t count);

// A table, whose first row is its heading. A row that is `marked` stands out.
void bore_page_begin_table(bore_page *page);
void bore_page_table_row(bore_page *page, const char *const *cells, size_t count, bool marked);
void bore_page_end_table(bore_page *page);

// The colours of plots and legends. The first two suit colour-blind readers, and darken where they
// overlap. The grades run from small to large.
typedef enum {
  BORE_INK_BLUE,
  BORE_INK_ORANGE,
  BORE_INK_GREY,
  BORE_INK_RED,
  BORE_INK_MAGENTA,
  BORE_INK_FIRST_GRADE,
  BORE_INK_GRADES = 5,
} bore_ink;

const char *bore_ink_colour(bore_ink ink);

typedef struct {
  bore_ink ink;
  const char *label;
} bore_key;

void bore_page_legend(bore_page *page, const bore_key *keys, size_t count);

// Figures between these two stand side by side.
void bore_page_begin_row(bore_page *page);
void bore_page_end_row(bore_page *page);

// A section with the summary that the command line prints.
void bore_page_summary(bore_page *page, const bore_description *description, const void *result,
                       bore_status status, bore_frame_names names);

#endif
