// Finds the tables and columns that may complete the word before the cursor.

/** @import { Tables } from '../server/schema.js' */

// The SQL is unfinished, so a comment or a string may run to its end.
const TOKEN = /--.*|\/\*[^]*?(?:\*\/|$)|'[^']*'?|"[^"\n]*"|\w+|\S/g;
const ENDS_TABLES = /^(select|where|group|having|window|order|limit|union|intersect|except)$/;

/**
 * @param {string} sql
 * @param {number} cursor
 * @param {Tables} tables
 * @returns {{typed: string, names: string[], allowsKeywords: boolean}}
 */
export function completions(sql, cursor, tables) {
  const typed = /\w*$/.exec(sql.slice(0, cursor))?.[0] ?? '';
  const before = tokensOf(sql.slice(0, cursor - typed.length));
  const after = tokensOf(sql.slice(cursor).replace(/^\w+/, ''));
  const statement = [
    ...before.slice(before.lastIndexOf(';') + 1),
    ...after.slice(0, [...after, ';'].indexOf(';')),
  ];
  const sources = sourcesOf(statement, tables);
  const aliases = statement.filter((token, i) => statement[i - 1] === 'as' && /^\w/.test(token));
  const inReach = sources.size ? [...sources.values()] : Object.values(tables);
  const columns = [...inReach.flat(), ...aliases];
  const [qualifier, last] = [before.at(-2) ?? '', before.at(-1)];
  const isTable = last === 'from' || last === 'join';
  let names = [...(isTable ? [] : columns), ...Object.keys(tables)];
  // The columns of a subquery or a common table expression are mostly those of its tables.
  if (last === '.') names = sources.get(qualifier) ?? columnsOf(qualifier, tables) ?? columns;
  return {
    typed,
    names: [...new Set(names)].filter((name) => name.startsWith(typed.toLowerCase())),
    allowsKeywords: last !== '.' && !isTable,
  };
}

/**
 * In lower case, without comments and the quotes around names.
 * @param {string} sql
 */
function tokensOf(sql) {
  return (sql.toLowerCase().match(TOKEN) ?? [])
    .filter((token) => !/^(--|\/\*)/.test(token))
    .map((token) => token.replace(/^"(.+)"$/, '$1'));
}

/**
 * @param {string} name
 * @param {Tables} tables
 */
function columnsOf(name, tables) {
  return Object.hasOwn(tables, name) ? tables[name] : undefined;
}

/**
 * The columns of the tables that a statement reads, by their names and by the word after each,
 * which may be an alias.
 * @param {string[]} tokens
 * @param {Tables} tables
 */
function sourcesOf(tokens, tables) {
  /** @type {Map<string, string[]>} */
  const sources = new Map();
  // For each open parenthesis, whether it has come to its FROM clause.
  const isInFrom = [false];
  for (const [index, token] of tokens.entries()) {
    if (token === '(') isInFrom.unshift(false);
    if (token === ')') isInFrom.shift();
    if (token === 'from' || ENDS_TABLES.test(token)) isInFrom[0] = token === 'from';
    const startsTable = isInFrom[0] && ['from', 'join', ','].includes(tokens[index - 1]);
    const columns = startsTable && columnsOf(token, tables);
    if (!columns) continue;
    const next = tokens[index + 1] === '(' ? closerOf(tokens, index + 1) + 1 : index + 1;
    if (!sources.has(token)) sources.set(token, columns);
    sources.set(tokens[tokens[next] === 'as' ? next + 1 : next], columns);
  }
  return sources;
}

/**
 * @param {string[]} tokens
 * @param {number} index of an opening parenthesis
 */
function closerOf(tokens, index) {
  for (let depth = 0; index < tokens.length; index++) {
    if (tokens[index] === '(') depth++;
    if (tokens[index] === ')' && !--depth) break;
  }
  return index;
}
