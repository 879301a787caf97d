#include "store/tracefile/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/tracefile/packed_sql.h"

bool is_trace_file(Text head) {
  enum { APPLICATION_ID_OFFSET = 68 };
  return head.size > APPLICATION_ID_OFFSET && text_starts_with(head, TEXT("SQLite format 3\0")) &&
         text_starts_with(text_after(head, APPLICATION_ID_OFFSET), TEXT("TRCD"));
}

// A view, trigger or unknown virtual table in the file would run untrusted SQL outside the sandbox.
static bool check_lacks_code(sqlite3 *db, Error *error) {
  sqlite3_stmt *rows = db_prepare(
      db, "SELECT sql FROM sqlite_schema WHERE type NOT IN ('table', 'index') OR rootpage = 0",
      NO_VALUES, error);
  bool ok = true;
  while (ok && db_step(rows, error)) {
    ok = packed_sql_is_definition(db_column_text(rows, 0)) ||
         FAIL_DAMAGED(error, "it has a view, trigger or virtual table");
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

static bool check_format(Trace *trace, Error *error) {
  sqlite3 *db = trace->db;
  int64_t application;
  int64_t version;
  if (!db_get_integer(db, "PRAGMA application_id", &application, error) ||
      !db_get_integer(db, "PRAGMA user_version", &version, error)) {
    return false;
  }
  if (application != TRACE_APPLICATION_ID)
    return FAIL_DAMAGED(error, "it is a database that traced did not write");
  if (version > TRACE_FORMAT_VERSION) {
    return FAIL(error, ERROR_BAD_INPUT,
                "the trace is stored in format %lld, by a newer traced; this one reads up to %d",
                (long long)version, TRACE_FORMAT_VERSION);
  }
  trace->format_version = (int)version;
  return check_lacks_code(db, error);
}

// In format 1, `frames` is an ordinary table that lacks the later columns. A virtual one hides it.
static bool show_packed_tables(const Trace *trace, sqlite3 *db, bool may_collate_lists,
                               Error *error) {
  return packed_sql_register(db, (PackedOptions){trace->packed, may_collate_lists}, error) &&
         (trace->format_version > 1 ||
          db_exec(db, "CREATE VIRTUAL TABLE temp.frames USING frames", error));
}

static bool open_packed_tables(Trace *trace, Error *error) {
  trace->packed = packed_reader_create(trace->db, trace->format_version, error);
  if (!trace->packed) return false;
  trace->stacks = stack_table_open(trace->packed);
  return show_packed_tables(trace, trace->db, false, error);
}

bool trace_has_table(const Trace *trace, StoredTableId table) {
  return sqlite3_table_column_metadata(trace->db, "main", SCHEMA[table].name, NULL, NULL, NULL,
                                       NULL, NULL, NULL) != SQLITE_ERROR;
}

static bool show_later_tables(const Trace *trace, Error *error) {
  return trace_has_table(trace, TABLE__source_files) ||
         db_exec(trace->db,
                 "CREATE TEMP VIEW _source_files (source_id, path, text) AS"
                 " SELECT NULL, NULL, NULL WHERE 0",
                 error);
}

static bool load_heaps(Trace *trace, Error *error) {
  sqlite3_stmt *rows =
      db_prepare(trace->db, "SELECT name FROM heaps ORDER BY id", NO_VALUES, error);
  while (db_step(rows, error) && interner_add(&trace->heaps, db_column_text(rows, 0), error))
    continue;
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

Text trace_heap_name(const Trace *trace, int64_t id) {
  bool exists = id >= 1 && id <= interner_count(&trace->heaps);
  return interner_key(&trace->heaps, exists ? (uint32_t)id : 0);
}

static bool fail_removed(Error *error) {
  return FAIL(error, ERROR_NOT_FOUND, "the trace's file has been removed");
}

static bool open_file(Trace *trace, Error *error) {
  trace->fd = open(trace->path.text, O_RDONLY | O_CLOEXEC);
  if (trace->fd < 0) {
    return errno == ENOENT ? fail_removed(error)
                           : FAIL_ERRNO(error, "cannot open the trace's file");
  }
  return (trace->db = db_open_immutable(trace->path.text, error)) != NULL;
}

Trace *trace_open(const char *path, Error *error) {
  Trace *trace = allocate(sizeof *trace, error);
  if (!trace) return NULL;
  trace->path = path_format("%s", path);
  if (open_file(trace, error) && check_format(trace, error) && open_packed_tables(trace, error) &&
      show_later_tables(trace, error) &&
      db_get_integer(trace->db, "SELECT start_ts FROM trace_bounds", &trace->start_ts, error) &&
      db_get_integer(trace->db, "SELECT end_ts FROM trace_bounds", &trace->end_ts, error) &&
      db_get_integer(trace->db, "SELECT max(id) FROM tracks", &trace->track_count, error) &&
      block_index_load(trace->db, trace->indexes, error) && load_heaps(trace, error) &&
      (trace->blocks = block_reader_create(trace->db, &trace->stacks, error)) &&
      (trace->details = details_reader_create(trace->db, error))) {
    return trace;
  }
  trace_close(trace);
  return NULL;
}

bool trace_hold(Trace *trace, Error *error) {
  // Failures are ignored: without the lock or the access time, eviction only chooses less well.
  (void)TEMP_FAILURE_RETRY(flock(trace->fd, LOCK_SH));
  futimens(trace->fd, (struct timespec[]){{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}});
  return trace_file_is_current(trace) || fail_removed(error);
}

void trace_release(Trace *trace) { flock(trace->fd, LOCK_UN); }

bool trace_file_is_current(const Trace *trace) {
  struct stat opened;
  struct stat named;
  return fstat(trace->fd, &opened) == 0 && stat(trace->path.text, &named) == 0 &&
         opened.st_ino == named.st_ino;
}

bool trace_has_only_source(const Trace *trace, const char *name, Error *error) {
  sqlite3_stmt *row = db_prepare(trace->db, "SELECT count(*) = 1 AND max(name) = ? FROM sources",
                                 VALUES(string_value(name)), error);
  bool has = db_step(row, error) && sqlite3_column_int(row, 0);
  sqlite3_finalize(row);
  return has;
}

// The temporary view hides the stored table of the same name.
static bool create_renaming_view(const Trace *trace, sqlite3 *db, Error *error) {
  if (!trace->source_name) return true;
  char *name = sqlite3_mprintf("CAST(%Q AS TEXT)", trace->source_name);
  if (!name) return FAIL_MEMORY(error);
  Buffer sql = {0};
  buffer_add(&sql, TEXT("CREATE TEMP VIEW sources AS SELECT "));
  schema_add_columns(&sql, STORED_ROW(sources, .name = string_value(name)));
  buffer_printf(&sql, " FROM main.sources");
  bool ok = buffer_check(&sql, error) && db_exec(db, sql.data, error);
  buffer_free(&sql);
  sqlite3_free(name);
  return ok;
}

bool trace_rename_source(Trace *trace, const char *name, Error *error) {
  if (trace_has_only_source(trace, name, error)) return true;
  return !error_occurred(error) && ((trace->source_name = strdup(name)) || FAIL_MEMORY(error)) &&
         create_renaming_view(trace, trace->db, error);
}

bool trace_prepare_connection(const Trace *trace, sqlite3 *db, bool may_collate_lists,
                              Error *error) {
  // The merge of a run is replaced when a file joins it, and `db` may have opened the new one.
  if (!trace_file_is_current(trace) && file_exists(trace->path.text)) {
    return FAIL(error, ERROR_BUSY, "the trace has just been rebuilt; try again");
  }
  return show_packed_tables(trace, db, may_collate_lists, error) &&
         create_renaming_view(trace, db, error);
}

static bool verify_packed_table(Trace *trace, StoredTableId table, Error *error) {
  PackedPage page = packed_page(trace->packed, table);
  bool ok = true;
  while (ok && packed_page_next(&page)) {
    for (int i = 0; ok && i < (int)SCHEMA[table].column_count; i++)
      ok = packed_column(&page, i, error);
  }
  packed_page_free(&page);
  return ok;
}

static bool verify_block(Trace *trace, EventKind kind, const BlockInfo *info, Error *error) {
  Block *block = block_acquire(trace->blocks, kind, info, error);
  bool ok = block != NULL;
  for (int level = 0; ok && level < SUMMARY_LEVELS; level++)
    ok = block_summary(block, level, error);
  for (int column = 0; ok && column <= SLICE_SELF_DUR; column++)
    ok = block_column(block, column, error);
  block_release(block);
  return ok;
}

bool trace_verify(Trace *trace, Error *error) {
  if (!db_passes_check(trace->db, "SELECT quick_check = 'ok' FROM pragma_quick_check", error)) {
    return FAIL_DAMAGED(error, "SQLite's check of its pages fails");
  }
  for (StoredTableId table = 0; table < STORED_TABLE_COUNT; table++) {
    if (!verify_packed_table(trace, table, error)) return false;
  }
  if (!stack_table_load(&trace->stacks, error)) return false;
  for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    for (BlockRange blocks = block_index_all(&trace->indexes[kind]); blocks.at < blocks.end;
         blocks.at++) {
      if (!verify_block(trace, kind, blocks.at, error)) return false;
    }
  }
  return details_verify(trace->details, error);
}

void trace_close(Trace *trace) {
  if (!trace) return;
  details_reader_destroy(trace->details);
  block_reader_destroy(trace->blocks);
  BUFFERS_FREE(&trace->sorted_tracks, &trace->chart_checkpoints, &trace->chart_frames);
  interner_free(&trace->thread_metrics);
  for (size_t i = 0; i < COUNT_OF(trace->searches); i++) search_matches_free(&trace->searches[i]);
  interner_free(&trace->heaps);
  stack_table_free(&trace->stacks);
  packed_reader_destroy(trace->packed);
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) block_index_free(&trace->indexes[kind]);
  sqlite3_close(trace->db);
  if (trace->fd >= 0) close(trace->fd);
  free(trace->source_name);
  free(trace);
}
