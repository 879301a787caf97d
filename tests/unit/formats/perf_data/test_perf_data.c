#include <zstd.h>

#include "base/limits.h"
#include "formats/perf_data/header.h"
#include "support/perf_recording.h"

#define USER ((uint64_t)PERF_CONTEXT_USER)
#define KERNEL ((uint64_t)PERF_CONTEXT_KERNEL)
#define AT(time) ((Moment){7, 7, time})

static const uint64_t KERNEL_START = 0xffffffff81000000;

static const char METRICS[] = "SELECT name, unit, count(*), sum(value) FROM samples"
                              " JOIN metrics m ON m.id = metric_id GROUP BY 1 ORDER BY 1";
static const char THREADS[] = "SELECT pid, p.name, tid, t.name FROM threads t"
                              " JOIN processes p ON p.id = process_id ORDER BY 1, 3";
static const char LEAVES[] =
    "SELECT group_concat(name, ' ') FROM (SELECT f.name FROM samples JOIN stacks s"
    " ON s.id = stack_id JOIN frames f ON f.id = frame_id WHERE metric_id = 1 ORDER BY ts)";

static void check_bytes(Text bytes, const char *query, const char *answer, const char *warnings) {
  check_reader_case_on(bytes, &(ReaderCase){NULL, query, answer, warnings});
}

// Checks the recording both as a file and as a pipe.
static void check(const Recording *recording, const char *query, const char *answer,
                  const char *warnings) {
  check_bytes(as_file(recording), query, answer, warnings);
  check_bytes(as_pipe(recording), query, answer, warnings);
}

static void check_refused(Text bytes, ErrorCode code, const char *message) {
  Error error = {0};
  ck_assert_ptr_null(try_import(bytes, DEFAULT_RUN_SIZE, &error));
  ck_assert_msg(error.code == code && strstr(error.message, message), "%s", error.message);
}

static Recording small_recording(void) {
  Recording recording = new_recording(PERF_SAMPLE_CALLCHAIN);
  put_name(&recording, AT(1), "app", true);
  put_mapping(&recording, AT(2), 0x5000, 0x1000, 0x2000, "/bin/app");
  for (uint64_t i = 0; i < 3; i++)
    put_chain(&recording, AT(10 + i), WORDS(USER, 0x5010 + i / 2, 0x5100));
  return recording;
}

static const char SMALL_STACKS[] = "app+0x2100;app+0x2010 2, app+0x2100;app+0x2011 1";

START_TEST(reads_samples) {
  Recording recording = small_recording();
  check(&recording, "samples", SMALL_STACKS, NULL);
  check(&recording, METRICS, "['samples','count',3,3],['time','ns',3,3000]", NULL);
  check(&recording, "SELECT DISTINCT labels ->> 'event', min(ts) FROM samples",
        "['cpu-clock:pp',10]", NULL);
}
END_TEST

START_TEST(follows_fork_and_exec) {
  Recording recording = new_recording(0);
  // What the child's CPU recorded comes first in the file.
  put_sample(&recording, (Moment){8, 8, 40}, 1, 0x5001, NO_TEXT);
  put_name(&recording, (Moment){8, 8, 50}, "tool", true);
  put_mapping(&recording, (Moment){8, 8, 51}, 0x9000, 0x1000, 0, "/tool");
  put_sample(&recording, (Moment){8, 8, 60}, 1, 0x5002, NO_TEXT);
  put_sample(&recording, (Moment){8, 8, 61}, 1, 0x9003, NO_TEXT);
  put_name(&recording, AT(10), "shell", true);
  put_mapping(&recording, AT(11), 0x5000, 0x1000, 0, "/shell");
  put_fork(&recording, (Moment){8, 8, 20}, 7, 7);
  put_mapping(&recording, AT(30), 0x5000, 0x1000, 0, "/later");
  put_fork(&recording, (Moment){7, 9, 31}, 7, 7);
  put_exit(&recording, AT(32));
  put_sample(&recording, (Moment){7, 9, 70}, 1, 0x5004, NO_TEXT);
  put_sample(&recording, (Moment){3, 4, 80}, 1, 0x5005, NO_TEXT);
  check(&recording, LEAVES, "['shell+0x1 [unknown] tool+0x3 later+0x4 [unknown]']", NULL);
  check(&recording, THREADS, "[3,null,4,':4'],[7,'shell',9,'shell'],[8,'tool',8,'tool']", NULL);
}
END_TEST

