// A fake trace writer. Creating and opening an SQLite file costs many times more than a reader and
// the builder spend on a small input. A builder whose path is DRY_PATH uses the fake, which checks
// each row and keeps only a hash of all rows. Nothing here owns memory.
#ifndef TRACED_FUZZ_DRY_WRITER_H
#define TRACED_FUZZ_DRY_WRITER_H

#include <stdint.h>

#define DRY_PATH ""

// Returns the hash of everything that the latest dry writer received, in order.
uint64_t dry_writer_hash(void);

#endif
