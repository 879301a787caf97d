// The events of a recording: for each, its name and the `perf_event_attr` that says which fields
// its records have. A zeroed Attributes is empty, and its owner calls attributes_free.
#ifndef TRACED_FORMATS_PERF_DATA_ATTRIBUTES_H
#define TRACED_FORMATS_PERF_DATA_ATTRIBUTES_H

#include "base/interner.h"
#include "formats/perf_data/record.h"

// The members that are read of a `perf_event_attr`, by their names there.
typedef struct {
  uint32_t type;
  uint64_t config;
  uint64_t sample_period;  // 0 if the event is sampled at a frequency
  uint64_t sample_type;
  uint64_t read_format;
  uint64_t branch_sample_type;
  uint64_t sample_regs_user;
  uint32_t sample_max_stack;  // 0 for the kernel's default
  bool inherit;
  bool exclude_user;
  bool exclude_kernel;
  bool sample_id_all;
  uint32_t name;  // an id in Attributes.names, or 0 if the file has given none
} Attribute;

typedef struct {
  Buffer list;    // Attribute
  Interner ids;   // uint64_t: the kernel gives an event an id for each CPU or thread
  Buffer owners;  // uint32_t, by id in `ids`: an index in `list`
  Interner names;
} Attributes;

// A pointer to an Attribute is valid until the next is added.

static inline size_t attributes_count(const Attributes *attributes) {
  return BUFFER_COUNT(Attribute, &attributes->list);
}

static inline Attribute *attributes_at(const Attributes *attributes, size_t index) {
  return BUFFER_ITEMS(Attribute, &attributes->list) + index;
}

// Adds an event, given its `perf_event_attr` of any version and the array of its ids.
bool attributes_add(Attributes *attributes, Text attr, Text ids, Error *error);

// Returns NULL if no event has this id.
Attribute *attributes_with_id(const Attributes *attributes, uint64_t id);

// Returns the event that wrote one of the kernel's records, or NULL if that is unknown.
const Attribute *attributes_of_record(const Attributes *attributes, Record record);

// Returns false if the record has no time.
bool attribute_record_time(const Attribute *attribute, Record record, uint64_t *time);

// Appends the event's name. If the file gives none, as when perf was killed, it is made up from the
// event's number.
void attributes_add_name(const Attributes *attributes, const Attribute *attribute, Buffer *out);

void attributes_free(Attributes *attributes);

#endif
