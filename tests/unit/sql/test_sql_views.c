// The views of sql/views.sql.
#include "support/readers.h"

#define SLICES                                                        \
  "[{'ph':'X','pid':1,'tid':2,'ts':0,'dur':10,'name':'f','cat':'c'}," \
  "{'ph':'X','pid':1,'tid':2,'ts':1,'dur':4,'name':'f','cat':'c'},"   \
  "{'ph':'X','pid':1,'tid':2,'ts':9,'dur':2,'name':'late'},"          \
  "{'ph':'n','pid':1,'ts':1,'name':'async','id':1},"                  \
  "{'ph':'M','pid':1,'name':'process_name','args':{'name':'app'}},"   \
  "{'ph':'M','pid':1,'tid':2,'name':'thread_name','args':{'name':'main'}}]"

#define MEMORY(ts, tid, device, address, bytes)                                            \
  "{'ph':'i','name':'[memory]','ts':" #ts ",'tid':" #tid ",'args':{'Device Type':" #device \
  ",'Device Id':0,'Addr':" #address ",'Bytes':" #bytes "}},"

// clang-format off
#define ALLOCATIONS                                       \
  "[{'ph':'X','tid':1,'ts':0,'dur':3,'name':'load'},"     \
  MEMORY(1, 1, 0, 16, 100)                                \
  MEMORY(2, 1, 1, 16, 7)                                  \
  MEMORY(4, 2, 0, 32, 20) /* outside any slice */         \
  MEMORY(4, 1, 0, 16, -100)                               \
  MEMORY(5, 1, 0, 48, -5) /* from before the recording */ \
  MEMORY(6, 1, 0, 32, -20) "]"
// clang-format on

#define MARKER                                                                                \
  "{'meta':{'interval':1,'preprocessedProfileVersion':48},'threads':[{'name':'main','pid':1," \
  "'tid':1,'markers':{'data':[null],'name':[0],'startTime':[5],'endTime':[7],'phase':[1],"    \
  "'length':1},'stringArray':['GC']}]}"

// The slices that each of Perfetto's kinds of track holds.
#define BY_KIND_OF_TRACK                                                               \
  "SELECT 'thread', s.name FROM slice s JOIN thread_track t ON t.id = track_id UNION " \
  "SELECT 'process', s.name FROM slice s JOIN process_track t ON t.id = track_id"

static const ReaderCase CASES[] = {
    {SLICES, BY_KIND_OF_TRACK, "['process','async'],['thread','f'],['thread','late']", NULL},
    {MARKER, BY_KIND_OF_TRACK, "['thread','GC']", NULL},
    {SLICES, "SELECT name, tid, thread_name, pid, process_name FROM thread_slices ORDER BY ts",
     "['f',2,'main',1,'app'],['f',2,'main',1,'app'],['late',2,'main',1,'app']", NULL},
    {SLICES, "SELECT * FROM name_totals",
     "['async',null,1,0,0],['f','c',2,14000,10000],['late',null,1,2000,2000]", NULL},
    {"main;load 3\n 2\n", "SELECT metric, unit, value, name, stack FROM stack_samples ORDER BY 3",
     "['samples','count',2,null,null],['samples','count',3,'load','main;load']", NULL},
    {ALLOCATIONS, "SELECT name, alloc_bytes, live_bytes FROM line_allocations",
     "[null,20,0],['load',107,7]", NULL},
    {ALLOCATIONS, "SELECT heap, ts, live_bytes FROM live_memory",
     "['cpu',1000,100],['cpu',4000,20],['cpu',6000,0],['cuda:0',2000,7]", NULL},
    {"[" MEMORY(1, 1, 0, 16, 100) "]",
     "SELECT alloc_bytes, live_bytes, (SELECT count(*) FROM live_memory) FROM line_allocations",
     "[100,null,0]", NULL},
    {"@go-heap.pb.gz",
     "SELECT sum(alloc_bytes) = (SELECT sum(self) FROM top('metric=alloc_space')),"
     " sum(live_bytes) = (SELECT sum(value) FROM stack_samples WHERE metric = 'inuse_space')"
     " FROM line_allocations WHERE line",
     "[1,1]", NULL},
};

START_TEST(views_answer) { check_reader_case(&CASES[_i]); }
END_TEST

START_TEST(name_totals_are_those_of_the_slices) {
  const char *grouped =
      "SELECT name, category, count(*), sum(dur), sum(self_dur) FROM slices GROUP BY 1, 2";
  Trace *trace = import(fixture("node-trace.json.gz"));
  ck_assert(!strcmp(rows(trace, "SELECT * FROM name_totals"), rows(trace, grouped)));
}
END_TEST

static const char *as_hex(Text bytes) {
  Buffer *hex = new_buffer();
  for (size_t i = 0; i < bytes.size; i++) buffer_printf(hex, "%02x", (unsigned char)bytes.data[i]);
  return hex->data;
}

// This also compiles each view, which SQLite otherwise leaves until it is used.
START_TEST(the_manual_names_every_table_and_column) {
  Trace *trace = import(TEXT("main 1\n"));
  const char *sql =
      format("SELECT t.name, c.name FROM pragma_table_list t LEFT JOIN pragma_table_info(t.name) c,"
             " (SELECT CAST(x'%s%s' AS TEXT) AS manual)"
             " WHERE t.name NOT REGEXP '^(_|sqlite_)' AND (c.name IS NULL"
             " OR manual NOT REGEXP '`' || t.name || '\\b' OR manual NOT REGEXP '\\b' || c.name || "
             "'[,`]')",
             as_hex(read_source_file("docs/sql.md")), as_hex(read_source_file("docs/training.md")));
  ck_assert_str_eq(rows(trace, sql), "");
}
END_TEST

TEST_FILE(sql_views) {
  ADD_EACH(tests, views_answer, CASES);
  tcase_add_test(tests, name_totals_are_those_of_the_slices);
  tcase_add_test(tests, the_manual_names_every_table_and_column);
}
