// The payload of a Firefox marker. A FirefoxPayload points into the JSON that it was made from.
#ifndef TRACED_FORMATS_FIREFOX_PAYLOAD_H
#define TRACED_FORMATS_FIREFOX_PAYLOAD_H

#include "formats/firefox/stacks.h"

// Each Text is a member's JSON, or NO_TEXT.
typedef struct {
  Text json;  // all of it, if it is an object
  Text type;
  int32_t stack;  // the row of the stack that caused the marker, or NO_INDEX

  // Before markers had phases.
  Text interval;
  Text start_time;
  Text end_time;

  // Of Gecko's allocations.
  Text size;
  Text address;
  Text tid;
} FirefoxPayload;

FirefoxPayload firefox_payload(Text json);

// The payload with its string indices replaced by their strings. It may lie in `out`, which the
// caller checks for failure, as it does `scratch`.
Text firefox_payload_args(const FirefoxPayload *payload, const FirefoxStacks *stacks, Buffer *out,
                          Buffer *scratch);

#endif
