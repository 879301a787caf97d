#include "http/exchange.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "http/download.h"
#include "http/guard.h"
#include "http/hang_up.h"
#include "http/listener.h"
#include "http/reply.h"
#include "http/router.h"
#include "http/upload.h"

enum { MAX_BODY_SIZE = 4 << 20, SECONDS_FOR_EXCESS_CONNECTION = 2 };

typedef struct {
  Request request;
  const Route *route;  // NULL if there is none
  Methods allowed;     // for the Allow header
  Error failure;
  bool is_body_unread;
  uint64_t received;
  double start;
  char summary[256];  // method and path, for the log; parameters may hold SQL or a token
} Exchange;

void exchange_note_connection(void *context, struct MHD_Connection *connection, void **excess,
                              enum MHD_ConnectionNotificationCode event) {
  Service *service = context;
  int64_t limit = service->settings->max_connections;
  if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
    if (!*excess) service->connections--;
  } else if (!limit || service->connections < limit) {
    service->connections++;  // no race: only the listening thread increments
  } else {
    *excess = service;
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT,
                              (unsigned)SECONDS_FOR_EXCESS_CONNECTION);
  }
}

static bool is_excess_connection(const Request *request) {
  return MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
             ->socket_context != NULL;
}

static bool check_body_size(uint64_t size, Error *error) {
  return size <= MAX_BODY_SIZE ||
         FAIL(error, ERROR_TOO_LARGE, "the body is over %d MiB", MAX_BODY_SIZE >> 20);
}

// Runs every check that does not need the body.
static bool admit(Exchange *exchange, const char *method, Error *error) {
  Request *request = &exchange->request;
  if (is_excess_connection(request)) {
    return FAIL(error, ERROR_BUSY,
                "the server is at its limit of %lld connections; try again later, or raise "
                "--max-connections",
                (long long)request->service->settings->max_connections);
  }
  Error lookup = {0};
  const Route *route = exchange->route = router_find(request, method, &exchange->allowed, &lookup);
  return guard_check(request, !route_is_page(route), error) &&
         (route || FAIL_WITH(error, &lookup)) && guard_authorize(request, route->needed, error) &&
         (!route->prepare || route->prepare(request, error)) &&
         (request->upload || check_body_size((uint64_t)request_announced_size(request), error));
}

static bool receive(Request *request, Text bytes, Error *error) {
  if (request->upload) return upload_write(request->upload, bytes, error);
  return check_body_size(request->body.size + bytes.size, error) &&
         (buffer_add(&request->body, bytes) || FAIL_MEMORY(error));
}

static void drop_upload(Request *request) {
  upload_destroy(request->upload);
  request->upload = NULL;
}

// Frees what others may be waiting for, which need not wait until the client has read the reply.
static void end_work(Request *request) {
  slots_leave(request->service->slots, &request->turn);
  query_destroy(request->rows.query);
  request->rows.query = NULL;
}

static enum MHD_Result send_answer(Exchange *exchange) {
  Request *request = &exchange->request;
  Error *failure = &exchange->failure;
  drop_upload(request);
  const char *base = request->base_entry.id.text;
  if (*base && request->response) reply_header(request, "Traced-Base", base, failure);
  if (error_occurred(failure)) reply_error(request, failure);
  if (failure->code == ERROR_METHOD)
    reply_header(request, "Allow", exchange->allowed.text, failure);
  // This thread may have lost its priority for good, and the connection's next request may be
  // light.
  if (request->is_heavy) reply_header(request, "Connection", "close", &(Error){0});
  if (!request->response) return MHD_NO;
  return MHD_queue_response(request->connection, request->status, request->response);
}

