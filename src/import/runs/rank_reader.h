// Reads a RankInfo from the stored trace of a watched file. Nothing here owns memory.
#ifndef TRACED_IMPORT_RUNS_RANK_READER_H
#define TRACED_IMPORT_RUNS_RANK_READER_H

#include "store/paths.h"

// Sets the entry's rank_info, if its trace is PyTorch's profile of one rank among several.
bool rank_info_read(const StorePaths *paths, Entry *entry, Error *error);

#endif
