#include "http/download.h"
#include "http/routes/routes.h"

static bool write_export(Request *request, Output *output, Error *error) {
  Buffer note = {0};
  Export export = {&request->analysis,
                   request->entry.name,
                   store_work_directory(request->service->store),
                   output,
                   &note,
                   .error = error};
  bool ok = export_run(request_export_format(request, error), &export);
  buffer_free(&note);
  return ok;
}

bool route_export(Request *request, Error *error) {
  const ExportFormat *format = request_export_format(request, error);
  if (!format || !request_prepare_analysis(request, FOR_EXPORT, error)) return false;
  flame_cache_drop_large(request->service->flames);
  const char *name = request->entry.name;
  return download_start(request, format->media_type, write_export, error) &&
         reply_as_file(request, (Text){name, strcspn(name, ".")}, format->suffix, error);
}
