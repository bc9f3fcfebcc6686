import { copyFile, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { bundleOptions, startEntries } from './bundle-options';
import { generateSchema } from './generate-schema';
import { noticesFor } from './notices';
import { withoutRelativeLinks } from './store-page';

/** Only `install` and `import` need the parser, and inside a bundle it would slow every start. */
const yamlApart: Plugin = {
  name: 'yaml-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /^yaml$/ }, () => ({ path: './yaml.js', external: true }));
  },
};

async function main(): Promise<void> {
  await generateSchema();
  await rm('dist', { recursive: true, force: true });
  await mkdir('dist');
  const programs = await build({
    ...bundleOptions,
    metafile: true,
    // Names stay, for the sake of stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    outdir: 'dist',
    sourcemap: true,
    plugins: [yamlApart],
    entryPoints: {
      extension: 'src/extension.ts',
      index: 'src/index.ts',
      cli: 'src/cli/bin.ts',
      ...startEntries,
      plugin: 'src/connect/client/plugin.ts',
      sh: 'workers/shell/main.ts',
      yaml: require.resolve('yaml'),
      // Piscina starts each thread from a file of this name beside the bundle that holds it.
      worker: join(dirname(require.resolve('piscina')), 'worker.js'),
    },
  });
  const pages = await build({
    bundle: true,
    metafile: true,
    minify: true,
    outdir: 'dist/webviews',
    entryPoints: ['webviews/*.tsx', 'webviews/*.css'],
    logLevel: 'warning',
  });
  const inputs = [programs, pages].flatMap(({ metafile }) => Object.keys(metafile.inputs));
  await writeFile('dist/NOTICES.txt', noticesFor([...inputs, 'node_modules/re2-wasm']));
  // Neither package holds the pages that the changelog links to.
  await writeFile(
    'dist/CHANGELOG.md',
    withoutRelativeLinks(await readFile('CHANGELOG.md', 'utf8')),
  );
  // Left out of the bundles: the loader evaluates them afresh after RE2 runs out of memory.
  for (const name of ['re2.js', 're2.wasm']) {
    await copyFile(require.resolve(`re2-wasm/build/wasm/${name}`), join('dist', name));
  }
}

void main();
