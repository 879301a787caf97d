#include "http/guard.h"
#include "http/routes.h"
#include "http/upload.h"

enum { USUAL_PAGE = 100, LARGEST_PAGE = 1000 };

typedef struct {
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
  return json_array_append_new(listing->traces, entry_to_json(entry)) == 0 || FAIL_MEMORY(error);
}

bool route_list_traces(Request *request, Error *error) {
  CatalogPage page = {.search = request_parameter(request, "search"), .limit = USUAL_PAGE};
  if (!request_integer(request, "limit", 1, LARGEST_PAGE, &page.limit, error) ||
      !request_integer(request, "cursor", 1, INT64_MAX, &page.before, error)) {
    return false;
  }
  trace_pool_sweep(request->service->traces);
  Listing listing = {.traces = json_array(), .limit = (size_t)page.limit++};
  if (!catalog_visit_listed(store_catalog(request->service->store), page, list_entry, &listing,
                            error)) {
    json_decref(listing.traces);
    return false;
  }
  json_t *next = listing.has_more ? json_sprintf("%lld", (long long)listing.last_serial) : NULL;
  return reply_json(request, MHD_HTTP_OK,
                    json_pack("{s:o, s:o?}", "traces", listing.traces, "next", next), error);
}

bool route_prepare_submission(Request *request, Error *error) {
  int64_t wait;
  return request_integer(request, "wait", 0, 1, &wait, error) &&
         (request_parameter(request, "path") || (request->upload = upload_create(request, error)));
}

static bool submit(Request *request, Error *error) {
  const Service *service = request->service;
  const char *name = request_parameter(request, "name");
  if (request->upload) {
    const char *file = upload_finish(request->upload, error);
    return file &&
           worker_submit_upload(service->worker, file, name ? name : upload_name(request->upload),
                                &request->entry, error);
  }
  if (request->body.size) return FAIL(error, ERROR_USAGE, "send a body or ?path=, not both");
  const char *path = request_parameter(request, "path");
  int fd = guard_open_path(service->settings, path, error);
  return fd >= 0 && worker_submit_file(service->worker, fd, path, name, &request->entry, error);
}

static bool wait_until_ready(Request *request, Error *error) {
  const Service *service = request->service;
  Entry *entry = &request->entry;
  TraceId id = entry->id;
  for (;; worker_pause(service->worker)) {
    Error lookup = {0};
    if (!catalog_find(store_catalog(service->store), id.text, entry, &lookup)) {
      return lookup.code == ERROR_NOT_FOUND
                 ? FAIL(error, ERROR_CANCELLED, "the import was cancelled")
                 : FAIL_WITH(error, &lookup);
    }
    if (entry->state == STATE_READY) return true;
    if (entry->state == STATE_FAILED) break;
    if (!request_is_wanted(request, 0)) {
      return FAIL(error, ERROR_CANCELLED, "the wait was cancelled; %s stays queued", id.text);
    }
  }
  // This client is told why, so the failure need not stay in the list.
  store_remove(service->store, id, &(Error){0});
  return FAIL_WITH(error, &entry->failure);
}

static bool answer_submission(Request *request, bool (*submit_it)(Request *, Error *),
                              Error *error) {
  int64_t wait = 0;
  if (!request_integer(request, "wait", 0, 1, &wait, error) || !submit_it(request, error) ||
      (wait && !wait_until_ready(request, error)) ||
      !reply_json(request, wait ? MHD_HTTP_CREATED : MHD_HTTP_ACCEPTED,
                  entry_to_json(&request->entry), error)) {
    return false;
  }
  Path location = path_format("/api/v1/traces/%s", request->entry.id.text);
  return MHD_add_response_header(request->response, "Location", location.text) ||
         FAIL_MEMORY(error);
}

bool route_submit_trace(Request *request, Error *error) {
  return answer_submission(request, submit, error);
}

static bool plan_merge(Request *request, const json_t *ids, Plan *plan, Error *error) {
  Store *store = request->service->store;
  bool ok = json_array_size(ids) > 0;
  for (size_t i = 0; ok && i < json_array_size(ids); i++) {
    const char *id = json_string_value(json_array_get(ids, i));
    ok = id && catalog_find(store_catalog(store), id, &request->entry, error) &&
         plan_add_stored(plan, store, &request->entry, error);
  }
  return ok ||
         FAIL(error, ERROR_USAGE, "the body must be JSON such as {\"traces\": [\"ID\", \"ID\"]}");
}

static bool submit_merge(Request *request, Error *error) {
  json_t *body = json_loadb(buffer_text(&request->body).data, request->body.size, 0, NULL);
  const char *name = json_string_value(json_object_get(body, "name"));
  Plan plan = {.is_volatile = true};  // so that it is a new trace each time
  bool ok =
      plan_merge(request, json_object_get(body, "traces"), &plan, error) &&
      worker_submit_merge(request->service->worker, &plan,
                          name ? name : request_parameter(request, "name"), &request->entry, error);
  plan_free(&plan);
  json_decref(body);
  return ok;
}

bool route_merge(Request *request, Error *error) {
  return answer_submission(request, submit_merge, error);
}

bool route_get_trace(Request *request, Error *error) {
  return request_find_entry(request, error) &&
         reply_json(request, MHD_HTTP_OK, entry_to_json(&request->entry), error);
}

bool route_rename_trace(Request *request, Error *error) {
  json_t *body = json_loadb(buffer_text(&request->body).data, request->body.size, 0, NULL);
  Text name = text_of(json_string_value(json_object_get(body, "name")));
  bool ok = (name.size ||
             FAIL(error, ERROR_USAGE, "the body must be JSON such as {\"name\": \"run 2\"}")) &&
            request_find_entry(request, error) &&
            store_rename(request->service->store, &request->entry, name, error) &&
            reply_json(request, MHD_HTTP_OK, entry_to_json(&request->entry), error);
  json_decref(body);
  return ok;
}

bool route_delete_trace(Request *request, Error *error) {
  if (!request_find_entry(request, error) ||
      !store_remove(request->service->store, request->entry.id, error)) {
    return false;
  }
  trace_pool_sweep(request->service->traces);
  return reply_json(request, MHD_HTTP_OK, entry_to_json(&request->entry), error);
}
