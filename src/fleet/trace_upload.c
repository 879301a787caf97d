#include "fleet/trace_upload.h"

#include <float.h>
#include <sys/random.h>
#include <xxhash.h>

#include "analysis/amounts.h"
#include "analysis/costs.h"
#include "analysis/memory.h"
#include "merge/ranks.h"
#include "sql/query.h"
#include "store/tracefile/column_codec.h"

// Before the upload is sent, rows only go into its digest.
static bool is_sending(const TraceUpload *upload) { return upload->prefix.size > 0; }

// Returns the buffer for a row's columns.
static Buffer *begin_row(TraceUpload *upload) {
  upload->scratch.size = 0;
  return &upload->scratch;
}

static bool end_row(TraceUpload *upload, size_t table, Error *error) {
  Text row = buffer_text(&upload->scratch);
  if (!buffer_check(&upload->scratch, error) || error_occurred(error)) return false;
  if (!is_sending(upload)) {
    upload->digest += XXH3_64bits_withSeed(row.data, row.size, table);  // in any order
    return true;
  }
  Buffer *out = &upload->uploader->pending[table];
  buffer_add(out, buffer_text(&upload->prefix));
  buffer_add(out, row);
  return uploader_count_row(upload->uploader, upload->prefix.size + row.size, error);
}

static Text metric_name(const TraceUpload *upload, int64_t id, Error *error) {
  if (id >= 1 && id <= interner_count(&upload->metrics))
    return interner_key(&upload->metrics, (uint32_t)id);
  (void)FAIL_DAMAGED(error, "a row names a metric that is missing");
  return NO_TEXT;
}

typedef struct {
  int64_t metric;
  TotalKind kind;
  int64_t owner;
  int64_t stack;
  int64_t count;
  Value value;
} Total;

static bool add_total(TraceUpload *upload, Total total, Error *error) {
  int exponent = 0;
  int64_t mantissa = total.value.integer;
  if (total.value.type == VALUE_REAL) {
    if (!isfinite(total.value.real)) return FAIL(error, ERROR_BAD_INPUT, "a total is infinite");
    mantissa = (int64_t)ldexp(frexp(total.value.real, &exponent), DBL_MANT_DIG);
    exponent -= DBL_MANT_DIG;
  }
  Buffer *out = begin_row(upload);
  put_text(out, metric_name(upload, total.metric, error));
  put_u8(out, total.kind);
  put_number(out, (uint64_t)total.owner, sizeof(uint32_t));
  put_u64(out, key_of_id(&upload->keys.stacks, total.stack, error));
  put_i64(out, total.count);
  put_i64(out, mantissa);
  put_number(out, (uint64_t)exponent, sizeof(int16_t));
  if (!end_row(upload, UPLOAD_TOTALS, error)) return false;
  if (is_sending(upload) && total.kind != TOTAL_AT_PEAK)
    BUFFER_ITEMS(uint64_t, &upload->total_rows)[total.metric]++;
  return true;
}

static bool add_slice_totals(TraceUpload *upload, const Scope *scope, Error *error) {
  int64_t metric = interner_find(&upload->metrics, TEXT("duration"));
  PackedPage page = packed_page(upload->trace->packed, TABLE_slice_totals);
  bool ok = true;
  while (ok && metric && packed_page_next(&page)) {
    const int64_t *tracks = packed_integers(&page, COLUMN_OF(slice_totals, track_id), error);
    const int64_t *stacks = packed_integers(&page, COLUMN_OF(slice_totals, stack_id), error);
    const int64_t *counts = packed_integers(&page, COLUMN_OF(slice_totals, count), error);
    const int64_t *selfs = packed_integers(&page, COLUMN_OF(slice_totals, self_dur), error);
    ok = tracks && stacks && counts && selfs && progress_update(upload->progress, 0, error);
    for (size_t row = 0; ok && row < page.count; row++) {
      ScopeEntry track = scope_entry(&scope->tracks, tracks[row]);
      Total total = {metric,      track.is_overflow ? TOTAL_OF_OVERFLOW : TOTAL_OF_SLICES,
                     tracks[row], stacks[row],
                     counts[row], integer_value(selfs[row])};
      ok = !track.is_included || !track.is_call_stack || add_total(upload, total, error);
    }
  }
  packed_page_free(&page);
  return ok;
}

