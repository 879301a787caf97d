#include "store/db/transient_index.h"

#include <ctype.h>
#include <xxhash.h>

// A comparison may first turn text into a number or a number into text, and a virtual table is not
// told which. So 7, 7.0 and '7' all hash alike. Other spellings, such as '7.0' and '7e0', are
// numerals: they hash as text, and cannot be compared with numbers here.
typedef struct {
  uint64_t hash;
  unsigned nulls;  // these have a bit for each key
  unsigned numbers;
  unsigned numerals;
} KeyDigest;

static bool may_spell_number(Text text) {
  bool has_digit = false;
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    has_digit |= is_digit(c);
    if (is_digit(c) || c == '+' || c == '-' || c == '.' || c == 'e' || c == 'E') continue;
    if (!isspace((unsigned char)c)) return text_equal(text_after(text, i), TEXT("Inf"));
  }
  return has_digit;
}

static uint64_t word_of_real(double real) {
  if (real >= -0x1p63 && real < 0x1p63 && real == (double)(int64_t)real) {
    return (uint64_t)(int64_t)real;
  }
  return XXH3_64bits(&real, sizeof real);
}

static void add_key(KeyDigest *digest, size_t position, Value key) {
  unsigned bit = 1U << position;
  uint64_t word = UINT64_MAX / 3;  // for NULL; any unusual number would do
  int64_t integer;
  if (key.type == VALUE_NULL) {
    digest->nulls |= bit;
  } else if (key.type == VALUE_INTEGER || key.type == VALUE_REAL) {
    digest->numbers |= bit;
    word = key.type == VALUE_INTEGER ? (uint64_t)key.integer : word_of_real(key.real);
  } else if (text_to_int64(key.text, &integer)) {
    word = (uint64_t)integer;
  } else {
    if (may_spell_number(key.text)) digest->numerals |= bit;
    word = XXH3_64bits(key.text.data, key.text.size);
  }
  static const uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15;
  uint64_t mixed = (digest->hash ^ word) * GOLDEN_RATIO;
  digest->hash = (mixed ^ mixed >> 32) * GOLDEN_RATIO;
}

static uint32_t short_hash(const KeyDigest *digest) { return (uint32_t)(digest->hash >> 32); }

static size_t bucket_of(uint32_t hash, size_t buckets) { return (uint64_t)hash * buckets >> 32; }

bool transient_index_serves(sqlite3_index_info *info, int constraint) {
  int op = info->aConstraint[constraint].op;
  return info->aConstraint[constraint].usable &&
         (op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS) &&
         !sqlite3_stricmp(sqlite3_vtab_collation(info, constraint), "BINARY");
}

bool transient_index_add(TransientIndex *index, const Value *keys, const int64_t *record,
                         Error *error) {
  KeyDigest digest = {0};
  for (size_t i = 0; i < index->key_count; i++) add_key(&digest, i, keys[i]);
  if (digest.nulls & ~index->keys_with_is) return true;
  index->keys_with_numbers |= digest.numbers;
  index->keys_with_numerals |= digest.numerals;
  uint32_t hash = short_hash(&digest);
  return (BUFFER_COUNT(uint32_t, &index->hashes) < UINT32_MAX &&
          buffer_append(&index->records, record, index->record_words * sizeof *record) &&
          BUFFER_PUSH(&index->hashes, hash)) ||
         FAIL_MEMORY(error);
}

// A counting sort by bucket. Filling each bucket from its end leaves `starts` at the beginnings.
bool transient_index_finish(TransientIndex *index, Error *error) {
  enum { ENTRIES_IN_BUCKET = 4 };
  size_t count = BUFFER_COUNT(uint32_t, &index->hashes);
  size_t buckets = count / ENTRIES_IN_BUCKET + 1;
  if (!buffer_zero_extend(&index->starts, (buckets + 1) * sizeof(uint32_t)) ||
      !buffer_reserve(&index->entries, (count + 1) * sizeof(IndexEntry))) {
    return FAIL_MEMORY(error);
  }
  const uint32_t *hashes = BUFFER_ITEMS(uint32_t, &index->hashes);
  uint32_t *starts = BUFFER_ITEMS(uint32_t, &index->starts);
  IndexEntry *entries = BUFFER_ITEMS(IndexEntry, &index->entries);
  for (size_t i = 0; i < count; i++) starts[bucket_of(hashes[i], buckets)]++;
  for (size_t i = 0; i < buckets; i++) starts[i + 1] += starts[i];
  for (size_t i = count; i--;) {
    entries[--starts[bucket_of(hashes[i], buckets)]] = (IndexEntry){hashes[i], (uint32_t)i};
  }
  index->entries.size = count * sizeof(IndexEntry);
  buffer_free(&index->hashes);
  return index->is_finished = true;
}

static Value value_of_argument(sqlite3_value *argument) {
  int type = sqlite3_value_type(argument);
  if (type == SQLITE_NULL) return NULL_VALUE;
  if (type == SQLITE_INTEGER) return integer_value(sqlite3_value_int64(argument));
  if (type == SQLITE_FLOAT) return real_value(sqlite3_value_double(argument));
  const char *data = sqlite3_value_blob(argument);
  return text_value(data ? (Text){data, (size_t)sqlite3_value_bytes(argument)} : TEXT(""));
}

bool transient_index_find(const TransientIndex *index, sqlite3_value *const *keys,
                          IndexMatches *matches) {
  assert(index->is_finished);
  *matches = (IndexMatches){0};
  KeyDigest digest = {0};
  for (size_t i = 0; i < index->key_count; i++) add_key(&digest, i, value_of_argument(keys[i]));
  if (digest.nulls & ~index->keys_with_is) return true;
  if (digest.numbers & index->keys_with_numerals || digest.numerals & index->keys_with_numbers) {
    return false;
  }
  uint32_t hash = short_hash(&digest);
  const uint32_t *start = BUFFER_ITEMS(uint32_t, &index->starts) +
                          bucket_of(hash, BUFFER_COUNT(uint32_t, &index->starts) - 1);
  const IndexEntry *entries = BUFFER_ITEMS(IndexEntry, &index->entries);
  *matches = (IndexMatches){index, entries + start[0], entries + start[1], hash};
  return true;
}

void transient_index_free(TransientIndex *index) {
  BUFFERS_FREE(&index->records, &index->hashes, &index->entries, &index->starts);
  *index = (TransientIndex){.key_count = index->key_count,
                            .record_words = index->record_words,
                            .keys_with_is = index->keys_with_is};
}
