#include "store/sidecar.h"

#include <stdio.h>
#include <unistd.h>

#include "base/document.h"
#include "base/escape.h"

static void add_member(Buffer *out, const char *key, const char *value) {
  if (!*value) return;
  buffer_printf(out, ",\n  \"%s\": ", key);
  escape_json(out, text_of(value));
}

static void format_label(const Entry *entry, Buffer *out) {
  buffer_printf(out, "{\n  \"created_ms\": %lld,\n  \"listed\": %s,\n  \"name\": ",
                (long long)entry->created_ms, entry->listed ? "true" : "false");
  escape_json(out, text_of(entry->name));
  add_member(out, "tags", entry->tags.text);
  add_member(out, "path", entry->path.text);  // if that is no UTF-8, its file is only read again
  add_member(out, "fingerprint", entry->fingerprint);
  add_member(out, "sha256", entry->sha256.text);
  add_member(out, "checksum", entry->checksum.text);
  add_member(out, "source_name", entry->source_name);
  if (entry->summary) {
    buffer_add(out, TEXT(",\n  \"summary\": "));
    document_write(out, entry->summary, JSON_COMPACT);
  }
  buffer_add(out, TEXT("\n}\n"));
}

bool sidecar_write(const StorePaths *paths, const Entry *entry, Error *error) {
  Buffer text = {0};
  format_label(entry, &text);
  Path draft = store_temporary_path(paths);
  int fd = buffer_check(&text, error) ? file_create(draft.text, error) : -1;
  bool ok = fd >= 0 && file_write(fd, buffer_text(&text), error) &&
            file_publish(draft.text, store_sidecar_path(paths, entry->id).text, error);
  if (fd >= 0) close(fd);
  if (!ok) unlink(draft.text);
  buffer_free(&text);
  return ok;
}

static const char *string_member(const json_t *label, const char *key) {
  const char *value = json_string_value(json_object_get(label, key));
  return value ? value : "";
}

// NULL with no error if it is missing or no JSON.
static json_t *load(Path path, Error *error) {
  Buffer text = {0};
  json_t *label = file_exists(path.text) && file_load(path.text, &text, error)
                      ? document_parse(buffer_text(&text), error)
                      : NULL;
  buffer_free(&text);
  return label;
}

bool sidecar_read(const StorePaths *paths, TraceId id, Entry *entry, Error *error) {
  entry_clear(entry);
  entry->id = id;
  json_t *label = load(store_sidecar_path(paths, id), error);
  bool ok = json_is_string(json_object_get(label, "name")) ||
            FAIL(error, ERROR_DAMAGED_STORE, "its label is missing or damaged");
  entry_set_name(entry, text_of(ok ? string_member(label, "name") : id.text));
  entry->created_ms = json_integer_value(json_object_get(label, "created_ms"));
  entry->listed = !json_is_false(json_object_get(label, "listed"));
  entry->path = path_format("%s", string_member(label, "path"));
  snprintf(entry->fingerprint, sizeof entry->fingerprint, "%s",
           string_member(label, "fingerprint"));
  entry->sha256 = digest_from(string_member(label, "sha256"));
  entry->checksum = digest_from(string_member(label, "checksum"));
  snprintf(entry->source_name, sizeof entry->source_name, "%s",
           string_member(label, "source_name"));
  tags_add_list(&entry->tags, text_of(string_member(label, "tags")), &(Error){0});
  json_t *summary = json_object_get(label, "summary");
  entry->summary = json_is_object(summary) ? json_incref(summary) : NULL;
  json_decref(label);
  return ok;
}
