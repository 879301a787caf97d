#include "dry_writer.h"

#include <xxhash.h>

#include "base/interner.h"
#include "base/numbers.h"
#include "harness.h"
#include "store/tracefile/trace_writer.h"

// Each of these must also be in the linker's --wrap list in files.am.
#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name
WRAPPED(trace_writer_create);
WRAPPED(trace_writer_insert);
WRAPPED(trace_writer_insert_integers);
WRAPPED(trace_writer_add_warnings);
WRAPPED(trace_writer_add);
WRAPPED(trace_writer_add_batch);
WRAPPED(trace_writer_add_details);
WRAPPED(trace_writer_finish);
WRAPPED(trace_writer_destroy);

typedef struct {
  int64_t count;
  uint32_t owner;  // the owner and key of the latest event
  int64_t key;
} Events;

typedef struct {
  uint64_t hash;
  Events events[EVENT_KIND_COUNT];
  DetailsId details_count;
} DryWriter;

static DryWriter dry;

static bool is_dry(const TraceWriter *writer) { return (const void *)writer == &dry; }

static void add_to_hash(Text bytes) {
  // libxxhash is not built with ASan, which does check memchr.
  if (bytes.size) dry.hash += memchr(bytes.data, 0, bytes.size) != NULL;
  dry.hash = XXH3_64bits_withSeed(bytes.data, bytes.size, dry.hash);
}

uint64_t dry_writer_hash(void) { return dry.hash; }

TraceWriter *__wrap_trace_writer_create(const char *path, Error *error) {
  if (strcmp(path, DRY_PATH) != 0) return __real_trace_writer_create(path, error);
  dry = (DryWriter){0};
  return (TraceWriter *)&dry;
}

bool __wrap_trace_writer_insert(TraceWriter *writer, StoredRow row, Error *error) {
  if (!is_dry(writer)) return __real_trace_writer_insert(writer, row, error);
  for (size_t i = 0; i < SCHEMA[row.table].column_count; i++) {
    const Value *value = &row.values[i];
    if (value->type == VALUE_TEXT) require_valid_utf8(value->text);
    if (value->type == VALUE_TEXT || value->type == VALUE_BLOB) add_to_hash(value->text);
    if (value->type == VALUE_INTEGER) add_to_hash(KEY_OF(value->integer));
    if (value->type == VALUE_REAL) add_to_hash(KEY_OF(value->real));
  }
  return true;
}

bool __wrap_trace_writer_insert_integers(TraceWriter *writer, StoredTableId table,
                                         const int64_t *const *columns, size_t count,
                                         Error *error) {
  if (!is_dry(writer))
    return __real_trace_writer_insert_integers(writer, table, columns, count, error);
  for (size_t row = 0; row < count; row++) {
    for (size_t i = schema_has_ids(table); i < SCHEMA[table].column_count; i++) {
      add_to_hash(KEY_OF(columns[i][row]));
    }
  }
  return true;
}

bool __wrap_trace_writer_add_warnings(TraceWriter *writer, Warnings *warnings, int64_t source,
                                      Error *error) {
  if (!is_dry(writer)) return __real_trace_writer_add_warnings(writer, warnings, source, error);
  for (WarningKind kind = 0; kind < WARNING_KIND_COUNT; kind++) {
    WarningTally tally = warnings_tally(warnings, kind);
    add_to_hash(KEY_OF(tally.count));
  }
  return true;
}

int64_t __wrap_trace_writer_add(TraceWriter *writer, EventKind kind, uint32_t owner,
                                const int64_t *row, Error *error) {
  static const size_t WIDTHS[EVENT_KIND_COUNT] = {
      [EVENTS_SLICES] = SLICE_DEPTH + 1, [EVENTS_COUNTERS] = COUNTER_COLUMNS,
      [EVENTS_SAMPLES] = SAMPLE_COLUMNS, [EVENTS_ALLOCATIONS] = ALLOCATION_COLUMNS,
      [EVENTS_FLOWS] = FLOW_COLUMNS,     [EVENTS_FLOWS_BY_END] = FLOW_BY_END_COLUMNS};
  if (!is_dry(writer)) return __real_trace_writer_add(writer, kind, owner, row, error);
  Events *events = &dry.events[kind];
  REQUIRE(!events->count || owner != events->owner || row[KEY_COLUMN] >= events->key);
  if (kind == EVENTS_SLICES) {
    int64_t end;
    REQUIRE(row[SLICE_TS] != NO_TIME && row[SLICE_DUR] >= 0);
    REQUIRE(!__builtin_add_overflow(row[SLICE_TS], row[SLICE_DUR], &end));
    REQUIRE(row[SLICE_OUTER_PARENT] <= events->count);
  }
  REQUIRE(kind != EVENTS_COUNTERS || row[COUNTER_TS] != NO_TIME);
  add_to_hash((Text){(const char *)row, WIDTHS[kind] * sizeof *row});
  *events = (Events){events->count + 1, owner, row[KEY_COLUMN]};
  return events->count;
}

bool __wrap_trace_writer_add_batch(TraceWriter *writer, EventKind kind, uint32_t owner,
                                   const EventBatch *batch, Error *error) {
  if (!is_dry(writer)) return __real_trace_writer_add_batch(writer, kind, owner, batch, error);
  for (size_t i = 0; i < batch->count; i++) {
    int64_t row[MAX_ROW_COLUMNS];
    for (size_t column = 0; column < MAX_ROW_COLUMNS; column++)
      row[column] = batch->columns[column][i];
    __wrap_trace_writer_add(writer, kind, owner, row, error);
  }
  return true;
}

DetailsId __wrap_trace_writer_add_details(TraceWriter *writer, const Details *details,
                                          Error *error) {
  if (!is_dry(writer)) return __real_trace_writer_add_details(writer, details, error);
  require_json_or_nothing(details->json);
  add_to_hash(details->json);
  return ++dry.details_count;
}

bool __wrap_trace_writer_finish(TraceWriter *writer, int64_t first_ts, int64_t last_ts,
                                Error *error) {
  return is_dry(writer) || __real_trace_writer_finish(writer, first_ts, last_ts, error);
}

void __wrap_trace_writer_destroy(TraceWriter *writer) {
  if (!is_dry(writer)) __real_trace_writer_destroy(writer);
}
