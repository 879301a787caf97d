// Counts every repair and every dropped record of one import, by kind. It is thread-safe and owns
// no memory. Initialise it with WARNINGS_INIT.
#ifndef TRACED_BASE_WARNINGS_H
#define TRACED_BASE_WARNINGS_H

#include <pthread.h>
#include <stdint.h>

#include "base/text.h"

typedef enum {
  WARNING_COMPRESSION_CUT,
  WARNING_COMPRESSION_DAMAGED,
  WARNING_CHECKSUM_MISMATCH,
  WARNING_COMPRESSION_JUNK,
  WARNING_TRUNCATED,
  WARNING_TOO_DEEP,
  WARNING_BROKEN_JSON,
  WARNING_TOO_LARGE,
  WARNING_INVALID_UNICODE,
  WARNING_CONTROL_CHARACTER,
  WARNING_INVALID_ESCAPE,
  WARNING_UNESCAPED_QUOTE,
  WARNING_DECIMAL_COMMA,
  WARNING_BARE_WORD,
  WARNING_NOT_AN_EVENT,
  WARNING_UNSUPPORTED_EVENT,
  WARNING_UNSUPPORTED_SECTION,
  WARNING_BAD_TIMESTAMP,
  WARNING_LOST_TIMESTAMP,
  WARNING_BAD_DURATION,
  WARNING_MISSING_ID,
  WARNING_BAD_COUNTER,
  WARNING_BAD_ALLOCATION,
  WARNING_UNMATCHED_END,
  WARNING_UNFINISHED_SLICE,
  WARNING_UNMATCHED_FLOW,
  WARNING_AMBIGUOUS_FLOW,
  WARNING_BROKEN_REST,
  WARNING_DAMAGED_CHUNK,
  WARNING_TRAILING_DATA,
  WARNING_BAD_LINE,
  WARNING_BAD_RECORD,
  WARNING_MISSING_FRAME,
  WARNING_MISSING_STRING,
  WARNING_UNEQUAL_COLUMNS,
  WARNING_TIME_WENT_BACK,
  WARNING_UNCLOSED_CHILD,
  WARNING_UNKNOWN_UNIT,
  WARNING_CUT_STACK,
  WARNING_DEEP_STACK,
  WARNING_AMBIGUOUS_COUNT,
  WARNING_JOINED_PROFILES,
  WARNING_LOST_SAMPLES,
  WARNING_THROTTLED,
  WARNING_HARDWARE_TRACE,
  WARNING_TOTALS_DIFFER,
  WARNING_UNUSABLE_PATTERN,
  WARNING_UNCERTAIN_INTERVAL,
  WARNING_MISSING_START,
  WARNING_OTHER_BUILD,
  WARNING_AMBIGUOUS_BINARY,
  WARNING_MISSING_SUPPLEMENT,
  WARNING_DEBUGINFOD_FAILED,
  WARNING_UNREAD_PACKETS,
  WARNING_LOST_PACKETS,
  WARNING_LOST_STATE,
  WARNING_SKIPPED_FILE,
  WARNING_DAMAGED_ARCHIVE,
  WARNING_KIND_COUNT,
} WarningKind;

typedef struct {
  int64_t count;
  int64_t first_offset;  // the lowest offset, whatever order they were found in
} WarningTally;

typedef struct {
  pthread_mutex_t lock;
  WarningTally tallies[WARNING_KIND_COUNT];
  char unread_kinds[1024];  // ends the message of WARNING_UNREAD_PACKETS; only a reader writes it
} Warnings;

#define WARNINGS_INIT \
  { .lock = PTHREAD_MUTEX_INITIALIZER }

// `offset` is in compressed bytes for a warning about compression, and in decompressed bytes
// otherwise.
void warnings_add(Warnings *warnings, WarningKind kind, int64_t offset);

// Adds many warnings of one kind at once.
void warnings_add_tally(Warnings *warnings, WarningKind kind, WarningTally added);

WarningTally warnings_tally(Warnings *warnings, WarningKind kind);

// The `kind` and `message` columns of the warnings table. A message is valid until the same thread
// calls warning_message again.
const char *warning_name(WarningKind kind);
const char *warning_message(WarningKind kind);

// Like warning_message, with what this import has to add to it. It is valid as long.
const char *warnings_describe(const Warnings *warnings, WarningKind kind);

// Whether a warning with this name is about the search for symbols, which a later search outdates.
bool warning_is_about_symbols(Text name);

#endif
