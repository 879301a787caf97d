#include "builder/flows.h"

typedef struct {
  MatchKey key;
  int64_t ts;
  int64_t offset;
  int64_t role;
  int64_t slice_id;  // 0 if it is bound to no slice
} Point;

// A point, or the slice that it is bound to. The slice sorts just before the point.
typedef struct {
  int64_t offset;
  int64_t role;  // 0 for the slice
  int64_t ts_or_slice_id;
  MatchKey key;
} PointPart;

bool flows_open(Flows *flows, BuildState *state, Error *error) {
  const SortSpace *space = &state->space;
  flows->state = state;
  flows->by_offset = sorter_create(space, sizeof(PointPart), 2, error);
  flows->by_key = sorter_create(space, sizeof(Point), 3, error);
  flows->by_start = sorter_create(space, sizeof(int64_t[FLOW_COLUMNS]), 2, error);
  flows->by_end = sorter_create(space, sizeof(int64_t[FLOW_BY_END_COLUMNS]), 1, error);
  return !error_occurred(error);
}

bool flows_add(Flows *flows, int64_t offset, int64_t ts, MatchKey key, FlowRole role,
               Error *error) {
  return sorter_add(flows->by_offset, &(PointPart){offset, role, ts, key}, error);
}

bool flows_attach(Flows *flows, int64_t offset, int64_t slice_id, Error *error) {
  return sorter_add(flows->by_offset, &(PointPart){offset, .ts_or_slice_id = slice_id}, error);
}

static bool join_points_with_slices(Flows *flows, Error *error) {
  PointPart slice = {.offset = -1};
  for (const PointPart *part; (part = build_next_record(flows->state, flows->by_offset, error));) {
    if (!part->role) {
      slice = *part;
      continue;
    }
    Point point = {part->key, part->ts_or_slice_id, part->offset, part->role,
                   slice.offset == part->offset ? slice.ts_or_slice_id : 0};
    if (!sorter_add(flows->by_key, &point, error)) break;
  }
  return !error_occurred(error);
}

// The state of one flow while its points are linked. A Point whose role is 0 is absent.
typedef struct {
  Point source;  // the start of the next arrow; a CUDA graph launch starts many
  bool source_is_linked;
  Point early_end;  // an end before any start, which happens when two clocks disagree
} Chain;

static bool add_arrow(Flows *flows, const Point *from, const Point *to, Error *error) {
  const int64_t arrow[FLOW_COLUMNS] = {[FLOW_OUT] = from->slice_id, [FLOW_IN] = to->slice_id};
  return sorter_add(flows->by_start, arrow, error);
}

static void drop_point(Flows *flows, Point *point) {
  if (point->role) warnings_add(flows->state->warnings, WARNING_UNMATCHED_FLOW, point->offset);
  point->role = 0;
}

static bool end_chain(Flows *flows, Chain *chain, Error *error) {
  Chain ended = *chain;
  *chain = (Chain){0};
  if (ended.source.role && !ended.source_is_linked) {
    if (ended.early_end.role) return add_arrow(flows, &ended.source, &ended.early_end, error);
    drop_point(flows, &ended.source);
  }
  drop_point(flows, &ended.early_end);
  return true;
}

static bool add_to_chain(Flows *flows, Chain *chain, Point point, Error *error) {
  if (point.role == FLOW_START && chain->source.role && !end_chain(flows, chain, error)) {
    return false;
  }
  if (!point.slice_id) {
    drop_point(flows, &point);
    return true;
  }
  bool is_linked = chain->source.role;
  if (is_linked && !add_arrow(flows, &chain->source, &point, error)) return false;
  chain->source_is_linked = is_linked;
  if (point.role & FLOW_START) {
    chain->source = point;
  } else if (!is_linked) {
    drop_point(flows, &chain->early_end);
    chain->early_end = point;
  }
  return true;
}

static bool link_points(Flows *flows, Error *error) {
  Chain chain = {0};
  MatchKey key = {0};
  for (const Point *point; (point = build_next_record(flows->state, flows->by_key, error));) {
    if (memcmp(&key, &point->key, sizeof key) != 0 && !end_chain(flows, &chain, error)) break;
    key = point->key;
    if (!add_to_chain(flows, &chain, *point, error)) break;
  }
  return !error_occurred(error) && end_chain(flows, &chain, error);
}

bool flows_write(Flows *flows, Error *error) {
  if (!join_points_with_slices(flows, error) || !link_points(flows, error)) return false;
  BuildState *state = flows->state;
  for (const int64_t *arrow; (arrow = build_next_record(state, flows->by_start, error));) {
    int64_t id = trace_writer_add(state->writer, EVENTS_FLOWS, 0, arrow, error);
    const int64_t reversed[FLOW_BY_END_COLUMNS] = {arrow[FLOW_IN], arrow[FLOW_OUT], id};
    if (!id || !sorter_add(flows->by_end, reversed, error)) return false;
  }
  for (const int64_t *arrow; (arrow = build_next_record(state, flows->by_end, error));) {
    if (!trace_writer_add(state->writer, EVENTS_FLOWS_BY_END, 0, arrow, error)) return false;
  }
  return !error_occurred(error);
}

void flows_close(Flows *flows) {
  sorter_destroy(flows->by_offset);
  sorter_destroy(flows->by_key);
  sorter_destroy(flows->by_start);
  sorter_destroy(flows->by_end);
}
