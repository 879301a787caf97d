// Reads what the path of a rank's file says about its job. Nothing here owns memory.
#ifndef TRACED_IMPORT_RUNS_RANK_PATHS_H
#define TRACED_IMPORT_RUNS_RANK_PATHS_H

#include "store/catalog/runs.h"

// Returns the directory of `path`, with `*` for each rank or host in it, so that the ranks of a job
// get one result even if each has its own directory. `host` is the one that the file states, or "".
//
//     /runs/gpu-node-07/rank3/step_10/trace.json  ->  /runs/gpu-node*/rank*/step_10
Path rank_directory_pattern(const char *path, int64_t rank, const char *host);

// Returns what the file's name has before its rank, with `*` for a host: "bert" for
// bert_rank3.json. It is empty if the name has no rank.
Path rank_name_prefix(const char *path, const char *host);

// Names a run after what its files' names have in common, or else after their directory.
Path run_name(const RunFileNames *files);

#endif
