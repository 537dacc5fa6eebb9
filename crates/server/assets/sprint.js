// @ts-check
// Agents' logs grow with no change to the record, so a page that shows them asks by the clock.

import { page } from "./dom.js";
import { refresh } from "./live.js";

setInterval(() => document.hidden || !page.querySelector("[data-ticks]") || refresh(), 2000);
