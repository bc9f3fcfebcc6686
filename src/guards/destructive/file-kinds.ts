// What a path's name says about whether it can be had back.
import { homedir, tmpdir } from 'node:os';
import { relative, sep } from 'node:path';
import { isInside, realPath } from '../../base/paths';
import { setOf } from '../../shell/table';
import { isSecretPath } from '../secret-paths';

const REBUILT_FOLDERS =
  setOf(`node_modules bower_components dist coverage htmlcov __pycache__ .venv venv
  .tox .nox .eggs .next .nuxt .output .svelte-kit .astro .angular .docusaurus .expo .turbo .vite .swc
  .gradle .terraform .serverless .dart_tool .nyc_output .ipynb_checkpoints .hypothesis .pnpm-store
  storybook-static playwright-report test-results DerivedData Pods CMakeFiles _build _site .build`);
const CACHE = /^\.[\w-]{0,30}cache$|^cmake-build-|\.egg-info$/;
/** Output in most projects, and source in some. */
const USUALLY_OUTPUT =
  /^(?:(?:build|out|output|target|te?mp|scratch)(?:[-_.].*)?|\.te?mp|obj|vendor|logs?|cache|generated|.*[-_](?:output|te?mp))$/;
const REBUILT_FILES =
  /\.(?:log(?:\.[\d*]+)?(?:\.gz)?|te?mp|py[co*]|py\[\w+\]|o|obj|class|map|tsbuildinfo|sw[op]|orig|rej|bak|pid|lockb?|tgz|whl|vsix)$|~$|\.log\*$|^(?:\.DS_Store|Thumbs\.db|\.coverage|package-lock\.json|pnpm-lock\.yaml|nohup\.out|CMakeCache\.txt)$/;
const DATA_FOLDERS =
  /^\.?(?:data|pgdata|db|databases?|datasets?|backups?|dumps?|uploads?|storage|media|volumes?|notes|private|local)$/i;
const DATA_FILES = /\.(?:db|sqlite3?|duckdb|mdb|rdb|dump|sql\.gz|tfstate)\*?$/i;
const TEMPORARY = ['/tmp', '/var/tmp', '/private/tmp', '/private/var/tmp', '/dev/shm'];
/** Each user's temporary folder and caches on macOS, where `/var` is a link to `/private/var`. */
const MAC_TEMPORARY = /^(?:\/private)?\/var\/folders\/[^/]+\/[^/]+\/[TC](?=\/)/;
const SYSTEM_CACHES = ['/var/cache', '/var/lib/apt/lists'];
const HOME_CACHES = [
  '.cache',
  '.npm',
  '.m2/repository',
  '.cargo/registry',
  'Library/Caches',
  'go/pkg',
  '.cargo/git',
  '.yarn/cache',
  '.yarn/berry/cache',
  '.bun/install/cache',
  '.local/share/pnpm/store',
  'Library/pnpm/store',
  '.nuget/packages',
];

export function isRebuiltName(name: string): boolean {
  return REBUILT_FOLDERS.has(name) || CACHE.test(name);
}

export function isUsuallyOutput(name: string): boolean {
  return USUALLY_OUTPUT.test(name);
}

export function isRebuiltFile(name: string): boolean {
  return REBUILT_FILES.test(name);
}

export function isDataFile(path: string): boolean {
  return DATA_FILES.test(path) || isSecretPath(path);
}

/** What git ignores because it is the user's own, and not because it is built. */
export function isIrreplaceable(path: string, names: string[]): boolean {
  return isDataFile(path) || names.some((name) => name === '.git' || DATA_FOLDERS.test(name));
}

/** For a path outside the project. A project or a home folder that lies in the temporary one is not temporary. */
export function isTemporary(path: string, root: string): boolean {
  const home = realPath(homedir());
  const caches = [...SYSTEM_CACHES, ...HOME_CACHES.map((name) => realPath(`${home}/${name}`))];
  if (isInside(path, root)) return false;
  if (caches.some((cache) => isInside(cache, path))) return true;
  if (isInside(path, home) || (home !== '/' && isInside(home, path))) return false;
  const folders = [tmpdir(), realPath(tmpdir()), ...(MAC_TEMPORARY.exec(path) ?? []), ...TEMPORARY];
  return folders.some((temporary) => {
    const top = (of: string): string | undefined => relative(temporary, of).split(sep)[0];
    return path !== temporary && isInside(temporary, path) && top(path) !== top(root);
  });
}
