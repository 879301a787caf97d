// Modal dialogs, and short messages that need no answer.
import { element } from '../lib/dom.js';
import { button, iconButton } from './controls.js';

/** @import { Child } from '../lib/dom.js' */

const TOAST_MS = 2500;

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function openDialog(title, ...children) {
  const close = iconButton('close', 'Close', () => dialog.close());
  const header = element('header', {}, element('h2', {}, title), close);
  const dialog = element('dialog', { 'aria-label': title }, header, ...children);
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Shows a confirmation dialog, and resolves to whether the user confirmed.
 * @param {string} title
 * @param {string} verb the text of the confirming button
 * @param {Child[]} children
 * @returns {Promise<boolean>}
 */
export function ask(title, verb, ...children) {
  return openForm(title, verb, children).answer;
}

/**
 * Like `ask`, but Cancel has the focus, so that a held or repeated Enter destroys nothing.
 * @type {typeof ask}
 */
export function askToDestroy(title, verb, ...children) {
  const { answer, accept, cancel } = openForm(title, verb, children);
  accept.classList.add('danger');
  cancel.focus();
  return answer;
}

/**
 * @param {string} title
 * @param {string} verb
 * @param {Child[]} children
 */
function openForm(title, verb, children) {
  const accept = element('button', { class: 'primary', value: 'yes', autofocus: '' }, verb);
  const cancel = button('Cancel', () => dialog.close());
  const footer = element('footer', {}, cancel, accept);
  // method="dialog" is avoided, because the Content Security Policy's form-action may forbid it.
  const form = element('form', {}, ...children, footer);
  const dialog = openDialog(title, form);
  form.querySelector('input')?.select();
  /** @type {Promise<boolean>} */
  const answer = new Promise((resolve) => {
    form.addEventListener('submit', (event) => {
      event.preventDefault();
      dialog.close();
      resolve(true);
    });
    dialog.addEventListener('close', () => resolve(false));
  });
  return { answer, accept, cancel };
}

/**
 * @param {string} label
 * @param {string} value
 */
export function textField(label, value = '') {
  const attributes = { 'aria-label': label, placeholder: label, value };
  return element('input', { ...attributes, required: '', autofocus: '', spellcheck: 'false' });
}

/** @param {string} message */
export function toast(message) {
  const node = element('p', { class: 'toast', role: 'status' }, message);
  document.querySelector('.toast')?.remove();
  document.body.append(node);
  setTimeout(() => node.remove(), TOAST_MS);
}

/**
 * @param {string} text
 * @param {string} what names the text in the message, such as "Link"
 */
export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`${what} copied`);
  } catch {
    // Browsers offer no clipboard API to a remote page without TLS, so show the text instead.
    const field = element('textarea', { readonly: '', rows: '6', 'aria-label': what }, text);
    openDialog(`${what} to copy`, field);
    field.focus();
    field.select();
  }
}
