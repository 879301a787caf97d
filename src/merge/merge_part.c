#include "merge/merge_part.h"

#include "store/tracefile/column_codec.h"

typedef struct {
  MergeTarget *target;
  Trace *part;
  Progress *progress;
  Error *error;

  // int64_t, by the part's own id.
  Buffer frames;  // the merge's id, as are the next four
  Buffer functions;
  Buffer stacks;
  Buffer metrics;
  Buffer heaps;
  Buffer track_shifts;  // what to add to times
  Buffer thread_shifts;

  int64_t events_left;
  int64_t event_count;
} Copier;

static void remember(const Copier *copier, Buffer *map, int64_t id, int64_t value) {
  // Ids come from a file, so they may not decide how much memory is taken.
  size_t known = max_size(BUFFER_COUNT(int64_t, map), 1);
  if (id < 1 || (uint64_t)id > known) {
    (void)FAIL_DAMAGED(copier->error, "a table has a gap in its ids");
  } else if (buffer_zero_extend(map, ((size_t)id + 1) * sizeof value) ||
             FAIL_MEMORY(copier->error)) {
    BUFFER_ITEMS(int64_t, map)[id] = value;
  }
}

static inline int64_t mapped(const Copier *copier, const Buffer *map, int64_t id) {
  if ((uint64_t)id < BUFFER_COUNT(int64_t, map)) return BUFFER_ITEMS(int64_t, map)[id];
  return id && FAIL_DAMAGED(copier->error, "a row names another that is missing");
}

static int64_t integer_at(sqlite3_stmt *row, int column) {
  return sqlite3_column_int64(row, column);
}

static bool for_each_row(Copier *copier, const char *sql, const Value *values, size_t count,
                         void (*visit)(Copier *copier, sqlite3_stmt *row)) {
  sqlite3_stmt *rows = db_prepare(copier->part->db, sql, values, count, copier->error);
  while (!error_occurred(copier->error) && db_step(rows, copier->error)) visit(copier, rows);
  sqlite3_finalize(rows);
  return !error_occurred(copier->error);
}

static void map_frame(Copier *copier, sqlite3_stmt *row) {
  Frame frame = frame_in_row(row, 2);
  Dictionary *dictionary = &copier->target->dictionary;
  FrameId id = dictionary_frame(dictionary, &frame, copier->error);
  remember(copier, &copier->frames, integer_at(row, 0), id);
  remember(copier, &copier->functions, integer_at(row, 1), dictionary_function_of(dictionary, id));
}

static void map_stack(Copier *copier, sqlite3_stmt *row) {
  StackId parent = (StackId)mapped(copier, &copier->stacks, integer_at(row, 1));
  FrameId frame = (FrameId)mapped(copier, &copier->frames, integer_at(row, 2));
  remember(copier, &copier->stacks, integer_at(row, 0),
           dictionary_stack(&copier->target->dictionary, parent, frame, copier->error));
}

Text metric_stem(Text name, Text unit) {
  size_t size = name.size - unit.size - 1;
  bool has_unit = name.size > unit.size + 1 && name.data[size] == '/' &&
                  text_equal(text_after(name, size + 1), unit);
  return has_unit ? (Text){name.data, size} : name;
}

static void map_metric(Copier *copier, sqlite3_stmt *row) {
  Metrics *metrics = &copier->target->metrics;
  Text unit = db_column_text(row, 2);
  Buffer name = {0};
  buffer_add(&name, db_column_text(row, 1));
  Text stem = metric_stem(buffer_text(&name), unit);
  if (stem.size == name.size && interner_find(copier->target->unit_clashes, stem) &&
      buffer_add_char(&name, '/')) {
    buffer_add(&name, unit);
  }
  MetricId id = metrics_add(metrics, buffer_text(&name), unit, copier->error);
  remember(copier, &copier->metrics, integer_at(row, 0), id);
  if (!metrics->preferred && integer_at(row, 3)) metrics->preferred = id;
  buffer_check(&name, copier->error);
  buffer_free(&name);
}

static void map_heap(Copier *copier, sqlite3_stmt *row) {
  remember(copier, &copier->heaps, integer_at(row, 0),
           interner_add(&copier->target->heaps, db_column_text(row, 1), copier->error));
}

