// Which words of a text another text lacks.

const MOST_PAIRS = 1_000_000;

/** `text` in pieces, each [words, isOwn]. */
export function piecesAgainst(text, other) {
  const [own, theirs] = [text, other].map((one) => one.match(/[\p{L}\p{N}]+|\s+|[^]/gu) ?? []);
  if (own.length * theirs.length > MOST_PAIRS) return [[text, false]];
  // shared[i][j] is the length of the longest common subsequence of own[i..] and theirs[j..].
  const shared = Array.from({ length: own.length + 1 }, () => new Uint16Array(theirs.length + 1));
  for (let i = own.length - 1; i >= 0; i--) {
    for (let j = theirs.length - 1; j >= 0; j--) {
      shared[i][j] =
        own[i] === theirs[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const flags = [];
  for (let i = 0, j = 0; i < own.length; i++) {
    while (j < theirs.length && own[i] !== theirs[j] && shared[i][j + 1] > shared[i + 1][j]) j++;
    flags.push(own[i] !== theirs[j]);
    if (!flags[i]) j++;
  }
  const pieces = [];
  own.forEach((word, i) => {
    const isOwn = flags[i] || Boolean(word === " " && flags[i - 1] && flags[i + 1]);
    if (pieces.at(-1)?.[1] === isOwn) pieces.at(-1)[0] += word;
    else pieces.push([word, isOwn]);
  });
  return pieces;
}
