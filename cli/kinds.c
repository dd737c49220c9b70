#include "kinds.h"

#include <limits.h>
#include <string.h>

#include "base/status.h"
#include "describe/summary.h"
#include "io/folder.h"
#include "io/recording/files.h"
#include "io/text/span.h"

extern const cli_kind cli_image_kind, cli_board_kind, cli_rig_kind, cli_motion_kind,
    cli_stamps_kind, cli_cloud_kind, cli_recording_kind, cli_image_topic_kind, cli_cloud_topic_kind;

// The first that holds a file takes it. The last takes whatever is left.
static const cli_kind *const kinds[] = {&cli_image_kind,  &cli_board_kind,  &cli_rig_kind,
                                        &cli_motion_kind, &cli_stamps_kind, &cli_cloud_kind};

static bool is_given(const cli_option *option) {
  return (option->text && *option->text) || (option->input && *option->input) ||
         (option->positive && *option->positive > 0) || (option->flag && *option->flag);
}

// Puts the format in its own letter case.
static bool check_format(cli_call *call, const cli_kind *kind, const char **format) {
  for (size_t i = 0; kind->format_name(i); i++) {
    if (!bore_span_is(bore_span_of(*format), kind->format_name(i))) continue;
    *format = kind->format_name(i);
    return true;
  }
  cli_wrong_usage(call, "--to cannot be '%.40s' for %s; use", *format, kind->noun);
  for (size_t i = 0; kind->format_name(i); i++) {
    bore_reason_append(&call->reason, "%s %s", i ? "," : "", kind->format_name(i));
  }
  return false;
}

static bool names_folder(const char *path) {
  const char *slash = strrchr(path, '/');
  return bore_is_folder(path) || !strchr(slash ? slash : path, '.');
}

// A topic is of the kind that a file with its content would be.
static bore_status kind_of_recording(cli_call *call, const cli_kind **kind) {
  const char *path = call->operands[0];
  const bool has_output = call->operand_count > 1;
  *kind = &cli_recording_kind;
  if (!has_output && !path[bore_recording_path_length(path)]) return BORE_OK;
  bore_message_kind held = BORE_MESSAGE_OTHER;
  const bore_status status = bore_recording_kind_of(path, &held, &call->reason);
  const bool extracts = has_output && names_folder(call->operands[1]);
  const bool holds_mounts =
      held == BORE_MESSAGE_TRANSFORMS && bore_path_ends_with(path, "tf_static");
  *kind = held == BORE_MESSAGE_CAMERA || holds_mounts ? &cli_rig_kind : &cli_motion_kind;
  if (held == BORE_MESSAGE_IMAGE) *kind = extracts ? &cli_image_topic_kind : &cli_image_kind;
  if (held == BORE_MESSAGE_CLOUD) *kind = extracts ? &cli_cloud_topic_kind : &cli_cloud_kind;
  return status;
}

// --topic is another way to write RECORDING:/topic.
static bore_status join_topic(cli_call *call, const char *topic) {
  static char joined[2 * PATH_MAX];
  const char *path = call->operands[0];
  if (path[bore_recording_path_length(path)]) {
    return cli_wrong_usage(call, "%s names a topic already; leave out --topic", path);
  }
  if (!bore_path_exists(path)) return bore_system_failure(&call->reason, "read", path);
  if (!bore_is_recording(path)) {
    return cli_wrong_usage(call, "%s is no recording; leave out --topic", path);
  }
  snprintf(joined, sizeof joined, "%s:%s", path, topic);
  call->operands[0] = joined;
  return BORE_OK;
}

bore_status cli_kind_of(cli_call *call, const cli_option *table, cli_file_options *options,
                        const cli_kind **kind) {
  *kind = NULL;
  bore_status status = options->topic ? join_topic(call, options->topic) : BORE_OK;
  if (status == BORE_OK && bore_is_recording(call->operands[0])) {
    status = kind_of_recording(call, kind);
  }
  if (status != BORE_OK) return status;
  for (size_t i = 0; !*kind; i++) {
    if (!kinds[i]->holds || kinds[i]->holds(call->operands[0], options)) *kind = kinds[i];
  }
  for (const cli_option *option = table; option->name; option++) {
    if (!is_given(option) || option->text == &options->topic) continue;
    if (strstr((*kind)->options, bore_phrase_from(" %s ", option->name).text)) continue;
    return cli_wrong_usage(call, "--%s does not apply to %s, which holds %s; leave it out",
                           option->name, call->operands[0], (*kind)->noun);
  }
  return !options->format || check_format(call, *kind, &options->format) ? BORE_OK : BORE_BAD_INPUT;
}
