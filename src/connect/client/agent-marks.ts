import { DIALECTS } from '../../model/agents';
import { CHAIN_VARIABLE } from '../../model/runs/inherited-env';

/** Some agents give their commands a terminal. These variables tell them from a person. */
const AGENT_MARKS = [
  ...['AGENT', 'AI_AGENT', 'CURSOR_AGENT', CHAIN_VARIABLE],
  ...Object.values(DIALECTS).flatMap(({ marks }) => marks),
];

export function isAgent(env: NodeJS.ProcessEnv): boolean {
  return AGENT_MARKS.some((name) => env[name]);
}
