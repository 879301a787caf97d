// What each kind of event becomes. Times in the events are microseconds, and so are those selected.
#include "support/support.h"

#define SLICES "SELECT name, ts / 1000, dur / 1000, depth FROM slices ORDER BY id"
#define FLOWS                                                                            \
  "SELECT a.name, b.name FROM flows JOIN slices a ON a.id = slice_out JOIN slices b ON " \
  "b.id = slice_in ORDER BY 1, 2"
#define ON_TRACKS                                                                          \
  "SELECT s.name, dur / 1000, depth, t.kind, t.name, overflow_of IS NOT NULL FROM slices " \
  "s JOIN tracks t ON t.id = track_id ORDER BY ts, depth"

static const struct {
  const char *events;
  const char *sql;
  const char *rows;
  const char *warnings;
} CASES[] = {
    // Begin and end.
    {"{'ph':'E','ts':9},{'ph':'E','ts':4},{'ph':'B','ts':2,'name':'b'},{'ph':'B','ts':1,'name':'a'"
     "}",
     SLICES, "['a',1,8,0],['b',2,2,1]", ""},
    {"{'ph':'B','ts':1,'name':'a'},{'ph':'B','ts':2,'name':'b'},{'ph':'E','ts':3,'name':'a'},"
     "{'ph':'E','ts':4,'name':'other'},{'ph':'E','ts':5,'name':''}",
     ON_TRACKS, "['a',2,0,'thread',null,0],['b',3,0,'thread',null,1]", "['unmatched_end',1]"},
    {"{'ph':'B','ts':1,'name':'a'},{'ph':'B','ts':5,'name':'last'},{'ph':'E','ts':5},"
     "{'ph':'E','ts':5},{'ph':'B','ts':5,'name':'between'},{'ph':'E','ts':5},"
     "{'ph':'B','ts':5,'name':'b'},{'ph':'E','ts':7}",
     SLICES, "['a',1,4,0],['last',5,0,1],['between',5,0,0],['b',5,2,0]", ""},
    {"{'ph':'B','ts':1,'name':'tick'},{'ph':'E','ts':1},{'ph':'B','ts':1,'name':'work'},"
     "{'ph':'E','ts':5},{'ph':'X','ts':1,'dur':9,'name':'outer'},{'ph':'X','ts':1,'dur':2,'name':'"
     "in'}",
     SLICES, "['outer',1,9,0],['tick',1,0,1],['work',1,4,1],['in',1,2,2]", ""},
    {"{'ph':'B','ts':1,'name':'open'},{'ph':'X','ts':2,'dur':-1,'name':'too'},"
     "{'ph':'i','ts':7,'name':'end'}",
     "SELECT a.name, a.dur, b.dur, unfinished, a.depth FROM slices a JOIN slice b USING (id)",
     "['open',6000,-1,1,0],['too',5000,-1,1,1],['end',0,0,0,2]", "['unfinished_slice',2]"},
    {"{'ph':'B','ts':1,'tts':10,'args':{'a':1,'o':{'x':1},'n':2}},"
     "{'ph':'E','ts':9,'tts':13,'args':{'n':null,'o':{'y':2},'b':[3]}}",
     "SELECT replace(args, '\"', ''), thread_ts, thread_dur FROM slices JOIN slice USING (id)",
     "['{a:1,o:{x:1,y:2},n:null,b:[3]}',10000,3000]", ""},

    // An empty slice at the time of a begin event is inside it only if it follows it in the file.
    {"{'ph':'X','ts':7,'dur':0,'name':'tick'},{'ph':'i','ts':7,'name':'mark'},"
     "{'ph':'B','ts':7,'name':'a'},{'ph':'i','ts':7,'name':'between'},{'ph':'B','ts':7,'name':'b'},"
     "{'ph':'X','ts':7,'dur':0,'name':'in'},{'ph':'E','ts':8},{'ph':'E','ts':9},"
     "{'ph':'X','ts':7,'dur':5,'name':'outer'}",
     SLICES,
     "['outer',7,5,0],['tick',7,0,1],['mark',7,0,2],['a',7,2,1],['between',7,0,2],['b',7,1,2],"
     "['in',7,0,3]",
     ""},
    {"{'ph':'X','ts':1,'dur':0,'name':'a'},{'ph':'B','ts':1,'name':'b'},{'ph':'E','ts':1},"
     "{'ph':'X','ts':1,'dur':0,'name':'c'},{'ph':'B','ts':1,'name':'open'},"
     "{'ph':'X','ts':3,'dur':0,'name':'first'},{'ph':'X','ts':3,'dur':1,'name':'caller'}",
     SLICES, "['a',1,0,0],['b',1,0,0],['c',1,0,0],['open',1,3,0],['caller',3,1,1],['first',3,0,2]",
     "['unfinished_slice',1]"},
    {"{'ph':'X','ts':1,'dur':0,'name':'tick'},{'ph':'s','ts':1,'id':1},{'ph':'B','ts':1,'name':'a'}"
     ","
     "{'ph':'s','ts':1,'id':2},{'ph':'E','ts':2},{'ph':'i','ts':5,'name':'mark'},"
     "{'ph':'f','ts':5,'id':1},{'ph':'f','ts':5,'id':2,'bp':'e'},{'ph':'B','ts':5,'name':'b'},"
     "{'ph':'E','ts':6}",
     FLOWS, "['a','b'],['tick','b']", ""},

    // Whole slices and instants.
    {"{'ph':'X','ts':1,'dur':2,'name':'a'},{'ph':'X','ts':3,'dur':0,'name':'b'},"
     "{'ph':'X','ts':3,'dur':0,'name':'c'},{'ph':'i','ts':4,'name':'d'},{'ph':'R','ts':4,'name':'e'"
     "}",
     SLICES, "['a',1,2,0],['b',3,0,0],['c',3,0,1],['d',4,0,0],['e',4,0,0]", ""},
    {"{'ph':'i','ts':1,'s':'t','name':'t'},{'ph':'I','ts':2,'s':'p','name':'p'},"
     "{'ph':'i','ts':3,'s':'g','name':'g'}",
     ON_TRACKS, "['t',0,0,'thread',null,0],['p',0,0,'process',null,0],['g',0,0,'global',null,0]",
     ""},
    {"{'ph':'X','ts':-5.5,'dur':1},{'ph':'X','ts':9007199254740993,'dur':1e3,'name':7}",
     "SELECT name, ts, dur, args FROM slices",
     "[null,-5500,1000,'{}'],['7',9007199254740993000,1000000,'{}']", ""},
    {"{'ph':'X','ts':1,'name':'a'},{'ph':'X','ts':2,'dur':-3,'name':'b'},{'ph':'X','dur':1},"
     "{'ph':'X','ts':'soon','dur':1},{'ph':'X','ts':9223372036854775,'dur':9,'name':'c'}",
     SLICES, "['a',1,0,0],['b',2,0,0],['c',9223372036854775,0,0]",
     "['bad_timestamp',2],['bad_duration',3]"},
    {"{'p\\u0068':'\\u0058','name':'caf\\u00e9\\u0000','cat':'a\\/b','ts':1,'dur':1,'new':[{}]}",
     "SELECT hex(name), category FROM slices", "['636166C3A900','a/b']", ""},
    {"{'ph':'i','ts':1,'name':'<built-in method get of dict object at 0x7f02>','cat':'a'},"
     "{'ph':'i','ts':2,'name':'<built-in method get of dict object at 0x7fff>','cat':'b'},"
     "{'ph':'i','ts':3,'name':'fault at 0x10'}",
     "SELECT f.name, count(*) FROM functions f JOIN frames ON f.id = function_id GROUP BY f.id",
     "['<built-in method get of dict object>',2],['fault at 0x10',1]", ""},

    // Times finer than a nanosecond.
    {"{'ph':'X','ts':10.0002,'dur':8.0001},{'ph':'X','ts':12.0006,'dur':5.9997},"
     "{'ph':'X','ts':18.0003,'dur':0.0003},{'ph':'X','ts':'-2.0004','dur':'1.0009'}",
     "SELECT ts, dur, depth FROM slices",
     "[-2000,1001,0],[10000,8000,0],[12001,5999,1],[18000,1,0]", ""},
    {"{'ph':'X','ts':1,'dur':2.0004999999999997},{'ph':'X','ts':2,'dur':1.0005000000000002},"
     "{'ph':'B','ts':3.0004999999999997},{'ph':'E','ts':4}",
     "SELECT ts, dur, depth FROM slices", "[1000,2001,0],[2000,1001,1],[3001,999,0]", ""},

    // Decimal commas.
    {"{'ts':10,5,'dur':200,25,'tts':1,5,'tdur':0,125,'ph':'X','args':{'a':0,5,'grid':[1,2]}}",
     "SELECT a.ts, a.dur, thread_ts, thread_dur, args ->> 'a', args ->> 'grid' FROM slices a"
     " JOIN slice USING (id)",
     "[10500,200250,1500,125,0.5,'[1,2]']", "['decimal_comma',1]"},
    {"{'ph':'X','ts':'10,5','dur':'2,25'},{'ph':'X','ts':'1,234,567','dur':1},{'ph':'i','ts':[1,5]"
     "}",
     "SELECT ts, dur FROM slices", "[10500,2250]", "['decimal_comma',2],['bad_timestamp',2]"},
    {"{'ph':'C','ts':1,5,'args':{'a':-2,75,'b':3}}", "SELECT ts, value FROM counters",
     "[1500,-2.75],[1500,3]", "['decimal_comma',1]"},

    // LLVM's totals.
    {"{'ph':'X','ts':0,'dur':9,'name':'Total cost','args':{'count':1}},"
     "{'ph':'X','ts':10,'dur':9,'name':'Total Link','args':{'count':1,'avg ms':0}},"
     "{'ph':'X','ts':20,'dur':9,'name':'Link','args':{'count':1,'avg ms':0}},"
     "{'ph':'X','ts':30,'dur':9,'name':'Total time'}",
     "SELECT name, category FROM slices",
     "['Total cost',null],['Total Link','llvm_total'],['Link',null],['Total time',null]", ""},
    {"{'ph':'X','ts':0,'dur':9,'name':'Total cost'},"
     "{'ph':'X','ts':0,'dur':9,'tid':2,'name':'Total Link','args':{'count':1,'avg ms':0}}",
     "SELECT name, self FROM top('limit=0')", "['Total cost',9000]", ""},

    // Threads and processes.
    {"{'ph':'i','ts':1,'pid':1,'tid':2},{'ph':'i','ts':1,'pid':'1','tid':2.0},"
     "{'ph':'i','ts':1,'pid':3,'tid':2},{'ph':'i','ts':1,'pid':3},{'ph':'i','ts':1,'pid':3,'tid':0}"
     ","
     "{'ph':'i','ts':1,'pid':'GPU','tid':9007199254740993}",
     "SELECT pid, tid FROM thread JOIN process USING (upid) ORDER BY utid",
     "[1,2],[3,2],[3,3],[3,0],['GPU',9007199254740993]", ""},
    {"{'ph':'i','ts':1,'tid':18446744073709551614},{'ph':'i','ts':1,'tid':18446744073709551615},"
     "{'ph':'i','ts':1,'tid':'1e3'}",
     "SELECT tid FROM threads", "['18446744073709551614'],['18446744073709551615'],['1e3']", ""},
    {"{'ph':'i','ts':5,'pid':1,'tid':1},{'ph':'M','name':'thread_name','pid':1,'tid':1,'ts':0,"
     "'args':{'name':'main'}},{'ph':'M','name':'process_name','pid':1,'args':{'name':'app'}},"
     "{'ph':'M','name':'process_labels','pid':1,'args':{'labels':'CPU'}},"
     "{'ph':'M','name':'thread_sort_index','pid':1,'tid':1,'args':{'sort_index':-2}},"
     "{'ph':'M','name':'num_cpus','args':{'number':16}}",
     "SELECT t.name, t.sort_index, p.name, labels, key, value ->> 'number', start_ts"
     " FROM threads t, processes p, metadata, trace_bounds",
     "['main',-2,'app','CPU','num_cpus',16,5000]", ""},

    // Counters.
    {"{'ph':'C','ts':2,'name':'n','args':{'a':9007199254740993,'b':'0.5'}},"
     "{'ph':'C','ts':1,'name':'n','args':{'a':null,'c':'text'}},"
     "{'ph':'C','ts':1,'name':'n','id':'0x1','args':{'a':1}},"
     "{'ph':'C','ts':1,'name':'n','pid':2,'args':{'a':2}},{'ph':'C','ts':1}",
     "SELECT name, ts, value FROM counters c JOIN tracks t ON t.id = track_id ORDER BY c.id",
     "['n a',1000,null],['n a',2000,9007199254740993],['n b',2000,0.5],['n id: 0x1 a',1000,1],"
     "['n a',1000,2]",
     "['bad_counter',2]"},

    // Async operations.
    {"{'ph':'b','ts':1,'id':1,'name':'get'},{'ph':'b','ts':2,'id':2,'name':'get'},"
     "{'ph':'b','ts':3,'id':1,'name':'dns'},{'ph':'e','ts':4,'id':'0x1','name':'dns','tid':5},"
     "{'ph':'e','ts':5,'id':2},{'ph':'n','ts':6,'id':1,'name':'done'},{'ph':'e','ts':6,'id':'1'},"
     "{'ph':'b','ts':7,'id':3,'name':'get'},{'ph':'e','ts':8,'id':3}",
     ON_TRACKS,
     "['get',5,0,'async','get',0],['get',3,0,'async','get',1],['dns',1,1,'async','get',0],"
     "['done',0,1,'async','get',0],['get',1,0,'async','get',0]",
     ""},
    {"{'ph':'b','ts':1,'pid':1,'id2':{'local':'a'},'name':'local'},"
     "{'ph':'e','ts':2,'pid':2,'id2':{'local':'a'}},{'ph':'e','ts':4,'pid':1,'id2':{'local':'a'}},"
     "{'ph':'b','ts':1,'pid':1,'id2':{'global':'a'},'name':'global','cat':'c'},"
     "{'ph':'e','ts':2,'pid':2,'id':'a','cat':'d'},{'ph':'e','ts':3,'pid':2,'id':'a','cat':'c'},"
     "{'ph':'b','ts':1}",
     "SELECT name, dur / 1000 FROM slices ORDER BY 1", "['global',2],['local',3]",
     "['missing_id',1],['unmatched_end',2]"},
    {"{'ph':'S','ts':1,'id':1,'name':'a'},{'ph':'S','ts':2,'id':1,'name':'b'},"
     "{'ph':'T','ts':3,'id':1,'name':'a'},{'ph':'F','ts':4,'id':1,'name':'a'},"
     "{'ph':'F','ts':6,'id':1,'name':'b'}",
     ON_TRACKS, "['a',3,0,'async','a',0],['b',4,0,'async','b',0],['a',0,1,'async','a',0]", ""},

    // Flows.
    {"{'ph':'f','ts':21,'id':1,'tid':2},{'ph':'t','ts':12,'id':1},{'ph':'s','ts':2,'id':1},"
     "{'ph':'X','ts':1,'dur':20,'name':'all'},{'ph':'X','ts':2,'dur':3,'name':'a'},"
     "{'ph':'X','ts':10,'dur':5,'name':'b'},{'ph':'X','ts':20,'dur':9,'tid':2,'name':'around'},"
     "{'ph':'X','ts':22,'dur':1,'tid':2,'name':'next'}",
     FLOWS, "['a','b'],['b','next']", ""},
    {"{'ph':'X','ts':5,'dur':1,'name':'launch'},{'ph':'s','ts':5,'id':1,'cat':'ac2g'},"
     "{'ph':'X','ts':10,'dur':10,'tid':7,'name':'k1'},{'ph':'X','ts':15,'dur':10,'tid':7,'name':'"
     "k2'},"
     "{'ph':'f','ts':10,'id':1,'tid':7,'cat':'ac2g','bp':'e'},"
     "{'ph':'f','ts':15,'id':1,'tid':7,'cat':'ac2g','bp':'e'},"
     "{'ph':'f','ts':15,'id':1,'tid':7,'cat':'fwdbwd','bp':'e'},{'ph':'s','ts':50,'id':2}",
     FLOWS, "['launch','k1'],['launch','k2']", "['unmatched_flow',1]"},
    {"{'ph':'X','ts':5,'dur':1,'name':'launch'},{'ph':'s','ts':5,'id':1},"
     "{'ph':'X','ts':4,'dur':0,'tid':7,'name':'early'},{'ph':'f','ts':4,'id':1,'tid':7,'bp':'e'}",
     FLOWS, "['launch','early']", ""},
    {"{'ph':'X','ts':1,'dur':1,'name':'a'},{'ph':'s','ts':1,'id':1},{'ph':'f','ts':12,'id':1},"
     "{'ph':'X','ts':10,'dur':10,'name':'b'},{'ph':'X','ts':15,'dur':10,'name':'overflows'}",
     FLOWS, "['a','overflows']", ""},
    {"{'ph':'X','ts':1,'dur':5,'name':'a','bind_id':'0xA','flow_out':true},"
     "{'ph':'X','ts':1,'dur':1,'name':'child'},{'ph':'B','ts':7,'name':'b','bind_id':10,"
     "'flow_in':true,'flow_out':true},{'ph':'E','ts':8},"
     "{'ph':'i','ts':9,'name':'c','bind_id':10,'flow_in':true,'flow_out':false}",
     FLOWS, "['a','b'],['b','c']", ""},
    {"{'ph':'X','ts':5,'dur':0,'name':'first'},{'ph':'s','ts':5,'id':1},"
     "{'ph':'X','ts':5,'dur':0,'name':'twin'},{'ph':'f','ts':5,'id':1,'bp':'e'}",
     FLOWS, "['first','twin']", ""},

    // PyTorch's memory.
    {"{'ph':'i','ts':2,'name':'[memory]','args':{'Bytes':64,'Addr':8,'Device Type':1,'Device "
     "Id':0}},"
     "{'ph':'i','ts':3,'name':'[memory]','args':{'Bytes':32,'Addr':8,'Device Type':0}},"
     "{'ph':'i','ts':12,'name':'[memory]','args':{'Bytes':-64,'Addr':8,'Device Type':1,'Device "
     "Id':0}},"
     "{'ph':'i','ts':20,'name':'[memory]','args':{'Bytes':-5,'Addr':99}},"
     "{'ph':'i','ts':21,'name':'[memory]'},"
     "{'ph':'X','ts':1,'dur':5,'name':'make'},{'ph':'X','ts':11,'dur':5,'name':'drop'}",
     "CREATE TEMP VIEW n AS SELECT s.id, name FROM stacks s JOIN frames f ON f.id = frame_id;"
     "SELECT bytes, address, heap, (SELECT name FROM n WHERE id = stack_id),"
     " (SELECT name FROM n WHERE id = origin_stack_id) FROM allocations UNION ALL SELECT value,"
     " NULL, m.name, n.name, NULL FROM stack_totals JOIN metrics m ON m.id = metric_id"
     " JOIN n ON n.id = stack_id",
     "[64,8,'cuda:0','make',null],[32,8,'cpu','make',null],[-64,8,'cuda:0','drop','make'],"
     "[-5,99,'cpu',null,null],[96,null,'alloc_bytes','make',null],[32,null,'live_bytes','make',"
     "null]",
     "['bad_allocation',1]"},

    {"{'ph':'P','pid':1,'ts':1,'sf':0},{'ph':'P','pid':1,'ts':2,'sf':0}",
     "SELECT DISTINCT stack_text(stack_id) FROM samples", "['(unknown)']", "['missing_frame',2]"},

    // What is not read.
    {"{'ph':'i','ts':1},{'ph':'O','ts':2},{'ph':'XX','ts':2},{'ph':null,'ts':2},{'ts':2},{}",
     "SELECT count(*) FROM slices", "[1]", "['not_an_event',1],['unsupported_event',3]"},
};

