#include "support/support.h"
#include "symbols/build_id.h"
#include "symbols/text_tables.h"

static bool is_inside(Range a, Range b) {
  if (a.start != b.start) return a.start > b.start;
  return a.end != b.end ? a.end < b.end : a.id > b.id;
}

START_TEST(finds_the_range_that_a_scan_finds) {
  enum { COUNT = 40, SPACE = 200 };
  random_seed(_i);
  Range all[COUNT];
  Ranges ranges = {0};
  for (uint32_t id = 0; id < COUNT; id++) {
    uint64_t start = (uint64_t)random_below(SPACE);
    all[id] = (Range){start, start + (uint64_t)random_below(id % 4 ? 8 : 60), .id = id};
    ranges_add(&ranges, all[id].start, all[id].end, id);
  }
  REQUIRE(ranges_sort(&ranges, &(Error){0}));
  for (uint64_t address = 0; address < 2ULL * SPACE; address++) {
    const Range *expected = NULL;
    for (const Range *range = all; range < all + COUNT; range++)
      if (range->start <= address && address < range->end &&
          (!expected || is_inside(*range, *expected)))
        expected = range;
    const Range *found = ranges_find(&ranges, address);
    REQUIRE(expected ? found && found->id == expected->id : !found);
  }
  ranges_free(&ranges);
}
END_TEST

static const char KALLSYMS[] = "0000000000000000 A fixed_percpu_data\n"
                               "ffffffff81000000 T _text\n"
                               "ffffffff81000000 T startup_64\n"
                               "ffffffff81000100 W weak\n"
                               "ffffffff81000100 t local\r\n"
                               "not a symbol\n"
                               "ffffffff81000200 D data\n"
                               "ffffffffc0000000 t ext4_read\t[ext4]";

static const char JIT_MAP[] = "1000 100 old\n"
                              "0x2000 0x10 LazyCompile:*run a.js:1\n"
                              "3000 0 empty\n"
                              "11112222333344445 10 too long\n"
                              "1000 80 new\n";

static const struct {
  bool (*read)(Text, SymbolTable *, Error *);
  const char *text;
  uint64_t address;
  const char *name;
} LOOKUPS[] = {
    {kallsyms_read, KALLSYMS, 0, ""},
    {kallsyms_read, KALLSYMS, 0xffffffff810000ff, "startup_64"},
    {kallsyms_read, KALLSYMS, 0xffffffff81000100, "local"},
    {kallsyms_read, KALLSYMS, 0xffffffff81000200, ""},
    {kallsyms_read, KALLSYMS, 0xffffffffc0000010, "ext4_read"},
    {kallsyms_read, KALLSYMS, 0xffffffffc1000000, ""},
    {jit_map_read, JIT_MAP, 0x1000, "new"},
    {jit_map_read, JIT_MAP, 0x1080, ""},
    {jit_map_read, JIT_MAP, 0x200f, "LazyCompile:*run a.js:1"},
    {jit_map_read, JIT_MAP, 0x2010, ""},
    {jit_map_read, JIT_MAP, 0x3000, ""},
    {jit_map_read, JIT_MAP, 0x1112222333344445, ""},
};

START_TEST(names_addresses_from_text) {
  SymbolTable table = {0};
  REQUIRE(LOOKUPS[_i].read(text_of(LOOKUPS[_i].text), &table, &(Error){0}));
  Text name = symbol_table_name_at(&table, LOOKUPS[_i].address);
  ck_assert_str_eq(format("%.*s", (int)name.size, name.data), LOOKUPS[_i].name);
  symbol_table_free(&table);
}
END_TEST

#define TWENTY_BYTES "00112233445566778899aabbccddeeff01234567"

static const struct {
  const char *recorded;
  const char *actual;
  bool matches;
} BUILD_IDS[] = {
    {"ABcd", "abcd", true},
    {"abcd", "abcd00", false},
    {"", "", false},
    {"abcd000000000000000000000000000000000000", "abcd", true},
    {"abcd000000000000000000000000000000000001", "abcd", false},
    {TWENTY_BYTES, TWENTY_BYTES "89", true},
    {TWENTY_BYTES "88", TWENTY_BYTES "89", false},
};

START_TEST(matches_build_ids_as_perf_records_them) {
  BuildId recorded = build_id_of_text(text_of(BUILD_IDS[_i].recorded));
  BuildId actual = build_id_of_text(text_of(BUILD_IDS[_i].actual));
  ck_assert_int_eq(build_id_matches(&recorded, &actual), BUILD_IDS[_i].matches);
}
END_TEST

TEST_FILE(symbol_tables) {
  tcase_add_loop_test(tests, finds_the_range_that_a_scan_finds, 0, 20);
  ADD_EACH(tests, names_addresses_from_text, LOOKUPS);
  ADD_EACH(tests, matches_build_ids_as_perf_records_them, BUILD_IDS);
}
