// Matches collectives across ranks. A rank that arrives late finds the others waiting, so its own
// collective is the shortest. Only durations are compared, and the hosts' clocks need not agree.
#include "sql/torch/collective_order.h"
#include "sql/torch/torch_tables.h"

static const char *const REASONS[] = {
    [MATCHED] = NULL,
    [UNMATCHED_POINT_TO_POINT] = "a send or receive",
    [UNMATCHED_NO_RANK] = "the file states no rank",
    [UNMATCHED_ALONE] = "no other rank recorded it",
    [UNMATCHED_REPEATED_RANK] = "a rank occurs twice",
    [UNMATCHED_NO_GROUP] = "its process group is not recorded",
    [UNMATCHED_GROUP_SIZE] = "more ranks than its group has",
    [UNMATCHED_COUNTS] = "the ranks' counts differ",
    [UNMATCHED_KINDS] = "the ranks' kinds differ",
    [UNMATCHED_SIZES] = "the ranks' sizes differ",
    [UNMATCHED_TIMES] = "the ranks' timings differ",
    [UNMATCHED_UNFINISHED] = "unfinished on a rank",
};

typedef struct {
  CollectiveOrder order;
  const OrderedCollective *next;  // NULL at the end
  size_t records_read;

  CollectiveSeries series;
  ProcessGroup group;
  Buffer members;  // Bounds: the batches that each rank of the series recorded

  UnmatchedReason batch_unmatched;
  int64_t batch_start;  // how many collectives of the series come before the batch
  int64_t batch_end;

  // One collective, on each of its ranks.
  Buffer same;  // OrderedCollective
  size_t rows_read;
  UnmatchedReason unmatched;
  int64_t shortest;
  int64_t total_waited;
} Matcher;

static void advance(Matcher *matcher, SqlSession *session) {
  bool goes_on = torch_may_continue(session, &matcher->records_read);
  matcher->next = goes_on ? sorter_next(matcher->order.sorter, &session->error) : NULL;
}

static bool is_in_slot(const OrderedCollective *record, const OrderedCollective *first) {
  return record && record->series == first->series && record->batch == first->batch &&
         record->slot == first->slot;
}

static void read_members(Matcher *matcher, SqlSession *session) {
  OrderedCollective first = *matcher->next;
  INTERNER_GET(&matcher->order.series, (uint32_t)first.series, matcher->series);
  matcher->group = (ProcessGroup){0};
  if (matcher->series.group) {
    INTERNER_GET(&matcher->order.calls.groups.groups, matcher->series.group, matcher->group);
  }
  matcher->members.size = 0;
  matcher->batch_end = 0;
  for (; is_in_slot(matcher->next, &first); advance(matcher, session)) {
    BUFFER_PUSH(&matcher->members, matcher->next->recorded_batches);
  }
}

// The least and the most time that can lie between the moments at which all ranks were in a
// batch's first and last collective. It allows for clocks that run at slightly different rates.
static Bounds possible_elapsed(const BatchOutline *outline) {
  enum { SLACK_NS = 1000000, SLACK_DIVISOR = 1000 };
  int64_t most = saturating_subtract(outline->last.high, outline->first.low);
  int64_t least = saturating_subtract(outline->last.low, outline->first.high);
  return (Bounds){least, saturating_add(most, SLACK_NS + most / SLACK_DIVISOR)};
}

static size_t count_recording_ranks(const Matcher *matcher, int64_t batch) {
  size_t count = 0;
  for (size_t i = 0; i < BUFFER_COUNT(Bounds, &matcher->members); i++) {
    Bounds batches = BUFFER_ITEMS(Bounds, &matcher->members)[i];
    count += batches.low <= batch && batch <= batches.high;
  }
  return count;
}

static UnmatchedReason read_outlines(Matcher *matcher, SqlSession *session) {
  OrderedCollective first = *matcher->next;
  bool counts_differ = false;
  bool kinds_differ = false;
  bool sizes_differ = false;
  uint64_t sizes = 0;
  Bounds elapsed = UNBOUNDED;
  size_t ranks = 0;
  int64_t source = 0;
  matcher->batch_start = matcher->batch_end;
  for (; is_in_slot(matcher->next, &first); advance(matcher, session), ranks++) {
    const BatchOutline *outline = &matcher->next->outline;
    // A rank has two outlines if it recorded two steps with one number.
    counts_differ |= outline->count != first.outline.count || matcher->next->source == source;
    kinds_differ |= outline->kinds != first.outline.kinds;
    if (!sizes) sizes = outline->sizes;
    sizes_differ |= outline->sizes && outline->sizes != sizes;
    Bounds own = possible_elapsed(outline);
    elapsed = (Bounds){max_int64(elapsed.low, own.low), min_int64(elapsed.high, own.high)};
    source = matcher->next->source;
    matcher->batch_end = max_int64(matcher->batch_end, matcher->batch_start + outline->count);
  }
  if (matcher->series.unmatched) return matcher->series.unmatched;
  size_t members = BUFFER_COUNT(Bounds, &matcher->members);
  if (matcher->group.size && (int64_t)members > matcher->group.size) return UNMATCHED_GROUP_SIZE;
  if (counts_differ || ranks != count_recording_ranks(matcher, first.batch))
    return UNMATCHED_COUNTS;
  if (kinds_differ) return UNMATCHED_KINDS;
  if (sizes_differ) return UNMATCHED_SIZES;
  // Without steps or sequence numbers, nothing else shows that the profiles began together.
  if (matcher->series.batching == BATCH_WHOLE && elapsed.low > elapsed.high) return UNMATCHED_TIMES;
  return MATCHED;
}

