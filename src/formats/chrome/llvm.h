// LLVM's time profiler, which clang and lld use for -ftime-trace and --time-trace, ends a trace
// with a slice for each kind of work that holds its sum, such as "Total Frontend". These get a
// category of their own, by which analyses leave them out of `duration`. Nothing here owns memory.
#ifndef TRACED_FORMATS_CHROME_LLVM_H
#define TRACED_FORMATS_CHROME_LLVM_H

#include "builder/builder.h"
#include "input/json/scan.h"

#define LLVM_TOTAL_CATEGORY TEXT("llvm_total")

// A total is recognised by its args, not by its timestamp, because scripts that join the traces of
// a build shift the timestamps.
static inline bool llvm_is_total(const Event *event) {
  Text args = event->details.json;
  return args.size && text_starts_with(event->name, TEXT("Total ")) &&
         json_member(args, TEXT("count")).data && json_member(args, TEXT("avg ms")).data;
}

#endif
