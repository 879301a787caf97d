// The state of the recorded machine at one moment: the names of its threads, and what its processes
// and its kernel have mapped. Records change it, and must come in the order of time. It borrows the
// arguments of machine_open, and the owner calls machine_close.
#ifndef TRACED_FORMATS_PERF_DATA_MACHINE_H
#define TRACED_FORMATS_PERF_DATA_MACHINE_H

#include "formats/perf_data/address_space.h"
#include "formats/perf_data/modules.h"

typedef struct {
  const Reading *reading;
  Modules modules;
  Interner task_ids;  // a pid and a tid
  Buffer tasks;       // Task, by id in `task_ids`
  AddressSpace kernel;
  uint32_t kernel_module;  // has the kernel's addresses that no region of `kernel` has
  uint64_t last_version;   // of any address space
  Buffer scratch;
} Machine;

Machine machine_open(const Reading *reading, const PerfHeader *header);

// Takes any record but a sample. Returns false if it is too short for its type.
bool machine_apply(Machine *machine, Record record);

// Returns the trace's thread, and gives it and its process their current names. 0 on failure.
ThreadId machine_thread(Machine *machine, int32_t pid, int32_t tid);

// The space is empty if the process is unknown. It is valid until the machine next changes.
const AddressSpace *machine_space(const Machine *machine, int32_t pid);

void machine_close(Machine *machine);

#endif
