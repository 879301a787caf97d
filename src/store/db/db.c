#include "store/db/db.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>

#include "base/buffer.h"
#include "store/db/db_budget.h"

// Returns the errno behind a failure, or 0. `latest` is the thread's errno, which may be left over
// from another call.
static int system_cause(sqlite3 *db, int result, int latest) {
  if (!db || (result != SQLITE_IOERR && result != SQLITE_CANTOPEN)) return 0;
  int number = 0;
  sqlite3_file_control(db, "main", SQLITE_FCNTL_LAST_ERRNO, &number);
  if (!number) number = sqlite3_system_errno(db);
  // SQLite does not record why a write to a log or a temporary file failed.
  bool is_disk_error = latest == EIO || latest == EDQUOT || latest == EFBIG;
  return number || !is_disk_error ? number : latest;
}

bool db_fail(sqlite3 *db, int result, Error *error) {
  int latest = errno;
  // SQLite reports a read error as corruption. The two must be told apart, because damaged files
  // get discarded.
  bool is_unreadable = result == SQLITE_CORRUPT && latest == EIO;
  // Another thread may share the connection, and change its message.
  sqlite3_mutex *lock = db ? sqlite3_db_mutex(db) : NULL;
  sqlite3_mutex_enter(lock);
  const char *message = sqlite3_errcode(db) == result ? sqlite3_errmsg(db) : sqlite3_errstr(result);
  if (result == SQLITE_NOMEM) {
    (void)FAIL_MEMORY(error);
  } else if (result == SQLITE_FULL) {
    error_set(error, ERROR_NO_SPACE, "the store's disk is full");
  } else if (is_unreadable) {
    error_set_errno(error, "cannot read a file of the store");
  } else if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR) {
    error_set(error, ERROR_DAMAGED_STORE, "a file of the store is damaged: %s", message);
  } else {
    errno = system_cause(db, result, latest);
    if (errno) error_set_errno(error, "cannot use a file of the store");
    error_set(error, ERROR_SYSTEM, "cannot use a file of the store: %s", message);
  }
  sqlite3_mutex_leave(lock);
  errno = 0;  // or it could be mistaken for the cause of the next failure
  return false;
}

// When SQLite cannot open a file for writing, it retries read-only. That would hide a full disk
// behind "No such file", or leave the catalog read-only. So the retry fails with the first errno,
// unless that was about permissions.
static int open_without_fallback(const char *path, int flags, int mode) {
  static _Thread_local int write_errno;
  bool is_writing = (flags & O_ACCMODE) != O_RDONLY;
  int fd = -1;
  if (write_errno && !is_writing) {
    errno = write_errno;
  } else {
    fd = open(path, flags, mode);
  }
  bool forbids_retry =
      fd < 0 && errno != EACCES && errno != EPERM && errno != EROFS && errno != EISDIR;
  write_errno = is_writing && forbids_retry ? errno : 0;
  return fd;
}

static void replace_open(void) {
  sqlite3_vfs *files = sqlite3_vfs_find("unix");
  if (files) files->xSetSystemCall(files, "open", (sqlite3_syscall_ptr)open_without_fallback);
}

sqlite3 *db_open(const char *path, int flags, Error *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, replace_open);
  sqlite3 *db = NULL;
  const char *vfs = db_budget_vfs();
  int result = vfs ? sqlite3_open_v2(path, &db, flags, vfs) : SQLITE_NOMEM;
  if (result == SQLITE_OK) return db;
  db_fail(db, result, error);
  sqlite3_close(db);
  return NULL;
}

sqlite3 *db_open_immutable(const char *path, Error *error) {
  Buffer uri = {0};
  buffer_add(&uri, TEXT("file:"));
  for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
    buffer_printf(&uri, isalnum(*at) ? "%c" : "%%%02X", *at);
  }
  buffer_add(&uri, TEXT("?immutable=1&mode=ro"));
  buffer_pad(&uri);
  // The URI makes this file read-only. The flags also apply to any that is attached later.
  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
  sqlite3 *db = buffer_check(&uri, error) ? db_open(uri.data, flags, error) : NULL;
  buffer_free(&uri);
  if (!db) return NULL;
  sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
  return db;
}

