// The form that asks for a token. It covers the page, which stays as it was underneath.
import { element, failure, fill, hint } from '../lib/dom.js';
import { messageOf } from '../lib/format.js';
import { ApiError } from '../server/client.js';
import { currentSession, onSessionChange, refreshSession, signIn } from '../server/session.js';

/** Shows the form whenever nobody is signed in. */
export function offerSignIn() {
  /** @type {(() => void) | null} */
  let uncover = null;
  let wasSignedIn = false;
  onSessionChange(() => {
    if (currentSession()?.access === 'none') {
      uncover ??= cover(signInForm(wasSignedIn));
      return;
    }
    wasSignedIn = true;
    uncover?.();
    uncover = null;
  });
  document.addEventListener('visibilitychange', () => {
    // Another tab may have signed in or out. Errors are ignored, since Catalog reports them.
    if (!document.hidden && currentSession()?.required) refreshSession().catch(() => {});
  });
}

/**
 * Shows the form over the page. Returns a function that removes it, which password managers take as
 * a successful sign-in.
 * @param {HTMLFormElement} form
 */
function cover(form) {
  const focused = document.activeElement;
  const dialog = element('dialog', { class: 'sign-in', 'aria-label': 'Sign in' }, form);
  dialog.addEventListener('cancel', (event) => event.preventDefault());
  // A second Escape closes a dialog regardless.
  dialog.addEventListener('close', () => dialog.isConnected && dialog.showModal());
  document.body.append(dialog);
  dialog.showModal();
  return () => {
    // Remove the dialog instead of closing it: after close(), Chromium refocuses a field without
    // its caret.
    dialog.remove();
    if (focused instanceof HTMLElement) focused.focus();
  };
}

/** @param {boolean} wasSignedIn */
function signInForm(wasSignedIn) {
  const field = element('input', {
    id: 'token',
    name: 'token',
    type: 'password',
    autocomplete: 'current-password',
    required: '',
    autofocus: '',
    'aria-describedby': 'token-problem',
  });
  const problem = element('div', { id: 'token-problem' });
  const form = element(
    'form',
    { method: 'post' },
    element('img', { src: 'favicon.svg', alt: '' }),
    element('h2', {}, 'Sign in to traced'),
    hint(
      wasSignedIn
        ? 'You have been signed out. Sign in to go on where you were.'
        : 'Whoever runs this server can give you a token.',
    ),
    // Password managers need a user name to store a password under.
    element('input', { name: 'username', autocomplete: 'username', value: 'traced', hidden: '' }),
    element('label', { for: 'token' }, 'Token'),
    field,
    problem,
    element('button', { class: 'primary' }, 'Sign in'),
  );
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    fill(problem);
    field.ariaInvalid = null;
    try {
      await signIn(field.value.trim());
    } catch (error) {
      const isWrong = error instanceof ApiError && error.code === 'unauthorized';
      fill(problem, failure(isWrong ? 'This server does not know that token.' : messageOf(error)));
      field.ariaInvalid = String(isWrong);
      field.focus();
      field.select();
    }
  });
  return form;
}
