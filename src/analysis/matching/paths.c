// Files that only one side has go into a tree of path suffixes, without versions. Two files are
// proposed as a pair at the longest suffix that only they share. The pair is then dropped if the
// paths, or the other pairs, suggest two files that merely have the same name.
#include "analysis/matching/paths.h"

#include "base/pair_table.h"

enum { MAX_COMPONENTS = 64 };  // of a path; those before them are ignored

typedef struct {
  FileId file;
  int side;
  uint32_t length;          // in components, like the next two
  uint32_t package_length;  // from the name of its package on, or 0 outside a dependency
  uint32_t suffix_length;
  uint32_t suffix;   // a node of Matcher.suffixes; 0 once the file is out of the running
  uint32_t partner;  // 1 + its index, or 0
} Candidate;

// Flags of a directory. ON_NEW and ON_BASE say that it holds a file of that side that has a match.
enum { HAS_STAYED = ON_BOTH + 1 };  // it holds a file that both sides have

typedef struct {
  FileSet *files;
  Buffer candidates;  // Candidate
  Interner components;
  PairTable suffixes;  // pairs of a shorter suffix and the component before it
  Interner directories;
  Buffer flags;    // uint8_t, by directory
  Interner roots;  // what precedes the suffix of a pair
  Interner moves;  // Pair of roots: those of the pairs that were accepted
  Error *error;
} Matcher;

static bool is_separator(char c) { return c == '/' || c == '\\'; }

// Removes the last component, and returns it. What is left is empty or ends in a separator.
static Text take_component(Text *path) {
  size_t end = path->size;
  while (end && is_separator(path->data[end - 1])) end--;
  size_t start = end;
  while (start && !is_separator(path->data[start - 1])) start--;
  path->size = start;
  return (Text){path->data + start, end - start};
}

// A drive and a URL's scheme count as roots.
static bool is_absolute(Text path) {
  size_t i = 0;
  while (i < path.size && !is_separator(path.data[i])) i++;
  return i < path.size && (!i || path.data[i - 1] == ':');
}

static bool holds_packages(Text directory) {
  static const char *const NAMES[] = {"site-packages", "dist-packages", "node_modules", "gems",
                                      "index.crates.io"};
  Text stem = without_version(directory);
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
    if (text_equal(stem, text_of(NAMES[i]))) return true;
  }
  // Python's standard library, and Cargo's older registry.
  return stem.size < directory.size &&
         (text_equal(stem, TEXT("python")) || text_equal(stem, TEXT("github.com")));
}

static Text path_of(const Matcher *matcher, FileId file) {
  return interner_key(&matcher->files->names, file);
}

static size_t candidate_count(const Matcher *matcher) {
  return BUFFER_COUNT(Candidate, &matcher->candidates);
}

static Candidate *candidate_at(const Matcher *matcher, size_t index) {
  return BUFFER_ITEMS(Candidate, &matcher->candidates) + index;
}

static void add_component(Matcher *matcher, Candidate *candidate, Text component) {
  bool is_directory = candidate->length > 0;
  if (is_directory && !candidate->package_length) {
    bool is_go_module = text_find(component, TEXT("@v")) && *component.data != '@';
    if (holds_packages(component)) candidate->package_length = candidate->length;
    if (is_go_module) candidate->package_length = candidate->length + 1;
  }
  uint32_t id = interner_add(&matcher->components,
                             is_directory ? without_version(component) : component, matcher->error);
  candidate->suffix =
      pair_table_add(&matcher->suffixes, (Pair){candidate->suffix, id}, matcher->error);
  candidate->suffix_length = ++candidate->length;
}

static bool add_candidate(Matcher *matcher, FileId file, int side) {
  Candidate candidate = {.file = file, .side = side};
  for (Text rest = path_of(matcher, file); rest.size && candidate.length < MAX_COMPONENTS;) {
    Text component = take_component(&rest);
    if (component.size && !text_equal(component, TEXT("."))) {
      add_component(matcher, &candidate, component);
    }
  }
  return !error_occurred(matcher->error) &&
         (BUFFER_PUSH(&matcher->candidates, candidate) || FAIL_MEMORY(matcher->error));
}

