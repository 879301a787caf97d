#include "sql/torch/job_ranks.h"

#include <stdlib.h>

#include "base/run_sort.h"
#include "input/json/number.h"

static uint32_t intern(JobRanks *job, Text text, Error *error) {
  return text.size ? interner_add(&job->texts, text, error) : 0;
}

static int64_t member_count(Text object, Text name) {
  Text json = json_member(object, name);
  int64_t count;
  return json.data && json_scaled_integer(json, 0, &count) ? max_int64(count, 0) : 0;
}

static void add_group(JobRanks *job, JobRank *rank, Text entry, Buffer *scratch, Error *error) {
  Text name = json_text(json_member(entry, TEXT("pg_name")), scratch);
  Text backends = json_member(entry, TEXT("backend_config"));
  Text members = json_member(entry, TEXT("ranks"));
  int64_t size = member_count(entry, TEXT("pg_size"));
  if (!size) {
    for (JsonItems member = json_items(members); json_next_item(&member);) size++;
  }
  bool has_all = size == rank->world_size;
  ListedGroup listed = {
      {intern(job, name, error), has_all ? 0 : intern(job, members.data ? members : entry, error),
       size},
      !backends.data || text_find(backends, TEXT("gloo")) || text_find(backends, TEXT("mpi")),
      !backends.data || text_find(backends, TEXT("ccl"))};
  // Some versions give the backend as "undefined".
  if (!listed.runs_on_host && !listed.runs_on_gpu) listed.runs_on_host = listed.runs_on_gpu = true;
  rank->group_count += BUFFER_PUSH(&job->groups, listed);
}

bool job_ranks_load(JobRanks *job, const Trace *trace, Error *error) {
  static const char SOURCES[] =
      "SELECT id, label, name, value FROM sources LEFT JOIN ("
      "   SELECT source_id, value FROM metadata WHERE key = 'distributedInfo' GROUP BY source_id"
      " ) ON source_id = id ORDER BY id";
  Buffer json = {0};
  Buffer scratch = {0};
  sqlite3_stmt *rows = db_prepare(trace->db, SOURCES, NO_VALUES, error);
  while (db_step(rows, error)) {
    json.size = 0;
    buffer_add(&json, db_column_text(rows, 3));
    bool is_valid = buffer_pad(&json) && json_skip_value(json.data);
    Text info = is_valid ? buffer_text(&json) : NO_TEXT;
    JobRank rank = {.source = sqlite3_column_int64(rows, 0),
                    .label = intern(job, db_column_text(rows, 1), error),
                    .file = intern(job, db_column_text(rows, 2), error),
                    .world_size = member_count(info, TEXT("world_size")),
                    .first_group = BUFFER_COUNT(ListedGroup, &job->groups),
                    .steps = {INT64_MAX, INT64_MIN},
                    .times = {INT64_MAX, INT64_MIN}};
    Text groups = json_member(info, TEXT("pg_config"));
    for (JsonItems entry = json_items(groups); json_next_item(&entry);) {
      if (json_is_object(entry.value)) add_group(job, &rank, entry.value, &scratch, error);
    }
    BUFFER_PUSH(&job->ranks, rank);
  }
  sqlite3_finalize(rows);
  bool ok = buffer_check(&json, error) && buffer_check(&scratch, error) &&
            buffer_check(&job->ranks, error) && buffer_check(&job->groups, error);
  BUFFERS_FREE(&json, &scratch);
  return ok && !error_occurred(error);
}

static int compare_source(const void *source, const void *rank) {
  return compare_records(source, &((const JobRank *)rank)->source, 1);
}

JobRank *job_rank_of(const JobRanks *job, int64_t source) {
  JobRank *rank = bsearch(&source, job->ranks.data, BUFFER_COUNT(JobRank, &job->ranks),
                          sizeof(JobRank), compare_source);
  assert(rank);
  return rank;
}

// A rank of the run that is being split.
typedef struct {
  JobRank *rank;
  Bounds extent;     // ranks stay together if these overlap, also by way of other ranks
  uint32_t cluster;  // of overlapping extents
} RunMember;

