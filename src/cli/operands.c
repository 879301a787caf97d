#include "cli/operands.h"

#include <unistd.h>

#include "cli/console.h"
#include "ingest/import.h"

#define ID_PREFIX TEXT("id:")

bool operand_blame(const char *operand, Error *error) {
  Error cause = *error;
  *error = (Error){0};
  // A path can be longer than a message, and must not push the cause out of it.
  enum { LONGEST_SHOWN = 200 };
  if (strlen(operand) > LONGEST_SHOWN) operand = path_base_name(operand);
  return FAIL(error, cause.code, "%s: %s", strcmp(operand, "-") ? operand : "standard input",
              cause.message);
}

static bool check_strict(const Options *options, const Entry *entry, Error *error) {
  return !options->strict || import_check_strict(entry, error);
}

// Imports a submitted entry, unless it was found ready.
static bool complete(const Options *options, Store *store, ImportSource source, bool listed,
                     Entry *entry, Error *error) {
  bool ok;
  if (entry->state == STATE_READY) {
    ok = check_strict(options, entry, error) && (!listed || store_keep(store, entry, NULL, error));
  } else {
    ok = import_run(store, entry, source,
                    (ImportOptions){options->strict, console_report, entry->name}, error);
    console_clear_progress();
    if (!ok) store_remove(store, entry->id, &(Error){0});
  }
  if (ok) import_log_warnings(entry);
  return ok;
}

static bool is_id(const char *operand) {
  TraceId id;
  bool may_be_id = trace_id_parse(text_of(operand), &id) || !strcmp(operand, "latest");
  return text_starts_with(text_of(operand), ID_PREFIX) || (may_be_id && access(operand, F_OK) != 0);
}

bool operand_find_id(Store *store, const char *operand, Entry *entry, Error *error) {
  if (text_starts_with(text_of(operand), ID_PREFIX)) operand += ID_PREFIX.size;
  return catalog_find(store_catalog(store), operand, entry, error);
}

static bool merge(const Options *options, Store *store, const char *const *operands, size_t count,
                  bool listed, Entry *entry, Error *error) {
  Plan plan = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++) {
    ok = (is_id(operands[i]) ? operand_find_id(store, operands[i], entry, error) &&
                                   plan_add_stored(&plan, store, entry, error)
                             : plan_add_path(&plan, operands[i], error)) ||
         operand_blame(operands[i], error);
  }
  ok = ok && import_submit_merge(store, &plan, NULL, listed, entry, error) &&
       (complete(options, store, (ImportSource){-1, &plan}, listed, entry, error) ||
        (count == 1 && is_directory(*operands) && operand_blame(*operands, error)));
  plan_free(&plan);
  return ok;
}

bool operand_import(const Options *options, Store *store, const char *operand, bool listed,
                    Entry *entry, Error *error) {
  if (is_directory(operand)) return merge(options, store, &operand, 1, listed, entry, error);
  int fd = file_open_input(operand, error);
  bool ok = fd >= 0 && import_submit_file(store, fd, operand, NULL, listed, entry, error) &&
            complete(options, store, (ImportSource){fd, NULL}, listed, entry, error);
  if (fd >= 0) close(fd);
  return ok || operand_blame(operand, error);
}

static bool find_trace(const Options *options, Store *store, const char *operand, Entry *entry,
                       Error *error) {
  if (!is_id(operand)) return operand_import(options, store, operand, false, entry, error);
  return operand_find_id(store, operand, entry, error) &&
         (check_strict(options, entry, error) || operand_blame(operand, error));
}

bool subject_open(Subject *subject, const Options *options, Store *store, size_t count, bool listed,
                  Error *error) {
  Question *question = &subject->question;
  subject->store = store;
  subject->progress.report = console_report;
  *question = (Question){.selection = &options->selection, .progress = &subject->progress};
  bool found = count > 1 || listed
                   ? merge(options, store, options->operands, count, listed, &subject->entry, error)
                   : find_trace(options, store, options->operands[0], &subject->entry, error);
  return found && (question->trace = store_open_trace(store, &subject->entry, error)) &&
         (!options->base ||
          (find_trace(options, store, options->base, &subject->base_entry, error) &&
           (question->base = store_open_trace(store, &subject->base_entry, error))));
}

static void release(Store *store, Entry *entry, Trace *trace) {
  // What came through a pipe can never be found in the cache again.
  if (trace && !entry->listed && !*entry->path.text) store_remove(store, entry->id, &(Error){0});
  trace_close(trace);
  entry_clear(entry);
}

void subject_close(Subject *subject) {
  release(subject->store, &subject->entry, subject->question.trace);
  release(subject->store, &subject->base_entry, subject->question.base);
}
