#include "export/export.h"

static const ExportFormat FORMATS[] = {
    {"folded", ".folded", "text/plain; charset=utf-8", false, .write = export_folded},
    {"pprof", ".pb.gz", "application/gzip", true, .write = export_pprof},
    {"speedscope", ".speedscope.json", "application/json", false, .write = export_speedscope},
    {"chrome", ".json", "application/json", false, .write = export_chrome},
    {"svg", ".svg", "image/svg+xml", false, .write = export_svg},
    {"sqlite", ".sqlite", "application/vnd.sqlite3", true, .write = export_sqlite},
    {"parquet", ".parquet.tar", "application/x-tar", true, .has_several_files = true,
     .write = export_parquet},
    {"flamegraph", ".folded", "text/plain; charset=utf-8", false, .write = export_flamegraph},
};

const ExportFormat *export_format_named(const char *name) {
  for (size_t i = 0; name && i < COUNT_OF(FORMATS); i++) {
    if (!strcmp(name, FORMATS[i].name)) return &FORMATS[i];
  }
  return NULL;
}

const ExportFormat *export_format_of(Trace *trace, Error *error) {
  sqlite3_stmt *row =
      db_prepare(trace->db, "SELECT group_concat(DISTINCT format) FROM sources", NO_VALUES, error);
  const ExportFormat *format =
      db_step(row, error) ? export_format_named(db_column_text(row, 0).data) : NULL;
  sqlite3_finalize(row);
  return format;
}

static bool report_empty(const Export *export) {
  const AnalysisRequest *analysis = export->analysis;
  Unmatched unmatched = {0};
  if (export->refuses_empty && !unmatched_find(&unmatched, analysis, export->error)) return false;
  const char *reason = unmatched.selects_nothing ? unmatched.message
                       : analysis->base ? "the selection is empty, or the same as in the base"
                       : selection_has_range(analysis->selection)
                           ? "the selection is empty in this time range"
                           : "the selection is empty";
  if (export->refuses_empty)
    return FAIL(export->error, ERROR_NOT_FOUND, "nothing to export: %s", reason);
  buffer_printf(export->note, "%sthe file holds no data: %s", export->note->size ? "; " : "",
                reason);
  return true;
}

bool export_run(const ExportFormat *format, const Export *export) {
  Budget budget;
  budget_begin(&budget, BUDGET_QUERY);
  budget_admit(export->analysis->progress);
  export->output->awaits_data = true;
  bool ok = format->write(export) && (!export->output->awaits_data || report_empty(export)) &&
            buffer_check(export->note, export->error) && budget_check(export->error) &&
            output_finish(export->output, export->error);
  return budget_end(&budget, export->error) && ok;
}
