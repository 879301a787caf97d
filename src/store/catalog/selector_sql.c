#include "store/catalog/selector_sql.h"

#include <stdio.h>

// Fewer matches than this are fetched and sorted. With more, a page fills soon enough in order.
enum { MANY_MATCHES = 1000 };

// A run stands for its files, which are chosen only by a name or tag that the run lacks.
#define HAS_LABELS "(?3 IS NULL OR name = ?3 OR name GLOB ?3) AND has_tags(tags, ?4)"
#define MATCHES_SELECTOR                                                                          \
  "listed AND recorded_ms BETWEEN ?1 AND ?2 AND " HAS_LABELS " AND (run_id IS NULL OR NOT EXISTS" \
  " (SELECT 1 FROM traces AS run WHERE id = traces.run_id AND " HAS_LABELS "))"

#define HAS_LABEL "label = ?6 AND label_recorded_ms BETWEEN ?1 AND ?2"
#define LABELLED(index) \
  " FROM labels INDEXED BY " index " CROSS JOIN traces ON serial = label_serial WHERE " HAS_LABEL

static const char *const SERIALS[] = {
    [BY_TIME] = "SELECT serial FROM traces INDEXED BY traces_by_recorded"
                " WHERE recorded_ms BETWEEN ?1 AND ?2",
    [BY_LABEL] = "SELECT label_serial FROM labels INDEXED BY labels_by_recorded WHERE " HAS_LABEL,
    [BY_PREFIX] = "SELECT label_serial FROM labels INDEXED BY labels_by_serial"
                  " WHERE label >= ?6 AND label < ?6 || x'FF'",
};

// Replaces `best` if the other index is better. Only BY_LABEL helps with many matches.
static bool consider(Catalog *catalog, SelectorPlan *best, SelectorIndex index, const char *kind,
                     Text value, Error *error) {
  SelectorPlan plan = *best;
  plan.index = index;
  snprintf(plan.label, sizeof plan.label, "%s%.*s", kind, (int)value.size, value.data);
  Path sql = path_format("SELECT count(*), ?6 FROM (%s LIMIT %d)", SERIALS[index], MANY_MATCHES);
  if (!catalog_select_integer(catalog, sql.text, VALUES(SELECTOR_VALUES(&plan)), &plan.matches,
                              error)) {
    return false;
  }
  if (plan.matches < best->matches || (plan.matches == best->matches && index == BY_LABEL))
    *best = plan;
  return true;
}

bool selector_plan(Catalog *catalog, const Selector *selector, SelectorPlan *plan, Error *error) {
  *plan = (SelectorPlan){selector, selector->has_since ? selector->since_ms : INT64_MIN,
                         selector->has_until ? selector->until_ms : INT64_MAX, BY_TIME,
                         .matches = MANY_MATCHES};
  bool ok = !(selector->has_since || selector->has_until) ||
            consider(catalog, plan, BY_TIME, "", TEXT(""), error);
  if (ok && selector->name) {
    Text prefix = {selector->name, strcspn(selector->name, "*?[")};
    bool is_whole = !selector->name[prefix.size];
    ok = consider(catalog, plan, is_whole ? BY_LABEL : BY_PREFIX, "name:", prefix, error);
  }
  for (const char *tag = selector->tags.text; ok && *tag; tag += *tag == ',') {
    Text text = {tag, strcspn(tag, ",")};
    ok = consider(catalog, plan, BY_LABEL, "tag:", text, error);
    tag += text.size;
  }
  return ok;
}

#define AMONG " FROM traces NOT INDEXED WHERE serial IN ("

static void write_few(const SelectorPlan *plan, Buffer *sql) {
  buffer_printf(sql, AMONG "%s) AND " MATCHES_SELECTOR, SERIALS[plan->index]);
}

// Ignores `last`.
static const char *write_matches_by_recorded(const SelectorPlan *plan, bool newest_first,
                                             Buffer *sql) {
  if (plan->index == BY_LABEL) {
    buffer_add(sql, TEXT(LABELLED("labels_by_recorded") " AND " MATCHES_SELECTOR));
    return newest_first ? "label_recorded_ms DESC, label_serial DESC"
                        : "label_recorded_ms, label_serial";
  }
  if (plan->index == BY_PREFIX) {
    write_few(plan, sql);
  } else {
    buffer_add(sql, TEXT(" FROM traces INDEXED BY traces_by_recorded WHERE " MATCHES_SELECTOR));
  }
  return newest_first ? "recorded_ms DESC, serial DESC" : "recorded_ms, serial";
}

static void write_last(const SelectorPlan *plan, Buffer *sql) {
  buffer_add(sql, TEXT(AMONG "SELECT serial"));
  const char *order = write_matches_by_recorded(plan, true, sql);
  buffer_printf(sql, " ORDER BY %s LIMIT ?5)", order);
}

const char *selector_write_by_recorded(const SelectorPlan *plan, Buffer *sql) {
  if (!plan->selector->last) return write_matches_by_recorded(plan, false, sql);
  write_last(plan, sql);
  return "recorded_ms, serial";
}

const char *selector_write_by_serial(const SelectorPlan *plan, Buffer *sql) {
  const Selector *selector = plan->selector;
  if (selector->last) {
    write_last(plan, sql);
  } else if (plan->matches < MANY_MATCHES) {
    write_few(plan, sql);
  } else if (plan->index == BY_LABEL) {
    buffer_add(sql, TEXT(LABELLED("labels_by_serial") " AND " MATCHES_SELECTOR));
    return "label_serial";
  } else if (selector->name) {
    buffer_add(sql, TEXT(" FROM traces INDEXED BY traces_for_listing WHERE " MATCHES_SELECTOR));
  } else {
    buffer_add(sql, TEXT(" FROM traces INDEXED BY traces_outside_runs WHERE run_id IS NULL"
                         " AND listed AND recorded_ms BETWEEN ?1 AND ?2"));
  }
  return "serial";
}
