#include "formats/perf/mappings.h"

#include "formats/perf/words.h"

// A file is mapped anew by each process, so only the latest are kept.
enum { MAX_RANGES_OF_FILE = 32 };

typedef struct {
  int64_t pid;
  uint64_t start;
  uint64_t size;
  uint64_t offset;
} Range;

typedef struct {
  uint32_t build_id;  // the latest, as an id in `texts`
  size_t count;       // of all that were added
  Range ranges[MAX_RANGES_OF_FILE];
} FileRanges;

static bool take_prefix(Text *text, Text prefix) {
  if (!text_starts_with(*text, prefix)) return false;
  *text = text_after(*text, prefix.size);
  return true;
}

// Returns what precedes `separator`, and removes both. Returns NO_TEXT if it is not there.
static Text take_until(Text *text, Text separator) {
  const char *found = text_find(*text, separator);
  if (!found) return NO_TEXT;
  Text taken = text_between(text->data, found);
  *text = text_after(*text, taken.size + separator.size);
  return taken;
}

static uint64_t hex_value(Text digits) {
  uint64_t value = 0;
  for (size_t i = 0; i < digits.size; i++) value = value << 4 | (unsigned)hex_digit(digits.data[i]);
  return value;
}

// perf prints 0 without its "0x".
static bool parse_hex(Text text, uint64_t *value) {
  take_prefix(&text, TEXT("0x"));
  if (!is_address(text)) return false;
  *value = hex_value(text);
  return true;
}

bool perf_mappings_add(PerfMappings *mappings, Text line, Error *error) {
  Range range = {0};
  if (!take_until(&line, TEXT("PERF_RECORD_MMAP")).data) return false;
  take_prefix(&line, TEXT("2"));
  bool ok = take_prefix(&line, TEXT(" ")) &&
            text_to_int64(take_until(&line, TEXT("/")), &range.pid) &&
            take_until(&line, TEXT(": [")).data &&
            parse_hex(take_until(&line, TEXT("(")), &range.start) &&
            parse_hex(take_until(&line, TEXT(") @ ")), &range.size);
  Text details = ok ? take_until(&line, TEXT("]: ")) : NO_TEXT;
  if (!details.data || !parse_hex(take_word(&details).text, &range.offset)) return false;
  Text build_id = take_prefix(&details, TEXT(" <")) ? take_until(&details, TEXT(">")) : NO_TEXT;
  take_word(&line);  // the protection
  Text path = trim_blanks(line);
  // The kernel's is followed by the name of the symbol that it starts at.
  const char *bracket = is_kernel_file(path) ? memchr(path.data, ']', path.size) : NULL;
  if (bracket) path = text_between(path.data, bracket + 1);

  uint32_t id = interner_add(&mappings->files, path, error);
  if (!id) return false;
  if (!buffer_zero_extend(&mappings->ranges, id * sizeof(FileRanges))) return FAIL_MEMORY(error);
  FileRanges *file = BUFFER_ITEMS(FileRanges, &mappings->ranges) + (id - 1);
  file->ranges[file->count++ % MAX_RANGES_OF_FILE] = range;
  file->build_id = build_id.size ? interner_add(&mappings->texts, build_id, error) : 0;
  return !error_occurred(error);
}

// A child has its parent's ranges, and a thread those of its process, so another id will do.
static const Range *find_range(const FileRanges *file, uint64_t address, int64_t pid) {
  const Range *found = NULL;
  for (size_t age = 1; age <= file->count && age <= MAX_RANGES_OF_FILE; age++) {
    const Range *range = &file->ranges[(file->count - age) % MAX_RANGES_OF_FILE];
    if (address - range->start >= range->size) continue;
    if (range->pid == pid) return range;
    if (!found) found = range;
  }
  return found;
}

void perf_mappings_locate(const PerfMappings *mappings, Text address, bool is_in_call_graph,
                          int64_t pid, Frame *frame) {
  frame->address = hex_value(address);
  frame->mapping = (Mapping){.file = frame->module, .kind = ADDRESS_ABSOLUTE};
  uint32_t id = interner_find(&mappings->files, frame->module);
  const FileRanges *file = id && id <= BUFFER_COUNT(FileRanges, &mappings->ranges)
                               ? BUFFER_ITEMS(FileRanges, &mappings->ranges) + (id - 1)
                               : NULL;
  if (file) frame->mapping.build_id = interner_key(&mappings->texts, file->build_id);
  if (is_kernel_file(frame->module) || is_jit_file(frame->module)) return;
  // Old versions of perf print run-time addresses in call graphs too. No file is that large.
  if (is_in_call_graph && frame->address <= UINT32_MAX) {
    frame->mapping.kind = ADDRESS_OFFSET;
    return;
  }
  const Range *range = file ? find_range(file, frame->address, pid) : NULL;
  if (!range) return;
  frame->address += range->offset - range->start;
  frame->mapping.kind = ADDRESS_OFFSET;
}

void perf_mappings_free(PerfMappings *mappings) {
  interner_free(&mappings->texts);
  interner_free(&mappings->files);
  buffer_free(&mappings->ranges);
}
