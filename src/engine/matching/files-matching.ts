import { compileGlobs } from '../../base/glob';
import { relativePosix } from '../../base/paths';
import { createEvent } from '../../model/events/event';
import type { Hook } from '../../model/hooks/hook';
import { traitsOf } from '../../model/triggers';
import type { Re2 } from '../../redaction/re2';
import { unmetCondition } from './conditions';
import { globsFrom } from './event-paths';
import { compileMatcher } from './matcher';

/** Only what a file's name settles counts. The branch, or a pause, says nothing of which file is meant. */
export function filesMatching(hook: Hook, folder: string, files: string[], re2: Re2): string[] {
  const { matcher, trigger, when } = hook;
  const tests = [
    hook.files && compileGlobs(globsFrom(folder, hook.files)),
    matcher !== undefined && traitsOf(trigger).subject === undefined
      ? compileMatcher(matcher, re2)
      : undefined,
  ];
  const origin = { folder, source: 'editor', sessionID: '' } as const;
  const languages = when?.languages;
  const isInLanguage = (file_path: string): boolean =>
    !languages ||
    !unmetCondition(
      { languages },
      createEvent({ hook_event_name: 'Manual', file_path }, origin),
      () => undefined,
    );
  return files.filter(
    (file) =>
      tests.every((test) => !test || test(relativePosix(folder, file))) && isInLanguage(file),
  );
}
