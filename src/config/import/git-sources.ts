// Finds and opens the files of lint-staged, husky and lefthook, which are told by their names.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { parse } from 'yaml';
import { messageOf } from '../../base/codes';
import { textOrEmpty } from '../../base/disk';
import { at } from '../../base/json';
import { isInside, relativePosix } from '../../base/paths';
import { LEFTHOOK_FILES, LINT_STAGED_FILES } from '../../model/protected-paths';
import { JsonDocument } from '../json-document';
import type { Drafts } from './draft';
import { isGitHookName, type Site } from './git-hooks';
import { readHusky, readOlderHusky, type HuskySite } from './husky';
import { readLefthook } from './lefthook';
import { readLintStaged } from './lint-staged';

const PROGRAM = /\.[cm]?[jt]s$/;
/** How far down the packages of a monorepo are looked for. */
const SEARCH = { depth: 4, folders: 2000 };

/** lint-staged's come first, as its fixes should be made before anything tests them. */
export async function findGitFiles(workspace: string): Promise<string[]> {
  const inHusky = await readdir(join(workspace, '.husky')).catch(() => []);
  return [
    ...new Set([...(await lintStagedFiles(workspace)), join(workspace, 'package.json')]),
    ...inHusky
      .filter(isGitHookName)
      .sort()
      .map((name) => join(workspace, '.husky', name)),
    ...LEFTHOOK_FILES.shared.map((name) => join(workspace, name)).filter(existsSync),
  ];
}

/** Undefined for a file that is none of theirs. Any YAML file may be one that lefthook's extends. */
export async function readGitFile(
  path: string,
  text: string,
  workspace: string,
): Promise<Drafts | undefined> {
  const name = basename(path);
  const isOwn = LINT_STAGED_FILES.includes(name);
  const isLefthooks = LEFTHOOK_FILES.shared.includes(name);
  if (basename(dirname(path)) === '.husky') {
    const site = await huskySite(dirname(dirname(path)), workspace);
    return { tool: 'husky', drafts: readHusky(name, text, site) };
  }
  if (isOwn && PROGRAM.test(name))
    return {
      problem:
        'It is a program, which is never run. Save its settings as .lintstagedrc.json, and import again.',
    };
  if (!isOwn && !isLefthooks && !/^package\.json$|\.ya?ml$/.test(name)) return undefined;
  if (name.endsWith('.toml'))
    return {
      problem:
        'TOML is not read. Save what "lefthook dump" prints as lefthook.yml, and import again.',
    };
  const parsed = parseData(path, text);
  if ('problem' in parsed) return parsed;
  const { value } = parsed;
  if (isOwn || name.startsWith('package.')) {
    const site = await huskySite(dirname(path), workspace);
    const nested = (await lintStagedFiles(dirname(path)))
      .map((file) => siteOf(dirname(file), workspace).folder)
      .filter((folder) => folder !== site.folder);
    const settings = isOwn ? value : (at(value, 'lint-staged') ?? {});
    const drafts = readLintStaged(settings, site, [...new Set(nested)]);
    return drafts
      ? { tool: 'lint-staged', drafts: [...drafts, ...readOlderHusky(value, site)] }
      : { problem: "Expected lint-staged's settings: an object with commands for each glob." };
  }
  const drafts = readLefthook(value, siteOf(workspace, workspace));
  if (drafts || isLefthooks) return { tool: 'lefthook', drafts: drafts ?? [] };
  return undefined;
}

function parseData(path: string, text: string): { value: unknown } | { problem: string } {
  const json = new JsonDocument(path, text).parse();
  if ('value' in json) return json;
  if (/\.jsonc?$/.test(path)) return { problem: `Line ${json.error.line}: ${json.error.message}` };
  try {
    return { value: parse(text, { merge: true, logLevel: 'error' }) };
  } catch (error) {
    return {
      problem: `It is not valid YAML: ${messageOf(error).split('\n')[0]?.replace(/:$/, '.')}`,
    };
  }
}

async function huskySite(folder: string, workspace: string): Promise<HuskySite> {
  const files = await lintStagedFiles(folder);
  const hasLintStaged = files.length > 0 && !files.some((file) => PROGRAM.test(file));
  return { ...siteOf(folder, workspace), hasLintStaged };
}

/** A file from outside the workspace is read as though it lay at its top. */
function siteOf(folder: string, workspace: string): Site {
  let top = workspace;
  while (!existsSync(join(top, '.git')) && top !== dirname(top)) top = dirname(top);
  return {
    folder: (isInside(workspace, folder) && relativePosix(workspace, folder)) || '.',
    repositoryRoot: (existsSync(join(top, '.git')) && relativePosix(workspace, top)) || '.',
  };
}

/** In this folder and below it, nearest first. */
async function lintStagedFiles(top: string): Promise<string[]> {
  const found: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
  for (const { folder, depth } of queue) {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    // Another repository has its own commits.
    if (depth > 0 && entries.some(({ name }) => name === '.git')) continue;
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) {
        if (LINT_STAGED_FILES.includes(entry.name) || (await holdsSettings(path))) found.push(path);
      } else if (!/^\.|^node_modules$/.test(entry.name) && depth < SEARCH.depth) {
        if (queue.length < SEARCH.folders) queue.push({ folder: path, depth: depth + 1 });
      }
    }
  }
  return found;
}

/** The name also stands among a package's dependencies and scripts, where its value is a string. */
async function holdsSettings(path: string): Promise<boolean> {
  if (!/^package\.(?:json|ya?ml)$/.test(basename(path))) return false;
  return /"lint-staged"\s*:\s*\{|^lint-staged:/m.test(await textOrEmpty(path));
}
