// The tags of one trace. A zeroed Tags is empty, and owns no memory.
#ifndef TRACED_STORE_CATALOG_TAGS_H
#define TRACED_STORE_CATALOG_TAGS_H

#include "base/json_writer.h"

enum { MAX_TAGS = 32, MAX_TAG_LENGTH = 128 };

typedef struct {
  char text[MAX_TAGS * (MAX_TAG_LENGTH + 1)];  // joined by commas, in the order they were added
} Tags;

// Both functions skip duplicates, and fail with ERROR_USAGE on an invalid tag or too many tags.
bool tags_add_list(Tags *tags, Text joined_by_commas, Error *error);
bool tags_add_json(Tags *tags, Text array, Error *error);  // a value from input/json/small_json.h

// A change that leaves other tags alone, so that two users' changes both take effect.
typedef struct {
  Tags removed;
  Tags added;
} TagEdit;

// Removes first, and then adds. Fails with ERROR_USAGE, changing nothing, if that gives too many.
bool tags_edit(Tags *tags, const TagEdit *edit, Error *error);

// Writes an array of strings.
void tags_put_json(const Tags *tags, JsonWriter *json, const char *key);

// Whether `tags` has every tag of `wanted`. Both are joined by commas.
bool tags_include(Text tags, Text wanted);

// The value of the last tag `key=value` among `tags`, which are joined by commas, or NO_TEXT.
Text tags_find_value(Text tags, Text key);

#endif
