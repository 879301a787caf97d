#include "analysis/timeline/track_list.h"

#include <stdlib.h>

#include "analysis/timeline/track_order.h"

// A whole label matches only itself, so that "rank 1" does not find rank 10.
#define MATCHING_SOURCES                                                               \
  "(SELECT id FROM sources WHERE iif(lower(?1) IN (SELECT lower(label) FROM sources)," \
  " lower(label) = lower(?1), instr(lower(label), lower(?1))))"
#define MATCHING_PROCESSES                                                                  \
  "(SELECT id FROM processes WHERE instr(lower(name), lower(?1)) OR CAST(pid AS TEXT) = ?1" \
  " OR instr(lower(labels), lower(?1)) OR source_id IN " MATCHING_SOURCES ")"

// These give the ids that match the search ?1.
static const char MATCHING_TRACKS[] =
    "SELECT id FROM tracks WHERE instr(lower(name), lower(?1))"
    " OR thread_id IN (SELECT id FROM threads WHERE CAST(tid AS TEXT) = ?1)"
    " OR process_id IN " MATCHING_PROCESSES " OR source_id IN " MATCHING_SOURCES;
static const char MATCHING_THREADS[] =
    "SELECT id FROM threads WHERE instr(lower(name), lower(?1)) OR CAST(tid AS TEXT) = ?1"
    " OR process_id IN " MATCHING_PROCESSES;

enum { MATCHES = 1, IS_ASKED_FOR = 2 };

// The matches in one group.
typedef struct {
  int32_t start;
  int32_t end;
  int32_t next_position;
} GroupPositions;

typedef struct {
  const ListedTrack *rows;
  size_t count;
  Buffer flags[2];  // uint8_t by id, for tracks and for sampled threads
  Buffer groups;    // GroupPositions, by group
} TrackPager;

bool track_list_all(Trace *trace, Buffer *out, Error *error) {
  return sort_tracks(trace, error) &&
         (buffer_add(out, buffer_text(&trace->sorted_tracks)) || FAIL_MEMORY(error));
}

static bool make_room(TrackPager *pager, Error *error) {
  for (const ListedTrack *row = pager->rows; row < pager->rows + pager->count; row++) {
    if (!buffer_zero_extend(&pager->flags[row->is_sampled_thread], (size_t)row->id + 1) ||
        !buffer_zero_extend(&pager->groups, ((size_t)row->group + 1) * sizeof(GroupPositions))) {
      return FAIL_MEMORY(error);
    }
  }
  return true;
}

static void set_flag(Buffer *flags, int64_t id, uint8_t flag) {
  if ((uint64_t)id < flags->size) BUFFER_ITEMS(uint8_t, flags)[id] |= flag;
}

static bool has_flag(const TrackPager *pager, const ListedTrack *row, uint8_t flag) {
  return BUFFER_ITEMS(uint8_t, &pager->flags[row->is_sampled_thread])[row->id] & flag;
}

static bool set_flags(sqlite3 *db, const char *matching, const char *search, const Buffer *ids,
                      Buffer *flags, Error *error) {
  if (!flags->size) return true;
  if (search) {
    sqlite3_stmt *rows = db_prepare(db, matching, VALUES(string_value(search)), error);
    while (db_step(rows, error)) set_flag(flags, sqlite3_column_int64(rows, 0), MATCHES);
    sqlite3_finalize(rows);
  } else {
    memset(flags->data, MATCHES, flags->size);
  }
  for (size_t i = 0; i < BUFFER_COUNT(int64_t, ids); i++) {
    set_flag(flags, BUFFER_ITEMS(int64_t, ids)[i], IS_ASKED_FOR);
  }
  return !error_occurred(error);
}

// Returns the number of matches.
static int32_t place_groups(TrackPager *pager) {
  GroupPositions *groups = BUFFER_ITEMS(GroupPositions, &pager->groups);
  for (const ListedTrack *row = pager->rows; row < pager->rows + pager->count; row++) {
    groups[row->group].end += has_flag(pager, row, MATCHES);
  }
  int32_t matched = 0;
  for (size_t i = 0; i < BUFFER_COUNT(GroupPositions, &pager->groups); i++) {
    groups[i] = (GroupPositions){matched, matched + groups[i].end, matched};
    matched = groups[i].end;
  }
  return matched;
}

