// Turns a Selector into SQL. SQLite cannot know which of a selector's conditions is the rarest, so
// this counts the first few matches of each, and names the index to use. Nothing here owns memory.
#ifndef TRACED_STORE_CATALOG_SELECTOR_SQL_H
#define TRACED_STORE_CATALOG_SELECTOR_SQL_H

#include "store/catalog/connection.h"

// The parameters ?1 to ?6 of the SQL below.
#define SELECTOR_VALUES(plan)                                                          \
  integer_value((plan)->since_ms), integer_value((plan)->until_ms),                    \
      string_value((plan)->selector->name), string_value((plan)->selector->tags.text), \
      integer_value((plan)->selector->last), string_value((plan)->label)

typedef enum { BY_TIME, BY_LABEL, BY_PREFIX } SelectorIndex;

// It borrows the selector.
typedef struct {
  const Selector *selector;
  int64_t since_ms;
  int64_t until_ms;
  SelectorIndex index;
  char label[NAME_CAPACITY + sizeof "name:"];  // or the prefix of one
  int64_t matches;                             // in that index; counted only up to a limit
} SelectorPlan;

bool selector_plan(Catalog *catalog, const Selector *selector, SelectorPlan *plan, Error *error);

// Both functions append FROM and WHERE clauses that choose among `traces`. They return a column, or
// two, by which the result can be ordered cheaply: that of submission, or that of recording.
const char *selector_write_by_serial(const SelectorPlan *plan, Buffer *sql);
const char *selector_write_by_recorded(const SelectorPlan *plan, Buffer *sql);

#endif
