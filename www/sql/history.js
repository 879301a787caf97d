// What this browser remembers of SQL: the queries that were run, and the drafts in the editors.
import { readPreference, writePreference } from '../lib/preferences.js';

/**
 * @typedef {object} Draft The text of an editor.
 * @property {string} owner a trace's id, or the name of a view that shows many traces
 * @property {string | null} base the query in the address while it was typed
 * @property {string} text which equals `base` if it has been run
 */

const MAX_QUERIES = 50;
const MAX_DRAFTS = 50;

/** Newest first, from any trace. */
export function pastQueries() {
  const stored = readPreference('queries');
  return Array.isArray(stored) ? stored.map(String) : [];
}

/** @param {string} sql */
export function rememberQuery(sql) {
  const others = pastQueries().filter((other) => other !== sql);
  writePreference('queries', [sql, ...others].slice(0, MAX_QUERIES));
}

/** @returns {Draft[]} newest first */
export function readDrafts() {
  const stored = readPreference('drafts');
  return Array.isArray(stored) ? stored.filter((draft) => typeof draft?.text === 'string') : [];
}

/**
 * @param {Draft} draft
 * @param {string} replaces the text that it was made from
 */
export function saveDraft(draft, replaces) {
  const others = readDrafts().filter(
    ({ owner, base, text }) =>
      owner !== draft.owner || ![replaces, draft.text, base].includes(text),
  );
  writePreference('drafts', (draft.text ? [draft, ...others] : others).slice(0, MAX_DRAFTS));
}

export function forgetSql() {
  for (const key of ['queries', 'drafts']) writePreference(key, null);
}