static void compare_durations(Matcher *matcher, Error *error) {
  const OrderedCollective *same = BUFFER_ITEMS(OrderedCollective, &matcher->same);
  size_t count = BUFFER_COUNT(OrderedCollective, &matcher->same);
  matcher->unmatched = matcher->batch_unmatched;
  if (!matcher->unmatched && count == 1) matcher->unmatched = UNMATCHED_ALONE;
  matcher->shortest = INT64_MAX;
  matcher->total_waited = 0;
  for (size_t i = 0; i < count && !matcher->unmatched; i++) {
    matcher->shortest = min_int64(matcher->shortest, same[i].collective.dur);
    if (same[i].collective.is_unfinished) matcher->unmatched = UNMATCHED_UNFINISHED;
  }
  for (size_t i = 0; i < count && !matcher->unmatched; i++) {
    add_to_sum(&matcher->total_waited,
               saturating_subtract(same[i].collective.dur, matcher->shortest), error);
  }
}

static bool read_collective(Matcher *matcher, SqlSession *session) {
  Error *error = &session->error;
  if (matcher->next && matcher->next->batch == BATCH_OF_MEMBERS) read_members(matcher, session);
  if (matcher->next && matcher->next->slot == SLOT_OF_OUTLINES) {
    matcher->batch_unmatched = read_outlines(matcher, session);
  }
  if (!matcher->next) return false;
  OrderedCollective first = *matcher->next;
  matcher->same.size = 0;
  matcher->rows_read = 0;
  for (; is_in_slot(matcher->next, &first); advance(matcher, session)) {
    BUFFER_PUSH(&matcher->same, *matcher->next);
  }
  if (!buffer_check(&matcher->same, error) || !buffer_check(&matcher->members, error)) return false;
  compare_durations(matcher, error);
  return !error_occurred(error);
}

static Value known_value(int64_t number) { return number < 0 ? NULL_VALUE : integer_value(number); }

static Value sequence_of(const Matcher *matcher, const OrderedCollective *record) {
  if (matcher->unmatched == UNMATCHED_POINT_TO_POINT) return NULL_VALUE;
  if (matcher->series.batching == BATCH_BY_SEQUENCE) return integer_value(record->batch);
  if (!matcher->unmatched) record = BUFFER_ITEMS(OrderedCollective, &matcher->same);
  return integer_value(matcher->batch_start + record->collective.index + 1);
}

static bool next_collective(void *state, SqlSession *session, Value *row) {
  Matcher *matcher = state;
  if (matcher->rows_read == BUFFER_COUNT(OrderedCollective, &matcher->same) &&
      !read_collective(matcher, session)) {
    return false;
  }
  const Interner *texts = &matcher->order.calls.job.texts;
  const OrderedCollective *record =
      BUFFER_ITEMS(OrderedCollective, &matcher->same) + matcher->rows_read++;
  const Collective *collective = &record->collective;
  row[0] = integer_value(collective->id);
  row[1] = integer_value(collective->ts);
  row[2] = integer_value(collective->dur);
  row[3] = integer_value(record->source);
  row[4] = text_value(interner_key(texts, matcher->group.name));
  row[5] = sequence_of(matcher, record);
  row[6] = text_value(interner_key(texts, collective->name));
  row[7] = known_value(collective->bytes);
  row[8] = row[9] = row[10] = NULL_VALUE;
  if (!matcher->unmatched) {
    int64_t waited = saturating_subtract(collective->dur, matcher->shortest);
    row[8] = integer_value(waited);
    row[9] = integer_value(waited ? 0 : matcher->total_waited);
    row[10] = integer_value((int64_t)BUFFER_COUNT(OrderedCollective, &matcher->same));
  }
  row[11] = string_value(REASONS[matcher->unmatched]);
  row[12] = id_value(matcher->group.size);
  row[13] = known_value(collective->step);
  return true;
}

static bool start_matcher(void *state, SqlSession *session) {
  Matcher *matcher = state;
  if (collective_order_start(&matcher->order, session)) advance(matcher, session);
  return !error_occurred(&session->error);
}

static void clear_matcher(void *state) {
  Matcher *matcher = state;
  collective_order_free(&matcher->order);
  BUFFERS_FREE(&matcher->members, &matcher->same);
}

const TorchTable TORCH_COLLECTIVES = {
    "_torch_collectives",
    "CREATE TABLE x (id INTEGER, ts INTEGER, dur INTEGER, source_id INTEGER, process_group TEXT,"
    " sequence INTEGER, collective TEXT, bytes INTEGER, waited INTEGER, caused INTEGER,"
    " compared INTEGER, unmatched TEXT, group_size INTEGER, step INTEGER)",
    sizeof(Matcher),
    start_matcher,
    next_collective,
    clear_matcher};
