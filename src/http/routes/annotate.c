// The route for source text with its costs. docs/source.md describes the reply.
#include "export/annotation_rows.h"
#include "http/routes/routes.h"

bool route_annotate(Request *request, Error *error) {
  static const char *const OTHERS[] = {"format", "unguarded", "whole_files", NULL};
  AnnotationOutput output = {0};
  const char *type;
  int64_t has_whole_files = 0;
  if (!request_row_format(request, &output.format, &type, error) ||
      !request_integer(request, "whole_files", 0, 1, &has_whole_files, error) ||
      !request_read_selection(request, FOR_ANNOTATION, OTHERS, error) ||
      !request_open_trace(request, error)) {
    return false;
  }
  request->analysis.trace = request->trace;
  output.has_whole_files = has_whole_files;
  // The daemon works for others, so it never opens a path that a trace names.
  SourcePlaces places = {&request->service->settings->code_paths, .opens_recorded_paths = false};
  Annotation annotation;
  Buffer body = {0};
  flame_cache_drop_large(request->service->flames);
  bool ok = annotation_build(&annotation, &request->analysis, &places, error) &&
            annotation_write(&annotation, &output, &body, error) &&
            reply_buffer(request, MHD_HTTP_OK, type, &body, error);
  buffer_free(&body);
  annotation_free(&annotation);
  return ok;
}
