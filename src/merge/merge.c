#include "merge/merge.h"

#include <stdio.h>
#include <unistd.h>

#include "builder/dictionary_tables.h"
#include "merge/merge_part.h"
#include "merge/ranks.h"

typedef struct {
  uint32_t path;  // both are ids in `strings`
  uint32_t name;
  bool is_temporary;
} Part;

// Interns a string together with its NUL. Returns 0 for NULL.
static uint32_t keep_string(Merge *merge, const char *string, Error *error) {
  return string ? interner_add(&merge->strings, (Text){string, strlen(string) + 1}, error) : 0;
}

static const char *kept_string(const Merge *merge, uint32_t id) {
  return interner_key(&merge->strings, id).data;
}

static size_t part_count(const Merge *merge) { return BUFFER_COUNT(Part, &merge->parts); }

static Part *part_at(const Merge *merge, size_t index) {
  return BUFFER_ITEMS(Part, &merge->parts) + index;
}

bool merge_add(Merge *merge, const char *path, const char *name, bool is_temporary, Error *error) {
  Part part = {keep_string(merge, path, error), keep_string(merge, name, error), is_temporary};
  if (!error_occurred(error) && (BUFFER_PUSH(&merge->parts, part) || FAIL_MEMORY(error)))
    return true;
  if (is_temporary) unlink(path);
  return false;
}

void merge_withdraw(Merge *merge, const char *path) {
  uint32_t id = interner_find(&merge->strings, (Text){path, strlen(path) + 1});
  size_t kept = 0;
  for (size_t i = 0; i < part_count(merge); i++)
    if (part_at(merge, i)->path != id) *part_at(merge, kept++) = *part_at(merge, i);
  merge->parts.size = kept * sizeof(Part);
}

bool merge_skip(Merge *merge, const char *name, const Error *reason, Error *error) {
  uint32_t id =
      keep_string(merge, path_format("%.1000s was skipped: %s", name, reason->message).text, error);
  return id && (BUFFER_PUSH(&merge->skipped, id) || FAIL_MEMORY(error));
}

static void release_part(const Merge *merge, Part *part) {
  if (part->is_temporary) unlink(kept_string(merge, part->path));
  part->is_temporary = false;
}

// Facts about all parts that are needed before the first is copied.
typedef struct {
  int64_t clock_base;
  Metrics metrics;
  Interner unit_clashes;
  RankOrder ranks;
} Prescan;

