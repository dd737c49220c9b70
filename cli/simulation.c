#include "simulation.h"

#include <boresight/io.h>
#include <boresight/sim.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/status.h"
#include "describe/summary.h"
#include "json.h"

cli_simulation_options cli_simulation = {.seed = 1};

const char *const cli_turning_names[] = {[BORE_TURNING_FREELY] = "free",
                                         [BORE_TURNING_ONE_AXIS] = "one-axis",
                                         [BORE_TURNING_REPEATING] = "repeating",
                                         [BORE_TURNING_NONE] = "none",
                                         NULL};

bore_status cli_simulation_begin(cli_call *call) {
  const char *folder = cli_simulation.folder;
  if (!folder) return cli_wrong_usage(call, "name a folder to write to, with -o DIR");
  if (mkdir(folder, 0777) == 0 || errno == EEXIST) return BORE_OK;
  return bore_fail(&call->reason, BORE_FILE_ERROR, "cannot make the folder %s: %s", folder,
                   strerror(errno));
}

cli_path cli_simulation_path(cli_call *call, const char *role, const char *extension) {
  cli_path path;
  snprintf(path.text, sizeof path.text, "%s/sim-%s.%s", cli_simulation.folder, role, extension);
  json_object_set_new(call->json, role, cli_json_text(path.text));
  return path;
}

bore_status cli_simulation_truth(cli_call *call, const char *name, bore_pose truth,
                                 cli_path *path) {
  *path = cli_simulation_path(call, "truth", "txt");
  const bore_status status = bore_write_transform(path->text, name, truth, &call->reason);
  if (status != BORE_OK) return status;
  json_object_set_new(call->json, name, cli_json_pose(truth));
  bore_summary_line(call->summary, "wrote", "%s: the true %s", path->text, name);
  return BORE_OK;
}

bore_status cli_simulation_camera(cli_call *call, const char *path, bore_camera *camera) {
  bore_rig rig = {0};
  bore_status status = bore_camera_prepare(camera, &call->reason);
  if (status == BORE_OK) status = bore_rig_set_camera(&rig, "camera", camera, NULL, &call->reason);
  if (status == BORE_OK) status = bore_write_rig(path, &rig, &call->reason);
  bore_rig_free(&rig);
  return status;
}
