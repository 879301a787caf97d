#include "import/runs/partition.h"
#include "import/runs/rank_paths.h"
#include "support/support.h"

enum { MAX_FILES = 512 };
static const int64_t MS = 1000000;

// Each file's id names the group that it belongs in.
typedef struct {
  RankFile files[MAX_FILES];
  size_t count;
} Files;

static RankInfo *add_file(Files *files, char group, int64_t rank, int64_t start_ms) {
  RankFile *file = &files->files[files->count++];
  *file = (RankFile){.id = {{group}},
                     .serial = (int64_t)files->count,
                     .info = {rank, .first_step = 3, .start_ns = start_ms * MS,
                              .duration_ns = 500 * MS, .path_key = (int64_t)files->count}};
  return &file->info;
}

// Asserts that no group mixes ids or has a rank twice, and returns the number of groups.
static size_t count_pure_groups(Files *files) {
  for (size_t i = files->count; i > 1; i--) {
    RankFile *other = &files->files[random_below((int64_t)i)];
    RankFile last = files->files[i - 1];
    files->files[i - 1] = *other;
    *other = last;
  }
  Buffer sizes = {0};
  ck_assert(partition_files(files->files, files->count, &sizes, &(Error){0}));
  size_t count = BUFFER_COUNT(size_t, &sizes);
  const RankFile *group = files->files;
  for (size_t i = 0; i < count; group += BUFFER_ITEMS(size_t, &sizes)[i++]) {
    bool has_rank[MAX_FILES] = {0};
    bool is_pure = true;
    for (size_t j = 0; j < BUFFER_ITEMS(size_t, &sizes)[i]; j++) {
      is_pure &= !has_rank[group[j].info.rank] && !strcmp(group[j].id.text, group->id.text);
      has_rank[group[j].info.rank] = true;
    }
    ck_assert(is_pure);
  }
  ck_assert_ptr_eq(group, files->files + files->count);
  buffer_free(&sizes);
  return count;
}

START_TEST(cycles_with_the_same_steps_are_told_apart_by_time) {
  static Files files;
  for (int seed = 0; seed < 50; seed++) {
    random_seed(seed);
    files.count = 0;
    int64_t cycles = 1 + random_below(8);
    int64_t period = 10000 + random_below(100000);
    for (int64_t rank = 0; rank < 32; rank++) {
      int64_t clock_error = random_below(2000);
      for (int64_t cycle = 0; cycle < cycles; cycle++) {
        if (rank && !random_below(3)) continue;
        add_file(&files, (char)('a' + cycle), rank, cycle * period + clock_error);
      }
    }
    ck_assert_int_eq(count_pure_groups(&files), cycles);
  }
}
END_TEST

START_TEST(clocks_may_disagree_by_a_minute_if_the_steps_agree) {
  static const struct {
    int64_t first_step, clock_error_ms;
    size_t groups;
  } CASES[] = {{3, 59000, 1}, {3, 61000, 2}, {-1, 9000, 1}, {-1, 11000, 2}};
  static Files files;
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    files.count = 0;
    for (int64_t rank = 0; rank < 4; rank++) {
      add_file(&files, 'a', rank, rank / 2 * CASES[i].clock_error_ms)->first_step =
          CASES[i].first_step;
    }
    ck_assert_uint_eq(count_pure_groups(&files), CASES[i].groups);
  }
}
END_TEST

START_TEST(a_clock_error_near_the_period_does_not_join_cycles) {
  static Files files;
  for (int64_t cycle = 0; cycle < 3; cycle++) {
    for (int64_t rank = 0; rank < 4; rank++) {
      add_file(&files, (char)('a' + cycle), rank, cycle * 10000 + rank / 2 * 6000);
    }
  }
  ck_assert_uint_eq(count_pure_groups(&files), 6);
}
END_TEST

