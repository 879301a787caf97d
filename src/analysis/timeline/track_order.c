// SQLite's ORDER BY takes twice as long as this, because it unpacks both rows for each comparison.
// Here each row's sort terms are encoded once, as bytes that sort in the same order.
#include "analysis/timeline/track_order.h"

#include <endian.h>
#include <stdlib.h>

#include "analysis/timeline/track_list.h"
#include "base/id_array.h"
#include "merge/ranks.h"

// The columns of these queries: an id, a key for the group, the source, and the terms to sort by
// within it.
enum { ID_COLUMN, GROUP_COLUMN, SOURCE_COLUMN, FIRST_TERM_COLUMN };

static const char TRACKS[] =
    "SELECT t.id, coalesce(t.process_id, -t.source_id), t.source_id, p.id IS NULL,"
    " coalesce(p.sort_index, 0), p.pid, p.id, nullif(t.kind, 'thread'), coalesce(th.sort_index, 0),"
    " th.tid, t.name, coalesce(t.overflow_of, t.id) FROM tracks t"
    " LEFT JOIN threads th ON th.id = t.thread_id LEFT JOIN processes p ON p.id = t.process_id";
static const char THREADS[] =
    "SELECT th.id, p.id, p.source_id, coalesce(p.sort_index, 0), p.pid, p.id,"
    " coalesce(th.sort_index, 0), th.tid FROM threads th JOIN processes p ON p.id = th.process_id";

typedef struct {
  int64_t id;
  int64_t group;
  Text key;  // its data is set once all keys are encoded, and so have stopped moving
} KeyedTrack;

// NULL sorts before numbers, and those before texts, as in SQL.
static void add_term(Buffer *keys, Value term) {
  if (term.type == VALUE_INTEGER) {
    uint64_t big_endian = htobe64((uint64_t)term.integer ^ (uint64_t)INT64_MIN);
    buffer_add_char(keys, VALUE_INTEGER);
    BUFFER_PUSH(keys, big_endian);
  } else if (term.type == VALUE_TEXT) {
    buffer_add_char(keys, VALUE_TEXT);
    buffer_add(keys, term.text);
    buffer_add_char(keys, '\0');
  } else {
    buffer_add_char(keys, VALUE_NULL);
  }
}

static int compare_keys(const void *a, const void *b) {
  const KeyedTrack *left = a;
  const KeyedTrack *right = b;
  int order = text_compare(left->key, right->key);
  return order ? order : (left->id > right->id) - (left->id < right->id);
}

// Fills `positions`, an id array by source. A merge has its ranks in order already, unless a
// release stored it, or its parts each had some of them.
static bool order_sources(sqlite3 *db, Buffer *positions, Error *error) {
  RankOrder order = {0};
  Buffer sorted = {0};
  uint32_t count = 0;
  sqlite3_stmt *rows =
      db_prepare(db, "SELECT " SOURCE_RANK ", name FROM sources ORDER BY id", NO_VALUES, error);
  for (; db_step(rows, error); count++) {
    if (sqlite3_column_type(rows, 0) == SQLITE_NULL) continue;
    rank_order_add(&order, count, sqlite3_column_int64(rows, 0), db_column_text(rows, 1), error);
  }
  sqlite3_finalize(rows);
  bool ok = !error_occurred(error) && rank_order_sort(&order, count, &sorted, error);
  for (uint32_t i = 0; ok && i < count; i++) {
    id_array_set(positions, BUFFER_ITEMS(uint32_t, &sorted)[i] + 1, i + 1);
  }
  rank_order_free(&order);
  buffer_free(&sorted);
  return ok && buffer_check(positions, error);
}

// Fills `rows` with the query's KeyedTracks, sorted, whose keys lie in `keys`.
static bool read_sorted(sqlite3 *db, const char *sql, Buffer *rows, Buffer *keys, Error *error) {
  Buffer positions = {0};
  sqlite3_stmt *select =
      order_sources(db, &positions, error) ? db_prepare(db, sql, NO_VALUES, error) : NULL;
  int columns = sqlite3_column_count(select);
  while (db_step(select, error)) {
    size_t start = keys->size;
    size_t source = (size_t)sqlite3_column_int64(select, SOURCE_COLUMN);
    add_term(keys, integer_value(id_array_get(&positions, source)));
    for (int i = FIRST_TERM_COLUMN; i < columns; i++) add_term(keys, db_column(select, i));
    KeyedTrack row = {sqlite3_column_int64(select, ID_COLUMN),
                      sqlite3_column_int64(select, GROUP_COLUMN),
                      {NULL, keys->size - start}};
    BUFFER_PUSH(rows, row);
  }
  sqlite3_finalize(select);
  buffer_free(&positions);
  if (error_occurred(error) || !buffer_check(rows, error) || !buffer_check(keys, error)) {
    return false;
  }
  KeyedTrack *items = BUFFER_ITEMS(KeyedTrack, rows);
  size_t count = BUFFER_COUNT(KeyedTrack, rows);
  for (size_t i = 0, start = 0; i < count; start += items[i++].key.size) {
    items[i].key.data = keys->data + start;
  }
  if (count) qsort(items, count, sizeof *items, compare_keys);
  return true;
}

