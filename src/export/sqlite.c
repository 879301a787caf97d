// Exports a trace as an SQLite database of ordinary tables: the stored tables as
// store/tracefile/schema.h describes, and the events in those of sql/export.sql. The database is
// built in a scratch file, because SQLite cannot write to a stream.
#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/assets.h"
#include "export/event_export.h"
#include "export/sqlite_views.h"
#include "store/tracefile/event_args.h"
#include "store/tracefile/schema.h"

// A slice that has begun and not yet ended.
typedef struct {
  int64_t id;
  int64_t children_dur;
} OpenSlice;

typedef struct {
  EventExport events;
  Inserter tables;
  Error *error;
  int64_t track;
  int64_t last_slice_id;  // if a slice is split, its later pieces get ids above the trace's
  Buffer open;            // OpenSlice, innermost last
  Buffer json;
  EventScan scan;
} Writer;

// A call graph has no threads, so a selection by thread leaves out all of it.
static bool delete_unselected_sources(Writer *writer, const char *table) {
  const Scope *scope = &writer->events.scope;
  Path sql = path_format("DELETE FROM %s WHERE source_id = ?", table);
  bool ok = true;
  for (int64_t id = 1; ok && (size_t)id < BUFFER_COUNT(ScopeEntry, &scope->sources); id++) {
    if (scope_includes(&scope->sources, id) && !selection_has(scope->selection, MATCH_THREAD))
      continue;
    ok = db_run(writer->tables.db, sql.text, VALUES(integer_value(id)), writer->error);
  }
  return ok;
}

static bool copy_rows(Writer *writer, StoredTableId table) {
  Buffer sql = {0};
  schema_add_select(&sql, (StoredRow){table, NULL});
  bool ok = buffer_check(&sql, writer->error) &&
            inserter_copy(&writer->tables, SCHEMA[table].name, writer->events.scope.trace->db,
                          sql.data, writer->error);
  buffer_free(&sql);
  return ok;
}

// Creates the tables that an export rewrites, which come first in the file, and those of events.
static bool create_empty_tables(Writer *writer) {
  sqlite3 *db = writer->tables.db;
  for (StoredTableId table = 0; table < STORED_TABLE_COUNT; table++) {
    if (SCHEMA[table].export == EXPORT_REWRITE && !schema_create_table(db, table, writer->error)) {
      return false;
    }
  }
  return db_exec(db, asset_find("sql/export.sql").data, writer->error);
}

// The definitions come from schema.h, never from the trace's file, whose SQL is not trusted.
static bool copy_tables(Writer *writer) {
  bool ok = true;
  for (StoredTableId table = 0; ok && table < STORED_TABLE_COUNT; table++) {
    ExportRule rule = SCHEMA[table].export;
    if (rule == EXPORT_OMIT || rule == EXPORT_REWRITE) continue;
    ok = schema_create_table(writer->tables.db, table, writer->error) && copy_rows(writer, table) &&
         (rule != EXPORT_CALL_GRAPH || delete_unselected_sources(writer, SCHEMA[table].name));
  }
  return ok;
}

static bool write_stacks(Writer *writer) {
  const CallTree *tree = &writer->events.tree;
  bool ok = true;
  for (NodeId id = 1; ok && id < call_tree_size(tree); id++) {
    Node node = call_tree_node(tree, id);
    StoredRow row = STORED_ROW(stacks, .id = id_value(id), .parent_id = id_value(node.parent),
                               .frame_id = id_value(item_frame_id(&tree->items, node.item)),
                               .depth = integer_value(call_tree_depth(tree, id) - 1));
    ok = schema_insert(&writer->tables, row, writer->error);
  }
  return ok;
}

static bool open_slice(void *context, const Span *span, Error *error) {
  Writer *writer = context;
  OpenSlice open = {span->continues ? ++writer->last_slice_id : span->slice_id, 0};
  return BUFFER_PUSH(&writer->open, open) || FAIL_MEMORY(error);
}

static bool close_slice(void *context, const Span *span, int64_t end, Error *error) {
  Writer *writer = context;
  assert(writer->open.size);
  OpenSlice open = *BUFFER_LAST(OpenSlice, &writer->open);
  writer->open.size -= sizeof open;
  OpenSlice *parent = BUFFER_LAST(OpenSlice, &writer->open);
  int64_t dur = saturating_subtract(end, span->ts);
  if (parent) parent->children_dur = saturating_add(parent->children_dur, dur);
  Trace *trace = writer->events.scope.trace;
  if (!event_scan_find(&writer->scan, trace, EVENTS_SLICES, span->slice_id, error)) return false;
  // The name comes from the stored stack, because a call tree shows a missing name as ''.
  int64_t stack = event_column(&writer->scan, SLICE_STACK, error);
  return !error_occurred(error) && args_of_slice(&writer->scan, &writer->json, error) &&
         inserter_add(
             &writer->tables, "slices",
             VALUES(id_value(open.id), integer_value(span->ts), integer_value(dur),
                    integer_value(dur - open.children_dur),
                    text_value(stack_name(&trace->stacks, stack)),
                    text_value(stack_category(&trace->stacks, stack)), id_value(writer->track),
                    integer_value((int64_t)BUFFER_COUNT(OpenSlice, &writer->open)),
                    id_value(parent ? parent->id : 0), id_value(span->node),
                    integer_value(span->unfinished), text_value(buffer_text(&writer->json))),
             error);
}

