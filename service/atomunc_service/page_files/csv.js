// A list's results in the columns that `atomunc predict -o FILE.csv` writes.

const FIELDS = ["mean", "aleatoric_variance", "epistemic_variance", "total_variance", "lower", "upper"];

export function toCsv(model, properties, results) {
  const header = properties.flatMap(({ name }) => FIELDS.map((field) => `${name}_${field}`));
  const rows = results.map((result) => [
    result.id,
    result.smiles,
    ...properties.flatMap((_, t) => {
      const property = result.properties?.[t];
      return FIELDS.map((field) => property?.[field] ?? property?.interval[field]);
    }),
    `${model.name}@${model.version}`,
    result.warnings?.map(({ code }) => code).join(";"),
    result.error?.code,
  ]);
  return [["id", "smiles", ...header, "model", "warnings", "error"], ...rows]
    .map((row) => `${row.map(cell).join(",")}\r\n`)
    .join("");
}

function cell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run such a cell as a formula. The apostrophe keeps it text.
  const text = /^[=+\-@]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