static Exchange *begin(Service *service, struct MHD_Connection *connection, const char *path,
                       const char *method) {
  Exchange *exchange = allocate(sizeof *exchange, &(Error){0});
  if (!exchange) return NULL;
  int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  exchange->request = (Request){service, connection, socket, .path = path};
  describe_address(
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr,
      exchange->request.address);
  exchange->start = monotonic_seconds();
  snprintf(exchange->summary, sizeof exchange->summary, "%.16s %.200s", method, path);
  // The log puts the summary in double quotes.
  for (char *quote = exchange->summary; (quote = strchr(quote, '"'));) *quote = '\'';
  return exchange;
}

enum MHD_Result exchange_continue(void *service, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *data, size_t *size, void **state) {
  (void)version;
  bool is_first = !*state;
  if (is_first && !(*state = begin(service, connection, path, method))) return MHD_NO;
  Exchange *exchange = *state;
  Request *request = &exchange->request;
  Error *error = &exchange->failure;
  if (is_first) {
    if (admit(exchange, method, error)) return MHD_YES;
    exchange->is_body_unread =
        request_announced_size(request) || request_header(request, "Transfer-Encoding");
    return send_answer(exchange);  // replying this early also closes the connection
  }
  if (!*size) {
    request_begin_work(request);
    exchange->route->answer(request, error);
    if (!request->download) end_work(request);
    return send_answer(exchange);
  }
  Text bytes = {data, *size};
  exchange->received += *size;
  *size = 0;
  if (receive(request, bytes, error)) return MHD_YES;
  drop_upload(request);
  hang_up_with_error(request, error);
  exchange->is_body_unread = true;
  return MHD_NO;
}

static const char *describe_outcome(const Exchange *exchange,
                                    enum MHD_RequestTerminationCode reason) {
  const Error *failure = &exchange->failure;
  // Only these messages are logged, because the others may quote SQL or parameters.
  bool is_for_operator = error_status(failure) >= MHD_HTTP_INTERNAL_SERVER_ERROR ||
                         failure->code == ERROR_BUSY || failure->code == ERROR_TOO_LARGE;
  if (error_occurred(failure)) {
    return is_for_operator ? failure->message : error_code_name(failure->code);
  }
  if (reason == MHD_REQUEST_TERMINATED_TIMEOUT_REACHED)
    return "the client was idle past --idle-timeout";
  return reason == MHD_REQUEST_TERMINATED_COMPLETED_OK ? "" : "broken off";
}

static void record(const Exchange *exchange, enum MHD_RequestTerminationCode reason) {
  const Request *request = &exchange->request;
  const Service *service = request->service;
  double seconds = monotonic_seconds() - exchange->start;
  statistics_add(service->statistics, exchange->route ? exchange->route->pattern : "none",
                 request->status, seconds, exchange->received);
  if (!service->settings->logs_requests && request->status < MHD_HTTP_INTERNAL_SERVER_ERROR) return;
  const char *outcome = describe_outcome(exchange, reason);
  log_line("%s %s \"%s\" %u %llu %.3f%s%s", request->address,
           *request->identity.name ? request->identity.name : "-", exchange->summary,
           request->status, (unsigned long long)exchange->received, seconds, *outcome ? " " : "",
           outcome);
}

static void free_request(Request *request) {
  TracePool *traces = request->service->traces;
  if (request->response) MHD_destroy_response(request->response);
  download_destroy(request->download);
  selection_free(&request->selection);
  trace_pool_give_back(traces, request->base_entry.id, request->analysis.base);
  entry_clear(&request->base_entry);
  end_work(request);
  buffer_free(&request->rows.batch);
  trace_pool_give_back(traces, request->entry.id, request->trace);
  entry_clear(&request->entry);
  drop_upload(request);
  buffer_free(&request->body);
}

void exchange_end(void *service, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode reason) {
  (void)service, (void)connection;
  Exchange *exchange = *state;
  if (!exchange) return;
  free_request(&exchange->request);
  record(exchange, reason);
  memory_pool_tidy();
  if (exchange->is_body_unread) hang_up_drain(&exchange->request);
  free(exchange);
  *state = NULL;
}
