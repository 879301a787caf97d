#include "http/router.h"

#include <stdio.h>

#include "http/routes/routes.h"

// A test checks that docs/openapi.json agrees with this table.
static const Route ROUTES[] = {
    {"GET", "/api/v1/traces", ACCESS_READ, route_list_traces, NULL},
    {"POST", "/api/v1/traces", ACCESS_WRITE, route_submit_trace, route_prepare_submission},
    {"GET", "/api/v1/traces/*", ACCESS_READ, route_get_trace, NULL},
    {"PATCH", "/api/v1/traces/*", ACCESS_WRITE, route_rename_trace, NULL},
    {"DELETE", "/api/v1/traces/*", ACCESS_WRITE, route_delete_trace, NULL},
    {"GET", "/api/v1/traces/*/original", ACCESS_READ, route_original, NULL},
    {"POST", "/api/v1/traces/*/symbolize", ACCESS_WRITE, route_symbolize,
     route_prepare_symbolizing},
    {"GET", "/api/v1/traces/*/query", ACCESS_READ, route_query, NULL},
    {"POST", "/api/v1/traces/*/query", ACCESS_READ, route_query, NULL},
    {"GET", "/api/v1/traces/*/tracks", ACCESS_READ, route_tracks, NULL},
    {"GET", "/api/v1/traces/*/slices", ACCESS_READ, route_slices, NULL},
    {"GET", "/api/v1/traces/*/counters", ACCESS_READ, route_counters, NULL},
    {"GET", "/api/v1/traces/*/samples", ACCESS_READ, route_samples, NULL},
    {"GET", "/api/v1/traces/*/overview", ACCESS_READ, route_overview, NULL},
    {"GET", "/api/v1/traces/*/search", ACCESS_READ, route_search, NULL},
    {"GET", "/api/v1/traces/*/top", ACCESS_READ, route_top, NULL},
    {"GET", "/api/v1/traces/*/annotate", ACCESS_READ, route_annotate, NULL},
    {"GET", "/api/v1/traces/*/flamegraph", ACCESS_READ, route_flame_graph, NULL},
    {"GET", "/api/v1/traces/*/memory", ACCESS_READ, route_memory, NULL},
    {"GET", "/api/v1/traces/*/export", ACCESS_READ, route_export, NULL},
    {"GET", "/api/v1/query", ACCESS_READ, route_query_each, NULL},
    {"POST", "/api/v1/query", ACCESS_READ, route_query_each, NULL},
    {"GET", "/api/v1/top", ACCESS_READ, route_top_of_many, NULL},
    {"GET", "/api/v1/flamegraph", ACCESS_READ, route_flame_graph_together, NULL},
    {"GET", "/api/v1/export", ACCESS_READ, route_export_together, NULL},
    {"GET", "/api/v1/published", ACCESS_READ, route_list_published, NULL},
    {"DELETE", "/api/v1/published/*", ACCESS_WRITE, route_delete_published, NULL},
    {"POST", "/api/v1/merges", ACCESS_WRITE, route_merge, NULL},
    {"GET", "/api/v1/presets", ACCESS_READ, route_presets, NULL},
    {"GET", "/api/v1/info", ACCESS_READ, route_info, NULL},
    {"GET", "/api/v1/session", ACCESS_NONE, route_get_session, NULL},
    {"POST", "/api/v1/session", ACCESS_NONE, route_sign_in, NULL},
    {"DELETE", "/api/v1/session", ACCESS_NONE, route_sign_out, NULL},
    {"GET", "/api/v1/health", ACCESS_NONE, route_health, NULL},
    {"GET", "/api/v1/openapi.json", ACCESS_NONE, route_openapi, NULL},
    {"GET", "/metrics", ACCESS_READ, route_metrics, NULL},
    // Perfetto's protocol, which docs/perfetto.md describes instead.
    {"GET", "/status", ACCESS_READ, route_perfetto_status, NULL},
    {"POST", "/status", ACCESS_READ, route_perfetto_status, NULL},
    {"POST", "/query", ACCESS_READ, route_perfetto_query, NULL},
};

static const Route PAGE = {"GET", .pattern = "page", ACCESS_NONE, route_page, NULL};

static const Route UNSUPPORTED = {"POST", .pattern = "perfetto", ACCESS_READ, route_unsupported,
                                  route_prepare_unsupported};

bool route_is_page(const Route *route) { return route == &PAGE; }

// Queries are left out, because SQL can ask for the time or a random number.
bool route_is_tagged(const Route *route) {
  static bool (*const TAGGED[])(Request *, Error *) = {
      route_tracks, route_slices, route_counters,    route_samples, route_overview,
      route_search, route_top,    route_flame_graph, route_memory,  route_export};
  for (size_t i = 0; i < COUNT_OF(TAGGED); i++) {
    if (route->answer == TAGGED[i]) return true;
  }
  return false;
}

// The prefix is optional, because a proxy may have stripped it already.
static void remove_prefix(Request *request) {
  const char *prefix = request->service->prefix.text;
  size_t size = strlen(prefix);
  if (!strncmp(request->path, prefix, size) &&
      (!request->path[size] || request->path[size] == '/')) {
    request->path += size;
  }
}

// A label, such as tag:branch=fix/typo, may hold slashes, and libmicrohttpd has already decoded
// %2F. So it runs to the end of the path, less the ending of a route.
static size_t id_length(const char *path) {
  if (!catalog_is_label(path)) return strcspn(path, "/");
  size_t size = strlen(path);
  size_t longest = 0;
  for (const Route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++) {
    const char *id = strchr(route->pattern, '*');
    size_t ending = id ? strlen(id + 1) : 0;
    if (ending > longest && ending < size && !strcmp(path + size - ending, id + 1))
      longest = ending;
  }
  return size - longest;
}

static bool match_path(const char *pattern, Request *request) {
  const char *path = request->path;
  for (; *pattern; pattern++) {
    if (*pattern == '*') {
      size_t size = id_length(path);
      if (!size) return false;
      snprintf(request->trace_id, sizeof request->trace_id, "%.*s", (int)size, path);
      path += size;
    } else if (*path++ != *pattern) {
      return false;
    }
  }
  return !*path;
}

// Also adds the route's method to `allowed`.
static bool takes_method(const Route *route, const char *method, Methods *allowed) {
  size_t size = strlen(allowed->text);
  snprintf(allowed->text + size, sizeof allowed->text - size, "%s%s", size ? ", " : "",
           route->method);
  return !strcmp(strcmp(method, "HEAD") ? method : "GET", route->method);
}

const Route *router_find(Request *request, const char *method, Methods *allowed, Error *error) {
  remove_prefix(request);
  for (const Route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++) {
    if (match_path(route->pattern, request) && takes_method(route, method, allowed)) return route;
  }
  if (perfetto_is_unsupported(request)) return &UNSUPPORTED;
  bool is_page = !*allowed->text && !text_starts_with(text_of(request->path), TEXT("/api/"));
  if (is_page && takes_method(&PAGE, method, allowed)) return &PAGE;
  if (*allowed->text) error_set(error, ERROR_METHOD, "this route takes %s", allowed->text);
  error_set(error, ERROR_NOT_FOUND, "there is no such route");
  return NULL;
}
