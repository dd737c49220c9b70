// Registers two scans from files, with no guess, on every core:
//   cc register_scans.c $(pkg-config --cflags --libs boresight-io) && ./a.out a.pcd b.pcd
#include <boresight/boresight.h>
#include <stdio.h>

static bore_status register_clouds(const bore_cloud *source, const bore_cloud *target,
                                   bore_frame_names names, bore_reason *reason) {
  bore_register_options options = bore_register_defaults();
  options.compute.pool = bore_pool_create(0);
  bore_register_result result;
  const bore_status status = bore_register(source, target, &options, &result);
  bore_pool_destroy(options.compute.pool);

  if (bore_status_has_result(status)) {
    bore_register_description.summarize(&result, status, names, stdout);
  }
  *reason = result.reason;
  return status;
}

int main(int count, char **arguments) {
  if (count != 3) {
    fputs("Usage: register_scans SOURCE TARGET\n", stderr);
    return 2;
  }
  const bore_frame_names names = {arguments[1], arguments[2]};
  bore_cloud_data source = {0};
  bore_cloud_data target = {0};
  bore_reason reason;
  bore_status status = bore_read_cloud(names.source, &source, &reason);
  if (status == BORE_OK) status = bore_read_cloud(names.target, &target, &reason);
  if (status == BORE_OK) status = register_clouds(&source.cloud, &target.cloud, names, &reason);
  bore_storage_destroy(source.storage);
  bore_storage_destroy(target.storage);

  if (status != BORE_OK) fprintf(stderr, "%s: %s\n", bore_status_name(status), reason.text);
  return status != BORE_OK;
}
