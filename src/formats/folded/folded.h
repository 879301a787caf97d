// Reads folded stacks, the input format of flame graph tools. Each line lists frames from the root,
// joined by semicolons, and ends in a count:
//
//     main;load;parse 12
//
// Fractional counts and the two counts of difffolded.pl are read too. The format has no times,
// threads or units.
//
// There is no specification. The opening comments of flamegraph.pl and difffolded.pl, in
// github.com/brendangregg/FlameGraph, describe the format.
//
// folded.c is the whole reader, and the smallest one. It keeps nothing after it returns.
#ifndef TRACED_FORMATS_FOLDED_FOLDED_H
#define TRACED_FORMATS_FOLDED_FOLDED_H

#include "formats/reader.h"

bool folded_recognise(const Head *head);
bool folded_read(const Reading *reading);

#endif
