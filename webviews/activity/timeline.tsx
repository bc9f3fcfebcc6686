import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Bar, Period, PoolTimeline } from '../../src/model/stats/timeline';
import { counted, describeMs } from '../../src/model/stats/words';
import { getState, post, setState } from '../page';
import { inOrder } from '../run/parts';

const POOL_TITLES = { background: 'Background', gates: 'Gates', parallel: 'Parallel gates' };
/** As many as the style sheet has. */
const COLOURS = 4;

/** `hooks` gives each its colour, by its place. */
export function Timeline({
  periods,
  hooks,
}: {
  periods: Period[];
  hooks: string[];
}): JSX.Element | null {
  const [chosen, choose] = useState(getState()?.selected);
  const longestWaitMs = Math.max(...periods.map((each) => each.longestWaitMs));
  const period =
    periods.find(({ start }) => start === chosen) ??
    periods.find((each) => each.longestWaitMs === longestWaitMs);
  if (!period) return null;
  const lengthMs = period.end - period.start;
  return (
    <section class="timeline" aria-label="Timeline">
      <div class="bar heading">
        <h2>Timeline</h2>
        <span class="spacer" />
        <select
          aria-label="Period"
          onChange={({ currentTarget }) => {
            const selected = periods[currentTarget.selectedIndex]?.start;
            setState({ selected });
            choose(selected);
          }}
        >
          {periods.map((each) => (
            <option key={each.start} selected={each === period}>
              {describePeriod(each)}
            </option>
          ))}
        </select>
      </div>
      {period.pools.map((pool) => (
        <div role="group" aria-label={POOL_TITLES[pool.pool]}>
          <h3>{POOL_TITLES[pool.pool]}</h3>
          <Queue queue={pool.queue} />
          {pool.workers.map((bars, index) => (
            <Lane name={`Worker ${index + 1}`}>
              {bars.map((bar) => (
                <Attempt bar={bar} period={period} colour={hooks.indexOf(bar.hook) % COLOURS} />
              ))}
            </Lane>
          ))}
        </div>
      ))}
      <div class="axis muted">
        {[0, 0.25, 0.5, 0.75, 1].map((part) => (
          <span>{part === 0 ? '0' : describeMs(part * lengthMs)}</span>
        ))}
      </div>
    </section>
  );
}

function Lane({ name, children }: { name: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="lane">
      <span class="muted">{name}</span>
      <div class="track">{children}</div>
    </div>
  );
}

function Queue({ queue }: Pick<PoolTimeline, 'queue'>): JSX.Element | null {
  const most = Math.max(...queue);
  if (most === 0) return null;
  const outline = queue.map((length, step) => `V${most - length}H${step + 1}`).join('');
  return (
    <Lane name={`Queue, up to ${most}`}>
      <svg
        class="queue"
        role="img"
        aria-label={`Up to ${counted(most, 'run')} waited for a worker`}
        viewBox={`0 0 ${queue.length} ${most}`}
        preserveAspectRatio="none"
      >
        <path d={`M0 ${most}${outline}V${most}Z`} />
      </svg>
    </Lane>
  );
}

function Attempt({
  bar,
  period,
  colour,
}: {
  bar: Bar;
  period: Period;
  colour: number;
}): JSX.Element {
  const percentAt = (time: number): number =>
    Math.min(100, Math.max(0, (100 * (time - period.start)) / (period.end - period.start)));
  const [left, right] = [percentAt(bar.start), percentAt(bar.end)];
  const hook = inOrder(bar.hook);
  const title = [
    `${hook}: ran ${describeMs(bar.end - bar.start)}`,
    bar.waitedMs > 0 && `waited ${describeMs(bar.waitedMs)} for a worker`,
    bar.result !== 'fine' && bar.result,
  ]
    .filter(Boolean)
    .join(', ');
  return (
    <button
      class={`attempt ${bar.result === 'fine' ? `colour-${colour}` : bar.result}`}
      style={{ left: `${left}%`, width: `${right - left}%` }}
      title={title}
      aria-label={title}
      onClick={() => post({ type: 'showRun', id: bar.id })}
    >
      {hook}
    </button>
  );
}

function describePeriod({ start, end, runs, longestWaitMs }: Period): string {
  const wait = longestWaitMs > 0 ? `, waits up to ${describeMs(longestWaitMs)}` : '';
  return `${new Date(start).toLocaleString()}: ${counted(runs, 'run')} in ${describeMs(end - start)}${wait}`;
}
