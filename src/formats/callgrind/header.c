#include "formats/callgrind/header.h"

#include <ctype.h>

#include "base/id_array.h"
#include "base/numbers.h"

static const struct {
  const char *spelling;
  const char *unit;
  int64_t factor;
} UNITS[] = {
    {"", "count", 1},   {"ns", "ns", 1},       {"10ns", "ns", 10},    {"us", "ns", 1000},
    {"µs", "ns", 1000}, {"ms", "ns", 1000000}, {"bytes", "bytes", 1}, {"B", "bytes", 1},
};

static bool split_at_colon(Text text, Text *key, Text *value) {
  const char *colon = memchr(text.data, ':', text.size);
  if (!colon) return false;
  *key = text_between(text.data, colon);
  *value = text_after(text, key->size + 1);
  return true;
}

static bool split_header_line(Text line, Text *key, Text *value) {
  if (!split_at_colon(line, key, value)) return false;
  for (size_t i = 0; i < key->size; i++) {
    if (!islower((unsigned char)key->data[i])) return false;
  }
  return key->size > 0;
}

bool callgrind_is_header_line(Text line) {
  static const char *const KEYS[] = {"version", "creator", "pid",   "cmd",    "part",     "thread",
                                     "desc",    "summary", "event", "events", "positions"};
  Text key;
  Text value;
  if (!split_header_line(line, &key, &value)) return false;
  for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
    if (text_equal(key, text_of(KEYS[i]))) return true;
  }
  return false;
}

static Text take_word(Text *text) {
  *text = trim_blanks(*text);
  size_t size = 0;
  while (size < text->size && !is_blank(text->data[size])) size++;
  Text word = {text->data, size};
  *text = text_after(*text, size);
  return word;
}

// The index in UNITS of the unit that ends a name: "Time_(10ns)", "sysTime (elapsed ms)", or "ns".
static uint32_t unit_in(Text name) {
  size_t start = 0;
  if (name.size && name.data[name.size - 1] == ')') {
    start = --name.size;
    while (start && !strchr("( ", name.data[start - 1])) start--;
  }
  for (uint32_t i = 1; i < COUNT_OF(UNITS); i++) {
    bool is_event_name = !start && name.size == 1;  // "B" may as well count branches
    if (!is_event_name && text_equal(text_after(name, start), text_of(UNITS[i].spelling))) return i;
  }
  return 0;
}

static void read_long_name(CallgrindHeader *header, Text value) {
  Error *error = header->reading->error;
  Text name;
  Text long_name;
  if (!split_at_colon(value, &name, &long_name)) return;
  uint32_t id = interner_add(&header->event_names, trim_blanks(name), error);
  id_array_set(&header->event_units, id, unit_in(trim_blanks(long_name)));
  buffer_check(&header->event_units, error);
}

static bool add_column(CallgrindHeader *header, Text name) {
  Error *error = header->reading->error;
  uint32_t id = interner_add(&header->event_names, name, error);
  size_t event = 0;
  while (event < header->event_count && header->name_ids[event] != id) event++;
  if (event == MAX_CALLGRIND_EVENTS) {
    return FAIL(error, ERROR_BAD_INPUT, "the file has more than %d events", MAX_CALLGRIND_EVENTS);
  }
  if (!id || memchr(header->events, (int)event, header->layout.cost_count)) return false;
  if (event == header->event_count) header->name_ids[header->event_count++] = id;
  header->events[header->layout.cost_count++] = (uint8_t)event;
  return true;
}

static bool begin_part(CallgrindHeader *header, Text names, int64_t offset) {
  if (header->is_part_open) warnings_add(header->reading->warnings, WARNING_TRUNCATED, offset);
  header->is_part_open = header->producer != BY_OTHER;
  header->part_count++;
  header->layout.cost_count = 0;
  memset(header->sums, 0, sizeof header->sums);
  for (Text name; (name = take_word(&names)).size;) {
    if (add_column(header, name)) continue;
    header->layout.cost_count = 0;
    return false;
  }
  return true;
}

