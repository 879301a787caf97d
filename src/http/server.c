#include "http/server.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "http/exchange.h"
#include "http/guard.h"
#include "http/listener.h"
#include "http/tls.h"

enum { CONNECTION_MEMORY = 512 << 10, MAX_PREFIX_LENGTH = 200 };

struct Server {
  Service service;
  Listener listener;
  TlsFiles tls;
  Path url;
  struct MHD_Daemon *daemon;
};

// The prefix goes into headers unescaped, so only plain characters are allowed.
static bool read_prefix(const char *setting, Path *prefix, Error *error) {
  static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
  size_t size = strlen(setting);
  if (*setting != '/' || strspn(setting, PLAIN) != size || strstr(setting, "//") ||
      size > MAX_PREFIX_LENGTH) {
    return FAIL(error, ERROR_USAGE, "--path-prefix needs a plain path, such as /traced");
  }
  *prefix = path_format("%.*s", (int)size - (setting[size - 1] == '/'), setting);
  return true;
}

static bool set_up_service(Service *service, Error *error) {
  const ServerSettings *settings = service->settings;
  if (settings->token_file && settings->no_auth) {
    return FAIL(error, ERROR_USAGE, "--token-file and --no-auth contradict each other");
  }
  return guard_check_settings(settings, error) &&
         read_prefix(settings->path_prefix, &service->prefix, error) &&
         (!settings->token_file ||
          (service->tokens = tokens_create(settings->token_file, error))) &&
         (service->connections = connections_create(settings, error)) &&
         (service->traces = trace_pool_create(service->store, error)) &&
         (service->sql = sql_pool_create(error)) &&
         (service->slots = slots_create((size_t)settings->max_heavy_requests, error)) &&
         (service->flames = flame_cache_create(error)) &&
         (service->statistics = statistics_create(error)) &&
         (!settings->fleet.url ||
          (service->backlog = backlog_start(&settings->fleet, service->store, error)));
}

static int64_t measure_children(void *service) {
  return sql_pool_memory(((Service *)service)->sql);
}

// Open traces go last, because light requests need them to stay fast.
static bool drop_cache(void *context) {
  const Service *service = context;
  return flame_cache_drop_all(service->flames) || sql_pool_drop_idle(service->sql) ||
         trace_pool_drop_oldest(service->traces);
}

static void take_address(Server *server) {
  Service *service = &server->service;
  const Listener *listener = &server->listener;
  bool is_tls = server->tls.key.data;
  service->is_loopback = listener->is_loopback;
  snprintf(service->cookie_name, sizeof service->cookie_name, "traced-%d", listener->port);
  server->url =
      path_format(strchr(listener->host, ':') ? "%s://[%s]:%d%s/" : "%s://%s:%d%s/",
                  is_tls ? "https" : "http", listener->host, listener->port, service->prefix.text);
  if (service->tokens && !is_tls && !service->is_loopback) {
    log_line("warning: without --tls-cert, tokens and traces cross the network unencrypted");
  }
}

static bool start_daemon(Server *server, Error *error) {
  Service *service = &server->service;
  const ServerSettings *settings = service->settings;
  struct MHD_OptionItem tls[] = {
      {MHD_OPTION_HTTPS_MEM_CERT, 0, server->tls.certificate.data},
      {MHD_OPTION_HTTPS_MEM_KEY, 0, server->tls.key.data},
      {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
      {MHD_OPTION_END, 0, NULL},
  };
  unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
  if (server->tls.key.data) {
    flags |= MHD_USE_TLS;
  } else {
    tls[0].option = MHD_OPTION_END;
  }
  unsigned idle_seconds = (unsigned)fmin(ceil(settings->idle_timeout), INT_MAX);
  // clang-format off
  server->daemon = MHD_start_daemon(flags, 0, NULL, NULL, exchange_continue, service,
      MHD_OPTION_LISTEN_SOCKET, server->listener.fd,
      MHD_OPTION_NOTIFY_COMPLETED, exchange_end, service,
      MHD_OPTION_NOTIFY_CONNECTION, exchange_note_connection, service,
      MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX,  // connections.h has the limit
      MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
      MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
      MHD_OPTION_ARRAY, tls,
      MHD_OPTION_END);
  // clang-format on
  return server->daemon || FAIL(error, ERROR_SYSTEM, "cannot start the HTTP server");
}

Server *server_start(const ServerSettings *settings, int socket, Store *store, Worker *worker,
                     Quota *quota, Error *error) {
  Server *server = allocate(sizeof *server, error);
  if (!server) return NULL;
  server->service = (Service){settings, .store = store, .worker = worker, .quota = quota};
  if (set_up_service(&server->service, error) && tls_files_load(settings, &server->tls, error) &&
      listener_open(settings, socket, &server->listener, error)) {
    take_address(server);
    memory_pool_set_hooks((MemoryHooks){measure_children, drop_cache, .context = &server->service});
    if (start_daemon(server, error)) return server;
  }
  server_stop(server);
  return NULL;
}

const char *server_url(const Server *server) { return server->url.text; }

void server_sweep(Server *server) {
  const Service *service = &server->service;
  connections_sweep(service->connections);
  sql_pool_sweep(service->sql);
  trace_pool_sweep(service->traces);
  flame_cache_drop_expired(service->flames);
  memory_pool_tidy();
}

void server_stop(Server *server) {
  if (!server) return;
  server->service.stopping = true;
  if (server->daemon) MHD_stop_daemon(server->daemon);
  backlog_stop(server->service.backlog);
  memory_pool_set_hooks((MemoryHooks){0});
  slots_destroy(server->service.slots);
  statistics_destroy(server->service.statistics);
  flame_cache_destroy(server->service.flames);
  sql_pool_destroy(server->service.sql);
  trace_pool_destroy(server->service.traces);
  connections_destroy(server->service.connections);
  tokens_destroy(server->service.tokens);
  tls_files_free(&server->tls);
  free(server);
}
