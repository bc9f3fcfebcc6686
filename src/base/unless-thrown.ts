/** What `work` gives, or undefined if it throws. For work whose failure the caller has an answer to. */
export function unlessThrown<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
