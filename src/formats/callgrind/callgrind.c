#include "formats/callgrind/callgrind.h"

#include <stdlib.h>

#include "formats/callgrind/names.h"
#include "formats/callgrind/totals.h"

#define SIGNATURE TEXT("# callgrind format")
// Xdebug writes this before each profile that it appends to a file.
#define XDEBUG_SEPARATOR TEXT("==== NEW PROFILING FILE")

// What the next cost line describes.
typedef enum { NEXT_IS_SELF, NEXT_IS_CALL, NEXT_IS_JUMP, NEXT_IS_UNUSABLE } NextCost;

typedef struct {
  CallgrindName name;
  StringId object;
  StringId file;
} FunctionSpec;

typedef struct {
  const Reading *reading;
  LineReader lines;
  CallgrindHeader header;
  CallgrindNames names;
  CallgrindCosts costs;

  StringId object;
  StringId function_file;
  StringId line_file;
  FunctionSpec caller;
  uint32_t function;  // the caller's id, or 0 until it has a cost
  uint32_t place;     // likewise, with `line_file`
  uint64_t last_line;

  NextCost next;
  FunctionSpec callee;  // its object and file hold for one call only, and otherwise are the line's
  bool has_callee_object;
  bool has_callee_file;
  int64_t call_count;
  CostLine parsed;
} Reader;

static bool has_no_content(Text line) {
  return !trim_blanks(line).size || *line.data == '#' || text_starts_with(line, XDEBUG_SEPARATOR);
}

// The signature is optional, and neither cachegrind nor Xdebug writes it.
bool callgrind_recognise(const Head *head) {
  Text rest = head->bytes;
  if (text_starts_with(rest, SIGNATURE)) return true;
  Text line = TEXT("");
  while (rest.size && has_no_content(line)) line = take_line(&rest);
  return callgrind_is_header_line(line) &&
         (text_starts_with(line, TEXT("events:")) || text_find(rest, TEXT("\nevents:")) ||
          text_starts_with(rest, TEXT("events:"))) &&
         text_find(head->bytes, TEXT("\nfn="));
}

static uint32_t add_function(Reader *reader, FunctionSpec spec) {
  return callgrind_function(&reader->costs, spec.name.text, spec.object, spec.file);
}

// Returns the id of the line that was just parsed, or 0 on failure.
static inline uint32_t add_line(Reader *reader) {
  if (!reader->place) {
    if (!reader->function && !(reader->function = add_function(reader, reader->caller))) return 0;
    reader->place = hinted_pairs_add(
        &reader->costs.places, (Pair){reader->function, reader->line_file}, reader->reading->error);
  }
  return reader->place ? callgrind_line(&reader->costs, reader->place, reader->parsed.line) : 0;
}

static inline void add_self_costs(Reader *reader, uint32_t line) {
  Error *error = reader->reading->error;
  CallgrindHeader *header = &reader->header;
  for (size_t i = 0; i < reader->parsed.count; i++) {
    int64_t cost = reader->parsed.costs[i];
    if (!cost) continue;
    EventSums *sums = &reader->costs.events[header->events[i]];
    header->sums[i] = saturating_add(header->sums[i], cost);
    add_to_sum(&sums->by_line, line, cost, error);
    if (!reader->caller.name.is_nested) add_to_sum(&sums->outermost, reader->function, cost, error);
  }
}

static void add_call(Reader *reader, uint32_t line) {
  Error *error = reader->reading->error;
  FunctionSpec spec = reader->callee;
  if (!reader->has_callee_object) spec.object = reader->object;
  if (!reader->has_callee_file) spec.file = reader->line_file;
  uint32_t callee = add_function(reader, spec);
  uint32_t site = callee ? callgrind_site(&reader->costs, line, callee) : 0;
  // If a function calls itself without a mark, the callee's costs are stated again as its own.
  bool is_outermost =
      !reader->caller.name.is_nested && (callee != reader->function || spec.name.is_nested);
  add_to_sum(&reader->costs.call_counts, site, reader->call_count, error);
  for (size_t i = 0; i < reader->parsed.count; i++) {
    EventSums *sums = &reader->costs.events[reader->header.events[i]];
    int64_t cost = reader->parsed.costs[i];
    add_to_sum(&sums->by_site, site, cost, error);
    if (is_outermost) add_to_sum(&sums->outermost, reader->function, cost, error);
  }
}

static void end_association(Reader *reader) {
  if (reader->next != NEXT_IS_JUMP) reader->has_callee_object = reader->has_callee_file = false;
  reader->next = NEXT_IS_SELF;
}

static inline void use_cost_line(Reader *reader) {
  // Against its specification, callgrind does not count from the position of a call or jump.
  if (reader->next == NEXT_IS_SELF || reader->header.producer != BY_CALLGRIND) {
    reader->last_line = reader->parsed.line;
  }
  if (reader->next == NEXT_IS_SELF) {
    if (reader->parsed.count) add_self_costs(reader, add_line(reader));
    return;
  }
  uint32_t line = reader->next == NEXT_IS_CALL ? add_line(reader) : 0;
  if (line) add_call(reader, line);
  end_association(reader);
}

// Returns the end of the line's numbers, or NULL if it cannot be used.
static inline const char *parse_line_at(Reader *reader, const char *at) {
  if (!reader->caller.name.text) return NULL;
  return parse_cost_line(at, &reader->header.layout, reader->last_line, &reader->parsed);
}

// The fast path, for the well-formed cost lines that lie whole in the window.
static void read_cost_lines(Reader *reader) {
  Window *input = reader->reading->input;
  while (window_size(input) && starts_cost_line(*input->at)) {
    const char *end = parse_line_at(reader, input->at);
    if (!end || *end != '\n') return;
    use_cost_line(reader);
    input->at = end + 1;
  }
}

