// Exports each public table of a trace as a Parquet file: into a directory, or else as a tar
// archive. docs/parquet.md describes the files.
#include <stdio.h>
#include <unistd.h>

#include "export/parquet/event_tables.h"
#include "export/parquet/stored_tables.h"
#include "export/tar.h"

// Tables are numbered with those of events first.
enum { TABLE_COUNT = EVENT_TABLE_COUNT + STORED_TABLE_COUNT };

static const char *table_name(int table) {
  return table < EVENT_TABLE_COUNT ? event_table_name((EventKind)table)
                                   : SCHEMA[table - EVENT_TABLE_COUNT].name;
}

static bool is_public(int table) { return *table_name(table) != '_'; }

typedef struct {
  int fd;
  bool is_scratch;
  int64_t size;
} File;

static bool write_to_file(void *context, Text bytes, Error *error) {
  File *file = context;
  file->size += (int64_t)bytes.size;
  return (!file->is_scratch || budget_take_disk((int64_t)bytes.size, error)) &&
         file_write(file->fd, bytes, error);
}

static bool write_table(const Export *export, int table, File *file) {
  Output output = {write_to_file, .context = file};
  TableFile rows = {export, table_name(table), .output = &output};
  bool ok = (table < EVENT_TABLE_COUNT
                 ? event_table_write(&rows, (EventKind)table)
                 : stored_table_write(&rows, (StoredTableId)(table - EVENT_TABLE_COUNT))) &&
            table_file_finish(&rows);
  table_file_free(&rows);
  output_free(&output);
  return ok;
}

// A member's header has its size, so each table goes to a scratch file first.
static bool add_to_archive(const Export *export, int table) {
  File file = {file_create_scratch(export->scratch_directory, export->error), .is_scratch = true};
  if (file.fd < 0) return false;
  const char *folder = text_of(export->trace_id).size ? export->trace_id : "together";
  Path name = path_format("%s/%s.parquet", folder, table_name(table));
  bool ok = write_table(export, table, &file) &&
            tar_add_file(export->output, name.text, file.fd, file.size, export->error);
  close(file.fd);
  budget_return_disk(file.size);
  return ok;
}

static bool write_archive(const Export *export) {
  for (int table = 0; table < TABLE_COUNT; table++) {
    if (is_public(table) && !add_to_archive(export, table)) return false;
  }
  return tar_finish(export->output, export->error);
}

// Readers of a data set pass over hidden files.
static Path temporary_path(const Export *export, int table) {
  return path_format("%s/.traced-%ld-%s.tmp", export->directory, (long)getpid(), table_name(table));
}

static bool write_temporary(const Export *export, int table) {
  File file = {.fd = file_create(temporary_path(export, table).text, export->error)};
  if (file.fd < 0) return false;
  bool ok = write_table(export, table, &file);
  return (close(file.fd) == 0 ||
          FAIL_ERRNO(export->error, "cannot write in %s", export->directory)) &&
         ok;
}

// No file is replaced until all are complete.
static bool write_directory(const Export *export) {
  bool ok = true;
  for (int table = 0; ok && table < TABLE_COUNT; table++) {
    ok = !is_public(table) || write_temporary(export, table);
  }
  ok = ok && budget_check(export->error);
  for (int table = 0; table < TABLE_COUNT; table++) {
    if (!is_public(table)) continue;
    Path temporary = temporary_path(export, table);
    Path path = path_format("%s/%s.parquet", export->directory, table_name(table));
    ok = ok && (rename(temporary.text, path.text) == 0 ||
                FAIL_ERRNO(export->error, "cannot create %s", path.text));
    if (!ok) unlink(temporary.text);
  }
  return ok;
}

bool export_parquet(const Export *export) {
  const AnalysisRequest *analysis = export->analysis;
  if (analysis->base || analysis->selection->profile_key.size || analysis->selection->invert) {
    return FAIL(export->error, ERROR_USAGE,
                "parquet holds the whole trace, so it takes no filters or other options; for a "
                "part, use a query with the format parquet, or export sqlite");
  }
  output_note_data(export->output);
  return export->directory ? write_directory(export) : write_archive(export);
}
