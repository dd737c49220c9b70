// A first pass finds the tree of frames. A second keeps only the links between the two frames, and
// these are chained at each stamp of the one that has the most.
#include "io/recording/topic/transforms.h"

#include <boresight/frame_tree.h>

#include "base/status.h"
#include "io/recording/message/motion.h"
#include "io/recording/topic/samples.h"
#include "io/text/span.h"

enum { MOST_LINKS = 4096, MOST_LISTED_BYTES = 240 };

typedef struct {
  char parent[BORE_FRAME_BYTES], child[BORE_FRAME_BYTES];
  bool is_moving, has_rival;  // A rival is another parent of the same child.
  bool is_on_way;
  bore_samples samples;
} tf_link;

typedef struct {
  bore_source *source;
  bore_buffer links;
  bore_message message;
} tree;

const bore_topic *bore_static_topic(const bore_recording *recording, const char *moving) {
  bore_reason name;
  bore_fail(&name, BORE_OK, "%s_static", moving);
  const bore_topic *topic = NULL;
  bore_recording_find(recording, name.text, BORE_MESSAGE_TRANSFORMS, &topic, NULL);
  return topic;
}

static tf_link *link_at(const tree *frames, size_t index) {
  return index < BORE_LENGTH(frames->links, tf_link) ? (tf_link *)frames->links.data + index : NULL;
}

static tf_link *link_above(const tree *frames, const char *child) {
  tf_link *found = NULL;
  for (size_t i = 0; (found = link_at(frames, i)) && strcmp(found->child, child) != 0;) i++;
  return found;
}

static bore_status note_link(void *user, const bore_pose_message *pose, size_t count) {
  (void)count;
  tree *frames = user;
  const char *parent = bore_frame_name(pose->header.frame);
  tf_link *known = link_above(frames, bore_frame_name(pose->child));
  if (!known) {
    if (BORE_LENGTH(frames->links, tf_link) == MOST_LINKS) {
      return bore_refuse(&frames->source->input, 0, "it has over %d frames; filter it", MOST_LINKS);
    }
    known = bore_buffer_extend(&frames->links, sizeof *known);
    if (!known) return BORE_NO_MEMORY;
    *known = (tf_link){0};
    snprintf(known->parent, sizeof known->parent, "%s", parent);
    snprintf(known->child, sizeof known->child, "%s", bore_frame_name(pose->child));
  }
  known->is_moving |= !bore_is_static_topic(frames->message.topic);
  known->has_rival |= strcmp(known->parent, parent) != 0;
  return BORE_OK;
}

// Of a static link, the last value counts.
static bore_status keep_sample(void *user, const bore_pose_message *pose, size_t count) {
  (void)count;
  const tree *frames = user;
  tf_link *own = link_above(frames, bore_frame_name(pose->child));
  const bool is_static = bore_is_static_topic(frames->message.topic);
  if (!own || !own->is_on_way || own->is_moving == is_static) return BORE_OK;
  if (is_static) bore_samples_free(&own->samples);
  return bore_samples_add_pose(&own->samples, pose, frames->message.log_ns);
}

static bore_status play(tree *frames, bore_pose_visitor *visit) {
  bore_source *source = frames->source;
  const bore_topic *topics[2] = {source->topic,
                                 bore_static_topic(source->recording, source->topic->name)};
  bore_recording_select(source->recording, topics, topics[1] ? 2 : 1);
  bore_status status = BORE_OK;
  while (bore_source_next(source, &frames->message, &status)) {
    status = bore_visit_poses(&frames->message, visit, frames, source->input.reason);
  }
  return status;
}

static bore_status refuse_frames(const tree *frames, const char *fault) {
  bore_reason pairs = {{0}};
  for (int is_moving = 1; is_moving >= 0; is_moving--) {
    const tf_link *next = NULL;
    for (size_t i = 0; (next = link_at(frames, i)); i++) {
      if (next->is_moving != is_moving || strlen(pairs.text) > MOST_LISTED_BYTES) continue;
      bore_reason_append(&pairs, "%s %s.%s", pairs.text[0] ? "," : "", next->parent, next->child);
    }
  }
  if (strlen(pairs.text) > MOST_LISTED_BYTES) bore_reason_append(&pairs, ", ...");
  return bore_refuse(&frames->source->input, 0, "%s; name two as %s:PARENT.CHILD. Its links are%s",
                     fault, frames->source->topic->name, pairs.text[0] ? pairs.text : " none");
}

static bool has_frame(const tree *frames, const char *name) {
  const tf_link *next = NULL;
  for (size_t i = 0; (next = link_at(frames, i)); i++) {
    if (strcmp(next->parent, name) == 0 || strcmp(next->child, name) == 0) return true;
  }
  return false;
}

// A frame's own name may have a dot in it, so each is tried.
static bore_status choose_ends(const tree *frames, const char *ends[2]) {
  const char *named = frames->source->frames;
  const tf_link *next = NULL;
  size_t count = 0;
  for (size_t i = 0; !named && (next = link_at(frames, i)); i++) {
    if (next->is_moving == bore_is_static_topic(frames->source->topic)) continue;
    ends[0] = next->parent;
    ends[1] = next->child;
    count++;
  }
  if (!named)
    return count == 1 ? BORE_OK : refuse_frames(frames, "it is not clear which frames are meant");
  for (const char *dot = strchr(named, '.'); dot; dot = strchr(dot + 1, '.')) {
    const char *first = bore_span_copy((bore_span){named, dot}, frames->source->input.arena);
    if (!first) return BORE_NO_MEMORY;
    ends[0] = bore_frame_name(first);
    ends[1] = bore_frame_name(dot + 1);
    if (has_frame(frames, ends[0]) && has_frame(frames, ends[1])) return BORE_OK;
  }
  return refuse_frames(frames, "it has no such two frames");
}

