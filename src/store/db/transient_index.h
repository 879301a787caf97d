// A hash index that a virtual table builds while a query runs, so that a join on its columns is not
// quadratic. SQLite makes such indexes itself only for ordinary tables.
//
// It maps one or more keys to records of int64_t, such as a row's number or its columns. A lookup
// finds every record whose keys SQLite could take as equal, whatever the affinities, and seldom
// others. So the table must let SQLite check each row again, by leaving `omit` unset.
//
//     TransientIndex index = {.key_count = 1, .record_words = 1};
//     for (int64_t row = 0; row < count; row++) {
//       transient_index_add(&index, &keys[row], &row, error);
//     }
//     transient_index_finish(&index, error);
//
//     IndexMatches matches;
//     if (!transient_index_find(&index, argv, &matches)) scan_instead();
//     for (const int64_t *row; (row = index_matches_next(&matches));) use(*row);
//
// The owner calls transient_index_free. It should be the table and not a cursor, because SQLite
// opens a new cursor for each run of a correlated subquery.
#ifndef TRACED_STORE_DB_TRANSIENT_INDEX_H
#define TRACED_STORE_DB_TRANSIENT_INDEX_H

#include "base/buffer.h"
#include "store/db/db.h"

enum { MAX_INDEX_KEYS = 8 };

typedef struct {
  // The owner sets these three.
  size_t key_count;
  size_t record_words;
  unsigned keys_with_is;  // a bit for each key that is compared with IS, so that NULL finds NULL

  bool is_finished;
  unsigned keys_with_numbers;
  unsigned keys_with_numerals;  // text that may spell a number, other than a plain integer
  Buffer records;
  Buffer hashes;   // uint32_t for each record, until the index is finished
  Buffer entries;  // IndexEntry for each record, by bucket
  Buffer starts;   // uint32_t: each bucket's first entry, and then the end of the last
} TransientIndex;

typedef struct {
  uint32_t hash;
  uint32_t record;
} IndexEntry;

// The rest of a lookup's records. A zeroed IndexMatches has none.
typedef struct {
  const TransientIndex *index;
  const IndexEntry *at;
  const IndexEntry *end;
  uint32_t hash;
} IndexMatches;

// For xBestIndex: whether a constraint is a usable = or IS that compares text bytewise. SQLite also
// offers an IN list as =, and then starts a scan for each of its values.
bool transient_index_serves(sqlite3_index_info *info, int constraint);

// Copies the record. The keys are only hashed.
bool transient_index_add(TransientIndex *index, const Value *keys, const int64_t *record,
                         Error *error);

// Call this once, between the last record and the first lookup.
bool transient_index_finish(TransientIndex *index, Error *error);

// Returns false if the index cannot tell which records match, as for 7 among texts like '7.0'. The
// caller must then scan.
bool transient_index_find(const TransientIndex *index, sqlite3_value *const *keys,
                          IndexMatches *matches);

// Returns the next record, in the order in which they were added, or NULL at the end.
static inline const int64_t *index_matches_next(IndexMatches *matches) {
  enum { PREFETCH_DISTANCE = 8 };
  while (matches->at != matches->end && matches->at->hash != matches->hash) matches->at++;
  if (matches->at == matches->end) return NULL;
  const int64_t *records = BUFFER_ITEMS(int64_t, &matches->index->records);
  size_t words = matches->index->record_words;
  if (matches->end - matches->at > PREFETCH_DISTANCE) {
    __builtin_prefetch(records + matches->at[PREFETCH_DISTANCE].record * words);
  }
  return records + (matches->at++)->record * words;
}

// Leaves the index empty and unfinished, with the owner's settings.
void transient_index_free(TransientIndex *index);

#endif