static void map_track_shift(Copier *copier, sqlite3_stmt *row) {
  remember(copier, &copier->track_shifts, integer_at(row, 0), integer_at(row, 1));
}

static void map_thread_shift(Copier *copier, sqlite3_stmt *row) {
  remember(copier, &copier->thread_shifts, integer_at(row, 0), integer_at(row, 1));
}

// A part that is a merge itself has been shifted before.
#define FURTHER_SHIFT "coalesce(clock_base - ?1 - clock_shift, 0)"

static bool map_ids(Copier *copier) {
  Value base = integer_value(copier->target->clock_base);
  return for_each_row(copier,
                      "SELECT f.id, fn.id, " FRAME_COLUMNS
                      " FROM frames f JOIN functions fn ON fn.id = function_id ORDER BY f.id",
                      NO_VALUES, map_frame) &&
         for_each_row(copier, "SELECT id, parent_id, frame_id FROM stacks", NO_VALUES, map_stack) &&
         for_each_row(copier, "SELECT id, name, unit, is_default FROM metrics", NO_VALUES,
                      map_metric) &&
         for_each_row(copier, "SELECT id, name FROM heaps", NO_VALUES, map_heap) &&
         for_each_row(copier,
                      "SELECT k.id, " FURTHER_SHIFT
                      " FROM tracks k JOIN sources s ON s.id = source_id ORDER BY k.id",
                      &base, 1, map_track_shift) &&
         for_each_row(copier,
                      "SELECT t.id, " FURTHER_SHIFT " FROM threads t JOIN processes p"
                      " ON p.id = process_id JOIN sources s ON s.id = source_id ORDER BY t.id",
                      &base, 1, map_thread_shift);
}

// Those whose ids only move up.
static bool copy_plain_tables(const Copier *copier, Text name) {
  static const struct {
    const char *table;
    const char *columns;
  } COPIES[] = {
      {"sources",
       "id + sources, iif((SELECT count(*) FROM sources) = 1, coalesce(new_name, name), name),"
       " format, coalesce(clock_base - base, 0), has_stacks, label, clock_base"},
      {"metadata", "source_id + sources, key, value"},
      {"warnings", "kind, count, first_offset, message, source_id + sources"},
      {"processes", "id + processes, pid, name, source_id + sources, labels, sort_index"},
      {"threads", "id + threads, tid, name, process_id + processes, sort_index"},
      {"tracks",
       "id + tracks, kind, name, thread_id + threads, process_id + processes, overflow_of + tracks,"
       " event_count, max_depth, source_id + sources"},
      {"_details", "first_id + details, data"},
  };
  const MergeTarget *target = copier->target;
  MergeCounts counts = target->counts;
  for (size_t i = 0; i < COUNT_OF(COPIES); i++) {
    Path sql = path_format(
        "SELECT %s FROM (SELECT ? AS sources, ? AS processes, ? AS threads, ? AS tracks,"
        " ? AS details, ? AS base, ? AS new_name), %s",
        COPIES[i].columns, COPIES[i].table);
    if (!trace_writer_copy(target->writer, COPIES[i].table, copier->part->db, sql.text,
                           VALUES(integer_value(counts.sources), integer_value(counts.processes),
                                  integer_value(counts.threads), integer_value(counts.tracks),
                                  integer_value(counts.details), integer_value(target->clock_base),
                                  text_value(name)),
                           copier->error)) {
      return false;
    }
  }
  return true;
}

// 0 stays 0.
static inline int64_t moved(int64_t id, int64_t by) { return id ? wrapping_add(id, by) : 0; }

static Value moved_at(sqlite3_stmt *row, int column, int64_t by) {
  return id_value(moved(integer_at(row, column), by));
}

static Value mapped_at(const Copier *copier, sqlite3_stmt *row, int column, const Buffer *map) {
  return integer_value(mapped(copier, map, integer_at(row, column)));
}

static void copy_slice_total(Copier *copier, sqlite3_stmt *row) {
  trace_writer_insert(copier->target->writer, "slice_totals",
                      VALUES(moved_at(row, 0, copier->target->counts.tracks),
                             mapped_at(copier, row, 1, &copier->stacks), db_column(row, 2),
                             db_column(row, 3), db_column(row, 4)),
                      copier->error);
}

