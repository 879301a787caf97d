// Prints the traces that the selectors choose, for list and rm.
#ifndef TRACED_CLI_LIST_H
#define TRACED_CLI_LIST_H

#include "cli/options.h"

// Appends the TraceId of each printed trace to `ids`, which the caller frees, unless it is NULL.
bool list_print(const Options *options, Store *store, Buffer *ids, Error *error);

#endif
