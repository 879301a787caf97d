// Seeded random choices, and the environment variables that set how long tests run.
import { createHash } from 'node:crypto';

/** The number in an environment variable. */
export function setting(name, fallback) {
  const value = Number(process.env[name] || fallback);
  if (!(value >= 0)) throw new Error(`${name} must be a number`);
  return value;
}

export const SEED = setting('SEED', 1);

/** A generator seeded only by $SEED and `name`, so that a single test case can be repeated. */
export class Random {
  #drawn = 0;

  constructor(name) {
    this.name = name;
  }

  /** From 0 to `count` - 1. */
  below(count) {
    const hash = createHash('sha256').update(`${SEED} ${this.name} ${this.#drawn++}`);
    return hash.digest().readUInt32LE() % count;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** Samples up to `wanted` numbers from 1 to `count`, one from each of equally long intervals. */
  spread(count, wanted) {
    const intervals = Math.min(count, wanted);
    const edge = (i) => Math.floor((i * count) / intervals);
    return Array.from(
      { length: intervals },
      (_, i) => edge(i + 1) - this.below(edge(i + 1) - edge(i)),
    );
  }
}
