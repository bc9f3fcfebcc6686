import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { bundlePath } from '../../src/base/bundle-path';
import { CLOCK_LAG_MS, statOfTarget, versionOf } from '../../src/base/file-stats';
import type { Span } from '../../src/redaction/re2';
import { StepFailure } from '../step';
import type { ImportModule } from './import-module';

const IMPORTS_FILE = /\b(?:from|import)\s*['"](?!node:)|\b(?:import|require)\s*\(/;

type HookFunction = (
  event: object,
  options: { signal: AbortSignal; findSecrets: (text: string) => Span[] },
) => unknown;

/** Imports hook modules, and knows when this worker holds old code: Node cannot unload a module. */
export class ModuleLoader {
  private readonly functions = new Map<string, HookFunction>();
  private readonly stamps = new Map<string, string>();

  get isStale(): boolean {
    for (const [path, stamp] of this.stamps) if (stampOf(path) !== stamp) return true;
    return false;
  }

  async load(path: string): Promise<HookFunction> {
    const known = this.functions.get(path);
    if (known) return known;
    const startedAt = Date.now() - CLOCK_LAG_MS;
    this.remember(path);
    if (this.stamps.get(path) === '') {
      throw new StepFailure(`The module ${path} does not exist. Check "module".`);
    }
    const { default: main } = (await importModule(pathToFileURL(path).href)) as {
      default?: unknown;
    };
    for (const file of await loadedFiles(path)) this.remember(file, startedAt);
    // Compilers put a CommonJS module's default export one level down.
    const run = typeof main === 'function' ? main : (Object(main) as { default?: unknown }).default;
    if (typeof run !== 'function') {
      throw new StepFailure(`The module ${path} must export a function as its default.`);
    }
    this.functions.set(path, run as HookFunction);
    return run as HookFunction;
  }

  /** An import is known only once it is loaded. If it has changed since `startedAt`, that may be another version. */
  private remember(path: string, startedAt = Infinity): void {
    if (this.stamps.has(path)) return;
    const stats = statOfTarget(path);
    const isInDoubt = stats && stats.ctimeMs >= startedAt && stats.ctimeMs <= Date.now() + 1;
    this.stamps.set(path, isInDoubt ? 'unknown' : versionOf(stats));
  }
}

function importModule(url: string): Promise<unknown> {
  const bundle = createRequire(__filename)(bundlePath('import-module.js')) as {
    default: ImportModule;
  };
  return bundle.default(url);
}

function stampOf(path: string): string {
  return versionOf(statOfTarget(path));
}

/** The user's own files that this thread has loaded. Only the inspector can list ES modules. */
async function loadedFiles(module: string): Promise<string[]> {
  const files = Object.keys(createRequire(__filename).cache);
  try {
    // It takes 50 ms to ask, which a module that imports only Node's own is spared.
    if (!IMPORTS_FILE.test(readFileSync(module, 'utf8'))) return files.filter(isOwn);
    const session = new (await import('node:inspector')).Session();
    session.connect();
    session.on('Debugger.scriptParsed', ({ params: { url } }) => {
      if (url.startsWith('file:')) files.push(fileURLToPath(url));
    });
    session.post('Debugger.enable');
    session.disconnect();
  } catch {
    // Without an inspector, only the module itself and its CommonJS imports are followed.
  }
  return files.filter(isOwn);
}

function isOwn(file: string): boolean {
  return (
    dirname(file) !== dirname(bundlePath('engine.js')) && !file.includes(`${sep}node_modules${sep}`)
  );
}
