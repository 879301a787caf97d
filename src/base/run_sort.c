// A radix sort, on as many leading bits of the key as will probably tell the records apart. Each
// range that they leave tied is then sorted in the same way. The orders that tracers write are
// tried first.
#include "base/run_sort.h"

#include "base/numbers.h"

enum { FEW_RECORDS = 16, MAX_DIGITS = 3, MAX_DIGIT_BITS = 11, INDEX_BITS = 31 };

// An item is a record's index, below the bits of its key that are being sorted by.
typedef uint64_t Item;

typedef struct {
  const int64_t *records;
  RecordShape shape;
  Item *spare;
} Run;

static inline uint32_t index_of(Item item) { return item & ((1U << INDEX_BITS) - 1); }

static inline const int64_t *record_of(const Run *run, Item item) {
  return run->records + index_of(item) * run->shape.words;
}

static inline bool in_order(const Run *run, Item a, Item b) {
  return compare_records(record_of(run, a), record_of(run, b), run->shape.key_words) <= 0;
}

static void sort_few(const Run *run, Item *items, size_t count) {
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

// Tracers that write a call when it returns list children before their parent. Read backwards,
// the parent comes first and waits on a stack until its children have passed.
// False, with `items` as they were, unless that sorts them. It gives up at the first sign.
static bool undo_end_order(const Run *run, Item *items, size_t count) {
  Item *sorted = run->spare;  // from its end, while the stack grows from its start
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

// Sorts by the leading bits in which one word of the records differs. False if it is the same in
// all.
static bool sort_by_word(const Run *run, Item *items, size_t count, size_t word) {
  int64_t *keys = (int64_t *)run->spare;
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
    Item *to = from == items ? run->spare : items;
    sort_by_digit(from, count, INDEX_BITS + done, digit_bits, to);
    from = to;
  }
  if (from != items) memcpy(items, from, count * sizeof *items);
  return true;
}

// The records agree before `word`. Each level uses up a word or at least 15 bits of one.
// NOLINTNEXTLINE(misc-no-recursion)
static void sort_range(const Run *run, Item *items, size_t count, size_t word) {
  if (count <= FEW_RECORDS) {
    sort_few(run, items, count);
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
  uint32_t *order = (uint32_t *)(void *)run.spare;
  for (size_t i = 0; i < count; i++) order[i] = index_of(items[i]);
  return order;
}
