// The server words its advice for a terminal. The page has no commands or flags to offer.

const REWORDED = [
  [" `citewalk resolve` reports on each.", ""],
  [" with `citewalk harvest` or --online.", " from OpenAlex."],
  ["use `citewalk cite` for a draft's placeholders", "open it under Write to fill its gaps"],
  // The page reads no input files, and has its own notice of what is lacking.
  [/(in what is lacking\.) Add .*/, "$1"],
];
const COMMAND = /`citewalk [a-z]| --(corpus|contexts|online|budget|memory|method)\b/;

export function withoutCommands(message) {
  const text = REWORDED.reduce((it, [before, after]) => it.replace(before, after), message);
  if (!COMMAND.test(text)) return text;
  const others = text.split(/(?<=\.) /).filter((sentence) => !COMMAND.test(sentence));
  return [...others, "Whoever runs this server can put that right."].join(" ");
}
