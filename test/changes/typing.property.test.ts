// @module-tag linux
// @module-tag slow
// A person types and saves while formatters, edit runs, commits and agents read and write the same files,
// and while things are killed or undone. Only VS Code and the agents are stand-ins.
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startAgentProcess } from '../support/agent-process';
import { commitGate, commitPlace, textsAside } from '../support/commit-place';
import { ModelDocument, vscode } from '../support/model-editor';
import { startEditor } from '../support/editing-host';
import { manual, onSave } from '../support/scratch';
import { search } from '../support/search';
import { keptTurns } from '../support/turns';

vi.mock('vscode', async () => (await import('../support/model-editor')).vscode);

const NAMES = ['a.txt', 'b.txt'];
const FIRST = 'one\ntwo\nthree\nfour\n';

/** Reads its files, says so, waits for its turn or for `free`, and then writes them whole. Two writes at once would mix. */
const HELD = `
kind=$1; script=$2; shift 2
for file; do cp "$file" "../read-$$-\${file##*/}" || exit 0; done
: > ../$kind-$$
while [ -e ../$kind-$$ ] && [ ! -e ../free ]; do sleep 0.01; done
for file; do
  read="../read-$$-\${file##*/}"
  sed "$script" "$read" > "$read.new"
  cmp -s "$read" "$read.new" || flock ../lock cp "$read.new" "$file"
done
rm -f ../$kind-$$ ../read-$$-*
`;

const file = fc.integer({ min: 0, max: NAMES.length - 1 });
const typing = fc.record({ does: fc.constant('type'), file, line: fc.nat(8), saves: fc.boolean() });
const act = (...names) => fc.record({ does: fc.constantFrom(...names), file });
const agentsAct = (...names) =>
  fc.record({ does: fc.constantFrom(...names), file, who: fc.nat(1), isShell: fc.boolean() });
const stories = (...more) =>
  fc.array(
    fc.oneof(
      { arbitrary: typing, weight: 6 },
      { arbitrary: act('save', 'reload', 'format', 'format', 'startEdit', 'endEdit'), weight: 8 },
      ...more.map((names) => ({ arbitrary: act(...names), weight: 3 })),
    ),
    { minLength: 8, maxLength: 16 },
  );

const storiesWithAgents = fc.array(
  fc.oneof(
    { arbitrary: typing, weight: 6 },
    { arbitrary: act('save', 'reload', 'format'), weight: 3 },
    { arbitrary: agentsAct('startCall', 'startCall', 'endCall', 'wholeCall'), weight: 7 },
    { arbitrary: agentsAct('stop', 'undo', 'undo', 'redo'), weight: 3 },
    { arbitrary: agentsAct('killAgent', 'killEngine'), weight: 2 },
  ),
  { minLength: 10, maxLength: 16 },
);