// Decides among the files whose suffix has this length. Those that meet no file of the other side
// go on with a shorter one, but not past the name of their package.
static void propose_at_length(Matcher *matcher, uint32_t length, CandidateCount *tallies) {
  for (size_t i = 0; i < candidate_count(matcher); i++) {
    const Candidate *candidate = candidate_at(matcher, i);
    if (candidate->suffix && candidate->suffix_length == length) {
      count_candidate(&tallies[candidate->suffix], candidate->side, (uint32_t)i + 1);
    }
  }
  for (size_t i = 0; i < candidate_count(matcher); i++) {
    Candidate *candidate = candidate_at(matcher, i);
    if (!candidate->suffix || candidate->suffix_length != length) continue;
    const CandidateCount *tally = &tallies[candidate->suffix];
    if (has_unique_match(tally)) candidate->partner = tally->last[!candidate->side];
    bool goes_on = !tally->counts[!candidate->side] && length > candidate->package_length;
    candidate->suffix = goes_on ? pair_table_get(&matcher->suffixes, candidate->suffix).first : 0;
    candidate->suffix_length -= goes_on;
  }
}

static bool propose_pairs(Matcher *matcher) {
  Buffer tallies = {0};
  size_t count = (size_t)pair_table_count(&matcher->suffixes) + 1;
  if (!buffer_zero_extend(&tallies, count * sizeof(CandidateCount)))
    return FAIL_MEMORY(matcher->error);
  for (uint32_t length = MAX_COMPONENTS; length; length--) {
    propose_at_length(matcher, length, BUFFER_ITEMS(CandidateCount, &tallies));
  }
  buffer_free(&tallies);
  return true;
}

static bool flag_directory(Matcher *matcher, FileId file, unsigned flags) {
  Text directory = path_of(matcher, file);
  // A name such as "<string>" or "node:fs" says nothing about any directory.
  Text name = take_component(&directory);
  if (!directory.size && (*name.data == '<' || memchr(name.data, ':', name.size))) return true;
  uint32_t id = interner_add(&matcher->directories, directory, matcher->error);
  if (!id || !buffer_zero_extend(&matcher->flags, id + (size_t)1)) {
    return FAIL_MEMORY(matcher->error);
  }
  BUFFER_ITEMS(uint8_t, &matcher->flags)[id] |= (uint8_t)flags;
  return true;
}

// Whether a directory from `first` to `last` levels above the file has a flag. Level 1 holds it.
static bool has_flag_above(const Matcher *matcher, const Candidate *candidate, uint32_t first,
                           uint32_t last, unsigned flag) {
  Text directory = path_of(matcher, candidate->file);
  bool has_root = is_absolute(directory);
  for (uint32_t level = 1; level <= last && level <= candidate->length; level++) {
    take_component(&directory);
    if (has_root && !directory.size) break;  // a drive is not in the working directory
    uint32_t id = level >= first ? interner_find(&matcher->directories, directory) : 0;
    if (id && (BUFFER_ITEMS(uint8_t, &matcher->flags)[id] & flag)) return true;
  }
  return false;
}

static bool has_stayed(const Matcher *matcher, const Candidate *candidate, uint32_t levels) {
  return has_flag_above(matcher, candidate, 1, levels, HAS_STAYED);
}

// Whether the directory in which the paths differ is within a tree that is matched already, as
// app/users/views.py and app/orders/views.py are beside app/main.py.
static bool is_in_matched_tree(const Matcher *matcher, const Candidate *candidate) {
  return has_flag_above(matcher, candidate, candidate->suffix_length + 1, MAX_COMPONENTS,
                        1U << candidate->side);
}

