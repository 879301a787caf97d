#include <zlib.h>
#include <zstd.h>

#include "base/limits.h"
#include "formats/perfetto/perfetto.h"
#include "input/protobuf.h"
#include "support/protobuf_text.h"
#include "support/readers.h"

// Packets of sequence 1, or of another.
#define ON(sequence, fields) "1{10:" #sequence " " fields "} "
#define PACKET(fields) ON(1, fields)
#define EVENT(ts, fields) PACKET("8:" #ts " 11{" fields "}")
#define BEGIN(ts, track, name, more) EVENT(ts, "9:1 11:" #track " 23'" name "' " more)
#define END(ts, track, more) EVENT(ts, "9:2 11:" #track " " more)
#define INSTANT(ts, track, name, more) EVENT(ts, "9:3 11:" #track " 23'" name "' " more)
#define VALUE(ts, track, value) EVENT(ts, "9:4 11:" #track " " value)
#define LEGACY(ts, track, name, more) EVENT(ts, "11:" #track " 23'" name "' 6{" more "}")
#define TRACK(uuid, fields) PACKET("60{1:" #uuid " " fields "}")
#define SNAPSHOT(fields) PACKET("6{" fields "}")

// Track 1 is a process, and 2 and 3 are its threads.
#define THREADS \
  TRACK(1, "3{1:7 6'app'}") TRACK(2, "4{1:7 2:8 5'main'}") TRACK(3, "4{1:7 2:9 5'io'}")

#define SLICES "SELECT ts, dur, name FROM slices ORDER BY ts, id"
#define TIMES "SELECT ts FROM slices ORDER BY ts"
#define ARGS "SELECT args FROM slices"
#define PLACES                                                                                   \
  "SELECT s.name, t.kind, t.name, pid, tid, overflow_of IS NOT NULL FROM slices s JOIN tracks t" \
  " ON t.id = track_id LEFT JOIN threads h ON h.id = thread_id"                                  \
  " LEFT JOIN processes p ON p.id = t.process_id ORDER BY ts, s.id"
#define COUNTERS \
  "SELECT ts, name, value FROM counters JOIN tracks t ON t.id = track_id ORDER BY 1, 2"
#define ARROWS                                                           \
  "SELECT o.name || i.name FROM flows JOIN slices o ON o.id = slice_out" \
  " JOIN slices i ON i.id = slice_in ORDER BY 1"

