// Turns typed or pasted text into [{smiles, id}]. The server judges the structures.

// A SMILES with any CXSMILES block (which may hold commas), then a separator, then a name.
const LINE = /^([^\s,;]+(?: +\|[^|]*\|)?)( *[\t,;]|\s) *([^\t]*)/;
const SMILES_TOKENS = /^(Cl|Br|[BCNOPSFIbcnops]|\[[^\]]*\]|[-\d()=#$:/\\.%\s])+$/;
const SMILES_HEADING = /^(canonical[_ ]|isomeric[_ ])?smiles$/i;

export function readEntries(text) {
  const lines = text.split("\n").filter((line) => line.trim());
  if (lines.length === 0) return [];
  const separator = ["\t", ",", ";"].find((mark) => lines[0].includes(mark)) ?? " ";
  const first = cells(lines[0], separator);
  // "CCO, CCN" alone is two molecules, not ethanol named CCN.
  const pieces = first.filter(Boolean);
  if (lines.length === 1 && /[,;]/.test(separator) && pieces.every(looksLikeSmiles)) {
    return pieces.map((smiles) => ({ smiles, id: null }));
  }
  const column = first.findIndex((cell) => SMILES_HEADING.test(cell));
  if (column < 0) return lines.map(readLine);
  if (separator === " " && column === 0) return lines.slice(1).map(readLine);
  return lines.slice(1).map((line) => {
    const row = cells(line, separator);
    return { smiles: row[column] ?? "", id: row[column === 0 ? 1 : 0] || null };
  });
}

function readLine(line) {
  const [, smiles, separator, name] = line.trim().match(LINE) ?? [];
  // "CCCC Cl" may be a broken SMILES, not butane named Cl. Sent whole, it is refused.
  if (!smiles || (!/[\t,;]/.test(separator) && looksLikeSmiles(name))) {
    return { smiles: line.trim(), id: null };
  }
  return { smiles, id: name.trim() || null };
}

/** Names such as P0001 and CP-7 use SMILES characters, but a ring has digits on two atoms. */
function looksLikeSmiles(text) {
  return SMILES_TOKENS.test(text) && /[a-z]/i.test(text) && !/^\D*\d[-\d.]*$/.test(text);
}

function cells(line, separator) {
  const cell = new RegExp(`(?:^|${separator})(?:"((?:[^"]|"")*)"|([^${separator}]*))`, "g");
  // The space keeps an empty first cell from being an empty match, which would skip a separator.
  const padded = line.startsWith(separator) ? ` ${line}` : line;
  return [...padded.matchAll(cell)].map(([, quoted, bare]) =>
    (quoted?.replaceAll('""', '"') ?? bare).trim(),
  );
}