static bool read_cost_line(Reader *reader, Text line) {
  const char *end = parse_line_at(reader, line.data);
  if (end && end >= line.data + line.size) {
    use_cost_line(reader);
    return true;
  }
  // Later positions may be relative to this one.
  if (reader->next == NEXT_IS_SELF && reader->parsed.line) reader->last_line = reader->parsed.line;
  if (reader->next != NEXT_IS_SELF) end_association(reader);
  return false;
}

static bool read_call(Reader *reader, Text value) {
  uint64_t count;
  const char *end = parse_callgrind_number(past_blanks(value.data), &count);
  bool ok = end && count <= INT64_MAX && reader->callee.name.text &&
            (end == value.data + value.size || is_blank(*end));
  reader->call_count = ok ? (int64_t)count : 0;
  reader->next = ok ? NEXT_IS_CALL : NEXT_IS_UNUSABLE;
  return ok;
}

static CallgrindName read_name(Reader *reader, CallgrindNameKind kind, Text value) {
  return callgrind_name(&reader->names, kind, value, reader->lines.offset);
}

static bool read_own_spec(Reader *reader, Text key, Text value) {
  if (text_equal(key, TEXT("fn"))) {
    reader->caller = (FunctionSpec){read_name(reader, NAME_OF_FUNCTION, value), reader->object,
                                    reader->function_file};
    reader->line_file = reader->function_file;
    reader->function = 0;
  } else if (text_equal(key, TEXT("fl"))) {
    reader->line_file = reader->function_file = read_name(reader, NAME_OF_FILE, value).text;
  } else if (text_equal(key, TEXT("fi")) || text_equal(key, TEXT("fe"))) {
    reader->line_file = read_name(reader, NAME_OF_FILE, value).text;
  } else if (text_equal(key, TEXT("ob"))) {
    reader->object = read_name(reader, NAME_OF_OBJECT, value).text;
  } else {
    return false;
  }
  reader->place = 0;
  return true;
}

// A jump matters only for the names that it defines.
static bool read_target_spec(Reader *reader, Text key, Text value) {
  if (text_equal(key, TEXT("cfn"))) {
    reader->callee.name = read_name(reader, NAME_OF_FUNCTION, value);
  } else if (text_equal(key, TEXT("calls"))) {
    return read_call(reader, value);
  } else if (text_equal(key, TEXT("cfi")) || text_equal(key, TEXT("cfl"))) {
    reader->callee.file = read_name(reader, NAME_OF_FILE, value).text;
    reader->has_callee_file = true;
  } else if (text_equal(key, TEXT("cob"))) {
    reader->callee.object = read_name(reader, NAME_OF_OBJECT, value).text;
    reader->has_callee_object = true;
  } else if (text_equal(key, TEXT("jump")) || text_equal(key, TEXT("jcnd"))) {
    reader->next = NEXT_IS_JUMP;
  } else if (text_equal(key, TEXT("jfi"))) {
    read_name(reader, NAME_OF_FILE, value);
  } else if (text_equal(key, TEXT("jfn"))) {
    read_name(reader, NAME_OF_FUNCTION, value);
  } else {
    return false;
  }
  return true;
}

// Returns false if the line does not fit the format.
static bool read_line(Reader *reader, Text line) {
  if (line.size && starts_cost_line(*line.data)) return read_cost_line(reader, line);
  if (has_no_content(line)) return true;
  if (reader->next != NEXT_IS_SELF) {
    if (reader->next == NEXT_IS_CALL) lines_warn(&reader->lines, WARNING_BAD_RECORD);
    end_association(reader);
  }
  Text key = {line.data, 0};
  while (key.size < line.size && line.data[key.size] >= 'a' && line.data[key.size] <= 'z')
    key.size++;
  if (key.size == line.size || line.data[key.size] != '=') {
    return callgrind_header_read(&reader->header, line, reader->lines.offset);
  }
  Text value = text_after(line, key.size + 1);
  return read_own_spec(reader, key, value) || read_target_spec(reader, key, value);
}

static void read_lines(Reader *reader) {
  const Reading *reading = reader->reading;
  LineReader *lines = &reader->lines;
  bool is_cut = false;
  for (; lines_next(lines, reading->error); read_cost_lines(reader)) {
    Text line = lines->line;
    is_cut = lines->is_unterminated && line.size && !text_starts_with(line, TEXT("totals:"));
    // A cut line may end in half a number. But where no line is known to end a file, it is more
    // likely whole.
    if (is_cut && reader->header.is_part_open && starts_cost_line(*line.data)) break;
    if (!read_line(reader, line) && !is_cut) lines_warn(lines, WARNING_BAD_LINE);
  }
  if (is_cut || reader->header.is_part_open || reader->next == NEXT_IS_CALL) {
    warnings_add(reading->warnings, WARNING_TRUNCATED, window_offset(reading->input));
  }
}

bool callgrind_read(const Reading *reading) {
  Reader *reader = allocate(sizeof *reader, reading->error);
  if (!reader) return false;
  reader->reading = reader->names.reading = reader->costs.reading = reading;
  reader->lines = reading_lines(reading);
  reader->header = callgrind_header(reading);
  read_lines(reader);
  bool ok = !error_occurred(reading->error) &&
            builder_metadata(reading->builder, TEXT("parts"),
                             integer_value(reader->header.part_count), reading->error) &&
            callgrind_store_totals(&reader->costs, &reader->header);
  callgrind_costs_free(&reader->costs);
  callgrind_names_free(&reader->names);
  callgrind_header_free(&reader->header);
  lines_free(&reader->lines);
  free(reader);
  return ok;
}
