#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "http/routes/routes.h"

enum { DEFAULT_PAGE_SIZE = 100, MAX_PAGE_SIZE = 1000 };

typedef struct {
  const Store *store;
  json_t *traces;
  size_t limit;
  int64_t last_serial;
  bool has_more;
} Listing;

static bool list_entry(void *context, Entry *entry, Error *error) {
  Listing *listing = context;
  listing->has_more = json_array_size(listing->traces) == listing->limit;
  if (listing->has_more) return true;
  listing->last_serial = entry->serial;
  return json_array_append_new(listing->traces, store_describe(listing->store, entry)) == 0 ||
         FAIL_MEMORY(error);
}

bool route_list_traces(Request *request, Error *error) {
  Store *store = request->service->store;
  Tags tags = {0};
  CatalogPage page = {request_parameter(request, "search"), &tags, .limit = DEFAULT_PAGE_SIZE};
  if (!request_tags(request, &tags, error) ||
      !request_integer(request, "limit", 1, MAX_PAGE_SIZE, &page.limit, error) ||
      !request_integer(request, "cursor", 1, INT64_MAX, &page.before, error)) {
    return false;
  }
  trace_pool_sweep(request->service->traces);
  Listing listing = {store, json_array(), .limit = (size_t)page.limit++};
  if (!catalog_visit_listed(store_catalog(store), page, list_entry, &listing, error)) {
    json_decref(listing.traces);
    return false;
  }
  json_t *next =
      listing.has_more ? json_sprintf("%lld", (long long)listing.last_serial) : json_null();
  return reply_json(request, MHD_HTTP_OK,
                    json_pack("{s:o, s:o}", "traces", listing.traces, "next", next), error);
}

static bool reply_entry(Request *request, Error *error) {
  return reply_json(request, MHD_HTTP_OK, store_describe(request->service->store, &request->entry),
                    error);
}

bool route_get_trace(Request *request, Error *error) {
  return request_find_entry(request, error) && reply_entry(request, error);
}

static bool read_naming(const json_t *body, Naming *naming, Tags *tags, Error *error) {
  const json_t *name = json_object_get(body, "name");
  const json_t *tag_list = json_object_get(body, "tags");
  *naming = (Naming){json_string_value(name), tag_list ? tags : NULL};
  if (name ? !text_of(naming->name).size : !tag_list) {
    return FAIL(error, ERROR_USAGE,
                "the body must be JSON such as {\"name\": \"run 2\"} or {\"tags\": [\"nightly\"]}");
  }
  return !tag_list || tags_add_json(tags, tag_list, error);
}

bool route_rename_trace(Request *request, Error *error) {
  json_t *body = request_json(request, error);
  Naming naming;
  bool ok = read_naming(body, &naming, &(Tags){0}, error) && request_find_entry(request, error) &&
            store_rename(request->service->store, &request->entry, naming, error) &&
            reply_entry(request, error);
  json_decref(body);
  return ok;
}

bool route_delete_trace(Request *request, Error *error) {
  bool ok = request_find_entry(request, error) && reply_entry(request, error) &&
            store_remove(request->service->store, request->entry.id, error);
  if (ok) worker_withdraw(request->service->worker, request->entry.id);
  trace_pool_sweep(request->service->traces);
  return ok;
}

bool route_original(Request *request, Error *error) {
  if (!request_find_entry(request, error)) return false;
  const Entry *entry = &request->entry;
  Path path = store_upload_path(store_paths(request->service->store), entry->id);
  int fd = open(path.text, O_RDONLY | O_CLOEXEC);
  if (fd < 0) {
    return errno == ENOENT ? FAIL(error, ERROR_NOT_FOUND, "the trace has no uploaded original")
                           : FAIL_ERRNO(error, "cannot open the upload");
  }
  struct stat status;
  struct MHD_Response *file =
      fstat(fd, &status) == 0 ? MHD_create_response_from_fd64((uint64_t)status.st_size, fd) : NULL;
  if (!file) close(fd);
  return reply(request, MHD_HTTP_OK, "application/octet-stream", file, error) &&
         reply_as_file(request, text_of(entry->name), "", error);
}
