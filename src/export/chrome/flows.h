// Chooses the timestamps of flow events for the Chrome export. A flow event does not name its
// slice, only a thread and a time. It binds to the innermost slice at that time or, among slices
// with equal times, to the one that it follows in the file. So it has to lie in its slice's self
// time.
//
// The owner sets the first two members of ChromeFlows, zeroes the rest, and calls
// chrome_flows_free.
#ifndef TRACED_EXPORT_CHROME_FLOWS_H
#define TRACED_EXPORT_CHROME_FLOWS_H

#include "export/chrome/threads.h"
#include "export/event_export.h"
#include "store/tracefile/event_scan.h"

// The first and last timestamps in a span that no child covers. A child also covers its own start
// and end.
typedef struct {
  int64_t first;  // `first` and `last` are the span's start until `has_any`
  int64_t last;
  int64_t next;  // the earliest timestamp after the children so far
  bool has_any;
} SelfTime;

static inline SelfTime self_time_begin(int64_t ts) { return (SelfTime){ts, ts, ts, false}; }

// Call this for each child in order, and finally with the span's own end as both `ts` and `end`.
void self_time_interrupt(SelfTime *self, int64_t ts, int64_t end);

typedef struct {
  int64_t id;
  int64_t ts;
  char phase;  // 's' for the start of a flow, 'f' for its end
} FlowPoint;

typedef struct {
  EventExport *events;
  const ChromeThreads *threads;
  Buffer points;  // FlowPoint
  EventScan flow;
  EventScan slice;
} ChromeFlows;

// Replaces `flows->points` with the flow events to write for a slice. A flow is left out unless
// both of its slices are exported.
bool chrome_flows_find(ChromeFlows *flows, int64_t slice, SelfTime self, Error *error);

void chrome_flows_free(ChromeFlows *flows);

#endif
