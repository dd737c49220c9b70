// Reading ROS 2's SQLite databases. A block is a range of rows of the table of messages.
#include <sqlite3.h>
#include <sys/stat.h>

#include "base/status.h"
#include "io/recording/container/container.h"

enum { BYTES_PER_ROW = sizeof(bore_entry) };

typedef struct {
  sqlite3_io_methods methods;  // For a file that is cut off. First, so that they lead back here.
  sqlite3_int64 whole_bytes;   // Of the pages that such a file still has. 0 for any other.
  const sqlite3_io_methods *usual;
  sqlite3 *handle;
} database;

static database *database_of(const bore_part *part) {
  return part->state;
}

static bore_status refuse(const bore_part *part) {
  sqlite3 *handle = database_of(part)->handle;
  if (sqlite3_errcode(handle) == SQLITE_NOMEM) return BORE_NO_MEMORY;
  return bore_refuse(&part->input, 0, "it cannot be read as a ROS 2 bag (%s); copy it again",
                     sqlite3_errmsg(handle));
}

// A recorder that died may have left its last messages in a log beside the file. Without one the
// file is opened as immutable, which takes no lock and leaves no files behind.
static char *uri_of(const char *path) {
  char *log_path = sqlite3_mprintf("%s-wal", path);
  struct stat log;
  const bool has_log = log_path && stat(log_path, &log) == 0 && log.st_size > 0;
  sqlite3_free(log_path);

  sqlite3_str *uri = sqlite3_str_new(NULL);
  sqlite3_str_appendall(uri, path[0] == '/' ? "file://" : "file:./");
  for (const char *c = path; *c; c++) {
    sqlite3_str_appendf(uri, strchr("%?#", *c) ? "%%%02X" : "%c", *c);
  }
  sqlite3_str_appendall(uri, has_log ? "" : "?immutable=1");
  return sqlite3_str_finish(uri);
}

// Asked in the query, so that the data of other topics is never read.
static void is_chosen(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  const bore_part *part = sqlite3_user_data(context);
  const uint64_t id = (uint64_t)sqlite3_value_int64(values[0]);
  const bore_channel *channel = bore_channel_find(&part->channels, id);
  sqlite3_result_int(context, channel && channel->is_chosen);
}

// The bytes of the whole pages that the file has, if its header counts more. Otherwise 0.
static uint64_t bytes_before_cut(bore_part *part) {
  const bore_bytes header = bore_part_peek(part, 0, 32);
  if (header.size < 32) return 0;
  const unsigned char *at = (const unsigned char *)header.at;
  const uint64_t page_size = at[17] == 1 ? 65536 : 256U * at[16];
  const uint64_t pages = (uint64_t)at[28] << 24 | (uint64_t)at[29] << 16 | at[30] << 8U | at[31];
  return pages * page_size > part->input.size ? part->input.size / page_size * page_size : 0;
}

static int read_whole_pages(sqlite3_file *file, void *to, int size, sqlite3_int64 start) {
  const database *state = (const database *)file->pMethods;
  if (start + size > state->whole_bytes) return SQLITE_CORRUPT;
  return state->usual->xRead(file, to, size, start);
}