START_TEST(events_become_rows) {
  Trace *trace = import(json(format("[%s]", CASES[_i].events)));
  ck_assert_str_eq(rows(trace, CASES[_i].sql), CASES[_i].rows);
  ck_assert_str_eq(rows(trace, "SELECT kind, count FROM warnings"), CASES[_i].warnings);
}
END_TEST

START_TEST(members_around_the_events_are_metadata) {
  Trace *trace = import(json("{'name':'run','info':{ 'rank': 1 },'samples':[],'traceEvents':"
                             "[{'ph':'i','ts':1}],'baseTimeNanoseconds':1790857026000000001}"));
  ck_assert_str_eq(rows(trace, "SELECT key, value FROM metadata"),
                   "['name','run'],['info','{\\'rank\\':1}'],['samples','[]'],"
                   "['baseTimeNanoseconds',1790857026000000001]");
  ck_assert_str_eq(rows(trace, "SELECT * FROM warnings"), "");
}
END_TEST

static const char *usual_or(const char *usual, const char *const *others, size_t count) {
  return random_below(12) ? usual : others[random_below((int64_t)count)];
}

static const char *odd_time(int usual) {
  static const char *const ODD[] = {"1.5",   "2.0625", "3e1",   "07",   "-4",  "-1",
                                    "\"5\"", "null",   "6.",    " 8",   "NaN", "9223372036854775",
                                    "1e999", "0",      "0.001", "1.2.3"};
  return usual_or(format("%d", usual), ODD, COUNT_OF(ODD));
}

