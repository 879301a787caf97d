// The light or dark theme: the system's, until the user picks the other.
import { readPreference, writePreference } from './preferences.js';

const listeners = new EventTarget();
const system = () => matchMedia('(prefers-color-scheme: dark)');
const systemTheme = () => (system().matches ? 'dark' : 'light');

export function startTheme() {
  const applyPreferred = () => apply(String(readPreference('theme') ?? systemTheme()));
  system().addEventListener('change', applyPreferred);
  applyPreferred();
}

export function toggleTheme() {
  const theme = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
  writePreference('theme', theme === systemTheme() ? null : theme);
  apply(theme);
}

/**
 * @param {() => void} listener
 * @param {AbortSignal} closed
 */
export function onThemeChange(listener, closed) {
  listeners.addEventListener('change', listener, { signal: closed });
}

/** @param {string} theme */
function apply(theme) {
  document.documentElement.dataset.theme = theme;
  listeners.dispatchEvent(new Event('change'));
}
