// Reads records of details by id, and caches the most recently used chunks decompressed. The owner
// calls details_reader_destroy.
#ifndef TRACED_STORE_TRACEFILE_DETAILS_READER_H
#define TRACED_STORE_TRACEFILE_DETAILS_READER_H

#include "store/db/db.h"
#include "store/tracefile/details.h"

typedef struct DetailsReader DetailsReader;

// Borrows the connection.
DetailsReader *details_reader_create(sqlite3 *db, Error *error);

// Id 0 gives empty details. The JSON is padded as input/json/scan.h requires, but not validated. It
// survives one further call, so two records can be used together.
bool details_read(DetailsReader *reader, int64_t id, Details *details, Error *error);

// Accepts NULL.
void details_reader_destroy(DetailsReader *reader);

#endif