static bool add_stack_totals(TraceUpload *upload, const Scope *scope, Error *error) {
  PackedPage page = packed_page(upload->trace->packed, TABLE_stack_totals);
  bool ok = true;
  while (ok && packed_page_next(&page)) {
    const int64_t *threads = packed_integers(&page, COLUMN_OF(stack_totals, thread_id), error);
    const int64_t *stacks = packed_integers(&page, COLUMN_OF(stack_totals, stack_id), error);
    const int64_t *metrics = packed_integers(&page, COLUMN_OF(stack_totals, metric_id), error);
    const PackedColumn *values = packed_column(&page, COLUMN_OF(stack_totals, value), error);
    ok = threads && stacks && metrics && values && progress_update(upload->progress, 0, error);
    for (size_t row = 0; ok && row < page.count; row++) {
      Value value = packed_value(values, row);
      if (value.type == VALUE_REAL) value = simplest_number(value.real);
      Total total = {metrics[row], TOTAL_OF_SAMPLES, threads[row], stacks[row], 0, value};
      ok = (value.type != VALUE_INTEGER && value.type != VALUE_REAL) ||
           !scope_includes(&scope->threads, threads[row]) || add_total(upload, total, error);
    }
  }
  packed_page_free(&page);
  return ok;
}

static bool open_scope(const TraceUpload *upload, const Selection *whole, Text metric, Scope *scope,
                       Error *error) {
  AnalysisRequest analysis = {upload->trace, NULL, whole, upload->progress};
  return scope_open(scope, &analysis, upload->trace, metric, error);
}

static bool add_totals(TraceUpload *upload, Error *error) {
  Selection whole = WHOLE_TRACE;
  Scope scope;
  bool ok = open_scope(upload, &whole, NO_TEXT, &scope, error) &&
            add_slice_totals(upload, &scope, error) && add_stack_totals(upload, &scope, error);
  scope_free(&scope);
  return ok;
}

static bool add_live_bytes(void *by_stack, const CostBatch *batch, Error *error) {
  for (size_t row = 0; row < batch->count; row++) {
    amounts_add(by_stack, (size_t)batch->stacks[row], cost_self(batch, row));
  }
  return amounts_check(by_stack, error);
}

// The row without a stack is always there, so that the peak has one.
static bool add_peak(TraceUpload *upload, Record *record, Error *error) {
  record->peak_ts = NO_TIME;
  if (!interner_find(&upload->metrics, TEXT("live_bytes"))) return true;
  Selection whole = WHOLE_TRACE;
  Scope scope;
  MemoryPeak peak = {.ts = NO_TIME};
  Amounts live = {0};
  bool ok = open_scope(upload, &whole, TEXT("live_bytes"), &scope, error) &&
            memory_over_time(&scope, false, NULL, &peak, error);
  Error failure = {0};
  record->peak_ts = peak.ts;
  // This fails if some allocations lack a time. The trace then has a peak, but no rows for it.
  if (ok && peak.ts != NO_TIME &&
      costs_of_samples(&scope, saturating_add(peak.ts, 1), (CostSink){add_live_bytes, &live},
                       &failure)) {
    for (size_t stack = 0; ok && stack < max_size(live.count, 1); stack++) {
      Value bytes = integer_value(amounts_integer(&live, stack));
      if (stack && !bytes.integer) continue;
      ok = add_total(upload, (Total){scope.metric.id, TOTAL_AT_PEAK, 1, (int64_t)stack, 0, bytes},
                     error);
      record->peak_rows++;
    }
  }
  amounts_free(&live);
  scope_free(&scope);
  return ok &&
         (!error_occurred(&failure) || failure.code == ERROR_USAGE || FAIL_WITH(error, &failure));
}

// Frames that differ only in their addresses share a key, and so do their stacks.
static bool add_tree(TraceUpload *upload, bool of_stacks, Record *record, Error *error) {
  const Buffer *keys = of_stacks ? &upload->keys.stacks : &upload->keys.frames;
  Interner seen = {0};
  for (size_t id = 1; id < BUFFER_COUNT(uint64_t, keys) && !error_occurred(error); id++) {
    uint64_t key = BUFFER_ITEMS(uint64_t, keys)[id];
    uint32_t known = interner_count(&seen);
    if (interner_add(&seen, KEY_OF(key), error) <= known) continue;
    Buffer *out = begin_row(upload);
    put_u8(out, of_stacks);
    put_number(out, known, sizeof known);
    put_u64(out, key);
    record->tree_rows += end_row(upload, UPLOAD_TREES, error);
  }
  interner_free(&seen);
  return !error_occurred(error);
}

typedef struct {
  TraceUpload *upload;
  CopiedTableId table;
  int64_t count;
} Copy;

