// Shortens the names of one column of a table, so that each stays recognisable and, as far as the
// width allows, distinct from the others:
//
//     void at::native::elementwise_kernel<128, at::native::AddFunctor<float> >(int, float*)
//     elementwise_kernel<128, AddFun…    alone
//     elementwise_ker…float> >(…)        beside the same kernel for `double`
//
// Nothing here owns memory.
#ifndef TRACED_EXPORT_SHORT_NAMES_H
#define TRACED_EXPORT_SHORT_NAMES_H

#include "base/buffer.h"

enum { MIN_NAME_WIDTH = 8 };

// Replaces each name that is wider than `width` by a shorter one in `storage`, which must be empty,
// and which the caller frees. Names must be free of control characters, and `width` at least
// MIN_NAME_WIDTH. Returns false if memory runs out.
bool shorten_names(Text *names, size_t count, size_t width, Buffer *storage);

#endif
