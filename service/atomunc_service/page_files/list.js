// A list's results as a sortable table.

import { toCsv } from "./csv.js";
import { byId, download, element, intervalText, threeFigures, toPrecision } from "./dom.js";
import { heading } from "./notices.js";

// Ten thousand rows at once would freeze the page. Sorting and the download cover them all.
const ROWS_AT_A_TIME = 100;
const textOrder = new Intl.Collator("en", { numeric: true });

/** `open(result)` is called when a molecule is chosen. */
export function showList({ model, results }, open) {
  const properties = results.find((result) => result.properties)?.properties ?? [];
  const rows = results.map((result, n) => ({ ...result, number: n + 1 }));
  const columns = columnsFor(properties, rows.some((row) => row.id !== null), choose);
  const body = element("tbody");
  const more = byId("more-rows");
  let shown = ROWS_AT_A_TIME;

  function choose(row, button) {
    for (const other of body.querySelectorAll("button")) other.ariaCurrent = other === button;
    open(row);
  }

  function fill() {
    body.replaceChildren(...rows.slice(0, shown).map((row) => tableRow(row, columns)));
    more.hidden = shown >= rows.length;
    more.textContent = `Show more (${(rows.length - shown).toLocaleString("en")} left)`;
  }

  const headers = columns.map((column) => {
    const button = element("button", { type: "button" }, column.title);
    const header = element("th", { scope: "col", className: column.className ?? "" }, button);
    button.onclick = () => {
      const descending = header.ariaSort === "ascending";
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = descending ? "descending" : "ascending";
      rows.sort((a, b) => compare(column.key(a), column.key(b), descending ? -1 : 1));
      fill();
    };
    return header;
  });

  more.onclick = () => {
    shown += ROWS_AT_A_TIME;
    fill();
    body.rows[shown - ROWS_AT_A_TIME].scrollIntoView({ block: "nearest" });
  };
  byId("download-csv").onclick = () =>
    download(`${model.name}-predictions.csv`, "text/csv", toCsv(model, properties, results));
  const refused = results.filter((result) => result.error).length;
  byId("list-heading").replaceChildren(
    `${results.length.toLocaleString("en")} molecules${refused ? `, ${refused} refused` : ""}`,
    element("small", {}, ` · ${model.name}@${model.version}`),
  );
  fill();
  byId("list-table").replaceChildren(element("thead", {}, element("tr", {}, ...headers)), body);
  byId("list").hidden = false;
}

function columnsFor(properties, named, choose) {
  const notes = (row) => row.error?.message ?? row.warnings.map(heading).join("; ");
  const structure = (row) => {
    const code = element("code", { title: row.smiles }, row.smiles);
    const onclick = ({ currentTarget }) => choose(row, currentTarget);
    return row.error ? code : element("button", { type: "button", onclick }, code);
  };
  return [
    { title: "#", className: "number", key: (row) => row.number },
    ...(named ? [{ title: "Name", key: (row) => row.id }] : []),
    { title: "SMILES", key: (row) => row.smiles, cell: structure },
    ...properties.flatMap(propertyColumns),
    { title: "Notes", className: "notes", key: (row) => notes(row) || null },
  ];
}

function propertyColumns({ name, units, interval }, t) {
  const column = (title, key, text = (property) => threeFigures(key(property))) => ({
    title,
    className: "number",
    key: (row) => (row.error ? null : key(row.properties[t])),
    cell: (row) => (row.error ? "" : text(row.properties[t])),
  });
  return [
    column(
      units ? `${name}, ${units}` : name,
      (property) => property.mean,
      (property) => toPrecision(property.mean, property.total_variance),
    ),
    // Intervals sort by width, which follows the total variance.
    column(
      `${Math.round(100 * interval.coverage)}% interval`,
      (property) => property.total_variance,
      intervalText,
    ),
    column("Aleatoric variance", (property) => property.aleatoric_variance),
    column("Epistemic variance", (property) => property.epistemic_variance),
  ];
}

function tableRow(row, columns) {
  const cells = columns.map(({ className = "", key, cell = key }) =>
    element("td", { className }, cell(row) ?? ""),
  );
  return element("tr", { className: row.error ? "refused" : "" }, ...cells);
}

/** Rows with no value go last in either direction. */
function compare(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  return direction * (typeof a === "number" ? a - b : textOrder.compare(a, b));
}
