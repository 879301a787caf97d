#include "sql/functions/extract_arg.h"

#include <stdlib.h>

#include "sql/tables/args.h"

enum { KEY_ARGUMENT = 1 };

// SQLite keeps this from row to row if the key is a constant.
typedef struct {
  Buffer key;
  bool is_selective;
  MemberSelection selection;
  EventScan slice;
  Flattener flattener;
  Buffer unescaped;
  Value found;  // valid until other args are read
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
  BUFFERS_FREE(&search->key, &search->unescaped);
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

static void extract_arg(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  SqlSession *session = sqlite3_user_data(context);
  Error *error = &session->error;
  ArgSearch *kept = sqlite3_get_auxdata(context, KEY_ARGUMENT);
  ArgSearch *search = kept ? kept : create_search(sql_text(argv[KEY_ARGUMENT]), error);
  if (search) sql_return(context, find_arg(search, session->trace, sql_id(argv[0]), error), false);
  if (search && !kept) sqlite3_set_auxdata(context, KEY_ARGUMENT, search, destroy_search);
  sql_report_error(context, session);
}

int extract_arg_register(sqlite3 *db, SqlSession *session) {
  return sqlite3_create_function(db, "extract_arg", 2, SQL_PURE_FUNCTION, session, extract_arg,
                                 NULL, NULL);
}