// Appends the query's rows to the trace's list. For threads, `levels` says which are sampled.
static bool add_rows(Trace *trace, const char *sql, const Buffer *levels, Interner *groups,
                     Error *error) {
  Buffer rows = {0};
  Buffer keys = {0};
  bool ok = read_sorted(trace->db, sql, &rows, &keys, error);
  size_t count = BUFFER_COUNT(KeyedTrack, &rows);
  // Ids have no gaps. They index arrays, so a huge one in a damaged file would take huge memory.
  size_t last_id = levels ? BUFFER_COUNT(uint32_t, levels) - 1 : count;
  for (size_t i = 0; ok && i < count; i++) {
    const KeyedTrack *row = BUFFER_ITEMS(KeyedTrack, &rows) + i;
    ok = (uint64_t)row->id <= last_id || FAIL_DAMAGED(error, "a track or thread has no valid id");
    if (!ok || (levels && !BUFFER_ITEMS(uint32_t, levels)[row->id])) continue;
    ListedTrack track = {(uint32_t)row->id, .is_sampled_thread = levels != NULL};
    if (levels) track.max_depth = BUFFER_ITEMS(uint32_t, levels)[row->id] - 1;
    track.group = interner_add(groups, KEY_OF(row->group), error);
    ok = track.group && (BUFFER_PUSH(&trace->sorted_tracks, track) || FAIL_MEMORY(error));
  }
  BUFFERS_FREE(&rows, &keys);
  return ok;
}

static bool has_timed_samples(const Trace *trace, int64_t thread) {
  BlockRange blocks = block_index_owner(&trace->indexes[EVENTS_SAMPLES], thread);
  return blocks.at && blocks.end[-1].last_key != NO_TIME;
}

static bool add_levels(Trace *trace, PackedPage *totals, Buffer *levels, Error *error) {
  const int64_t *threads = packed_integers(totals, COLUMN_OF(stack_totals, thread_id), error);
  bool is_timed = false;
  for (size_t row = 0; threads && row < totals->count; row++) {
    if (!row || threads[row] != threads[row - 1]) is_timed = has_timed_samples(trace, threads[row]);
    if (!is_timed) continue;
    if ((uint64_t)threads[row] >= BUFFER_COUNT(uint32_t, levels)) {
      return FAIL_DAMAGED(error, "a sample names a thread that is missing");
    }
    const int64_t *stacks = packed_integers(totals, COLUMN_OF(stack_totals, stack_id), error);
    if (!stacks) return false;
    if (!stacks[row]) continue;
    const StackEntry *stack = stack_table_get(&trace->stacks, stacks[row], error);
    if (!stack) return false;
    uint32_t *level = BUFFER_ITEMS(uint32_t, levels) + threads[row];
    if (*level <= stack->depth) *level = stack->depth + 1;
  }
  return threads != NULL;
}

// Fills `levels` with a uint32_t by thread id: the frames of its deepest stack, or 0 if its samples
// have no times. Leaves it empty if the trace has no samples.
static bool measure_sampled_threads(Trace *trace, Buffer *levels, Error *error) {
  if (!trace->indexes[EVENTS_SAMPLES].event_count) return true;
  int64_t threads;
  bool ok =
      db_get_integer(trace->db, "SELECT count(*) FROM threads", &threads, error) &&
      (buffer_zero_extend(levels, (size_t)(threads + 1) * sizeof(uint32_t)) || FAIL_MEMORY(error));
  PackedPage totals = packed_page(trace->packed, TABLE_stack_totals);
  while (ok && packed_page_next(&totals)) ok = add_levels(trace, &totals, levels, error);
  packed_page_free(&totals);
  return ok;
}

bool sort_tracks(Trace *trace, Error *error) {
  if (trace->sorted_tracks.size) return true;
  Interner groups = {0};
  Buffer levels = {0};
  bool ok = add_rows(trace, TRACKS, NULL, &groups, error) &&
            measure_sampled_threads(trace, &levels, error) &&
            (!levels.size || add_rows(trace, THREADS, &levels, &groups, error));
  if (!ok) buffer_free(&trace->sorted_tracks);
  buffer_free(&levels);
  interner_free(&groups);
  return ok;
}
