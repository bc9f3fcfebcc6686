import type { BuildOptions } from 'esbuild';

export const bundleOptions: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // jsonc-parser's `main` is a UMD file whose imports a bundler cannot follow.
  mainFields: ['module', 'main'],
  // Piscina's optional native addon would tie the package to one platform.
  external: ['vscode', '@napi-rs/nice'],
  // The lock library's `graceful-fs` would patch `fs` and `process` for all of the extension host.
  alias: { 'graceful-fs': 'node:fs' },
  // Code from V8's cache cannot use it, and `require` spares the start of Node's ES module loader.
  supported: { 'dynamic-import': false },
  // Node prints the line of an uncaught error, which would else be most of the bundle.
  lineLimit: 400,
  logLevel: 'warning',
};

const CACHED = {
  commands: 'src/cli/main.ts',
  dispatch: 'src/connect/client/main.ts',
  'git-gates': 'src/cli/git-gates/main.ts',
  engine: 'src/engine/main.ts',
  'run-attempt': 'workers/run-attempt.ts',
};

/** The entries of the programs whose start a caller waits for. Each runs from V8's code cache. */
export const startEntries: Record<string, string> = {
  ...Object.fromEntries(
    Object.entries(CACHED).flatMap(([name, entry]) => [
      [name, 'src/base/code-cache.ts'],
      [`${name}.code`, entry],
    ]),
  ),
  'import-module': 'workers/modules/import-module.ts',
};
