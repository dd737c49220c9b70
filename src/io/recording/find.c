// Finding a topic by its name or its kind.
#include "base/status.h"
#include "io/recording/message/types.h"
#include "io/text/span.h"

enum { MOST_LISTED_BYTES = 420 };

typedef enum { APART, BENEATH, SAME } relation;

// ROS 1 bags name topics with or without the first slash.
static relation relation_of(const bore_topic *topic, const char *name) {
  const char *own = topic->name + (topic->name[0] == '/');
  name += name[0] == '/';
  size_t length = strlen(name);
  if (length > 0 && name[length - 1] == '/') length--;
  if (length == 0) return BENEATH;
  if (strncmp(own, name, length) != 0) return APART;
  if (own[length] == '\0') return SAME;
  return own[length] == '/' ? BENEATH : APART;
}

static bool fits(const bore_topic *topic, unsigned kinds) {
  return kinds == BORE_MESSAGE_ANY || ((topic->kind & kinds) && topic->count > 0);
}

typedef struct {
  const char *name;
  unsigned kinds;
  relation nearness;
} query;

static bool matches(const bore_topic *topic, query wanted) {
  return fits(topic, wanted.kinds) && relation_of(topic, wanted.name) == wanted.nearness;
}

// Counts the topics that match, and gives the last.
static size_t search(const bore_recording_contents *contents, query wanted,
                     const bore_topic **found) {
  size_t count = 0;
  for (size_t t = 0; t < contents->topic_count; t++) {
    if (!matches(&contents->topics[t], wanted)) continue;
    *found = &contents->topics[t];
    count++;
  }
  return count;
}

static void list(const bore_recording_contents *contents, query wanted, bore_reason *reason) {
  size_t listed = 0;
  size_t more = 0;
  for (size_t t = 0; t < contents->topic_count; t++) {
    const bore_topic *topic = &contents->topics[t];
    if (!matches(topic, wanted)) continue;
    if (more > 0 || strlen(reason->text) + strlen(topic->name) > MOST_LISTED_BYTES) {
      more++;
    } else {
      bore_reason_append(reason, "%s %s", listed++ ? "," : "", topic->name);
    }
  }
  if (more > 0) bore_reason_append(reason, " and %zu more, which boresight info lists", more);
}

static void say_what_is_wrong(const bore_recording_contents *contents, const char *name,
                              const char *noun, bore_reason *reason) {
  const bore_topic *topic = NULL;
  if (!name[0]) {
    bore_reason_append(reason, "no topic is named");
  } else if (search(contents, (query){name, BORE_MESSAGE_ANY, SAME}, &topic) == 0) {
    bore_reason_append(reason, "it has no topic %.100s", name);
  } else if (topic->count == 0) {
    bore_reason_append(reason, "%.100s has no messages", name);
  } else if (!bore_can_decode(topic->encoding)) {
    bore_reason_append(reason, "%.100s is encoded as \"%.30s\", and only CDR and ROS 1 are read",
                       name, topic->encoding);
  } else {
    bore_reason_append(reason, "%.100s holds %.80s, not %s", name, topic->type, noun);
  }
}

static void offer(const bore_recording_contents *contents, unsigned kinds, const char *noun,
                  bore_reason *reason) {
  const bore_topic *topic = NULL;
  query all = {"", kinds, BENEATH};
  if (search(contents, all, &topic) > 0) {
    bore_reason_append(reason, "; choose from");
  } else if (contents->topic_count == 0) {
    bore_reason_append(reason, "; it has no topics at all");
  } else {
    all.kinds = BORE_MESSAGE_ANY;
    bore_reason_append(reason, "; none has %s, of", noun);
  }
  list(contents, all, reason);
}

bore_status bore_recording_find(const bore_recording *recording, const char *name, unsigned kinds,
                                const bore_topic **topic, bore_reason *reason) {
  const bore_recording_contents *contents = bore_recording_contents_of(recording);
  query wanted = {name ? name : "", kinds, SAME};
  size_t count = search(contents, wanted, topic);
  if (count == 0) {
    wanted.nearness = BENEATH;
    count = search(contents, wanted, topic);
  }
  if (count == 1) return BORE_OK;

  *topic = NULL;
  const char *noun = bore_noun_of_kinds(kinds);
  bore_reason told;
  bore_fail(&told, BORE_BAD_INPUT, "%s: ", contents->path);
  if (count == 0) {
    say_what_is_wrong(contents, wanted.name, noun, &told);
    offer(contents, kinds, noun, &told);
  } else if (wanted.nearness == SAME) {
    bore_reason_append(&told, "%.100s has messages of %zu types; split them up", name, count);
  } else {
    bore_reason_append(&told, "%zu topics have %s; add a colon and one of", count, noun);
    list(contents, wanted, &told);
  }
  return bore_fail(reason, BORE_BAD_INPUT, "%s", told.text);
}
