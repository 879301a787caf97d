#include "export/chrome/flows.h"

#include "analysis/costs.h"

void self_time_interrupt(SelfTime *self, int64_t ts, int64_t end) {
  if (self->next < ts)
    *self = (SelfTime){self->has_any ? self->first : self->next, ts - 1, .has_any = true};
  self->next = saturating_add(end, 1);
}

// Returns a slice's start in the export, or NO_TIME if it is not exported as a slice on a thread.
static int64_t exported_start(ChromeFlows *flows, int64_t id, Error *error) {
  const Scope *scope = &flows->events->scope;
  const StackMappings *mappings = event_export_mappings(flows->events, OMIT_NOTHING);
  EventScan *slice = &flows->slice;
  if (!mappings || !event_scan_find(slice, scope->trace, EVENTS_SLICES, id, error) ||
      !slice->block) {
    return NO_TIME;
  }
  ScopeEntry track = scope_entry(&scope->tracks, slice->block->info->owner);
  int64_t stack = event_column(slice, SLICE_STACK, error);
  int64_t ts = event_column(slice, SLICE_TS, error);
  int64_t end = saturating_add(ts, event_column(slice, SLICE_DUR, error));
  bool is_exported =
      !error_occurred(error) && track.is_included && track.is_call_stack &&
      mapping_shows_slice(stack_mapping(mappings, stack)) &&
      !chrome_slice_is_async(flows->threads, track, stack_category(&scope->trace->stacks, stack)) &&
      clip_slice(scope->selection, &ts, &end);
  return is_exported ? ts : NO_TIME;
}

// Viewers expect a flow to end after it starts. If the start is later than the slice's first self
// time, the end moves to the last.
static bool add_points(ChromeFlows *flows, EventKind kind, int64_t slice, SelfTime self,
                       Error *error) {
  EventScan *flow = &flows->flow;
  bool starts = kind == EVENTS_FLOWS;
  bool ok = event_scan_start(flow, flows->events->scope.trace, kind,
                             (EventFilter){UNBOUNDED, UNBOUNDED, {slice, slice}}, error);
  while (ok && flow->block) {
    int64_t other = event_column(flow, starts ? (int)FLOW_IN : (int)FLOW_BY_END_OUT, error);
    int64_t other_ts = exported_start(flows, other, error);
    FlowPoint point = {starts ? event_id(flow) : event_column(flow, FLOW_BY_END_ID, error),
                       !starts && other_ts > self.first ? self.last : self.first,
                       starts ? 's' : 'f'};
    if (other_ts != NO_TIME) BUFFER_PUSH(&flows->points, point);
    ok = !error_occurred(error) && event_scan_next(flow, error);
  }
  return ok && buffer_check(&flows->points, error);
}

bool chrome_flows_find(ChromeFlows *flows, int64_t slice, SelfTime self, Error *error) {
  flows->points.size = 0;
  if (!slice || !flows->events->scope.trace->indexes[EVENTS_FLOWS].event_count) return true;
  if (add_points(flows, EVENTS_FLOWS, slice, self, error) &&
      add_points(flows, EVENTS_FLOWS_BY_END, slice, self, error) && flows->points.size &&
      exported_start(flows, slice, error) == NO_TIME) {
    flows->points.size = 0;
  }
  return !error_occurred(error);
}

void chrome_flows_free(ChromeFlows *flows) {
  event_scan_stop(&flows->flow);
  event_scan_stop(&flows->slice);
  buffer_free(&flows->points);
}
