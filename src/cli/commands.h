// One function for each command. They borrow their arguments.
#ifndef TRACED_CLI_COMMANDS_H
#define TRACED_CLI_COMMANDS_H

#include "cli/options.h"
#include "multi/each.h"
#include "store/store.h"

bool command_httpd(const Options *options, Store *store, Error *error);
bool command_import(const Options *options, Store *store, Error *error);
bool command_query(const Options *options, Store *store, Error *error);
bool command_top(const Options *options, Store *store, Error *error);
bool command_annotate(const Options *options, Store *store, Error *error);
bool command_export(const Options *options, Store *store, Error *error);
bool command_merge(const Options *options, Store *store, Error *error);
bool command_symbolize(const Options *options, Store *store, Error *error);
bool command_list(const Options *options, Store *store, Error *error);
bool command_rm(const Options *options, Store *store, Error *error);
bool command_check(const Options *options, Store *store, Error *error);
bool command_publish(const Options *options, Store *store, Error *error);

// query --each, or top --each if `query` is NULL.
bool command_each(const Options *options, Store *store, const EachQuery *query, Error *error);

#endif
