#include "formats/refusals.h"

#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#include "input/json/scan.h"
#include "input/lines.h"

#define SIGNATURE(bytes) \
  { bytes, sizeof(bytes) - 1 }

static const char MEMRAY[] =
    "a memray capture; convert it with `memray transform speedscope FILE`, "
    "which needs memray 1.20 or later";
static const char LZ4[] = "compressed with lz4; try `lz4 -dc FILE | traced import -`";
static const char GPERFTOOLS[] =
    "a gperftools CPU profile; convert it with `go tool pprof -proto BINARY FILE > out.pb.gz`";
static const char HTML[] = "HTML, not a trace; a download may have saved a sign-in or error page";
static const char FTRACE[] =
    "plain text from ftrace (systrace, atrace or trace-cmd), which `traceconv json` only wraps as "
    "a string; open it in ui.perfetto.dev, or record with `perf record -e EVENT` and import `perf "
    "script`";
static const char GO_TEXT[] =
    "a text profile from Go (debug=1) or gperftools; fetch it without debug=1, or convert it with "
    "`go tool pprof -proto BINARY FILE > out.pb.gz`";
static const char PPROF_REPORT[] = "a report that pprof printed; import the profile itself";
static const char PERF_REPORT[] = "the output of `perf report`; import perf.data itself";

static const struct {
  Text signature;
  const char *description;
} KNOWN_SIGNATURES[] = {
    {SIGNATURE("version https://git-lfs."),
     "a Git LFS pointer, not the file itself; run `git lfs pull`"},
    {SIGNATURE("\177ELF"), "a program, library or debug file, not a recording; put it in one "
                           "archive with the recording, or under --symbols"},
    {SIGNATURE("<?xml"), "XML, not a trace; a failed download may have saved an error message"},
    {SIGNATURE("SQLite format 3"),
     "an SQLite database, but not a trace from a store; `--format sqlite` exports plain tables for "
     "sqlite3, which traced does not read back"},
    {SIGNATURE("2ELIFREP"),
     "perf.data from a big-endian machine; try `perf script -i FILE | traced import -`"},
    {SIGNATURE("memray\0"), MEMRAY},
    {SIGNATURE("\x17\x08\x44tracing"), "an ftrace recording by trace-cmd; record with `perf record "
                                       "-e EVENT` instead, and import `perf script`"},
    // The words 0, 3 and 0, of 64 or 32 bits.
    {SIGNATURE("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"), GPERFTOOLS},
    {SIGNATURE("\0\0\0\0\3\0\0\0\0\0\0\0"), GPERFTOOLS},
    {SIGNATURE("\x04\x22\x4D\x18"), LZ4},
    {SIGNATURE("\x02\x21\x4C\x18"), LZ4},
    {SIGNATURE("7z\xBC\xAF\x27\x1C"), "a 7z archive; unpack it with `7z x FILE`"},
    {SIGNATURE("Rar!\x1A\x07"), "a RAR archive; unpack it with `unrar x FILE`"},
    {SIGNATURE("LZIP\x01"), "compressed with lzip; try `lzip -dc FILE | traced import -`"},
    {SIGNATURE("\x1F\x9D"), "packed with compress (.Z); try `gzip -dc FILE | traced import -`"},
};

// Each pattern is for fnmatch, and matches one of a file's first lines, up to any NUL in it.
static const struct {
  const char *pattern;
  const char *description;
} KNOWN_LINES[] = {
    {"# tracer: *", FTRACE},
    {"TRACE:", FTRACE},  // compressed atrace has only this line as text
    {"cpus=+([0-9])", FTRACE},
    {"*[0-9]: tracing_mark_write: *", FTRACE},
    {"*-[0-9]* \\[[0-9][0-9][0-9]] [.dXbD]???* [0-9]*.[0-9]*: *", FTRACE},
    {"go 1.[0-9]* trace",
     "a Go execution trace; `go tool trace -pprof=TYPE FILE > out.pb.gz` makes "
     "a profile of it, where TYPE is sched, sync, syscall or net"},
    {"* profile: total [0-9]*", GO_TEXT},
    {"heap profile: *@ *", GO_TEXT},
    {"--- mutex:", GO_TEXT},
    {"--- contention*", GO_TEXT},
    {"--- threadz *", GO_TEXT},
    {"goroutine [0-9]* \\[*]:", "a dump of Go's goroutines (debug=2, or a panic); for a pprof "
                                "profile, fetch /debug/pprof/goroutine without debug=2"},
    {"PeriodType: *", "the output of `pprof -raw`; import the profile itself, or convert this with "
                      "FlameGraph's `stackcollapse-go.pl FILE`"},
    {"* flat  flat% *", PPROF_REPORT},
    {"-----------+-------------------------------------------------------", PPROF_REPORT},
    {"heap_v2/[0-9]*", "a jemalloc profile; convert it with `jeprof --collapsed BINARY FILE`"},
    {"MOJ[\1-\7]*", "Austin's binary format; convert it with `mojo2austin FILE out.folded`"},
    {"# Total Lost Samples: *", PERF_REPORT},
    {"# Overhead  *", PERF_REPORT},
    {"@*\\[", "bpftrace's stacks; convert them with FlameGraph's `stackcollapse-bpftrace.pl FILE`"},
    {"CPU *ID *FUNCTION:NAME*",
     "DTrace's output; convert its stacks with FlameGraph's `stackcollapse.pl FILE`"},
    {"* ncalls  tottime *",
     "a table that cProfile printed; save the profile with `python -m cProfile -o FILE`"},
    {"Flat profile:", "a report that gprof printed, which has no stacks; record with perf"},
    {"time_unit: *", "a Massif profile, which traced does not read"},
    {"# TYPE * *", "Prometheus metrics, not a profile"},
};