bool db_exec(sqlite3 *db, const char *script, Error *error) {
  int result = sqlite3_exec(db, script, NULL, NULL, NULL);
  return result == SQLITE_OK || db_fail(db, result, error);
}

static int bind_value(sqlite3_stmt *statement, int index, Value value) {
  switch (value.type) {
    case VALUE_INTEGER:
      return sqlite3_bind_int64(statement, index, value.integer);
    case VALUE_REAL:
      return sqlite3_bind_double(statement, index, value.real);
    case VALUE_TEXT:
      return sqlite3_bind_text64(statement, index, value.text.data, value.text.size, SQLITE_STATIC,
                                 SQLITE_UTF8);
    case VALUE_BLOB:
      return sqlite3_bind_blob64(statement, index, value.text.data, value.text.size, SQLITE_STATIC);
    default:
      return sqlite3_bind_null(statement, index);
  }
}

bool db_bind(sqlite3_stmt *statement, const Value *values, size_t count, Error *error) {
  sqlite3_reset(statement);
  for (size_t i = 0; i < count; i++) {
    int result = bind_value(statement, (int)i + 1, values[i]);
    if (result != SQLITE_OK) return db_fail(sqlite3_db_handle(statement), result, error);
  }
  return true;
}

sqlite3_stmt *db_prepare(sqlite3 *db, const char *sql, const Value *values, size_t count,
                         Error *error) {
  sqlite3_stmt *statement = NULL;
  int result = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
  if (result == SQLITE_OK ? db_bind(statement, values, count, error) : db_fail(db, result, error)) {
    return statement;
  }
  sqlite3_finalize(statement);
  return NULL;
}

bool db_step(sqlite3_stmt *statement, Error *error) {
  if (!statement) return false;
  int result = sqlite3_step(statement);
  if (result == SQLITE_ROW || result == SQLITE_DONE) return result == SQLITE_ROW;
  return db_fail(sqlite3_db_handle(statement), result, error);
}

bool db_run(sqlite3 *db, const char *sql, const Value *values, size_t count, Error *error) {
  sqlite3_stmt *statement = db_prepare(db, sql, values, count, error);
  db_step(statement, error);
  sqlite3_finalize(statement);
  return !error_occurred(error);
}

bool db_get_integer(sqlite3 *db, const char *sql, int64_t *result, Error *error) {
  sqlite3_stmt *statement = db_prepare(db, sql, NO_VALUES, error);
  *result = db_step(statement, error) ? sqlite3_column_int64(statement, 0) : 0;
  sqlite3_finalize(statement);
  return !error_occurred(error);
}

Text db_column_text(sqlite3_stmt *statement, int column) {
  const char *data = (const char *)sqlite3_column_text(statement, column);
  return data ? (Text){data, (size_t)sqlite3_column_bytes(statement, column)} : NO_TEXT;
}

bool db_passes_check(sqlite3 *db, const char *check, Error *error) {
  int64_t passes;
  errno = 0;
  if (!db_get_integer(db, check, &passes, error)) return false;
  if (!passes && errno == EIO) return FAIL_ERRNO(error, "cannot read a file of the store");
  if (!passes && errno == ENOMEM) return FAIL_MEMORY(error);
  return passes;
}

Value db_column(sqlite3_stmt *statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
      return integer_value(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
      return real_value(sqlite3_column_double(statement, column));
    case SQLITE_TEXT:
      return text_value(db_column_text(statement, column));
    case SQLITE_BLOB: {
      const char *data = sqlite3_column_blob(statement, column);
      return blob_value((Text){data ? data : "", (size_t)sqlite3_column_bytes(statement, column)});
    }
    default:
      return NULL_VALUE;
  }
}
