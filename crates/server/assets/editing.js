// @ts-check
// Setting one field of some items: in place on a card, from the bar of selected items, by a key or from the palette.

import { post, read } from "./calls.js";
import { change } from "./changes.js";
import { choose, matching } from "./chooser.js";
import { make, on, page } from "./dom.js";
import { beforeMerge } from "./live.js";
import { complain } from "./notices.js";
import { CARD, clearSelection, companyOf, currentKeys, keyOf, keysOf } from "./selection.js";

/** @typedef {import("./calls.js").Answer} Answer */
/** @typedef {import("./changes.js").Patch} Patch */
/** @typedef {import("./chooser.js").Entry} Entry */
/** @typedef {{ label: string, note?: string, patch: Patch }} Option */
/** @typedef {(typed: string) => Option[] | Promise<Option[]>} Options */
/**
 * `listed` options are narrowed by what is typed, and `found` ones are asked for with it. `made` ones are new values.
 * In the palette, what matches `called` names the field, and the rest is its value.
 * @typedef {object} Field
 * @property {string} words
 * @property {string} called
 * @property {string} [key]
 * @property {(keys: string[]) => Option[] | Promise<Option[]>} [listed]
 * @property {Options} [found]
 * @property {Options} [made]
 */

const PRIORITIES = ["Highest", "High", "Medium", "Low", "Lowest"];
/** The fields whose values say which field is meant. */
const STANDING_ALONE = ["state", "priority"];
const ESTIMATES = ["1", "2", "3", "5", "8", "13"];

/** @type {Record<string, Field>} */
const FIELDS = {
  state: { words: "Set the state", called: "state|status|mark|move", key: "s", listed: async () => named("state", (await choices()).states?.map(nameOf)) },
  assignee: {
    words: "Assign",
    called: "assignee|assign",
    key: "a",
    listed: () => [{ label: "Me", patch: { assignee: "me" } }, none("assignee", "Nobody")],
    found: (typed) => suggested("assignee", "/suggest/people", { q: typed }),
  },
  priority: {
    words: "Set the priority",
    called: "priority",
    key: "p",
    listed: () => [...named("priority", PRIORITIES), none("priority", "No priority")],
  },
  points: {
    words: "Estimate",
    called: "estimate|points",
    key: "e",
    listed: () => [...named("points", ESTIMATES), { label: "No estimate", patch: { clear_points: true } }],
    found: (typed) => (/^\d*\.?\d+$/.test(typed) && !ESTIMATES.includes(typed) ? named("points", [typed]) : []),
  },
  sprint: { words: "Move to a sprint", called: "sprint|move", key: "m", listed: sprints },
  parent: {
    words: "Put under an Epic or another parent",
    called: "parent|epic|put under",
    listed: () => [none("parent", "No parent")],
    found: (typed) => suggested("parent", "/suggest/items", { q: typed, holds: "Task" }),
  },
  release: {
    words: "Set the release",
    called: "release",
    listed: async () => [...named("release", (await choices()).releases), none("release", "No release")],
    made: (typed) => (typed ? [{ label: typed, note: "as typed", patch: { release: typed } }] : []),
  },
  label: {
    words: "Add or remove a label",
    called: "label|tag",
    key: "t",
    listed: labels,
    made: (typed) => (typed ? [{ label: typed, note: "add as typed", patch: { add_labels: [typed] } }] : []),
  },
  type: { words: "Set the type", called: "type", listed: async () => named("type", (await choices()).types) },
  due: {
    words: "Set the due date",
    called: "due date|due",
    listed: () => [dueIn(0, "Today"), dueIn(1, "Tomorrow"), dueIn(7, "In a week"), dueIn(14, "In two weeks"), none("due", "No due date")],
    found: (typed) => (/^\d{4}-\d\d-\d\d$/.test(typed) ? named("due", [typed]) : []),
  },
  title: {
    words: "Rename",
    called: "rename|title",
    key: "r",
    made: (typed) => (typed ? [{ label: typed, note: "save", patch: { title: typed } }] : []),
  },
};

/** @type {Option[]} */
const AT_ONCE = [
  { label: "Assign to me", patch: { assignee: "me" } },
  { label: "Unassign", patch: { assignee: "none" } },
  { label: "Rank first", patch: { rank: "top" } },
  { label: "Rank last", patch: { rank: "bottom" } },
  { label: "Flag", patch: { flagged: true } },
  { label: "Remove the flag", patch: { flagged: false } },
];

/**
 * An address that stays with the page's team.
 * @param {string} path
 * @param {Record<string, string>} [parameters]
 * @returns {string}
 */
export function here(path, parameters = {}) {
  const query = new URLSearchParams([...new URLSearchParams(page.dataset.place), ...Object.entries(parameters)]);
  return query.size > 0 ? `${path}?${query}` : path;
}

/**
 * @param {string} tool One that only reads.
 * @param {Record<string, string>} [input]
 * @returns {Promise<Answer>}
 */
