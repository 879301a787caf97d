#include "sql/tables/extract_arg.h"

#include <stdlib.h>

#include "sql/tables/arg_cache.h"
#include "sql/tables/args.h"
#include "sql/tables/slice_members.h"

enum { KEY_ARGUMENT = 1, MAX_UNORDERED_CALLS = 256 };

// SQLite keeps this from row to row if the key is a constant.
typedef struct {
  SqlSession *session;
  Buffer key;
  bool is_selective;
  MemberSelection selection;
  EventScan slice;
  Flattener flattener;
  Buffer unescaped;
  Value found;  // valid until other args are read
  int64_t last_id;
  size_t unordered_calls;  // since the first whose id was no higher than the one before
  ArgCache cache;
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
  arg_cache_free(&search->cache);
  BUFFERS_FREE(&search->key, &search->unescaped);
  free(search);
}

// In a protobuf trace, Perfetto calls an annotation debug.NAME, and gives a typed field no prefix.
static void spell_key(Trace *trace, Text key, Buffer *out, Error *error) {
  static const char HAS_PROTOBUF[] = "SELECT max(format = 'perfetto') FROM sources";
  int64_t has_protobuf = 0;
  if (!text_starts_with(key, TEXT("args.")))
    db_get_integer(trace->db, HAS_PROTOBUF, &has_protobuf, error);
  if (has_protobuf) {
    buffer_add(out, TEXT("args."));
    if (text_starts_with(key, TEXT("debug."))) key = text_after(key, strlen("debug."));
  }
  buffer_add(out, key);
  buffer_check(out, error);
}

static ArgSearch *create_search(SqlSession *session, Text key) {
  Error *error = &session->error;
  ArgSearch *search = allocate(sizeof *search, error);
  if (!search) return NULL;
  search->session = session;
  search->flattener = (Flattener){.visit = keep_if_wanted, .context = search};
  spell_key(session->trace, key, &search->key, error);
  search->is_selective = member_selection_add(&search->selection, buffer_text(&search->key));
  return search;
}

static Value find_arg(void *context, int64_t id, Error *error) {
  ArgSearch *search = context;
  EventScan *slice = &search->slice;
  if (!event_scan_find(slice, search->session->trace, EVENTS_SLICES, id, error) || !slice->block) {
    return NULL_VALUE;
  }
  // If only one member can hold the key, the key is its name, and an integer needs no flattening.
  ArgsMember member;
  if (search->is_selective && search->selection.count == 1) {
    if (!slice_member(slice, search->selection.members, &member, error)) return NULL_VALUE;
    if (member.kind == MEMBER_ABSENT) return NULL_VALUE;
    if (member.kind == MEMBER_INTEGER) return integer_value(member.integer);
  }
  search->found = NULL_VALUE;
  flatten_args(&search->flattener, slice, search->is_selective ? &search->selection : NULL, error);
  return buffer_check(&search->unescaped, error) ? search->found : NULL_VALUE;
}

// A scan asks for slices in their stored order. After a sort, or in a join, they come in any order
// and perhaps again and again, and each would have to be found in another chunk.
static Value find_or_recall(ArgSearch *search, int64_t id, Error *error) {
  if (id < 1 || id > search->session->trace->indexes[EVENTS_SLICES].event_count) return NULL_VALUE;
  search->unordered_calls += search->unordered_calls || id <= search->last_id;
  search->last_id = id;
  return search->unordered_calls > MAX_UNORDERED_CALLS
             ? arg_cache_get(&search->cache, id, find_arg, search, error)
             : find_arg(search, id, error);
}

static void extract_arg(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  SqlSession *session = sqlite3_user_data(context);
  Error *error = &session->error;
  ArgSearch *kept = sqlite3_get_auxdata(context, KEY_ARGUMENT);
  ArgSearch *search = kept ? kept : create_search(session, sql_text(argv[KEY_ARGUMENT]));
  if (search) sql_return(context, find_or_recall(search, sql_id(argv[0]), error), false);
  if (search && !kept) sqlite3_set_auxdata(context, KEY_ARGUMENT, search, destroy_search);
  sql_report_error(context, session);
}

int extract_arg_register(sqlite3 *db, SqlSession *session) {
  return sqlite3_create_function(db, "extract_arg", 2, SQL_PURE_FUNCTION, session, extract_arg,
                                 NULL, NULL);
}
