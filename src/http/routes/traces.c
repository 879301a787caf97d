// The routes that list, show, rename, delete and download stored traces.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "http/conditional.h"
#include "http/routes/routes.h"
#include "input/json/small_json.h"

enum { DEFAULT_PAGE_SIZE = 100, MAX_PAGE_SIZE = 1000 };

typedef struct {
  const Store *store;
  JsonWriter json;
  int64_t room;  // how many more traces fit on the page
  int64_t last_serial;
  bool has_more;
} Listing;

static bool list_entry(void *context, Entry *entry, Error *error) {
  (void)error;
  Listing *listing = context;
  listing->has_more = !listing->room;
  if (listing->has_more) return true;
  listing->room--;
  listing->last_serial = entry->serial;
  store_describe(listing->store, entry, &listing->json);
  return true;
}

bool route_list_traces(Request *request, Error *error) {
  Store *store = request->service->store;
  Selector selector;
  CatalogPage page = {request_parameter(request, "search"), &selector, .limit = DEFAULT_PAGE_SIZE,
                      .run = request_parameter(request, "run")};
  int64_t shows_runs = 0;
  if (!request_selector(request, &selector, error) ||
      !request_integer(request, "runs", 0, 1, &shows_runs, error) ||
      !request_integer(request, "limit", 1, MAX_PAGE_SIZE, &page.limit, error) ||
      !request_integer(request, "cursor", 1, INT64_MAX, &page.before, error)) {
    return false;
  }
  if (page.run && !selector_is_empty(&selector)) {
    return FAIL(error, ERROR_USAGE, "run lists all the files of a run, and takes no selectors");
  }
  page.shows_runs = shows_runs;
  int64_t revision;  // read first, so that the page is at least as new
  if (!catalog_read_revision(store_catalog(store), &revision, error)) return false;
  trace_pool_sweep(request->service->traces);
  Buffer body = {0};
  Listing listing = {store, json_writer(&body), .room = page.limit};
  JsonWriter *json = &listing.json;
  page.limit++;  // the extra entry shows whether there is another page
  json_begin_object(json, NULL);
  json_begin_array(json, "traces");
  if (!catalog_visit_listed(store_catalog(store), page, list_entry, &listing, error)) {
    buffer_free(&body);
    return false;
  }
  json_end_array(json);
  char cursor[24];
  snprintf(cursor, sizeof cursor, "%lld", (long long)listing.last_serial);
  json_put_string(json, "next", listing.has_more ? cursor : NULL);
  json_end_object(json);
  return reply_json(request, MHD_HTTP_OK, &body, error) &&
         reply_header(request, "Traces-Revision", path_format("%lld", (long long)revision).text,
                      error);
}

bool route_get_trace(Request *request, Error *error) {
  return request_find_entry(request, error) && reply_entry(request, MHD_HTTP_OK, error);
}

// `array` may be missing.
static bool read_tags(Text array, Tags *tags, Error *error) {
  return !array.data || tags_add_json(tags, array, error);
}

bool route_rename_trace(Request *request, Error *error) {
  Text body = request_json(request, error);
  Text name_value = small_json_get(body, "name");
  Text tags_value = small_json_get(body, "tags");
  Text added_value = small_json_get(body, "add_tags");
  Text removed_value = small_json_get(body, "remove_tags");
  Text recorded_value = small_json_get(body, "recorded");
  char name[NAME_CAPACITY];
  char date[64];
  Tags tags = {0};
  TagEdit edit = {0};
  DateSpan recorded;
  Naming naming = {small_json_string(name_value, name, sizeof name).data,
                   tags_value.data ? &tags : NULL, recorded_value.data ? &recorded.first_ms : NULL};
  bool has_tags = tags_value.data || added_value.data || removed_value.data;
  if (name_value.data ? !naming.name : !has_tags && !recorded_value.data) {
    return FAIL(
        error, ERROR_USAGE,
        "the body must be JSON such as {\"name\": \"run 2\"}, {\"add_tags\": [\"nightly\"]} or "
        "{\"recorded\": \"2025-03-01\"}");
  }
  return entry_check_name(naming.name, error) && read_tags(tags_value, &tags, error) &&
         read_tags(added_value, &edit.added, error) &&
         read_tags(removed_value, &edit.removed, error) &&
         (!recorded_value.data ||
          date_parse("recorded", small_json_string(recorded_value, date, sizeof date), &recorded,
                     error)) &&
         request_find_entry(request, error) &&
         store_rename(request->service->store, &request->entry, naming, &edit, error) &&
         reply_entry(request, MHD_HTTP_OK, error);
}

bool route_delete_trace(Request *request, Error *error) {
  bool ok = request_find_entry(request, error) && reply_entry(request, MHD_HTTP_OK, error) &&
            store_remove(request->service->store, request->entry.id, error);
  if (ok) worker_withdraw(request->service->worker, request->entry.id);
  trace_pool_sweep(request->service->traces);
  sql_pool_sweep(request->service->sql);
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
  const char *version = *entry->sha256.text ? entry->sha256.text : entry->id.text;
  return conditional_reply_file(request, fd, version, error) &&
         (request->status == MHD_HTTP_RANGE_NOT_SATISFIABLE ||
          reply_as_file(request, text_of(entry->name), "", error));
}