async function ask(tool, input) {
  const answer = await post(here(`/do/${tool}`), new URLSearchParams(input));
  if (answer.error) complain(answer.error);
  return answer;
}

/** @returns {Promise<Answer>} */
function choices() {
  return ask("list_choices");
}

/**
 * @param {{ name: string }} thing
 * @returns {string}
 */
function nameOf({ name }) {
  return name;
}

/**
 * @param {string} field
 * @param {string[]} [values]
 * @returns {Option[]}
 */
function named(field, values = []) {
  // Bare, the word none would clear the release.
  const quoted = (/** @type {string} */ value) => (field === "release" && /^"*\s*none\s*"*$/i.test(value) ? `"${value}"` : value);
  return values.map((value) => ({ label: value, patch: { [field]: quoted(value) } }));
}

/**
 * @param {string} field
 * @param {string} label
 * @returns {Option}
 */
function none(field, label) {
  return { label, patch: { [field]: "none" } };
}

/**
 * @param {number} days
 * @param {string} label
 * @returns {Option}
 */
function dueIn(days, label) {
  const now = new Date();
  const due = new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() + days)).toISOString().slice(0, 10);
  return { label, note: due, patch: { due } };
}

/**
 * @param {string} field
 * @param {string} path
 * @param {Record<string, string>} parameters
 * @returns {Promise<Option[]>}
 */
async function suggested(field, path, parameters) {
  /** @type {{ value: string, label: string, note: string }[]} */
  const suggestions = (await read(here(path, parameters))).suggestions ?? [];
  return suggestions.map(({ value, label, note }) => ({ label: `${value} ${label}`.trim(), note, patch: { [field]: value } }));
}

/** @returns {Promise<Option[]>} */
async function sprints() {
  /** @type {{ id: number, name: string, state: string }[]} */
  const all = (await choices()).sprints ?? [];
  const open = all.filter(({ state }) => state !== "closed");
  const options = open.map(({ id, name, state }) => ({ label: name, note: state === "active" ? "running" : "", patch: { sprint: `id:${id}` } }));
  return [...options, none("sprint", "Backlog")];
}

/**
 * A label that only some of the items have can be added to the rest, or removed.
 * @param {string[]} keys
 * @returns {Promise<Option[]>}
 */
async function labels(keys) {
  const [offered, listing] = await Promise.all([choices(), ask("list_items", { keys: keys.join(), limit: String(keys.length) })]);
  /** @type {{ labels?: string[] }[]} */
  const items = listing.items ?? [];
  const held = [...new Set(items.flatMap((item) => item.labels ?? []))];
  const common = held.filter((label) => items.every((item) => item.labels?.includes(label)));
  /** @type {string[]} */
  const others = (offered.labels ?? []).filter((/** @type {string} */ label) => !common.includes(label));
  return [
    ...common.map(removal),
    ...others.map((label) => ({ label, note: "add", patch: { add_labels: [label] } })),
    ...held.filter((label) => !common.includes(label)).map(removal),
  ];
}

/**
 * @param {string} label
 * @returns {Option}
 */
function removal(label) {
  return { label, note: "remove", patch: { remove_labels: [label] } };
}

/**
 * @param {string[]} keys
 * @param {Option[]} options
 * @returns {Entry[]}
 */
function asEntries(keys, options) {
  return options.map(({ label, note, patch }) => ({ label, note, run: () => change(keys, patch) }));
}

/**
 * @param {string[]} keys
 * @returns {string}
 */
export function inWords(keys) {
  return keys.length === 1 ? keys[0] : `${keys.length} items`;
}

/**
 * A card shows only the start of a long title.
 * @param {string} key
 * @returns {Promise<string>}
 */
async function titleOf(key) {
  const shown = page.querySelector(`${CARD} > .title[href="/items/${CSS.escape(key)}"]`)?.textContent;
  return shown && !shown.endsWith("…") ? shown : ((await ask("get_issue", { key, limit: "0" })).title ?? "");
}

/**
 * @param {string} name One of `FIELDS`.
 * @param {string[]} keys
 * @param {Element | null} [near]
 * @returns {Promise<void>}
 */
async function edit(name, keys, near) {
  const { words, listed, found, made } = FIELDS[name];
  const all = Promise.resolve(listed?.(keys) ?? []);
  choose({
    title: `${inWords(keys)}: ${words.toLowerCase().replace("epic", "Epic")}`,
    hint: name === "due" ? "Choose, or type a day like 2027-01-31" : "Type to choose",
    value: name === "title" ? await titleOf(keys[0]) : "",
    near,
    sources: [async (typed) => matching(asEntries(keys, await all), typed), async (typed) => asEntries(keys, (await (found ?? made)?.(typed)) ?? [])],
  });
}

/**
 * The fields that can be set on so many items. Each has a title of its own.
 * @param {string[]} keys
 * @returns {[string, Field][]}
 */
