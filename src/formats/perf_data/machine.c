#include "formats/perf_data/machine.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/escape.h"

typedef struct {
  char text[16];
} TaskName;

// A thread. The main thread, whose tid is the pid, also stands for its process.
typedef struct {
  TaskName name;  // empty if unknown
  bool is_alive;
  ThreadId thread;  // 0 until it has a sample under its current name
  uint32_t live_threads;
  AddressSpace space;
} Task;

Machine machine_open(const Reading *reading, const PerfHeader *header) {
  Machine machine = {reading, .modules = {.reading = reading, .header = header}};
  machine.modules.kernel_build_id = header->kernel_build_id;
  ModuleName kernel = {MODULE_KERNEL, KERNEL_PATH, .build_id = machine.modules.kernel_build_id};
  machine.kernel_module = modules_add(&machine.modules, &kernel);
  return machine;
}

// A pointer to a task is valid until the next is added.
static Task *find_task(const Machine *machine, int32_t pid, int32_t tid) {
  const int32_t key[] = {pid, tid};
  uint32_t id = interner_find(&machine->task_ids, KEY_OF(key));
  return id && id <= BUFFER_COUNT(Task, &machine->tasks)
             ? BUFFER_ITEMS(Task, &machine->tasks) + (id - 1)
             : NULL;
}

// Finds or adds a task, and that of its process. Returns NULL on failure.
static Task *add_task(Machine *machine, int32_t pid, int32_t tid) {
  Error *error = machine->reading->error;
  const int32_t keys[][2] = {{pid, pid}, {pid, tid}};
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    uint32_t id = interner_add(&machine->task_ids, KEY_OF(keys[i]), error);
    buffer_zero_extend(&machine->tasks, id * sizeof(Task));
    if (!id || !buffer_check(&machine->tasks, error)) return NULL;
  }
  return find_task(machine, pid, tid);
}

// A process's mappings go with its last thread, so that memory does not grow with processes.
static void set_alive(Machine *machine, int32_t pid, Task *task, bool is_alive) {
  if (task->is_alive == is_alive) return;
  task->is_alive = is_alive;
  Task *process = find_task(machine, pid, pid);
  process->live_threads += is_alive ? 1 : -1U;
  if (!process->live_threads) address_space_free(&process->space);
}

static void rename_task(Machine *machine, Record record, Fields *fields) {
  int32_t pid = (int32_t)take_u32(fields);
  int32_t tid = (int32_t)take_u32(fields);
  Text name = take_c_string(fields);
  Task *task = fields->is_short ? NULL : add_task(machine, pid, tid);
  if (!task) return;
  snprintf(task->name.text, sizeof task->name.text, "%.*s", (int)name.size, name.data);
  task->thread = 0;
  set_alive(machine, pid, task, true);
  if (record_misc(record) & PERF_RECORD_MISC_COMM_EXEC)
    address_space_free(&find_task(machine, pid, pid)->space);
}

static void fork_or_exit(Machine *machine, Record record, Fields *fields) {
  int32_t pid = (int32_t)take_u32(fields);
  int32_t parent_pid = (int32_t)take_u32(fields);
  int32_t tid = (int32_t)take_u32(fields);
  int32_t parent_tid = (int32_t)take_u32(fields);
  Task *task = fields->is_short ? NULL : add_task(machine, pid, tid);
  if (!task) return;
  bool is_fork = record_type(record) == PERF_RECORD_FORK;
  set_alive(machine, pid, task, is_fork);
  if (!is_fork) return;
  const Task *parent = find_task(machine, parent_pid, parent_tid);
  task->name = parent ? parent->name : (TaskName){0};
  task->thread = 0;
  // With this flag, perf tells of a process that was running already. Its own mappings follow.
  bool inherits = !(record_misc(record) & PERF_RECORD_MISC_FORK_EXEC);
  if (pid == tid && pid != parent_pid && inherits)
    address_space_copy(&task->space, machine_space(machine, parent_pid), machine->reading->error);
}

// Memory that no file backs. Code in it comes from a JIT.
static bool is_anonymous(const char *path) {
  static const char *const PATTERNS[] = {"//anon",   "/dev/zero*", "/anon_hugepage*", "/SYSV*",
                                         "/memfd:*", "\\[anon*",   "\\[heap]",        "\\[stack*"};
  for (size_t i = 0; i < COUNT_OF(PATTERNS); i++) {
    if (fnmatch(PATTERNS[i], path, 0) == 0) return true;
  }
  return false;
}

static void map(Machine *machine, AddressSpace *space, Region region, const ModuleName *name) {
  if (name->kind != MODULE_FILE) region.offset = region.start;
  region.module = modules_add(&machine->modules, name);
  if (!region.module || region.start >= region.end) return;
  address_space_map(space, region, machine->reading->error);
  space->version = ++machine->last_version;
}

