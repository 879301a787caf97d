#include "sql/functions/regexp.h"

#include <stdlib.h>

#include "base/pattern.h"

enum { MAX_CACHED_PATTERNS = 256 };

// The compiled patterns. SQLite's auxiliary data would cache only constant patterns, not those that
// come from a table or subquery.
typedef struct {
  SqlSession *session;
  Interner sources;
  Buffer patterns;  // Pattern *, in the order of `sources`
} Cache;

static void clear_cache(Cache *cache) {
  for (size_t i = 0; i < BUFFER_COUNT(Pattern *, &cache->patterns); i++) {
    pattern_destroy(BUFFER_ITEMS(Pattern *, &cache->patterns)[i]);
  }
  buffer_free(&cache->patterns);
  interner_free(&cache->sources);
}

static void destroy_cache(void *cache) {
  clear_cache(cache);
  free(cache);
}

static Pattern *find_or_compile(Cache *cache, Text source, Error *error) {
  uint32_t id = interner_find(&cache->sources, source);
  if (id) return BUFFER_ITEMS(Pattern *, &cache->patterns)[id - 1];
  if (interner_count(&cache->sources) == MAX_CACHED_PATTERNS) clear_cache(cache);
  Pattern *pattern = pattern_create(source, error);
  if (pattern && (buffer_reserve(&cache->patterns, sizeof(Pattern *)) || FAIL_MEMORY(error)) &&
      interner_add(&cache->sources, source, error)) {
    buffer_append(&cache->patterns, &pattern, sizeof(Pattern *));
    return pattern;
  }
  pattern_destroy(pattern);
  return NULL;
}

static void regexp(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  Cache *cache = sqlite3_user_data(context);
  Error *error = &cache->session->error;
  Text source = sql_text(argv[0]);
  Text text = sql_text(argv[1]);
  Pattern *pattern = source.data ? find_or_compile(cache, source, error) : NULL;
  if (pattern && text.data && progress_update(&cache->session->progress, 0, error)) {
    sqlite3_result_int(context, pattern_matches(pattern, text, error));
  }
  sql_report_error(context, cache->session);
}

int regexp_register(sqlite3 *db, SqlSession *session) {
  Cache *cache = allocate(sizeof *cache, &session->error);
  if (!cache) return SQLITE_NOMEM;
  cache->session = session;
  return sqlite3_create_function_v2(db, "regexp", 2, SQL_PURE_FUNCTION, cache, regexp, NULL, NULL,
                                    destroy_cache);
}
