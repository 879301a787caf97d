#include "base/parallel_jobs.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/operands.h"

typedef struct {
  const Options *options;
  Store *store;
  size_t begun;
  atomic_size_t ended;
  Error *error;
} Imports;

static bool begin(void *context, void *job) {
  Imports *imports = context;
  OperandImport *import = job;
  if (imports->begun == imports->options->operand_count || console_stop_signal()) return false;
  *import = (OperandImport){imports->options, imports->store, true, &imports->ended,
                            .index = imports->begun++};
  operand_import_begin(import, imports->options->operands + import->index, 1, false);
  return true;
}

static void work(void *import) { operand_import_run(import); }

static void end(void *context, void *import) {
  Imports *imports = context;
  Entry entry;
  Error failure = {0};
  if (operand_import_end(import, &entry, &failure)) {
    Buffer line = {0};
    buffer_printf(&line, "%s\n", entry.id.text);
    console_flush(&line, &failure);
    buffer_free(&line);
  }
  if (error_occurred(&failure)) console_defer_failure(imports->error, &failure);
  entry_clear(&entry);
  imports->ended++;
}

bool command_import(const Options *options, Store *store, Error *error) {
  Imports imports = {options, store, .error = error};
  return run_parallel_jobs(&(ParallelJobs){sizeof(OperandImport), begin, work, end, &imports},
                           (size_t)options->jobs, error) &&
         !error_occurred(error);
}
