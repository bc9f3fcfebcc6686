import { setBounded } from '../../base/bounded-map';
import { textAt, textOf } from '../../base/json';
import { unlessThrown } from '../../base/unless-thrown';
import { RunFolder, type KeptFile } from '../../changes/store/kept-run';
import { sessionKeyFor } from '../../changes/store/turn-log';
import { takeUndone } from '../../changes/turns/undone';
import { counterpartOf } from '../../git/worktrees';
import { DIALECTS, installedAs, isDialectName } from '../../model/agents';
import { applyAnswer, type HookAnswer } from '../../model/answers/answer';
import { joinContext } from '../../model/answers/join-context';
import { mergeAnswers } from '../../model/answers/merge-answers';
import type { Call } from '../../model/contracts/gate-calls';
import type { HookEvent } from '../../model/events/event';
import { depthOf } from '../../model/runs/chain';
import type { GateReport } from '../../model/runs/gate-report';
import type { Audit } from '../../model/runs/live-run';
import type { CallReading } from '../../shell/reading';
import { AgentSettings } from './agent-settings';
import { FolderTurns, MAX_SESSIONS, type FolderTurnPorts, type Session } from './folder-turns';
import { keepFirst } from './keep-first';
import { reachOf, type ToolEvent } from './reach';
import { callLine, firstLine, nameOfCall, type LineSources } from './turn-lines';

/** Claude Code tells its model in a prompt that a command in the background has ended. */
const AGENTS_OWN_PROMPT = /^\s*<task-notification>/;
const MAX_NAMED = 10;
const MAX_SUBAGENTS = 1000;

interface TurnsPorts extends FolderTurnPorts, LineSources {
  readingOf(event: HookEvent): CallReading | undefined;
}

/** Takes the gates' answer to an event, and gives the one that the agent is to get. */
type AfterGates = (answer: HookAnswer, gates: GateReport[]) => Promise<HookAnswer>;

/** Follows the connected agents through their turns, by the events that they report. */
export class Turns {
  private readonly byFolder = new Map<string, FolderTurns>();
  /** By workspace and session: where its latest turn began, which may be that folder's counterpart in another worktree. */
  private readonly worktrees = new Map<string, string>();
  /** Copilot gives a subagent a session of its own, under the subagent's id. By its key, the key of the agent's. */
  private readonly parents = new Map<string, string>();

  constructor(private readonly ports: TurnsPorts) {}

