// The limits on one import or query. The process sets them once, before it starts any thread.
// A record over `string_size` or `nesting` is skipped with a warning. Exceeding any other limit
// fails with ERROR_OVER_LIMIT. Nothing here owns memory.
#ifndef TRACED_BASE_LIMITS_H
#define TRACED_BASE_LIMITS_H

#include <stddef.h>
#include <stdint.h>

// All numbers but `nesting` are in bytes. 0 means no limit.
typedef struct {
  int64_t unpacked_size;        // --max-unpacked-size: of one file, including all its members
  int64_t string_size;          // --max-string-size: of a string, line or record that is held whole
  int64_t nesting;              // --max-nesting: of arrays and objects
  int64_t import_memory;        // --max-import-memory
  int64_t query_memory;         // --max-query-memory
  int64_t query_disk;           // --max-query-disk: a query's temporary files
  int64_t total_memory;         // --max-memory: of the whole daemon; see memory_pool.h
  const char *spill_directory;  // where large Buffers spill; NULL if they must stay in memory
} Limits;

extern Limits limits;

// Hard caps that no flag can raise: a query cannot return a longer value, and args are walked
// recursively.
enum { STRING_SIZE_CEILING = 256 << 20, NESTING_CEILING = 4096 };

static inline size_t within_ceiling(int64_t limit, int64_t ceiling) {
  return (size_t)(limit > 0 && limit < ceiling ? limit : ceiling);
}

static inline size_t max_string_size(void) {
  return within_ceiling(limits.string_size, STRING_SIZE_CEILING);
}

static inline size_t max_nesting_depth(void) {
  return within_ceiling(limits.nesting, NESTING_CEILING);
}

#endif
