// Sorts the rows of a timeline, for track_list.c.
#ifndef TRACED_ANALYSIS_TIMELINE_TRACK_ORDER_H
#define TRACED_ANALYSIS_TIMELINE_TRACK_ORDER_H

#include "store/tracefile/trace.h"

// Fills `trace->sorted_tracks` as track_list_all describes, unless that has been done.
bool sort_tracks(Trace *trace, Error *error);

#endif
