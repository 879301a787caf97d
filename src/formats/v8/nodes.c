#include "formats/v8/nodes.h"

#include "input/json/number.h"

// The function that a node stands for.
typedef struct {
  uint32_t name;  // an id in `texts`, as is `url`
  uint32_t url;
  int64_t line;  // from 1
  int64_t column;
  FrameId frame;  // 0 until it is made
} CallFrame;

typedef struct {
  V8NodeId node;
  int64_t line;
  int64_t ticks;
} LineTicks;

typedef struct {
  JsonWalk members;
  JsonWalk children;
  V8NodeId node;
  int64_t id;
  uint32_t call_frame;     // in `call_frames`, or 0 if it has none
  CallFrame inline_frame;  // the old form has these fields in the node itself
} OpenNode;

static void open_node(V8NodeParser *parser, JsonReader *json, V8ProfileId profile,
                      V8NodeId parent) {
  OpenNode open = {json_walk_object(json), .id = NO_V8_ID};
  if (!open.members.closer || !(open.node = v8_tree_add(parser->tree, profile))) return;
  v8_tree_at(parser->tree, open.node)->parent = parent;
  BUFFER_PUSH(&parser->open, open);
  buffer_check(&parser->open, json->error);
}

static uint32_t intern_text(V8NodeParser *parser, Text value) {
  Text text = json_text(value, &parser->scratch);
  Error *error = parser->tree->reading->error;
  return buffer_check(&parser->scratch, error)
             ? interner_add(&parser->texts, text.data ? text : TEXT(""), error)
             : 0;
}

static int64_t integer_or(Text value, int64_t absent) {
  int64_t integer;
  return json_scaled_integer(value, 0, &integer) ? integer : absent;
}

// `first` is the number that the file gives to the first line and column: 0 or 1.
static void read_frame_member(V8NodeParser *parser, CallFrame *call_frame, Text key, Text value,
                              int64_t first) {
  if (text_equal(key, TEXT("functionName"))) {
    call_frame->name = intern_text(parser, value);
  } else if (text_equal(key, TEXT("url"))) {
    call_frame->url = intern_text(parser, value);
  } else if (text_equal(key, TEXT("lineNumber"))) {
    call_frame->line = saturating_add(integer_or(value, -1), 1 - first);
  } else if (text_equal(key, TEXT("columnNumber"))) {
    call_frame->column = saturating_add(integer_or(value, -1), 1 - first);
  }
}

// Many nodes have identical call frames, so each distinct one is parsed once. Returns its id in
// `call_frames`, or 0 on failure.
static uint32_t read_call_frame(V8NodeParser *parser, Text object) {
  Error *error = parser->tree->reading->error;
  uint32_t id = interner_add(&parser->call_frames, object, error);
  if (id <= BUFFER_COUNT(CallFrame, &parser->parsed_frames)) return id;
  CallFrame call_frame = {0};
  for (JsonItems item = json_items(object); json_next_item(&item);) {
    Text key = {item.key.data + 1, item.key.size - 2};
    read_frame_member(parser, &call_frame, key, item.value, 0);
  }
  return BUFFER_PUSH(&parser->parsed_frames, call_frame)
             ? (uint32_t)BUFFER_COUNT(CallFrame, &parser->parsed_frames)
             : FAIL_MEMORY(error);
}

// Returns the byte after the number that follows `prefix`, or NULL. The text is padded.
static const char *take_after(const char *at, Text prefix, int64_t *number) {
  return at && !memcmp(at, prefix.data, prefix.size) ? json_take_digits(at + prefix.size, number)
                                                     : NULL;
}

static void read_ticks(V8NodeParser *parser, V8NodeId node, Text list) {
  if (!json_is_array(list)) return;
  JsonItems item = json_items(list);
  // Fast path: V8's own spelling.
  for (LineTicks line = {.node = node};;) {
    const char *end = take_after(item.at + (*item.at == ','), TEXT("{\"line\":"), &line.line);
    end = take_after(end, TEXT(",\"ticks\":"), &line.ticks);
    if (!end || *end != '}') break;
    if (line.ticks > 0) BUFFER_PUSH(&parser->open_ticks, line);
    item.at = end + 1;
  }
  while (json_next_item(&item)) {
    LineTicks line = {node, integer_or(json_member(item.value, TEXT("line")), 0),
                      integer_or(json_member(item.value, TEXT("ticks")), 0)};
    if (line.ticks > 0) BUFFER_PUSH(&parser->open_ticks, line);
  }
}

