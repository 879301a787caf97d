#include "sql/torch/collective_args.h"

#include <ctype.h>

#include "input/json/number.h"
#include "sql/tables/slice_members.h"

typedef enum {
  KEY_NAME,
  KEY_GROUP_NAME,
  KEY_GROUP_RANKS,
  KEY_FIRST_RANK,
  KEY_RANK_STRIDE,
  KEY_GROUP_SIZE,
  KEY_SEQUENCE,
  KEY_ELEMENTS,
  KEY_ELEMENT_TYPE,
  KEY_INPUT_DIMS,
  KEY_INPUT_TYPES,
  KEY_FINISHED,
} CollectiveKey;

static const char *const KEY_NAMES[COLLECTIVE_KEY_COUNT] = {"Collective name",
                                                            "Process Group Name",
                                                            "Process Group Ranks",
                                                            "Global rank start",
                                                            "Global rank stride",
                                                            "Group size",
                                                            "Seq",
                                                            "In msg nelems",
                                                            "dtype",
                                                            "Input Dims",
                                                            "Input type",
                                                            "finished"};

// `dtype` has the names of PyTorch's scalar types, and `Input type` those of C++.
static int64_t element_size(Text type) {
  static const struct {
    int64_t size;
    const char *names[10];
  } SIZES[] = {
      {1, {"Byte", "Char", "Bool", "unsigned char", "signed char", "bool"}},
      {2,
       {"Half", "BFloat16", "Short", "UInt16", "c10::Half", "c10::BFloat16", "short", "short int"}},
      {4, {"Float", "Int", "UInt32", "ComplexHalf", "float", "int", "unsigned int"}},
      {8,
       {"Double", "Long", "UInt64", "ComplexFloat", "double", "long", "long int", "long long",
        "c10::complex<float>"}},
      {16, {"ComplexDouble", "c10::complex<double>"}},
  };
  for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
    for (const char *const *name = SIZES[i].names; *name; name++) {
      if (text_equal(text_of(*name), type)) return SIZES[i].size;
    }
  }
  return text_find(type, TEXT("Float8_")) ? 1 : -1;
}

// Negative numbers stand for unknown ones, as does a result that overflows.
static int64_t known_product(int64_t a, int64_t b) {
  int64_t product;
  return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) ? -1 : product;
}

static int64_t json_count(Text json) {
  int64_t count;
  return json.data && json_scaled_integer(json, 0, &count) && count >= 0 ? count : -1;
}

static ArgsMember read_member(CollectiveReader *reader, const EventScan *slice, CollectiveKey key) {
  ArgsMember member;
  if (!reader->keys[key].name.data) reader->keys[key].name = text_of(KEY_NAMES[key]);
  bool ok = slice_first_member(slice, &reader->keys[key], &member, &reader->args,
                               &reader->session->error);
  return ok ? member : (ArgsMember){.kind = MEMBER_ABSENT};
}

static Text read_json(CollectiveReader *reader, const EventScan *slice, CollectiveKey key) {
  ArgsMember member = read_member(reader, slice, key);
  return member.kind == MEMBER_JSON ? member.json : NO_TEXT;
}

static int64_t read_count(CollectiveReader *reader, const EventScan *slice, CollectiveKey key) {
  ArgsMember member = read_member(reader, slice, key);
  if (member.kind == MEMBER_INTEGER) return max_int64(member.integer, -1);
  return member.kind == MEMBER_JSON ? json_count(member.json) : -1;
}

// The text is valid until the reader's next use.
static Text read_text(CollectiveReader *reader, const EventScan *slice, CollectiveKey key) {
  ArgsMember member = read_member(reader, slice, key);
  if (member.kind != MEMBER_INTEGER) {
    return member.kind == MEMBER_JSON ? json_text(member.json, &reader->scratch) : NO_TEXT;
  }
  reader->scratch.size = 0;
  buffer_add_int(&reader->scratch, member.integer);
  return buffer_text(&reader->scratch);
}

static uint32_t intern(CollectiveReader *reader, Text text) {
  return text.size ? interner_add(reader->texts, text, &reader->session->error) : 0;
}

