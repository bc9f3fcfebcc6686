// What a value looks like, apart from its name. Each is asked about a few hundred characters at most.

const REFERENCE = new RegExp(
  [
    // Variables and templates of shells, CI systems, format strings and documentation
    String.raw`[$#]\{|\{\{|\{%|<%|^\$\(|^\$[A-Z_][A-Z_\d]*(?:$|[/:.\\])|^\$[a-z_]+(?:[A-Z][a-z]+)*\d?(?:$|[-.:[])|^\$\d$`,
    String.raw`^%(?:\w+%|[sdvq]|\(\w+\)s)$|^@\w+@$|^__\w+__$|^\{[\w.[\]'"()]*\}$|^<[\w .:/|*-]+(?:>|$)|^\[[A-Za-z =_-]+\]$`,
    // Masks, our own among them
    String.raw`\[REDACTED|^[*\u2022.#_?-]+$|^[xX]{3,}$`,
  ].join('|'),
);

const PLACEHOLDER = new RegExp(
  [
    String.raw`(?:^|[\W_])(?:your|insert|replace|enter|placeholder|example|sample|dummy|fake|redacted|todo|tbd|x{4,})(?:$|[\W_])`,
    String.raw`^your|[_ -]here$|change[_ -]?(?:me|this|it)$|^replaceme$|\*{3}|\.{3}|\u2026`,
    String.raw`^(?:true|false|yes|no|on|off|null|nil|none|undefined|empty|unset|required|optional|enabled|disabled|hidden|masked|filtered|default|auto|include|omit|same-origin|inherit|read|write|n/a)$`,
    String.raw`^(?:password|passwd|pass|pwd|secret|token|key|value|string|str|text)$`,
  ].join('|'),
  'i',
);

const POINTER = new RegExp(
  [
    // Addresses, and references into a store of secrets
    String.raw`^[a-z][\w+.-]*://|^(?:arn|urn|env|file|vault|ssm|npm|workspace|link|classpath|data|node):|^ENC[[(]|^projects/`,
    // Paths
    String.raw`^(?:~|\.\.?)[/\\]|^/(?:[a-z_.-]+\d?|Users)(?:/|$)|^[A-Za-z]:\\|^[\w./-]+\.(?:pem|key|p12|pfx|jks|json|txt|ya?ml|[cm]?[jt]s|html?)$`,
    // Versions, digests, dates and colours
    String.raw`^[\^~<>=v ]*\d+\.[\dx*]+(?:\.[\dx*]+|$| )|^[\^~]\d+$|^(?:sha\d+|md5|h1)[:-]|^\d{4}-\d\d-\d\d|^#[\da-fA-F]{3,8}$`,
  ].join('|'),
);

/** It stands for a value that is filled in later, or that has been taken out. */
export function isReference(value: string): boolean {
  return REFERENCE.test(value);
}

/** It is no secret, whatever it is called. */
export function isPlaceholder(value: string): boolean {
  return isReference(value) || PLACEHOLDER.test(value) || POINTER.test(value);
}

/** It is made of words, as an identifier or a phrase is, with at most one short number. */
export function isWordy(value: string): boolean {
  if (!/^[\p{L}\w$./: -]+$/u.test(value) || /\d{5}|\d\D+\d/.test(value)) return false;
  const words: string[] = value.match(/\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+(?!\p{Ll})/gu) ?? [];
  const letters = words.join('').length;
  const odd = words.filter((word) =>
    /^[^aeiouy\P{ASCII}]{3,}$|[^aeiouy\P{ASCII}]{6}|.{25}/iu.test(word),
  );
  return letters > 0 && letters >= 3 * words.length && odd.join('').length * 2 < letters;
}

/** It could have come from a generator of keys. */
export function isRandom(value: string): boolean {
  if (
    isWordy(value) ||
    !/^[!-~]+$/.test(value) ||
    /\\[dswb]|\(\?:|\[\^|\[(?:a-z|A-Z|0-9)/.test(value)
  )
    return false;
  // Names such as `build-linux-x64-node20` have several numbers, but fall into words at their marks.
  const parts = value.split(/[^A-Za-z0-9]+/).filter(Boolean);
  const plain = parts.filter((part) => /^(?:\d{1,4}|[a-z]{1,3}\d*)$/.test(part) || isWordy(part));
  const isNamelike = /^[\w$.:/@,=-]+$|^\D+$/.test(value) && plain.length === parts.length;
  return /[A-Za-z]/.test(value) && !isNamelike;
}

/** It is words about a secret, such as the name of a field, a header or a variable. */
export function isLabel(value: string): boolean {
  return (
    /pass|pwd|secret|token|key|credential|auth/i.test(value) && !/\d/.test(value) && isWordy(value)
  );
}
