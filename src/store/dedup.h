// Lets identical uploads share their files. They are hard links, so the file system counts who
// still needs them; where it has none, each upload keeps its own. Nothing here owns memory.
#ifndef TRACED_STORE_DEDUP_H
#define TRACED_STORE_DEDUP_H

#include "store/store.h"

// Replaces the entry's upload by an earlier one's, if that still has the same bytes.
void dedup_upload(Store *store, const Entry *entry);

// Makes `output` a name for the trace of an identical upload with the entry's fingerprint, and sets
// the entry's source_name. False if there is no such trace that is sound.
bool dedup_trace(Store *store, Entry *entry, const char *output);

#endif
