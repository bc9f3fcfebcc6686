import type { Cause } from '../../base/codes';

export const HELD: Cause = {
  code: 'HOOK_HELD',
  reason:
    'git added or changed it, so it is held. Run "agent-hooks approve", or approve it in the Hooks view.',
};
