// Takes files from the picker or a drop, and shows each upload until the server has it. It then opens
// the upload for a user who is waiting, and offers a link to one who has gone on to something else.
import { LIBRARY_LINK, linkTo, readAddress } from '../lib/address.js';
import { div, element, failure, fill, hint, span } from '../lib/dom.js';
import { counted, messageOf, percent } from '../lib/format.js';
import { ApiError } from '../server/client.js';
import { mayWrite } from '../server/session.js';
import { uploadTrace } from '../server/upload.js';
import { button, iconButton } from '../widgets/controls.js';

/** @import { Trace } from '../server/traces.js' */

const TOO_LARGE = 413;
/** @type {Record<number, string>} Keyed by HTTP status, since a proxy's errors have no code. */
const REFUSALS = {
  [TOO_LARGE]: 'The file is too large for this server',
  429: 'The server is busy',
  507: 'The server has no room for it',
};

export class Uploads {
  #list = element('ul', { class: 'uploads', 'aria-label': 'Uploads' });
  #picker = element('input', { type: 'file', multiple: '', hidden: '' });
  #dropCue = element('div', { class: 'drop-cue', hidden: '' }, 'Drop to import');
  element = div('', this.#list, this.#picker, this.#dropCue);
  // Uploads run one at a time: a browser opens six connections to a host, and the timeline needs
  // some.
  #queue = Promise.resolve();
  #unfinished = 0;
  /** Counts what the user does elsewhere on the page. */
  #activity = 0;
  /** @type {Trace[]} Those that `#offer` links to. */
  #unopened = [];
  #offer = element('li', { role: 'status' });
  #catalog;

  /** @param {import('./catalog.js').Catalog} catalog */
  constructor(catalog) {
    this.#catalog = catalog;
    this.#picker.addEventListener('change', () => {
      this.#addAll([...(this.#picker.files ?? [])]);
      this.#picker.value = '';
    });
    this.#acceptDrops();
    this.#watchActivity();
  }

  pick() {
    this.#picker.click();
  }

  #watchActivity() {
    /** @param {Event} event */
    const count = ({ target }) => {
      // Signing in may be part of uploading.
      if (!(target instanceof Element && target.closest('.uploads, .sign-in'))) this.#activity++;
    };
    for (const type of ['pointerdown', 'keydown', 'beforeinput', 'wheel', 'popstate'])
      addEventListener(type, count, { capture: true, passive: true });
  }

  #acceptDrops() {
    addEventListener('dragover', (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      if (mayWrite()) this.#dropCue.hidden = false;
      else event.dataTransfer.dropEffect = 'none';
    });
    // The drop cue covers the page, so a drag that leaves the cue has left the page.
    this.#dropCue.addEventListener('dragleave', () => (this.#dropCue.hidden = true));
    addEventListener('drop', (event) => {
      this.#dropCue.hidden = true;
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      if (mayWrite()) this.#addAll([...event.dataTransfer.files]);
    });
  }

  /** @param {File[]} files */
  #addAll(files) {
    for (const file of files) this.#add(file, files.length === 1);
  }

  /**
   * @param {File} file
   * @param {boolean} isAlone
   */
  #add(file, isAlone) {
    const abort = new AbortController();
    const state = span('hint', 'Waiting to be uploaded');
    const progress = element('progress', { value: '0', 'aria-label': 'Upload progress' });
    const cancel = iconButton('close', `Cancel the upload of ${file.name}`, () => {
      abort.abort();
      entry.remove();
    });
    const name = span('name', file.name);
    const report = div('', name, state, progress);
    const entry = element('li', {}, report, cancel);
    this.#list.append(entry);

    /** @param {number} fraction */
    const showProgress = (fraction) => {
      progress.value = fraction;
      state.textContent = `Uploading, ${percent(fraction)}`;
    };
    const activity = this.#activity;
    this.#countUnfinished(1);
    this.#queue = this.#queue.then(async () => {
      try {
        const trace = await uploadTrace(file, showProgress, abort.signal);
        entry.remove();
        this.#finish(trace, isAlone, activity === this.#activity);
      } catch (error) {
        const retry = () => {
          entry.remove();
          this.#add(file, isAlone);
        };
        fill(report, name, ...explainFailure(error, retry));
        cancel.ariaLabel = cancel.title = 'Dismiss';
      }
      this.#countUnfinished(-1);
    });
  }

  /** @param {1 | -1} change */
  #countUnfinished(change) {
    this.#unfinished += change;
    // The listener would keep the page out of the browser's back-forward cache.
    if (this.#unfinished) addEventListener('beforeunload', askBeforeLeaving);
    else removeEventListener('beforeunload', askBeforeLeaving);
  }

  /**
   * @param {Trace} trace
   * @param {boolean} isAlone
   * @param {boolean} isAwaited
   */
  #finish(trace, isAlone, isAwaited) {
    const view = readAddress().get('view');
    // An empty store shows the library, though the address does not say so.
    const isInLibrary = view === 'library' || (view !== 'trends' && !this.#catalog.traces?.length);
    if (isAwaited && isAlone) location.hash = linkTo({ trace: trace.id });
    else if (!isAwaited && !isInLibrary) this.#offerToOpen(trace);
    else if (view !== 'library') location.hash = LIBRARY_LINK;
    this.#catalog.put(trace);
  }

  /** @param {Trace} trace */
  #offerToOpen(trace) {
    const count = this.#unopened.push(trace);
    const [title, text, href] =
      count === 1
        ? [trace.name, 'Open it', linkTo({ trace: trace.id })]
        : [counted(count, 'trace'), 'Go to the library', LIBRARY_LINK];
    const dismiss = () => {
      this.#unopened = [];
      this.#offer.remove();
    };
    const link = element('a', { href }, text);
    link.addEventListener('click', dismiss);
    const report = div('', span('name', title), hint('Uploaded. ', link));
    this.#list.prepend(fill(this.#offer, report, iconButton('close', 'Dismiss', dismiss)));
  }
}

/** @param {BeforeUnloadEvent} event */
function askBeforeLeaving(event) {
  event.preventDefault();
}

/**
 * @param {unknown} error
 * @param {() => void} retry
 */
function explainFailure(error, retry) {
  const status = error instanceof ApiError ? error.status : 0;
  return [
    failure(REFUSALS[status] ?? 'The upload failed'),
    hint(messageOf(error)),
    status !== TOO_LARGE && mayWrite() && button('Try again', retry),
  ];
}
