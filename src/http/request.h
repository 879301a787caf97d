// One HTTP request, and helpers that read its headers, parameters and body. exchange.c owns the
// Request and frees all that a handler leaves in it, once the reply has been sent.
#ifndef TRACED_HTTP_REQUEST_H
#define TRACED_HTTP_REQUEST_H

#include <microhttpd.h>
#include <netinet/in.h>

#include "analysis/request.h"
#include "export/export.h"
#include "http/perfetto_session.h"
#include "http/service.h"
#include "sql/query.h"

typedef struct Upload Upload;
typedef struct Download Download;

// A query whose rows are still being sent.
typedef struct {
  Query *query;
  RowFormat format;
  Buffer batch;
} QueryStream;

typedef struct {
  Service *service;
  struct MHD_Connection *connection;
  int socket;
  char address[INET6_ADDRSTRLEN];  // the client's
  Identity identity;
  bool has_wrong_token;              // or cookie
  bool is_head;                      // the method is HEAD
  const char *path;                  // without the server's prefix
  char trace_id[NAME_CAPACITY + 8];  // from the path, for catalog_find
  Buffer body;
  Upload *upload;  // if set, the body goes here instead of into `body`
  Entry entry;     // after request_find_entry
  Trace *trace;    // after request_open_trace
  QueryStream rows;

  PerfettoSession *perfetto;  // the connection's
  bool keeps_connection;      // because its end would lose the session

  // See request_take_turn.
  double heavy_from;  // in monotonic_seconds()
  atomic_bool is_heavy;
  Turn turn;

  // After request_prepare_analysis.
  Entry base_entry;
  Selection selection;
  Progress progress;
  AnalysisRequest analysis;
  Download *download;

  unsigned status;
  struct MHD_Response *response;
} Request;

// NULL if absent.
const char *request_header(const Request *request, const char *name);

// NULL if absent or empty.
const char *request_parameter(const Request *request, const char *name);

// Leaves `value` alone if the parameter is absent.
bool request_integer(const Request *request, const char *name, int64_t lowest, int64_t highest,
                     int64_t *value, Error *error);

// Appends the int64_t ids that the parameter joins by commas, if it is present.
bool request_ids(const Request *request, const char *name, Buffer *ids, Error *error);

// Content-Length, or 0.
int64_t request_announced_size(const Request *request);

bool request_has_body(const Request *request);

// The request's place in the service's set of connections, or NULL if it was refused one.
Connection *request_connection(const Request *request);

// The body as an object for input/json/small_json.h. Returns NO_TEXT without an error if it is not
// one.
Text request_json(Request *request, Error *error);

// Adds the value of every `tag` parameter to `tags`.
bool request_tags(const Request *request, Tags *tags, Error *error);

// Reads the parameters tag, name, since, until and last. Like any other, an empty one counts as
// absent. The selector borrows from the request.
bool request_selector(const Request *request, Selector *selector, Error *error);

// Returns false once the client has disconnected or the server is stopping. Its signature is that
// of Progress.report.
bool request_is_wanted(void *request, double done);

// Like request_is_wanted, for work that may be heavy. A request is heavy once it has taken
// LIGHT_SECONDS. From then on this lowers the thread's priority, and waits while it has no slot.
bool request_take_turn(void *request, double done);

static inline Progress request_progress(Request *request) {
  return (Progress){.report = request_take_turn, .context = request};
}

// Starts the time for which the request counts as light.
void request_begin_work(Request *request);

// Who the client is to the import queue.
Path request_submitter(const Request *request);

// For opening traces. One that has to be rebuilt first goes through the import queue.
ImportOptions request_import_options(Request *request);

// Sets `entry` to the trace that the path names.
bool request_find_entry(Request *request, Error *error);

// Sets `entry` and `trace`, unless they are set.
bool request_open_trace(Request *request, Error *error);

// Opens the trace and its base, and sets `analysis` from the parameters that are selection options
// for `use`. Any other parameter except `format` is refused, because a misspelt filter would
// silently change the result.
bool request_prepare_analysis(Request *request, unsigned use, Error *error);

// The two halves of request_prepare_analysis, for routes without a trace in their path. `others`
// ends with NULL, and names the parameters that are accepted besides the selection options.
bool request_read_selection(Request *request, unsigned use, const char *const *others,
                            Error *error);
// `compared` is as for catalog_find_base.
bool request_open_base(Request *request, const char *compared, Error *error);

// The body, or else the `sql` parameter.
Text request_sql(const Request *request);

// Reads the `format` parameter of an export. Returns NULL if there is no such format.
const ExportFormat *request_export_format(const Request *request, Error *error);

// Reads the `format` parameter, which is JSON by default, and sets `type` to its media type.
bool request_row_format(const Request *request, RowFormat *format, const char **type, Error *error);

// The same for SQL, whose rows may also be Parquet.
bool request_query_format(const Request *request, RowFormat *format, const char **type,
                          Error *error);

#define JSON_TYPE "application/json"

#endif
