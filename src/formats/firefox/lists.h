// Columns of a Firefox profile that other tables point into, loaded for random access.
// Both types start zeroed, and their owner frees them. Loading replaces what they held.
#ifndef TRACED_FORMATS_FIREFOX_LISTS_H
#define TRACED_FORMATS_FIREFOX_LISTS_H

#include "formats/firefox/profile.h"

typedef struct {
  Buffer bytes;
  Buffer ends;  // size_t
} StringList;

typedef struct {
  StringList names;
  Buffer ranges;  // of addresses, in order
} LibraryList;

void string_list_load(StringList *list, const Column *column, Error *error);

// NO_TEXT if there is no such row.
Text string_list_at(const StringList *list, int64_t index);

void string_list_free(StringList *list);

void library_list_load(LibraryList *list, const FirefoxLibraries *libraries, Error *error);

// The name of the library that is mapped there, or NO_TEXT.
Text library_list_find(const LibraryList *list, uint64_t address);

void library_list_free(LibraryList *list);

#endif
