// ancestor_slice and descendant_slice.
#include "support/support.h"

// Slices that nest, coincide, overlap or have no length, under a few that span blocks.
static Trace *import_tangle(void) {
  Buffer *text = new_buffer();
  for (int i = 0; i < 10000; i++) {
    buffer_add(text, json(format("{'ph':'X','ts':%d,'dur':%d,'tid':%d}\n", i / 8 * 4,
                                 i % 2000 ? (int)random_below(6) : 5000 - i / 2, i % 9 == 1)));
  }
  return import(buffer_text(text));
}

static const char *const PAIRS[] = {
    "SELECT a.id, s.id FROM slices s, ancestor_slice(s.id) a",
    "SELECT s.id, d.id FROM descendant_slice(s.id) d, slices s",
};

START_TEST(relatives_are_what_parents_lead_to) {
  random_seed(_i);
  const char *sql = format(
      "CREATE TEMP TABLE found AS %s;"
      "WITH RECURSIVE wanted(above, below) AS (SELECT parent_id, id FROM slices WHERE parent_id"
      " UNION ALL SELECT parent_id, below FROM wanted JOIN slices ON id = above WHERE parent_id)"
      " SELECT count(*) > 20000, count(*) = (SELECT count(*) FROM found),"
      " (SELECT count(*) FROM (SELECT * FROM wanted EXCEPT SELECT * FROM found)) FROM wanted",
      PAIRS[_i]);
  ck_assert_str_eq(rows(import_tangle(), sql), "[1,1,0]");
}
END_TEST

static Trace *import_family(void) {
  return import(json("[{'ph':'B','ts':0,'name':'open'},"
                     "{'ph':'X','ts':1,'dur':5,'name':'outer','cat':'c','args':{'n':7}},"
                     "{'ph':'X','ts':2,'dur':1,'name':'inner'},"
                     "{'ph':'X','ts':6,'dur':2,'name':'next'},"
                     "{'ph':'X','ts':2,'dur':1,'tid':2,'name':'elsewhere'}]"));
}

static const struct {
  const char *sql;
  const char *rows;
} ANSWERS[] = {
    {"SELECT * FROM ancestor_slice(3)",
     "[1,0,-1,1,null,'open',0,null,null,null,null,null,null,1000,1],"
     "[2,1000,5000,1,'c','outer',1,1,2,null,null,null,null,4000,2]"},
    {"SELECT name FROM descendant_slice(1)", "['outer'],['inner'],['next']"},
    {"SELECT name, start_id FROM descendant_slice('2')", "['inner',2]"},
    {"SELECT name FROM descendant_slice WHERE start_id IN (2, 4) OR start_id = 5", "['inner']"},
    {"SELECT name FROM descendant_slice(1) WHERE id = 4 OR depth = 2", "['inner'],['next']"},
    {"SELECT name FROM ancestor_slice(3) ORDER BY id DESC", "['outer'],['open']"},
    {"SELECT s.name, count(a.id) FROM slices s LEFT JOIN ancestor_slice(s.id) a GROUP BY s.id",
     "['open',0],['outer',1],['inner',2],['next',1],['elsewhere',0]"},
    {"SELECT (SELECT count(*) FROM ancestor_slice(value)) + (SELECT count(*) FROM"
     " descendant_slice(value)) AS n FROM json_each('[null, 0, -1, 6, 2.5, \"2x\", 1e30]') GROUP "
     "BY n",
     "[0]"},
};

START_TEST(relatives_answer) {
  ck_assert_str_eq(rows(import_family(), ANSWERS[_i].sql), ANSWERS[_i].rows);
}
END_TEST

START_TEST(an_id_is_required) {
  Error error = {0};
  try_rows(import_family(), "SELECT * FROM descendant_slice()", &error);
  ck_assert_str_eq(error.message, "ancestor_slice and descendant_slice need a slice's id");
}
END_TEST

TEST_FILE(sql_relatives) {
  ADD_EACH(tests, relatives_are_what_parents_lead_to, PAIRS);
  ADD_EACH(tests, relatives_answer, ANSWERS);
  tcase_add_test(tests, an_id_is_required);
}