static const ReaderCase TRACK_CASES[] = {
    {THREADS BEGIN(10, 2, "a", "") BEGIN(12, 2, "b", "") END(20, 2, "") END(15, 2, ""), SLICES,
     "[10,10,'a'],[12,3,'b']", NULL},
    // Every kind of owner. An unnamed track is named by its first event.
    {THREADS TRACK(4, "5:2 2'side'") TRACK(5, "5:1 10'GPU'") TRACK(6, "5:5 2'Queue'") TRACK(7, "")
         INSTANT(1, 2, "a", "") INSTANT(2, 1, "b", "") INSTANT(3, 4, "c", "") INSTANT(4, 6, "d", "")
             INSTANT(5, 7, "e", "") INSTANT(6, 0, "f", ""),
     PLACES,
     "['a','thread','main',7,8,0],['b','process',null,7,null,0],['c','async','side',7,8,0],"
     "['d','async','GPU / Queue',7,null,0],['e','global','e',null,null,0],"
     "['f','global',null,null,null,0]",
     NULL},
    // A parent comes after the events, and the events at one time keep their order.
    {BEGIN(1, 2, "a", "") TRACK(4, "5:2 2'side'") INSTANT(2, 4, "b", "") THREADS END(1, 2, ""),
     PLACES, "['a','thread','main',7,8,0],['b','async','side',7,8,0]", NULL},
    {TRACK(4, "5:5 2'x'") TRACK(5, "5:4") INSTANT(1, 4, "a", "") INSTANT(2, 9, "b", ""),
     "SELECT kind FROM tracks", "['global'],['global']", NULL},
    // Tracks of one name share lanes, unless they ask not to. Adjoining slices stay in theirs.
    {TRACK(4, "2'n'") TRACK(5, "2'n'") TRACK(6, "2'n' 15:2") BEGIN(1, 4, "a", "")
         BEGIN(2, 5, "b", "") END(3, 4, "") BEGIN(3, 4, "c", "") END(4, 5, "") END(5, 4, "")
             INSTANT(9, 6, "d", ""),
     "SELECT name, dur, dense_rank() OVER (ORDER BY track_id) FROM slices ORDER BY ts",
     "['a',2,1],['b',2,3],['c',2,1],['d',0,2]", NULL},
    // Only a track that stays apart takes a later name.
    {TRACK(4, "2'a'") TRACK(4, "2'b'") TRACK(5, "2'c' 15:2") TRACK(5, "2'd' 15:2")
         INSTANT(1, 4, "x", "") INSTANT(2, 5, "y", ""),
     "SELECT name FROM tracks ORDER BY name", "['a'],['d']", NULL},
    // Another uuid for a tid or pid starts a new thread or process. A repeated descriptor keeps its
    // own, and an event that has only the numbers goes to the latest.
    {THREADS INSTANT(1, 2, "a", "") TRACK(4, "4{1:7 2:8 5'second'}") INSTANT(2, 4, "b", "") TRACK(
         5, "4{1:7 2:8 5'third'}") INSTANT(3, 0, "c", "6{18:7 19:8}") TRACK(6, "3{1:7 6'new'}")
         TRACK(7, "4{1:7 2:8 5'fourth'}") THREADS INSTANT(4, 7, "d", "") INSTANT(5, 2, "e", "")
             INSTANT(6, 0, "f", "6{18:7 19:8}"),
     "SELECT name, thread_name, process_name, (SELECT count(*) FROM threads) FROM thread_slices"
     " WHERE pid = 7 AND tid = 8 ORDER BY ts",
     "['a','main','app',5],['b','second','app',5],['c','third','app',5],['d','fourth','new',5],"
     "['e','main','app',5],['f','fourth','new',5]",
     NULL},
    // Two descriptors with one tid do not close each other's slices.
    {THREADS TRACK(4, "4{1:7 2:8}") BEGIN(1, 2, "a", "") BEGIN(2, 4, "b", "") END(3, 2, "")
         END(5, 4, ""),
     SLICES, "[1,2,'a'],[2,3,'b']", NULL},
    {TRACK(4, "18{}") EVENT(1, "9:5 11:4 23'on'") EVENT(3, "9:5 11:4 23'off'") EVENT(7, "9:5 11:4"),
     SLICES, "[1,2,'on'],[3,4,'off']", NULL},
    {THREADS END(1, 2, "") BEGIN(2, 2, "a", ""), SLICES, "[2,0,'a']",
     "unfinished_slice unmatched_end"},
    // The program's own name wins over the system's, which wins over the command.
    {TRACK(1, "3{1:7 2'/bin/a' 8'x' 8'y'}") TRACK(2, "4{1:7 2:8}") TRACK(3, "4{1:7 2:9 5'own'}")
         PACKET("2{1{1:7 3'tree' 3'-v'} 2{1:8 2'eight' 3:7} 2{1:9 2'nine' 3:7}}")
             INSTANT(1, 2, "a", ""),
     "SELECT p.name, labels, t.name FROM threads t JOIN processes p ON p.id = process_id",
     "['tree','x,y','eight'],['tree','x,y','own']", NULL},
};

// Clears the state, makes track 2 the default, and interns the name 1 and the categories 1 and 2.
#define CLEAR(name) PACKET("13:1 59{11{11:2}} 12{2{1:1 2'" name "'} 1{1:1 2'c'} 1{1:2 2'd'}}")
#define NEEDY(ts, more) PACKET("8:" #ts " 13:2 11{9:3 10:1} " more)