static bool write_slices(Writer *writer) {
  const Scope *scope = &writer->events.scope;
  writer->last_slice_id = scope->trace->indexes[EVENTS_SLICES].event_count;
  bool ok = true;
  for (writer->track = 1; ok && writer->track <= scope->trace->track_count; writer->track++) {
    ok = !scope_includes(&scope->tracks, writer->track) ||
         event_export_replay_slices(&writer->events, writer->track, OMIT_NOTHING,
                                    (SpanVisitor){open_slice, close_slice, writer});
  }
  return ok;
}

static int64_t column(const Writer *writer, int number) {
  return event_column(&writer->scan, number, writer->error);
}

static int64_t owner(const Writer *writer) { return writer->scan.block->info->owner; }

static StackMapping mapping_of(const Writer *writer, int64_t stack) {
  return stack_mapping(&writer->events.mappings[OMIT_NOTHING], stack);
}

static bool write_counter(Writer *writer) {
  return !scope_includes(&writer->events.scope.tracks, owner(writer)) ||
         inserter_add(&writer->tables, "counters",
                      VALUES(id_value(event_id(&writer->scan)),
                             integer_value(column(writer, COUNTER_TS)), id_value(owner(writer)),
                             number_from_columns(column(writer, COUNTER_VALUE),
                                                 column(writer, COUNTER_IS_REAL))),
                      writer->error);
}

static bool write_sample(Writer *writer) {
  const Scope *scope = &writer->events.scope;
  StackMapping mapping = mapping_of(writer, column(writer, SAMPLE_STACK));
  int64_t metric = column(writer, SAMPLE_METRIC);
  if (!scope_includes(&scope->threads, owner(writer)) || !mapping.is_kept ||
      (scope->selection->metric.size && metric != scope->metric.id)) {
    return true;
  }
  return args_of_details(scope->trace, column(writer, SAMPLE_LABELS), &writer->json,
                         writer->error) &&
         inserter_add(
             &writer->tables, "samples",
             VALUES(
                 id_value(event_id(&writer->scan)), time_value(column(writer, SAMPLE_TS)),
                 id_value(owner(writer)), id_value(mapping.node), id_value(metric),
                 number_from_columns(column(writer, SAMPLE_VALUE), column(writer, SAMPLE_IS_REAL)),
                 text_value(writer->json.size ? buffer_text(&writer->json) : TEXT("{}"))),
             writer->error);
}

// A free is selected if its allocation is.
static bool write_allocation(Writer *writer) {
  const Scope *scope = &writer->events.scope;
  StackMapping mapping = mapping_of(writer, column(writer, ALLOCATION_STACK));
  int64_t origin = column(writer, ALLOCATION_ORIGIN);
  StackMapping origin_mapping = mapping_of(writer, saturating_subtract(origin, 1));
  int64_t heap = column(writer, ALLOCATION_HEAP);
  int64_t thread = origin ? column(writer, ALLOCATION_ORIGIN_THREAD) : owner(writer);
  if (!scope_includes(&scope->threads, thread) || !scope_includes(&scope->heaps, heap) ||
      !(origin ? origin_mapping : mapping).is_kept) {
    return true;
  }
  if (origin && !origin_mapping.node &&
      !inserter_add(&writer->tables, "_frees_without_origin_stack",
                    VALUES(id_value(event_id(&writer->scan))), writer->error)) {
    return false;
  }
  return inserter_add(
      &writer->tables, "allocations",
      VALUES(id_value(event_id(&writer->scan)), time_value(column(writer, ALLOCATION_TS)),
             id_value(owner(writer)), id_value(mapping.node),
             integer_value(column(writer, ALLOCATION_BYTES)),
             id_value(column(writer, ALLOCATION_ADDRESS)),
             text_value(trace_heap_name(scope->trace, heap)), id_value(origin_mapping.node)),
      writer->error);
}

static bool write_flow(Writer *writer) {
  return inserter_add(&writer->tables, "flows",
                      VALUES(id_value(event_id(&writer->scan)), id_value(column(writer, FLOW_OUT)),
                             id_value(column(writer, FLOW_IN))),
                      writer->error);
}