static uint32_t read_group_ranks(CollectiveReader *reader, const EventScan *slice) {
  Text ranks = read_text(reader, slice, KEY_GROUP_RANKS);
  if (ranks.size > strlen("[]")) return intern(reader, ranks);
  int64_t first_and_stride[] = {read_count(reader, slice, KEY_FIRST_RANK),
                                read_count(reader, slice, KEY_RANK_STRIDE)};
  bool is_known = first_and_stride[0] >= 0 && first_and_stride[1] >= 0;
  return is_known ? intern(reader, KEY_OF(first_and_stride)) : 0;
}

// Fills in what `args` still lacks.
static void read_args(CollectiveReader *reader, const EventScan *slice, CollectiveArgs *args) {
  if (!args->name) args->name = intern(reader, read_text(reader, slice, KEY_NAME));
  if (!args->group_name)
    args->group_name = intern(reader, read_text(reader, slice, KEY_GROUP_NAME));
  if (!args->group_ranks) args->group_ranks = read_group_ranks(reader, slice);
  if (args->group_size < 0) args->group_size = read_count(reader, slice, KEY_GROUP_SIZE);
  if (args->sequence < 0) args->sequence = read_count(reader, slice, KEY_SEQUENCE);
  int64_t elements = args->bytes < 0 ? read_count(reader, slice, KEY_ELEMENTS) : -1;
  if (elements >= 0) {
    args->bytes = known_product(elements, element_size(read_text(reader, slice, KEY_ELEMENT_TYPE)));
  }
}

// The size of the tensors that record_shapes=True lists.
static int64_t read_input_bytes(CollectiveReader *reader, const EventScan *slice) {
  // Copied, because reading the next member may overwrite it.
  reader->types.size = 0;
  buffer_add(&reader->types, read_json(reader, slice, KEY_INPUT_TYPES));
  if (!buffer_pad(&reader->types)) return -1;
  Text all_dims = read_json(reader, slice, KEY_INPUT_DIMS);
  if (!json_is_array(all_dims)) return -1;
  JsonItems type = json_items(buffer_text(&reader->types));
  int64_t total = -1;
  for (JsonItems dims = json_items(all_dims); json_next_item(&dims);) {
    if (!json_next_item(&type)) return -1;
    int64_t bytes = element_size(json_text(type.value, &reader->scratch));
    for (JsonItems dim = json_items(dims.value); json_next_item(&dim);) {
      bytes = known_product(bytes, json_count(dim.value));
    }
    if (bytes < 0 || __builtin_add_overflow(max_int64(total, 0), bytes, &total)) return -1;
  }
  return total;
}

static Text name_of(const EventScan *slice, Error *error) {
  int64_t stack = event_column(slice, SLICE_STACK, error);
  return stack ? stack_name(&slice->trace->stacks, stack) : NO_TEXT;
}

// The text after the first `separator` and before the next `end`, or NO_TEXT.
static Text part_after(Text text, Text separator, Text end) {
  const char *found = text_find(text, separator);
  if (!found) return NO_TEXT;
  Text rest = text_between(found + separator.size, text.data + text.size);
  const char *stop = text_find(rest, end);
  return stop ? text_between(rest.data, stop) : rest;
}

// Reads the `record_param_comms` around a slice, which a backend's annotation may enclose or lie
// within. Leaves `reader->caller` at that annotation, such as nccl:all_reduce, if there is one.
static bool read_callers(CollectiveReader *reader, int64_t id, CollectiveArgs *args) {
  enum { MAX_LEVELS = 6 };
  Trace *trace = reader->session->trace;
  Error *error = &reader->session->error;
  EventScan *caller = &reader->caller;
  int64_t annotation = 0;
  for (int level = 0; id && level < MAX_LEVELS; level++) {
    if (!event_scan_find(caller, trace, EVENTS_SLICES, id, error) || !caller->block) break;
    Text name = name_of(caller, error);
    bool is_annotation = !annotation && text_starts_with(name, TEXT("nccl:"));
    if (is_annotation) annotation = id;
    if (is_annotation || text_equal(name, TEXT("record_param_comms")))
      read_args(reader, caller, args);
    id = event_column(caller, SLICE_PARENT, error);
  }
  return annotation && event_scan_find(caller, trace, EVENTS_SLICES, annotation, error);
}

