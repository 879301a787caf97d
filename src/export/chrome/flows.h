// The points of flows in a Chrome trace. A point names no slice, only a thread and a time: it
// belongs to the innermost slice there, and among slices with equal times to the one that it
// follows. The owner zeroes ChromeFlows but for its first two members, and calls chrome_flows_free.
#ifndef TRACED_EXPORT_CHROME_FLOWS_H
#define TRACED_EXPORT_CHROME_FLOWS_H

#include "export/chrome/threads.h"
#include "export/stage.h"
#include "store/tracefile/event_scan.h"

// The moments of a span at which none of its children is running, ending or starting.
typedef struct {
  int64_t first;  // both are the span's start while there is none
  int64_t last;
  int64_t next;  // the earliest that may still become one
  bool has_any;
} OwnTime;

static inline OwnTime own_time_from(int64_t ts) { return (OwnTime){ts, ts, ts, false}; }

// For each child in turn, and lastly for the span's own end.
void own_time_interrupt(OwnTime *own, int64_t ts, int64_t end);

typedef struct {
  int64_t id;
  int64_t ts;
  char phase;
} FlowPoint;

typedef struct {
  Stage *stage;
  const ChromeThreads *threads;
  Buffer points;  // FlowPoint
  EventScan flow;
  EventScan slice;
} ChromeFlows;

// Replaces `flows->points` with those of a slice's flows that have both ends in the export.
bool chrome_flows_find(ChromeFlows *flows, int64_t slice, OwnTime own, Error *error);

void chrome_flows_free(ChromeFlows *flows);

#endif