static bool write_events(Writer *writer, EventKind kind, bool (*write)(Writer *writer)) {
  const Scope *scope = &writer->events.scope;
  EventFilter filter = ALL_EVENTS;
  if (kind != EVENTS_FLOWS) {
    filter.key = (Bounds){scope->selection->start, saturating_subtract(scope->selection->end, 1)};
  }
  bool ok = event_scan_start(&writer->scan, scope->trace, kind, filter, writer->error);
  while (ok && writer->scan.block) {
    ok = write(writer) &&
         (writer->scan.row || progress_update(scope->progress, 0, writer->error)) &&
         !error_occurred(writer->error) && event_scan_next(&writer->scan, writer->error);
  }
  return ok;
}

// Totals of 0 are not stored, so a thread that frees all it allocates is found by its frees. Those
// outside the selection count too.
static bool write_threads_with_live_bytes(Writer *writer) {
  static const char TABLE[] = "_threads_with_live_bytes";
  static const char WITH_TOTALS[] = "SELECT DISTINCT thread_id FROM stack_totals WHERE metric_id IN"
                                    " (SELECT id FROM metrics WHERE name = 'live_bytes')";
  Trace *trace = writer->events.scope.trace;
  Error *error = writer->error;
  EventScan *scan = &writer->scan;
  bool ok = inserter_copy(&writer->tables, TABLE, trace->db, WITH_TOTALS, error) &&
            event_scan_start(scan, trace, EVENTS_ALLOCATIONS, ALL_EVENTS, error);
  for (int64_t found = 0; ok && scan->block;) {
    if (owner(writer) != found && column(writer, ALLOCATION_BYTES) < 0) {
      found = owner(writer);
      inserter_add(&writer->tables, TABLE, VALUES(id_value(found)), error);
    }
    ok = !error_occurred(error) &&
         (owner(writer) == found ? event_scan_next_block : event_scan_next)(scan, error);
  }
  return ok;
}

static bool note_data(Writer *writer) {
  static const char HAS_DATA[] =
      "SELECT EXISTS (SELECT 1 FROM slices UNION ALL SELECT 1 FROM counters UNION ALL"
      " SELECT 1 FROM samples UNION ALL SELECT 1 FROM allocations UNION ALL"
      " SELECT 1 FROM function_totals)";
  int64_t has_data;
  if (!db_get_integer(writer->tables.db, HAS_DATA, &has_data, writer->error)) return false;
  if (has_data) output_note_data(writer->events.export->output);
  return true;
}

static bool build(Writer *writer, const char *path) {
  static const char BEGIN[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN";
  static const char END[] = "DELETE FROM flows WHERE slice_out NOT IN (SELECT id FROM slices)"
                            " OR slice_in NOT IN (SELECT id FROM slices); COMMIT";
  Error *error = writer->error;
  sqlite3 *db = writer->tables.db = db_open(path, SQLITE_OPEN_READWRITE, error);
  bool ok = db && db_exec(db, BEGIN, error) && create_empty_tables(writer) && copy_tables(writer) &&
            event_export_mappings(&writer->events, OMIT_NOTHING) && write_stacks(writer) &&
            write_slices(writer) && write_events(writer, EVENTS_COUNTERS, write_counter) &&
            write_events(writer, EVENTS_SAMPLES, write_sample) &&
            write_events(writer, EVENTS_ALLOCATIONS, write_allocation) &&
            write_events(writer, EVENTS_FLOWS, write_flow) &&
            write_threads_with_live_bytes(writer) && sqlite_create_views(db, error) &&
            db_exec(db, END, error) && note_data(writer);
  inserter_free(&writer->tables);
  sqlite3_close(db);
  return ok;
}

bool export_sqlite(const Export *export) {
  Writer writer = {.error = export->error};
  Path path = path_format("%s/export-XXXXXX", export->scratch_directory);
  int fd = mkostemp(path.text, O_CLOEXEC);
  if (fd < 0)
    return FAIL_ERRNO(export->error, "cannot create a file in %s", export->scratch_directory);
  bool ok = event_export_open(&writer.events, export, "sqlite");
  writer.events.tree.items.keeps_addresses = true;
  ok = ok &&
       (!selection_filters_frames(export->analysis->selection) ||
        scope_check_stacks(&writer.events.scope, export->error)) &&
       build(&writer, path.text);
  unlink(path.text);
  bool is_refused = export->refuses_empty && export->output->awaits_data;
  ok = ok &&
       (is_refused || output_copy_file(export->output, fd, lseek(fd, 0, SEEK_END), export->error));
  close(fd);
  event_scan_stop(&writer.scan);
  BUFFERS_FREE(&writer.open, &writer.json);
  event_export_free(&writer.events);
  return ok;
}
