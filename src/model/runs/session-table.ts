import { setBounded } from '../../base/bounded-map';
import type { SessionState } from '../contracts/gate-calls';

const MAX_SESSIONS = 200;

/** The agents' sessions that were heard from last. An engine has one, and its host a copy. */
export class SessionTable {
  private readonly states = new Map<string, SessionState>();

  get(key: string): SessionState | undefined {
    return this.states.get(key);
  }

  /** Without a state, the session is over. */
  set(key: string, state: SessionState | undefined): void {
    if (state) setBounded(this.states, key, state, MAX_SESSIONS);
    else this.states.delete(key);
  }

  entries(): [string, SessionState][] {
    return [...this.states];
  }
}
