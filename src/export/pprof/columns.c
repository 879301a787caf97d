#include "export/pprof/columns.h"

#include "input/json/scan.h"
#include "input/json/small_json.h"

static void set_text(Buffer *buffer, Text text) {
  buffer->size = 0;
  buffer_add(buffer, text);
}

// Gives the column the name and unit that the originals had for its metric, where the import
// recorded them. Of several units it takes the finest. Returns how many sources have a record.
static size_t restore_type(ValueColumn *column, const Originals *originals) {
  size_t count = 0;
  Buffer storage = {0};
  Buffer scratch = {0};
  for (OriginalValues rows = originals_values(originals, "sample_type"); originals_next(&rows);) {
    Text type = originals_object(&rows, &storage);
    int64_t factor = small_json_get_integer(type, "factor");
    Text metric = json_text(small_json_get(type, "metric"), &scratch);
    if (factor < 1 || !text_equal(metric, text_of(column->metric.name))) continue;
    if (count++ && factor >= column->factor) continue;
    column->factor = factor;
    set_text(&column->type, json_text(small_json_get(type, "type"), &scratch));
    set_text(&column->unit, json_text(small_json_get(type, "unit"), &scratch));
  }
  buffer_check(&scratch, originals->error);
  BUFFERS_FREE(&storage, &scratch);
  return count;
}

// The import adds its `time` after the file's own types, and records a type of that name.
static bool is_derived(Metric metric, bool follows_default, const Originals *originals) {
  if (!follows_default || strcmp(metric.name, "time") != 0) return false;
  ValueColumn column = {.metric = metric};
  bool is_original = restore_type(&column, originals);
  BUFFERS_FREE(&column.type, &column.unit);
  return !is_original;
}

static bool is_in_selected_source(Metric metric, const Originals *originals) {
  static const char SQL[] = "SELECT DISTINCT source_id FROM stack_totals JOIN threads t ON t.id ="
                            " thread_id JOIN processes p ON p.id = process_id WHERE metric_id = ?";
  const Scope *scope = &originals->scope;
  if (!selection_has(scope->selection, MATCH_SOURCE) &&
      !selection_has(scope->selection, MATCH_RANK))
    return true;
  bool found = false;
  sqlite3_stmt *rows =
      db_prepare(scope->trace->db, SQL, VALUES(integer_value(metric.id)), originals->error);
  while (!found && db_step(rows, originals->error)) {
    found = scope_includes(&scope->sources, sqlite3_column_int64(rows, 0));
  }
  sqlite3_finalize(rows);
  return found;
}

// Unless the originals give the order, the default metric comes last, as pprof expects.
static void list_metrics(ValueColumns *columns, const Originals *originals) {
  static const char SQL[] =
      "SELECT id, name, unit, is_default FROM metrics ORDER BY is_default AND NOT ?, id";
  bool follows_default = false;
  bool has_default = false;
  sqlite3_stmt *rows =
      db_prepare(originals->scope.trace->db, SQL, VALUES(integer_value(originals->are_all_pprof)),
                 originals->error);
  while (db_step(rows, originals->error)) {
    ValueColumn column = {.metric = metric_in_row(rows, 0)};
    bool is_default = sqlite3_column_int(rows, 3);
    bool is_left_out =
        originals->are_all_pprof && (is_derived(column.metric, follows_default, originals) ||
                                     !is_in_selected_source(column.metric, originals));
    follows_default |= is_default;
    if (is_left_out) continue;
    if (!has_default) columns->default_index = columns_count(columns);
    has_default |= is_default;
    BUFFER_PUSH(&columns->list, column);
  }
  sqlite3_finalize(rows);
}

// Returns pprof's own word for a metric or unit.
static Text translate(const char *word) {
  static const char *const WORDS[][2] = {
      {"alloc_bytes", "alloc_space"}, {"live_bytes", "inuse_space"}, {"ns", "nanoseconds"}};
  for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
    if (!strcmp(word, WORDS[i][0])) return text_of(WORDS[i][1]);
  }
  return text_of(word);
}

// An original unit is restored only if all values are whole numbers of it.
static bool name_column(ValueColumn *column, const Export *export, const Originals *originals) {
  const Metric *metric = &column->metric;
  size_t restored = export->analysis->base ? 0 : restore_type(column, originals);
  if (!restored || restored != originals->source_count) {
    set_text(&column->type,
             originals->are_all_pprof ? text_of(metric->name) : translate(metric->name));
    set_text(&column->unit, translate(metric->unit));
    column->factor = 1;
  }
  return buffer_check(&column->type, export->error) && buffer_check(&column->unit, export->error);
}

static bool implies_metric(const AnalysisRequest *analysis) {
  const Selection *selection = analysis->selection;
  return selection->metric.size || analysis->base || selection->at_peak || selection->at != NO_TIME;
}

bool columns_build(ValueColumns *columns, const Export *export, const Originals *originals,
                   CallTree *tree) {
  Error *error = export->error;
  if (!implies_metric(export->analysis)) list_metrics(columns, originals);
  // If none was listed, add one without a name, which stands for the selection's metric.
  buffer_zero_extend(&columns->list, sizeof(ValueColumn));
  if (!buffer_check(&columns->list, error) || error_occurred(error)) return false;
  for (size_t i = 0; i < columns_count(columns); i++) {
    ValueColumn *column = columns_at(columns, i);
    if (!profile_build(&column->profile, export->analysis, text_of(column->metric.name), tree,
                       error) ||
        !profile_check_stacks(&column->profile, error)) {
      return false;
    }
    column->metric = *profile_metric(&column->profile);
    if (!name_column(column, export, originals)) return false;
  }
  profile_summary_text(&columns_at(columns, columns->default_index)->profile, export->note);
  return !error_occurred(error);
}

bool columns_write(const ValueColumns *columns, const Originals *originals, Encoder *encoder) {
  for (size_t i = 0; i < columns_count(columns); i++) {
    const ValueColumn *column = columns_at(columns, i);
    encoder_send_type(encoder, PPROF_SAMPLE_TYPE, buffer_text(&column->type),
                      buffer_text(&column->unit));
  }
  // Originals that name no default have theirs last, and naming it would pick an earlier namesake.
  if (!originals->are_all_pprof || columns->default_index + 1 < columns_count(columns) ||
      originals_count(originals, "default_sample_type")) {
    Text type = buffer_text(&columns_at(columns, columns->default_index)->type);
    encoder_send_number(encoder, PPROF_DEFAULT_SAMPLE_TYPE, encoder_string(encoder, type));
  }
  return !error_occurred(encoder->error);
}

void columns_free(ValueColumns *columns) {
  for (size_t i = 0; i < columns_count(columns); i++) {
    ValueColumn *column = columns_at(columns, i);
    profile_free(&column->profile);
    BUFFERS_FREE(&column->type, &column->unit);
  }
  buffer_free(&columns->list);
}
