// Splits SQL that SQLite has accepted into tokens, which point into it.
#ifndef TRACED_SQL_TOKENS_H
#define TRACED_SQL_TOKENS_H

#include "base/text.h"

// Skips white space and comments.
const char *sql_skip_space(const char *sql);

// The next word, quoted text or single other character, and moves `sql` past it. Empty at the end.
Text sql_next_token(const char **sql);

// Without its outer quotes, if it has any.
Text token_unquoted(Text token);

// Whether it is one of `words`, in any case. Those are each followed by a space.
bool token_is_among(Text token, const char *words);

#endif
