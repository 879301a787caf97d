// Vernier, a profiler for Ruby, writes the processed format with meanings of its own:
// - `meta.interval` is always 1, whatever it sampled at.
// - A row is a run of equal samples. Its weight is their number, and its time is that of the first.
// - The weights of `jsAllocations` count objects, not bytes.
// They are defined by lib/vernier/output/firefox.rb in github.com/jhawthorn/vernier. These
// functions borrow everything, and report failures in the Reading's Error.
#ifndef TRACED_FORMATS_FIREFOX_VERNIER_H
#define TRACED_FORMATS_FIREFOX_VERNIER_H

#include "formats/firefox/events.h"

// Returns the sampling interval that the rows' times and weights show. If they show none, returns
// Vernier's default with a warning.
int64_t vernier_find_interval(const Reading *reading, const FirefoxProfile *profile);

// Replaces firefox_add_samples and firefox_add_allocations.
void vernier_add_thread(const FirefoxContext *context, int64_t interval);

#endif
