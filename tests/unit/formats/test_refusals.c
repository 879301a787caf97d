// Files that traced knows but does not read. Each error names the file's kind, or its converter.
#include "support/support.h"

#define BYTES(literal) \
  { literal, sizeof(literal) - 1 }

static const struct {
  Text bytes;
  const char *message;
} REFUSED[] = {
    {BYTES("<!DOCTYPE html>\n<title>Android System Trace</title>\n{\"traceEvents\":[]}"),
     "html2trace"},
    {BYTES("<head><script id=\"viewer-data\">"), "html2trace"},
    {BYTES("# tracer: nop\n#\n"), "from ftrace"},
    {BYTES("capturing trace... done\nTRACE:\nx\x9c\x01\0\x02"), "atrace"},
    {BYTES("cpus=4\n"), "trace-cmd"},
    {BYTES(" app-10 [000] 5.000000: tracing_mark_write: B|10|draw\n"), "from ftrace"},
    {BYTES(" <idle>-0 (-----) [001] d..2 5.000000: sched_waking: pid=3\n"), "from ftrace"},
    {BYTES("go 1.22 trace\0\0\0\x01\x01"), "go tool trace -pprof"},
    {BYTES("goroutine profile: total 3\n2 @ 0x43a1\n"), "go tool pprof -proto"},
    {BYTES("heap profile: 1: 16 [2: 32] @ heap/1048576\n# Alloc = 5\n"), "go tool pprof -proto"},
    {BYTES("--- mutex:\ncycles/second=1000\n"), "go tool pprof -proto"},
    {BYTES("--- contention:\ncycles/second=1000\n"), "go tool pprof -proto"},
    {BYTES("goroutine 1 [chan receive, 2 minutes]:\nmain.main()\n"), "without debug=2"},
    {BYTES("Comment: x\nPeriodType: cpu nanoseconds\nPeriod: 10\n"), "stackcollapse-go.pl"},
    {BYTES("Type: cpu\n      flat  flat%   sum%        cum   cum%\n"), "that pprof printed"},
    {BYTES("memray\0\x0c\0\0\0"), "memray transform"},
    {BYTES("\x04\x22\x4D\x18\x40\x40\xC0\x20\0\0\0\xF0\x01memray\0\x0c"), "memray transform"},
    {BYTES("\x04\x22\x4D\x18\x40\x40\xC0\x20\0\0\0\xF0\x01[{\"ph\":\"X\""), "lz4 -dc"},
    {BYTES("SQLite format 3\0\x10\0"), "does not read back"},
    {BYTES("MOJ\x03\x01"), "mojo2austin"},
    {BYTES("heap_v2/524288\n  t*: 1: 2 [0: 0]\n"), "jeprof"},
    {BYTES("7z\xBC\xAF\x27\x1C\0\x04"), "7z x"},
    {BYTES("Rar!\x1A\x07\x01\0"), "unrar x"},
    {BYTES("Attaching 1 probe...\n\n@[\n    read+7\n]: 12\n"), "stackcollapse-bpftrace.pl"},
    {BYTES("# HELP up Is it up.\n# TYPE up gauge\nup 1\n"), "Prometheus"},
};

START_TEST(a_known_file_is_named) {
  Error error = {0};
  ck_assert_ptr_null(try_import(REFUSED[_i].bytes, DEFAULT_RUN_SIZE, &error));
  ck_assert_int_eq(error.code, ERROR_BAD_INPUT);
  ck_assert_msg(strstr(error.message, REFUSED[_i].message), "%s", error.message);
}
END_TEST

static const char *const LOOKALIKES[] = {
    "memray;run 1\n",
    "goroutine profile: total 3;main 1\n",
    "pool-1 12 [000] 5.000000: 1 cycles: 4010 run (/app)\n",
};

START_TEST(a_profile_may_resemble_one) { import(text_of(LOOKALIKES[_i])); }
END_TEST

TEST_FILE(refusals) {
  ADD_EACH(tests, a_known_file_is_named, REFUSED);
  ADD_EACH(tests, a_profile_may_resemble_one, LOOKALIKES);
}