  /**
   * Comes before any hook runs on the event. Undefined if the event is no part of a turn. With `goesOn`, a
   * prompt is only the reason for which a gate has turned the agent's stop down.
   */
  async hear(
    event: HookEvent,
    call: Call,
    { goesOn }: { goesOn: boolean },
  ): Promise<AfterGates | undefined> {
    const { source: agent, workspaceFolder: workspace } = event.context;
    // What an agent does for a hook is that run's. And a global entry has brought this event already.
    const isOwn = depthOf(call.env ?? {}) === 0 && call.scope !== 'workspace';
    if (!isDialectName(agent) || !isOwn) return undefined;
    if (this.ports.folders.config.foldersWithoutTurns.includes(workspace)) {
      // They may have been switched off in the middle of a call.
      const turns = this.byFolder.get(this.folderOf(event));
      this.byFolder.delete(this.folderOf(event));
      for (const { turn } of turns?.sessions.values() ?? []) await turn.abandon();
      await turns?.windDown();
      return undefined;
    }
    const key = this.keyOf(event);
    const name = event.hook_event_name;
    if (name === 'SubagentStart')
      setBounded(this.parents, sessionKeyFor(agent, event.agent_id), key, MAX_SUBAGENTS);
    // A subagent's prompt begins no turn, and its stop ends none.
    const caller = textAt(event, 'agent_id') ?? event.sessionID;
    const isSubagents = this.parents.has(sessionKeyFor(agent, caller));
    if (isSubagents && name !== 'PreToolUse' && name !== 'PostToolUse') return undefined;
    const earlier = this.sessionOf(event);
    const continues = goesOn || AGENTS_OWN_PROMPT.test(textAt(event, 'prompt') ?? '');
    const isPrompt = name === 'UserPromptSubmit' && !(continues && earlier);
    if (isPrompt && earlier?.turn.state === 'open') await earlier.turn.abandon();
    if (isPrompt || !earlier)
      setBounded(
        this.worktrees,
        workspace + key,
        counterpartOf(workspace, event.cwd) ?? workspace,
        MAX_SESSIONS,
      );
    const turns = this.turnsIn(this.folderOf(event));
    await turns.recovered;
    const known = turns.find(key);
    const begin = (prompt: string): Session => {
      const session = turns.begin(key, firstLine(event, agent, prompt, this.ports));
      if (!known) session.turn.agent.calledThrough(call);
      return session;
    };
    known?.turn.agent.calledThrough(call);
    if (name === 'Stop') await known?.turn.stop();
    if (name === 'SessionEnd') await known?.turn.abandon();
    if (name === 'UserPromptSubmit' && !(continues && known)) {
      if (known?.turn.state === 'open') await known.turn.abandon();
      return (answer) => {
        if (answer.decision === 'block' || answer.continue === false)
          return Promise.resolve(answer);
        const { turn } = begin(event.prompt);
        turns.prepare();
        const undone = unlessThrown(() => takeUndone(turn.log, turns.workspace));
        return Promise.resolve(this.withNotes(answer, { additionalContext: undone }));
      };
    }
    if (name !== 'PreToolUse' && name !== 'PostToolUse') return undefined;
    // Without a prompt, only the stop before it shows that a call begins another turn.
    const isOver =
      known?.turn.state === 'stopped' && DIALECTS[agent].mayOmitPrompts && name === 'PreToolUse';
    const session = !known || (isOver && event.agent_id === undefined) ? begin('') : known;
    if (event.agent_id === undefined) session.turn.goOn();
    const settings = (session.settings ??= new AgentSettings(
      installedAs(agent),
      turns.workspace,
      turns.refs,
    ));
    if (name === 'PostToolUse') {
      await settings.putBack();
      await session.stillWriting?.end(event.tool_use_id);
      await session.turn.end(event.tool_use_id);
      if (!session.turn.isWriting) settings.stop();
      if (session.agreed === event.tool_use_id) session.agreed = true;
    }
    return async (given, gates) => {
      const isBefore = name === 'PreToolUse';
      const answer = isBefore ? await this.beforeCall(turns, session, event, given) : given;
      if (isBefore || gates.length > 0)
        session.turn.note(callLine(event, answer, gates, this.ports));
      return this.withNotes(answer, {
        additionalContext: noteOfClashes(session),
        systemMessage: settings.takeNote(),
      });
    };
  }

  /** The folder that keeps the event's turn. */
  folderOf(event: HookEvent): string {
    const { workspaceFolder } = event.context;
    return this.worktrees.get(workspaceFolder + this.keyOf(event)) ?? workspaceFolder;
  }

  /** For the records of the hooks that run on this event. */
  placeOf(event: HookEvent): Pick<Audit, 'turn' | 'call'> {
    const turn = this.sessionOf(event)?.turn;
    const name = event.hook_event_name;
    if (
      !turn ||
      name === 'UserPromptSubmit' ||
      (turn.state !== 'open' && name !== 'Stop' && !('tool_name' in event))
    )
      return {};
    return { turn: turn.log.id, call: 'tool_use_id' in event ? nameOfCall(event) : undefined };
  }

