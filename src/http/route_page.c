#include "base/assets.h"
#include "http/routes.h"

static const char *content_type(const char *path) {
  static const char *const TYPES[][2] = {
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".svg", "image/svg+xml"},
  };
  const char *extension = strrchr(path, '.');
  for (size_t i = 0; extension && i < COUNT_OF(TYPES); i++) {
    if (!strcmp(extension, TYPES[i][0])) return TYPES[i][1];
  }
  return "application/octet-stream";
}

bool route_page(Request *request, Error *error) {
  Path path = path_format("www%s", strcmp(request->path, "/") ? request->path : "/index.html");
  Text file = asset_find(path.text);
  if (!file.data) return FAIL(error, ERROR_NOT_FOUND, "there is no such page");
  return reply(
      request, MHD_HTTP_OK, content_type(path.text),
      MHD_create_response_from_buffer(file.size, (void *)file.data, MHD_RESPMEM_PERSISTENT), error);
}

bool route_info(Request *request, Error *error) {
  bool has_editor = asset_find("www/codemirror/lib/codemirror.js").data;
  return reply_json(request, MHD_HTTP_OK,
                    json_pack("{s:s, s:b}", "version", PACKAGE_VERSION, "codemirror", has_editor),
                    error);
}
