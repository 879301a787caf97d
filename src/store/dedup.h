// Lets identical uploads share their files through hard links, so the file system does the
// reference counting. On a file system without hard links, each upload keeps its own files. Nothing
// here owns memory.
#ifndef TRACED_STORE_DEDUP_H
#define TRACED_STORE_DEDUP_H

#include "store/store.h"

// Replaces the entry's upload with a link to an identical upload, if that one is still intact.
void dedup_upload(Store *store, const Entry *entry);

typedef bool (*IsCurrent)(const Entry *earlier, const Entry *wanted);

// Looks for an identical upload whose trace file is intact and passes `is_current`. If there is
// one, links that file to `output`, sets the entry's source_name and fingerprint, and returns true.
bool dedup_trace(Store *store, Entry *entry, IsCurrent is_current, const char *output);

#endif