static int compare_positions(const void *a, const void *b) {
  const ListedTrack *left = a;
  const ListedTrack *right = b;
  return (left->position > right->position) - (left->position < right->position);
}

static bool take_page(TrackPager *pager, const TrackQuery *query, Buffer *out, Error *error) {
  bool is_by_id = query->track_ids.size || query->thread_ids.size;
  for (size_t i = 0; i < pager->count; i++) {
    ListedTrack row = pager->rows[i];
    GroupPositions *group = BUFFER_ITEMS(GroupPositions, &pager->groups) + row.group;
    row.position = has_flag(pager, &row, MATCHES) ? group->next_position++ : NO_POSITION;
    row.group_start = group->start;
    row.group_end = group->end;
    bool is_on_page = is_by_id ? has_flag(pager, &row, IS_ASKED_FOR)
                               : row.position >= query->first_position &&
                                     row.position - query->first_position < query->limit;
    if (is_on_page && !BUFFER_PUSH(out, row)) return FAIL_MEMORY(error);
  }
  if (out->size) {
    qsort(out->data, BUFFER_COUNT(ListedTrack, out), sizeof(ListedTrack), compare_positions);
  }
  return true;
}

bool track_list_page(Trace *trace, const TrackQuery *query, Buffer *out, TrackCounts *counts,
                     Error *error) {
  if (!sort_tracks(trace, error)) return false;
  TrackPager pager = {BUFFER_ITEMS(ListedTrack, &trace->sorted_tracks),
                      .count = BUFFER_COUNT(ListedTrack, &trace->sorted_tracks)};
  *counts = (TrackCounts){.total = (int64_t)pager.count};
  if (!pager.count) return true;
  bool ok = make_room(&pager, error) &&
            set_flags(trace->db, MATCHING_TRACKS, query->search, &query->track_ids, &pager.flags[0],
                      error) &&
            set_flags(trace->db, MATCHING_THREADS, query->search, &query->thread_ids,
                      &pager.flags[1], error);
  if (ok) counts->matched = place_groups(&pager);
  ok = ok && take_page(&pager, query, out, error);
  BUFFERS_FREE(&pager.flags[0], &pager.flags[1], &pager.groups);
  return ok;
}

typedef struct {
  int64_t start;
  int64_t end;
} WorkExtent;

static void widen(WorkExtent *extent, int64_t start, int64_t end) {
  *extent = (WorkExtent){min_int64(extent->start, start), max_int64(extent->end, end)};
}

// Adds either the tracks that have several slices, or those that have only one.
static void add_slice_tracks(const Trace *trace, bool are_single, WorkExtent *work) {
  const BlockIndex *index = &trace->indexes[EVENTS_SLICES];
  const WorkExtent rest = *work;
  for (size_t i = 0; i < block_index_owner_count(index); i++) {
    BlockRange blocks = BUFFER_ITEMS(BlockRange, &index->owners)[i];
    WorkExtent track = {INT64_MAX, INT64_MIN};
    int64_t longest = 0;
    for (const BlockInfo *info = blocks.at; info < blocks.end; info++) {
      widen(&track, info->first_key, info->latest_end);
      longest = max_int64(longest, info->longest_dur);
    }
    if (!longest || (blocks.end - blocks.at == 1 && blocks.at->count == 1) != are_single) continue;
    if (!are_single || track.start > rest.start || track.end < rest.end) {
      widen(work, track.start, track.end);
    }
  }
}

void track_list_work(const Trace *trace, int64_t *start, int64_t *end) {
  *start = trace->start_ts;
  *end = trace->end_ts;
  // The index does not say where a sample ends.
  if (trace->indexes[EVENTS_SAMPLES].event_count) return;
  WorkExtent work = {INT64_MAX, INT64_MIN};
  add_slice_tracks(trace, false, &work);
  if (work.start > work.end) return;
  add_slice_tracks(trace, true, &work);
  static const EventKind KINDS[] = {EVENTS_COUNTERS, EVENTS_ALLOCATIONS};
  for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
    BlockRange blocks = block_index_all(&trace->indexes[KINDS[i]]);
    for (; blocks.at < blocks.end; blocks.at++) {
      widen(&work, blocks.at->first_key, blocks.at->last_key);
    }
  }
  *start = max_int64(work.start, *start);
  *end = min_int64(work.end, *end);
}
