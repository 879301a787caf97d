#include "sql/torch/launch_join.h"

#include "base/run_sort.h"
#include "input/json/number.h"
#include "sql/tables/slice_members.h"

// Records are sorted by their correlation, and then by id.
enum { CORRELATION_WORDS = sizeof(Correlation) / sizeof(int64_t), KEY_WORDS };

enum { WANTED_BITS = 1 << 18 };

static Value json_as_value(Text json, Buffer *scratch) {
  if (*json.data == 't' || *json.data == 'f') return integer_value(*json.data == 't');
  if (*json.data != '-' && !is_digit(*json.data)) return text_value(json_text(json, scratch));
  Value number = json_number(json);
  bool is_whole = number.type == VALUE_REAL && number.real >= -0x1p63 && number.real < 0x1p63 &&
                  number.real == floor(number.real);
  return is_whole ? integer_value((int64_t)number.real) : number;
}

static bool read_correlation(LaunchJoin *join, const EventScan *event, Correlation *correlation) {
  Error *error = &join->scan->session->error;
  ArgsMember member;
  if (!slice_first_member(event, &join->key, &member, &join->args, error)) return false;
  Value value = member.kind == MEMBER_INTEGER ? integer_value(member.integer)
                : member.kind == MEMBER_JSON  ? json_as_value(member.json, &join->unescaped)
                                              : NULL_VALUE;
  *correlation = (Correlation){value.type, 0};
  if (value.type == VALUE_TEXT) {
    correlation->bits = interner_add(&join->texts, value.text, error);
    return correlation->bits && buffer_check(&join->unescaped, error);
  }
  if (value.type != VALUE_NULL) correlation->bits = number_of(value).bits;
  return true;
}

static CorrelatedSlice read_slice(const EventScan *event, Correlation correlation, Error *error) {
  return (CorrelatedSlice){correlation, event_id(event), event_column(event, SLICE_STACK, error),
                           event_column(event, SLICE_TS, error),
                           event_column(event, SLICE_DUR, error)};
}

static size_t wanted_bit(Correlation correlation) {
  return torch_hash((uint64_t)correlation.type, correlation.bits) % WANTED_BITS;
}

bool launch_join_start(LaunchJoin *join, SourceScan *scan) {
  SqlSession *session = scan->session;
  Error *error = &session->error;
  launch_join_free(join);
  *join = (LaunchJoin){scan, .key = {.name = TEXT("correlation")}};
  join->launches = sorter_create(&session->space, sizeof(CorrelatedSlice), KEY_WORDS, error);
  join->work = sorter_create(&session->space, sizeof(GpuWork), KEY_WORDS, error);
  return !error_occurred(error);
}

static bool add_slice(void *context, const TorchSlice *slice, Error *error) {
  LaunchJoin *join = context;
  Correlation correlation;
  if (!read_correlation(join, &slice->event, &correlation)) return false;
  bool is_work = slice->roles & ROLE_WORK;
  if (!is_work && correlation.type == VALUE_NULL) return true;
  if (join->wanted.size) {
    size_t bit = wanted_bit(correlation);
    if (!(BUFFER_ITEMS(uint8_t, &join->wanted)[bit / 8] >> bit % 8 & 1)) return true;
  }
  GpuWork work = {read_slice(&slice->event, correlation, error), 0};
  return is_work ? sorter_add(join->work, &work, error)
                 : sorter_add(join->launches, &work.slice, error);
}

static bool add_slices(LaunchJoin *join, unsigned roles) {
  Error *error = &join->scan->session->error;
  if (!source_scan_visit(join->scan, roles, add_slice, join)) return false;
  join->launch = sorter_next(join->launches, error);
  return !error_occurred(error);
}

bool launch_join_add_all(LaunchJoin *join) { return add_slices(join, ROLE_LAUNCH | ROLE_WORK); }

bool launch_join_add_work(LaunchJoin *join, const EventScan *work, int64_t extra) {
  Error *error = &join->scan->session->error;
  Correlation correlation;
  if (!read_correlation(join, work, &correlation)) return false;
  if (!buffer_zero_extend(&join->wanted, WANTED_BITS / 8)) return FAIL_MEMORY(error);
  size_t bit = wanted_bit(correlation);
  BUFFER_ITEMS(uint8_t, &join->wanted)[bit / 8] |= (uint8_t)(1 << bit % 8);
  GpuWork record = {read_slice(work, correlation, error), extra};
  return !error_occurred(error) && sorter_add(join->work, &record, error);
}

bool launch_join_add_launches(LaunchJoin *join) {
  return !join->wanted.size || add_slices(join, ROLE_LAUNCH);
}

static int compare_launch(const CorrelatedSlice *launch, const GpuWork *work) {
  return compare_records((const int64_t *)launch, (const int64_t *)work, CORRELATION_WORDS);
}

const GpuWork *launch_join_next(LaunchJoin *join, const CorrelatedSlice **launch) {
  if (!join->work) return NULL;
  Error *error = &join->scan->session->error;
  if (!torch_may_continue(join->scan->session, &join->pairs_read)) return NULL;
  const GpuWork *work = sorter_next(join->work, error);
  if (!work) return NULL;
  while (join->launch && compare_launch(join->launch, work) < 0) {
    join->launch = sorter_next(join->launches, error);
  }
  *launch = join->launch && !compare_launch(join->launch, work) ? join->launch : NULL;
  return error_occurred(error) ? NULL : work;
}

void launch_join_free(LaunchJoin *join) {
  BUFFERS_FREE(&join->args, &join->unescaped, &join->wanted);
  interner_free(&join->texts);
  sorter_destroy(join->launches);
  sorter_destroy(join->work);
}
