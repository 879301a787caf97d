#include "fleet/stand_in.h"

#include <unistd.h>

#include "builder/dictionary_tables.h"

// Without the real topology, everything is on one thread, which has these two tracks.
enum { OWN_TRACK = 1, OVERFLOW_TRACK = 2 };

// What to add to a part's ids.
typedef struct {
  int64_t threads;
  int64_t tracks;
} OwnerOffsets;

static bool add_one_thread(TraceWriter *writer, Error *error) {
  Value one = integer_value(1);
  bool ok =
      trace_writer_insert(writer, STORED_ROW(sources, .id = one, .has_stacks = one), error) &&
      trace_writer_insert(writer, STORED_ROW(processes, .id = one, .source_id = one), error) &&
      trace_writer_insert(writer, STORED_ROW(threads, .id = one, .process_id = one), error);
  for (int id = OWN_TRACK; ok && id <= OVERFLOW_TRACK; id++) {
    StoredRow track = STORED_ROW(tracks, .id = id_value(id), .kind = string_value("thread"),
                                 .thread_id = one, .process_id = one, .source_id = one,
                                 .overflow_of = id_value(id == OVERFLOW_TRACK ? OWN_TRACK : 0));
    ok = trace_writer_insert(writer, track, error);
  }
  return ok;
}

bool stand_in_begin(StandIn *stand_in, const BatchPlan *plan, const Record *record,
                    const Store *store, Error *error) {
  *stand_in = (StandIn){plan, store_temporary_path(store_paths(store)),
                        .peak_ts = plan->at_peak ? record->peak_ts : NO_TIME};
  definitions_restart(plan->definitions);
  RecordMetric metric;
  for (MetricReader in = record_metrics(record); record_next_metric(&in, &metric);) {
    if (plan->is_sum && !text_equal(metric.name, plan->metric)) continue;
    MetricId id = metrics_add(&stand_in->metrics, metric.name, metric.unit, error);
    if (text_equal(metric.name, record->default_metric)) stand_in->metrics.preferred = id;
  }
  if (plan->is_sum) stand_in->metrics.preferred = 1;
  return !error_occurred(error) &&
         (stand_in->writer = trace_writer_create(stand_in->path.text, error)) &&
         (plan->has_topology || add_one_thread(stand_in->writer, error));
}

// A call graph keeps all its metrics, since its stacks may be estimated from the counts of calls.
static void translate_cell(StandIn *stand_in, char type, const StoredColumn *column, Value *cell,
                           Error *error) {
  if (type == COPY_METRIC) {
    MetricId known = interner_find(&stand_in->metrics.names, cell->text);
    *cell = id_value(known ? known : metrics_add(&stand_in->metrics, cell->text, TEXT(""), error));
  } else if (type == COPY_FUNCTION || type == COPY_FRAME) {
    DefinedKind kind = type == COPY_FRAME ? DEFINED_FRAME : DEFINED_FUNCTION;
    *cell =
        id_value(definitions_id(stand_in->plan->definitions, kind, (uint64_t)cell->integer, error));
  } else if (column->is_id && cell->type == VALUE_INTEGER && cell->integer) {
    cell->integer = stand_in->plan->has_topology
                        ? wrapping_add(cell->integer, stand_in->row_counts[column->id_of])
                        : 1;
  }
}

static bool add_copied_rows(StandIn *stand_in, RowReader *in, CopiedTableId table, size_t part,
                            Error *error) {
  const CopiedTable *copied = &COPIED_TABLES[table];
  while (!error_occurred(error) && has_row_before(in, part + 1)) {
    Value cells[MAX_INSERTER_COLUMNS] = {0};
    copied_row_read(in, table, cells);
    for (size_t i = 0; copied->types[i]; i++) {
      translate_cell(stand_in, copied->types[i], &SCHEMA[copied->stored].columns[i], &cells[i],
                     error);
    }
    if (table == COPIED_SOURCES && stand_in->plan->is_sum) {
      Value *name = &cells[COLUMN_OF(sources, name)];
      *name = text_value(source_names_add(&stand_in->source_names,
                                          name->type == VALUE_TEXT ? name->text : TEXT(""), error));
    }
    trace_writer_insert(stand_in->writer, (StoredRow){copied->stored, cells}, error);
  }
  return !error_occurred(error);
}

// Appends a part's tables as a merge does.
static bool add_copied(StandIn *stand_in, Batch *batch, size_t part, Error *error) {
  const BatchPlan *plan = stand_in->plan;
  Record record = records_get(plan->records, batch->first + part);
  bool ok = !plan->is_sum || !plan->has_topology ||
            source_names_begin_part(&stand_in->source_names, record.name,
                                    (int64_t)record.copied_rows[COPIED_SOURCES], error);
  for (CopiedTableId table = 0; ok && table < READ_BACK_COUNT; table++) {
    ok = add_copied_rows(stand_in, &batch->copied[table], table, part, error);
  }
  for (CopiedTableId table = 0; table < READ_BACK_COUNT; table++) {
    stand_in->row_counts[COPIED_TABLES[table].stored] += (int64_t)record.copied_rows[table];
  }
  return ok;
}

