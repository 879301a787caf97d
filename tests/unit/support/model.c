#include "support/model.h"

#include "builder/builder.h"

#define WORD(literal) \
  { literal, sizeof(literal) - 1 }

static const Frame FRAMES[] = {
    {.name = WORD("fa")},
    {.name = WORD("fa"), .file = WORD("x.c"), .line = 3, .start_line = 1},
    {.name = WORD("fa"), .file = WORD("x.c"), .line = 5, .start_line = 1},
    {.name = WORD("fa"), .file = WORD("x.c"), .line = 21, .start_line = 20},
    {.name = WORD("fb"), .file = WORD("x.c"), .module = WORD("libm"), .line = 9},
    {.name = WORD("fb"), .file = WORD("y.c"), .module = WORD("libm")},
    {.name = WORD("fc"), .file = WORD("y.c"), .module = WORD("libn"), .line = 2},
    {.name = WORD("fd"), .module = WORD("libn")},
};

static const char *const PATTERNS[] = {"fa", "fb", "fc", "fd", "x.c", "y.c", "libm", "libn"};

typedef struct {
  ModelStack stack;  // for a slice, `value` is its duration
  int thread;
  int64_t ts;
} ModelEvent;

static const Frame *random_frame(void) { return &FRAMES[random_below(COUNT_OF(FRAMES))]; }

static void add_random_samples(Buffer *events, int thread) {
  for (int64_t ts = 0; ts < MODEL_END; ts += random_below(8)) {
    ModelEvent sample = {{.depth = (int)random_below(MAX_MODEL_DEPTH + 1)}, thread, ts};
    sample.stack.value = 1 + random_below(9);
    for (int i = 0; i < sample.stack.depth; i++) sample.stack.frames[i] = random_frame();
    BUFFER_PUSH(events, sample);
  }
}

static void add_random_slices(Buffer *events, int thread) {
  ModelEvent slice = {.thread = thread};
  int64_t ends[MAX_MODEL_DEPTH + 1] = {MODEL_END};
  for (ModelStack *stack = &slice.stack; slice.ts < MODEL_END; slice.ts += random_below(3)) {
    while (stack->depth && ends[stack->depth] <= slice.ts) stack->depth--;
    if (stack->depth == MAX_MODEL_DEPTH) continue;
    stack->value = random_below(min_int64(ends[stack->depth] - slice.ts, 60) + 1);
    stack->frames[stack->depth++] = random_frame();
    ends[stack->depth] = slice.ts + stack->value;
    BUFFER_PUSH(events, slice);
  }
}

static void build_event(Builder *builder, const Model *model, size_t index, Error *error) {
  const ModelEvent *event = BUFFER_ITEMS(ModelEvent, model->events) + index;
  Dictionary *dictionary = builder_dictionary(builder);
  ThreadId thread = builder_thread(builder, integer_value(1), integer_value(100 + event->thread),
                                   text_of(format("thread%d", event->thread)), error);
  FrameId frame = 0;
  StackId stack = 0;
  for (int i = 0; i < event->stack.depth; i++) {
    frame = dictionary_frame(dictionary, event->stack.frames[i], error);
    stack = dictionary_stack(dictionary, stack, frame, error);
  }
  if (model->of_slices) {
    Call call = {event->ts, event->stack.value, (size_t)event->stack.depth - 1, .frame = frame};
    builder_call(builder, topology_thread_track(builder_topology(builder), thread, error), &call,
                 error);
  } else {
    builder_sample(builder, &(Sample){thread, event->ts, .stack = stack},
                   metrics_add(builder_metrics(builder), TEXT("time"), TEXT("ns"), error),
                   integer_value(event->stack.value), error);
  }
}

Model random_model(bool of_slices) {
  Model model = {of_slices, .events = new_buffer()};
  for (int thread = 1; thread <= MODEL_THREADS; thread++) {
    (of_slices ? add_random_slices : add_random_samples)(model.events, thread);
  }
  Error error = {0};
  Warnings warnings = WARNINGS_INIT;
  Progress progress = {0};
  const char *path = new_path();
  Builder *builder =
      builder_create(path, (SortSpace){scratch_directory(), 1 << 16}, &warnings, &progress, &error);
  for (size_t i = 0; i < BUFFER_COUNT(ModelEvent, model.events); i++) {
    build_event(builder, &model, i, &error);
  }
  builder_finish(builder, &error);
  builder_destroy(builder);
  ASSERT_OK(&error);
  model.trace = open_trace(path);
  return model;
}

ModelSelection random_selection(void) {
  ModelSelection selection = {.collapses = !random_below(3), .start = INT64_MIN, .end = INT64_MAX};
  for (Match match = 0; match <= MATCH_PRUNE_FROM; match++) {
    for (int i = 0; i < 2 && !random_below(4); i++) {
      selection.filters[match][i] = PATTERNS[random_below(COUNT_OF(PATTERNS))];
    }
  }
  selection.by = (Grouping)random_below(GROUP_BY_FRAME);
  if (!random_below(4)) selection.thread = 1 + (int)random_below(MODEL_THREADS);
  if (!random_below(3)) selection.start = random_below(MODEL_END);
  if (!random_below(3)) selection.end = max_int64(selection.start, 0) + random_below(MODEL_END);
  return selection;
}