// Lower-case letters only, so that all_reduce, allreduce and AllReduce are one kind.
static Text kind_of(Text name, Buffer *out) {
  out->size = 0;
  for (size_t i = 0; name.data && i < name.size; i++) {
    char c = name.data[i];
    if (isalpha((unsigned char)c)) buffer_add_char(out, (char)tolower(c));
  }
  return buffer_text(out);
}

// The kind in a name such as ncclDevKernel_AllReduce_Sum_f32. Several kinds may share a kernel, so
// this is the last resort.
static Text kind_of_kernel(Text name, Buffer *out) {
  Text kind = part_after(name, TEXT("Kernel_"), TEXT("_"));
  const char *parameters = text_find(kind, TEXT("("));
  kind = kind_of(parameters ? text_between(kind.data, parameters) : kind, out);
  bool is_generic = text_starts_with(kind, TEXT("generic")) || !text_find(name, TEXT("nccl"));
  return is_generic ? NO_TEXT : kind;
}

static void classify(CollectiveReader *reader, Text kernel, CollectiveArgs *args) {
  Text kind = kind_of(interner_key(reader->texts, args->name), &reader->scratch);
  // A batch of sends and receives is only called "coalesced", but so is one of other operations.
  bool is_batch = text_equal(kind, TEXT("coalesced"));
  if (is_batch || !args->name) kind = kind_of_kernel(kernel, &reader->scratch);
  args->kind = intern(reader, kind);
  if (!args->name) args->name = args->kind;
  args->is_point_to_point = text_starts_with(kind, TEXT("send")) ||
                            text_starts_with(kind, TEXT("recv")) || (is_batch && !kind.size);
  args->waits_for_all = text_starts_with(kind, TEXT("all")) ||
                        text_starts_with(kind, TEXT("reducescatter")) ||
                        text_equal(kind, TEXT("barrier"));
  args->has_equal_sizes =
      text_starts_with(kind, TEXT("allreduce")) || text_starts_with(kind, TEXT("allgather")) ||
      text_starts_with(kind, TEXT("reduce")) || text_starts_with(kind, TEXT("broadcast"));
}

bool collective_read(CollectiveReader *reader, int64_t id, int64_t launch_id,
                     CollectiveArgs *args) {
  Trace *trace = reader->session->trace;
  Error *error = &reader->session->error;
  EventScan *slice = &reader->slice;
  *args = (CollectiveArgs){.group_size = -1, .sequence = -1, .bytes = -1};
  if (!event_scan_find(slice, trace, EVENTS_SLICES, id, error)) return false;
  int64_t stack = event_column(slice, SLICE_STACK, error);
  if (!stack) return false;
  Text name = stack_name(&trace->stacks, stack);
  args->is_on_host =
      torch_roles(stack_category(&trace->stacks, stack), name) & ROLE_HOST_COLLECTIVE;
  args->is_unfinished = event_column(slice, SLICE_UNFINISHED, error) ||
                        text_equal(read_json(reader, slice, KEY_FINISHED), TEXT("false"));
  read_args(reader, slice, args);

  const EventScan *annotation = args->is_on_host                        ? slice
                                : read_callers(reader, launch_id, args) ? &reader->caller
                                                                        : NULL;
  if (annotation && !args->name) {
    // A send may be followed by its ranks, as in "nccl:send 0->1".
    args->name = intern(reader, part_after(name_of(annotation, error), TEXT(":"), TEXT(" ")));
  }
  if (annotation && args->bytes < 0) args->bytes = read_input_bytes(reader, annotation);
  classify(reader, name, args);
  return buffer_check(&reader->scratch, error) && buffer_check(&reader->types, error) &&
         !error_occurred(error);
}

void collective_reader_free(CollectiveReader *reader) {
  event_scan_stop(&reader->slice);
  event_scan_stop(&reader->caller);
  BUFFERS_FREE(&reader->args, &reader->scratch, &reader->types);
}