static const ReaderCase STATE_CASES[] = {
    {PACKET("12{2{1:1023 2'a'} 2{1:1024 2'b'} 2{1:-1 2'c'}}") EVENT(1, "9:3 10:1023")
         EVENT(2, "9:3 10:1024") EVENT(3, "9:3 10:-1") EVENT(4, "9:3 10:5"),
     "SELECT name FROM slices ORDER BY ts", "['a'],['b'],['c'],['(unknown)']", "missing_string"},
    {THREADS CLEAR("a") EVENT(1, "9:3 10:1 3:1") CLEAR("b") EVENT(2, "9:3 10:1 3{1 2} 22'e'"),
     "SELECT name, category FROM slices", "['a','c'],['b','c,d,e']", NULL},
    {THREADS CLEAR("a") ON(2, "8:1 11{9:3 11:2 10:1}"), SLICES, "[1,0,'(unknown)']",
     "missing_string"},
    {THREADS NEEDY(1, "42:1") CLEAR("a") NEEDY(2, "") NEEDY(3, "42:1") NEEDY(4, "") CLEAR("b")
         NEEDY(5, ""),
     SLICES, "[2,0,'a'],[5,0,'b']", "lost_packets lost_state"},
    {PACKET("42:1 41:1") THREADS INSTANT(1, 2, "a", ""), TIMES, "[1]", NULL},
    {THREADS INSTANT(1, 2, "a", "") PACKET("35{1{18:4}}"), TIMES, "[1]", "lost_packets"},
    // A damaged packet may have held a delta.
    {THREADS CLEAR("a") NEEDY(1, "") PACKET("8:2 x5A x7F") NEEDY(3, ""), TIMES, "[1]",
     "bad_record lost_state"},
};

#define AT(clock, ts) PACKET("58:" #clock " 8:" #ts " 11{9:3}")

static const ReaderCase CLOCK_CASES[] = {
    // Each time uses the last snapshot before it, or else the first.
    {SNAPSHOT("1{1:6 2:1100} 1{1:3 2:100}") SNAPSHOT("1{1:6 2:2200} 1{1:3 2:200}") AT(3, 50)
         AT(3, 150) AT(3, 250) AT(6, 7),
     TIMES, "[7],[1050],[1150],[2250]", NULL},
    {SNAPSHOT("1{1:6 2:1100} 1{1:3 2:100} 2:3") AT(6, 1150) EVENT(9, "9:3"), TIMES, "[9],[150]",
     NULL},
    {AT(3, 150) SNAPSHOT("1{1:6 2:1100} 1{1:3 2:100}"), TIMES, "[1150]", NULL},
    // Incremental microseconds of one sequence, two links away. Any packet advances them.
    {SNAPSHOT("1{1:6 2:1000000} 1{1:3 2:0}") PACKET(
         "59{58:64} 6{1{1:3 2:5000} 1{1:64 2:5 3:1 4:1000}}") ON(2, "6{1{1:6 2:0} 1{1:64 2:0}}")
         EVENT(1, "9:3") PACKET("8:2") ON(2, "58:64 8:4 11{9:3}") EVENT(3, "9:3"),
     TIMES, "[4],[1006000],[1011000]", NULL},
    {AT(64, 1) SNAPSHOT("1{1:6 2:10} 1{1:64 2:0 3:1}") AT(64, 2), TIMES, "[12]", "lost_state"},
    {AT(3, 5), TIMES, "[5]", NULL},
    {SNAPSHOT("1{1:6 2:10}") AT(200, 5), TIMES, "[5]", "unknown_unit"},
    {EVENT(-1, "9:3") PACKET("11{9:3}") EVENT(1, "9:3"), TIMES, "[1]", "bad_timestamp"},
    {SNAPSHOT("1{1:6 2:10} 1{1:1 2:5010}") AT(6, 20), "SELECT clock_base FROM sources", "[5000]",
     NULL},
};