START_TEST(simultaneous_jobs_are_told_apart_or_left_alone) {
  enum { BY_DIRECTORY, BY_NAME, BY_DURATION, BY_NOTHING };
  static Files files;
  for (int clue = BY_DIRECTORY; clue <= BY_NOTHING; clue++) {
    files.count = 0;
    for (int64_t i = 0; i < 16; i++) {
      int64_t job = i % 2;
      RankInfo *info = add_file(&files, (char)('a' + job), i / 2, i);
      info->directory_key = clue == BY_DIRECTORY ? job : 0;
      info->prefix_key = clue == BY_NAME ? job : 0;
      info->duration_ns += (random_below(5) + (clue == BY_DURATION ? job * 100 : 0)) * MS;
    }
    ck_assert_uint_eq(count_pure_groups(&files), clue == BY_NOTHING ? 16 : 2);
  }
}
END_TEST

START_TEST(a_rewritten_or_copied_file_replaces_the_older_one) {
  static Files files;
  int64_t path = add_file(&files, 'o', 0, 0)->path_key;
  add_file(&files, 'o', 1, 0);
  add_file(&files, 'n', 2, 0);
  RankInfo *rewritten = add_file(&files, 'n', 0, 0);
  rewritten->path_key = path;
  rewritten->duration_ns *= 2;
  add_file(&files, 'n', 1, 0);
  ck_assert_uint_eq(count_pure_groups(&files), 2);
  ck_assert_str_eq(files.files[0].id.text, "n");
}
END_TEST

START_TEST(ranks_and_hosts_are_masked_in_directories) {
  static const char *const CASES[][2] = {
      {"/w/job1/rank3.json", "/w/job1"},
      {"/w/rank_3/iteration_10/t.json", "/w/rank*/iteration_10"},
      {"/w/gpu-node-07/t.json", "/w/gpu-node*"},
      {"/w/bert-hostB/t.json", "/w/bert-host*"},
      {"/w/4/003/t.json", "/w/4/*"},
      {"/w/elm/t.json", "/w/*"},
      {"/w/oak/oak.lab_4711.1750000000.pt.trace.json.gz", "/w/*"},
      {"/w/oak_4711/oak_4711.1750000000.pt.trace.json", "/w/*"},
      {"/w/ghost7/ranking/el/t.json", "/w/ghost7/ranking/el"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    Path pattern = rank_directory_pattern(CASES[i][0], 3, "elm.example.org");
    ck_assert_str_eq(pattern.text, CASES[i][1]);
  }
}
END_TEST

START_TEST(a_run_is_named_after_what_its_files_share) {
  static const char *const CASES[][3] = {
      {"job/rank0.json", "job/rank9.json", "job"},
      {"job/rank0/it_10/t.json", "job/rank9/it_10/t.json", "job/it_10"},
      {"job/bert_rank-0.json", "job/bert_rank-9.json", "job/bert"},
      {"job/node0_rank0.json", "job/node1_rank9.json", "job"},
      {"rank0/t.json", "rank9/t.json", "watched"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    RunFileNames files;
    for (size_t j = 0; j < 2; j++) {
      files.names[j] = path_format("%s", CASES[i][j]);
      files.paths[j] = path_format("/data/watched/%s", CASES[i][j]);
    }
    Path name = run_name(&files);
    ck_assert_str_eq(name.text, CASES[i][2]);
  }
}
END_TEST

TEST_FILE(runs) {
  tcase_add_test(tests, cycles_with_the_same_steps_are_told_apart_by_time);
  tcase_add_test(tests, clocks_may_disagree_by_a_minute_if_the_steps_agree);
  tcase_add_test(tests, a_clock_error_near_the_period_does_not_join_cycles);
  tcase_add_test(tests, simultaneous_jobs_are_told_apart_or_left_alone);
  tcase_add_test(tests, a_rewritten_or_copied_file_replaces_the_older_one);
  tcase_add_test(tests, ranks_and_hosts_are_masked_in_directories);
  tcase_add_test(tests, a_run_is_named_after_what_its_files_share);
}
