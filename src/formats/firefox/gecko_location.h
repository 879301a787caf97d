// Parses the location of a Gecko frame. Gecko has no function table: one string holds the frame's
// name, library, file and line. Nothing here allocates.
#ifndef TRACED_FORMATS_FIREFOX_GECKO_LOCATION_H
#define TRACED_FORMATS_FIREFOX_GECKO_LOCATION_H

#include "builder/dictionary.h"

// The frame points into `location`. A location in none of these forms is used whole as the name.
//
//     name (in library)
//     name (in library) + 12
//     name (in library) (file:line)
//     name (url:line:column)[source]    the column and source are optional
//     url:line:column[source]           the code outside any function
Frame gecko_location_frame(Text location);

// Returns true and sets `address` if the location is a bare address, such as 0x7f3a10.
bool gecko_location_address(Text location, uint64_t *address);

#endif
