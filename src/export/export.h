// The formats that traced writes, each in a file of its own. A writer streams, owns nothing
// afterwards, and finds what it can fail on before its first byte.
#ifndef TRACED_EXPORT_EXPORT_H
#define TRACED_EXPORT_EXPORT_H

#include "analysis/profile.h"
#include "export/output.h"

// All borrowed.
typedef struct {
  const AnalysisRequest *analysis;
  const char *title;
  const char *scratch_directory;
  Output *output;
  Buffer *note;  // gets a sentence on what was added up, where that applies
  Error *error;
} Export;

typedef struct {
  const char *name;
  const char *suffix;
  const char *media_type;
  bool is_binary;
  bool (*write)(const Export *export);
} ExportFormat;

#define EXPORT_FORMAT_NAMES "folded, pprof, speedscope, chrome, svg or sqlite"

// NULL if there is none.
const ExportFormat *export_format_named(const char *name);

// The format that all of a trace's sources have, if traced writes it. Else NULL.
const ExportFormat *export_format_of(Trace *trace, Error *error);

// Finishes the output too.
bool export_run(const ExportFormat *format, const Export *export);

bool export_chrome(const Export *export);
bool export_folded(const Export *export);
bool export_pprof(const Export *export);
bool export_speedscope(const Export *export);
bool export_sqlite(const Export *export);
bool export_svg(const Export *export);

#endif
