// ROS's INI form, also known as ost.txt: each [image] starts a camera, the next section names it,
// and a line of words labels the numbers below it. It becomes the keys of a camera_info.
#include "io/rig/reader.h"
#include "io/tree/builder.h"

bool bore_is_ros_ini(bore_lines lines) {
  for (bore_span line; bore_take_line(&lines, &line);) {
    if (bore_span_is(bore_span_trim(line), "[image]")) return true;
  }
  return false;
}

static void close_to(bore_builder *builder, size_t depth) {
  while (builder->depth > depth && builder->document->status == BORE_OK) {
    bore_builder_close(builder);
  }
}

static void take_line(bore_builder *builder, bore_span line, size_t number) {
  enum { IN_FILE = 1, IN_CAMERA, IN_VALUE };
  bore_node node = {.line = number};
  if (bore_span_is(line, "[image]")) {
    close_to(builder, IN_FILE);
    node.kind = BORE_NODE_MAP;
    bore_builder_open(builder, node);
  } else if (builder->depth == IN_FILE) {
    return;  // The likes of [externals], before the first camera.
  } else if (*line.start == '[') {
    close_to(builder, IN_CAMERA);
    if (bore_span_is(line, "[externals]")) return;
    node.key = "camera_name";
    node.text =
        bore_builder_text(builder, (bore_span){line.start + 1, line.end - (line.end[-1] == ']')});
    bore_builder_add(builder, node);
  } else if (bore_is_letter(*line.start)) {
    close_to(builder, IN_CAMERA);
    node.kind = BORE_NODE_LIST;
    node.key = bore_builder_text(builder, line);
    bore_builder_open(builder, node);
  } else if (builder->depth == IN_VALUE) {
    node.text = bore_builder_text(builder, line);
    bore_builder_add(builder, node);
  }
}

void bore_read_ros_ini(bore_rig_reader *reader) {
  bore_document *document = reader->document;
  bore_builder builder = {.document = document};
  bore_lines lines = bore_lines_of(document->input->bytes, document->input->size);
  bore_builder_open(&builder, (bore_node){.kind = BORE_NODE_LIST});
  for (bore_span line; document->status == BORE_OK && bore_take_line(&lines, &line);) {
    line = bore_span_trim(line);
    if (line.start < line.end && !strchr("#;", *line.start))
      take_line(&builder, line, lines.number);
  }
  close_to(&builder, 0);
  if (document->status != BORE_OK) return;
  for (const bore_node *camera = builder.root->first; camera; camera = camera->next) {
    bore_node_need(document, camera, "camera_matrix");
    bore_node_need(document, camera, "distortion");
    bore_node_need(document, camera, "projection");  // Last, so it shows that nothing was cut off.
  }
  reader->source->format = "ros-ini";
  bore_read_opencv(reader, builder.root);
}