const char *selection_as_options(const ModelSelection *selection) {
  static const char *const FILTERS[] = {"focus", "ignore",    "hide",
                                        "show",  "show-from", "prune-from"};
  static const char *const GROUPINGS[] = {"function", "name", "file", "line", "module"};
  Buffer *out = new_buffer();
  buffer_printf(out, "by=%s collapse-recursion=%d", GROUPINGS[selection->by], selection->collapses);
  for (Match match = 0; match <= MATCH_PRUNE_FROM; match++) {
    for (int i = 0; i < 2 && selection->filters[match][i]; i++) {
      buffer_printf(out, " %s=%s", FILTERS[match], selection->filters[match][i]);
    }
  }
  if (selection->thread) buffer_printf(out, " thread=thread%d", selection->thread);
  if (selection->start != INT64_MIN) buffer_printf(out, " start=%lld", (long long)selection->start);
  if (selection->end != INT64_MAX) buffer_printf(out, " end=%lld", (long long)selection->end);
  buffer_pad(out);
  return out->data;
}

static const char *text_or(Text text, const char *absent) {
  return text.data ? format("%.*s", (int)text.size, text.data) : absent;
}

const char *frame_key(const ModelSelection *selection, const Frame *frame) {
  if (selection->by == GROUP_BY_NAME) return text_or(frame->name, "");
  if (selection->by == GROUP_BY_FILE) return text_or(frame->file, "(no file)");
  if (selection->by == GROUP_BY_MODULE) return text_or(frame->module, "(no module)");
  return format("%s/%s/%s/%d/%d", text_or(frame->name, ""), text_or(frame->file, ""),
                text_or(frame->module, ""), (int)frame->start_line,
                selection->by == GROUP_BY_LINE ? (int)frame->line : 0);
}

const char *item_key(const ModelSelection *selection, const Items *items, ItemId item) {
  Frame frame = item_frame(items, item);
  bool is_named = selection->by == GROUP_BY_FILE || selection->by == GROUP_BY_MODULE;
  return is_named ? text_or(frame.name, "") : frame_key(selection, &frame);
}

Sum *sum_for(Buffer *sums, const char *key) {
  for (size_t i = 0; i < BUFFER_COUNT(Sum, sums); i++) {
    if (!strcmp(BUFFER_ITEMS(Sum, sums)[i].key, key)) return BUFFER_ITEMS(Sum, sums) + i;
  }
  Sum sum = {.key = key};
  REQUIRE(BUFFER_PUSH(sums, sum));
  return BUFFER_LAST(Sum, sums);
}

static bool has_word(const Frame *frame, const char *word, Match match) {
  return word && (text_equal(frame->name, text_of(word)) ||
                  (match != MATCH_PRUNE_FROM && (text_equal(frame->file, text_of(word)) ||
                                                 text_equal(frame->module, text_of(word)))));
}

static bool fits(const ModelSelection *selection, Match match, const Frame *frame) {
  return has_word(frame, selection->filters[match][0], match) ||
         has_word(frame, selection->filters[match][1], match);
}

// A slice that loses its own frame is not counted.
static void remove_frame(ModelStack *stack, int at) {
  if (at == --stack->depth) stack->count = 0;
  for (int i = at; i < stack->depth; i++) stack->frames[i] = stack->frames[i + 1];
}

static bool passes_focus_and_ignore(const ModelSelection *selection, const ModelStack *stack) {
  const char *const *focus = selection->filters[MATCH_FOCUS];
  bool found[] = {!focus[0], !focus[1]};
  for (int i = 0; i < stack->depth; i++) {
    if (fits(selection, MATCH_IGNORE, stack->frames[i])) return false;
    for (int j = 0; j < 2; j++) found[j] |= has_word(stack->frames[i], focus[j], MATCH_FOCUS);
  }
  return found[0] && found[1];
}

static void collapse(const ModelSelection *selection, ModelStack *stack) {
  const ModelSelection by_function = {.by = GROUP_BY_FUNCTION};
  for (int i = stack->depth - 1; i > 0; i--) {
    const Frame *outer = stack->frames[i - 1];
    const Frame *inner = stack->frames[i];
    if (!strcmp(frame_key(selection, outer), frame_key(selection, inner)) ||
        !strcmp(frame_key(&by_function, outer), frame_key(&by_function, inner))) {
      if (i == stack->depth - 1) stack->count = 0;
      remove_frame(stack, i - 1);
    }
  }
}

