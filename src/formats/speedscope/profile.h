// One profile of a speedscope file. Its values are spooled until its unit and the file's frames are
// known, and then replayed to the builder. speedscope_read owns the profiles and the spool.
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

// An event is spooled as a word, (frame index << EVENT_FLAG_BITS) | flags, followed by its time. A
// time of plain digits is spooled as the difference from the previous such time. Any other time is
// spooled as text, and sets EVENT_HAS_TEXT.
enum { EVENT_CLOSES = 1, EVENT_HAS_TEXT = 2, EVENT_FLAG_BITS = 2 };

// The start, end and weights are spooled as the file's text, because their scale depends on the
// unit.
typedef struct {
  int64_t offset;
  ThreadId thread;
  SpeedscopeUnit unit;
  SpoolPart start_value;
  SpoolPart end_value;
  SpoolPart events;   // for each event: its word, then its time
  SpoolPart samples;  // for each sample: frame indices from the root, then END_OF_STACK
  SpoolPart weights;
} SpeedscopeProfile;

// Replays the profile to the builder. `frames` holds a FrameId for each of the file's frame
// indices. All arguments are borrowed.
bool speedscope_add_profile(const Reading *reading, const Spool *spool, const Buffer *frames,
                            const SpeedscopeProfile *profile);

#endif
