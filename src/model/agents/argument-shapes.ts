// The command lines and the paths among the arguments of any tool, told by their names and shapes.
import { isObject, textOf } from '../../base/json';
import { singleQuoted } from '../../base/single-quoted';
import type { Argument, Json } from './dialect';

type Place = NonNullable<Argument['place']>;
type Found = Argument & { value: string };

const COMMAND_KEY = /^(?:(?:shell|bash|terminal)_?)?(?:commands?|cmds?)(?:_?(?:lines?|string))?$/i;
const PATH_KEY =
  /^(?:file|notebook|source|target|destination|absolute)?(?:paths?|files?|filename)$|_(?:paths?|files?|file_?name)$/i;
const CAMEL_PATH_KEY = /[a-z](?:Paths?|Files?|File[nN]ame)$/;
const FOLDER_KEY = /^(?:cwd|work_?dir|working_?dir(?:ectory)?|directory)$/i;
/** A database's tools call this a command too. */
const SQL = /^\s*(?:select|insert|update|delete|with|create|alter|drop|explain)\s/i;
/** A tool that passes a call on has that call's arguments one level down. Deeper lies data. */
const MAX_DEPTH = 2;

/** The tools whose arguments we know to hold no command line, though some have a `command`. */
const RUNS_NOTHING =
  /^(?:Read|Write|(?:Multi|Notebook)?Edit|Grep|Glob|LS|Web(?:Fetch|Search)|Agent|Task|Skill|SlashCommand)$/;

export function mayRunCommands(tool: string): boolean {
  return !RUNS_NOTHING.test(tool);
}

/** Several agents forgive a model the quotes and the spaces around a path, after their hooks have seen it. */
export function barePath(path: string): string {
  const trimmed = path.trim();
  const isQuoted = /^["']/.test(trimmed) || /["']$/.test(trimmed);
  return isQuoted ? trimmed.replace(/^["']{1,4}|(?:\\[nrt]){0,4}["']{1,4}$/g, '').trim() : trimmed;
}

/** A line that is put together from words has no place, as it cannot be made words again. */
export function commandsIn(input: Json): Found[] {
  return entriesOf(input).flatMap(({ key, value, place, holder }): Found[] => {
    if (!COMMAND_KEY.test(key)) return [];
    const texts = textsAt(value, place).filter((line) => !SQL.test(line.value));
    if (Array.isArray(value) && !/s$/i.test(key))
      return texts.length > 0 ? [{ value: value.map(shellWord).join(' ') }] : [];
    const args = [holder.args, holder.argv].find(Array.isArray)?.map(shellWord).join(' ');
    return texts.map((line) =>
      args && !line.value.endsWith(` ${args}`) ? { value: `${line.value} ${args}` } : line,
    );
  });
}

export function pathsIn(input: Json): Found[] {
  return entriesOf(input).flatMap(({ key, value, place }) =>
    PATH_KEY.test(key) || CAMEL_PATH_KEY.test(key) ? textsAt(value, place) : [],
  );
}

/** Once a call on several files is split, each part's `file_path` stands for the nested ones that are its own. */
export function pathsOfCall(input: Json): string[] {
  const isOwn = ({ place = [] }: Found): boolean =>
    input.file_path === undefined || place.filter((step) => typeof step === 'string').length === 1;
  return pathsIn(input)
    .filter(isOwn)
    .map(({ value }) => barePath(value));
}

/** The folder in which a command is to start, if the arguments name one. */
export function folderIn(input: Json): string | undefined {
  const named = Object.entries(input).find(([key, value]) => FOLDER_KEY.test(key) && value);
  return typeof named?.[1] === 'string' ? named[1] : undefined;
}

export function shellWord(word: unknown): string {
  const text = textOf(word);
  return /^[^\s'"]+$/.test(text) ? text : singleQuoted(text);
}

function textsAt(value: unknown, place: Place): Found[] {
  return itemsAt(value, place).flatMap(([item, at]) =>
    typeof item === 'string' && item !== '' ? { value: item, place: at } : [],
  );
}

function itemsAt(value: unknown, place: Place): [unknown, Place][] {
  return Array.isArray(value)
    ? value.map((item, index) => [item, [...place, index]])
    : [[value, place]];
}

function entriesOf(
  holder: Json,
  parent: Place = [],
  depth = 1,
): { key: string; value: unknown; place: Place; holder: Json }[] {
  return Object.entries(holder).flatMap(([key, value]) => {
    const place = [...parent, key];
    const inner = (depth < MAX_DEPTH ? itemsAt(value, place) : []).flatMap(([item, at]) =>
      isObject(item) ? entriesOf(item, at, depth + 1) : [],
    );
    return [{ key, value, place, holder }, ...inner];
  });
}
