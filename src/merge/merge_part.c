#include "merge/merge_part.h"

#include "builder/frame_reader.h"
#include "merge/symbolizer.h"
#include "store/tracefile/column_codec.h"

typedef struct {
  MergeTarget *target;
  Trace *part;
  Progress *progress;
  Error *error;
  Symbolizer *symbolizer;  // if not NULL, it translates the ids of stacks

  // Each is an array that is indexed by the part's own ids.
  Buffer id_maps[STORED_TABLE_COUNT];  // uint32_t, for interned tables: the id in the merge
  Buffer track_shifts;                 // int64_t: what to add to the times of a track
  Buffer thread_shifts;

  int64_t row_counts[STORED_TABLE_COUNT];  // of the appended tables
  int64_t events_left;
  int64_t event_count;
} Copier;

// Sets an item of `size` bytes.
static inline void map_set(const Copier *copier, Buffer *map, int64_t id, const void *item,
                           size_t size) {
  // Ids come from an untrusted file. Allowing no gaps keeps a huge id from taking huge memory.
  if (id < 1 || (uint64_t)id > max_size(map->size / size, 1)) {
    (void)FAIL_DAMAGED(copier->error, "a table has a gap in its ids");
  } else if (buffer_zero_extend(map, ((size_t)id + 1) * size) || FAIL_MEMORY(copier->error)) {
    memcpy(map->data + (size_t)id * size, item, size);
  }
}

// What a map gives for an id that it lacks: 0, and an error unless the id is 0 too.
static int64_t unmapped(const Copier *copier, int64_t id) {
  return id && FAIL_DAMAGED(copier->error, "a row names another that is missing");
}

static void map_id(Copier *copier, StoredTableId table, int64_t id, uint32_t merged) {
  map_set(copier, &copier->id_maps[table], id, &merged, sizeof merged);
}

static int64_t time_shift_of(const Copier *copier, const Buffer *shifts, int64_t id) {
  if ((uint64_t)id < BUFFER_COUNT(int64_t, shifts)) return BUFFER_ITEMS(int64_t, shifts)[id];
  return unmapped(copier, id);
}

// 0, which means none, stays 0.
static inline int64_t shift_id(int64_t id, int64_t offset) {
  return id ? wrapping_add(id, offset) : 0;
}

