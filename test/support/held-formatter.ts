// Formatters that turn "teh" into "the", and wait for the test between reading a file and writing it whole.
// Run n copies what it has read to `read-n` beside the workspace, and waits there for `go-n` or `go`.
import { expect } from 'vitest';

const SHELL = `
n=1; while [ -e ../read-$n ]; do n=$((n + 1)); done
cp "$1" ../reading; mv ../reading ../read-$n
until [ -e ../go-$n ] || [ -e ../go ]; do sleep 0.02; done
sed s/teh/the/g ../read-$n > ../formatted
cmp -s ../read-$n ../formatted || cat ../formatted > "$1"
`;

const MODULE = `
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';

export default async function format({ file_path }) {
  let n = 1;
  while (fs.existsSync('../read-' + n)) n++;
  const bytes = fs.readFileSync(file_path);
  fs.writeFileSync('../reading', bytes);
  fs.renameSync('../reading', '../read-' + n);
  while (!fs.existsSync('../go-' + n) && !fs.existsSync('../go')) await setTimeout(20);
  const encoding = bytes[0] === 0xff ? 'utf16le' : 'utf8';
  const text = bytes.toString(encoding);
  if (text.includes('teh')) fs.writeFileSync(file_path, text.replaceAll('teh', 'the'), encoding);
}
`;

const PROGRAM = `import format from './format.mjs'; await format({ file_path: process.argv[2] });`;

/** The keys of a hook for each kind. */
export const FORMATTERS = {
  'a shell command': { command: 'sh .kiro/format.sh ${file}' },
  'a Node command': { command: [process.execPath, '.kiro/program.mjs', '${file}'] },
  'a module': { module: '.kiro/format.mjs' },
};

export const formatted = (text: string): string => text.replaceAll('teh', 'the');

/** Puts the formatters' files in the workspace, and gives the test's hold on their runs. */
export function holdFormatters(work) {
  work.write('.kiro/format.sh', SHELL);
  work.write('.kiro/format.mjs', MODULE);
  work.write('.kiro/program.mjs', PROGRAM);
  return {
    /** What run n has read, once it has. */
    async readBy(n: number): Promise<string> {
      await expect.poll(() => work.has(`../read-${n}`), { message: `Run ${n}` }).toBe(true);
      return work.read(`../read-${n}`);
    },
    release: (n: number) => work.write(`../go-${n}`),
    releaseAll: () => work.write('../go'),
  };
}