START_TEST(a_mapping_replaces_what_it_overlaps) {
  Recording recording = new_recording(0);
  put_mapping(&recording, AT(1), 0x1000, 0x5000, 0x100, "/a");
  put_mapping(&recording, AT(2), 0x2000, 0x1000, 0, "/b");
  put_mapping(&recording, AT(3), 0x2800, 0x1000, 0, "/c");
  const uint64_t addresses[] = {0xfff, 0x1fff, 0x2000, 0x2800, 0x37ff, 0x3800, 0x6000};
  for (size_t i = 0; i < COUNT_OF(addresses); i++)
    put_sample(&recording, AT(10 + i), 1, addresses[i], NO_TEXT);
  check(&recording, LEAVES, "['[unknown] a+0x10ff b+0x0 c+0x0 c+0xfff a+0x2900 [unknown]']", NULL);
}
END_TEST

// Each sample has its own mapping just before it in time, and the records are shuffled into more
// runs than there are cursors.
START_TEST(orders_any_records_by_time) {
  enum { COUNT = 1500 };
  random_seed(1);
  uint64_t times[2 * COUNT] = {0};
  for (size_t i = 0; i < COUNT_OF(times); i++) {
    size_t other = (size_t)random_below((int64_t)i + 1);
    times[i] = times[other];
    times[other] = i;
  }
  Recording recording = new_recording(0);
  for (size_t i = 0; i < COUNT_OF(times); i++) {
    if (times[i] % 2) {
      put_sample(&recording, AT(times[i]), 1, 0x5001, NO_TEXT);
    } else {
      put_mapping(&recording, AT(times[i]), 0x5000, 0x1000, times[i], "/a");
    }
  }
  ck_assert_str_eq(
      rows(import_in_chunks(as_file(&recording), SIZE_MAX),
           "SELECT count(*) FROM samples JOIN stacks s ON s.id = stack_id JOIN frames f"
           " ON f.id = frame_id WHERE metric_id = 1 AND f.address = ts"),
      format("[%d]", COUNT));
}
END_TEST

START_TEST(keeps_the_file_order_without_times) {
  Recording recording = new_recording(0);
  recording.events[0].sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
  recording.events[0].sample_id_all = false;
  for (uint64_t i = 0; i < 2; i++) {
    put_record(&recording, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
               JOINED(WORDS(halves(7, 7), 0x5000, 0x1000, 0), padded(i ? "/a" : "/b")));
    put_record(&recording, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
               WORDS(0x5000 + i, halves(7, 7)));
  }
  check(&recording, "samples", "a+0x1 1, b+0x0 1", NULL);
  check(&recording, "SELECT DISTINCT ts FROM samples", "[null]", NULL);
}
END_TEST

START_TEST(tells_events_apart) {
  Recording recording = new_recording(0);
  add_event(&recording, "cpu_atom/cycles/u")->sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_CPU;
  add_event(&recording, "cpu_core/cycles/u");
  put_sample(&recording, AT(1), 1, 0x10, NO_TEXT);
  put_sample(&recording, AT(2), 2, 0x10, WORDS(3, 70));
  put_sample(&recording, AT(3), 3, 0x10, NO_TEXT);
  put_sample(&recording, AT(4), 9, 0x10, NO_TEXT);
  put_sample(&recording, AT(5), 2, 0x10, WORDS(3));
  check(&recording, METRICS,
        "['all/cycles/u','count',2,1070],['cpu_atom/cycles/u','count',1,70],"
        "['cpu_core/cycles/u','count',1,1000],['samples','count',3,3],['time','ns',1,1000]",
        "bad_record");
  check(&recording, "SELECT DISTINCT ts, labels ->> 'cpu' FROM samples ORDER BY 1",
        "[1,null],[2,3],[3,null]", "bad_record");
}
END_TEST

