#include "store/db/db_budget.h"

#include <pthread.h>
#include <sqlite3.h>

#include "base/budget.h"

static void *resize_memory(void *memory, int size) { return budget_realloc(memory, (size_t)size); }
static void *take_memory(int size) { return resize_memory(NULL, size); }
static int size_of_memory(void *memory) { return (int)budget_size_of(memory); }
static int round_up(int size) { return (size + 7) & ~7; }
static void stop_allocator(void *unused) { (void)unused; }

static int start_allocator(void *unused) {
  (void)unused;
  return SQLITE_OK;
}

// Runs before main, because SQLite accepts an allocator only before its first use.
__attribute__((constructor)) static void install_allocator(void) {
  static const sqlite3_mem_methods METHODS = {take_memory,    budget_free, resize_memory,
                                              size_of_memory, round_up,    start_allocator,
                                              stop_allocator, NULL};
  sqlite3_config(SQLITE_CONFIG_MALLOC, &METHODS);
  // Memory statistics would make all threads take one lock for every allocation.
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

// Counts the size of an open file. It is stored after the system VFS's struct for that file, and
// wraps its methods.
typedef struct {
  sqlite3_io_methods methods;
  const sqlite3_io_methods *system;
  int64_t size;  // bytes charged to the budget
} Meter;

static sqlite3_vfs *system_vfs;

static Meter *meter_of(sqlite3_file *file) {
  return (Meter *)(void *)((char *)file + round_up(system_vfs->szOsFile));
}

// Returns false if the budget does not allow the file to grow to `size`.
static bool charge(Meter *meter, int64_t size) {
  int64_t growth = size - meter->size;
  meter->size = size;
  if (growth > 0) return budget_take_disk(growth, &(Error){0});
  budget_return_disk(-growth);
  return true;
}

static int write_file(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
  Meter *meter = meter_of(file);
  if (offset + size > meter->size && !charge(meter, offset + size)) return SQLITE_FULL;
  // The time limit is checked here too, because a large sort is a single step of its statement.
  if (!budget_has_time()) return SQLITE_INTERRUPT;
  return meter->system->xWrite(file, bytes, size, offset);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size) {
  Meter *meter = meter_of(file);
  return charge(meter, size) ? meter->system->xTruncate(file, size) : SQLITE_FULL;
}

static int close_file(sqlite3_file *file) {
  Meter *meter = meter_of(file);
  charge(meter, 0);
  return meter->system->xClose(file);
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *granted) {
  // With version 3 of the methods, the sorter would grow its files by mapping them, without a write
  // that could be counted.
  enum { WITHOUT_MAPPING = 2 };
  (void)vfs;
  int result = system_vfs->xOpen(system_vfs, name, file, flags, granted);
  if (result != SQLITE_OK || !(flags & SQLITE_OPEN_READWRITE) || !budget_current()) return result;
  Meter *meter = meter_of(file);
  *meter = (Meter){*file->pMethods, file->pMethods, 0};
  if (meter->methods.iVersion > WITHOUT_MAPPING) meter->methods.iVersion = WITHOUT_MAPPING;
  meter->methods.xWrite = write_file;
  meter->methods.xTruncate = truncate_file;
  meter->methods.xClose = close_file;
  file->pMethods = &meter->methods;
  return SQLITE_OK;
}

const char *db_budget_vfs(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static sqlite3_vfs vfs;
  pthread_mutex_lock(&lock);
  if (!system_vfs && (system_vfs = sqlite3_vfs_find(NULL))) {
    vfs = *system_vfs;
    vfs.zName = "budget";
    vfs.szOsFile = round_up(vfs.szOsFile) + (int)sizeof(Meter);
    vfs.xOpen = open_file;
    sqlite3_vfs_register(&vfs, false);
  }
  pthread_mutex_unlock(&lock);
  return vfs.zName;
}