static const char *odd_event(int i) {
  static const char *const NAMES[] = {
      "'\\u00e9\\n'", "'\xC3\xA9'",
      "'\xFF'",       "'C:\\dir'",
      "null",         "7",
      "''",           "'a name that is longer than one look of the scanner'"};
  static const char *const ARGS[] = {"{}", "null", "{ }", "[1]", "'text'", "{'a':NaN}", "{'a':}"};
  static const char *const RESTS[] = {
      "'ph':'B'",         "'ph':'E'",        "'ph':'X','cat':'\\t'",
      "'ph':'X','tid':2", "'ph':'X','ts':3", "'ph':'X','bind_id':1,'flow_out':true",
      "'ph':'i'"};
  return format(
      "'ts':%s,'name':%s,%s,'args':%s,'dur':%s,'tts':%s}", odd_time(i * 10),
      usual_or(format("'n%d'", i % 5), NAMES, COUNT_OF(NAMES)),
      usual_or("'ph':'X','cat':'a category that takes two steps'", RESTS, COUNT_OF(RESTS)),
      usual_or(format("{'i':%d}", i), ARGS, COUNT_OF(ARGS)), odd_time(i % 7), odd_time(i));
}

// A member that differs in each event keeps it from matching the pattern of another.
START_TEST(familiar_events_mean_what_others_do) {
  static const char *const QUERIES[] = {"SELECT * FROM slices JOIN slice USING (id)",
                                        "SELECT * FROM tracks",
                                        "SELECT kind, count, first_offset FROM warnings"};
  random_seed(_i);
  Buffer *alike = new_buffer();
  Buffer *unlike = new_buffer();
  for (int i = 0; i < 1500; i++) {
    const char *event = odd_event(i);
    buffer_add(alike, json(format("%c{'x':1000,%s\n", i ? ',' : '[', event)));
    buffer_add(unlike, json(format("%c{'x':%d,%s\n", i ? ',' : '[', 1000 + i, event)));
  }
  Trace *matched = import(buffer_text(alike));
  Trace *parsed = import(buffer_text(unlike));
  for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
    ck_assert_msg(!strcmp(rows(matched, QUERIES[i]), rows(parsed, QUERIES[i])), "%s", QUERIES[i]);
  }
  ck_assert_str_eq(rows(matched, "SELECT count(*) > 1200 FROM slices"), "[1]");
}
END_TEST

