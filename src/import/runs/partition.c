#include "import/runs/partition.h"

#include <stddef.h>
#include <stdlib.h>

#include "base/numbers.h"

static const int64_t SECOND_NS = 1000000000;

enum {
  // Step numbers vouch for a cycle, so the times need to agree less well.
  MAX_SECONDS_WITH_STEPS = 60,
  MAX_SECONDS_WITHOUT_STEPS = 10,
  // A gap separates groups only if it is this many times as wide as they are.
  MIN_GAP_RATIO = 4,
  // Durations that differ by less than one part in this many count as equal.
  DURATION_PRECISION = 50,
};

int64_t max_start_difference(const RankInfo *info) {
  return SECOND_NS * (info->first_step >= 0 ? MAX_SECONDS_WITH_STEPS : MAX_SECONDS_WITHOUT_STEPS);
}

// Consecutive files that are yet to be divided, and the widest spread that a group of them may
// have.
typedef struct {
  RankFile *files;
  size_t count;
  uint64_t max_start_spread;
  uint64_t max_duration_spread;
} FileRange;

// A field of RankInfo, by its offset.
#define FIELD(name) offsetof(RankInfo, name)

static int64_t field_of(const RankFile *file, size_t field) {
  int64_t value;
  memcpy(&value, (const char *)&file->info + field, sizeof value);
  return value;
}

static int compare_int64(int64_t a, int64_t b) { return (a > b) - (a < b); }

// The newer of equals comes first.
static int compare_field(const void *a, const void *b, void *field) {
  const RankFile *first = a;
  const RankFile *second = b;
  int order = compare_int64(field_of(first, *(size_t *)field), field_of(second, *(size_t *)field));
  return order ? order : compare_int64(second->serial, first->serial);
}

// How the values of one field are spread over a range.
typedef struct {
  uint64_t width;
  uint64_t widest_gap;
  size_t after_gap;  // the index of the file after that gap
  bool has_repeat;
} Spread;

// Sorts the range by the field.
static Spread sort_and_measure(FileRange range, size_t field) {
  qsort_r(range.files, range.count, sizeof *range.files, compare_field, &field);
  Spread spread = {0};
  for (size_t i = 1; i < range.count; i++) {
    uint64_t gap =
        (uint64_t)field_of(&range.files[i], field) - (uint64_t)field_of(&range.files[i - 1], field);
    spread.width += gap;
    spread.has_repeat |= !gap;
    if (gap <= spread.widest_gap) continue;
    spread.widest_gap = gap;
    spread.after_gap = i;
  }
  return spread;
}

static void narrow(uint64_t *max_spread, uint64_t gap) {
  if (gap / MIN_GAP_RATIO < *max_spread) *max_spread = gap / MIN_GAP_RATIO;
}

// Returns how many files, from the first, to divide from the rest: all if they are one group, and 0
// if they cannot be told apart.
static size_t find_cut(FileRange *range) {
  bool is_mixed = sort_and_measure(*range, FIELD(rank)).has_repeat;
  Spread start = sort_and_measure(*range, FIELD(start_ns));
  // A gap of less than a second may be due to the hosts' clocks.
  if ((is_mixed || start.width > range->max_start_spread) &&
      start.widest_gap >= (uint64_t)SECOND_NS) {
    if (is_mixed) narrow(&range->max_start_spread, start.widest_gap);
    return start.after_gap;
  }
  static const size_t KEYS[] = {FIELD(directory_key), FIELD(prefix_key)};
  for (size_t i = 0; is_mixed && i < COUNT_OF(KEYS); i++) {
    Spread key = sort_and_measure(*range, KEYS[i]);
    if (key.width) return key.after_gap;
  }
  Spread duration = sort_and_measure(*range, FIELD(duration_ns));
  if (!is_mixed && duration.width <= range->max_duration_spread) return range->count;
  uint64_t longer = (uint64_t)range->files[duration.after_gap].info.duration_ns;
  if (duration.widest_gap <= longer / DURATION_PRECISION) return 0;
  narrow(&range->max_duration_spread, duration.widest_gap);
  return duration.after_gap;
}

static bool is_same_recording(const RankInfo *a, const RankInfo *b) {
  return a->start_ns == b->start_ns && a->directory_key == b->directory_key &&
         a->prefix_key == b->prefix_key &&
         (a->duration_ns == b->duration_ns || a->path_key == b->path_key);
}

// Moves the files that have no newer version to the front, and returns their number.
static size_t take_newest_versions(FileRange range) {
  sort_and_measure(range, FIELD(rank));
  size_t count = 0;
  for (size_t i = 0; i < range.count; i++) {
    RankFile file = range.files[i];
    bool is_newest = true;
    for (size_t j = count; is_newest && j-- > 0 && range.files[j].info.rank == file.info.rank;) {
      is_newest = !is_same_recording(&range.files[j].info, &file.info);
    }
    if (!is_newest) continue;
    range.files[i] = range.files[count];
    range.files[count++] = file;
  }
  return count;
}

static bool divide(FileRange whole, Buffer *sizes, Error *error) {
  Buffer pending = {0};  // FileRange; the last is the first in the files' order
  BUFFER_PUSH(&pending, whole);
  while (pending.size && !pending.failed) {
    FileRange range = *BUFFER_LAST(FileRange, &pending);
    pending.size -= sizeof range;
    size_t cut = find_cut(&range);
    if (cut == range.count) {
      BUFFER_PUSH(sizes, cut);
    } else if (!cut) {
      for (size_t i = 0, one = 1; i < range.count; i++) BUFFER_PUSH(sizes, one);
    } else {
      FileRange rest = range;
      rest.files += cut;
      rest.count -= cut;
      range.count = cut;
      BUFFER_PUSH(&pending, rest);
      BUFFER_PUSH(&pending, range);
    }
  }
  bool ok = buffer_check(&pending, error) && buffer_check(sizes, error);
  buffer_free(&pending);
  return ok;
}

bool partition_files(RankFile *files, size_t count, Buffer *sizes, Error *error) {
  while (count) {
    FileRange range = {files, count, (uint64_t)max_start_difference(&files->info), UINT64_MAX};
    range.count = take_newest_versions(range);
    if (!divide(range, sizes, error)) return false;
    files += range.count;
    count -= range.count;
  }
  return true;
}
