// Delta-encodes the records of a sorted run, in groups, for the sorter's scratch file. Neighbouring
// records differ little, so they pack well. Nothing here owns memory.
#ifndef TRACED_BASE_RUN_CODEC_H
#define TRACED_BASE_RUN_CODEC_H

#include <stddef.h>
#include <stdint.h>

enum { RECORDS_IN_GROUP = 32 };

// The room that a packed group needs. pack_group and unpack_group may touch this many bytes,
// however short the group is.
static inline size_t packed_group_room(size_t words) {
  return 1 + words * (1 + RECORDS_IN_GROUP * sizeof(int64_t)) + sizeof(int64_t);
}

// Packs the `count` records whose indices are in `order`; `count` is from 1 to RECORDS_IN_GROUP.
// Returns the end of the output.
char *pack_group(const int64_t *records, size_t words, const uint32_t *order, size_t count,
                 char *out);

// Unpacks one group into `records`, and advances `in` past it. Returns the number of records.
size_t unpack_group(const char **in, size_t words, int64_t *records);

#endif
