// The tags of one trace. A zeroed Tags is empty, and owns no memory.
#ifndef TRACED_STORE_CATALOG_TAGS_H
#define TRACED_STORE_CATALOG_TAGS_H

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

enum { MAX_TAGS = 32, MAX_TAG_LENGTH = 60 };

typedef struct {
  char text[MAX_TAGS * (MAX_TAG_LENGTH + 1)];  // joined by commas, in the order of their adding
} Tags;

// These leave out a tag that is there already, and fail with ERROR_USAGE.
bool tags_add_list(Tags *tags, Text joined_by_commas, Error *error);
bool tags_add_json(Tags *tags, const json_t *array, Error *error);

// The caller owns the array; NULL if memory ran out.
json_t *tags_to_json(const Tags *tags);

bool tags_include(const Tags *tags, const Tags *wanted);

#endif
