import { basename } from 'node:path';

const MAX_DETAIL = 500;

export default async function (event, { signal, findSecrets }) {
  const { source, workspaceFolder } = event.context;
  const stopped = event.objection ? 'has stopped, though a gate still objects,' : 'is done';
  const state = event.hook_event_name === 'Stop' ? stopped : 'is waiting';
  const text = `${source} ${state} in ${basename(workspaceFolder)}.`;

  // A module gets the event unredacted.
  let detail = event.objection ?? event.message ?? event.last_assistant_message ?? '';
  for (const { start, end } of findSecrets(detail).toReversed())
    detail = `${detail.slice(0, start)}[REDACTED]${detail.slice(end)}`;
  detail = detail.slice(0, MAX_DETAIL);

  const url = process.env.AGENT_HOOKS_WEBHOOK;
  if (url) {
    // Chat services read mentions and links in `text`, so the agent's own words stay out of it.
    const body = JSON.stringify({ text, detail });
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(url, { method: 'POST', headers, body, signal });
    await response.body?.cancel();
    if (!response.ok)
      throw new Error(`The webhook answered ${response.status}. Check AGENT_HOOKS_WEBHOOK.`);
  }
  return `${text} ${detail}`.trim();
}
