#include "cli/operands.h"

#include <unistd.h>

#include "base/log.h"
#include "cli/console.h"
#include "import/import.h"
#include "import/origin.h"

#define ID_PREFIX TEXT("id:")

bool operand_prefix_error(const char *operand, Error *error) {
  Error cause = *error;
  *error = (Error){0};
  // A path can be longer than an error message, and must not push the cause out of it.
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
  bool may_be_id = trace_id_parse(text_of(operand), &id) || !strcmp(operand, "latest") ||
                   catalog_is_label(operand);
  return text_starts_with(text_of(operand), ID_PREFIX) || (may_be_id && access(operand, F_OK) != 0);
}

static const char *id_of(const char *operand) {
  return operand + (text_starts_with(text_of(operand), ID_PREFIX) ? ID_PREFIX.size : 0);
}

const char *operand_as_id(const char *operand) { return is_id(operand) ? id_of(operand) : NULL; }

bool operand_find_id(Store *store, const char *operand, Entry *entry, Error *error) {
  return catalog_find(store_catalog(store), id_of(operand), entry, error);
}

bool operand_is_own_file(Store *store, const char *operand) {
  if (!is_id(operand)) return true;
  Entry entry = {0};
  bool is_own = operand_find_id(store, operand, &entry, &(Error){0}) && entry.listed &&
                *entry.path.text == '/' && !*entry.sha256.text && !entry.has_recipe;
  entry_clear(&entry);
  return is_own;
}

void operand_log_if_label(const char *operand, const Entry *entry) {
  if (!catalog_is_label(id_of(operand))) return;
  log_line("%s is %s (%s, recorded %s)", id_of(operand), entry->id.text, entry->name,
           entry_recorded(entry).text);
}

static ImportOptions rebuild_options(const Options *options, char *name) {
  return (ImportOptions){.jobs = (size_t)options->jobs, console_report, .context = name};
}

Trace *operand_open_trace(const Options *options, Store *store, Entry *entry, Error *error) {
  Trace *trace = import_open_trace(store, entry, rebuild_options(options, entry->name), error);
  console_clear_progress();
  return trace;
}

static Naming naming_of(const OperandImport *import) {
  const Options *options = import->options;
  return (Naming){options->name, &options->tags, options->recorded ? &options->recorded_ms : NULL};
}

static bool plan_merge(OperandImport *import, const char *const *operands, size_t count) {
  Error *error = &import->failure;
  import->is_merge = true;
  for (size_t i = 0; i < count; i++) {
    bool ok = is_id(operands[i])
                  ? import_add_to_plan(import->store, id_of(operands[i]),
                                       rebuild_options(import->options, NULL), &import->plan, error)
                  : merge_plan_add_path(&import->plan, operands[i], error);
    if (!ok) return operand_prefix_error(operands[i], error);
  }
  if (count == 1 && is_directory(*operands)) import->operand = *operands;
  return import_submit_merge(import->store, &import->plan, NULL, naming_of(import), import->listed,
                             &import->entry, error);
}

static bool open_file(OperandImport *import, const char *path) {
  import->operand = path;
  import->fd = file_open_input(path, &import->failure);
  return import->fd >= 0 && import_submit_file(import->store, import->fd, path, naming_of(import),
                                               import->listed, &import->entry, &import->failure);
}

// An input that has not changed stays one trace, so that it is not counted twice. Whoever expected
// a second trace is told what the first has lost.
static void keep_earlier_import(OperandImport *import) {
  Entry *entry = &import->entry;
  bool was_listed = entry->listed;
  Path name = path_format("%s", entry->name);
  DateText recorded = entry_recorded(entry);
  if (store_keep(import->store, entry, naming_of(import), &import->failure) && was_listed &&
      (strcmp(name.text, entry->name) != 0 ||
       strcmp(recorded.text, entry_recorded(entry).text) != 0)) {
    log_line("the input has not changed, so %s (%s, recorded %s) is now %s, recorded %s",
             entry->id.text, name.text, recorded.text, entry->name, entry_recorded(entry).text);
  }
}

void operand_import_begin(OperandImport *import, const char *const *operands, size_t count,
                          bool merges) {
  Entry *entry = &import->entry;
  import->fd = -1;
  bool ok = merges || is_directory(*operands) ? plan_merge(import, operands, count)
                                              : open_file(import, *operands);
  if (ok && entry->state == STATE_READY && check_strict(import->options, entry, &import->failure) &&
      import->listed) {
    keep_earlier_import(import);
  }
}

void operand_import_begin_any(OperandImport *import, const char *const *operand) {
  import->fd = -1;
  import->is_stored = is_id(*operand);
  if (import->is_stored) {
    operand_find_id(import->store, *operand, &import->entry, &import->failure);
  } else {
    operand_import_begin(import, operand, 1, false);
  }
}

