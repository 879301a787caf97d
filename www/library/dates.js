// The library's filter by the day of recording, which is stored in the address.
import { amendAddress, readAddress } from '../lib/address.js';
import { div, element, span } from '../lib/dom.js';

/** @import { Trace } from '../server/traces.js' */

const DAY = /^\d{4}-\d\d-\d\d$/;

/** @param {'since' | 'until'} key */
function chosenDay(key) {
  const day = readAddress().get(key) ?? '';
  return DAY.test(day) && Date.parse(day) ? day : '';
}

/**
 * The first and last moment of the chosen days. They are local days, like the times in the table.
 */
export function chosenMoments() {
  const [since, until] = [chosenDay('since'), chosenDay('until')];
  return {
    since: since ? new Date(`${since}T00:00:00`) : null,
    until: until ? new Date(`${until}T23:59:59.999`) : null,
  };
}

/**
 * A test for the chosen days, both included.
 * @returns {(trace: Trace) => boolean}
 */
export function withinChosenDays() {
  const { since, until } = chosenMoments();
  const [first, last] = [since?.getTime() ?? -Infinity, until?.getTime() ?? Infinity];
  return ({ recorded }) => Date.parse(recorded) >= first && Date.parse(recorded) <= last;
}

/**
 * @param {'since' | 'until'} key
 * @param {string} label
 */
function dayField(key, label) {
  const field = element('input', { type: 'date', max: '9999-12-31', 'aria-label': label });
  field.addEventListener('change', () => amendAddress({ [key]: field.value || null }));
  return { key, field };
}

export class DateFilter {
  #days = [dayField('since', 'Recorded from'), dayField('until', 'Recorded until')];
  element = div(
    'date-filter',
    span('hint', 'Recorded from'),
    this.#days[0].field,
    span('hint', 'to'),
    this.#days[1].field,
  );

  update() {
    for (const day of this.#days) {
      // A field that is half typed has no value, and setting it would lose what was typed.
      const chosen = chosenDay(day.key);
      if (chosen !== day.field.value) day.field.value = chosen;
    }
  }
}
