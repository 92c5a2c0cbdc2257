// Building the page and writing numbers. Strings only ever become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** A head and a body for a table. Columns from `firstNumber` on are aligned as numbers. */
export function tableParts(headings, rows, firstNumber = Infinity) {
  const row = (tag, cells) =>
    element(
      "tr",
      {},
      ...cells.map((cell, n) => element(tag, { className: n < firstNumber ? "" : "number" }, cell)),
    );
  return [
    element("thead", {}, row("th", headings)),
    element("tbody", {}, ...rows.map((cells) => row("td", cells))),
  ];
}

export function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function threeFigures(value) {
  if (Math.abs(value) >= 1000) return value.toFixed(0);
  const rounded = Number(value.toPrecision(3));
  return rounded !== 0 && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
}

/** Rounds to the second figure of the standard deviation, as the pictures do. */
export function toPrecision(value, variance) {
  const decimals = variance > 0 ? 1 - Math.floor(Math.log10(variance) / 2) : 3;
  return value.toFixed(Math.max(decimals, 0)).replace(/^-(?=[0.]+$)/, "");
}

export function intervalText({ interval, total_variance }) {
  if (interval.lower === null) return "not available";
  return [interval.lower, interval.upper].map((end) => toPrecision(end, total_variance)).join(" to ");
}
