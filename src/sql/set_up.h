// Makes the temporary tables of a query that has no trace, in whichever process the query runs. The
// query owns it, and lends it to QueryOptions.create_tables.
#ifndef TRACED_SQL_SET_UP_H
#define TRACED_SQL_SET_UP_H

#include "base/error.h"
#include "base/value.h"

typedef struct SetUp SetUp;

struct SetUp {
  bool (*prepare)(SetUp *set_up, const char *sql, Error *error);
  // Runs the statement that was last prepared, with these parameters.
  bool (*run)(SetUp *set_up, const Value *values, size_t count, Error *error);
};

static inline bool set_up_execute(SetUp *set_up, const char *sql, Error *error) {
  return set_up->prepare(set_up, sql, error) && set_up->run(set_up, NULL, 0, error);
}

#endif
