import type { RunApi } from '../../model/contracts/host-engine';
import type { Engine } from '../engine';

export function runApi(engine: () => Engine): RunApi {
  return {
    post(requests) {
      const failed = requests.flatMap((request) => {
        try {
          engine().runs.post(request);
          return [];
        } catch {
          return request.event.uuid;
        }
      });
      void engine().outbox.flush();
      return failed;
    },
    cancel: (cause, id) => engine().cancel(cause, id),
    personWrote(paths, save) {
      engine().writers.personWrote(paths, save);
      engine().unstagedWork.personWrote(paths);
    },
    startWatch: (watch) => engine().watches.start(watch),
    stopWatch: (key) => engine().watches.stop(key),
  };
}