static bool report(void *context, double done) {
  OperandImport *import = context;
  bool is_shown = !import->shown_index || *import->shown_index == import->index;
  return console_report(is_shown ? import->entry.name : NULL, done);
}

void operand_import_run(OperandImport *import) {
  if (error_occurred(&import->failure) || import->is_stored || import->entry.state == STATE_READY)
    return;
  ImportSource source = {import->fd, import->is_merge ? &import->plan : NULL};
  ImportOptions how = {import->options->strict, (size_t)import->options->jobs, report,
                       .context = import};
  if (!import_run(import->store, &import->entry, source, how, &import->failure)) {
    store_remove(import->store, import->entry.id, &(Error){0});
  }
}

bool operand_import_end(OperandImport *import, Entry *entry, Error *error) {
  console_clear_progress();
  if (import->fd >= 0) close(import->fd);
  merge_plan_free(&import->plan);
  *entry = import->entry;
  if (!error_occurred(&import->failure)) {
    if (!import->is_stored) import_log_warnings(entry);
    return true;
  }
  if (import->operand) operand_prefix_error(import->operand, &import->failure);
  return FAIL_WITH(error, &import->failure);
}

static bool import_now(OperandImport import, const char *const *operands, size_t count, bool merges,
                       Entry *entry, Error *error) {
  operand_import_begin(&import, operands, count, merges);
  operand_import_run(&import);
  return operand_import_end(&import, entry, error);
}

bool operand_find_trace(const Options *options, Store *store, const char *operand,
                        const char *compared, Entry *entry, Error *error) {
  if (!is_id(operand))
    return import_now((OperandImport){options, .store = store}, &operand, 1, false, entry, error);
  if (!catalog_find_base(store_catalog(store), id_of(operand), compared, entry, error))
    return false;
  if (compared) operand_log_if_label(operand, entry);
  return check_strict(options, entry, error) || operand_prefix_error(operand, error);
}

typedef struct {
  Entry input;
  Buffer *ids;
} IdSearch;

static bool add_id_if_unchanged(void *context, Entry *earlier, Error *error) {
  const IdSearch *search = context;
  if (origin_is_same_input(earlier, &search->input))
    buffer_printf(search->ids, " %s", earlier->id.text);
  return buffer_check(search->ids, error);
}

// Sets the path and fingerprint that an import of this file or directory has.
static void identify_input(const char *path, Entry *entry, Error *error) {
  MergePlan plan = {0};
  struct stat status;
  if (stat(path, &status) != 0) return;
  origin_identify_file(path, &status, entry);
  if (S_ISDIR(status.st_mode) && merge_plan_add_path(&plan, path, error))
    merge_plan_describe(&plan, entry);
  merge_plan_free(&plan);
}

bool operand_list_ids(Store *store, const char *operand, Buffer *ids, Error *error) {
  IdSearch search = {.ids = ids};
  Entry *input = &search.input;
  if (!is_id(operand)) {
    identify_input(operand, input, error);
    if (*input->path.text)
      catalog_visit_path(store_catalog(store), input->path.text, add_id_if_unchanged, &search,
                         error);
  } else if (operand_find_id(store, operand, input, error)) {
    buffer_printf(ids, " %s", input->id.text);
  }
  entry_clear(input);
  return buffer_check(ids, error) && !error_occurred(error);
}

bool operands_merge(const Options *options, Store *store, size_t count, bool listed, Entry *entry,
                    Error *error) {
  return import_now((OperandImport){options, store, .listed = listed}, options->operands, count,
                    true, entry, error);
}

static bool plan_symbolizing(OperandImport *import) {
  const Options *options = import->options;
  Error *error = &import->failure;
  import->is_merge = true;
  if (!import_plan_symbolizing(import->store, id_of(*options->operands),
                               rebuild_options(options, NULL), &import->plan, error)) {
    return false;
  }
  for (size_t i = 1; i < options->operand_count; i++) {
    const char *path = options->operands[i];
    if (!strcmp(path, "-"))
      return FAIL(error, ERROR_USAGE, "binaries cannot come from standard input");
    if (!merge_plan_add_path(&import->plan, path, error)) return operand_prefix_error(path, error);
  }
  return import_submit_merge(import->store, &import->plan, NULL, naming_of(import), true,
                             &import->entry, error);
}

bool operands_symbolize(const Options *options, Store *store, Entry *entry, Error *error) {
  OperandImport import = {options, store, .listed = true, .fd = -1};
  size_t count = options->operand_count;
  // A file gets its symbols while it is imported.
  if (!is_id(*options->operands))
    return import_now(import, options->operands, count, count > 1, entry, error);
  plan_symbolizing(&import);
  operand_import_run(&import);
  return operand_import_end(&import, entry, error);
}
