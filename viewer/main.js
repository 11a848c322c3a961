// Reads the profile and starts each part of the page.
import { setUpCommandLine } from "./command_line.js";
import { setUpControls } from "./controls.js";
import { loadProfile } from "./data.js";
import { byId } from "./dom.js";
import { FlameGraph } from "./flame_graph.js";
import { setUpHeader } from "./header.js";
import { setUpSignpostTable } from "./signpost_table.js";
import { setUpSourceListing } from "./source_listing.js";
import { Store } from "./store.js";
import { Timeline } from "./timeline.js";
import { TreeTable } from "./tree_table.js";

/** @param {import("./data.js").Profile} profile */
function startPage(profile) {
  const store = new Store(profile);
  setUpHeader(store);
  setUpControls(store);
  setUpSignpostTable(store);
  setUpSourceListing(store);
  setUpCommandLine(store);
  new Timeline(store);
  new FlameGraph(store);
  new TreeTable(store);
  byId("loading").remove();
  store.tell("figures");
  store.tell("tab");
}

loadProfile().then(startPage, (error) => {
  byId("loading").textContent =
    `This page could not be read (${error}). It may be cut off, so copy or make it again. ` +
    "It needs a browser from 2023 or later.";
});
