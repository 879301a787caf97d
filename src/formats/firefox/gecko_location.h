// Gecko has no table of functions: a frame's location is one string that says all about it.
#ifndef TRACED_FORMATS_FIREFOX_GECKO_LOCATION_H
#define TRACED_FORMATS_FIREFOX_GECKO_LOCATION_H

#include "builder/dictionary.h"

// The frame points into `location`. What has none of these forms is all name.
//
//     name (in library)
//     name (in library) + 12
//     name (in library) (file:line)
//     name (url:line:column)[source]    the column and source are optional
//     url:line:column[source]           the code outside any function
Frame gecko_location_frame(Text location);

// Whether it is a bare address, such as 0x7f3a10.
bool gecko_location_address(Text location, uint64_t *address);

#endif
