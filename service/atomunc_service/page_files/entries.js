// Turns typed or pasted text into [{smiles, id}]. The server judges the structures.

// A SMILES with any CXSMILES block (which may hold commas), then a separator, then the rest.
const LINE = /^([^\s,]+(?: +\|[^|]*\|)?)( *[\t,]|\s)\s*(.*)$/;
const SMILES_PIECE = /^(Cl|Br|[BCNOPSFIbcnops]|\[[^\]]*\]|[-\d()=#$:/\\.%\s])+$/;
const SMILES_HEADING = /^(canonical[_ ]|isomeric[_ ])?smiles$/i;

export function readEntries(text) {
  const lines = text.split("\n").filter((line) => line.trim());
  if (lines.length === 0) return [];
  const separator = ["\t", ",", ";"].find((mark) => lines[0].includes(mark)) ?? " ";
  const column = cells(lines[0], separator).findIndex((cell) => SMILES_HEADING.test(cell));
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
  const ambiguous = !/[\t,]/.test(separator) && SMILES_PIECE.test(name) && /[a-z]/i.test(name);
  if (!smiles || ambiguous) return { smiles: line.trim(), id: null };
  return { smiles, id: name || null };
}

function cells(line, separator) {
  const cell = new RegExp(`(?:^|${separator})(?:"((?:[^"]|"")*)"|([^${separator}]*))`, "g");
  // The space keeps an empty first cell from being an empty match, which would skip a separator.
  const padded = line.startsWith(separator) ? ` ${line}` : line;
  return [...padded.matchAll(cell)].map(([, quoted, bare]) =>
    (quoted?.replaceAll('""', '"') ?? bare).trim(),
  );
}
