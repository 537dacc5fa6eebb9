// Agents' logs grow with no change to the record, so a page that shows them asks by the clock.
setInterval(() => document.hidden || !page.querySelector("[data-ticks]") || refresh(), 2000);
