// A trace's state in a few plain words.
import { counted, percent, shortTime } from '../lib/format.js';

/** @param {import('../server/client.js').Trace} trace */
export function describeTrace(trace) {
  switch (trace.state) {
    case 'queued':
      return 'Waiting to be imported';
    case 'importing':
      return `Importing, ${percent(trace.progress)}`;
    case 'failed':
      return `Import failed: ${trace.error?.message ?? 'no reason was recorded'}`;
    case 'ready': {
      const length = BigInt(trace.end ?? 0) - BigInt(trace.start ?? 0);
      return `${counted(trace.counts?.slices ?? 0, 'slice')} · ${shortTime(length)}`;
    }
  }
}
