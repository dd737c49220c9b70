// Tables of a device's stamps beside the host's.
#include "base/sizes.h"
#include "base/status.h"
#include "io/recording/topic/readers.h"
#include "io/text/stamps.h"

#define SENSOR_NAMES "sensor device dev hardware hw camera cam imu lidar remote boot"
#define HOST_NAMES "host arrival arrived receive received recv rx system sys local pc ros log"
#define WANTED "sensor and host, with units, as in sensor_us,host_ns"
#define KNOWN_NAMES "sensor device host arrival sensor_time device_time host_time time"

static bool is_word_boundary(const char *name, const char *at) {
  if (at == name || !bore_is_letter(at[-1]) || !bore_is_letter(*at)) return true;
  return at[-1] == bore_lower(at[-1]) && *at != bore_lower(*at);
}

// As t_host_us and hostTime have the word host, and ghost has not.
static bool has_word(const char *name, const char *word) {
  for (const char *at = name; *at; at++) {
    if (bore_span_starts_with(bore_span_of(at), word) && is_word_boundary(name, at) &&
        is_word_boundary(name, at + strlen(word))) {
      return true;
    }
  }
  return false;
}

// The first column with the earliest of these words.
static size_t find_word(const bore_table *table, const char *words) {
  bore_span rest = bore_span_of(words);
  for (bore_span word; bore_take_cell(&rest, ' ', &word);) {
    for (size_t c = 0; c < table->rows.column_count; c++) {
      if (has_word(table->headings[c].name.text, bore_span_excerpt(word).text)) return c;
    }
  }
  return BORE_NO_COLUMN;
}

typedef struct {
  size_t sensor, host, exposure;
} pair_columns;

static bore_status find_columns(const bore_table *table, pair_columns *columns) {
  *columns = (pair_columns){BORE_NO_COLUMN, BORE_NO_COLUMN, BORE_NO_COLUMN};
  if (!table->headings) {
    if (table->numeric_count != 2) return bore_table_refuse_header(table, WANTED);
    columns->sensor = table->numeric[0];
    columns->host = table->numeric[1];
    return BORE_OK;
  }
  *columns = (pair_columns){find_word(table, SENSOR_NAMES), find_word(table, HOST_NAMES),
                            find_word(table, "exposure")};
  if (columns->sensor == BORE_NO_COLUMN) columns->sensor = bore_table_find_stamps(table);
  // Beside a header's stamp, ROS's tools call the time of arrival just time.
  if (columns->host == BORE_NO_COLUMN && find_word(table, "header") != BORE_NO_COLUMN) {
    columns->host = bore_table_find(table, "time", 0);
  }
  if (columns->sensor != BORE_NO_COLUMN && columns->host != BORE_NO_COLUMN &&
      columns->sensor != columns->host && columns->sensor != columns->exposure) {
    return BORE_OK;
  }
  return bore_table_refuse_header(table, WANTED);
}

// A host tells Unix time more often than a device does.
static bore_status expect_sensor_first(const bore_table *table, int64_t first_ns,
                                       int64_t second_ns) {
  const int64_t unix_ns = 100000000000000000;  // The year 1973.
  if (table->headings || first_ns < unix_ns || second_ns >= unix_ns) return BORE_OK;
  return bore_refuse(table->input, 0,
                     "only the first column is Unix time, so it may be the host's; add a header "
                     "such as host_ns,sensor_us");
}

static bore_status read_pairs(const bore_input *input, bore_stamp_pair_list *list) {
  bore_table table;
  pair_columns columns = {0};
  const int64_t *sensor_ns = NULL, *host_ns = NULL, *exposures_ns = NULL;
  bore_status status = bore_read_table(input, KNOWN_NAMES, &table);
  if (status == BORE_OK) status = find_columns(&table, &columns);
  if (status == BORE_OK) status = bore_table_stamps(&table, columns.sensor, &sensor_ns);
  if (status == BORE_OK) status = bore_table_stamps(&table, columns.host, &host_ns);
  if (status == BORE_OK) status = expect_sensor_first(&table, sensor_ns[0], host_ns[0]);
  if (status == BORE_OK && columns.exposure != BORE_NO_COLUMN) {
    status = bore_table_stamps(&table, columns.exposure, &exposures_ns);
  }
  if (status != BORE_OK) return status;
  bore_table_drop_rows(&table);
  list->pairs = BORE_NEW(input->arena, bore_stamp_pair, table.rows.count);
  list->corrected = BORE_NEW(input->arena, bore_corrected_stamp, table.rows.count);
  if (!list->pairs || !list->corrected) return BORE_NO_MEMORY;
  list->count = table.rows.count;
  list->has_exposures = exposures_ns != NULL;
  for (size_t i = 0; i < list->count; i++) {
    const double exposure_s = exposures_ns ? (double)exposures_ns[i] / 1e9 : 0;
    list->pairs[i] = (bore_stamp_pair){sensor_ns[i], host_ns[i], exposure_s};
  }
  return BORE_OK;
}

bore_status bore_read_stamp_pairs(const char *path, bore_stamp_pair_list *list,
                                  bore_reason *reason) {
  *list = (bore_stamp_pair_list){0};
  if (bore_is_recording(path)) return bore_read_topic_stamps(path, list, reason);
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = read_pairs(&input, list);
  return bore_input_finish(&input, status, &list->storage);
}

bore_status bore_write_corrected_stamps(const char *path, const bore_stamp_pair *pairs,
                                        const bore_corrected_stamp *corrected, size_t count,
                                        bore_reason *reason) {
  bore_arena arena = {0};
  const char **events = BORE_NEW(&arena, const char *, count);
  if (!events) return bore_fail(reason, BORE_NO_MEMORY, "out of memory while writing %s", path);
  for (size_t i = 0; i < count; i++) events[i] = bore_stamp_event_name(corrected[i].event);
  const bore_table_column columns[] = {
      {"sensor_ns", .wholes = &pairs->sensor_ns, .stride = sizeof *pairs},
      {"host_ns", .wholes = &pairs->host_ns, .stride = sizeof *pairs},
      {"corrected_ns", .wholes = &corrected->corrected_ns, .stride = sizeof *corrected},
      {"estimate_ns", .wholes = &corrected->estimate_ns, .stride = sizeof *corrected},
      {"sigma_s", .numbers = &corrected->sigma_s, .stride = sizeof *corrected},
      {"event", .texts = events},
  };
  const bore_status status = bore_write_table(path, columns, BORE_COUNT_OF(columns), count, reason);
  bore_arena_free(&arena);
  return status;
}
