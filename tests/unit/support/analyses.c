#include "support/analyses.h"

#include "analysis/top.h"
#include "base/json_writer.h"
#include "export/export.h"
#include "merge/merge.h"

const AnalysisRequest *try_analysis_of(Trace *trace, Trace *base, const char *options,
                                       Error *error) {
  static Selection selection;
  static Progress progress;
  static AnalysisRequest analysis;
  selection_free(&selection);
  selection = WHOLE_TRACE;
  for (size_t size; *options; options += size + (options[size] == ' ')) {
    size = strcspn(options, " ");
    Text name = {options, strcspn(options, "= ")};
    Text value = name.size < size ? text_between(options + name.size + 1, options + size) : NO_TEXT;
    if (size && !selection_set(&selection, name, value, error)) return NULL;
  }
  analysis = (AnalysisRequest){trace, base, &selection, &progress};
  return &analysis;
}

const AnalysisRequest *analysis_of(Trace *trace, Trace *base, const char *options) {
  Error error = {0};
  const AnalysisRequest *analysis = try_analysis_of(trace, base, options, &error);
  if (!analysis) ck_abort_msg("%s", error.message);
  return analysis;
}

const char *top_of(Trace *trace, const char *options) { return changes_of(trace, NULL, options); }

const char *changes_of(Trace *trace, Trace *base, const char *options) {
  enum { NAME, SELF = 2, TOTAL };
  Error error = {0};
  Top top = {0};
  Buffer *out = new_buffer();
  const AnalysisRequest *analysis =
      try_analysis_of(trace, base, format("limit=0 %s", options), &error);
  bool ok = analysis && top_build(&top, analysis, &error);
  for (size_t i = 0; ok && i < top_row_count(&top); i++) {
    Value cells[MAX_TOP_COLUMNS];
    top_row(&top, i, cells);
    if (i) buffer_add(out, TEXT(", "));
    buffer_add(out, cells[NAME].text);
    for (int column = SELF; column <= TOTAL; column++) {
      buffer_add_char(out, ' ');
      JsonWriter number = json_writer(out);
      json_put_value(&number, NULL, cells[column]);
    }
  }
  top_free(&top);
  buffer_pad(out);
  return ok ? out->data : format("%s", error.message);
}

static bool collect(void *out, Text bytes, Error *error) {
  return buffer_add(out, bytes) || FAIL_MEMORY(error);
}

Text try_export(const AnalysisRequest *analysis, const char *format_name, Error *error) {
  Buffer *out = new_buffer();
  Output output = {collect, .context = out};
  Export export = {analysis,     "test",         scratch_directory(),  &output,
                   new_buffer(), .error = error, .refuses_empty = true};
  bool ok = analysis && export_run(export_format_named(format_name), &export) && buffer_pad(out);
  output_free(&output);
  return ok ? buffer_text(out) : NO_TEXT;
}

Text exported(Trace *trace, const char *format_name, const char *options) {
  Error error = {0};
  Text bytes = try_export(analysis_of(trace, NULL, options), format_name, &error);
  if (!bytes.data) ck_abort_msg("%s %s: %s", format_name, options, error.message);
  return bytes;
}

const char *stacks_of(Trace *trace, const char *options) {
  Error error = {0};
  Text lines = try_export(try_analysis_of(trace, NULL, options, &error), "folded", &error);
  if (!lines.data) return format("%s", error.message);
  Buffer *out = new_buffer();
  for (size_t i = 0; i + 1 < lines.size; i++) {
    buffer_add(out, lines.data[i] == '\n' ? TEXT(", ") : (Text){lines.data + i, 1});
  }
  buffer_pad(out);
  return out->data;
}

Trace *merge_of(Trace *const *parts, size_t count) {
  Error error = {0};
  Merge merge = {0};
  const char *path = new_path();
  for (size_t i = 0; i < count; i++) {
    merge_add(&merge, parts[i]->path.text, format("part%zu", i), false, &error);
  }
  merge_write(&merge, NULL, path, &(Progress){0}, &error);
  merge_free(&merge);
  ASSERT_OK(&error);
  Trace *trace = open_trace(path);
  trace_verify(trace, &error);
  ASSERT_OK(&error);
  return trace;
}

Trace *example_trace(void) { return import(read_source_file("examples/pytorch-training.json.gz")); }
