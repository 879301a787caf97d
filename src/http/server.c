#include "http/server.h"

#include <stdio.h>
#include <stdlib.h>

#include "http/guard.h"
#include "http/listener.h"
#include "http/routes.h"
#include "http/upload.h"

enum { LARGEST_BODY = 4 << 20, CONNECTION_MEMORY = 512 << 10, IDLE_SECONDS = 300 };

typedef bool (*Handler)(Request *request, Error *error);

static const struct {
  const char *method;
  const char *pattern;  // * stands for a trace's id
  Handler answer;
  Handler prepare;  // may be NULL
} ROUTES[] = {
    {"GET", "/api/v1/traces", route_list_traces, NULL},
    {"POST", "/api/v1/traces", route_submit_trace, route_prepare_submission},
    {"GET", "/api/v1/traces/*", route_get_trace, NULL},
    {"PATCH", "/api/v1/traces/*", route_rename_trace, NULL},
    {"DELETE", "/api/v1/traces/*", route_delete_trace, NULL},
    {"GET", "/api/v1/traces/*/query", route_query, NULL},
    {"POST", "/api/v1/traces/*/query", route_query, NULL},
    {"GET", "/api/v1/traces/*/tracks", route_tracks, NULL},
    {"GET", "/api/v1/traces/*/slices", route_slices, NULL},
    {"GET", "/api/v1/traces/*/counters", route_counters, NULL},
    {"GET", "/api/v1/traces/*/samples", route_samples, NULL},
    {"GET", "/api/v1/traces/*/overview", route_overview, NULL},
    {"GET", "/api/v1/traces/*/search", route_search, NULL},
    {"GET", "/api/v1/traces/*/top", route_top, NULL},
    {"GET", "/api/v1/traces/*/flamegraph", route_flame_graph, NULL},
    {"GET", "/api/v1/traces/*/memory", route_memory, NULL},
    {"GET", "/api/v1/traces/*/export", route_export, NULL},
    {"POST", "/api/v1/merges", route_merge, NULL},
    {"GET", "/api/v1/presets", route_presets, NULL},
    {"GET", "/api/v1/info", route_info, NULL},
};

struct Server {
  Service service;
  Listener listener;
  struct MHD_Daemon *daemon;
};

// A request on its way through libmicrohttpd's callbacks.
typedef struct {
  Request request;
  Handler answer;
  Error failure;
  char allowed_methods[64];
} Exchange;

static bool match_path(const char *pattern, Request *request) {
  const char *path = request->path;
  for (; *pattern; pattern++) {
    if (*pattern == '*') {
      size_t size = strcspn(path, "/");
      if (!size) return false;
      snprintf(request->trace_id, sizeof request->trace_id, "%.*s", (int)size, path);
      path += size;
    } else if (*path++ != *pattern) {
      return false;
    }
  }
  return !*path;
}

static void allow_method(Exchange *exchange, const char *method) {
  size_t size = strlen(exchange->allowed_methods);
  snprintf(exchange->allowed_methods + size, sizeof exchange->allowed_methods - size, "%s%s",
           size ? ", " : "", method);
}

// Finds the route, before the body arrives.
static bool admit(Exchange *exchange, const char *method, Error *error) {
  Request *request = &exchange->request;
  bool is_api = text_starts_with(text_of(request->path), TEXT("/api/"));
  if (!guard_check(request, is_api, error)) return false;
  if (!strcmp(method, "HEAD")) method = "GET";
  if (!is_api) {
    exchange->answer = route_page;
    if (!strcmp(method, "GET")) return true;
    allow_method(exchange, "GET");
  }
  for (size_t i = 0; i < COUNT_OF(ROUTES); i++) {
    if (!match_path(ROUTES[i].pattern, request)) continue;
    if (!strcmp(method, ROUTES[i].method)) {
      exchange->answer = ROUTES[i].answer;
      return !ROUTES[i].prepare || ROUTES[i].prepare(request, error);
    }
    allow_method(exchange, ROUTES[i].method);
  }
  if (!*exchange->allowed_methods) return FAIL(error, ERROR_NOT_FOUND, "there is no such route");
  return FAIL(error, ERROR_METHOD, "this route takes %s", exchange->allowed_methods);
}

