// Exports a gzipped pprof profile, as specified by proto/profile.proto in google/pprof. The export
// of a pprof file compares to zero with that file.
//
// columns.c and header.c write what describes the profile, with the help of originals.c. samples.c
// writes the values, with paths.c and labels.c, and locations.c the code that they refer to.
#include "export/pprof/header.h"
#include "export/pprof/locations.h"
#include "export/pprof/samples.h"

bool export_pprof(const Export *export) {
  const AnalysisRequest *analysis = export->analysis;
  Grouping by = analysis->selection->by;
  CallTree tree = profile_tree(analysis, by == GROUP_BY_FUNCTION ? GROUP_BY_LINE : by);
  tree.items.keeps_addresses = !analysis->base;
  Paths paths = {.tree = &tree, .is_inverted = analysis->selection->invert};
  Encoder encoder = {.output = export->output, .error = export->error};
  ValueColumns columns = {0};
  Originals originals;
  bool ok = originals_open(&originals, analysis, export->error) &&
            columns_build(&columns, export, &originals, &tree) &&
            sample_list_fit(&columns, &paths, export->note, export->error) &&
            encoder_begin(&encoder) && columns_write(&columns, &originals, &encoder) &&
            header_write(&originals, analysis, &encoder) &&
            sample_list_write(&columns, &paths, &encoder) &&
            locations_write(&paths, &originals, &encoder);
  originals_free(&originals);
  columns_free(&columns);
  encoder_free(&encoder);
  paths_free(&paths);
  call_tree_free(&tree);
  return ok;
}
