import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const vscode = { name: 'vscode', message: 'Only src/extension.ts and src/editor import vscode.' };
const spawning = ['node:child_process', 'cross-spawn', 'piscina'].map((name) => ({
  name,
  message: 'A host starts nothing but the engine.',
}));
const restrict = (options) => ({ 'no-restricted-imports': ['error', options] });

export default defineConfig(
  globalIgnores(['dist', 'build', '.vscode-test', '**/*.generated.js', 'test/fixtures']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['{src,workers,webviews,bench,scripts}/**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      ...restrict({ paths: [vscode] }),
      eqeqeq: 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['src/{base,model,config,gates,host}/**/*.ts'],
    rules: restrict({ paths: [vscode, ...spawning] }),
  },
  { files: ['src/host/supervision/fork-engine.ts'], rules: restrict({ paths: [vscode] }) },
  { files: ['src/extension.ts', 'src/editor/**/*.ts'], rules: restrict({ paths: spawning }) },
  { files: ['bench/editor/*.ts'], rules: restrict({}) },
  { files: ['test/**/*.ts'], extends: [ts.configs.recommended] },
);