static const ReaderCase COUNTER_CASES[] = {
    {TRACK(4, "2'kb' 8{4:1024}") TRACK(5, "2'load' 8{}") VALUE(1, 4, "30:2") VALUE(2, 5, "44~0.5")
         VALUE(3, 5, "30:-9007199254740993") VALUE(4, 5, "44~nan"),
     COUNTERS, "[1,'kb',2048],[2,'load',0.5],[3,'load',-9007199254740993]", "bad_counter"},
    // Each sequence adds up on its own until it is cleared, also before the descriptor.
    {VALUE(1, 4, "30:5") TRACK(4, "2'n' 8{5:1}") ON(2, "8:2 11{9:4 11:4 30:1}") VALUE(3, 4, "30:5")
         PACKET("13:1") VALUE(4, 4, "30:2") VALUE(5, 9, "30:2"),
     COUNTERS, "[1,'n',5],[2,'n',1],[3,'n',10],[4,'n',2]", "lost_state"},
    {THREADS TRACK(4, "2'i' 8{}") TRACK(5, "2'r' 8{}") INSTANT(1, 2, "a", "12:3 31:4 46~1.5 45:5"),
     COUNTERS, "[1,'i',3],[1,'r',1.5]", NULL},
    {THREADS TRACK(4, "5:2 8{1:1 4:1000 5:1}") PACKET("59{11{31:4}}") BEGIN(1, 2, "a", "12:5")
         END(9, 2, "12:2"),
     "SELECT thread_ts, thread_dur, (SELECT count(*) FROM counters) FROM slice", "[5000,2000,0]",
     NULL},
    {THREADS TRACK(4, "5:2 2'n' 8{}") VALUE(1, 4, "30:1"),
     "SELECT name, (SELECT count(*) FROM thread_track) FROM thread_counter_track", "['n',0]", NULL},
};

static const ReaderCase FLOW_CASES[] = {
    // A terminated id starts anew, and an event may be part of several flows.
    {THREADS INSTANT(1, 2, "a", "47=1 47=2") INSTANT(2, 3, "b", "47=1")
         INSTANT(3, 2, "c", "48=1 42:2") INSTANT(4, 2, "d", "36{1}") INSTANT(5, 3, "e", "47=1"),
     ARROWS, "['ab'],['ac'],['bc'],['de']", NULL},
    {THREADS INSTANT(1, 2, "a", "48=1") INSTANT(2, 2, "b", "47=1"), ARROWS, "", "unmatched_flow"},
    {THREADS TRACK(4, "") BEGIN(1, 2, "a", "") INSTANT(2, 2, "x", "") END(2, 2, "47=1")
         BEGIN(3, 4, "b", "47=2") END(4, 4, "47=1") INSTANT(5, 3, "c", "47=2"),
     ARROWS, "['ab'],['bc']", NULL},
    {THREADS LEGACY(1000, 2, "a", "2:88 3:1 8:5 13:2") LEGACY(1500, 2, "f", "2:115 6:1")
         LEGACY(2500, 3, "f", "2:102 6:1") LEGACY(3000, 3, "b", "2:88 3:1")
             LEGACY(5000, 3, "c", "2:88 3:1 8:5 13:1"),
     ARROWS, "['ab'],['ac']", NULL},
};

#define WITH_ARGS(interned, args) PACKET("12{" interned "}") INSTANT(1, 0, "a", args)

static const ReaderCase ARGS_CASES[] = {
    {WITH_ARGS("3{1:1 2'k'} 29{1:1 2'v'}", "4{1:1 17:1} 4{10'b' 2:1} 4{10'u' 3:-1} 4{10'i' 4:-2} "
                                           "4{10'd' 5~0.25} 4{10'p' 7:255} 4{10'n'}"),
     "SELECT key, display_value FROM args WHERE key <> 'args.u'",
     "['args.k','v'],['args.b','true'],['args.i','-2'],['args.d','0.25'],['args.p','0xff'],['args."
     "n',null]",
     NULL},
    {WITH_ARGS("", "4{10'u' 3:-1}"), ARGS, "['{\\'u\\':18446744073709551615}']", NULL},
    {WITH_ARGS("", "4{10'a' 11{10'b' 12{4:1} 12{11{10'c' 4:2}}} 11{10'd' 4:3}} "
                   "4{10'n' 8{1:1 2'x' 2'y' 3{5:4} 3{1:2 4{8's'} 4{1:1}}}} 4{10'j' 9' [5, {}] '} "
                   "4{10't' 9'{oops'}"),
     "SELECT replace(json(args), '\"', '') FROM slices",
     "['{a:{b:[1,{c:2}],d:3},n:{x:4,y:[s,{}]},j:[5,{}],t:{oops}']", NULL},
    {WITH_ARGS("4{1:1 2'f.cc' 3'run' 4:7} 20{1:1 2'hi'}",
               "5{1:1} 33{2'g.cc'} 21{2:1 1:1} 55{1{1'main'} 1{1'leaf'}}"),
     "SELECT args->>'$.task.posted_from.line_number', args->>'$.source.file_name', "
     "args->>'$.log_message.message',"
     " args->>'$.log_message.source_location.function_name', args->>'$.callstack[1]' FROM slices",
     "[7,'g.cc','hi','run','leaf']", NULL},
    {THREADS BEGIN(1, 2, "a", "4{10'x' 4:1}") END(2, 2, "4{10'y' 4:2}"),
     "SELECT args->>'x', args->>'y' FROM slices", "[1,2]", NULL},
};

