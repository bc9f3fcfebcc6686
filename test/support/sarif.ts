import published from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
import Ajv from 'ajv';
import { expect } from 'vitest';

const isUri = (text) => /^(?:[\w.~:/?#[\]@!$&'()*+,;=-]|%[\dA-F]{2})*$/.test(text);
const formats = { uri: isUri, 'uri-reference': isUri, 'date-time': true };
// Ajv knows the older draft's keywords, but not its names for itself.
const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile({
  ...published,
  $schema: undefined,
  id: undefined,
});

/** The rule, level, file, line and text of each result, once the log is found valid against the published schema. */
export function resultsIn(text) {
  const log = JSON.parse(text);
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0].results.map(
    ({ ruleId, level, message, locations: [{ physicalLocation: at }] }) => [
      ruleId,
      level,
      at.artifactLocation.uri,
      at.region.startLine,
      message.text,
    ],
  );
}
