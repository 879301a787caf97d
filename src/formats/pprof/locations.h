// The frames that each location of a pprof file stands for. A PprofLocations starts zeroed but for
// `file`, which it borrows. The owner calls pprof_locations_free.
#ifndef TRACED_FORMATS_PPROF_LOCATIONS_H
#define TRACED_FORMATS_PPROF_LOCATIONS_H

#include "formats/pprof/file.h"

// Rows of one type, found by the ids that the file gives them, which may be any.
typedef struct {
  Interner ids;  // uint64_t
  Buffer rows;   // in the same order
} PprofTable;

typedef struct {
  PprofFile *file;
  PprofTable mappings;
  PprofTable functions;
  PprofTable locations;
  Buffer frames;  // FrameId: those of each location in turn, leaf first
  Buffer stack;   // FrameId
  Buffer name;
} PprofLocations;

bool pprof_locations_read(PprofLocations *locations);

// The stack of a packed list of location ids, leaf first. 0 if there are none, and on failure.
StackId pprof_locations_stack(PprofLocations *locations, Text ids);

void pprof_locations_free(PprofLocations *locations);

#endif
