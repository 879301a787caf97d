#include "merge/source_names.h"

bool source_names_begin_part(SourceNames *names, Text name, int64_t source_count, Error *error) {
  names->part = name;
  names->unique_part = name.size ? unique_names_add(&names->parts, name, error) : NO_TEXT;
  names->has_one_source = source_count == 1;
  return !error_occurred(error);
}

static bool is_path_under(Text path, Text directory) {
  return path.size > directory.size && text_starts_with(path, directory) &&
         path.data[directory.size] == '/';
}

// Returns what follows the part's name in the name of one of its sources.
static Text path_within_part(const SourceNames *names, Text name) {
  if (!names->part.size) return name;
  // An archive's members already start with its name.
  if (is_path_under(name, names->part)) return text_after(name, names->part.size + 1);
  return names->has_one_source ? NO_TEXT : name;
}

Text source_names_add(SourceNames *names, Text name, Error *error) {
  Text path = path_within_part(names, name);
  Buffer *full = &names->scratch;
  full->size = 0;
  buffer_add(full, names->unique_part);
  if (full->size && path.size) buffer_add_char(full, '/');
  buffer_add(full, path);
  return buffer_check(full, error) ? unique_names_add(&names->sources, buffer_text(full), error)
                                   : NO_TEXT;
}

void source_names_free(SourceNames *names) {
  unique_names_free(&names->parts);
  unique_names_free(&names->sources);
  buffer_free(&names->scratch);
}
