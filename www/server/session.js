// The sign-in state. The token is exchanged for an HttpOnly cookie, and the page does not keep it.
import { ApiError, send } from './client.js';

/**
 * @typedef {object} Session
 * @property {boolean} required whether this server asks for tokens
 * @property {'none' | 'read' | 'write'} access
 * @property {string | null} name of the token
 */

const changes = new EventTarget();
/** @type {Session | null} Null until the first reply. */
let session = null;
let requestCount = 0;

export function currentSession() {
  return session;
}

export function mayWrite() {
  return session?.access === 'write';
}

/** @param {() => void} listener */
export function onSessionChange(listener) {
  changes.addEventListener('change', listener);
}

export async function refreshSession() {
  const requestNumber = ++requestCount;
  /** @type {Session} */
  const reply = await (await send('session', {})).json();
  // A superseded reply may date from before signing in, so it must not replace the session.
  if (session && requestNumber !== requestCount) return reply;
  session = reply;
  changes.dispatchEvent(new Event('change'));
  return reply;
}

/** @param {string} token */
export async function signIn(token) {
  await send('session', { method: 'POST', body: JSON.stringify({ token }) });
  if ((await refreshSession()).access === 'none') {
    throw new Error('The token is right, but the browser did not keep this site’s cookie.');
  }
}

export async function signOut() {
  await send('session', { method: 'DELETE' });
}

/**
 * Runs `attempt` once somebody is signed in. If it fails as unauthorized, waits for a new sign-in
 * and retries once, so that the page continues where it was.
 * @template Reply
 * @param {() => Promise<Reply>} attempt
 */
export async function withAccess(attempt) {
  await signedIn();
  try {
    return await attempt();
  } catch (error) {
    const code = error instanceof ApiError ? error.code : null;
    // The token may have been revoked, or made read-only.
    if (code === 'unauthorized' || code === 'forbidden') await refreshSession();
    if (code !== 'unauthorized') throw error;
  }
  await signedIn();
  return attempt();
}

async function signedIn() {
  if (!session) await refreshSession();
  while (session?.access === 'none') {
    await new Promise((resolve) => changes.addEventListener('change', resolve, { once: true }));
  }
}
