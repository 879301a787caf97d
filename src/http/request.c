#include "http/request.h"

#include <inttypes.h>
#include <poll.h>
#include <xxhash.h>

#include "base/priority.h"
#include "input/json/small_json.h"

const char *request_header(const Request *request, const char *name) {
  return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *request_parameter(const Request *request, const char *name) {
  const char *value = MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
  return value && *value ? value : NULL;
}

bool request_integer(const Request *request, const char *name, int64_t lowest, int64_t highest,
                     int64_t *value, Error *error) {
  const char *text = request_parameter(request, name);
  if (!text || (text_to_int64(text_of(text), value) && *value >= lowest && *value <= highest)) {
    return true;
  }
  return FAIL(error, ERROR_USAGE, "%s must be an integer from %" PRId64 " to %" PRId64, name,
              lowest, highest);
}

bool request_ids(const Request *request, const char *name, Buffer *ids, Error *error) {
  for (const char *list = request_parameter(request, name), *end; list;
       list = *end ? end + 1 : NULL) {
    end = list + strcspn(list, ",");
    int64_t id;
    if (!text_to_int64(text_between(list, end), &id)) {
      return FAIL(error, ERROR_USAGE, "%s must be an id, or several joined by commas", name);
    }
    BUFFER_PUSH(ids, id);
  }
  return buffer_check(ids, error);
}

int64_t request_announced_size(const Request *request) {
  const char *length = request_header(request, "Content-Length");
  int64_t size;
  return !length ? 0 : text_to_int64(text_of(length), &size) ? size : INT64_MAX;
}

bool request_has_body(const Request *request) {
  return request_announced_size(request) || request_header(request, "Transfer-Encoding");
}

Connection *request_connection(const Request *request) {
  return MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
      ->socket_context;
}

Text request_json(Request *request, Error *error) {
  bool is_padded = buffer_pad(&request->body) || FAIL_MEMORY(error);
  return is_padded ? small_json_parse(buffer_text(&request->body)) : NO_TEXT;
}

typedef struct {
  Tags *tags;
  Error *error;
} TagReader;

static enum MHD_Result read_tag(void *context, enum MHD_ValueKind kind, const char *key,
                                size_t key_size, const char *value, size_t value_size) {
  (void)kind;
  const TagReader *reader = context;
  return !text_equal((Text){key, key_size}, TEXT("tag")) ||
                 tags_add_list(reader->tags, (Text){value, value_size}, reader->error)
             ? MHD_YES
             : MHD_NO;
}

bool request_tags(const Request *request, Tags *tags, Error *error) {
  MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, read_tag,
                              &(TagReader){tags, error});
  return !error_occurred(error);
}

bool request_selector(const Request *request, Selector *selector, Error *error) {
  static const char *const KEYS[] = {"name", "since", "until", "last"};
  *selector = (Selector){0};
  for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
    const char *value = request_parameter(request, KEYS[i]);
    if (value && !selector_set(selector, KEYS[i], value, error)) return false;
  }
  return request_tags(request, &selector->tags, error);
}

bool request_is_wanted(void *context, double done) {
  (void)done;
  // libmicrohttpd does not look at the socket while a handler runs.
  const Request *request = context;
  struct pollfd socket = {.fd = request->socket, .events = POLLRDHUP};
  return !request->service->stopping && poll(&socket, 1, 0) <= 0;
}

void request_begin_work(Request *request) {
  const char *key = request->identity.key.text;
  request->heavy_from = monotonic_seconds() + LIGHT_SECONDS;
  // As for imports, a client is an address and a token.
  request->turn.client = XXH3_64bits_withSeed(
      key, strlen(key), XXH3_64bits(request->address, strlen(request->address)));
}

bool request_take_turn(void *context, double done) {
  Request *request = context;
  Slots *slots = request->service->slots;
  // A client that has only closed its sending half looks as if it had left, so light work finishes.
  if (monotonic_seconds() < request->heavy_from) return !request->service->stopping;
  request->is_heavy = true;
  priority_lower(0);
  if (memory_pool_is_awaited()) {
    slots_pause(slots, &request->turn);
    return request_is_wanted(request, done);
  }
  while (request_is_wanted(request, done)) {
    if (slots_work(slots, &request->turn)) return true;
  }
  slots_pause(slots, &request->turn);
  return false;
}

Path request_submitter(const Request *request) {
  return path_format("%s %s", request->address, request->identity.key.text);
}

static bool rebuild_in_queue(void *context, const Entry *entry, Error *error) {
  Request *request = context;
  return worker_rebuild(request->service->worker, entry, request_submitter(request).text,
                        &(Progress){.report = request_is_wanted, .context = request}, error);
}

ImportOptions request_import_options(Request *request) {
  return (ImportOptions){.jobs = worker_job_count(request->service->worker),
                         request_take_turn,
                         request,
                         rebuild_in_queue};
}

