// The functions of catalog.h that change entries.
#include "store/catalog/catalog.h"

#include "store/catalog/connection.h"

static Value optional_string(const char *string) {
  return string && *string ? string_value(string) : NULL_VALUE;
}

bool catalog_add(Catalog *catalog, const Entry *entry, const char *importer, Error *error) {
  return catalog_change(
      catalog,
      "INSERT INTO traces (id, name, created_ms, listed, path, fingerprint, tags, sha256,"
      " importer, recorded_ms, recorded_is_given) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      VALUES(string_value(entry->id.text), string_value(entry->name),
             integer_value(entry->created_ms), integer_value(entry->listed),
             optional_string(entry->path.text), optional_string(entry->fingerprint),
             optional_string(entry->tags.text), optional_string(entry->sha256.text),
             optional_string(importer), integer_value(entry->recorded_ms),
             integer_value(entry->recorded_is_given)),
      ERROR_NONE, error);
}

bool catalog_forget_importer(Catalog *catalog, const char *importer, ProcessEnd end, Error *error) {
  return catalog_change(catalog,
                        "UPDATE traces SET importer = NULL, state = 'queued', progress = 0,"
                        " crashes = crashes + (? AND state = 'importing'),"
                        " kills = kills + (? AND state = 'importing') WHERE importer = ?",
                        VALUES(integer_value(end == PROCESS_CRASHED),
                               integer_value(end == PROCESS_KILLED), string_value(importer)),
                        ERROR_NONE, error);
}

bool catalog_claim(Catalog *catalog, TraceId id, const char *importer, Error *error) {
  return catalog_change(catalog,
                        "UPDATE traces SET importer = ?, state = 'queued', progress = 0"
                        " WHERE id = ? AND importer IS NULL AND state <> 'ready'",
                        VALUES(string_value(importer), string_value(id.text)), ERROR_CANCELLED,
                        error);
}

bool catalog_set_progress(Catalog *catalog, TraceId id, double progress, Error *error) {
  if (!catalog_begin_unsynced(catalog, error)) return false;
  bool ok =
      catalog_change(catalog,
                     "UPDATE traces SET state = iif(state = 'ready', state, 'importing'),"
                     " progress = ? WHERE id = ?",
                     VALUES(real_value(progress), string_value(id.text)), ERROR_CANCELLED, error);
  return catalog_end(catalog, ok, error);
}

bool catalog_set_queued(Catalog *catalog, TraceId id, Error *error) {
  return catalog_change(catalog,
                        "UPDATE traces SET state = iif(state = 'ready', state, 'queued'),"
                        " progress = 0 WHERE id = ?",
                        VALUES(string_value(id.text)), ERROR_CANCELLED, error);
}

bool catalog_set_ready(Catalog *catalog, const Entry *entry, Error *error) {
  return catalog_change(
      catalog,
      "UPDATE traces SET state = 'ready', progress = 1, importer = NULL, summary = ?,"
      " recipe = NULL, fingerprint = ?, checksum = ?, source_name = ?, recorded_ms = ?"
      " WHERE id = ?",
      VALUES(text_value(buffer_text(&entry->summary)), optional_string(entry->fingerprint),
             optional_string(entry->checksum.text), optional_string(entry->source_name),
             integer_value(entry->recorded_ms), string_value(entry->id.text)),
      ERROR_CANCELLED, error);
}

bool catalog_set_failed(Catalog *catalog, TraceId id, const Error *cause, Error *error) {
  return catalog_change(catalog,
                        "UPDATE traces SET state = 'failed', importer = NULL, error_code = ?,"
                        " error_message = ? WHERE id = ?",
                        VALUES(string_value(error_code_name(cause->code)),
                               string_value(cause->message), string_value(id.text)),
                        ERROR_CANCELLED, error);
}

bool catalog_set_naming(Catalog *catalog, const Entry *entry, Error *error) {
  return catalog_change(
      catalog,
      "UPDATE traces SET name = ?, tags = ?, recorded_ms = ?, recorded_is_given = ? WHERE id = ?",
      VALUES(string_value(entry->name), optional_string(entry->tags.text),
             integer_value(entry->recorded_ms), integer_value(entry->recorded_is_given),
             string_value(entry->id.text)),
      ERROR_CANCELLED, error);
}

bool catalog_list_as_latest(Catalog *catalog, TraceId id, Error *error) {
  return catalog_change(
      catalog,
      "UPDATE traces SET listed = 1, serial = (SELECT max(serial) + 1 FROM traces)"
      " WHERE id = ?",
      VALUES(string_value(id.text)), ERROR_CANCELLED, error);
}

bool catalog_set_recipe(Catalog *catalog, TraceId id, Text recipe, Error *error) {
  return catalog_change(catalog, "UPDATE traces SET recipe = ? WHERE id = ?",
                        VALUES(blob_value(recipe), string_value(id.text)), ERROR_NONE, error);
}

bool catalog_remove(Catalog *catalog, TraceId id, Error *error) {
  return catalog_change(catalog, "DELETE FROM traces WHERE id = ?1 OR run_id = ?1",
                        VALUES(string_value(id.text)), ERROR_NONE, error);
}

bool catalog_add_watched(Catalog *catalog, const char *path, const char *version, TraceId id,
                         Error *error) {
  if (!catalog_begin(catalog, error)) return false;
  bool ok = catalog_change(catalog, "REPLACE INTO watched VALUES (?, ?)",
                           VALUES(string_value(path), string_value(version)), ERROR_NONE, error) &&
            catalog_change(catalog,
                           "UPDATE traces SET needs_grouping = 1,"
                           " recipe = iif(state = 'ready', NULL, x'') WHERE id = ?",
                           VALUES(string_value(id.text)), ERROR_NONE, error);
  return catalog_end(catalog, ok, error);
}
