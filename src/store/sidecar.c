#include "store/sidecar.h"

#include <unistd.h>

#include "base/json_writer.h"
#include "input/json/small_json.h"
#include "store/usage.h"

// Each member has its own line, for people who read or grep a store.
static void put_line(JsonWriter *json, const char *key, Value value) {
  json_break_line(json);
  json_put_value(json, key, value);
}

static void put_unless_empty(JsonWriter *json, const char *key, const char *string) {
  if (*string) put_line(json, key, string_value(string));
}

static void format_sidecar(const Entry *entry, Buffer *out) {
  JsonWriter json = json_writer(out);
  json_begin_object(&json, NULL);
  put_line(&json, "created_ms", integer_value(entry->created_ms));
  put_line(&json, "recorded_ms", integer_value(entry->recorded_ms));
  json_break_line(&json);
  json_put_bool(&json, "recorded_is_given", entry->recorded_is_given);
  json_break_line(&json);
  json_put_bool(&json, "listed", entry->listed);
  put_line(&json, "name", string_value(entry->name));
  put_unless_empty(&json, "tags", entry->tags.text);
  // A path that is not UTF-8 is altered here. At worst, its file is imported once more.
  put_unless_empty(&json, "path", entry->path.text);
  put_unless_empty(&json, "fingerprint", entry->fingerprint);
  put_unless_empty(&json, "sha256", entry->sha256.text);
  put_unless_empty(&json, "checksum", entry->checksum.text);
  put_unless_empty(&json, "source_name", entry->source_name);
  put_unless_empty(&json, "run_id", entry->run_id.text);
#define PUT_FIELD(name) put_line(&json, #name, integer_value(entry->rank_info.name));
  if (entry_is_rank(entry)) {
    RANK_INFO_FIELDS(PUT_FIELD)
  }
  if (entry->summary.size) {
    json_break_line(&json);
    json_put_raw(&json, "summary", buffer_text(&entry->summary));
  }
  json_break_line(&json);
  json_end_object(&json);
  buffer_add_char(out, '\n');
}

bool sidecar_write(const StorePaths *paths, const Entry *entry, Error *error) {
  Buffer text = {0};
  usage_will_change(paths, entry->id);
  format_sidecar(entry, &text);
  Path temporary = store_temporary_path(paths);
  int fd = buffer_check(&text, error) ? file_create(temporary.text, error) : -1;
  bool ok = fd >= 0 && file_write(fd, buffer_text(&text), error) &&
            file_publish(temporary.text, store_sidecar_path(paths, entry->id).text, error);
  if (fd >= 0) close(fd);
  if (!ok) unlink(temporary.text);
  buffer_free(&text);
  return ok;
}

static Text get_string(Text sidecar, const char *key, char *out, size_t capacity) {
  return small_json_string(small_json_get(sidecar, key), out, capacity);
}

static Digest get_digest(Text sidecar, const char *key) {
  char text[2 * sizeof(Digest)];
  get_string(sidecar, key, text, sizeof text);
  return digest_from(text);
}

// `sidecar` is NO_TEXT if the file is missing or malformed.
static bool read_members(Text sidecar, Entry *entry, Error *error) {
  bool has_name = get_string(sidecar, "name", entry->name, sizeof entry->name).data ||
                  FAIL(error, ERROR_DAMAGED_STORE, "its sidecar is missing or damaged");
  if (!has_name) entry_set_name(entry, text_of(entry->id.text));
  entry->created_ms = small_json_get_integer(sidecar, "created_ms");
  entry->recorded_ms = small_json_get_integer(sidecar, "recorded_ms");
  entry->recorded_is_given = text_equal(small_json_get(sidecar, "recorded_is_given"), TEXT("true"));
  entry->listed = !text_equal(small_json_get(sidecar, "listed"), TEXT("false"));
  get_string(sidecar, "path", entry->path.text, sizeof entry->path.text);
  get_string(sidecar, "fingerprint", entry->fingerprint, sizeof entry->fingerprint);
  entry->sha256 = get_digest(sidecar, "sha256");
  entry->checksum = get_digest(sidecar, "checksum");
  get_string(sidecar, "source_name", entry->source_name, sizeof entry->source_name);
  char run_id[2 * sizeof(TraceId)];
  trace_id_parse(get_string(sidecar, "run_id", run_id, sizeof run_id), &entry->run_id);
#define GET_FIELD(name) entry->rank_info.name = small_json_get_integer(sidecar, #name);
  RANK_INFO_FIELDS(GET_FIELD)
  char tags[2 * sizeof(Tags)];
  tags_add_list(&entry->tags, get_string(sidecar, "tags", tags, sizeof tags), &(Error){0});
  return entry_set_summary(entry, small_json_get(sidecar, "summary"), error) && has_name;
}

bool sidecar_read(const StorePaths *paths, TraceId id, Entry *entry, Error *error) {
  entry_clear(entry);
  entry->id = id;
  Path path = store_sidecar_path(paths, id);
  Buffer text = {0};
  bool is_loaded = file_exists(path.text) && file_load(path.text, &text, error);
  bool ok = read_members(is_loaded ? entry_parse_json(buffer_text(&text)) : NO_TEXT, entry, error);
  buffer_free(&text);
  return ok;
}
