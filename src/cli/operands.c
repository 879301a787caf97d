#include "cli/operands.h"

#include <fcntl.h>
#include <unistd.h>

#include "cli/console.h"
#include "ingest/import.h"

#define ID_PREFIX TEXT("id:")

int operand_open(const char *operand, Error *error) {
  // Without O_NONBLOCK, opening a FIFO would wait for its writer.
  int fd = strcmp(operand, "-") ? open(operand, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                                : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  if (fd < 0) error_set_errno(error, "cannot open it");
  return fd;
}

bool operand_blame(const char *operand, Error *error) {
  Error cause = *error;
  *error = (Error){0};
  // A path can be longer than a message, and must not push the cause out of it.
  enum { LONGEST_SHOWN = 200 };
  if (strlen(operand) > LONGEST_SHOWN) operand = path_base_name(operand);
  return FAIL(error, cause.code, "%s: %s", strcmp(operand, "-") ? operand : "standard input",
              cause.message);
}

static bool import_new(const Options *options, Store *store, int fd, Entry *entry, Error *error) {
  ImportOptions how = {options->strict, console_report, entry->name};
  bool ok = import_run(store, entry, fd, how, error);
  console_clear_progress();
  if (!ok) store_remove(store, entry->id, &(Error){0});
  return ok;
}

static bool reuse(const Options *options, Store *store, bool listed, Entry *entry, Error *error) {
  return (!options->strict || import_check_strict(entry, error)) &&
         (!listed || store_keep(store, entry, NULL, error));
}

bool operand_import(const Options *options, Store *store, const char *operand, bool listed,
                    Entry *entry, Error *error) {
  int fd = operand_open(operand, error);
  bool ok = fd >= 0 && import_submit_file(store, fd, operand, NULL, listed, entry, error) &&
            (entry->state == STATE_READY ? reuse(options, store, listed, entry, error)
                                         : import_new(options, store, fd, entry, error));
  if (fd >= 0) close(fd);
  if (ok) import_log_warnings(entry);
  return ok || operand_blame(operand, error);
}

bool operand_find_id(Store *store, const char *operand, Entry *entry, Error *error) {
  if (text_starts_with(text_of(operand), ID_PREFIX)) operand += ID_PREFIX.size;
  return catalog_find(store_catalog(store), operand, entry, error);
}

bool operand_find_trace(const Options *options, Store *store, const char *operand, Entry *entry,
                        Error *error) {
  TraceId id;
  bool may_be_id = trace_id_parse(text_of(operand), &id) || !strcmp(operand, "latest");
  if (!text_starts_with(text_of(operand), ID_PREFIX) &&
      (!may_be_id || access(operand, F_OK) == 0)) {
    return operand_import(options, store, operand, false, entry, error);
  }
  return operand_find_id(store, operand, entry, error) &&
         (reuse(options, store, false, entry, error) || operand_blame(operand, error));
}
