// A cloud that came from LAS keeps its version, point format, grid and records. Any other becomes
// LAS 1.4. Fields that the point format has no place for become extra attributes.
#include "io/cloud/las_plan.h"

#include <float.h>

#include "base/sizes.h"
#include "base/status.h"
#include "cloud/points.h"
#include "io/cloud/las_units.h"
#include "io/cloud/reader.h"

// The finest and the coarsest grid that is chosen, in steps a unit.
static const double finest_per_unit = 1e9;
static const double coarsest_per_unit = 1e4;

static bore_las_source new_source(bore_field_list fields) {
  bore_field *colour[3];
  const bool has_colour = bore_find_triple(fields, BORE_ROLE_RED, colour);
  const uint8_t colour_format = bore_find_named(fields, "nir") ? 8 : 7;
  return (bore_las_source){.header = {.signature = {'L', 'A', 'S', 'F'},
                                      .global_encoding = BORE_LAS_CRS_IS_WKT,
                                      .major_version = 1,
                                      .minor_version = 4,
                                      .system = "OTHER",
                                      .software = "boresight",
                                      .size = sizeof(bore_las_header),
                                      .point_format = has_colour ? colour_format : 6}};
}

static void widen_bounds(bore_las_plan *plan, bore_vec3 point) {
  const double xyz[3] = {point.x, point.y, point.z};
  for (size_t k = 0; k < 3; k++) {
    plan->low[k] = xyz[k] < plan->low[k] ? xyz[k] : plan->low[k];
    plan->high[k] = xyz[k] > plan->high[k] ? xyz[k] : plan->high[k];
  }
}

// Of the returns, whose count it gives.
static size_t find_bounds(bore_las_plan *plan) {
  const bore_points points = plan->writer->data->cloud.points;
  size_t returns = 0;
  for (size_t i = 0; i < points.count; i++) {
    const bore_vec3 point = bore_point_at(&points, i);
    if (!bore_is_return(point)) continue;
    if (returns++ == 0) {
      bore_vec3_to(point, plan->low);
      bore_vec3_to(point, plan->high);
    }
    widen_bounds(plan, point);
  }
  return returns;
}

// Whether each value can be stored, to a thousandth of a step or to the rounding of a double.
static bool grid_holds(bore_las_grid grid, const bore_field *field, size_t count,
                       bore_type stored_type) {
  const double slack = 1e-3 + 4 * DBL_EPSILON * fabs(grid.offset / grid.scale);
  double steps[BORE_FIELD_BLOCK];
  for (size_t first = 0, size = 0; first < count; first += size) {
    size = bore_field_load(field, first, count, steps);
    double misses = 0;
    for (size_t i = 0; i < size; i++) {
      const double exact = bore_las_steps(&grid, steps[i]);
      steps[i] = bore_las_round(exact);
      misses = fabs(exact - steps[i]) <= slack ? misses : 1;
    }
    if (misses > 0 || !bore_type_holds_all(stored_type, steps, size)) return false;
  }
  return true;
}

// The finest decimal grid that spans the returns, near the origin if that costs little.
static bore_las_grid fit_grid(double low, double high, double unit_m) {
  const double offset = fmax(-low, high) < BORE_FLOAT_RANGE ? 0 : round(low / 2 + high / 2);
  const double reach = fmax(offset - low, high - offset);
  double per_unit = finest_per_unit;
  while (per_unit > 1 && (reach * per_unit >= INT32_MAX || fabs(offset) * per_unit >= 1e15)) {
    per_unit /= 10;
  }
  return bore_las_grid_of(1 / per_unit, offset, unit_m);
}

// For values that a move took off their grid: its scale, or a tenth of one that is above 1 mm.
// False if that cannot span the returns.
static bool regrid(double low, double high, bore_las_grid *grid) {
  const double old_scale = fabs(grid->scale);
  const double scale = old_scale * grid->unit > 1.001e-3 ? old_scale / 10 : old_scale;
  const double offset = round(low / 2 + high / 2);
  if (fmax(offset - low, high - offset) / scale >= INT32_MAX) return false;
  *grid = bore_las_grid_of(scale, offset, grid->unit);
  return true;
}