// SQLite would fill up the page that is cut with zeros, and so invent the end of a message.
static void hide_cut_page(database *state) {
  sqlite3_file *file = NULL;
  sqlite3_file_control(state->handle, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
  if (!file || !file->pMethods) return;
  state->usual = file->pMethods;
  state->methods = *file->pMethods;
  state->methods.xRead = read_whole_pages;
  file->pMethods = &state->methods;

  // Nothing is written. But this makes it accept a file that is shorter than its header says.
  sqlite3_db_config(state->handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
}

static bore_status open_database(bore_part *part, const char *path) {
  if (!part->state) part->state = BORE_NEW_ZEROS(&part->commons->arena, database, 1);
  database *state = part->state;
  char *uri = state ? uri_of(path) : NULL;
  if (!uri) return BORE_NO_MEMORY;
  const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
  const int outcome = sqlite3_open_v2(uri, &state->handle, flags, NULL);
  sqlite3_free(uri);
  if (outcome != SQLITE_OK) return refuse(part);

  state->whole_bytes = (sqlite3_int64)bytes_before_cut(part);
  if (state->whole_bytes > 0) hide_cut_page(state);
  sqlite3_db_config(state->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);  // One may never end.
  const int added = sqlite3_create_function(state->handle, "is_chosen", 1, SQLITE_UTF8, part,
                                            is_chosen, NULL, NULL);
  return added == SQLITE_OK ? BORE_OK : refuse(part);
}

static void close_database(bore_part *part) {
  database *state = part->state;
  if (!state) return;
  sqlite3_close(state->handle);
  state->handle = NULL;
}

static bore_status prepare(const bore_part *part, const char *query, sqlite3_stmt **rows) {
  const int outcome = sqlite3_prepare_v2(database_of(part)->handle, query, -1, rows, NULL);
  return outcome == SQLITE_OK ? BORE_OK : refuse(part);
}

static bool is_end(const bore_part *part, int step) {
  return step == SQLITE_DONE || (step == SQLITE_CORRUPT && database_of(part)->whole_bytes > 0);
}

static bore_bytes column_bytes(sqlite3_stmt *rows, int column) {
  const char *bytes = sqlite3_column_blob(rows, column);
  if (!bytes) return bore_bytes_of("");
  return (bore_bytes){.at = bytes, .size = (size_t)sqlite3_column_bytes(rows, column)};
}

static bore_status read_topics(bore_part *part) {
  sqlite3_stmt *rows = NULL;
  bore_status status =
      prepare(part, "SELECT id, name, type, serialization_format FROM topics", &rows);
  int step = SQLITE_DONE;
  while (status == BORE_OK && (step = sqlite3_step(rows)) == SQLITE_ROW) {
    const bore_bytes names[3] = {column_bytes(rows, 1), column_bytes(rows, 2),
                                 column_bytes(rows, 3)};
    const uint64_t id = (uint64_t)sqlite3_column_int64(rows, 0);
    status = bore_channel_add(part, &part->channels, id, names);
  }
  if (status == BORE_OK && step != SQLITE_DONE) status = refuse(part);
  sqlite3_finalize(rows);
  return status;
}

// In a whole file only the lengths are read. In one that is cut off the data is read too, to find
// the first message that is not all there.
static bore_status read_rows(bore_part *part, bool is_cut) {
  sqlite3_stmt *rows = NULL;
  bore_status status = prepare(
      part,
      is_cut ? "SELECT rowid, topic_id, timestamp, length(data), data FROM messages ORDER BY rowid"
             : "SELECT rowid, topic_id, timestamp, length(data) FROM messages ORDER BY rowid",
      &rows);
  bore_block block = bore_empty_block(0);
  uint64_t bytes = 0;
  int step = SQLITE_DONE;
  while (status == BORE_OK && (step = sqlite3_step(rows)) == SQLITE_ROW) {
    const uint64_t row = (uint64_t)sqlite3_column_int64(rows, 0);
    const uint64_t id = (uint64_t)sqlite3_column_int64(rows, 1);
    bore_channel *channel = bore_channel_find(&part->channels, id);
    if (!channel) continue;
    if (bytes == 0) block.start = row;
    block.size = row - block.start + 1;
    bore_block_count(&block, channel, sqlite3_column_int64(rows, 2));
    bytes += BYTES_PER_ROW + (uint64_t)sqlite3_column_int64(rows, 3);
    if (bytes < BORE_USUAL_BLOCK_BYTES) continue;
    status = bore_block_add(part, block);
    block = bore_empty_block(0);
    bytes = 0;
  }
  if (status == BORE_OK) status = is_end(part, step) ? bore_block_add(part, block) : refuse(part);
  sqlite3_finalize(rows);
  return status;
}

static bore_status survey(bore_part *part) {
  const bool is_cut = database_of(part)->whole_bytes > 0;
  if (is_cut) {
    bore_add_warning(&part->commons->warning,
                     "%s is cut off; its messages are read up to the first that is not all there",
                     part->input.path);
  }
  const bore_status status = read_topics(part);
  return status == BORE_OK ? read_rows(part, is_cut) : status;
}

static bore_status load(bore_part *part, const bore_block *block, bore_batch *batch) {
  sqlite3_stmt *rows = NULL;
  bore_status status = prepare(part,
                               "SELECT topic_id, timestamp, data FROM messages WHERE rowid "
                               "BETWEEN ? AND ? AND is_chosen(topic_id) ORDER BY rowid",
                               &rows);
  sqlite3_bind_int64(rows, 1, (int64_t)block->start);
  sqlite3_bind_int64(rows, 2, (int64_t)(block->start + block->size - 1));
  int step = SQLITE_DONE;
  while (status == BORE_OK && (step = sqlite3_step(rows)) == SQLITE_ROW) {
    bore_bytes data = column_bytes(rows, 2);
    if (!bore_buffer_append(&batch->bytes, data.at, data.size)) status = BORE_NO_MEMORY;
    if (status != BORE_OK) break;
    data.at = (const char *)batch->bytes.data + batch->bytes.size - data.size;
    const uint64_t id = (uint64_t)sqlite3_column_int64(rows, 0);
    status = bore_batch_add(batch, part, id, sqlite3_column_int64(rows, 1), data);
  }
  if (status == BORE_OK && !is_end(part, step)) status = refuse(part);
  sqlite3_finalize(rows);
  return status;
}

const bore_container bore_sqlite = {"sqlite3", "SQLite format 3", survey,
                                    load,      open_database,     .close = close_database};
