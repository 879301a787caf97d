#include "http/download.h"
#include "http/routes/routes.h"

static bool write_export(Request *request, Output *output, Error *error) {
  Buffer note = {0};
  Export export = {&request->analysis,
                   request->entry.name,
                   store_work_directory(request->service->store),
                   output,
                   &note,
                   .error = error,
                   .trace_id = request->entry.id.text};
  int64_t refuses_empty = 0;
  bool ok = request_integer(request, "refuse_empty", 0, 1, &refuses_empty, error);
  export.refuses_empty = refuses_empty;
  ok = ok && export_run(request_export_format(request, error), &export);
  buffer_free(&note);
  return ok;
}

// Adds the time since the trace's start, as on the page's ruler, but exactly: "12.0345ms".
static void add_time(const Trace *trace, int64_t ts, Buffer *name) {
  enum { NS_PER_MS = 1000000 };
  int64_t ns = saturating_subtract(
      min_int64(max_int64(ts, trace->start_ts), saturating_add(trace->end_ts, 1)), trace->start_ts);
  Path digits =
      path_format("%lld.%06lld", (long long)(ns / NS_PER_MS), (long long)(ns % NS_PER_MS));
  Text time = text_of(digits.text);
  while (time.data[time.size - 1] == '0') time.size--;
  time.size -= time.data[time.size - 1] == '.';
  buffer_printf(name, "%.*sms", (int)time.size, time.data);
}

static Text stem(const char *name) { return (Text){name, strcspn(name, ".")}; }

// Such as "job-live_bytes-peak-10ms-to-12.5ms-vs-nightly".
static bool name_file(const Request *request, Buffer *name, Error *error) {
  const Selection *selection = &request->selection;
  const Trace *trace = request->analysis.trace;
  Text metric = profile_metric_name(selection);
  buffer_add(name, stem(request->entry.name));
  if (metric.size && buffer_add_char(name, '-')) buffer_add(name, metric);
  if (selection->at_peak) buffer_add(name, TEXT("-peak"));
  if (selection->at != NO_TIME && buffer_add(name, TEXT("-at-")))
    add_time(trace, selection->at, name);
  if (selection_has_range(selection)) {
    buffer_add_char(name, '-');
    add_time(trace, selection->start, name);
    buffer_add(name, TEXT("-to-"));
    add_time(trace, selection->end, name);
  }
  if (request->analysis.base && buffer_add(name, TEXT("-vs-")))
    buffer_add(name, stem(request->base_entry.name));
  return buffer_check(name, error);
}

bool route_export(Request *request, Error *error) {
  const ExportFormat *format = request_export_format(request, error);
  if (!format || !request_prepare_analysis(request, FOR_EXPORT, error)) return false;
  flame_cache_drop_large(request->service->flames);
  Buffer name = {0};
  bool ok = name_file(request, &name, error) &&
            download_start(request, format->media_type, write_export, error) &&
            reply_as_file(request, buffer_text(&name), format->suffix, error);
  buffer_free(&name);
  return ok;
}
