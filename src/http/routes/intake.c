// The routes that add a trace: uploads, imports by path, merges, and copies with symbols.
#include "base/log.h"
#include "http/guard.h"
#include "http/routes/routes.h"
#include "http/upload.h"
#include "input/json/scan.h"
#include "input/json/small_json.h"

// What is being submitted, and by whom.
typedef struct {
  Submission submission;
  Path submitter;
  Tags tags;
  DateSpan recorded;
  int64_t waits;
  IgnoredFields ignored;
} Intake;

static bool read_intake(const Request *request, Intake *intake, Error *error) {
  *intake = (Intake){.submitter = request_submitter(request)};
  const char *recorded = request_parameter(request, "recorded");
  intake->submission = (Submission){intake->submitter.text,
                                    {request_parameter(request, "name"), &intake->tags,
                                     recorded ? &intake->recorded.first_ms : NULL},
                                    .is_durable = true};
  return request_integer(request, "wait", 0, 1, &intake->waits, error) &&
         entry_check_name(intake->submission.naming.name, error) &&
         (!recorded || date_parse("recorded", text_of(recorded), &intake->recorded, error)) &&
         request_tags(request, &intake->tags, error);
}

// One submitter who fills the queue must not lock out the others.
static bool check_queue(const Request *request, Error *error) {
  Worker *worker = request->service->worker;
  size_t limit = (size_t)request->service->settings->max_queue;
  size_t waiting = worker_counts(worker, NULL).waiting;
  return !limit || waiting < limit ||
         (waiting < 2 * limit && !worker_counts(worker, request_submitter(request).text).waiting) ||
         FAIL(error, ERROR_BUSY,
              "the queue is at its limit of %lld imports; try again later, or raise --max-queue",
              (long long)limit);
}

bool route_prepare_submission(Request *request, Error *error) {
  return read_intake(request, &(Intake){0}, error) && check_queue(request, error) &&
         (request_parameter(request, "path") || (request->upload = upload_create(request, error)));
}

// The request's parameters go before the form's fields, except that the tags of both count.
static bool add_form_fields(Intake *intake, const Upload *upload, Error *error) {
  const FormFields *fields = upload_fields(upload);
  if (!fields) return true;
  intake->ignored = fields->ignored;
  Naming *naming = &intake->submission.naming;
  if (!naming->name && fields->name.size) naming->name = fields->name.data;
  if (!naming->recorded_ms && fields->has_recorded)
    naming->recorded_ms = &fields->recorded.first_ms;
  return tags_add_list(&intake->tags, text_of(fields->tags.text), error);
}

static bool submit_upload(Request *request, Intake *intake, Error *error) {
  Digest sha256;
  const char *file = upload_finish(request->upload, &sha256, error);
  bool ok = file && add_form_fields(intake, request->upload, error);
  if (!intake->submission.naming.name)
    intake->submission.naming.name = upload_name(request->upload);
  ok = ok && worker_submit_upload(request->service->worker, file, &sha256, intake->submission,
                                  &request->entry, error);
  upload_destroy(request->upload);  // now, or the file and its reservation would both count
  request->upload = NULL;
  return ok;
}

static bool submit_path(Request *request, Submission submission, Error *error) {
  const Service *service = request->service;
  if (request->body.size) return FAIL(error, ERROR_USAGE, "send a body or ?path=, not both");
  const char *path = request_parameter(request, "path");
  int fd = guard_open_path(service->settings, path, error);
  return fd >= 0 &&
         worker_submit_file(service->worker, fd, path, submission, &request->entry, error);
}

static bool wait_until_ready(Request *request, Error *error) {
  const Service *service = request->service;
  Entry *entry = &request->entry;
  TraceId id = entry->id;
  for (;; worker_wait_for_import(service->worker)) {
    Error lookup = {0};
    if (!catalog_find(store_catalog(service->store), id.text, entry, &lookup)) {
      return lookup.code == ERROR_NOT_FOUND
                 ? FAIL(error, ERROR_CANCELLED, "the import was cancelled")
                 : FAIL_WITH(error, &lookup);
    }
    if (entry->state == STATE_READY) return true;
    if (entry->state == STATE_FAILED ||
        worker_find_unrecorded(service->worker, id, &entry->failure))
      break;
    if (!request_is_wanted(request, 0)) {
      return FAIL(error, ERROR_CANCELLED, "the wait was cancelled; %s stays queued", id.text);
    }
  }
  // This client gets the error, so the failed entry need not stay in the list.
  store_remove(service->store, id, &(Error){0});
  return FAIL_WITH(error, &entry->failure);
}

