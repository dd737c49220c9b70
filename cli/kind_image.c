// `info` and `convert` for images.
#include <boresight/pictures.h>

#include "describe/summary.h"
#include "json.h"
#include "kinds.h"

static bool holds(const char *path, const cli_file_options *options) {
  (void)options;
  return bore_is_image_path(path);
}

static bore_status info(cli_call *call, const cli_file_options *options) {
  (void)options;
  const char *path = call->operands[0];
  bore_image_data data;
  const bore_status status = bore_read_image(path, BORE_READ_AS_STORED, &data, &call->reason);
  if (status != BORE_OK) return status;
  cli_warn(call, bore_storage_warning(data.storage));
  const bore_image image = data.image;
  bore_summary_line(call->summary, "image", "%s, read as %s", path, data.format);
  bore_summary_line(call->summary, "pixels", "%zux%zu, %s of %zu bits", image.width, image.height,
                    image.channels == 1 ? "grey" : "colour", image.bits);
  json_object_update_new(
      call->json,
      json_pack("{ss ss so so so so}", "kind", "image", "format", data.format, "width",
                cli_json_count(image.width), "height", cli_json_count(image.height), "channels",
                cli_json_count(image.channels), "bits", cli_json_count(image.bits)));
  bore_storage_destroy(data.storage);
  return BORE_OK;
}

static bore_status convert(cli_call *call, const cli_file_options *options) {
  (void)options;
  bore_image_data data;
  bore_status status =
      bore_read_image(call->operands[0], BORE_READ_AS_STORED, &data, &call->reason);
  if (status != BORE_OK) return status;
  cli_warn(call, bore_storage_warning(data.storage));
  status = bore_write_image(call->operands[1], &data.image, &call->reason);
  if (status == BORE_OK) bore_summary_line(call->summary, "wrote", "%s", call->operands[1]);
  bore_storage_destroy(data.storage);
  return status;
}

const cli_kind cli_image_kind = {"an image", "", holds, .info = info, .convert = convert};