static bore_status choose_grids(bore_las_plan *plan) {
  const bore_writer *writer = plan->writer;
  const bore_las_header *old = &plan->source.header;
  const bore_storage *storage = writer->data->storage;
  const bore_las_units units =
      storage && storage->las_frame ? storage->las_frame->units : bore_units_of_file(writer->data);
  for (size_t k = 0; k < 3; k++) {
    const bore_field *axis = &writer->fields.items[k];
    bore_las_grid *grid = &plan->grids[k];
    const double unit_m = bore_las_axis_unit_m(&units, k);
    const double low = plan->low[k] / unit_m, high = plan->high[k] / unit_m;
    if (old->scale[k] != 0) {
      *grid = bore_las_grid_of(old->scale[k], old->offset[k], unit_m);
      if (grid_holds(*grid, axis, writer->count, BORE_TYPE_INT32)) continue;
      if (regrid(low, high, grid)) continue;
    }
    *grid = fit_grid(low, high, unit_m);
    if (grid->per_unit >= coarsest_per_unit) continue;
    return bore_fail(&writer->result->reason, BORE_BAD_INPUT,
                     "%s: LAS cannot hold so wide a range of %s to 0.1 mm; write PLY or PCD",
                     writer->path, axis->name);
  }
  return BORE_OK;
}

// LAS has no NaN, and a grid far from the origin cannot reach the mark for no return.
static void drop_points_off_grid(bore_las_plan *plan) {
  bore_writer *writer = plan->writer;
  size_t *kept = BORE_NEW(&writer->arena, size_t, writer->count);
  size_t count = 0;
  for (size_t i = 0; kept && i < writer->count; i++) {
    const bore_vec3 point = bore_point_at(&writer->data->cloud.points, i);
    const double steps[3] = {bore_las_encode(&plan->grids[0], point.x),
                             bore_las_encode(&plan->grids[1], point.y),
                             bore_las_encode(&plan->grids[2], point.z)};
    if (!bore_type_holds_all(BORE_TYPE_INT32, steps, 3)) continue;
    kept[count++] = i;
    widen_bounds(plan, point);
  }
  if (!kept || count == writer->count) return;
  bore_list_add(&writer->result->left_out, "%zu points with no position", writer->count - count);
  for (size_t f = 0; f < writer->fields.count; f++) {
    bore_field *field = &writer->fields.items[f];
    *field = bore_field_select(field, kept, count, &writer->arena);
  }
  writer->count = count;
}

static bool all_between(const bore_field *field, size_t count, double low, double high) {
  for (size_t i = 0; i < count; i++) {
    if (!(bore_field_at(field, i) >= low && bore_field_at(field, i) <= high)) return false;
  }
  return true;
}

// The usual case, which is eight fields of each point.
static bool bits_hold(unsigned bits, const bore_field *field, size_t count) {
  if (field->type != BORE_TYPE_UINT8 || field->point_stride != 1) {
    return all_between(field, count, 0, (1U << bits) - 1);
  }
  const uint8_t *bytes = field->data;
  uint8_t any = 0;
  for (size_t i = 0; i < count; i++) any |= bytes[i];
  return any >> bits == 0;
}

static bool slot_holds(const bore_las_slot *slot, const bore_field *field, size_t count) {
  if (field->width != slot->width) return false;
  if (slot->bits && !bits_hold(slot->bits, field, count)) return false;
  for (size_t k = 0; k < slot->width; k++) {
    const bore_field part = bore_field_part(field, k);
    const bore_las_grid grid = bore_las_slot_grid(slot, k);
    const bool holds = bore_las_is_plain(grid) ? bore_field_fits(&part, count, slot->type)
                                               : grid_holds(grid, &part, count, slot->type);
    if (!holds) return false;
  }
  return true;
}

// LAS widens colour to 16 bits.
static void follow_conventions(bore_writer *writer) {
  bore_writer_rename(writer, BORE_ROLE_RED, (const char *[]){"red", "green", "blue"});
  bore_field *intensity = bore_find_named(writer->fields, "intensity scalar_intensity");
  if (intensity) intensity->name = "intensity";
  bore_field *colour[3];
  if (!bore_find_triple(writer->fields, BORE_ROLE_RED, colour)) return;
  for (size_t k = 0; k < 3; k++) {
    if (colour[k]->type != BORE_TYPE_UINT8) continue;
    bore_writer_convert(writer, colour[k], BORE_TYPE_UINT16, 257);
  }
}

