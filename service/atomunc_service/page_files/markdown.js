// The part of Markdown that model cards use. Anything else, HTML included, shows as text.

import { element, tableParts } from "./dom.js";

const INLINE = /(`[^`]+`|\*\*[^*]+\*\*|\[[^\]]+\]\(https?:\/\/[^\s)]+\))/;
const BULLET = /^[-*] /m;

export function renderMarkdown(text) {
  const blocks = text.replace(/^#+ .*$/gm, "\n$&\n").split(/\n\s*\n/);
  return blocks.map((block) => block.trim()).filter(Boolean).map(renderBlock);
}

function renderBlock(block) {
  if (/^#+ /.test(block)) return element("h3", {}, inline(block.replace(/^#+ /, "")));
  if (block.search(BULLET) === 0) {
    const items = block.split(BULLET).slice(1);
    return element("ul", {}, ...items.map((item) => element("li", {}, inline(item))));
  }
  if (block.startsWith("|")) {
    const [headings, , ...rows] = block.split("\n").map((line) => line.split("|").slice(1, -1).map(inline));
    return element("div", { className: "scroll" }, element("table", {}, ...tableParts(headings, rows)));
  }
  return element("p", {}, inline(block));
}

function inline(text) {
  const parts = text.trim().split(INLINE).map((part, n) => {
    if (n % 2 === 0) return part;
    if (part.startsWith("`")) return element("code", {}, part.slice(1, -1));
    if (part.startsWith("*")) return element("b", {}, part.slice(2, -2));
    const [label, href] = part.slice(1, -1).split("](");
    return element("a", { href, rel: "noreferrer" }, label);
  });
  return element("span", {}, ...parts);
}
