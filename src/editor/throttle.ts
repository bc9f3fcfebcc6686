interface Throttled {
  request: () => void;
  dispose: () => void;
}

/** All requests within `ms` of the first share one call, at the end of that time. */
export function throttled(ms: number | (() => number), work: () => void): Throttled {
  let timer: NodeJS.Timeout | undefined;
  return {
    request() {
      timer ??= setTimeout(
        () => {
          timer = undefined;
          work();
        },
        typeof ms === 'number' ? ms : ms(),
      );
    },
    dispose: () => clearTimeout(timer),
  };
}