START_TEST(a_group_gives_the_increase_of_each_counter) {
  Recording recording = new_recording(PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN);
  recording.events[0].read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_LOST;
  add_event(&recording, "faults");
  put_mapping(&recording, AT(0), 0x5000, 0x1000, 0, "/a");
  const uint64_t faults[] = {5, 5, 12};
  for (uint64_t i = 3; i--;) {
    put_sample(&recording, AT(1 + i), 1, 0x5000,
               WORDS(2, 99, 900 * (i + 1), 1, 0, faults[i], 2, 0, 2, USER, 0x5000 + i));
  }
  check(&recording, "faults", "a+0x0 5, a+0x2 7", NULL);
  check(&recording, "time", "a+0x0 900, a+0x1 900, a+0x2 900", NULL);
}
END_TEST

START_TEST(skips_the_fields_that_it_does_not_use) {
  Recording recording =
      new_recording(PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_PERIOD |
                    PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW |
                    PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC);
  recording.events[0].read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID;
  recording.events[0].branch_sample_type =
      PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_HW_INDEX;
  put_mapping(&recording, AT(0), 0x5000, 0x1000, 0, "/a");
  put_sample(&recording, AT(1), 1, 0x5001,
             JOINED(WORDS(9, 1, 9, 9), WORDS(55, 9, 1), WORDS(3, USER, 0x5001, 0x5999),
                    WORDS(halves(4, 9)), WORDS(2, 9, 0x5002, 9, 9, 0x5003, 9, 9), WORDS(9, 9)));
  check(&recording, "time", "a+0x3;a+0x2;a+0x1 55", NULL);
}
END_TEST

START_TEST(shows_the_fields_of_a_tracepoint) {
  const Text layout = TEXT("name: open\nID: 42\nformat:\n"
                           "\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;\n\n"
                           "\tfield:int result;\toffset:4;\tsize:4;\tsigned:1;\n"
                           "\tfield:void * at;\toffset:8;\tsize:8;\tsigned:0;\n"
                           "\tfield:char comm[4];\toffset:16;\tsize:4;\tsigned:0;\n"
                           "\tfield:__data_loc char[] path;\toffset:20;\tsize:4;\tsigned:0;\n"
                           "\tfield:u8 ip[2];\toffset:4;\tsize:2;\tsigned:0;\n"
                           "\tfield:long lost;\toffset:99;\tsize:8;\tsigned:1;\n");
  Recording recording = new_recording(PERF_SAMPLE_RAW);
  recording.names[0] = "fs:open";
  recording.events[0].type = PERF_TYPE_TRACEPOINT;
  recording.events[0].config = 42;
  recording.features[FEATURE_TRACING_DATA] =
      JOINED(TEXT("\x17\x08\x44tracing0.6\0\0\x08\0\x10\0\0header_page\0"), WORDS(0),
             TEXT("header_event\0"), WORDS(0, halves(0, 1)), TEXT("fs\0\1\0\0\0"),
             WORDS(layout.size), layout);
  put_sample(&recording, AT(1), 1, 0x10,
             JOINED(WORDS(halves(28, 7)), TEXT("\xfe\xff\xff\xff"), WORDS(0xbeef),
                    TEXT("ls\0x\x18\0\4\0/tm\0")));
  check(&recording, "SELECT DISTINCT labels ->> 'payload' FROM samples",
        "['result=-2 at=0xbeef comm=ls path=/tm ip=feff lost=']", NULL);
}
END_TEST

static Text build_id_record(uint16_t misc, Text id, const char *path) {
  char field[24] = {0};
  memcpy(field, id.data, id.size);
  field[20] = (char)id.size;
  return perf_record(RECORD_BUILD_ID, misc,
                     JOINED(TEXT("\xff\xff\xff\xff"), KEY_OF(field), padded(path)));
}

