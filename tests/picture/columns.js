// node columns.js BROWSER OUT.png < [{caption, messages: [blocks, ...]}, ...]
// Draws each column at a phone's width, and prints the heights of its messages.
const { readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { launch } = require("puppeteer-core");
const { createElement: h } = require("react");
const { renderToStaticMarkup } = require("react-dom/server");
const { Message } = require("slack-blocks-to-jsx");

const AVATAR = `data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 36 36"><path d="M0 0h36v36H0z" fill="#3b5bdb"/>
   <text x="18" y="27" font-size="25" font-family="sans-serif" text-anchor="middle" fill="#fff">?</text></svg>`,
)}`;
const LAYOUT = `
  body { display: inline-flex; align-items: start; gap: 16px; margin: 0; padding: 16px; background: #eee }
  body, body * { font-family: Lato, sans-serif !important }
  figure { width: 390px; margin: 0; background: #fff; border-radius: 8px; overflow: hidden }
  figcaption { padding: 8px 12px; background: #ddd; font-size: 14px; font-weight: bold }
  article { padding: 6px 12px }`;

function column({ caption, messages }, key) {
  const time = new Date(2027, 0, 4, 9, 30);
  const drawn = messages.map((blocks, key) =>
    h("article", { key }, h(Message, { blocks, time, name: "Clarify", logo: AVATAR, theme: "light" })),
  );
  return h("figure", { key }, h("figcaption", null, caption), drawn);
}

async function main(executablePath, path) {
  const body = renderToStaticMarkup(JSON.parse(readFileSync(0, "utf8")).map(column));
  const look = readFileSync(join(dirname(require.resolve("slack-blocks-to-jsx")), "style.css"));
  // Chromium will not start its sandbox for root, as in a container.
  const args = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const browser = await launch({ executablePath, args, pipe: true });
  try {
    const page = await browser.newPage();
    await page.setOfflineMode(true);
    await page.setContent(`<!doctype html><style>${look}${LAYOUT}</style><body>${body}`);
    await (await page.$("body")).screenshot({ path });
    const heights = (figures) =>
      figures.map((it) => [...it.querySelectorAll("article")].map((each) => each.offsetHeight));
    console.log(JSON.stringify(await page.$$eval("figure", heights)));
  } finally {
    await browser.close();
  }
}

main(...process.argv.slice(2));