// Each parent has a child that ends with it, and ends where the next parent starts. The first
// round is read by patterns, and the second is not.
START_TEST(rounding_keeps_children_inside_their_parents) {
  enum { PARENTS = 1000, MIN_PICOSECONDS = 2000 };
  Buffer *text = new_buffer();
  for (int64_t i = 0, start = 0; i < PARENTS; i++) {
    int64_t child = start + random_below(9000);
    int64_t end = child + MIN_PICOSECONDS + random_below(9000);
    for (int depth = 0; depth < 2; depth++) {
      int64_t ts = depth ? child : start;
      buffer_add(text, json(format("{'x':%d,'ph':'X','ts':%.17g,'dur':%.17g}\n", (int)i * _i,
                                   (double)ts / 1e6, (double)(end - ts) / 1e6)));
    }
    start = end;
  }
  ck_assert_str_eq(
      rows(import(buffer_text(text)), "SELECT count(*), max(c.track_id) FROM slices c JOIN slices p"
                                      " ON p.id = c.parent_id WHERE c.ts + c.dur = p.ts + p.dur"),
      "[1000,1]");
}
END_TEST

TEST_FILE(chrome) {
  tcase_add_loop_test(tests, rounding_keeps_children_inside_their_parents, 0, 2);
  tcase_add_loop_test(tests, familiar_events_mean_what_others_do, 0, 4);
  ADD_EACH(tests, events_become_rows, CASES);
  tcase_add_test(tests, members_around_the_events_are_metadata);
}
