// @module-tag posix
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { readClaude } from '../../src/config/import/claude';
import { LeftOut } from '../../src/config/import/draft';
import { readKiro } from '../../src/config/import/kiro';
import { parseHookFile } from '../../src/config/parse-hook-file';
import { joinPatch, splitPatch } from '../../src/connect/dialects/patch';
import { readPayload } from '../../src/connect/dialects/read';
import { DIALECTS } from '../../src/model/agents';
import { search } from '../support/search';

const holds = (numRuns, ...args) => fc.assert(fc.asyncProperty(...args), search(numRuns));
const text = readFileSync('examples/agent-guards/.kiro/hooks.json', 'utf8');
const kition = {
  PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'x', timeout_ms: 1 }] }],
};

/** A valid value with one part, at any depth, replaced by any JSON. */
function spoiled(valid) {
  const spoil = (value, [pick, ...rest], junk) => {
    const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
    if (pick === undefined || keys.length === 0) return junk;
    const key = keys[pick % keys.length];
    return Object.assign(structuredClone(value), { [key]: spoil(value[key], rest, junk) });
  };
  return fc
    .tuple(fc.array(fc.nat(), { maxLength: 6 }), fc.jsonValue({ maxDepth: 2 }))
    .map(([path, junk]) => spoil(valid, path, junk));
}

test('any hook file gives hooks or an error with a place, and never throws', () => {
  const cut = fc
    .tuple(
      fc.nat(text.length),
      fc.nat(5),
      fc.string({ unit: fc.constantFrom(...'{}[]",:/*\\\n0e') }),
    )
    .map(([at, count, insert]) => text.slice(0, at) + insert + text.slice(at + count));
  const contents = fc.oneof(
    cut,
    fc.uint8Array(),
    ...[parse(text), kition].map((valid) => spoiled(valid).map((json) => JSON.stringify(json))),
  );
  return holds(2000, contents, fc.constantFrom('kiro', 'kition'), async (content, format) => {
    const { file, diagnostics } = parseHookFile(Buffer.from(content), {
      path: '/a',
      base: '/',
      scope: 'workspace',
      format,
    });
    const errors = diagnostics.filter(
      ({ severity, line, column }) => severity === 'error' && line >= 1 && column >= 1,
    );
    expect(errors.length > 0).toBe(file === undefined);
  });
});

test('any file to import gives hooks or reasons', () => {
  const valid = [
    {
      name: 'a',
      when: { type: 'preToolUse', toolTypes: ['write'], patterns: ['*'] },
      then: { type: 'runCommand', command: 'x', timeout: 1 },
    },
    {
      version: 'v1',
      hooks: [{ trigger: 'PostFileSave', matcher: 'a', action: { type: 'agent', prompt: 'x' } }],
    },
    { hooks: kition },
  ];
  return holds(2000, fc.oneof(...valid.map(spoiled)), async (json) => {
    for (const draft of readKiro(json, 'a.json') ?? readClaude(json) ?? []) {
      try {
        expect(
          (
            await draft.convert(
              () => undefined,
              async () => [],
            )
          ).trigger,
        ).toBeTypeOf('string');
      } catch (error) {
        expect(error).toBeInstanceOf(LeftOut);
      }
    }
  });
});

test('any payload of any agent becomes a call with a name and arguments, or is refused with the cause', () => {
  const valid = {
    cwd: '/',
    tool_name: 'Edit',
    tool_input: { file_path: 'a', command: '*** Begin Patch\n*** Add File: a\n+x' },
    toolArgs: '{}',
  };
  return holds(
    1000,
    fc.constantFrom(...Object.values(DIALECTS)),
    spoiled(valid),
    async (dialect, payload) => {
      let events;
      try {
        ({ events } = readPayload(
          dialect,
          { trigger: 'PreToolUse', payload: { ...payload } },
          'api',
          '/',
        ));
      } catch ({ message }) {
        expect(message).toMatch(/It names no tool|arguments are not a JSON object/);
        return;
      }
      expect(
        events.map(({ tool_name, tool_input }) => [typeof tool_name, typeof tool_input]),
      ).toEqual([['string', 'object']]);
    },
  );
});

test('any content survives being written into a patch and read back', () => {
  const lines = fc.array(
    fc.oneof(fc.string(), fc.constantFrom('*** End Patch', '*** Add File: /other', '+', '')),
  );
  return holds(300, lines, async (all) => {
    const input = { file_path: '/a b', content: all.map((line) => `${line}\n`).join('') };
    const [call] = splitPatch(joinPatch(['*** Add File: a']), '/');
    expect(
      splitPatch(joinPatch(call.lines(input)), '/').map(({ tool_input }) => tool_input),
    ).toEqual([input]);
  });
});
