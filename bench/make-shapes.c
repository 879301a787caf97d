// Writes a trace with very many stacks, names or tracks to standard output.
//
//     make-shapes requests|stacks|folded|names|threads COUNT > trace
//
// `folded` is in the folded format, and the others are Chrome's JSON.
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned draw(unsigned bound) {
  static uint64_t state = 88172645463325252U;
  state ^= state << 13;
  state ^= state >> 7;
  state ^= state << 17;
  return (unsigned)(state >> 20) % bound;
}

__attribute__((format(printf, 1, 2))) static void event(const char *format, ...) {
  static bool has_begun;
  fputs(has_begun ? ",\n" : "[\n", stdout);
  has_begun = true;
  va_list arguments;
  va_start(arguments, format);
  vprintf(format, arguments);
  va_end(arguments);
}

static void slice(long thread, long ts, long dur, const char *name, long number) {
  event("{\"ph\":\"X\",\"pid\":1,\"tid\":%ld,\"ts\":%ld,\"dur\":%ld,\"name\":\"%s%ld\"}", thread,
        ts, dur, name, number);
}

// Requests that are named by an id, each over the same 50 calls.
static void requests(long count) {
  for (long i = 0; i < count; i++) {
    slice(1, i * 1000, 900, "GET /users/", i);
    for (long call = 0; call < 50; call++) {
      slice(1, i * 1000 + 1 + call / 5 * 80 + call % 5, 70 - call % 5 * 2, "f", call);
    }
  }
}

// A random walk over 2,000 names, in which nearly every call has a new stack.
static void stacks(long count) {
  enum { MIN_DEPTH = 5, MAX_DEPTH = 40 };
  for (long ts = 0, depth = 0; count || depth; ts++) {
    if (count && (depth < MIN_DEPTH || (depth < MAX_DEPTH && draw(2)))) {
      event("{\"ph\":\"B\",\"pid\":1,\"tid\":1,\"ts\":%ld,\"name\":\"f%u\"}", ts, draw(2000));
      depth++;
      count--;
    } else {
      event("{\"ph\":\"E\",\"pid\":1,\"tid\":1,\"ts\":%ld}", ts);
      depth--;
    }
  }
}

// Samples over 5,000 names. Each differs from the one before in about its last ten frames.
static void folded(long count) {
  enum { DEPTH = 60 };
  unsigned frames[DEPTH];
  for (unsigned i = 0; i < DEPTH; i++) frames[i] = i;
  while (count--) {
    for (unsigned i = DEPTH - 1 - draw(draw(100) ? 20 : 50); i < DEPTH; i++) frames[i] = draw(5000);
    for (unsigned i = 0; i < DEPTH; i++) printf("a/B.m%u%c", frames[i], i < DEPTH - 1 ? ';' : ' ');
    puts("1");
  }
}

static void names(long count) {
  for (long i = 0; i < count; i++) slice(1, i * 10, 5, "request ", i);
}

static void threads(long count) {
  for (long i = 0; i < 10 * count; i++) slice(i / 10, i * 10, 5, "f", i % 10);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*write)(long count);
  } SHAPES[] = {{"requests", requests},
                {"stacks", stacks},
                {"folded", folded},
                {"names", names},
                {"threads", threads}};
  long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
  for (size_t i = 0; count > 0 && i < sizeof SHAPES / sizeof *SHAPES; i++) {
    if (strcmp(argv[1], SHAPES[i].name) != 0) continue;
    SHAPES[i].write(count);
    if (SHAPES[i].write != folded) puts("\n]");
    return fflush(stdout) != 0;
  }
  fputs("usage: make-shapes requests|stacks|folded|names|threads COUNT\n", stderr);
  return 2;
}
