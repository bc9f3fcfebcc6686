import { barePath, pathsIn, pathsOfCall } from '../model/agents/argument-shapes';
import { replacement, uses, type NamedUse } from './uses';

const LISTS = /^(?:Glob|LS)$|list|info|stat\b/i;
const REMOVES = /delete|remove/i;
const WRITES = /write|edit|create|move|rename|append|replace|patch|save/i;
const TRANSFERS = /move|rename|copy/i;
const ORIGIN = /^(?:source|src|old|from)/i;
const TARGET = /^(?:dest|dst|target|new|to)/i;
/** An argument that holds what is to be written. */
const NEW_TEXT =
  /^(?:(?:code|file|new)_?)?contents?$|^(?:new|file)_?(?:str(?:ing)?|text)$|^(?:edits|diff)$/i;

/** The files of a tool that is no shell. One that we do not know is judged by its name and its arguments. */
export function toolUses(tool: string, input: Record<string, unknown>): NamedUse[] {
  const texts = (value: unknown): string[] =>
    [value].flat().filter((one) => typeof one === 'string');
  const paths = [...pathsOfCall(input), ...texts([input.source, input.destination].flat())];
  const local = texts(input.url).flatMap((url) => /^file:\/\/(.+)/i.exec(url)?.[1] ?? []);
  // The name of an MCP server says nothing of what its tool does.
  const name = tool.split('__').at(-1) ?? tool;
  if (tool === 'Grep') {
    const tops = paths.length > 0 ? paths : ['.'];
    const only = texts(
      input.glob ?? input.include ?? input.include_pattern ?? input.includePattern,
    );
    const chosen = only.flatMap((glob) => (glob.startsWith('!') ? [] : `${tops[0]}/**/${glob}`));
    return [...uses('read', tops, true), ...uses('read', chosen)];
  }
  if (input.deletes_file === true || REMOVES.test(name)) return uses('remove', paths);
  if (tool === 'Write') {
    const [content = ''] = texts(input.content);
    return uses('replace', paths).flatMap((use) => [
      { ...use, content },
      ...texts(input.moved_from).map((from) => replacement(use.path, from)),
    ]);
  }
  const ends = TRANSFERS.test(name) && endsOf(input);
  if (ends) {
    const moved = uses('move', /copy/i.test(name) ? [] : [ends.from], true);
    const others = paths.filter((path) => path !== ends.from && path !== ends.to);
    const read = uses('read', [ends.from], true);
    return [...read, ...moved, replacement(ends.to, ends.from), ...uses('edit', others)];
  }
  if (
    WRITES.test(name) ||
    (tool !== 'Read' && Object.keys(input).some((key) => NEW_TEXT.test(key)))
  )
    return uses('edit', paths);
  return LISTS.test(name) ? [] : uses('read', [...paths, ...local]);
}

/** The two ends of a copy or a move, if the arguments' names tell them. */
function endsOf(input: Record<string, unknown>): { from: string; to: string } | undefined {
  const named = (key: RegExp): unknown =>
    pathsIn(input).find(({ place = [] }) => key.test(String(place.at(-1))))?.value;
  const from = input.source ?? named(ORIGIN) ?? input.path;
  const to = input.destination ?? named(TARGET);
  if (typeof from !== 'string' || typeof to !== 'string') return undefined;
  return { from: barePath(from), to: barePath(to) };
}
