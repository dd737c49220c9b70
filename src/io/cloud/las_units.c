#include "io/cloud/las_units.h"

#include "base/sizes.h"
#include "io/cloud/epsg_units.h"
#include "io/text/number.h"

#define FOOT_M 0.3048
#define SURVEY_FOOT_M (1200.0 / 3937)

static const struct {
  unsigned epsg_code;
  double size_m;
  const char *name;
} known_units[] = {
    {9001, 1, "metres"},
    {9002, FOOT_M, "feet"},
    {9003, SURVEY_FOOT_M, "US survey feet"},
    {1025, 1e-3, "millimetres"},
    {1033, 1e-2, "centimetres"},
    {9036, 1e3, "kilometres"},
};

// What one record says. A unit is 0 if it says nothing, and NaN if its size is not known.
typedef struct {
  double across_m, up_m;
  bool is_geographic;
} statement;

static bore_span record_body(const bore_las_source *las, unsigned id) {
  for (size_t r = 0; r < las->crs_count; r++) {
    if (las->crs[r].heading->id == id) return las->crs[r].body;
  }
  return bore_span_of("");
}

// A key's number, which lies in the key itself or among the doubles. 0 if there is none.
static double key_value(const bore_las_source *las, unsigned id) {
  enum { KEYS_ID = 34735, DOUBLES_ID = 34736 };
  const bore_span keys = record_body(las, KEYS_ID), doubles = record_body(las, DOUBLES_ID);
  struct {
    uint16_t id, place, count, value;
  } key;
  for (size_t k = 1; k < bore_span_length(keys) / sizeof key; k++) {
    memcpy(&key, keys.start + k * sizeof key, sizeof key);
    if (key.id != id) continue;
    double value = key.place == 0 ? key.value : 0;
    if (key.place == DOUBLES_ID && key.value < bore_span_length(doubles) / sizeof value) {
      memcpy(&value, doubles.start + key.value * sizeof value, sizeof value);
    }
    return value;
  }
  return 0;
}

static bool is_in_runs(double code, const uint16_t *runs, size_t count) {
  for (size_t i = 0; i < count; i += 2) {
    if (code >= runs[i] && code <= runs[i + 1]) return true;
  }
  return false;
}

#define IS_AMONG(code, runs) is_in_runs(code, runs, BORE_COUNT_OF(runs))

// A unit beside a system's code overrides that system's own: NAVD88 in feet is usually written so.
static double unit_of_codes(double unit, double system) {
  enum { USER_DEFINED = 32767 };
  for (size_t u = 0; u < BORE_COUNT_OF(known_units); u++) {
    if (unit == known_units[u].epsg_code) return known_units[u].size_m;
  }
  if (unit != 0 && unit != USER_DEFINED) return NAN;
  if (IS_AMONG(system, systems_in_feet)) return FOOT_M;
  if (IS_AMONG(system, systems_in_survey_feet)) return SURVEY_FOOT_M;
  if (IS_AMONG(system, systems_in_rare_units)) return NAN;
  return system != 0 && system != USER_DEFINED ? 1 : 0;
}

static statement read_keys(const bore_las_source *las) {
  enum { MODEL = 1024, PROJECTION = 3072, UNIT = 3076, UNIT_SIZE = 3077 };
  enum { VERTICAL_SYSTEM = 4096, VERTICAL_UNIT = 4099, GEOGRAPHIC_MODEL = 2 };
  enum { FIRST_DATUM = 5000, LAST_DATUM = 5106 };  // GeoTIFF 1.0's vertical codes name no unit.
  const double size_m = key_value(las, UNIT_SIZE), vertical = key_value(las, VERTICAL_SYSTEM);
  const bool is_datum = vertical >= FIRST_DATUM && vertical <= LAST_DATUM;
  return (statement){
      size_m > 0 ? size_m : unit_of_codes(key_value(las, UNIT), key_value(las, PROJECTION)),
      unit_of_codes(key_value(las, VERTICAL_UNIT), is_datum ? 0 : vertical),
      key_value(las, MODEL) == GEOGRAPHIC_MODEL};
}

// KEYWORD[body], in any version of WKT.
typedef struct {
  bore_excerpt keyword;
  bore_span body;
} wkt_node;

static bool take_node(bore_span *text, wkt_node *node) {
  const char *word = text->start;
  bool is_quoted = false;
  for (size_t depth = 0; text->start < text->end;) {
    const char *at = text->start++;
    is_quoted ^= *at == '"';
    if (is_quoted) continue;
    if (*at == ',' && depth == 0) word = at;
    if ((*at == '[' || *at == '(') && depth++ == 0) {
      *node = (wkt_node){bore_squeezed((bore_span){word, at}), {at + 1, at + 1}};
    }
    if ((*at == ']' || *at == ')') && depth > 0 && --depth == 0) {
      node->body.end = at;
      return true;
    }
  }
  return false;
}

// Of UNIT["name",size]. Some writers give a foot its name and a size of 1.
static double size_of_unit(bore_span body) {
  bore_span name, size;
  bore_number number;
  if (!bore_take_cell(&body, ',', &name) || !bore_take_cell(&body, ',', &size)) return NAN;
  if (!bore_cell_number(size, &number) || !(number.real > 0)) return NAN;
  const bore_excerpt word = bore_squeezed(name);
  if (number.real != 1) return number.real;
  if (bore_name_among(word.text, "us_survey_foot us_survey_feet foot_us ftus"))
    return SURVEY_FOOT_M;
  return bore_name_among(word.text, "foot feet international_foot ft") ? FOOT_M : 1;
}