bool request_find_entry(Request *request, Error *error) {
  return catalog_find(store_catalog(request->service->store), request->trace_id, &request->entry,
                      error);
}

bool request_open_trace(Request *request, Error *error) {
  if (request->trace) return true;
  return request_find_entry(request, error) &&
         (request->trace = trace_pool_take(request->service->traces, &request->entry,
                                           request_import_options(request), error));
}

typedef struct {
  Selection *selection;
  unsigned use;
  const char *const *others;
  Error *error;
} OptionReader;

static enum MHD_Result read_option(void *context, enum MHD_ValueKind kind, const char *key,
                                   size_t key_size, const char *value, size_t value_size) {
  (void)kind;
  const OptionReader *reader = context;
  Text name = {key, key_size};
  const SelectionOption *option = selection_option(name);
  const char *const *other = reader->others;
  while (*other && !text_equal(name, text_of(*other))) other++;
  if (!key_size || *other) {
    // A script's unset variable must not turn the gate off.
    if (!value_size && text_equal(name, TEXT("fail_above")))
      error_set(reader->error, ERROR_USAGE, "fail_above needs a value");
  } else if (!option || !(option->uses & reader->use)) {
    error_set(reader->error, ERROR_USAGE, "this route has no parameter '%.100s'", key);
  } else if (value_size || !option->takes_value) {  // a form sends its empty fields too
    selection_set(reader->selection, name, (Text){value, value_size}, reader->error);
  }
  return error_occurred(reader->error) ? MHD_NO : MHD_YES;
}

bool request_read_selection(Request *request, unsigned use, const char *const *others,
                            Error *error) {
  request->selection = WHOLE_TRACE;
  request->progress = request_progress(request);
  request->analysis.selection = &request->selection;
  request->analysis.progress = &request->progress;
  MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, read_option,
                              &(OptionReader){&request->selection, use, others, error});
  return !error_occurred(error);
}

bool request_open_base(Request *request, const char *compared, Error *error) {
  const Service *service = request->service;
  const char *base = request_parameter(request, "base");
  return !base || request->analysis.base ||
         (catalog_find_base(store_catalog(service->store), base, compared, &request->base_entry,
                            error) &&
          (request->analysis.base = trace_pool_take(service->traces, &request->base_entry,
                                                    request_import_options(request), error)));
}

bool request_prepare_analysis(Request *request, unsigned use, Error *error) {
  static const char *const OTHERS[] = {"base", "format", NULL};
  static const char *const OTHERS_OF_TOP[] = {"base",       "format",    "unguarded",
                                              "fail_above", "min_share", NULL};
  static const char *const OTHERS_OF_EXPORT[] = {"base", "format", "refuse_empty", NULL};
  const char *const *others = use == FOR_TOP      ? OTHERS_OF_TOP
                              : use == FOR_EXPORT ? OTHERS_OF_EXPORT
                                                  : OTHERS;
  if (!request_read_selection(request, use, others, error) || !request_open_trace(request, error))
    return false;
  request->analysis.trace = request->trace;
  return request_open_base(request, request->entry.id.text, error);
}

Text request_sql(const Request *request) {
  const Buffer *body = &request->body;
  return body->size ? buffer_text(body) : text_of(request_parameter(request, "sql"));
}

const ExportFormat *request_export_format(const Request *request, Error *error) {
  const ExportFormat *format = export_format_named(request_parameter(request, "format"));
  if (!format) error_set(error, ERROR_USAGE, "format must be " EXPORT_FORMAT_NAMES);
  return format;
}

static bool read_row_format(const Request *request, bool is_query, RowFormat *format,
                            const char **type, Error *error) {
  static const char *const TYPES[] = {[ROWS_TABLE] = "text/plain; charset=utf-8",
                                      [ROWS_CSV] = "text/csv; charset=utf-8",
                                      [ROWS_JSON] = JSON_TYPE,
                                      [ROWS_MARKDOWN] = "text/markdown; charset=utf-8",
                                      [ROWS_PARQUET] = "application/vnd.apache.parquet"};
  const char *name = request_parameter(request, "format");
  if (!row_format_named(name ? name : "json", format) || (*format == ROWS_PARQUET && !is_query)) {
    return FAIL(error, ERROR_USAGE, "format must be %s",
                is_query ? QUERY_FORMAT_NAMES : ROW_FORMAT_NAMES);
  }
  *type = TYPES[*format];
  int64_t is_unguarded = 0;
  if (!request_integer(request, "unguarded", 0, 1, &is_unguarded, error)) return false;
  if (is_unguarded && *format == ROWS_CSV) *format = ROWS_UNGUARDED_CSV;
  return true;
}

bool request_row_format(const Request *request, RowFormat *format, const char **type,
                        Error *error) {
  return read_row_format(request, false, format, type, error);
}

bool request_query_format(const Request *request, RowFormat *format, const char **type,
                          Error *error) {
  return read_row_format(request, true, format, type, error);
}
