#include "report/plot.h"

#include <math.h>

// In pixels.
enum {
  NARROW = 330,
  WIDE = 1130,
  TALL = 280,
  FLAT = 150,
  LEFT = 52,
  RIGHT = 16,
  ABOVE = 30,
  BELOW = 40,
  TICK_SPACING = 70,
};

static double share_of(bore_plot_axis axis, double value) {
  return (value - axis.low) / (axis.high - axis.low);
}

// From the top left corner of the area inside the axes.
static bore_xy to_pixels(const bore_plot *plot, bore_xy point) {
  const double up = share_of(plot->axes.y, point.y);
  return (bore_xy){plot->width * share_of(plot->axes.x, point.x),
                   plot->height * (plot->axes.y_down ? up : 1 - up)};
}

static void set_length(bore_plot_axis *axis, double length) {
  axis->low = (axis->low + axis->high - length) / 2;
  axis->high = axis->low + length;
}

static void tie_scales(bore_plot *plot) {
  bore_axes *axes = &plot->axes;
  const double height = plot->height / axes->y_stretch;
  const double per_pixel =
      fmax((axes->x.high - axes->x.low) / plot->width, (axes->y.high - axes->y.low) / height);
  set_length(&axes->x, per_pixel * plot->width);
  set_length(&axes->y, per_pixel * height);
}

// Round values along an axis, as offsets from `base` when the values themselves would be long.
typedef struct {
  double base, first, step;
  int count;
} ticks;

static ticks ticks_along(bore_plot_axis axis, int pixels) {
  const double length = axis.high - axis.low;
  const double rough_step =
      length * fmin((double)TICK_SPACING / pixels, 0.3);  // Two ticks or more.
  const double decade = pow(10, floor(log10(rough_step)));
  double step = decade;
  if (rough_step > 1.4 * decade) step = 2 * decade;
  if (rough_step > 3.2 * decade) step = 5 * decade;
  if (rough_step > 7.1 * decade) step = 10 * decade;
  const double base_unit = 100 * decade;
  const double base = fabs(axis.low) > 10 * base_unit ? floor(axis.low / base_unit) * base_unit : 0;
  const double first = ceil((axis.low - base) / step);
  const double count = floor((axis.high - base) / step) - first + 1;
  return (ticks){base, first, step, count > 0 && count < pixels ? (int)count : 0};
}

static double tick_offset(ticks marks, int index) {
  return (marks.first + index) * marks.step;
}

static void write_label(bore_page *page, bore_plot_axis axis, ticks marks) {
  bore_page_text(page, axis.label);
  if (marks.base != 0) fprintf(page->html, ", from %.15g", marks.base);
  fputs("</text>\n", page->html);
}

static void write_x_axis(const bore_plot *plot) {
  if (!plot->axes.x.label) return;
  FILE *svg = plot->page->html;
  const ticks marks = ticks_along(plot->axes.x, plot->width);
  for (int i = 0; i < marks.count; i++) {
    const double x = plot->width * share_of(plot->axes.x, marks.base + tick_offset(marks, i));
    fprintf(svg, "<path class=\"grid\" d=\"M%.1f 0v%d\"/><text x=\"%.1f\" y=\"%d\">%g</text>", x,
            plot->height, x, plot->height + 15, tick_offset(marks, i));
  }
  fprintf(svg, "<text x=\"%d\" y=\"%d\">", plot->width / 2, plot->height + 31);
  write_label(plot->page, plot->axes.x, marks);
}

static void write_y_axis(const bore_plot *plot) {
  FILE *svg = plot->page->html;
  const ticks marks = ticks_along(plot->axes.y, plot->height);
  for (int i = 0; i < marks.count; i++) {
    const double y = to_pixels(plot, (bore_xy){.y = marks.base + tick_offset(marks, i)}).y;
    fprintf(svg, "<path class=\"grid\" d=\"M0 %.1fh%d\"/>", y, plot->width);
    fprintf(svg, "<text class=\"end\" x=\"-5\" y=\"%.1f\">%g</text>", y + 4, tick_offset(marks, i));
  }
  fprintf(svg, "<text transform=\"rotate(-90)\" x=\"%d\" y=\"%d\">", -plot->height / 2, 14 - LEFT);
  write_label(plot->page, plot->axes.y, marks);
}

bore_plot_axis bore_plot_empty_axis(const char *label) {
  return (bore_plot_axis){label, INFINITY, -INFINITY};
}

void bore_plot_widen(bore_plot_axis *axis, double value) {
  if (!isfinite(value)) return;
  axis->low = fmin(axis->low, value);
  axis->high = fmax(axis->high, value);
}

void bore_plot_pad(bore_plot_axis *axis) {
  if (axis->low > axis->high) axis->low = axis->high = 0;
  const double margin = 0.05 * (axis->high - axis->low) + 1e-6 * (1 + fabs(axis->high));
  axis->low -= margin;
  axis->high += margin;
}

void bore_plot_hold(bore_axes *axes, const bore_xy *dots, size_t count) {
  for (size_t i = 0; i < count; i++) {
    bore_plot_widen(&axes->x, dots[i].x);
    bore_plot_widen(&axes->y, dots[i].y);
  }
}

