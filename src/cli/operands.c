#include "cli/operands.h"

#include <unistd.h>

#include "cli/console.h"
#include "import/import.h"

#define ID_PREFIX TEXT("id:")

bool operand_blame(const char *operand, Error *error) {
  Error cause = *error;
  *error = (Error){0};
  // A path can be longer than a message, and must not push the cause out of it.
  enum { MAX_SHOWN_LENGTH = 200 };
  if (strlen(operand) > MAX_SHOWN_LENGTH) operand = path_base_name(operand);
  return FAIL(error, cause.code, "%s: %s", strcmp(operand, "-") ? operand : "standard input",
              cause.message);
}

static bool check_strict(const Options *options, const Entry *entry, Error *error) {
  return !options->strict || import_check_strict(entry, error);
}

static bool is_id(const char *operand) {
  TraceId id;
  bool may_be_id = trace_id_parse(text_of(operand), &id) || !strcmp(operand, "latest");
  return text_starts_with(text_of(operand), ID_PREFIX) || (may_be_id && access(operand, F_OK) != 0);
}

static const char *id_of(const char *operand) {
  return operand + (text_starts_with(text_of(operand), ID_PREFIX) ? ID_PREFIX.size : 0);
}

bool operand_find_id(Store *store, const char *operand, Entry *entry, Error *error) {
  return catalog_find(store_catalog(store), id_of(operand), entry, error);
}

static ImportOptions rebuilding(const Options *options, char *label) {
  return (ImportOptions){.jobs = (size_t)options->jobs, console_report, label};
}

static Trace *open_trace(const Options *options, Store *store, Entry *entry, Error *error) {
  Trace *trace = import_open_trace(store, entry, rebuilding(options, entry->name), error);
  console_clear_progress();
  return trace;
}

static Naming naming_of(const Intake *intake) { return (Naming){.tags = &intake->options->tags}; }

static bool plan_merge(Intake *intake, const char *const *operands, size_t count) {
  Error *error = &intake->failure;
  intake->is_merge = true;
  for (size_t i = 0; i < count; i++) {
    bool ok = is_id(operands[i])
                  ? import_add_to_plan(intake->store, id_of(operands[i]),
                                       rebuilding(intake->options, NULL), &intake->plan, error)
                  : merge_plan_add_path(&intake->plan, operands[i], error);
    if (!ok) return operand_blame(operands[i], error);
  }
  if (count == 1 && is_directory(*operands)) intake->blamed = *operands;
  return import_submit_merge(intake->store, &intake->plan, naming_of(intake), intake->listed,
                             &intake->entry, error);
}

static bool open_file(Intake *intake, const char *path) {
  intake->blamed = path;
  intake->fd = file_open_input(path, &intake->failure);
  return intake->fd >= 0 && import_submit_file(intake->store, intake->fd, path, naming_of(intake),
                                               intake->listed, &intake->entry, &intake->failure);
}

void intake_begin(Intake *intake, const char *const *operands, size_t count, bool merges) {
  Entry *entry = &intake->entry;
  intake->fd = -1;
  bool ok = merges || is_directory(*operands) ? plan_merge(intake, operands, count)
                                              : open_file(intake, *operands);
  if (ok && entry->state == STATE_READY && check_strict(intake->options, entry, &intake->failure) &&
      intake->listed) {
    store_keep(intake->store, entry, naming_of(intake), &intake->failure);
  }
}

static bool report(void *context, double done) {
  Intake *intake = context;
  bool is_shown = !intake->turn || *intake->turn == intake->place;
  return console_report(is_shown ? intake->entry.name : NULL, done);
}

void intake_run(Intake *intake) {
  if (error_occurred(&intake->failure) || intake->entry.state == STATE_READY) return;
  ImportSource source = {intake->fd, intake->is_merge ? &intake->plan : NULL};
  ImportOptions how = {intake->options->strict, (size_t)intake->options->jobs, report, intake};
  if (!import_run(intake->store, &intake->entry, source, how, &intake->failure)) {
    store_remove(intake->store, intake->entry.id, &(Error){0});
  }
}

bool intake_end(Intake *intake, Entry *entry, Error *error) {
  console_clear_progress();
  if (intake->fd >= 0) close(intake->fd);
  merge_plan_free(&intake->plan);
  *entry = intake->entry;
  if (!error_occurred(&intake->failure)) {
    import_log_warnings(entry);
    return true;
  }
  if (intake->blamed) operand_blame(intake->blamed, &intake->failure);
  return FAIL_WITH(error, &intake->failure);
}

static bool take_in(Intake intake, const char *const *operands, size_t count, bool merges,
                    Entry *entry, Error *error) {
  intake_begin(&intake, operands, count, merges);
  intake_run(&intake);
  return intake_end(&intake, entry, error);
}

static bool find_trace(const Options *options, Store *store, const char *operand, Entry *entry,
                       Error *error) {
  if (!is_id(operand))
    return take_in((Intake){options, .store = store}, &operand, 1, false, entry, error);
  return operand_find_id(store, operand, entry, error) &&
         (check_strict(options, entry, error) || operand_blame(operand, error));
}

bool subject_open(Subject *subject, const Options *options, Store *store, size_t count, bool listed,
                  Error *error) {
  AnalysisRequest *analysis = &subject->analysis;
  subject->store = store;
  subject->progress.report = console_report;
  *analysis = (AnalysisRequest){.selection = &options->selection, .progress = &subject->progress};
  bool found = count > 1 || listed
                   ? take_in((Intake){options, store, .listed = listed}, options->operands, count,
                             true, &subject->entry, error)
                   : find_trace(options, store, options->operands[0], &subject->entry, error);
  return found && (analysis->trace = open_trace(options, store, &subject->entry, error)) &&
         (!options->base ||
          (find_trace(options, store, options->base, &subject->base_entry, error) &&
           (analysis->base = open_trace(options, store, &subject->base_entry, error))));
}

static void release(Store *store, Entry *entry, Trace *trace) {
  // What came through a pipe can never be found in the cache again.
  if (trace && !entry->listed && !*entry->path.text) store_remove(store, entry->id, &(Error){0});
  trace_close(trace);
  entry_clear(entry);
}

void subject_close(Subject *subject) {
  release(subject->store, &subject->entry, subject->analysis.trace);
  release(subject->store, &subject->base_entry, subject->analysis.base);
}
