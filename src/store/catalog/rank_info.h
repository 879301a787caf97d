// What a watched file and its path say about the training job and the profiling cycle that it comes
// from. src/import/runs reads it, and groups files into runs by it. A RankInfo owns nothing.
#ifndef TRACED_STORE_CATALOG_RANK_INFO_H
#define TRACED_STORE_CATALOG_RANK_INFO_H

#include <stdint.h>

// Each field is also a column of the catalog, and a member of the sidecar. The keys are hashes, and
// are never 0 for the file of a rank.
// clang-format off
#define RANK_INFO_FIELDS(FIELD)                                                                    \
  FIELD(rank)                                                                                      \
  FIELD(world_size)    /* 0 if it is not known */                                                  \
  FIELD(first_step)    /* both are -1 if the file has no ProfilerStep */                           \
  FIELD(last_step)                                                                                 \
  FIELD(start_ns)      /* Unix time, by the clock of the rank's host */                            \
  FIELD(duration_ns)                                                                               \
  FIELD(directory_key) /* of the world size, backend and steps, and the directory */               \
  FIELD(pattern_key)   /* likewise, but without the ranks and hosts in the directory's path */     \
  FIELD(prefix_key)    /* of what the file's name has before its rank */                           \
  FIELD(path_key)      /* of the path, without a suffix for compression */
// clang-format on

typedef struct {
#define DECLARE_FIELD(name) int64_t name;
  RANK_INFO_FIELDS(DECLARE_FIELD)
#undef DECLARE_FIELD
} RankInfo;

#endif
