#include "http/exchange.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "http/body.h"
#include "http/conditional.h"
#include "http/download.h"
#include "http/guard.h"
#include "http/hang_up.h"
#include "http/listener.h"
#include "http/reply.h"
#include "http/router.h"
#include "http/routes/routes.h"
#include "http/upload.h"

static const double SECONDS_BETWEEN_ACCESS_CHECKS = 0.25;

// A notebook rests for long between its queries, and would lose its tables with its connection.
enum { IDLE_TIMEOUTS_OF_SESSION = 12 };

typedef struct {
  Request request;
  const Route *route;  // NULL if there is none
  Methods allowed;     // for the Allow header
  Error failure;
  Body body;
  bool is_body_unread;
  uint64_t received;
  double start;
  double access_checked;
  char summary[256];  // method and path, for the log; parameters may hold SQL or a token
} Exchange;

static int socket_of(struct MHD_Connection *connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

void exchange_note_connection(void *context, struct MHD_Connection *connection, void **state,
                              enum MHD_ConnectionNotificationCode event) {
  const Service *service = context;
  if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
    connection_remove(*state);
  } else {
    *state = connections_add(service->connections, socket_of(connection));
  }
}

// Without a token there are only small replies to be had, and those must not use up the slots.
static bool take_slot(const Request *request, bool awaits_body, Error *error) {
  return !request->identity.access ||
         connection_take_slot(request_connection(request), awaits_body, error);
}

static void allow_idleness(const Request *request, unsigned timeouts) {
  double seconds = timeouts * request->service->settings->idle_timeout;
  MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT,
                            (unsigned)fmin(ceil(seconds), INT_MAX));
}

// Runs every check that does not need the body.
static bool admit(Exchange *exchange, const char *method, Error *error) {
  Request *request = &exchange->request;
  if (!request_connection(request)) return FAIL_MEMORY(error);
  connection_set_state(request_connection(request), CONNECTION_UNSERVED);
  request->perfetto = connection_perfetto_session(request_connection(request));
  if (*request->perfetto->tables.text) allow_idleness(request, 1);
  Error lookup = {0};
  const Route *route = exchange->route = router_find(request, method, &exchange->allowed, &lookup);
  // An upload may take hours, so it holds a slot from the start. Other requests wait for their
  // body.
  return guard_check(request, !route_is_page(route), error) &&
         (route || FAIL_WITH(error, &lookup)) && guard_authorize(request, route->needed, error) &&
         (!route->prepare || (take_slot(request, true, error) && route->prepare(request, error))) &&
         body_begin(&exchange->body, request, error);
}

static bool receive(Exchange *exchange, Text bytes, Error *error) {
  Request *request = &exchange->request;
  if (monotonic_seconds() > exchange->access_checked + SECONDS_BETWEEN_ACCESS_CHECKS) {
    if (!guard_confirm(request, exchange->route->needed, error)) return false;
    exchange->access_checked = monotonic_seconds();
  }
  return body_write(&exchange->body, request, bytes, error);
}

static bool answer(Exchange *exchange, Error *error) {
  Request *request = &exchange->request;
  const Route *route = exchange->route;
  if ((exchange->received && !guard_confirm(request, route->needed, error)) ||
      !body_finish(&exchange->body, error) || !take_slot(request, false, error)) {
    return false;
  }
  request_begin_work(request);
  return route_is_tagged(route) ? conditional_answer(request, route->answer, error)
                                : route->answer(request, error);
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
  if (error_occurred(failure)) perfetto_reply_error(request, failure);
  if (failure->code == ERROR_METHOD)
    reply_header(request, "Allow", exchange->allowed.text, failure);
  // This thread may have lost its priority for good, and the connection's next request may be
  // light.
  if (request->is_heavy && !request->keeps_connection)
    reply_header(request, "Connection", "close", &(Error){0});
  if (!request->response) return MHD_NO;
  return MHD_queue_response(request->connection, request->status, request->response);
}

static Exchange *begin(Service *service, struct MHD_Connection *connection, const char *path,
                       const char *method) {
  Exchange *exchange = allocate(sizeof *exchange, &(Error){0});
  if (!exchange) return NULL;
  exchange->request = (Request){service, connection, socket_of(connection),
                                .is_head = !strcmp(method, "HEAD"), .path = path};
  describe_address(
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr,
      exchange->request.address);
  exchange->start = exchange->access_checked = monotonic_seconds();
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
    exchange->is_body_unread = request_has_body(request);
    return send_answer(exchange);  // replying this early also closes the connection
  }
  if (!*size) {
    answer(exchange, error);
    if (!request->download) end_work(request);
    return send_answer(exchange);
  }
  Text bytes = {data, *size};
  exchange->received += *size;
  *size = 0;
  if (receive(exchange, bytes, error)) return MHD_YES;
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
  body_free(&exchange->body);
  record(exchange, reason);
  if (exchange->request.keeps_connection)
    allow_idleness(&exchange->request, IDLE_TIMEOUTS_OF_SESSION);
  memory_pool_tidy();
  Connection *place = request_connection(&exchange->request);
  if (place) {
    connection_set_state(place, exchange->is_body_unread ? CONNECTION_UNSERVED : CONNECTION_IDLE);
  }
  if (exchange->is_body_unread) hang_up_drain(&exchange->request);
  free(exchange);
  *state = NULL;
}
