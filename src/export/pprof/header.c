#include "export/pprof/header.h"

// The values that the sources have for a key of text.
typedef struct {
  Buffer first;
  size_t count;
  bool differ;
} Texts;

typedef struct {
  int64_t first;
  int64_t min;
  int64_t max;
  int64_t sum;
} Integers;

// The caller frees `first`.
static Texts read_texts(const Originals *originals, const char *key) {
  Texts texts = {0};
  for (OriginalValues values = originals_values(originals, key); originals_next(&values);) {
    if (!texts.count++) buffer_add(&texts.first, values.text);
    texts.differ |= !text_equal(values.text, buffer_text(&texts.first));
  }
  buffer_check(&texts.first, originals->error);
  return texts;
}

// No stored value is 0.
static Integers read_integers(const Originals *originals, const char *key) {
  Integers all = {0};
  for (OriginalValues values = originals_values(originals, key); originals_next(&values);) {
    if (!all.first) all.first = all.min = all.max = values.integer;
    all.min = min_int64(all.min, values.integer);
    all.max = max_int64(all.max, values.integer);
    all.sum = saturating_add(all.sum, values.integer);
  }
  return all;
}

static void send_first(Encoder *encoder, unsigned field, const Texts *texts) {
  encoder_send_number(encoder, field, encoder_string(encoder, buffer_text(&texts->first)));
}

// Profiles of different kinds, such as CPU and heap, have no common period.
static void write_period(const Originals *originals, Encoder *encoder) {
  Texts type = read_texts(originals, "period_type");
  Texts unit = read_texts(originals, "period_unit");
  Integers period = read_integers(originals, "period");
  if (!type.differ) {
    if (type.count || unit.count) {
      encoder_send_type(encoder, PPROF_PERIOD_TYPE, buffer_text(&type.first),
                        buffer_text(&unit.first));
    }
    encoder_send_number(encoder, PPROF_PERIOD, (uint64_t)(unit.differ ? period.first : period.max));
  }
  BUFFERS_FREE(&type.first, &unit.first);
}

// A comment that several sources share is written once.
static void write_comments(const Originals *originals, Encoder *encoder) {
  Interner seen = {0};
  for (OriginalValues values = originals_values(originals, "comment"); originals_next(&values);) {
    uint32_t known = interner_count(&seen);
    if (interner_add(&seen, values.text, encoder->error) > known || originals->source_count == 1) {
      encoder_send_number(encoder, PPROF_COMMENT, encoder_string(encoder, values.text));
    }
  }
  interner_free(&seen);
}

static void write_doc_url(const Originals *originals, Encoder *encoder) {
  Texts url = read_texts(originals, "doc_url");
  send_first(encoder, PPROF_DOC_URL, &url);
  buffer_free(&url.first);
}

static bool is_unanimous(const Originals *originals, const Texts *texts) {
  return !texts->differ && (!texts->count || texts->count == originals->source_count);
}

// The frames are dropped already, but pprof applies the patterns of the export to its -diff_base
// too. They are left out if they could drop frames that an import kept.
static void write_patterns(const Originals *originals, Encoder *encoder) {
  Texts drop = read_texts(originals, "drop_frames");
  Texts keep = read_texts(originals, "keep_frames");
  if (is_unanimous(originals, &drop) && is_unanimous(originals, &keep)) {
    send_first(encoder, PPROF_DROP_FRAMES, &drop);
    send_first(encoder, PPROF_KEEP_FRAMES, &keep);
  }
  BUFFERS_FREE(&drop.first, &keep.first);
}

static bool keeps_stacks_as_imported(const AnalysisRequest *analysis) {
  const Selection *selection = analysis->selection;
  return !analysis->base && !selection->invert && selection->by != GROUP_BY_FILE &&
         selection->by != GROUP_BY_MODULE;
}

bool header_write(const Originals *originals, const AnalysisRequest *analysis, Encoder *encoder) {
  encoder_send_number(encoder, PPROF_TIME_NANOS,
                      (uint64_t)read_integers(originals, "time_nanos").min);
  encoder_send_number(encoder, PPROF_DURATION_NANOS,
                      (uint64_t)read_integers(originals, "duration_nanos").sum);
  write_period(originals, encoder);
  write_comments(originals, encoder);
  write_doc_url(originals, encoder);
  if (keeps_stacks_as_imported(analysis)) write_patterns(originals, encoder);
  return !error_occurred(encoder->error);
}