// The ranks of a part with several sources count as a directory of their own.
static bool prescan_ranks(Prescan *prescan, const Merge *merge, uint32_t index, sqlite3 *db,
                          Error *error) {
  static const char RANKS[] =
      "SELECT " SOURCE_RANK " AS rank, iif((SELECT count(*) FROM sources) > 1, ?1 || '/', "
      "coalesce(?2, name)) FROM sources WHERE rank IS NOT NULL";
  Value name = string_value(kept_string(merge, part_at(merge, index)->name));
  Value path = string_value(kept_string(merge, part_at(merge, index)->path));
  sqlite3_stmt *rows = db_prepare(db, RANKS, VALUES(path, name), error);
  while (db_step(rows, error)) {
    rank_order_add(&prescan->ranks, index, sqlite3_column_int64(rows, 0), db_column_text(rows, 1),
                   error);
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

static bool prescan_part(Prescan *prescan, const Merge *merge, uint32_t index, Error *error) {
  static const char FACTS[] = "SELECT NULL, NULL, min(clock_base) FROM sources UNION ALL SELECT "
                              "name, unit, NULL FROM metrics";
  Trace *trace = trace_open(kept_string(merge, part_at(merge, index)->path), error);
  sqlite3_stmt *rows = trace ? db_prepare(trace->db, FACTS, NO_VALUES, error) : NULL;
  while (db_step(rows, error)) {
    Value base = db_column(rows, 2);
    if (base.type == VALUE_INTEGER)
      prescan->clock_base = min_int64(prescan->clock_base, base.integer);
    Text unit = db_column_text(rows, 1);
    Text name = metric_base_name(db_column_text(rows, 0), unit);
    MetricId metric = name.data ? metrics_add(&prescan->metrics, name, unit, error) : 0;
    if (metric && metric != interner_find(&prescan->metrics.names, name)) {
      interner_add(&prescan->unit_clashes, name, error);
    }
  }
  sqlite3_finalize(rows);
  bool ok =
      trace && !error_occurred(error) && prescan_ranks(prescan, merge, index, trace->db, error);
  trace_close(trace);
  return ok;
}

static bool copy_parts(Merge *merge, const uint32_t *order, MergeTarget *target, Progress *progress,
                       Error *error) {
  size_t count = part_count(merge);
  double start = progress->stage_end;
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++) {
    Part *part = part_at(merge, order[i]);
    progress_begin_stage(progress, start + (1 - start) * (double)(i + 1) / (double)count);
    Trace *trace = trace_open(kept_string(merge, part->path), error);
    ok = trace &&
         merge_part(target, trace, text_of(kept_string(merge, part->name)), progress, error);
    if (!ok) merge->failed_part = order[i] + 1;
    trace_close(trace);
    release_part(merge, part);
  }
  return ok;
}

static bool finish_file(const Merge *merge, MergeTarget *target, Warnings *warnings, Error *error) {
  TraceWriter *writer = target->writer;
  for (uint32_t id = 1; id <= interner_count(&target->heaps); id++) {
    StoredRow row =
        STORED_ROW(heaps, .id = id_value(id), .name = text_value(interner_key(&target->heaps, id)));
    trace_writer_insert(writer, row, error);
  }
  for (size_t i = 0; i < BUFFER_COUNT(uint32_t, &merge->skipped); i++) {
    const char *message = kept_string(merge, BUFFER_ITEMS(uint32_t, &merge->skipped)[i]);
    StoredRow row = STORED_ROW(warnings, .kind = string_value(warning_name(WARNING_SKIPPED_FILE)),
                               .count = integer_value(1), .first_offset = integer_value(0),
                               .message = string_value(message));
    trace_writer_insert(writer, row, error);
  }
  dictionary_seal(&target->dictionary);
  return (!warnings || trace_writer_add_warnings(writer, warnings, 0, error)) &&
         dictionary_write(&target->dictionary, writer, error) &&
         metrics_write(&target->metrics, writer, error) && !error_occurred(error) &&
         trace_writer_finish(writer, target->first_ts, target->last_ts, error);
}

bool merge_write(Merge *merge, Warnings *warnings, const char *output, Progress *progress,
                 Error *error) {
  if (!part_count(merge)) {
    return merge->skipped.size ? FAIL(error, ERROR_BAD_INPUT, "it holds no trace: %s",
                                      kept_string(merge, *BUFFER_ITEMS(uint32_t, &merge->skipped)))
                               : FAIL(error, ERROR_BAD_INPUT, "it holds no files");
  }
  Prescan prescan = {.clock_base = INT64_MAX};
  bool ok = true;
  for (uint32_t i = 0; ok && i < part_count(merge); i++) {
    ok = prescan_part(&prescan, merge, i, error);
    if (!ok) merge->failed_part = i + 1;
  }
  Buffer order = {0};
  ok = ok && rank_order_sort(&prescan.ranks, part_count(merge), &order, error);
  MergeTarget target = {ok ? trace_writer_create(output, error) : NULL,
                        prescan.clock_base,
                        &prescan.unit_clashes,
                        merge->omitted_events,
                        merge->symbols,
                        .first_ts = INT64_MAX,
                        .last_ts = INT64_MIN};
  ok = target.writer &&
       copy_parts(merge, BUFFER_ITEMS(uint32_t, &order), &target, progress, error) &&
       finish_file(merge, &target, warnings, error);
  trace_writer_destroy(target.writer);
  dictionary_free(&target.dictionary);
  metrics_free(&target.metrics);
  interner_free(&target.heaps);
  source_names_free(&target.source_names);
  metrics_free(&prescan.metrics);
  interner_free(&prescan.unit_clashes);
  rank_order_free(&prescan.ranks);
  buffer_free(&order);
  return ok;
}

bool merge_adopt_only_part(Merge *merge, Warnings *warnings, const char *output) {
  for (WarningKind kind = 0; warnings && kind < WARNING_KIND_COUNT; kind++)
    if (warnings_tally(warnings, kind).count) return false;
  return part_count(merge) == 1 && !merge->skipped.size && part_at(merge, 0)->is_temporary &&
         rename(kept_string(merge, part_at(merge, 0)->path), output) == 0;
}

void merge_free(Merge *merge) {
  for (size_t i = 0; i < part_count(merge); i++) release_part(merge, part_at(merge, i));
  interner_free(&merge->strings);
  BUFFERS_FREE(&merge->parts, &merge->skipped);
}
