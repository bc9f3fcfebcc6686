// @module-tag posix
// The packed build, on whichever Node runs this file. CI repeats it on a newer one.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { denial, payloadOf } from '../support/dispatch';
import { blockedWith, gitGate, gitPlace } from '../support/git-gates';
import { gate, onSave } from '../support/scratch';

const npm = (args, cwd?) => execFileSync('npm', args, { cwd, encoding: 'utf8', stdio: 'pipe' });

test(
  `on Node ${process.version}, the tarball serves a save, an agent's call and a commit`,
  { timeout: 600_000 },
  async () => {
    const place = gitPlace([
      onSave('saved', { matcher: 'src/[a-z]+\\.ts', command: 'echo Saved ${relativeFile}' }),
      gate('guard', { module: '.kiro/guard.mjs' }),
      gitGate('scan', 'GitPreCommit', { command: '! grep -l bad ${files}' }),
    ]);
    const { root, work, run, stage, commit } = place;
    work.write(
      '.kiro/guard.mjs',
      "export default () => ({ decision: 'block', reason: `Refused on ${process.version}` });",
    );
    const packed = root.child('packed');
    npm(['pack', '--pack-destination', packed.path]);
    root.write('package.json', '{ "private": true }');
    npm(['install', '--offline', '--no-audit', packed.at(packed.list()[0])], root.path);
    const installed = async (...args) => {
      const result = await run(root.at('node_modules/.bin/agent-hooks'), args);
      expect(result).toMatchObject({ code: 0 });
      return result.output;
    };

    work.write('src/a.ts');
    expect(await installed('emit', 'FileSave', '--file', 'src/a.ts')).toContain('Saved src/a.ts');

    await installed('install', 'git');
    stage('notes.txt', 'bad');
    expect(await commit()).toEqual(blockedWith('"scan" blocked the commit'));
    stage('notes.txt', 'good');
    expect(await commit()).toMatchObject({ code: 0 });
    expect(work.git('show', 'HEAD:notes.txt')).toBe('good');

    await installed('install', 'claude');
    const settings = JSON.parse(work.read('.claude/settings.local.json'));
    const [{ command }] = settings.hooks.PreToolUse[0].hooks;
    // The first call starts a host, and the second finds it running.
    for (const tool_use_id of ['first', 'second']) {
      const agent = place.start('sh', ['-c', command]);
      const payload = { ...payloadOf('claude', 'PreToolUse', place), tool_use_id };
      agent.child.stdin.end(JSON.stringify(payload));
      await agent.closed;
      expect(JSON.parse(agent.output)).toEqual(denial(`Refused on ${process.version}`));
    }
  },
);
