// Each rule puts the symbols that are still unmatched into groups that agree in name, and perhaps
// in file and module. It then looks at each group that has symbols of both sides.
#include "analysis/matching/rules.h"

#include <stdlib.h>

#include "analysis/matching/counters.h"

enum { MAX_PAIRS_TO_TRY = 64 * 64 };  // in one group

typedef struct {
  uint32_t name;
  FileId file;
  FileId module;
} GroupKey;

typedef struct {
  GroupKey key;
  int side;
  uint32_t line;
  uint32_t column;
  SymbolId symbol;
} Member;

// The members of each side are in the order of their positions.
typedef struct {
  const Member *members[2];
  size_t counts[2];
} Group;

// How far a function has moved within a file, from the base to the trace.
typedef struct {
  int64_t file;
  int64_t lines;
  int64_t columns;
} Move;

typedef struct {
  Symbols *symbols;
  Grouping by;
  Buffer unmatched;  // Member, keyed by name alone: the symbols that a rule may still match
  Buffer members;    // Member: those of the current rule
  Interner moves;    // Move: those of the functions that were matched by their order
  Interner unmoved;  // GroupKey: the functions with a line that both sides have
  Error *error;
} Matcher;

typedef struct {
  void (*match)(Matcher *matcher, const Group *group);
  bool by_file;
  bool by_module;
} Rule;

static Symbol *symbol_in(const Matcher *matcher, const Member *member) {
  return symbol_of(matcher->symbols, member->symbol);
}

static GroupKey function_of(const Matcher *matcher, const Symbol *symbol) {
  return (GroupKey){symbol->stem, .file = file_shown(&matcher->symbols->files, symbol->key.file)};
}

// If one line of a function is on both sides, its other lines are other code and not moved code.
// That matters only where rows stand for lines.
static void note_unmoved(Matcher *matcher, const Symbol *symbol) {
  if (matcher->by != GROUP_BY_LINE || !symbol->is_one_line) return;
  GroupKey function = function_of(matcher, symbol);
  interner_add(&matcher->unmoved, KEY_OF(function), matcher->error);
}

static bool may_have_moved(const Matcher *matcher, const Group *group) {
  GroupKey function = function_of(matcher, symbol_in(matcher, group->members[NEW]));
  return !interner_find(&matcher->unmoved, KEY_OF(function));
}

static void pair(const Matcher *matcher, const Member *a, const Member *b) {
  symbol_in(matcher, a)->partner = b->symbol;
  symbol_in(matcher, b)->partner = a->symbol;
}

static bool is_one_to_one(const Group *group) {
  return group->counts[NEW] == 1 && group->counts[BASE] == 1;
}

static int compare_numbers(uint32_t a, uint32_t b) { return (a > b) - (a < b); }

static int compare_positions(const Member *a, const Member *b) {
  return a->line != b->line ? compare_numbers(a->line, b->line)
                            : compare_numbers(a->column, b->column);
}

static bool shares_position(const Group *group, int side, size_t i) {
  const Member *member = group->members[side] + i;
  return (i && !compare_positions(member - 1, member)) ||
         (i + 1 < group->counts[side] && !compare_positions(member, member + 1));
}

static void pair_at_same_line(Matcher *matcher, const Group *group) {
  for (size_t i = 0, j = 0; i < group->counts[NEW] && j < group->counts[BASE];) {
    int order = compare_positions(group->members[NEW] + i, group->members[BASE] + j);
    if (!order && !shares_position(group, NEW, i) && !shares_position(group, BASE, j)) {
      pair(matcher, group->members[NEW] + i, group->members[BASE] + j);
      note_unmoved(matcher, symbol_in(matcher, group->members[NEW] + i));
      note_unmoved(matcher, symbol_in(matcher, group->members[BASE] + j));
    }
    i += order <= 0;
    j += order >= 0;
  }
}

static Move move_between(const Group *group, size_t of_new, size_t of_base) {
  const Member *to = group->members[NEW] + of_new;
  const Member *from = group->members[BASE] + of_base;
  return (Move){to->key.file, (int64_t)to->line - from->line, (int64_t)to->column - from->column};
}

// Pairs a single function wherever it went, and several if they all moved equally far.
static void pair_in_order(Matcher *matcher, const Group *group) {
  size_t count = group->counts[NEW];
  if (count != group->counts[BASE] || !may_have_moved(matcher, group)) return;
  Move first = move_between(group, 0, 0);
  for (size_t i = 1; i < count; i++) {
    Move move = move_between(group, i, i);
    if (shares_position(group, NEW, i) || !text_equal(KEY_OF(move), KEY_OF(first))) return;
  }
  for (size_t i = 0; i < count; i++)
    pair(matcher, group->members[NEW] + i, group->members[BASE] + i);
  if (first.file) interner_add(&matcher->moves, KEY_OF(first), matcher->error);
}

