#include "multi/trace_set.h"

#include <stdlib.h>

#include "base/parallel_jobs.h"

typedef struct {
  TraceId id;  // empty for an input that never became a trace
  uint32_t position;
  int64_t recorded_ms;
  size_t failure;  // 0, or its number in TraceSet.failures
} Member;

typedef struct {
  Error error;
  char name[NAME_CAPACITY];
} KnownFailure;

size_t trace_set_count(const TraceSet *set) { return BUFFER_COUNT(Member, &set->members); }

bool trace_set_add(TraceSet *set, const Entry *entry, Error *error) {
  Member member = {entry->id, (uint32_t)trace_set_count(set), .recorded_ms = entry->recorded_ms};
  return BUFFER_PUSH(&set->members, member) || FAIL_MEMORY(error);
}

bool trace_set_check_any(const TraceSet *set, Error *error) {
  return trace_set_count(set) || FAIL(error, ERROR_NOT_FOUND, "no stored trace matches");
}

bool trace_set_mark_failed(TraceSet *set, size_t index, const Error *failure, Error *error) {
  KnownFailure known = {.error = *failure};
  if (!BUFFER_PUSH(&set->failures, known)) return FAIL_MEMORY(error);
  BUFFER_ITEMS(Member, &set->members)[index].failure = BUFFER_COUNT(KnownFailure, &set->failures);
  return true;
}

bool trace_set_add_failed(TraceSet *set, const char *name, const Error *failure, Error *error) {
  Entry entry = {0};
  entry_set_name(&entry, text_of(name));
  if (!trace_set_add(set, &entry, error) ||
      !trace_set_mark_failed(set, trace_set_count(set) - 1, failure, error)) {
    return false;
  }
  memcpy(BUFFER_ITEMS(KnownFailure, &set->failures)[BUFFER_COUNT(KnownFailure, &set->failures) - 1]
             .name,
         entry.name, sizeof entry.name);
  return true;
}

static bool add_selected(void *set, Entry *entry, Error *error) {
  return trace_set_add(set, entry, error);
}

bool trace_set_select(TraceSet *set, const Selector *selector, Error *error) {
  return catalog_visit_selected(store_catalog(set->store), selector, add_selected, set, error);
}

static int oldest_first(const void *left, const void *right) {
  const Member *a = left;
  const Member *b = right;
  if (a->recorded_ms != b->recorded_ms) return a->recorded_ms < b->recorded_ms ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

void trace_set_sort(TraceSet *set) {
  if (set->members.size)
    qsort(set->members.data, trace_set_count(set), sizeof(Member), oldest_first);
}

bool trace_set_list_ids(const TraceSet *set, Buffer *ids, Error *error) {
  for (size_t i = 0; i < trace_set_count(set); i++) {
    buffer_printf(ids, i ? " %s" : "%s", BUFFER_ITEMS(Member, &set->members)[i].id.text);
  }
  return buffer_pad(ids) || FAIL_MEMORY(error);
}

Trace *trace_set_open(const TraceSet *set, Entry *entry, Error *error) {
  bool checks_warnings = set->options.strict && entry->state == STATE_READY;
  if (checks_warnings && !import_check_strict(entry, error)) return NULL;
  return import_open_trace(set->store, entry, set->options, error);
}

typedef struct {
  const TraceSet *set;
  const TraceVisitor *visitor;
  size_t begun;
  atomic_bool has_failed;
  Error *error;
} Visit;

typedef struct {
  Visit *visit;
  TraceJob job;
  max_align_t result[];
} Slot;

static bool is_wanted(void *context, double done) {
  (void)done;
  const Visit *visit = context;
  const ImportOptions *options = &visit->set->options;
  return !visit->has_failed && (!options->report || options->report(options->context, 0));
}

static bool check_wanted(Visit *visit) {
  return is_wanted(visit, 0) || FAIL(visit->error, ERROR_CANCELLED, "cancelled");
}

static bool begin_job(void *context, void *argument) {
  Visit *visit = context;
  Slot *slot = argument;
  if (visit->begun == trace_set_count(visit->set) || !check_wanted(visit)) return false;
  slot->visit = visit;
  slot->job.index = visit->begun++;
  slot->job.progress = (Progress){.report = is_wanted, .context = visit};
  slot->job.result = slot->result;
  const TraceSource *source = visit->set->source;
  if (!source || source->open(source->context, &slot->job, visit->error)) return true;
  visit->has_failed = true;
  return false;
}

static void run_job(void *argument) {
  Slot *slot = argument;
  const TraceSet *set = slot->visit->set;
  const TraceVisitor *visitor = slot->visit->visitor;
  TraceJob *job = &slot->job;
  const Member *member = BUFFER_ITEMS(Member, &set->members) + job->index;
  if (member->failure) {
    const KnownFailure *known = BUFFER_ITEMS(KnownFailure, &set->failures) + member->failure - 1;
    job->failure = known->error;
    entry_set_name(&job->entry, text_of(known->name));
  }
  if (!set->source && *member->id.text &&
      catalog_find(store_catalog(set->store), member->id.text, &job->entry, &job->failure) &&
      !member->failure) {
    job->trace = trace_set_open(set, &job->entry, &job->failure);
  }
  job->entry.id = member->id;
  if (job->trace && visitor->work) visitor->work(visitor->context, job);
}

static void end_job(void *context, void *argument) {
  Visit *visit = context;
  TraceJob *job = &((Slot *)argument)->job;
  if (job->failure.code == ERROR_CANCELLED) check_wanted(visit);
  visit->visitor->finish(visit->visitor->context, job, visit->error);
  visit->has_failed = error_occurred(visit->error);
  trace_close(job->trace);
  entry_clear(&job->entry);
}

bool trace_set_visit(const TraceSet *set, const TraceVisitor *visitor, Error *error) {
  Visit visit = {set, visitor, .error = error};
  size_t units = (visitor->result_size + sizeof(max_align_t) - 1) / sizeof(max_align_t);
  ParallelJobs jobs = {sizeof(Slot) + units * sizeof(max_align_t), begin_job, run_job, end_job,
                       &visit};
  return run_parallel_jobs(&jobs, set->options.jobs, error) && !error_occurred(error);
}

void trace_set_free(TraceSet *set) { BUFFERS_FREE(&set->members, &set->failures); }
