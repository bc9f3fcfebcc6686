/** A store in which each text is its own hash. */
export const store = {
  read: (found) => found && { bytes: Buffer.from(found.hash), mode: 0 },
  keepTemporarily: ({ bytes }) => ({ hash: bytes.toString(), mode: 0 }),
};
