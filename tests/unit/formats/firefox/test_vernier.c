#include "support/readers.h"

// The stacks are a and b.
#define TABLES                                                                     \
  "'stackTable':{'frame':[0,1],'prefix':[null,null]},'frameTable':{'func':[0,1]}," \
  "'funcTable':{'name':[0,1]},'stringArray':['a','b']"
#define THREAD(members) "{'pid':7," members "," TABLES "}"
#define FILE_OF(threads) \
  "{'threads':[" threads "],'meta':{'interval':1,'product':'Ruby/Vernier','stackwalk':1}}"
#define ROWS(stack, time, weight) "'stack':[" stack "],'time':[" time "],'weight':[" weight "]"
#define SAMPLES(stack, time, weight) "'samples':{" ROWS(stack, time, weight) "}"
#define WALL(stack, time, weight) FILE_OF(THREAD("'tid':8," SAMPLES(stack, time, weight)))
#define ALLOCATING                                                                              \
  FILE_OF(THREAD(SAMPLES("0,1", "10,11", "2,2") ",'jsAllocations':{" ROWS("1,1,0", "9,10.1,11", \
                                                                          "1,1,1") "}"))

#define METRICS                                                                              \
  "SELECT name, unit, sum(value), count(ts) > 0, is_default FROM samples JOIN metrics m ON " \
  "m.id = metric_id GROUP BY m.id"

static const ReaderCase CASES[] = {
    {WALL("0,1,0", "100,120,130", "40,20,20"), "time", "a 30000000, b 10000000", NULL},
    {WALL("0,1,0", "100,120,130", "40,20,20"), "samples", "a 60, b 20", NULL},
    {WALL("0,1", "100,130", "3,2"), "time", "a 30000000, b 20000000", NULL},
    // The timer jitters, and then a garbage collection stops the samples.
    {WALL("0,1,0,1", "0,0.6,50.6,51.2", "1,100,1,2"), "time", "a 1200000, b 51000000", NULL},
    {WALL("0,1,0", "0,5,90", "10,2,2"), "time", "a 6000000, b 1000000", NULL},
    // A range inside a run gets its share.
    {WALL("0,1", "0,100", "200,1"),
     "SELECT sum(value) FROM samples WHERE ts >= 40000000 AND ts < 50000000 GROUP BY metric_id",
     "[20],[10000000]", NULL},
    // A thread with one row takes the interval from another thread, from its end, or from nowhere.
    {FILE_OF(THREAD(SAMPLES("1", "0", "50")) "," THREAD(SAMPLES("0,0", "0,0.2", "2,1"))), "time",
     "a 300000, b 5000000", NULL},
    {FILE_OF(THREAD("'processShutdownTime':30," SAMPLES("1", "10", "10"))), "time", "b 20000000",
     NULL},
    {WALL("1", "10", "10"), "time", "b 5000000", "uncertain_interval"},
    {WALL("0,1,0", "0,1,2", "2,'x',2"), "time", "a 2000000", "bad_record"},

    {ALLOCATING, "objects", "a 1, b 2", NULL},
    {ALLOCATING, METRICS,
     "['samples','count',4,1,0],['time','ns',2000000,1,1],['objects','count',3,1,0]", NULL},
    {FILE_OF(THREAD("'samples':{" ROWS("0,1", "0,0", "40,80") ",'weightType':'bytes'}")), METRICS,
     "['samples','count',2,0,0],['bytes','bytes',120,0,1]", NULL},
    {FILE_OF(THREAD("'tid':0,'name':'retained memory'," SAMPLES("0,1", "0,0", "40,80"))), "bytes",
     "a 40, b 80", NULL},
    {FILE_OF(THREAD("'tid':0,'name':'custom'," SAMPLES("0,1", "1,70", "1,1"))), METRICS,
     "['samples','count',2,1,1]", NULL},
};

START_TEST(reads_a_case) { check_reader_case(&CASES[_i]); }
END_TEST

START_TEST(is_robust) { check_reader_is_robust(json(ALLOCATING), _i, NULL); }
END_TEST

TEST_FILE(vernier) {
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_test(tests, is_robust);
}
