// @ts-check
// A runner that is killed changes nothing in the record, so a page that says it is alive asks again by the clock.

import { page } from "./dom.js";
import { refresh } from "./live.js";

const ASK_EVERY_MS = 5000;

setInterval(() => document.hidden || !page.querySelector("[data-ticks]") || refresh(), ASK_EVERY_MS);
