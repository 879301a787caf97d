#include "builder/name_location.h"
#include "support/analyses.h"
#include "support/trace_files.h"

static const struct {
  const char *name;
  const char *location;  // "function|file|line", or NULL for none
} NAMES[] = {
    {"hot (job.py:7)", "hot|job.py|7"},
    {"A.f.<locals>.<lambda> (/srv/my app/a.py:16)", "A.f.<locals>.<lambda>|/srv/my app/a.py|16"},
    {"f (C:\\Program Files (x86)\\a.py:3)", "f|C:\\Program Files (x86)\\a.py|3"},
    {"_load (<frozen importlib._bootstrap>:244)", "_load|<frozen importlib._bootstrap>|244"},
    {"<module> (/usr/local/bin/gunicorn:8)", "<module>|/usr/local/bin/gunicorn|8"},
    {"work (lib/work.py)", "work|lib/work.py|0"},
    {"add(int, int) (math.cpp:12)", "add(int, int)|math.cpp|12"},
    {"draw (https://example.com/app.js:4:17)", "draw|https://example.com/app.js|4"},
    {"torch/nn/linear.py(12): forward", "forward|torch/nn/linear.py|12"},
    {"<string>(1): <lambda>", "<lambda>|<string>|1"},
    {"C:\\app\\job.py:Job.run:7", "Job.run|C:\\app\\job.py|7"},
    {"block in <main> - /app/run.rb:5", "block in <main>|/app/run.rb|5"},
    {"JS:*get size /my app/a.js:7:12", "JS:*get size|/my app/a.js|7"},
    {"LazyCompile:~read node:fs:551", "LazyCompile:~read|node:fs|551"},
    {"operator() (int:3)", NULL},
    {"GET (host:8080)", NULL},
    {"GET (example.com:8080)", NULL},
    {"GET (https://docs.rs:443)", NULL},
    {"GET (/api/users:200)", NULL},
    {"connect (10.0.0.1:80)", NULL},
    {"thread (18087): MainThread", NULL},
    {"process 7:\"python job.py\"", NULL},
    {"f(std::vector<int>::size_type) const", NULL},
    {"sort (std::less<a.h>:3)", NULL},
    {"compile (main.c)", NULL},
    {"read (libc.so.6)", NULL},
    {"retry (error in job.py:7)", NULL},
    {"f (job.py:99999999999)", NULL},
    {"job.py:7:12", NULL},
    {" (job.py:7)", NULL},
    {"job.py(7): ", NULL},
    {")", NULL},
    {"", NULL},
};

START_TEST(parses_a_name) {
  NameLocation at;
  const char *found = name_location(text_of(NAMES[_i].name), &at)
                          ? format("%.*s|%.*s|%d", (int)at.function.size, at.function.data,
                                   (int)at.file.size, at.file.data, (int)at.line)
                          : NULL;
  ck_assert_pstr_eq(found, NAMES[_i].location);
}
END_TEST

#define LOCATIONS \
  "SELECT f.name, f.file, line, start_line FROM frames f JOIN functions n ON n.id = function_id"

static const ReaderCase IMPORTS[] = {
    {"hot (a.py:8) 1\n", LOCATIONS, "['hot (a.py:8)','a.py',8,null]", NULL},
    {"[{'ph':'X','name':'hot (a.py:8)','cat':'fee','ts':0,'dur':1}]", LOCATIONS,
     "['hot (a.py:8)','a.py',8,8]", NULL},
    {"[{'ph':'B','name':'a.py(8): hot','ts':0},{'ph':'E','ts':1}]", LOCATIONS,
     "['a.py(8): hot','a.py',8,8]", NULL},
    {"{'shared':{'frames':[{'name':'hot (a.py:8)','file':'b.py'}]},'profiles':[{'type':'sampled',"
     "'unit':'none','samples':[[0]],'weights':[1]}]}",
     LOCATIONS, "['hot (a.py:8)','b.py',null,null]", NULL},
};

START_TEST(stores_the_location) { check_reader_case(&IMPORTS[_i]); }
END_TEST

START_TEST(locates_frames_that_were_stored_without_files) {
  Trace *trace = import(TEXT("main (app.py:3);hot (work.py:8) 5\n"));
  Trace *old = import(TEXT("main (app.py:3);hot (work.py:9) 2\n"));
  old = open_trace(
      change_file(in_format_1(old),
                  "UPDATE frames SET file = NULL, line = NULL; UPDATE functions SET file = NULL"));
  ck_assert_str_eq(top_of(old, "by=file"), "work.py 2 2, app.py 0 2");
  ck_assert_str_eq(changes_of(trace, old, "by=file"), "work.py 3 3, app.py 0 3");
  ck_assert_str_eq(changes_of(trace, old, "by=line"), "hot (work.py:8) 3 3, main (app.py:3) 0 3");
}
END_TEST

START_TEST(keeps_locations_in_an_export) {
  static const char *const FORMATS[] = {"folded", "pprof", "speedscope", "chrome"};
  Trace *trace = import(TEXT("main (app.py:3);hot (work.py:8) 5\nmain (app.py:4) 2\n"));
  Trace *copy = import(exported(trace, FORMATS[_i], ""));
  ck_assert_str_eq(rows(copy, "SELECT DISTINCT file, line FROM frames ORDER BY 2"),
                   "['app.py',3],['app.py',4],['work.py',8]");
}
END_TEST

TEST_FILE(name_location) {
  ADD_EACH(tests, parses_a_name, NAMES);
  ADD_EACH(tests, stores_the_location, IMPORTS);
  tcase_add_test(tests, locates_frames_that_were_stored_without_files);
  tcase_add_loop_test(tests, keeps_locations_in_an_export, 0, 4);
}
