#include "sql/functions/extract_arg.h"

#include <stdlib.h>

#include "sql/tables/args.h"

enum { KEY_ARGUMENT = 1, RECENT_RESULTS = 4096 };

typedef struct {
  int64_t id;
  int64_t integer;
} RecentResult;

// SQLite keeps this from row to row if the key is a constant.
typedef struct {
  Buffer key;
  bool is_selective;
  MemberSelection selection;
  EventScan slice;
  Flattener flattener;
  Buffer unescaped;
  Value found;  // valid until other args are read
  size_t calls;
  Buffer recent;  // RecentResult, by id modulo their number; empty until there were many calls
} ArgSearch;

static bool keep_if_wanted(void *context, const Arg *arg) {
  ArgSearch *search = context;
  if (!text_equal(arg->key, buffer_text(&search->key))) return true;
  search->found = arg_value(arg, &search->unescaped);
  return false;
}

static void destroy_search(void *context) {
  ArgSearch *search = context;
  event_scan_stop(&search->slice);
  flattener_free(&search->flattener);
  BUFFERS_FREE(&search->key, &search->unescaped, &search->recent);
  free(search);
}

static ArgSearch *create_search(Text key, Error *error) {
  ArgSearch *search = allocate(sizeof *search, error);
  if (!search) return NULL;
  search->flattener = (Flattener){.visit = keep_if_wanted, .context = search};
  if (!buffer_add(&search->key, key)) (void)FAIL_MEMORY(error);
  search->is_selective = member_selection_add(&search->selection, buffer_text(&search->key));
  return search;
}

static Value find_arg(ArgSearch *search, Trace *trace, int64_t id, Error *error) {
  EventScan *slice = &search->slice;
  search->found = NULL_VALUE;
  if (event_scan_find(slice, trace, EVENTS_SLICES, id, error) && slice->block) {
    flatten_args(&search->flattener, slice, search->is_selective ? &search->selection : NULL,
                 error);
  }
  return buffer_check(&search->unescaped, error) ? search->found : NULL_VALUE;
}

// A join on extract_arg is a nested loop, which asks for the same slices again and again.
static Value recall_or_find(ArgSearch *search, Trace *trace, int64_t id, Error *error) {
  if (!id) return NULL_VALUE;
  if (++search->calls == RECENT_RESULTS &&
      !buffer_zero_extend(&search->recent, RECENT_RESULTS * sizeof(RecentResult))) {
    (void)FAIL_MEMORY(error);
  }
  if (!search->recent.size) return find_arg(search, trace, id, error);
  RecentResult *recent =
      BUFFER_ITEMS(RecentResult, &search->recent) + (uint64_t)id % RECENT_RESULTS;
  if (recent->id == id) return integer_value(recent->integer);
  Value found = find_arg(search, trace, id, error);
  if (found.type == VALUE_INTEGER) *recent = (RecentResult){id, found.integer};
  return found;
}

static void extract_arg(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  SqlSession *session = sqlite3_user_data(context);
  Error *error = &session->error;
  ArgSearch *kept = sqlite3_get_auxdata(context, KEY_ARGUMENT);
  ArgSearch *search = kept ? kept : create_search(sql_text(argv[KEY_ARGUMENT]), error);
  if (search)
    sql_return(context, recall_or_find(search, session->trace, sql_id(argv[0]), error), false);
  if (search && !kept) sqlite3_set_auxdata(context, KEY_ARGUMENT, search, destroy_search);
  sql_report_error(context, session);
}

int extract_arg_register(sqlite3 *db, SqlSession *session) {
  return sqlite3_create_function(db, "extract_arg", 2, SQL_PURE_FUNCTION, session, extract_arg,
                                 NULL, NULL);
}
