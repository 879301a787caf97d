#include "analysis/flame.h"
#include "support/model.h"

static const Box *box_at(const Flame *flame, size_t index) {
  REQUIRE(index < BUFFER_COUNT(Box, &flame->boxes));
  return BUFFER_ITEMS(Box, &flame->boxes) + index;
}

static size_t box_count(const Flame *flame) { return BUFFER_COUNT(Box, &flame->boxes); }

static void build(Flame *flame, Trace *trace, Trace *base, const char *options) {
  Error error = {0};
  if (!flame_build(flame, analysis_of(trace, base, options), &error))
    ck_abort_msg("%s: %s", options, error.message);
}

// From the zoomed box on: total = self + folded + children, and the heaviest child comes first.
static void check_sums(const Flame *flame) {
  for (size_t i = flame->zoomed; i < box_count(flame); i++) {
    const Box *box = box_at(flame, i);
    Amount left[] = {box->sides[NEW].total - box->sides[NEW].self - box->folded[NEW],
                     box->sides[BASE].total - box->sides[BASE].self - box->folded[BASE]};
    Amount weight = fabsl(box->sides[NEW].self) + fabsl(box->sides[BASE].self) + box->folded_weight;
    Amount previous = INFINITY;
    for (size_t j = i + 1; j < box_count(flame) && box_at(flame, j)->depth > box->depth; j++) {
      const Box *child = box_at(flame, j);
      if (child->depth > box->depth + 1) continue;
      for (int side = NEW; side <= BASE; side++) left[side] -= child->sides[side].total;
      weight += child->weight;
      REQUIRE(child->weight <= previous);
      previous = child->weight;
    }
    REQUIRE(left[NEW] == 0 && left[BASE] == 0 && weight == box->weight);
  }
}

// Gives the total of the stacks with a frame called "fc".
static int64_t add_paths(const Model *model, const ModelSelection *selection, bool inverts,
                         int side, Buffer *sums) {
  int64_t unfiltered;
  int64_t matched = 0;
  Buffer *stacks = filtered_stacks(model, selection, &unfiltered);
  for (size_t i = 0; i < BUFFER_COUNT(ModelStack, stacks); i++) {
    const ModelStack *stack = BUFFER_ITEMS(ModelStack, stacks) + i;
    const char *path = "";
    bool matches = false;
    for (int depth = 0; depth <= stack->depth; depth++) {
      if (depth) {
        const Frame *frame = stack->frames[inverts ? stack->depth - depth : depth - 1];
        path = format("%s;%s", path, frame_key(selection, frame));
        matches |= text_equal(frame->name, TEXT("fc"));
      }
      Tally *tally = &sum_for(sums, path)->sides[side];
      tally->total += (Amount)stack->value;
      if (depth == stack->depth) tally->self += (Amount)stack->value;
      if (inverts ? depth > 0 : depth == stack->depth) tally->count += stack->count;
    }
    if (matches) matched += stack->value;
  }
  return matched;
}

// Gives the path of each box.
static const char **check_boxes(const Flame *flame, const ModelSelection *selection, Buffer *sums,
                                int width) {
  Buffer *paths = new_buffer();
  const char *open[MAX_MODEL_DEPTH + 1] = {""};
  for (size_t i = 0; i < box_count(flame); i++) {
    const Box *box = box_at(flame, i);
    if (box->depth) {
      open[box->depth] =
          format("%s;%s", open[box->depth - 1], item_key(selection, &flame->tree.items, box->item));
    }
    BUFFER_PUSH(paths, open[box->depth]);
    const Tally *expected = sum_for(sums, open[box->depth])->sides;
    REQUIRE(box->sides[NEW].count == expected[NEW].count);
    for (int side = NEW; side <= BASE; side++) {
      REQUIRE(box->sides[side].self == expected[side].self);
      REQUIRE(box->sides[side].total == expected[side].total);
    }
  }
  check_sums(flame);

  // There is a box for exactly those paths that lie under the zoomed box and are at least a pixel
  // wide.
  const char **result = BUFFER_ITEMS(const char *, paths);
  const char *prefix = format("%s;", result[flame->zoomed]);
  size_t wide = 0;
  for (size_t i = 0; i < BUFFER_COUNT(Sum, sums); i++) {
    const Sum *sum = BUFFER_ITEMS(Sum, sums) + i;
    Amount weight = sum->sides[NEW].total + sum->sides[BASE].total;
    wide += text_starts_with(text_of(sum->key), text_of(prefix)) && weight > 0 &&
            weight * width >= box_at(flame, flame->zoomed)->weight;
  }
  REQUIRE(box_count(flame) == flame->zoomed + 1 + wide);
  return result;
}

