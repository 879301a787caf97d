// Groups the files of watched directories into runs (see store/catalog/runs.h). Any thread or
// process may do so. Nothing here owns memory.
#ifndef TRACED_IMPORT_RUNS_GROUPING_H
#define TRACED_IMPORT_RUNS_GROUPING_H

#include "store/store.h"

// Takes a ready entry that has needs_grouping. If it is the profile of a rank, groups it with the
// other files of its cycle, which may move those between runs. After a failure the entry still has
// needs_grouping in the catalog.
bool group_file(Store *store, Entry *entry, Error *error);

// Calls group_file for the entries that wait for it, as after a crash or an upgrade, for about
// `seconds` at most.
bool group_waiting_files(Store *store, double seconds, Error *error);

#endif
