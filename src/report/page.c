#include "report/page.h"

#include <boresight/io.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/status.h"

static const char style[] =
    "body{font:15px/1.5 system-ui,sans-serif;color:#1c2430;background:#f4f5f7;"
    "max-width:1200px;margin:0 auto;padding:24px;overflow-wrap:anywhere}"
    "h1{font-size:24px;margin:0 0 16px}"
    "h2{font-size:18px;margin:32px 0 0}"
    "p{margin:2px 0 8px}"
    "p,dt,footer{color:#556070}"
    "footer{margin-top:32px;font-size:13px}"
    "pre,svg,dl div{background:#fff;border:1px solid #dde1e6;border-radius:8px}"
    "pre{padding:14px 16px;white-space:pre-wrap;font-size:13px;margin:0}"
    ".verdict{padding:12px 16px;border-radius:8px;border-left:6px solid #b3261e;background:#fbe9e7}"
    ".verdict b{font-size:18px}"
    ".verdict p{color:inherit;margin:0}"
    ".verdict p:first-letter{text-transform:uppercase}"
    ".ok{border-color:#1b7f4b;background:#e3f4ea}"
    ".underdetermined{border-color:#b26a00;background:#fdf1dc}"
    "dl,.row{gap:12px;margin:12px 0}"
    "dl{display:flex;flex-wrap:wrap}"
    "dl div{flex:1 1 100px;padding:10px 16px}"
    "table{border-collapse:collapse;background:#fff;margin:12px 0;font-size:14px;"
    "display:block;width:fit-content;max-width:100%;overflow-x:auto;overflow-wrap:normal}"
    "td{border:1px solid #dde1e6;padding:4px 14px}"
    "tr:first-child{font-weight:600}"
    "dt{font-size:13px}"
    "dd{margin:0;font-size:22px;font-weight:600}"
    ".row{display:grid;grid-template-columns:repeat(auto-fit,minmax(max(220px,30%),1fr));"
    "align-items:start}"
    ".row .wide{grid-column:1/-1}"
    ".legend span{margin-right:18px;display:inline-block}"
    ".legend i{display:inline-block;width:11px;height:11px;border-radius:50%;margin-right:6px}"
    "svg text{font-size:11px;fill:#556070;text-anchor:middle}"
    "svg .end{text-anchor:end}"
    "svg .title{font-size:13px;font-weight:600;fill:#1c2430}"
    "svg path{fill:none;stroke-linecap:round}"
    "svg .grid{stroke:#e8ebef}"
    "svg .blend{mix-blend-mode:multiply}";

static bore_status out_of_memory(bore_reason *reason) {
  return bore_fail(reason, BORE_NO_MEMORY, "out of memory for the report");
}

// The stream of open_memstream() drops what it has no memory for, and shows no error.
static ssize_t collect(void *buffer, const char *bytes, size_t size) {
  return bore_buffer_append(buffer, bytes, size) ? (ssize_t)size : 0;
}