// Climbs from each end to its root. The links that only one of them passes lie between the two.
static bore_status mark_way(const tree *frames, const char *const ends[2]) {
  const char *roots[2] = {ends[0], ends[1]};
  for (size_t k = 0; k < 2; k++) {
    size_t steps = 0;
    for (tf_link *above; (above = link_above(frames, roots[k])); roots[k] = above->parent) {
      if (++steps > BORE_LENGTH(frames->links, tf_link))
        return refuse_frames(frames, "it has a loop");
      above->is_on_way = !above->is_on_way;
    }
  }
  if (strcmp(roots[0], roots[1]) == 0 && strcmp(ends[0], ends[1]) != 0) return BORE_OK;
  return refuse_frames(frames, "no link leads from the one frame to the other");
}

typedef struct {
  bore_rig mounts;
  bore_moving_link links[BORE_MAX_MOVING_LINKS];
  size_t link_count, step_count;
  bore_motion_data densest;
  const tf_link *densest_link;
} chain;

static bore_status add_step(const bore_input *input, tf_link *step, chain *way) {
  if (step->has_rival) {
    return bore_refuse(input, 0, "the frame %s has two parents; record only one of their sources",
                       step->child);
  }
  if (step->is_moving && way->link_count == BORE_MAX_MOVING_LINKS) {
    return bore_refuse(input, 0, "over %d links on the way move", BORE_MAX_MOVING_LINKS);
  }
  bore_motion_data own = {.convention = way->densest.convention};
  bore_status status = bore_samples_to_poses(&step->samples, input, &own);
  if (status != BORE_OK) return status;
  way->step_count++;
  if (!way->densest_link || (step->is_moving && !way->densest_link->is_moving) ||
      own.trajectory.count > way->densest.trajectory.count) {
    way->densest = own;
    way->densest_link = step;
  }
  if (step->is_moving) {
    way->links[way->link_count++] =
        (bore_moving_link){step->parent, step->child, .parent_from_child = own.trajectory};
    return BORE_OK;
  }
  bore_reason cause;
  status = bore_rig_set_mount(&way->mounts, step->parent, step->child, own.trajectory.poses[0],
                              NULL, &cause);
  return status == BORE_BAD_INPUT ? bore_refuse(input, 0, "%s", cause.text) : status;
}

// A stamp that another link does not cover counts as missing.
static bore_status follow(const bore_input *input, const chain *way, const char *const ends[2],
                          bore_motion_data *data) {
  const bore_frame_tree all = {&way->mounts, way->links, way->link_count, NULL};
  const bore_trajectory lead = way->densest.trajectory;
  bore_pose *poses = BORE_NEW(input->arena, bore_pose, lead.count);
  int64_t *stamps_ns = BORE_NEW(input->arena, int64_t, lead.count);
  if (!poses || !stamps_ns) return BORE_NO_MEMORY;
  size_t count = 0;
  bore_reason cause = {{0}};
  for (size_t i = 0; i < lead.count; i++) {
    stamps_ns[count] = lead.stamps_ns[i];
    count += bore_frame_tree_at(&all, ends[0], ends[1], lead.stamps_ns[i], &poses[count], NULL,
                                &cause) == BORE_OK;
  }
  if (count == 0) return bore_refuse(input, 0, "its links share no time: %s", cause.text);
  data->trajectory =
      (bore_trajectory){poses, stamps_ns, count, bore_usual_gap_ns(stamps_ns, count)};
  data->missing += lead.count - count;
  data->rows = NULL;
  return BORE_OK;
}

static bore_status chain_links(const tree *frames, const char *const ends[2],
                               bore_motion_data *data) {
  const bore_input *input = &frames->source->input;
  chain way = {.densest = *data};
  bore_status status = BORE_OK;
  tf_link *next = NULL;
  for (size_t i = 0; status == BORE_OK && (next = link_at(frames, i)); i++) {
    if (next->is_on_way) status = add_step(input, next, &way);
  }
  *data = way.densest;
  const bool is_direct = way.step_count == 1 && strcmp(way.densest_link->child, ends[1]) == 0;
  if (status == BORE_OK && !is_direct) status = follow(input, &way, ends, data);
  bore_rig_free(&way.mounts);
  return status;
}

bore_status bore_read_transforms(bore_source *source, bore_motion_data *data) {
  tree frames = {.source = source};
  const char *ends[2] = {"", ""};
  bore_status status = play(&frames, note_link);
  if (status == BORE_OK) status = choose_ends(&frames, ends);
  if (status == BORE_OK) status = mark_way(&frames, ends);
  if (status == BORE_OK) status = play(&frames, keep_sample);
  if (status == BORE_OK) status = chain_links(&frames, ends, data);
  for (size_t i = 0; link_at(&frames, i); i++) bore_samples_free(&link_at(&frames, i)->samples);
  bore_buffer_free(&frames.links);
  return status;
}
