type OneAtATime = <T>(work: () => Promise<T>) => Promise<T>;

/** The result starts each piece of work once the one before it has ended, well or badly. */
export function oneAtATime(): OneAtATime {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => undefined);
    return result;
  };
}