/** What two agents can do in a story. Each call adds a line of its own, and writes the file whole. */
function agentsIn(place, counts) {
  const { host, work, root, waiting } = place;
  const turns = keptTurns(place);
  const agents = [];
  const everyone = [];
  /** The lines of calls that were under way on one file at once. Such a file is the one's who names it. */
  const shared = [];
  const marks = (): string[] =>
    NAMES.map(work.read)
      .join('')
      .match(/agent \S+ \d+ /g) ?? [];

  async function letWrite(agent) {
    for (const flag of agent?.call ? waiting(agent.kind) : []) root.remove(flag);
    await agent?.call?.written;
  }
  /** An undo takes no line of another agent's. */
  async function move(direction, { id, session }) {
    const isStill = !agents.some((agent) => agent?.call) && host.runs.length === 0;
    const before = marks();
    const result = await host.ask('undo', work.path, id, { direction });
    expect(result).not.toHaveProperty('unavailable');
    if (result.written?.length > 0) counts[direction]++;
    const others = before.filter((mark) => !mark.includes(session) && !shared.includes(mark));
    if (isStill && direction === 'undo') expect(lacking(others, marks())).toEqual([]);
  }
  async function moveLatest(direction, { who }) {
    const [turn] = agents[who] ? await turns.all({ session: agents[who].session, limit: 1 }) : [];
    if (turn) await move(direction, turn);
  }
  const acts = {
    async startCall({ who, file: at, isShell }) {
      if (!agents[who])
        everyone.push((agents[who] = { ...startAgentProcess(place), kind: `agent${who}` }));
      const agent = agents[who];
      if (agent.call) return acts.endCall({ who });
      if (!agent.isInTurn) await agent.report('UserPromptSubmit');
      agent.isInTurn = true;
      const mark = `agent ${agent.session} ${++counts.calls} `;
      const script = `${who + 1}a ${mark}wrote`;
      const words = ['sh', '../held', agent.kind, script, NAMES[at]];
      const fields = {
        tool_use_id: `call-${counts.calls}`,
        tool_name: isShell ? 'Bash' : 'Write',
        tool_input: isShell ? { command: 'sh ../held' } : { file_path: work.at(NAMES[at]) },
      };
      await agent.report('PreToolUse', fields);
      agent.call = { fields, mark, at, written: agent.run(words) };
      await expect.poll(() => waiting(agent.kind)).toHaveLength(1);
      const rival = agents[1 - who]?.call;
      if (rival) counts.overlaps++;
      if (rival?.at === at) shared.push(mark, rival.mark);
    },
    async endCall({ who }) {
      const agent = agents[who];
      if (!agent?.call) return;
      await letWrite(agent);
      await agent.report('PostToolUse', agent.call.fields);
      agent.call = undefined;
    },
    async wholeCall(step) {
      await acts.startCall(step);
      await acts.endCall(step);
    },
    async stop({ who }) {
      await acts.endCall({ who });
      await agents[who]?.report('Stop');
      if (agents[who]) agents[who].isInTurn = false;
    },
    async killAgent({ who, isShell: hasWritten }) {
      const agent = agents[who];
      if (!agent) return;
      if (hasWritten) await letWrite(agent);
      await agent.kill();
      for (const flag of waiting(agent.kind)) root.remove(flag);
      agents[who] = undefined;
      counts.agentsKilled++;
    },
    undo: (step) => moveLatest('undo', step),
    redo: (step) => acts.undo(step).then(() => moveLatest('redo', step)),
  };
  return {
    acts,
    /** An agent outlives an engine, and nobody merges what it writes in that call afterwards. */
    letAllWrite: () => Promise.all(agents.map(letWrite)),
    async stopAll() {
      for (const who of agents.keys()) await acts.stop({ who });
      for (const agent of everyone) await agent.kill();
    },
    async undoAll() {
      const isOurs = ({ session }) => everyone.some((agent) => agent.session === session);
      for (const turn of (await turns.all()).filter(isOurs).reverse()) await move('undo', turn);
    },
  };
}

async function setUp(fixers = []) {
  const place = await commitPlace([
    onSave('format', { files: '*.txt', command: 'sh ../held format s/teh/the/ ${file}' }),
    manual('edit', {
      command: `sh ../held edit '2a by the edit' ${NAMES.join(' ')}`,
      access: 'edit',
    }),
    ...fixers,
    commitGate('check', { command: 'sh ../held gate "" ${files}' }),
  ]);
  const { work, root } = place;
  root.write('held', HELD);
  const subject = await startEditor(place, { workers: { count: 4 } });
  const waiting = (kind) => root.list().filter((name) => name.startsWith(`${kind}-`));
  return { ...place, ...subject, work, waiting };
}

