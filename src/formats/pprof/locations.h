// Resolves the locations of a pprof file to frames, and lists of locations to stacks.
// Zero a PprofLocations and set `file`, which it borrows. The owner calls pprof_locations_free.
#ifndef TRACED_FORMATS_PPROF_LOCATIONS_H
#define TRACED_FORMATS_PPROF_LOCATIONS_H

#include "formats/pprof/drop_frames.h"

// A map from the file's ids, which may be sparse, to rows of one type.
typedef struct {
  Interner ids;          // uint64_t
  Buffer rows;           // in the order of `ids`
  uint32_t dense_count;  // how many of the first rows have the ids 1, 2, 3 and so on, as is usual
} PprofTable;

typedef struct {
  PprofFile *file;
  PprofDropFrames drop_frames;
  PprofTable mappings;
  PprofTable functions;
  PprofTable locations;
  Buffer frames;  // FrameId: each location's frames in turn, leaf first
  Buffer stack;   // FrameId
  Buffer name;
  Buffer demangled;
  bool has_files_or_lines;
  bool has_located_names;  // such as "hot (job.py:7)"
} PprofLocations;

bool pprof_locations_read(PprofLocations *locations);

// Returns the stack for a packed list of location ids, leaf first, without the frames that the
// profile drops. Returns 0 if the list is empty, and on failure.
StackId pprof_locations_stack(PprofLocations *locations, Text ids);

void pprof_locations_free(PprofLocations *locations);

#endif
