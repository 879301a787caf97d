#include "import/deferred.h"

#include <unistd.h>

#include "base/files.h"
#include "input/file_stream.h"

typedef struct {
  size_t name;  // both are offsets in `strings`
  size_t path;
  size_t index;
  WarningTally warnings[WARNING_KIND_COUNT];
} Record;

static size_t keep_string(Deferred *deferred, const char *string) {
  size_t offset = deferred->strings.size;
  buffer_append(&deferred->strings, string, strlen(string) + 1);
  return offset;
}

bool deferred_add(Deferred *deferred, DeferredMember member, Window *content, Error *error) {
  Record record = {.index = member.index};
  record.name = keep_string(deferred, member.name);
  record.path = keep_string(deferred, member.path);
  bool ok = buffer_check(&deferred->strings, error) && window_save(content, member.path, error);
  if (ok) memcpy(record.warnings, member.warnings, sizeof record.warnings);
  ok = ok && (BUFFER_PUSH(&deferred->members, record) || FAIL_MEMORY(error));
  if (!ok) unlink(member.path);
  return ok;
}

size_t deferred_count(const Deferred *deferred) { return BUFFER_COUNT(Record, &deferred->members); }

DeferredMember deferred_member(const Deferred *deferred, size_t position) {
  const Record *record = BUFFER_ITEMS(Record, &deferred->members) + position;
  const char *strings = deferred->strings.data;
  return (DeferredMember){strings + record->name, strings + record->path, record->index,
                          record->warnings};
}

void deferred_free(Deferred *deferred) {
  for (size_t i = 0; i < deferred_count(deferred); i++) unlink(deferred_member(deferred, i).path);
  BUFFERS_FREE(&deferred->members, &deferred->strings);
}