static const ReaderCase LEGACY_CASES[] = {
    {THREADS EVENT(1, "11:2 23'heap' 6{2:67} 4{10'used' 4:5} 4{10'note' 6'x'}"), COUNTERS,
     "[1,'heap used',5]", "bad_counter"},
    {PACKET("41:1 44{1:7 2:8 6:100 7:10}") PACKET("11{1:5 2:1 23'a' 6{2:66}}")
         PACKET("11{16:107 23'b' 6{2:88 3:1}}") PACKET("11{1:5 2:3 6{2:69}}"),
     "SELECT ts, dur, thread_dur FROM slice", "[105000,5000,3000],[107000,1000,null]", NULL},
    {PACKET("11{1:5 9:3}") EVENT(1, "9:3"), TIMES, "[1]", "lost_state"},
    {THREADS LEGACY(1, 2, "a", "2:98 6:1") LEGACY(2, 2, "a", "2:98 6:2")
         LEGACY(4, 3, "a", "2:101 6:1") LEGACY(9, 3, "a", "2:101 6:2") LEGACY(9, 3, "a", "2:98"),
     SLICES, "[1,3,'a'],[2,7,'a']", "missing_id"},
    {THREADS LEGACY(1, 2, "a", "2:73 14:1") LEGACY(2, 2, "b", "2:73 14:2")
         LEGACY(3, 0, "c", "2:82 18:5 19:6") LEGACY(4, 2, "d", "2:79"),
     PLACES,
     "['a','global',null,null,null,0],['b','process',null,7,null,0],['c','thread',null,5,6,0]",
     "unsupported_event"},
    {THREADS EVENT(1000, "11:2 23'Profile' 6{2:80 6:1} 4{10'data' 11{10'startTime' 4:1}}") EVENT(
         9000,
         "11:3 23'ProfileChunk' 6{2:80 6:1} 4{10'data' 9'{\"cpuProfile\":{\"nodes\":[{\"id\":1,"
         "\"callFrame\":{\"functionName\":\"f\"}}],\"samples\":[1,1]},\"timeDeltas\":[2,3]}'}"),
     "SELECT DISTINCT ts, tid FROM samples JOIN threads t ON t.id = thread_id", "[3000,8],[6000,8]",
     NULL},
};

// Callstack 1 is main;a::b, and 2 is main and an address in /lib/c.so.
#define CALLSTACKS                                                                         \
  PACKET("13:1 12{5{1:1 2'main'} 5{1:2 2'_ZN1a1bEv'} 17{1:1 2'lib'} 17{1:2 2'c.so'} "      \
         "16{1:1 2{xAB x01}} 19{1:1 2:1 6:4096 7:1 7:2} 6{1:1 2:1} 6{1:2 2:2 3:1 4:4100} " \
         "6{1:3 3:1 4:4112} 7{1:1 2:1 2:2} 7{1:2 2{1 3}}}")
#define PERF(ts, fields) PACKET("8:" #ts " 66{2:7 3:8 " fields "}")

