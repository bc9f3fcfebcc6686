// A runner in the place of a model, for a workspace of `scratch`.

/** It keeps each prompt in `../prompts`, and answers with what `../answer` holds. */
const scriptedRunner = {
  type: 'command',
  command: '{ cat; printf "\\0"; } >> ../prompts; cat ../answer',
};

export const withJudges = (...hooks) => ({
  runners: { model: scriptedRunner },
  hooks: hooks.map((hook) => ({
    id: 'rules',
    judge: true,
    prompt: 'Is it tidy?',
    runner: 'model',
    ...hook,
  })),
});

export function modelIn({ root }) {
  return {
    says: (answer) =>
      root.write('answer', typeof answer === 'string' ? answer : JSON.stringify(answer)),
    prompts: () => root.read('prompts').split('\0').slice(0, -1),
  };
}
