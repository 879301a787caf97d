#include "support/analyses.h"
#include "support/readers.h"

#define BYTES(literal) \
  { literal, sizeof(literal) - 1 }
#define INT(byte) "i" byte "\0\0\0"
#define REFERENCE(byte) "r" byte "\0\0\0"
#define HALF "g\0\0\0\0\0\0\xE0\x3F"
#define TWO "g\0\0\0\0\0\0\0\x40"
#define KEY(name) "\3z\4x.py" INT("\7") "z\1" name
#define ENTRY ")\5" INT("\1") INT("\3") HALF TWO
#define F "{\xA9" KEY("f") ENTRY

#define TOTALS "SELECT self, total FROM function_totals"
#define EDGES "SELECT caller_id, callee_id, value FROM call_edges"
#define OF_F "[500000000,2000000000],[3,null]"

static const struct {
  Text bytes;
  ReaderCase test;
} CASES[] = {
    {BYTES(F "{00"), {NULL, TOTALS, OF_F, NULL}},
    {BYTES(F "{00"),
     {NULL, "SELECT name, file, start_line FROM functions", "['f','x.py',7]", NULL}},
    // The second caller is f itself, and has the same figures as the first.
    {BYTES(F "{)" KEY("g") "\xA9\4" INT("\2") INT("\1") HALF HALF REFERENCE("\0")
               REFERENCE("\1") "00"),
     {NULL, EDGES, "[2,1,500000000],[2,1,2],[1,1,500000000],[1,1,2]", NULL}},
    // The module `profile` only counts a caller's calls.
    {BYTES(F "{)" KEY("g") INT("\3") "00"), {NULL, EDGES, "[2,1,3]", NULL}},
    // Python 2.
    {BYTES("{(\3\0\0\0t\1\0\0\0~" INT("\0") "R\0\0\0\0(\5\0\0\0I\1\0\0\0\0\0\0\0l\2\0\0\0\1\0\1\0"
                                            "f\3"
                                            "0.5" INT("\2") "{00"),
     {NULL, TOTALS, "[500000000,2000000000],[32769,null]", NULL}},

    {BYTES(F "{)" KEY("g")), {NULL, TOTALS, OF_F, "truncated"}},
    {BYTES(F "{" REFERENCE("\11")), {NULL, TOTALS, OF_F, "broken_rest"}},
    {BYTES(F "{0)" KEY("g") ")\5" INT("\1") INT("\1") "g\0\0\0\0\0\0\xF8\x7F" TWO "{00"),
     {NULL, TOTALS, OF_F, "broken_rest"}},
    {BYTES(F "{00" F "{00"), {NULL, TOTALS, OF_F, "joined_profiles"}},
    {BYTES(F "{00done\n"), {NULL, TOTALS, OF_F, "trailing_data"}},
};

START_TEST(reads_a_case) { check_reader_case_on(CASES[_i].bytes, &CASES[_i].test); }
END_TEST

// The figures are those of Python's pstats.
START_TEST(agrees_with_pstats) {
  Trace *trace = import(fixture("script.prof.gz"));
  ck_assert_str_eq(warning_kinds(trace), "");
  ck_assert_str_eq(top_of(trace, "search=^(ping|prüfen)$"),
                   "prüfen 529714 858993, ping 209427 2113245");
  ck_assert_str_eq(top_of(trace, "metric=calls limit=1"), "ackermann 7625 null");
  ck_assert_str_eq(top_of(trace, "metric=calls callers-of=put"), "take_stock null 4000");
  ck_assert_str_eq(rows(trace, "SELECT DISTINCT file FROM functions WHERE name LIKE '<built-in%'"),
                   "[null]");
}
END_TEST

START_TEST(is_robust) { check_reader_is_robust(fixture("script.prof.gz"), 1, NULL); }
END_TEST

TEST_FILE(pstats) {
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_test(tests, agrees_with_pstats);
  tcase_add_test(tests, is_robust);
}