static void copy_stack_total(Copier *copier, sqlite3_stmt *row) {
  trace_writer_insert(copier->target->writer, "stack_totals",
                      VALUES(moved_at(row, 0, copier->target->counts.threads),
                             mapped_at(copier, row, 1, &copier->stacks),
                             mapped_at(copier, row, 2, &copier->metrics), db_column(row, 3)),
                      copier->error);
}

static void copy_function_total(Copier *copier, sqlite3_stmt *row) {
  trace_writer_insert(
      copier->target->writer, "function_totals",
      VALUES(moved_at(row, 0, copier->target->counts.sources),
             mapped_at(copier, row, 1, &copier->functions),
             mapped_at(copier, row, 2, &copier->metrics), db_column(row, 3), db_column(row, 4)),
      copier->error);
}

static void copy_call_edge(Copier *copier, sqlite3_stmt *row) {
  trace_writer_insert(copier->target->writer, "call_edges",
                      VALUES(moved_at(row, 0, copier->target->counts.sources),
                             mapped_at(copier, row, 1, &copier->functions),
                             mapped_at(copier, row, 2, &copier->functions),
                             mapped_at(copier, row, 3, &copier->metrics), db_column(row, 4)),
                      copier->error);
}

static bool copy_totals(Copier *copier) {
  return for_each_row(copier, "SELECT * FROM slice_totals", NO_VALUES, copy_slice_total) &&
         for_each_row(copier, "SELECT * FROM stack_totals", NO_VALUES, copy_stack_total) &&
         for_each_row(copier, "SELECT * FROM function_totals", NO_VALUES, copy_function_total) &&
         for_each_row(copier, "SELECT * FROM call_edges", NO_VALUES, copy_call_edge);
}

// Gives a row the merge's ids.
static inline void translate(const Copier *copier, EventKind kind, int64_t *row) {
  const MergeCounts *counts = &copier->target->counts;
  if (kind == EVENTS_SLICES) {
    row[SLICE_STACK] = mapped(copier, &copier->stacks, row[SLICE_STACK]);
    row[SLICE_DETAILS] = moved(row[SLICE_DETAILS], counts->details);
    row[SLICE_END_DETAILS] = moved(row[SLICE_END_DETAILS], counts->details);
    row[SLICE_OUTER_PARENT] = moved(row[SLICE_PARENT], counts->slices);
  } else if (kind == EVENTS_SAMPLES) {
    row[SAMPLE_STACK] = mapped(copier, &copier->stacks, row[SAMPLE_STACK]);
    row[SAMPLE_METRIC] = mapped(copier, &copier->metrics, row[SAMPLE_METRIC]);
    row[SAMPLE_LABELS] = moved(row[SAMPLE_LABELS], counts->details);
  } else if (kind == EVENTS_ALLOCATIONS) {
    row[ALLOCATION_STACK] = mapped(copier, &copier->stacks, row[ALLOCATION_STACK]);
    row[ALLOCATION_HEAP] = mapped(copier, &copier->heaps, row[ALLOCATION_HEAP]);
    row[ALLOCATION_ORIGIN_THREAD] = moved(row[ALLOCATION_ORIGIN_THREAD], counts->threads);
    if (row[ALLOCATION_ORIGIN] > 0) {
      row[ALLOCATION_ORIGIN] = 1 + mapped(copier, &copier->stacks, row[ALLOCATION_ORIGIN] - 1);
    }
  } else if (kind != EVENTS_COUNTERS) {
    row[FLOW_OUT] = moved(row[FLOW_OUT], counts->slices);
    row[FLOW_IN] = moved(row[FLOW_IN], counts->slices);
    row[FLOW_BY_END_ID] = moved(row[FLOW_BY_END_ID], counts->flows);
  }
}