static void put_cell(const TraceUpload *upload, char type, Value cell, Buffer *out, Error *error) {
  int64_t id = cell.type == VALUE_INTEGER ? cell.integer : 0;
  switch (type) {
    case COPY_ID:
      put_i64(out, id);
      break;
    case COPY_TEXT:
      put_nullable_text(out, cell.type == VALUE_TEXT ? cell.text : NO_TEXT);
      break;
    case COPY_METRIC:
      put_text(out, metric_name(upload, id, error));
      break;
    case COPY_FUNCTION:
      put_u64(out, key_of_id(&upload->keys.functions, id, error));
      break;
    case COPY_FRAME:
      put_u64(out, key_of_id(&upload->keys.frames, id, error));
      break;
    case COPY_STACK:
      put_u64(out, key_of_id(&upload->keys.stacks, id, error));
      break;
    case COPY_NUMBER:
      put_real(out, cell.type == VALUE_REAL ? cell.real : cell.type ? (double)id : NAN);
      put_nullable_integer(out, cell);
      break;
    default:
      put_nullable_integer(out, cell);
      break;
  }
}

static bool copy_row(Copy *copy, const Value *cells, Error *error) {
  const char *types = COPIED_TABLES[copy->table].types;
  Buffer *out = begin_row(copy->upload);
  copy->count++;
  if (*types != COPY_ID) put_i64(out, copy->count);
  for (size_t i = 0; types[i]; i++) put_cell(copy->upload, types[i], cells[i], out, error);
  return end_row(copy->upload, copy->table, error);
}

static Path select_copied(CopiedTableId table) {
  return path_format("SELECT %s FROM %s", COPIED_TABLES[table].columns, COPIED_TABLES[table].name);
}

static uint64_t copy_table(TraceUpload *upload, CopiedTableId table, Error *error) {
  Copy copy = {upload, table, 0};
  sqlite3_stmt *rows = db_prepare(upload->trace->db, select_copied(table).text, NO_VALUES, error);
  while (!error_occurred(error) && db_step(rows, error)) {
    Value cells[MAX_INSERTER_COLUMNS] = {0};
    for (int i = 0; i < sqlite3_column_count(rows); i++) cells[i] = db_column(rows, i);
    copy_row(&copy, cells, error);
  }
  sqlite3_finalize(rows);
  return (uint64_t)copy.count;
}

static bool visit_query(const TraceUpload *upload, const char *sql, RowVisitor visit, void *context,
                        Error *error) {
  QueryOptions options = {.progress = progress_within(upload->progress)};
  Query *query = query_start(upload->trace, text_of(sql), options, error);
  bool ok = query && query_visit(query, visit, context, error);
  query_destroy(query);
  return ok;
}

static bool copy_event(void *copy, const Value *cells, size_t count, Error *error) {
  (void)count;
  bool is_header = cells[0].type == VALUE_TEXT;
  return is_header || copy_row(copy, cells, error);
}

static bool copy_events(TraceUpload *upload, Error *error) {
  bool ok = true;
  for (CopiedTableId table = FIRST_COPIED_EVENTS; ok && table < COPIED_TABLE_COUNT; table++) {
    ok = visit_query(upload, select_copied(table).text, copy_event, &(Copy){upload, table, 0},
                     error);
  }
  return ok;
}

static bool keep_steps(void *context, const Value *cells, size_t count, Error *error) {
  (void)count, (void)error;
  Record *record = context;
  if (cells[0].type != VALUE_INTEGER || !cells[0].integer) return true;
  record->step_count = cells[0].integer;
  record->median_step = number_as_real(cells[1]);
  return true;
}

static bool read_metrics(TraceUpload *upload, Error *error) {
  sqlite3_stmt *rows =
      db_prepare(upload->trace->db, "SELECT id, name FROM metrics ORDER BY id", NO_VALUES, error);
  while (!error_occurred(error) && db_step(rows, error)) {
    if (interner_add(&upload->metrics, db_column_text(rows, 1), error) !=
        sqlite3_column_int64(rows, 0))
      (void)FAIL_DAMAGED(error, "a metric is missing or repeated");
  }
  sqlite3_finalize(rows);
  size_t size = (interner_count(&upload->metrics) + 1) * sizeof(uint64_t);
  return (buffer_zero_extend(&upload->total_rows, size) || FAIL_MEMORY(error)) &&
         !error_occurred(error);
}