START_TEST(agrees_with_stacks_that_are_spelled_out) {
  random_seed(_i);
  Model model = random_model(_i % 2);
  Model other = random_model(_i % 2);
  for (int round = 0; round < 16; round++) {
    ModelSelection selection = random_selection();
    selection.is_comparison = !random_below(3);
    Trace *base = selection.is_comparison ? other.trace : NULL;
    bool inverts = round % 2;
    int width = 16 << random_below(6);
    Buffer *sums = new_buffer();
    int64_t matched = add_paths(&model, &selection, inverts, NEW, sums);
    if (base) add_paths(&other, &selection, inverts, BASE, sums);

    Flame whole;
    const char *options =
        format("%s invert=%d width=%d search=fc", selection_as_options(&selection), inverts, width);
    build(&whole, model.trace, base, options);
    const char **paths = check_boxes(&whole, &selection, sums, width);
    REQUIRE(selection.by == GROUP_BY_FILE || selection.by == GROUP_BY_MODULE ||
            whole.matched[NEW] == (Amount)matched);

    Flame part;
    bool has_match = whole.matched[NEW] + whole.matched[BASE] > 0;
    REQUIRE(has_match == (whole.match.depth > 0));
    if (has_match) {
      build(&part, model.trace, base,
            format("%s zoom=%u.%u", options, whole.match.node, whole.match.depth));
      REQUIRE(box_at(&part, part.zoomed)->matches);
      flame_free(&part);
    }

    size_t chosen = (size_t)random_below((int64_t)box_count(&whole));
    const Box *box = box_at(&whole, chosen);
    build(&part, model.trace, base, format("%s zoom=%u.%u", options, box->node, box->depth));
    REQUIRE(part.zoomed == box->depth);
    ck_assert_str_eq(check_boxes(&part, &selection, sums, width)[part.zoomed], paths[chosen]);

    options = format("%s zoom=%u.%u", options, box->node, box->depth);
    REQUIRE(flame_lay_out_again(&whole, analysis_of(model.trace, base, options), &(Error){0}));
    REQUIRE(box_count(&whole) == box_count(&part) && whole.matched[NEW] == part.matched[NEW]);
    ck_assert_str_eq(check_boxes(&whole, &selection, sums, width)[whole.zoomed], paths[chosen]);
    flame_free(&part);
    flame_free(&whole);
  }
}
END_TEST

START_TEST(bounds_its_boxes) {
  Buffer *text = new_buffer();
  for (int i = 0; i < 1000; i++) buffer_printf(text, "r%d;%sl%d 1\n", i, repeated("f;", 30), i);
  Flame flame;
  build(&flame, import(buffer_text(text)), NULL, format("width=16384 invert=%d", _i));
  ck_assert_uint_le(box_count(&flame), 20000);
  ck_assert(box_at(&flame, 0)->sides[NEW].total == 1000);
  check_sums(&flame);
  flame_free(&flame);
}
END_TEST

START_TEST(bounds_its_levels_and_zooms_past_them) {
  Trace *trace = import(text_of(format("%sleaf 3\n", repeated("f;g;", 25000))));
  const char *zoom = "0.0";
  for (uint32_t round = 1; round <= 3; round++) {
    Flame flame;
    build(&flame, trace, NULL, format("invert=%d zoom=%s", _i, zoom));
    const Box *last = box_at(&flame, box_count(&flame) - 1);
    ck_assert_uint_eq(flame.zoomed, round > 1 ? 64 : 0);
    ck_assert_uint_eq(box_count(&flame) - flame.zoomed, 512);
    ck_assert_uint_eq(last->depth, 511 * round);
    ck_assert(last->folded[NEW] == 3);
    zoom = format("%u.%u", last->node, last->depth);
    flame_free(&flame);
  }
}
END_TEST

START_TEST(gives_negative_values_a_width) {
  Flame flame;
  build(&flame, import(TEXT("a;b 2\na;c -2\n")), NULL, format("invert=%d", _i));
  ck_assert(box_at(&flame, 0)->sides[NEW].total == 0 && box_at(&flame, 0)->weight == 4);
  check_sums(&flame);
  flame_free(&flame);
}
END_TEST

static const char *const BAD_ZOOMS[] = {"x", "1", "1.", "9.1", "1.2", "-1.0", "1.-1", "3.2"};

START_TEST(refuses_a_zoom_that_is_no_box) {
  Error error = {0};
  Flame flame;
  flame_build(&flame,
              analysis_of(import(TEXT("a;b 2\na;c 0\n")), NULL, format("zoom=%s", BAD_ZOOMS[_i])),
              &error);
  ck_assert_int_eq(error.code, ERROR_NOT_FOUND);
  flame_free(&flame);
}
END_TEST

TEST_FILE(flame) {
  tcase_add_loop_test(tests, agrees_with_stacks_that_are_spelled_out, 0, 8);
  tcase_add_loop_test(tests, bounds_its_boxes, 0, 2);
  tcase_add_loop_test(tests, bounds_its_levels_and_zooms_past_them, 0, 2);
  tcase_add_loop_test(tests, gives_negative_values_a_width, 0, 2);
  ADD_EACH(tests, refuses_a_zoom_that_is_no_box, BAD_ZOOMS);
}
