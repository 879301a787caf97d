// What an empty library shows: how to record a trace, and how to send one.
import { definitions, div, element, hint } from '../lib/dom.js';
import { curlCommand } from '../server/curl.js';
import { currentSession, mayWrite } from '../server/session.js';
import { button } from '../widgets/controls.js';
import { icon } from '../widgets/icons.js';

const RECIPES = {
  PyTorch: `with torch.profiler.profile(with_stack=True) as p: step()\np.export_chrome_trace("trace.json")`,
  Python: 'py-spy record --format speedscope -o profile.json -- python app.py',
  cProfile: 'python -m cProfile -o app.prof app.py',
  Ruby: `StackProf.run(raw: true, out: "profile.dump") { work }`,
  R: 'Rprof("run.Rprof", memory.profiling = TRUE); work(); Rprof(NULL)',
  Go: 'go test -cpuprofile cpu.pb.gz',
  Java: 'java -XX:StartFlightRecording=filename=app.jfr,settings=profile -jar app.jar',
  'Node.js': 'node --cpu-prof app.js',
  Linux: 'perf record -g ./app && perf script > perf.txt',
};

export class Welcome {
  #element = div('welcome');
  #shown = '';
  #pickFiles;

  /** @param {() => void} pickFiles */
  constructor(pickFiles) {
    this.#pickFiles = pickFiles;
  }

  /** The welcome screen for the current session, which depends on whether it may write. */
  current() {
    const session = JSON.stringify(currentSession());
    if (session !== this.#shown)
      this.#element = mayWrite() ? forWriter(this.#pickFiles) : forReader();
    this.#shown = session;
    return this.#element;
  }
}

function forReader() {
  const help = hint('Your token is read-only. Traces appear here once somebody adds them.');
  return div('welcome', element('h2', {}, 'No traces yet'), help);
}

/** @param {() => void} pickFiles */
function forWriter(pickFiles) {
  return div(
    'welcome',
    div(
      'drop-zone',
      element('h2', {}, 'No traces yet'),
      hint('Drop traces or profiles anywhere on this page. They may be compressed.'),
      button([icon('upload'), 'Add traces…'], pickFiles, { class: 'primary' }),
    ),
    element('h3', {}, 'Send one from a shell'),
    element('pre', {}, curlCommand('-T trace.json.gz -X POST', 'traces', { name: 'my-trace' })),
    element('h3', {}, 'Record one'),
    definitions(Object.entries(RECIPES).map(([tool, code]) => [tool, element('pre', {}, code)])),
  );
}
