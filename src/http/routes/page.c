// Serves the files that are compiled into the program: the page and openapi.json.
#include "base/assets.h"
#include "http/conditional.h"
#include "http/routes/routes.h"

static const char *content_type(const char *path) {
  static const char *const TYPES[][2] = {
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".svg", "image/svg+xml"},
      {".json", JSON_TYPE},
  };
  const char *extension = strrchr(path, '.');
  for (size_t i = 0; extension && i < COUNT_OF(TYPES); i++) {
    if (!strcmp(extension, TYPES[i][0])) return TYPES[i][1];
  }
  return "application/octet-stream";
}

static bool reply_asset(Request *request, const char *path, Error *error) {
  Text file = asset_find(path);
  if (!file.data) return FAIL(error, ERROR_NOT_FOUND, "there is no such page");
  return conditional_reply_asset(request, content_type(path), file, error);
}

bool route_page(Request *request, Error *error) {
  // The page's links are relative, so a prefix needs its final slash.
  if (!*request->path) {
    return reply_buffer(request, MHD_HTTP_TEMPORARY_REDIRECT, NULL, &(Buffer){0}, error) &&
           reply_header(request, "Location", path_format("%s/", request->service->prefix.text).text,
                        error);
  }
  Path path = path_format("www%s", strcmp(request->path, "/") ? request->path : "/index.html");
  return reply_asset(request, path.text, error);
}

bool route_openapi(Request *request, Error *error) {
  return reply_asset(request, "docs/openapi.json", error);
}