static bool describe(TraceUpload *upload, Record *record, Error *error) {
  sqlite3 *db = upload->trace->db;
  sqlite3_stmt *rows =
      db_prepare(db, "SELECT unit, is_default FROM metrics ORDER BY id", NO_VALUES, error);
  for (uint32_t id = 1; id <= interner_count(&upload->metrics) && db_step(rows, error); id++) {
    Text name = interner_key(&upload->metrics, id);
    put_text(&upload->encoded_names, name);
    put_text(&upload->encoded_units, db_column_text(rows, 0));
    put_u64(&upload->encoded_rows, BUFFER_ITEMS(uint64_t, &upload->total_rows)[id]);
    if (sqlite3_column_int(rows, 1)) record->default_metric = name;
  }
  sqlite3_finalize(rows);
  rows = db_prepare(db, "SELECT " SOURCE_RANK " AS rank FROM sources WHERE rank IS NOT NULL",
                    NO_VALUES, error);
  while (db_step(rows, error)) put_i64(&upload->ranks, sqlite3_column_int64(rows, 0));
  sqlite3_finalize(rows);
  rows = db_prepare(db, "SELECT group_concat(DISTINCT format) FROM sources", NO_VALUES, error);
  if (db_step(rows, error)) buffer_add(&upload->format, db_column_text(rows, 0));
  sqlite3_finalize(rows);
  size_t count = interner_count(&upload->metrics);
  record->metrics = (EncodedArray){count, buffer_text(&upload->encoded_names)};
  record->units = (EncodedArray){count, buffer_text(&upload->encoded_units)};
  record->total_rows = (EncodedArray){count, buffer_text(&upload->encoded_rows)};
  record->ranks =
      (EncodedArray){BUFFER_COUNT(int64_t, &upload->ranks), buffer_text(&upload->ranks)};
  record->format = buffer_text(&upload->format);
  return buffer_check(&upload->encoded_names, error) &&
         buffer_check(&upload->encoded_units, error) &&
         buffer_check(&upload->encoded_rows, error) && buffer_check(&upload->ranks, error) &&
         buffer_check(&upload->format, error) && !error_occurred(error);
}

bool trace_upload_prepare(TraceUpload *upload, Error *error) {
  const Trace *trace = upload->trace;
  if (!trace_keys_find(&upload->keys, upload->trace, upload->uploader, error) ||
      !read_metrics(upload, error) || !add_totals(upload, error))
    return false;
  // Not the sources, since they are named after where the file lay.
  for (CopiedTableId table = 0; table < READ_BACK_COUNT; table++) {
    if (table != COPIED_SOURCES && table != COPIED_WARNINGS) copy_table(upload, table, error);
  }
  Buffer *out = begin_row(upload);
  put_i64(out, trace->start_ts);
  put_i64(out, trace->end_ts);
  for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    put_i64(out, trace->indexes[kind].event_count);
  }
  return end_row(upload, UPLOAD_TABLE_COUNT, error);
}

bool trace_upload_send(TraceUpload *upload, Record *record, Error *error) {
  enum { MS_IN_DAY = 24 * 60 * 60 * 1000 };
  if (getentropy(&record->upload, sizeof record->upload) != 0)
    return FAIL_ERRNO(error, "cannot number the upload");
  put_u64(&upload->prefix, record->trace_key);
  put_u64(&upload->prefix, record->upload);
  put_text(&upload->prefix, text_of(record->id.text));
  put_number(&upload->prefix, (uint64_t)(date_now_ms() / MS_IN_DAY), sizeof(uint16_t));
  bool ok = buffer_check(&upload->prefix, error) && add_tree(upload, false, record, error) &&
            add_tree(upload, true, record, error) && add_totals(upload, error) &&
            add_peak(upload, record, error);
  for (CopiedTableId table = 0; ok && table < FIRST_COPIED_EVENTS; table++) {
    uint64_t count = copy_table(upload, table, error);
    if (table < READ_BACK_COUNT) record->copied_rows[table] = count;
    ok = !error_occurred(error);
  }
  return ok && (!record->has_events || copy_events(upload, error)) &&
         (!upload->keys.may_have_steps ||
          visit_query(upload, "SELECT count(*), median(dur) FROM torch_steps", keep_steps, record,
                      error)) &&
         describe(upload, record, error);
}

void trace_upload_free(TraceUpload *upload) {
  trace_keys_free(&upload->keys);
  interner_free(&upload->metrics);
  BUFFERS_FREE(&upload->total_rows, &upload->prefix, &upload->scratch, &upload->encoded_names,
               &upload->encoded_units, &upload->encoded_rows, &upload->ranks, &upload->format);
}
