/** The size and the seed of a property's search. `SCALE` multiplies the size, and `SEED` varies it. */
export const search = (runs, seed = 1) => ({
  seed: Number(process.env.SEED ?? seed),
  numRuns: Math.ceil(runs * Number(process.env.SCALE ?? 1)),
});
