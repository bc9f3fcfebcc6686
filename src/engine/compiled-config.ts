import type { EngineConfig } from '../model/contracts/engine-config';
import type { Re2 } from '../redaction/re2';
import { Catalog } from './matching/catalog';
import { Rules } from './rules/rules';

/** A configuration with what is compiled from it. They are replaced together. */
export interface CompiledConfig {
  config: EngineConfig;
  catalog: Catalog;
  rules: Rules;
}

export function compileConfig(config: EngineConfig, re2: Re2): CompiledConfig {
  const catalog = new Catalog(config, re2);
  return { config, catalog, rules: new Rules(config, catalog) };
}
