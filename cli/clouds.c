#include "clouds.h"

#include "describe/summary.h"
#include "io/cloud/formats.h"
#include "json.h"
#include "progress.h"

static bore_status read_with(bore_status (*read)(const char *, bore_cloud_data *, bore_reason *),
                             cli_call *call, const char *path, bore_cloud_data *data) {
  cli_progress("reading %s", path);
  const bore_status status = read(path, data, &call->reason);
  if (status == BORE_OK) cli_warn(call, bore_storage_warning(data->storage));
  return status;
}

bore_status cli_read_cloud(cli_call *call, const char *path, bore_cloud_data *data) {
  return read_with(bore_read_cloud, call, path, data);
}

bore_status cli_read_any_cloud(cli_call *call, const char *path, bore_cloud_data *data) {
  return read_with(bore_read_any_cloud, call, path, data);
}

bore_status cli_write_cloud(cli_call *call, const char *path, const char *format,
                            const bore_cloud_data *data, bore_write_cloud_result *result) {
  cli_progress("writing %s", path);
  const bore_status status = bore_write_cloud(path, format, data, result);
  call->reason = result->reason;
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "wrote", "%s: %zu points as %s", path, result->points,
                    result->format);
  if (result->left_out.text[0]) {
    bore_summary_line(call->summary, "left out", "%s", result->left_out.text);
    json_object_set_new(call->json, "left_out", cli_json_text(result->left_out.text));
  }
  return BORE_OK;
}
