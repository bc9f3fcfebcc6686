import { causeOf, CodedError } from '../../base/codes';
import type { Call, CallResult, GateApi } from '../../model/contracts/gate-calls';
import type { Engine } from '../engine';

export function gateApi(engine: () => Engine): GateApi {
  const keptCall = (uuid: string): Call => {
    const payload = engine().payloads.get(uuid);
    if (payload) return { fields: payload.event, env: payload.env };
    throw new CodedError('USAGE', 'The details of that event are no longer kept. Cause it again.');
  };
  return {
    async decide(origin, given) {
      const { openCalls, calls, outbox, redact } = engine();
      if (openCalls.isClosed) return undefined;
      try {
        const call = 'sameAs' in given ? keptCall(given.sameAs) : given;
        const ask = (signal: AbortSignal): Promise<CallResult> =>
          calls.decide(origin, call, signal, (gate) => outbox.add({ type: 'gate', gate }));
        return await openCalls.run(ask, origin.uuid);
      } catch (error) {
        const { code, reason } = causeOf(error, 'EVENT_DROPPED');
        return { code, reason: redact(reason) };
      } finally {
        // A program hears of the gates' runs before it gets their answer.
        void outbox.flush();
      }
    },
    abandon: (uuid, cause) => engine().openCalls.abandon(cause, uuid),
    async addressFor(folder) {
      await engine().unstagedWork.recovered;
      return engine().server.addressFor(folder);
    },
    callsEnded: () => engine().openCalls.ended(),
  };
}
