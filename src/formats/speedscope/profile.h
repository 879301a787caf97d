// One profile of a speedscope file, as it waits in a spool for its unit and the file's frames, and
// what it then means to the builder.
#ifndef TRACED_FORMATS_SPEEDSCOPE_PROFILE_H
#define TRACED_FORMATS_SPEEDSCOPE_PROFILE_H

#include "formats/reader.h"

typedef enum {
  UNIT_MISSING,
  UNIT_NONE,
  UNIT_BYTES,
  UNIT_NANOSECONDS,
  UNIT_MICROSECONDS,
  UNIT_MILLISECONDS,
  UNIT_SECONDS,
} SpeedscopeUnit;

enum { END_OF_STACK = -1 };

// An event's word is its frame's index above these bits. A time that is plain digits is spooled as
// its difference from the last such, and any other as text.
enum { EVENT_CLOSES = 1, EVENT_HAS_TEXT = 2, EVENT_FLAG_BITS = 2 };

// Numbers that depend on the unit are spooled as the text that the file has.
typedef struct {
  int64_t offset;
  ThreadId thread;
  SpeedscopeUnit unit;
  SpoolPart start_value;
  SpoolPart end_value;
  SpoolPart events;   // each an event's word, then its time as the word says
  SpoolPart samples;  // frames' indices from the root, then END_OF_STACK
  SpoolPart weights;
} SpeedscopeProfile;

// `frames` holds a FrameId for each index, and is borrowed like the rest.
bool speedscope_add_profile(const Reading *reading, const Spool *spool, const Buffer *frames,
                            const SpeedscopeProfile *profile);

#endif
