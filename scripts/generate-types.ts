// Writes the library's declarations, and a JSON Schema for each agent event from the same types.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { createGenerator } from 'ts-json-schema-generator';
import ts from 'typescript';
import { AGENT_TRIGGERS } from '../src/model/triggers';

function writeDeclarations(): void {
  const { config } = ts.readConfigFile('tsconfig.json', (path) => ts.sys.readFile(path)) as {
    config: unknown;
  };
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, '.');
  const entry = resolve('src/index.ts');
  const program = ts.createProgram([entry], {
    ...options,
    noEmit: false,
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
  });
  // Only the files that the public types lead to. The set grows while it is walked.
  const files = new Set([entry]);
  for (const file of files) {
    program.emit(program.getSourceFile(file), (_name, text) => {
      const target = resolve('dist/types', relative('src', file)).replace(/\.ts$/, '.d.ts');
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, text);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        const found = ts.resolveModuleName(fileName, file, options, ts.sys).resolvedModule;
        if (found && fileName.startsWith('.')) files.add(resolve(found.resolvedFileName));
      }
    });
  }
}

function writeEventSchemas(): void {
  const generator = createGenerator({
    path: 'src/model/events/agent-inputs.ts',
    skipTypeCheck: true,
    topRef: false,
    expose: 'none',
    // A later version may add fields.
    additionalProperties: true,
  });
  mkdirSync('schemas/events', { recursive: true });
  for (const title of ['Base', ...AGENT_TRIGGERS].map((name) => `${name}HookInput`)) {
    const schema = { title, ...generator.createSchema(title), definitions: undefined };
    writeFileSync(`schemas/events/${title}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
  }
}

writeDeclarations();
writeEventSchemas();
