// Takes files from the picker or a drop, and shows each upload until the server has it.
import { uploadTrace } from '../server/upload.js';
import { element, iconButton } from '../lib/dom.js';
import { messageOf, percent } from '../lib/format.js';

/** @import { Trace } from '../server/client.js' */

export class Uploads {
  #list = element('ul', { class: 'entries', 'aria-label': 'Uploads' });
  #picker = element('input', { type: 'file', multiple: '', hidden: '' });
  #dropCue = element('div', { class: 'drop-cue', hidden: '' }, 'Drop to import');
  element = element('div', {}, this.#list, this.#picker);
  // One at a time: a browser has six connections to a host, and the timeline needs some.
  #queue = Promise.resolve();
  #onUploaded;

  /** @param {(trace: Trace) => void} onUploaded */
  constructor(onUploaded) {
    this.#onUploaded = onUploaded;
    this.#picker.addEventListener('change', () => {
      for (const file of this.#picker.files ?? []) this.#add(file);
      this.#picker.value = '';
    });
    this.#acceptDrops();
  }

  pick() {
    this.#picker.click();
  }

  #acceptDrops() {
    document.body.append(this.#dropCue);
    addEventListener('dragover', (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      this.#dropCue.hidden = false;
    });
    // The cue covers the page, so leaving it is leaving the page.
    this.#dropCue.addEventListener('dragleave', () => (this.#dropCue.hidden = true));
    addEventListener('drop', (event) => {
      this.#dropCue.hidden = true;
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      for (const file of event.dataTransfer.files) this.#add(file);
    });
  }

  /** @param {File} file */
  #add(file) {
    const abort = new AbortController();
    const state = element('span', { class: 'state' }, 'Waiting to be uploaded');
    const progress = element('progress', { value: '0', 'aria-label': 'Upload progress' });
    const cancel = iconButton('×', `Cancel the upload of ${file.name}`, () => {
      abort.abort();
      entry.remove();
    });
    const name = element('span', { class: 'name' }, file.name);
    const entry = element('li', {}, element('div', {}, name, state, progress), cancel);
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
        this.#onUploaded(trace);
      } catch (error) {
        progress.remove();
        state.textContent = `Upload failed: ${messageOf(error)}`;
        state.className = 'state failure';
        cancel.ariaLabel = cancel.title = 'Dismiss';
      }
    });
  }
}
