// Reads what PyTorch records about a collective. Depending on the version, that is in the args of
// its kernel, in those of the calls around the launch, or only in their names. The owner of a
// CollectiveReader calls collective_reader_free.
#ifndef TRACED_SQL_TORCH_COLLECTIVE_ARGS_H
#define TRACED_SQL_TORCH_COLLECTIVE_ARGS_H

#include "sql/torch/torch_slices.h"

// Texts are ids in the reader's `texts`, or 0 if unrecorded. Numbers are -1 if unrecorded.
typedef struct {
  uint32_t name;  // as the file spells it, such as "all_reduce" or "allreduce"
  uint32_t kind;  // the same for all spellings
  uint32_t group_name;
  uint32_t group_ranks;  // equal for equal members, within one version of PyTorch
  int64_t group_size;
  int64_t sequence;
  int64_t bytes;
  bool has_equal_sizes;  // on all ranks, unlike all-to-all
  bool waits_for_all;    // no rank can finish before all have started, unlike a broadcast
  bool is_point_to_point;
  bool is_on_host;
  bool is_unfinished;
} CollectiveArgs;

enum { COLLECTIVE_KEY_COUNT = 12 };

// Start with (CollectiveReader){session, texts}. It borrows both.
typedef struct {
  SqlSession *session;
  Interner *texts;
  ArgsKey keys[COLLECTIVE_KEY_COUNT];
  EventScan slice;
  EventScan caller;
  Buffer args;
  Buffer scratch;
  Buffer types;
} CollectiveReader;

// `id` is a kernel or a collective on the host, and `launch_id` its launch or 0. Failures go to the
// session's error.
bool collective_read(CollectiveReader *reader, int64_t id, int64_t launch_id, CollectiveArgs *args);

void collective_reader_free(CollectiveReader *reader);

#endif