/** Plays one story from the first text. Gives the lines that were typed, and the documents. */
async function play(place, story, counts) {
  const { host, work, root, waiting } = place;
  const typed = [];
  let commit;
  for (const name of ['free', ...['format', 'edit', 'gate'].flatMap(waiting)]) root.remove(name);
  work.remove('.git/agent-hooks-aside');
  place.base(Object.fromEntries(NAMES.map((name) => [name, FIRST])));
  for (const document of [...vscode.workspace.textDocuments]) document.close();
  let posted;
  const saved = ({ uri: { fsPath: file_path } }) =>
    (posted = host.fire({ fields: { hook_event_name: 'FileSave', file_path } }, work.path));
  const documents = NAMES.map((name) => new ModelDocument(work.at(name), saved));
  const isRunning = (id) => host.runs.some(({ hook }) => hook.id === id);
  // After an engine's death its hooks run alone, so one that is held keeps the others waiting.
  const isHeldUp = () => counts.killed > 0 && ['format', 'edit'].flatMap(waiting).length > 0;
  const hasRead = (id) =>
    expect.poll(() => waiting(id).length > 0 || !isRunning(id) || isHeldUp()).toBe(true);

  async function letWrite(id) {
    const ids = host.runs.filter((run) => run.hook.id === id && run.progress.state === 'running');
    const flags = waiting(id);
    for (const flag of flags) root.remove(flag);
    const ended = () => ids.filter(({ id: run }) => !host.runs.some((it) => it.id === run)).length;
    await expect.poll(ended).toBeGreaterThanOrEqual(Math.min(flags.length, ids.length));
  }
  const agents = agentsIn(place, counts);
  const acts = {
    ...agents.acts,
    async type({ file: at, line, saves }) {
      const lines = documents[at].text.split(/(?<=\n)/);
      typed.push(`mine ${++counts.typed} `);
      lines.splice(line, 0, `${typed.at(-1)}teh\n`);
      documents[at].change(lines.join(''));
      if (saves) await acts.save({ file: at });
    },
    async save({ file: at }) {
      if (!documents[at].isDirty || !(await documents[at].save())) return;
      await posted;
      await hasRead('format');
      counts.format += waiting('format').length;
    },
    reload: () => documents.forEach((document) => document.reload()),
    format: () => letWrite('format'),
    async startEdit() {
      if (!isRunning('edit')) await place.start('edit');
      await hasRead('edit');
      counts.edit += waiting('edit').length;
    },
    endEdit: () => letWrite('edit'),
    stage: ({ file: at }) => commit ?? work.git('add', NAMES[at]),
    async commit() {
      if (commit) return acts.endCommit();
      work.write('staged', `${++counts.staged}\n`);
      work.git('add', 'staged');
      const started = (commit = place.startCommit());
      await expect
        .poll(() => waiting('gate').length > 0 || started.child.exitCode !== null)
        .toBe(true);
      counts.gate += waiting('gate').length;
    },
    async endCommit() {
      // A gate runs again if a save has come between.
      const release = () => (
        waiting('gate').forEach(root.remove),
        commit.child.exitCode ?? commit.child.signalCode
      );
      if (commit) await expect.poll(release).not.toBeNull();
      commit = undefined;
    },
    async killEngine() {
      await agents.letAllWrite();
      await expect.poll(() => host.status().enginePid).toBeDefined();
      const { enginePid } = host.status();
      const doomed = host.runs.filter(({ progress }) => progress.state === 'running');
      process.kill(enginePid, 'SIGKILL');
      await expect
        .poll(() => host.runs.some(({ id }) => doomed.some((run) => run.id === id)))
        .toBe(false);
      await expect.poll(() => host.status().enginePid).not.toBe(enginePid);
      await acts.endCommit();
      for (const flag of ['format', 'edit'].flatMap(waiting)) root.remove(flag);
      // A changed file makes the host forget that a hook was running when two engines died.
      work.writeHooks(`${work.read('.kiro/hooks.json')} `);
      await host.load();
      counts.killed++;
    },
    async killCommit() {
      commit?.signal('SIGKILL');
      await acts.endCommit();
    },
  };
  for (const step of story) await acts[step.does](step);

  root.write('free');
  await agents.stopAll();
  await acts.endCommit();
  const isAside = () => work.has('.git/agent-hooks-aside/main/current');
  await expect.poll(() => isAside() && place.logged('ASIDE_FAILED')).toBe(false);
  await host.idle();
  // After a kill a save may be refused for good. Otherwise a second try is enough on a starved machine.
  for (const document of [...documents, ...documents]) if (document.isDirty) await document.save();
  await posted;
  await host.idle();
  return { typed, documents, agents };
}

const newCounts = () => ({ typed: 0, format: 0, edit: 0, gate: 0, killed: 0, staged: 0 });
const lacking = (typed, texts) => typed.filter((line) => !texts.join('').includes(line));

