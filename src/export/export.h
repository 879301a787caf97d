// The export formats, each implemented in a file of its own. An exporter streams its output, keeps
// nothing once it returns, and checks the request before it writes its first byte. The caller owns
// everything that an Export points to:
//
//     Output output = {write_to_file, .context = file};
//     Export export = {&analysis, title, scratch_directory, &output, &note, error};
//     bool ok = export_run(export_format_named("pprof"), &export);
//     output_free(&output);
#ifndef TRACED_EXPORT_EXPORT_H
#define TRACED_EXPORT_EXPORT_H

#include "analysis/profile.h"
#include "export/output.h"

// The arguments of one export. All are borrowed.
typedef struct {
  const AnalysisRequest *analysis;
  const char *title;
  const char *scratch_directory;
  Output *output;
  Buffer *note;  // receives a summary for the user, such as totals, if there is one
  Error *error;
  bool prefers_totals;   // a format that can hold either events or totals gets the totals
  bool refuses_empty;    // fail instead of writing a file without data, which no reader takes
  const char *trace_id;  // NULL or empty for a sum of traces
  // If not NULL, a format of several files writes them here, instead of an archive to `output`.
  const char *directory;
} Export;

typedef struct {
  const char *name;
  const char *suffix;
  const char *media_type;
  bool is_binary;
  bool has_several_files;
  bool (*write)(const Export *export);
} ExportFormat;

#define EXPORT_FORMAT_NAMES "folded, pprof, speedscope, chrome, svg, sqlite, parquet or flamegraph"

// Returns NULL for an unknown name.
const ExportFormat *export_format_named(const char *name);

// Returns the format that all of the trace's sources were imported from. NULL if they differ, or if
// traced cannot export that format.
const ExportFormat *export_format_of(Trace *trace, Error *error);

// Writes the export under a query budget, and calls output_finish. If the exporter never calls
// output_note_data, the note says so, or with `refuses_empty` this fails with ERROR_NOT_FOUND.
bool export_run(const ExportFormat *format, const Export *export);

bool export_chrome(const Export *export);
bool export_flamegraph(const Export *export);
bool export_folded(const Export *export);
bool export_parquet(const Export *export);
bool export_pprof(const Export *export);
bool export_speedscope(const Export *export);
bool export_sqlite(const Export *export);
bool export_svg(const Export *export);

#endif