static bool copy_block(Copier *copier, EventKind kind, Block *block) {
  static const int COLUMN_COUNTS[] = {
      [EVENTS_SLICES] = SLICE_PARENT + 1, [EVENTS_COUNTERS] = COUNTER_COLUMNS,
      [EVENTS_SAMPLES] = SAMPLE_COLUMNS,  [EVENTS_ALLOCATIONS] = ALLOCATION_COLUMNS,
      [EVENTS_FLOWS] = FLOW_COLUMNS,      [EVENTS_FLOWS_BY_END] = FLOW_BY_END_COLUMNS};
  MergeTarget *target = copier->target;
  const BlockInfo *info = block->info;
  const int64_t *columns[BLOCK_COLUMNS] = {0};
  int column_count = COLUMN_COUNTS[kind];
  for (int i = 0; i < column_count; i++) {
    if (!(columns[i] = block_column(block, i, copier->error))) return false;
  }
  bool on_track = kind == EVENTS_SLICES || kind == EVENTS_COUNTERS;
  int64_t owner = moved(info->owner, on_track ? target->counts.tracks : target->counts.threads);
  int64_t shift =
      mapped(copier, on_track ? &copier->track_shifts : &copier->thread_shifts, info->owner);
  int64_t row[BLOCK_COLUMNS] = {0};
  for (size_t at = 0; at < info->count && !error_occurred(copier->error); at++) {
    for (int i = 0; i < column_count; i++) row[i] = columns[i][at];
    translate(copier, kind, row);
    if (owner && row[KEY_COLUMN] != NO_TIME) {
      int64_t ts = row[KEY_COLUMN] = saturating_add(row[KEY_COLUMN], shift);
      int64_t end = kind == EVENTS_SLICES ? saturating_add(ts, row[SLICE_DUR]) : ts;
      target->first_ts = min_int64(target->first_ts, ts);
      target->last_ts = max_int64(target->last_ts, end);
    }
    trace_writer_add(target->writer, kind, (uint32_t)owner, row, copier->error);
  }
  copier->events_left -= (int64_t)info->count;
  return !error_occurred(copier->error) &&
         progress_update(copier->progress,
                         1 - (double)copier->events_left / (double)copier->event_count,
                         copier->error);
}

static bool copy_events(Copier *copier) {
  Trace *part = copier->part;
  for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    copier->events_left = copier->event_count += part->indexes[kind].event_count;
  }
  bool ok = true;
  for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    for (BlockRange blocks = block_index_all(&part->indexes[kind]); ok && blocks.at < blocks.end;
         blocks.at++) {
      Block *block = block_acquire(part->blocks, kind, blocks.at, copier->error);
      ok = block && copy_block(copier, kind, block);
      block_release(block);
    }
  }
  return ok;
}

// Also those that no event uses, whose ids the next part must not take.
static int64_t count_details(const Copier *copier, int64_t last_chunk_id) {
  int64_t count = last_chunk_id;
  Error end = {0};
  Details details;
  while (count < INT64_MAX && details_read(copier->part->details, count + 1, &details, &end))
    count++;
  if (error_occurred(&end) && end.code != ERROR_DAMAGED_STORE) (void)FAIL_WITH(copier->error, &end);
  return count;
}

static void count_part(Copier *copier, sqlite3_stmt *row) {
  MergeCounts *counts = &copier->target->counts;
  counts->sources += integer_at(row, 0);
  counts->processes += integer_at(row, 1);
  counts->threads += integer_at(row, 2);
  counts->tracks += integer_at(row, 3);
  counts->details = saturating_add(counts->details, count_details(copier, integer_at(row, 4)));
  counts->slices += copier->part->indexes[EVENTS_SLICES].event_count;
  counts->flows += copier->part->indexes[EVENTS_FLOWS].event_count;
}

bool merge_part(MergeTarget *target, Trace *part, Text name, Progress *progress, Error *error) {
  static const char COUNTS[] =
      "SELECT (SELECT count(*) FROM sources), (SELECT count(*) FROM processes),"
      " (SELECT count(*) FROM threads), (SELECT count(*) FROM tracks),"
      " (SELECT max(first_id) FROM _details)";
  Copier copier = {target, part, progress, .error = error};
  bool ok = map_ids(&copier) && copy_plain_tables(&copier, name) && copy_totals(&copier) &&
            copy_events(&copier) && for_each_row(&copier, COUNTS, NO_VALUES, count_part);
  BUFFERS_FREE(&copier.frames, &copier.functions, &copier.stacks, &copier.metrics, &copier.heaps,
               &copier.track_shifts, &copier.thread_shifts);
  return ok;
}