test(
  'with formatters and edit runs, every typed line is saved once, and no save is refused',
  { timeout: 600_000 },
  async () => {
    const place = await setUp();
    const counts = newCounts();
    const property = fc.asyncProperty(stories(), async (story) => {
      const { typed, documents } = await play(place, story, counts);
      const saved = NAMES.map(place.work.read).join('');
      expect(saved.match(/mine \d+ /g)?.sort() ?? []).toEqual(typed.sort());
      expect(saved.match(/^(one|two|three|four)$/gm)).toHaveLength(8);
      if (!story.some(({ does }) => does === 'startEdit')) expect(saved).not.toContain('teh');
      expect(documents.map(({ refusals }) => refusals)).toEqual([0, 0]);
    });
    await fc.assert(property, { ...search(20), endOnFailure: true });
    expect(Math.min(counts.typed, counts.format, counts.edit)).toBeGreaterThan(3);
  },
);

test('with commits and kills too, no typed line is lost', { timeout: 600_000 }, async () => {
  const place = await setUp();
  const counts = newCounts();
  const told = stories(
    ['stage', 'commit', 'commit'],
    ['stage', 'commit', 'killEngine', 'killCommit'],
  );
  const property = fc.asyncProperty(told, async (story) => {
    const { typed, documents } = await play(place, story, counts);
    const saved = NAMES.map(place.work.read);
    // A save that VS Code has refused leaves the text in its document. A clash in a commit names a kept file.
    const unsaved = documents.flatMap(({ isDirty, text }) => (isDirty ? text : []));
    expect(lacking(typed, [...saved, ...unsaved, ...textsAside(place.work)])).toEqual([]);
  });
  await fc.assert(property, { ...search(25), endOnFailure: true });
  expect(Object.entries(counts).filter(([, times]) => times < 3)).toEqual([]);
});

test(
  'a save that runs overwrite just as the work comes back is not lost',
  { timeout: 600_000 },
  async () => {
    const place = await setUp();
    const counts = newCounts();
    const type = (line, saves) => ({ does: 'type', file: 0, line, saves });
    const story = [
      type(8, true),
      { does: 'startEdit' },
      type(7, false),
      { does: 'commit' },
      type(2, true),
    ];
    // The story's end lets the formatter, the edit and the gate go at once, in an order that varies.
    for (let times = 0; times < 6; times++) {
      const { typed, documents } = await play(place, story, counts);
      const unsaved = documents.flatMap(({ isDirty, text }) => (isDirty ? text : []));
      const texts = [...NAMES.map(place.work.read), ...unsaved, ...textsAside(place.work)];
      expect(lacking(typed, texts)).toEqual([]);
    }
  },
);

test(
  'with two agents and kills, neither a turn nor its undo loses a typed line',
  { timeout: 600_000 },
  async () => {
    const place = await setUp();
    const own = { calls: 0, overlaps: 0, agentsKilled: 0, undo: 0, redo: 0 };
    const counts = { ...newCounts(), ...own };
    // Asking for a turn ends its span, and the call then writes from what it read before the save.
    const examples = ['endCall', 'killEngine'].flatMap((end) =>
      [true, false].map((isShell) => [
        ['startCall', 'type', 'format', 'undo', 'undo', end].map((does) => ({
          does,
          who: 0,
          file: 0,
          line: 4,
          saves: true,
          isShell,
        })),
      ]),
    );
    const property = fc.asyncProperty(storiesWithAgents, async (story) => {
      const { typed, documents, agents } = await play(place, story, counts);
      const lost = () => {
        const unsaved = documents.flatMap(({ isDirty, text }) => (isDirty ? text : []));
        return lacking(typed, [...NAMES.map(place.work.read), ...unsaved]);
      };
      expect(lost(), 'after the turns').toEqual([]);
      await agents.undoAll();
      expect(lost(), 'after their undo').toEqual([]);
    });
    await fc.assert(property, { ...search(17), examples, endOnFailure: true });
    const { typed, calls, overlaps, agentsKilled, killed, undo } = counts;
    expect(Math.min(typed, calls, overlaps, agentsKilled, killed, undo)).toBeGreaterThan(0);
  },
);

