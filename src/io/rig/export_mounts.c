// Writes a rig's mounts for ROS: as the fixed joints of a URDF, and as commands that publish them.
#include "io/rig/exporter.h"
#include "io/text/span.h"
#include "math/vec3.h"

#define OPTICAL "A camera's frame is optical: x right, y down, z forward."

static void put_xml_text(FILE *file, const char *text) {
  for (; *text; text++) {
    if (strchr("<>&\"", *text)) {
      fprintf(file, "&#%d;", *text);
    } else {
      fputc(*text, file);
    }
  }
}

static void put_attribute(FILE *file, const char *before, const char *name, const char *after) {
  fputs(before, file);
  put_xml_text(file, name);
  fputs(after, file);
}

static bool is_linked(const bore_rig *rig, const bore_sensor *sensor) {
  bool found = sensor->parent[0];
  for (size_t i = 0; i < rig->count; i++) found |= !strcmp(rig->sensors[i].parent, sensor->name);
  return found;
}

static void put_joint(FILE *file, const bore_sensor *sensor) {
  bore_euler_order roll_pitch_yaw;
  bore_euler_order_from_name("xyz", &roll_pitch_yaw, NULL);
  double position_m[3], angles_rad[3];
  bore_vec3_to(sensor->parent_from_sensor.translation, position_m);
  bore_rotation_to_euler(sensor->parent_from_sensor.rotation, roll_pitch_yaw, angles_rad);
  put_attribute(file, "  <joint name=\"", sensor->name, "_joint\" type=\"fixed\">\n");
  put_attribute(file, "    <parent link=\"", sensor->parent, "\"/>\n");
  put_attribute(file, "    <child link=\"", sensor->name, "\"/>\n");
  fputs("    <origin xyz=\"", file);
  bore_put_numbers(file, position_m, 3, " ");
  fputs("\"\n            rpy=\"", file);
  bore_put_numbers(file, angles_rad, 3, " ");
  fputs("\"/>\n  </joint>\n", file);
}

void bore_export_urdf(const bore_export *job) {
  const bore_rig *rig = job->rig;
  fputs("<?xml version=\"1.0\"?>\n<!-- " OPTICAL " -->\n<robot name=\"rig\">\n", job->file);
  for (size_t i = 0; i < rig->count; i++) {
    if (!is_linked(rig, &rig->sensors[i])) continue;
    put_attribute(job->file, "  <link name=\"", rig->sensors[i].name, "\"/>\n");
  }
  for (size_t i = 0; i < rig->count; i++) {
    if (rig->sensors[i].parent[0]) put_joint(job->file, &rig->sensors[i]);
  }
  fputs("</robot>\n", job->file);
}

static void put_shell_word(FILE *file, const char *option, const char *text) {
  fprintf(file, " %s '", option);
  for (; *text; text++) {
    if (*text == '\'') fputs("'\\'", file);
    fputc(*text, file);
  }
  fputc('\'', file);
}

void bore_export_tf(const bore_export *job) {
  static const char *const options[] = {"x", "y", "z", "qx", "qy", "qz", "qw"};
  FILE *file = job->file;
  fputs("#!/bin/sh\n# " OPTICAL "\n", file);
  for (size_t i = 0; i < job->rig->count; i++) {
    const bore_sensor *sensor = &job->rig->sensors[i];
    if (!sensor->parent[0]) continue;
    const bore_vec3 t = sensor->parent_from_sensor.translation;
    const bore_quat q = bore_rotation_to_quat(sensor->parent_from_sensor.rotation);
    const double values[] = {t.x, t.y, t.z, q.x, q.y, q.z, q.w};
    fputs("ros2 run tf2_ros static_transform_publisher", file);
    for (size_t k = 0; k < 7; k++) {
      fprintf(file, " --%s ", options[k]);
      bore_put_number(file, values[k]);
    }
    put_shell_word(file, "--frame-id", sensor->parent);
    put_shell_word(file, "--child-frame-id", sensor->name);
    fputs(" &\n", file);
  }
  fputs("wait\n", file);
}
