// One molecule: its values, its warnings and its pictures.

import { showAtoms } from "./atoms.js";
import { byId, element, intervalText, threeFigures, toPrecision } from "./dom.js";
import { heading } from "./notices.js";

/** `svgText` shows the property at `drawn`, and is null for a model without atom values. */
export function showMolecule(result, drawn, svgText) {
  const { id, smiles, model, properties, warnings } = result;
  byId("molecule-heading").replaceChildren(
    id === null ? "" : `${id} `,
    element("code", {}, smiles),
    element("small", {}, ` · ${model.name}@${model.version}`),
  );
  byId("values").replaceChildren(...properties.map(valueLine));
  byId("warnings").replaceChildren(
    ...warnings.map((warning) =>
      element("li", {}, element("b", {}, `${heading(warning)}. `), warning.message),
    ),
  );

  const hasAtoms = svgText !== null;
  byId("target").replaceChildren(...properties.map(({ name }) => new Option(name, name)));
  byId("target").selectedIndex = drawn;
  byId("target-field").hidden = !hasAtoms || properties.length === 1;
  byId("download-svg").hidden = byId("explanation").hidden = !hasAtoms;
  byId("no-atoms").hidden = hasAtoms;
  if (hasAtoms) showAtoms(properties[drawn].atoms, svgText);
  byId("molecule").hidden = false;
}

function valueLine(property) {
  const { name, units, mean, interval, total_variance, epistemic_variance } = property;
  const epistemic = Math.round((100 * epistemic_variance) / total_variance);
  return element(
    "div",
    { className: "value" },
    element(
      "span",
      {},
      `${name} `,
      element("strong", {}, toPrecision(mean, total_variance)),
      ` ${units ?? ""}`,
    ),
    element(
      "span",
      {},
      `${Math.round(100 * interval.coverage)}% interval `,
      element("b", { className: "interval" }, intervalText(property)),
    ),
    element(
      "span",
      { className: "spread" },
      `Variance ${threeFigures(total_variance)}: ${100 - epistemic}% aleatoric, ${epistemic}% epistemic`,
    ),
  );
}
