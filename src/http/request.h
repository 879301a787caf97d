// One HTTP request, and what it asks for. The server owns it, from its headers to its end.
#ifndef TRACED_HTTP_REQUEST_H
#define TRACED_HTTP_REQUEST_H

#include <microhttpd.h>
#include <netinet/in.h>

#include "analysis/request.h"
#include "http/service.h"
#include "sql/query.h"

typedef struct Upload Upload;
typedef struct Download Download;

// A query whose rows are still being sent.
typedef struct {
  Query *query;
  RowFormat format;
  Buffer batch;
  size_t sent;  // of the batch
  bool is_broken;
} QueryStream;

typedef struct {
  Service *service;
  struct MHD_Connection *connection;
  int socket;
  char address[INET6_ADDRSTRLEN];  // the client's
  Identity identity;
  const char *path;   // without the server's prefix
  char trace_id[32];  // as the path has it, perhaps "latest"
  Buffer body;
  Upload *upload;  // takes the body instead, if set
  Entry entry;     // after request_find_entry
  Trace *trace;    // after request_open_trace
  QueryStream rows;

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

// Content-Length, or 0.
int64_t request_announced_size(const Request *request);

// The body as an object for store/small_json.h. Returns NO_TEXT without an error if it is not one.
Text request_json(Request *request, Error *error);

// Adds every `tag` parameter.
bool request_tags(const Request *request, Tags *tags, Error *error);

// False once the client has left or the server is stopping. It fits Progress.report.
bool request_is_wanted(void *request, double done);

bool request_find_entry(Request *request, Error *error);
bool request_open_trace(Request *request, Error *error);

// Sets `analysis` from the trace, its base and the parameters that are options for `use`. Any other
// parameter but `format` is refused, since a misspelt filter would change the answer unnoticed.
bool request_prepare_analysis(Request *request, unsigned use, Error *error);

// `format`, which is JSON by default, and its media type.
bool request_row_format(const Request *request, RowFormat *format, const char **type, Error *error);

#define JSON_TYPE "application/json"

#endif
