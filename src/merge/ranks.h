// The ranks of a training job, which are sources with a label such as "rank 3".
#ifndef TRACED_MERGE_RANKS_H
#define TRACED_MERGE_RANKS_H

// SQL for the number of the rank that a row of `sources` is, or NULL.
#define SOURCE_RANK "iif(label GLOB 'rank [0-9]*', CAST(substr(label, 6) AS INTEGER), NULL)"

#endif
