// Divides files that agree in world size, steps and location into runs. The result depends only on
// the files, and not on the order of their arrival, so a file that shows an earlier guess to be
// wrong corrects it. Nothing here owns memory.
//
// Files belong together if they start at about the same time and have no rank twice. A rank that
// comes twice shows that several cycles or jobs are mixed. These are told apart by start,
// directory, name or duration, in that order. If nothing tells them apart clearly, each file stays
// alone.
#ifndef TRACED_IMPORT_RUNS_PARTITION_H
#define TRACED_IMPORT_RUNS_PARTITION_H

#include "store/catalog/runs.h"

// How far apart the files of one run may start, which allows for hosts' clocks that disagree.
int64_t max_start_difference(const RankInfo *info);

// Reorders the files so that each group is contiguous, and appends the groups' sizes to `sizes`, as
// size_t. Files that were rewritten or copied are grouped apart from their newer versions, and come
// after them.
bool partition_files(RankFile *files, size_t count, Buffer *sizes, Error *error);

#endif
