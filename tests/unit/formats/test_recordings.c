// Real profilers' output. tests/fixtures/README.md says where the expected values come from.
#include "support/support.h"

#define ON_THREADS                                                                       \
  "SELECT count(*), sum(dur) FROM slices JOIN tracks t ON t.id = track_id WHERE kind = " \
  "'thread' AND dur > 0 AND NOT unfinished"

static const struct {
  const char *file;
  const char *sql;
  const char *rows;
} RECORDINGS[] = {
    {"tests/fixtures/clang.json.gz", ON_THREADS, "[782,18000185000]"},
    {"tests/fixtures/cmake.json.gz", ON_THREADS, "[791,181800000]"},
    {"tests/fixtures/node-trace.json.gz", ON_THREADS, "[228,400373000]"},
    {"tests/fixtures/py-spy-chrometrace.json.gz", ON_THREADS, "[141,26134318000]"},
    {"tests/fixtures/viztracer.json.gz", ON_THREADS, "[6004,469705822]"},
    {"examples/pytorch-training.json.gz", ON_THREADS, "[2026,772686376]"},
    {"examples/pytorch-training.json.gz",
     "SELECT count(*), sum(max(bytes, 0)), sum(bytes) FROM allocations", "[318,605808,0]"},
    {"examples/pytorch-training.json.gz", "SELECT count(*) FROM flows", "[27]"},
    {"tests/fixtures/node-trace.json.gz",
     "SELECT count(*), sum(unfinished) FROM slices JOIN tracks t ON t.id = track_id WHERE kind = "
     "'async'",
     "[770,35]"},
};

START_TEST(a_recording_has_its_known_totals) {
  Error error = {0};
  Trace *trace = try_import(read_source_file(RECORDINGS[_i].file), 4096, &error);
  ASSERT_OK(&error);
  ck_assert_str_eq(rows(trace, RECORDINGS[_i].sql), RECORDINGS[_i].rows);
}
END_TEST

TEST_FILE(recordings) { ADD_EACH(tests, a_recording_has_its_known_totals, RECORDINGS); }
