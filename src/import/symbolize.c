#include "import/symbolize.h"

#include <stdio.h>
#include <unistd.h>

#include "merge/symbolizer.h"
#include "store/tracefile/missing_symbols.h"

// Sets `about_symbols` to those of `all` that are. Returns the first kind that occurred, or else
// WARNING_KIND_COUNT.
static WarningKind select_warnings(Warnings *all, Warnings *about_symbols) {
  WarningKind first = WARNING_KIND_COUNT;
  for (WarningKind kind = WARNING_KIND_COUNT; kind-- > 0;) {
    WarningTally tally = warnings_tally(all, kind);
    if (!tally.count || !warning_is_about_symbols(text_of(warning_name(kind)))) continue;
    warnings_add_tally(about_symbols, kind, tally);
    first = kind;
  }
  return first;
}

static bool write_copy(const char *path, const char *name, Symbols *symbols, Warnings *warnings,
                       const char *output, Progress *progress, Error *error) {
  Merge merge = {.symbols = symbols};
  bool ok = merge_add(&merge, path, name, false, error) &&
            merge_write(&merge, warnings, output, progress, error);
  merge_free(&merge);
  return ok;
}

static bool fail_nothing_found(const Trace *trace, Warnings *warnings, Error *error) {
  MissingSymbols missing;
  bool ok = missing_symbols_find(&missing, trace, error);
  size_t count = BUFFER_COUNT(BareModule, &missing.modules);
  if (ok && !count) {
    error_set(error, ERROR_BAD_INPUT, "%s",
              mapping_table_count(&missing.mappings)
                  ? "every frame that has an address has its symbol already"
                  : "the trace has no addresses to look up");
  } else if (ok) {
    Mapping first = mapping_table_get(&missing.mappings,
                                      BUFFER_ITEMS(BareModule, &missing.modules)->mapping_id);
    WarningKind cause = select_warnings(warnings, &(Warnings)WARNINGS_INIT);
    Path build = path_format(" (build id %.*s)", (int)min_size(first.build_id.size, 64),
                             first.build_id.size ? first.build_id.data : "");
    error_set(error, ERROR_BAD_INPUT, "no symbols were found for %.*s%s%s%s%s",
              (int)min_size(first.file.size, 160), first.file.data,
              first.build_id.size ? build.text : "", count > 1 ? " or any other module" : "",
              cause < WARNING_KIND_COUNT ? ": " : "",
              cause < WARNING_KIND_COUNT ? warning_message(cause) : "");
  }
  missing_symbols_free(&missing);
  return false;
}

bool symbolize_stored(const char *path, const char *name, const Conversion *conversion,
                      Error *error) {
  Warnings warnings = WARNINGS_INIT;
  Symbols *symbols =
      symbols_create((SymbolRequest){conversion->bundle, conversion->is_upload,
                                     conversion->space.directory, conversion->progress, &warnings},
                     error);
  Trace *trace = symbols ? trace_open(path, error) : NULL;
  bool ok = trace && (symbolizer_would_help(symbols, trace, error) ||
                      (!error_occurred(error) && fail_nothing_found(trace, &warnings, error)));
  trace_close(trace);
  ok = ok &&
       write_copy(path, name, symbols, &warnings, conversion->output, conversion->progress, error);
  symbols_destroy(symbols);
  return ok;
}

bool symbolize_converted(Symbols *symbols, Warnings *warnings, const Conversion *conversion,
                         Error *error) {
  Trace *trace = trace_open(conversion->output, error);
  bool helps = trace && symbolizer_would_help(symbols, trace, error);
  trace_close(trace);
  if (error_occurred(error)) return false;
  Warnings added = WARNINGS_INIT;
  if (select_warnings(warnings, &added) == WARNING_KIND_COUNT && !helps) return true;
  Path copy = path_format("%s.symbolized", conversion->output);
  Progress progress = progress_within(conversion->progress);
  bool ok = write_copy(conversion->output, NULL, symbols, &added, copy.text, &progress, error) &&
            (rename(copy.text, conversion->output) == 0 ||
             FAIL_ERRNO(error, "cannot rename %s", copy.text));
  if (!ok) unlink(copy.text);
  return ok;
}
