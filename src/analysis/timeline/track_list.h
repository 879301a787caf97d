// Lists the rows of a timeline: the tracks, and the threads whose samples have times. They are
// shown in groups, one for each process and one for each source's global tracks. A group has its
// tracks first and then its sampled threads, and the groups without tracks come last. The sorted
// list is kept in the Trace, and results are appended to the caller's buffer.
#ifndef TRACED_ANALYSIS_TIMELINE_TRACK_LIST_H
#define TRACED_ANALYSIS_TIMELINE_TRACK_LIST_H

#include "store/tracefile/trace.h"

enum { NO_POSITION = -1 };

typedef struct {
  uint32_t id;  // of the track or thread
  bool is_sampled_thread;
  uint32_t max_depth;  // of a sampled thread
  uint32_t group;      // from 1, in display order

  // Only in a page. Positions count the matching rows from 0, in display order.
  int32_t position;  // NO_POSITION if the row does not match
  int32_t group_start;
  int32_t group_end;  // exclusive
} ListedTrack;

// Appends every ListedTrack: the tracks in display order, then the sampled threads by process.
bool track_list_all(Trace *trace, Buffer *out, Error *error);

typedef struct {
  // Part of the name of a row or its process, of the process's labels or of the source's label,
  // ignoring ASCII case. Or a whole tid or pid. NULL matches every row.
  const char *search;
  int64_t first_position;
  int64_t limit;

  // int64_t. If either has ids, the page consists of those that exist, even if they do not match.
  Buffer track_ids;
  Buffer thread_ids;
} TrackQuery;

typedef struct {
  int64_t total;
  int64_t matched;
} TrackCounts;

// Appends the ListedTracks of one page, by position.
bool track_list_page(Trace *trace, const TrackQuery *query, Buffer *out, TrackCounts *counts,
                     Error *error);

// Finds the time that holds the trace's work. That leaves out what profilers add around it: tracks
// of nothing but instants, and a track's only slice if it encloses the rest.
void track_list_work(const Trace *trace, int64_t *start, int64_t *end);

#endif
