// Reads records of details by id, whole or one member at a time. The owner calls
// details_reader_destroy.
#ifndef TRACED_STORE_TRACEFILE_DETAILS_READER_H
#define TRACED_STORE_TRACEFILE_DETAILS_READER_H

#include "store/db/db.h"
#include "store/tracefile/details.h"

typedef struct DetailsReader DetailsReader;

// Borrows the connection.
DetailsReader *details_reader_create(sqlite3 *db, Error *error);

// In the functions below, id 0 has no args and no times. The texts that they give stay valid until
// the reader has been asked about two other records.

// Replaces the contents of `out` with the record's compact, strict, padded JSON, if it has any.
bool details_json(DetailsReader *reader, int64_t id, Buffer *out, Error *error);

typedef enum {
  ARGS_NONE,
  ARGS_SPLIT,  // an object with distinct keys that have no escapes, stored member by member
  ARGS_WHOLE,  // any JSON, which has to be read whole
} ArgsForm;

typedef struct {
  ArgsForm form;
  uint32_t member_count;  // 0 unless split
} ArgsOutline;

bool details_outline(DetailsReader *reader, int64_t id, ArgsOutline *outline, Error *error);

// Leaves `times->json` empty.
bool details_times(DetailsReader *reader, int64_t id, Details *times, Error *error);

typedef enum {
  MEMBER_ABSENT,
  MEMBER_INTEGER,  // spelled as printf would; an integer may also come as MEMBER_JSON
  MEMBER_JSON,
  MEMBER_UNKNOWN,  // the record is ARGS_WHOLE
} MemberKind;

// A top-level member of a record's args.
typedef struct {
  MemberKind kind;
  uint32_t position;  // among the record's members, from 0
  Text name;          // without quotes
  int64_t integer;
  Text json;  // strict and compact; the functions of input/json may scan it
} ArgsMember;

// The name of a top-level member, and where it was last found. Start with (ArgsKey){.name = name},
// keep it between calls, and use it with one reader. It borrows the name.
typedef struct {
  Text name;
  uint64_t chunk_serial;
  uint32_t column;
} ArgsKey;

bool details_member(DetailsReader *reader, int64_t id, ArgsKey *key, ArgsMember *member,
                    Error *error);

// Gives MEMBER_ABSENT beyond the last member.
bool details_member_at(DetailsReader *reader, int64_t id, uint32_t position, ArgsMember *member,
                       Error *error);

// Returns 0 if there are no records, and on failure.
int64_t details_last_id(DetailsReader *reader, Error *error);

// Decodes every column of every chunk.
bool details_verify(DetailsReader *reader, Error *error);

// Frees the cached records, and the texts given so far. A scan that will not come back to them
// calls this, so that their memory is reused.
void details_reader_clear(DetailsReader *reader);

// Accepts NULL.
void details_reader_destroy(DetailsReader *reader);

#endif
