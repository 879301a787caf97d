// Downloads files by build id from the --debuginfod server. The protocol is that of debuginfod(8).
// elfutils' own client is not used, since it takes its servers from the environment.
#ifndef TRACED_SYMBOLS_DEBUGINFOD_H
#define TRACED_SYMBOLS_DEBUGINFOD_H

#include "base/progress.h"
#include "symbols/build_id.h"
#include "symbols/file_view.h"

// It borrows its members, and its owner calls debuginfod_close.
typedef struct {
  const char *scratch_directory;
  Progress *progress;  // is only asked whether to go on
  bool has_failed;     // other than by not having a file; the server is then not asked again
  void *connection;
} Debuginfod;

// `kind` is "debuginfo" or "executable". The caller closes the view, which is empty if there is no
// server or it gave no file. That is no error.
FileView debuginfod_fetch(Debuginfod *server, const BuildId *build_id, const char *kind,
                          Error *error);

void debuginfod_close(Debuginfod *server);

#endif