// Returns the index of the only member of the other side that a known move leads to, or SIZE_MAX.
static size_t follow_known_move(const Matcher *matcher, const Group *group, int side,
                                size_t index) {
  size_t found = SIZE_MAX;
  for (size_t i = 0; i < group->counts[!side]; i++) {
    Move move = side == NEW ? move_between(group, index, i) : move_between(group, i, index);
    if (!interner_find(&matcher->moves, KEY_OF(move))) continue;
    if (found != SIZE_MAX) return SIZE_MAX;
    found = i;
  }
  return found;
}

// Pairs functions that moved as far as another function of their file.
static void pair_like_neighbours(Matcher *matcher, const Group *group) {
  if (group->counts[NEW] * group->counts[BASE] > MAX_PAIRS_TO_TRY) return;
  if (!may_have_moved(matcher, group)) return;
  for (size_t i = 0; i < group->counts[NEW]; i++) {
    size_t j = follow_known_move(matcher, group, NEW, i);
    if (j != SIZE_MAX && follow_known_move(matcher, group, BASE, j) == i) {
      pair(matcher, group->members[NEW] + i, group->members[BASE] + j);
    }
  }
}

static void pool(const Matcher *matcher, const Group *group) {
  for (int side = NEW; side <= BASE; side++) {
    for (size_t i = 0; i < group->counts[side]; i++) {
      Symbol *symbol = symbol_in(matcher, group->members[side] + i);
      symbol->partner = group->members[!side]->symbol;
      symbol->pool = group->members[NEW]->key.name;
    }
  }
}

// Functions that differ only in where they start share a row if they cannot be paired. The row
// then has no line. That does not work for a line in the name, which stays as it is.
static void pool_equal_names(Matcher *matcher, const Group *group) {
  for (int side = NEW; side <= BASE; side++) {
    for (size_t i = 0; i < group->counts[side]; i++) {
      if (symbol_has_location_in_name(symbol_in(matcher, group->members[side] + i))) return;
    }
  }
  pool(matcher, group);
}

static void pair_if_one_knows_less(Matcher *matcher, const Group *group) {
  if (!is_one_to_one(group)) return;
  const SymbolKey *a = &symbol_in(matcher, group->members[NEW])->key;
  const SymbolKey *b = &symbol_in(matcher, group->members[BASE])->key;
  const FileSet *modules = &matcher->symbols->modules;
  bool modules_agree =
      !a->module || !b->module || file_shown(modules, a->module) == file_shown(modules, b->module);
  if ((!a->file || !b->file) && modules_agree) {
    pair(matcher, group->members[NEW], group->members[BASE]);
  }
}

static void pair_or_pool(Matcher *matcher, const Group *group) {
  if (is_one_to_one(group)) {
    pair(matcher, group->members[NEW], group->members[BASE]);
  } else {
    pool(matcher, group);
  }
}

static int compare_keys(const GroupKey *a, const GroupKey *b) {
  int order = compare_numbers(a->name, b->name);
  if (!order) order = compare_numbers(a->file, b->file);
  return order ? order : compare_numbers(a->module, b->module);
}

static int compare_members(const void *left, const void *right) {
  const Member *a = left;
  const Member *b = right;
  int order = compare_keys(&a->key, &b->key);
  if (!order) order = a->side - b->side;
  if (!order) order = compare_positions(a, b);
  return order ? order : compare_numbers(a->symbol, b->symbol);
}

static bool list_members(Matcher *matcher, const Rule *rule) {
  const Symbols *symbols = matcher->symbols;
  matcher->members.size = 0;
  for (size_t i = 0; i < BUFFER_COUNT(Member, &matcher->unmatched); i++) {
    Member member = BUFFER_ITEMS(Member, &matcher->unmatched)[i];
    const Symbol *symbol = symbol_in(matcher, &member);
    // Only a file can stand in for the module.
    if (symbol->partner || (rule->by_file && !rule->by_module && !symbol->key.file)) continue;
    if (rule->by_file) member.key.file = file_shown(&symbols->files, symbol->key.file);
    if (rule->by_module) member.key.module = file_shown(&symbols->modules, symbol->key.module);
    BUFFER_PUSH(&matcher->members, member);
  }
  return buffer_check(&matcher->members, matcher->error);
}