// Applies pprof's filters one after another. Returns false if the stack is dropped.
static bool filter(const ModelSelection *selection, ModelStack *stack) {
  const char *const(*filters)[2] = selection->filters;
  if (!passes_focus_and_ignore(selection, stack)) return false;
  for (int i = stack->depth - 1; i >= 0; i--) {
    if (fits(selection, MATCH_HIDE, stack->frames[i]) ||
        (*filters[MATCH_SHOW] && !fits(selection, MATCH_SHOW, stack->frames[i]))) {
      remove_frame(stack, i);
    }
  }
  while (*filters[MATCH_SHOW_FROM] && stack->depth &&
         !fits(selection, MATCH_SHOW_FROM, *stack->frames)) {
    remove_frame(stack, 0);
  }
  int kept = stack->depth;
  while (kept && !fits(selection, MATCH_PRUNE_FROM, stack->frames[kept - 1])) kept--;
  while (kept && stack->depth > kept) remove_frame(stack, stack->depth - 1);
  if (selection->collapses) collapse(selection, stack);
  return stack->depth ||
         !(*filters[MATCH_HIDE] || *filters[MATCH_SHOW] || *filters[MATCH_SHOW_FROM]);
}

// Counts the nanoseconds in the time range during which the slice is the innermost on its thread.
static int64_t self_time(const Model *model, const ModelSelection *selection,
                         const ModelEvent *slice) {
  const ModelEvent *end = BUFFER_LAST(ModelEvent, model->events) + 1;
  int64_t time = 0;
  for (int64_t ts = slice->ts; ts < slice->ts + slice->stack.value; ts++) {
    bool is_own = ts >= selection->start && ts < selection->end;
    for (const ModelEvent *later = slice + 1; is_own && later < end && later->ts <= ts; later++) {
      is_own = later->thread != slice->thread || later->ts + later->stack.value <= ts;
    }
    time += is_own;
  }
  return time;
}

Buffer *filtered_stacks(const Model *model, const ModelSelection *selection, int64_t *unfiltered) {
  Buffer *stacks = new_buffer();
  *unfiltered = 0;
  for (size_t i = 0; i < BUFFER_COUNT(ModelEvent, model->events); i++) {
    const ModelEvent *event = BUFFER_ITEMS(ModelEvent, model->events) + i;
    ModelStack stack = event->stack;
    int64_t last = event->ts + (model->of_slices ? max_int64(stack.value - 1, 0) : 0);
    if ((selection->thread && selection->thread != event->thread) || last < selection->start ||
        event->ts >= selection->end || selection->start == selection->end) {
      continue;
    }
    if (model->of_slices) stack.value = self_time(model, selection, event);
    stack.count = model->of_slices;
    *unfiltered += stack.value;
    if (filter(selection, &stack)) BUFFER_PUSH(stacks, stack);
  }
  return stacks;
}

static void add_chrome_thread(Buffer *out, int tid, bool overlaps) {
  enum { MAX_DEPTH = 5 };
  static int last_id;
  int64_t ends[MAX_DEPTH + 1] = {MODEL_END};
  int depth = 0;
  for (int64_t ts = 0; ts < MODEL_END; ts += random_below(4)) {
    // Siblings must not touch, or their parent might have no self time to bind a flow to.
    bool follows_one = false;
    while (depth && ends[depth] <= ts) follows_one = ends[depth--] == ts;
    if (follows_one) ts++;
    if (follows_one || depth == MAX_DEPTH) continue;
    int64_t dur = 1 + random_below(overlaps ? 30 : min_int64(ends[depth] - ts, 40));
    ends[++depth] = ts + dur;
    const char *position = format("'pid':1,'tid':%d,'ts':%lld", tid, (long long)ts);
    const char *category = overlaps && !random_below(4) ? "user_annotation" : "op";
    buffer_printf(out, "{'ph':'X','name':'%s','cat':'%s',%s,'dur':%lld,'args':{'id':%d}},",
                  PATTERNS[random_below(4)], category, position, (long long)dur, ++last_id);
    if (!random_below(4))
      buffer_printf(out, "{'ph':'C','name':'c',%s,'args':{'v':%d}},", position, depth);
    if (!random_below(2)) {
      buffer_printf(out, "{'ph':'i','name':'[memory]',%s,'args':{'Bytes':%d,'Addr':%d}},", position,
                    random_below(2) ? 64 : -64, 1 + (int)random_below(4));
    }
  }
}

Text random_chrome_trace(const char *members, bool overlaps) {
  enum { FLOWS = 30 };
  Buffer *out = new_buffer();
  buffer_printf(out, "{%s'traceEvents':[", members);
  for (int tid = 1; tid <= MODEL_THREADS; tid++) add_chrome_thread(out, tid, overlaps);
  for (int point = 0; point < 2 * FLOWS; point++) {
    int tid = 1 + (int)random_below(MODEL_THREADS);
    buffer_printf(out, "{'ph':'%c','bp':'e','id':%d,'pid':1,'tid':%d,'ts':%d.5},", "sf"[point % 2],
                  point / 2, tid, (int)random_below(MODEL_END));
  }
  // An unmatched end event: its args are stored, although no slice has them.
  buffer_add(out, TEXT("{'ph':'E','pid':1,'tid':1,'ts':0,'args':{'stray':1}}]}"));
  buffer_pad(out);
  return json(out->data);
}
