// Names a function or a thread by exact values, where a pattern could not tell it from others:
//
//     ?name=(anonymous)&file=app.js&line=6
//     ?name=worker&pid=12
//
// No regular expression starts with "?", so an option can take either. A field that is left out
// matches anything, and an empty one only what lacks it. An IdentityFilter never changes, so
// threads may share it. It owns its texts, and its owner calls identity_destroy.
#ifndef TRACED_ANALYSIS_IDENTITY_H
#define TRACED_ANALYSIS_IDENTITY_H

#include "store/tracefile/frame.h"

typedef struct IdentityFilter IdentityFilter;

typedef enum { IDENTITY_OF_FUNCTION, IDENTITY_OF_THREAD } IdentityKind;

static inline bool is_identity(Text value) { return text_starts_with(value, TEXT("?")); }

// A bad value fails with ERROR_USAGE.
IdentityFilter *identity_create(Text value, IdentityKind kind, Error *error);

bool identity_matches_frame(const IdentityFilter *identity, const Frame *frame);

// The columns that identity_matches_thread reads, for a query that joins `threads t` and
// `processes p`.
#define THREAD_IDENTITY_COLUMNS "coalesce(nullif(t.name, ''), t.tid), t.tid, p.pid, t.id"

enum { THREAD_IDENTITY_COLUMN_COUNT = 4 };

// `first` is the index of the first of THREAD_IDENTITY_COLUMNS. All are NULL for no thread.
bool identity_matches_thread(const IdentityFilter *identity, sqlite3_stmt *row, int first);

// Accepts NULL.
void identity_destroy(IdentityFilter *identity);

#endif