static const ReaderCase SAMPLE_CASES[] = {
    {CALLSTACKS PERF(1, "4:1") PERF(2, "4:2") PERF(3, "4:1") PERF(4, "18:4"), "samples",
     "main;a::b 2, main;c.so+0x10 1", NULL},
    {CALLSTACKS PERF(1, "4:2")
         PACKET("61{1'/lib/c.so' 2{xAB x01} 3{1:4112 2{1'inner' 3:4} 2{1'outer'}}}"),
     "samples", "main;outer;inner 1", NULL},
    {CALLSTACKS PERF(1, "4:9 16:3") PERF(2, "17:5"), "samples", "(unknown) 1",
     "cut_stack lost_packets missing_frame"},
    {CALLSTACKS PACKET("59{12{1{4:10} 4{1:11}}}") PERF(1, "1:2 4:1 6:50 7:60"), COUNTERS,
     "[1,'cycles on CPU 2',50],[1,'instructions on CPU 2',60]", NULL},
    {CALLSTACKS PERF(1, "4:1") PACKET("59{12{1{4:2}}}") PERF(2, "4:2"), "page-faults_samples",
     "main;c.so+0x10 1", NULL},
    {CALLSTACKS PACKET("44{1:7 2:8 6:100}") PACKET("54{1:1 2:5 1:2 2:5}") PACKET("54{1{1} 2{7}}"),
     "SELECT ts, tid FROM samples JOIN threads t ON t.id = thread_id",
     "[105000,8],[110000,8],[117000,8]", NULL},
    {CALLSTACKS PACKET("59{100{2{2'alloc' 3:4 5:8}}} 8:1 135{1{2:7 3:8} 6:1 11:2}")
         PACKET("8:2 135{5{1{1'f'}} 11:1}"),
     "alloc", "f 8, main;a::b 16", NULL},
};

static const ReaderCase OTHER_CASES[] = {
    {TRACK(4, "2't\xff'") INSTANT(1, 4, "n\xff", "22'c\xff'"),
     "SELECT hex(s.name), hex(category), hex(t.name) FROM slices s JOIN tracks t ON t.id = "
     "track_id",
     "['6EEFBFBD','63EFBFBD','74EFBFBD']", "invalid_unicode"},
    {PACKET("1{}") PACKET("7{}") PACKET("1{}") PACKET("999{}") PACKET("33{}")
         INSTANT(1, 0, "a", "1001{}"),
     "SELECT count, message FROM warnings",
     "[5,'data of kinds that are not read was skipped: ftrace_events (2), sys_stats (1), field 999 "
     "(1), "
     "args in extensions of track_event (1)']",
     "unread_packets"},
    {EVENT(1, "9:3") PACKET("98:4 8:2 11{9:3}"), TIMES, "[1]", "unread_packets"},
    {EVENT(1, "9:3") PACKET("45{1{1'Linux'} 8:4}") PACKET("5{2{1'os' 2'x'}}") PACKET("89{1:1 2:2}"),
     "SELECT key, value FROM metadata ORDER BY key",
     "['num_cpus',4],['os','x'],['system_name','Linux'],['trace_uuid','00000000-0000-0001-0000-"
     "000000000002']",
     NULL},
    {EVENT(1, "9:3") "x0A x20 8:1", TIMES, "[1]", "truncated"},
    {EVENT(1, "9:3") EVENT(2, "9:3") "2{} " EVENT(3, "9:3"), TIMES, "[1],[2]", "broken_rest"},
};

static void check_case(const ReaderCase *test) {
  check_reader_case_on(protobuf(test->input), test);
}

#define CASE_TEST(name, cases)                   \
  START_TEST(name) { check_case(&(cases)[_i]); } \
  END_TEST

CASE_TEST(reads_tracks, TRACK_CASES)
CASE_TEST(follows_incremental_state, STATE_CASES)
CASE_TEST(converts_clocks, CLOCK_CASES)
CASE_TEST(reads_counters, COUNTER_CASES)
CASE_TEST(links_flows, FLOW_CASES)
CASE_TEST(reads_args, ARGS_CASES)
CASE_TEST(reads_legacy_events, LEGACY_CASES)
CASE_TEST(reads_samples, SAMPLE_CASES)
CASE_TEST(reports_the_rest, OTHER_CASES)

START_TEST(says_what_a_trace_of_other_packets_holds) {
  Error error = {0};
  ck_assert(!try_import(protobuf(PACKET("1{1:0}") PACKET("1{1:1}")), DEFAULT_RUN_SIZE, &error));
  ck_assert_ptr_nonnull(strstr(error.message, "ftrace_events (2)"));
}
END_TEST

START_TEST(cuts_annotations_that_nest_too_deep) {
  limits.nesting = 3;
  check_case(&(ReaderCase){WITH_ARGS("", "4{10'a' 12{12{12{4:1}}}}"),
                           "SELECT args->>'a' FROM slices", "['[[null]]']", "too_deep"});
}
END_TEST

