// The bar at the top of the page.
import { LIBRARY_LINK, linkTo, readAddress } from '../lib/address.js';
import { display, div, element, span } from '../lib/dom.js';
import { bindPageKeys } from '../lib/keys.js';
import { toggleTheme } from '../lib/theme.js';
import { describeState } from '../library/describe.js';
import { mayWrite } from '../server/session.js';
import { iconButton } from '../widgets/controls.js';
import { menuButton } from '../widgets/menu.js';
import { accountButton } from './account.js';

/** @import { Catalog } from '../library/catalog.js' */
/** @import { Trace } from '../server/traces.js' */

const MAX_RECENT = 12;

/** The views of the whole store, and the selectors that they have in common. */
const STORE_VIEWS = { library: 'Library', trends: 'Trends' };
const SHARED_KEYS = ['tag', 'since', 'until'];

const showHelp = async () => (await import('./help.js')).showHelp();
const loadActions = () => import('../library/actions.js');

export class Header {
  #name = span('name');
  #controls = div('slot');
  #storeLinks = Object.entries(STORE_VIEWS).map(([view, title]) => ({
    view,
    link: element('a', {}, title),
  }));
  #storeTabs = element(
    'nav',
    { 'aria-label': 'Store' },
    ...this.#storeLinks.map(({ link }) => link),
  );
  #trendsButton = iconButton('trend', 'Trends across traces', () => {
    location.hash = linkTo({ view: 'trends' });
  });
  /** @type {Trace | undefined} */
  #trace;
  #switcher;

  /**
   * @param {Catalog} catalog
   * @param {() => void} pickFiles
   */
  constructor(catalog, pickFiles) {
    this.#switcher = menuButton([this.#name], () => {
      const trace = this.#trace;
      const recent = (catalog.traces ?? []).slice(0, MAX_RECENT).map((other) => ({
        label: other.name,
        detail: describeState(other),
        isChecked: other.id === trace?.id,
        action: () => (location.hash = linkTo({ trace: other.id })),
      }));
      return [
        ...recent,
        '',
        { label: 'All traces', action: () => (location.hash = LIBRARY_LINK) },
        mayWrite() && { label: 'Add traces…', action: pickFiles },
        ...(mayWrite() && trace?.state === 'ready' ? editCommands(catalog, trace) : []),
      ];
    });
    this.#switcher.classList.add('quiet', 'switcher');
    this.#switcher.hidden = this.#trendsButton.hidden = true;
    const logo = element('img', { src: 'favicon.svg', alt: '' });
    this.element = element(
      'header',
      { class: 'top-bar' },
      element('h1', {}, element('a', { href: LIBRARY_LINK, title: 'Library' }, logo, 'traced')),
      this.#switcher,
      this.#controls,
      this.#trendsButton,
      accountButton(),
      iconButton('theme', 'Switch between light and dark', toggleTheme),
      iconButton('help', 'Keys and gestures (?)', showHelp),
    );
    bindPageKeys(this.element, undefined, { '?': showHelp });
  }

  /**
   * @param {Trace | undefined} trace
   * @param {HTMLElement | undefined} controls
   */
  show(trace, controls) {
    this.#trace = trace;
    this.#switcher.hidden = this.#trendsButton.hidden = !trace;
    if (this.#name.textContent !== trace?.name) this.#name.textContent = trace?.name ?? '';
    document.title = trace ? `${trace.name} – traced` : 'traced';
    display(this.#controls, controls ?? this.#storeTabs);
    this.#storeTabs.hidden = Boolean(trace);
    if (!trace) this.#updateStoreLinks();
  }

  #updateStoreLinks() {
    const address = readAddress();
    const selectors = Object.fromEntries(SHARED_KEYS.map((key) => [key, address.getAll(key)]));
    for (const { view, link } of this.#storeLinks) {
      link.href = linkTo({ view, ...selectors });
      link.ariaCurrent = view === (address.get('view') ?? 'library') ? 'page' : null;
    }
  }
}

/**
 * @param {Catalog} catalog
 * @param {Trace} trace
 */
function editCommands(catalog, trace) {
  return [
    { label: 'Rename…', action: async () => (await loadActions()).rename(catalog, trace) },
    { label: 'Edit tags…', action: async () => (await loadActions()).editTags(catalog, trace) },
  ];
}
