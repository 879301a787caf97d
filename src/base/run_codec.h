// Packs the records of a sorted run, which differ little from one to the next, for the sorter's
// scratch file. They go in groups. Nothing here owns memory.
#ifndef TRACED_BASE_RUN_CODEC_H
#define TRACED_BASE_RUN_CODEC_H

#include <stddef.h>
#include <stdint.h>

enum { RECORDS_IN_GROUP = 32 };

// Both functions touch up to this many bytes, however short the packed group is.
static inline size_t packed_group_room(size_t words) {
  return 1 + words * (1 + RECORDS_IN_GROUP * sizeof(int64_t)) + sizeof(int64_t);
}

// Packs the `count` records that `order` picks, from 1 to RECORDS_IN_GROUP. Returns the end of what
// it wrote.
char *pack_group(const int64_t *records, size_t words, const uint32_t *order, size_t count,
                 char *out);

// Moves `in` past a group, and returns how many records it has put into `records`.
size_t unpack_group(const char **in, size_t words, int64_t *records);

#endif
