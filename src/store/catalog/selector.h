// A Selector chooses listed traces by tag, name and the time of their recording. A zeroed one
// chooses them all. It owns no memory, and borrows `name`.
//
//     Selector selector = {0};
//     bool ok = selector_set(&selector, "--tag", "nightly", error) &&
//               selector_set(&selector, "--last", "30", error) &&
//               catalog_visit_selected(catalog, &selector, visit, context, error);
#ifndef TRACED_STORE_CATALOG_SELECTOR_H
#define TRACED_STORE_CATALOG_SELECTOR_H

#include "store/catalog/tags.h"

typedef struct {
  Tags tags;         // a trace must have them all
  const char *name;  // a glob, or NULL
  bool has_since;
  bool has_until;
  int64_t since_ms;  // both bounds are inclusive
  int64_t until_ms;
  int64_t last;  // of the traces that match the rest, only this many of the newest; 0 for all
} Selector;

// `key` is tag, name, since, until or last. It may start with "--", and is named so in an error.
// Tags add up; any other key replaces its earlier value. Fails with ERROR_USAGE.
bool selector_set(Selector *selector, const char *key, const char *value, Error *error);

bool selector_is_empty(const Selector *selector);

#endif