static bool read_positions(CostLayout *layout, Text names) {
  CostLayout read = {0, SIZE_MAX, layout->cost_count};
  for (Text name; (name = take_word(&names)).size; read.position_count++) {
    if (text_equal(name, TEXT("line"))) read.line_position = read.position_count;
  }
  if (read.position_count) *layout = read;
  return read.position_count > 0;
}

static bool check_totals(CallgrindHeader *header, Text value, int64_t offset) {
  CostLine totals = {0};
  const char *end = parse_costs(value.data, header->layout.cost_count, &totals);
  if (!end || end < value.data + value.size) return false;
  header->is_part_open = false;
  if (memcmp(totals.costs, header->sums, sizeof header->sums) != 0) {
    warnings_add(header->reading->warnings, WARNING_TOTALS_DIFFER, offset);
  }
  return true;
}

// callgrind states its summary first, and Xdebug's measures something other than its costs.
static bool read_summary(CallgrindHeader *header, Text value, int64_t offset) {
  if (header->producer == BY_XDEBUG) header->is_part_open = false;
  return header->producer != BY_CACHEGRIND || check_totals(header, value, offset);
}

static void note_producer(CallgrindHeader *header, Text key, Text value) {
  if (text_equal(key, TEXT("creator"))) {
    header->producer = text_starts_with(value, TEXT("callgrind-")) ? BY_CALLGRIND
                       : text_starts_with(value, TEXT("xdebug"))   ? BY_XDEBUG
                                                                   : BY_OTHER;
  } else if (text_equal(key, TEXT("I1 cache")) && !interner_count(&header->stored_keys)) {
    header->producer = BY_CACHEGRIND;  // it does not name itself
  }
}

static void add_metadata(CallgrindHeader *header, Text key, Text value) {
  Error *error = header->reading->error;
  if (text_equal(key, TEXT("desc"))) split_at_colon(trim_blanks(value), &key, &value);
  value = trim_blanks(value);
  note_producer(header, key, value);
  if (!value.size || interner_find(&header->stored_keys, key)) return;
  interner_add(&header->stored_keys, key, error);
  int64_t number;
  builder_metadata(header->reading->builder, key,
                   text_to_int64(value, &number) ? integer_value(number) : text_value(value),
                   error);
}

bool callgrind_header_read(CallgrindHeader *header, Text line, int64_t offset) {
  Text key;
  Text value;
  if (!split_header_line(line, &key, &value)) return false;
  if (text_equal(key, TEXT("events"))) return begin_part(header, value, offset);
  if (text_equal(key, TEXT("positions"))) return read_positions(&header->layout, value);
  if (text_equal(key, TEXT("totals"))) return check_totals(header, value, offset);
  if (text_equal(key, TEXT("summary"))) return read_summary(header, value, offset);
  if (text_equal(key, TEXT("event"))) {
    read_long_name(header, value);
  } else {
    add_metadata(header, key, value);
  }
  return true;
}

CallgrindEvent callgrind_header_add_metric(const CallgrindHeader *header, size_t event) {
  const Reading *reading = header->reading;
  Text name = interner_key(&header->event_names, header->name_ids[event]);
  uint32_t unit = id_array_get(&header->event_units, header->name_ids[event]);
  if (!unit) unit = unit_in(name);
  // Xdebug's names and units vary with its version, and did not always state the unit.
  if (header->producer == BY_XDEBUG && text_starts_with(name, TEXT("Time"))) {
    name = TEXT("time");
    if (!unit) unit = unit_in(TEXT("us"));
  } else if (header->producer == BY_XDEBUG && text_starts_with(name, TEXT("Memory"))) {
    name = TEXT("memory");
    unit = unit_in(TEXT("bytes"));
  }
  MetricId metric = metrics_add(builder_metrics(reading->builder), name, text_of(UNITS[unit].unit),
                                reading->error);
  return (CallgrindEvent){metric, UNITS[unit].factor};
}

void callgrind_header_free(CallgrindHeader *header) {
  interner_free(&header->event_names);
  interner_free(&header->stored_keys);
  buffer_free(&header->event_units);
}
