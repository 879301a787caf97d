// libFuzzer's entry points. One program holds every target: `run --target=NAME` takes libFuzzer's
// arguments, and `run --list` names the targets. `--thorough`, as the second argument, runs the
// slow checks on every input. scripts/fuzz builds and runs this program.
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"
#include "mutators.h"
#include "targets.h"

typedef struct {
  const char *name;
  Mutator mutate;
  const char *formats;      // for fuzz_reader
  void (*run)(Text input);  // for the others
} Target;

static const Target TARGETS[] = {
    {"chrome", mutate_json, .formats = " chrome "},
    {"speedscope", mutate_json, .formats = " speedscope "},
    {"firefox", mutate_json, .formats = " firefox "},
    {"stackprof", mutate_json, .formats = " stackprof "},
    {"v8", mutate_json, .formats = " cpuprofile heapprofile "},
    {"pprof", mutate_protobuf, .formats = " pprof "},
    {"perfetto", mutate_protobuf, .formats = " perfetto "},
    {"rprof", mutate_number, .formats = " rprof "},
    {"rprofmem", mutate_number, .formats = " rprofmem "},
    {"perf", mutate_number, .formats = " perf "},
    {"perfdata", mutate_number, .formats = " perfdata "},
    {"jfr", mutate_number, .formats = " jfr "},
    {"heaptrack", mutate_number, .formats = " heaptrack "},
    {"folded", mutate_number, .formats = " folded "},
    {"callgrind", mutate_number, .formats = " callgrind "},
    {"pstats", mutate_number, .formats = " pstats "},
    {"file", mutate_number, .run = fuzz_file},
    {"binary", mutate_number, .run = fuzz_binary},
    {"json", mutate_json, .run = fuzz_json},
    {"blocks", mutate_number, .run = fuzz_blocks},
};

static const Target *target;

// libFuzzer leaves arguments that start with two dashes alone.
int LLVMFuzzerInitialize(const int *count, char ***arguments) {
  const char *option = *count > 1 ? (*arguments)[1] : "";
  bool lists = !strcmp(option, "--list");
  for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
    if (lists) puts(TARGETS[i].name);
    if (text_starts_with(text_of(option), TEXT("--target=")) &&
        !strcmp(option + strlen("--target="), TARGETS[i].name)) {
      target = &TARGETS[i];
    }
  }
  if (lists) exit(0);
  if (!target) {
    fputs("The first argument must be --list, or --target= and a name from that list.\n", stderr);
    exit(2);
  }
  is_thorough = *count > 2 && !strcmp((*arguments)[2], "--thorough");
  harness_set_up();
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // Add only the padding that scanners are promised, so that ASan catches a read beyond it.
  char *padded = calloc(1, size + BUFFER_PADDING);
  REQUIRE(padded);
  Text input = {memcpy(padded, data, size), size};
  threads_are_refused = true;
  if (target->run) {
    target->run(input);
  } else {
    fuzz_reader(input, target->formats);
  }
  threads_are_refused = false;
  free(padded);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  return mutate_input(target->mutate, data, size, capacity, seed);
}
