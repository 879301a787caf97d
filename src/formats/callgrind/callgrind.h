// Reads the callgrind format, which Valgrind's callgrind and cachegrind, Xdebug and others write:
// costs for each source line and each call, without stacks. All parts of a file are added up.
// Addresses and jumps are not kept.
//
// The format is specified by "Callgrind Format Specification" in Valgrind's manual.
//
// callgrind.c reads the body, with names.c and cost_line.h, and header.c the lines around it.
// costs.h adds up the costs, and totals.c derives the inclusive ones and stores both.
// callgrind_read frees all that it allocates.
#ifndef TRACED_FORMATS_CALLGRIND_CALLGRIND_H
#define TRACED_FORMATS_CALLGRIND_CALLGRIND_H

#include "formats/reader.h"

bool callgrind_recognise(const Head *head);
bool callgrind_read(const Reading *reading);

#endif
