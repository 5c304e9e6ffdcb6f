// Small helpers. The page's scripts are joined into one module, which inspect.js starts.

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

// Strings among the children become text, never markup.
function filledWith(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const element = (tag, attributes = {}, ...children) => filledWith(document.createElement(tag), attributes, children);

const svgElement = (tag, attributes = {}, ...children) =>
  filledWith(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function numberText(value) {
  const size = Math.abs(value);
  if (size >= 1e7 || (size && size < 1e-4)) return Number(value.toPrecision(3)).toExponential();
  return (value + 0).toLocaleString("en", size < 1e3 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 });
}

// A line then breaks between a formula's terms, where it can, and the text can still be copied as it is.
const termsOf = (formula) => formula.split(/ (?=[-+] )/).flatMap((term) => [" ", element("span", {}, term)]).slice(1);

function unpacked(id) {
  const bytes = Uint8Array.from(atob(byId(id).textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