// Takes the field of the slot's name. One that does not fit stays, under another name, to become
// an extra attribute; viewers then get its values from 0 to 1 spread over the slot's 16 bits.
static bore_field fill_standard_slot(bore_writer *writer, const bore_las_slot *slot) {
  static const uint8_t one = 1;
  bore_field *field = bore_find_named(writer->fields, slot->name);
  if (!field) {
    const bool counts_from_one = bore_name_among(slot->name, "return_number number_of_returns");
    return bore_scalar_field(slot->name, BORE_TYPE_UINT8, counts_from_one ? &one : NULL, 0);
  }
  if (slot_holds(slot, field, writer->count)) {
    if (slot->bits) bore_writer_convert(writer, field, BORE_TYPE_UINT8, 1);
    return bore_remove_field(&writer->fields, field);
  }
  field->name = bore_writer_name(writer, BORE_LAS_EXACT_PREFIX, slot->name);
  const bool is_16_bits = slot->type == BORE_TYPE_UINT16;
  if (!is_16_bits || !all_between(field, writer->count, 0, UINT16_MAX)) return (bore_field){0};
  bore_field rounded = *field;
  const double factor = all_between(field, writer->count, 0, 1) ? UINT16_MAX : 1;
  bore_writer_convert(writer, &rounded, BORE_TYPE_UINT16, factor);
  return rounded;
}

static void add_extra(bore_las_plan *plan, const bore_las_extra *description, bore_field field) {
  if (plan->extra_count++ >= BORE_LAS_MOST_EXTRAS) return;
  bore_las_extra *extra = &plan->extras[plan->extra_count - 1];
  *extra = *description;
  bore_las_slot *slot = &plan->slots[plan->slot_count];
  bore_las_extra_slot(extra, plan->point_size, slot);
  plan->values[plan->slot_count++] = field;
  plan->point_size += slot->width * bore_type_size(slot->type);
}

static void plan_extra_field(bore_las_plan *plan, const bore_field *field) {
  for (size_t s = 0; s < plan->source.slot_count; s++) {
    const bore_las_slot *old = &plan->source.slots[s];
    if (old->extra && bore_name_among(old->name, field->name) &&
        slot_holds(old, field, plan->writer->count)) {
      add_extra(plan, old->extra, *field);
      return;
    }
  }
  for (size_t k = 0; k < field->width; k++) {
    bore_las_extra extra = {.type = (uint8_t)(1 + field->type)};
    const int length = field->width > 1
                           ? snprintf(extra.name, sizeof extra.name, "%s_%zu", field->name, k)
                           : snprintf(extra.name, sizeof extra.name, "%s", field->name);
    if ((size_t)length >= sizeof extra.name) {
      snprintf(extra.name + 26, 6, "~%u", (unsigned)(plan->extra_count % 1000));
      bore_list_add(&plan->writer->result->left_out, "the end of the name %s", field->name);
    }
    add_extra(plan, &extra, bore_field_part(field, k));
  }
}

static bore_status plan_slots(bore_las_plan *plan) {
  bore_writer *writer = plan->writer;
  const size_t room = BORE_LAS_MOST_STANDARD_SLOTS + BORE_LAS_MOST_EXTRAS;
  plan->slots = BORE_NEW(&writer->arena, bore_las_slot, room);
  plan->values = BORE_NEW(&writer->arena, bore_field, room);
  plan->extras = BORE_NEW(&writer->arena, bore_las_extra, BORE_LAS_MOST_EXTRAS);
  if (writer->arena.exhausted) return BORE_NO_MEMORY;
  plan->point_size =
      bore_las_standard_slots(plan->source.header.point_format, plan->slots, &plan->slot_count);
  follow_conventions(writer);
  for (size_t s = 0; s < plan->slot_count; s++) {
    plan->values[s] = fill_standard_slot(writer, &plan->slots[s]);
  }
  for (size_t f = 3; f < writer->fields.count; f++)
    plan_extra_field(plan, &writer->fields.items[f]);
  const bool is_countable = plan->source.header.minor_version == 4 || writer->count <= UINT32_MAX;
  if (writer->arena.exhausted) return BORE_NO_MEMORY;
  if (plan->extra_count <= BORE_LAS_MOST_EXTRAS && is_countable) return BORE_OK;
  return bore_fail(&writer->result->reason, BORE_BAD_INPUT,
                   "%s: LAS holds up to %d extra values a point, and before 1.4 up to 2^32 points; "
                   "write PLY or PCD",
                   writer->path, BORE_LAS_MOST_EXTRAS);
}

bore_status bore_plan_las(bore_writer *writer, bore_las_plan *plan) {
  const bore_storage *storage = writer->data->storage;
  *plan = (bore_las_plan){
      .writer = writer,
      .source = storage && storage->las ? *storage->las : new_source(writer->fields)};
  const size_t returns = find_bounds(plan);
  const bore_status status = choose_grids(plan);
  if (status != BORE_OK) return status;
  if (returns < writer->count) drop_points_off_grid(plan);
  return plan_slots(plan);
}
