// The button that says who is signed in, and signs out.
import { linkWith } from '../lib/address.js';
import { failure, span } from '../lib/dom.js';
import { messageOf } from '../lib/format.js';
import { currentSession, onSessionChange, signOut } from '../server/session.js';
import { forgetSql } from '../sql/history.js';
import { openDialog } from '../widgets/dialog.js';
import { icon } from '../widgets/icons.js';
import { menuButton } from '../widgets/menu.js';

export function accountButton() {
  const name = span('name');
  const readOnly = span('label-box', 'read-only');
  const node = menuButton([icon('person'), name, readOnly], () => [
    readOnly.hidden ? 'You may read, add and delete traces' : 'You may only read traces',
    { label: 'Sign out', action: leave },
  ]);
  node.classList.add('quiet', 'account');
  node.hidden = true;
  onSessionChange(() => {
    const session = currentSession();
    node.hidden = !session?.required || session.access === 'none';
    node.title = session?.name ? `Signed in as ${session.name}` : 'Signed in';
    name.textContent = session?.name ?? 'Signed in';
    readOnly.hidden = session?.access !== 'read';
  });
  return node;
}

async function leave() {
  try {
    await signOut();
    forgetSql();
    history.replaceState(null, '', linkWith({ sql: null }));
    // Reload, so that no trace data stays in this tab.
    location.reload();
  } catch (error) {
    openDialog('You are still signed in', failure(messageOf(error)));
  }
}
