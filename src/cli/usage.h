// What --help prints.
#ifndef TRACED_CLI_USAGE_H
#define TRACED_CLI_USAGE_H

extern const char USAGE[];

#endif