static bool apply_rule(Matcher *matcher, const Rule *rule) {
  if (!list_members(matcher, rule)) return false;
  Member *members = BUFFER_ITEMS(Member, &matcher->members);
  size_t count = BUFFER_COUNT(Member, &matcher->members);
  if (count) qsort(members, count, sizeof *members, compare_members);
  for (size_t first = 0, end = 0; first < count; first = end) {
    Group group = {0};
    for (; end < count && !compare_keys(&members[first].key, &members[end].key); end++) {
      if (!group.counts[members[end].side]++) group.members[members[end].side] = members + end;
    }
    if (group.members[NEW] && group.members[BASE]) rule->match(matcher, &group);
  }
  return !error_occurred(matcher->error);
}

// Returns 0 for a name without a counter.
static uint32_t masked_name_of(Matcher *matcher, const Symbol *symbol, Buffer *scratch) {
  Interner *names = &matcher->symbols->names;
  return mask_counters(interner_key(names, symbol->key.name), scratch) &&
                 buffer_check(scratch, matcher->error)
             ? interner_add(names, buffer_text(scratch), matcher->error)
             : 0;
}

// Drops the names that only one side has, which spares the rules most of their sorting.
static bool keep_shared_names(Matcher *matcher) {
  Buffer memory = {0};
  if (!buffer_zero_extend(&memory, interner_count(&matcher->symbols->names) + (size_t)1)) {
    return FAIL_MEMORY(matcher->error);
  }
  uint8_t *sides = BUFFER_ITEMS(uint8_t, &memory);
  Member *members = BUFFER_ITEMS(Member, &matcher->unmatched);
  size_t count = BUFFER_COUNT(Member, &matcher->unmatched);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) sides[members[i].key.name] |= (uint8_t)(1U << members[i].side);
  for (size_t i = 0; i < count; i++) {
    if (sides[members[i].key.name] == ON_BOTH) members[kept++] = members[i];
  }
  matcher->unmatched.size = kept * sizeof *members;
  buffer_free(&memory);
  return true;
}

typedef enum { BY_STEM, BY_MASKED_NAME } Naming;

static bool list_unmatched(Matcher *matcher, Naming naming) {
  Buffer scratch = {0};
  matcher->unmatched.size = 0;
  for (SymbolId id = 1; id <= symbols_count(matcher->symbols); id++) {
    const Symbol *symbol = symbol_of(matcher->symbols, id);
    if (symbol->sides == ON_BOTH || symbol->partner) continue;
    uint32_t name = naming == BY_STEM ? symbol->stem : masked_name_of(matcher, symbol, &scratch);
    Member member = {{.name = name},
                     symbol->sides == ON_NEW ? NEW : BASE,
                     symbol->key.line,
                     symbol->key.column,
                     id};
    if (name) BUFFER_PUSH(&matcher->unmatched, member);
  }
  buffer_free(&scratch);
  return buffer_check(&matcher->unmatched, matcher->error) && !error_occurred(matcher->error) &&
         keep_shared_names(matcher);
}

bool match_symbols(Symbols *symbols, Grouping by, Progress *progress, Error *error) {
  static const Rule RULES[] = {
      {pair_at_same_line, .by_file = true, .by_module = true},
      {pair_at_same_line, .by_file = true},
      {pair_in_order, .by_file = true, .by_module = true},
      {pair_in_order, .by_file = true},
      {pair_like_neighbours, .by_file = true},
      {pool_equal_names, .by_file = true, .by_module = true},
      {pair_if_one_knows_less, .by_module = true},
      {.match = pair_if_one_knows_less},
  };
  static const Rule COUNTER_RULE = {pair_or_pool, .by_file = true, .by_module = true};
  Matcher matcher = {symbols, by, .error = error};
  for (SymbolId id = 1; id <= symbols_count(symbols); id++) {
    if (symbol_of(symbols, id)->sides == ON_BOTH) note_unmoved(&matcher, symbol_of(symbols, id));
  }
  bool ok = list_unmatched(&matcher, BY_STEM);
  for (size_t i = 0; ok && i < COUNT_OF(RULES); i++) {
    ok = apply_rule(&matcher, &RULES[i]) && progress_update(progress, 0, error);
  }
  ok = ok && list_unmatched(&matcher, BY_MASKED_NAME) && apply_rule(&matcher, &COUNTER_RULE);
  BUFFERS_FREE(&matcher.unmatched, &matcher.members);
  interner_free(&matcher.moves);
  interner_free(&matcher.unmoved);
  return ok;
}
