// Parses the payload (`data`) of a Firefox marker. A FirefoxPayload points into the JSON that it
// was parsed from, and owns nothing.
#ifndef TRACED_FORMATS_FIREFOX_PAYLOAD_H
#define TRACED_FORMATS_FIREFOX_PAYLOAD_H

#include "formats/firefox/stacks.h"

// Each Text is a member's JSON, or NO_TEXT.
typedef struct {
  Text json;  // the whole payload, if it is an object
  Text type;
  int32_t stack;  // the row of the stack that caused the marker, or NO_INDEX

  // Only in old versions, whose markers have no phase column.
  Text interval;
  Text start_time;
  Text end_time;

  // Only in Gecko's allocation markers.
  Text size;
  Text address;
  Text tid;
} FirefoxPayload;

FirefoxPayload firefox_payload(Text json);

// Returns the payload's JSON with its string indices replaced by the strings. The result may point
// into `out`. The caller checks `out` and `scratch` for a failed allocation.
Text firefox_payload_args(const FirefoxPayload *payload, const FirefoxStacks *stacks, Buffer *out,
                          Buffer *scratch);

#endif
