import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { cli } from './cli';
import { dispatchPlace, enginesOf, headlessHosts } from './dispatch';
import { kill, processesWith } from './processes';
import { onCommit } from './scratch';

export const commitGate = (id, keys) => onCommit(id, { trigger: 'GitPreCommit', ...keys });

/** Every file, link and folder outside `.git`, with its bytes and its mode. */
export function treeOf({ path }, below = '') {
  const at = (name) => Buffer.concat([Buffer.from(path), Buffer.from(name, 'latin1')]);
  return Object.fromEntries(
    readdirSync(at(below), 'latin1')
      .filter((name) => name !== '.git')
      .flatMap((base) => {
        const name = `${below}/${base}`;
        const stats = lstatSync(at(name));
        if (stats.isDirectory())
          return [[name, 'folder'], ...Object.entries(treeOf({ path }, name))];
        const content = (stats.isFile() ? readFileSync : readlinkSync)(at(name), 'latin1');
        return [[name, `${stats.mode.toString(8)} ${content}`]];
      }),
  );
}

/** The texts of all files that are set aside or kept in this repository. */
export function textsAside(work) {
  if (!work.has('.git/agent-hooks-aside')) return [];
  const store = work.child('.git/agent-hooks-aside');
  return store
    .list()
    .filter((name) => /\/(unstaged|changed-\w+)\//.test(name) && lstatSync(store.at(name)).isFile())
    .map(store.read);
}

/** A repository whose commits go through the installed hook, a headless host and these gates. */
export async function commitPlace(hooks) {
  const place = dispatchPlace(hooks);
  const { work, home, state } = place;
  work.init().write('.git/info/exclude', '.kiro\n');
  const env = { PATH: process.env.PATH, HOME: home.path, XDG_STATE_HOME: state.path };
  home.write('.gitconfig', '[user]\nname = Test\nemail = test@example.com\n');
  expect((await cli(place, ['install', 'git'])).code).toBe(0);

  /** In a process group of its own, as under a shell. */
  function startGit(args, folder = work) {
    const child = spawn('git', args, { cwd: folder.path, env, detached: true });
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (text) => (output += text));
    const done = once(child, 'close').then(([code]) => ({ code, output }));
    const signal = (name) => child.exitCode === null && !child.signalCode && kill(-child.pid, name);
    onTestFinished(() => void signal('SIGKILL'));
    return { child, done, signal };
  }
  return {
    ...place,
    env,
    startGit,
    /** With these, a host that a test starts is the one that git calls. */
    hostOptions: { stateRoot: state.at('agent-hooks') },
    startCommit: (...args) => startGit(['commit', '--message', 'Change', ...args]),
    commit: (...args) => startGit(['commit', '--message', 'Change', ...args]).done,
    /** Commits these files with no gate. */
    base(files) {
      for (const [name, content] of Object.entries(files)) work.write(name, content);
      work.git('add', '--all');
      work.git('commit', '--no-verify', '--allow-empty', '--message', 'Base');
    },
    stage(name, staged, unstaged?) {
      work.write(name, staged);
      work.git('add', '--', name);
      if (unstaged !== undefined) work.write(name, unstaged);
    },
    hosts: () => headlessHosts(place),
    engines: () => enginesOf(place),
    clients: () => processesWith(`HOME=${home.path}`, / dispatch |dispatch\.js/),
  };
}