function fieldsFor(keys) {
  return Object.entries(FIELDS).filter(([name]) => keys.length === 1 || (keys.length > 1 && name !== "title"));
}

/**
 * All that can be done to these items.
 * @param {string[]} keys
 * @param {Element | null} [near]
 * @returns {Entry[]}
 */
export function actionsFor(keys, near) {
  const menus = fieldsFor(keys).map(([name, { words, key }]) => ({ label: `${words}…`, note: key, run: () => edit(name, keys, near) }));
  return [...menus, ...asEntries(keys, keys.length > 0 ? AT_ONCE : [])];
}

/**
 * What is left of "set the priority to high", if it names this field.
 * @param {Field} field
 * @param {string} typed
 * @returns {string | undefined}
 */
function valueFor({ called }, typed) {
  return typed.match(new RegExp(`^(?:(?:set|add|change) )?(?:the )?(?:${called}):? +(?:(?:to|as) +(?!do$))?(.+)$`, "i"))?.[1];
}

/**
 * Sources for the palette that understand "priority highest", "assign ben", and a state or a priority alone.
 * Those that are `made` would take any words, so they belong after whatever else the words may mean.
 * @param {string[]} keys
 * @returns {{ known: import("./chooser.js").Source, made: import("./chooser.js").Source }}
 */
export function changesByName(keys) {
  /** @type {Map<string, Option[] | Promise<Option[]>>} */
  const lists = new Map();
  /** @type {(name: string, options: Option[]) => Entry[]} */
  const offer = (name, options) =>
    asEntries(keys, options).map((entry) => ({ ...entry, label: `${name[0].toUpperCase()}${name.slice(1)}: ${entry.label}` }));

  /** @type {(name: string, field: Field, typed: string) => Promise<Entry[]>} */
  const known = async (name, field, typed) => {
    const value = valueFor(field, typed);
    if (!value && !(typed && STANDING_ALONE.includes(name))) return [];
    if (!lists.has(name)) lists.set(name, field.listed?.(keys) ?? []);
    const [listed = [], found = []] = await Promise.all([lists.get(name), value ? field.found?.(value) : []]);
    if (!value) return offer(name, listed.filter(({ label }) => label.toLowerCase() === typed.toLowerCase()));
    // "label web" must never take that label away.
    return offer(name, matching([...listed, ...found], value).filter(({ patch }) => !patch.remove_labels));
  };
  /** @type {(name: string, field: Field, typed: string) => Promise<Entry[]>} */
  const made = async (name, field, typed) => offer(name, (await field.made?.(valueFor(field, typed) ?? "")) ?? []);

  /** @type {(ofField: typeof known) => import("./chooser.js").Source} */
  const overFields = (ofField) => async (typed) => (await Promise.all(fieldsFor(keys).map(([name, field]) => ofField(name, field, typed)))).flat();
  return { known: overFields(known), made: overFields(made) };
}

/**
 * @param {string} pressed
 * @returns {boolean} Whether the key stands for a field of the current items.
 */
export function editByKey(pressed) {
  const keys = currentKeys();
  const [name] = fieldsFor(keys).find(([, { key }]) => key === pressed) ?? [];
  if (name) edit(name, keys, keys.length === 1 ? document.activeElement?.closest(`${CARD} > *`) : null);
  return Boolean(name);
}

/**
 * @param {string[]} keys
 * @param {Element} near
 * @returns {void}
 */
function offerActions(keys, near) {
  choose({ title: inWords(keys), hint: "Type to choose", near, sources: [(typed) => matching(actionsFor(keys, near), typed)] });
}

/**
 * Gives each card that can be changed a button for all its fields.
 * @param {HTMLElement} root
 * @returns {void}
 */
function addButtons(root) {
  for (const card of root.querySelectorAll(`${CARD}:has(> .pick)`)) {
    card.append(make("button", { type: "button", className: "act", ariaLabel: `Edit ${keyOf(card)}` }));
  }
}
addButtons(page);
beforeMerge(addButtons);

/** The parts of a card that show a field, and the field of each. */
const PARTS = Object.entries({
  ".mark": "state",
  ".points": "points",
  ".avatar": "assignee",
  ...Object.fromEntries(Object.keys(FIELDS).map((name) => [`.is-${name}`, name])),
});

on("click", `${CARD}:has(> .pick) :is(.act, .mark, .points, .avatar, .tag)`, (event, part) => {
  const card = part.closest(CARD);
  if (!card || event.shiftKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const keys = keysOf(companyOf(card));
  const [, name] = PARTS.find(([selector]) => part.matches(selector)) ?? [];
  if (name) edit(name, keys, part);
  else offerActions(keys, part);
});

on("click", "#bulk button", (event, button) => {
  event.preventDefault();
  const name = button.getAttribute("value");
  if (button.matches("[type=reset]")) clearSelection();
  else if (name) edit(name, currentKeys(), button);
  else offerActions(currentKeys(), button);
});
