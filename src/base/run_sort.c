// A radix sort on just enough leading bits of the key to tell most records apart. Each range of
// records that is still tied is then sorted in the same way. Two fast paths come first: input that
// is already sorted, and input that is ordered by end time.
#include "base/run_sort.h"

#include "base/numbers.h"

enum { MAX_INSERTION_SORT_COUNT = 16, MAX_DIGITS = 3, MAX_DIGIT_BITS = 11, INDEX_BITS = 31 };

// A record's index in the low INDEX_BITS, with the key bits being sorted on above it.
typedef uint64_t Item;

typedef struct {
  const int64_t *records;
  RecordShape shape;
  Item *scratch;
} Run;

static inline uint32_t index_of(Item item) { return item & ((1U << INDEX_BITS) - 1); }

static inline const int64_t *record_of(const Run *run, Item item) {
  return run->records + index_of(item) * run->shape.words;
}

static inline bool in_order(const Run *run, Item a, Item b) {
  return compare_records(record_of(run, a), record_of(run, b), run->shape.key_words) <= 0;
}

static void insertion_sort(const Run *run, Item *items, size_t count) {
  for (size_t i = 1; i < count; i++) {
    Item item = items[i];
    size_t at = i;
    for (; at && !in_order(run, items[at - 1], item); at--) items[at] = items[at - 1];
    items[at] = item;
  }
}

static bool is_sorted(const Run *run, const Item *items, size_t count) {
  for (size_t i = 1; i < count; i++) {
    if (!in_order(run, items[i - 1], items[i])) return false;
  }
  return true;
}

// The fast path for tracers that write a call when it returns, and so list children before their
// parent. Read backwards, the parent comes first, and waits on a stack until its children have been
// output. Returns false, leaving `items` unchanged, as soon as the output is out of order.
static bool undo_end_order(const Run *run, Item *items, size_t count) {
  Item *sorted = run->scratch;  // the output fills it from the end, and the stack from the start
  size_t depth = 0;
  size_t out = count;
  for (size_t left = count; out;) {
    if (left && (!depth || !in_order(run, items[left - 1], sorted[depth - 1]))) {
      sorted[depth++] = items[--left];
    } else {
      Item next = sorted[--depth];
      if (out < count && !in_order(run, next, sorted[out])) return false;
      sorted[--out] = next;
    }
  }
  memcpy(items, sorted, count * sizeof *items);
  return true;
}

static unsigned bits_in_use(uint64_t word) {
  return word ? 64 - (unsigned)__builtin_clzll(word) : 0;
}

static void sort_by_digit(const Item *from, size_t count, unsigned shift, unsigned bits, Item *to) {
  uint32_t starts[1 << MAX_DIGIT_BITS];
  size_t mask = ((size_t)1 << bits) - 1;
  memset(starts, 0, (mask + 1) * sizeof *starts);
  for (size_t i = 0; i < count; i++) starts[from[i] >> shift & mask]++;
  for (uint32_t digit = 0, sum = 0; digit <= mask; digit++) {
    sum += starts[digit];
    starts[digit] = sum - starts[digit];
  }
  for (size_t i = 0; i < count; i++) to[starts[from[i] >> shift & mask]++] = from[i];
}

// Sorts by the most significant bits in which `word` differs between the records. Returns false if
// that word is equal in all of them.
static bool sort_by_word(const Run *run, Item *items, size_t count, size_t word) {
  int64_t *keys = (int64_t *)run->scratch;
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;
  for (size_t i = 0; i < count; i++) {
    keys[i] = record_of(run, items[i])[word];
    lowest = min_int64(lowest, keys[i]);
    highest = max_int64(highest, keys[i]);
  }
  if (lowest == highest) return false;
  unsigned spread = bits_in_use((uint64_t)highest - (uint64_t)lowest);
  unsigned digit_bits = (unsigned)min_size(bits_in_use(count), MAX_DIGIT_BITS);
  unsigned bits = (unsigned)min_size(spread, (size_t)MAX_DIGITS * digit_bits);
  for (size_t i = 0; i < count; i++) {
    uint64_t key = ((uint64_t)keys[i] - (uint64_t)lowest) >> (spread - bits);
    items[i] = key << INDEX_BITS | index_of(items[i]);
  }
  Item *from = items;
  for (unsigned done = 0; done < bits; done += digit_bits) {
    Item *to = from == items ? run->scratch : items;
    sort_by_digit(from, count, INDEX_BITS + done, digit_bits, to);
    from = to;
  }
  if (from != items) memcpy(items, from, count * sizeof *items);
  return true;
}

// The records are equal in all words before `word`. Each level of recursion consumes a whole word
// or at least 15 bits of one, which bounds the depth.
// NOLINTNEXTLINE(misc-no-recursion)
static void sort_range(const Run *run, Item *items, size_t count, size_t word) {
  if (count <= MAX_INSERTION_SORT_COUNT) {
    insertion_sort(run, items, count);
    return;
  }
  if (is_sorted(run, items, count) || undo_end_order(run, items, count)) return;
  while (!sort_by_word(run, items, count, word)) word++;
  for (size_t start = 0, end = 1; start < count; start = end++) {
    while (end < count && (items[end] ^ items[start]) >> INDEX_BITS == 0) end++;
    if (end - start > 1) sort_range(run, items + start, end - start, word);
  }
}

const uint32_t *run_sort(const Buffer *records, RecordShape shape, Buffer *workspace) {
  size_t count = BUFFER_COUNT(int64_t, records) / shape.words;
  if (!buffer_reserve(workspace, 2 * count * sizeof(Item))) return NULL;
  Item *items = BUFFER_ITEMS(Item, workspace);
  Run run = {BUFFER_ITEMS(int64_t, records), shape, items + count};
  for (size_t i = 0; i < count; i++) items[i] = i;
  sort_range(&run, items, count, 0);
  uint32_t *order = (uint32_t *)(void *)run.scratch;
  for (size_t i = 0; i < count; i++) order[i] = index_of(items[i]);
  return order;
}
