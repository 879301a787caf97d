#include "support/readers.h"

#define META(more) "'meta':{'preprocessedProfileVersion':47,'interval':2" more "}"
#define TRACED "'meta':{'preprocessedProfileVersion':47,'appBuildID':'py-functiontrace 0.6.0'}"
#define FUNCTIONS "'frameTable':{'func':[0,1,2]},'funcTable':{'name':[0,1,2]}"
#define STRINGS "'stringArray':['a','b','c']"
// The stacks are a, a;b, a;b;c and a;c.
#define TABLES "'stackTable':{'frame':[0,1,2,2],'prefix':[null,0,1,0]}," FUNCTIONS "," STRINGS
#define THREAD(members) "{'pid':'7','tid':8," members "," TABLES "}"
#define FILE_OF(threads, rest) "{'threads':[" threads "]," rest "}"
#define SAMPLES(more) "'samples':{'stack':[1,2,null],'time':[1,2.5,4]" more "}"
#define SAMPLED(more) FILE_OF(THREAD(SAMPLES(more)), META(""))
#define STACKS(table)                                                                       \
  FILE_OF("{'samples':{'stack':[0,1]},'stackTable':{" table "}," FUNCTIONS "," STRINGS "}", \
          META(""))
#define NAMED(names)                                                                               \
  FILE_OF("{'samples':{'stack':[2]},'stackTable':{'frame':[0,1,2],'prefix':[null,0,1]}," FUNCTIONS \
          ",'stringArray':[" names "]}",                                                           \
          META(""))
#define CALLS(stack, time, weight)                                     \
  "'samples':{'stack':[" stack "],'time':[" time "],'weight':[" weight \
  "],'weightType':'tracing-ms'}"
#define CALLED(stack, time, weight) FILE_OF(THREAD(CALLS(stack, time, weight)), TRACED)
#define MARKED(columns, meta) FILE_OF(THREAD("'markers':{" columns "}"), META(meta))
#define COUNTED(series) "{'counters':[{" series ",'name':'malloc','pid':'7'}]," META("") "}"

#define SLICES "SELECT name, ts / 1000, dur / 1000, depth, unfinished FROM slices ORDER BY ts, id"
#define TIMES "SELECT DISTINCT ts FROM samples"
#define METRICS "SELECT name, is_default FROM metrics ORDER BY name"
#define FRAMES                                                                        \
  "SELECT f.name, f.file, f.module, start_line, line FROM frames f JOIN functions g " \
  "ON g.id = function_id"
#define COUNTERS "SELECT name, ts, value FROM counters JOIN tracks t ON t.id = track_id"

// As FunctionTrace's server lays out --trace-memory: a reallocation is a free and an allocation,
// and a free of what it has not seen allocated has no size.
#define MEMORY                                                                                 \
  "'nativeAllocations':{'time':[1,1,1,2,3],'weight':[64,-64,96,8,0],'stack':[1,2,2,null,0],"   \
  "'memoryAddress':[140737488355328,140737488355328,140737488355328,32,48],'threadId':[8,8,8," \
  "8,8],'weightType':'bytes','length':5}"

#define ALL_CALLS CALLS("0,1,2,3", "0,1,1.25,3e0", "null,2,0.0000012,1")
#define ALL_MARKERS                                                                        \
  "'markers':{'name':[0,1,1],'phase':[1,2,3],'startTime':[1,2,null],'endTime':[2,null,3]," \
  "'data':[{'type':'Log','value':'x'},null,{'cause':{'stack':1}}]}"
#define ALL_COUNTERS "'counters':[{'name':'malloc','samples':{'time':[1,2],'count':[5,-2]}}]"
#define EVERYTHING FILE_OF(THREAD(ALL_CALLS "," MEMORY "," ALL_MARKERS), ALL_COUNTERS ",%s")