describe('a document of a file that is being committed', () => {
  const fixer = (script) =>
    commitGate('fix', { command: `sh ../held fixer '${script}' \${files}`, stageFixes: true });

  /** Starts a commit, and goes on once its fixer has read the staged text. */
  async function committing(script, staged, unstaged?, typed?) {
    const place = await setUp([fixer(script)]);
    place.base({ 'a.md': 'one\n', 'b.txt': '' });
    place.stage('b.txt', 'two\n');
    place.stage('a.md', staged, unstaged);
    const document = new ModelDocument(place.work.at('a.md'), () => undefined);
    onTestFinished(() => document.close());
    if (typed) document.change(typed);
    const commit = place.startCommit();
    await expect.poll(() => place.waiting('fixer')).toHaveLength(1);
    const fix = () =>
      expect
        .poll(() => (place.waiting('fixer').forEach(place.root.remove), place.waiting('gate')))
        .toHaveLength(1);
    const end = async () => (
      place.root.write('free'),
      expect(await commit.done).toMatchObject({ code: 0 })
    );
    return { ...place, document, fix, end };
  }

  test('can be saved after it has loaded the staged text, and then gets the rest back', async () => {
    const { work, document, fix, end } = await committing(
      's/a=1/a = 1/',
      'a=1\n2\n3\n4\n',
      'a=1\n2\n3\n4\nunstaged\n',
    );
    document.reload();
    document.change(document.text.replace('3', 'typed'));
    await fix();
    expect(await document.save()).toBe(true);
    document.change(document.text.replace('2', 'more'));
    await end();
    await expect.poll(() => document.text).toBe('a = 1\nmore\ntyped\n4\nunstaged\n');
    expect([await document.save(), work.git('show', 'HEAD:a.md')]).toEqual([
      true,
      'a = 1\n2\n3\n4',
    ]);
  });

  test('can be saved again and again if it goes on from the unstaged work', async () => {
    const place = await committing('', '1\n2\n', '1\n2\nunstaged\n', '1\n2\nunstaged and typed\n');
    const { work, document, end } = place;
    expect(await document.save()).toBe(true);
    document.change(`${document.text}more\n`);
    expect(await document.save()).toBe(true);
    await end();
    expect(work.read('a.md')).toBe('1\n2\nunstaged and typed\nmore\n');
    expect([work.git('show', 'HEAD:a.md'), textsAside(work)]).toEqual(['1\n2', []]);
  });

  test('keeps both texts if it is typed in on a line whose unstaged change is aside', async () => {
    const { document, end } = await committing('', 'staged\n2\n', 'staged and unstaged\n2\n');
    document.reload();
    document.change('staged and typed\n2\n');
    await end();
    await expect.poll(() => document.text).toBe('staged and unstaged\nstaged and typed\n2\n');
  });

  test('keeps both texts too if the engine dies, and the next one puts the work back', async () => {
    const place = await committing('', 'staged\n2\n', 'staged and unstaged\n2\n');
    const { host, document } = place;
    document.reload();
    document.change('staged and typed\n2\n');
    process.kill(host.status().enginePid, 'SIGKILL');
    await expect.poll(() => document.text).toBe('staged and unstaged\nstaged and typed\n2\n');
  });

  test.each(['s/a=1/a = 1/', 's/a=1/b=2/'])(
    'gets the fix %s, or says that it does not',
    async (script) => {
      const merged = await committing(script, 'a=1\n2\n', undefined, 'a=1\n2\ntyped\n');
      await merged.end();
      await expect.poll(() => merged.document.text).toBe(`${merged.work.read('a.md')}typed\n`);
      expect(await merged.document.save()).toBe(true);

      const clashed = await committing(script, 'a=1\n2\n', undefined, 'a=12\n2\n');
      await clashed.end();
      await expect.poll(() => clashed.logged('EDIT_CLASHED')[0]?.level).toBe('warning');
      expect([await clashed.document.save(), clashed.work.read('a.md')]).toEqual([
        true,
        'a=12\n2\n',
      ]);
    },
  );
});
