#include "kinds.h"

#include <string.h>

#include "base/status.h"
#include "describe/summary.h"

extern const cli_kind cli_image_kind, cli_rig_kind, cli_motion_kind, cli_stamps_kind,
    cli_cloud_kind;

// The first that holds a file takes it. The last takes whatever is left.
static const cli_kind *const kinds[] = {&cli_image_kind, &cli_rig_kind, &cli_motion_kind,
                                        &cli_stamps_kind, &cli_cloud_kind};

static bool is_given(const cli_option *option) {
  return (option->text && *option->text) || (option->input && *option->input) ||
         (option->positive && *option->positive > 0) || (option->flag && *option->flag);
}

static bool check_format(cli_call *call, const cli_kind *kind, const char *format) {
  for (size_t i = 0; kind->format_name(i); i++) {
    if (strcmp(format, kind->format_name(i)) == 0) return true;
  }
  cli_wrong_usage(call, "--to cannot be '%.40s' for %s; use", format, kind->noun);
  for (size_t i = 0; kind->format_name(i); i++) {
    bore_reason_append(&call->reason, "%s %s", i ? "," : "", kind->format_name(i));
  }
  return false;
}

const cli_kind *cli_kind_of(cli_call *call, const cli_option *table,
                            const cli_file_options *options) {
  const cli_kind *const *kind = kinds;
  while ((*kind)->holds && !(*kind)->holds(call->operands[0], options)) kind++;
  for (const cli_option *option = table; option->name; option++) {
    if (!is_given(option)) continue;
    if (strstr((*kind)->options, bore_phrase_from(" %s ", option->name).text)) continue;
    cli_wrong_usage(call, "--%s does not apply to %s, which holds %s; leave it out", option->name,
                    call->operands[0], (*kind)->noun);
    return NULL;
  }
  return !options->format || check_format(call, *kind, options->format) ? *kind : NULL;
}
