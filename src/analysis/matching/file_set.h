// The source files, or the modules, of both sides of a comparison, and which of them are the same.
// It owns copies of their names. A zeroed FileSet is empty, and its owner calls file_set_free.
#ifndef TRACED_ANALYSIS_MATCHING_FILE_SET_H
#define TRACED_ANALYSIS_MATCHING_FILE_SET_H

#include "analysis/request.h"
#include "base/interner.h"

typedef uint32_t FileId;  // from 1; 0 is an unknown file

// A set of sides has the bit 1 << side for each.
enum { ON_NEW = 1 << NEW, ON_BASE = 1 << BASE, ON_BOTH = ON_NEW | ON_BASE };

typedef struct {
  unsigned sides;
  FileId partner;  // the differently named file that it matches on the other side, or 0
} FileEntry;

typedef struct {
  Interner names;
  Buffer items;  // FileEntry, by id from 1
} FileSet;

// Returns 0 for an empty name, and on failure.
FileId file_set_add(FileSet *set, Text name, int side, Error *error);

static inline FileEntry *file_entry(const FileSet *set, FileId id) {
  return BUFFER_ITEMS(FileEntry, &set->items) + (id - 1);
}

static inline FileId file_partner(const FileSet *set, FileId id) {
  return id ? file_entry(set, id)->partner : 0;
}

// Returns one id for both files of a matched pair: that of the file on the side NEW.
static inline FileId file_shown(const FileSet *set, FileId id) {
  FileId partner = file_partner(set, id);
  return partner && file_entry(set, id)->sides == ON_BASE ? partner : id;
}

static inline void file_set_pair(FileSet *set, FileId a, FileId b) {
  file_entry(set, a)->partner = b;
  file_entry(set, b)->partner = a;
}

Text without_directory(Text path);

// Cuts a directory's or module's name where its version starts: "rack-3.0.8" gives "rack".
Text without_version(Text name);

// Counts the candidates for one match on each side.
typedef struct {
  uint32_t counts[2];
  uint32_t last[2];
} CandidateCount;

static inline void count_candidate(CandidateCount *tally, int side, uint32_t candidate) {
  assert(tally);
  tally->counts[side]++;
  tally->last[side] = candidate;
}

static inline bool has_unique_match(const CandidateCount *tally) {
  return tally->counts[NEW] == 1 && tally->counts[BASE] == 1;
}

// Matches modules whose names differ only in a version.
bool match_modules(FileSet *modules, Error *error);

void file_set_free(FileSet *set);

#endif
