#include "formats/chrome/correlations.h"

#include "formats/chrome/kineto.h"
#include "input/json/number.h"
#include "input/json/scan.h"

enum { HAS_WORK = 1, HAS_FLOW = 2 };

FlowRole correlation_role(const Event *event) {
  return kineto_is_gpu_call(event) ? FLOW_START : kineto_is_gpu_work(event) ? FLOW_END : 0;
}

// The file's flows are recognised by where they end, since tools that rewrite a trace rename them.
static bool note_on_track(Correlations *correlations, Builder *builder, TrackId track, uint8_t what,
                          Error *error) {
  if (!buffer_zero_extend(&correlations->tracks, track + (size_t)1)) return FAIL_MEMORY(error);
  uint8_t *seen = BUFFER_ITEMS(uint8_t, &correlations->tracks) + track;
  *seen |= what;
  if (*seen == (HAS_WORK | HAS_FLOW)) {
    correlations->are_dropped = true;
    builder_drop_implied_flows(builder);
  }
  return true;
}

// The fast path: returns the member's value if the key's first occurrence is plainly a key of
// `args` itself. Otherwise returns NO_TEXT.
static Text find_plain_member(Text args, Text key) {
  const char *at = text_find(args, key);
  if (!at || !json_is_object(args) || at[-1] == '\\' || at[key.size] != ':' ||
      memchr(args.data + 1, '{', (size_t)(at - args.data - 1))) {
    return NO_TEXT;
  }
  const char *value = json_skip_space(at + key.size + 1);
  return text_between(value, json_skip_accepted(value));
}

// Ids count from 1. Returns 0 if there is none.
static int64_t read_id(Text args) {
  Text key = TEXT("\"correlation\"");
  Text value = find_plain_member(args, key);
  for (JsonItems arg = json_items(args); !value.data && json_next_item(&arg);) {
    if (text_equal(arg.key, key)) value = arg.value;
  }
  int64_t id;
  return json_scaled_integer(value, 0, &id) && id > 0 ? id : 0;
}

bool correlations_add(Correlations *correlations, Builder *builder, TrackId track, FlowRole role,
                      Event *event, Error *error) {
  if (role == FLOW_END && !note_on_track(correlations, builder, track, HAS_WORK, error))
    return false;
  int64_t id = correlations->are_dropped || event->flow.role ? 0 : read_id(event->details.json);
  if (!id) return true;
  ProcessId process = topology_track_at(builder_topology(builder), track)->process;
  // Other keys are hashes, so none of them is this one. Ids that ascend are also faster to sort.
  event->flow = (FlowEvent){{{{0, id}}, process}, role, .is_launch = true, .is_implied = true};
  return true;
}

bool correlations_note_flow(Correlations *correlations, Builder *builder, TrackId track,
                            Error *error) {
  return note_on_track(correlations, builder, track, HAS_FLOW, error);
}

void correlations_free(Correlations *correlations) { buffer_free(&correlations->tracks); }
