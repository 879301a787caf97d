// Holds what is installed beside the program against the program itself.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, parse } from 'node:path';
import { test } from 'node:test';

import { Api } from '../support/api.js';
import { freePort } from '../support/port.js';
import { FORMATS } from '../support/profiles.js';
import { outputOf, Store } from '../support/store.js';
import { ROOT, run, scratchDirectory, startDaemon, TRACED } from '../support/traced.js';
import { scratchFile, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const sorted = (items) => [...new Set(items)].sort();
const allMatches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const flagsIn = (text) => sorted(allMatches(text, /(?<![\w-])(--[a-z][a-z-]*)/g));
const tool = (name, args, options) => spawnSync(name, args, { encoding: 'utf8', ...options });

const COMMANDS = allMatches(outputOf(run(['--help'])), /^ {2}traced (\S+)/gm);
/** Each command's options, on one line each. */
const optionsOf = (command) =>
  outputOf(run([command, '--help']))
    .replace(/\n {28}/g, '  ')
    .match(/^ {2}-.*/gm);
const OPTIONS = Object.fromEntries(COMMANDS.map((command) => [command, optionsOf(command)]));
const HELP = Object.values(OPTIONS).flat().join('\n');
const flagsOf = (command) => sorted(OPTIONS[command].map((line) => line.match(/--\S+/)[0]));
const FLAGS = sorted(['--httpd', ...COMMANDS.flatMap(flagsOf)]);
/** [flag, value] for each flag whose help gives a number as its default. */
const DEFAULTS = [...HELP.matchAll(/^ {2}(--\S+) [A-Z]+ .*default +(\d[\d.]*[KMGT]?)/gm)].map(
  (match) => match.slice(1),
);

const MAN_PAGE = join(ROOT, 'install/traced.1');
const SETTINGS = read('install/traced.conf');
const SERVICE = read('systemd/traced.service');

test('the man page has an entry for each command and flag, and no other', () => {
  const entries = read('install/traced.1')
    .replaceAll('\\-', '-')
    .replace(/\\f[BIR]/g, '')
    .split('\n.TP\n')
    .slice(1);
  const headings = entries.map((entry) => entry.split('\n')[0]);
  assert.deepEqual(flagsIn(headings.join(' ')), FLAGS);
  assert.deepEqual(allMatches(headings.join('\n'), /^(--httpd|[a-z]+)\b/gm), [...COMMANDS, 'help']);
  assert.ok(DEFAULTS.length > 10);
  for (const [flag, value] of DEFAULTS) {
    const entry = entries.find((text) => text.startsWith(`${flag} `));
    assert.match(entry, new RegExp(`\\b${value} (by default|for the daemon)`));
  }
});

test('the man page renders without a warning', () => {
  const result = tool('groff', ['-man', '-ww', '-Tascii', '-P-cbou', MAN_PAGE]);
  assert.match(outputOf(result), /traced - open, query and serve/);
  assert.equal(result.stderr, '');
});

test('the settings file has each flag that is a setting, with its default', () => {
  const store = new Store();
  const settings = FLAGS.filter((flag) => {
    const file = scratchFile(`${flag.slice(2)} = 1\n`);
    return !/there is no setting/.test(store.run(['--config', file, 'list']).stderr);
  });
  assert.deepEqual(
    sorted(allMatches(SETTINGS, /^#?([a-z-]+) = /gm)),
    settings.map((flag) => flag.slice(2)),
  );
  for (const [flag, value] of DEFAULTS.filter(([name]) => settings.includes(name))) {
    assert.ok(SETTINGS.includes(`\n#${flag.slice(2)} = ${value}\n`), `${flag} is ${value}`);
  }
});

test('the daemon runs with every line of the settings file in use', async (t) => {
  const directory = scratchDirectory();
  const token = 'a-token-of-this-test';
  scratchFile(`read-only ${token}\n`, 'tokens', directory);
  const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key.pem -out cert.pem';
  const names = 'subjectAltName=DNS:traces.example.org';
  outputOf(tool('openssl', [...request.split(' '), '-addext', names], { cwd: directory }));
  scratchFile('traced:password\n', 'clickhouse', directory);
  const deadClickHouse = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  t.after(() => deadClickHouse.close());
  await once(deadClickHouse, 'listening');
  const settings = SETTINGS.replace(/^#(?=[a-z])/gm, '')
    .replace('localhost:8123', `127.0.0.1:${deadClickHouse.address().port}`)
    .replaceAll('/etc/traced', directory)
    .replaceAll('/srv/traces', scratchDirectory());

  const { url } = await startDaemon(t, ['--config', scratchFile(settings)]);
  const { protocol, port } = new URL(url);
  assert.equal(protocol, 'https:');
  const reply = tool('curl', [
    ...['-sS', '--noproxy', '*', '--cacert', join(directory, 'cert.pem')],
    ...['--resolve', `traces.example.org:${port}:127.0.0.1`, '--oauth2-bearer', token],
    `https://traces.example.org:${port}/traced/api/v1/session`,
  ]);
  assert.equal(JSON.parse(outputOf(reply)).access, 'read');
});

/** What bash offers at the end of `line`, which it splits as readline does. */
function complete(line, { cwd = scratchDirectory(), env } = {}) {
  const script = `
    . /usr/share/bash-completion/bash_completion
    . "$1"
    COMP_LINE="$2 $3" COMP_WORDS=("$2" "\${@:4}")
    COMP_POINT=\${#COMP_LINE} COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    read -r _ _ completer _ < <(complete -p traced)
    "$completer"
    printf '%s\\n' "\${COMPREPLY[@]}"`;
  const words = line.match(/[=:]|[^ =:]+|(?<=^| )$/g);
  const args = [join(ROOT, 'install/completions/traced'), TRACED, line, ...words];
  const result = tool('bash', ['-c', script, 'bash', ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: scratchDirectory(), ...env },
  });
  assert.equal(result.stderr, '');
  return sorted(outputOf(result).split('\n').filter(Boolean));
}

test('completion offers the commands', () => {
  assert.deepEqual(complete(''), sorted([...COMMANDS, 'help']));
  assert.deepEqual(complete('help t'), ['top']);
  assert.deepEqual(complete('--store list --strict l'), ['list']);
});

test('help and completion offer each command the flags that it takes', () => {
  const values = { '--by': 'name', '--sort': 'name', '--preset': 'go' };
  const withValue = (line) => {
    const [, flag, takesValue] = line.match(/(--\S+)( \S)?/);
    return takesValue ? [flag, values[flag] ?? '100'] : [flag];
  };
  for (const command of COMMANDS) {
    assert.deepEqual(complete(`${command} --`), flagsOf(command), command);
    // The last word is always wrong, so that no command runs.
    const complaint = (words) => run([command, ...words, '--jobs=0']).stderr;
    const own = OPTIONS[command].filter((line) => !/--help|--version|--config/.test(line));
    assert.match(complaint(own.flatMap(withValue)), /^traced: (--jobs|--log-requests) needs/);
    assert.match(complaint([command === 'rm' ? '--wide' : '--yes']), /has no option/);
  }
});

test('completion knows which flags take a value', () => {
  for (const flag of FLAGS.filter((name) => name !== '--httpd')) {
    const takesValue = /needs a value/.test(run([flag]).stderr);
    assert.deepEqual(complete(`${flag} impo`), takesValue ? [] : ['import'], flag);
  }
});

test('completion offers formats, choices and presets', () => {
  assert.deepEqual(complete('export a --format '), sorted([...FORMATS, 'parquet']));
  assert.deepEqual(complete('merge a --format=s'), ['speedscope', 'sqlite', 'svg']);
  const choices = [
    ...sorted(HELP.split('\n'))
      .join('\n')
      .matchAll(/^ {2}(--\S+) ([a-z]+\|\S+)/gm),
  ];
  assert.deepEqual(complete('top --format '), ['csv', 'json', 'markdown', 'table']);
  assert.ok(choices.length >= 3);
  for (const [, flag, values] of choices) {
    assert.deepEqual(complete(`top ${flag} `), sorted(values.split('|')));
  }

  const config = scratchDirectory();
  mkdirSync(join(config, 'traced/presets'), { recursive: true });
  scratchFile('', 'traced/presets/ours.conf', config);
  const offered = complete('top --preset ', { env: { XDG_CONFIG_HOME: config } });
  for (const file of [...readdirSync(join(ROOT, 'presets')), 'ours.conf']) {
    assert.ok(offered.includes(parse(file).name), file);
  }
});

test('completion offers files, and the ids of the store that the line names', () => {
  const cwd = scratchDirectory();
  const store = new Store();
  const tags = '--tag=main,commit=3f2a,$(exit)';
  const id = outputOf(store.run(['import', scratchFile(SMALL, 'run.json', cwd), tags])).trim();
  const config = scratchFile(`store = ${store.path}\n`);
  const ids = sorted([id, 'latest']);
  assert.deepEqual(complete(`--store ${store.path} rm `, { cwd }), ids);
  assert.deepEqual(complete(`check --config=${config} `, { cwd }), ids);
  assert.deepEqual(complete(`top --store ${store.path} `, { cwd }), sorted([...ids, 'run.json']));
  assert.deepEqual(complete(`top --store ${store.path} --base id:${id.slice(0, 4)}`), [id]);
  assert.deepEqual(complete(`import --store ${store.path} `, { cwd }), ['run.json']);
  assert.deepEqual(complete(`list --store ${store.path} --tag `), ['commit=3f2a', 'main']);
  assert.deepEqual(complete(`top --store ${store.path} --base tag:m`), ['main']);

  assert.deepEqual(complete('rm --store misspelt ', { cwd }), []);
  assert.ok(!existsSync(join(cwd, 'misspelt')));
});

test('the units verify, and the service stays hardened', () => {
  const directory = scratchDirectory();
  const units = [
    scratchFile(SERVICE.replace('/usr/bin/traced', TRACED), 'traced.service', directory),
    scratchFile(read('systemd/traced.socket'), 'traced.socket', directory),
  ];
  const result = tool('systemd-analyze', ['verify', '--man=no', ...units]);
  outputOf(result);
  // A misspelt directive is only a warning.
  assert.doesNotMatch(result.stderr, /traced\.(service|socket)/);
  outputOf(tool('systemd-analyze', ['security', '--offline=true', '--threshold=20', units[0]]));
});

test('the service, its user and its settings name the same store', () => {
  const [directory] = allMatches(SERVICE, /^StateDirectory=(.*)/gm);
  const [user] = allMatches(SERVICE, /^User=(.*)/gm);
  assert.deepEqual(allMatches(SETTINGS, /^([^#\n].*)/gm), [`store = /var/lib/${directory}`]);
  assert.match(
    read('systemd/traced.sysusers'),
    new RegExp(`^u ${user} .* /var/lib/${directory}$`, 'm'),
  );
});

/** Starts a program that cannot outlive test `t`, and collects what it writes. */
function start(t, program, args, options) {
  const child = spawn(program, args, options);
  t.after(() => child.kill('SIGKILL'));
  const started = { child, stdout: '', stderr: '', closed: once(child, 'close') };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => (started[name] += text));
  }
  return started;
}

/** The arguments that the service gives traced, but with a store that a test may write. */
function serviceArguments(store) {
  const [command] = allMatches(SERVICE, /^ExecStart=\S+ (.*)/gm);
  const settings = scratchFile(SETTINGS.replace('/var/lib/traced', store));
  return command.split(' ').map((word) => (word === '/etc/traced/traced.conf' ? settings : word));
}

function clientOf(url, store) {
  return new Api({ api: `${url}api/v1`, store });
}

test('the daemon tells systemd when it is ready and when it stops', async (t) => {
  // Node has no datagram sockets in the Unix domain.
  const socket = join(scratchDirectory(), 'notify');
  const manager = start(t, 'socat', ['-u', `UNIX-RECV:${socket}`, 'STDOUT']);
  await until('socat listens', () => existsSync(socket));

  const store = scratchDirectory();
  const env = { ...process.env, NOTIFY_SOCKET: socket };
  const daemon = start(t, TRACED, [...serviceArguments(store), '--http-port=0'], { env });
  await until('it is ready', () => manager.stdout.includes('READY=1') && daemon.stdout);
  await clientOf(daemon.stdout.trim(), store).upload(SMALL);
  assert.doesNotMatch(manager.stdout, /STOPPING/);

  daemon.child.kill('SIGTERM');
  assert.deepEqual(await daemon.closed, [0, null], daemon.stderr);
  await until('it has said that it stops', () => manager.stdout.includes('STOPPING=1'));
});

test('the request that activates the socket is answered', async (t) => {
  const store = scratchDirectory();
  const address = `127.0.0.1:${await freePort()}`;
  const args = ['--listen', address, TRACED, ...serviceArguments(store)];
  const daemon = start(t, 'systemd-socket-activate', args);
  await until('the socket listens', () => daemon.stderr.includes('Listening on'));

  const api = clientOf(`http://${address}/`, store);
  await api.upload(SMALL);
  assert.deepEqual(await api.rows('SELECT count(*) FROM slices'), [[3]]);
  await until('it has printed its URL', () => daemon.stdout);
  assert.equal(daemon.stdout, `http://${address}/\n`);

  daemon.child.kill('SIGTERM');
  assert.deepEqual(await daemon.closed, [0, null], daemon.stderr);
});
