// The layers of docs/architecture.md. Imports of types count like any other.

/** A folder may import those of earlier rows, and none of its own row or a later one. */
const LAYERS = [
  ['src/base/'],
  ['src/model/'],
  ['src/config/', 'src/redaction/', 'src/git/', 'src/shell/'],
  ['src/gates/', 'src/changes/', 'src/guards/'],
  ['src/connect/', 'workers/'],
  ['src/host/', 'src/engine/'],
  ['src/editor/', 'src/cli/'],
  ['src/extension.ts', 'src/index.ts', 'webviews/'],
];

/** The same holds for the folders of src/changes. */
const CHANGES_LAYERS = [
  ['store'],
  ['snapshot', 'authorship'],
  ['merging'],
  ['recording'],
  ['undo'],
  ['diff', 'turns'],
].map((row) => row.map((folder) => `src/changes/${folder}/`));

const anyOf = (paths) => `^(${paths.join('|')})`;
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

const rulesFor = (layers) =>
  layers.flatMap((row, index) =>
    row.map((own) => {
      const others = [...layers.slice(index).flat(), 'bench/', 'scripts/', 'test/'];
      const forbidden = others.filter((other) => other !== own);
      return rule('layers', { path: `^${own}` }, { path: anyOf(forbidden) });
    }),
  );

export default {
  forbidden: [
    ...rulesFor(LAYERS),
    ...rulesFor(CHANGES_LAYERS),
    rule('in-a-layer', { path: '^src/changes/', pathNot: anyOf(CHANGES_LAYERS.flat()) }, {}),
    rule('no-cycles', {}, { circular: true }),
    rule('in-a-layer', { path: '^src/', pathNot: anyOf(LAYERS.flat()) }, {}),
    rule(
      'in-a-layer',
      { path: '^(src|workers)/' },
      { path: '^src/', pathNot: anyOf(LAYERS.flat()) },
    ),
    rule(
      'a-host-runs-no-hook-git-or-pattern',
      { path: anyOf(['src/host/', 'src/editor/', 'src/extension.ts', 'src/index.ts']) },
      {
        path: anyOf([
          'src/engine/',
          'workers/',
          'src/git/',
          'src/redaction/',
          'src/changes/',
          'src/shell/',
          'src/guards/',
          'src/base/glob',
        ]),
        reachable: true,
      },
    ),
    rule(
      'the-model-does-no-io',
      { path: '^src/model/' },
      { dependencyTypes: ['core'], pathNot: '^(path|crypto|worker_threads)$' },
    ),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.generated\\.js$' },
  },
};
