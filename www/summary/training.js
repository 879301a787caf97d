// The sections for PyTorch's traces. Their queries run side by side, each once.
import {
  COLLECTIVES,
  CPU_RANKS,
  GAPS,
  GPU_RANKS,
  JOB,
  KERNELS,
  MAX_GAPS_PER_CAUSE,
  STEPS,
  STRAGGLERS,
  TrainingReader,
} from '../server/training.js';
import { collectivesContent, gapsContent, kernelsContent } from './gpu.js';
import { ranksContent, stepsContent } from './ranks.js';
import { loadedSection } from './section.js';
import { stragglerContent, weighEvidence } from './straggler.js';

/**
 * @template Row
 * @typedef {import('../server/training.js').TypedQuery<Row>} TypedQuery
 */

/**
 * @param {import('./view.js').SummaryContext} context
 * @param {string[]} features the PyTorch views that have rows
 */
export function trainingSections(context, features) {
  if (!features.length) return [];
  const { trace, links, closed } = context;
  const hasGpu = features.includes('torch_gpu_work');
  const hasPeers = (trace.counts?.sources ?? 0) > 1;
  const ranksQuery = hasGpu ? GPU_RANKS : CPU_RANKS;
  const batch = [COLLECTIVES, STRAGGLERS, ...(hasGpu ? [] : [CPU_RANKS])];
  const reader = new TrainingReader(trace.id, closed, batch);
  const read = reader.read.bind(reader);
  const weigh = async () =>
    weighEvidence(...(await Promise.all([read(STRAGGLERS), read(ranksQuery)])));
  const stragglerId = async () =>
    hasPeers ? (await weigh()).stragglers.at(0)?.sourceId : undefined;

  /**
   * @template Row
   * @param {string} title
   * @param {string} remark
   * @param {TypedQuery<Row>} query
   * @param {(context: import('./view.js').SummaryContext, rows: Row[]) => HTMLElement} render
   *   given at least one row
   */
  const section = (title, remark, query, render) =>
    loadedSection(
      { title, remark, links: { SQL: links.view('sql', { sql: query.sql }) } },
      closed,
      () => read(query),
      (rows) => (rows.length ? render(context, rows) : null),
    );

  return [
    hasPeers &&
      loadedSection(
        { title: 'Straggler', links: { SQL: links.view('sql', { sql: STRAGGLERS.sql }) } },
        closed,
        () => Promise.all([weigh(), read(COLLECTIVES), read(JOB)]),
        ([finding, collectives, [job]]) =>
          stragglerContent(finding, { collectives, job, hasGpu }, links),
      ),
    (hasGpu || hasPeers) &&
      section(
        hasGpu ? 'GPU time' : 'Time in collectives',
        hasGpu ? 'From each device’s first work to its last' : 'No GPU work was recorded',
        ranksQuery,
        // The straggler's own section reports its failure.
        (context, ranks) =>
          ranksContent(
            context,
            ranks,
            hasGpu,
            stragglerId().catch(() => undefined),
          ),
      ),
    features.includes('torch_steps') && section('Step times', 'On the host', STEPS, stepsContent),
    hasGpu && section('Top kernels', 'Each links to its longest run', KERNELS, kernelsContent),
    section('Top collectives', 'Added up over all ranks', COLLECTIVES, collectivesContent),
    hasGpu &&
      section('Longest idle gaps', `Up to ${MAX_GAPS_PER_CAUSE} for each cause`, GAPS, gapsContent),
  ];
}
