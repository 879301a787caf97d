// The queries that were run in this browser, on any trace.
import { readPreference, writePreference } from '../lib/preferences.js';

const MAX_QUERIES = 50;

/** Newest first. */
export function pastQueries() {
  const stored = readPreference('queries');
  return Array.isArray(stored) ? stored.map(String) : [];
}

/** @param {string} sql */
export function rememberQuery(sql) {
  const others = pastQueries().filter((other) => other !== sql);
  writePreference('queries', [sql, ...others].slice(0, MAX_QUERIES));
}
