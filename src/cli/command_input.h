// The open traces that a command works on. A CommandInput starts zeroed, must not be moved, and its
// owner calls command_input_close.
#ifndef TRACED_CLI_COMMAND_INPUT_H
#define TRACED_CLI_COMMAND_INPUT_H

#include "cli/choosing.h"
#include "multi/sum.h"

typedef struct {
  Store *store;
  Entry entry;  // with --together, it has only a name
  Entry base_entry;
  Progress progress;
  AnalysisRequest analysis;
  ChosenTraces chosen;  // for --each and --together
  TraceSum sum;
} CommandInput;

// Opens the first `count` operands, each a file, a directory or an id, and merges them if there are
// several. With `listed`, the result is always a merge, even of one operand, and is stored
// permanently. With --together it opens the sum of the chosen traces instead, and with --each it
// only chooses them. Also opens --base, if given.
bool command_input_open(CommandInput *input, const Options *options, Store *store, size_t count,
                        bool listed, Error *error);

// Names the traces that --together left out. Returns false if there are any, or if `error` is set.
bool command_input_close(CommandInput *input, Error *error);

#endif
