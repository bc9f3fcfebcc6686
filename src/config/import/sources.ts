import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { at, isObject, listAt } from '../../base/json';
import { isInside, relativePosix } from '../../base/paths';
import { decodeText } from '../../base/text';
import { JsonDocument } from '../json-document';
import { readContent } from '../read-content';
import { readClaude } from './claude';
import type { Drafts } from './draft';
import { readKiro, readKiroAgent } from './kiro';

const CLAUDE_FILES = ['.claude/settings.json', '.claude/settings.local.json'];
const EXPECTED = `Expected one of Kiro's hooks ("when" and "then", or "version": "v1" and "hooks", or an agent's "hooks"), Claude Code's settings ("hooks" with a list for each event), or a file of lint-staged, husky or lefthook under its usual name.`;

/** `name` is relative to the workspace if the file lies in it. */
export type Source = { name: string } & Drafts;

/** It loads the YAML parser, which nothing else at a start needs. */
const gitSources = (): Promise<typeof import('./git-sources')> => import('./git-sources');

/** All other tools' hook files in a workspace. */
export async function findSources(workspace: string): Promise<Source[]> {
  const paths = await (await gitSources()).findGitFiles(workspace);
  const found = await Promise.all(paths.map((path) => readSource(path, workspace)));
  const withHooks = found.flatMap((source) =>
    source && ('problem' in source || source.drafts.length > 0) ? source : [],
  );
  return [...(await findAgentSources(workspace)), ...withHooks];
}

/** Those of Kiro and Claude Code. Notes and scripts that lie among them are passed over. */
export async function findAgentSources(workspace: string): Promise<Source[]> {
  const sources: Source[] = [];
  const agents = await filesIn(join(workspace, '.kiro', 'agents'));
  for (const path of [
    ...(await filesIn(join(workspace, '.kiro', 'hooks'))),
    ...agents.filter((file) => file.endsWith('.json')),
    ...CLAUDE_FILES.map((name) => join(workspace, name)),
  ]) {
    const source = await readSource(path, workspace, false);
    if (source && ('drafts' in source ? source.drafts.length > 0 : /\.(?:json|hook)$/.test(path)))
      sources.push(source);
  }
  return sources;
}

/** Agents' formats are told by the content, and git tools' by the name. Undefined where there is no file. */
export async function readSource(
  path: string,
  workspace: string,
  mayBeForGit = true,
): Promise<Source | undefined> {
  const name = isInside(workspace, path) ? relativePosix(workspace, path) : basename(path);
  const content = await readContent(path);
  if (typeof content !== 'object')
    return content === undefined ? undefined : { name, problem: content };
  const { text, problem } = decodeText(content);
  if (text === undefined) return { name, problem: `The file ${problem}` };
  const fromGit = mayBeForGit && (await (await gitSources()).readGitFile(path, text, workspace));
  if (fromGit) return { name, ...fromGit };
  const parsed = new JsonDocument(path, text).parse();
  if ('error' in parsed)
    return { name, problem: `Line ${parsed.error.line}: ${parsed.error.message}` };
  const { value } = parsed;
  const kiro = readKiro(value, basename(path)) ?? readKiroAgent(value, basename(path));
  if (kiro) return { name, tool: 'Kiro', drafts: kiro };
  const mayLackHooks = /(?:settings(?:\.local)?|agents[/\\][^/\\]+)\.json$/.test(path);
  const hasNoHooks = mayLackHooks && isObject(value) && at(value, 'hooks') === undefined;
  const drafts = hasNoHooks ? [] : readClaude(value);
  return drafts ? { name, tool: 'Claude Code', drafts } : { name, problem: problemWith(value) };
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries.flatMap((entry) => (entry.isDirectory() ? [] : join(folder, entry.name))).sort();
}

function problemWith(value: unknown): string {
  const [first = value] = Array.isArray(value) ? (value as unknown[]) : listAt(value, 'hooks');
  const key = ['trigger', 'triggers', 'event'].find((name) => at(first, name) !== undefined);
  const cause = key
    ? `Its "${key}" is in a format that is neither Kiro's nor Claude Code's.`
    : 'It names no event on which a hook would run.';
  return `Its format is not one that we know. ${cause} ${EXPECTED}`;
}
