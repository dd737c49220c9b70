// `info` for a recording, and `convert` for a topic's images or clouds into a folder.
#include <boresight/recording.h>
#include <string.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "describe/summary.h"
#include "json.h"
#include "kinds.h"
#include "progress.h"

enum { WIDEST_NAME = 48 };

static void show_topics(cli_call *call, const bore_recording_contents *contents, double span_s) {
  const bore_topic *topics = contents->topics;
  size_t width = 0;
  for (size_t t = 0; t < contents->topic_count; t++) {
    width = bore_max_size(width, bore_min_size(strlen(topics[t].name), WIDEST_NAME));
  }
  json_t *all = json_object();
  json_t *empty = json_array();
  for (size_t t = 0; t < contents->topic_count; t++) {
    const bore_topic *topic = &topics[t];
    const bool has_rate = topic->count > 2 && span_s >= 0.01;
    const double rate_hz = has_rate ? (double)(topic->count - 1) / span_s : 0;
    const bool is_foreign =
        strcmp(topic->encoding, "cdr") != 0 && strcmp(topic->encoding, "ros1") != 0;
    bore_summary_line(call->summary, t == 0 ? "topics" : "", "%-*s %8zu %10s  %s%s", (int)width,
                      topic->name, topic->count,
                      has_rate ? bore_phrase_from("%.4g Hz", rate_hz).text : "", topic->type,
                      is_foreign ? bore_phrase_from(" (%s: not read)", topic->encoding).text : "");

    if (topic->count == 0) {
      json_array_append_new(empty, cli_json_text(topic->name));
      continue;
    }
    // One name with several types is rare, and the later ones then get theirs added.
    const bool repeats = json_object_get(all, topic->name);
    json_t *key = repeats ? cli_json_text(bore_phrase_from("%s %s", topic->name, topic->type).text)
                          : cli_json_text(topic->name);
    json_object_set_new(
        all, json_string_value(key),
        json_pack("{so so so ss}", "type", cli_json_text(topic->type), "count",
                  cli_json_count(topic->count), "encoding", cli_json_text(topic->encoding), "kind",
                  bore_message_kind_name(topic->kind)));
    json_decref(key);
  }
  json_object_update_new(call->json, json_pack("{so so}", "topics", all, "empty_topics", empty));
}

static bore_status info(cli_call *call, const cli_file_options *options) {
  (void)options;
  const char *path = call->operands[0];
  bore_recording *recording = NULL;
  cli_progress("reading %s", path);
  const bore_status status = bore_recording_open(path, &recording, &call->reason);
  if (status != BORE_OK) return status;
  const bore_recording_contents *contents = bore_recording_contents_of(recording);
  const double span_s = bore_seconds_between(contents->first_log_ns, contents->last_log_ns);
  bore_summary_line(call->summary, "recording", "%s, read as %s", path, contents->format);
  bore_summary_line(call->summary, "messages", "%zu in %.6g s from %.6f s", contents->message_count,
                    span_s, (double)contents->first_log_ns / 1e9);
  json_object_update_new(
      call->json, json_pack("{ss ss so so sI sI sf}", "kind", "recording", "format",
                            contents->format, "files", cli_json_count(contents->file_count),
                            "messages", cli_json_count(contents->message_count), "first_log_ns",
                            (json_int_t)contents->first_log_ns, "last_log_ns",
                            (json_int_t)contents->last_log_ns, "duration_s", span_s));
  show_topics(call, contents, span_s);
  cli_warn(call, contents->warning.text);
  bore_summary_line(call->summary, "next", "give %s:/TOPIC to any command, in place of a file",
                    path);
  bore_recording_close(recording);
  return BORE_OK;
}

const cli_kind cli_recording_kind = {"a recording", "", .info = info};

static bore_status extract(cli_call *call, const cli_file_options *options) {
  bore_extract_result result;
  const char *folder = call->operands[1];
  cli_progress("writing %s", folder);
  const bore_status status =
      bore_extract_topic(call->operands[0], folder, options->format, &result);
  call->reason = result.reason;
  cli_warn(call, result.warning.text);
  if (status != BORE_OK && result.files == 0) return status;
  bore_summary_line(call->summary, "wrote", "%s: %zu files, named by their stamps", folder,
                    result.files);
  json_object_set_new(call->json, "files", cli_json_count(result.files));
  if (result.left_out.text[0]) {
    bore_summary_line(call->summary, "left out", "%s", result.left_out.text);
    json_object_set_new(call->json, "left_out", cli_json_text(result.left_out.text));
  }
  return status;
}

static const char *image_format_name(size_t index) {
  static const char *const names[] = {"png", "jpg", "pgm", "ppm", "bmp"};
  return index < BORE_COUNT_OF(names) ? names[index] : NULL;
}

const cli_kind cli_image_topic_kind = {"images for a folder", " to ", NULL, image_format_name,
                                       .convert = extract};
const cli_kind cli_cloud_topic_kind = {"clouds for a folder", " to ", NULL, bore_cloud_format_name,
                                       .convert = extract};
