import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { temporaryFolder } from './folder';

/** Fills the code cache of git's gates once. Each test's install then copies it, and compiles nothing. */
export default function warmCode() {
  if (process.platform === 'win32') return;
  const root = temporaryFolder();
  const work = root.child('work').init();
  const gate = { id: 'a', trigger: 'GitPreCommit', allowGit: true, repositoryRoot: '.' };
  work.writeHooks([{ ...gate, command: 'true' }]);
  execFileSync(process.execPath, [resolve('dist/cli.js'), 'dispatch', 'git', 'pre-commit'], {
    cwd: work.path,
    env: { PATH: process.env.PATH, HOME: root.path },
  });
  root.remove();
}
