#include "sql/functions/stack_text.h"

// Also loads the stack and its ancestors.
static size_t joined_size(StackTable *stacks, int64_t id, Text separator, Error *error) {
  size_t size = 0;
  for (const StackEntry *entry; id && (entry = stack_table_get(stacks, id, error));) {
    id = entry->parent;
    size += frame_name(stacks, entry->frame).size + (id ? separator.size : 0);
  }
  return size;
}

static char *put_before(char *end, Text text) {
  return text.size ? memcpy(end - text.size, text.data, text.size) : end;
}

// A stack is linked from its leaf, so its text is written from the end.
static void join_backwards(char *end, const StackTable *stacks, int64_t id, Text separator) {
  while (id) {
    end = put_before(end, stack_name(stacks, id));
    id = stack_entry(stacks, id)->parent;
    if (id) end = put_before(end, separator);
  }
}

static void return_stack(sqlite3_context *context, StackTable *stacks, int64_t id, Text separator,
                         Error *error) {
  size_t size = joined_size(stacks, id, separator, error);
  if (error_occurred(error)) return;
  Buffer text = {0};
  if (size > (size_t)sqlite3_limit(sqlite3_context_db_handle(context), SQLITE_LIMIT_LENGTH, -1)) {
    sqlite3_result_error_toobig(context);
  } else if (!buffer_reserve(&text, size)) {
    sqlite3_result_error_nomem(context);
  } else {
    join_backwards(text.data + size, stacks, id, separator);
    sql_return(context, text_value((Text){text.data, size}), false);
  }
  buffer_free(&text);
}

static void stack_text(sqlite3_context *context, int argc, sqlite3_value **argv) {
  SqlSession *session = sqlite3_user_data(context);
  Trace *trace = session->trace;
  int64_t id = sql_id(argv[0]);
  Text separator = argc > 1 ? sql_text(argv[1]) : TEXT(";");
  if (stack_table_has(&trace->stacks, id) && separator.data &&
      progress_update(&session->progress, 0, &session->error)) {
    return_stack(context, &trace->stacks, id, separator, &session->error);
  }
  sql_report_error(context, session);
}

int stack_text_register(sqlite3 *db, SqlSession *session) {
  int result = SQLITE_OK;
  for (int argc = 1; argc <= 2 && result == SQLITE_OK; argc++) {
    result = sqlite3_create_function(db, "stack_text", argc, SQL_PURE_FUNCTION, session, stack_text,
                                     NULL, NULL);
  }
  return result;
}
