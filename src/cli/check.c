#include "cli/commands.h"
#include "cli/console.h"
#include "cli/operands.h"
#include "upkeep/verify.h"

typedef struct {
  Store *store;
  const ImportOptions *repair;
  RowWriter writer;
  Buffer out;
  size_t unusable;
} Check;

// A daemon may have removed or evicted the trace while it was being read, so a damaged trace is
// looked up and verified again. Returns false if it no longer exists.
static bool verify_with_recheck(Check *check, Entry *entry, Verdict *verdict, Error *problem) {
  TraceId id = entry->id;
  *verdict = verify_trace(check->store, entry, NULL, problem);
  if (*verdict != VERDICT_DAMAGED) return true;
  Error lookup = {0};
  if (!store_find_settled(check->store, id, entry, &lookup)) return lookup.code != ERROR_CANCELLED;
  *problem = (Error){0};
  *verdict = verify_trace(check->store, entry, check->repair, problem);
  return true;
}

static bool check_entry(void *context, Entry *entry, Error *error) {
  Check *check = context;
  Verdict verdict;
  Error problem = {0};
  if (!verify_with_recheck(check, entry, &verdict, &problem)) return true;
  if (console_stop_signal()) return FAIL(error, ERROR_CANCELLED, "cancelled");
  check->unusable += verdict >= VERDICT_NEWER;
  rows_write(&check->writer,
             VALUES(string_value(entry->id.text), string_value(entry->name),
                    string_value(verdict_name(verdict)), string_value(problem.message)),
             &check->out);
  return console_flush(&check->out, error);
}

static bool check_operands(Check *check, const Options *options, Error *error) {
  Entry entry = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < options->operand_count; i++) {
    ok = operand_find_id(check->store, options->operands[i], &entry, error) &&
         check_entry(check, &entry, error);
  }
  entry_clear(&entry);
  return ok;
}

bool command_check(const Options *options, Store *store, Error *error) {
  ImportOptions repair = {.jobs = (size_t)options->jobs, .report = console_report};
  Check check = {store, options->repairs ? &repair : NULL, .writer.format = options->format};
  rows_write(&check.writer,
             VALUES(string_value("id"), string_value("name"), string_value("result"),
                    string_value("detail")),
             &check.out);
  bool ok = options->operand_count
                ? check_operands(&check, options, error)
                : catalog_visit_all(store_catalog(store), check_entry, &check, error);
  rows_finish(&check.writer, ok ? NULL : error, &check.out);
  ok = console_flush(&check.out, error) && ok;
  rows_free(&check.writer);
  buffer_free(&check.out);
  return ok && (!check.unusable ||
                FAIL(error, ERROR_DAMAGED_STORE, "traces that are not sound: %zu%s", check.unusable,
                     options->repairs ? "" : "; --repair imports damaged ones again"));
}
