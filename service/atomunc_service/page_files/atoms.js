// The three pictures, and an atom's values under the pointer or the arrow keys.

import { byId, tableParts, threeFigures } from "./dom.js";

const FIELDS = [
  ["Contribution", (atom) => threeFigures(atom.mean)],
  ["Aleatoric share", (atom) => threeFigures(atom.aleatoric_share)],
  ["Epistemic share", (atom) => threeFigures(atom.epistemic_share)],
  ["Training molecules with such an atom", (atom) => atom.training_count.toLocaleString("en")],
];
const STEPS = { ArrowRight: 1, ArrowLeft: -1 };
const pictures = byId("pictures");
const tooltip = byId("tooltip");
let atoms = [];
let current = null;

/** `svgText` has the three pictures side by side. */
export function showAtoms(scored, svgText) {
  atoms = scored;
  pictures.replaceChildren(...separatePictures(svgText));
  const rows = atoms.map((atom) => [label(atom), ...FIELDS.map(([, text]) => text(atom))]);
  const [head, body] = tableParts(["Atom", ...FIELDS.map(([name]) => name)], rows, 1);
  for (const row of body.rows) row.onpointerenter = () => choose(atoms[row.sectionRowIndex].index);
  byId("atom-table").replaceChildren(head, body);
  choose(null);
}

/** One SVG for each panel, so that a narrow screen can stack them. */
function separatePictures(text) {
  const whole = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  // The page gives the footer's facts itself, and has a fuller tooltip than the titles.
  for (const title of whole.querySelectorAll("title")) title.remove();
  const height = whole.querySelector(".footer").dataset.top;
  const panels = [...whole.querySelectorAll(".contribution, .aleatoric, .epistemic")];
  return panels.map((panel) => {
    const svg = whole.cloneNode();
    svg.setAttribute("viewBox", `0 0 ${whole.getAttribute("width") / panels.length} ${height}`);
    svg.removeAttribute("height");
    svg.setAttribute("aria-label", panel.querySelector("text").textContent);
    panel.removeAttribute("transform");
    svg.append(panel);
    return svg;
  });
}

const label = (atom) => `${atom.element} ${atom.index}`;

function describe(index) {
  const atom = atoms.find((candidate) => candidate.index === index);
  if (!atom) return [`Atom ${index}`, "Not scored: outside the main fragment"];
  return [`Atom ${label(atom)}`, ...FIELDS.map(([name, text]) => `${name} ${text(atom)}`)];
}

function choose(index) {
  current = index;
  tooltip.hidden = true;
  for (const disc of pictures.querySelectorAll("[data-atom]")) {
    disc.classList.toggle("current", Number(disc.dataset.atom) === index);
  }
  byId("atom-readout").textContent =
    index === null
      ? "Point at an atom for its values, or focus the pictures and use the arrow keys."
      : describe(index).join(" · ");
}

pictures.addEventListener("pointerover", ({ target }) => {
  if (target.dataset.atom === undefined) return;
  choose(Number(target.dataset.atom));
  tooltip.textContent = describe(current).join("\n");
  tooltip.hidden = false;
  const disc = target.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - tooltip.offsetWidth - 4;
  const above = disc.top - tooltip.offsetHeight - 6;
  tooltip.style.left = `${Math.max(0, Math.min(disc.left, rightmost))}px`;
  tooltip.style.top = `${above < 0 ? disc.bottom + 6 : above}px`;
});

// A finger leaves as soon as it lifts, so after a tap the tooltip stays until the next one.
pictures.addEventListener("pointerout", ({ pointerType }) => {
  if (pointerType !== "touch") tooltip.hidden = true;
});
for (const type of ["scroll", "touchend"]) {
  addEventListener(type, ({ target }) => {
    if (target.dataset?.atom === undefined) tooltip.hidden = true;
  });
}

pictures.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
  const step = STEPS[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const position = atoms.findIndex((atom) => atom.index === current);
  const start = position < 0 && step < 0 ? 0 : position;
  choose(atoms.at((start + step) % atoms.length).index);
});
