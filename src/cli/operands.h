// Turns the FILE and TRACE operands of commands into entries and open traces.
#ifndef TRACED_CLI_OPERANDS_H
#define TRACED_CLI_OPERANDS_H

#include "analysis/request.h"
#include "cli/options.h"
#include "import/merge_plan.h"

// Puts the operand before the error's message. Always false.
bool operand_blame(const char *operand, Error *error);

// The import of a file, a directory or a merge, in three steps, so that several can run at once.
// It starts zeroed but for its first members, which it borrows. Each step follows even a failure.
typedef struct {
  const Options *options;
  Store *store;
  bool listed;                // else a new import is only cache
  const atomic_size_t *turn;  // NULL, or the `place` of the one whose progress is shown
  size_t place;

  Entry entry;
  int fd;
  bool is_merge;
  MergePlan plan;
  const char *blamed;
  Error failure;
} Intake;

// Without `merges`, there is one operand, and it is no id.
void intake_begin(Intake *intake, const char *const *operands, size_t count, bool merges);

// On any thread. It has nothing to do if an earlier import still holds.
void intake_run(Intake *intake);

// Logs the warnings, and hands over the entry, which the caller clears.
bool intake_end(Intake *intake, Entry *entry, Error *error);

// An id, with or without "id:".
bool operand_find_id(Store *store, const char *operand, Entry *entry, Error *error);

// The traces that a command works on. It starts zeroed, and its owner calls subject_close.
typedef struct {
  Store *store;
  Entry entry;
  Entry base_entry;
  Progress progress;
  AnalysisRequest analysis;
} Subject;

// Opens the merge of the first `count` operands, each a file, a directory or an id; and the base,
// if there is one. With `listed`, the merge is stored for good, also if it is of one.
bool subject_open(Subject *subject, const Options *options, Store *store, size_t count, bool listed,
                  Error *error);

void subject_close(Subject *subject);

#endif