static bool report_ignored(Request *request, const char *fields, Error *error) {
  if (!*fields) return true;
  log_line("%s: ignored form fields other than file, name, tag and recorded: %s",
           request->entry.id.text, fields);
  return reply_header(request, "Traced-Ignored-Fields", fields, error);
}

static bool answer(Request *request, const Intake *intake, Error *error) {
  bool waits = intake->waits;
  const Service *service = request->service;
  Path location = path_format("%s/api/v1/traces/%s", service->prefix.text, request->entry.id.text);
  return (!waits || wait_until_ready(request, error)) &&
         reply_entry(request, waits ? MHD_HTTP_CREATED : MHD_HTTP_ACCEPTED, error) &&
         reply_header(request, "Location", location.text, error) &&
         report_ignored(request, intake->ignored.text, error);
}

bool route_submit_trace(Request *request, Error *error) {
  Intake intake;
  return read_intake(request, &intake, error) &&
         (request->upload ? submit_upload(request, &intake, error)
                          : submit_path(request, intake.submission, error)) &&
         answer(request, &intake, error);
}

// A merge needs about as much disk space as its inputs.
static bool check_space(const Service *service, const MergePlan *plan, Error *error) {
  Reservation reserved = {0};
  bool ok = quota_reserve(service->quota, plan->stored_bytes, &reserved, error);
  quota_release(service->quota, &reserved);
  return ok;
}

static bool plan_merge(Request *request, Text ids, MergePlan *plan, Error *error) {
  bool ok = false;
  for (JsonItems items = json_items(ids); json_next_item(&items);) {
    char id[sizeof error->message];  // an unknown id is quoted there
    ok = small_json_string(items.value, id, sizeof id).data &&
         import_add_to_plan(request->service->store, id, request_import_options(request), plan,
                            error);
    if (!ok) break;
  }
  if (!ok) {
    return FAIL(error, ERROR_USAGE, "the body must be JSON such as {\"traces\": [\"ID\", \"ID\"]}");
  }
  return check_space(request->service, plan, error);
}

bool route_merge(Request *request, Error *error) {
  Intake intake;
  if (!read_intake(request, &intake, error) || !check_queue(request, error)) return false;
  Text body = request_json(request, error);
  char name[NAME_CAPACITY];
  if (small_json_string(small_json_get(body, "name"), name, sizeof name).size) {
    if (!entry_check_name(name, error)) return false;
    intake.submission.naming.name = name;
  }
  MergePlan plan = {.is_volatile = true};  // never reuse an earlier merge
  bool ok = plan_merge(request, small_json_get_array(body, "traces"), &plan, error) &&
            worker_submit_merge(request->service->worker, &plan, intake.submission, &request->entry,
                                error);
  merge_plan_free(&plan);
  return ok && answer(request, &intake, error);
}

bool route_prepare_symbolizing(Request *request, Error *error) {
  return read_intake(request, &(Intake){0}, error) && request_find_entry(request, error) &&
         check_queue(request, error) &&
         (!request_has_body(request) || (request->upload = upload_create(request, error)));
}

static bool attach_binaries(Request *request, Intake *intake, Error *error) {
  Submission *submission = &intake->submission;
  if (!request->upload) return true;
  submission->binaries = upload_finish(request->upload, &(Digest){0}, error);
  if (!submission->binaries || !add_form_fields(intake, request->upload, error)) return false;
  const char *name = request_parameter(request, "filename");
  submission->binaries_name = name ? name : upload_name(request->upload);
  return true;
}

bool route_symbolize(Request *request, Error *error) {
  Intake intake;
  if (!read_intake(request, &intake, error)) return false;
  const Service *service = request->service;
  TraceId id = request->entry.id;
  MergePlan plan = {0};
  bool ok = import_plan_symbolizing(service->store, id.text, request_import_options(request), &plan,
                                    error) &&
            check_space(service, &plan, error) && attach_binaries(request, &intake, error) &&
            worker_submit_merge(service->worker, &plan, intake.submission, &request->entry, error);
  merge_plan_free(&plan);
  upload_destroy(request->upload);  // now, or the file and its reservation would both count
  request->upload = NULL;
  return ok && answer(request, &intake, error);
}