  /** What the call of a PostToolUse has changed, or the turn of a Stop. Undefined if that was not recorded. */
  async changedBy(event: HookEvent): Promise<KeptFile[] | undefined> {
    const turn = this.sessionOf(event)?.turn;
    if (!turn || this.byFolder.get(this.folderOf(event))?.whyNotSeen(event.cwd)) return undefined;
    if (event.hook_event_name === 'Stop') return turn.changes();
    if (event.hook_event_name !== 'PostToolUse') return undefined;
    const changes = await turn.changes(event.tool_use_id);
    return changes ?? (reachOf(event, () => this.ports.readingOf(event)) ? undefined : []);
  }

  /** A run that nobody started by hand has changed files. */
  ranAfter(workspace: string, id: string): void {
    const sessions = [...this.byFolder.values()].flatMap((turns) => [...turns.sessions.values()]);
    const store = this.ports.folders.storeOf(workspace);
    const kept =
      sessions.length > 0 ? unlessThrown(() => new RunFolder(store, id).read()) : undefined;
    if (kept) for (const { turn } of sessions) turn.followedBy(kept);
  }

  async windDown(): Promise<void> {
    await Promise.all([...this.byFolder.values()].map((turns) => turns.windDown()));
  }

  private async beforeCall(
    turns: FolderTurns,
    session: Session,
    asked: ToolEvent,
    answer: HookAnswer,
  ): Promise<HookAnswer> {
    const { turn } = session;
    const id = asked.tool_use_id;
    await endPatchLine(session, asked);
    if (answer.decision === 'block' || answer.result !== undefined || answer.continue === false) {
      await turn.end(id);
      return answer;
    }
    const event = applyAnswer(asked, answer) as ToolEvent;
    const reach = reachOf(event, () => this.ports.readingOf(event));
    if (!reach) return answer;
    const { decision, reason, ...notes } = await keepFirst(session, event, reach, turns);
    if (reach.isAnywhere) session.settings?.keepDuring(turn);
    if (decision === undefined) return this.withNotes(answer, notes);
    return mergeAnswers(answer, { decision, reason: reason && this.ports.redact(reason) });
  }

  private withNotes(
    answer: HookAnswer,
    { additionalContext, systemMessage }: HookAnswer,
  ): HookAnswer {
    if (additionalContext === undefined && systemMessage === undefined) return answer;
    const joined = (given?: string, own?: string): string | undefined =>
      joinContext(given, own && this.ports.redact(own));
    return {
      ...answer,
      additionalContext: joined(answer.additionalContext, additionalContext),
      systemMessage: joined(answer.systemMessage, systemMessage),
    };
  }

  private keyOf({ context, sessionID }: HookEvent): string {
    // An unknown agent may pass for Claude Code until it uses a tool.
    const key = sessionKeyFor(installedAs(context.source), sessionID);
    return this.parents.get(key) ?? key;
  }

  private sessionOf(event: HookEvent): Session | undefined {
    return this.byFolder.get(this.folderOf(event))?.sessions.get(this.keyOf(event));
  }

  private turnsIn(folder: string): FolderTurns {
    const turns = this.byFolder.get(folder) ?? new FolderTurns(folder, this.ports);
    this.byFolder.set(folder, turns);
    return turns;
  }
}

/** Left open, such a line would take what the person writes next for its own. */
async function endPatchLine(session: Session, next: ToolEvent): Promise<void> {
  const { tool_use_id: id, tool_name, tool_input, agent_id: caller, context } = next;
  const { patchLine: earlier, turn } = session;
  if (context.source !== 'codex') return;
  if (tool_name === 'Bash' && /\bapply_?patch\b/.test(textOf(tool_input.command)))
    session.patchLine = { id, caller };
  else if (earlier && earlier.caller === caller && /^(?:Write|Edit)$/.test(tool_name))
    await turn.end(earlier.id);
}

function noteOfClashes({ clashes }: Session): string | undefined {
  const names = [...new Set(clashes.splice(0))]
    .slice(0, MAX_NAMED)
    .map((name) => JSON.stringify(name));
  return names.length > 0
    ? `The user changed ${names.join(', ')} at the same time as you, so your change was left out. Read the file again.`
    : undefined;
}