bore_plot bore_plot_begin(bore_page *page, bore_axes axes) {
  bore_plot plot = {page, axes, axes.wide ? WIDE : NARROW, axes.wide ? FLAT : TALL};
  if (axes.y_stretch != 0) tie_scales(&plot);
  fprintf(page->html, "<svg viewBox=\"%d %d %d %d\"%s>", -LEFT, -ABOVE, LEFT + plot.width + RIGHT,
          ABOVE + plot.height + BELOW, axes.wide ? " class=\"wide\"" : "");
  fprintf(page->html, "<text class=\"title\" x=\"%d\" y=\"-11\">", plot.width / 2);
  bore_page_text(page, axes.title);
  fputs("</text>\n", page->html);
  write_x_axis(&plot);
  write_y_axis(&plot);
  return plot;
}

void bore_plot_end(const bore_plot *plot) {
  fputs("</svg>\n", plot->page->html);
}

static bool is_inside(const bore_plot *plot, bore_xy pixel) {
  return pixel.x >= 0 && pixel.x <= plot->width && pixel.y >= 0 && pixel.y <= plot->height;
}

// One stroke for each run of set pixels in a row, placed relative to the end of the last.
static void write_runs(const bore_plot *plot, const bool *pixels) {
  int pen_x = 0;
  int pen_y = 0;
  for (int y = 0; y <= plot->height; y++) {
    const bool *row = pixels + y * (plot->width + 1);
    for (int x = 0; x <= plot->width; x++) {
      if (!row[x]) continue;
      const int start = x;
      while (x < plot->width && row[x + 1]) x++;
      fprintf(plot->page->html, "m%d %dh%d", start - pen_x, y - pen_y, x - start);
      pen_x = x;
      pen_y = y;
    }
  }
}

void bore_plot_dots(const bore_plot *plot, const bore_xy *dots, size_t count, double size_px,
                    bore_ink ink) {
  _Static_assert((NARROW + 1) * (TALL + 1) <= (WIDE + 1) * (FLAT + 1), "room for either shape");
  bool pixels[(WIDE + 1) * (FLAT + 1)] = {0};
  for (size_t i = 0; i < count; i++) {
    const bore_xy pixel = to_pixels(plot, dots[i]);
    if (is_inside(plot, pixel))
      pixels[lround(pixel.y) * (plot->width + 1) + lround(pixel.x)] = true;
  }
  fprintf(plot->page->html, "<path class=\"dots%s\" stroke=\"%s\" stroke-width=\"%.1f\" d=\"M0 0",
          ink <= BORE_INK_ORANGE ? " blend" : "", bore_ink_colour(ink), size_px);
  write_runs(plot, pixels);
  fputs("\"/>\n", plot->page->html);
}

void bore_plot_bar(const bore_plot *plot, bore_xy low, bore_xy high, bore_ink ink) {
  const bore_xy a = to_pixels(plot, low);
  const bore_xy b = to_pixels(plot, high);
  fprintf(plot->page->html,
          "<rect fill=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>\n",
          bore_ink_colour(ink), a.x, fmin(a.y, b.y), b.x - a.x, fabs(a.y - b.y));
}

void bore_plot_segment(const bore_plot *plot, bore_xy from, bore_xy to, bore_ink ink) {
  const bore_xy a = to_pixels(plot, from);
  const bore_xy b = to_pixels(plot, to);
  if (!is_inside(plot, a) || !is_inside(plot, b)) return;
  fprintf(plot->page->html,
          "<g stroke=\"%s\"><path stroke-width=\"2\" d=\"M%.1f %.1fL%.1f %.1f\"/>"
          "<path stroke-width=\"7\" d=\"M%.1f %.1fh0M%.1f %.1fh0\"/></g>\n",
          bore_ink_colour(ink), a.x, a.y, b.x, b.y, a.x, a.y, b.x, b.y);
}

static bool is_near(const bore_plot *plot, bore_xy pixel) {
  return pixel.x >= -RIGHT && pixel.x <= plot->width + RIGHT && pixel.y >= -RIGHT &&
         pixel.y <= plot->height + RIGHT;
}

void bore_plot_lines(const bore_plot *plot, const bore_xy *ends, size_t line_count, bore_ink ink) {
  fprintf(plot->page->html, "<path stroke=\"%s\" stroke-width=\"1.2\" d=\"M0 0",
          bore_ink_colour(ink));
  for (size_t i = 0; i < line_count; i++) {
    const bore_xy a = to_pixels(plot, ends[2 * i]);
    const bore_xy b = to_pixels(plot, ends[2 * i + 1]);
    if (!is_near(plot, a) || !is_near(plot, b)) continue;
    fprintf(plot->page->html, "M%.1f %.1fL%.1f %.1f", a.x, a.y, b.x, b.y);
  }
  fputs("\"/>\n", plot->page->html);
}

void bore_plot_label(const bore_plot *plot, bore_xy at, const char *text) {
  const bore_xy pixel = to_pixels(plot, at);
  if (!is_inside(plot, pixel)) return;
  fprintf(plot->page->html, "<text x=\"%.1f\" y=\"%.1f\">", pixel.x, pixel.y - 6);
  bore_page_text(plot->page, text);
  fputs("</text>\n", plot->page->html);
}
