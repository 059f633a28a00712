// Reads a JSON list of diagrams, and prints each one's parse error, or null.
import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";

// Mermaid sanitises labels while it parses, which needs a DOM before it is imported.
globalThis.window = new JSDOM("").window;
globalThis.document = window.document;
const { default: mermaid } = await import("mermaid");

const errors = [];
for (const diagram of JSON.parse(readFileSync(0, "utf8"))) {
  errors.push(await mermaid.parse(diagram).then(() => null, String));
}
console.log(JSON.stringify(errors));
