// Takes files from the picker or a drop, and shows each upload until the server has it.
import { div, element, failure, fill, hint, span } from '../lib/dom.js';
import { messageOf, percent } from '../lib/format.js';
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
  #onUploaded;

  /** @param {(trace: Trace, isAlone: boolean) => void} onUploaded */
  constructor(onUploaded) {
    this.#onUploaded = onUploaded;
    this.#picker.addEventListener('change', () => {
      this.#addAll([...(this.#picker.files ?? [])]);
      this.#picker.value = '';
    });
    this.#acceptDrops();
  }

  pick() {
    this.#picker.click();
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
    this.#queue = this.#queue.then(async () => {
      try {
        const trace = await uploadTrace(file, showProgress, abort.signal);
        entry.remove();
        this.#onUploaded(trace, isAlone);
      } catch (error) {
        const retry = () => {
          entry.remove();
          this.#add(file, isAlone);
        };
        fill(report, name, ...explainFailure(error, retry));
        cancel.ariaLabel = cancel.title = 'Dismiss';
      }
    });
  }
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
