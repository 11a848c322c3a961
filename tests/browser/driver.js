// Opens pages in Chromium and reads them as a user sees them. tests/cli/test_view_browser.py writes
// the profiles, and runs each test file in their folder.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {{depth: number, function: string, module: string, total: number, self: number}} Row */

const MOST_OUTPUT = { maxBuffer: 2 ** 28 };
const program = process.env.TRACEGIST_BINARY ?? "";

/** @param {string[]} words */
export function tracegist(...words) {
  return execFileSync(program, words, { ...MOST_OUTPUT, stdio: "pipe" }).toString();
}

export class Viewer {
  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
    /** @type {string[]} Console messages, errors, dialogs and requests. */
    this.troubles = [];
    page.on("console", (message) => this.troubles.push(message.text()));
    page.on("pageerror", (error) => this.troubles.push(`${error.stack}`));
    page.on("dialog", (dialog) => this.troubles.push(`dialog: ${dialog.message()}`));
    page.on("request", (request) => {
      const isPage = request.isNavigationRequest() && request.url().startsWith("file:");
      if (!isPage) this.troubles.push(`request: ${request.url()}`);
    });
  }

  /** @param {string} file */
  async visit(file) {
    await this.page.goto(pathToFileURL(resolve(file)).href);
  }

  /** @param {string[]} words For `tracegist view`. */
  async open(...words) {
    tracegist("view", ...words, "-o", "page.html");
    await this.visit("page.html");
    await this.page.waitForSelector("#loading", { state: "detached" });
    await this.nextFrame();
  }

  async nextFrame() {
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(done)));
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.page.textContent(selector)) ?? "";
  }

  /** @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /**
   * A place in the lane with this title.
   * @param {string} title
   * @param {number} share Of the lane's width.
   * @returns {Promise<[number, number]>}
   */
  async place(title, share) {
    const canvas = this.page.locator(".lane", { hasText: title }).first().locator("canvas");
    await canvas.scrollIntoViewIfNeeded();
    const box = await canvas.boundingBox();
    assert(box !== null);
    return [box.x + share * box.width, box.y + 12];
  }

  /**
   * @param {number} from A share of the timeline's width.
   * @param {number} to
   */
  async drag(from, to) {
    const { mouse } = this.page;
    await mouse.move(...(await this.place("", from)));
    await mouse.down();
    await mouse.move(...(await this.place("", to)));
    await mouse.up();
  }

  /** @param {string} name Of the function in the first such row. */
  row(name) {
    return this.page.locator("#tree-rows").getByText(name, { exact: true }).first();
  }

  /** Opens the whole call tree, and reads it from top to bottom. */
  async rows() {
    await this.page.focus("#tree");
    await this.press("Escape", "*");
    return this.page.$eval("#tree", (tree) => {
      /** @type {Row[]} */
      const rows = [];
      for (let top = 0; top < tree.scrollHeight; top += tree.clientHeight) {
        tree.scrollTop = top;
        tree.dispatchEvent(new Event("scroll"));
        for (const row of tree.querySelectorAll("[aria-level]")) {
          rows[Number(row.ariaRowIndex) - 2] = {
            depth: Number(row.ariaLevel) - 1,
            function: row.querySelector(".function")?.textContent ?? "",
            module: row.querySelector(".module")?.textContent ?? "",
            total: Number(row.getAttribute("data-total")),
            self: Number(row.getAttribute("data-self")),
          };
        }
      }
      tree.scrollTop = 0;
      return rows;
    });
  }

  /**
   * Pastes the page's command line into a shell, and returns its JSON.
   * @param {string} more
   */
  async runCommand(more = "") {
    const script = `tracegist() { "$0" "$@"; }; ${await this.text("#command")} --json ${more}`;
    return JSON.parse(execFileSync("bash", ["-c", script, program], MOST_OUTPUT).toString());
  }

  /** @param {RegExp} options What the command line must hold. */
  async assertEqualsTree(options) {
    const rows = await this.rows();
    const command = await this.text("#command");
    assert.match(command, options);
    /** @type {{weight: number, nodes: Row[]}} */
    const { weight, nodes } = await this.runCommand("--threshold 0");
    const expected = nodes.map(({ depth, function: name, module, total, self }) => {
      return { depth, function: name, module: module ?? "", total, self };
    });
    assert(rows.length > 0);
    assert.deepEqual(rows, expected, command);
    assert.equal(Number(await this.page.getAttribute("#summary", "data-weight")), weight);
    return rows;
  }
}

/**
 * Runs each check in a page of its own, which must log nothing and request nothing.
 * @param {Record<string, (viewer: Viewer) => Promise<void>>} checks
 */
export function inChromium(checks) {
  test("in Chromium", async (context) => {
    const browser = await chromium.launch({ executablePath: process.env.TRACEGIST_CHROMIUM });
    try {
      const window = await browser.newContext({ viewport: { width: 1280, height: 900 } });
      for (const [name, check] of Object.entries(checks)) {
        await context.test(name, async () => {
          const viewer = new Viewer(await window.newPage());
          try {
            await check(viewer);
          } finally {
            await viewer.page.close();
            assert.deepEqual(viewer.troubles, []);
          }
        });
      }
    } finally {
      await browser.close();
    }
  });
}
