#include "import/resume.h"

#include "base/log.h"

// Nothing shows whether a kill came from an operator or from the kernel's OOM killer, so many are
// allowed.
enum { MAX_CRASHES = 2, MAX_KILLS = 10 };

typedef struct {
  Store *store;
  bool at_start;
  EntryVisitor visit;
  void *context;
} Search;

static bool should_retry(const Search *search, const Entry *entry) {
  ErrorCode code = entry->failure.code;
  bool is_transient = code == ERROR_NO_SPACE || code == ERROR_NO_MEMORY || code == ERROR_SYSTEM;
  // If a trace file exists but cannot be opened, perhaps because a newer release wrote it, it is
  // left for `traced check`.
  return (is_transient || (search->at_start && code != ERROR_BAD_INPUT)) &&
         !file_exists(store_trace_path(store_paths(search->store), entry->id).text);
}

// If the failure cannot be recorded, as on a full disk, the daemon must still start. The next
// search tries again.
static void give_up(Store *store, const Entry *entry) {
  Error cause = {0};
  if (entry->crashes >= MAX_CRASHES) {
    error_set(&cause, ERROR_SYSTEM,
              "the daemon crashed %lld times during this import, so it is not tried again",
              (long long)entry->crashes);
  } else {
    error_set(&cause, ERROR_SYSTEM,
              "the daemon was killed %lld times during this import, perhaps for lack of memory, so "
              "it is not tried again; --max-import-memory bounds an import",
              (long long)entry->kills);
  }
  log_line("%s: %s", entry->name, cause.message);
  store_mark_failed(store, entry->id, &cause, &(Error){0});
}

static bool visit_if_due(void *context, Entry *entry, Error *error) {
  const Search *search = context;
  if (entry->crashes >= MAX_CRASHES || entry->kills >= MAX_KILLS) {
    if (entry->state != STATE_FAILED) give_up(search->store, entry);
    return true;
  }
  bool is_durable = entry->has_recipe ||
                    file_exists(store_upload_path(store_paths(search->store), entry->id).text);
  return !is_durable || (entry->state == STATE_FAILED && !should_retry(search, entry)) ||
         search->visit(search->context, entry, error);
}

bool resume_visit_pending(Store *store, bool at_start, EntryVisitor visit, void *context,
                          Error *error) {
  return catalog_visit_orphans(store_catalog(store), visit_if_due,
                               &(Search){store, at_start, visit, context}, error);
}

// A recipe that starts with this has a trace's id and the name of its binaries, which may be empty.
#define SYMBOLIZE_RECIPE TEXT("symbolize:\0")

void resume_write_recipe(const MergePlan *plan, const char *binaries_name, Buffer *recipe) {
  if (plan->symbolizes) buffer_add(recipe, SYMBOLIZE_RECIPE);
  buffer_add(recipe, buffer_text(&plan->operands));
  if (binaries_name) buffer_add(recipe, text_of(binaries_name));
}

static bool symbolize_again(Store *store, Entry *entry, Text recipe, ImportOptions options,
                            Error *error) {
  const char *id = recipe.data + SYMBOLIZE_RECIPE.size;
  const char *name = id + strlen(id) + 1;
  Path upload = store_upload_path(store_paths(store), entry->id);
  MergePlan plan = {0};
  bool ok = import_plan_symbolizing(store, id, options, &plan, error) &&
            (!*name || merge_plan_add_upload(&plan, upload.text, name, error)) &&
            import_run(store, entry, (ImportSource){-1, &plan}, options, error);
  merge_plan_free(&plan);
  return ok;
}

static bool merge_again(Store *store, Entry *entry, Text ids, ImportOptions options, Error *error) {
  if (text_starts_with(ids, SYMBOLIZE_RECIPE))
    return symbolize_again(store, entry, ids, options, error);
  MergePlan plan = {0};
  bool ok = true;
  for (const char *id = ids.data; ok && id < ids.data + ids.size; id += strlen(id) + 1) {
    ok = import_add_to_plan(store, id, options, &plan, error);
  }
  ok = ok && import_run(store, entry, (ImportSource){-1, &plan}, options, error);
  merge_plan_free(&plan);
  return ok;
}

bool resume_import(Store *store, Entry *entry, ImportOptions options, Error *error) {
  Buffer recipe = {0};
  bool ok = catalog_read_recipe(store_catalog(store), entry->id, &recipe, error) &&
            (buffer_pad(&recipe) || FAIL_MEMORY(error)) &&
            (recipe.size ? merge_again(store, entry, buffer_text(&recipe), options, error)
                         : import_from_origin(store, entry, options, error));
  buffer_free(&recipe);
  return ok;
}