// Returns the merge's id for one of the part's ids of `table`.
static inline int64_t translate_id(const Copier *copier, StoredTableId table, int64_t id) {
  if (SCHEMA[table].merge != MERGE_INTERN)
    return shift_id(id, copier->target->offsets.tables[table]);
  if (table == TABLE_stacks && copier->symbolizer) return symbolizer_stack(copier->symbolizer, id);
  const Buffer *map = &copier->id_maps[table];
  if ((uint64_t)id < BUFFER_COUNT(uint32_t, map)) return BUFFER_ITEMS(uint32_t, map)[id];
  return unmapped(copier, id);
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

static bool intern_frames(Copier *copier) {
  Dictionary *dictionary = &copier->target->dictionary;
  Error *error = copier->error;
  int64_t has_call_graph = false;  // which names functions, not stacks
  if (copier->symbolizer) {
    db_get_integer(copier->part->db, "SELECT EXISTS (SELECT 1 FROM function_totals)",
                   &has_call_graph, error);
  }
  FrameReader reader;
  frame_reader_open(&reader, copier->part, error);
  while (!error_occurred(error) && frame_reader_next_page(&reader, error)) {
    for (size_t row = 0; row < reader.page.count; row++) {
      StoredFrame stored;
      frame_reader_get(&reader, row, &stored);
      FrameId id = copier->symbolizer
                       ? symbolizer_add_frame(copier->symbolizer, &stored.frame, has_call_graph)
                       : dictionary_frame(dictionary, &stored.frame, error);
      map_id(copier, TABLE_frames, (int64_t)(reader.page.first_row + row + 1), id);
      map_id(copier, TABLE_functions, stored.function, dictionary_function_of(dictionary, id));
    }
  }
  frame_reader_free(&reader);
  return !error_occurred(error);
}

static bool intern_stacks(Copier *copier) {
  Error *error = copier->error;
  PackedPage page = packed_page(copier->part->packed, TABLE_stacks);
  while (!error_occurred(error) && packed_page_next(&page)) {
    const int64_t *parents = packed_integers(&page, COLUMN_OF(stacks, parent_id), error);
    const int64_t *frames = packed_integers(&page, COLUMN_OF(stacks, frame_id), error);
    for (size_t row = 0; parents && frames && row < page.count; row++) {
      if (copier->symbolizer) {
        symbolizer_add_stack(copier->symbolizer, parents[row], frames[row]);
        continue;
      }
      StackId parent = (StackId)translate_id(copier, TABLE_stacks, parents[row]);
      FrameId frame = (FrameId)translate_id(copier, TABLE_frames, frames[row]);
      map_id(copier, TABLE_stacks, (int64_t)(page.first_row + row + 1),
             dictionary_stack(&copier->target->dictionary, parent, frame, error));
    }
  }
  packed_page_free(&page);
  return !error_occurred(error);
}

Text metric_base_name(Text name, Text unit) {
  size_t size = name.size - unit.size - 1;
  bool has_unit = name.size > unit.size + 1 && name.data[size] == '/' &&
                  text_equal(text_after(name, size + 1), unit);
  return has_unit ? (Text){name.data, size} : name;
}

static void intern_metric(Copier *copier, sqlite3_stmt *row) {
  Metrics *metrics = &copier->target->metrics;
  Text unit = db_column_text(row, 2);
  Buffer name = {0};
  buffer_add(&name, db_column_text(row, 1));
  Text base_name = metric_base_name(buffer_text(&name), unit);
  if (base_name.size == name.size && interner_find(copier->target->unit_clashes, base_name) &&
      buffer_add_char(&name, '/')) {
    buffer_add(&name, unit);
  }
  MetricId id = metrics_add(metrics, buffer_text(&name), unit, copier->error);
  map_id(copier, TABLE_metrics, integer_at(row, 0), id);
  if (!metrics->preferred && integer_at(row, 3)) metrics->preferred = id;
  buffer_check(&name, copier->error);
  buffer_free(&name);
}

static void intern_heap(Copier *copier, sqlite3_stmt *row) {
  map_id(copier, TABLE_heaps, integer_at(row, 0),
         interner_add(&copier->target->heaps, db_column_text(row, 1), copier->error));
}

// Fills `id_maps` for the tables that are described as MERGE_INTERN. A table comes after those
// whose ids it holds. merge.c writes the interned rows once all parts have been read.
static bool intern_tables(Copier *copier) {
  return intern_frames(copier) && intern_stacks(copier) &&
         for_each_row(copier, "SELECT id, name, unit, is_default FROM metrics", NO_VALUES,
                      intern_metric) &&
         for_each_row(copier, "SELECT id, name FROM heaps", NO_VALUES, intern_heap);
}

static void map_track_shift(Copier *copier, sqlite3_stmt *row) {
  int64_t shift = integer_at(row, 1);
  map_set(copier, &copier->track_shifts, integer_at(row, 0), &shift, sizeof shift);
}

static void map_thread_shift(Copier *copier, sqlite3_stmt *row) {
  int64_t shift = integer_at(row, 1);
  map_set(copier, &copier->thread_shifts, integer_at(row, 0), &shift, sizeof shift);
}

// If the part is itself a merge, its times already include `clock_shift`.
#define FURTHER_SHIFT "coalesce(clock_base - ?1 - clock_shift, 0)"

static bool compute_time_shifts(Copier *copier) {
  Value base = integer_value(copier->target->clock_base);
  return for_each_row(copier,
                      "SELECT k.id, " FURTHER_SHIFT
                      " FROM tracks k JOIN sources s ON s.id = source_id ORDER BY k.id",
                      &base, 1, map_track_shift) &&
         for_each_row(copier,
                      "SELECT t.id, " FURTHER_SHIFT " FROM threads t JOIN processes p"
                      " ON p.id = process_id JOIN sources s ON s.id = source_id ORDER BY t.id",
                      &base, 1, map_thread_shift);
}

// Appends a row of `table`, after replacing the part's ids in it with the merge's.
static inline void append_values(Copier *copier, StoredTableId table, Value *values) {
  for (size_t i = 0; i < SCHEMA[table].column_count; i++) {
    const StoredColumn *column = &SCHEMA[table].columns[i];
    if (!column->is_id || values[i].type == VALUE_NULL) continue;
    if (values[i].type != VALUE_INTEGER) (void)FAIL_DAMAGED(copier->error, "an id is no integer");
    values[i].integer = translate_id(copier, column->id_of, values[i].integer);
  }
  trace_writer_insert(copier->target->writer, (StoredRow){table, values}, copier->error);
  copier->row_counts[table]++;
}

static bool append_packed_table(Copier *copier, StoredTableId table) {
  Error *error = copier->error;
  int column_count = (int)SCHEMA[table].column_count;
  PackedPage page = packed_page(copier->part->packed, table);
  while (!error_occurred(error) && packed_page_next(&page)) {
    const PackedColumn *columns[MAX_PACKED_COLUMNS];
    Value values[MAX_PACKED_COLUMNS] = {0};
    for (int i = 0; i < column_count; i++) columns[i] = packed_column(&page, i, error);
    for (size_t row = 0; !error_occurred(error) && row < page.count; row++) {
      for (int i = 0; i < column_count; i++) values[i] = packed_value(columns[i], row);
      append_values(copier, table, values);
    }
  }
  packed_page_free(&page);
  return !error_occurred(error);
}

static void append_row(Copier *copier, StoredTableId table, sqlite3_stmt *row) {
  union {
    Value values[MAX_INSERTER_COLUMNS];
    Row_sources source;
    Row_warnings warning;
  } copy = {0};
  for (int i = 0; i < (int)SCHEMA[table].column_count; i++) copy.values[i] = db_column(row, i);
  if (table == TABLE_warnings && copier->symbolizer && copy.warning.kind.type == VALUE_TEXT &&
      warning_is_about_symbols(copy.warning.kind.text)) {
    return;
  }
  if (table == TABLE_sources) {
    Text name = copy.source.name.type == VALUE_TEXT ? copy.source.name.text : TEXT("");
    copy.source.name =
        text_value(source_names_add(&copier->target->source_names, name, copier->error));
  }
  append_values(copier, table, copy.values);
}

// Appends the part's rows of a table to the merge. `expressions` is as for schema_add_select, and
// may use the parameters.
static bool append_table(Copier *copier, StoredRow expressions, const Value *parameters,
                         size_t count) {
  Error *error = copier->error;
  Buffer sql = {0};
  schema_add_select(&sql, expressions);
  sqlite3_stmt *rows = buffer_check(&sql, error)
                           ? db_prepare(copier->part->db, sql.data, parameters, count, error)
                           : NULL;
  while (!error_occurred(error) && db_step(rows, error))
    append_row(copier, expressions.table, rows);
  sqlite3_finalize(rows);
  buffer_free(&sql);
  return !error_occurred(error);
}

static bool omits_events(const Copier *copier, EventKind kind) {
  return copier->target->omitted_events >> kind & 1;
}

static bool omits_table(const Copier *copier, StoredTableId table) {
  if (table == TABLE__details || table == TABLE__source_files)
    return copier->target->omitted_events != 0;
  return (table == TABLE__checkpoints || table == TABLE__checkpoint_totals) &&
         omits_events(copier, EVENTS_SLICES);
}

static bool append_plain_tables(Copier *copier) {
  bool ok = true;
  for (StoredTableId table = 0; ok && table < STORED_TABLE_COUNT; table++) {
    if (SCHEMA[table].merge != MERGE_APPEND || omits_table(copier, table)) continue;
    ok = SCHEMA[table].storage == STORE_PACKED
             ? append_packed_table(copier, table)
             : append_table(copier, (StoredRow){table, NULL}, NO_VALUES);
  }
  return ok;
}

// Appends the tables that are described as MERGE_ADJUST.
static bool append_adjusted_tables(Copier *copier, Text part_name) {
  MergeTarget *target = copier->target;
  StoredRow sources =
      STORED_ROW(sources, .clock_shift = string_value("coalesce(clock_base - ?, 0)"));
  int64_t count;
  return db_get_integer(copier->part->db, "SELECT count(*) FROM sources", &count, copier->error) &&
         source_names_begin_part(&target->source_names, part_name, count, copier->error) &&
         append_table(copier, sources, VALUES(integer_value(target->clock_base)));
}

// Replaces the part's ids in an event with those of the merge.
static inline void translate_event(const Copier *copier, EventKind kind, int64_t *row) {
  const IdOffsets *offsets = &copier->target->offsets;
  if (kind == EVENTS_SLICES) {
    row[SLICE_STACK] = translate_id(copier, TABLE_stacks, row[SLICE_STACK]);
    row[SLICE_DETAILS] = translate_id(copier, TABLE__details, row[SLICE_DETAILS]);
    row[SLICE_END_DETAILS] = translate_id(copier, TABLE__details, row[SLICE_END_DETAILS]);
    row[SLICE_OUTER_PARENT] = shift_id(row[SLICE_PARENT], offsets->slices);
  } else if (kind == EVENTS_SAMPLES) {
    row[SAMPLE_STACK] = translate_id(copier, TABLE_stacks, row[SAMPLE_STACK]);
    row[SAMPLE_METRIC] = translate_id(copier, TABLE_metrics, row[SAMPLE_METRIC]);
    row[SAMPLE_LABELS] = translate_id(copier, TABLE__details, row[SAMPLE_LABELS]);
  } else if (kind == EVENTS_ALLOCATIONS) {
    row[ALLOCATION_STACK] = translate_id(copier, TABLE_stacks, row[ALLOCATION_STACK]);
    row[ALLOCATION_HEAP] = translate_id(copier, TABLE_heaps, row[ALLOCATION_HEAP]);
    row[ALLOCATION_ORIGIN_THREAD] =
        translate_id(copier, TABLE_threads, row[ALLOCATION_ORIGIN_THREAD]);
    if (row[ALLOCATION_ORIGIN] > 0) {
      row[ALLOCATION_ORIGIN] = 1 + translate_id(copier, TABLE_stacks, row[ALLOCATION_ORIGIN] - 1);
    }
  } else if (kind != EVENTS_COUNTERS) {
    row[FLOW_OUT] = shift_id(row[FLOW_OUT], offsets->slices);
    row[FLOW_IN] = shift_id(row[FLOW_IN], offsets->slices);
    row[FLOW_BY_END_ID] = shift_id(row[FLOW_BY_END_ID], offsets->flows);
  }
}

static bool is_on_track(EventKind kind) { return kind == EVENTS_SLICES || kind == EVENTS_COUNTERS; }

static int64_t time_shift_of_block(const Copier *copier, EventKind kind, const BlockInfo *info) {
  return time_shift_of(copier, is_on_track(kind) ? &copier->track_shifts : &copier->thread_shifts,
                       info->owner);
}

static inline void extend_time_range(MergeTarget *target, int64_t start, int64_t end) {
  target->first_ts = min_int64(target->first_ts, start);
  target->last_ts = max_int64(target->last_ts, end);
}

static void skip_block(Copier *copier, EventKind kind, const BlockInfo *info) {
  if (!info->owner || info->last_key == NO_TIME) return;
  int64_t shift = time_shift_of_block(copier, kind, info);
  int64_t start = info->first_key == NO_TIME ? info->last_key : info->first_key;
  int64_t end = kind == EVENTS_SLICES ? info->latest_end : info->last_key;
  extend_time_range(copier->target, saturating_add(start, shift), saturating_add(end, shift));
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
  int64_t owner =
      translate_id(copier, is_on_track(kind) ? TABLE_tracks : TABLE_threads, info->owner);
  int64_t shift = time_shift_of_block(copier, kind, info);
  int64_t row[BLOCK_COLUMNS] = {0};
  for (size_t at = 0; at < info->count && !error_occurred(copier->error); at++) {
    for (int i = 0; i < column_count; i++) row[i] = columns[i][at];
    translate_event(copier, kind, row);
    if (owner && row[KEY_COLUMN] != NO_TIME) {
      int64_t ts = row[KEY_COLUMN] = saturating_add(row[KEY_COLUMN], shift);
      extend_time_range(target, ts,
                        kind == EVENTS_SLICES ? saturating_add(ts, row[SLICE_DUR]) : ts);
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
      if (omits_events(copier, kind)) {
        skip_block(copier, kind, blocks.at);
        continue;
      }
      Block *block = block_acquire(part->blocks, kind, blocks.at, copier->error);
      ok = block && copy_block(copier, kind, block);
      block_release(block);
    }
  }
  return ok && progress_update(copier->progress, 1, copier->error);
}

static bool advance_offsets(const Copier *copier) {
  IdOffsets *offsets = &copier->target->offsets;
  for (StoredTableId table = 0; table < STORED_TABLE_COUNT; table++) {
    // A row of _details holds many records, and the next part must not reuse any of their ids.
    int64_t id_count = table == TABLE__details && !omits_table(copier, table)
                           ? details_last_id(copier->part->details, copier->error)
                           : copier->row_counts[table];
    offsets->tables[table] = saturating_add(offsets->tables[table], id_count);
  }
  offsets->slices += copier->part->indexes[EVENTS_SLICES].event_count;
  offsets->flows += copier->part->indexes[EVENTS_FLOWS].event_count;
  return !error_occurred(copier->error);
}

bool merge_part(MergeTarget *target, Trace *part, Text name, Progress *progress, Error *error) {
  Symbolizer symbolizer = {target->symbols, &target->dictionary, .error = error};
  Copier copier = {target, part, progress, error,
                   .symbolizer = target->symbols ? &symbolizer : NULL};
  bool ok = intern_tables(&copier) && compute_time_shifts(&copier) &&
            append_adjusted_tables(&copier, name) && append_plain_tables(&copier) &&
            copy_events(&copier) && advance_offsets(&copier);
  for (StoredTableId table = 0; table < STORED_TABLE_COUNT; table++)
    buffer_free(&copier.id_maps[table]);
  symbolizer_free(&symbolizer);
  BUFFERS_FREE(&copier.track_shifts, &copier.thread_shifts);
  return ok;
}