static bool check_body_size(uint64_t size, Error *error) {
  return size <= LARGEST_BODY ||
         FAIL(error, ERROR_TOO_LARGE, "the body is over %d MiB", LARGEST_BODY >> 20);
}

static bool check_announced_size(const Request *request, Error *error) {
  int64_t size = 0;
  text_to_int64(text_of(request_header(request, "Content-Length")), &size);
  return request->upload || check_body_size((uint64_t)size, error);
}

static bool receive(Request *request, Text bytes, Error *error) {
  if (request->upload) return upload_write(request->upload, bytes, error);
  return check_body_size(request->body.size + bytes.size, error) &&
         (buffer_add(&request->body, bytes) || FAIL_MEMORY(error));
}

static enum MHD_Result send_answer(Exchange *exchange) {
  Request *request = &exchange->request;
  upload_destroy(request->upload);
  request->upload = NULL;
  if (error_occurred(&exchange->failure)) reply_error(request, &exchange->failure);
  if (!request->response) return MHD_NO;
  if (exchange->failure.code == ERROR_METHOD) {
    MHD_add_response_header(request->response, "Allow", exchange->allowed_methods);
  }
  return MHD_queue_response(request->connection, request->status, request->response);
}

// Called for the headers, for each piece of the body, and once more at its end.
static enum MHD_Result on_request(void *service, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *data, size_t *size, void **state) {
  (void)version;
  Exchange *exchange = *state;
  if (!exchange) {
    if (!(*state = exchange = allocate(sizeof *exchange, &(Error){0}))) return MHD_NO;
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    exchange->request =
        (Request){.service = service, .connection = connection, .socket = socket, .path = path};
    bool admitted = admit(exchange, method, &exchange->failure) &&
                    check_announced_size(&exchange->request, &exchange->failure);
    return admitted ? MHD_YES : send_answer(exchange);
  }
  // No answer can be queued in the middle of a body, so after a failure the rest is discarded.
  Error *error = &exchange->failure;
  if (*size) {
    if (!error_occurred(error)) receive(&exchange->request, (Text){data, *size}, error);
    *size = 0;
    return MHD_YES;
  }
  if (!error_occurred(error)) exchange->answer(&exchange->request, error);
  return send_answer(exchange);
}

static void on_request_end(void *service, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode reason) {
  (void)service, (void)connection, (void)reason;
  Exchange *exchange = *state;
  if (!exchange) return;
  Request *request = &exchange->request;
  if (request->response) MHD_destroy_response(request->response);
  download_destroy(request->download);
  selection_free(&request->selection);
  trace_pool_give_back(request->service->traces, request->base_entry.id, request->question.base);
  entry_clear(&request->base_entry);
  query_destroy(request->rows.query);
  buffer_free(&request->rows.batch);
  trace_pool_give_back(request->service->traces, request->entry.id, request->trace);
  entry_clear(&request->entry);
  upload_destroy(request->upload);
  buffer_free(&request->body);
  free(exchange);
  *state = NULL;
}

static bool start_daemon(Server *server, Error *error) {
  server->service.is_loopback = server->listener.is_loopback;
  server->daemon =
      MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC,
                       0, NULL, NULL, on_request, &server->service, MHD_OPTION_LISTEN_SOCKET,
                       server->listener.fd, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL,
                       MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
                       MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
  return server->daemon || FAIL(error, ERROR_SYSTEM, "cannot start the HTTP server");
}

Server *server_start(const ServerSettings *settings, Store *store, Worker *worker, Error *error) {
  Server *server = allocate(sizeof *server, error);
  if (!server) return NULL;
  server->service = (Service){.settings = settings, .store = store, .worker = worker};
  if (guard_check_settings(settings, error) &&
      (server->service.traces = trace_pool_create(store, error)) &&
      listener_open(settings, &server->listener, error) && start_daemon(server, error)) {
    return server;
  }
  server_stop(server);
  return NULL;
}

const char *server_url(const Server *server) { return server->listener.url; }

void server_stop(Server *server) {
  if (!server) return;
  server->service.stopping = true;
  if (server->daemon) MHD_stop_daemon(server->daemon);
  trace_pool_destroy(server->service.traces);
  free(server);
}