bore_status bore_page_begin(bore_page *page, bore_reason *reason, const char *format, ...) {
  char title[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(title, sizeof title, format, arguments);
  va_end(arguments);

  *page = (bore_page){.c_locale = newlocale(LC_ALL_MASK, "C", NULL)};
  if (!page->c_locale) return out_of_memory(reason);
  page->html = fopencookie(&page->bytes, "w", (cookie_io_functions_t){.write = collect});
  if (!page->html) {
    freelocale(page->c_locale);
    return out_of_memory(reason);
  }
  page->caller_locale = uselocale(page->c_locale);
  fputs(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n<title>",
      page->html);
  bore_page_text(page, title);
  fprintf(page->html, "</title>\n<style>%s</style></head><body>\n<h1>", style);
  bore_page_text(page, title);
  fputs("</h1>\n", page->html);
  return BORE_OK;
}

bore_status bore_page_end(bore_page *page, const char *path, bore_reason *reason) {
  fprintf(page->html, "<footer>boresight %s</footer>\n</body></html>\n", bore_version());
  uselocale(page->caller_locale);
  freelocale(page->c_locale);
  const bool whole = fflush(page->html) == 0 && !page->bytes.exhausted;
  bore_status status = fclose(page->html) == 0 && whole ? BORE_OK : out_of_memory(reason);
  if (status == BORE_OK && path) {
    status = bore_write_file(path, page->bytes.data, page->bytes.size, reason);
  }
  bore_buffer_free(&page->bytes);
  return status;
}

void bore_page_text(bore_page *page, const char *text) {
  for (; *text; text++) {
    if (*text == '<' || *text == '>' || *text == '&' || *text == '"') {
      fprintf(page->html, "&#%d;", *text);
    } else {
      fputc(*text, page->html);
    }
  }
}

static void element(bore_page *page, const char *tag, const char *text) {
  fprintf(page->html, "<%s>", tag);
  bore_page_text(page, text);
  fprintf(page->html, "</%s>\n", tag);
}

void bore_page_verdict(bore_page *page, bore_status status, const bore_reason *reason) {
  const char *name = bore_status_name(status);
  fprintf(page->html, "<div class=\"verdict %s\"><b>%s: %s</b>", name, name,
          bore_status_meaning(status));
  if (status != BORE_OK) element(page, "p", reason->text);
  fputs("</div>\n", page->html);
}

void bore_page_section(bore_page *page, const char *heading, const char *guide) {
  element(page, "h2", heading);
  element(page, "p", guide);
}

void bore_page_cards(bore_page *page, const bore_card *cards, size_t count) {
  fputs("<dl>", page->html);
  for (size_t i = 0; i < count; i++) {
    fputs("<div>", page->html);
    element(page, "dt", cards[i].label);
    element(page, "dd", cards[i].value);
    fputs("</div>", page->html);
  }
  fputs("</dl>\n", page->html);
}

void bore_page_begin_table(bore_page *page) {
  fputs("<table>\n", page->html);
}

void bore_page_table_row(bore_page *page, const char *const *cells, size_t count, bool marked) {
  fputs(marked ? "<tr class=\"ok\">" : "<tr>", page->html);
  for (size_t i = 0; i < count; i++) element(page, "td", cells[i]);
  fputs("</tr>\n", page->html);
}

void bore_page_end_table(bore_page *page) {
  fputs("</table>\n", page->html);
}

const char *bore_ink_colour(bore_ink ink) {
  static const char *const colours[BORE_INK_FIRST_GRADE + BORE_INK_GRADES] = {
      "#3d8fdc", "#f59324", "#c3c9d1", "#c4161c", "#f02cf0",  // Then the grades.
      "#2c5aa0", "#27a3a8", "#8cc44a", "#f0a81e", "#d9381e"};
  return colours[ink];
}

void bore_page_legend(bore_page *page, const bore_key *keys, size_t count) {
  fputs("<div class=\"legend\">", page->html);
  for (size_t i = 0; i < count; i++) {
    fprintf(page->html, "<span><i style=\"background:%s\"></i>", bore_ink_colour(keys[i].ink));
    bore_page_text(page, keys[i].label);
    fputs("</span>", page->html);
  }
  fputs("</div>\n", page->html);
}

void bore_page_begin_row(bore_page *page) {
  fputs("<div class=\"row\">\n", page->html);
}

void bore_page_end_row(bore_page *page) {
  fputs("</div>\n", page->html);
}

void bore_page_summary(bore_page *page, const bore_description *description, const void *result,
                       bore_status status, bore_frame_names names) {
  char summary[8192] = "";
  FILE *text = fmemopen(summary, sizeof summary - 1, "w");
  page->bytes.exhausted |= !text;
  if (!text) return;
  description->summarize(result, status, names, text);
  fclose(text);
  bore_page_section(page, "Summary", "As the command prints it.");
  element(page, "pre", summary);
}