bool is_plain_text(Text head) {
  for (size_t i = 0; i < head.size; i++) {
    unsigned char c = (unsigned char)head.data[i];
    if (c < '\t' || (c > '\r' && c < '\x1b')) return false;
  }
  return true;
}

// memray compresses a capture with lz4, which leaves the first bytes as they are.
static bool is_compressed_memray(Text head) {
  enum { MAX_HEADER_SIZE = 64 };
  return text_starts_with(head, TEXT("\x04\x22\x4D\x18")) &&
         text_find((Text){head.data, min_size(head.size, MAX_HEADER_SIZE)}, TEXT("memray\0"));
}

static Text skip_space(Text text) {
  while (text.size && json_is_space(*text.data)) text = text_after(text, 1);
  return text;
}

static bool starts_with_any_case(Text text, Text prefix) {
  return text.size >= prefix.size && !strncasecmp(text.data, prefix.data, prefix.size);
}

// The viewer's own code comes before the trace, and can fill the head.
static const char *describe_page(Text head) {
  static const char *const VIEWER_MARKS[] = {"Android System Trace", "class=\"trace-data\"",
                                             "id=\"viewer-data\"", "tr-ui-", "tr.exportTo("};
  for (size_t i = 0; i < COUNT_OF(VIEWER_MARKS); i++) {
    if (!text_find(head, text_of(VIEWER_MARKS[i]))) continue;
    return "a systrace or trace-viewer page; Catapult's `html2trace FILE out.json` extracts its "
           "traces, of which traced reads Chrome's JSON, and ui.perfetto.dev also the ftrace text";
  }
  return HTML;
}

const char *describe_by_signature(Text head) {
  if (!head.size) return "empty";
  if (is_compressed_memray(head)) return MEMRAY;
  head = skip_space(head);
  for (size_t i = 0; i < COUNT_OF(KNOWN_SIGNATURES); i++) {
    if (text_starts_with(head, KNOWN_SIGNATURES[i].signature))
      return KNOWN_SIGNATURES[i].description;
  }
  bool is_page =
      starts_with_any_case(head, TEXT("<!doctype")) || starts_with_any_case(head, TEXT("<html"));
  return is_page ? describe_page(head) : NULL;
}

const char *describe_known_text(Text head) {
  enum { MAX_LINES = 32, MAX_LINE_SIZE = 200 };
  Text rest = head;
  for (int count = 0; rest.size && count < MAX_LINES; count++) {
    Text line = take_line(&rest);
    char start[MAX_LINE_SIZE + 1];
    snprintf(start, sizeof start, "%.*s", (int)min_size(line.size, MAX_LINE_SIZE), line.data);
    if (strchr(start, ';')) continue;  // a folded stack, whose frames can have any name
    for (size_t i = 0; i < COUNT_OF(KNOWN_LINES); i++) {
      if (!fnmatch(KNOWN_LINES[i].pattern, start, FNM_EXTMATCH)) return KNOWN_LINES[i].description;
    }
  }
  return NULL;
}

bool starts_with_tag(Text head) { return text_starts_with(skip_space(head), TEXT("<")); }

const char *describe_unknown_file(Text head) {
  if (starts_with_tag(head)) return describe_page(head);
  return is_plain_text(head) ? "plain text in no format that traced reads"
                             : "binary data in no format that traced reads";
}
