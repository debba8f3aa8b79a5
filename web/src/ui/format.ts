// Figures and names are spelled as in Blazar's terminal reports.

export function threeDigits(value: number): string {
  return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

function withUnit(amount: number, step: number, units: string[]): string {
  if (amount === 0) return "0";
  let value = amount;
  let unit = 0;
  for (; value >= step - 0.5 && unit < units.length - 1; unit++) value /= step;
  return `${unit === 0 && Number.isInteger(value) ? value : threeDigits(value)} ${units[unit]}`;
}

export const duration = (nanoseconds: number) => withUnit(nanoseconds, 1000, ["ns", "µs", "ms", "s"]);
export const size = (bytes: number) => withUnit(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
export const percent = (fraction: number) => `${(100 * fraction).toFixed(1)}%`;

const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
export const count = (amount: number) => grouped.format(amount);
export const counted = (amount: number, one: string, many = `${one}s`) =>
  `${count(amount)} ${amount === 1 ? one : many}`;

/** Spells out the characters that are invisible, reorder text, or are forbidden in XML. */
export const printable = (text: string) =>
  text.replace(/\p{C}/gu, (hidden) => `\\u${hidden.codePointAt(0)?.toString(16).padStart(4, "0")}`);

/** Cuts text to a number of characters. */
export function shorten(text: string, most: number): string {
  const characters = [...text];
  return characters.length <= most ? text : `${characters.slice(0, most - 1).join("")}…`;
}

export const baseName = (file: string) => file.slice(Math.max(file.lastIndexOf("/"), file.lastIndexOf("\\")) + 1);
