// Parses a Firefox profile's `meta`. It owns nothing.
#ifndef TRACED_FORMATS_FIREFOX_META_H
#define TRACED_FORMATS_FIREFOX_META_H

#include "formats/firefox/parser.h"

// For a nested profile (`process` > 0), only the start time and the marker schemas are used.
void firefox_parse_meta(FirefoxParser *parser, size_t process);

#endif