// The kernel itself has a path such as "[kernel.kallsyms]_text", and that symbol's address in place
// of an offset.
static void map_in_kernel(Machine *machine, Region region, ModuleName name) {
  Modules *modules = &machine->modules;
  name.kind = MODULE_KERNEL_MODULE;
  if (text_starts_with(name.path, KERNEL_PATH)) {
    snprintf(modules->landmark, sizeof modules->landmark, "%s", name.path.data + KERNEL_PATH.size);
    modules->landmark_address = region.offset;
    if (name.build_id.text[0]) modules->kernel_build_id = name.build_id;
    name = (ModuleName){MODULE_KERNEL, KERNEL_PATH, .build_id = modules->kernel_build_id};
    machine->kernel_module = modules_add(modules, &name);
  } else {
    map(machine, &machine->kernel, region, &name);
  }
}

static void map_in_process(Machine *machine, Region region, ModuleName name) {
  char jit_map[32];
  if (is_anonymous(name.path.data)) {
    snprintf(jit_map, sizeof jit_map, "/tmp/perf-%d.map", name.pid);
    name = (ModuleName){MODULE_JIT, text_of(jit_map), .pid = name.pid};
  }
  Task *process = add_task(machine, name.pid, name.pid);
  if (process) map(machine, &process->space, region, &name);
}

static void add_mapping(Machine *machine, Record record, Fields *fields) {
  ModuleName name = {MODULE_FILE, .pid = (int32_t)take_u32(fields)};
  take_u32(fields);  // the thread
  Region region = {.start = take_u64(fields)};
  region.end = region.start + min_size(take_u64(fields), UINT64_MAX - region.start);
  region.offset = take_u64(fields);
  if (record_type(record) == PERF_RECORD_MMAP2) {
    // The inode or a build id, and then the protection and flags.
    Text identity = take_words(fields, 4);
    if (identity.size && record_misc(record) & PERF_RECORD_MISC_MMAP_BUILD_ID)
      name.build_id =
          recorded_build_id(identity.data + sizeof(uint32_t), (uint8_t)identity.data[0]);
  }
  name.path = take_c_string(fields);
  fields->is_short |= !name.path.size;
  if (fields->is_short) return;
  if (record_cpu_mode(record) == PERF_RECORD_MISC_KERNEL) {
    map_in_kernel(machine, region, name);
  } else if (record_cpu_mode(record) < PERF_RECORD_MISC_HYPERVISOR) {
    map_in_process(machine, region, name);
  }
}

static void add_kernel_symbol(Machine *machine, Fields *fields) {
  Region region = {.start = take_u64(fields)};
  region.end = region.start + take_u32(fields);
  uint32_t flags = take_u32(fields) >> 16;
  ModuleName name = {MODULE_NAMED_CODE, .path = take_c_string(fields)};
  if (name.path.size && !(flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
    map(machine, &machine->kernel, region, &name);
}

bool machine_apply(Machine *machine, Record record) {
  Fields fields = record_fields(record);
  uint32_t type = record_type(record);
  if (type == PERF_RECORD_COMM) {
    rename_task(machine, record, &fields);
  } else if (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT) {
    fork_or_exit(machine, record, &fields);
  } else if (type == PERF_RECORD_KSYMBOL) {
    add_kernel_symbol(machine, &fields);
  } else {
    add_mapping(machine, record, &fields);
  }
  return !fields.is_short;
}

// The kernel cuts a name at 15 bytes, even within a character.
static Text name_of(Machine *machine, const Task *task, int32_t tid) {
  Buffer *name = &machine->scratch;
  name->size = 0;
  if (task->name.text[0]) {
    escape_invalid_utf8(name, text_of(task->name.text));
  } else if (tid) {
    buffer_printf(name, ":%d", tid);
  } else {
    buffer_add(name, TEXT("swapper"));
  }
  buffer_check(name, machine->reading->error);
  return buffer_text(name);
}

ThreadId machine_thread(Machine *machine, int32_t pid, int32_t tid) {
  Task *task = find_task(machine, pid, tid);
  if (task && task->thread) return task->thread;
  task = add_task(machine, pid, tid);
  if (!task) return 0;
  Builder *builder = machine->reading->builder;
  Error *error = machine->reading->error;
  task->thread = builder_thread(builder, integer_value(pid), integer_value(tid),
                                name_of(machine, task, tid), error);
  const Task *main_task = find_task(machine, pid, pid);
  if (task->thread && (task == main_task || main_task->name.text[0])) {
    Topology *topology = builder_topology(builder);
    topology_process_at(topology, topology_thread_at(topology, task->thread)->process)->name =
        dictionary_string(builder_dictionary(builder), name_of(machine, main_task, pid), error);
  }
  return task->thread;
}

const AddressSpace *machine_space(const Machine *machine, int32_t pid) {
  static const AddressSpace EMPTY;
  const Task *process = find_task(machine, pid, pid);
  return process ? &process->space : &EMPTY;
}

void machine_close(Machine *machine) {
  for (size_t i = 0; i < BUFFER_COUNT(Task, &machine->tasks); i++) {
    address_space_free(&BUFFER_ITEMS(Task, &machine->tasks)[i].space);
  }
  address_space_free(&machine->kernel);
  modules_free(&machine->modules);
  interner_free(&machine->task_ids);
  BUFFERS_FREE(&machine->tasks, &machine->scratch);
}