START_TEST(keeps_build_ids) {
  enum { HAS_SIZE = 1 << 15 };
  Recording recording = new_recording(PERF_SAMPLE_CALLCHAIN);
  recording.features[FEATURE_BUILD_ID] =
      JOINED(build_id_record(PERF_RECORD_MISC_USER | HAS_SIZE, TEXT("\xab\1\2\3\0\0\0\0"), "/a"),
             build_id_record(PERF_RECORD_MISC_USER, TEXT("\xcd\1\2\3\4\5\6\0"), "/b"));
  put_mapping(&recording, AT(1), 0x1000, 0x1000, 0, "/a");
  put_mapping(&recording, AT(1), 0x2000, 0x1000, 0, "/b");
  put_side_record(
      &recording, AT(1), PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID,
      JOINED(WORDS(halves(7, 7), 0x3000, 0x1000, 0, halves(4, 0xef), 0, 0, 0), padded("/c")));
  put_chain(&recording, AT(2), WORDS(USER, 0x1001, 0x2001, 0x3001));
  check(&recording, "SELECT file, build_id FROM mappings ORDER BY 1",
        "['/a','ab01020300000000'],['/b','cd01020304050600'],['/c','ef000000']", NULL);
}
END_TEST

START_TEST(names_code_from_a_map_and_kallsyms) {
  // From another boot, if the second run: the kernel was elsewhere, and so were its modules.
  uint64_t start = KERNEL_START + (uint64_t)_i * 0x200000;
  add_symbol_file("kallsyms", TEXT("ffffffff81000000 T _text\nffffffff81000100 T read\n"
                                   "ffffffff81000200 T write\nffffffff81000300 T _etext\n"
                                   "ffffffffc0000000 t xfs_read\t[xfs]\n"
                                   "ffffffffc0000100 t xfs_end\t[xfs]\n"));
  add_symbol_file("perf-7.map", TEXT("5000 10 JS:*hot a.js:1\n5010 10 Lapp;::run->Lapp;::step\n"));
  Recording recording = new_recording(PERF_SAMPLE_CALLCHAIN);
  put_mapping(&recording, AT(0), start, 0x1000, start, "[kernel.kallsyms]_text");
  put_mapping(&recording, AT(0), 0xffffffffc0000000, 0x1000, 0, "[xfs]");
  put_side_record(&recording, AT(0), PERF_RECORD_KSYMBOL, 0,
                  JOINED(WORDS(0xffffffffd0000000, halves(0x100, 1)), padded("bpf_prog_1")));
  put_mapping(&recording, AT(1), 0x5000, 0x1000, 0x5000, "//anon");
  // A return address belongs to the function before it, and an interrupted one does not.
  put_chain(
      &recording, AT(2),
      WORDS(KERNEL, 0xffffffffd0000010, 0xffffffffc0000010, start + 0x200, USER, 0x5010, 0x5010));
  check(&recording, "samples",
        format("JS:*hot a.js:1;Lapp;::run;Lapp;::step;read;%s;bpf_prog_1 1",
               _i ? "[xfs]+0xffffffffc0000010" : "xfs_read"),
        NULL);
}
END_TEST

START_TEST(stores_the_header) {
  Recording recording = small_recording();
  recording.features[FEATURE_HOSTNAME] = sized_string("lab");
  recording.features[FEATURE_CMDLINE] =
      JOINED(TEXT("\2\0\0\0"), sized_string("perf"), sized_string("record"));
  recording.features[FEATURE_CLOCK_DATA] = WORDS(halves(1, 1), 1700000000000000500, 500);
  check(&recording, "SELECT key, value, clock_base / 1000000000 FROM metadata, sources ORDER BY 1",
        "['cmdline','perf record',1700000000],['hostname','lab',1700000000]", NULL);
}
END_TEST

START_TEST(counts_what_is_lost_or_skipped) {
  Recording recording = small_recording();
  put_side_record(&recording, AT(20), PERF_RECORD_LOST, 0, WORDS(1, 30));
  put_side_record(&recording, AT(21), PERF_RECORD_LOST, 0, WORDS(1, 4));
  put_side_record(&recording, AT(0), PERF_RECORD_LOST_SAMPLES, 0, WORDS(34));
  put_side_record(&recording, AT(22), PERF_RECORD_THROTTLE, 0, WORDS(22, 1, 1));
  put_side_record(&recording, AT(23), PERF_RECORD_SWITCH, 0, NO_TEXT);
  put_record(&recording, RECORD_AUXTRACE, 0, WORDS(16, 0, 0, 0, 0));
  buffer_add(recording.records, WORDS(0, 0));
  put_chain(&recording, AT(24), WORDS(KERNEL, KERNEL_START, (uint64_t)-640, 0x5000));
  check(&recording, "SELECT count FROM warnings ORDER BY kind", "[1],[1],[34],[1],[1]",
        "cut_stack hardware_trace lost_samples throttled unsupported_event");
}
END_TEST