// Call it once the node has its frame.
static void add_ticks(V8NodeParser *parser, V8NodeId node) {
  const Reading *reading = parser->tree->reading;
  FrameId function = v8_tree_at(parser->tree, node)->frame;
  for (const LineTicks *line;
       (line = BUFFER_LAST(LineTicks, &parser->open_ticks)) && line->node == node;
       parser->open_ticks.size -= sizeof *line) {
    if (!function) continue;
    FrameId frame = dictionary_frame_at_line(builder_dictionary(reading->builder), function,
                                             line->line, reading->error);
    if (!buffer_zero_extend(&parser->ticks, (frame + (size_t)1) * sizeof(int64_t))) continue;
    int64_t *sum = BUFFER_ITEMS(int64_t, &parser->ticks) + frame;
    *sum = saturating_add(*sum, line->ticks);
  }
}

void v8_store_ticks(const V8NodeParser *parser) {
  const Reading *reading = parser->tree->reading;
  Error *error = reading->error;
  if (!buffer_check(&parser->open_ticks, error) || !buffer_check(&parser->ticks, error) ||
      !parser->ticks.size || builder_is_empty(reading->builder)) {
    return;
  }
  MetricId samples = reading_metric(reading, "samples", "count");
  for (FrameId frame = 1; frame < BUFFER_COUNT(int64_t, &parser->ticks); frame++) {
    int64_t ticks = BUFFER_ITEMS(int64_t, &parser->ticks)[frame];
    if (ticks) builder_line_total(reading->builder, frame, samples, ticks, 0, error);
  }
}

static void read_member(V8NodeParser *parser, JsonReader *json, OpenNode *open) {
  if (json_at_key(json, "children")) {
    open->children = json_walk_array(json);
    return;
  }
  Text value = json_take(json);
  if (!value.data) return;
  V8Node *node = v8_tree_at(parser->tree, open->node);
  int64_t parent;
  if (json_at_key(json, "callFrame")) {
    if (json_is_object(value)) open->call_frame = read_call_frame(parser, value);
  } else if (json_at_key(json, "id")) {
    open->id = integer_or(value, NO_V8_ID);
  } else if (json_at_key(json, "hitCount")) {
    node->hit_count = integer_or(value, 0);
  } else if (json_at_key(json, "positionTicks")) {
    read_ticks(parser, open->node, value);
  } else if (json_at_key(json, "selfSize")) {
    if (!json_scaled_integer(value, 0, &node->self_size)) json_warn(json, WARNING_BAD_RECORD);
  } else if (json_at_key(json, "parent") && json_scaled_integer(value, 0, &parent)) {
    v8_tree_set_parent(parser->tree, open->node, parent);
  } else {
    // The old form has no "callFrame" object around these members, and counts lines from 1.
    read_frame_member(parser, &open->inline_frame, buffer_text(&json->key), value, 1);
  }
}

static void read_child(V8NodeParser *parser, JsonReader *json, V8NodeId parent) {
  if (json_look(json) == '{') {
    open_node(parser, json, v8_tree_at(parser->tree, parent)->profile, parent);
    return;
  }
  int64_t id = integer_or(json_take(json), NO_V8_ID);
  if (id != NO_V8_ID) {
    v8_tree_add_child(parser->tree, parent, id);
  } else if (!json->stopped) {
    json_warn(json, WARNING_BAD_RECORD);
  }
}

static void assign_frame(V8NodeParser *parser, V8Node *node, CallFrame *call_frame) {
  if (!call_frame->frame) {
    Text name = interner_key(&parser->texts, call_frame->name);
    Frame frame = {name.size ? name : TEXT("(anonymous)"),
                   interner_key(&parser->texts, call_frame->url), .start_line = call_frame->line,
                   .start_column = call_frame->column};
    node->is_root = text_equal(name, TEXT("(root)"));
    if (name.data && !node->is_root)
      call_frame->frame = reading_frame(parser->tree->reading, &frame);
  }
  node->frame = call_frame->frame;
}

static void close_node(V8NodeParser *parser, const JsonReader *json, OpenNode *open) {
  assign_frame(parser, v8_tree_at(parser->tree, open->node),
               open->call_frame
                   ? BUFFER_ITEMS(CallFrame, &parser->parsed_frames) + (open->call_frame - 1)
                   : &open->inline_frame);
  add_ticks(parser, open->node);
  if (open->id != NO_V8_ID && !v8_tree_set_id(parser->tree, open->node, open->id)) {
    json_warn(json, WARNING_BAD_RECORD);
  }
  parser->open.size -= sizeof *open;
}

void v8_read_node(V8NodeParser *parser, JsonReader *json, V8ProfileId profile) {
  open_node(parser, json, profile, 0);
  for (OpenNode *open; (open = BUFFER_LAST(OpenNode, &parser->open));) {
    if (open->children.closer && json_step(&open->children)) {
      read_child(parser, json, open->node);
    } else if (json_step(&open->members)) {
      read_member(parser, json, open);
    } else {
      close_node(parser, json, open);
    }
  }
}

void v8_nodes_free(V8NodeParser *parser) {
  interner_free(&parser->texts);
  interner_free(&parser->call_frames);
  BUFFERS_FREE(&parser->open, &parser->parsed_frames, &parser->open_ticks, &parser->ticks,
               &parser->scratch);
}
