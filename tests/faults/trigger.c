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

enum { MAX_STACK_DEPTH = 64, PLACE_DEPTH = 10, PLACE_WORDS = 1 << 14 };

// The innermost calls of the program itself, as offsets in its file, and then zeros.
typedef struct {
  uint32_t calls[PLACE_DEPTH];
} Place;

// The file's contents.
typedef struct {
  _Atomic uint32_t kinds;  // which calls count; the test sets this last
  uint32_t turn;           // which of them goes wrong, from 1; 0 only counts
  uint32_t error;          // its errno, or 0 to kill the process
  uint32_t lasts;          // whether all later calls fail too
  uint32_t by_place;       // whether only the first call from each place counts
  _Atomic uint32_t count;
  Place struck;
  _Atomic uint32_t seen[PLACE_WORDS];  // a bit for the hash of each place
} Orders;

static Orders *orders;
static uintptr_t program_start;
static uintptr_t program_size;

static int note_program(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size, (void)context;
  program_start = object->dlpi_addr;
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD) program_size = segment->p_vaddr + segment->p_memsz;
  }
  return 1;  // the program comes first
}

// This runs after the constructors of the program's libraries, so those are spared.
__attribute__((constructor)) static void map_orders(void) {
  const char *path = getenv("TRACED_FAULTS");
  if (!path) return;
  dl_iterate_phdr(note_program, NULL);
  backtrace(&(void *){NULL}, 1);  // its first call allocates
  int fd = open(path, O_RDWR | O_CLOEXEC);
  void *mapped = mmap(NULL, sizeof *orders, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (mapped == MAP_FAILED) abort();
  close(fd);
  orders = mapped;
}

// A sanitizer's check for leaks is no part of the program.
__attribute__((destructor)) static void stand_down(void) {
  if (orders) orders->kinds = 0;
}

static Place current_place(void) {
  void *stack[MAX_STACK_DEPTH];
  int depth = backtrace(stack, MAX_STACK_DEPTH);
  Place place = {0};
  for (int i = 0, found = 0; i < depth && found < PLACE_DEPTH; i++) {
    uintptr_t offset = (uintptr_t)stack[i] - 1 - program_start;  // of the call, not of what follows
    if (offset < program_size) place.calls[found++] = (uint32_t)offset;
  }
  return place;
}

static bool is_first_visit(Place place) {
  uint64_t hash = 0;
  for (size_t i = 0; i < PLACE_DEPTH; i++) hash = (hash + place.calls[i]) * 0x9E3779B97F4A7C15U;
  uint32_t index = (uint32_t)(hash >> 40);
  uint32_t bit = 1U << index % 32;
  return !(atomic_fetch_or(&orders->seen[index / 32 % PLACE_WORDS], bit) & bit);
}

bool trigger_watches(unsigned kinds) { return orders && (orders->kinds & kinds); }

bool trigger_fails(unsigned kinds) {
  if (!trigger_watches(kinds)) return false;
  bool is_lasting = orders->lasts && orders->turn && orders->count >= orders->turn;
  if (!is_lasting) {
    if (orders->by_place && !is_first_visit(current_place())) return false;
    if (++orders->count != orders->turn) return false;
    orders->struck = current_place();
    if (!orders->error) raise(SIGKILL);
  }
  errno = (int)orders->error;
  return true;
}