static const ReaderCase CASES[] = {
    // Samples.
    {NAMED("'caf\xE9','b','c\xE9'"), "samples", "caf\xEF\xBF\xBD;b;c\xEF\xBF\xBD 1",
     "invalid_unicode"},
    {NAMED("'C:\\Users\\','b','c'"), "samples", "C:\\\\Users\\\\;b;c 1", "invalid_escape"},
    {NAMED("'a\tz','b','c'"), "samples", "a\\tz;b;c 1", "control_character"},
    {NAMED("'a 'q' z','x['f']','c'"), "samples", "a \\'q\\' z;x[\\'f\\'];c 1", "unescaped_quote"},
    {"{'profile':" SAMPLED("") "}", "samples", " 1, a;b 1, a;b;c 1", NULL},
    {SAMPLED(""), "samples", " 1, a;b 1, a;b;c 1", NULL},
    // Only an idle row that fits after the previous one ends at its time.
    {FILE_OF(THREAD("'samples':{'stack':[0,0,0,0],'time':[0,6,20,22],'weight':[1,3,2,5],"
                    "'threadCPUDelta':[9,0,9,0]}"),
             META("")),
     "SELECT ts / 1000000, value FROM samples WHERE metric_id = 1",
     "[0,1],[2,1],[4,1],[6,1],[20,2],[22,5]", NULL},
    {SAMPLED(",'weight':null"), "time", " 2000000, a;b 2000000, a;b;c 2000000", NULL},
    {SAMPLED(",'weight':[3,-0.5,0]"), "samples", "a;b 3, a;b;c -0.5", NULL},
    {SAMPLED(",'weight':[3,-0.5,0]"), "time", "a;b 6000000, a;b;c -1000000", NULL},
    {SAMPLED(",'duration':[3,4,0]"), "samples", "a;b 3, a;b;c 4", NULL},
    {SAMPLED(",'weight':[1.5,2e-3,0],'weightType':'tracing-ms'"), "time", "a;b 1500000, a;b;c 2000",
     NULL},
    {SAMPLED(",'weight':[64,9007199254740993000,0],'weightType':'bytes'"), "bytes",
     "a;b 64, a;b;c 9007199254740993000", NULL},
    {SAMPLED(",'weight':[1,1,1],'weightType':'bytes'"), METRICS, "['bytes',1],['samples',0]", NULL},
    {SAMPLED(",'weightType':'joules'"), "samples", " 1, a;b 1, a;b;c 1", "unknown_unit"},
    {SAMPLED(",'weight':[5]"), "samples", " 1, a;b 5, a;b;c 1", "unequal_columns"},
    {SAMPLED(",'weight':[5,'x',0]"), "samples", "a;b 5", "bad_record"},
    {FILE_OF(THREAD("'samples':{'stack':[0,0,0,0,0],'time':[-0.0000015,0.0000014999, 1e-3 ,\r\n"
                    "0.30000000000000004,1700000000000.000001]}"),
             META("")),
     TIMES, "[-2],[1],[1000],[300000],[1700000000000000001]", NULL},
    {FILE_OF(THREAD("'samples':{'stack':[0,0,0],'timeDeltas':[1,0.5,2]}"), META("")), TIMES,
     "[1000000],[1500000],[3500000]", NULL},
    {FILE_OF(THREAD(SAMPLES("")), META(",'sampleUnits':{'time':'bytes'}")), TIMES, "[null]", NULL},
    {FILE_OF(THREAD(SAMPLES(",'threadCPUDelta':[null,250,0]")),
             META(",'sampleUnits':{'threadCPUDelta':'\\u00b5s'}")),
     "cpu_time", "a;b;c 250000", NULL},
    {FILE_OF(THREAD(SAMPLES(",'threadCPUDelta':[7,0,0]")),
             META(",'sampleUnits':{'threadCPUDelta':'variable CPU cycles'}")),
     "cpu_cycles", "a;b 7", NULL},

    // The file and its threads.
    {FILE_OF(THREAD(SAMPLES("")), META(",'startTime':1700000000000.5,'product':'ls'")),
     "SELECT format, clock_base, value FROM sources, metadata WHERE key = 'product'",
     "['firefox',1700000000000500000,'ls']", NULL},
    {"{'threads':[" THREAD(SAMPLES("")) "],'meta':{'version':3}}", METRICS, "['samples',1]", NULL},
    {FILE_OF(THREAD("'name':'main','processName':'ls'") "," THREAD("'name':'next'," SAMPLES("")),
             META("")),
     "SELECT pid, p.name, tid, t.name FROM threads t JOIN processes p ON p.id = process_id",
     "[7,'ls',8,'main'],[7,'ls','8#2','next']", NULL},
    {FILE_OF(THREAD(SAMPLES("") ",'jsTracer':{}"), META("")), TIMES,
     "[1000000],[2500000],[4000000]", "unsupported_section"},

    // Tables, through the versions.
    {FILE_OF("{'samples':{'stack':[0]},'libs':[{'name':'libc'}],'stackTable':{'frame':[0],'prefix':"
             "[null]},'frameTable':{'func':[0,1,2],'line':[null,12,null]},'funcTable':{'name':"
             "[0,1,0],'resource':[0,-1,1],'fileName':[null,2,null],'lineNumber':[null,10,null]},"
             "'resourceTable':{'lib':[0],'name':[1,2],'type':[1,1]}," STRINGS "}",
             META("")),
     FRAMES, "['a',null,'libc',null,null],['b','c',null,10,12],['a',null,'c',null,null]", NULL},
    {FILE_OF("{'samples':{'stack':[0]},'stackTable':{'frame':[0],'prefix':[null]},'frameTable':"
             "{'func':[0]},'funcTable':{'name':[0],'source':[1]}}",
             "'shared':{'sources':{'filename':[1,2]}," STRINGS "}"),
     FRAMES, "['a','c',null,null,null]", NULL},
    {FILE_OF("{'tid':1,'samples':{'stack':[2]}},{'tid':2,'samples':{'stack':[3]}}",
             "'shared':{'stackTable':{'frame':[0,1,2,2],'prefixOffset':[0,1,1,3]}," FUNCTIONS
             "," STRINGS "}"),
     "samples", "a;b;c 1, a;c 1", NULL},
    {FILE_OF("{'samples':{'stack':[0]}}",
             "'libs':[{'name':'libc'}],'shared':{'stackTable':{'frame':[0],'prefixOffset':[0]},"
             "'frameTable':{'func':[0,0],'lib':[-1,0],'category':[0,null]},'funcTable':{'name':[0]}"
             "," STRINGS "}," META(",'categories':[{'name':'JS'}]")),
     "SELECT module, category FROM frames", "[null,'JS'],['libc',null]", NULL},
    {STACKS("'frame':[0,1],'prefix':[1,0]"), "samples", "(unknown);a 1, (unknown);a;b 1",
     "missing_frame"},
    {STACKS("'frame':[0,1],'prefixOffset':[0,2]"), "samples", "(unknown);b 1, a 1",
     "missing_frame"},
    {STACKS("'frame':[0,99],'prefix':[null,0]"), "samples", "a 1, a;(frame 99) 1", "missing_frame"},
    {STACKS("'frame':[0,1],'prefix':[null]"), "samples", "(unknown) 1, a 1",
     "missing_frame unequal_columns"},
    {"{'threads':[{'samples':{'stack':[1]},'stackTable':{'frame':[0,1],'prefix':[null,0]}"
     "," FUNCTIONS ",'stringArray':['a','b",
     "samples", "a;(frame 1) 1", "missing_frame truncated"},

    // FunctionTrace.
    {CALLED("0,1,2,1", "0,1,1,6", "10,4,3,2"), "duration", "a 4000000, a;b 3000000, a;b;c 3000000",
     NULL},
    {CALLED("0", "0", "1"), "SELECT format, m.name FROM sources, metrics m",
     "['functiontrace','duration']", NULL},
    // Ties, a child that outlasts its caller, and one that begins after it has ended.
    {CALLED("0,1,1,2,3", "1,1,1,1,9", "1,0,0,5,0"), SLICES,
     "['a',1000,1000,0,0],['b',1000,0,1,0],['b',1000,0,1,0],['c',1000,5000,2,0],['c',9000,0,1,0]",
     NULL},
    {FILE_OF(THREAD(CALLS("0,1", "1,2", "null,3") ",'processShutdownTime':8"), TRACED), SLICES,
     "['a',1000,7000,0,1],['b',2000,3000,1,0]", NULL},
    {CALLED("0,1", "1,2", "null,3"), SLICES, "['a',1000,4000,0,1],['b',2000,3000,1,0]", NULL},
    {CALLED("0,0", "5,4", "-1,1"), SLICES, "['a',5000,0,0,0],['a',5000,1000,0,0]",
     "bad_duration time_went_back"},
    {CALLED("0,9,1", "1,2,null", "5,1,1"), "duration", "a 5000000", "bad_record"},
    {CALLED("0,2", "1,2", "5,1"), "duration", "a 4000000, a;c 1000000", "cut_stack"},
    {CALLED("0,1", "1,2", "5"), "duration", "a 5000000", "unequal_columns"},
    {"{'threads':[" THREAD("'isJsTracer':true," CALLS("0,1", "1,2", "5,1")) "],'me", "duration",
     "a 4000000, a;b 1000000", "truncated"},
    {FILE_OF("{" CALLS("0", "1", "1") ",'stackTable':{'frame':[0],'prefix':[null]},'frameTable':"
                                      "{'func':[0,1]},'funcTable':{'name':[0,1],'fileName':[2,2],"
                                      "'lineNumber':[3,null]}," STRINGS "}",
             TRACED),
     FRAMES, "['a','c',null,3,null],['b',null,'c',null,null]", NULL},

    // Allocations.
    {FILE_OF(THREAD(MEMORY), TRACED), "alloc_bytes", " 8, a;b 64, a;b;c 96", NULL},
    {FILE_OF(THREAD(MEMORY), TRACED), "live_bytes", " 8, a;b;c 96", NULL},
    {FILE_OF(
         THREAD("'nativeAllocations':{'time':[1,3],'weight':[8,-8],'stack':[0,0],"
                "'memoryAddress':[16,16]}") ",{'pid':'9','nativeAllocations':{'time':[2],"
                                            "'weight':[4],'stack':[1],'memoryAddress':[16]}," TABLES
                                            "}",
         TRACED),
     "live_bytes", "a;b 4", NULL},
    {FILE_OF(THREAD("'nativeAllocations':{'weight':[4],'stack':[0],'threadId':[9]},'jsAllocations':"
                    "{'time':[1],'duration':[2],'stack':[0]}") ",{'pid':7,'tid':9,'name':'io'}",
             META("")),
     "SELECT name, bytes, heap FROM allocations JOIN threads t ON t.id = thread_id",
     "[null,2,'js'],['io',4,'native']", NULL},
    // Frees without addresses cannot say what is still live.
    {FILE_OF(THREAD("'nativeAllocations':{'weight':[4,-4,null],'stack':[0,1,1]}"), META("")),
     METRICS, "['alloc_bytes',1]", "bad_record"},

    // Markers.
    {MARKED("'name':[0,1,2,1],'phase':[1,2,0,3],'startTime':[1,2,3,99],'endTime':[9,0,0,5]", ""),
     SLICES, "['a',1000,8000,0,0],['b',2000,3000,1,0],['c',3000,0,2,0]", NULL},
    {MARKED("'name':[0,0],'phase':[2,3],'startTime':[1,0],'endTime':[0,2],'category':[0,1]",
            ",'categories':[{'name':'DOM'},{'name':'GC'}]"),
     "SELECT t.name, kind, category, dur, (SELECT count(*) FROM metrics) FROM slices JOIN tracks t "
     "ON t.id = track_id",
     "['Markers','async','DOM',1000000,0]", NULL},
    {MARKED("'name':[0,1,2,1],'time':[0,2,3,5],'data':[{'startTime':1,'endTime':9},{'type':"
            "'tracing','interval':'start'},null,{'type':'tracing','interval':'end'}]",
            ""),
     SLICES, "['a',1000,8000,0,0],['b',2000,3000,1,0],['c',3000,0,2,0]", NULL},
    {MARKED("'name':[0,0,0],'phase':[0,0,0],'startTime':[1,2,3],'data':[{'n':1,'s':2,'type':'T'},"
            "{'type':'U','s':1,'f':0},{'type':'CompositorScreenshot','url':1}]",
            ",'markerSchema':[{'name':'T','data':[{'key':'s','format':'unique-string'},{'key':'n',"
            "'format':'integer'}]},{'fields':[{'format':'flow-id','key':'f'}],'name':'U'}]"),
     "SELECT args ->> 'n', args ->> 's', args ->> 'f', args ->> 'url' FROM slices",
     "[1,'c',null,null],[null,1,'a',null],[null,null,null,'b']", NULL},
    {MARKED("'name':[0],'phase':[0],'startTime':[1],'data':[{'cause':{'stack':2}}]", ""),
     "marker_stacks", "a;b;c 1", NULL},
    // Samples are stored by time, in whatever order they come.
    {FILE_OF(THREAD(SAMPLES("") ",'markers':{'name':[0],'phase':[0],'startTime':[2],'data':[{'"
                                "cause':{'stack':2}}]}"),
             META("")),
     TIMES, "[1000000],[2000000],[2500000],[4000000]", NULL},
    {FILE_OF(THREAD("'samples':{'stack':[1,1,1],'time':[1,3,2]}"), META("")), TIMES,
     "[1000000],[2000000],[3000000]", NULL},
    {FILE_OF(THREAD("'samples':{'stack':[1,1],'time':[1]}"), META("")), TIMES, "[null],[1000000]",
     "unequal_columns"},
    {MARKED("'name':[9,0,0,0],'phase':[0,1,1,4],'startTime':[1,3,4,5],'endTime':[0,2,null,6]", ""),
     SLICES, "['(unknown)',1000,0,0,0],['a',3000,0,0,0]", "bad_duration bad_record missing_string"},

    // Counters.
    {COUNTED("'samples':{'timeDeltas':[1,1],'count':[5,-0.5]}"), COUNTERS,
     "['malloc',1000000,5],['malloc',2000000,4.5]", NULL},
    {COUNTED("'sampleGroups':{'id':0,'samples':{'time':[1],'count':[5]}}"), COUNTERS,
     "['malloc',1000000,5]", NULL},
    {COUNTED("'sampleGroups':[{'samples':{'time':[1],'count':[5]}},{'samples':{'time':[1],'count':"
             "[6]}}]"),
     COUNTERS, "['malloc',1000000,5],['malloc #2',1000000,6]", NULL},
    {COUNTED("'samples':{'time':[1,null,3],'count':[5,1,1,1]}"), COUNTERS,
     "['malloc',1000000,5],['malloc',3000000,7]", "bad_counter unequal_columns"},
};

