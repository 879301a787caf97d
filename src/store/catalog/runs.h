// The catalog's runs. A run is the files that the ranks of one training job wrote for one profiling
// cycle. It has an entry of its own, which is always ready, and whose trace file is their merge.
// That file is made on demand, like an evicted one. Nothing here owns memory.
#ifndef TRACED_STORE_CATALOG_RUNS_H
#define TRACED_STORE_CATALOG_RUNS_H

#include "store/catalog/catalog.h"

typedef struct {
  TraceId id;
  TraceId run_id;  // empty if it is in no run
  int64_t serial;
  RankInfo info;
} RankFile;

// Appends a RankFile for each file of the run, in order of rank.
bool catalog_read_run_files(Catalog *catalog, TraceId run, Buffer *files, Error *error);

// Appends a RankFile for each file that shares its directory_key or pattern_key with `entry` and
// starts within `margin_ns` of it, and for the other files of their runs. It leaves out `entry`.
bool catalog_read_nearby_files(Catalog *catalog, const Entry *entry, int64_t margin_ns,
                               Buffer *files, Error *error);

// The first and the last of the names, and of the paths, of a run's files.
typedef struct {
  Path names[2];
  Path paths[2];
} RunFileNames;

bool catalog_read_run_file_names(Catalog *catalog, TraceId run, RunFileNames *names, Error *error);

// Stores the entry's rank_info, run_id and needs_grouping. The caller then refreshes the runs that
// it has joined or left.
bool catalog_set_grouping(Catalog *catalog, const Entry *entry, Error *error);

// Brings a run's entry up to date with its files, which makes its merge outdated. Removes the entry
// if it has no files.
bool catalog_refresh_run(Catalog *catalog, TraceId run, Error *error);

// For a rebuilt catalog: takes files out of the runs that it lacks.
bool catalog_forget_lost_runs(Catalog *catalog, Error *error);

#endif
