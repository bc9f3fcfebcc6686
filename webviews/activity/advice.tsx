import type { JSX } from 'preact';
import type { SettingChange, Stats } from '../../src/model/stats/stats';
import { describeChange, describeNoAdvice } from '../../src/model/stats/words';
import { post } from '../page';
import { inOrder } from '../run/parts';

export function AdviceList(props: { stats: Stats; applied?: SettingChange }): JSX.Element {
  const { stats, applied } = props;
  return (
    <section aria-label="Advice">
      {applied && (
        <p class="callout succeeded" role="status">
          <code>agentHooks.{applied.setting}</code> is now {applied.to} in this workspace's
          settings. It was {applied.from}. New runs will show what that does.
        </p>
      )}
      {stats.advice.map(({ reason, change }) => (
        <div class={`callout advice ${change ? 'asked' : ''}`}>
          <div>
            {change && <strong>{describeChange(change)} </strong>}
            {inOrder(reason)}
          </div>
          {change && (
            <button
              title={`Set agentHooks.${change.setting} to ${change.to} in this workspace's settings`}
              onClick={() => post({ type: 'apply', setting: change.setting, to: change.to })}
            >
              Apply
            </button>
          )}
        </div>
      ))}
      {stats.advice.length === 0 && !applied && <p class="callout">{describeNoAdvice(stats)}</p>}
    </section>
  );
}
