#include "export/parquet/event_tables.h"

#include "store/tracefile/event_args.h"

// Where a column's values come from.
typedef enum {
  FROM_ID,
  FROM_OWNER,
  FROM_INTEGER,
  FROM_ID_OR_ZERO,  // 0 is NULL
  FROM_TIME,
  FROM_ORIGIN,
  FROM_NUMBER,
  // The rest are texts.
  FROM_NAME,
  FROM_CATEGORY,
  FROM_HEAP,
  FROM_ARGS,
  FROM_LABELS,
} Source;

typedef struct {
  const char *name;
  Source source;
  int column;  // of layout.h
} EventColumn;

typedef struct {
  const char *name;
  EventColumn columns[MAX_TABLE_COLUMNS];  // up to one without a name
} EventTable;

static const EventTable TABLES[EVENT_TABLE_COUNT] = {
    [EVENTS_SLICES] = {"slices",
                       {{"id", FROM_ID, 0},
                        {"ts", FROM_INTEGER, SLICE_TS},
                        {"dur", FROM_INTEGER, SLICE_DUR},
                        {"self_dur", FROM_INTEGER, SLICE_SELF_DUR},
                        {"name", FROM_NAME, SLICE_STACK},
                        {"category", FROM_CATEGORY, SLICE_STACK},
                        {"track_id", FROM_OWNER, 0},
                        {"depth", FROM_INTEGER, SLICE_DEPTH},
                        {"parent_id", FROM_ID_OR_ZERO, SLICE_PARENT},
                        {"stack_id", FROM_INTEGER, SLICE_STACK},
                        {"unfinished", FROM_INTEGER, SLICE_UNFINISHED},
                        {"args", FROM_ARGS, SLICE_DETAILS}}},
    [EVENTS_COUNTERS] = {"counters",
                         {{"id", FROM_ID, 0},
                          {"ts", FROM_INTEGER, COUNTER_TS},
                          {"track_id", FROM_OWNER, 0},
                          {"value", FROM_NUMBER, COUNTER_VALUE}}},
    [EVENTS_SAMPLES] = {"samples",
                        {{"id", FROM_ID, 0},
                         {"ts", FROM_TIME, SAMPLE_TS},
                         {"thread_id", FROM_OWNER, 0},
                         {"stack_id", FROM_ID_OR_ZERO, SAMPLE_STACK},
                         {"metric_id", FROM_INTEGER, SAMPLE_METRIC},
                         {"value", FROM_NUMBER, SAMPLE_VALUE},
                         {"labels", FROM_LABELS, SAMPLE_LABELS}}},
    [EVENTS_ALLOCATIONS] = {"allocations",
                            {{"id", FROM_ID, 0},
                             {"ts", FROM_TIME, ALLOCATION_TS},
                             {"thread_id", FROM_OWNER, 0},
                             {"stack_id", FROM_ID_OR_ZERO, ALLOCATION_STACK},
                             {"bytes", FROM_INTEGER, ALLOCATION_BYTES},
                             {"address", FROM_ID_OR_ZERO, ALLOCATION_ADDRESS},
                             {"heap", FROM_HEAP, ALLOCATION_HEAP},
                             {"origin_stack_id", FROM_ORIGIN, ALLOCATION_ORIGIN},
                             {"origin_thread_id", FROM_ID_OR_ZERO, ALLOCATION_ORIGIN_THREAD}}},
    [EVENTS_FLOWS] = {"flows",
                      {{"id", FROM_ID, 0},
                       {"slice_out", FROM_INTEGER, FLOW_OUT},
                       {"slice_in", FROM_INTEGER, FLOW_IN}}},
};

enum { CACHED_FRAMES = 1 << 14 };

// A frame's name or category in the dictionary of a row group.
typedef struct {
  uint32_t frame;
  uint32_t row_group;
  uint32_t id;
} CachedText;

typedef struct {
  TableFile *file;
  const EventColumn *columns;
  EventScan scan;
  Error *error;
  Buffer json;
  Buffer values;  // BLOCK_ROWS of int64_t
  Buffer cache;   // CACHED_FRAMES of CachedText for names, and as many for categories
} Copier;

const char *event_table_name(EventKind kind) { return TABLES[kind].name; }

static const int64_t *stored_values(const Copier *copier, int column) {
  const int64_t *values = block_column(copier->scan.block, column, copier->error);
  return values ? values + copier->scan.row : NULL;
}

static bool is_json(Source source) { return source == FROM_ARGS || source == FROM_LABELS; }

// JSON may be of any size, so this stops when the row group is full. Returns the rows added.
static size_t add_json(Copier *copier, size_t index, size_t count) {
  bool is_args = copier->columns[index].source == FROM_ARGS;
  const int64_t *details = stored_values(copier, copier->columns[index].column);
  const int64_t *end_details = is_args ? stored_values(copier, SLICE_END_DETAILS) : details;
  if (!details || !end_details) return 0;
  ParquetColumn *column = table_file_column(copier->file, index);
  int64_t *ids = BUFFER_ITEMS(int64_t, &copier->values);
  Buffer *json = &copier->json;
  uint32_t empty = 0;
  size_t row = 0;
  for (EventScan event = copier->scan; row < count; event.row++) {
    if (!details[row] && !end_details[row]) {
      ids[row++] = empty = empty ? empty : parquet_text_id(column, TEXT("{}"));
      continue;
    }
    if (!(is_args ? args_of_slice(&event, json, copier->error)
                  : args_of_details(event.trace, details[row], json, copier->error))) {
      return 0;
    }
    ids[row++] = parquet_text_id(column, json->size ? buffer_text(json) : TEXT("{}"));
    if (column->texts.keys.size >= MAX_ROW_GROUP_TEXT) break;
  }
  parquet_add_all(column, ids, row);
  return row;
}