// The unit among a node's own children, or 0.
static double own_unit(bore_span body) {
  for (wkt_node node; take_node(&body, &node);) {
    if (bore_name_among(node.keyword.text, "unit lengthunit")) return size_of_unit(node.body);
  }
  return 0;
}

// WKT 2 may give each axis a unit of its own.
static double unit_of_axis(bore_span system, size_t axis) {
  bore_span rest = system;
  for (wkt_node node; take_node(&rest, &node);) {
    if (!bore_name_among(node.keyword.text, "axis") || axis-- > 0) continue;
    const double unit_m = own_unit(node.body);
    return unit_m != 0 ? unit_m : own_unit(system);
  }
  return 0;
}

static double unit_of_system(bore_span system) {
  const double unit_m = unit_of_axis(system, 0);
  return unit_m != 0 ? unit_m : own_unit(system);
}

// The first horizontal system counts: a projection holds the geographic one that it starts from.
static statement read_wkt(const bore_las_source *las) {
  enum { WKT_ID = 2112 };
  static const char wrappers[] = "compd_cs compoundcrs boundcrs sourcecrs";
  static const char vertical[] = "vert_cs vertcrs verticalcrs";
  static const char geographic[] = "geogcs geogcrs geographiccrs";
  static const char cartesian[] =
      "projcs projcrs projectedcrs derivedprojcrs local_cs engcrs engineeringcrs geoccs";
  statement stated = {0};
  bool has_horizontal = false;
  bore_span text = record_body(las, WKT_ID);
  for (wkt_node node; take_node(&text, &node);) {
    const char *keyword = node.keyword.text;
    if (bore_name_among(keyword, vertical)) stated.up_m = unit_of_system(node.body);
    if (has_horizontal) continue;
    // WKT 2 of 2015 has one keyword for geographic and geocentric systems.
    stated.is_geographic =
        bore_name_among(keyword, geographic) ||
        (bore_name_among(keyword, "geodcrs geodeticcrs") &&
         memmem(node.body.start, bore_span_length(node.body), "ellipsoidal", 11));
    const bool is_cartesian = bore_name_among(keyword, cartesian);
    if (is_cartesian)
      stated = (statement){unit_of_system(node.body), unit_of_axis(node.body, 2), false};
    has_horizontal = is_cartesian || stated.is_geographic;
    // Some writers put the vertical system inside the projected one.
    if (is_cartesian || bore_name_among(keyword, wrappers)) text.start = node.body.start;
  }
  return stated;
}

// Some writers call geocentric or projected coordinates geographic.
static bool may_be_degrees(const bore_las_header *header) {
  bool is_small = true;
  for (size_t k = 0; k < 2; k++) {
    is_small &= !(fmax(-header->bounds[k].low, header->bounds[k].high) > 360);
  }
  return is_small;
}

// A size that was written with few digits becomes exact. The two feet differ by 2e-6.
static bore_las_unit unit_of_size(double size_m) {
  for (size_t u = 0; u < BORE_COUNT_OF(known_units); u++) {
    if (fabs(size_m / known_units[u].size_m - 1) > 5e-7) continue;
    return (bore_las_unit){known_units[u].size_m,
                           bore_span_excerpt(bore_span_of(known_units[u].name))};
  }
  bore_las_unit unit = {.size_m = size_m};
  snprintf(unit.name.text, sizeof unit.name.text, "units of %.7g m", size_m);
  return unit;
}

static bool is_usable(double size_m) {
  return size_m >= 1e-9 && size_m <= 1e9;
}

void bore_las_find_units(const bore_input *input, bore_las_source *las) {
  // The header says which kind of record holds. Many files have only the other kind.
  const bool is_wkt = las->header.global_encoding & BORE_LAS_CRS_IS_WKT;
  const statement first = is_wkt ? read_wkt(las) : read_keys(las);
  const statement second = is_wkt ? read_keys(las) : read_wkt(las);
  const statement flat = first.across_m != 0 || first.is_geographic ? first : second;
  const double stated_up_m = first.up_m != 0 ? first.up_m : second.up_m;
  const double across_m = flat.across_m != 0 ? flat.across_m : 1;
  const double up_m = stated_up_m != 0 ? stated_up_m : across_m;

  bore_reason *warning = &input->storage->warning;
  const bool is_in_degrees = flat.is_geographic && may_be_degrees(&las->header);
  if (is_in_degrees || !is_usable(across_m) || !is_usable(up_m)) {
    const char *what = is_in_degrees ? "longitude and latitude" : "in a unit of unknown size";
    las->units = (bore_las_units){{1, {"as stored"}}, {1, {"as stored"}}, what};
    bore_add_warning(warning, "the coordinates of %s are %s, and stay so", input->path, what);
    return;
  }
  las->units = (bore_las_units){unit_of_size(across_m), unit_of_size(up_m), NULL};
  if (las->units.across.size_m == 1 && las->units.up.size_m == 1) return;
  bore_add_warning(warning,
                   "%s has x and y in %s, and z %sin %s; points, options and results are in metres",
                   input->path, las->units.across.name.text, stated_up_m != 0 ? "" : "presumably ",
                   las->units.up.name.text);
}

bore_las_units bore_units_of_file(const bore_cloud_data *data) {
  if (data->storage && data->storage->las) return data->storage->las->units;
  return (bore_las_units){unit_of_size(1), unit_of_size(1), NULL};
}
