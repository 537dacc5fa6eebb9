// Runs axe-core on each kind of page of the demo: light and dark, wide and on a phone. The argument is a login link,
// and any paths after it take the place of those pages.
// With $SCREENSHOTS set to a folder, it also keeps a picture of each.
import { execSync } from "node:child_process";
import { createRequire } from "node:module";

const require = createRequire(`${process.env.CHECKERS}/`);
const link = new URL(process.argv[2]);
const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
const args = ["--disable-background-networking", "--disable-component-update"];
const browser = await require("playwright-core").chromium.launch({ executablePath, args });
const page = await browser.newPage();
await page.goto(link.href);
await page.click("button");
await page.waitForURL(`${link.origin}/`);

async function firstLink(path, selector) {
  await page.goto(link.origin + path);
  return page.locator(selector).first().getAttribute("href");
}
async function eachKind() {
  const plan = await firstLink("/plans", ".tile");
  const items = [await firstLink("/board", ".cards li:has(.flag) .title"), await firstLink(plan, "li:has-text('In Review') a")];
  const lists = ["/board", "/backlog", "/items?progress=done", "/search?q=refund", "/plans"];
  return ["/", "/teams", ...lists, plan, ...items, "/sprint", "/approvals", "/standups", "/login", "/nowhere"];
}
const paths = process.argv.length > 3 ? process.argv.slice(3) : await eachKind();

let failures = 0;
for (const [size, viewport] of Object.entries({ wide: { width: 1360, height: 850 }, phone: { width: 390, height: 800 } })) {
  for (const colorScheme of ["light", "dark"]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    for (const path of paths) {
      await page.goto(link.origin + path);
      const name = `${path.replace(/\W+/g, "-").slice(1) || "today"}-${size}-${colorScheme}`;
      if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
      await page.evaluate(require("axe-core").source);
      const { violations } = await page.evaluate("axe.run()");
      for (const { impact, id, nodes } of violations) console.log(`${name}: ${impact} ${id} at ${nodes[0].target}`);
      const overflows = await page.evaluate("document.documentElement.scrollWidth > innerWidth");
      if (overflows) console.log(`${name}: wider than the screen`);
      failures += overflows + violations.filter(({ impact }) => ["serious", "critical"].includes(impact)).length;
    }
  }
}
await browser.close();
console.log(`axe-core: ${failures} serious findings on ${paths.length} pages, each in four forms`);
process.exit(failures > 0 ? 1 : 0);
