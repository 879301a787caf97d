#include "analysis/identity.h"

#include <stdlib.h>

#include "analysis/matching/file_set.h"
#include "base/buffer.h"
#include "base/numbers.h"
#include "builder/name_location.h"

enum { NAME, PATH, MODULE, LINE, COLUMN, MAX_FIELDS };

static const struct {
  const char *fields[MAX_FIELDS];
  const char *list;
} KINDS[] = {
    [IDENTITY_OF_FUNCTION] = {{"name", "file", "module", "line", "column"},
                              "name, file, module, line or column"},
    [IDENTITY_OF_THREAD] = {{"name", "tid", "pid", "id"}, "name, tid, pid or id"},
};

struct IdentityFilter {
  Text fields[MAX_FIELDS];  // in `texts`; NO_TEXT if left out
  int64_t line;
  int64_t column;
  Buffer texts;
};

// Decodes each %XX. `texts` has room already, so earlier fields stay where they are.
static Text add_decoded(Buffer *texts, Text text) {
  size_t start = texts->size;
  for (size_t i = 0; i < text.size; i++) {
    const char *at = text.data + i;
    bool is_code =
        *at == '%' && i + 2 < text.size && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0;
    buffer_add_char(texts, (char)(is_code ? 16 * hex_digit(at[1]) + hex_digit(at[2]) : *at));
    if (is_code) i += 2;
  }
  return text_after(buffer_text(texts), start);
}

static bool add_field(IdentityFilter *identity, IdentityKind kind, Text part, Error *error) {
  const char *equals = text_find(part, TEXT("="));
  for (size_t i = 0; equals && i < MAX_FIELDS && KINDS[kind].fields[i]; i++) {
    Text name = text_between(part.data, equals);
    if (!text_equal(name, text_of(KINDS[kind].fields[i]))) continue;
    if (identity->fields[i].data)
      return FAIL(error, ERROR_USAGE, "%s is given twice", KINDS[kind].fields[i]);
    identity->fields[i] = add_decoded(&identity->texts, text_after(part, name.size + 1));
    return true;
  }
  return FAIL(error, ERROR_USAGE,
              "after '?' come FIELD=VALUE joined by '&', where FIELD is %s; not '%.*s'",
              KINDS[kind].list, (int)min_size(part.size, 100), part.data);
}

static bool read_position(Text text, int64_t *number, Error *error) {
  return !text.size || text_to_int64(text, number) ||
         FAIL(error, ERROR_USAGE, "a line or column must be a number, not '%.*s'",
              (int)min_size(text.size, 100), text.data);
}

static bool read_function(IdentityFilter *identity, Error *error) {
  Text *fields = identity->fields;
  if (!read_position(fields[LINE], &identity->line, error) ||
      !read_position(fields[COLUMN], &identity->column, error)) {
    return false;
  }
  // A name that holds its line says it all, and a comparison shows no other line for it.
  NameLocation location;
  if (fields[NAME].size && name_location(fields[NAME], &location) && location.line)
    fields[LINE] = fields[COLUMN] = NO_TEXT;
  return true;
}

IdentityFilter *identity_create(Text value, IdentityKind kind, Error *error) {
  assert(is_identity(value));
  IdentityFilter *identity = allocate(sizeof *identity, error);
  bool ok = identity && (buffer_reserve(&identity->texts, value.size) || FAIL_MEMORY(error));
  const char *end = value.data + value.size;
  for (const char *separator = value.data; ok && separator;) {
    const char *start = separator + 1;
    separator = text_find(text_between(start, end), TEXT("&"));
    ok = add_field(identity, kind, text_between(start, separator ? separator : end), error);
  }
  if (ok && (kind == IDENTITY_OF_THREAD || read_function(identity, error))) return identity;
  identity_destroy(identity);
  return NULL;
}

static bool field_matches(Text wanted, Text text) {
  return !wanted.data || text_equal(wanted, text);
}

// A comparison shows modules without their directories.
static bool module_matches(Text wanted, Text module) {
  return field_matches(wanted, module) || text_equal(wanted, without_directory(module)) ||
         text_equal(without_directory(wanted), module);
}

bool identity_matches_frame(const IdentityFilter *identity, const Frame *frame) {
  const Text *fields = identity->fields;
  // A file by itself is that of the line, as when frames are grouped by file.
  Text file = !fields[NAME].data && frame->line_file.size ? frame->line_file : frame->file;
  return field_matches(fields[NAME], frame->name) && field_matches(fields[PATH], file) &&
         module_matches(fields[MODULE], frame->module) &&
         (!fields[LINE].data || identity->line == frame->start_line) &&
         (!fields[COLUMN].data || identity->column == frame->start_column);
}

bool identity_matches_thread(const IdentityFilter *identity, sqlite3_stmt *row, int first) {
  bool matches = sqlite3_column_type(row, first + THREAD_IDENTITY_COLUMN_COUNT - 1) != SQLITE_NULL;
  for (int i = 0; matches && i < THREAD_IDENTITY_COLUMN_COUNT; i++) {
    matches = field_matches(identity->fields[i], db_column_text(row, first + i));
  }
  return matches;
}

void identity_destroy(IdentityFilter *identity) {
  if (!identity) return;
  buffer_free(&identity->texts);
  free(identity);
}