// The bytes are allocated, or freed, at the moment of the peak, which is therefore found again.
static bool add_live_bytes(const StandIn *stand_in, int64_t stack, Amount bytes, Error *error) {
  int64_t row[MAX_ROW_COLUMNS] = {[ALLOCATION_TS] = stand_in->peak_ts,
                                  [ALLOCATION_STACK] = stack,
                                  [ALLOCATION_BYTES] = amount_as_integer(bytes),
                                  [ALLOCATION_HEAP] = 1,
                                  [ALLOCATION_ORIGIN] = stack + 1,
                                  [ALLOCATION_ORIGIN_THREAD] = 1};
  return trace_writer_add(stand_in->writer, EVENTS_ALLOCATIONS, 1, row, error) != 0;
}

// A sum may have more digits than a cell. It then takes several rows, which the analysis adds up.
static bool add_total(const StandIn *stand_in, const TotalRow *total, int64_t owner, Error *error) {
  Value metric = id_value(interner_find(&stand_in->metrics.names, total->metric));
  int64_t stack = definitions_id(stand_in->plan->definitions, DEFINED_STACK, total->stack, error);
  if (total->kind == TOTAL_AT_PEAK) return add_live_bytes(stand_in, stack, total->value, error);
  Amount rest = total->value;
  for (int64_t count = total->count;; count = 0) {
    Value piece = total->kind == TOTAL_OF_SAMPLES ? amount_value(rest)
                                                  : integer_value(amount_as_integer(rest));
    StoredRow row =
        total->kind == TOTAL_OF_SAMPLES
            ? STORED_ROW(stack_totals, .thread_id = id_value(owner),
                         .stack_id = integer_value(stack), .metric_id = metric, .value = piece)
            : STORED_ROW(slice_totals, .track_id = id_value(owner), .stack_id = id_value(stack),
                         .count = integer_value(count), .self_dur = piece);
    if (!trace_writer_insert(stand_in->writer, row, error)) return false;
    rest -= amount_of(piece);
    if (rest == 0 || amount_of(piece) == 0 || !isfinite(rest)) return true;
  }
}

static int64_t owner_of(const StandIn *stand_in, const TotalRow *total, OwnerOffsets offsets) {
  if (!stand_in->plan->has_topology)
    return total->kind == TOTAL_OF_OVERFLOW ? OVERFLOW_TRACK : OWN_TRACK;
  return (uint32_t)total->owner + (place_flag(total->owner) ? offsets.tracks : offsets.threads);
}

bool stand_in_add(StandIn *stand_in, Batch *batch, size_t first, size_t end, Error *error) {
  bool ok = true;
  while (ok && has_row_before(&batch->tree, end)) {
    TreeRow row = tree_row_read(&batch->tree);
    ok = definitions_add(stand_in->plan->definitions, row.kind, row.key, &stand_in->dictionary,
                         error);
  }
  for (size_t part = first; ok && part < end; part++) {
    OwnerOffsets offsets = {stand_in->row_counts[TABLE_threads],
                            stand_in->row_counts[TABLE_tracks]};
    ok = add_copied(stand_in, batch, part, error);
    while (ok && has_row_before(&batch->totals, part + 1)) {
      TotalRow total = total_row_read(&batch->totals);
      ok = !total.is_included ||
           add_total(stand_in, &total, owner_of(stand_in, &total, offsets), error);
    }
  }
  return ok;
}

Trace *stand_in_finish(StandIn *stand_in, Error *error) {
  TraceWriter *writer = stand_in->writer;
  int64_t peak = stand_in->peak_ts;
  dictionary_seal(&stand_in->dictionary);
  bool ok = (peak == NO_TIME ||
             trace_writer_insert(
                 writer, STORED_ROW(heaps, .id = id_value(1), .name = string_value("")), error)) &&
            dictionary_write(&stand_in->dictionary, writer, error) &&
            metrics_write(&stand_in->metrics, writer, error) &&
            trace_writer_finish(writer, peak == NO_TIME ? INT64_MAX : peak, peak, error);
  Trace *trace = ok ? trace_open(stand_in->path.text, error) : NULL;
  if (trace) stand_in->path = (Path){0};
  return trace;
}

void stand_in_free(StandIn *stand_in) {
  trace_writer_destroy(stand_in->writer);
  if (*stand_in->path.text) unlink(stand_in->path.text);
  dictionary_free(&stand_in->dictionary);
  metrics_free(&stand_in->metrics);
  source_names_free(&stand_in->source_names);
}