START_TEST(reads_a_case) { check_reader_case(&CASES[_i]); }
END_TEST

START_TEST(is_robust) {
  check_reader_is_robust(json(format(EVERYTHING, _i % 2 ? TRACED : META(""))), _i, NULL);
}
END_TEST

START_TEST(reads_a_deep_stack_in_any_chunks) {
  enum { DEPTH = 50000 };
  Buffer *rows_in_order = new_buffer();
  for (int row = 1; row < DEPTH; row++) buffer_printf(rows_in_order, ",%d", row);
  const char *ones = repeated(",1", DEPTH - 1);
  Text text = json(format(FILE_OF("{" CALLS("0%s", "1%s", "1%s") "}",
                                  "'shared':{'stackTable':{'frame':[0%s],'prefixOffset':[0%s]}"
                                  "," FUNCTIONS "," STRINGS "}," TRACED),
                          rows_in_order->data, ones, ones, ones, ones));
  Trace *trace = import_in_chunks(text, 1021);
  ck_assert_str_eq(rows(trace, "SELECT count(*), max(depth), sum(self_dur) FROM slices"),
                   "[50000,49999,1000000]");
  ck_assert_str_eq(warning_kinds(trace), "");
}
END_TEST

// The first column alone is longer than the head from which the format is recognised.
START_TEST(finds_meta_after_long_columns) {
  const char *zeros = repeated(",0.000000", 130000);
  Trace *trace = import(json(format(CALLED("0%s", "0%s", "2%s"), zeros, zeros, zeros)));
  ck_assert_str_eq(rows(trace, "SELECT count(*), sum(dur) FROM slices"), "[130001,2000000]");
}
END_TEST

START_TEST(keeps_thousands_of_threads_apart) {
  Trace *trace =
      import(json(format(FILE_OF("%s", TRACED), repeated(THREAD(CALLS("0", "1", "1")) ",", 3000))));
  ck_assert_str_eq(rows(trace, "SELECT count(DISTINCT track_id), sum(dur) FROM slices"),
                   "[3000,3000000000]");
}
END_TEST

TEST_FILE(firefox) {
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_loop_test(tests, is_robust, 0, 8);
  tcase_add_test(tests, reads_a_deep_stack_in_any_chunks);
  tcase_add_test(tests, finds_meta_after_long_columns);
  tcase_add_test(tests, keeps_thousands_of_threads_apart);
}
