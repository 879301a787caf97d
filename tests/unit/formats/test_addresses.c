#include "support/analyses.h"
#include "support/readers.h"

#define ADDRESSES                                                                         \
  "SELECT name, address, m.file, build_id, address_kind FROM frames LEFT JOIN mappings m" \
  " ON m.id = mapping_id ORDER BY 1, 2"
#define MISSING "SELECT file, addresses, metric, self_share, total_share FROM missing_symbols"
#define HEADING "app 7 1.0: 1 cycles:\n"
#define MMAP "app 7 0.5: PERF_RECORD_MMAP2 7/7: [0x5000(0x1000) @ 0x1000 <ab12>]: r-xp /app\n"
#define PERF                                                                                       \
  MMAP HEADING "\t10 [unknown] (/lib.so)\n\t20 [unknown] (/app)\n\t30 main+0x1 (/app)\n\n" HEADING \
               "\t21 [unknown] (/app)\n\t22 [unknown] (/app)\n\t31 main+0x2 (/app)\n\n" HEADING    \
               "\t32 main+0x3 (/app)\n\n" HEADING "\t33 main+0x4 (/app)\n\n"

static const ReaderCase CASES[] = {
    {"main;_Z5gammav 2\nmain;_Z5gammai 1\n", "samples", "main;gamma 3", NULL},
    {HEADING "\t6f1 _Z5gammav (/app)\n", ADDRESSES, "['gamma',1777,'/app',null,'offset']", NULL},
    {MMAP "app 7 1.0: 1 cycles:              5010 [unknown] (/app)\n"
          "app 7 1.1: 1 cycles:              9010 [unknown] (/app)\n",
     ADDRESSES,
     "['app+0x1010',4112,'/app','ab12','offset'],['app+0x9010',36880,'/app','ab12','absolute']",
     NULL},
    {PERF, MISSING, "['/app',3,'cycles',0.25,0.5],['/lib.so',1,'cycles',0.25,0.25]", NULL},
    {"{'meta':{'interval':1,'preprocessedProfileVersion':41},'libs':[{'name':'ls','path':'/bin/ls',"
     "'codeId':'AB12'}],'threads':[{'stringArray':['0x10'],'samples':{'stack':[0],'time':[1]},"
     "'stackTable':{'frame':[0],'prefix':[null]},'frameTable':{'func':[0],'address':[16]},"
     "'funcTable':{'name':[0],'resource':[0]},'resourceTable':{'lib':[0],'type':[1]}}]}",
     ADDRESSES, "['ls+0x10',16,'/bin/ls','ab12','relative']", NULL},
    {"@format-1.db.gz",
     "SELECT count(address), count(mapping_id), count(rowid) > 0,"
     " (SELECT count(*) FROM missing_symbols) FROM frames",
     "[0,0,1,0]", NULL},
};

START_TEST(reads_a_case) {
  const ReaderCase *test = &CASES[_i];
  Trace *trace = import(*test->input == '@' ? fixture(test->input + 1) : json(test->input));
  ck_assert_str_eq((strchr(test->query, ' ') ? rows : folded)(trace, test->query), test->answer);
}
END_TEST

START_TEST(addresses_split_no_rows) {
  Trace *trace = import(TEXT(PERF));
  ck_assert_str_eq(stacks_of(trace, "by=line hide=0x"), "main 4");
}
END_TEST

START_TEST(a_merge_and_a_pprof_export_keep_addresses) {
  Trace *trace = import(TEXT(PERF));
  const char *expected = rows(trace, ADDRESSES);
  ck_assert_str_eq(rows(MERGE(trace, trace), ADDRESSES), expected);
  ck_assert_str_eq(rows(import(exported(trace, "pprof", "")), ADDRESSES), expected);
}
END_TEST

TEST_FILE(addresses) {
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_test(tests, addresses_split_no_rows);
  tcase_add_test(tests, a_merge_and_a_pprof_export_keep_addresses);
}
