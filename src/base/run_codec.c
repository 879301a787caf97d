// A packed group starts with its record count. Then, for each word of the record, come the first
// record's value, a width in bytes, and the zigzagged deltas between successive records, each of
// that width.
#include "base/run_codec.h"

#include "base/numbers.h"
#include "base/sorter.h"
#include "base/vectors.h"

// Without optimisation, GCC warns that it cannot unroll a loop whose condition has an &&.
VECTORISED char *pack_group(const int64_t *records, size_t words, const uint32_t *order,
                            size_t count, char *out) {
  // Transposed: one array for each word. The first record is stored twice, so that its delta is 0,
  // and a short group is padded with its last record.
  int64_t columns[MAX_RECORD_WORDS][1 + RECORDS_IN_GROUP];
  for (size_t i = 0; i <= RECORDS_IN_GROUP; i++) {
    const int64_t *record = records + order[i ? min_size(i, count) - 1 : 0] * words;
#ifdef __OPTIMIZE__
#pragma GCC unroll 12
#endif
    for (size_t word = 0; word < MAX_RECORD_WORDS && word < words; word++)
      columns[word][i] = record[word];
  }
  *out++ = (char)count;
  for (size_t word = 0; word < words; word++) {
    const int64_t *values = columns[word];
    uint64_t differences[RECORDS_IN_GROUP];
    uint64_t used_bits = 0;
    for (size_t i = 0; i < RECORDS_IN_GROUP; i++) {
      used_bits |= differences[i] = zigzag(wrapping_subtract(values[i + 1], values[i]));
    }
    size_t width = bytes_in_use(used_bits);
    store_le64(out, (uint64_t)values[0]);
    out += sizeof *values;
    *out++ = (char)width;
#ifdef __OPTIMIZE__
#pragma GCC unroll 8
#endif
    for (size_t i = 1; width && i < count; i++, out += width) store_le64(out, differences[i]);
  }
  return out;
}

size_t unpack_group(const char **in, size_t words, int64_t *records) {
  const char *at = *in;
  size_t count = (size_t)*at++;
  const int64_t *end = records + count * words;
  for (size_t word = 0; word < words; word++) {
    int64_t value = records[word] = (int64_t)load_le64(at);
    at += sizeof value;
    size_t width = (size_t)*at++;
    uint64_t mask = mask_of_bytes(width);
    int64_t *record = records + words;
    for (; !width && record < end; record += words) record[word] = value;
    for (; record < end; record += words, at += width) {
      record[word] = value = wrapping_add(value, unzigzag(load_le64(at) & mask));
    }
  }
  *in = at;
  return count;
}