static void find_frame_texts(Copier *copier, size_t index, const int64_t *stacks, size_t count) {
  bool is_name = copier->columns[index].source == FROM_NAME;
  const StackTable *table = &copier->scan.trace->stacks;
  ParquetColumn *column = table_file_column(copier->file, index);
  CachedText *cache = BUFFER_ITEMS(CachedText, &copier->cache) + (is_name ? 0 : CACHED_FRAMES);
  uint32_t row_group = (uint32_t)copier->file->writer.row_group_count;
  int64_t *ids = BUFFER_ITEMS(int64_t, &copier->values);
  for (size_t row = 0; row < count; row++) {
    uint32_t frame = stack_entry(table, stacks[row])->frame;
    CachedText *cached = &cache[frame % CACHED_FRAMES];
    if (cached->frame != frame || cached->row_group != row_group) {
      Text text = is_name ? frame_name(table, frame) : frame_category(table, frame);
      *cached = (CachedText){frame, row_group, parquet_text_id(column, text)};
    }
    ids[row] = cached->id;
  }
}

// Fills `values` with ids of texts or stacks, where 0 is NULL.
static void find_ids(Copier *copier, size_t index, const int64_t *stored, size_t count) {
  Source source = copier->columns[index].source;
  int64_t *ids = BUFFER_ITEMS(int64_t, &copier->values);
  if (source == FROM_ORIGIN) {
    for (size_t row = 0; row < count; row++) ids[row] = stored[row] > 0 ? stored[row] - 1 : 0;
  } else if (source == FROM_HEAP) {
    for (size_t row = 0; row < count; row++) {
      ids[row] = row && stored[row] == stored[row - 1]
                     ? ids[row - 1]
                     : parquet_text_id(table_file_column(copier->file, index),
                                       trace_heap_name(copier->scan.trace, stored[row]));
    }
  } else {
    find_frame_texts(copier, index, stored, count);
  }
}

static void add_stored(Copier *copier, size_t index, size_t count) {
  const EventColumn *described = &copier->columns[index];
  ParquetColumn *column = table_file_column(copier->file, index);
  const int64_t *stored = stored_values(copier, described->column);
  if (!stored) return;
  if (described->source == FROM_INTEGER) {
    parquet_add_all(column, stored, count);
  } else if (described->source == FROM_ID_OR_ZERO || described->source == FROM_TIME) {
    parquet_add_nullable(column, stored, count, described->source == FROM_TIME ? NO_TIME : 0);
  } else if (described->source == FROM_NUMBER) {
    const int64_t *is_real = stored_values(copier, described->column + 1);
    for (size_t row = 0; is_real && row < count; row++) {
      table_file_add(copier->file, index, number_from_columns(stored[row], is_real[row]));
    }
  } else {
    find_ids(copier, index, stored, count);
    parquet_add_nullable(column, BUFFER_ITEMS(int64_t, &copier->values), count, 0);
  }
}

// Adds the rest of the current block, or as much as the row group takes, and moves past it.
static bool add_rows(Copier *copier) {
  TableFile *file = copier->file;
  EventScan *scan = &copier->scan;
  size_t count = min_size(scan->end_row - scan->row, parquet_room(&file->writer));
  for (size_t i = 0; i < file->column_count; i++) {
    if (is_json(copier->columns[i].source)) count = add_json(copier, i, count);
  }
  for (size_t i = 0; count && i < file->column_count; i++) {
    Source source = copier->columns[i].source;
    if (source == FROM_ID) {
      parquet_add_sequence(table_file_column(file, i), event_id(scan), 1, count);
    } else if (source == FROM_OWNER) {
      parquet_add_sequence(table_file_column(file, i), scan->block->info->owner, 0, count);
    } else if (!is_json(source)) {
      add_stored(copier, i, count);
    }
  }
  scan->row += count;
  return table_file_end_rows(file, count) &&
         (scan->row < scan->end_row || event_scan_next_block(scan, copier->error));
}

static bool begin(TableFile *file, const EventColumn *described) {
  TableColumn columns[MAX_TABLE_COLUMNS];
  size_t count = 0;
  for (; described[count].name; count++) {
    Source source = described[count].source;
    ParquetType type = source < FROM_NUMBER    ? PARQUET_INT64
                       : source == FROM_NUMBER ? PARQUET_DOUBLE
                                               : PARQUET_STRING;
    columns[count] = (TableColumn){described[count].name, type, source == FROM_NUMBER};
  }
  return table_file_begin(file, columns, count);
}

bool event_table_write(TableFile *file, EventKind kind) {
  Error *error = file->export->error;
  Copier copier = {file, TABLES[kind].columns, .error = error};
  buffer_zero_extend(&copier.values, sizeof(int64_t[BLOCK_ROWS]));
  if (kind == EVENTS_SLICES)
    buffer_zero_extend(&copier.cache, 2 * sizeof(CachedText[CACHED_FRAMES]));
  bool ok = buffer_check(&copier.values, error) && buffer_check(&copier.cache, error) &&
            begin(file, copier.columns) &&
            event_scan_start(&copier.scan, file->export->analysis->trace, kind, ALL_EVENTS, error);
  while (ok && copier.scan.block) ok = add_rows(&copier);
  event_scan_stop(&copier.scan);
  BUFFERS_FREE(&copier.json, &copier.values, &copier.cache);
  return ok;
}
