// Loads the columns that other tables index into, so that they can be accessed at random.
// Both list types start zeroed, and their owner frees them. Loading replaces the previous contents.
#ifndef TRACED_FORMATS_FIREFOX_LISTS_H
#define TRACED_FORMATS_FIREFOX_LISTS_H

#include "formats/firefox/profile.h"
#include "store/tracefile/frame.h"

typedef struct {
  Buffer bytes;
  Buffer ends;  // size_t: where each string ends in `bytes`
} StringList;

typedef struct {
  StringList names;
  StringList paths;
  StringList code_ids;
  Buffer ranges;  // address ranges, sorted by start
} LibraryList;

void string_list_load(StringList *list, const Column *column, Error *error);

// Returns NO_TEXT if `index` is out of range.
Text string_list_at(const StringList *list, int64_t index);

void string_list_free(StringList *list);

void library_list_load(LibraryList *list, const FirefoxLibraries *libraries, Error *error);

// Returns the name of the library that is mapped at `address`, or NO_TEXT.
Text library_list_find(const LibraryList *list, uint64_t address);

// Returns a mapping without a file if `index` is out of range.
Mapping library_list_mapping(const LibraryList *list, int64_t index);

void library_list_free(LibraryList *list);

#endif
