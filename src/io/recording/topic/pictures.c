// A topic's images and clouds: one of them into memory, or all of them into a folder.
#include <errno.h>
#include <sys/stat.h>

#include "base/status.h"
#include "io/cloud/formats.h"
#include "io/folder.h"
#include "io/recording/files.h"
#include "io/recording/topic/readers.h"
#include "io/recording/topic/source.h"

static bore_status open_and_pick(bore_source *source, const char *path, bore_message_kind kind,
                                 bore_message *message, bore_reason *reason) {
  bore_status status = bore_source_open(source, path, reason);
  if (status == BORE_OK) status = bore_source_find(source, kind);
  return status == BORE_OK ? bore_source_pick(source, message) : status;
}

static void pass_warning(const bore_storage *from, bore_reason *to) {
  if (from->warning.text[0]) bore_add_warning(to, "%s", from->warning.text);
}

bore_status bore_read_topic_image(const char *path, bore_image_reading reading,
                                  bore_image_data *data, bore_reason *reason) {
  bore_source source;
  bore_message message;
  bore_status status = open_and_pick(&source, path, BORE_MESSAGE_IMAGE, &message, reason);
  if (status == BORE_OK) status = bore_decode_image(&message, reading, data, reason);
  if (status == BORE_OK) pass_warning(source.input.storage, &data->storage->warning);
  return bore_source_finish(&source, status, NULL);
}

bore_status bore_read_topic_cloud(const char *path, bore_cloud_data *data, bore_reason *reason) {
  bore_source source;
  bore_message message;
  bore_status status = open_and_pick(&source, path, BORE_MESSAGE_CLOUD, &message, reason);
  if (status == BORE_OK) status = bore_decode_cloud(&message, data, reason);
  if (status == BORE_OK) pass_warning(source.input.storage, &data->storage->warning);
  return bore_source_finish(&source, status, NULL);
}

typedef struct {
  const char *path, *folder, *format;
  int64_t latest_ns;
  bore_extract_result *result;
} extraction;

static bore_status write_image(const bore_message *message, const char *file,
                               bore_extract_result *result) {
  bore_image_data data;
  bore_status status = bore_decode_image(message, BORE_READ_AS_STORED, &data, &result->reason);
  if (status == BORE_OK) pass_warning(data.storage, &result->warning);
  if (status == BORE_OK) status = bore_write_image(file, &data.image, &result->reason);
  bore_storage_destroy(data.storage);
  return status;
}

static bore_status write_cloud(const bore_message *message, const char *file, const char *format,
                               bore_extract_result *result) {
  bore_cloud_data data;
  bore_write_cloud_result written;
  bore_status status = bore_decode_cloud(message, &data, &result->reason);
  if (status != BORE_OK) return status;
  status = bore_write_cloud(file, format, &data, &written);
  result->reason = written.reason;
  if (written.left_out.text[0]) result->left_out = written.left_out;
  bore_storage_destroy(data.storage);
  return status;
}

// A stamp that does not rise may have been used, so the index goes into the name too.
static bore_status extract(extraction *job, const bore_message *message, bore_arena *arena) {
  bore_extract_result *result = job->result;
  const bool is_image = message->topic->kind == BORE_MESSAGE_IMAGE;
  const char *format = job->format ? job->format : is_image ? "png" : "pcd";
  const char *extension = is_image ? NULL : bore_cloud_format_extension(format);
  bore_header header;
  const bore_status status = bore_decode_header(message, &header, &result->reason);
  if (status != BORE_OK) return status;
  bore_reason name;
  bore_fail(&name, BORE_OK, "%lld", (long long)header.stamp_ns);
  if (header.stamp_ns <= job->latest_ns) bore_reason_append(&name, "_%zu", message->index);
  if (header.stamp_ns > job->latest_ns) job->latest_ns = header.stamp_ns;
  bore_reason_append(&name, ".%s", extension ? extension + 1 : format);

  const char *file = bore_join_path(arena, job->folder, name.text);
  if (!file) return BORE_NO_MEMORY;
  if (bore_recording_includes(job->path, file)) {
    return bore_fail(&result->reason, BORE_BAD_INPUT, "%s is an input; choose another folder",
                     file);
  }
  return is_image ? write_image(message, file, result) : write_cloud(message, file, format, result);
}

bore_status bore_extract_topic(const char *path, const char *folder, const char *format,
                               bore_extract_result *result) {
  *result = (bore_extract_result){0};
  extraction job = {path, folder, format, INT64_MIN, result};
  bore_source source;
  bore_status status = bore_source_open(&source, path, &result->reason);
  if (status == BORE_OK) status = bore_source_expect_whole(&source);
  if (status == BORE_OK)
    status = bore_source_find(&source, BORE_MESSAGE_IMAGE | BORE_MESSAGE_CLOUD);
  if (status == BORE_OK && mkdir(folder, 0777) != 0 && errno != EEXIST) {
    status = bore_system_failure(&result->reason, "create", folder);
  }
  if (status == BORE_OK) pass_warning(source.input.storage, &result->warning);
  for (bore_message message; bore_source_next(&source, &message, &status);) {
    bore_arena *scratch = &source.input.storage->file;
    bore_arena_rewind(scratch, (bore_arena_mark){0});
    status = extract(&job, &message, scratch);
    result->files += status == BORE_OK;
  }
  return bore_source_finish(&source, status, NULL);
}
