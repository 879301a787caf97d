#include "trigger.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_STACK_DEPTH = 64, CALL_SITE_DEPTH = 10, SEEN_WORDS = 1 << 14 };

// The innermost return addresses within the program, as offsets in its file, padded with zeros.
typedef struct {
  uint32_t calls[CALL_SITE_DEPTH];
} CallSite;

// The layout of the file that is shared with the test.
typedef struct {
  _Atomic uint32_t kinds;  // which calls count; the test sets this last
  uint32_t nth;            // which counted call fails, from 1; 0 only counts
  uint32_t error;          // its errno, or 0 to raise `signal`
  uint32_t signal;         // or 0 to overflow the stack
  uint32_t persists;       // whether all later calls fail too
  uint32_t by_call_site;   // whether only the first call from each call site counts
  _Atomic uint32_t count;
  CallSite failed_at;
  _Atomic uint32_t seen[SEEN_WORDS];  // a bitmap, indexed by the hash of a call site
} FaultPlan;

static FaultPlan *plan;
static uintptr_t program_start;
static uintptr_t program_size;

static int find_program_range(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size, (void)context;
  program_start = object->dlpi_addr;
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD) program_size = segment->p_vaddr + segment->p_memsz;
  }
  return 1;  // stop, since the first object is the program
}

// This runs after the constructors of the program's libraries, so their calls never fail.
__attribute__((constructor)) static void map_plan(void) {
  const char *path = getenv("TRACED_FAULTS");
  if (!path) return;
  dl_iterate_phdr(find_program_range, NULL);
  backtrace(&(void *){NULL}, 1);  // its first call allocates
  int fd = open(path, O_RDWR | O_CLOEXEC);
  void *mapped = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (mapped == MAP_FAILED) abort();
  close(fd);
  plan = mapped;
}

// Disarms at exit, so that a sanitizer's leak check is not disturbed.
__attribute__((destructor)) static void disarm(void) {
  if (plan) plan->kinds = 0;
}

static CallSite current_call_site(void) {
  void *stack[MAX_STACK_DEPTH];
  int depth = backtrace(stack, MAX_STACK_DEPTH);
  CallSite site = {0};
  for (int i = 0, found = 0; i < depth && found < CALL_SITE_DEPTH; i++) {
    uintptr_t offset = (uintptr_t)stack[i] - 1 - program_start;  // - 1 points into the call itself
    if (offset < program_size) site.calls[found++] = (uint32_t)offset;
  }
  return site;
}

static bool is_first_visit(CallSite site) {
  uint64_t hash = 0;
  for (size_t i = 0; i < CALL_SITE_DEPTH; i++) hash = (hash + site.calls[i]) * 0x9E3779B97F4A7C15U;
  uint32_t index = (uint32_t)(hash >> 40);
  uint32_t bit = 1U << index % 32;
  return !(atomic_fetch_or(&plan->seen[index / 32 % SEEN_WORDS], bit) & bit);
}

static void overflow_stack(void) {
  for (;;) *(volatile char *)__builtin_alloca(1024) = 0;
}

bool trigger_watches(unsigned kinds) { return plan && (plan->kinds & kinds); }

bool trigger_fails(unsigned kinds) {
  if (!trigger_watches(kinds)) return false;
  bool is_persisting = plan->persists && plan->nth && plan->count >= plan->nth;
  if (!is_persisting) {
    if (plan->by_call_site && !is_first_visit(current_call_site())) return false;
    if (++plan->count != plan->nth) return false;
    plan->failed_at = current_call_site();
    if (!plan->error && !plan->signal) overflow_stack();
    if (!plan->error) raise((int)plan->signal);
  }
  errno = (int)plan->error;
  return true;
}
