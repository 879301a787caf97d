#include "base/log.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/list.h"
#include "cli/operands.h"

static bool remove_operands(const Options *options, Store *store, Error *error) {
  for (size_t i = 0; i < options->operand_count; i++) {
    Entry entry = {0};
    Error failure = {0};
    if (operand_find_id(store, options->operands[i], &entry, &failure) &&
        store_remove(store, entry.id, &failure)) {
      operand_log_if_label(options->operands[i], &entry);
    } else {
      console_defer_failure(error, &failure);
    }
    entry_clear(&entry);
  }
  return !error_occurred(error);
}

static bool remove_ids(Store *store, const TraceId *ids, size_t count, Error *error) {
  size_t removed = 0;
  for (size_t i = 0; i < count && !console_stop_signal(); i++) {
    Error failure = {0};
    if (store_remove(store, ids[i], &failure)) {
      removed++;
    } else {
      console_defer_failure(error, &failure);
    }
  }
  log_line("traces removed: %zu", removed);
  return removed == count || FAIL(error, ERROR_CANCELLED, "cancelled");
}

// Removes exactly the traces that it has listed, even if more arrive meanwhile.
static bool remove_selected(const Options *options, Store *store, Error *error) {
  Buffer ids = {0};
  bool ok = list_print(options, store, &ids, error);
  size_t count = BUFFER_COUNT(TraceId, &ids);
  if (ok && count && !options->confirms) {
    ok = FAIL(error, ERROR_USAGE, "nothing was removed; --yes removes the %zu listed", count);
  }
  ok = ok && remove_ids(store, BUFFER_ITEMS(TraceId, &ids), count, error);
  buffer_free(&ids);
  return ok;
}

bool command_rm(const Options *options, Store *store, Error *error) {
  bool has_ids = options->operand_count;
  if (has_ids != selector_is_empty(&options->selector)) {
    return FAIL(error, ERROR_USAGE, "rm takes %s",
                has_ids ? "ids or selectors, not both" : "at least one id, or a selector");
  }
  return (has_ids ? remove_operands : remove_selected)(options, store, error);
}
