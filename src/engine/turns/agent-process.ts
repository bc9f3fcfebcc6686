import { textOfFile } from '../../base/file-stats';
import { hasEnded, processTag } from '../../base/process-tag';

/** Linux names the shell of a script, such as our launcher, after that script. */
const SHELL = /^(?:(?:ba|da|z|k|a)?sh|env|agent-hooks)$/;

/** The process of the agent whose calls these are. Only Linux tells. */
export class AgentProcess {
  private tag: string | undefined;
  /** A program that starts one hook and ends is not the agent, so it must have been seen twice. */
  private isSure = false;

  get pid(): number | undefined {
    return this.isSure ? Number.parseInt(this.tag ?? '') : undefined;
  }

  get isGone(): boolean {
    return this.isSure && hasEnded(this.tag ?? '');
  }

  /** `entry` is the process that an installed entry has started. */
  calledThrough(entry: number | undefined): void {
    if (entry === undefined || (this.isSure && !this.isGone)) return;
    let pid = statusOf(entry)?.parent;
    for (let status; pid && (status = statusOf(pid)) && SHELL.test(status.name);)
      pid = status.parent;
    const tag = pid !== undefined && pid > 1 ? processTag(pid) : undefined;
    this.isSure = tag !== undefined && tag === this.tag;
    this.tag = tag;
  }
}

function statusOf(pid: number): { name: string; parent: number } | undefined {
  const [, name, parent] = /\((.*)\) \S (\d+)/s.exec(textOfFile(`/proc/${pid}/stat`) ?? '') ?? [];
  return name === undefined ? undefined : { name, parent: Number(parent) };
}