// A packet that holds `packets`, less the last `lost` bytes of their compressed form.
static void add_compressed(Buffer *out, bool is_zstd, const char *packets, size_t lost) {
  Text plain = protobuf(packets);
  char packed[1024];
  size_t size = sizeof packed;
  if (is_zstd) {
    size = ZSTD_compress(packed, size, plain.data, plain.size, 1);
  } else {
    ck_assert_int_eq(compress((Bytef *)packed, &size, (const Bytef *)plain.data, plain.size), Z_OK);
  }
  Buffer *packet = new_buffer();
  add_protobuf_bytes(packet, is_zstd ? 133 : 50, (Text){packed, size - lost});
  add_protobuf_bytes(out, 1, buffer_text(packet));
}

START_TEST(unpacks_compressed_packets) {
  for (size_t lost = 0; lost < 2; lost++) {
    Buffer *file = new_buffer();
    add_compressed(file, _i, THREADS CLEAR("a") NEEDY(1, ""), 0);
    add_compressed(file, _i, NEEDY(2, "42:0"), lost);
    buffer_add(file, protobuf(NEEDY(3, "")));
    check_reader_case_on(
        buffer_text(file),
        &(ReaderCase){NULL, "SELECT count(*), min(name) FROM slices WHERE ts <> 2",
                      lost ? "[1,'a']" : "[2,'a']", lost ? "compression_cut lost_state" : NULL});
  }
}
END_TEST

// The second byte is the first packet's size, and so can be a bracket or a quote.
START_TEST(is_recognised_whatever_the_first_size) {
  for (int size = 0; size < 130; size++) {
    Text file = protobuf(format("1{33'%s'}" EVENT(1, "9:3"), repeated("{", size)));
    ck_assert(perfetto_recognise(&(Head){.bytes = file, .is_whole = true}));
    if (file.data[1] == '{' || file.data[1] == '[')
      ck_assert_str_eq(rows(import(file), "SELECT format FROM sources"), "['perfetto']");
  }
}
END_TEST

START_TEST(leaves_other_files_alone) {
  const Text others[] = {fixture("go-cpu.pb.gz"),
                         fixture("go-heap.pb.gz"),
                         protobuf("1{1:1 2:2} 1{1:3 2:4} 2{1:1 2:5}"),      // pprof
                         protobuf("1{} 2{1:1 2:5} 6''"),                    // pprof
                         protobuf("1{1:1 2'/host:CPU'} 2'error' 4'host'"),  // XSpace
                         TEXT("\n[{\"ph\":\"i\",\"name\":\"\1\",\"ts\":1}]"),
                         TEXT("\nmain;a 1\n")};
  for (size_t i = 0; i < COUNT_OF(others); i++) {
    ck_assert_msg(!perfetto_recognise(&(Head){.bytes = others[i], .is_whole = true}), "%zu", i);
  }
}
END_TEST

static bool ends_a_packet(Text start) {
  for (ProtobufField field; protobuf_next_field(&start, &field);) continue;
  return !start.size;
}

START_TEST(survives_damage) {
  check_reader_is_robust(read_source_file("tests/fuzz/seeds/perfetto.pftrace"), 1, ends_a_packet);
}
END_TEST

TEST_FILE(perfetto) {
  ADD_EACH(tests, reads_tracks, TRACK_CASES);
  ADD_EACH(tests, follows_incremental_state, STATE_CASES);
  ADD_EACH(tests, converts_clocks, CLOCK_CASES);
  ADD_EACH(tests, reads_counters, COUNTER_CASES);
  ADD_EACH(tests, links_flows, FLOW_CASES);
  ADD_EACH(tests, reads_args, ARGS_CASES);
  ADD_EACH(tests, reads_legacy_events, LEGACY_CASES);
  ADD_EACH(tests, reads_samples, SAMPLE_CASES);
  ADD_EACH(tests, reports_the_rest, OTHER_CASES);
  tcase_add_test(tests, says_what_a_trace_of_other_packets_holds);
  tcase_add_test(tests, cuts_annotations_that_nest_too_deep);
  tcase_add_loop_test(tests, unpacks_compressed_packets, 0, 2);
  tcase_add_test(tests, is_recognised_whatever_the_first_size);
  tcase_add_test(tests, leaves_other_files_alone);
  tcase_add_test(tests, survives_damage);
}
