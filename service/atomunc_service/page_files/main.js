// Wires the forms to the server and the server's answers to the page.

import { depict, getJson, hasKey, postJson, setKey } from "./api.js";
import { showCard } from "./card.js";
import { byId, download } from "./dom.js";
import { readEntries } from "./entries.js";
import { showList } from "./list.js";
import { showMolecule } from "./molecule.js";

let running = new AbortController();

/** Runs one action and cancels the one before, so a slow reply never replaces a newer one. */
async function act(action) {
  running.abort();
  const { signal } = (running = new AbortController());
  byId("problem").hidden = true;
  byId("status").textContent = "Working…";
  try {
    await action(signal);
  } catch (error) {
    if (!signal.aborted) report(error);
  }
  if (!signal.aborted) byId("status").textContent = "";
}

function report(error) {
  const locked = error.code === "unauthorized";
  byId("problem").textContent = locked ? "The server did not accept that key." : error.message;
  byId("problem").hidden = locked && !hasKey();
  if (locked) {
    byId("key-form").hidden = false;
    byId("key").select();
  }
}

async function listModels() {
  if (byId("model").options.length > 0) return;
  // Not cancellable: whichever action comes next needs the list too.
  const listing = await getJson("models");
  byId("model").replaceChildren(
    ...listing.models.map(({ name }) => new Option(name, name, false, name === listing.default)),
  );
}

async function refresh(signal) {
  // Old numbers must never stand beside a new structure or model, even if this fails.
  byId("list").hidden = byId("molecule").hidden = byId("card").hidden = true;
  await listModels();
  const entries = readEntries(byId("smiles").value);
  const options = { model: byId("model").value, coverage: Number(byId("coverage").value) };
  let answered;
  try {
    if (entries.length === 1) answered = await loadMolecule(entries[0], options, signal);
    if (entries.length > 1) answered = await loadList(entries, options, signal);
  } finally {
    const reference = answered ? `${answered.name}@${answered.version}` : options.model;
    showCard(await getJson(`models/${encodeURIComponent(reference)}`, signal));
  }
}

async function loadList(entries, options, signal) {
  const smiles = entries.map((entry) => entry.smiles);
  const ids = entries.map((entry) => entry.id);
  const batch = await postJson("predict/batch", { ...options, smiles, ids, atoms: false }, signal);
  showList(batch, (row) =>
    act(async (signal) => {
      byId("molecule").hidden = true;
      await loadMolecule(row, { ...options, version: batch.model.version }, signal);
      byId("molecule-heading").focus({ preventScroll: true });
      byId("molecule").scrollIntoView({ block: "nearest" });
    }),
  );
  return batch.model;
}

async function loadMolecule({ smiles, id }, options, signal) {
  const result = await postJson("predict", { ...options, smiles, id }, signal);
  const names = result.properties.map(({ name }) => name);

  async function draw(signal) {
    const drawn = Math.max(names.indexOf(byId("target").value), 0);
    // Pinned, so that a promotion between two calls cannot mix versions on one page.
    const request = { ...options, version: result.model.version, smiles, target: names[drawn] };
    const svgText = result.properties[drawn].atoms ? await depict(request, signal) : null;
    showMolecule(result, drawn, svgText);
    byId("target").onchange = () => act(draw);
    byId("download-svg").onclick = () =>
      download(`${result.model.name}-explained.svg`, "image/svg+xml", svgText);
  }

  await draw(signal);
  return result.model;
}

function onSubmit(id, handler) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    handler();
  });
}

onSubmit("key-form", () => {
  setKey(byId("key").value.trim());
  byId("key-form").hidden = true;
  byId("smiles").focus();
  act(refresh);
});
onSubmit("query", () =>
  act(async (signal) => {
    await refresh(signal);
    if (readEntries(byId("smiles").value).length === 0) throw new Error("Type or paste a SMILES first.");
  }),
);
for (const id of ["model", "coverage"]) byId(id).addEventListener("change", () => act(refresh));
byId("smiles").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("query").requestSubmit();
});
for (const example of document.querySelectorAll(".example")) {
  example.addEventListener("click", () => {
    byId("smiles").value = example.value;
    act(refresh);
  });
}

act(refresh);
