#include "analysis/presets.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/assets.h"
#include "base/files.h"
#include "base/numbers.h"
#include "input/lines.h"

#define BUILT_IN "presets/"
#define SUFFIX ".conf"

enum { MAX_NAME_LENGTH = 64, DIRECTORY_COUNT = 2 };

// Index 0 is the user's directory, or an empty path without a home. Index 1 is the site's.
static Path preset_directory(int index) {
  const char *config = getenv("XDG_CONFIG_HOME");
  const char *home = getenv("HOME");
  if (index) return path_format("%s/traced/presets", SYSCONFDIR);
  if (config && *config == '/') return path_format("%s/traced/presets", config);
  return home && *home ? path_format("%s/.config/traced/presets", home) : (Path){""};
}

// Any HTTP client can supply a name, so it must not be able to form a path.
static bool is_valid_name(Text name) {
  static const char ALLOWED[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  for (size_t i = 0; i < name.size; i++) {
    if (!memchr(ALLOWED, name.data[i], sizeof ALLOWED - 1)) return false;
  }
  return name.size && name.size <= MAX_NAME_LENGTH;
}

static bool add_name(void *names, const char *file, Error *error) {
  Text name = {file, strcspn(file, ".")};
  return strcmp(file + name.size, SUFFIX) != 0 || !is_valid_name(name) ||
         interner_add(names, name, error);
}

bool presets_list(Interner *names, Error *error) {
  for (const char *const *path = ASSET_PATHS; *path; path++) {
    if (text_starts_with(text_of(*path), TEXT(BUILT_IN))) {
      add_name(names, path_base_name(*path), error);
    }
  }
  for (int i = 0; i < DIRECTORY_COUNT; i++) {
    Path directory = preset_directory(i);
    if (access(directory.text, R_OK) == 0) directory_visit(directory.text, add_name, names, error);
  }
  return !error_occurred(error);
}

static bool fail_unknown(Text name, Error *error) {
  Interner names = {0};
  Buffer list = {0};
  presets_list(&names, error);
  for (uint32_t id = 1; id <= interner_count(&names); id++) {
    if (id > 1) buffer_add(&list, TEXT(", "));
    buffer_add(&list, interner_key(&names, id));
  }
  error_set(error, ERROR_USAGE, "there is no preset '%.*s'; there are %.*s",
            (int)min_size(name.size, MAX_NAME_LENGTH), name.data ? name.data : "", (int)list.size,
            buffer_text(&list).data);
  interner_free(&names);
  buffer_free(&list);
  return false;
}

static bool load(Text name, Buffer *out, Error *error) {
  if (!is_valid_name(name)) return fail_unknown(name, error);
  for (int i = 0; i < DIRECTORY_COUNT; i++) {
    Path directory = preset_directory(i);
    if (access(directory.text, X_OK) != 0) continue;
    Path path = path_format("%s/%.*s" SUFFIX, directory.text, (int)name.size, name.data);
    int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT) continue;
    if (fd < 0) return FAIL_ERRNO(error, "cannot open %s", path.text);
    bool ok = file_read_all(fd, out, error);
    close(fd);
    return ok;
  }
  Text built_in = asset_find(path_format(BUILT_IN "%.*s" SUFFIX, (int)name.size, name.data).text);
  return built_in.data ? buffer_add(out, built_in) || FAIL_MEMORY(error)
                       : fail_unknown(name, error);
}

static Text lines_of(const Buffer *file) {
  Text text = buffer_text(file);
  return text_starts_with(text, BYTE_ORDER_MARK) ? text_after(text, BYTE_ORDER_MARK.size) : text;
}

bool preset_visit(Text name, bool (*visit)(void *context, Text option, Text value, Error *error),
                  void *context, Error *error) {
  Buffer file = {0};
  bool ok = load(name, &file, error);
  Text rest = lines_of(&file);
  for (int number = 1; ok && rest.size; number++) {
    Text line = trim_blanks(take_line(&rest));
    if (!line.size || *line.data == '#') continue;
    const char *equals = memchr(line.data, '=', line.size);
    Text option = equals ? trim_blanks(text_between(line.data, equals)) : line;
    Text value = equals ? trim_blanks(text_between(equals + 1, line.data + line.size)) : NO_TEXT;
    Error cause = {0};
    ok = visit(context, option, value.size ? value : NO_TEXT, &cause) ||
         FAIL(error, cause.code, "preset %.*s, line %d: %s", (int)name.size, name.data, number,
              cause.message);
  }
  buffer_free(&file);
  return ok;
}

bool preset_describe(Text name, Buffer *out, Error *error) {
  Buffer file = {0};
  bool ok = load(name, &file, error);
  Text rest = lines_of(&file);
  Text line = take_line(&rest);
  if (text_starts_with(line, TEXT("#"))) buffer_add(out, trim_blanks(text_after(line, 1)));
  buffer_free(&file);
  return ok && buffer_check(out, error);
}
