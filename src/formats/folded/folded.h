// Reads folded stacks, the input format of flame graph tools. Each line lists frames from the root,
// joined by semicolons, and ends in a count:
//
//     main;load;parse 12
//
// Fractional counts, the two counts of difffolded.pl, and Austin's comments and metrics are read
// too. The format has no times, threads or units.
//
// There is no specification. The opening comments of flamegraph.pl and difffolded.pl, in
// github.com/brendangregg/FlameGraph, describe the format.
//
// folded.c is the reader, and keeps nothing after it returns. recognise.c tells the format from
// other text.
#ifndef TRACED_FORMATS_FOLDED_FOLDED_H
#define TRACED_FORMATS_FOLDED_FOLDED_H

#include "formats/reader.h"

bool folded_recognise(const Head *head);

// Whether what passes for folded stacks may be a list of constants, or minified code.
bool folded_may_be_code(const Head *head);

bool folded_read(const Reading *reading);

#endif
