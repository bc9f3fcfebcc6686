import { Type, type Static, type TSchema } from '@sinclair/typebox';
import { AGENT_NAMES, AGENTS, type AgentName } from '../../model/hooks/agent-runners';
import { DEFAULT_MAX_STEPS } from '../../model/hooks/runners';
import { choice, command, optional, shell, strict, text, whole, windows } from './parts';

function kind<const T extends string>(meanings: Record<T, string>): TSchema & { static: T } {
  return choice('The kind of runner.', meanings);
}

const toolUse = {
  tools: optional(
    Type.Boolean({ description: 'Set to false to send the prompt alone, with no file tools.' }),
  ),
  maxSteps: whole(1, 200, `The most requests for one prompt. Default: ${DEFAULT_MAX_STEPS}.`),
};

const agents = Object.fromEntries(
  AGENT_NAMES.map((name) => [name, `${AGENTS[name].title}, headless.`]),
) as Record<AgentName, string>;

const kinds = [
  strict({
    type: kind({ command: 'Any local program: the prompt on stdin, the answer on stdout.' }),
    command,
    shell,
    windows,
  }),
  strict({
    type: kind({ editor: "A model from the editor's language model API." }),
    model: optional(text("The model's id, family or name. Default: the one that you chose.")),
    ...toolUse,
  }),
  strict({
    type: kind({ openai: 'An OpenAI-compatible endpoint, such as Ollama or llama.cpp.' }),
    baseUrl: Type.String({
      pattern: '^https?://[^/@\\s]+(/\\S*)?$',
      patternErrorMessage:
        'Must be an address such as http://localhost:11434/v1, with no password in it.',
      description:
        'The address before /chat/completions or /responses, such as http://localhost:11434/v1.',
    }),
    model: text("The model's name at that endpoint."),
    apiKeyEnv: optional(
      Type.String({
        pattern: '^[A-Za-z_]\\w*$',
        patternErrorMessage: 'Must be the name of an environment variable, not the key itself.',
        description: 'The name of the environment variable that holds the key.',
      }),
    ),
    ...toolUse,
  }),
  strict({
    type: kind(agents),
    path: optional(text('The program, if it is not on the PATH under its usual name.')),
    model: optional(text("The model to use. Default: the agent's own choice.")),
    args: optional(
      Type.Array(Type.String(), { description: 'Further flags, such as the commands to allow.' }),
    ),
  }),
];

export type RunnerJson = Static<(typeof kinds)[number]>;

export const runner = Type.Unsafe<RunnerJson>({
  type: 'object',
  required: ['type'],
  discriminator: { propertyName: 'type' },
  oneOf: kinds,
});
