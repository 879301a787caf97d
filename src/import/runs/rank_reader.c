#include "import/runs/rank_reader.h"

#include <ctype.h>
#include <xxhash.h>

#include "import/runs/rank_paths.h"
#include "store/db/db.h"
#include "store/tracefile/trace.h"

// A time before the year 2000 counts from something other than 1970, such as a boot.
static const int64_t MIN_UNIX_NS = 946684800000000000;

static int64_t hash_text(int64_t seed, Text text) {
  return (int64_t)(XXH3_64bits_withSeed(text.data, text.size, (uint64_t)seed) | 1);
}

// Digits are left out, since those of one job's files differ if they are a time or a process id.
static int64_t hash_letters(int64_t seed, const char *text) {
  for (; *text; text++) {
    if (!isdigit((unsigned char)*text)) seed = hash_text(seed, (Text){text, 1});
  }
  return seed;
}

static Text without_compression(const char *path) {
  const char *suffix = strrchr(path, '.');
  bool is_compressed = suffix && (!strcmp(suffix, ".gz") || !strcmp(suffix, ".zst"));
  return is_compressed ? text_between(path, suffix) : text_of(path);
}

static void set_keys(RankInfo *info, const char *path, const char *backend, const char *host) {
  Path prefix = rank_name_prefix(path, host);
  Path cycle = path_format("%lld %lld %lld %.100s", (long long)info->world_size,
                           (long long)info->first_step, (long long)info->last_step, backend);
  int64_t job = hash_letters(hash_text(0, text_of(cycle.text)), prefix.text);
  info->directory_key = hash_text(job, text_between(path, path_base_name(path)));
  info->pattern_key = hash_text(job, text_of(rank_directory_pattern(path, info->rank, host).text));
  info->prefix_key = hash_text(0, text_of(prefix.text));
  info->path_key = hash_text(0, without_compression(path));
}

static bool read_trace(const Trace *trace, Entry *entry, Error *error) {
  // It gives no row for any other trace.
  static const char DESCRIBE[] =
      "WITH info AS (SELECT value ->> 'rank' AS rank, value ->> 'backend' AS backend,"
      "  coalesce(value ->> 'world_size', 0) AS world_size FROM metadata"
      "  WHERE key = 'distributedInfo' AND (SELECT count(*) = 1 AND max(label) NOT NULL FROM "
      "sources)),"
      " steps AS (SELECT CAST(substr(name, 14) AS INTEGER) AS step FROM frames"
      "  WHERE name GLOB 'ProfilerStep#[0-9]*')"
      " SELECT rank, world_size, coalesce((SELECT min(step) FROM steps), -1),"
      "  coalesce((SELECT max(step) FROM steps), -1), (SELECT clock_base FROM sources),"
      "  coalesce(backend, ''), coalesce((SELECT value FROM metadata WHERE key = 'host_name'), '')"
      " FROM info WHERE typeof(rank) = 'integer' AND typeof(world_size) = 'integer' AND rank >= 0"
      "  AND (world_size = 0 OR world_size > max(rank, 1))";
  enum { RANK, WORLD_SIZE, FIRST_STEP, LAST_STEP, CLOCK_BASE, BACKEND, HOST };
  sqlite3_stmt *row = db_prepare(trace->db, DESCRIBE, NO_VALUES, error);
  if (db_step(row, error)) {
    int64_t start = saturating_add(sqlite3_column_int64(row, CLOCK_BASE), trace->start_ts);
    RankInfo info = {
        .rank = sqlite3_column_int64(row, RANK),
        .world_size = sqlite3_column_int64(row, WORLD_SIZE),
        .first_step = sqlite3_column_int64(row, FIRST_STEP),
        .last_step = sqlite3_column_int64(row, LAST_STEP),
        .start_ns = start >= MIN_UNIX_NS ? start : saturating_multiply(entry->recorded_ms, 1000000),
        .duration_ns = max_int64(wrapping_subtract(trace->end_ts, trace->start_ts), 0)};
    const char *backend = db_column_text(row, BACKEND).data;
    const char *host = db_column_text(row, HOST).data;
    if ((backend && host) || FAIL_MEMORY(error)) {
      set_keys(&info, entry->path.text, backend, host);
      entry->rank_info = info;
    }
  }
  sqlite3_finalize(row);
  return !error_occurred(error);
}

bool rank_info_read(const StorePaths *paths, Entry *entry, Error *error) {
  Trace *trace = trace_open(store_trace_path(paths, entry->id).text, error);
  bool ok = trace && read_trace(trace, entry, error);
  trace_close(trace);
  return ok;
}
