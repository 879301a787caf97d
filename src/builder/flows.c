#include "builder/flows.h"

#include "builder/flow_scopes.h"

// Bounds memory if the flows of one key never end.
enum { MAX_CONCURRENT_POINTS = 1 << 16 };

// A point whose slice is not known yet.
typedef struct {
  int64_t offset;
  int64_t ts;
  MatchKey key;
  FlowTraits traits;
} UnboundPoint;

typedef struct {
  int64_t offset;  // of the point
  int64_t slice_id;
} Binding;

typedef struct {
  int64_t begin_offset;
  int64_t end_offset;
} EndEvent;

bool flows_open(Flows *flows, BuildState *state, Error *error) {
  const SortSpace *space = &state->space;
  flows->state = state;
  flows->points = sorter_create(space, sizeof(UnboundPoint), 1, error);
  flows->bindings = sorter_create(space, sizeof(Binding), 1, error);
  flows->by_key = sorter_create(space, sizeof(BoundPoint), 3, error);
  flows->by_start = sorter_create(space, sizeof(int64_t[FLOW_COLUMNS]), 2, error);
  flows->by_end = sorter_create(space, sizeof(int64_t[FLOW_BY_END_COLUMNS]), 1, error);
  return !error_occurred(error);
}

// Implied flows are kept apart, so that they cannot affect the file's own.
static FlowHosts *hosts_of(Flows *flows, const FlowTraits *traits) {
  return traits->is_implied ? &flows->implied_hosts : &flows->hosts;
}

bool flows_add(Flows *flows, int64_t offset, int64_t ts, const FlowEvent *event, Error *error) {
  UnboundPoint point = {offset,
                        ts,
                        event->id.key,
                        {event->id.scope, (uint8_t)event->role, .is_launch = event->is_launch,
                         .is_implied = event->is_implied, .is_terminating = event->is_terminating}};
  return (!event->is_launch ||
          flow_hosts_add(hosts_of(flows, &point.traits), event, offset, error)) &&
         sorter_add(flows->points, &point, error);
}

bool flows_attach(Flows *flows, int64_t offset, int64_t slice_id, Error *error) {
  return sorter_add(flows->bindings, &(Binding){offset, slice_id}, error);
}

bool flows_attach_end(Flows *flows, int64_t begin_offset, int64_t end_offset, Error *error) {
  if (!flows->ends) flows->ends = sorter_create(&flows->state->space, sizeof(EndEvent), 1, error);
  return flows->ends && sorter_add(flows->ends, &(EndEvent){begin_offset, end_offset}, error);
}

// Replaces the bindings by a copy that also has those of the end events.
static bool bind_end_events(Flows *flows, Error *error) {
  if (!flows->ends) return true;
  Sorter *begins = flows->bindings;
  flows->bindings = sorter_create(&flows->state->space, sizeof(Binding), 1, error);
  const EndEvent *end = sorter_next(flows->ends, error);
  for (const Binding *begin;
       !error_occurred(error) && (begin = build_next_record(flows->state, begins, error));) {
    flows_attach(flows, begin->offset, begin->slice_id, error);
    for (; end && end->begin_offset <= begin->offset; end = sorter_next(flows->ends, error)) {
      if (end->begin_offset == begin->offset)
        flows_attach(flows, end->end_offset, begin->slice_id, error);
    }
  }
  sorter_destroy(begins);
  return !error_occurred(error);
}

static bool join_points_with_slices(Flows *flows, Error *error) {
  if (!bind_end_events(flows, error)) return false;
  const Binding *binding = sorter_next(flows->bindings, error);
  Binding latest = {0};  // an event may carry several points
  for (const UnboundPoint *next; (next = build_next_record(flows->state, flows->points, error));) {
    for (; binding && binding->offset <= next->offset;
         binding = sorter_next(flows->bindings, error)) {
      latest = *binding;
    }
    BoundPoint point = {next->key, next->ts, next->offset,
                        latest.offset == next->offset ? latest.slice_id : 0, next->traits};
    if (point.traits.is_implied && flows->drops_implied) continue;
    if (point.traits.is_launch) flow_hosts_locate(hosts_of(flows, &point.traits), &point);
    if (!sorter_add(flows->by_key, &point, error)) break;
  }
  return !error_occurred(error);
}

// The state of one flow while its points are linked. A BoundPoint whose role is 0 is absent.
typedef struct {
  BoundPoint source;  // the start of the next arrow; a CUDA graph launch starts many
  bool source_is_linked;
  BoundPoint early_end;  // an end before any start, which happens when two clocks disagree
} Chain;

static bool add_arrow(Flows *flows, const BoundPoint *from, const BoundPoint *to, Error *error) {
  const int64_t arrow[FLOW_COLUMNS] = {[FLOW_OUT] = from->slice_id, [FLOW_IN] = to->slice_id};
  return sorter_add(flows->by_start, arrow, error);
}

// Drops a point that has no slice, or whose flow has no other end.
static void drop_point(Flows *flows, BoundPoint *point) {
  bool is_normal = point->traits.is_implied || (point->traits.is_launch && point->slice_id);
  if (point->traits.role && !is_normal) {
    warnings_add(flows->state->warnings, WARNING_UNMATCHED_FLOW, point->offset);
  }
  point->traits.role = 0;
}

