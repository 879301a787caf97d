#include "merge/unique_names.h"

// Takes the next free number after `name`, which has the id `id`. Returns the new name's id, or 0.
static uint32_t add_numbered(UniqueNames *names, Text name, uint32_t id, Error *error) {
  if (!buffer_zero_extend(&names->repeats, ((size_t)id + 1) * sizeof(uint32_t)))
    return FAIL_MEMORY(error);
  uint32_t *repeats = BUFFER_ITEMS(uint32_t, &names->repeats) + id;
  Buffer numbered = {0};
  do {
    numbered.size = 0;
    buffer_add(&numbered, name);
    buffer_printf(&numbered, "#%u", ++*repeats + 1);
  } while (!numbered.failed && interner_find(&names->taken, buffer_text(&numbered)));
  uint32_t added = buffer_check(&numbered, error)
                       ? interner_add(&names->taken, buffer_text(&numbered), error)
                       : 0;
  buffer_free(&numbered);
  return added;
}

Text unique_names_add(UniqueNames *names, Text name, Error *error) {
  uint32_t known = interner_find(&names->taken, name);
  return interner_key(&names->taken, known ? add_numbered(names, name, known, error)
                                           : interner_add(&names->taken, name, error));
}

void unique_names_free(UniqueNames *names) {
  interner_free(&names->taken);
  buffer_free(&names->repeats);
}