// Splits one unfinished zstd frame into records, without regard to the records in it.
static void compress(Recording *recording, bool is_padded) {
  enum { PIECE_SIZE = 13 };
  char packed[4096];
  ZSTD_CCtx *context = ZSTD_createCCtx();
  ZSTD_inBuffer input = {recording->records->data, recording->records->size, 0};
  ZSTD_outBuffer output = {packed, sizeof packed, 0};
  ck_assert_uint_eq(ZSTD_compressStream2(context, &output, &input, ZSTD_e_flush), 0);
  ZSTD_freeCCtx(context);
  recording->records = new_buffer();
  for (size_t at = 0; at < output.pos; at += PIECE_SIZE) {
    Text piece = {packed + at, min_size(PIECE_SIZE, output.pos - at)};
    put_record(recording, is_padded ? RECORD_COMPRESSED2 : RECORD_COMPRESSED, 0,
               is_padded ? JOINED(WORDS(piece.size), piece, TEXT("\0\0\0")) : piece);
  }
}

START_TEST(unpacks_compressed_records) {
  Recording recording = small_recording();
  compress(&recording, _i);
  check(&recording, "samples", SMALL_STACKS, NULL);

  recording = small_recording();
  recording.records->size--;
  compress(&recording, _i);
  check(&recording, "samples", "app+0x2100;app+0x2010 2", "truncated");

  recording = small_recording();
  compress(&recording, _i);
  put_record(&recording, RECORD_COMPRESSED, 0, WORDS(UINT64_MAX));
  check(&recording, "samples", SMALL_STACKS, "compression_damaged");
}
END_TEST

START_TEST(limits_the_unpacked_size) {
  Recording recording = small_recording();
  for (int i = 0; i < 1000; i++) put_chain(&recording, AT(20), WORDS(USER, 0x5000));
  compress(&recording, false);
  limits.unpacked_size = 10000;
  check_refused(as_file(&recording), ERROR_OVER_LIMIT, "--max-unpacked-size");
}
END_TEST

// Indexes of words in a file's header.
enum { ATTRS_OFFSET = 3, ATTRS_SIZE, DATA_OFFSET, DATA_SIZE };

static Text with_word(Text file, size_t index, uint64_t value) {
  return JOINED((Text){file.data, index * WORD}, WORDS(value),
                text_after(file, (index + 1) * WORD));
}

START_TEST(reads_what_a_killed_perf_left) {
  Recording recording = small_recording();
  recording.events[0].exclude_kernel = true;
  Text file = as_file(&recording);
  file.size = word_at(file, DATA_OFFSET) + word_at(file, DATA_SIZE);
  file = with_word(file, DATA_SIZE, 0);
  check_bytes(file, "SELECT labels ->> 'event', sum(value) FROM samples WHERE metric_id = 2",
              "['cpu-clock:u',3000]", "truncated");
  file.size--;
  check_bytes(file, "samples", "app+0x2100;app+0x2010 2", "truncated");
}
END_TEST

START_TEST(reads_attributes_after_the_records) {
  Recording recording = small_recording();
  Text file = as_file(&recording);
  Text attrs = {file.data + word_at(file, ATTRS_OFFSET), word_at(file, ATTRS_SIZE)};
  check_bytes(JOINED(with_word(file, ATTRS_OFFSET, file.size), attrs), "samples", SMALL_STACKS,
              NULL);
}
END_TEST

START_TEST(reads_the_features_after_a_damaged_record) {
  Recording recording = small_recording();
  buffer_add(recording.records, WORDS(0, 0, 0));
  check(&recording, "SELECT labels ->> 'event', count(*) FROM samples", "['cpu-clock:pp',6]",
        "broken_rest");
}
END_TEST