// Whether the file's name alone is enough to find it in another directory.
static bool may_match_by_name(const Matcher *matcher, const Candidate *candidate) {
  Text path = path_of(matcher, candidate->file);
  if (!is_absolute(path) || candidate->package_length) return false;
  Text name = take_component(&path);
  return !text_equal(name, TEXT("__init__.py")) && !text_equal(name, TEXT("mod.rs"));
}

static bool is_whole(const Candidate *candidate) {
  return candidate->suffix_length == candidate->length;
}

// Whether `part` is `whole` as seen from one of its directories.
static bool is_short_form(const Matcher *matcher, const Candidate *part, const Candidate *whole) {
  return is_whole(part) && !is_absolute(path_of(matcher, part->file)) &&
         is_absolute(path_of(matcher, whole->file));
}

static bool is_same_file(const Matcher *matcher, const Candidate *a, const Candidate *b) {
  uint32_t shared = a->suffix_length;
  if ((is_whole(a) && is_whole(b)) || (a->package_length && b->package_length) ||
      is_short_form(matcher, a, b) || is_short_form(matcher, b, a)) {
    return true;
  }
  return (shared > 1 || (may_match_by_name(matcher, a) && may_match_by_name(matcher, b))) &&
         !has_stayed(matcher, a, shared) && !has_stayed(matcher, b, shared) &&
         !(is_in_matched_tree(matcher, a) && is_in_matched_tree(matcher, b));
}

static uint32_t root_of(Matcher *matcher, const Candidate *candidate) {
  Text root = path_of(matcher, candidate->file);
  for (uint32_t i = 0; i < candidate->suffix_length; i++) take_component(&root);
  return interner_add(&matcher->roots, root, matcher->error);
}

// With `follows_moves`, accepts the pairs that went from and to the same roots as an accepted pair.
static bool accept_pairs(Matcher *matcher, bool follows_moves) {
  for (size_t i = 0; i < candidate_count(matcher) && !error_occurred(matcher->error); i++) {
    const Candidate *from = candidate_at(matcher, i);
    if (!from->partner || from->side != BASE) continue;
    const Candidate *to = candidate_at(matcher, from->partner - 1);
    if (has_stayed(matcher, from, 1) || has_stayed(matcher, to, 1)) continue;
    Pair move = {root_of(matcher, from), root_of(matcher, to)};
    if (follows_moves ? interner_find(&matcher->moves, KEY_OF(move)) != 0
                      : is_same_file(matcher, from, to)) {
      file_set_pair(matcher->files, from->file, to->file);
      interner_add(&matcher->moves, KEY_OF(move), matcher->error);
    }
  }
  return !error_occurred(matcher->error);
}

static bool flag_proposals(Matcher *matcher) {
  for (size_t i = 0; i < candidate_count(matcher); i++) {
    const Candidate *candidate = candidate_at(matcher, i);
    if (candidate->partner && !flag_directory(matcher, candidate->file, 1U << candidate->side)) {
      return false;
    }
  }
  return true;
}

bool match_files(FileSet *files, Error *error) {
  Matcher matcher = {files, .error = error};
  bool ok = true;
  for (FileId file = 1; ok && file <= interner_count(&files->names); file++) {
    unsigned sides = file_entry(files, file)->sides;
    ok = sides == ON_BOTH ? flag_directory(&matcher, file, ON_BOTH | HAS_STAYED)
                          : add_candidate(&matcher, file, sides == ON_NEW ? NEW : BASE);
  }
  ok = ok && propose_pairs(&matcher) && flag_proposals(&matcher) && accept_pairs(&matcher, false) &&
       accept_pairs(&matcher, true);
  interner_free(&matcher.components);
  interner_free(&matcher.directories);
  interner_free(&matcher.roots);
  interner_free(&matcher.moves);
  pair_table_free(&matcher.suffixes);
  BUFFERS_FREE(&matcher.candidates, &matcher.flags);
  return ok;
}
