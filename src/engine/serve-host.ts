import { connect, type Channel } from '../base/rpc';
import type { EngineApi, HostApi, LifecycleApi } from '../model/contracts/host-engine';
import { Re2 } from '../redaction/re2';
import { gateApi } from './api/gates';
import { libraryApi } from './api/library';
import { changesApi, historyApi } from './api/past-runs';
import { patternApi, setupApi, trialApi } from './api/questions';
import { runApi } from './api/runs';
import { Engine, type Surroundings } from './engine';

/** Offers an engine to the host at the other end of the channel. */
export function serveHost(channel: Channel, surroundings: Surroundings): LifecycleApi {
  const re2 = new Re2();
  let configured: Engine | undefined;
  const engine = (): Engine => {
    if (!configured) throw new Error('The engine is not configured');
    return configured;
  };
  const api: EngineApi = {
    ping: () => configured?.server.heardFromHost(),
    configure(config) {
      if (configured) configured.configure(config);
      else configured = new Engine(config, host, surroundings, re2);
    },
    adopt: (inheritance) => engine().adopt(inheritance),
    handOver: () => engine().handOver(),
    windDown: async () => configured?.windDown(),
    isMovingWork: () => configured?.unstagedWork.isMoving ?? false,
    awaitAttempt: (id) => engine().runs.outcomeOf(id) ?? Promise.reject(new Error('Unknown run')),
    ...runApi(engine),
    ...gateApi(engine),
    ...historyApi(engine),
    ...changesApi(engine, re2),
    ...libraryApi(engine, re2),
    ...trialApi(engine),
    ...patternApi(re2),
    ...setupApi(re2, async () => configured?.unstagedWork.recovered),
  };
  const host = connect<HostApi>(channel, api);
  return api;
}