static bool end_chain(Flows *flows, Chain *chain, Error *error) {
  Chain ended = *chain;
  *chain = (Chain){0};
  if (ended.source.traits.role && !ended.source_is_linked) {
    if (ended.early_end.traits.role)
      return add_arrow(flows, &ended.source, &ended.early_end, error);
    drop_point(flows, &ended.source);
  }
  drop_point(flows, &ended.early_end);
  return true;
}

static bool add_to_chain(Flows *flows, Chain *chain, BoundPoint point, Error *error) {
  if (point.traits.role == FLOW_START && chain->source.traits.role &&
      !end_chain(flows, chain, error)) {
    return false;
  }
  if (!point.slice_id) {
    drop_point(flows, &point);
    return true;
  }
  bool is_linked = chain->source.traits.role;
  if (is_linked && !add_arrow(flows, &chain->source, &point, error)) return false;
  chain->source_is_linked = is_linked;
  if (point.traits.is_terminating) {
    if (!is_linked) drop_point(flows, &point);
    return end_chain(flows, chain, error);
  }
  if (point.traits.role & FLOW_START) {
    chain->source = point;
  } else if (!is_linked) {
    drop_point(flows, &chain->early_end);
    chain->early_end = point;
  }
  return true;
}

// The points of one key, from a start until all flows that overlap it have ended.
typedef struct {
  Buffer points;  // BoundPoint
  size_t starts;
  size_t ends;
} Overlap;

typedef struct {
  Flows *flows;
  Overlap overlap;
  FlowScopes scopes;
  Chain chain;
} Linker;

// The clocks of a host and its device may disagree, so any number of a launch's ends can seem to
// come before it. Moves the first start in the scope of the first point to the front.
static void put_launch_first(BoundPoint *points, size_t count) {
  for (size_t i = 0; i < count && points[i].traits.scope == points->traits.scope; i++) {
    if (points[i].traits.role != FLOW_START) continue;
    BoundPoint start = points[i];
    memmove(points + 1, points, i * sizeof *points);
    *points = start;
    return;
  }
}

static bool link_overlap(Linker *linker, Error *error) {
  Overlap *overlap = &linker->overlap;
  BoundPoint *points = BUFFER_ITEMS(BoundPoint, &overlap->points);
  size_t count = BUFFER_COUNT(BoundPoint, &overlap->points);
  overlap->points.size = overlap->starts = overlap->ends = 0;
  if (!flow_scopes_resolve(&linker->scopes, points, count, error)) return false;
  if (linker->scopes.has_guessed && points->traits.is_launch &&
      hosts_of(linker->flows, &points->traits)->are_interleaved) {
    warnings_add(linker->flows->state->warnings, WARNING_AMBIGUOUS_FLOW, points->offset);
  }
  for (size_t i = 0; i < count; i++) {
    bool is_new_scope = i && points[i].traits.scope != points[i - 1].traits.scope;
    if (is_new_scope && !end_chain(linker->flows, &linker->chain, error)) return false;
    if ((!i || is_new_scope) && points[i].traits.is_launch && !linker->chain.source.traits.role) {
      put_launch_first(points + i, count - i);
    }
    if (!add_to_chain(linker->flows, &linker->chain, points[i], error)) return false;
  }
  return true;
}

// Whether the point uses the key anew. A launch never does, and it may have any number of ends.
static bool starts_afresh(const Overlap *overlap, const BoundPoint *point) {
  return point->traits.role == FLOW_START && !point->traits.is_launch && overlap->starts &&
         overlap->ends >= overlap->starts;
}

static bool add_to_overlap(Linker *linker, BoundPoint point, Error *error) {
  Overlap *overlap = &linker->overlap;
  const BoundPoint *last = BUFFER_LAST(BoundPoint, &overlap->points);
  if (last && (!match_key_equal(last->key, point.key) || starts_afresh(overlap, &point))) {
    if (!link_overlap(linker, error) || !end_chain(linker->flows, &linker->chain, error))
      return false;
  } else if (BUFFER_COUNT(BoundPoint, &overlap->points) == MAX_CONCURRENT_POINTS) {
    if (!link_overlap(linker, error)) return false;
  }
  if (point.traits.is_launch) flow_hosts_infer(hosts_of(linker->flows, &point.traits), &point);
  overlap->starts += point.traits.role == FLOW_START;
  overlap->ends += point.traits.role == FLOW_END;
  return BUFFER_PUSH(&overlap->points, point) || FAIL_MEMORY(error);
}

static bool link_points(Flows *flows, Error *error) {
  Linker linker = {.flows = flows};
  for (const BoundPoint *point; (point = build_next_record(flows->state, flows->by_key, error));) {
    if (!add_to_overlap(&linker, *point, error)) break;
  }
  bool ok = !error_occurred(error) &&
            (!linker.overlap.points.size || link_overlap(&linker, error)) &&
            end_chain(flows, &linker.chain, error);
  buffer_free(&linker.overlap.points);
  flow_scopes_free(&linker.scopes);
  return ok;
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
  sorter_destroy(flows->points);
  sorter_destroy(flows->bindings);
  sorter_destroy(flows->ends);
  sorter_destroy(flows->by_key);
  sorter_destroy(flows->by_start);
  sorter_destroy(flows->by_end);
  flow_hosts_free(&flows->hosts);
  flow_hosts_free(&flows->implied_hosts);
}
