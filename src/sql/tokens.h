// A minimal tokenizer for SQL, which need not be valid. Tokens point into the SQL.
#ifndef TRACED_SQL_TOKENS_H
#define TRACED_SQL_TOKENS_H

#include "base/text.h"

// Skips white space and comments.
const char *sql_skip_space(const char *sql);

// Returns the next word, quoted text or other single character, and advances `sql` past it. Returns
// empty text at the end.
Text sql_next_token(const char **sql);

// Returns the token without its outer quotes, if it has any.
Text token_unquoted(Text token);

// Whether `token` is one of `words`, ignoring case. Every word in that list, including the last,
// must be followed by a space.
bool token_is_one_of(Text token, const char *words);

#endif