START_TEST(reads_the_first_of_joined_files) {
  Recording recording = small_recording();
  check_bytes(JOINED(as_file(&recording), as_file(&recording)), "samples", SMALL_STACKS,
              "joined_profiles");
}
END_TEST

START_TEST(repairs_text_that_is_not_utf8) {
  Recording recording = new_recording(0);
  recording.names[0] = "e\xff";
  recording.features[FEATURE_HOSTNAME] = sized_string("h\xff");
  put_name(&recording, AT(1), "t\xc3", true);
  put_mapping(&recording, AT(2), 0x5000, 0x1000, 0, "/m\xff");
  put_sample(&recording, AT(3), 1, 0x5000, NO_TEXT);
  check(&recording,
        "SELECT replace(m.name || value || t.name || f.name, char(0xfffd), '?')"
        " FROM metrics m, metadata, threads t, frames f WHERE m.name <> 'samples'",
        "['e?h?t?m?+0x0']", "invalid_unicode");
}
END_TEST

START_TEST(refuses_by_name) {
  Recording recording = new_recording(0);
  check_refused(as_pipe(&recording), ERROR_BAD_INPUT, "empty");
  check_refused((Text){as_file(&recording).data, 50}, ERROR_BAD_INPUT, "header");
  check_refused((Text){as_file(&recording).data, 150}, ERROR_BAD_INPUT, "list of events");
  put_record(&recording, RECORD_AUXTRACE, 0, WORDS(0, 0, 0, 0, 0));
  check_refused(as_file(&recording), ERROR_BAD_INPUT, "hardware trace");
  recording.features[FEATURE_DIR_FORMAT] = WORDS(1);
  check_refused(as_file(&recording), ERROR_BAD_INPUT, "directory");
}
END_TEST

START_TEST(agrees_with_perf_on_a_recording) {
  Trace *trace = import(fixture("zstd.perf.data.gz"));
  ck_assert_str_eq(rows(trace, METRICS),
                   "['samples','count',2826,2826],['time','ns',2826,942312744]");
  ck_assert_str_eq(rows(trace, THREADS),
                   "[11216,'mesh-fp',11216,'mesh-fp'],[11216,'mesh-fp',11228,'mesh float'],"
                   "[11216,'mesh-fp',11229,'mesh-int'],[11227,'bake-fp',11227,'bake-fp']");
  ck_assert_str_eq(warning_kinds(trace), "");
}
END_TEST

START_TEST(is_robust) {
  Recording recording = small_recording();
  check_reader_is_robust(_i ? as_file(&recording) : fixture("zstd.perf.data.gz"), _i, NULL);
}
END_TEST

TEST_FILE(perf_data) {
  tcase_add_test(tests, reads_samples);
  tcase_add_test(tests, follows_fork_and_exec);
  tcase_add_test(tests, a_mapping_replaces_what_it_overlaps);
  tcase_add_test(tests, orders_any_records_by_time);
  tcase_add_test(tests, keeps_the_file_order_without_times);
  tcase_add_test(tests, tells_events_apart);
  tcase_add_test(tests, a_group_gives_the_increase_of_each_counter);
  tcase_add_test(tests, skips_the_fields_that_it_does_not_use);
  tcase_add_test(tests, shows_the_fields_of_a_tracepoint);
  tcase_add_test(tests, keeps_build_ids);
  tcase_add_loop_test(tests, names_code_from_a_map_and_kallsyms, 0, 2);
  tcase_add_test(tests, stores_the_header);
  tcase_add_test(tests, counts_what_is_lost_or_skipped);
  tcase_add_loop_test(tests, unpacks_compressed_records, 0, 2);
  tcase_add_test(tests, limits_the_unpacked_size);
  tcase_add_test(tests, reads_what_a_killed_perf_left);
  tcase_add_test(tests, reads_attributes_after_the_records);
  tcase_add_test(tests, reads_the_features_after_a_damaged_record);
  tcase_add_test(tests, reads_the_first_of_joined_files);
  tcase_add_test(tests, repairs_text_that_is_not_utf8);
  tcase_add_test(tests, refuses_by_name);
  tcase_add_test(tests, agrees_with_perf_on_a_recording);
  tcase_add_loop_test(tests, is_robust, 0, 2);
}