static int compare_extents(const void *left, const void *right) {
  const RunMember *a = left;
  const RunMember *b = right;
  return compare_records((int64_t[]){a->rank->run, a->extent.low},
                         (int64_t[]){b->rank->run, b->extent.low}, 2);
}

static int compare_labels(const void *left, const void *right) {
  const JobRank *a = ((const RunMember *)left)->rank;
  const JobRank *b = ((const RunMember *)right)->rank;
  return compare_records((int64_t[]){a->run, a->label}, (int64_t[]){b->run, b->label}, 2);
}

static bool separates_repeats(RunMember *members, size_t count) {
  qsort(members, count, sizeof *members, compare_labels);
  for (size_t i = 1; i < count; i++) {
    const RunMember *pair = members + i - 1;
    if (pair[0].rank->label == pair[1].rank->label && pair[0].cluster != pair[1].cluster)
      return true;
  }
  return false;
}

// Splits each run into its clusters, always or only if that separates two files of one rank.
static void split_runs(RunMember *members, size_t count, bool always) {
  qsort(members, count, sizeof *members, compare_extents);
  uint32_t clusters = 0;
  for (size_t first = 0, end = 0; first < count; first = end) {
    int64_t reach = INT64_MIN;
    for (; end < count && members[end].rank->run == members[first].rank->run; end++) {
      if (end == first || members[end].extent.low > reach) clusters++;
      members[end].cluster = clusters;
      reach = max_int64(reach, members[end].extent.high);
    }
    bool splits = always || separates_repeats(members + first, end - first);
    for (size_t i = first; i < end; i++)
      members[i].rank->run = splits ? members[i].cluster : clusters;
  }
}

// A hash of the directory at `depth` in a path, or 0 if the path has fewer.
static int64_t directory_at(Text path, int depth) {
  uint64_t hash = 0;
  for (size_t i = 0; i < path.size; i++) {
    if (path.data[i] == '/' && !depth--) return (int64_t)hash;
    hash = path.data[i] == '/' ? 0 : torch_hash(hash, path.data[i]);
  }
  return 0;
}

static Bounds only(int64_t value) { return (Bounds){value, value}; }

static void find_runs(const JobRanks *job, RunMember *members, size_t count) {
  enum { MAX_DIRECTORY_DEPTH = 8 };
  // By how much the clocks of one run's hosts may differ. The laxer is tried first.
  static const int64_t CLOCK_ERRORS[] = {60LL * BILLION, BILLION};
  RunMember *end = members + count;
  for (RunMember *at = members; at < end; at++) {
    at->extent = only(at->rank->label ? at->rank->world_size : -1 - (at - members));
  }
  split_runs(members, count, true);
  for (int depth = 0; depth < MAX_DIRECTORY_DEPTH; depth++) {
    for (RunMember *at = members; at < end; at++) {
      at->extent = only(directory_at(interner_key(&job->texts, at->rank->file), depth));
    }
    split_runs(members, count, false);
  }
  for (RunMember *at = members; at < end; at++) {
    Bounds steps = at->rank->steps;
    at->extent = steps.low <= steps.high ? steps : only(-1);
  }
  split_runs(members, count, false);
  for (size_t i = 0; i < COUNT_OF(CLOCK_ERRORS); i++) {
    for (RunMember *at = members; at < end; at++) {
      Bounds times = at->rank->times;
      at->extent = (Bounds){times.low, saturating_add(times.high, CLOCK_ERRORS[i])};
    }
    split_runs(members, count, false);
  }
}

bool job_ranks_find_runs(JobRanks *job, Error *error) {
  Buffer members = {0};
  for (size_t i = 0; i < BUFFER_COUNT(JobRank, &job->ranks); i++) {
    RunMember member = {.rank = BUFFER_ITEMS(JobRank, &job->ranks) + i};
    if (member.rank->times.low <= member.rank->times.high) BUFFER_PUSH(&members, member);
  }
  bool ok = buffer_check(&members, error);
  if (ok && members.size) {
    find_runs(job, BUFFER_ITEMS(RunMember, &members), BUFFER_COUNT(RunMember, &members));
  }
  buffer_free(&members);
  return ok;
}

void job_ranks_free(JobRanks *job) {
  interner_free(&job->texts);
  BUFFERS_FREE(&job->ranks, &job->groups);
}
