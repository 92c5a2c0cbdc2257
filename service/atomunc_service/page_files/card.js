// The model's card: what the store records about it, then its author's own words.

import { byId, element, tableParts, threeFigures } from "./dom.js";
import { renderMarkdown } from "./markdown.js";

const orDash = (value, text) => (typeof value === "number" ? text(value) : "–");

export function showCard(model) {
  byId("card-heading").textContent = `About ${model.name}@${model.version}`;
  byId("card-body").replaceChildren(
    element("ul", {}, ...facts(model).map((fact) => element("li", {}, fact))),
    // A written card gives the figures itself, with their context.
    ...(model.provenance.card ? renderMarkdown(model.provenance.card) : figures(model.provenance)),
  );
  byId("card").hidden = false;
}

function facts({ targets, architecture, featurizer, created, provenance: { rows, parent } }) {
  const ranges = targets.map(
    ({ name, units, label_min, label_max }) =>
      `Predicts ${name}${units ? ` in ${units}` : ""}. ` +
      `Its training values run from ${threeFigures(label_min)} to ${threeFigures(label_max)}.`,
  );
  return [
    ...ranges,
    `An ensemble of ${architecture.members}, published on ${created.slice(0, 10)}` +
      (rows ? `, from ${rows.toLocaleString("en")} rows.` : "."),
    featurizer.fragments === "parent"
      ? "Of a salt or mixture it scores the largest organic fragment, neutralized."
      : "It scores a salt or mixture whole.",
    ...(parent ? [`Derived from ${parent}.`] : []),
  ];
}

function figures({ metrics }) {
  const rows = Object.entries(metrics).flatMap(([kind, targets]) =>
    Object.entries(targets).map(([target, { n, mae, rmse, coverage_90 }]) => [
      target,
      kind.replaceAll("_", " "),
      orDash(n, (count) => count.toLocaleString("en")),
      orDash(mae, threeFigures),
      orDash(rmse, threeFigures),
      orDash(coverage_90, (share) => `${Math.round(100 * share)}%`),
    ]),
  );
  if (rows.length === 0) return [];
  const headings = ["Property", "Held out as", "Rows", "MAE", "RMSE", "Within the 90% interval"];
  const table = element("table", {}, ...tableParts(headings, rows, 2));
  return [element("div", { className: "scroll" }, table)];
}
